//! A table with each column in its own random order, made a slab at a time so as not to copy it.
//!
//! Wide data is cut into slabs of whole columns. Tall data is cut by rows: each column deals its
//! rows out to the slabs in an order of its own, and its share is then shuffled in full.

use std::ops::Range;

use rand::seq::SliceRandom;
use rand::Rng;

use super::order::ValueOrder;
use super::random_stream;
use crate::data::{Cells, Table, Values};
use crate::linalg::prefer_huge_pages;
use crate::{Context, Result};

pub const SHUFFLE: usize = 0;
const ROTATE: usize = 1;
const DEAL: usize = 2;

/// Rows of a slab of tall data.
const SLAB_ROWS: usize = 8192;
/// Values of a slab of wide data.
const SLAB_VALUES: usize = 1 << 19;

/// Some of the shuffled table's rows or columns.
#[derive(Clone)]
pub struct Slab {
    index: usize,
    rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Slab {
    /// Slabs that are all as tall, or as wide, as the table: so they share its short side.
    pub fn cut(rows: usize, columns: usize) -> Vec<Self> {
        let (long, shortest) = match rows < columns {
            true => (columns, (SLAB_VALUES / rows).max(rows + 1)),
            false => (rows, SLAB_ROWS.max(columns)),
        };
        let count = (long / shortest).max(1);
        let edge = |i: usize| i * long / count;
        let slab = |index: usize| match (edge(index)..edge(index + 1), rows < columns) {
            (part, true) => Self { index, rows: 0..rows, columns: part },
            (part, false) => Self { index, rows: part, columns: 0..columns },
        };
        (0..count).map(slab).collect()
    }

    /// The longest rotation of a column.
    pub fn turn(&self) -> usize {
        (self.rows.len() / 2).min(1024)
    }

    pub fn stored_values(&self) -> usize {
        (self.rows.len() + self.turn()) * self.columns.len()
    }
}

pub struct Shuffler<'a> {
    order: &'a ValueOrder<'a>,
    seed: u64,
    values: Vec<f64>,
}

impl<'a> Shuffler<'a> {
    pub fn new(order: &'a ValueOrder<'a>, slabs: &[Slab], seed: u64) -> Self {
        let mut values = vec![0.0; slabs.iter().map(Slab::stored_values).max().unwrap_or(0)];
        prefer_huge_pages(&mut values);
        Self { order, seed, values }
    }

    /// Loads a slab of the shuffle that has the number `round`.
    pub fn load(&mut self, context: Context, slab: &Slab, round: usize) -> Result<()> {
        let Self { order, seed, ref mut values } = *self;
        let (rows, height) = (slab.rows.len(), slab.rows.len() + slab.turn());
        let batch = (1_usize << 15).div_ceil(height);
        let parts = values[..slab.stored_values()].chunks_mut(batch * height).enumerate();
        context.map(parts, |context, (part, values)| {
            let mut random = random_stream(seed, [SHUFFLE, round, slab.index, part]);
            for (target, column) in values.chunks_mut(height).zip(part * batch..) {
                let column = slab.columns.start + column;
                deal(order, column, slab.rows.start, &mut target[..rows], || {
                    random_stream(seed, [DEAL, round, column])
                });
                target[..rows].shuffle(&mut random);
                target.copy_within(..slab.turn(), rows);
            }
            context.checkpoint()
        })?;
        Ok(())
    }

    /// The loaded slab for one replicate. A shuffled column is still in a uniformly random order
    /// after a rotation, which costs nothing as its head is stored again at its end. Replicates of
    /// one shuffle are nearly independent, because few pairs of columns are rotated alike in two.
    pub fn rotated(&self, slab: &Slab, replicate: usize) -> Table<'_> {
        let mut random = random_stream(self.seed, [ROTATE, replicate, slab.index]);
        let (rows, turn) = (slab.rows.len(), slab.turn());
        let columns = (self.values[..slab.stored_values()].chunks(rows + turn))
            .map(|column| Values::F64(&column[random.random_range(0..=turn)..][..rows]));
        Table::new(Cells::Columns(columns.collect()), rows, slab.columns.len())
    }
}

/// Reads a column from place `first` on, once its rows are in the order `start + i * stride`,
/// modulo their number.
fn deal<R: Rng>(
    order: &ValueOrder,
    column: usize,
    first: usize,
    target: &mut [f64],
    random: impl FnOnce() -> R,
) {
    let count = order.rows.len() as u64;
    let (mut place, mut stride) = (0, 1);
    if target.len() < order.rows.len() {
        let mut random = random();
        stride = 0;
        while common_divisor(stride, count) != 1 {
            stride = random.random_range(1..count);
        }
        place = (random.random_range(0..count) + first as u64 * stride) % count;
    }
    let rows = std::iter::repeat_with(|| {
        let row = order.rows[place as usize];
        place += stride;
        place -= if place >= count { count } else { 0 };
        row
    });
    gather(&order.table, column, rows, target);
}

/// Fills `target` with these rows of a column.
pub fn gather(table: &Table, column: usize, rows: impl Iterator<Item = usize>, target: &mut [f64]) {
    // Unless few rows are wanted, converting the whole column costs less than a cell at a time.
    if table.doubles(column).is_some() || table.rows() <= 16 * target.len() {
        let mut scratch = Vec::new();
        let values = table.read(column, 0..table.rows(), &mut scratch);
        return target.iter_mut().zip(rows).for_each(|(cell, row)| *cell = values[row]);
    }
    for (cell, row) in target.chunks_mut(1).zip(rows) {
        table.read_into(column, row, cell, |value| value);
    }
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if a == 0 {
        b
    } else {
        common_divisor(b % a, a)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Sample, Weights};
    use crate::linalg::{Matrix, Whole};
    use crate::retention::counted_rows;
    use crate::Monitor;

    #[test]
    fn the_slabs_hold_each_counted_value_of_a_column_once() {
        let monitor = Monitor::default();
        for (rows, columns) in [(30_011, 3), (50, 30_011)] {
            let data = Matrix::from_fn(rows, columns, |i, j| (i + j * rows) as f64);
            let table = Table::from_view(data.whole());
            let weights: Vec<f64> = (0..rows).map(|i| f64::from(i % 11 != 3)).collect();
            let weights = Weights::new(&weights);
            for weights in [None, Some(&weights)] {
                let sample = Sample { weights, ..Sample::new(&table) };
                let slabs = Slab::cut(sample.counted_rows(), columns);
                assert!(slabs.len() > 1);
                let order =
                    ValueOrder { table: table.clone(), rows: counted_rows(sample).collect() };
                let mut shuffler = Shuffler::new(&order, &slabs, 1);
                let mut found = vec![Vec::new(); columns];
                for slab in &slabs {
                    shuffler.load(Context::new(1, &monitor), slab, 0).unwrap();
                    let part = shuffler.rotated(slab, 0);
                    for (j, column) in slab.columns.clone().enumerate() {
                        found[column].extend(part.read(j, 0..part.rows(), &mut Vec::new()));
                    }
                }
                for (j, values) in found.iter_mut().enumerate() {
                    values.sort_by(f64::total_cmp);
                    assert!(counted_rows(sample).map(|i| data[(i, j)]).eq(values.iter().copied()));
                }
            }
        }
    }
}
