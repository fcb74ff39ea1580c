//! What a kind of data must give, and what it may do better, for every solver to run on it.

use std::sync::OnceLock;

use super::project::project_rows;
use super::summary::summarise_columns;
use super::{ColumnSummary, Lender, Oriented, Sample, Standardised};
use crate::linalg::{column_mut, Matrix, ReborrowMut, View, ViewMut};
use crate::{Context, Result};

/// Cells that are not stored as columns of numbers. A [`Table`](super::Table) adds their size, a
/// selection of columns and the codes of missing values, so `position`s here are of stored columns.
pub trait Source: Sync {
    /// Fills `target` with a column's values from row `first` on. Missing ones are NaN.
    fn read(&self, position: usize, first: usize, target: &mut [f64]);

    /// The same for the columns of a column-major `target`.
    fn read_block(&self, positions: &[usize], first: usize, mut target: ViewMut) {
        for (j, &position) in positions.iter().enumerate() {
            self.read(position, first, column_mut(target.rb_mut(), j));
        }
    }

    /// How to go through a sample of these cells. [`InBlocks`] serves any weights and gaps.
    fn passes(&self, _sample: Sample) -> &dyn Passes {
        &InBlocks
    }

    /// For cells that are slow to read column by column.
    fn lender(&self) -> Option<&dyn Lender> {
        None
    }
}

/// Gives `A' (A * basis)`, where `A` is the [`Oriented`] data.
pub type NormalProduct<'a> = Box<dyn Fn(View) -> Result<Matrix> + Sync + 'a>;

/// What the route weighs. Times are in that of one operation of a large dense product.
#[derive(Clone, Copy)]
pub struct Costs {
    /// A normal product with eight vectors.
    pub pass: f64,
    /// [`Passes::quick_cross_product`].
    pub cross_product: f64,
    /// The doubles that a cross-product may occupy if an iteration could do without it.
    pub room: f64,
    /// Whether a few lines of the long side are quick to read, and tell of the whole's spectrum.
    pub can_sample: bool,
}

/// Every pass that a fit makes over its data. Each reads standardised dense blocks unless it is
/// replaced. The caller has begun a stage, whose steps are the lines of the long side, or the
/// columns for `summarise` and the rows for `project`.
pub trait Passes: Sync {
    fn costs(&self, sample: Sample) -> Costs {
        let (rows, columns) = (sample.table.rows() as f64, sample.table.columns() as f64);
        let cells = rows * columns;
        Costs {
            pass: 85.0 * cells,
            cross_product: cells * (1.15 * rows.min(columns) + 30.0),
            room: cells / 2.0,
            can_sample: true,
        }
    }

    /// A column with a counted cell that is not finite gets a NaN spread, and the caller reports it.
    fn summarise(&self, context: Context, sample: Sample) -> Result<Vec<ColumnSummary>> {
        summarise_columns(context, sample)
    }

    /// `A'A`, with no more rounding error than a product of the standardised cells has.
    fn cross_product(&self, context: Context, data: Oriented) -> Result<Matrix> {
        data.cross_product_in_blocks(context)
    }

    /// `A'A`, perhaps centred after the sums, and the norm of what was then subtracted. The rounding
    /// error grows as if that were added to the largest eigenvalue.
    fn quick_cross_product(&self, context: Context, data: Oriented) -> Result<(Matrix, f64)> {
        Ok((self.cross_product(context, data)?, 0.0))
    }

    /// `(A * basis)' (A * basis)`.
    fn projected_cross_product(
        &self,
        context: Context,
        data: Oriented,
        basis: View,
    ) -> Result<Matrix> {
        data.projected_cross_product_in_blocks(context, basis)
    }

    /// The sum of squares of each column of `A * basis`, as a column.
    fn projected_squares(&self, context: Context, data: Oriented, basis: View) -> Result<Matrix> {
        data.projected_squares_in_blocks(context, basis)
    }

    /// For wide data, a product may also set `diagonal` to that of `A'A`, which spares the scores
    /// their pass.
    fn normal_product<'a>(
        &'a self,
        context: Context<'a>,
        data: Oriented<'a>,
        _diagonal: Option<&'a OnceLock<Vec<f64>>>,
    ) -> Result<NormalProduct<'a>> {
        Ok(Box::new(move |basis| data.normal_product_in_blocks(context, basis)))
    }

    /// Writes `A * basis` to `target`, for wide data.
    fn project_columns(
        &self,
        context: Context,
        data: Oriented,
        basis: View,
        target: ViewMut,
    ) -> Result<()> {
        data.project_columns_in_blocks(context, basis, target)
    }

    /// Writes the scores of unweighted rows, and their residual sums of squares if asked, which
    /// [`leave_residuals`](super::leave_residuals) makes from their total ones.
    fn project(
        &self,
        context: Context,
        data: Standardised,
        loadings: View,
        scores: ViewMut,
        residuals: Option<&mut [f64]>,
    ) -> Result<()> {
        project_rows(context, data, loadings, None, scores, residuals)
    }
}

/// The passes that need nothing but dense blocks.
pub struct InBlocks;

impl Passes for InBlocks {}
