//! Entry points for regression on components.

use extendr_api::prelude::*;
use ferropca_core::data::Table;
use ferropca_core::linalg::vector::{largest_by, sum_by, unit_for};
use ferropca_core::linalg::{column, Reborrow, ReborrowMut};
use ferropca_core::memory;
use ferropca_core::models::regression::{self, Regression};
use ferropca_core::models::{ModelError, Problem, Scaled};

use super::discriminant::plain_matrix;
use super::{components_of, folds_of};
use crate::arguments::{matrix, Fields};
use crate::failure::{respond, Outcome};
use crate::results::{vector, Output};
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

// Held-out predictions of each response with 0 to `options$k` components, and the RMSE of each.
#[extendr]
fn engine_validate_regression(table: List, responses: Robj, options: List, session: List) -> Robj {
    respond(|| {
        let (data, options, runner) =
            (Data::new(&table)?, Fields::new(&options), Runner::new(&session));
        let (table, observed) = (data.table()?, matrix(&responses)?);
        let (folds, components) = (folds_of(&options)?, components_of(&options)?);
        let (rows, width) =
            (table.rows(), observed.ncols() * (options.count("k").unwrap_or(0) + 1));
        runner.run(0.0, |context| memory::reserve(context, 2.0 * rows as f64 * width as f64))?;
        let mut predicted = Output::new(rows, width)?;
        let mut target = predicted.view();
        let work = folds.count() as f64 * work(&table, 4 * rows.min(table.columns()));
        let errors = runner.run(work, |context| {
            let (responses, labels) = (Table::from_view(observed), &vec![0; rows]);
            let (predictors, responses) =
                (&Scaled::of(context, &table)?, &Scaled::of(context, &responses)?);
            let problem =
                Problem { predictors, responses: Some(responses), labels, classes: 1, components };
            regression::validate(context, &problem, &folds, target.rb_mut())?;
            let error = |j: usize| {
                let observed = column(observed, j % observed.ncols());
                let unit = unit_for(largest_by(observed, f64::abs));
                let squares =
                    sum_by(column(target.rb(), j), observed, |a, b| ((a - b) * unit).powi(2));
                (squares / rows as f64).sqrt() / unit
            };
            Ok::<_, ModelError>((0..width).map(error).collect::<Vec<f64>>())
        })?;
        Ok(list!(
            predicted = predicted.into_matrix(Robj::default(), Robj::default())?,
            rmse = vector(&errors)?
        ))
    })
}

extendr_module! {
    mod regression;
    fn engine_regress;
    fn engine_validate_regression;
}
