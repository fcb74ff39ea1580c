//! Entry points for data with gaps. A `rule` is a list that holds `noise_shares` or `sdev`, as
//! the variants of [`Rule`] do.

use extendr_api::prelude::*;
use ferropca_core::data::{Sample, Standardised};
use ferropca_core::fit::missing::{self, Census, IncompleteFit, Method, RowOutputs, Rule};
use ferropca_core::fit::{Solver, Summary};
use ferropca_core::linalg::{View, Whole};
use ferropca_core::memory;

use crate::arguments::{doubles, matrix, Fields};
use crate::failure::respond;
use crate::fit::{fit_result, request};
use crate::results::{numbered, vector, Output};
use crate::rows::model_of;
use crate::runner::Runner;
use crate::table::{work, Data};

// The gaps in each row, and in each column among the rows of positive weight.
#[extendr]
fn engine_count_gaps(table: List, session: List) -> Robj {
    respond(|| {
        let runner = Runner::new(&session);
        let data = Data::in_passes(&table, &runner)?;
        let table = data.table()?;
        let sample = data.sample(&table);
        let census = runner.run(work(&table, 0), |context| Census::of(context, sample))?;
        Ok(list!(by_row = vector(&census.by_row)?, by_column = vector(&census.by_column)?))
    })
}

// A NIPALS or EM fit: `found` as for any fit, with scores only from NIPALS, which adds the
// cumulative shares `explained`.
#[extendr]
fn engine_fit_incomplete(table: List, options: List, session: List) -> Robj {
    respond(|| {
        let (data, options, runner) =
            (Data::new(&table)?, Fields::new(&options), Runner::new(&session));
        let (table, request) = (data.table()?, request(&options)?);
        let (sample, k) = (data.sample(&table), options.count("k").unwrap_or(usize::MAX));
        let method =
            if options.text("missing") == Some("em") { Method::Em } else { Method::Nipals };
        // Even a small table may take many passes, which must be open to Ctrl-C.
        let IncompleteFit { standardisation, sdev, loadings, rows, passes } = runner
            .run(f64::MAX, |context| {
                missing::fit_incomplete(context, sample, method, k, &request)
            })?;
        let by_component = |matrix: View, names: Robj| {
            Output::copy_of(matrix)?.into_matrix(names, numbered("PC", matrix.ncols()))
        };
        let [mut x, mut squares, mut explained] = [(); 3].map(|()| Robj::default());
        if let Some(rows) = rows {
            x = by_component(rows.scores.whole(), data.fields.or_null("row_names"))?;
            (squares, explained) = (vector(&rows.residuals)?, vector(&rows.explained)?);
        }
        let names = data.fields.or_null("names");
        let rotation = by_component(loadings.whole(), names.clone())?;
        let components = sample.counted_rows().min(table.columns());
        let summary = Summary { sdev, components, standardisation, solver: Solver::Exact };
        Ok(list!(
            found = fit_result(&summary, names, rotation, x, squares)?,
            explained = explained,
            passes = passes as f64
        ))
    })
}

// As `engine_project()`, for rows with gaps, which are scored by the `rule`. Adds the `observed`
// cells of each row. With `model$every_k`, `residual_ss` has a column for each number of components.
#[extendr]
fn engine_project_incomplete(table: List, model: List, rule: List, session: List) -> Robj {
    respond(|| {
        let (data, model, rule) = (Data::new(&table)?, Fields::new(&model), Fields::new(&rule));
        let (table, (transforms, leading)) = (data.table()?, model_of(&model)?);
        let rule = match rule.doubles("noise_shares")? {
            Some(noise_shares) => Rule::Noisy { noise_shares },
            None => Rule::Saturated { sdev: doubles(rule.get("sdev")?)? },
        };
        let (runner, loadings) = (Runner::new(&session), matrix(model.get("rotation")?)?);
        let (rows, kept, every_k) = (table.rows(), leading.ncols(), model.flag("every_k"));
        let width = if every_k { kept } else { 1 };
        let held = rows as f64 * (kept + width + 1) as f64;
        runner.run(0.0, |context| memory::reserve(context, held))?;
        let mut scores = Output::new(rows, kept)?;
        let (mut residuals, mut observed) = (Output::new(rows, width)?, Output::new(rows, 1)?);
        let outputs = RowOutputs {
            scores: scores.view(),
            residuals: residuals.view(),
            observed: observed.values(),
        };
        let cells = Standardised { sample: Sample::new(&table), transforms: &transforms };
        runner.run(work(&table, loadings.ncols().pow(2)), |context| {
            missing::score_rows(context, cells, loadings, rule, outputs)
        })?;
        Ok(list!(
            scores = scores.into_matrix(data.fields.or_null("row_names"), numbered("PC", kept))?,
            residual_ss = match every_k {
                true => residuals.into_matrix(Robj::default(), Robj::default())?,
                false => residuals.into_vector(),
            },
            observed = observed.into_vector()
        ))
    })
}

// The `rows` of the gaps, column after column, their `counts` by column, and their `values` when the
// model's loadings are multiplied by these coefficients.
#[extendr]
fn engine_fill_gaps(table: List, coefficients: Robj, model: List, session: List) -> Robj {
    respond(|| {
        let (data, model, coefficients) =
            (Data::new(&table)?, Fields::new(&model), matrix(&coefficients)?);
        let (table, (transforms, loadings)) = (data.table()?, model_of(&model)?);
        let filled = Runner::new(&session).run(work(&table, 0), |context| {
            let gaps: f64 = Census::of(context, Sample::new(&table))?.by_column.iter().sum();
            memory::reserve(context, 6.0 * gaps)?;
            missing::fill_gaps(context, &table, &transforms, coefficients, loadings)
        })?;
        let counts: Vec<f64> = filled.iter().map(|column| column.rows.len() as f64).collect();
        let total = counts.iter().sum::<f64>() as usize;
        let (mut rows, mut values) = (Output::new(total, 1)?, Output::new(total, 1)?);
        let gaps = filled.iter().flat_map(|column| column.rows.iter().zip(&column.values));
        for (targets, (&row, &value)) in rows.values().iter_mut().zip(values.values()).zip(gaps) {
            (*targets.0, *targets.1) = (row as f64 + 1.0, value);
        }
        Ok(list!(
            rows = rows.into_vector(),
            values = values.into_vector(),
            counts = vector(&counts)?
        ))
    })
}

extendr_module! {
    mod missing;
    fn engine_count_gaps;
    fn engine_fit_incomplete;
    fn engine_project_incomplete;
    fn engine_fill_gaps;
}
