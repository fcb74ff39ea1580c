//! Entry points that make, merge and fit the summaries that `R/pca-moments.R` describes.

use extendr_api::prelude::*;
use ferropca_core::linalg::{to_matrix, Whole};
use ferropca_core::memory;
use ferropca_core::stream::{
    fit_moments, summarise_batches, summarise_rows, Encoding, Moments, Rules, Tally,
};

use crate::arguments::{doubles, matrix, Fields};
use crate::failure::{respond, Failure, Outcome};
use crate::fit::{fit_result, request};
use crate::results::{numbered, vector, Output};
use crate::runner::Runner;
use crate::table::{work, Data};

mod arrow;

fn read_moments(summary: &List) -> Outcome<Moments> {
    let fields = Fields::new(summary);
    let number = |name| fields.number(name).ok_or_else(|| Failure::internal("expected a number"));
    Ok(Moments {
        rows: number("n")?,
        weight: number("weight")?,
        concentration: number("concentration")?,
        dispersion: number("dispersion")?,
        means: doubles(fields.get("means")?)?.to_vec(),
        remainders: doubles(fields.get("remainders")?)?.to_vec(),
        factor: to_matrix(matrix(fields.get("factor")?)?),
    })
}

fn write_tally(Tally { moments, omitted }: Tally) -> Outcome<List> {
    let factor = Output::copy_of(moments.factor.whole())?;
    Ok(list!(
        n = moments.rows,
        weight = moments.weight,
        concentration = moments.concentration,
        dispersion = moments.dispersion,
        means = vector(&moments.means)?,
        remainders = vector(&moments.remainders)?,
        factor = factor.into_matrix(Robj::default(), Robj::default())?,
        omitted = vector(&[omitted.rows, omitted.cells])?
    ))
}

/// Fails unless there is room to work on summaries of that size, and `held` more doubles.
fn reserve(runner: &Runner, rows: f64, columns: usize, held: f64) -> Outcome<()> {
    let needed = Moments::doubles_needed(rows, columns) + held;
    runner.run(0.0, |context| memory::reserve(context, needed))
}

// Fails unless a stream of that many columns can be summarised, `rows` at a time.
#[extendr]
fn engine_reserve_moments(columns: f64, rows: f64, session: List) -> Robj {
    respond(|| reserve(&Runner::new(&session), columns, columns as usize, rows * columns))
}

// `options` holds `omit`, and the `weights` of the rows.
#[extendr]
fn engine_moments(table: List, options: List, session: List) -> Robj {
    respond(|| {
        let (data, options, runner) =
            (Data::new(&table)?, Fields::new(&options), Runner::new(&session));
        let (table, weights, omit) =
            (data.table()?, options.doubles("weights")?, options.flag("omit"));
        reserve(&runner, table.rows() as f64, table.columns(), 0.0)?;
        write_tally(runner.run(work(&table, table.columns()), |context| {
            summarise_rows(context, &table, weights, omit)
        })?)
    })
}

// The `formats` of a schema's fields, and which of them are `numeric`.
#[extendr]
fn engine_arrow_fields(export: Robj, _session: List) -> Robj {
    respond(|| {
        let formats = arrow::formats(&export)?;
        let numeric: Vec<bool> =
            formats.iter().map(|format| Encoding::from_format(format).is_some()).collect();
        Ok(list!(formats = formats, numeric = numeric))
    })
}

// `options` holds `omit`, `na_codes` and the number of `variables`. Weights are the next column.
#[extendr]
fn engine_arrow_moments(export: Robj, options: List, session: List) -> Robj {
    respond(|| {
        let (imported, options) = (arrow::Imported::new(&export)?, Fields::new(&options));
        let rules = Rules {
            variables: options.count("variables").unwrap_or_default(),
            omit: options.flag("omit"),
            missing_codes: options.doubles("na_codes")?.unwrap_or_default(),
        };
        let batches = imported.batches();
        let rows: usize = batches.iter().map(|batch| batch.rows).sum();
        let work = rows as f64 * rules.variables as f64 * (rules.variables as f64 + 40.0);
        let runner = Runner::new(&session);
        write_tally(runner.run(work, |context| summarise_batches(context, &batches, rules))?)
    })
}

// Merges summaries that have the same columns in the same order.
#[extendr]
fn engine_merge_moments(summaries: List, columns: f64, height: f64, session: List) -> Robj {
    respond(|| {
        let runner = Runner::new(&session);
        reserve(&runner, height, columns as usize, height * columns)?;
        let parts = summaries.values().map(|summary| read_moments(&summary.try_into()?));
        let parts = parts.collect::<Outcome<Vec<_>>>()?;
        let moments = runner.run(4.0 * height * columns * height.min(columns), |context| {
            context.begin("Merging the summaries", parts.len());
            Moments::merge_all(context, parts)
        })?;
        write_tally(Tally { moments, omitted: Default::default() })
    })
}

#[extendr]
fn engine_fit_moments(summary: List, options: List, session: List) -> Robj {
    respond(|| {
        let (options, names) = (Fields::new(&options), Fields::new(&summary).or_null("names"));
        let (moments, request) = (read_moments(&summary)?, request(&options)?);
        let work = 20.0 * moments.factor.len() as f64 * moments.factor.nrows() as f64;
        let (found, loadings) =
            Runner::new(&session).run(work, |context| fit_moments(context, &moments, &request))?;
        let rotation = Output::copy_of(loadings.whole())?
            .into_matrix(names.clone(), numbered("PC", loadings.ncols()))?;
        fit_result(&found, names, rotation, Robj::default(), Robj::default())
    })
}

extendr_module! {
    mod stream;
    fn engine_arrow_fields;
    fn engine_arrow_moments;
    fn engine_fit_moments;
    fn engine_merge_moments;
    fn engine_moments;
    fn engine_reserve_moments;
}
