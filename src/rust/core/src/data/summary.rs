//! Means and spreads of columns, in one pass and accurate at any offset or magnitude.

use std::ops::Range;

use super::{Gaps, Sample};
use crate::context::chunks;
use crate::linalg::vector::{largest_by, shifted_sums, sum, two_sum, unit_for};
use crate::{Context, Error, Result};

/// Rows that are summarised while they sit in the first-level cache.
const CHUNK: usize = 4096;
/// Visits to a chunk. One is the rule; a poor first guess of its mean or size costs another each.
const MOST_ATTEMPTS: usize = 5;
/// Values that are worth a task of their own.
const TASK_VALUES: usize = 1 << 17;

#[derive(Clone, Copy, Default, Debug)]
pub struct ColumnSummary {
    /// The total weight of the observed cells.
    pub weight: f64,
    /// The mean, rounded to a double.
    pub mean: f64,
    /// What that rounding lost. At a large offset it can exceed the smallest components.
    pub remainder: f64,
    /// The root of the weighted sum of squares about the mean.
    pub spread: f64,
}

impl ColumnSummary {
    fn new(weight: f64, shift: f64, offset: f64, spread: f64) -> Self {
        let (mean, remainder) = two_sum(shift, offset);
        Self { weight, mean, remainder, spread }
    }

    /// The other summary's mean minus this one's.
    pub fn distance_to(self, other: Self) -> f64 {
        (other.mean - self.mean) + (other.remainder - self.remainder)
    }

    /// The summary of both sets of rows (Chan, Golub and LeVeque, 1979).
    pub fn merge(self, other: Self) -> Self {
        if other.weight > self.weight {
            return other.merge(self);
        }
        if other.weight == 0.0 {
            return self;
        }
        let (weight, distance) = (self.weight + other.weight, self.distance_to(other));
        let share = other.weight / weight;
        let spread = self.spread.hypot(other.spread).hypot(distance * (self.weight * share).sqrt());
        Self::new(weight, self.mean, self.remainder + distance * share, spread)
    }

    /// The root of the weighted sum of squares about `center`, for rows of that total weight.
    pub fn spread_about(self, center: f64, weight: f64) -> f64 {
        self.spread.hypot(((self.mean - center) + self.remainder) * weight.sqrt())
    }

    /// Summarises values that are all counted. A value that is not finite gives a NaN spread.
    fn of(values: &[f64], weights: Option<&[f64]>) -> Self {
        let total = weights.map_or(values.len() as f64, sum);
        if total == 0.0 {
            return Self::default();
        }
        // Measured from a member, the mean of equal values is exactly that value.
        let head = &values[..values.len().min(8)];
        let mut shift =
            head[0] + head.iter().map(|value| value - head[0]).sum::<f64>() / head.len() as f64;
        let (mut unit, mut summary) = (1.0, Self::default());
        for _ in 0..MOST_ATTEMPTS {
            let (sum, squares) = shifted_sums(values, weights, shift, unit);
            let centred = squares - sum * (sum / total);
            summary = Self::new(total, shift, sum / total / unit, centred.abs().sqrt() / unit);
            if !(1e-200..1e200).contains(&squares) {
                let better = unit_for(largest_by(values, |value| (value - shift).abs()));
                if better != std::mem::replace(&mut unit, better) {
                    continue;
                }
            }
            // Otherwise the shift was so far from the mean that the subtraction lost digits.
            if centred >= squares / 2.0 || summary.mean == shift {
                break;
            }
            shift = summary.mean;
        }
        summary
    }
}

/// Summarises each column, and refuses values that a fit cannot use.
pub fn summarise(context: Context, sample: Sample) -> Result<Vec<ColumnSummary>> {
    context.begin("Reading the columns", sample.table.columns());
    let summaries = sample.passes().summarise(context, sample)?;
    for (column, summary) in summaries.iter().enumerate() {
        if !(summary.spread.is_finite() && summary.mean.is_finite()) {
            return Err(find_fault(sample, column));
        }
        if summary.weight == 0.0 {
            return Err(Error::EmptyColumn { column });
        }
    }
    Ok(summaries)
}

fn find_fault(sample: Sample, column: usize) -> Error {
    let mut scratch = Vec::new();
    for rows in chunks(0..sample.table.rows(), CHUNK) {
        let mut cells = sample.table.read(column, rows.clone(), &mut scratch).iter().zip(rows);
        if let Some((&value, row)) =
            cells.find(|&(&value, row)| !value.is_finite() && weight_of(sample, value, row) > 0.0)
        {
            return Error::NonFinite { row, column, value };
        }
    }
    Error::OutOfRange { column }
}

pub(super) fn summarise_columns(context: Context, sample: Sample) -> Result<Vec<ColumnSummary>> {
    let (rows, columns) = (sample.table.rows(), sample.table.columns());
    let per_column =
        sample.table.sparse_count().map_or(rows, |count| count / columns.max(1)).max(16);
    let width = (TASK_VALUES / per_column).max(1);
    let groups = context.split(columns, width.div_ceil(4), width);
    // A few long columns would leave threads without work.
    let height = if sample.table.is_sparse() { rows } else { 2 * TASK_VALUES };
    let bands = context.sequential().split(rows, 1, height);
    let tasks = groups.iter().flat_map(|group| bands.iter().map(move |band| (group, band)));
    let parts = context.map(tasks, |context, (group, band)| {
        let mut reader =
            Reader { sample, raw: Vec::new(), values: Vec::new(), weights: Vec::new() };
        let summaries: Result<Vec<_>> =
            group.clone().map(|column| reader.column(context, column, band.clone())).collect();
        context.advance(if band.end == rows { group.len() } else { 0 })?;
        summaries
    })?;
    let mut summaries = vec![ColumnSummary::default(); columns];
    for (group, parts) in groups.into_iter().zip(parts.chunks(bands.len())) {
        for part in parts {
            summaries[group.clone()]
                .iter_mut()
                .zip(part)
                .for_each(|(all, &part)| *all = all.merge(part));
        }
    }
    Ok(summaries)
}

struct Reader<'a> {
    sample: Sample<'a>,
    raw: Vec<f64>,
    values: Vec<f64>,
    weights: Vec<f64>,
}

impl Reader<'_> {
    /// A sparse column is taken whole.
    fn column(
        &mut self,
        context: Context,
        column: usize,
        rows: Range<usize>,
    ) -> Result<ColumnSummary> {
        if let Some(summary) = self.sparse_column(column) {
            return Ok(summary);
        }
        let mut summary = ColumnSummary::default();
        for rows in chunks(rows, CHUNK) {
            context.checkpoint()?;
            summary = summary.merge(self.dense_chunk(column, rows));
        }
        Ok(summary)
    }

    fn dense_chunk(&mut self, column: usize, rows: Range<usize>) -> ColumnSummary {
        let Sample { table, weights, gaps } = self.sample;
        let raw = table.read(column, rows.clone(), &mut self.raw);
        if weights.is_none() && gaps == Gaps::Refuse {
            return ColumnSummary::of(raw, None);
        }
        let cells = raw.iter().copied().zip(rows);
        summarise_counted(self.sample, cells, &mut self.values, &mut self.weights)
    }

    /// Summarises the stored cells, and the zeros as one group. `None` if there are few zeros.
    fn sparse_column(&mut self, column: usize) -> Option<ColumnSummary> {
        let Sample { table, weights, gaps } = self.sample;
        table.sparse_count()?;
        let (rows, values) = table.stored(column);
        let stored_weight = weights
            .map_or(rows.len() as f64, |w| rows.iter().map(|&row| w.values()[row as usize]).sum());
        let zeros = ColumnSummary {
            weight: self.sample.total_weight() - stored_weight,
            ..Default::default()
        };
        if zeros.weight < 0.01 * stored_weight {
            return None;
        }
        if weights.is_none() && gaps == Gaps::Refuse && table.missing_codes().is_empty() {
            return Some(
                values
                    .chunks(CHUNK)
                    .fold(zeros, |all, chunk| all.merge(ColumnSummary::of(chunk, None))),
            );
        }
        let decoded = |value: &f64| if table.is_gap(*value) { f64::NAN } else { *value };
        let cells = values.iter().map(decoded).zip(rows.iter().map(|&row| row as usize));
        Some(zeros.merge(summarise_counted(
            self.sample,
            cells,
            &mut self.values,
            &mut self.weights,
        )))
    }
}

#[inline(always)]
fn weight_of(sample: Sample, value: f64, row: usize) -> f64 {
    let weight = sample.weight(row);
    if sample.gaps == Gaps::FillWithMean && value.is_nan() {
        0.0
    } else {
        weight
    }
}

/// Summarises those of the (value, row) pairs that carry weight.
fn summarise_counted(
    sample: Sample,
    cells: impl ExactSizeIterator<Item = (f64, usize)>,
    values: &mut Vec<f64>,
    weights: &mut Vec<f64>,
) -> ColumnSummary {
    values.resize(cells.len(), 0.0);
    weights.resize(cells.len(), 0.0);
    let mut count = 0;
    for (value, row) in cells {
        let weight = weight_of(sample, value, row);
        (values[count], weights[count]) = (value, weight);
        count += usize::from(weight > 0.0);
    }
    ColumnSummary::of(&values[..count], Some(&weights[..count]))
}
