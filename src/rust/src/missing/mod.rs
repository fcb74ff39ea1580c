//! Entry points for data with gaps.

use extendr_api::prelude::*;
use ferropca_core::fit::missing::Census;

use crate::failure::respond;
use crate::results::vector;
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

extendr_module! {
    mod missing;
    fn engine_count_gaps;
}
