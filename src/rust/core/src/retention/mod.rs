//! The rules for the number of components that need more than the variances.

pub mod cross_validation;
mod eigenvalues;
mod order;
pub mod pairs;
pub mod partial_correlations;
pub mod permutation;
mod shuffle;

use rand::rngs::SmallRng;
use rand::{RngCore, SeedableRng};

use crate::data::{Centering, Divisor, Preprocessing, Sample, Scaling};

const CORRELATIONS: Preprocessing = Preprocessing {
    centering: Centering::Mean,
    scaling: Scaling::Unit,
    divisor: Divisor::Unbiased,
};

/// One of many independent random streams from a seed, so that no draw depends on the threads.
pub(crate) fn random_stream<const N: usize>(seed: u64, path: [usize; N]) -> SmallRng {
    let step = |seed: u64, index: usize| SmallRng::seed_from_u64(seed).next_u64() ^ index as u64;
    SmallRng::seed_from_u64(path.into_iter().fold(seed, step))
}

/// The positions of the rows that have weight.
fn counted_rows(sample: Sample<'_>) -> impl Iterator<Item = usize> + '_ {
    (0..sample.table.rows())
        .filter(move |&row| sample.weights.is_none_or(|w| w.values()[row] > 0.0))
}
