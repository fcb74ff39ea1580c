//! Record batches, taken over through Arrow's C stream interface and read where they lie.
//! The layouts are those of <https://arrow.apache.org/docs/format/CDataInterface.html>.

use std::ffi::{c_char, c_int, c_void, CStr};
use std::slice::from_raw_parts;

use extendr_api::prelude::*;
use ferropca_core::stream::{Batch, Encoded, Encoding};

use crate::failure::{Failure, Outcome};
use crate::jumps;

#[repr(C)]
struct Schema {
    format: *const c_char,
    name: *const c_char,
    metadata: *const c_char,
    flags: i64,
    n_children: i64,
    children: *const *const Schema,
    dictionary: *const Schema,
    release: Option<unsafe extern "C" fn(*mut Self)>,
    private_data: *mut c_void,
}

#[repr(C)]
struct Array {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *const *const u8,
    children: *const *const Array,
    dictionary: *const Array,
    release: Option<unsafe extern "C" fn(*mut Self)>,
    private_data: *mut c_void,
}

#[repr(C)]
struct Stream {
    get_schema: Option<unsafe extern "C" fn(*mut Self, *mut Schema) -> c_int>,
    get_next: Option<unsafe extern "C" fn(*mut Self, *mut Array) -> c_int>,
    get_last_error: Option<unsafe extern "C" fn(*mut Self) -> *const c_char>,
    release: Option<unsafe extern "C" fn(*mut Self)>,
    private_data: *mut c_void,
}

macro_rules! owned {
    ($($type:ty),*) => {$(
        impl Default for $type {
            fn default() -> Self {
                // SAFETY: every field is an integer, a pointer or an optional function.
                unsafe { std::mem::zeroed() }
            }
        }

        impl Drop for $type {
            fn drop(&mut self) {
                if let Some(release) = self.release {
                    // SAFETY: the producer filled this structure, and it is released only here.
                    unsafe { release(self) }
                }
            }
        }
    )*};
}

owned!(Schema, Array, Stream);

/// Has the R function `export` fill a structure, whose address it is given as text.
fn import<T: Default>(export: &Robj) -> Outcome<T> {
    let mut target = T::default();
    jumps::call(export, pairlist!((&raw mut target as usize).to_string()))?;
    Ok(target)
}

impl Schema {
    /// The format of each field. A dictionary's own is that of its codes, so its values' is given.
    fn formats(&self) -> Vec<String> {
        // SAFETY: a schema's children, dictionaries and formats live as long as it does.
        unsafe {
            let text = |schema: &Schema| CStr::from_ptr(schema.format).to_string_lossy();
            let format = |field: &Schema| match field.dictionary.as_ref() {
                Some(values) => format!("dictionary {}", text(values)),
                None => text(field).into_owned(),
            };
            children(self.children, self.n_children).map(format).collect()
        }
    }

    /// Whether the metadata names an extension type, whose values may not mean what they store.
    fn is_extension(&self) -> bool {
        if self.metadata.is_null() {
            return false;
        }
        // SAFETY: metadata is a count of pairs, and then each key and value after its length.
        unsafe {
            let mut at = self.metadata.cast::<u8>();
            let pairs = at.cast::<i32>().read_unaligned();
            at = at.add(4);
            let mut next = || {
                let text = from_raw_parts(at.add(4), at.cast::<i32>().read_unaligned() as usize);
                at = at.add(4 + text.len());
                text
            };
            (0..pairs).any(|_| (next(), next()).0 == b"ARROW:extension:name")
        }
    }
}

/// The format of each field of the schema that `export` exports, and whether it is an extension.
pub fn describe(export: &Robj) -> Outcome<(Vec<String>, Vec<bool>)> {
    let schema = import::<Schema>(export)?;
    // SAFETY: a schema's children live as long as it does.
    let fields = unsafe { children(schema.children, schema.n_children) };
    Ok((schema.formats(), fields.map(Schema::is_extension).collect()))
}

/// The numeric columns of a table, alive until this is dropped.
pub struct Imported {
    encodings: Vec<Encoding>,
    arrays: Vec<Array>,
}

impl Imported {
    /// `export` must export a reader of batches in memory: one that calls R could jump over these
    /// frames.
    pub fn new(export: &Robj) -> Outcome<Self> {
        let mut stream: Stream = import(export)?;
        let refusal = || Failure::internal("arrow did not export the batches");
        let (get_schema, get_next) = stream.get_schema.zip(stream.get_next).ok_or_else(refusal)?;
        let (mut schema, mut arrays) = (Schema::default(), Vec::new());
        // SAFETY: arrow has filled the stream, and its callbacks fill what they are given or fail.
        unsafe {
            if get_schema(&mut stream, &mut schema) != 0 {
                return Err(refusal());
            }
            let encodings = (schema.formats().iter())
                .map(|format| Encoding::from_format(format))
                .collect::<Option<_>>()
                .ok_or_else(|| Failure::internal("a column of the batches is not numeric"))?;
            loop {
                let mut array = Array::default();
                if get_next(&mut stream, &mut array) != 0 {
                    return Err(refusal());
                }
                if array.release.is_none() {
                    return Ok(Self { encodings, arrays });
                }
                arrays.push(array);
            }
        }
    }

    pub fn batches(&self) -> Vec<Batch<'_>> {
        let batch = |array: &Array| {
            // SAFETY: the array has not been released, and has the schema that gave the encodings.
            let columns = unsafe {
                children(array.children, array.n_children)
                    .zip(&self.encodings)
                    .map(|(column, &encoding)| encoded(column, encoding, array.offset as usize))
                    .collect()
            };
            Batch { rows: array.length as usize, columns }
        };
        self.arrays.iter().filter(|array| array.length > 0).map(batch).collect()
    }
}

/// # Safety
/// `start` must point to `count` pointers, each valid for `'a`.
unsafe fn children<'a, T: 'a>(start: *const *const T, count: i64) -> impl Iterator<Item = &'a T> {
    (0..count as usize).map(move |index| &**start.add(index))
}

/// # Safety
/// `column` must be a valid array of that encoding, with at least one value.
unsafe fn encoded(column: &Array, encoding: Encoding, parent_offset: usize) -> Encoded<'_> {
    let (offset, stored) =
        (column.offset as usize + parent_offset, (column.offset + column.length) as usize);
    if encoding == Encoding::Null {
        return Encoded { encoding, data: &[], validity: None, offset };
    }
    let (validity, data) = (*column.buffers, *column.buffers.add(1));
    let validity = (column.null_count != 0 && !validity.is_null())
        .then(|| from_raw_parts(validity, stored.div_ceil(8)));
    Encoded { encoding, data: from_raw_parts(data, encoding.size(stored)), validity, offset }
}
