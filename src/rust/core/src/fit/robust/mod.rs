//! Components that resist outlying rows, after ROBPCA (Hubert, Rousseeuw and Vanden Branden, 2005).
//!
//! The half of the rows that stand out least in any of many directions give a first fit. The rows
//! whose score and residual distances suit it give the next, and so on. Every fit is a classical one
//! with weights of zero and one, so the data is read in place whatever its shape.

mod distances;
mod outlyingness;
#[cfg(test)]
mod tests;
mod ties;
mod univariate;

pub use distances::ResidualRoots;
pub use ties::Collapse;
pub use univariate::{Distribution, Location};

use super::{fit, Keep, Pca, Request};
use crate::data::{
    summarise, Centering, Preprocessing, Sample, Scaling, Standardisation, Standardised, Transform,
    Weights,
};
use crate::{memory, Context, Result};
use distances::RetainedFit;
use outlyingness::Outlyingness;

/// Rows are retained up to this quantile, 99.5%, of a standard normal deviate of each distance.
const CUTOFF: f64 = 2.5758;
/// Rows up to this quantile, 99.98%, join the last fit. Most clean data then loses none, and as the
/// step is not repeated, the fit cannot creep towards a cluster.
const LAST_CUTOFF: f64 = 3.5;
/// Refits at most. Later ones only trade rows that lie on the cutoff.
const REFITS: usize = 15;
/// A change in under this share of the rows is not worth a refit.
const SETTLED: f64 = 2e-3;
/// A column that keeps less of its first scale among the retained rows is mostly ties.
const COLLAPSED: f64 = 0.05;

pub struct RobustFit {
    /// Its variances are corrected for the rows that the cutoff removes from clean data.
    pub pca: Pca,
    /// One for each row that shaped the fit, and zero for the rest.
    pub retained: Vec<f64>,
    /// For one, two and so on components.
    pub residual_roots: Vec<ResidualRoots>,
    pub collapse: Collapse,
}

/// The positive weights must be equal, and at least six more than the components.
pub fn fit_robust(
    context: Context,
    sample: Sample,
    k: usize,
    request: &Request,
) -> Result<RobustFit> {
    let (rows, columns) = (sample.table.rows(), sample.table.columns());
    let k = k.min(columns);
    memory::reserve(context, outlyingness::doubles_needed(rows, columns, k))?;
    let counts = |&row: &usize| sample.weights.is_none_or(|weights| weights.values()[row] > 0.0);
    let counted: Vec<usize> = (0..rows).filter(counts).collect();
    let classical = Standardisation::of(context, sample, request.preprocessing)?;
    let locations = univariate::of_columns(context, sample.table, &counted)?;
    let refitter = Refitter { context, sample, request, classical, locations };
    let least = (counted.len() + k + 2) / 2;
    let scale = refitter.scales(|j| refitter.locations[j].spread);
    let steps = ties::largest_steps(context, sample.table, &counted, &refitter.locations, &scale)?;
    let (mut retained, mut pca) = refitter.first_fit(&counted, &scale, least, k)?;
    let next_rows = |pca: &Pca, retained: &[f64], consistency: Option<f64>, cutoff: f64| {
        let distances = RetainedFit::new(pca, retained, refitter.scaling_power());
        lowest(&distances.deviates(&counted, &steps, consistency), &counted, least, cutoff)
    };
    let consistency = distances::consistency(k, CUTOFF);
    context.begin("Refitting without the outliers", 0);
    for refit in 0..REFITS {
        let next = next_rows(&pca, &retained, (refit > 0).then_some(consistency), CUTOFF);
        let changed = next.iter().zip(&retained).filter(|(next, last)| next != last).count();
        if refit > 0 && (changed as f64) < SETTLED * counted.len() as f64 {
            break;
        }
        (pca, retained) = (refitter.refit(&next, k, consistency)?, next);
        context.advance(1)?;
    }
    let retained = next_rows(&pca, &retained, Some(consistency), LAST_CUTOFF);
    let consistency = distances::consistency(k, LAST_CUTOFF);
    let mut pca = refitter.refit(&retained, k, consistency)?;
    let residual_roots =
        RetainedFit::new(&pca, &retained, refitter.scaling_power()).residual_roots();
    let left_out: Vec<usize> =
        counted.iter().copied().filter(|&row| retained[row] == 0.0).collect();
    let collapse = Collapse::of(context, sample.table, &left_out, &refitter.locations, &pca)?;
    let summary = &mut pca.summary;
    summary.sdev.truncate(k);
    summary.components = counted.len().min(columns);
    let Standardisation { sds, total_sd, .. } = &mut summary.standardisation;
    for sd in summary.sdev.iter_mut().chain(sds).chain([total_sd]) {
        *sd *= consistency.sqrt();
    }
    Ok(RobustFit { pca, retained, residual_roots, collapse })
}

/// Weights of one for the `counted` rows with values up to `limit`, or for the `least` lowest.
fn lowest(values: &[f64], counted: &[usize], least: usize, limit: f64) -> Vec<f64> {
    let mut sorted: Vec<f64> = counted.iter().map(|&row| values[row]).collect();
    let limit = sorted.select_nth_unstable_by(least - 1, f64::total_cmp).1.max(limit);
    let mut weights = vec![0.0; values.len()];
    counted.iter().for_each(|&row| weights[row] = f64::from(values[row] <= limit));
    weights
}

struct Refitter<'a> {
    context: Context<'a>,
    sample: Sample<'a>,
    request: &'a Request<'a>,
    classical: Standardisation,
    /// Of each column, from all the rows that count.
    locations: Vec<Location>,
}

impl Refitter<'_> {
    /// The power of a column's standard deviation that is its scale.
    fn scaling_power(&self) -> f64 {
        match self.request.preprocessing.scaling {
            Scaling::Unit => 1.0,
            Scaling::Pareto => 0.5,
            Scaling::None | Scaling::Binomial | Scaling::Given(_) => 0.0,
        }
    }

    /// The scale of each column, given its standard deviation.
    fn scales(&self, deviation: impl Fn(usize) -> f64) -> Vec<f64> {
        let power = self.scaling_power();
        let scale = |(j, &given): (usize, &f64)| match deviation(j) {
            deviation if power > 0.0 && deviation > 0.0 => deviation.powf(power),
            _ => given,
        };
        self.classical.scale.iter().enumerate().map(scale).collect()
    }

    fn fit_rows(
        &self,
        weights: &Weights,
        centering: Centering,
        scale: &[f64],
        k: usize,
    ) -> Result<Pca> {
        let scaling = Scaling::Given(scale);
        let preprocessing = Preprocessing { centering, scaling, ..self.request.preprocessing };
        let request =
            Request { preprocessing, keep: Keep::Leading(k), scores: true, ..*self.request };
        fit(self.context.quiet(), Sample { weights: Some(weights), ..self.sample }, &request)
    }

    /// The classical fit of the retained rows, whose variances are too small by `consistency`.
    fn refit(&self, retained: &[f64], k: usize, consistency: f64) -> Result<Pca> {
        let weights = Weights::new(retained);
        let sample = Sample { weights: Some(&weights), ..self.sample };
        let scale = if self.scaling_power() > 0.0 {
            let (summaries, count) =
                (summarise(self.context.quiet(), sample)?, sample.total_weight());
            self.scales(|j| {
                let center = if self.classical.on_means {
                    summaries[j].mean
                } else {
                    self.classical.center[j]
                };
                let deviation =
                    summaries[j].spread_about(center, count) * (consistency / (count - 1.0)).sqrt();
                let first = self.locations[j].spread;
                if deviation > COLLAPSED * first {
                    deviation
                } else {
                    first
                }
            })
        } else {
            self.classical.scale.clone()
        };
        self.fit_rows(&weights, self.request.preprocessing.centering, &scale, k)
    }

    /// The weights of the `least` rows that are most surely clean, and their fit.
    fn first_fit(
        &self,
        counted: &[usize],
        scale: &[f64],
        least: usize,
        k: usize,
    ) -> Result<(Vec<f64>, Pca)> {
        let context = self.context;
        let medians: Vec<Transform> = (self.locations.iter().zip(scale))
            .map(|(location, &scale)| Transform::new(location.center, scale))
            .collect();
        let data = Standardised { sample: Sample::new(self.sample.table), transforms: &medians };
        let mut found = Outlyingness::new(context, data, counted)?;
        found.look_along_pairs(data)?;
        let width = outlyingness::whitened_width(counted.len(), scale.len(), k);
        let plausible = lowest(found.values(), counted, least, found.gross());
        let whitening = self.fit_rows(&Weights::new(&plausible), Centering::Mean, scale, width)?;
        found.look_for_skew(&whitening, &plausible)?;
        drop(whitening);
        let retained = lowest(found.values(), counted, least, 0.0);
        let pca = self.refit(&retained, k, 1.0)?;
        // A large and tight cluster can make the bulk seem the outlier. It cannot move the medians,
        // so a centre that is nearly as far from them as a typical row gives it away.
        let means = pca.summary.standardisation.means.iter().zip(&medians);
        let square: f64 = means.map(|(&mean, map)| map.apply(mean).powi(2)).sum();
        if square <= found.typical_square() / 2.0 {
            return Ok((retained, pca));
        }
        let nearest = lowest(found.squares(), counted, least, 0.0);
        self.refit(&nearest, k, 1.0).map(|pca| (nearest, pca))
    }
}
