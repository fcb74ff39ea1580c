//! The engine's view of a table that `R/table.R` describes.

use extendr_api::prelude::*;
use ferropca_core::data::{Cells, Gaps, Sample, Sparse, Table, Values, Weights};
use ferropca_core::memory;

use crate::arguments::{doubles, integers, positions, values, values_of, Fields};
use crate::failure::{respond, Failure, Outcome};
use crate::results::Output;
use crate::sys;

/// An R table, with the row weights that were worked out for it.
pub struct Data {
    pub fields: Fields,
    weights: Option<Weights>,
}

impl Data {
    pub fn new(description: &List) -> Outcome<Self> {
        let data = Self::blockwise(description)?;
        memory::allow_for(data.fields.count("rows").unwrap_or(0), 0)?;
        Ok(data)
    }

    /// For a job that collects nothing for each row, and so can read a thin table that fills memory.
    pub fn blockwise(description: &List) -> Outcome<Self> {
        let fields = Fields::new(description);
        let weights = fields.doubles("weights")?;
        let columns = fields.count("columns").unwrap_or(0);
        memory::allow_for(weights.map_or(0, <[f64]>::len), columns)?;
        Ok(Self { weights: weights.map(Weights::new), fields })
    }

    pub fn table(&self) -> Outcome<Table<'_>> {
        let fields = &self.fields;
        let count = |name: &str| {
            fields.count(name).ok_or_else(|| Failure::internal("a table needs its size"))
        };
        let (stored, rows) = (fields.get("values")?, count("rows")?);
        let (cells, columns) = if let Some(starts) = fields.optional("starts") {
            let sparse = Sparse {
                starts: integers(starts)?,
                rows: integers(fields.get("indices")?)?,
                values: doubles(stored)?,
            };
            (Cells::Sparse(sparse), starts.len() - 1)
        } else if stored.is_list() {
            let columns = columns_of(stored, rows)?;
            let count = columns.len();
            (Cells::Columns(columns), count)
        } else {
            (Cells::Matrix(values(stored)?), count("columns")?)
        };
        let table = Table::new(cells, rows, columns)
            .with_missing_codes(fields.doubles("na_codes")?.unwrap_or_default());
        Ok(match fields.optional("selection") {
            Some(selection) => table.select(positions(selection)?),
            None => table,
        })
    }

    pub fn sample<'a>(&'a self, table: &'a Table<'a>) -> Sample<'a> {
        let gaps = if self.fields.flag("fill_gaps") { Gaps::FillWithMean } else { Gaps::Refuse };
        Sample { table, weights: self.weights.as_ref(), gaps }
    }
}

/// Roughly the operations in a product of the table with `width` vectors.
pub fn work(table: &Table, width: usize) -> f64 {
    table.rows() as f64 * table.columns() as f64 * (width as f64 + 40.0)
}

/// The columns of a list of vectors and matrices.
fn columns_of(list: &Robj, rows: usize) -> Outcome<Vec<Values<'_>>> {
    let mut columns = Vec::with_capacity(list.len());
    for index in 0..list.len() {
        // SAFETY: the list protects its elements for as long as it is borrowed.
        let values = unsafe { values_of(sys::VECTOR_ELT(list.get(), index as isize))? };
        let width = values.count().checked_div(rows).unwrap_or(1);
        columns.extend((0..width).map(|j| values.slice(j * rows..(j + 1) * rows)));
    }
    Ok(columns)
}

// The positions of the columns that are not bare vectors of `rows` numbers, and so need a look from R.
#[extendr]
fn engine_unusual_columns(columns: List, rows: i32, _session: List) -> Robj {
    // SAFETY: the list protects its elements, and these calls only read them.
    let is_bare = |index: usize| unsafe {
        let column = sys::VECTOR_ELT(columns.get(), index as isize);
        matches!(sys::TYPEOF(column), sys::DOUBLE | sys::INTEGER | sys::LOGICAL)
            && sys::Rf_isObject(column) == 0
            && sys::Rf_isArray(column) == 0
            && sys::Rf_xlength(column) == rows as isize
    };
    respond(|| {
        Ok((0..columns.len())
            .filter(|&index| !is_bare(index))
            .map(|index| index as i32 + 1)
            .collect::<Vec<_>>())
    })
}

// Some rows of a table, as a double matrix.
#[extendr]
fn engine_cells(table: List, rows: Robj, _session: List) -> Robj {
    respond(|| {
        let (data, rows) = (Data::new(&table)?, positions(&rows)?);
        let table = data.table()?;
        let mut cells = Output::new(rows.len(), table.columns())?;
        for (index, cell) in cells.values().iter_mut().enumerate() {
            let (row, column) = (rows[index % rows.len()], index / rows.len());
            table.read_into(column, row, std::slice::from_mut(cell), |value| value);
        }
        cells.into_matrix(Robj::default(), Robj::default())
    })
}

extendr_module! {
    mod table;
    fn engine_cells;
    fn engine_unusual_columns;
}
