//! What a summary's rows lacked. Whether a column is empty, or only counts the rows, is not known
//! until the last row, so each part keeps enough to settle that after any number of merges.

use crate::context::chunks;
use crate::data::{Sample, Table};
use crate::fit::missing::Census;
use crate::{memory, Context, Error, Result};

const CHUNK: usize = 2048;
/// Checksums are kept below this, so that a double holds the sum of two exactly.
const MODULUS: f64 = (1_u64 << 52) as f64;

/// Counts are doubles, as R holds them.
#[derive(Clone, PartialEq, Debug)]
pub struct Ledger {
    pub rows: f64,
    /// The rows that are blank or have a positive weight. Only these have gaps.
    pub counted: f64,
    /// The rows that have no value, unless in a column that may be an index.
    pub blank: f64,
    pub columns: Vec<ColumnLedger>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct ColumnLedger {
    pub gaps: f64,
    /// The first row with a gap that is not blank, counted from one, or infinity.
    pub first_gap: f64,
    /// The blank rows in which this column has a value.
    pub lone: f64,
    /// The range and checksum of a column that may be an index.
    pub low: f64,
    pub high: f64,
    pub checksum: f64,
}

impl ColumnLedger {
    const NONE: Self = Self {
        gaps: 0.0,
        first_gap: f64::INFINITY,
        lone: 0.0,
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
        checksum: 0.0,
    };

    /// Whether the values are `low`, `low + 1`, ..., `high`, each once and in any order. Each adds
    /// `hash(value) - hash(value - 1)` to the checksum, and only then does that sum telescope.
    pub fn is_consecutive(&self) -> bool {
        self.low <= self.high && self.checksum == to_checksum(step(self.low, self.high))
    }

    fn note_index(&mut self, values: &[f64]) {
        let mut sum = self.checksum as u64;
        for &value in values.iter().filter(|value| !value.is_nan()) {
            (self.low, self.high) = (self.low.min(value), self.high.max(value));
            sum = sum.wrapping_add(step(value, value));
        }
        self.checksum = to_checksum(sum);
    }
}

fn step(first: f64, last: f64) -> u64 {
    // The finaliser of SplitMix64. Adding zero makes the two zeros one.
    let hash = |value: f64| {
        let bits = (value + 0.0).to_bits();
        let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    };
    hash(last).wrapping_sub(hash(first - 1.0))
}

fn to_checksum(sum: u64) -> f64 {
    (sum % MODULUS as u64) as f64
}

#[derive(Clone, Copy, PartialEq)]
enum RowKind {
    Uncounted,
    Blank,
    Filled,
}

impl Ledger {
    /// The ledger of a table if its rows are complete and all count. `indices` are the columns that
    /// may only number them.
    pub fn open(table: &Table, indices: &[usize]) -> Self {
        let (mut columns, mut scratch) = (vec![ColumnLedger::NONE; table.columns()], Vec::new());
        for &j in indices {
            for rows in chunks(0..table.rows(), CHUNK) {
                columns[j].note_index(table.read(j, rows, &mut scratch));
            }
        }
        Self { rows: table.rows() as f64, counted: table.rows() as f64, blank: 0.0, columns }
    }

    /// Enters the table's gaps. Returns the weights, with zero for each row that is blank or has a
    /// gap outside the empty columns. A weight that is negative or not finite is reported as a value
    /// of the column after the last.
    pub fn enter_gaps(
        &mut self,
        context: Context,
        table: &Table,
        weights: Option<&[f64]>,
        indices: &[usize],
    ) -> Result<Vec<f64>> {
        memory::reserve(context, 6.0 * table.rows() as f64)?;
        let Census { by_row, by_column, .. } = Census::of(context, Sample::new(table))?;
        let mut kept = weights.map_or_else(|| vec![1.0; table.rows()], <[f64]>::to_vec);
        let indices = if indices.len() < table.columns() { indices } else { &[] };
        let in_indices = Census::of(context, Sample::new(&table.clone().select(indices.to_vec())))?;
        let others = (table.columns() - indices.len()) as f64;
        let kind = |row: usize| match (kept[row] > 0.0, by_row[row] - in_indices.by_row[row]) {
            (_, gaps) if gaps == others => RowKind::Blank,
            (false, _) => RowKind::Uncounted,
            _ => RowKind::Filled,
        };
        let kinds: Vec<RowKind> = (0..table.rows()).map(kind).collect();
        let is_bad =
            |row: usize| kinds[row] != RowKind::Blank && !(0.0..f64::INFINITY).contains(&kept[row]);
        if let Some(row) = (0..table.rows()).find(|&row| is_bad(row)) {
            return Err(Error::NonFinite { row, column: table.columns(), value: kept[row] });
        }
        let count = |wanted| kinds.iter().filter(|&&kind| kind == wanted).count() as f64;
        (self.blank, self.counted) = (count(RowKind::Blank), self.rows - count(RowKind::Uncounted));
        for (j, column) in self.columns.iter_mut().enumerate() {
            if by_column[j] > 0.0 {
                context.checkpoint()?;
                note_gaps(column, table, j, &kinds);
            } else {
                column.lone = self.blank;
            }
        }
        let empty = (0..table.columns()).filter(|&j| self.is_empty(j)).count();
        for (row, weight) in kept.iter_mut().enumerate() {
            if kinds[row] != RowKind::Filled || by_row[row] > empty as f64 {
                *weight = 0.0;
            }
        }
        Ok(kept)
    }

    /// Whether no row that counts has a value in this column.
    pub fn is_empty(&self, column: usize) -> bool {
        self.columns[column].gaps == self.counted
    }

    /// The ledger of these rows followed by those.
    pub fn merge(&self, later: &Self) -> Self {
        let merge = |(a, b): (&ColumnLedger, &ColumnLedger)| ColumnLedger {
            gaps: a.gaps + b.gaps,
            first_gap: a.first_gap.min(self.rows + b.first_gap),
            lone: a.lone + b.lone,
            low: a.low.min(b.low),
            high: a.high.max(b.high),
            checksum: (a.checksum + b.checksum) % MODULUS,
        };
        Self {
            rows: self.rows + later.rows,
            counted: self.counted + later.counted,
            blank: self.blank + later.blank,
            columns: self.columns.iter().zip(&later.columns).map(merge).collect(),
        }
    }
}

fn note_gaps(column: &mut ColumnLedger, table: &Table, j: usize, kinds: &[RowKind]) {
    let (mut scratch, mut gaps, mut lone) = (Vec::new(), 0_u64, 0_u64);
    for rows in chunks(0..table.rows(), CHUNK) {
        for (value, row) in table.read(j, rows.clone(), &mut scratch).iter().zip(rows) {
            match (kinds[row], value.is_nan()) {
                (RowKind::Filled, true) => {
                    gaps += 1;
                    column.first_gap = column.first_gap.min(row as f64 + 1.0);
                }
                (RowKind::Blank, true) => gaps += 1,
                (RowKind::Blank, false) => lone += 1,
                (RowKind::Filled, false) | (RowKind::Uncounted, _) => {}
            }
        }
    }
    (column.gaps, column.lone) = (gaps as f64, lone as f64);
}
