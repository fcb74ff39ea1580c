//! Borrowed data, and standardised blocks and products of it on demand.

mod dense_product;
mod dense_rows;
mod dosages;
mod empty;
mod genotype_product;
mod genotypes;
mod indicators;
mod oriented;
mod parts;
mod passes;
mod project;
mod sample;
mod sparse_cross;
mod sparse_product;
mod sparse_rows;
mod standardise;
mod summary;
mod table;

pub use dense_rows::DenseRows;
pub use dosages::check_dosages;
pub use empty::{empty_lines, EmptyLines};
pub use genotypes::Genotypes;
pub use indicators::{Category, Indicators};
pub use oriented::Oriented;
pub use parts::{InParts, Lender, Side};
pub use passes::{Costs, InBlocks, NormalProduct, Passes, Source};
pub use project::{
    leave_residuals, project, reconstruct, subtract_scores, Reconstruction, CANCELLATION,
};
pub use sample::{Divisor, Gaps, Sample, Weights};
pub use sparse_rows::SparseRows;
pub use standardise::{
    Centering, Preprocessing, Scaling, Standardisation, Standardised, Transform,
};
pub use summary::{summarise, ColumnSummary};
pub use table::{Cells, Sparse, Table, Values};

/// Values in a block that stays in the second-level cache.
const BLOCK_VALUES: usize = 48 << 10;
