//! How many cells each row and column lacks.

use std::ops::Range;

use crate::context::{chunks, split_slice};
use crate::data::{InParts, Sample, Side, Source, Table};
use crate::linalg::vector::{sum_by, update};
use crate::{Context, Result};

/// Rows that are counted while they sit in the first-level cache.
const CHUNK: usize = 2048;

/// Counts are doubles, so that the loops that make them vectorise.
pub struct Census {
    /// The gaps in each row, whatever its weight.
    pub by_row: Vec<f64>,
    /// The gaps in each column, among the rows of positive weight.
    pub by_column: Vec<f64>,
}

impl Census {
    pub fn of(context: Context, sample: Sample) -> Result<Self> {
        let (rows, columns) = (sample.table.rows(), sample.table.columns());
        context.begin("Counting the gaps", rows);
        if let Some(parts) = sample.table.source().and_then(Source::lender).map(InParts) {
            let side = parts.side(sample.table);
            let count = |context: Context, part: Sample, _| Self::of(context, part);
            return parts.fold(context, sample, side, count, |left, right| left.join(right, side));
        }
        let mut by_row = vec![0.0; rows];
        let tasks = context.split(rows, 64, rows);
        let parts = split_slice(&mut by_row, &tasks).into_iter().zip(tasks);
        let counts = context.map(parts, |context, (by_row, rows)| {
            if sample.table.sparse_count().is_some() {
                count_stored(context, sample, rows, by_row)
            } else {
                count_dense(context, sample, rows, by_row)
            }
        })?;
        let by_column = (0..columns).map(|j| counts.iter().map(|part| part[j]).sum()).collect();
        Ok(Self { by_row, by_column })
    }

    fn join(mut self, next: Self, side: Side) -> Self {
        let ((longer, more), (summed, terms)) = {
            let pairs = ((&mut self.by_row, next.by_row), (&mut self.by_column, next.by_column));
            if side == Side::Rows {
                pairs
            } else {
                (pairs.1, pairs.0)
            }
        };
        longer.extend(more);
        update(summed, &terms, |sum, term| sum + term);
        self
    }
}

fn count_dense(
    context: Context,
    sample: Sample,
    range: Range<usize>,
    by_row: &mut [f64],
) -> Result<Vec<f64>> {
    let (mut by_column, mut scratch) = (vec![0.0; sample.table.columns()], Vec::new());
    let gap = |value: f64| f64::from(value.is_nan());
    for (rows, by_row) in chunks(range, CHUNK).zip(by_row.chunks_mut(CHUNK)) {
        for (column, count) in by_column.iter_mut().enumerate() {
            context.checkpoint()?;
            let values = sample.table.read(column, rows.clone(), &mut scratch);
            update(by_row, values, |count, value| count + gap(value));
            *count += match sample.weights {
                None => sum_by(values, values, |value, _| gap(value)),
                Some(weights) => sum_by(values, &weights.values()[rows.clone()], |value, w| {
                    gap(value) * f64::from(w > 0.0)
                }),
            };
        }
        context.advance(rows.len())?;
    }
    Ok(by_column)
}

fn count_stored(
    context: Context,
    sample: Sample,
    range: Range<usize>,
    by_row: &mut [f64],
) -> Result<Vec<f64>> {
    let Sample { table, weights, .. } = sample;
    let count_column = |column: usize| {
        context.checkpoint()?;
        let mut count = 0.0;
        for row in stored_gaps(table, column, range.clone()) {
            by_row[row - range.start] += 1.0;
            count += f64::from(weights.is_none_or(|weights| weights.values()[row] > 0.0));
        }
        Ok(count)
    };
    (0..table.columns()).map(count_column).collect()
}

/// The rows within `range` at which a sparse column stores a missing value.
pub fn stored_gaps<'a>(
    table: &'a Table,
    column: usize,
    range: Range<usize>,
) -> impl Iterator<Item = usize> + 'a {
    let (rows, values) = table.stored(column);
    let position = |end: usize| rows.partition_point(|&row| (row as usize) < end);
    (position(range.start)..position(range.end))
        .filter(|&at| table.is_gap(values[at]))
        .map(|at| rows[at] as usize)
}
