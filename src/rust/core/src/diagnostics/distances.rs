//! How far rows lie along the components and off them, and which variables put them there.

use std::ops::Range;

use super::CACHED_ROWS;
use crate::context::{chunks, split_slice};
use crate::data::Standardised;
use crate::fit::add_to_t2;
use crate::linalg::vector::{dot, largest_by, sum, sum_by, transform, unit_for, update};
use crate::linalg::{
    column, column_mut, multiply, view_mut, Buffer, Matrix, Reborrow, ReborrowMut, Update, View,
    Whole,
};
use crate::{Context, Result};

/// Rows on all the components that a fit kept, with their sums of squares off those, if any.
#[derive(Clone, Copy)]
pub struct Scored<'a> {
    pub scores: View<'a>,
    pub residuals: Option<&'a [f64]>,
}

impl Scored<'_> {
    /// Writes the sums of squares off the first `k` components, for the rows from `first` on.
    pub fn squares_beyond(self, k: usize, first: usize, target: &mut [f64]) {
        let rows = first..first + target.len();
        match self.residuals {
            Some(residuals) => target.copy_from_slice(&residuals[rows.clone()]),
            None => target.fill(0.0),
        }
        for j in k..self.scores.ncols() {
            update(target, &column(self.scores, j)[rows.clone()], |sum, score| sum + score * score);
        }
    }
}

/// One value for each row in each.
pub struct RowDistances<'a> {
    pub t2: &'a mut [f64],
    pub q: &'a mut [f64],
    pub mahalanobis: Option<&'a mut [f64]>,
}

/// T2 and Q on `k` components, and the root distance on all that `sdev` has.
pub fn distances(
    context: Context,
    rows: Scored,
    sdev: &[f64],
    k: usize,
    out: RowDistances,
) -> Result<()> {
    let count = rows.scores.nrows();
    context.begin("Measuring distances", count);
    let tasks = context.split(count, CACHED_ROWS, 256 * CACHED_ROWS);
    let mut mahalanobis = out.mahalanobis.map(|all| split_slice(all, &tasks).into_iter());
    let parts = (split_slice(out.t2, &tasks).into_iter().zip(split_slice(out.q, &tasks)))
        .map(|(t2, q)| (t2, q, mahalanobis.as_mut().and_then(Iterator::next)))
        .zip(tasks);
    context.map(parts, |context, ((t2, q, mut mahalanobis), task)| {
        for local in chunks(0..task.len(), CACHED_ROWS) {
            let first = task.start + local.start;
            let add_squares = |sums: &mut [f64], components: Range<usize>| {
                for j in components {
                    let scores = &column(rows.scores, j)[first..][..sums.len()];
                    add_to_t2(sums, scores, sdev[j]);
                }
            };
            let t2 = &mut t2[local.clone()];
            t2.fill(0.0);
            add_squares(t2, 0..k);
            if let Some(all) = &mut mahalanobis {
                let sums = &mut all[local.clone()];
                sums.copy_from_slice(t2);
                add_squares(sums, k..sdev.len());
                transform(sums, f64::sqrt);
            }
            rows.squares_beyond(k, first, &mut q[local.clone()]);
            context.advance(local.len())?;
        }
        Ok(())
    })?;
    Ok(())
}

/// A smooth function, as a table of it at even steps of the logarithm.
pub struct Curve<'a> {
    table: &'a [f64],
    first: f64,
    steps_per_unit: f64,
}

impl<'a> Curve<'a> {
    /// `first` and `last` are the logarithms at the table's ends.
    pub fn new(table: &'a [f64], first: f64, last: f64) -> Self {
        Self { table, first, steps_per_unit: (table.len() - 1) as f64 / (last - first) }
    }

    /// By the cubic through the four nearest entries. NaN at the table's ends and beyond them.
    fn at(&self, value: f64) -> f64 {
        let place = (value.ln() - self.first) * self.steps_per_unit - 1.0;
        let (cell, t) = (place as u32 as usize, place - f64::from(place as u32));
        match self.table.get(cell..cell.saturating_add(4)) {
            Some(&[a, b, c, d]) if place >= 0.0 => {
                let bend = (2.0 - t) * (a - 2.0 * b + c) + (t + 1.0) * (b - 2.0 * c + d);
                b + t * (c - b + (t - 1.0) * (1.0 / 6.0) * bend)
            }
            _ => f64::NAN,
        }
    }
}

/// Writes each row's least value in these `columns`, each taken through its curve if it has one.
/// It is NaN if any of them is.
pub fn least_of_curves(
    context: Context,
    columns: &[(&[f64], Option<Curve>)],
    target: &mut [f64],
) -> Result<()> {
    let tasks = context.split(target.len(), CACHED_ROWS, 256 * CACHED_ROWS);
    context.map(
        split_slice(target, &tasks).into_iter().zip(tasks),
        |context, (target, rows)| {
            target.fill(f64::INFINITY);
            for (values, curve) in columns {
                update(target, &values[rows.clone()], |least, value| {
                    let value = curve.as_ref().map_or(value, |curve| curve.at(value));
                    if least.is_nan() || value.is_nan() {
                        f64::NAN
                    } else {
                        least.min(value)
                    }
                });
            }
            context.checkpoint()
        },
    )?;
    Ok(())
}

/// The Q of some rows. Each of the rest has a value for every row, if it is given.
#[derive(Clone, Copy)]
pub struct Residuals<'a> {
    pub q: &'a [f64],
    pub weights: Option<&'a [f64]>,
    /// What each Q is divided by, to be as it would had its row been left out of the fit.
    pub shrinkage: Option<&'a [f64]>,
    /// The share of the residual space that each row was observed in.
    pub coverage: Option<&'a [f64]>,
}

/// A row whose Q has shrunk further has a component to itself, and no residual.
const OWN_COMPONENT: f64 = 1e-8;

impl Residuals<'_> {
    /// Adds up what `sums` makes of the Q, weight and coverage of each run of rows. A row that says
    /// nothing about the distribution has a weight and a Q of zero.
    fn add_up<const N: usize>(
        self,
        unit: f64,
        sums: impl Fn([&mut [f64]; 3]) -> [f64; N],
    ) -> [f64; N] {
        let weight_unit = self.weights.map_or(1.0, |weights| unit_for(largest_by(weights, |w| w)));
        let (mut totals, mut buffers) = ([0.0; N], [[1.0; CACHED_ROWS]; 3]);
        for rows in chunks(0..self.q.len(), CACHED_ROWS) {
            let [q, weights, coverage] = buffers.each_mut().map(|buffer| &mut buffer[..rows.len()]);
            update(q, &self.q[rows.clone()], move |_, q| q * unit);
            if let Some(all) = self.shrinkage {
                update(
                    q,
                    &all[rows.clone()],
                    |q, by| if by > OWN_COMPONENT { q / by } else { f64::NAN },
                );
            }
            match self.weights {
                Some(all) => update(weights, &all[rows.clone()], move |_, w| w * weight_unit),
                None => weights.fill(1.0),
            }
            if let Some(all) = self.coverage {
                update(coverage, &all[rows], |_, share| if share > 0.0 { share } else { 0.0 });
                update(weights, coverage, |weight, share| if share > 0.0 { weight } else { 0.0 });
            }
            update(weights, q, |weight, q| if q.is_nan() { 0.0 } else { weight });
            update(q, weights, |q, weight| if weight > 0.0 { q } else { 0.0 });
            totals
                .iter_mut()
                .zip(sums([q, weights, coverage]))
                .for_each(|(total, sum)| *total += sum);
        }
        totals
    }

    /// The mean and the standard deviation of a complete row's Q. A row's mean and variance are
    /// both in proportion to its coverage, as those of a chi-square are to its degrees of freedom.
    pub fn moments(self) -> (f64, f64) {
        let unit = unit_for(largest_by(self.q, |q| q));
        let [weighted, covered, total, squared] = self.add_up(unit, |[q, weights, coverage]| {
            [dot(weights, q), dot(weights, coverage), sum(weights), dot(weights, weights)]
        });
        let mean = weighted / covered;
        let [squares] = self.add_up(unit, |[q, weights, coverage]| {
            update(q, coverage, move |q, share| q - mean * share);
            [sum_by(q, weights, |deviation, weight| weight * deviation * deviation)]
        });
        let variance = squares / (covered * (1.0 - squared / (total * total)));
        (mean / unit, variance.sqrt() / unit)
    }
}

/// Writes each variable's part of each row's T2 and Q, a row after another. The parts of T2 are the
/// squares of the whitened row, turned back to the variables. A missing cell has no part in Q.
pub fn explain(
    context: Context,
    data: Standardised,
    (scores, loadings, sdev): (View, View, &[f64]),
    (t2, q): (&mut [f64], &mut [f64]),
) -> Result<()> {
    let (rows, columns) = (data.rows(), data.columns());
    context.begin("Explaining the distances", rows);
    let whitening = Matrix::from_fn(columns, sdev.len(), |i, j| loadings[(i, j)] / sdev[j]);
    let height = (32 * CACHED_ROWS / columns).clamp(8, CACHED_ROWS);
    let tasks = context.split(rows, height, 16 * height);
    let cells: Vec<_> = tasks.iter().map(|rows| rows.start * columns..rows.end * columns).collect();
    let parts = split_slice(t2, &cells).into_iter().zip(split_slice(q, &cells)).zip(tasks);
    context.map(parts, |context, ((t2, q), task)| {
        let mut buffer = Buffer::default();
        for part in chunks(task.clone(), height) {
            let (scores, first) =
                (scores.subrows(part.start, part.len()), (part.start - task.start) * columns);
            let mut block = data.block(context, part.clone(), 0..columns, &mut buffer);
            multiply(context, block.rb_mut(), Update::Subtract, scores, loadings.transpose());
            for j in 0..columns {
                let (cells, scored) = (column_mut(block.rb_mut(), j), column(scores, 0));
                update(cells, scored, |cell, score| if cell.is_nan() { score * 0.0 } else { cell });
            }
            write_squares_by_row(block.rb(), &mut q[first..]);
            let t2 = &mut t2[first..][..part.len() * columns];
            let by_row = view_mut(t2, columns, part.len());
            multiply(context, by_row, Update::Replace, whitening.whole(), scores.transpose());
            transform(t2, |value| value * value);
            context.advance(part.len())?;
        }
        Ok(())
    })?;
    Ok(())
}

fn write_squares_by_row(block: View, target: &mut [f64]) {
    // A few rows at a time, so that the lines being written stay in the first-level cache.
    for rows in chunks(0..block.nrows(), 16) {
        let target = &mut target[rows.start * block.ncols()..];
        for j in 0..block.ncols() {
            for (i, value) in column(block, j)[rows.clone()].iter().enumerate() {
                target[i * block.ncols() + j] = value * value;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::view;
    use crate::Monitor;

    #[test]
    fn distances_split_a_row_at_k() {
        let scores = [3.0, 0.0, 2.0, -1.0, 0.5, 1.0];
        let rows = Scored { scores: view(&scores, 2, 3), residuals: Some(&[10.0, 0.0]) };
        let (mut t2, mut q, mut mahalanobis) = ([0.0; 2], [0.0; 2], [0.0; 2]);
        let out = RowDistances { t2: &mut t2, q: &mut q, mahalanobis: Some(&mut mahalanobis) };
        distances(Context::new(1, &Monitor::default()), rows, &[2.0, 1.0, 0.5], 1, out).unwrap();
        assert_eq!((t2, q), ([2.25, 0.0], [14.25, 2.0]));
        assert_eq!(mahalanobis, [7.25_f64.sqrt(), 5.0_f64.sqrt()]);
    }

    #[test]
    fn moments_hold_at_any_magnitude_and_skip_rows_without_weight() {
        for size in [1e-300, 1.0, 1e300] {
            let q = [1.0, 2.0, f64::NAN, 3.0, 50.0].map(|q| q * size);
            let weights = Some(&[2.0, 2.0, 0.0, 2.0, 0.0][..]);
            let (mean, sd) =
                Residuals { q: &q, weights, shrinkage: None, coverage: None }.moments();
            assert!((mean / size - 2.0).abs() < 1e-14 && (sd / size - 1.0).abs() < 1e-14);
        }
    }
}
