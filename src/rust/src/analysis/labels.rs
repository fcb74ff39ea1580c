//! The columns that say which row and component each line of a long table is about. Made in R, they
//! take longer than the fit and the rest of the table together.

use std::ffi::{c_char, c_int};

use extendr_api::prelude::*;
use extendr_api::SEXP;
use ferropca_core::Error;

use crate::failure::{respond, Outcome};
use crate::sys;

const TEXT: c_int = 16;

// `SEXP` points to an opaque type, which is only ever handed back to R.
#[allow(improper_ctypes)]
extern "C" {
    fn INTEGER(x: SEXP) -> *mut c_int;
    fn STRING_ELT(x: SEXP, index: isize) -> SEXP;
    fn SET_STRING_ELT(x: SEXP, index: isize, value: SEXP);
    fn Rf_mkCharLen(text: *const c_char, length: c_int) -> SEXP;
}

fn out_of_memory(length: usize) -> Error {
    Error::OutOfMemory { needed: 8.0 * length as f64, available: None }
}

/// Only a long vector is worth the cost of keeping R's own message off the console.
fn contained<T: Copy>(length: usize, body: impl FnOnce() -> T + Copy) -> Option<T> {
    if length < 1 << 20 {
        sys::contained(body)
    } else {
        sys::contained_silently(body)
    }
}

fn allocate(kind: c_int, length: usize) -> Outcome<Robj> {
    // SAFETY: this is R's thread, a failed allocation is contained, and the vector is protected
    // before R allocates again.
    unsafe {
        let vector = contained(length, || sys::Rf_allocVector(kind, length as isize));
        Ok(Robj::from_sexp(vector.ok_or(out_of_memory(length))?))
    }
}

/// `times` runs of `count` integers, each from its own and its run's number, counted from one.
fn integer_runs(count: usize, times: usize, value: impl Fn(i32, i32) -> i32) -> Outcome<Robj> {
    let vector = allocate(sys::INTEGER, count * times)?;
    if count > 0 {
        // SAFETY: the vector has this length, and nothing else refers to it yet.
        let cells = unsafe { std::slice::from_raw_parts_mut(INTEGER(vector.get()), count * times) };
        for (run, cells) in cells.chunks_mut(count).enumerate() {
            for (index, cell) in cells.iter_mut().enumerate() {
                *cell = value(index as i32 + 1, run as i32 + 1);
            }
        }
    }
    Ok(vector)
}

/// The decimal digits of a positive number, at the end of `buffer`.
fn digits(mut number: usize, buffer: &mut [u8; 20]) -> &[u8] {
    let mut start = buffer.len();
    while number > 0 {
        start -= 1;
        buffer[start] = b'0' + (number % 10) as u8;
        number /= 10;
    }
    &buffer[start..]
}

/// `times` runs of `count` names, or of the numbers up to `count` if there are none.
fn text_runs(names: &Robj, count: usize, times: usize) -> Outcome<Robj> {
    let (vector, named) =
        (allocate(TEXT, count * times)?, names.is_string() && names.len() == count);
    // SAFETY: both vectors are protected and long enough, each new string is stored before R
    // allocates again, and the closure owns nothing that a contained jump could leak.
    let filled = unsafe {
        let (target, names) = (vector.get(), names.get());
        contained(count * times, move || {
            for row in 0..count {
                let label = if named {
                    STRING_ELT(names, row as isize)
                } else {
                    let mut buffer = [0; 20];
                    let text = digits(row + 1, &mut buffer);
                    Rf_mkCharLen(text.as_ptr().cast(), text.len() as c_int)
                };
                (0..times)
                    .for_each(|run| SET_STRING_ELT(target, (run * count + row) as isize, label));
            }
        })
    };
    filled.ok_or(out_of_memory(count * times))?;
    Ok(vector)
}

#[extendr]
fn engine_long_labels(names: Robj, count: i32, k: i32, _session: List) -> Robj {
    respond(|| {
        let (count, k) = (count as usize, k as usize);
        Ok(list!(
            row = integer_runs(count, k, |row, _| row)?,
            label = text_runs(&names, count, k)?,
            component = integer_runs(count, k, |_, component| component)?
        ))
    })
}

extendr_module! {
    mod labels;
    fn engine_long_labels;
}
