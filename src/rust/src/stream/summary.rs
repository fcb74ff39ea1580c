//! A tally as the R list that `R/stream-moments.R` describes, and back.

use extendr_api::prelude::*;
use ferropca_core::linalg::{to_matrix, view, Whole};
use ferropca_core::stream::{ColumnLedger, Ledger, Moments, Tally};

use crate::arguments::{doubles, matrix, Fields};
use crate::failure::{Failure, Outcome};
use crate::results::{vector, Output};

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

ledger_rows!(gaps, first_gap, lone, opening, closing, longest, low, high, checksum);

fn number(fields: &Fields, name: &str) -> Outcome<f64> {
    fields.number(name).ok_or_else(|| Failure::internal("expected a number"))
}

pub fn read_moments(summary: &List) -> Outcome<Moments> {
    let fields = Fields::new(summary);
    Ok(Moments {
        rows: number(&fields, "n")?,
        weight: number(&fields, "weight")?,
        concentration: number(&fields, "concentration")?,
        dispersion: number(&fields, "dispersion")?,
        means: doubles(fields.get("means")?)?.to_vec(),
        remainders: doubles(fields.get("remainders")?)?.to_vec(),
        factor: to_matrix(matrix(fields.get("factor")?)?),
    })
}

pub fn read_tally(summary: &List) -> Outcome<Tally> {
    let fields = Fields::new(summary);
    let columns = doubles(fields.get("ledger")?)?.chunks(LEDGER_ROWS.len()).map(read_column);
    let ledger = Ledger {
        rows: number(&fields, "rows")?,
        counted: number(&fields, "counted")?,
        blank: number(&fields, "blank")?,
        columns: columns.collect::<Outcome<_>>()?,
    };
    Ok(Tally { moments: read_moments(summary)?, ledger })
}

pub fn write_tally(Tally { moments, ledger }: Tally) -> Outcome<List> {
    let factor = Output::copy_of(moments.factor.whole())?;
    let cells: Vec<f64> = ledger.columns.iter().flat_map(write_column).collect();
    let columns = Output::copy_of(view(&cells, LEDGER_ROWS.len(), ledger.columns.len()))?;
    Ok(list!(
        n = moments.rows,
        weight = moments.weight,
        concentration = moments.concentration,
        dispersion = moments.dispersion,
        means = vector(&moments.means)?,
        remainders = vector(&moments.remainders)?,
        factor = factor.into_matrix(Robj::default(), Robj::default())?,
        rows = ledger.rows,
        counted = ledger.counted,
        blank = ledger.blank,
        ledger = columns.into_matrix(Strings::from_values(LEDGER_ROWS).into(), Robj::default())?
    ))
}
