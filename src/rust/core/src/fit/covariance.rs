//! Components from a covariance matrix alone.

use super::{fix_signs, SignRule};
use crate::linalg::vector::{largest_by, sum_by, transform, unit_for, update};
use crate::linalg::{map_columns, symmetric_eigen, to_matrix, Spectrum, View, Whole};
use crate::{memory, Context, Error, Result};

/// A negative eigenvalue within this share of the largest is rounding error.
const NEGATIVE_ROUNDING: f64 = 1e-12;

/// The standard deviations and loadings of variables that have this covariance, once divided by `scale`.
/// An eigenvalue that is negative by more than rounding gives minus the root of its size.
pub fn decompose_covariance(
    context: Context,
    covariance: View,
    scale: &[f64],
    signs: SignRule,
) -> Result<Spectrum> {
    let order = scale.len();
    memory::reserve(context, 8.0 * (order as f64).powi(2))?;
    context.begin("Decomposing", 0);
    let mut scaled = to_matrix(covariance);
    let finite = map_columns(context, scaled.whole_mut(), |j, cells| {
        update(cells, scale, |cell, row_scale| cell / row_scale / scale[j]);
        sum_by(cells, cells, |cell, _| 0.0 * cell) == 0.0
    })?;
    if let Some(column) = finite.iter().position(|&finite| !finite) {
        return Err(Error::OutOfRange { column });
    }
    let root_unit = unit_for(largest_by(scaled.as_slice(), f64::abs).sqrt());
    transform(scaled.as_mut_slice(), move |value| value * root_unit * root_unit);
    let mut spectrum = symmetric_eigen(context, scaled.whole())?;
    let least = -NEGATIVE_ROUNDING * spectrum.values[0].abs();
    for value in &mut spectrum.values {
        let root = if *value < least { -(-*value).sqrt() } else { value.max(0.0).sqrt() };
        *value = root / root_unit;
    }
    fix_signs(context, spectrum.vectors.whole_mut(), signs)?;
    Ok(spectrum)
}
