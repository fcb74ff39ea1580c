//! Least squares on the first one, two, three and more coordinates, all from one factorisation.

use std::ops::Range;

use super::folds::Fold;
use super::scatter::{whitener, Scaled, Scatter, BLOCK_ROWS};
use super::{Groups, ModelResult, Problem};
use crate::context::chunks;
use crate::data::{ColumnSummary, Transform};
use crate::linalg::vector::{dot, sum, sum_by, transform, update};
use crate::linalg::{column, column_mut, product, zeros, Matrix, View, ViewMut, Whole};
use crate::{Context, Result};

/// The slopes on the first `k` coordinates are the first `k` columns of `whitener` times the first
/// `k` rows of `effects`. Coordinates from the first dependent one on are left out.
pub struct Regression {
    /// Of the coordinates, and then of the responses.
    pub means: Vec<f64>,
    pub whitener: Matrix,
    /// The covariance of each whitened coordinate with each response.
    pub effects: Matrix,
}

impl Regression {
    /// On the problem's predictors as they are, and in the data's own units.
    pub fn fit(context: Context, problem: &Problem) -> Result<Self> {
        let (moments, predictors) = (problem.all_moments(context)?, problem.predictors);
        let mut model = Self::from_moments(context, &moments[0], &predictors.resolution());
        let responses = response_maps(problem);
        for (mean, map) in model.means.iter_mut().zip(predictors.transforms.iter().chain(responses))
        {
            *mean = map.center + *mean / map.factor;
        }
        for (mut row, map) in model.whitener.row_iter_mut().zip(&predictors.transforms) {
            row *= map.factor;
        }
        for (mut column, map) in model.effects.column_iter_mut().zip(responses) {
            column /= map.factor;
        }
        Ok(model)
    }

    fn from_moments(context: Context, moments: &Scatter, resolution: &[f64]) -> Self {
        let (scatter, divisor) = (moments.scatter.whole(), moments.count as f64 - 1.0);
        let (coordinates, mut kept) = (resolution.len(), resolution.len());
        let whitener = loop {
            match whitener(context, scatter.submatrix(0, 0, kept, kept), divisor, resolution) {
                Ok(whitener) => break whitener,
                Err(_) if kept == 0 => break zeros(0, 0),
                Err(dependent) => kept = dependent,
            }
        };
        let products = scatter.submatrix(0, coordinates, kept, scatter.ncols() - coordinates);
        let effects = product(context, whitener.whole().transpose(), products) / divisor;
        Self { means: moments.mean.as_slice().to_vec(), whitener, effects }
    }
}

fn response_maps<'a>(problem: &Problem<'a>) -> &'a [Transform] {
    problem.responses.map_or(&[], |responses| &responses.transforms)
}

/// What is asked about the rows that a regression predicts.
pub struct Trial<'a> {
    /// The observed responses.
    pub responses: &'a Scaled<'a>,
    /// A row's loss is the sum of its squared errors, each response's over the square of its spread.
    /// A response without spread has no part in it.
    pub spreads: &'a [f64],
    /// The most components to try.
    pub most: usize,
    /// The numbers of components whose predictions are wanted too.
    pub kept: Range<usize>,
}

/// Errors with no component, one, and so on. Nothing in it grows with the rows.
pub struct Errors {
    rows: usize,
    /// Of each scaled response, which has a column.
    squares: Matrix,
    /// For each number of components, the moments of the rows' losses.
    losses: Vec<ColumnSummary>,
}

impl Errors {
    fn merge(self, other: Self) -> Self {
        let losses = self.losses.iter().zip(other.losses).map(|(own, other)| own.merge(other));
        Self {
            rows: self.rows + other.rows,
            losses: losses.collect(),
            squares: self.squares + other.squares,
        }
    }

    /// The root mean square error of each response, as a column, in the data's units.
    pub fn rmse(&self, responses: &Scaled) -> Matrix {
        let maps = &responses.transforms;
        self.squares.map_with_location(|_, j, sum| (sum / self.rows as f64).sqrt() / maps[j].factor)
    }

    pub fn losses(&self) -> &[ColumnSummary] {
        &self.losses
    }
}

/// The errors of some sets of rows, and each set's predictions.
#[derive(Default)]
struct FoldErrors {
    errors: Option<Errors>,
    predicted: Vec<Matrix>,
}

impl FoldErrors {
    fn count(&mut self, errors: Errors) {
        self.errors = Some(match self.errors.take() {
            Some(earlier) => earlier.merge(errors),
            None => errors,
        });
    }
}

impl Trial<'_> {
    /// Predicts these increasing rows from their `coordinates`, by a model of the scaled responses.
    fn add(
        &self,
        context: Context,
        model: &Regression,
        (rows, coordinates): (&[usize], View),
        tally: &mut FoldErrors,
    ) -> Result<()> {
        let (maps, usable) = (&self.responses.transforms, model.whitener.ncols());
        let mut predicted = zeros(rows.len(), self.kept.len() * maps.len());
        for block in chunks(0..rows.len(), BLOCK_ROWS) {
            context.checkpoint()?;
            let count = block.len();
            let centred = |i: usize, j: usize| coordinates[(block.start + i, j)] - model.means[j];
            let centred = Matrix::from_fn(count, usable, centred);
            let white = product(context, centred.whole(), model.whitener.whole());
            let observed = self.responses.rows(&rows[block.clone()]);
            let (mut squares, mut losses) =
                (zeros(self.most + 1, maps.len()), zeros(count, self.most + 1));
            for (response, map) in maps.iter().enumerate() {
                let (observed, spread) =
                    (column(observed.whole(), response), self.spreads[response] * map.factor);
                let weight = if spread > 0.0 { spread.powi(-2) } else { 0.0 };
                let (mean, mut errors) =
                    (model.means[coordinates.ncols() + response], observed.to_vec());
                transform(&mut errors, |value| mean - value);
                for k in 0..=self.most {
                    if (1..=usable).contains(&k) {
                        let effect = model.effects[(k - 1, response)];
                        update(&mut errors, column(white.whole(), k - 1), |e, x| e + effect * x);
                    }
                    squares[(k, response)] = dot(&errors, &errors);
                    update(column_mut(losses.whole_mut(), k), &errors, |l, e| l + weight * e * e);
                    if self.kept.contains(&k) {
                        let place = (k - self.kept.start) * maps.len() + response;
                        let cells = &mut column_mut(predicted.whole_mut(), place)[block.clone()];
                        cells.copy_from_slice(&errors);
                        update(cells, observed, |e, value| map.center + (e + value) / map.factor);
                    }
                }
            }
            let summary = |k: usize| {
                let (losses, weight) = (column(losses.whole(), k), count as f64);
                let mean = sum(losses) / weight;
                let spread = sum_by(losses, losses, |loss, _| (loss - mean).powi(2)).sqrt();
                ColumnSummary { weight, mean, remainder: 0.0, spread }
            };
            tally.count(Errors {
                rows: count,
                squares,
                losses: (0..=self.most).map(summary).collect(),
            });
        }
        tally.predicted.push(predicted);
        Ok(())
    }

    /// Predicts each fold from the others. `target` takes every response for each `kept` in turn.
    pub fn cross_validate(
        &self,
        context: Context,
        problem: &Problem,
        folds: &Groups,
        target: ViewMut,
    ) -> ModelResult<Option<Errors>> {
        let visit = |context: Context, fold: Fold, tally: &mut FoldErrors| {
            let model = Regression::from_moments(context, &fold.training[0], &fold.resolution);
            Ok(self.add(context, &model, (fold.rows, fold.held_out.whole()), tally)?)
        };
        let runs = problem.cross_validate(context, folds, &visit)?;
        let (errors, parts): (Vec<_>, Vec<_>) =
            runs.into_iter().map(|run| (run.errors, run.predicted)).unzip();
        folds.scatter(&parts.into_iter().flatten().collect::<Vec<_>>(), 0, target);
        Ok(errors.into_iter().flatten().reduce(Errors::merge))
    }

    /// Predicts all rows from their `scores` by a model in the data's units, as `fit` gives it.
    pub fn test(
        &self,
        context: Context,
        mut model: Regression,
        scores: View,
        mut target: ViewMut,
    ) -> Result<Option<Errors>> {
        for (response, map) in self.responses.transforms.iter().enumerate() {
            let mean = &mut model.means[scores.ncols() + response];
            *mean = map.apply(*mean);
            model.effects.column_mut(response).scale_mut(map.factor);
        }
        let (rows, mut tally) = (Vec::from_iter(0..scores.nrows()), FoldErrors::default());
        self.add(context, &model, (&rows, scores), &mut tally)?;
        target.copy_from(tally.predicted[0].whole());
        Ok(tally.errors)
    }
}
