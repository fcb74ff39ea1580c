//! Scores and residuals of rows, from their observed cells.

use std::ops::Range;

use super::systems::{self, Systems};
use super::tiles::{thread_ranges, GapTiles};
use super::Rule;
use crate::context::{chunks, split_slice};
use crate::data::{project, Gaps, Sample, Standardised};
use crate::linalg::vector::{dot, update, vectorised};
use crate::linalg::{
    column, column_mut, split_rows, zeros, Matrix, Reborrow, ReborrowMut, View, ViewMut, Whole,
};
use crate::{memory, Context, Result};

/// Smaller standard deviations than this share of the first are taken to be that large.
const SMALLEST_SDEV: f64 = 1e-10;

/// One entry, or row, for each row of the data. Every cell is written.
pub struct RowOutputs<'a> {
    /// On some leading components. They are NaN for a row with no observed cell.
    pub scores: ViewMut<'a>,
    /// The sum of squares of the observed cells, off those components.
    pub residuals: &'a mut [f64],
    pub observed: &'a mut [f64],
}

/// Scores the rows by a `rule` for all of the `loadings`.
///
/// With `measured`, returns the weighted sum of squares that the observed cells have left after
/// none, one and so on of the components written. Otherwise complete rows take a quicker path.
pub fn score_rows(
    context: Context,
    data: Standardised,
    loadings: View,
    rule: &Rule,
    measured: bool,
    outputs: RowOutputs,
) -> Result<Vec<f64>> {
    let RowOutputs { mut scores, residuals, observed } = outputs;
    let (weights, kept) = (data.sample.weights, scores.ncols());
    let sample = Sample { weights: None, gaps: Gaps::Refuse, ..data.sample };
    let data = Standardised { sample, ..data };
    let with_gram = !matches!(rule, Rule::Saturated { .. });
    if with_gram {
        memory::reserve(context, systems::doubles_needed(context, loadings.ncols()))?;
    }
    let everywhere = measured || matches!(rule, Rule::Sequential { .. });
    if !everywhere {
        project(context, data, loadings.subcols(0, kept), scores.rb_mut(), Some(residuals))?;
        observed.fill(data.columns() as f64);
    }
    context.begin("Scoring the incomplete rows", data.rows());
    let ranges = thread_ranges(context, data.rows(), data.columns());
    let counts = split_slice(residuals, &ranges).into_iter().zip(split_slice(observed, &ranges));
    let parts = split_rows(scores, &ranges).into_iter().zip(counts).zip(ranges);
    let left = context.map(parts, |context, ((mut scores, (residuals, observed)), range)| {
        let systems = Systems::new(range.len(), data.columns(), loadings.ncols(), with_gram);
        let height = systems.height();
        let mut panel =
            ScoredPanel { context, data, loadings, systems, tiles: GapTiles::default() };
        let mut left = vec![0.0; kept + 1];
        for rows in chunks(range.clone(), height) {
            let local = rows.start - range.start..rows.end - range.start;
            let scores = scores.rb_mut().subrows_mut(local.start, local.len());
            if everywhere || column(scores.rb(), 0).iter().any(|score| score.is_nan()) {
                panel.solve(rows.clone(), rule)?;
                let squares = panel.squares_left(rows.len(), kept)?;
                for (i, row) in rows.clone().enumerate() {
                    let weight = weights.map_or(1.0, |weights| weights.values()[row]);
                    if measured && weight > 0.0 {
                        (0..=kept).for_each(|h| left[h] += weight * squares[(i, h)]);
                    }
                }
                let (residuals, observed) = (&mut residuals[local.clone()], &mut observed[local]);
                panel.write(&squares, everywhere, RowOutputs { scores, residuals, observed });
            }
            context.advance(rows.len())?;
        }
        Ok(left)
    })?;
    Ok((0..=kept).map(|h| left.iter().map(|part| part[h]).sum()).collect())
}

struct ScoredPanel<'a> {
    context: Context<'a>,
    data: Standardised<'a>,
    loadings: View<'a>,
    systems: Systems,
    tiles: GapTiles,
}

impl ScoredPanel<'_> {
    fn solve(&mut self, rows: Range<usize>, rule: &Rule) -> Result<()> {
        self.systems.read(self.context, self.data, &mut self.tiles, rows, self.loadings)?;
        match rule {
            Rule::Conditional { noise_shares } => {
                self.systems.solve_conditional(self.context, noise_shares)
            }
            Rule::Saturated { sdev } => self.solve_saturated(sdev),
            Rule::Sequential { overlaps } => {
                self.systems.solve_sequential(overlaps);
                Ok(())
            }
        }
    }

    /// The conditional means are the values in the gaps that give the row its least Mahalanobis
    /// distance. So its standardised scores are what is left of them after the gaps' own.
    fn solve_saturated(&mut self, sdev: &[f64]) -> Result<()> {
        let relative: Vec<f64> = sdev.iter().map(|s| (s / sdev[0]).max(SMALLEST_SDEV)).collect();
        let mut gaps = vec![Vec::new(); self.systems.observed().len()];
        self.tiles.sweep(self.context, self.data, |tile| {
            for (j, at) in tile.columns.enumerate() {
                let cells = column(tile.mask, j).iter().zip(&mut gaps);
                cells.filter(|(&mask, _)| mask == 0.0).for_each(|(_, gaps)| gaps.push(at));
            }
        })?;
        let (scores, k) = (&mut self.systems.scores, sdev.len());
        for (row, gaps) in gaps.iter().enumerate().filter(|(_, gaps)| !gaps.is_empty()) {
            let entry = |h: usize, j: usize| match gaps.get(j) {
                Some(&gap) => self.loadings[(gap, h)] / relative[h],
                None => scores[(row, h)] / relative[h],
            };
            let mut vectors = Matrix::from_fn(k, gaps.len() + 1, entry);
            // Modified Gram-Schmidt, which is stable for the residual that it leaves in the last.
            for j in 0..gaps.len() {
                self.context.checkpoint()?;
                let (pivot, later) = vectors.as_mut_slice()[j * k..].split_at_mut(k);
                let square = dot(pivot, pivot);
                for vector in later.chunks_mut(k) {
                    let amount = dot(vector, pivot) / square;
                    update(vector, pivot, |entry, pivot| entry - amount * pivot);
                }
            }
            (0..k).for_each(|h| scores[(row, h)] = vectors[(h, gaps.len())] * relative[h]);
        }
        Ok(())
    }

    /// Each row's sum of squares after none, one and so on to `kept` of the components.
    fn squares_left(&mut self, rows: usize, kept: usize) -> Result<Matrix> {
        let (mut squares, mut left) = (zeros(rows, kept + 1), vec![0.0; rows]);
        let scores = self.systems.scores.whole().subrows(0, rows);
        self.tiles.sweep(self.context, self.data, |tile| {
            for (j, at) in tile.columns.enumerate() {
                left.copy_from_slice(column(tile.values, j));
                let mask = column(tile.mask, j);
                for h in 0..=kept {
                    // Column zero takes nothing away.
                    let loading = if h > 0 { self.loadings[(at, h - 1)] } else { 0.0 };
                    let sums = column_mut(squares.whole_mut(), h);
                    deflate(&mut left, mask, column(scores, h.max(1) - 1), loading, sums);
                }
            }
        })?;
        Ok(squares)
    }

    /// Writes every row, or only those with gaps.
    fn write(&mut self, squares: &Matrix, every_row: bool, outputs: RowOutputs) {
        let RowOutputs { mut scores, residuals, observed } = outputs;
        observed.copy_from_slice(self.systems.observed());
        for (row, &count) in observed.iter().enumerate() {
            if every_row || count < self.data.columns() as f64 {
                let placed = |value: f64| if count > 0.0 { value } else { f64::NAN };
                for h in 0..scores.ncols() {
                    scores[(row, h)] = placed(self.systems.scores[(row, h)]);
                }
                residuals[row] = placed(squares[(row, scores.ncols())]);
            }
        }
    }
}

/// Takes one component from the observed cells of a column, and adds their squares to `sums`.
fn deflate(left: &mut [f64], mask: &[f64], scores: &[f64], loading: f64, sums: &mut [f64]) {
    vectorised(
        #[inline(always)]
        move || {
            for ((left, sum), (mask, score)) in
                left.iter_mut().zip(sums).zip(mask.iter().zip(scores))
            {
                *left -= mask * score * loading;
                *sum += *left * *left;
            }
        },
    );
}
