//! A square root of one sample's covariance, accurate however its columns are scaled later.
//!
//! The cross-product is several times quicker than QR, and is enough when the columns are far from
//! dependent. If they are not, it is taken again along its own eigenvectors, where they are.

use crate::data::{ColumnSummary, Oriented, Sample, Standardised, Transform};
use crate::linalg::vector::{dot, transform, unit_for};
use crate::linalg::{
    cholesky, column_mut, product, root_factor, symmetric_eigen, triangular_factor, zeros, Matrix,
    Whole,
};
use crate::{Context, Result};

/// The rounding error of a correlation matrix, relative to its Frobenius norm.
const NOISE: f64 = 8.0 * f64::EPSILON;
/// The relative error that a variance may have: half of the promise.
const ALLOWED_ERROR: f64 = 1e-10;
/// Up to this many rows for each column, a QR of the rows themselves is the cheapest route.
const FEW_ROWS: usize = 3;

pub fn covariance_root(
    context: Context,
    sample: Sample,
    columns: &[ColumnSummary],
) -> Result<Matrix> {
    let to_unit_length = |column: &ColumnSummary| Transform {
        remainder: column.remainder,
        factor: unit_for(column.spread),
        ..Transform::new(column.mean, 1.0)
    };
    let transforms: Vec<Transform> = columns.iter().map(to_unit_length).collect();
    let data = Standardised { sample, transforms: &transforms };
    let mut factor = if data.rows() <= FEW_ROWS * data.columns() {
        let mut rows = zeros(data.rows(), data.columns());
        data.fill(context, rows.whole_mut(), 0, 0);
        triangular_factor(context, rows.whole())?
    } else {
        from_cross_products(context, Oriented { data })?
    };
    let root_weight = sample.total_weight().sqrt();
    for (j, map) in transforms.iter().enumerate() {
        transform(column_mut(factor.whole_mut(), j), |value| value / root_weight / map.factor);
    }
    Ok(factor)
}

fn from_cross_products(context: Context, data: Oriented) -> Result<Matrix> {
    let mut cross_product = data.cross_product(context)?;
    let constant: Vec<usize> =
        (0..data.short()).filter(|&j| cross_product[(j, j)] == 0.0).collect();
    // Standing in as independent columns, constant ones do not force the second pass.
    constant.iter().for_each(|&j| cross_product[(j, j)] = 1.0);
    let mut factor = if is_far_from_singular(context, &cross_product) {
        root_factor(context, cross_product.whole())?
    } else {
        let basis = symmetric_eigen(context, cross_product.whole())?.vectors;
        let projected = data.projected_cross_product(context, basis.whole())?;
        let root = root_factor(context, projected.whole())?;
        let factor = product(context, root.whole(), basis.whole().transpose());
        triangular_factor(context, factor.whole())?
    };
    constant.iter().for_each(|&j| factor.column_mut(j).fill(0.0));
    Ok(factor)
}

/// Whether rounding changes the variance in every direction by less than `ALLOWED_ERROR` of itself.
/// Merging and scaling both preserve that.
fn is_far_from_singular(context: Context, cross_product: &Matrix) -> bool {
    let inverse = cross_product.diagonal().map(|square| 1.0 / square.sqrt());
    let mut correlation =
        cross_product.map_with_location(|i, j, value| value * inverse[i] * inverse[j]);
    let norm = dot(correlation.as_slice(), correlation.as_slice()).sqrt();
    correlation.fill_diagonal(1.0 - NOISE * norm / ALLOWED_ERROR);
    cholesky(context, correlation.whole()).is_some()
}
