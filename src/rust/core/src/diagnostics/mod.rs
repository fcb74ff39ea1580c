//! Reading a fit: what its components mean, and which rows lie far out.

pub mod distances;
pub mod groups;
pub mod tables;

/// Rows whose running sums stay in the first-level cache while the columns go by.
const CACHED_ROWS: usize = 1024;
