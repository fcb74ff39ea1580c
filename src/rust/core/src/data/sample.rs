//! A table together with how much each of its rows counts.

use std::ops::Range;

use super::dense_product::DenseColumns;
use super::sparse_product::{self, SparseColumns};
use super::{Passes, Table};
use crate::linalg::vector::{largest_by, sum, sum_by};

/// What to do with a missing cell in a row that counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Gaps {
    Refuse,
    /// Read it as the mean of its column's observed cells.
    FillWithMean,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Divisor {
    /// n - 1, or its equivalent for reliability weights.
    Unbiased,
    Count,
}

/// Row weights, rescaled so that the largest is one. A row of weight zero may hold anything.
pub struct Weights {
    values: Vec<f64>,
    roots: Vec<f64>,
    total: f64,
    unbiased_total: f64,
    positive: usize,
}

impl Weights {
    /// The weights must be finite and not negative, and one at least must be positive.
    pub fn new(weights: &[f64]) -> Self {
        let largest = largest_by(weights, |weight| weight);
        let values: Vec<f64> = weights.iter().map(|weight| weight / largest).collect();
        let total = sum(&values);
        // Summed over pairs, `total - sum(w^2) / total` survives one weight that dwarfs the rest.
        let (_, pairs) =
            values.iter().fold((0.0, 0.0), |(before, pairs), &w| (before + w, pairs + before * w));
        Self {
            roots: values.iter().map(|weight| weight.sqrt()).collect(),
            total,
            unbiased_total: 2.0 * pairs / total,
            positive: sum_by(&values, &values, |weight, _| f64::from(weight > 0.0)) as usize,
            values,
        }
    }

    /// The weights of some rows, which are not rescaled, and so give no divisor of their own.
    pub(super) fn part(&self, rows: Range<usize>) -> Self {
        let values = self.values[rows.clone()].to_vec();
        Self {
            roots: self.roots[rows].to_vec(),
            total: sum(&values),
            unbiased_total: f64::NAN,
            positive: values.iter().filter(|&&weight| weight > 0.0).count(),
            values,
        }
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn roots(&self) -> &[f64] {
        &self.roots
    }
}

#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub table: &'a Table<'a>,
    pub weights: Option<&'a Weights>,
    pub gaps: Gaps,
}

impl<'a> Sample<'a> {
    /// Every row counts once, and no cell may be missing.
    pub fn new(table: &'a Table<'a>) -> Self {
        Self { table, weights: None, gaps: Gaps::Refuse }
    }

    pub fn passes(self) -> &'a dyn Passes {
        match self.table.source() {
            Some(source) => source.passes(self),
            None if sparse_product::pays(self.table) => &SparseColumns,
            None => &DenseColumns,
        }
    }

    /// The number of rows with a positive weight.
    pub fn counted_rows(self) -> usize {
        self.weights.map_or(self.table.rows(), |weights| weights.positive)
    }

    #[inline(always)]
    pub fn weight(self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights.values()[row])
    }

    pub fn total_weight(self) -> f64 {
        self.weights.map_or(self.table.rows() as f64, |weights| weights.total)
    }

    /// What a sum of squares is divided by to give a variance. A single row divides by one.
    pub fn divisor(self, divisor: Divisor) -> f64 {
        match (divisor, self.weights) {
            (Divisor::Count, _) => self.total_weight(),
            _ if self.counted_rows() == 1 => 1.0,
            (Divisor::Unbiased, Some(weights)) => weights.unbiased_total,
            (Divisor::Unbiased, None) => self.total_weight() - 1.0,
        }
    }
}
