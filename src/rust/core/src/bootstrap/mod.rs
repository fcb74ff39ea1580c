//! The bootstrap of a fit: resample the rows, fit again, match the components to the fit's, and
//! take percentiles (Efron and Tibshirani, 1993). No result depends on the number of threads.

mod matching;
mod percentiles;
mod replicates;
mod row_space;

pub use matching::{match_components, Match};
pub use replicates::resample_weights;

use crate::data::{Preprocessing, Sample};
use crate::linalg::{column, zeros, Matrix, View, Whole};
use crate::{memory, Context, Result};
use percentiles::{percentile_limits, Limits};

#[derive(Clone, Copy)]
pub struct Resampling<'a> {
    pub preprocessing: Preprocessing<'a>,
    pub times: usize,
    pub seed: u64,
    /// The share of the replicates that lies beyond each limit.
    pub tail: f64,
    /// Whether the intervals are for correlations with the scores, and not for unit loadings.
    pub correlations: bool,
}

/// One resample's components, in the fit's order and with its signs.
struct Replicate {
    /// Its place among the resamples.
    index: usize,
    /// A column for each component: its loadings, or for wide data its combination of the rows.
    vectors: Matrix,
    shares: Vec<f64>,
    matches: Vec<Match>,
}

/// Each matrix has a column for each component. Without any replicate, all are NaN.
pub struct Intervals {
    /// The resamples that could be fitted.
    pub used: usize,
    /// The lower and upper limits for each variable.
    pub loadings: [Matrix; 2],
    /// Those for the share of the variance, in one row.
    pub shares: [Matrix; 2],
    /// The mean cosine between a component and its match.
    pub agreement: Vec<f64>,
    /// The share of the replicates in which its match stood in another place.
    pub displaced: Vec<f64>,
}

/// Intervals for the `loadings` of a classical fit of the sample. Wide data needs its `scores` too.
pub fn bootstrap(
    context: Context,
    sample: Sample,
    plan: Resampling,
    loadings: View,
    scores: View,
) -> Result<Intervals> {
    if sample.table.rows() < sample.table.columns() {
        return row_space::bootstrap(context, sample, plan, loadings, scores);
    }
    let found = replicates::fit_all(context, sample, plan, loadings, replicates::Held::Loadings)?;
    held_intervals(context, &found, loadings.shape(), plan.tail)
}

/// Replicates that were fitted elsewhere, side by side, with as many components each as `shares`
/// has rows.
#[derive(Clone, Copy)]
pub struct Refits<'a> {
    pub loadings: View<'a>,
    /// What the intervals are for: the loadings, or numbers that share their order and signs.
    pub values: View<'a>,
    pub shares: View<'a>,
}

pub fn summarise_refits(
    context: Context,
    refits: Refits,
    target: View,
    tail: f64,
) -> Result<Intervals> {
    let (width, times) = refits.shares.shape();
    memory::reserve(context, (target.nrows() * target.ncols()) as f64 * times as f64)?;
    let found = context.sequential().map(0..times, |context, index| {
        let matches =
            match_components(context, target, refits.loadings.subcols(index * width, width));
        let values = refits.values.subcols(index * width, width);
        context
            .checkpoint()
            .map(|()| Replicate::new(index, values, column(refits.shares, index), matches))
    })?;
    held_intervals(context, &found, target.shape(), tail)
}

impl Replicate {
    fn new(index: usize, candidates: View, shares: &[f64], matches: Vec<Match>) -> Self {
        let mut vectors = zeros(candidates.nrows(), matches.len());
        for (mut vector, found) in vectors.column_iter_mut().zip(&matches) {
            vector.copy_from_slice(column(candidates, found.position));
            vector *= found.cosine.signum();
        }
        let shares = matches.iter().map(|found| shares[found.position]).collect();
        Self { index, vectors, shares, matches }
    }
}

fn held_intervals(
    context: Context,
    found: &[Replicate],
    shape: (usize, usize),
    tail: f64,
) -> Result<Intervals> {
    let limits = percentile_limits(context, shape, found.len(), tail, |_, variables, emit| {
        let mut values = zeros(found.len(), variables.len());
        for j in 0..shape.1 {
            for (i, replicate) in found.iter().enumerate() {
                let cells = &column(replicate.vectors.whole(), j)[variables.clone()];
                cells.iter().enumerate().for_each(|(at, &value)| values[(i, at)] = value);
            }
            emit(values.whole());
        }
    })?;
    Ok(with_stability(found, limits, tail))
}

fn with_stability(found: &[Replicate], loadings: [Matrix; 2], tail: f64) -> Intervals {
    let (k, mut limits) = (loadings[0].ncols(), Limits::new(found.len(), tail));
    let shares: Vec<[f64; 2]> = (0..k)
        .map(|j| limits.of(&found.iter().map(|replicate| replicate.shares[j]).collect::<Vec<_>>()))
        .collect();
    let mean = |measure: fn(usize, Match) -> f64| {
        let total = |j: usize| found.iter().map(|one| measure(j, one.matches[j])).sum::<f64>();
        (0..k).map(|j| total(j) / found.len() as f64).collect()
    };
    Intervals {
        used: found.len(),
        loadings,
        shares: [0, 1].map(|side| Matrix::from_fn(1, k, |_, j| shares[j][side])),
        agreement: mean(|_, found| found.cosine.abs()),
        displaced: mean(|j, found| f64::from(found.position != j)),
    }
}
