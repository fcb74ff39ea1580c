//! Fitting: standardise, pick a route, solve on the short side, then write the outputs.
//!
//! A [`Plan`] writes into the caller's memory, and [`fit`] into matrices of its own.

mod covariance;
mod exact;
mod forecast;
mod hotelling;
mod krylov;
pub mod missing;
mod output;
mod plan;
pub mod robust;
pub mod route;
mod signs;
pub mod symmetry;
mod top_k;

pub use covariance::decompose_covariance;
pub(crate) use exact::refine_graded;
pub use hotelling::add_to_t2;
pub use output::{Outputs, Summary};
pub use plan::Plan;
pub use route::Solver;
pub use signs::{fix_signs, sign_of, SignRule};

use crate::data::{Preprocessing, Sample};
use crate::linalg::{zeros, Matrix, Whole};
use crate::{Context, Result};

/// Which components to keep. No rule keeps more than the data has.
#[derive(Clone, Copy)]
pub enum Keep {
    Leading(usize),
    /// The fewest that reach this share of the total variance.
    Share(f64),
    /// Those whose standard deviation exceeds `ratio` times the first.
    Above {
        ratio: f64,
        at_most: usize,
    },
}

impl Keep {
    pub const ALL: Self = Self::Leading(usize::MAX);

    /// How many of these decreasing standard deviations to keep, or `None` if they run out first.
    pub fn count(self, sdev: &[f64], total_sd: f64) -> Option<usize> {
        match self {
            Self::Leading(count) => (count <= sdev.len()).then_some(count),
            Self::Share(_) if total_sd == 0.0 => Some(1),
            Self::Share(share) => {
                let mut reached = 0.0;
                let enough = |sdev: &f64| {
                    reached += (sdev / total_sd).powi(2);
                    // A share that is reached but for rounding is reached.
                    reached >= share - 1e-13
                };
                sdev.iter().position(enough).map(|last| last + 1)
            }
            Self::Above { ratio, at_most } => {
                Some(sdev.iter().filter(|&&value| value > ratio * sdev[0]).count().min(at_most))
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub preprocessing: Preprocessing<'a>,
    pub keep: Keep,
    pub scores: bool,
    pub signs: SignRule,
    /// A solver to use where the shape allows it, instead of the cheapest.
    pub solver: Option<Solver>,
    /// Passes over the data after which an iterative solver fails.
    pub most_passes: usize,
}

impl<'a> Request<'a> {
    pub fn new(preprocessing: Preprocessing<'a>, keep: Keep) -> Self {
        Self {
            preprocessing,
            keep,
            scores: true,
            signs: SignRule::Largest,
            solver: None,
            most_passes: 20_000,
        }
    }
}

/// Singular values of the oriented data, in the solvers' units, with their short-side vectors.
struct Solution {
    values: Vec<f64>,
    basis: Matrix,
    /// Values that are only as accurate as promised once they are measured on the data.
    unmeasured: std::ops::Range<usize>,
    solver: Solver,
    /// For some of the components of wide data, what spares their scores a pass over the data.
    rows: Option<WideRows>,
}

struct WideRows {
    /// The scores on each component of the solution, divided by its singular value.
    directions: Matrix,
    /// Each row's sum of squares off all of those components.
    leftover: Vec<f64>,
}

/// A fit that owns its outputs.
pub struct Pca {
    pub summary: Summary,
    pub loadings: Matrix,
    /// No rows if scores were not requested.
    pub scores: Matrix,
    /// Each scored row's residual sum of squares, in standardised units.
    pub residuals: Vec<f64>,
}

pub fn fit(context: Context, sample: Sample, request: &Request) -> Result<Pca> {
    let plan = Plan::new(context, sample, request)?;
    let rows = if request.scores { sample.table.rows() } else { 0 };
    let mut loadings = zeros(sample.table.columns(), plan.kept());
    let (mut scores, mut residuals) = (zeros(rows, plan.kept()), vec![0.0; rows]);
    let outputs = Outputs {
        loadings: loadings.whole_mut(),
        scores: request.scores.then(|| scores.whole_mut()),
        residuals: (request.scores && plan.leaves_residuals()).then_some(&mut residuals[..]),
    };
    let summary = plan.write(context, outputs)?;
    Ok(Pca { summary, loadings, scores, residuals })
}
