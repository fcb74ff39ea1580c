//! Reading a fit: how many components to keep, what they mean, and which rows lie far out.

pub mod distances;
pub mod tables;

/// Rows whose running sums stay in the first-level cache while the columns go by.
const CACHED_ROWS: usize = 1024;
