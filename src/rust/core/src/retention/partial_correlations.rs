//! Velicer's (1976) minimum average partial correlation.

use crate::context::chunks;
use crate::linalg::vector::{sum, sum_by, update};
use crate::linalg::{column, column_mut, product, zeros, View, Whole};
use crate::{memory, Context, Result};

/// Columns of the partial correlations that are formed at a time.
const PANEL: usize = 32;
/// A variable with no more than this left of its unit variance has no partial correlations.
const EXHAUSTED: f64 = 1e-24;

/// The mean square and mean fourth power of the partial correlations, after removing none and up to
/// `most` components. `coordinates` times its own transpose is the correlation matrix.
///
/// Components are added back, from the last, so that nothing is lost to subtraction.
pub fn mean_powers(context: Context, coordinates: View, most: usize) -> Result<Vec<[f64; 2]>> {
    let (variables, components) = coordinates.shape();
    memory::reserve(context, variables as f64 * (most + 2 * PANEL * context.threads()) as f64)?;
    let (mut left, mut precisions) = (vec![0.0; variables], zeros(variables, most + 1));
    for k in (0..components).rev() {
        update(&mut left, column(coordinates, k), |left, value| left + value * value);
        if k <= most {
            let inverse = |_, left| if left > EXHAUSTED { 1.0 / left } else { 0.0 };
            update(column_mut(precisions.whole_mut(), k), &left, inverse);
        }
    }
    context.begin("Averaging partial correlations", variables);
    let later = coordinates.subcols(most + 1, components - most - 1);
    let sums = context.map(chunks(0..variables, PANEL), |context, panel| {
        let below = later.subrows(panel.start, variables - panel.start);
        let mut covariances = product(context, below, below.subrows(0, panel.len()).transpose());
        let (mut sums, mut squares) = (vec![[0.0; 2]; most + 1], vec![0.0; variables]);
        for j in panel.clone() {
            let local = j - panel.start;
            let covariances = &mut column_mut(covariances.whole_mut(), local)[local + 1..];
            let squares = &mut squares[j + 1..];
            for k in (0..=most).rev() {
                let (values, precisions) = (column(coordinates, k), column(precisions.whole(), k));
                let (own, precision) = (values[j], precisions[j]);
                update(covariances, &values[j + 1..], |covariance, value| covariance + own * value);
                update(squares, covariances, |_, covariance| covariance * covariance * precision);
                update(squares, &precisions[j + 1..], |square, precision| square * precision);
                sums[k][0] += sum(squares);
                sums[k][1] += sum_by(squares, squares, |a, b| a * b);
            }
            context.advance(1)?;
        }
        Ok(sums)
    })?;
    let pairs = (variables * (variables - 1) / 2) as f64;
    let mean =
        |k: usize| [0, 1].map(|power| sums.iter().map(|sums| sums[k][power]).sum::<f64>() / pairs);
    Ok((0..=most).map(mean).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::fill_random;
    use crate::Monitor;

    #[test]
    fn means_are_those_of_the_partial_correlation_matrices() {
        let (mut coordinates, monitor) = (zeros(70, 6), Monitor::default());
        fill_random(coordinates.whole_mut(), 3);
        let found = mean_powers(Context::new(1, &monitor), coordinates.whole(), 3).unwrap();
        for (k, found) in found.iter().enumerate() {
            let left = coordinates.columns(k, 6 - k) * coordinates.columns(k, 6 - k).transpose();
            let pairs = (0..70).flat_map(|i| (0..i).map(move |j| (i, j)));
            let squares = pairs.map(|(i, j)| left[(i, j)].powi(2) / left[(i, i)] / left[(j, j)]);
            assert!((squares.clone().sum::<f64>() / 2415.0 - found[0]).abs() < 1e-14);
            assert!(
                (squares.map(|square| square * square).sum::<f64>() / 2415.0 - found[1]).abs()
                    < 1e-14
            );
        }
    }
}
