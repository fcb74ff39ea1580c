//! Models on data or components: clustering, discriminants and regression.

pub mod cluster;
pub mod discriminant;
mod distance;
mod folds;
mod groups;
mod mahalanobis;
pub mod regression;
mod scatter;
pub mod simca;
#[cfg(test)]
mod tests;

pub use distance::Distance;
pub use folds::Problem;
pub use groups::{best_columns, Groups};
pub use scatter::Scaled;

pub type ModelResult<T> = Result<T, ModelError>;

/// What can go wrong with a model, beyond its data. Positions are zero-based.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    Data(#[from] crate::Error),
    #[error("row {row} is constant, so it has no correlations")]
    ConstantRow { row: usize },
    /// No `class` means the pooled covariance. `held_out` is the first row of the fold left out.
    #[error("column {column} adds nothing to those before it in class {class:?}")]
    Singular { class: Option<usize>, column: usize, held_out: Option<usize> },
}
