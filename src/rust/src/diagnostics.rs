//! Entry points that read a fit. Their `rows` hold `scores`, and may hold `residual_ss` and `weights`.

use extendr_api::prelude::*;
use ferropca_core::data::{Sample, Standardised};
use ferropca_core::diagnostics::distances::{self, Curve, Residuals, RowDistances, Scored};
use ferropca_core::diagnostics::groups::describe_groups;
use ferropca_core::diagnostics::tables::{self, RowTable};
use ferropca_core::linalg::View;
use ferropca_core::memory;

use crate::arguments::{doubles, integers, matrix, Fields};
use crate::failure::{respond, Outcome};
use crate::results::{vector, Output};
use crate::rows::model_of;
use crate::runner::Runner;
use crate::table::{work, Data};

fn scored(rows: &Fields) -> Outcome<Scored<'_>> {
    Ok(Scored { scores: matrix(rows.get("scores")?)?, residuals: rows.doubles("residual_ss")? })
}

/// Roughly the operations in a few passes over the scores.
fn passes_over(scores: View) -> f64 {
    20.0 * scores.nrows() as f64 * scores.ncols() as f64
}

/// Columns of a long table. R adds labels to them, which take about as much room again.
fn long_columns<const N: usize>(runner: &Runner, length: usize) -> Outcome<[Output; N]> {
    runner.run(0.0, |context| memory::reserve(context, 2.0 * N as f64 * length as f64))?;
    let columns: Outcome<Vec<_>> = (0..N).map(|_| Output::new(length, 1)).collect();
    Ok(columns?.try_into().unwrap_or_else(|_| unreachable!("there are N columns")))
}

// T2 and Q on `k` components and, if asked, the `mahalanobis` distance on all that `sdev` has.
#[extendr]
fn engine_distances(rows: List, sdev: Robj, k: i32, mahalanobis: bool, session: List) -> Robj {
    respond(|| {
        let (rows, runner) = (Fields::new(&rows), Runner::new(&session));
        let (rows, sdev) = (scored(&rows)?, doubles(&sdev)?);
        let [mut t2, mut q] = long_columns(&runner, rows.scores.nrows())?;
        let mut all = mahalanobis.then(|| Output::new(rows.scores.nrows(), 1)).transpose()?;
        let mahalanobis = all.as_mut().map(Output::values);
        let out = RowDistances { t2: t2.values(), q: q.values(), mahalanobis };
        runner.run(passes_over(rows.scores), |context| {
            distances::distances(context, rows, sdev, k as usize, out)
        })?;
        Ok(list!(
            t2 = t2.into_vector(),
            q = q.into_vector(),
            mahalanobis = all.map(Output::into_vector).unwrap_or_default()
        ))
    })
}

// Each row's least over `columns` of `values`, which may have a `table` of a function to take them
// through, at even steps of the logarithm between its `ends`.
#[extendr]
fn engine_least_of_curves(columns: List, session: List) -> Robj {
    respond(|| {
        let runner = Runner::new(&session);
        let lists = columns.values().filter_map(|column| column.as_list());
        let fields: Vec<_> = lists.map(|column| Fields::new(&column)).collect();
        let mut columns = Vec::new();
        for column in &fields {
            let curve = column.doubles("table")?.zip(column.doubles("ends")?);
            let curve = curve.map(|(table, ends)| Curve::new(table, ends[0], ends[1]));
            columns.push((doubles(column.get("values")?)?, curve));
        }
        let [mut found] = long_columns(&runner, columns[0].0.len())?;
        let target = found.values();
        runner.run(200.0 * target.len() as f64, |context| {
            distances::least_of_curves(context, &columns, target)
        })?;
        Ok(found.into_vector())
    })
}

// The mean and standard deviation of `residuals$q`.
#[extendr]
fn engine_residual_moments(residuals: List, _session: List) -> Robj {
    respond(|| {
        let fields = Fields::new(&residuals);
        let residuals = Residuals {
            q: doubles(fields.get("q")?)?,
            weights: fields.doubles("weights")?,
            shrinkage: fields.doubles("shrinkage")?,
            coverage: fields.doubles("coverage")?,
        };
        let (mean, sd) = residuals.moments();
        Ok(list!(mean = mean, sd = sd))
    })
}

#[extendr]
fn engine_explain(table: List, scores: Robj, model: List, session: List) -> Robj {
    respond(|| {
        let (data, model, runner) =
            (Data::new(&table)?, Fields::new(&model), Runner::new(&session));
        let (table, (transforms, loadings)) = (data.table()?, model_of(&model)?);
        let components = (matrix(&scores)?, loadings, doubles(model.get("sdev")?)?);
        let [mut t2, mut q] = long_columns(&runner, table.rows() * table.columns())?;
        let rows = Standardised { sample: Sample::new(&table), transforms: &transforms };
        let parts = (t2.values(), q.values());
        runner.run(work(&table, 2 * loadings.ncols()), |context| {
            distances::explain(context, rows, components, parts)
        })?;
        Ok(list!(t2 = t2.into_vector(), q = q.into_vector()))
    })
}

#[extendr]
fn engine_describe_rows(rows: List, k: i32, session: List) -> Robj {
    respond(|| {
        let (fields, runner) = (Fields::new(&rows), Runner::new(&session));
        let (rows, weights) = (scored(&fields)?, fields.doubles("weights")?);
        let [mut score, mut cos2, mut contribution] =
            long_columns(&runner, rows.scores.nrows() * k as usize)?;
        let table = RowTable {
            score: score.values(),
            cos2: cos2.values(),
            contribution: contribution.values(),
        };
        let undefined = f64::na();
        runner.run(passes_over(rows.scores), |context| {
            tables::describe_rows(context, rows, weights, undefined, table)
        })?;
        Ok(list!(
            score = score.into_vector(),
            cos2 = cos2.into_vector(),
            contribution = contribution.into_vector()
        ))
    })
}

// The columns of the long table of variables, on the components that `sdev` has.
#[extendr]
fn engine_describe_variables(loadings: Robj, sdev: Robj, spreads: Robj, session: List) -> Robj {
    respond(|| {
        let (loadings, sdev, spreads) = (matrix(&loadings)?, doubles(&sdev)?, doubles(&spreads)?);
        let mut columns = long_columns(&Runner::new(&session), loadings.nrows() * sdev.len())?;
        let table = columns.each_mut().map(Output::values);
        tables::describe_variables(loadings, sdev, spreads, f64::na(), table);
        let names = ["loading", "coordinate", "correlation", "cos2", "contribution"];
        Ok(List::from_names_and_values(names, columns.map(Output::into_vector))?)
    })
}

// The `sds` of a table's columns, and their `correlations` with `k` components, a column after another.
#[extendr]
fn engine_correlate(table: List, rows: List, k: i32, session: List) -> Robj {
    respond(|| {
        let (data, rows) = (Data::new(&table)?, Fields::new(&rows));
        let (table, weights) = (data.table()?, rows.doubles("weights")?);
        let scores = scored(&rows)?.scores.subcols(0, k as usize);
        let work = passes_over(scores) * table.columns() as f64;
        let found = Runner::new(&session)
            .run(work, |context| tables::correlate(context, &table, scores, weights))?;
        let sds: Vec<f64> = found.iter().map(|variable| variable.sd).collect();
        let values: Vec<f64> = found.into_iter().flat_map(|variable| variable.values).collect();
        Ok(list!(sds = vector(&sds)?, correlations = vector(&values)?))
    })
}

// `groups` are the codes of a factor that has `count` levels.
#[extendr]
fn engine_describe_groups(rows: List, groups: Robj, count: i32, k: i32, session: List) -> Robj {
    respond(|| {
        let (rows, codes) = (Fields::new(&rows), integers(&groups)?);
        let (scores, weights) =
            (scored(&rows)?.scores.subcols(0, k as usize), rows.doubles("weights")?);
        let found = Runner::new(&session).run(passes_over(scores), |context| {
            memory::reserve(context, 10.0 * count as f64 * k as f64 + 3.0 * codes.len() as f64)?;
            describe_groups(context, scores, weights, codes, count as usize)
        })?;
        Ok(list!(
            sizes = vector(&found.sizes)?,
            centroids = vector(found.centroids.as_slice())?,
            v_tests = vector(found.v_tests.as_slice())?
        ))
    })
}

extendr_module! {
    mod diagnostics;
    fn engine_correlate;
    fn engine_describe_groups;
    fn engine_describe_rows;
    fn engine_describe_variables;
    fn engine_distances;
    fn engine_explain;
    fn engine_least_of_curves;
    fn engine_residual_moments;
}
