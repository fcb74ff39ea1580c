//! Data with gaps: counting them, fitting around them, and scoring and filling incomplete rows.
//!
//! Every pass reads the data in place, a panel of rows at a time, so nothing is stored for each gap.

mod census;
mod em;
mod fill;
mod fixed_point;
mod nipals;
mod panel;
mod score;
mod systems;
#[cfg(test)]
mod tests;

pub use census::Census;
pub use fill::{fill_gaps, Filled};
pub use score::{score_rows, RowOutputs, Rule};

use super::Request;
use crate::data::{summarise, ColumnSummary, Gaps, Sample, Standardisation, Weights};
use crate::linalg::Matrix;
use crate::{memory, Context, Result};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Method {
    Nipals,
    Em,
}

/// The rows as NIPALS fitted them. Those of weight zero have zeros.
pub struct FittedRows {
    pub scores: Matrix,
    pub residuals: Vec<f64>,
    /// The share of the observed sum of squares that one, two and so on components explain.
    pub explained: Vec<f64>,
}

pub struct IncompleteFit {
    /// From the observed cells, but for the centre and total of an EM fit.
    pub standardisation: Standardisation,
    pub sdev: Vec<f64>,
    pub loadings: Matrix,
    /// None from EM, whose rows are scored as any others are.
    pub rows: Option<FittedRows>,
    pub passes: usize,
}

/// Fits the leading `k` components, or as many as there are, to the observed cells.
pub fn fit_incomplete(
    context: Context,
    sample: Sample,
    method: Method,
    k: usize,
    request: &Request,
) -> Result<IncompleteFit> {
    let sample = Sample { gaps: Gaps::FillWithMean, ..sample };
    let (rows, columns) = (sample.table.rows(), sample.table.columns());
    let k = k.min(columns).min(sample.counted_rows());
    let (per_row, per_column) = match method {
        Method::Nipals => (4, 2 * context.threads()),
        Method::Em => (0, fixed_point::VECTORS_HELD + (k / 2 + 3) * context.threads()),
    };
    let held = per_row as f64 * rows as f64 + per_column as f64 * (columns + 32) as f64;
    memory::reserve(context, held * (k + 1) as f64 + (fixed_point::VECTORS_HELD * columns) as f64)?;
    let divisor = sample.divisor(request.preprocessing.divisor);
    let standardisation = Standardisation::from_summaries(
        &as_if_complete(context, sample, divisor)?,
        sample.total_weight(),
        divisor,
        request.preprocessing,
    )?;
    match method {
        Method::Nipals => nipals::fit(context, sample, standardisation, k, request),
        Method::Em => em::fit(context, sample, standardisation, k, request),
    }
}

/// Summaries whose spreads, over the root of `divisor`, are the deviations of the observed cells.
fn as_if_complete(context: Context, sample: Sample, divisor: f64) -> Result<Vec<ColumnSummary>> {
    let mut summaries = summarise(context, sample)?;
    let squared = sample.weights.map(|weights| {
        Weights::new(&weights.values().iter().map(|weight| weight * weight).collect::<Vec<_>>())
    });
    // Only the total of the squared weights is wanted, over each column's observed cells.
    let squares = match &squared {
        Some(squared) => summarise(context, Sample { weights: Some(squared), ..sample })?,
        None => summaries.clone(),
    };
    for (summary, squares) in summaries.iter_mut().zip(squares) {
        let own = summary.weight - squares.weight / summary.weight;
        // When one weight dwarfs the rest the subtraction leaves nothing to go by.
        if own > 1e-8 * summary.weight {
            summary.spread *= (divisor / own).sqrt();
        }
    }
    Ok(summaries)
}
