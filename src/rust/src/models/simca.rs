//! The entry point that validates a class of SIMCA.

use extendr_api::prelude::*;
use ferropca_core::models::simca;

use crate::arguments::Fields;
use crate::failure::respond;
use crate::fit::request;
use crate::results::vector;
use crate::runner::Runner;
use crate::table::{work, Data};

// The `t2` and `q` of each row, from the components of all the others.
#[extendr]
fn engine_leave_one_out(table: List, options: List, session: List) -> Robj {
    respond(|| {
        let (data, options) = (Data::new(&table)?, Fields::new(&options));
        let (table, request) = (data.table()?, request(&options)?);
        let work = table.rows() as f64 * work(&table, table.columns());
        let found = Runner::new(&session)
            .run(work, |context| simca::leave_one_out(context, &table, request))?;
        let part = |j: usize| vector(&found.iter().map(|pair| pair[j]).collect::<Vec<_>>());
        Ok(list!(t2 = part(0)?, q = part(1)?))
    })
}

extendr_module! {
    mod simca;
    fn engine_leave_one_out;
}
