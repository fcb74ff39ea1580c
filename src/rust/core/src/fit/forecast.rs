//! How many passes a Krylov iteration will take, judged from a few rows of `A`.
//!
//! Trying the iteration would waste whole passes on data that it does not suit. Noise hides more of
//! a sample's spectrum than of the whole's, so a gap that the sample shows is nearly always there.

use super::krylov::WIDTH;
use crate::context::chunks;
use crate::data::Oriented;
use crate::linalg::{product, symmetric_eigen, zeros, Matrix, Whole};
use crate::{Context, Result};

/// The sample is this many runs of rows, evenly spaced, because rows are often sorted.
const RUNS: usize = 4;
/// The log of the factor by which the error of a random start must fall.
const REDUCTION: f64 = 18.0;

pub fn least_sample(k: usize) -> usize {
    (3 * k + 40).next_multiple_of(RUNS)
}

/// The passes expected for `k` components, from a multiple of the least sample that the data can hold.
pub fn passes(context: Context, data: Oriented, k: usize, size: usize) -> Result<f64> {
    let short = data.short();
    let mut sample = if data.is_wide() { zeros(short, size) } else { zeros(size, short) };
    for run in chunks(0..size, size / RUNS) {
        let first = run.start * (data.long() / size);
        if data.is_wide() {
            data.data.fill(context, sample.whole_mut().subcols_mut(run.start, run.len()), 0, first);
        } else {
            data.data.fill(context, sample.whole_mut().subrows_mut(run.start, run.len()), first, 0);
        }
    }
    let rows = if data.is_wide() { sample.whole().transpose() } else { sample.whole() };
    let gram = product(context, rows, rows.transpose());
    // Rows of unequal noise show gaps that the whole, with many of each kind, does not have. Evening
    // their lengths cures that, but makes such rows of those with unequal scores. True gaps show in both.
    let lengths = gram.diagonal().map(|square| square.sqrt().max(1e-150));
    let evened = gram.component_div(&(&lengths * lengths.transpose()));
    let judge = |context: Context, gram: Matrix| {
        symmetric_eigen(context, gram.whole()).map(|found| from_spectrum(&found.values, k))
    };
    Ok(context.quiet().map([gram, evened], judge)?.into_iter().fold(0.0, f64::max))
}

fn from_spectrum(values: &[f64], k: usize) -> f64 {
    // Below this floor lies a null space, which a second, short run disposes of.
    let floor = 1e-13 * values[0];
    if values[k - 1] <= floor {
        return 8.0 + (k / WIDTH) as f64;
    }
    // Once the basis spans the first `held` directions, the rest fade as Chebyshev's polynomials grow.
    let after = |held: usize| {
        let growth = (2.0 * values[k - 1] / values[held].max(floor) - 1.0).acosh();
        held as f64 / WIDTH as f64 + REDUCTION / growth
    };
    let passes = (k..k + WIDTH).map(after).fold(f64::MAX, f64::min);
    // Within a bulk of noise, the whole's values lie closer together than a sample's.
    passes * (passes / 20.0).clamp(1.0, 1.4)
}
