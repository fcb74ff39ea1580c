//! How far each row of a class lies from the components of the others.

use super::folds::{usable_in, wanted, Axes};
use super::scatter::Scatter;
use super::{ModelError, ModelResult, Problem, Scaled};
use crate::data::{Sample, Table, Weights};
use crate::fit::{fit, Request};
use crate::linalg::vector::{dot, update};
use crate::linalg::{column, Whole};
use crate::Context;

/// Each row's T2 and Q from the components of all the other rows.
pub fn leave_one_out(
    context: Context,
    table: &Table,
    request: Request,
) -> ModelResult<Vec<[f64; 2]>> {
    let (rows, columns) = (table.rows(), table.columns() as f64);
    let (predictors, labels) = (&Scaled::of(context, table)?, &vec![0; rows]);
    let problem = Problem { predictors, responses: None, labels, classes: 1, components: None };
    // Decomposing the moments takes the same time however many rows they stand for.
    let cells = table.sparse_count().map_or(rows as f64 * columns, |stored| stored as f64);
    let pays = columns <= rows as f64 && columns.powi(2) * (columns + 600.0) < 1000.0 * cells;
    let totals = pays.then(|| problem.all_moments(context)).transpose()?;
    context.begin("Validating", rows);
    let tasks = context.split(rows, 1, rows.div_ceil(16 * context.threads()));
    let parts = context.map(tasks, |context, range| {
        let (quiet, mut scratch) = (context.quiet(), Vec::new());
        let one = |row: usize| {
            context.advance(1)?;
            let others = match &totals {
                Some(totals) => totals[0].without(&Scatter::of(quiet, &[predictors], &[row])?),
                None => None,
            };
            match others.map(|others| problem.axes(quiet, &others, request)).transpose()? {
                Some(Some(axes)) if axes.sdev.len() == wanted(request) => {
                    Ok(distances_from(&axes, table, row, &mut scratch))
                }
                _ => distances_by_refit(quiet, table, request, row),
            }
        };
        range.map(one).collect::<ModelResult<Vec<_>>>()
    })?;
    Ok(parts.concat())
}

fn distances_from(axes: &Axes, table: &Table, row: usize, scratch: &mut Vec<f64>) -> [f64; 2] {
    let (center, scale) = (&axes.standardisation.center, &axes.standardisation.scale);
    let cell = |j: usize| (table.read(j, row..row + 1, scratch)[0] - center[j]) / scale[j];
    let (mut left, mut t2) = ((0..table.columns()).map(cell).collect::<Vec<f64>>(), 0.0);
    for (j, sdev) in axes.sdev.iter().enumerate() {
        let loadings = column(axes.loadings.whole(), j);
        let score = dot(&left, loadings);
        update(&mut left, loadings, |value, loading| value - score * loading);
        t2 += (score / sdev).powi(2);
    }
    [t2, dot(&left, &left)]
}

fn distances_by_refit(
    context: Context,
    table: &Table,
    request: Request,
    row: usize,
) -> ModelResult<[f64; 2]> {
    let weights = Weights::new(&Vec::from_iter((0..table.rows()).map(|i| f64::from(i != row))));
    let pca = fit(context, Sample { weights: Some(&weights), ..Sample::new(table) }, &request)?;
    let column = usable_in(&pca);
    if column < wanted(request) {
        return Err(ModelError::Singular { class: Some(0), column, held_out: Some(row) });
    }
    let scores = pca.scores.row(row);
    let t2 = scores.iter().zip(&pca.summary.sdev).map(|(score, sdev)| (score / sdev).powi(2));
    Ok([t2.sum(), pca.residuals[row]])
}
