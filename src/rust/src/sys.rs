//! The parts of R's C interface that extendr does not wrap safely enough for large data.

use std::ffi::{c_char, c_int, c_void};

use extendr_api::SEXP;

pub const NULL: c_int = 0;
pub const LOGICAL: c_int = 10;
pub const INTEGER: c_int = 13;
pub const DOUBLE: c_int = 14;
pub const BYTES: c_int = 24;

extern "C" {
    pub fn TYPEOF(x: SEXP) -> c_int;
    pub fn Rf_xlength(x: SEXP) -> isize;
    pub fn VECTOR_ELT(x: SEXP, index: isize) -> SEXP;
    pub fn STRING_ELT(x: SEXP, index: isize) -> SEXP;
    pub fn R_CHAR(x: SEXP) -> *const c_char;
    pub fn Rf_getAttrib(x: SEXP, name: SEXP) -> SEXP;
    pub fn Rf_isObject(x: SEXP) -> c_int;
    pub fn Rf_isArray(x: SEXP) -> c_int;
    pub fn Rf_inherits(x: SEXP, class: *const c_char) -> c_int;
    pub fn DATAPTR_OR_NULL(x: SEXP) -> *const c_void;
    pub fn DATAPTR_RO(x: SEXP) -> *const c_void;
    pub fn REAL(x: SEXP) -> *mut f64;
    #[link_name = "INTEGER"]
    pub fn integer_cells(x: SEXP) -> *mut c_int;
    pub fn RAW(x: SEXP) -> *mut u8;
    pub fn Rf_allocVector(kind: c_int, length: isize) -> SEXP;
    pub fn R_CheckUserInterrupt();
    pub fn Rf_setAttrib(x: SEXP, name: SEXP, value: SEXP) -> SEXP;
    pub fn Rf_lcons(function: SEXP, arguments: SEXP) -> SEXP;
    pub fn Rf_eval(call: SEXP, environment: SEXP) -> SEXP;
    pub fn Rf_protect(x: SEXP) -> SEXP;
    pub fn Rf_unprotect(count: c_int);
    pub static R_NilValue: SEXP;
    pub static R_BaseEnv: SEXP;
    pub static R_NamesSymbol: SEXP;
}
