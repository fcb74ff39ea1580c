//! The parts of R's C interface that extendr does not wrap safely enough for large data.

use std::ffi::{c_char, c_int, c_void};

use extendr_api::SEXP;

pub const NULL: c_int = 0;
pub const LOGICAL: c_int = 10;
pub const INTEGER: c_int = 13;
pub const DOUBLE: c_int = 14;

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
    pub fn Rf_allocVector(kind: c_int, length: isize) -> SEXP;
    pub fn R_CheckUserInterrupt();
    fn R_ToplevelExec(body: extern "C" fn(*mut c_void), data: *mut c_void) -> c_int;
    fn R_tryCatchError(
        body: extern "C" fn(*mut c_void) -> SEXP,
        data: *mut c_void,
        handler: extern "C" fn(SEXP, *mut c_void) -> SEXP,
        handler_data: *mut c_void,
    ) -> SEXP;
    static R_NilValue: SEXP;
    pub static R_NamesSymbol: SEXP;
}

/// Runs `body` on R's thread, and returns `None` if R jumps out of it, as an interrupt does.
/// Being `Copy`, `body` owns nothing that the jump could leak.
pub fn contained<T: Copy, F: FnOnce() -> T + Copy>(body: F) -> Option<T> {
    extern "C" fn call<T, F: FnOnce() -> T + Copy>(data: *mut c_void) {
        // SAFETY: `data` is the pair below, which outlives this call.
        let (body, result) = unsafe { &mut *data.cast::<(F, Option<T>)>() };
        *result = Some(body());
    }
    let mut state = (body, None);
    // SAFETY: R catches every jump out of `call` before it can reach a Rust frame above.
    unsafe { R_ToplevelExec(call::<T, F>, (&raw mut state).cast()) };
    state.1
}

/// As [`contained`], but an R error is also kept off the console.
pub fn contained_silently<T: Copy, F: FnOnce() -> T + Copy>(body: F) -> Option<T> {
    extern "C" fn call<T, F: FnOnce() -> T + Copy>(data: *mut c_void) -> SEXP {
        // SAFETY: `data` is the pair below, which outlives this call; `R_NilValue` is a constant.
        unsafe {
            let (body, result) = &mut *data.cast::<(F, Option<T>)>();
            *result = Some(body());
            R_NilValue
        }
    }
    extern "C" fn ignore(condition: SEXP, _: *mut c_void) -> SEXP {
        condition
    }
    contained(move || {
        let mut state = (body, None);
        // SAFETY: as in `contained`; this frame holds only `Copy` values.
        unsafe {
            R_tryCatchError(call::<T, F>, (&raw mut state).cast(), ignore, std::ptr::null_mut())
        };
        state.1
    })
    .flatten()
}

/// For a `body` that allocates `length` cells. Only a long vector is worth the cost of silence.
pub fn contained_for<T: Copy, F: FnOnce() -> T + Copy>(length: usize, body: F) -> Option<T> {
    if length < 1 << 20 {
        contained(body)
    } else {
        contained_silently(body)
    }
}
