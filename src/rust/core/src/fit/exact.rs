//! All components, from the eigenvectors of the cross-product.
//!
//! Forming and decomposing a cross-product perturbs it by about `NOISE` times its largest eigenvalue.
//! That leaves large components accurate as they are. A smaller one that stands apart from its
//! neighbours still has a good vector, and the length of its scores is accurate to second order.
//! The rest, the tail, is decomposed again from the data projected on it.

use super::{Solution, Solver};
use crate::data::Oriented;
use crate::linalg::{product, right_singular, root_factor, symmetric_eigen, Spectrum, View, Whole};
use crate::{Context, Result};

const NOISE: f64 = 16.0 * f64::EPSILON;
/// Below this share of the largest eigenvalue, vectors are refined whatever their values need.
const SMALLEST_UNREFINED: f64 = 1e-8;

/// The error that an eigenvalue may have, with both relative to the largest: half of the promise.
fn allowed_error(eigenvalue: f64) -> f64 {
    let value = (eigenvalue - NOISE).max(0.0).sqrt();
    let slack = 0.5 * (1e-10 * value + 1e-13);
    slack * (2.0 * value + slack)
}

/// The error of a Rayleigh quotient whose vector may be mixed with others that far away.
fn second_order_error(gap: f64) -> f64 {
    NOISE * NOISE / (gap - 2.0 * NOISE).max(NOISE)
}

/// Where the components that need measuring start, and where the tail does.
fn classify(relative: &[f64]) -> (usize, usize) {
    let count = relative.len();
    let accurate = relative.iter().take_while(|&&value| NOISE <= allowed_error(value)).count();
    let stands_apart = |j: usize| {
        let gap =
            (relative[j - 1] - relative[j]).min(relative[j] - relative.get(j + 1).unwrap_or(&0.0));
        relative[j] >= SMALLEST_UNREFINED && second_order_error(gap) <= allowed_error(relative[j])
    };
    let mut tail = (accurate..count).find(|&j| !stands_apart(j)).unwrap_or(count);
    // The tail's vectors also hold traces of the components before it, most of all of the nearest.
    let polluted = |tail: usize| {
        relative[tail..]
            .iter()
            .any(|&value| second_order_error(relative[tail - 1] - value) > allowed_error(value))
    };
    while tail > 1 && polluted(tail) {
        tail -= 1;
    }
    (accurate.min(tail), tail)
}

/// Only the first `rank` components can have any variance.
pub fn solve(
    context: Context,
    data: Oriented,
    cross_product: View,
    rank: usize,
) -> Result<Solution> {
    context.begin("Decomposing", 0);
    let Spectrum { values: eigenvalues, vectors: mut basis } =
        symmetric_eigen(context, cross_product)?;
    context.checkpoint()?;
    let largest = eigenvalues[0];
    let rank = if largest > 0.0 { rank } else { 0 };
    let relative: Vec<f64> = eigenvalues[..rank].iter().map(|value| value / largest).collect();
    let (accurate, tail) = classify(&relative);
    let mut values: Vec<f64> = eigenvalues.iter().map(|value| value.max(0.0).sqrt()).collect();
    if tail < rank {
        let width = basis.ncols() - tail;
        let vectors = basis.whole().subcols(tail, width);
        let refined = decompose_tail(
            context,
            data.projected_cross_product(context, vectors)?.whole(),
            largest,
        )?;
        let rotated = product(context, vectors, refined.vectors.whole());
        basis.whole_mut().subcols_mut(tail, width).copy_from(rotated.whole());
        values[tail..].copy_from_slice(&refined.values);
    }
    values[rank..].fill(0.0);
    Ok(Solution { values, basis, unmeasured: accurate..tail, solver: Solver::Exact })
}

/// The singular values and vectors of the tail, given its cross-product.
fn decompose_tail(context: Context, cross_product: View, largest: f64) -> Result<Spectrum> {
    context.begin("Decomposing the small components", 0);
    let squares = (0..cross_product.nrows()).map(|j| cross_product[(j, j)] / largest);
    let (total, smallest) =
        squares.fold((0.0, 1.0_f64), |(total, least), square| (total + square, least.min(square)));
    if NOISE * total > allowed_error(smallest) {
        // The tail's columns are nearly orthogonal, so a factor keeps even the shortest accurate.
        return right_singular(context, root_factor(context, cross_product)?.whole());
    }
    let mut spectrum = symmetric_eigen(context, cross_product)?;
    spectrum.values.iter_mut().for_each(|value| *value = value.max(0.0).sqrt());
    Ok(spectrum)
}
