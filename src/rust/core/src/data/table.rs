//! A read-only view of a matrix, a list of columns, a sparse matrix or any other source.

use std::ops::Range;

use super::Source;
use crate::context::chunks;
use crate::linalg::vector::{convert, prefetch, transform};
use crate::linalg::{announce, column, column_mut, ReborrowMut, View, ViewMut};

/// How many values ahead of those being read the next are fetched.
const FETCHED_AHEAD: usize = 384;

/// A run of numbers. The smallest integer of its type stands for a missing value.
#[derive(Clone, Copy)]
pub enum Values<'a> {
    F64(&'a [f64]),
    F32(&'a [f32]),
    I32(&'a [i32]),
    I64(&'a [i64]),
}

macro_rules! each_type {
    ($values:expr, $slice:ident => $body:expr) => {
        match $values {
            Values::F64($slice) => $body,
            Values::F32($slice) => $body,
            Values::I32($slice) => $body,
            Values::I64($slice) => $body,
        }
    };
}

trait Number: Copy {
    fn widen(self) -> f64;
    fn wrap(values: &[Self]) -> Values<'_>;
    fn unwrap(values: Values<'_>) -> Option<&[Self]>;
}

macro_rules! number {
    ($type:ty, $variant:ident, $value:ident => $missing:expr) => {
        impl Number for $type {
            #[inline(always)]
            fn widen(self) -> f64 {
                let $value = self;
                if $missing {
                    f64::NAN
                } else {
                    $value as f64
                }
            }

            fn wrap(values: &[Self]) -> Values<'_> {
                Values::$variant(values)
            }

            fn unwrap(values: Values<'_>) -> Option<&[Self]> {
                match values {
                    Values::$variant(values) => Some(values),
                    _ => None,
                }
            }
        }
    };
}

number!(f64, F64, value => false);
number!(f32, F32, value => false);
number!(i32, I32, value => value == i32::MIN);
number!(i64, I64, value => value == i64::MIN);

impl Values<'_> {
    pub fn count(self) -> usize {
        each_type!(self, values => values.len())
    }

    pub fn slice(self, range: Range<usize>) -> Self {
        each_type!(self, values => Number::wrap(&values[range]))
    }
}

/// Writes some `rows` of the first eight columns to the columns of `target`, while fetching the next
/// eight. False if they are not all of this type.
fn transpose_eight<T: Number>(columns: &[Values; 16], rows: &[usize], mut target: ViewMut) -> bool {
    let typed = columns.map(T::unwrap);
    if typed[..8].iter().any(Option::is_none) {
        return false;
    }
    let typed = typed.map(Option::unwrap_or_default);
    for (j, &row) in rows.iter().enumerate() {
        prefetch(typed[8 + j % 8], row);
        let line: [f64; 8] = std::array::from_fn(|i| typed[i][row].widen());
        column_mut(target.rb_mut(), j).copy_from_slice(&line);
    }
    true
}

/// Compressed sparse columns, with increasing rows in each.
#[derive(Clone, Copy)]
pub struct Sparse<'a> {
    pub starts: &'a [i32],
    pub rows: &'a [i32],
    pub values: &'a [f64],
}

#[derive(Clone)]
pub enum Cells<'a> {
    /// Column-major.
    Matrix(Values<'a>),
    Columns(Vec<Values<'a>>),
    Sparse(Sparse<'a>),
    Source(&'a dyn Source),
    /// The columns of a table, and after them one that is wholly missing.
    Widened(Box<Table<'a>>),
}

#[derive(Clone)]
pub struct Table<'a> {
    cells: Cells<'a>,
    rows: usize,
    columns: usize,
    selection: Option<Vec<usize>>,
    missing_codes: &'a [f64],
    /// The values that the columns store, if they are sparse.
    stored_count: usize,
    /// For a part of a table, whether the whole is wide.
    whole_is_wide: Option<bool>,
}

impl<'a> Table<'a> {
    pub fn new(cells: Cells<'a>, rows: usize, columns: usize) -> Self {
        let stored_count = if let Cells::Sparse(sparse) = cells { sparse.values.len() } else { 0 };
        let (selection, missing_codes, whole_is_wide) = (None, &[], None);
        Self { cells, rows, columns, selection, missing_codes, stored_count, whole_is_wide }
    }

    /// A table over a column-major view.
    pub fn from_view(matrix: View<'a>) -> Self {
        let columns = (0..matrix.ncols()).map(|j| Values::F64(column(matrix, j))).collect();
        Self::new(Cells::Columns(columns), matrix.nrows(), matrix.ncols())
    }

    /// Keeps these columns, in this order.
    pub fn select(self, mut selection: Vec<usize>) -> Self {
        let stored_count = selection.iter().map(|&column| self.stored(column).0.len()).sum();
        selection.iter_mut().for_each(|column| *column = self.position(*column));
        Self { columns: selection.len(), selection: Some(selection), stored_count, ..self }
    }

    /// Takes the codes and the long side of the table that this is a part of.
    pub(super) fn into_part_of(self, whole: &Table<'a>) -> Self {
        Self { missing_codes: whole.missing_codes, whole_is_wide: Some(whole.is_wide()), ..self }
    }

    /// The same, with a column of missing values for each `None`.
    pub fn select_or_miss(self, selection: Vec<Option<usize>>) -> Self {
        let held = self.select(selection.iter().flatten().copied().collect());
        let (rows, count) = (held.rows, held.columns);
        if count == selection.len() {
            return held;
        }
        let mut next = 0..;
        let positions =
            selection.iter().map(|held| held.and_then(|_| next.next()).unwrap_or(count));
        Self::new(Cells::Widened(Box::new(held)), rows, count + 1).select(positions.collect())
    }

    /// Reads these values as missing.
    pub fn with_missing_codes(self, missing_codes: &'a [f64]) -> Self {
        Self { missing_codes, ..self }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Whether the columns are the long side.
    pub fn is_wide(&self) -> bool {
        self.whole_is_wide.unwrap_or(self.rows < self.columns)
    }

    /// The lengths of the long side and of the short one.
    pub fn sides(&self) -> (usize, usize) {
        if self.is_wide() {
            (self.columns, self.rows)
        } else {
            (self.rows, self.columns)
        }
    }

    pub fn missing_codes(&self) -> &'a [f64] {
        self.missing_codes
    }

    /// Whether a value, as it is stored, is a missing one.
    #[inline]
    pub fn is_gap(&self, value: f64) -> bool {
        value.is_nan() || self.missing_codes.contains(&value)
    }

    /// Whether the cells are stored as a sparse matrix, whatever its zeros mean.
    pub fn is_sparse(&self) -> bool {
        matches!(self.cells, Cells::Sparse(_))
    }

    /// The number of stored values, if the table is sparse and its other cells are plain zeros.
    pub fn sparse_count(&self) -> Option<usize> {
        match &self.cells {
            Cells::Sparse(_) if !self.missing_codes.contains(&0.0) => Some(self.stored_count),
            _ => None,
        }
    }

    pub fn source(&self) -> Option<&'a dyn Source> {
        match self.cells {
            Cells::Source(source) => Some(source),
            _ => None,
        }
    }

    /// Which of the stored columns this one is.
    pub fn position(&self, column: usize) -> usize {
        self.selection.as_ref().map_or(column, |selection| selection[column])
    }

    /// The rows and values stored in a sparse column; none for a dense one.
    #[inline]
    pub fn stored(&self, column: usize) -> (&'a [i32], &'a [f64]) {
        let Cells::Sparse(sparse) = &self.cells else {
            return (&[], &[]);
        };
        let position = self.position(column);
        let range = sparse.starts[position] as usize..sparse.starts[position + 1] as usize;
        (&sparse.rows[range.clone()], &sparse.values[range])
    }

    fn dense(&self, column: usize, rows: Range<usize>) -> Option<Values<'a>> {
        let position = self.position(column);
        match &self.cells {
            Cells::Matrix(values) => {
                let start = position * self.rows;
                Some(values.slice(start + rows.start..start + rows.end))
            }
            Cells::Columns(columns) => Some(columns[position].slice(rows)),
            Cells::Sparse(_) | Cells::Source(_) | Cells::Widened(_) => None,
        }
    }

    /// A whole column, if it is stored as doubles that all mean what they say.
    pub fn doubles(&self, column: usize) -> Option<&'a [f64]> {
        match (self.dense(column, 0..self.rows), self.missing_codes) {
            (Some(Values::F64(values)), []) => Some(values),
            _ => None,
        }
    }

    /// What a reader of these rows of successive columns will want once memory has had time to answer.
    fn upcoming(&self, column: usize, rows: Range<usize>) -> Option<Values<'a>> {
        if rows.len() > 8 * FETCHED_AHEAD {
            return self.dense(column, rows.start + FETCHED_AHEAD..rows.end);
        }
        let later = column + FETCHED_AHEAD.div_ceil(rows.len().max(32));
        self.dense((later < self.columns).then_some(later)?, rows)
    }

    /// Starts loading the head of a run, from where the processor's own prefetcher takes over.
    pub fn prefetch(&self, column: usize, rows: Range<usize>) {
        if let Some(values) = self.dense(column, rows) {
            each_type!(values, values => (0..values.len().min(512)).step_by(8).for_each(|i| prefetch(values, i)));
        }
    }

    /// Has this thread's products fetch a block, as far as the table reaches, before it is read.
    pub(super) fn announce(&self, rows: Range<usize>, columns: Range<usize>) {
        let rows = rows.start.min(self.rows)..rows.end.min(self.rows);
        // Short runs take longer to list than to read.
        let end = if rows.len() < 64 { 0 } else { columns.end.min(self.columns) };
        announce((columns.start..end).filter_map(|column| {
            let run = self.dense(column, rows.clone())?;
            Some(each_type!(run, run => run.as_ptr() as usize..run.as_ptr_range().end as usize))
        }));
    }

    /// Part of a column as doubles, with NaN where missing: in place if possible, else in `scratch`.
    pub fn read<'s>(
        &'s self,
        column: usize,
        rows: Range<usize>,
        scratch: &'s mut Vec<f64>,
    ) -> &'s [f64] {
        if let Some(values) = self.doubles(column) {
            return &values[rows];
        }
        scratch.resize(rows.len(), 0.0);
        self.read_into(column, rows.start, scratch, |value| value);
        scratch
    }

    /// Fills `target` with `change` of a column's values from row `first` on. Missing ones are NaN.
    #[inline]
    pub fn read_into(
        &self,
        column: usize,
        first: usize,
        target: &mut [f64],
        change: impl Fn(f64) -> f64,
    ) {
        if self.missing_codes.is_empty() {
            return self.read_stored(column, first, target, change);
        }
        self.read_stored(column, first, target, |value| value);
        self.decode(target);
        transform(target, change);
    }

    /// Fills a column-major `target` with the block whose first cell is given. Missing cells are NaN.
    pub fn read_block(&self, row: usize, column: usize, mut target: ViewMut) {
        let columns = column..column + target.ncols();
        if let Some(source) = self.source() {
            let positions: Vec<usize> = columns.map(|column| self.position(column)).collect();
            source.read_block(&positions, row, target.rb_mut());
            (0..positions.len()).for_each(|j| self.decode(column_mut(target.rb_mut(), j)));
        } else {
            for (j, column) in columns.enumerate() {
                self.read_into(column, row, column_mut(target.rb_mut(), j), |value| value);
            }
        }
    }

    /// Fills `target` with a row of a dense table, from column `first` on.
    pub(super) fn read_across(&self, row: usize, first: usize, target: &mut [f64]) {
        for (cell, column) in target.iter_mut().zip(first..) {
            let values = self.dense(column, row..row + 1).expect("a dense table");
            *cell = each_type!(values, values => values[0].widen());
        }
    }

    /// Fills each column of `target` with one of these `rows` of a dense table, from column `first` on.
    pub(super) fn read_transposed(&self, rows: &[usize], first: usize, mut target: ViewMut) {
        let whole = |column: usize| {
            self.dense(column.min(self.columns - 1), 0..self.rows).expect("a dense table")
        };
        for band in chunks(0..target.nrows(), 8) {
            let columns: [_; 16] = std::array::from_fn(|i| whole(first + band.start + i));
            let mut target = target.rb_mut().subrows_mut(band.start, band.len());
            let done = band.len() == 8
                && (transpose_eight::<f64>(&columns, rows, target.rb_mut())
                    || transpose_eight::<i32>(&columns, rows, target.rb_mut()));
            for (i, &values) in columns[..if done { 0 } else { band.len() }].iter().enumerate() {
                for (j, &row) in rows.iter().enumerate() {
                    target[(i, j)] = each_type!(values, values => values[row].widen());
                }
            }
        }
    }

    fn decode(&self, values: &mut [f64]) {
        for &code in self.missing_codes {
            transform(values, |value| if value == code { f64::NAN } else { value });
        }
    }

    #[inline]
    fn read_stored(
        &self,
        column: usize,
        first: usize,
        target: &mut [f64],
        change: impl Fn(f64) -> f64,
    ) {
        let end = first + target.len();
        if let Some(values) = self.dense(column, first..end) {
            let upcoming = self.upcoming(column, first..end).unwrap_or(values);
            let upcoming = each_type!(upcoming, values => values.as_ptr().cast());
            return each_type!(values, values => convert(target, values, upcoming, move |value| change(value.widen())));
        }
        if let Some(source) = self.source() {
            source.read(self.position(column), first, target);
            return transform(target, change);
        }
        if let Cells::Widened(held) = &self.cells {
            match self.position(column) {
                position if position == held.columns => target.fill(f64::NAN),
                position => held.read_into(position, first, target, std::convert::identity),
            }
            return transform(target, change);
        }
        target.fill(change(0.0));
        let (rows, values) = self.stored(column);
        let skipped = rows.partition_point(|&row| (row as usize) < first);
        let entries = rows[skipped..].iter().zip(&values[skipped..]);
        for (&row, &value) in entries.take_while(|(&row, _)| (row as usize) < end) {
            target[row as usize - first] = change(value);
        }
    }
}
