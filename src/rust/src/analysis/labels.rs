//! The columns of a long table that repeat a few values. Made in R, they take longer than the fit
//! and the rest of the table together.

use std::ffi::c_int;

use extendr_api::prelude::*;
use ferropca_core::linalg::prefer_huge_pages;
use ferropca_core::Error;

use crate::arguments::{doubles, integers};
use crate::failure::{respond, Outcome};
use crate::results::Output;
use crate::sys;

fn out_of_memory(length: usize) -> Error {
    Error::OutOfMemory { needed: 8.0 * length as f64, available: None }
}

fn contained<T: Copy>(length: usize, body: impl FnOnce() -> T + Copy) -> Outcome<T> {
    let result = sys::contained_for(length, body);
    Ok(result.ok_or(out_of_memory(length))?)
}

fn allocate(kind: c_int, length: usize) -> Outcome<Robj> {
    // SAFETY: this is R's thread, a failed allocation is contained, and the vector is protected
    // before R allocates again.
    unsafe {
        Ok(Robj::from_sexp(contained(length, || sys::Rf_allocVector(kind, length as isize))?))
    }
}

/// An integer or logical vector, every cell of which `fill` must write.
pub fn integer_vector(kind: c_int, length: usize, fill: impl FnOnce(&mut [i32])) -> Outcome<Robj> {
    let vector = allocate(kind, length)?;
    if length > 0 {
        // SAFETY: the vector has this length, and nothing else refers to it yet.
        let cells =
            unsafe { std::slice::from_raw_parts_mut(sys::integer_cells(vector.get()), length) };
        prefer_huge_pages(cells);
        fill(cells);
    }
    Ok(vector)
}

fn fill_repeats<T: Copy>(target: &mut [T], values: &[T], each: usize) {
    if each == 1 && !values.is_empty() {
        target.chunks_mut(values.len()).for_each(|run| run.copy_from_slice(values));
    } else if each > 1 {
        target
            .chunks_mut(each)
            .zip(values.iter().cycle())
            .for_each(|(run, &value)| run.fill(value));
    }
}

fn repeat_text(values: &Robj, each: usize, times: usize) -> Outcome<Robj> {
    let count = values.len();
    let vector = allocate(sys::TEXT, count * each * times)?;
    // SAFETY: both vectors are protected and long enough, each string is stored before R allocates
    // again, and the closure owns nothing that a contained jump could leak.
    unsafe {
        let (target, values) = (vector.get(), values.get());
        // Runs are written side by side, a cached stretch of the values at a time.
        contained(count * each * times, move || {
            let mut stretch = [target; 256];
            for first in (0..count).step_by(stretch.len()) {
                let stretch = &mut stretch[..(count - first).min(256)];
                for (offset, text) in stretch.iter_mut().enumerate() {
                    *text = sys::STRING_ELT(values, (first + offset) as isize);
                    sys::SET_STRING_ELT(target, ((first + offset) * each) as isize, *text);
                }
                for run in 0..times {
                    let mut at = (run * count + first) * each;
                    for &text in stretch.iter() {
                        (at..at + each)
                            .for_each(|at| sys::SET_STRING_ELT(target, at as isize, text));
                        at += each;
                    }
                }
            }
        })?;
    }
    Ok(vector)
}

// `rep(values, times, each = each)` for bare doubles, integers or text. Neither count is zero.
#[extendr]
fn engine_repeat(values: Robj, each: i32, times: i32, _session: List) -> Robj {
    respond(|| {
        let (each, times) = (each as usize, times as usize);
        if values.is_string() {
            return repeat_text(&values, each, times);
        }
        if values.is_real() {
            let mut output = Output::new(values.len() * each, times)?;
            fill_repeats(output.values(), doubles(&values)?, each);
            return Ok(output.into_vector());
        }
        let values = integers(&values)?;
        let length = values.len() * each * times;
        integer_vector(sys::INTEGER, length, |cells| fill_repeats(cells, values, each))
    })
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

// `as.character(seq_len(count))`, for when every one of them is going to be read.
#[extendr]
fn engine_numerals(count: i32, _session: List) -> Robj {
    respond(|| {
        let count = count as usize;
        let vector = allocate(sys::TEXT, count)?;
        // SAFETY: as in `repeat_text`.
        unsafe {
            let target = vector.get();
            contained(count, move || {
                for index in 0..count {
                    let mut buffer = [0; 20];
                    let text = digits(index + 1, &mut buffer);
                    let text = sys::Rf_mkCharLen(text.as_ptr().cast(), text.len() as c_int);
                    sys::SET_STRING_ELT(target, index as isize, text);
                }
            })?;
        }
        Ok(vector)
    })
}

extendr_module! {
    mod labels;
    fn engine_numerals;
    fn engine_repeat;
}
