//! Entry points for data with gaps. A `rule` is a list that holds one of `noise_shares`, `sdev` and
//! `overlaps`, as the variants of [`Rule`] do.

use extendr_api::prelude::*;
use ferropca_core::data::{self, Gaps, Sample, Standardised, Transform};
use ferropca_core::fit::missing::{self, Census, IncompleteFit, Method, RowOutputs, Rule};
use ferropca_core::fit::{Solver, Summary};
use ferropca_core::linalg::{to_matrix, View, Whole};
use ferropca_core::{memory, Context};

use crate::arguments::{doubles, matrix, Fields};
use crate::failure::{respond, Outcome};
use crate::fit::{fit_result, request};
use crate::results::{numbered, vector, Output};
use crate::rows::model_of;
use crate::runner::Runner;
use crate::table::{work, Data};

// The gaps in each row, and in each column among the rows of positive weight.
#[extendr]
fn engine_count_gaps(table: List, session: List) -> Robj {
    respond(|| {
        let data = Data::new(&table)?;
        let table = data.table()?;
        let sample = data.sample(&table);
        let census =
            Runner::new(&session).run(work(&table, 0), |context| Census::of(context, sample))?;
        Ok(list!(by_row = vector(&census.by_row)?, by_column = vector(&census.by_column)?))
    })
}

fn read_rule(rule: &Fields) -> Outcome<Rule> {
    Ok(if let Some(shares) = rule.doubles("noise_shares")? {
        Rule::Conditional { noise_shares: shares.to_vec() }
    } else if let Some(sdev) = rule.doubles("sdev")? {
        Rule::Saturated { sdev: sdev.to_vec() }
    } else {
        Rule::Sequential { overlaps: to_matrix(matrix(rule.get("overlaps")?)?) }
    })
}

fn write_rule(rule: &Rule) -> Outcome<List> {
    Ok(match rule {
        Rule::Conditional { noise_shares } => list!(noise_shares = vector(noise_shares)?),
        Rule::Saturated { sdev } => list!(sdev = vector(sdev)?),
        Rule::Sequential { overlaps } => {
            let overlaps = Output::copy_of(overlaps.whole())?;
            list!(overlaps = overlaps.into_matrix(Robj::default(), Robj::default())?)
        }
    })
}

/// The `scores`, `residual_ss` and `observed` cells that `score` writes, and what it returns.
fn scored_rows<T: Send>(
    runner: &Runner,
    data: &Data,
    loadings: View,
    kept: usize,
    score: impl FnOnce(Context, RowOutputs) -> ferropca_core::Result<T> + Send,
) -> Outcome<(List, T)> {
    let table = data.table()?;
    let rows = table.rows();
    runner.run(0.0, |context| memory::reserve(context, rows as f64 * (kept as f64 + 2.0)))?;
    let mut scores = Output::new(rows, kept)?;
    let (mut residuals, mut observed) = (Output::new(rows, 1)?, Output::new(rows, 1)?);
    let outputs = RowOutputs {
        scores: scores.view(),
        residuals: residuals.values(),
        observed: observed.values(),
    };
    let work = work(&table, loadings.ncols().pow(2));
    let result = runner.run(work, |context| score(context, outputs))?;
    let scored = list!(
        scores = scores.into_matrix(data.fields.or_null("row_names"), numbered("PC", kept))?,
        residual_ss = residuals.into_vector(),
        observed = observed.into_vector()
    );
    Ok((scored, result))
}

// A NIPALS or EM fit: `found` as for any fit but without scores, and the `rows` as they are scored.
// `squares_left` is the observed sum of squares that is left after none, one and so on components.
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
        let IncompleteFit { standardisation, sdev, loadings, rule, passes } = runner
            .run(f64::MAX, |context| {
                missing::fit_incomplete(context, sample, method, k, &request)
            })?;
        let (transforms, loadings) = (standardisation.reported(), loadings.whole());
        let (rows, left) =
            scored_rows(&runner, &data, loadings, sdev.len(), |context, outputs| {
                let data = Standardised { sample, transforms: &transforms };
                missing::score_rows(context, data, loadings, &rule, true, outputs)
            })?;
        let names = data.fields.or_null("names");
        let rotation =
            Output::copy_of(loadings)?.into_matrix(names.clone(), numbered("PC", sdev.len()))?;
        let components = sample.counted_rows().min(table.columns());
        let summary = Summary { sdev, components, standardisation, solver: Solver::Exact };
        Ok(list!(
            found = fit_result(&summary, names, rotation, Robj::default(), Robj::default())?,
            rows = rows,
            rule = write_rule(&rule)?,
            squares_left = vector(&left)?,
            passes = passes as f64
        ))
    })
}

// As `engine_project()`, for rows with gaps. They are scored by the `rule`, or filled with its `means`.
#[extendr]
fn engine_project_incomplete(table: List, model: List, rule: List, session: List) -> Robj {
    respond(|| {
        let (data, model, rule) = (Data::new(&table)?, Fields::new(&model), Fields::new(&rule));
        let (table, (mut transforms, leading)) = (data.table()?, model_of(&model)?);
        let (runner, loadings) = (Runner::new(&session), matrix(model.get("rotation")?)?);
        let (sample, kept) = (Sample::new(&table), leading.ncols());
        let Some(means) = rule.optional("means") else {
            let rule = read_rule(&rule)?;
            let rows = Standardised { sample, transforms: &transforms };
            let scored = scored_rows(&runner, &data, loadings, kept, |context, outputs| {
                missing::score_rows(context, rows, loadings, &rule, false, outputs)
            });
            return Ok(scored?.0);
        };
        for (map, &fill) in transforms.iter_mut().zip(doubles(means)?) {
            *map = Transform { fill, ..*map };
        }
        let sample = Sample { gaps: Gaps::FillWithMean, ..sample };
        let scored = scored_rows(&runner, &data, leading, kept, |context, outputs| {
            let gaps = Census::of(context, sample)?.by_row;
            for (observed, gaps) in outputs.observed.iter_mut().zip(gaps) {
                *observed = table.columns() as f64 - gaps;
            }
            let rows = Standardised { sample, transforms: &transforms };
            data::project(context, rows, leading, outputs.scores, Some(outputs.residuals))
        });
        Ok(scored?.0)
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
