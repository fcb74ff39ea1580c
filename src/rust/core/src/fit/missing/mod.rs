//! Data with gaps: counting them, fitting around them, and scoring and filling incomplete rows.

mod census;

pub use census::Census;
