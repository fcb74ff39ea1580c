//! Cross-validation of cells (Bro, Kjeldahl, Smilde and Kiers, 2008). Components are fitted without
//! a fold of rows, and each cell of those rows is predicted from the other cells of its row. No cell
//! helps to predict itself, so the error rises again once the components describe noise.

use rand::seq::SliceRandom;

use super::order::ValueOrder;
use super::random_stream;
use crate::data::{
    project, summarise, Oriented, Preprocessing, Sample, Standardised, Transform, Weights,
};
use crate::fit::{fit, Keep, Request};
use crate::linalg::vector::{largest_by, transform, update};
use crate::linalg::{column, column_mut, product, zeros, Matrix, View, Whole};
use crate::{memory, Context, Result};

/// A variable with less than this left of its leverage can't be predicted from the others.
const OWN_COMPONENT: f64 = 1e-7;

#[derive(Clone, Copy)]
pub struct HoldOut<'a> {
    pub preprocessing: Preprocessing<'a>,
    /// Errors are measured in this unit, which keeps their squares in range.
    pub unit: f64,
    pub folds: usize,
    /// How many of the folds to hold out, one at a time.
    pub held_out: usize,
    pub components: usize,
    pub seed: u64,
}

/// The weighted sum of squared errors on none, one and more components.
pub fn prediction_errors(context: Context, sample: Sample, plan: HoldOut) -> Result<Vec<f64>> {
    let (rows, columns) = (sample.table.rows(), sample.table.columns());
    let each = 8.0 * rows as f64 + 3.0 * columns as f64 * (plan.components as f64 + 4.0);
    memory::reserve(context, each * context.threads().min(plan.held_out) as f64)?;
    let mut order = ValueOrder::of(context, sample)?.rows;
    order.shuffle(&mut random_stream(plan.seed, [2, 0, 0]));
    context.begin("Cross-validating", plan.held_out);
    let errors = context.map(0..plan.held_out, |context, fold| {
        let (mut training, mut testing) = (vec![0.0; rows], vec![0.0; rows]);
        order.iter().for_each(|&row| training[row] = sample.weight(row));
        for &row in order.iter().skip(fold).step_by(plan.folds) {
            (training[row], testing[row]) = (0.0, sample.weight(row));
        }
        // `Weights` divides by this.
        let largest = largest_by(&testing, |weight| weight);
        let (training, testing) = (Weights::new(&training), Weights::new(&testing));
        let part = |weights| Sample { weights: Some(weights), ..sample };
        let mut errors = fold_errors(context.quiet(), part(&training), part(&testing), plan)?;
        transform(&mut errors, |error| error * largest);
        context.advance(1).map(|()| errors)
    })?;
    Ok((0..=plan.components).map(|k| errors.iter().map(|fold| fold[k]).sum()).collect())
}

fn fold_errors(
    context: Context,
    training: Sample,
    testing: Sample,
    plan: HoldOut,
) -> Result<Vec<f64>> {
    let request = Request::new(plan.preprocessing, Keep::Leading(plan.components));
    let pca = fit(context, training, &Request { scores: false, ..request })?;
    let (fitted, loadings) = (&pca.summary.standardisation, pca.loadings.whole());
    let transforms: Vec<Transform> = (fitted.center.iter().zip(&fitted.scale))
        .map(|(&center, scale)| Transform::new(center, scale * plan.unit))
        .collect();
    let squares: Vec<f64> = (summarise(context, testing)?.iter().zip(&transforms))
        .map(|(cells, map)| (cells.spread_about(map.center, cells.weight) * map.factor).powi(2))
        .collect();
    let data = Standardised { sample: testing, transforms: &transforms };
    errors_by_rank(context, &squares, loadings, times_scores(context, data, loadings)?.whole())
}

/// `Z' (Z * loadings)`, for rows `Z` that are multiplied by the roots of their weights.
fn times_scores(context: Context, data: Standardised, loadings: View) -> Result<Matrix> {
    let oriented = Oriented { data };
    if !oriented.is_wide() {
        return oriented.normal_product(context)?(loadings);
    }
    let mut scores = zeros(data.rows(), loadings.ncols());
    let all = Standardised { sample: Sample { weights: None, ..data.sample }, ..data };
    project(context, all, loadings, scores.whole_mut(), None)?;
    if let Some(weights) = data.sample.weights {
        for j in 0..loadings.ncols() {
            let keep = |score, root| if root > 0.0 { score * root } else { 0.0 };
            update(column_mut(scores.whole_mut(), j), weights.roots(), keep);
        }
    }
    let mut result = zeros(data.columns(), loadings.ncols());
    oriented.project_columns(context, scores.whole(), result.whole_mut())?;
    Ok(result)
}

/// Leaving a cell out of its row's least squares divides its residual by one minus its variable's
/// leverage. So each variable's sum of squared residuals is enough, and that follows from the
/// columns' own `squares` and their products with the scores.
fn errors_by_rank(
    context: Context,
    squares: &[f64],
    loadings: View,
    products: View,
) -> Result<Vec<f64>> {
    let among_scores = product(context, loadings.transpose(), products);
    let (mut residual, mut free) = (squares.to_vec(), vec![1.0; squares.len()]);
    let mut errors = vec![squares.iter().sum()];
    for k in 0..loadings.ncols() {
        context.checkpoint()?;
        // The product of this component's scores with what the earlier ones left of each column.
        let mut left = column(products, k).to_vec();
        for earlier in 0..k {
            let shared = among_scores[(earlier, k)];
            update(&mut left, column(loadings, earlier), |left, loading| left - shared * loading);
        }
        let mut total = 0.0;
        for (j, &loading) in column(loadings, k).iter().enumerate() {
            residual[j] += loading * (loading * among_scores[(k, k)] - 2.0 * left[j]);
            free[j] -= loading * loading;
            let predictable = free[j] > OWN_COMPONENT;
            total += if predictable { residual[j].max(0.0) / free[j].powi(2) } else { squares[j] };
        }
        errors.push(total);
    }
    Ok(errors)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{fill_random, orthonormalise};
    use crate::Monitor;

    #[test]
    fn errors_are_those_of_predicting_each_cell_from_the_others() {
        let monitor = Monitor::default();
        let context = Context::new(1, &monitor);
        let (mut rows, mut loadings) = (zeros(5, 7), zeros(7, 3));
        fill_random(rows.whole_mut(), 1);
        fill_random(loadings.whole_mut(), 2);
        orthonormalise(context, zeros(7, 0).whole(), loadings.whole_mut()).unwrap();
        let squares: Vec<f64> = rows.column_iter().map(|column| column.norm_squared()).collect();
        let products = rows.transpose() * &rows * &loadings;
        let found = errors_by_rank(context, &squares, loadings.whole(), products.whole()).unwrap();
        for (k, found) in found.iter().enumerate().skip(1) {
            let error = |j: usize| {
                let others = loadings.columns(0, k).remove_row(j);
                let inverse = (others.transpose() * &others).try_inverse().unwrap();
                let scores = rows.clone().remove_column(j) * &others * inverse;
                (rows.column(j) - scores * loadings.view((j, 0), (1, k)).transpose()).norm_squared()
            };
            assert!(((0..7).map(error).sum::<f64>() / found - 1.0).abs() < 1e-12);
        }
    }
}
