//! All components, from the eigenvectors of the cross-product.
//!
//! Forming and decomposing a cross-product perturbs it by about `NOISE` times its largest eigenvalue.
//! That leaves large components accurate as they are. A smaller one that stands apart from its
//! neighbours still has a good vector, and the length of its scores is accurate to second order.
//! The rest, the tail, is decomposed again from the data projected on it, and so on down.

use std::ops::Range;

use super::{Solution, Solver};
use crate::data::{Oriented, Sample, Standardised, Table, Transform};
use crate::linalg::{
    add_cross_product, mirror_lower, multiply, root_factor, symmetric_eigen, to_matrix, zeros,
    Matrix, Reborrow, ReborrowMut, Spectrum, Update, View, ViewMut, Whole,
};
use crate::{memory, Context, Result};

/// The promise: each value within this share of itself, plus that share of the largest.
const RELATIVE: f64 = 1e-10;
const ABSOLUTE: f64 = 1e-13;
const NOISE: f64 = 16.0 * f64::EPSILON;
/// Below this share of the largest eigenvalue, vectors are refined whatever their values need.
const SMALLEST_UNREFINED: f64 = 1e-8;
/// Taking fewer than one in this many components out of a tail saves less than it costs.
const WORTH_SEPARATING: usize = 12;

/// The eigenvalues of one cross-product, relative to the largest of the whole data.
struct Level {
    values: Vec<f64>,
    noise: f64,
}

impl Level {
    fn new(eigenvalues: &[f64], largest: f64) -> Self {
        let values: Vec<f64> = eigenvalues.iter().map(|value| value / largest).collect();
        Self { noise: NOISE * values.first().map_or(0.0, |first| first.abs()), values }
    }

    /// The error that an eigenvalue may have: half of the promise.
    fn allowed_error(&self, j: usize) -> f64 {
        let value = (self.values[j] - self.noise).max(0.0).sqrt();
        let slack = 0.5 * (RELATIVE * value + ABSOLUTE);
        slack * (2.0 * value + slack)
    }

    /// Whether a Rayleigh quotient is good enough, if its vector is mixed with others that far away.
    fn tolerates_gap(&self, j: usize, gap: f64) -> bool {
        self.noise * self.noise / (gap - 2.0 * self.noise).max(self.noise) <= self.allowed_error(j)
    }

    /// How many leading values are accurate as they are.
    fn accurate(&self) -> usize {
        (0..self.values.len()).take_while(|&j| self.noise <= self.allowed_error(j)).count()
    }

    /// How many leading vectors are good as they are.
    fn resolved(&self) -> usize {
        let (values, count) = (&self.values, self.values.len());
        let stands_apart = |j: usize| {
            let gap =
                (values[j - 1] - values[j]).min(values[j] - values.get(j + 1).unwrap_or(&0.0));
            values[j] >= SMALLEST_UNREFINED * values[0] && self.tolerates_gap(j, gap)
        };
        (self.accurate()..count).find(|&j| !stands_apart(j)).unwrap_or(count)
    }

    /// The components that need measuring. The tail starts after them.
    fn unmeasured(&self) -> Range<usize> {
        let (values, count, mut tail) = (&self.values, self.values.len(), self.resolved());
        // The tail's vectors also hold traces of the components before it, most of all of the nearest.
        let clean = |tail: usize| {
            (tail..count).all(|j| self.tolerates_gap(j, values[tail - 1] - values[j]))
        };
        while tail > 1 && !clean(tail) {
            tail -= 1;
        }
        self.accurate().min(tail)..tail
    }
}

/// Whether the first `rank` of a cross-product's eigenvalues are accurate as they are, if a matrix
/// of the norm `subtracted` was taken from it.
pub fn are_accurate(eigenvalues: &[f64], rank: usize, subtracted: f64) -> bool {
    if eigenvalues[0] <= 0.0 {
        return subtracted == 0.0;
    }
    let mut level = Level::new(&eigenvalues[..rank], eigenvalues[0]);
    level.noise *= 1.0 + subtracted / eigenvalues[0];
    level.accurate() == rank
}

/// From the `spectrum` of the data's cross-product. Only `rank` components can have any variance.
pub fn solve(
    context: Context,
    data: Oriented,
    mut spectrum: Spectrum,
    rank: usize,
) -> Result<Solution> {
    let largest = spectrum.values[0];
    let rank = if largest > 0.0 { rank } else { 0 };
    let level = Level::new(&spectrum.values[..rank], largest);
    let unmeasured = level.unmeasured();
    take_roots(&mut spectrum);
    if unmeasured.end < rank {
        refine_tail(context, data, &mut spectrum, unmeasured.end..level.resolved(), largest)?;
    }
    spectrum.values[rank..].fill(0.0);
    Ok(Solution {
        values: spectrum.values,
        basis: spectrum.vectors,
        unmeasured,
        solver: Solver::Exact,
        rows: None,
    })
}

pub fn take_roots(spectrum: &mut Spectrum) {
    spectrum.values.iter_mut().for_each(|value| *value = value.max(0.0).sqrt());
}

/// Replaces the singular values and vectors of the tail by those of the data projected on them. The
/// tail starts with `resolved` components, which are there only because the rest hold traces of them.
fn refine_tail(
    context: Context,
    data: Oriented,
    spectrum: &mut Spectrum,
    resolved: Range<usize>,
    largest: f64,
) -> Result<()> {
    let (mut values, mut vectors) = (
        &mut spectrum.values[resolved.start..],
        spectrum.vectors.whole_mut().split_at_col_mut(resolved.start).1,
    );
    memory::reserve(context, 7.0 * (values.len() as f64).powi(2))?;
    let mut cross_product = data.projected_cross_product(context, vectors.rb())?;
    if resolved.len() > values.len() / WORTH_SEPARATING {
        (0..resolved.len()).for_each(|j| values[j] = cross_product[(j, j)].sqrt());
        cross_product = separate(context, cross_product.whole(), vectors.rb_mut(), resolved.len())?;
        values = &mut values[resolved.len()..];
        vectors = vectors.split_at_col_mut(resolved.len()).1;
    }
    let refined = decompose_tail(context, cross_product.whole(), largest)?;
    let unrotated = to_matrix(vectors.rb());
    multiply(context, vectors, Update::Replace, unrotated.whole(), refined.vectors.whole());
    values.copy_from_slice(&refined.values);
    Ok(())
}

/// Turns the vectors so that the scores on the later ones hold no trace of those on the first `count`,
/// and returns the later ones' cross-product. No angle exceeds `NOISE / SMALLEST_UNREFINED`, so
/// first order is enough.
fn separate(
    context: Context,
    cross_product: View,
    vectors: ViewMut,
    count: usize,
) -> Result<Matrix> {
    let factor = root_factor(context, cross_product)?;
    let (own, traces, _, rest) = factor.whole().split_at(count, count);
    let angles = Matrix::from_fn(count, rest.ncols(), |i, j| traces[(i, j)] / own[(i, i)]);
    let (mut first, later) = vectors.split_at_col_mut(count);
    let unturned = to_matrix(first.rb());
    multiply(context, first.rb_mut(), Update::Add, later.rb(), angles.whole().transpose());
    multiply(context, later, Update::Subtract, unturned.whole(), angles.whole());
    let mut separated = zeros(rest.ncols(), rest.ncols());
    add_cross_product(context, separated.whole_mut(), rest);
    mirror_lower(context, separated.whole_mut());
    Ok(separated)
}

/// The singular values and vectors of the tail, given its cross-product.
fn decompose_tail(context: Context, cross_product: View, largest: f64) -> Result<Spectrum> {
    context.begin("Decomposing the small components", 0);
    let (context, width) = (context.quiet(), cross_product.nrows());
    if cross_product.norm_l2() <= largest * (0.25 * ABSOLUTE).powi(2) {
        // The data has lost rank, and this is only rounding error: any basis will do.
        return Ok(Spectrum { values: vec![0.0; width], vectors: Matrix::identity(width, width) });
    }
    refine_graded(context, cross_product, symmetric_eigen(context, cross_product)?, largest)
}

/// Singular values and vectors from the eigen-`spectrum` of a cross-product whose columns may differ
/// greatly in length, but are far from dependent. `largest` is the eigenvalue that the promise is
/// relative to.
pub fn refine_graded(
    context: Context,
    cross_product: View,
    mut spectrum: Spectrum,
    largest: f64,
) -> Result<Spectrum> {
    let width = cross_product.nrows();
    let unmeasured = Level::new(&spectrum.values, largest).unmeasured();
    take_roots(&mut spectrum);
    if unmeasured.start == width {
        return Ok(spectrum);
    }
    // A factor keeps even the shortest column accurate, and stands in for the data from here on.
    let factor = root_factor(context, cross_product)?;
    let (table, transforms) =
        (Table::from_view(factor.whole()), vec![Transform::new(0.0, 1.0); width]);
    let data =
        Oriented { data: Standardised { sample: Sample::new(&table), transforms: &transforms } };
    let lengths = data.projected_lengths(
        context,
        spectrum.vectors.whole().subcols(unmeasured.start, unmeasured.len()),
    )?;
    spectrum.values[unmeasured.clone()].copy_from_slice(&lengths);
    if unmeasured.end < width {
        refine_tail(context, data, &mut spectrum, unmeasured.end..unmeasured.end, largest)?;
    }
    Ok(spectrum)
}
