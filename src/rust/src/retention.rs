//! Entry points for choosing a number of components, and for rotating them.

use extendr_api::prelude::*;
use ferropca_core::retention::{cross_validation, pairs, partial_correlations, permutation};
use ferropca_core::rotation::varimax;

use crate::arguments::{matrix, Fields};
use crate::failure::respond;
use crate::fit::preprocessing;
use crate::results::{plain_matrix, vector};
use crate::runner::Runner;
use crate::table::{work, Data};

// The leading standard deviations of the scaled data, and then of each permutation.
#[extendr]
fn engine_permuted_sdev(table: List, plan: List, session: List) -> Robj {
    respond(|| {
        let (data, fields) = (Data::new(&table)?, Fields::new(&plan));
        let table = data.table()?;
        let plan = permutation::Permutations {
            replicates: fields.required_number("replicates")? as usize,
            components: fields.required_number("k")? as usize,
            seed: fields.required_number("seed")? as u64,
        };
        let each = work(&table, 4 * table.rows().min(table.columns())) + 1e4;
        let sample = data.sample(&table);
        let found = Runner::new(&session).run(each * plan.replicates as f64, |context| {
            permutation::permuted_sdev(context, sample, plan)
        })?;
        vector(&found.concat())
    })
}

#[extendr]
fn engine_prediction_errors(table: List, plan: List, session: List) -> Robj {
    respond(|| {
        let (data, fields) = (Data::new(&table)?, Fields::new(&plan));
        let table = data.table()?;
        let plan = cross_validation::HoldOut {
            preprocessing: preprocessing(&fields)?,
            unit: fields.required_number("unit")?,
            folds: fields.required_number("folds")? as usize,
            held_out: fields.required_number("held_out")? as usize,
            components: fields.required_number("k")? as usize,
            seed: fields.required_number("seed")? as u64,
        };
        let (each, sample) =
            (work(&table, 4 * table.rows().min(table.columns())), data.sample(&table));
        vector(&Runner::new(&session).run(each * plan.held_out as f64, |context| {
            cross_validation::prediction_errors(context, sample, plan)
        })?)
    })
}

// The mean square and fourth power after removing no component, then after one, and so on.
#[extendr]
fn engine_partial_correlations(coordinates: Robj, most: i32, session: List) -> Robj {
    respond(|| {
        let coordinates = matrix(&coordinates)?;
        let work = (coordinates.nrows() as f64).powi(2)
            * (coordinates.ncols() as f64 + 10.0 * most as f64);
        let found = Runner::new(&session).run(work, |context| {
            partial_correlations::mean_powers(context, coordinates, most as usize)
        })?;
        vector(found.as_flattened())
    })
}

#[extendr]
fn engine_effective_rows(table: List, session: List) -> Robj {
    respond(|| {
        let data = Data::new(&table)?;
        let table = data.table()?;
        let sample = data.sample(&table);
        let rows = Runner::new(&session)
            .run(work(&table, 0), |context| pairs::effective_rows(context, sample))?;
        vector(&[rows])
    })
}

// The rotation matrix, and whether it converged.
#[extendr]
fn engine_varimax(loadings: Robj, restarts: bool, session: List) -> Robj {
    respond(|| {
        let loadings = matrix(&loadings)?;
        let each = if restarts { 1e4 } else { 250.0 };
        let work = each * loadings.nrows() as f64 * (loadings.ncols() as f64).powi(2);
        let found =
            Runner::new(&session).run(work, |context| varimax(context, loadings, restarts))?;
        Ok(list!(rotation = plain_matrix(&found.rotation)?, converged = found.converged))
    })
}

extendr_module! {
    mod retention;
    fn engine_effective_rows;
    fn engine_varimax;
    fn engine_partial_correlations;
    fn engine_permuted_sdev;
    fn engine_prediction_errors;
}
