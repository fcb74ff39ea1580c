//! Least squares on the first one, two, three and more coordinates, all from one factorisation.

use super::folds::Fold;
use super::scatter::{whitener, Scatter};
use super::{Groups, ModelResult, Problem};
use crate::data::Transform;
use crate::linalg::{product, zeros, Matrix, ViewMut, Whole};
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

/// Writes each row's held-out predictions: of every response with no component, then with one, and
/// so on for as many columns as `target` has.
pub fn validate(
    context: Context,
    problem: &Problem,
    folds: &Groups,
    target: ViewMut,
) -> ModelResult<()> {
    let responses = response_maps(problem);
    let width = target.ncols();
    let predict = |context: Context, mut fold: Fold| {
        let model = Regression::from_moments(context, &fold.training[0], &fold.resolution);
        let (kept, coordinates) = (model.whitener.ncols(), fold.resolution.len());
        for (mut column, mean) in fold.held_out.column_iter_mut().zip(&model.means) {
            column.add_scalar_mut(-mean);
        }
        let white =
            product(context, fold.held_out.whole().subcols(0, kept), model.whitener.whole());
        let mut predicted = zeros(white.nrows(), width);
        for (response, map) in responses.iter().enumerate() {
            let mean = model.means[coordinates + response];
            let mut so_far = nalgebra::DVector::from_element(white.nrows(), mean);
            for (k, column) in (response..width).step_by(responses.len()).enumerate() {
                if (1..=kept).contains(&k) {
                    so_far.axpy(model.effects[(k - 1, response)], &white.column(k - 1), 1.0);
                }
                let original = |cell: &mut f64, value: f64| *cell = map.center + value / map.factor;
                predicted.column_mut(column).zip_apply(&so_far, original);
            }
        }
        Ok(predicted)
    };
    folds.scatter(&problem.cross_validate(context, folds, &predict)?, 0, target);
    Ok(())
}
