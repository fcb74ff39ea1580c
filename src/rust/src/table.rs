//! The engine's view of a table that `R/engine-table.R` describes.

use extendr_api::prelude::*;
use ferropca_core::data::{
    Category, Cells, DenseRows, Gaps, InParts, Indicators, Sample, Source, Sparse, SparseRows,
    Table, Values, Weights,
};
use ferropca_core::memory;

use crate::arguments::{doubles, integers, positions, values, values_of, Fields};
use crate::failure::{respond, Failure, Outcome};
use crate::genotypes::genotypes_of;
use crate::results::Output;
use crate::runner::Runner;
use crate::supplied::Supplied;
use crate::{jumps, sys};

/// An R table, with the row weights that were worked out for it.
pub struct Data {
    /// It borrows what `fields` protect.
    source: Option<Box<dyn Source>>,
    pub fields: Fields,
    weights: Option<Weights>,
}

impl Data {
    /// For a job that reads column by column. R copies the data if that would be too slow.
    pub fn new(description: &List) -> Outcome<Self> {
        let data = Self::of(with_columns(description, "by_columns")?)?;
        memory::allow_for(data.fields.count("rows").unwrap_or(0), 0)?;
        Ok(data)
    }

    /// For a job that collects nothing for each row, and so can read a thin table that fills memory.
    pub fn blockwise(description: &List) -> Outcome<Self> {
        Self::of(with_columns(description, "supply")?)
    }

    /// As that, for a job that `runner` runs, and that reads the data only through its passes.
    pub fn in_passes(description: &List, runner: &Runner) -> Outcome<Self> {
        let mut data = Self::of(Fields::new(description))?;
        if data.fields.optional("supply").is_some() {
            let supplied = Supplied::new(&data.fields, runner.errands())?;
            data.source = Some(Box::new(InParts(Box::new(supplied))));
        }
        Ok(data)
    }

    fn of(fields: Fields) -> Outcome<Self> {
        let weights = fields.doubles("weights")?;
        let columns = fields.count("columns").unwrap_or(0);
        memory::allow_for(weights.map_or(0, <[f64]>::len), columns)?;
        // SAFETY: the source is dropped before the fields, and only lent while they are borrowed.
        let source = unsafe {
            std::mem::transmute::<Option<Box<dyn Source + '_>>, Option<Box<dyn Source>>>(source_of(
                &fields,
            )?)
        };
        Ok(Self { source, weights: weights.map(Weights::new), fields })
    }

    pub fn table(&self) -> Outcome<Table<'_>> {
        let fields = &self.fields;
        let rows = size(fields, "rows")?;
        let (cells, columns) = match &self.source {
            Some(source) => (Cells::Source(&**source), size(fields, "columns")?),
            None => stored_columns(fields, rows, "columns")?,
        };
        let table = Table::new(cells, rows, columns)
            .with_missing_codes(fields.doubles("na_codes")?.unwrap_or_default());
        Ok(match fields.optional("selection") {
            Some(selection) => {
                // An NA is negative.
                let position = |&position: &i32| (position > 0).then(|| position as usize - 1);
                table.select_or_miss(integers(selection)?.iter().map(position).collect())
            }
            None => table,
        })
    }

    pub fn sample<'a>(&'a self, table: &'a Table<'a>) -> Sample<'a> {
        let gaps = if self.fields.flag("fill_gaps") { Gaps::FillWithMean } else { Gaps::Refuse };
        Sample { table, weights: self.weights.as_ref(), gaps }
    }
}

fn size(fields: &Fields, name: &str) -> Outcome<usize> {
    fields.count(name).ok_or_else(|| Failure::internal("a table needs its size"))
}

/// The fields of a table; or if it has the field `unless`, those of a copy that is stored by columns.
fn with_columns(description: &List, unless: &str) -> Outcome<Fields> {
    let fields = Fields::new(description);
    if fields.optional(unless).is_none() {
        return Ok(fields);
    }
    if !fields.flag("sparse") {
        memory::claim(8.0 * size(&fields, "rows")? as f64 * size(&fields, "columns")? as f64)?;
    }
    let copy = jumps::call(fields.get("by_columns")?, pairlist!(description.clone()))?;
    Ok(Fields::new(&List::try_from(copy)?))
}

/// The values as columns of this `length`, and their number, which a matrix has in the field `count`.
fn stored_columns<'a>(
    fields: &'a Fields,
    length: usize,
    count: &str,
) -> Outcome<(Cells<'a>, usize)> {
    let stored = fields.get("values")?;
    Ok(if let Some(starts) = fields.optional("starts") {
        let sparse = Sparse {
            starts: integers(starts)?,
            rows: integers(fields.get("indices")?)?,
            values: doubles(stored)?,
        };
        (Cells::Sparse(sparse), starts.len() - 1)
    } else if stored.is_list() {
        let columns = columns_of(stored, length)?;
        let count = columns.len();
        (Cells::Columns(columns), count)
    } else {
        (Cells::Matrix(values(stored)?), size(fields, count)?)
    })
}

/// `None` for values that are stored as columns.
fn source_of(fields: &Fields) -> Outcome<Option<Box<dyn Source + '_>>> {
    if let Some(genotypes) = genotypes_of(fields)? {
        return Ok(Some(Box::new(genotypes)));
    }
    if fields.optional("codes").is_some() {
        return Ok(Some(Box::new(indicators_of(fields)?)));
    }
    let Some(length) = fields.count("row_length") else {
        return Ok(None);
    };
    Ok(Some(match stored_columns(fields, length, "rows")? {
        (Cells::Sparse(transposed), _) => Box::new(SparseRows { transposed }),
        (cells, rows) => Box::new(DenseRows(Table::new(cells, length, rows))),
    }))
}

fn indicators_of(fields: &Fields) -> Outcome<Indicators<'_>> {
    let rows = size(fields, "rows")?;
    let numbers = columns_of(fields.get("values")?, rows)?;
    let category = |(codes, &levels)| match codes {
        Values::I32(codes) => Ok(Category { codes, levels: levels as usize }),
        _ => Err(Failure::internal("expected the codes of levels")),
    };
    let codes = columns_of(fields.get("codes")?, rows)?.into_iter();
    let categories = codes.zip(integers(fields.get("level_counts")?)?).map(category);
    let count = numbers.len();
    let numbers = Table::new(Cells::Columns(numbers), rows, count);
    Ok(Indicators::new(numbers, categories.collect::<Outcome<_>>()?))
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
        let (data, rows) = (Data::blockwise(&table)?, positions(&rows)?);
        let table = data.table()?;
        let mut cells = Output::new(rows.len(), table.columns())?;
        for (column, mut rest) in cells.values().chunks_mut(rows.len().max(1)).enumerate() {
            for run in rows.chunk_by(|row, next| row + 1 == *next) {
                let target;
                (target, rest) = rest.split_at_mut(run.len());
                table.read_into(column, run[0], target, |value| value);
            }
        }
        cells.into_matrix(Robj::default(), Robj::default())
    })
}

extendr_module! {
    mod table;
    fn engine_cells;
    fn engine_unusual_columns;
}
