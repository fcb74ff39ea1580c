//! Extending an orthonormal basis by a block of columns.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::triangular::divide_by_transpose;
use super::vector::dot;
use super::{
    add_cross_product, cholesky, column, column_mut, multiply, product, zeros, Matrix, Reborrow,
    ReborrowMut, Update, View, ViewMut, Whole,
};
use crate::{Context, Error, Result};

/// A column that keeps this share of its length through a round is orthogonal to working precision.
const SETTLED: f64 = 0.5;
/// A column that keeps less than this share in all was only rounding error.
const VANISHED: f64 = 1e-15;
const MOST_ROUNDS: usize = 12;

/// Fills `block` from a private stream, which leaves the caller's random state alone.
pub fn fill_random(mut block: ViewMut, seed: u64) {
    let mut stream = SmallRng::seed_from_u64(seed);
    for j in 0..block.ncols() {
        column_mut(block.rb_mut(), j).fill_with(|| stream.random::<f64>() - 0.5);
    }
}

/// Whether every product of two columns is within `tolerance` of the identity's.
pub fn is_orthonormal(context: Context, columns: View, tolerance: f64) -> bool {
    let mut error = zeros(columns.ncols(), columns.ncols());
    error.fill_diagonal(-1.0);
    add_cross_product(context, error.whole_mut(), columns);
    (0..error.ncols())
        .all(|j| column(error.whole(), j)[j..].iter().all(|entry| entry.abs() <= tolerance))
}

/// Makes `block` orthonormal, and orthogonal to the orthonormal `basis`, column by column as
/// Gram-Schmidt would. A column that is zero or dependent becomes some new direction.
///
/// This is repeated, shifted Cholesky QR (Fukaya and others, 2020), so all its work is products.
pub fn orthonormalise(context: Context, basis: View, mut block: ViewMut) -> Result<()> {
    let width = block.ncols();
    let mut surviving = vec![1.0; width];
    for round in 0..MOST_ROUNDS {
        context.checkpoint()?;
        for (j, surviving) in surviving.iter_mut().enumerate() {
            let values = column(block.rb(), j);
            if *surviving < VANISHED || dot(values, values) < f64::MIN_POSITIVE / f64::EPSILON {
                let seed = (basis.ncols() + j) * MOST_ROUNDS + round + 1;
                fill_random(block.rb_mut().subcols_mut(j, 1), seed as u64);
                *surviving = 1.0;
            }
        }
        let kept = one_round(context, basis, block.rb_mut())?;
        if kept.iter().all(|&share| share > SETTLED) {
            return Ok(());
        }
        surviving.iter_mut().zip(kept).for_each(|(surviving, share)| *surviving *= share);
    }
    Err(Error::DecompositionFailed)
}

/// Returns the share of its length that each column kept.
fn one_round(context: Context, basis: View, mut block: ViewMut) -> Result<Vec<f64>> {
    let width = block.ncols();
    let overlap = product(context, basis.transpose(), block.rb());
    multiply(context, block.rb_mut(), Update::Subtract, basis, overlap.whole());
    let mut gram = zeros(width, width);
    add_cross_product(context, gram.whole_mut(), block.rb());
    let lengths: Vec<f64> = (0..width).map(|j| gram[(j, j)].sqrt()).collect();
    let divisors: Vec<f64> =
        lengths.iter().map(|&length| if length > 0.0 { length } else { 1.0 }).collect();
    let factorise = |shift: f64| {
        let entry = |i: usize, j: usize| {
            if i == j {
                1.0 + shift
            } else {
                gram[(i, j)] / divisors[i] / divisors[j]
            }
        };
        cholesky(context, Matrix::from_fn(width, width, entry).whole())
    };
    let mut lower = factorise(0.0)
        .or_else(|| factorise(1e-13 * width as f64))
        .ok_or(Error::DecompositionFailed)?;
    let kept = (0..width)
        .map(|j| {
            lower[(j, j)] * lengths[j]
                / lengths[j].hypot(overlap.column(j).norm()).max(f64::MIN_POSITIVE)
        })
        .collect();
    for (mut row, divisor) in lower.row_iter_mut().zip(divisors) {
        row *= divisor;
    }
    divide_by_transpose(context, block, lower.whole())?;
    Ok(kept)
}
