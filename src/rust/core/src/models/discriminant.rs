//! Linear and quadratic discriminant analysis, and their validation.

use super::folds::{wanted, Fold};
use super::moments::{whitener, Moments, Scaled, BLOCK_ROWS, CANCELLATION};
use super::{Groups, ModelError, ModelResult, Problem};
use crate::context::chunks;
use crate::data::{Sample, Standardised};
use crate::linalg::vector::vectorised;
use crate::linalg::{
    column, column_mut, multiply, split_rows, zeros, Buffer, Matrix, Reborrow, ReborrowMut, Update,
    View, ViewMut, Whole,
};
use crate::{Context, Result};

/// Columns of a triangular whitener that are applied at a time, so that its zeros are skipped.
const PANEL: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Covariance {
    Pooled,
    PerClass,
}

/// Normal classes, in the units of the [`Scaled`] table that they were fitted to.
pub struct Discriminant {
    /// A row for each class.
    pub means: Matrix,
    /// Upper triangular: one for all classes, or one for each.
    pub whiteners: Vec<Matrix>,
}

/// A row for each row and a column for each class. Every cell is written.
pub struct Verdicts<'a> {
    /// The Mahalanobis distance, not squared.
    pub distance: ViewMut<'a>,
    pub posterior: ViewMut<'a>,
}

/// The model, and the whitener of the pooled covariance whether or not the model uses it.
pub fn fit(
    context: Context,
    problem: &Problem,
    covariance: Covariance,
) -> ModelResult<(Discriminant, Option<Matrix>)> {
    let (classes, resolution) = (problem.all_moments(context)?, problem.predictors.resolution());
    let model = Discriminant::new(context, &classes, covariance, &resolution)?;
    Ok((model, pooled_whitener(context, &classes, &resolution).ok()))
}

fn pooled_whitener(
    context: Context,
    classes: &[Moments],
    resolution: &[f64],
) -> Result<Matrix, usize> {
    let scatter = classes[1..].iter().fold(classes[0].scatter.clone(), |all, c| all + &c.scatter);
    let freedom: usize = classes.iter().map(|class| class.count - 1).sum();
    whitener(context, scatter.whole(), freedom as f64, resolution)
}

impl Discriminant {
    fn new(
        context: Context,
        classes: &[Moments],
        covariance: Covariance,
        resolution: &[f64],
    ) -> ModelResult<Self> {
        let singular = |class, column| ModelError::Singular { class, column, held_out: None };
        let own = |(index, class): (usize, &Moments)| {
            context.checkpoint()?;
            whitener(context, class.scatter.whole(), class.count as f64 - 1.0, resolution)
                .map_err(|column| singular(Some(index), column))
        };
        let whiteners = match covariance {
            Covariance::Pooled => vec![pooled_whitener(context, classes, resolution)
                .map_err(|column| singular(None, column))?],
            Covariance::PerClass => {
                classes.iter().enumerate().map(own).collect::<Result<_, _>>()?
            }
        };
        let means = Matrix::from_fn(classes.len(), resolution.len(), |c, j| classes[c].mean[j]);
        Ok(Self { means, whiteners })
    }

    fn whitener_of(&self, class: usize) -> &Matrix {
        &self.whiteners[class.min(self.whiteners.len() - 1)]
    }

    /// Each class's mean in its own whitened coordinates, as a column.
    fn white_means(&self) -> Matrix {
        let one = |class: usize| self.whitener_of(class).tr_mul(&self.means.row(class).transpose());
        Matrix::from_columns(&(0..self.means.nrows()).map(one).collect::<Vec<_>>())
    }

    /// The log of each class's prior times its density at its mean, up to a constant.
    fn peaks(&self, priors: &[f64]) -> Vec<f64> {
        let one = |(class, prior): (usize, &f64)| {
            prior.ln() + self.whitener_of(class).map_diagonal(f64::ln).sum()
        };
        priors.iter().enumerate().map(one).collect()
    }

    fn square_distances(
        &self,
        context: Context,
        white_means: &Matrix,
        rows: View,
        mut target: ViewMut,
        buffer: &mut Buffer,
    ) {
        target.fill(0.0);
        let sharing = target.ncols() / self.whiteners.len();
        for (index, whitener) in self.whiteners.iter().enumerate() {
            for panel in chunks(0..rows.ncols(), PANEL) {
                let mut white = buffer.shaped(rows.nrows(), panel.len());
                let part = whitener.whole().submatrix(0, panel.start, panel.end, panel.len());
                multiply(
                    context,
                    white.rb_mut(),
                    Update::Replace,
                    rows.subcols(0, panel.end),
                    part,
                );
                for class in index * sharing..(index + 1) * sharing {
                    let mean = &column(white_means.whole(), class)[panel.clone()];
                    add_square_gaps(column_mut(target.rb_mut(), class), white.rb(), mean);
                }
            }
        }
    }

    /// Judges every row. `revise` may first change a row's squared distances and peaks; the rows
    /// for which it returns false are returned, and their verdicts mean nothing.
    fn judge(
        &self,
        context: Context,
        data: &Scaled,
        priors: &[f64],
        verdicts: Verdicts,
        revise: &(impl Fn(usize, &mut [f64], &mut [f64]) -> bool + Sync),
    ) -> Result<Vec<usize>> {
        let data = Standardised { sample: Sample::new(data.table), transforms: &data.transforms };
        context.begin("Classifying", data.rows());
        let (white_means, peaks) = (self.white_means(), self.peaks(priors));
        let tasks = context.split(data.rows(), BLOCK_ROWS, 16 * BLOCK_ROWS);
        let targets = split_rows(verdicts.distance, &tasks)
            .into_iter()
            .zip(split_rows(verdicts.posterior, &tasks));
        let declined = context.map(targets.zip(tasks), |context, (targets, range)| {
            let (mut distance, mut posterior) = targets;
            let (mut cells, mut white, mut declined) =
                (Buffer::default(), Buffer::default(), Vec::new());
            for rows in chunks(range.clone(), BLOCK_ROWS) {
                let block = data.block(context, rows.clone(), 0..data.columns(), &mut cells);
                let mut part = Verdicts {
                    distance: distance.rb_mut().subrows_mut(rows.start - range.start, rows.len()),
                    posterior: posterior.rb_mut().subrows_mut(rows.start - range.start, rows.len()),
                };
                let squares = part.distance.rb_mut();
                self.square_distances(context, &white_means, block.rb(), squares, &mut white);
                part.settle(&peaks, |row, squares, peaks| {
                    if !revise(rows.start + row, squares, peaks) {
                        declined.push(rows.start + row);
                    }
                });
                context.advance(rows.len())?;
            }
            Ok::<_, crate::Error>(declined)
        })?;
        Ok(declined.concat())
    }

    /// Refuses cells that are not finite.
    pub fn predict(
        &self,
        context: Context,
        data: &Scaled,
        priors: &[f64],
        verdicts: Verdicts,
    ) -> Result<()> {
        let is_finite = |_: usize, squares: &mut [f64], _: &mut [f64]| squares[0].is_finite();
        if !self.judge(context, data, priors, verdicts, &is_finite)?.is_empty() {
            Scaled::of(context, data.table)?;
        }
        Ok(())
    }
}

/// Adds each row's squared distance from `point` to its total.
fn add_square_gaps(totals: &mut [f64], rows: View, point: &[f64]) {
    /// Totals that stay in registers while the columns go by.
    const RUN: usize = 32;
    let whole = totals.len() - totals.len() % RUN;
    vectorised(
        #[inline(always)]
        || {
            for (run, totals) in totals.chunks_exact_mut(RUN).enumerate() {
                let mut sums = [0.0; RUN];
                for (j, coordinate) in point.iter().enumerate() {
                    let values = &column(rows, j)[run * RUN..][..RUN];
                    for (sum, value) in sums.iter_mut().zip(values) {
                        *sum += (value - coordinate) * (value - coordinate);
                    }
                }
                totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            }
        },
    );
    for (row, total) in totals.iter_mut().enumerate().skip(whole) {
        *total +=
            point.iter().enumerate().map(|(j, at)| (rows[(row, j)] - at).powi(2)).sum::<f64>();
    }
}

impl Verdicts<'_> {
    /// Turns the squared distances that `distance` holds into distances and posteriors.
    fn settle(&mut self, peaks: &[f64], mut revise: impl FnMut(usize, &mut [f64], &mut [f64])) {
        let (mut squares, mut scores) = (peaks.to_vec(), peaks.to_vec());
        for row in 0..self.distance.nrows() {
            for class in 0..peaks.len() {
                (squares[class], scores[class]) = (self.distance[(row, class)], peaks[class]);
            }
            revise(row, &mut squares, &mut scores);
            scores.iter_mut().zip(&squares).for_each(|(score, square)| *score -= 0.5 * square);
            let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            scores.iter_mut().for_each(|score| *score = (*score - best).exp());
            let total: f64 = scores.iter().sum();
            for class in 0..peaks.len() {
                self.distance[(row, class)] = squares[class].sqrt();
                self.posterior[(row, class)] = scores[class] / total;
            }
        }
    }
}

fn counts_of(classes: &[Moments]) -> Vec<f64> {
    classes.iter().map(|class| class.count as f64).collect()
}

/// Judges each row by a model fitted without its fold. Without `priors`, each fold has its own.
/// Every class must keep a row in every fold's training set.
pub fn validate(
    context: Context,
    problem: &Problem,
    covariance: Covariance,
    priors: Option<&[f64]>,
    folds: &Groups,
    mut verdicts: Verdicts,
) -> ModelResult<()> {
    let declined;
    let mut folds = folds;
    if problem.components.is_none() && folds.count() == problem.labels.len() {
        let all = Verdicts {
            distance: verdicts.distance.rb_mut(),
            posterior: verdicts.posterior.rb_mut(),
        };
        declined = Groups::singletons(leave_one_out(context, problem, covariance, priors, all)?);
        folds = &declined;
    }
    if folds.count() == 0 {
        return Ok(());
    }
    let predict = |context: Context, fold: Fold| {
        let column = fold.resolution.len();
        if problem.components.is_some_and(|request| wanted(request) > column) {
            return Err(ModelError::Singular { class: None, column, held_out: None });
        }
        let model = Discriminant::new(context, &fold.training, covariance, &fold.resolution)?;
        let mut both = zeros(fold.held_out.nrows(), 2 * problem.classes);
        let (mut distance, posterior) = both.whole_mut().split_at_col_mut(problem.classes);
        let (rows, buffer) = (fold.held_out.whole(), &mut Buffer::default());
        model.square_distances(context, &model.white_means(), rows, distance.rb_mut(), buffer);
        let peaks = model.peaks(priors.unwrap_or(&counts_of(&fold.training)));
        Verdicts { distance, posterior }.settle(&peaks, |_, _, _| {});
        Ok(both)
    };
    let parts = problem.cross_validate(context, folds, &predict)?;
    folds.scatter(&parts, 0, verdicts.distance);
    folds.scatter(&parts, problem.classes, verdicts.posterior);
    Ok(())
}

/// Leaving a row out takes one outer product from a scatter matrix, so the Sherman-Morrison formula
/// gives its new distances from its old ones. Returns the rows for which that would be inaccurate.
fn leave_one_out(
    context: Context,
    problem: &Problem,
    covariance: Covariance,
    priors: Option<&[f64]>,
    verdicts: Verdicts,
) -> ModelResult<Vec<usize>> {
    let (classes, resolution) = (problem.all_moments(context)?, problem.predictors.resolution());
    let model = Discriminant::new(context, &classes, covariance, &resolution)?;
    let (counts, means, count) = (counts_of(&classes), model.white_means(), classes.len());
    let apart =
        Matrix::from_fn(count, count, |a, b| (means.column(a) - means.column(b)).norm_squared());
    let revise = |row: usize, squares: &mut [f64], peaks: &mut [f64]| {
        let own = problem.labels[row];
        let freedom = match covariance {
            Covariance::Pooled => (problem.labels.len() - count) as f64,
            Covariance::PerClass => counts[own] - 1.0,
        };
        // The row lies this many times further from the mean of the others than from its class's.
        let stretch = counts[own] / (counts[own] - 1.0);
        let (near, shrink) = (squares[own], (freedom - 1.0) / freedom);
        let remaining = 1.0 - stretch * near / freedom;
        if covariance == Covariance::Pooled {
            for (class, square) in squares.iter_mut().enumerate() {
                let overlap = 0.5 * (*square + near - apart[(class, own)]);
                *square = shrink * (*square + stretch * overlap * overlap / (freedom * remaining));
            }
        } else {
            peaks[own] += 0.5 * (resolution.len() as f64 * shrink.ln() - remaining.ln());
        }
        squares[own] = shrink * stretch * stretch * near / remaining;
        if priors.is_none() {
            peaks[own] -= stretch.ln();
        }
        remaining > CANCELLATION
    };
    Ok(model.judge(context, problem.predictors, priors.unwrap_or(&counts), verdicts, &revise)?)
}
