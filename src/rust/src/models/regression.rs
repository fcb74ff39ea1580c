//! Entry points for regression on components.

use extendr_api::prelude::*;
use ferropca_core::data::{ColumnSummary, Table};
use ferropca_core::linalg::{to_matrix, ViewMut};
use ferropca_core::models::regression::{Errors, Regression, Trial};
use ferropca_core::models::{ModelError, ModelResult, Problem, Scaled};
use ferropca_core::{memory, Context};

use super::{components_of, folds_of};
use crate::arguments::{doubles, matrix, Fields};
use crate::failure::{respond, Failure, Outcome};
use crate::results::{plain_matrix, vector, Output};
use crate::runner::Runner;
use crate::table::{work, Data};

// Least squares of `responses` on `scores`, in their own units: see `Regression`.
#[extendr]
fn engine_regress(scores: Robj, responses: Robj, session: List) -> Robj {
    respond(|| -> Outcome<List> {
        let (scores, responses) =
            (Table::from_view(matrix(&scores)?), Table::from_view(matrix(&responses)?));
        let work = work(&scores, scores.columns() + responses.columns());
        let model = Runner::new(&session).run(work, |context| {
            let (predictors, responses) =
                (&Scaled::of(context, &scores)?, &Scaled::of(context, &responses)?);
            let labels = &vec![0; scores.rows()];
            let problem = Problem {
                predictors,
                responses: Some(responses),
                labels,
                classes: 1,
                components: None,
            };
            Regression::fit(context, &problem)
        })?;
        Ok(list!(
            means = vector(&model.means)?,
            whitener = plain_matrix(&model.whitener)?,
            effects = plain_matrix(&model.effects)?
        ))
    })
}

/// Has `job` try 0 to `options$k` components on `options$responses`, whose `spreads` weigh them in
/// a row's loss. The result has their `rmse`; the mean `loss` and the root of its sum of squared
/// deviations, `loss_spread`; and the responses as `predicted` by `kept` numbers from `first_kept` on.
fn trial(
    options: &Fields,
    runner: &Runner,
    work: f64,
    job: impl FnOnce(Context, &Trial, ViewMut) -> ModelResult<Option<Errors>> + Send,
) -> Outcome<List> {
    let (observed, spreads) =
        (matrix(options.get("responses")?)?, doubles(options.get("spreads")?)?);
    let [most, first, count] =
        ["k", "first_kept", "kept"].map(|name| options.count(name).unwrap_or(0));
    let (rows, width) = (observed.nrows(), observed.ncols() * count);
    runner.run(0.0, |context| memory::reserve(context, 2.0 * rows as f64 * width as f64))?;
    let mut predicted = Output::new(rows, width)?;
    let target = predicted.view();
    let work = work + 20.0 * rows as f64 * observed.ncols() as f64 * most as f64;
    let found = runner.run(work, |context| {
        let table = Table::from_view(observed);
        let responses = &Scaled::of(context, &table)?;
        let trial = Trial { responses, spreads, most, kept: first..first + count };
        let errors = job(context, &trial, target)?;
        Ok::<_, ModelError>(errors.map(|errors| (errors.rmse(responses), errors)))
    })?;
    let (rmse, errors) = found.ok_or_else(|| Failure::internal("a trial needs rows"))?;
    let of_losses = |read: fn(&ColumnSummary) -> f64| {
        vector(&errors.losses().iter().map(read).collect::<Vec<_>>())
    };
    Ok(list!(
        predicted = predicted.into_matrix(Robj::default(), Robj::default())?,
        rmse = plain_matrix(&rmse)?,
        loss = of_losses(|losses| losses.mean)?,
        loss_spread = of_losses(|losses| losses.spread)?
    ))
}

// A `trial` of the rows of each of `options$folds`, by a model of the other rows.
#[extendr]
fn engine_validate_regression(table: List, options: List, session: List) -> Robj {
    respond(|| {
        let (data, options) = (Data::new(&table)?, Fields::new(&options));
        let (table, folds) = (data.table()?, folds_of(&options)?);
        let (rows, components) = (table.rows(), components_of(&options)?);
        let work = folds.count() as f64 * work(&table, 4 * rows.min(table.columns()));
        trial(&options, &Runner::new(&session), work, |context, trial, target| {
            let (predictors, labels) = (&Scaled::of(context, &table)?, &vec![0; rows]);
            let responses = Some(trial.responses);
            let problem = Problem { predictors, responses, labels, classes: 1, components };
            trial.cross_validate(context, &problem, &folds, target)
        })
    })
}

// A `trial` of rows with these `scores`, by a `model` as `engine_regress()` returns it.
#[extendr]
fn engine_test_regression(scores: Robj, model: List, options: List, session: List) -> Robj {
    respond(|| {
        let (scores, fields) = (matrix(&scores)?, Fields::new(&model));
        let model = Regression {
            means: doubles(fields.get("means")?)?.to_vec(),
            whitener: to_matrix(matrix(fields.get("whitener")?)?),
            effects: to_matrix(matrix(fields.get("effects")?)?),
        };
        let work = scores.nrows() as f64 * (scores.ncols() as f64).powi(2);
        trial(&Fields::new(&options), &Runner::new(&session), work, |context, trial, target| {
            Ok(trial.test(context, model, scores, target)?)
        })
    })
}

extendr_module! {
    mod regression;
    fn engine_regress;
    fn engine_validate_regression;
    fn engine_test_regression;
}
