//! Components from a covariance matrix alone.

use super::{fix_signs, SignRule};
use crate::linalg::vector::{largest_by, unit_for};
use crate::linalg::{symmetric_eigen, Matrix, Spectrum, View, Whole};
use crate::{memory, Context, Error, Result};

/// A negative eigenvalue within this share of the largest is rounding error.
const NEGATIVE_ROUNDING: f64 = 1e-12;

/// The standard deviations and loadings of variables that have this covariance, once divided by `scale`.
pub fn decompose_covariance(
    context: Context,
    covariance: View,
    scale: &[f64],
    signs: SignRule,
) -> Result<Spectrum> {
    let order = scale.len();
    memory::reserve(context, 8.0 * (order as f64).powi(2))?;
    context.begin("Decomposing", 0);
    let mut scaled = Matrix::from_fn(order, order, |i, j| covariance[(i, j)] / scale[i] / scale[j]);
    if let Some(cell) = scaled.iter().position(|value| !value.is_finite()) {
        return Err(Error::OutOfRange { column: cell / order });
    }
    let root_unit = unit_for(largest_by(scaled.as_slice(), f64::abs).sqrt());
    scaled.apply(|value| *value = *value * root_unit * root_unit);
    let mut spectrum = symmetric_eigen(context, scaled.whole())?;
    let (largest, smallest) = (spectrum.values[0], spectrum.values[order - 1]);
    if smallest < -NEGATIVE_ROUNDING * largest.abs() {
        return Err(Error::Indefinite { eigenvalue: smallest / root_unit / root_unit });
    }
    spectrum.values.iter_mut().for_each(|value| *value = value.max(0.0).sqrt() / root_unit);
    fix_signs(context, spectrum.vectors.whole_mut(), signs)?;
    Ok(spectrum)
}
