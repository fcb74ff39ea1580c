//! The engine of ferropca. Data moves one way: a borrowed [`data::Table`], the [`data::Passes`]
//! over it, a solver in [`fit`], and outputs that the caller owns.

/// The standard macro, except that a vector of a given length is first checked to fit in memory.
macro_rules! vec {
    ($value:expr; $length:expr) => { $crate::memory::filled($value, $length) };
    ($($item:expr),* $(,)?) => { std::vec![$($item),*] };
}

pub mod bootstrap;
pub mod context;
pub mod data;
pub mod diagnostics;
pub mod error;
pub mod fit;
pub mod linalg;
pub mod memory;
pub mod models;
pub mod retention;
pub mod rotation;
pub mod stream;

pub use context::{Context, Monitor};
pub use error::{Error, Result};
