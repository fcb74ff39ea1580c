//! Rows that are seen once: small summaries of them, which merge, and the fit of a summary.

mod batches;
mod components;
mod encoded;
mod factor;
mod ledger;
mod moments;
mod tally;
#[cfg(test)]
mod tests;

pub use batches::{summarise_batches, Batch, Rules};
pub use components::fit_moments;
pub use encoded::{Encoded, Encoding};
pub use ledger::{ColumnLedger, Ledger};
pub use moments::Moments;
pub use tally::Tally;
