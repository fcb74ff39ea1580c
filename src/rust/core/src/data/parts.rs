//! Passes over data that is lent a part at a time. Each part is a table in memory, and goes through
//! the passes of its own kind, so a sparse one stays sparse.

use std::ops::{Deref, Range};
use std::sync::OnceLock;

use super::project::measure_residuals;
use super::{
    ColumnSummary, Costs, InBlocks, NormalProduct, Oriented, Passes, Sample, Source, Standardised,
    Table,
};
use crate::context::{chunks, split_slice};
use crate::linalg::vector::update;
use crate::linalg::{split_rows, zeros, Matrix, Reborrow, View, ViewMut, Whole};
use crate::{Context, Result};

/// The doubles that a cross-product may take of a memory that the data does not fit in.
const ROOM: f64 = 25e6;

/// What a part is a run of.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Rows,
    Columns,
}

impl Side {
    pub fn long_of(table: &Table) -> Self {
        if table.is_wide() {
            Self::Columns
        } else {
            Self::Rows
        }
    }
}

pub trait Lender: Sync {
    /// Calls `visit` with a table of these rows of the columns stored at these positions.
    fn lend(
        &self,
        positions: &[usize],
        rows: Range<usize>,
        visit: &mut dyn FnMut(Table) -> Result<()>,
    ) -> Result<()>;

    /// The rows or columns in each part.
    fn part_length(&self, table: &Table, side: Side) -> usize;

    /// The side to cut, for a pass that can take either.
    fn side(&self, table: &Table) -> Side;

    /// Whether each thread may hold a part. If not, the threads share one.
    fn lends_many(&self) -> bool;

    /// What an earlier pass found of these columns, with every row counting once.
    fn summaries(&self, _table: &Table) -> Option<Vec<ColumnSummary>> {
        None
    }
}

/// A sample's parts, and the passes that are made of theirs.
pub struct InParts<L>(pub L);

impl<L: Deref<Target: Lender> + Sync> InParts<L> {
    fn cuts(&self, table: &Table, side: Side) -> Vec<Range<usize>> {
        let length = if side == Side::Rows { table.rows() } else { table.columns() };
        let mut cuts: Vec<_> = chunks(0..length, self.0.part_length(table, side).max(1)).collect();
        if cuts.is_empty() {
            cuts.push(0..0);
        }
        cuts
    }

    fn with_part<T>(
        &self,
        sample: Sample,
        (side, cut): (Side, Range<usize>),
        task: impl FnOnce(Sample) -> Result<T>,
    ) -> Result<T> {
        let Sample { table, weights, gaps } = sample;
        let (rows, columns) = match side {
            Side::Rows => (cut, 0..table.columns()),
            Side::Columns => (0..table.rows(), cut),
        };
        let weights = weights.map(|weights| weights.part(rows.clone()));
        let positions: Vec<usize> = columns.map(|column| table.position(column)).collect();
        let (mut task, mut result) = (Some(task), None);
        self.0.lend(&positions, rows, &mut |part| {
            let part = part.into_part_of(table);
            let sample = Sample { table: &part, weights: weights.as_ref(), gaps };
            result = task.take().map(|task| task(sample)).transpose()?;
            Ok(())
        })?;
        Ok(result.expect("a lender visits its part"))
    }

    /// The side that [`Self::fold`] is best given.
    pub fn side(&self, table: &Table) -> Side {
        self.0.side(table)
    }

    /// Merges, in order, what `task` makes of each part and its place along `side`.
    pub fn fold<T: Send>(
        &self,
        context: Context,
        sample: Sample,
        side: Side,
        task: impl Fn(Context, Sample, Range<usize>) -> Result<T> + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> Result<T> {
        let cuts = self.cuts(sample.table, side);
        let task = |context: Context, cut: Range<usize>| {
            let part = (side, cut.clone());
            let found =
                self.with_part(sample, part, |part| task(context.quiet(), part, cut.clone()))?;
            context.advance(cut.len()).map(|()| found)
        };
        if self.0.lends_many() {
            return context.reduce(&cuts, &task, &merge);
        }
        let first = task(context, cuts[0].clone())?;
        cuts[1..].iter().try_fold(first, |all, cut| Ok(merge(all, task(context, cut.clone())?)))
    }

    /// Runs `task` on each part with its own share of the outputs.
    fn fill<T: Send>(
        &self,
        context: Context,
        data: Standardised,
        side: Side,
        shares: impl Iterator<Item = (Range<usize>, T)>,
        task: impl Fn(Context, Standardised, T) -> Result<()> + Sync,
    ) -> Result<()> {
        let run = |context: Context, (cut, share): (Range<usize>, T)| {
            self.with_part(data.sample, (side, cut.clone()), |sample| {
                task(context.quiet(), standardised(data, sample, side, cut.clone()), share)
            })?;
            context.advance(cut.len())
        };
        if self.0.lends_many() {
            context.map(shares, run).map(drop)
        } else {
            shares.into_iter().try_for_each(|share| run(context, share))
        }
    }

    /// Merges what `task` makes of each run of lines of `A`.
    fn fold_long<T: Send>(
        &self,
        context: Context,
        data: Oriented,
        task: impl Fn(Context, Oriented) -> Result<T> + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> Result<T> {
        let (data, side) = (data.data, Side::long_of(data.data.sample.table));
        let task = |context: Context, sample: Sample, cut| {
            task(context, Oriented { data: standardised(data, sample, side, cut) })
        };
        self.fold(context, data.sample, side, task, merge)
    }

    pub(super) fn apply_normal(
        &self,
        context: Context,
        data: Oriented,
        basis: View,
    ) -> Result<Matrix> {
        self.fold_long(context, data, |context, part| part.normal_product(context)?(basis), add)
    }

    /// Scores are sums over runs of columns, so their residuals take a second pass.
    fn project_by_columns(
        &self,
        context: Context,
        data: Standardised,
        loadings: View,
        mut scores: ViewMut,
        residuals: Option<&mut [f64]>,
    ) -> Result<()> {
        let (side, rows) = (Side::Columns, data.rows());
        let own = |cut: &Range<usize>| loadings.subrows(cut.start, cut.len());
        let score = |context: Context, sample: Sample, cut: Range<usize>| {
            let (loadings, mut scores) = (own(&cut), zeros(rows, loadings.ncols()));
            let part = standardised(data, sample, side, cut);
            sample.passes().project(context, part, loadings, scores.whole_mut(), None)?;
            Ok(scores)
        };
        context.begin("Computing the scores", data.columns());
        scores.copy_from(self.fold(context, data.sample, side, score, add)?.whole());
        if let Some(residuals) = residuals {
            let scores = scores.rb();
            let measure = |context: Context, sample: Sample, cut: Range<usize>| {
                measure_residuals(
                    context,
                    standardised(data, sample, side, cut.clone()),
                    own(&cut),
                    scores,
                )
            };
            let merge = |mut left: Vec<f64>, right: Vec<f64>| {
                update(&mut left, &right, |left, right| left + right);
                left
            };
            context.begin("Measuring the residuals", data.columns());
            residuals.copy_from_slice(&self.fold(context, data.sample, side, measure, merge)?);
        }
        Ok(())
    }
}

fn standardised<'a>(
    whole: Standardised<'a>,
    sample: Sample<'a>,
    side: Side,
    cut: Range<usize>,
) -> Standardised<'a> {
    let transforms = if side == Side::Rows { whole.transforms } else { &whole.transforms[cut] };
    Standardised { sample, transforms }
}

fn add(left: Matrix, right: Matrix) -> Matrix {
    left + right
}

impl<L: Lender> Source for InParts<Box<L>> {
    fn read(&self, position: usize, first: usize, target: &mut [f64]) {
        let lent = self.0.lend(&[position], first..first + target.len(), &mut |part| {
            part.read_into(0, 0, target, |value| value);
            Ok(())
        });
        // A lender that fails has cancelled the job.
        if lent.is_err() {
            target.fill(f64::NAN);
        }
    }

    fn passes(&self, _: Sample) -> &dyn Passes {
        self
    }

    fn lender(&self) -> Option<&dyn Lender> {
        Some(&*self.0)
    }
}

impl<L: Deref<Target: Lender> + Sync> Passes for InParts<L> {
    fn costs(&self, sample: Sample) -> Costs {
        // Fetching the parts is most of any pass.
        let costs = InBlocks.costs(sample);
        Costs { pass: 20.0 * costs.pass, room: ROOM, can_sample: false, ..costs }
    }

    fn summarise(&self, context: Context, sample: Sample) -> Result<Vec<ColumnSummary>> {
        let (side, table) = (self.side(sample.table), sample.table);
        if let Some(known) = self.0.summaries(table).filter(|_| sample.weights.is_none()) {
            return Ok(known);
        }
        context.begin(
            "Reading the data",
            if side == Side::Rows { table.rows() } else { table.columns() },
        );
        let merge = |mut left: Vec<ColumnSummary>, right: Vec<ColumnSummary>| {
            match side {
                Side::Rows => left.iter_mut().zip(right).for_each(|(a, b)| *a = a.merge(b)),
                Side::Columns => left.extend(right),
            }
            left
        };
        self.fold(
            context,
            sample,
            side,
            |context, part, _| part.passes().summarise(context, part),
            merge,
        )
    }

    fn cross_product(&self, context: Context, data: Oriented) -> Result<Matrix> {
        self.fold_long(context, data, |context, part| part.cross_product(context), add)
    }

    fn quick_cross_product(&self, context: Context, data: Oriented) -> Result<(Matrix, f64)> {
        let merge =
            |left: (Matrix, f64), right: (Matrix, f64)| (left.0 + right.0, left.1 + right.1);
        self.fold_long(context, data, |context, part| part.quick_cross_product(context), merge)
    }

    fn projected_cross_product(
        &self,
        context: Context,
        data: Oriented,
        basis: View,
    ) -> Result<Matrix> {
        self.fold_long(
            context,
            data,
            |context, part| part.projected_cross_product(context, basis),
            add,
        )
    }

    fn projected_squares(&self, context: Context, data: Oriented, basis: View) -> Result<Matrix> {
        let squares = |context: Context, part: Oriented| {
            part.data.sample.passes().projected_squares(context, part, basis)
        };
        self.fold_long(context, data, squares, add)
    }

    fn normal_product<'a>(
        &'a self,
        context: Context<'a>,
        data: Oriented<'a>,
        _: Option<&'a OnceLock<Vec<f64>>>,
    ) -> Result<NormalProduct<'a>> {
        Ok(Box::new(move |basis| self.apply_normal(context, data, basis)))
    }

    fn project_columns(
        &self,
        context: Context,
        data: Oriented,
        basis: View,
        target: ViewMut,
    ) -> Result<()> {
        let cuts = self.cuts(data.data.sample.table, Side::Columns);
        let shares = cuts.iter().cloned().zip(split_rows(target, &cuts));
        self.fill(context, data.data, Side::Columns, shares, |context, data, target| {
            Oriented { data }.project_columns(context, basis, target)
        })
    }

    fn project(
        &self,
        context: Context,
        data: Standardised,
        loadings: View,
        scores: ViewMut,
        residuals: Option<&mut [f64]>,
    ) -> Result<()> {
        if self.side(data.sample.table) == Side::Columns {
            return self.project_by_columns(context, data, loadings, scores, residuals);
        }
        let cuts = self.cuts(data.sample.table, Side::Rows);
        let mut residuals = residuals.map(|residuals| split_slice(residuals, &cuts).into_iter());
        let shares = split_rows(scores, &cuts).into_iter();
        let shares = shares.map(|scores| (scores, residuals.as_mut().and_then(Iterator::next)));
        self.fill(
            context,
            data,
            Side::Rows,
            cuts.iter().cloned().zip(shares),
            |context, part, (scores, residuals)| {
                part.sample.passes().project(context, part, loadings, scores, residuals)
            },
        )
    }
}
