//! Entry points that make, merge and fit the summaries that `R/stream-moments.R` describes.

use extendr_api::prelude::*;
use ferropca_core::linalg::Whole;
use ferropca_core::memory;
use ferropca_core::stream::{fit_moments, summarise_batches, Encoding, Moments, Rules, Tally};

use self::summary::{read_moments, read_tally, write_tally};
use crate::arguments::{positions, Fields};
use crate::failure::{respond, Outcome};
use crate::fit::{fit_result, request};
use crate::results::{numbered, Output};
use crate::runner::Runner;
use crate::table::{work, Data};

mod arrow;
mod summary;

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

// `options` holds the `weights` of the rows, and the `indices`: columns that may only count them.
#[extendr]
fn engine_moments(table: List, options: List, session: List) -> Robj {
    respond(|| {
        let (data, options, runner) =
            (Data::new(&table)?, Fields::new(&options), Runner::new(&session));
        let (table, weights, indices) =
            (data.table()?, options.doubles("weights")?, positions(options.get("indices")?)?);
        reserve(&runner, table.rows() as f64, table.columns(), 0.0)?;
        write_tally(runner.run(work(&table, table.columns()), |context| {
            Tally::of(context, &table, weights, &indices)
        })?)
    })
}

// The `formats` of a schema's fields, which are `numeric` as stored, and which are `extensions`.
#[extendr]
fn engine_arrow_fields(export: Robj, _session: List) -> Robj {
    respond(|| {
        let (formats, extensions) = arrow::describe(&export)?;
        let numeric: Vec<bool> =
            formats.iter().map(|format| Encoding::from_format(format).is_some()).collect();
        Ok(list!(formats = formats, numeric = numeric, extensions = extensions))
    })
}

// `options` holds `indices`, `na_codes` and the number of `variables`. Weights are the next column.
#[extendr]
fn engine_arrow_moments(export: Robj, options: List, session: List) -> Robj {
    respond(|| {
        let (imported, options) = (arrow::Imported::new(&export)?, Fields::new(&options));
        let rules = Rules {
            variables: options.count("variables").unwrap_or_default(),
            indices: &positions(options.get("indices")?)?,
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
        let parts = summaries.values().map(|summary| read_tally(&summary.try_into()?));
        let parts = parts.collect::<Outcome<Vec<_>>>()?;
        let tally = runner.run(4.0 * height * columns * height.min(columns), |context| {
            context.begin("Merging the summaries", parts.len());
            Tally::merge_all(context, parts)
        })?;
        write_tally(tally)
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
