//! A table with each column in its own random order, made a slab at a time so as not to copy it.
//!
//! Wide data is cut into slabs of whole columns. Tall data is cut by rows: each column deals its
//! runs of rows out to the slabs in an order of its own, and its share is then shuffled in full.

use std::ops::Range;

use rand::seq::SliceRandom;
use rand::Rng;

use super::{counted_rows, random_stream};
use crate::data::{Cells, Sample, Table, Values};
use crate::linalg::prefer_huge_pages;
use crate::{Context, Result};

pub const SHUFFLE: usize = 0;
const ROTATE: usize = 1;
const DEAL: usize = 2;

/// Rows that are dealt together, since reading one costs as much as reading its cache line.
const RUN: usize = 8;
/// Rows from which a slab has so many runs that sorted data leaves no trace in its means.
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
    pub fn whole(rows: usize, columns: usize) -> Self {
        Self { index: 0, rows: 0..rows, columns: 0..columns }
    }

    /// Slabs that are all as tall, or as wide, as the table: so they share its short side.
    pub fn cut(rows: usize, columns: usize) -> Vec<Self> {
        let (long, shortest) = match rows < columns {
            true => (columns, (SLAB_VALUES / rows).max(rows + 1)),
            false => (rows, SLAB_ROWS.max(columns)),
        };
        let count = (long / (shortest + RUN)).max(1);
        let edge = |i: usize| if i == count { long } else { i * long / count / RUN * RUN };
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
    table: &'a Table<'a>,
    /// The rows that have weight, unless all do.
    counted: Option<Vec<usize>>,
    seed: u64,
    values: Vec<f64>,
}

impl<'a> Shuffler<'a> {
    pub fn new(sample: Sample<'a>, slabs: &[Slab], seed: u64) -> Self {
        let mut values = vec![0.0; slabs.iter().map(Slab::stored_values).max().unwrap_or(0)];
        prefer_huge_pages(&mut values);
        let counted = sample.weights.map(|_| counted_rows(sample).collect());
        Self { table: sample.table, counted, seed, values }
    }

    /// Loads a slab of the shuffle that has the number `round`.
    pub fn load(&mut self, context: Context, slab: &Slab, round: usize) -> Result<()> {
        let Self { table, ref counted, seed, ref mut values } = *self;
        let (rows, height) = (slab.rows.len(), slab.rows.len() + slab.turn());
        let batch = (1_usize << 15).div_ceil(height);
        let parts = values[..slab.stored_values()].chunks_mut(batch * height).enumerate();
        context.map(parts, |context, (part, values)| {
            let mut random = random_stream(seed, [SHUFFLE, round, slab.index, part]);
            for (target, column) in values.chunks_mut(height).zip(part * batch..) {
                let column = slab.columns.start + column;
                let source = CountedColumn { table, counted: counted.as_deref(), column };
                source.deal(slab.rows.start, &mut target[..rows], || {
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

/// The counted rows of one column.
struct CountedColumn<'a> {
    table: &'a Table<'a>,
    counted: Option<&'a [usize]>,
    column: usize,
}

impl CountedColumn<'_> {
    fn read(&self, first: usize, target: &mut [f64]) {
        let read = |row, target: &mut [f64]| self.table.read_into(self.column, row, target, |v| v);
        let Some(counted) = self.counted else {
            return read(first, target);
        };
        let mut done = 0;
        for adjacent in counted[first..][..target.len()].chunk_by(|&row, &next| row + 1 == next) {
            read(adjacent[0], &mut target[done..][..adjacent.len()]);
            done += adjacent.len();
        }
    }

    /// Reads from place `first` on, once the runs are in the order `start + i * stride`, modulo
    /// their number. Rows that do not fill a run stay at the end.
    fn deal<R: Rng>(&self, first: usize, target: &mut [f64], random: impl FnOnce() -> R) {
        let rows = self.counted.map_or(self.table.rows(), <[_]>::len);
        if target.len() == rows {
            return self.read(0, target);
        }
        let (runs, mut random) = ((rows / RUN) as u64, random());
        let mut stride = 0;
        while common_divisor(stride, runs) != 1 {
            stride = random.random_range(1..runs);
        }
        let mut run = (random.random_range(0..runs) + (first / RUN) as u64 * stride) % runs;
        let mut targets = target.chunks_exact_mut(RUN);
        for target in &mut targets {
            self.read(run as usize * RUN, target);
            run = (run + stride) % runs;
        }
        self.read(runs as usize * RUN, targets.into_remainder());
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
    use crate::data::Weights;
    use crate::linalg::{Matrix, Whole};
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
                let mut shuffler = Shuffler::new(sample, &slabs, 1);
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
