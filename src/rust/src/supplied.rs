//! Data that an R function supplies a part at a time, such as a matrix in an HDF5 file.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use extendr_api::prelude::*;
use ferropca_core::data::{ColumnSummary, Lender, Side, Table};
use ferropca_core::Result;

use crate::arguments::Fields;
use crate::failure::{Failure, Outcome};
use crate::jumps;
use crate::results::vector;
use crate::runner::Errands;
use crate::table::Data;

pub struct Supplied {
    errands: Errands,
    supplier: Arc<Supplier>,
    /// Held while a part is on loan, since the next one replaces it.
    turn: Mutex<()>,
    /// The most cells in a part, and the rows and columns that are best read together.
    part_cells: usize,
    chunk: (usize, usize),
    /// Of the stored columns, as `engine_column_summaries()` gave them; NaN where unknown.
    summaries: Vec<f64>,
}

/// The function, which takes rows and positions and gives their table, and the last part it gave.
struct Supplier {
    function: Robj,
    part: RefCell<Option<Data>>,
}

// SAFETY: only errands use a supplier, and they run on R's thread, where its owner also drops it.
unsafe impl Send for Supplier {}
unsafe impl Sync for Supplier {}

impl Supplier {
    /// The table is valid until the next call.
    fn fetch(&self, rows: Range<usize>, positions: &[usize]) -> Outcome<Table<'static>> {
        self.part.take();
        let from_one = |at: usize| at as f64 + 1.0;
        let wanted_rows = vector(&rows.clone().map(from_one).collect::<Vec<_>>())?;
        let wanted_columns = vector(&positions.iter().copied().map(from_one).collect::<Vec<_>>())?;
        let description = jumps::call(&self.function, pairlist!(wanted_rows, wanted_columns))?;
        let mut part = self.part.borrow_mut();
        let table = part.insert(Data::blockwise(&List::try_from(description)?)?).table()?;
        if (table.rows(), table.columns()) != (rows.len(), positions.len()) {
            return Err(Failure::internal("a block of the data has the wrong size"));
        }
        // SAFETY: `self.part` keeps what the table borrows, and `turn` keeps it until the loan ends.
        Ok(unsafe { std::mem::transmute::<Table<'_>, Table<'static>>(table) })
    }
}

impl Supplied {
    pub fn new(fields: &Fields, errands: Errands) -> Outcome<Self> {
        let count = |name: &str| fields.count(name).unwrap_or(1).max(1);
        let function = fields.get("supply")?.clone();
        Ok(Self {
            errands,
            supplier: Arc::new(Supplier { function, part: RefCell::default() }),
            turn: Mutex::default(),
            part_cells: count("part_cells"),
            chunk: (count("chunk_rows"), count("chunk_columns")),
            summaries: fields.doubles("summaries")?.unwrap_or_default().to_vec(),
        })
    }
}

impl Lender for Supplied {
    fn lend(
        &self,
        positions: &[usize],
        rows: Range<usize>,
        visit: &mut dyn FnMut(Table) -> Result<()>,
    ) -> Result<()> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let (supplier, positions) = (Arc::clone(&self.supplier), positions.to_vec());
        visit(self.errands.run(move || supplier.fetch(rows, &positions))?)
    }

    fn part_length(&self, table: &Table, side: Side) -> usize {
        let (across, chunk) = match side {
            Side::Rows => (table.columns(), self.chunk.0),
            Side::Columns => (table.rows(), self.chunk.1),
        };
        let length = self.part_cells / across.max(1);
        // A chunk that two parts share is read twice, so one that is a little too long is taken whole.
        if chunk > 2 * length {
            length
        } else {
            (length / chunk).max(1) * chunk
        }
    }

    fn side(&self, table: &Table) -> Side {
        Side::long_of(table)
    }

    fn lends_many(&self) -> bool {
        false
    }

    fn summaries(&self, table: &Table) -> Option<Vec<ColumnSummary>> {
        let known = |column: usize| {
            let [weight, mean, remainder, spread] =
                *self.summaries.get(4 * table.position(column)..)?.first_chunk()?;
            let is_whole = weight == table.rows() as f64 && (mean + spread).is_finite();
            is_whole.then_some(ColumnSummary { weight, mean, remainder, spread })
        };
        (0..table.columns()).map(known).collect()
    }
}
