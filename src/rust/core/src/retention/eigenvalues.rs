//! Eigenvalues without vectors, for the many small matrices of a permutation test. QR iteration
//! finds them one at a time; bisection finds them all at once, in the lanes of vector registers.

use crate::linalg::vector::{largest_by, vectorised};
use crate::linalg::{tridiagonal_form, Tridiagonal, View};
use crate::{Context, Result};

/// Eigenvalues that are bisected together: enough to hide the latency of a division.
const BATCH: usize = 32;

/// Up to `most` eigenvalues of a cross-product, decreasing, each to about 1e-14 of the largest.
pub fn eigenvalues(context: Context, matrix: View, most: usize) -> Result<Vec<f64>> {
    let count = matrix.nrows().min(most);
    let Tridiagonal { unit, diagonal, below, .. } = tridiagonal_form(context, matrix)?;
    let bound = largest_by(&diagonal, f64::abs) + 2.0 * largest_by(&below, f64::abs);
    // The square before each diagonal entry. Keeping it above zero stops a zero pivot giving 0 / 0.
    let squares: Vec<f64> =
        [0.0].iter().chain(&below).map(|value| (value * value).max(1e-280)).collect();
    let mut values = Vec::with_capacity(count + BATCH);
    for first in (0..count).step_by(BATCH) {
        context.checkpoint()?;
        values.extend(bisect(&diagonal, &squares, bound, first).map(|value| value / unit));
    }
    values.truncate(count);
    Ok(values)
}

/// The eigenvalues from the `first` largest on, which lie between zero and `bound`. The number of
/// positive pivots of the shifted matrix is the number of eigenvalues above the shift (Sturm).
fn bisect(diagonal: &[f64], squares: &[f64], bound: f64, first: usize) -> [f64; BATCH] {
    vectorised(
        #[inline(always)]
        || {
            let (mut shifts, mut step) = ([0.5 * bound; BATCH], 0.25 * bound);
            for _ in 0..48 {
                let (mut pivots, mut above) = ([1.0; BATCH], [0.0; BATCH]);
                for (&entry, &square) in diagonal.iter().zip(squares) {
                    for i in 0..BATCH {
                        pivots[i] = (entry - shifts[i]) - square / pivots[i];
                        above[i] += if pivots[i] >= 0.0 { 1.0 } else { 0.0 };
                    }
                }
                for (i, above) in std::hint::black_box(above).into_iter().enumerate() {
                    shifts[i] += if above > (first + i) as f64 { step } else { -step };
                }
                step *= 0.5;
            }
            shifts
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{fill_random, product, symmetric_eigen, zeros, Matrix, Whole};
    use crate::Monitor;

    fn assert_agrees(matrix: &Matrix) {
        let monitor = Monitor::default();
        let context = Context::new(1, &monitor);
        let expected = symmetric_eigen(context, matrix.whole()).unwrap().values;
        let found = eigenvalues(context, matrix.whole(), usize::MAX).unwrap();
        assert_eq!(found.len(), expected.len());
        for (found, value) in found.iter().zip(&expected) {
            assert!((found - value).abs() <= 1e-13 * expected[0], "{found} is not {value}");
        }
    }

    #[test]
    fn values_agree_with_a_full_decomposition_at_any_rank_and_size() {
        let monitor = Monitor::default();
        for (rows, order) in [(5, 1), (5, 2), (3, 9), (40, 16), (200, 33), (20, 70), (150, 101)] {
            let mut data = zeros(rows, order);
            fill_random(data.whole_mut(), order as u64);
            let cross = product(Context::new(1, &monitor), data.whole().transpose(), data.whole());
            for size in [1e-200, 1.0, 1e200] {
                assert_agrees(&(&cross * size));
            }
        }
    }

    #[test]
    fn diagonal_and_repeated_values_are_found() {
        assert_agrees(&Matrix::identity(12, 12));
        assert_agrees(&Matrix::from_element(10, 10, 1.0));
        assert_agrees(&Matrix::from_fn(9, 9, |i, j| if i == j { (i % 3) as f64 } else { 0.0 }));
    }
}
