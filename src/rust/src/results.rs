//! R vectors and matrices that the engine writes into.

use extendr_api::prelude::*;
use ferropca_core::linalg::{prefer_huge_pages, view_mut, View, ViewMut};
use ferropca_core::Error;

use crate::failure::Outcome;
use crate::sys;

/// Vectors this long are worth the cost of catching R's own message when they do not fit.
const LARGE: usize = 1 << 20;

/// Doubles owned by R. They start uninitialised: every cell must be written.
pub struct Output {
    vector: Robj,
    rows: usize,
    columns: usize,
}

impl Output {
    pub fn new(rows: usize, columns: usize) -> Outcome<Self> {
        let refusal =
            Error::OutOfMemory { needed: 8.0 * rows as f64 * columns as f64, available: None };
        if rows.max(columns) > i32::MAX as usize {
            return Err(refusal.into());
        }
        let length = rows * columns;
        // SAFETY: this is R's thread, and a failed allocation is contained.
        let allocate = || unsafe { sys::Rf_allocVector(sys::DOUBLE, length as isize) };
        let vector = if length < LARGE {
            sys::contained(allocate)
        } else {
            sys::contained_silently(allocate)
        };
        // SAFETY: R has allocated nothing since the vector was made, so it is still alive.
        let mut output =
            Self { vector: unsafe { Robj::from_sexp(vector.ok_or(refusal)?) }, rows, columns };
        prefer_huge_pages(output.values());
        Ok(output)
    }

    pub fn copy_of(source: View) -> Outcome<Self> {
        let mut output = Self::new(source.nrows(), source.ncols())?;
        output.view().copy_from(source);
        Ok(output)
    }

    pub fn values(&mut self) -> &mut [f64] {
        match self.rows * self.columns {
            0 => &mut [],
            // SAFETY: the vector has this length, and nothing else refers to it yet.
            length => unsafe {
                std::slice::from_raw_parts_mut(sys::REAL(self.vector.get()), length)
            },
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
    pub fn into_matrix(mut self, row_names: Robj, column_names: Robj) -> Outcome<Robj> {
        self.vector.set_attrib(dim_symbol(), [self.rows as i32, self.columns as i32])?;
        if !(row_names.is_null() && column_names.is_null()) {
            self.vector.set_attrib(dimnames_symbol(), list!(row_names, column_names))?;
        }
        Ok(self.vector)
    }
}

/// A logical vector whose cells are false until `fill` sets them.
pub fn logical_vector(length: usize, fill: impl FnOnce(&mut [i32])) -> Outcome<Robj> {
    let refusal = Error::OutOfMemory { needed: 4.0 * length as f64, available: None };
    // SAFETY: this is R's thread, a failed allocation is contained, and the vector is protected
    // before R allocates again. It has this length, and nothing else refers to it yet.
    unsafe {
        let allocate = || sys::Rf_allocVector(sys::LOGICAL, length as isize);
        let vector = Robj::from_sexp(sys::contained_for(length, allocate).ok_or(refusal)?);
        if length > 0 {
            let start = sys::integer_cells(vector.get());
            start.write_bytes(0, length);
            fill(std::slice::from_raw_parts_mut(start, length));
        }
        Ok(vector)
    }
}

/// An R copy of some numbers, with these names unless they are `NULL`.
pub fn named_vector(values: &[f64], names: Robj) -> Outcome<Robj> {
    let mut output = Output::new(values.len(), 1)?;
    output.values().copy_from_slice(values);
    if !names.is_null() {
        output.vector.set_attrib(names_symbol(), names)?;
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
