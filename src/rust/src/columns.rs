//! Single passes over a matrix or table, which would each take R several, and a copy for each.

use extendr_api::prelude::*;
use ferropca_core::data;
use ferropca_core::fit::symmetry::{self, Flaw};
use ferropca_core::fit::{sign_of, SignRule};
use ferropca_core::linalg::vector::update;
use ferropca_core::linalg::{column, column_mut, ReborrowMut};

use crate::arguments::{doubles, matrix};
use crate::failure::{respond, Failure};
use crate::results::{vector, Output};
use crate::runner::Runner;
use crate::table::{work, Data};

#[extendr]
fn engine_column_means(table: List, session: List) -> Robj {
    respond(|| {
        let data = Data::new(&table)?;
        let table = data.table()?;
        let sample = data.sample(&table);
        let summaries = Runner::new(&session)
            .run(work(&table, 0) / 8.0, |context| data::summarise(context, sample))?;
        vector(&summaries.iter().map(|summary| summary.mean).collect::<Vec<_>>())
    })
}

// For each column in turn: the weight of its cells, their mean, what rounding lost of that, and the
// root of their sum of squares about it. That root is NaN if any of them is not finite.
#[extendr]
fn engine_column_summaries(table: List, session: List) -> Robj {
    respond(|| {
        let runner = Runner::new(&session);
        let data = Data::in_passes(&table, &runner)?;
        let table = data.table()?;
        let sample = data.sample(&table);
        let summaries = runner.run(work(&table, 0) / 8.0, |context| {
            context.begin("Reading the columns", table.columns());
            sample.passes().summarise(context, sample)
        })?;
        let cells = summaries.iter().flat_map(|s| [s.weight, s.mean, s.remainder, s.spread]);
        vector(&cells.collect::<Vec<_>>())
    })
}

// The positions of the `rows` and `columns` that have no value.
#[extendr]
fn engine_empty_lines(table: List, session: List) -> Robj {
    respond(|| {
        let data = Data::blockwise(&table)?;
        let table = data.table()?;
        let found = Runner::new(&session).run(0.0, |context| data::empty_lines(context, &table))?;
        let from_one = |at: Vec<usize>| at.into_iter().map(|at| at as i32 + 1).collect::<Vec<_>>();
        Ok(list!(rows = from_one(found.rows), columns = from_one(found.columns)))
    })
}

// The cells of the first columns, one for each of the `factors`, times those.
#[extendr]
fn engine_scale_columns(values: Robj, factors: Robj, _session: List) -> Robj {
    respond(|| {
        let (values, factors) = (matrix(&values)?, doubles(&factors)?);
        let mut output = Output::new(values.nrows(), factors.len())?;
        let mut target = output.view();
        for (j, &factor) in factors.iter().enumerate() {
            update(column_mut(target.rb_mut(), j), column(values, j), |_, value| value * factor);
        }
        Ok(output.into_vector())
    })
}

// What the sign rule multiplies each column by.
#[extendr]
fn engine_signs(loadings: Robj, _session: List) -> Robj {
    respond(|| {
        let loadings = matrix(&loadings)?;
        let sign = |j| sign_of(column(loadings, j), SignRule::Largest);
        vector(&(0..loadings.ncols()).map(sign).collect::<Vec<_>>())
    })
}

// The cells of a covariance matrix, made exactly symmetric.
#[extendr]
fn engine_symmetrise(values: Robj, _session: List) -> Robj {
    respond(|| {
        let values = matrix(&values)?;
        let mut output = Output::new(values.nrows(), values.ncols())?;
        symmetry::symmetrise(values, output.view()).map_err(|(flaw, row, column)| {
            let kind = match flaw {
                Flaw::NonFinite => "non_finite_entry",
                Flaw::NegativeVariance => "negative_variance",
                Flaw::Asymmetric => "asymmetric",
            };
            Failure::new(kind).positions("cell", &[row, column])
        })?;
        Ok(output.into_vector())
    })
}

extendr_module! {
    mod columns;
    fn engine_column_means;
    fn engine_column_summaries;
    fn engine_empty_lines;
    fn engine_scale_columns;
    fn engine_signs;
    fn engine_symmetrise;
}
