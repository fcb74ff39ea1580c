//! Eigenvalues without vectors, for the many small matrices of a permutation test. QR iteration
//! finds them one at a time; bisection finds them all at once, in the lanes of vector registers.

use crate::linalg::vector::{dot, largest_by, unit_for, update, vectorised};
use crate::linalg::{column, column_mut, Buffer, Reborrow, ReborrowMut, View, ViewMut};
use crate::{Context, Result};

const TILE: usize = 8;
/// Eigenvalues that are bisected together: enough to hide the latency of a division.
const BATCH: usize = 32;

/// The eigenvalues of a cross-product, decreasing, each to about 1e-14 of the largest.
pub fn eigenvalues(context: Context, matrix: View) -> Result<Vec<f64>> {
    let order = matrix.nrows();
    let unit = unit_for((0..order).map(|j| matrix[(j, j)]).fold(0.0, f64::max));
    let mut buffer = Buffer::default();
    let mut padded = buffer.shaped(order.next_multiple_of(TILE), order);
    for j in 0..order {
        let target = &mut column_mut(padded.rb_mut(), j)[..order];
        update(target, column(matrix, j), |_, value| value * unit);
    }
    let (diagonal, beside) = tridiagonalise(context, padded)?;
    let bound = largest_by(&diagonal, f64::abs) + 2.0 * largest_by(&beside, f64::abs);
    // Keeping these above zero stops a zero pivot from giving 0 / 0.
    let squares: Vec<f64> = beside.iter().map(|value| (value * value).max(1e-280)).collect();
    let mut values = Vec::with_capacity(order + BATCH);
    for first in (0..order).step_by(BATCH) {
        context.checkpoint()?;
        values.extend(bisect(&diagonal, &squares, bound, first).map(|value| value / unit));
    }
    values.truncate(order);
    Ok(values)
}

/// Householder's reduction: the diagonal, and the entry before each of its entries. Only the tiles
/// on and below the diagonal are used, and the rows past the matrix's order must be zero.
fn tridiagonalise(context: Context, mut matrix: ViewMut) -> Result<(Vec<f64>, Vec<f64>)> {
    let (height, order) = matrix.shape();
    let (mut diagonal, mut beside) = (vec![0.0; order], vec![0.0; order]);
    // The last reflection subtracts `v w' + w v'`. That is put off until the next pass.
    let [mut v, mut w, mut next, mut image] = [(); 4].map(|()| vec![0.0; height]);
    for k in 0..order {
        context.checkpoint()?;
        let leading = column(matrix.rb(), k);
        diagonal[k] = leading[k] - 2.0 * v[k] * w[k];
        if k + 1 == order {
            break;
        }
        next[..=k].fill(0.0);
        for i in k + 1..order {
            next[i] = leading[i] - v[i] * w[k] - w[i] * v[k];
        }
        let length = dot(&next, &next).sqrt().copysign(next[k + 1]);
        beside[k + 1] = length;
        next[k + 1] += length;
        let factor = if length.abs() > 1e-100 { 1.0 / (length * next[k + 1]) } else { 0.0 };
        image.fill(0.0);
        update_and_multiply(matrix.rb_mut(), k + 1, (&v, &w), &next, &mut image);
        image[..=k].fill(0.0);
        let along = 0.5 * factor * dot(&image, &next);
        update(&mut image, &next, |image, next| factor * (image - along * next));
        std::mem::swap(&mut v, &mut next);
        std::mem::swap(&mut w, &mut image);
    }
    Ok((diagonal, beside))
}

/// Subtracts `v w' + w v'` from the columns from `first` on, and adds their product with `vector`
/// to `image`, in one pass.
fn update_and_multiply(
    mut matrix: ViewMut,
    first: usize,
    (v, w): (&[f64], &[f64]),
    vector: &[f64],
    image: &mut [f64],
) {
    fn tile(values: &[f64]) -> [f64; TILE] {
        values.try_into().expect("a whole tile")
    }
    vectorised(
        #[inline(always)]
        || {
            for j in first..matrix.ncols() {
                let (top, (vj, wj, xj)) = (j - j % TILE, (v[j], w[j], vector[j]));
                let tiles = (column_mut(matrix.rb_mut(), j)[top..].chunks_exact_mut(TILE))
                    .zip(image[top..].chunks_exact_mut(TILE))
                    .zip(v[top..].chunks_exact(TILE).zip(w[top..].chunks_exact(TILE)))
                    .zip(vector[top..].chunks_exact(TILE));
                // A tile below the diagonal stands for its mirror image too.
                let (mut sums, mut mirrored) = ([0.0; TILE], 0.0);
                for (((cells, image), (v, w)), x) in tiles {
                    let (mut a, mut y, v, w, x) =
                        (tile(cells), tile(image), tile(v), tile(w), tile(x));
                    for i in 0..TILE {
                        a[i] -= v[i] * wj + w[i] * vj;
                        y[i] += a[i] * xj;
                        sums[i] += a[i] * (x[i] * mirrored);
                    }
                    cells.copy_from_slice(&a);
                    image.copy_from_slice(&y);
                    mirrored = 1.0;
                }
                let s = std::hint::black_box(sums);
                image[j] += ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
            }
        },
    );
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
        let found = eigenvalues(context, matrix.whole()).unwrap();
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
