//! Centring and scaling, applied to a block at a time as it is read.

use std::ops::Range;

use super::{summarise, ColumnSummary, Divisor, Gaps, Sample};
use crate::context::chunks;
use crate::linalg::vector::{largest_by, transform, unit_for, update};
use crate::linalg::{column_mut, Buffer, ReborrowMut, ViewMut};
use crate::{Context, Error, Result};

/// A column whose standard deviation is under this share of its size differs only by rounding.
const ROUNDING: f64 = 2.0 * f64::EPSILON;

#[derive(Clone, Copy, PartialEq)]
pub enum Centering<'a> {
    None,
    Mean,
    Given(&'a [f64]),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scaling<'a> {
    None,
    /// By the root mean square about the centre: the standard deviation, if that is the mean.
    Unit,
    /// By the square root of that.
    Pareto,
    /// By the standard deviation of a count of two draws that has the column's mean.
    Binomial,
    Given(&'a [f64]),
}

#[derive(Clone, Copy)]
pub struct Preprocessing<'a> {
    pub centering: Centering<'a>,
    pub scaling: Scaling<'a>,
    pub divisor: Divisor,
}

/// The map from a column's values to standardised ones.
#[derive(Clone, Copy)]
pub struct Transform {
    pub center: f64,
    /// The part of the centre that a double cannot hold.
    pub remainder: f64,
    pub factor: f64,
    /// The value, in original units, that a missing cell is read as when gaps are filled.
    pub fill: f64,
}

impl Transform {
    pub fn new(center: f64, scale: f64) -> Self {
        Self { center, remainder: 0.0, factor: 1.0 / scale, fill: center }
    }

    #[inline(always)]
    pub fn apply(self, value: f64) -> f64 {
        ((value - self.center) - self.remainder) * self.factor
    }

    /// A missing cell, standardised. The true mean is zero here, not the rounded one.
    pub fn filled(self) -> f64 {
        (self.fill - self.center) * self.factor
    }
}

/// The centre and scale of each column, and what was learnt in finding them.
pub struct Standardisation {
    pub center: Vec<f64>,
    pub scale: Vec<f64>,
    pub means: Vec<f64>,
    /// Standard deviations about the means, in original units.
    pub sds: Vec<f64>,
    /// The root of the total variance of the standardised columns.
    pub total_sd: f64,
    /// Transforms to the solvers' units, in which the longest column has a length near one.
    pub transforms: Vec<Transform>,
    /// A standardised value times this is in the solvers' units.
    pub unit: f64,
    pub divisor: f64,
    pub on_means: bool,
}

impl Standardisation {
    pub fn of(context: Context, sample: Sample, preprocessing: Preprocessing) -> Result<Self> {
        let summaries = summarise(context, sample)?;
        Self::from_summaries(
            &summaries,
            sample.total_weight(),
            sample.divisor(preprocessing.divisor),
            preprocessing,
        )
    }

    /// From summaries of rows of total `weight`, whose sums of squares are divided by `divisor`.
    pub fn from_summaries(
        summaries: &[ColumnSummary],
        weight: f64,
        divisor: f64,
        preprocessing: Preprocessing,
    ) -> Result<Self> {
        let Preprocessing { centering, scaling, .. } = preprocessing;
        let (on_means, root_divisor) = (centering == Centering::Mean, divisor.sqrt());
        let means: Vec<f64> = summaries.iter().map(|summary| summary.mean).collect();
        let center = match centering {
            Centering::None => vec![0.0; means.len()],
            Centering::Mean => means.clone(),
            Centering::Given(center) => center.to_vec(),
        };
        let spread = |j: usize| {
            if on_means {
                summaries[j].spread
            } else {
                summaries[j].spread_about(center[j], weight)
            }
        };
        let sizes: Vec<f64> = (0..means.len()).map(|j| spread(j) / root_divisor).collect();
        let constant = |&j: &usize| match scaling {
            Scaling::None | Scaling::Given(_) => false,
            Scaling::Unit | Scaling::Pareto => sizes[j] <= ROUNDING * center[j].abs(),
            Scaling::Binomial => summaries[j].spread / root_divisor <= ROUNDING * means[j],
        };
        let columns: Vec<usize> = (0..means.len()).filter(constant).collect();
        if !columns.is_empty() {
            return Err(Error::ConstantColumns { columns });
        }
        let scale = match scaling {
            Scaling::None => vec![1.0; means.len()],
            Scaling::Given(scale) => scale.to_vec(),
            Scaling::Unit => sizes.clone(),
            Scaling::Pareto => sizes.iter().map(|size| size.sqrt()).collect(),
            Scaling::Binomial => means.iter().map(|m| (m * (1.0 - m / 2.0)).sqrt()).collect(),
        };
        let scaled: Vec<f64> =
            sizes.iter().zip(&scale).map(|(size, scale)| (size / scale).abs()).collect();
        let unit = unit_for(largest_by(&scaled, |size| size) * root_divisor);
        let transforms: Vec<Transform> = (0..means.len())
            .map(|j| Transform {
                center: center[j],
                remainder: if on_means { summaries[j].remainder } else { 0.0 },
                factor: unit / scale[j],
                fill: means[j],
            })
            .collect();
        let representable = |j: usize| {
            (scaled[j] * root_divisor * transforms[j].factor + 1.0 / scale[j]).is_finite()
        };
        if let Some(column) = (0..means.len()).find(|&j| !representable(j)) {
            return Err(Error::OutOfRange { column });
        }
        Ok(Self {
            total_sd: scaled.iter().map(|size| (size * unit).powi(2)).sum::<f64>().sqrt() / unit,
            sds: summaries.iter().map(|summary| summary.spread / root_divisor).collect(),
            center,
            scale,
            means,
            transforms,
            unit,
            divisor,
            on_means,
        })
    }

    /// Transforms by the centre and scale as they are reported, which is how rows are scored.
    pub fn reported(&self) -> Vec<Transform> {
        let one = |j: usize| Transform {
            fill: self.means[j],
            ..Transform::new(self.center[j], self.scale[j])
        };
        (0..self.center.len()).map(one).collect()
    }

    /// The standard deviation of a component whose singular value, in the solvers' units, is given.
    pub fn sdev(&self, singular_value: f64) -> f64 {
        singular_value / self.divisor.sqrt() / self.unit
    }
}

/// A sample seen through its transforms, with each row multiplied by the root of its weight.
#[derive(Clone, Copy)]
pub struct Standardised<'a> {
    pub sample: Sample<'a>,
    pub transforms: &'a [Transform],
}

impl Standardised<'_> {
    pub fn rows(self) -> usize {
        self.sample.table.rows()
    }

    pub fn columns(self) -> usize {
        self.sample.table.columns()
    }

    /// Fills `target` from one column, starting at row `first`.
    pub fn read_column(self, column: usize, first: usize, target: &mut [f64]) {
        let map = self.transforms[column];
        self.sample.table.read_into(column, first, target, move |value| map.apply(value));
        self.fill_and_weigh(column, first, target);
    }

    fn fill_and_weigh(self, column: usize, first: usize, target: &mut [f64]) {
        let (Sample { weights, gaps, .. }, map) = (self.sample, self.transforms[column]);
        if gaps == Gaps::FillWithMean {
            let fill = map.filled();
            transform(target, |value| if value.is_nan() { fill } else { value });
        }
        if let Some(weights) = weights {
            let roots = &weights.roots()[first..first + target.len()];
            update(target, roots, |value, root| if root > 0.0 { value * root } else { 0.0 });
        }
    }

    /// Reads a block into `buffer`, column-major.
    pub fn block<'b>(
        self,
        context: Context,
        rows: Range<usize>,
        columns: Range<usize>,
        buffer: &'b mut Buffer,
    ) -> ViewMut<'b> {
        let mut block = buffer.shaped_on(context, rows.len(), columns.len());
        self.fill(context, block.rb_mut(), rows.start, columns.start);
        block
    }

    /// Fills a column-major `target` with the block whose first cell is given.
    pub fn fill(self, context: Context, mut target: ViewMut, row: usize, column: usize) {
        let (rows, columns) = target.shape();
        if context.threads() > 1 && columns > 1 && rows * columns > super::BLOCK_VALUES {
            let (left, right) = target.split_at_col_mut(columns / 2);
            context.join(
                |half| self.fill(half, left, row, column),
                |half| self.fill(half, right, row, column + columns / 2),
            );
            return;
        }
        if self.sample.table.source().is_none() {
            for j in 0..columns {
                self.read_column(column + j, row, column_mut(target.rb_mut(), j));
            }
            return;
        }
        // A few columns at a time are still in cache when they are standardised.
        for group in chunks(0..columns, (super::BLOCK_VALUES / rows.max(1)).max(32)) {
            let block = target.rb_mut().subcols_mut(group.start, group.len());
            self.sample.table.read_block(row, column + group.start, block);
            for j in group {
                let (cells, map) = (column_mut(target.rb_mut(), j), self.transforms[column + j]);
                transform(cells, move |value| map.apply(value));
                self.fill_and_weigh(column + j, row, cells);
            }
        }
    }
}
