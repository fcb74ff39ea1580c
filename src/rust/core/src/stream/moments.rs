//! A summary of some rows that merges with others without losing accuracy.
//!
//! A sum of cross-products loses components under 1e-8 of the largest, and a mean held in one double
//! loses the spread at a large offset. So this keeps a square root of the covariance, merged by QR,
//! and each mean with the remainder that rounding it left.

use super::factor::covariance_root;
use crate::data::{summarise, ColumnSummary, Divisor, Sample};
use crate::linalg::vector::{dot, largest_by, sum_by, unit_for, update};
use crate::linalg::{column, column_mut, triangular_factor, zeros, Matrix, Whole};
use crate::{Context, Error, Result};

#[derive(Clone)]
pub struct Moments {
    /// The number of rows of positive weight.
    pub rows: f64,
    /// Their total weight.
    pub weight: f64,
    /// The sum of the squares of each row's share of that weight.
    pub concentration: f64,
    /// One minus `concentration`, kept apart because either may be lost in the other's rounding.
    pub dispersion: f64,
    pub means: Vec<f64>,
    pub remainders: Vec<f64>,
    /// `F'F` is the weighted mean of the centred rows' outer products. It has no more rows than columns.
    pub factor: Matrix,
}

impl Moments {
    pub fn empty(columns: usize) -> Self {
        Self {
            rows: 0.0,
            weight: 0.0,
            concentration: 0.0,
            dispersion: 0.0,
            means: vec![0.0; columns],
            remainders: vec![0.0; columns],
            factor: zeros(0, columns),
        }
    }

    /// The doubles that it takes to make or merge summaries of that size.
    pub fn doubles_needed(rows: f64, columns: usize) -> f64 {
        10.0 * rows.min(columns as f64) * columns as f64
    }

    /// Summarises a sample in which a weight of one stands for `unit_weight`. One row must count.
    pub fn of(context: Context, sample: Sample, unit_weight: f64) -> Result<Self> {
        let columns = summarise(context, sample)?;
        let (rows, total) = (sample.counted_rows(), sample.total_weight());
        let squares =
            sample.weights.map_or(total, |weights| dot(weights.values(), weights.values()));
        Ok(Self {
            rows: rows as f64,
            weight: total * unit_weight,
            concentration: squares / total / total,
            dispersion: if rows == 1 { 0.0 } else { sample.divisor(Divisor::Unbiased) / total },
            means: columns.iter().map(|column| column.mean).collect(),
            remainders: columns.iter().map(|column| column.remainder).collect(),
            factor: covariance_root(context, sample, &columns)?,
        })
    }

    pub fn columns(&self) -> usize {
        self.means.len()
    }

    fn location(&self, j: usize, weight: f64) -> ColumnSummary {
        ColumnSummary { weight, mean: self.means[j], remainder: self.remainders[j], spread: 0.0 }
    }

    /// A column's summary, with the weights scaled to add up to one.
    pub fn column_summary(&self, j: usize) -> ColumnSummary {
        let values = column(self.factor.whole(), j);
        let unit = unit_for(largest_by(values, f64::abs));
        let squares = sum_by(values, values, |value, _| (value * unit).powi(2));
        ColumnSummary { spread: squares.sqrt() / unit, ..self.location(j, 1.0) }
    }

    /// The summary of both sets of rows.
    pub fn merge(self, context: Context, other: Self) -> Result<Self> {
        assert_eq!(self.columns(), other.columns());
        if self.rows == 0.0 || other.rows == 0.0 {
            return Ok(if self.rows == 0.0 { other } else { self });
        }
        let weight = self.weight + other.weight;
        let (own, theirs) = (self.weight / weight, other.weight / weight);
        let (own_root, their_root) = (own.sqrt(), theirs.sqrt());
        let (top, bottom) = (self.factor.nrows(), other.factor.nrows());
        let mut stacked = zeros(top + bottom + 1, self.columns());
        let mut locations = Vec::with_capacity(self.columns());
        for j in 0..self.columns() {
            let (here, there) = (self.location(j, own), other.location(j, theirs));
            let distance = here.distance_to(there);
            if !distance.is_finite() {
                return Err(Error::OutOfRange { column: j });
            }
            let (upper, lower) = column_mut(stacked.whole_mut(), j).split_at_mut(top);
            update(upper, column(self.factor.whole(), j), |_, value| value * own_root);
            update(&mut lower[..bottom], column(other.factor.whole(), j), |_, v| v * their_root);
            lower[bottom] = distance * own_root * their_root;
            locations.push(here.merge(there));
        }
        let blend = |mine: f64, yours: f64| own * own * mine + theirs * theirs * yours;
        Ok(Self {
            rows: self.rows + other.rows,
            weight,
            concentration: blend(self.concentration, other.concentration),
            dispersion: blend(self.dispersion, other.dispersion) + 2.0 * own * theirs,
            means: locations.iter().map(|location| location.mean).collect(),
            remainders: locations.iter().map(|location| location.remainder).collect(),
            factor: triangular_factor(context, stacked.whole())?,
        })
    }

    /// This summary's columns at those positions among `columns`, the rest of which are zeros.
    pub fn spread_over(self, positions: &[usize], columns: usize) -> Self {
        if positions.len() == columns {
            return self;
        }
        let (mut means, mut remainders) = (vec![0.0; columns], vec![0.0; columns]);
        let mut factor = zeros(self.factor.nrows(), columns);
        for (j, &position) in positions.iter().enumerate() {
            (means[position], remainders[position]) = (self.means[j], self.remainders[j]);
            factor.set_column(position, &self.factor.column(j));
        }
        Self { means, remainders, factor, ..self }
    }
}
