//! Fitting each resample. A resample is a set of weights, so the data is never copied.

use rand::Rng;

use super::matching::match_components;
use super::{Replicate, Resampling};
use crate::data::{Sample, Weights};
use crate::fit::{fit, Keep, Pca, Request};
use crate::linalg::vector::update;
use crate::linalg::{map_columns, View, Whole};
use crate::retention::random_stream;
use crate::{memory, Context, Error, Result};

/// Components after the fit's last that may take the place of one of its own.
const SPARE: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Held {
    Loadings,
    /// What the standardised rows are multiplied by to give the loadings.
    RowCoefficients,
}

/// The sample's weights, each times the number of times that its row is drawn. As many rows are
/// drawn as have weight, and only those.
pub fn resample_weights(sample: Sample, seed: u64, index: usize) -> Vec<f64> {
    let mut random = random_stream(seed, [index]);
    let mut counts = vec![0.0; sample.counted_rows()];
    for _ in 0..counts.len() {
        let drawn = random.random_range(0..counts.len() as u32);
        counts[drawn as usize] += 1.0;
    }
    let Some(weights) = sample.weights else { return counts };
    let mut counts = counts.into_iter();
    let weigh =
        |&weight: &f64| if weight > 0.0 { weight * counts.next().unwrap_or(0.0) } else { 0.0 };
    weights.values().iter().map(weigh).collect()
}

/// The replicates that can be fitted: not those that leave a scaled column constant.
pub fn fit_all(
    context: Context,
    sample: Sample,
    plan: Resampling,
    target: View,
    held: Held,
) -> Result<Vec<Replicate>> {
    let (rows, k) = (sample.table.rows(), target.ncols());
    let side = if held == Held::Loadings { target.nrows() } else { rows };
    let each = (side + 3) as f64 * k as f64 + 20.0;
    memory::reserve(context, each * plan.times as f64 + (4 * rows * context.threads()) as f64)?;
    let request = Request::new(plan.preprocessing, Keep::Leading(k + SPARE));
    let request = Request { scores: held == Held::RowCoefficients, ..request };
    context.begin("Resampling", plan.times);
    let found = context.map(0..plan.times, |context, index| {
        context.advance(1)?;
        let weights = Weights::new(&resample_weights(sample, plan.seed, index));
        let resample = Sample { weights: Some(&weights), ..sample };
        match fit(context.quiet(), resample, &request) {
            Err(Error::ConstantColumns { .. }) => Ok(None),
            found => replicate(context, found?, (index, weights.values()), plan, target, held),
        }
    })?;
    Ok(found.into_iter().flatten().collect())
}

/// `None` if the resample has too few components with any variance.
fn replicate(
    context: Context,
    mut pca: Pca,
    (index, weights): (usize, &[f64]),
    plan: Resampling,
    target: View,
    held: Held,
) -> Result<Option<Replicate>> {
    let (sdev, standardisation) = (&pca.summary.sdev, &pca.summary.standardisation);
    // The rows' products with each other hold only half of the digits.
    let resolution = if held == Held::Loadings { 1e-12 } else { 1e-6 };
    let real =
        sdev.iter().take(pca.loadings.ncols()).filter(|&&s| s > resolution * sdev[0]).count();
    if real < target.ncols() {
        return Ok(None);
    }
    let matches = match_components(context, target, pca.loadings.whole().subcols(0, real));
    let shares: Vec<f64> =
        sdev[..real].iter().map(|sdev| (sdev / standardisation.total_sd).powi(2)).collect();
    let vectors = if held == Held::Loadings { &mut pca.loadings } else { &mut pca.scores };
    if held == Held::RowCoefficients {
        map_columns(context, vectors.whole_mut().subcols_mut(0, real), |j, scores| {
            let length = standardisation.divisor * if plan.correlations { 1.0 } else { sdev[j] };
            let coefficient = |score: f64, weight: f64| weight * (score / sdev[j]) / length;
            update(scores, weights, |score, w| if w > 0.0 { coefficient(score, w) } else { 0.0 });
        })?;
    } else if plan.correlations {
        map_columns(context, vectors.whole_mut().subcols_mut(0, real), |j, loadings| {
            update(loadings, &standardisation.scale, |loading, scale| loading * sdev[j] * scale);
            update(loadings, &standardisation.sds, |along, sd| (along / sd).clamp(-1.0, 1.0));
        })?;
    }
    Ok(Some(Replicate::new(index, vectors.whole(), &shares, matches)))
}
