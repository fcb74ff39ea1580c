//! R leaves a call by jumping: at an interrupt, a time limit or an error. A jump over Rust frames
//! would skip their destructors, so it is held here while they return, and R resumes it afterwards.

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};

use extendr_api::prelude::*;
use extendr_api::SEXP;
use ferropca_core::Error;

use crate::failure::Outcome;
use crate::sys;

extern "C" {
    fn ferropca_suspend_interrupts(suspend: c_int) -> c_int;
    fn ferropca_hold_jump(body: extern "C" fn(*mut c_void) -> SEXP, data: *mut c_void) -> SEXP;
}

thread_local! {
    static HELD: RefCell<Option<Robj>> = const { RefCell::new(None) };
    /// Whether the caller of the engine had suspended interrupts itself.
    static SUSPENDED: Cell<bool> = const { Cell::new(false) };
}

/// Returns whether they were suspended before.
fn suspend_interrupts(suspend: bool) -> bool {
    // SAFETY: this only sets a flag of R's, on R's thread.
    unsafe { ferropca_suspend_interrupts(suspend.into()) != 0 }
}

/// Runs an entry point with interrupts suspended, since any allocation of R's may otherwise raise
/// one. `finish` gets the token of a jump, if one was held: no error handling in `body` can lose it.
pub fn shielded<T>(body: impl FnOnce() -> T, finish: impl FnOnce(T, Option<Robj>) -> Robj) -> Robj {
    // R code that the engine calls may call the engine.
    let (outer, outer_jump) = (SUSPENDED.replace(suspend_interrupts(true)), HELD.take());
    let outcome = body();
    let result = finish(outcome, HELD.replace(outer_jump));
    suspend_interrupts(SUSPENDED.replace(outer));
    result
}

/// Runs `body` on R's thread, and fails if R jumps out of it. Being `Copy`, `body` owns nothing that
/// the jump could leak.
pub fn held<T: Copy, F: FnOnce() -> T + Copy>(body: F) -> Outcome<T> {
    extern "C" fn run<T, F: FnOnce() -> T + Copy>(data: *mut c_void) -> SEXP {
        // SAFETY: `data` is the pair below, which outlives this call; `R_NilValue` is a constant.
        unsafe {
            let (body, result) = &mut *data.cast::<(F, Option<T>)>();
            *result = Some(body());
            sys::R_NilValue
        }
    }
    let mut state = (body, None);
    // SAFETY: a jump out of `run` stops in C, and its token is protected before R allocates again.
    unsafe {
        let token = ferropca_hold_jump(run::<T, F>, (&raw mut state).cast());
        if !token.is_null() {
            HELD.set(Some(Robj::from_sexp(token)));
        }
    }
    state.1.ok_or_else(|| Error::Interrupted.into())
}

/// As [`held`], and open to interrupts and time limits.
fn interruptible<T: Copy>(body: impl FnOnce() -> T + Copy) -> Outcome<T> {
    let suspended = SUSPENDED.get();
    // After a jump, R itself puts the flag back.
    held(move || {
        suspend_interrupts(suspended);
        let result = body();
        suspend_interrupts(true);
        result
    })
}

/// Fails if the user has interrupted, or a time limit has passed.
pub fn poll() -> Outcome<()> {
    // SAFETY: this is R's thread.
    interruptible(|| unsafe { sys::R_CheckUserInterrupt() })
}

/// Calls an R function. Its conditions reach the caller's handlers as if no Rust lay between.
pub fn call(function: &Robj, arguments: Pairlist) -> Outcome<Robj> {
    // SAFETY: this is R's thread. The `Robj`s protect the parts of the call, and R allocates nothing
    // between making a value and its protection.
    unsafe {
        let (function, arguments) = (function.get(), arguments.get());
        let value = interruptible(|| {
            let call = sys::Rf_protect(sys::Rf_lcons(function, arguments));
            let value = sys::Rf_eval(call, sys::R_BaseEnv);
            sys::Rf_unprotect(1);
            value
        })?;
        Ok(Robj::from_sexp(value))
    }
}
