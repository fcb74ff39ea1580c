//! The engine of ferropca. Data moves one way: a borrowed [`data::Table`], standardised blocks of
//! it, a solver in [`fit`], and outputs that the caller owns.

pub mod context;
pub mod data;
pub mod diagnostics;
pub mod error;
pub mod fit;
pub mod linalg;
pub mod memory;
pub mod models;
pub mod retention;
pub mod stream;

pub use context::{Context, Monitor};
pub use error::{Error, Result};
