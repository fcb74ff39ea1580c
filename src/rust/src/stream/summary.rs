//! A tally as the R list that `R/stream-moments.R` describes, and back.

use extendr_api::prelude::*;
use ferropca_core::linalg::{to_matrix, view};
use ferropca_core::stream::{ColumnLedger, Ledger, Moments, Tally};

use crate::arguments::{doubles, matrix, Fields};
use crate::failure::{Failure, Outcome};
use crate::results::{plain_matrix, vector, Output};

/// The ledger is a matrix with a row for each of these fields, and a last one that R only reads.
macro_rules! ledger_rows {
    ($($field:ident),*) => {
        const LEDGER_ROWS: &[&str] = &[$(stringify!($field),)* "consecutive"];

        fn write_column(column: &ColumnLedger) -> [f64; LEDGER_ROWS.len()] {
            [$(column.$field,)* f64::from(column.is_consecutive())]
        }

        fn read_column(values: &[f64]) -> Outcome<ColumnLedger> {
            match *values {
                [$($field,)* _] => Ok(ColumnLedger { $($field),* }),
                _ => Err(Failure::internal("expected a ledger")),
            }
        }
    };
}

ledger_rows!(gaps, first_gap, lone, low, high, checksum);

pub fn read_moments(summary: &List) -> Outcome<Moments> {
    let fields = Fields::new(summary);
    Ok(Moments {
        rows: fields.required_number("n")?,
        weight: fields.required_number("weight")?,
        concentration: fields.required_number("concentration")?,
        dispersion: fields.required_number("dispersion")?,
        means: doubles(fields.get("means")?)?.to_vec(),
        remainders: doubles(fields.get("remainders")?)?.to_vec(),
        factor: to_matrix(matrix(fields.get("factor")?)?),
    })
}

pub fn read_tally(summary: &List) -> Outcome<Tally> {
    let fields = Fields::new(summary);
    let columns = doubles(fields.get("ledger")?)?.chunks(LEDGER_ROWS.len()).map(read_column);
    let ledger = Ledger {
        rows: fields.required_number("rows")?,
        counted: fields.required_number("counted")?,
        blank: fields.required_number("blank")?,
        columns: columns.collect::<Outcome<_>>()?,
    };
    Ok(Tally { moments: read_moments(summary)?, ledger })
}

pub fn write_tally(Tally { moments, ledger }: Tally) -> Outcome<List> {
    let cells: Vec<f64> = ledger.columns.iter().flat_map(write_column).collect();
    let columns = Output::copy_of(view(&cells, LEDGER_ROWS.len(), ledger.columns.len()))?;
    Ok(list!(
        n = moments.rows,
        weight = moments.weight,
        concentration = moments.concentration,
        dispersion = moments.dispersion,
        means = vector(&moments.means)?,
        remainders = vector(&moments.remainders)?,
        factor = plain_matrix(&moments.factor)?,
        rows = ledger.rows,
        counted = ledger.counted,
        blank = ledger.blank,
        ledger = columns.into_matrix(Strings::from_values(LEDGER_ROWS).into(), Robj::default())?
    ))
}
