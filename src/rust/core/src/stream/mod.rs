//! Rows that are seen once: small summaries of them, which merge, and the fit of a summary.

mod batches;
mod components;
mod encoded;
mod factor;
mod moments;
#[cfg(test)]
mod tests;

pub use batches::{summarise_batches, summarise_rows, Batch, Omitted, Rules, Tally};
pub use components::fit_moments;
pub use encoded::{Encoded, Encoding};
pub use moments::Moments;
