//! R vectors and matrices that the engine writes into.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::slice::from_raw_parts_mut;

use extendr_api::prelude::*;
use extendr_api::SEXP;
use ferropca_core::linalg::{clear, view_mut, Matrix, View, ViewMut, Whole};
use ferropca_core::{memory, Error};

use crate::failure::Outcome;
use crate::{jumps, sys};

/// An R vector of zeros. `cells` is R's accessor for that `kind`.
fn zeroed<T>(
    kind: c_int,
    length: usize,
    cells: unsafe extern "C" fn(SEXP) -> *mut T,
) -> Outcome<Robj> {
    memory::claim(size_of::<T>() as f64 * length as f64)?;
    // SAFETY: this is R's thread, and the vector is protected before R allocates again. It has this
    // length, and nothing else refers to it yet.
    unsafe {
        let vector = Robj::from_sexp(jumps::held(|| sys::Rf_allocVector(kind, length as isize))?);
        if length > 0 {
            clear(from_raw_parts_mut(cells(vector.get()).cast::<MaybeUninit<T>>(), length));
        }
        Ok(vector)
    }
}

/// extendr's own setter ends the process if R fails in it.
fn set_attribute(vector: &Robj, name: Robj, value: Robj) -> Outcome<()> {
    // SAFETY: this is R's thread, and the `Robj`s protect all three.
    jumps::held(|| unsafe { sys::Rf_setAttrib(vector.get(), name.get(), value.get()) }).map(drop)
}

/// Doubles owned by R, which start as zeros.
pub struct Output {
    vector: Robj,
    rows: usize,
    columns: usize,
}

impl Output {
    pub fn new(rows: usize, columns: usize) -> Outcome<Self> {
        if rows.max(columns) > i32::MAX as usize {
            let needed = 8.0 * rows as f64 * columns as f64;
            return Err(Error::OutOfMemory { needed, available: None }.into());
        }
        Ok(Self { vector: zeroed(sys::DOUBLE, rows * columns, sys::REAL)?, rows, columns })
    }

    pub fn copy_of(source: View) -> Outcome<Self> {
        let mut output = Self::new(source.nrows(), source.ncols())?;
        output.view().copy_from(source);
        Ok(output)
    }

    pub fn values(&mut self) -> &mut [f64] {
        match self.rows * self.columns {
            0 => &mut [],
            // SAFETY: the vector has this many cells, initialised, and nothing else refers to it yet.
            length => unsafe { from_raw_parts_mut(sys::REAL(self.vector.get()), length) },
        }
    }

    pub fn view(&mut self) -> ViewMut<'_> {
        let (rows, columns) = (self.rows, self.columns);
        view_mut(self.values(), rows, columns)
    }

    pub fn into_vector(self) -> Robj {
        self.vector
    }

    /// Names are set here, because setting them in R could copy the matrix. Either may be `NULL`.
    pub fn into_matrix(self, row_names: Robj, column_names: Robj) -> Outcome<Robj> {
        set_attribute(
            &self.vector,
            dim_symbol().into(),
            [self.rows as i32, self.columns as i32].into(),
        )?;
        if !(row_names.is_null() && column_names.is_null()) {
            set_attribute(
                &self.vector,
                dimnames_symbol().into(),
                list!(row_names, column_names).into(),
            )?;
        }
        Ok(self.vector)
    }
}

/// The first `length` of `values`.
pub fn integer_vector(length: usize, values: impl Iterator<Item = i32>) -> Outcome<Robj> {
    let vector = zeroed(sys::INTEGER, length, sys::integer_cells)?;
    if length > 0 {
        // SAFETY: the vector has this many cells, initialised, and nothing else refers to it yet.
        let cells = unsafe { from_raw_parts_mut(sys::integer_cells(vector.get()), length) };
        cells.iter_mut().zip(values).for_each(|(cell, value)| *cell = value);
    }
    Ok(vector)
}

/// A raw vector whose bytes are zero until `fill` sets them.
pub fn raw_vector(length: usize, fill: impl FnOnce(&mut [u8]) -> Outcome<()>) -> Outcome<Robj> {
    let vector = zeroed(sys::BYTES, length, sys::RAW)?;
    if length > 0 {
        // SAFETY: the vector has this many bytes, initialised, and nothing else refers to it yet.
        fill(unsafe { from_raw_parts_mut(sys::RAW(vector.get()), length) })?;
    }
    Ok(vector)
}

/// An R copy of some numbers, with these names unless they are `NULL`.
pub fn named_vector(values: &[f64], names: Robj) -> Outcome<Robj> {
    let mut output = Output::new(values.len(), 1)?;
    output.values().copy_from_slice(values);
    if !names.is_null() {
        set_attribute(&output.vector, names_symbol().into(), names)?;
    }
    Ok(output.vector)
}

pub fn vector(values: &[f64]) -> Outcome<Robj> {
    named_vector(values, Robj::default())
}

/// `PC1`, `PC2` and so on, for that prefix.
pub fn numbered(prefix: &str, count: usize) -> Robj {
    Strings::from_values((1..count + 1).map(|number| format!("{prefix}{number}"))).into()
}

pub fn plain_matrix(values: &Matrix) -> Outcome<Robj> {
    Output::copy_of(values.whole())?.into_matrix(Robj::default(), Robj::default())
}
