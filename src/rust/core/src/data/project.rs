//! Scores, residuals and reconstructions of rows.

use std::ops::Range;

use super::{Standardised, Transform, BLOCK_VALUES};
use crate::context::{chunks, split_slice};
use crate::linalg::vector::{transform, update};
use crate::linalg::{
    column, column_mut, longest_block, multiply, split_rows, Buffer, Reborrow, ReborrowMut, Update,
    View, ViewMut,
};
use crate::{Context, Result};

/// A residual under this share of its row's sum of squares has lost too much to subtraction.
pub const CANCELLATION: f64 = 1e-5;

/// Writes the rows' scores on orthonormal `loadings`, and their residual sums of squares if asked.
pub fn project(
    context: Context,
    data: Standardised,
    loadings: View,
    scores: ViewMut,
    residuals: Option<&mut [f64]>,
) -> Result<()> {
    context.begin("Computing the scores", data.rows());
    data.sample.passes().project(context, data, loadings, scores, residuals)
}

/// A quicker way than dense blocks to score a run of rows.
pub(super) trait RowScorer: Sync {
    /// The rows that it likes to be given at a time, if it minds.
    fn height(&self) -> Option<usize> {
        None
    }

    /// Writes the scores of some rows, and their total sums of squares.
    fn score(
        &self,
        context: Context,
        rows: Range<usize>,
        scores: ViewMut,
        squares: Option<&mut [f64]>,
    ) -> Result<()>;
}

pub(super) fn project_rows(
    context: Context,
    data: Standardised,
    loadings: View,
    scorer: Option<&dyn RowScorer>,
    scores: ViewMut,
    residuals: Option<&mut [f64]>,
) -> Result<()> {
    let tiling = Tiling::new(data.columns(), loadings.ncols());
    let height = scorer.and_then(RowScorer::height).unwrap_or(tiling.rows);
    let shortest = (BLOCK_VALUES / data.columns().max(1)).clamp(24, height);
    let tasks = context.split(
        data.rows(),
        shortest,
        data.rows().div_ceil(4 * context.threads()).max(4 * height),
    );
    let mut residuals = residuals.map(|residuals| split_slice(residuals, &tasks).into_iter());
    let parts = split_rows(scores, &tasks).into_iter().zip(tasks);
    let parts =
        parts.map(|(scores, rows)| (rows, scores, residuals.as_mut().and_then(Iterator::next)));
    context.map(parts, |context, (range, mut scores, mut residuals)| {
        let mut dense = BlockScorer { context, data, loadings, tiling, buffer: Buffer::default() };
        for rows in chunks(range.clone(), height) {
            let local = rows.start - range.start..rows.end - range.start;
            let mut scores = scores.rb_mut().subrows_mut(local.start, local.len());
            let mut squares = residuals.as_deref_mut().map(|residuals| &mut residuals[local]);
            let (target, totals) = (scores.rb_mut(), squares.as_deref_mut());
            match scorer {
                Some(scorer) => scorer.score(context, rows.clone(), target, totals)?,
                None => dense.score(rows.clone(), target, totals)?,
            }
            if let Some(squares) = squares {
                if subtract_scores(squares, scores.rb()) {
                    dense.measure_residuals(rows.clone(), scores.rb(), squares)?;
                }
            }
            context.advance(rows.len())?;
        }
        Ok(())
    })?;
    Ok(())
}

/// Turns the sums of `squares` of all rows into residual ones, reading again the rows that need it.
pub fn leave_residuals(
    context: Context,
    data: Standardised,
    loadings: View,
    scores: View,
    squares: &mut [f64],
) -> Result<()> {
    let tiling = Tiling::new(data.columns(), loadings.ncols());
    let tasks = context.split(data.rows(), 48, tiling.rows);
    context.map(
        split_slice(squares, &tasks).into_iter().zip(tasks),
        |context, (squares, rows)| {
            let scores = scores.subrows(rows.start, rows.len());
            if !subtract_scores(squares, scores) {
                return Ok(());
            }
            BlockScorer { context, data, loadings, tiling, buffer: Buffer::default() }
                .measure_residuals(rows, scores, squares)
        },
    )?;
    Ok(())
}

/// Each row's sum of squares off the components, which may have more columns than the data.
pub(super) fn measure_residuals(
    context: Context,
    data: Standardised,
    loadings: View,
    scores: View,
) -> Result<Vec<f64>> {
    let (tiling, mut squares) =
        (Tiling::new(data.columns(), loadings.ncols()), vec![0.0; data.rows()]);
    let tasks = context.split(data.rows(), 48, tiling.rows);
    context.map(
        split_slice(&mut squares, &tasks).into_iter().zip(tasks),
        |context, (squares, rows)| {
            BlockScorer { context, data, loadings, tiling, buffer: Buffer::default() }
                .measure_residuals(rows.clone(), scores.subrows(rows.start, rows.len()), squares)
        },
    )?;
    Ok(squares)
}

/// Turns the rows' sums of squares into residual ones. True if that cost any of them its accuracy.
pub fn subtract_scores(squares: &mut [f64], scores: View) -> bool {
    let mut explained = vec![0.0; squares.len()];
    add_row_squares(&mut explained, scores);
    update(
        squares,
        &explained,
        |total, explained| if explained > total { 0.0 } else { total - explained },
    );
    squares.iter().zip(explained).any(|(&residual, explained)| residual < CANCELLATION * explained)
}

fn add_row_squares(totals: &mut [f64], block: View) {
    for j in 0..block.ncols() {
        update(totals, column(block, j), |total, value| total + value * value);
    }
}

/// The shape of the blocks in which dense rows are read.
#[derive(Clone, Copy)]
struct Tiling {
    rows: usize,
    columns: usize,
}

impl Tiling {
    fn new(columns: usize, components: usize) -> Self {
        let columns = columns.clamp(1, if components > 128 { 512 } else { 128 });
        Self { rows: (BLOCK_VALUES / columns / 48 * 48).clamp(480, longest_block()), columns }
    }
}

struct BlockScorer<'a> {
    context: Context<'a>,
    data: Standardised<'a>,
    loadings: View<'a>,
    tiling: Tiling,
    buffer: Buffer,
}

impl BlockScorer<'_> {
    /// Writes the scores of some rows, and their total sums of squares.
    fn score(
        &mut self,
        rows: Range<usize>,
        mut scores: ViewMut,
        mut squares: Option<&mut [f64]>,
    ) -> Result<()> {
        squares.iter_mut().for_each(|squares| squares.fill(0.0));
        for columns in chunks(0..self.data.columns(), self.tiling.columns) {
            self.context.checkpoint()?;
            let block =
                self.data.block(self.context, rows.clone(), columns.clone(), &mut self.buffer);
            let (down, first) =
                if columns.end < self.data.columns() { (0, columns.end) } else { (rows.len(), 0) };
            self.data
                .sample
                .table
                .announce(rows.start + down..rows.end + down, first..first + self.tiling.columns);
            let how = if columns.start == 0 { Update::Replace } else { Update::Add };
            multiply(
                self.context,
                scores.rb_mut(),
                how,
                block.rb(),
                self.loadings.subrows(columns.start, columns.len()),
            );
            squares.iter_mut().for_each(|squares| add_row_squares(squares, block.rb()));
        }
        Ok(())
    }

    /// Sums the squares of the residual cells themselves.
    fn measure_residuals(
        &mut self,
        rows: Range<usize>,
        scores: View,
        squares: &mut [f64],
    ) -> Result<()> {
        squares.fill(0.0);
        for columns in chunks(0..self.data.columns(), self.tiling.columns) {
            self.context.checkpoint()?;
            let mut block =
                self.data.block(self.context, rows.clone(), columns.clone(), &mut self.buffer);
            let loadings = self.loadings.subrows(columns.start, columns.len());
            multiply(self.context, block.rb_mut(), Update::Subtract, scores, loadings.transpose());
            add_row_squares(squares, block.rb());
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub enum Reconstruction<'a> {
    /// The rows as the components give them back, for columns that were transformed in this way.
    Fitted(&'a [Transform]),
    /// The data minus that.
    Residuals(Standardised<'a>),
}

/// Writes a reconstruction, in original units, of the rows that have these scores.
pub fn reconstruct(
    context: Context,
    scores: View,
    loadings: View,
    what: Reconstruction,
    target: ViewMut,
) -> Result<()> {
    context.begin("Reconstructing the rows", scores.nrows());
    let tiling = Tiling::new(loadings.nrows(), loadings.ncols());
    let tasks = context.split(scores.nrows(), 48, 2 * tiling.rows);
    context.map(
        split_rows(target, &tasks).into_iter().zip(tasks),
        |context, (mut target, rows)| {
            let scores = scores.subrows(rows.start, rows.len());
            for columns in chunks(0..loadings.nrows(), tiling.columns) {
                context.checkpoint()?;
                let mut block = target.rb_mut().subcols_mut(columns.start, columns.len());
                let (how, transforms) = match what {
                    Reconstruction::Fitted(transforms) => (Update::Replace, transforms),
                    Reconstruction::Residuals(data) => {
                        data.fill(context, block.rb_mut(), rows.start, columns.start);
                        (Update::Subtract, data.transforms)
                    }
                };
                multiply(
                    context,
                    block.rb_mut(),
                    how,
                    scores,
                    loadings.subrows(columns.start, columns.len()).transpose(),
                );
                for (j, map) in transforms[columns].iter().enumerate() {
                    let (scale, center) =
                        (1.0 / map.factor, if how == Update::Replace { map.center } else { 0.0 });
                    transform(column_mut(block.rb_mut(), j), |value| value * scale + center);
                }
            }
            context.advance(rows.len())
        },
    )?;
    Ok(())
}
