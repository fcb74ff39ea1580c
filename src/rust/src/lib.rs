//! The only Rust that knows R: views of its objects, allocation, the thread pool and interrupts.

// extendr marks the target of `SEXP` as non-exhaustive, but it only ever crosses as a pointer.
#![allow(improper_ctypes)]

use extendr_api::prelude::*;

mod arguments;
mod bootstrap;
mod columns;
mod diagnostics;
mod failure;
mod fit;
mod genotypes;
mod jumps;
mod missing;
mod models;
mod results;
mod retention;
mod robust;
mod rows;
mod runner;
mod stream;
mod supplied;
mod sys;
mod table;

#[global_allocator]
static ALLOCATOR: ferropca_core::memory::Counting = ferropca_core::memory::Counting;

/// extendr allocates its table of objects on first use, which no entry point could guard.
#[no_mangle]
extern "C" fn ferropca_start() {
    drop(Robj::from(0));
}

#[extendr]
fn engine_instruction_set(_session: List) -> Robj {
    failure::respond(|| Ok(ferropca_core::linalg::instruction_set()?))
}

extendr_module! {
    mod ferropca;
    fn engine_instruction_set;
    use bootstrap;
    use columns;
    use diagnostics;
    use fit;
    use genotypes;
    use missing;
    use models;
    use retention;
    use robust;
    use rows;
    use stream;
    use table;
}
