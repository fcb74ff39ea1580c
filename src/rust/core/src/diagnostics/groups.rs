//! Where groups of rows lie on the components.

use super::CACHED_ROWS;
use crate::context::chunks;
use crate::data::{summarise, Divisor, Sample, Standardised, Table, Transform, Weights};
use crate::linalg::vector::{sum, unit_for, update};
use crate::linalg::{column, Matrix, View};
use crate::{Context, Result};

/// A row for each group, and in the matrices a column for each component.
pub struct GroupTable {
    pub sizes: Vec<f64>,
    pub centroids: Matrix,
    /// How many standard errors the centroid is from that of all rows, were the group drawn at random.
    pub v_tests: Matrix,
}

/// `codes` number the groups from one to `count`. A row with a lower code is in no group, but still
/// counts among all rows. A row without weight or scores does not.
pub fn describe_groups(
    context: Context,
    scores: View,
    weights: Option<&[f64]>,
    codes: &[i32],
    count: usize,
) -> Result<GroupTable> {
    let (table, weights) = (Table::from_view(scores), weights_of_scored(scores, weights));
    let sample = Sample { weights: weights.as_ref(), ..Sample::new(&table) };
    let summaries = summarise(context, sample)?;
    let (total, root_divisor) = (sample.total_weight(), sample.divisor(Divisor::Unbiased).sqrt());
    let transforms: Vec<Transform> = (summaries.iter())
        .map(|summary| Transform {
            remainder: summary.remainder,
            ..Transform::new(summary.mean, 1.0 / unit_for(summary.spread))
        })
        .collect();
    let data = Standardised { sample: Sample::new(&table), transforms: &transforms };
    let weights = weights.as_ref().map(Weights::values);

    context.begin("Describing the groups", 0);
    let (components, tallies) = (scores.ncols(), if weights.is_some() { 3 } else { 1 });
    // After the components' weighted sums come those of the weights' powers 0, 1 and 2.
    let sums = context.map(0..components + tallies, |context, task| {
        add_by_group(context, codes, count, |first, terms| {
            match task.checked_sub(components) {
                None => data.read_column(task, first, terms),
                Some(_) => terms.fill(1.0),
            }
            if let Some(weights) = weights {
                let power = task.checked_sub(components).map_or(1, |power| power as i32);
                let weigh = |term: f64, w: f64| if w > 0.0 { term * w.powi(power) } else { 0.0 };
                update(terms, &weights[first..first + terms.len()], weigh);
            }
        })
    })?;
    let [sizes, weights, squares] = [0, 1, 2].map(|power| &sums[components + power % tallies]);
    let all_squares = sum(squares);
    // The difference of the two means is a contrast of the rows; this is its length.
    let standard_error = |g: usize| match sizes[g] == sample.counted_rows() as f64 {
        true => f64::NAN,
        false => {
            let own = squares[g] * (total / weights[g] - 1.0).powi(2);
            (own + all_squares - squares[g]).sqrt() / total
        }
    };
    let offset = |g: usize, j: usize| sums[j][g + 1] / weights[g + 1] / transforms[j].factor;
    let v_test = |g: usize, j: usize| {
        let sd = summaries[j].spread / root_divisor;
        let varies = sd > 2.0 * f64::EPSILON * summaries[j].mean.abs();
        offset(g, j) / if varies { sd } else { f64::NAN } / standard_error(g + 1)
    };
    Ok(GroupTable {
        sizes: sizes[1..].to_vec(),
        centroids: Matrix::from_fn(count, components, |g, j| summaries[j].mean + offset(g, j)),
        v_tests: Matrix::from_fn(count, components, v_test),
    })
}

/// The weights, with none for rows that have no scores, unless all rows count alike.
fn weights_of_scored(scores: View, given: Option<&[f64]>) -> Option<Weights> {
    let first = column(scores, 0);
    (given.is_some() || sum(first).is_nan()).then(|| {
        let mut weights = given.map_or_else(|| vec![1.0; first.len()], <[f64]>::to_vec);
        update(&mut weights, first, |weight, score| if score.is_nan() { 0.0 } else { weight });
        Weights::new(&weights)
    })
}

/// The sums of the terms that `read` writes from a row on: for rows in no group, then for each group.
fn add_by_group(
    context: Context,
    codes: &[i32],
    count: usize,
    read: impl Fn(usize, &mut [f64]),
) -> Result<Vec<f64>> {
    // Neighbouring rows are often of one group, and would wait for each other at a single sum.
    const TURNS: usize = 4;
    let (mut sums, mut terms) = (vec![[0.0; TURNS]; count + 1], [0.0; CACHED_ROWS]);
    for rows in chunks(0..codes.len(), CACHED_ROWS) {
        context.checkpoint()?;
        read(rows.start, &mut terms[..rows.len()]);
        for (row, (&code, term)) in codes[rows].iter().zip(&terms).enumerate() {
            sums[code.max(0) as usize][row % TURNS] += term;
        }
    }
    Ok(sums.iter().map(|turns| turns.iter().sum()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::view;
    use crate::Monitor;

    #[test]
    fn a_v_test_is_that_of_sampling_without_replacement() {
        let (monitor, codes) = (Monitor::default(), [1, 1, i32::MIN, 0, 1]);
        let standard_error = (26.0_f64 / 3.0 * (1.0 / 2.0 - 1.0 / 4.0)).sqrt();
        for (offset, size) in [(0.0, 1.0), (1e12, 1.0), (0.0, 1e-200), (0.0, 1e200)] {
            let scores = [-3.0, -1.0, 0.0, 4.0, f64::NAN].map(|score| offset + score * size);
            for rows in [4, 5] {
                let (context, scores) = (Context::new(1, &monitor), view(&scores[..rows], rows, 1));
                let found = describe_groups(context, scores, None, &codes[..rows], 1).unwrap();
                assert_eq!(found.sizes, [2.0]);
                assert!(((found.centroids[0] - offset) / size + 2.0).abs() < 1e-14);
                assert!((found.v_tests[0] + 2.0 / standard_error).abs() < 1e-14);
            }
        }
    }
}
