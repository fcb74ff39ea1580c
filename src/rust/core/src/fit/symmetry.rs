//! Checking a covariance matrix that a user gives.

use crate::context::chunks;
use crate::linalg::{column, View, ViewMut};

/// Mirrored entries may differ by this much, as correlations.
const TOLERANCE: f64 = 1e-10;
/// The side of a tile that stays in cache together with its mirror image.
const TILE: usize = 32;

#[derive(Debug, PartialEq)]
pub enum Flaw {
    NonFinite,
    NegativeVariance,
    Asymmetric,
}

/// Writes the mean of `matrix` and its transpose, or gives a flaw with its row and column.
pub fn symmetrise(matrix: View, mut target: ViewMut) -> Result<(), (Flaw, usize, usize)> {
    let order = matrix.nrows();
    for j in 0..order {
        if let Some(i) = column(matrix, j).iter().position(|value| !value.is_finite()) {
            return Err((Flaw::NonFinite, i, j));
        }
    }
    if let Some(j) = (0..order).find(|&j| matrix[(j, j)] < 0.0) {
        return Err((Flaw::NegativeVariance, j, j));
    }
    let sds: Vec<f64> = (0..order).map(|j| matrix[(j, j)].sqrt()).collect();
    for columns in chunks(0..order, TILE) {
        for rows in chunks(columns.start..order, TILE) {
            for j in columns.clone() {
                for i in rows.start.max(j)..rows.end {
                    let (below, above) = (matrix[(i, j)], matrix[(j, i)]);
                    if (below - above).abs() > TOLERANCE * sds[i] * sds[j] {
                        return Err((Flaw::Asymmetric, i, j));
                    }
                    let mean = below / 2.0 + above / 2.0;
                    (target[(i, j)], target[(j, i)]) = (mean, mean);
                }
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{zeros, Matrix, Whole};

    #[test]
    fn every_tile_is_averaged_and_checked() {
        let entry = |i: usize, j: usize| (i + j + 1) as f64 + if i > j { 2e-12 } else { 0.0 };
        let (mut matrix, mut mean) = (Matrix::from_fn(70, 70, entry), zeros(70, 70));
        symmetrise(matrix.whole(), mean.whole_mut()).unwrap();
        assert_eq!(mean, &matrix / 2.0 + matrix.transpose() / 2.0);
        matrix[(3, 69)] += 1e-3;
        assert_eq!(symmetrise(matrix.whole(), mean.whole_mut()), Err((Flaw::Asymmetric, 69, 3)));
    }
}
