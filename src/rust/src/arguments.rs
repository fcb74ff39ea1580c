//! Reading R vectors and named lists in place.

use std::cell::OnceCell;
use std::ffi::CStr;

use extendr_api::prelude::*;
use extendr_api::SEXP;
use ferropca_core::data::Values;
use ferropca_core::linalg::{view, View};
use ferropca_core::memory;

use crate::failure::{Failure, Outcome};
use crate::{jumps, sys};

/// The numbers of a double, integer, logical or `integer64` vector, without copying them.
///
/// # Safety
/// `vector` must stay protected, and unchanged, for `'a`.
pub unsafe fn values_of<'a>(vector: SEXP) -> Outcome<Values<'a>> {
    let kind = sys::TYPEOF(vector);
    if !matches!(kind, sys::DOUBLE | sys::INTEGER | sys::LOGICAL) {
        return Err(Failure::internal("expected numbers"));
    }
    let length = sys::Rf_xlength(vector) as usize;
    let mut start =
        if length == 0 { std::ptr::dangling::<f64>().cast() } else { sys::DATAPTR_OR_NULL(vector) };
    if start.is_null() {
        // A lazy vector, such as `1:n`, has to be expanded first.
        memory::claim(length as f64 * if kind == sys::DOUBLE { 8.0 } else { 4.0 })?;
        start = jumps::held(|| sys::DATAPTR_RO(vector))?;
    }
    Ok(match kind {
        sys::DOUBLE if sys::Rf_inherits(vector, c"integer64".as_ptr()) != 0 => {
            Values::I64(std::slice::from_raw_parts(start.cast(), length))
        }
        sys::DOUBLE => Values::F64(std::slice::from_raw_parts(start.cast(), length)),
        _ => Values::I32(std::slice::from_raw_parts(start.cast(), length)),
    })
}

pub fn values(vector: &Robj) -> Outcome<Values<'_>> {
    // SAFETY: the `Robj` protects the vector, and R code does not change it during a call.
    unsafe { values_of(vector.get()) }
}

pub fn doubles(vector: &Robj) -> Outcome<&[f64]> {
    match values(vector)? {
        Values::F64(values) => Ok(values),
        _ => Err(Failure::internal("expected doubles")),
    }
}

pub fn integers(vector: &Robj) -> Outcome<&[i32]> {
    match values(vector)? {
        Values::I32(values) => Ok(values),
        _ => Err(Failure::internal("expected integers")),
    }
}

/// The bytes of a raw vector, or `None` for a vector of another type.
pub fn bytes(vector: &Robj) -> Outcome<Option<&[u8]>> {
    // SAFETY: the `Robj` protects the vector, whose type is checked before its bytes are read.
    unsafe {
        let vector = vector.get();
        Ok(match (sys::TYPEOF(vector), sys::Rf_xlength(vector) as usize) {
            (sys::BYTES, 0) => Some(&[]),
            (sys::BYTES, length) => {
                let start = jumps::held(|| sys::DATAPTR_RO(vector))?;
                Some(std::slice::from_raw_parts(start.cast(), length))
            }
            _ => None,
        })
    }
}

/// One-based positions from R, counted from zero.
pub fn positions(vector: &Robj) -> Outcome<Vec<usize>> {
    memory::allow_for(vector.len(), 0)?;
    Ok(integers(vector)?.iter().map(|&position| position as usize - 1).collect())
}

/// A double matrix.
pub fn matrix(matrix: &Robj) -> Outcome<View<'_>> {
    let (rows, columns) = (matrix.nrows(), matrix.ncols());
    memory::allow_for(rows, columns)?;
    Ok(view(doubles(matrix)?, rows, columns))
}

/// A named list of arguments. A `NULL` field is the same as an absent one.
pub struct Fields {
    /// Keeps the fields and their names alive.
    _list: List,
    /// Making an `Robj` costs as much as a step of a tiny fit, so only those asked for are made.
    entries: Vec<(&'static [u8], SEXP, OnceCell<Robj>)>,
}

impl Fields {
    pub fn new(list: &List) -> Self {
        // SAFETY: these calls only read the list, which protects its elements and its names, and
        // the names are not lent out.
        let entries = unsafe {
            let names = sys::Rf_getAttrib(list.get(), sys::R_NamesSymbol);
            let name = |index| CStr::from_ptr(sys::R_CHAR(sys::STRING_ELT(names, index)));
            (0..sys::Rf_xlength(names))
                .map(|index| (index, sys::VECTOR_ELT(list.get(), index)))
                .filter(|&(_, value)| sys::TYPEOF(value) != sys::NULL)
                .map(|(index, value)| (name(index).to_bytes(), value, OnceCell::new()))
                .collect()
        };
        Self { _list: list.clone(), entries }
    }

    pub fn optional(&self, name: &str) -> Option<&Robj> {
        let (_, value, wrapped) = self.entries.iter().find(|entry| entry.0 == name.as_bytes())?;
        // SAFETY: the list protects the value.
        Some(wrapped.get_or_init(|| unsafe { Robj::from_sexp(*value) }))
    }

    pub fn get(&self, name: &str) -> Outcome<&Robj> {
        self.optional(name).ok_or_else(|| Failure::internal(format!("`{name}` is absent")))
    }

    /// The field as it is, or `NULL`.
    pub fn or_null(&self, name: &str) -> Robj {
        self.optional(name).cloned().unwrap_or_default()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        let value = self.optional(name)?;
        value.as_real().or(value.as_integer().map(f64::from))
    }

    pub fn required_number(&self, name: &str) -> Outcome<f64> {
        self.number(name).ok_or_else(|| Failure::internal(format!("`{name}` is absent")))
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        self.number(name).map(|number| number as usize)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.optional(name).and_then(Robj::as_bool).unwrap_or(false)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.optional(name)?.as_str()
    }

    pub fn doubles(&self, name: &str) -> Outcome<Option<&[f64]>> {
        self.optional(name).map(doubles).transpose()
    }
}
