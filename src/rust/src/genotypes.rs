//! Entry points for genotypes.

use extendr_api::prelude::*;
use ferropca_core::data::{
    check_dosages, Centering, Divisor, Genotypes, Preprocessing, Scaling, Standardisation,
};
use ferropca_core::memory;

use crate::arguments::{bytes, integers, positions, Fields};
use crate::failure::{respond, Failure, Outcome};
use crate::results::raw_vector;
use crate::runner::Runner;
use crate::table::{work, Data};

/// The genotypes that a table's fields describe, if its values are raw.
pub fn genotypes_of(fields: &Fields) -> Outcome<Option<Genotypes<'_>>> {
    let Some(codes) = fields.optional("values").map(bytes).transpose()?.flatten() else {
        return Ok(None);
    };
    let swapped = fields.optional("swapped").map(integers).transpose()?.unwrap_or_default();
    Ok(Some(Genotypes { codes, rows: fields.count("rows").unwrap_or(0), swapped }))
}

// Fails unless that many bytes fit in memory.
#[extendr]
fn engine_reserve_bytes(count: f64, _session: List) -> Robj {
    respond(|| Ok(memory::claim(count)?))
}

// The codes of some rows of a table of genotypes, in its selected columns.
#[extendr]
fn engine_copy_genotypes(table: List, rows: Robj, session: List) -> Robj {
    respond(|| {
        let (data, rows, runner) = (Data::new(&table)?, positions(&rows)?, Runner::new(&session));
        let genotypes = genotypes_of(&data.fields)?;
        let genotypes = genotypes.ok_or_else(|| Failure::internal("expected genotypes"))?;
        let table = data.table()?;
        let columns: Vec<usize> = (0..table.columns()).map(|j| table.position(j)).collect();
        let length = rows.len().div_ceil(4) * columns.len();
        raw_vector(length, |codes| {
            runner.run(400.0 * length as f64, |context| {
                genotypes.copy(context, &rows, &columns, codes)
            })
        })
    })
}

#[extendr]
fn engine_check_dosages(table: List, session: List) -> Robj {
    respond(|| {
        let data = Data::new(&table)?;
        let table = data.table()?;
        let sample = data.sample(&table);
        Runner::new(&session).run(work(&table, 0), |context| check_dosages(context, sample))
    })
}

// Fails with the columns that are constant.
#[extendr]
fn engine_check_varying(table: List, session: List) -> Robj {
    respond(|| {
        let data = Data::new(&table)?;
        let table = data.table()?;
        let sample = data.sample(&table);
        let (centering, scaling, divisor) = (Centering::Mean, Scaling::Unit, Divisor::Count);
        Runner::new(&session).run(work(&table, 0), |context| {
            Standardisation::of(context, sample, Preprocessing { centering, scaling, divisor })
                .map(drop)
        })
    })
}

extendr_module! {
    mod genotypes;
    fn engine_check_dosages;
    fn engine_check_varying;
    fn engine_copy_genotypes;
    fn engine_reserve_bytes;
}
