//! Linear and quadratic discriminant analysis, and their validation.

use super::folds::{wanted, Fold};
use super::mahalanobis::{square_distances, Metric};
use super::scatter::{whitener, Scaled, Scatter, BLOCK_ROWS, CANCELLATION};
use super::{Groups, ModelError, ModelResult, Problem};
use crate::context::chunks;
use crate::data::{Sample, Standardised};
use crate::linalg::vector::{transform, update};
use crate::linalg::{
    column, column_mut, split_rows, zeros, Buffer, Matrix, Reborrow, ReborrowMut, ViewMut, Whole,
};
use crate::{Context, Result};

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
    classes: &[Scatter],
    resolution: &[f64],
) -> Result<Matrix, usize> {
    let scatter = classes[1..].iter().fold(classes[0].scatter.clone(), |all, c| all + &c.scatter);
    let freedom: usize = classes.iter().map(|class| class.count - 1).sum();
    whitener(context, scatter.whole(), freedom as f64, resolution)
}

impl Discriminant {
    fn new(
        context: Context,
        classes: &[Scatter],
        covariance: Covariance,
        resolution: &[f64],
    ) -> ModelResult<Self> {
        let singular = |class, column| ModelError::Singular { class, column, held_out: None };
        let own = |(index, class): (usize, &Scatter)| {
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

    fn metrics(&self) -> Vec<Metric> {
        let (means, sharing) = (self.white_means(), self.means.nrows() / self.whiteners.len());
        let one = |(index, whitener): (usize, &Matrix)| {
            Metric::new(whitener, means.columns(index * sharing, sharing).into_owned())
        };
        self.whiteners.iter().enumerate().map(one).collect()
    }

    /// Judges every row. `revise` is given a row's number, its place in a block and the block's
    /// squared distances and peaks, and may change them. The rows for which it returns false are
    /// returned, and their verdicts mean nothing.
    fn judge(
        &self,
        context: Context,
        data: &Scaled,
        priors: &[f64],
        verdicts: Verdicts,
        revise: &(impl Fn(usize, usize, &mut ViewMut, &mut ViewMut) -> bool + Sync),
    ) -> Result<Vec<usize>> {
        let data = Standardised { sample: Sample::new(data.table), transforms: &data.transforms };
        context.begin("Classifying", data.rows());
        let (metrics, peaks) = (self.metrics(), self.peaks(priors));
        let tasks = context.split(data.rows(), BLOCK_ROWS, 16 * BLOCK_ROWS);
        let targets = split_rows(verdicts.distance, &tasks)
            .into_iter()
            .zip(split_rows(verdicts.posterior, &tasks));
        let declined = context.map(targets.zip(tasks), |context, (targets, range)| {
            let (mut distance, mut posterior) = targets;
            let (mut cells, mut declined) = (Buffer::default(), Vec::new());
            for rows in chunks(range.clone(), BLOCK_ROWS) {
                let block = data.block(context, rows.clone(), 0..data.columns(), &mut cells);
                let mut part = Verdicts {
                    distance: distance.rb_mut().subrows_mut(rows.start - range.start, rows.len()),
                    posterior: posterior.rb_mut().subrows_mut(rows.start - range.start, rows.len()),
                };
                square_distances(&metrics, block.rb(), part.distance.rb_mut());
                part.start_from(&peaks);
                declined.extend(rows.clone().filter(|&row| {
                    !revise(row, row - rows.start, &mut part.distance, &mut part.posterior)
                }));
                part.settle();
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
        let is_finite =
            |_, i: usize, squares: &mut ViewMut, _: &mut ViewMut| squares[(i, 0)].is_finite();
        if !self.judge(context, data, priors, verdicts, &is_finite)?.is_empty() {
            Scaled::of(context, data.table)?;
        }
        Ok(())
    }
}

impl Verdicts<'_> {
    fn start_from(&mut self, peaks: &[f64]) {
        for (class, &peak) in peaks.iter().enumerate() {
            column_mut(self.posterior.rb_mut(), class).fill(peak);
        }
    }

    /// Turns the squared distances in `distance` and the peaks in `posterior` into the verdicts.
    fn settle(&mut self) {
        let (rows, classes) = self.distance.shape();
        let (mut best, mut totals) = (vec![f64::NEG_INFINITY; rows], vec![0.0; rows]);
        for class in 0..classes {
            let scores = column_mut(self.posterior.rb_mut(), class);
            update(scores, column(self.distance.rb(), class), |peak, square| peak - 0.5 * square);
            update(&mut best, scores, f64::max);
            transform(column_mut(self.distance.rb_mut(), class), f64::sqrt);
        }
        for class in 0..classes {
            let scores = column_mut(self.posterior.rb_mut(), class);
            scores.iter_mut().zip(&best).for_each(|(score, best)| *score = (*score - best).exp());
            update(&mut totals, scores, |total, odds| total + odds);
        }
        for class in 0..classes {
            update(column_mut(self.posterior.rb_mut(), class), &totals, |odds, total| odds / total);
        }
    }
}

fn counts_of(classes: &[Scatter]) -> Vec<f64> {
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
    let predict = |context: Context, fold: Fold, parts: &mut Vec<Matrix>| {
        let column = fold.resolution.len();
        if problem.components.is_some_and(|request| wanted(request) > column) {
            return Err(ModelError::Singular { class: None, column, held_out: None });
        }
        let model = Discriminant::new(context, &fold.training, covariance, &fold.resolution)?;
        let mut both = zeros(fold.held_out.nrows(), 2 * problem.classes);
        let (mut distance, posterior) = both.whole_mut().split_at_col_mut(problem.classes);
        square_distances(&model.metrics(), fold.held_out.whole(), distance.rb_mut());
        let mut verdicts = Verdicts { distance, posterior };
        verdicts.start_from(&model.peaks(priors.unwrap_or(&counts_of(&fold.training))));
        verdicts.settle();
        parts.push(both);
        Ok(())
    };
    let runs = problem.cross_validate(context, folds, &predict)?;
    let parts: Vec<Matrix> = runs.into_iter().flatten().collect();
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
    let freedom = |class: usize| match covariance {
        Covariance::Pooled => (problem.labels.len() - count) as f64,
        Covariance::PerClass => counts[class] - 1.0,
    };
    let terms_of = |class: usize| {
        // A row lies this many times further from the mean of the others than from its class's.
        let stretch = counts[class] / (counts[class] - 1.0);
        let shrink = (freedom(class) - 1.0) / freedom(class);
        let mut lift = if priors.is_none() { -stretch.ln() } else { 0.0 };
        if covariance == Covariance::PerClass {
            lift += 0.5 * resolution.len() as f64 * shrink.ln();
        }
        [stretch, shrink, stretch / freedom(class), lift]
    };
    let terms: Vec<[f64; 4]> = (0..count).map(terms_of).collect();
    let revise = |row: usize, i: usize, squares: &mut ViewMut, peaks: &mut ViewMut| {
        let own = problem.labels[row];
        let (near, [stretch, shrink, pull, lift]) = (squares[(i, own)], terms[own]);
        let remaining = 1.0 - pull * near;
        if covariance == Covariance::Pooled {
            let gain = pull / remaining;
            for class in 0..count {
                let square = &mut squares[(i, class)];
                let overlap = 0.5 * (*square + near - apart[(class, own)]);
                *square = shrink * (*square + gain * overlap * overlap);
            }
        } else {
            peaks[(i, own)] -= 0.5 * remaining.ln();
        }
        squares[(i, own)] = shrink * stretch * stretch * near / remaining;
        peaks[(i, own)] += lift;
        remaining > CANCELLATION
    };
    Ok(model.judge(context, problem.predictors, priors.unwrap_or(&counts), verdicts, &revise)?)
}
