//! Dense decompositions.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor as llt;
use faer::linalg::svd;
use faer::ColMut;

use super::vector::{largest_by, unit_for};
use super::{column, parallelism, to_matrix, zeros, Matrix, View, Whole};
use crate::{Context, Error, Result};

/// Values in decreasing order, with one column of `vectors` for each.
pub struct Spectrum {
    pub values: Vec<f64>,
    pub vectors: Matrix,
}

/// Below this order a decomposition is quicker on one thread.
const PARALLEL_ORDER: usize = 192;

fn parallelism_for(context: Context, order: usize) -> faer::Par {
    if order < PARALLEL_ORDER {
        faer::Par::Seq
    } else {
        parallelism(context)
    }
}

/// A copy whose largest entry is near one, and the factor applied. faer's tolerances are absolute.
fn normalised(matrix: View) -> (Matrix, f64) {
    let mut copy = to_matrix(matrix);
    let unit = 2.0 * unit_for(largest_by(copy.as_slice(), f64::abs));
    copy *= unit;
    (copy, unit)
}

/// The singular values and right singular vectors, as many as the shorter side has.
pub fn right_singular(context: Context, matrix: View) -> Result<Spectrum> {
    let (rows, columns) = matrix.shape();
    let count = rows.min(columns);
    let (matrix, unit) = normalised(matrix);
    let par = parallelism_for(context, count);
    let (no, thin) = (svd::ComputeSvdVectors::No, svd::ComputeSvdVectors::Thin);
    let scratch = svd::svd_scratch::<f64>(rows, columns, no, thin, par, Default::default());
    let (mut values, mut vectors) = (vec![0.0; count], zeros(columns, count));
    svd::svd(
        matrix.whole(),
        ColMut::from_slice_mut(&mut values).as_diagonal_mut(),
        None,
        Some(vectors.whole_mut()),
        par,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| Error::DecompositionFailed)?;
    values.iter_mut().for_each(|value| *value /= unit);
    Ok(Spectrum { values, vectors })
}

/// The lower factor `L` with `L L'` equal to a symmetric matrix, if that is positive definite.
pub fn cholesky(context: Context, matrix: View) -> Option<Matrix> {
    let order = matrix.nrows();
    let mut factor = to_matrix(matrix);
    let par = parallelism_for(context, order);
    let mut scratch =
        MemBuffer::new(llt::cholesky_in_place_scratch::<f64>(order, par, Default::default()));
    llt::cholesky_in_place(
        factor.whole_mut(),
        Default::default(),
        par,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .ok()?;
    factor.fill_upper_triangle(0.0, 1);
    Some(factor)
}

/// A square `F` with `F'F` equal to a cross-product, singular or not. Each column is accurate
/// relative to its own length, because the work is done at a unit diagonal.
pub fn root_factor(context: Context, cross_product: View) -> Result<Matrix> {
    let order = cross_product.nrows();
    let lengths: Vec<f64> = (0..order).map(|j| cross_product[(j, j)].max(0.0).sqrt()).collect();
    let inverse: Vec<f64> =
        lengths.iter().map(|&length| if length > 0.0 { 1.0 / length } else { 0.0 }).collect();
    let mut scaled =
        Matrix::from_fn(order, order, |i, j| column(cross_product, j)[i] * inverse[i] * inverse[j]);
    // Rounding can leave a singular matrix slightly indefinite: add the least that mends that.
    let lower = (0..12).find_map(|attempt| {
        scaled.fill_diagonal(1.0 + f64::EPSILON * (4.0_f64.powi(attempt) - 1.0));
        cholesky(context, scaled.whole())
    });
    let lower = lower.ok_or(Error::DecompositionFailed)?;
    Ok(Matrix::from_fn(order, order, |i, j| lower[(j, i)] * lengths[j]))
}
