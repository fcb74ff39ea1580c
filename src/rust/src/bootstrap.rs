//! Entry points for the bootstrap.

use extendr_api::prelude::*;
use ferropca_core::bootstrap::{
    bootstrap, match_components, resample_weights, summarise_refits, Intervals, Refits, Resampling,
};
use ferropca_core::linalg::Matrix;

use crate::arguments::{matrix, Fields};
use crate::failure::{respond, Outcome};
use crate::fit::preprocessing;
use crate::results::vector;
use crate::runner::Runner;
use crate::table::{work, Data};

fn to_list(found: Intervals) -> Outcome<List> {
    let limits = |[lower, upper]: &[Matrix; 2]| -> Outcome<List> {
        Ok(list!(lower = vector(lower.as_slice())?, upper = vector(upper.as_slice())?))
    };
    Ok(list!(
        used = found.used as f64,
        loadings = limits(&found.loadings)?,
        shares = limits(&found.shares)?,
        agreement = vector(&found.agreement)?,
        displaced = vector(&found.displaced)?
    ))
}

#[extendr]
fn engine_bootstrap(
    table: List,
    options: List,
    loadings: Robj,
    scores: Robj,
    session: List,
) -> Robj {
    respond(|| {
        let (data, options) = (Data::new(&table)?, Fields::new(&options));
        let (table, loadings, scores) = (data.table()?, matrix(&loadings)?, matrix(&scores)?);
        let plan = Resampling {
            preprocessing: preprocessing(&options)?,
            times: options.required_number("times")? as usize,
            seed: options.required_number("seed")? as u64,
            tail: options.required_number("tail")?,
            correlations: options.flag("correlations"),
        };
        let each = work(&table, 4 * table.rows().min(table.columns())) + 1e5;
        let sample = data.sample(&table);
        to_list(Runner::new(&session).run(each * plan.times as f64, |context| {
            bootstrap(context, sample, plan, loadings, scores)
        })?)
    })
}

// The weights of the resample at this one-based `index`.
#[extendr]
fn engine_resample_weights(table: List, seed: i32, index: i32, _session: List) -> Robj {
    respond(|| {
        let data = Data::new(&table)?;
        let table = data.table()?;
        vector(&resample_weights(data.sample(&table), seed as u64, index as usize - 1))
    })
}

#[extendr]
fn engine_summarise_refits(refits: List, target: Robj, tail: f64, session: List) -> Robj {
    respond(|| {
        let (fields, target) = (Fields::new(&refits), matrix(&target)?);
        let refits = Refits {
            loadings: matrix(fields.get("loadings")?)?,
            values: matrix(fields.get("values")?)?,
            shares: matrix(fields.get("shares")?)?,
        };
        let work = 40.0 * refits.values.nrows() as f64 * refits.values.ncols() as f64;
        to_list(
            Runner::new(&session)
                .run(work, |context| summarise_refits(context, refits, target, tail))?,
        )
    })
}

// For each column of `target`, the one-based position of its match, and their cosine.
#[extendr]
fn engine_match_components(target: Robj, candidates: Robj, session: List) -> Robj {
    respond(|| {
        let (target, candidates) = (matrix(&target)?, matrix(&candidates)?);
        let found = Runner::new(&session).run(0.0, |context| {
            context.checkpoint().map(|()| match_components(context, target, candidates))
        })?;
        let positions: Vec<f64> = found.iter().map(|one| one.position as f64 + 1.0).collect();
        let cosines: Vec<f64> = found.iter().map(|one| one.cosine).collect();
        Ok(list!(positions = vector(&positions)?, cosines = vector(&cosines)?))
    })
}

extendr_module! {
    mod bootstrap;
    fn engine_bootstrap;
    fn engine_match_components;
    fn engine_resample_weights;
    fn engine_summarise_refits;
}
