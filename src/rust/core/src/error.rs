//! What can go wrong. Positions are zero-based; the caller turns them into names.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("row {row} of column {column} is {value}")]
    NonFinite { row: usize, column: usize, value: f64 },
    #[error("the values of column {column} are too large or too small to compute with")]
    OutOfRange { column: usize },
    #[error("row {row} of column {column} is {value}, which no count of an allele can be")]
    NotDosage { row: usize, column: usize, value: f64 },
    #[error("columns {columns:?} are constant and cannot be scaled")]
    ConstantColumns { columns: Vec<usize> },
    #[error("column {column} has no observed value")]
    EmptyColumn { column: usize },
    #[error("the residual was still {residual} after {passes} passes")]
    NotConverged { residual: f64, passes: usize },
    #[error("a dense decomposition did not converge")]
    DecompositionFailed,
    #[error("{needed} bytes are needed, and {available:?} are available")]
    OutOfMemory { needed: f64, available: Option<f64> },
    #[error("FERROPCA_SIMD is {cap:?}, and not baseline, avx2 or avx512")]
    UnknownInstructions { cap: String },
    #[error("interrupted")]
    Interrupted,
}
