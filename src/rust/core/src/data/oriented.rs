//! Standardised data as a matrix `A` with its long side first: the data if tall, else its transpose.
//! Solvers work on the short side, so tall and wide data share all their code.

use std::ops::Range;
use std::sync::OnceLock;

use super::{NormalProduct, Passes, Standardised, BLOCK_VALUES};
use crate::context::chunks;
use crate::linalg::vector::dot;
use crate::linalg::{
    add_cross_product, column, longest_block, mirror_lower, multiply, split_rows, zeros_on, Buffer,
    Matrix, Reborrow, ReborrowMut, Update, View, ViewMut, Whole,
};
use crate::{Context, Result};

/// Above this many values, one sum shared by all threads replaces a sum for each.
const PRIVATE_SUM: usize = 640 * 640;

#[derive(Clone, Copy)]
pub struct Oriented<'a> {
    pub data: Standardised<'a>,
}

impl<'a> Oriented<'a> {
    pub fn is_wide(self) -> bool {
        self.data.sample.table.is_wide()
    }

    pub fn long(self) -> usize {
        self.data.sample.table.sides().0
    }

    pub fn short(self) -> usize {
        self.data.sample.table.sides().1
    }

    fn passes(self) -> &'a dyn Passes {
        self.data.sample.passes()
    }

    /// `A'A`.
    pub fn cross_product(self, context: Context) -> Result<Matrix> {
        context.begin("Forming the cross-product", self.long());
        self.passes().cross_product(context, self)
    }

    /// See [`Passes::quick_cross_product`].
    pub fn quick_cross_product(self, context: Context) -> Result<(Matrix, f64)> {
        context.begin("Forming the cross-product", self.long());
        self.passes().quick_cross_product(context, self)
    }

    /// `(A * basis)' (A * basis)`.
    pub fn projected_cross_product(self, context: Context, basis: View) -> Result<Matrix> {
        context.begin("Refining the small components", self.long());
        self.passes().projected_cross_product(context, self, basis)
    }

    /// The length of each column of `A * basis`.
    pub fn projected_lengths(self, context: Context, basis: View) -> Result<Vec<f64>> {
        context.begin("Measuring the small components", self.long());
        let squares = self.passes().projected_squares(context, self, basis)?;
        Ok(squares.iter().map(|square| square.sqrt()).collect())
    }

    /// A function that gives `A' (A * basis)`, reading the data once.
    pub fn normal_product(self, context: Context<'a>) -> Result<NormalProduct<'a>> {
        self.normal_product_and_diagonal(context, None)
    }

    /// The same function, which also fills `diagonal` with that of `A'A` where it comes nearly free.
    pub fn normal_product_and_diagonal(
        self,
        context: Context<'a>,
        diagonal: Option<&'a OnceLock<Vec<f64>>>,
    ) -> Result<NormalProduct<'a>> {
        self.passes().normal_product(context, self, diagonal)
    }

    /// Writes `A * basis` to `target`, for wide data: the loadings, before they are normalised.
    pub fn project_columns(self, context: Context, basis: View, target: ViewMut) -> Result<()> {
        context.begin("Computing the loadings", self.long());
        self.passes().project_columns(context, self, basis, target)
    }
}

/// The passes over dense blocks.
impl Oriented<'_> {
    /// Rows of `A` in a block: as many as fit in cache, but enough to keep the kernels busy.
    fn block_length(self, width: usize) -> usize {
        let shortest = match (self.is_wide(), width > 32) {
            (true, false) => 24,
            (false, false) | (true, true) => 240,
            (false, true) => 480,
        };
        (BLOCK_VALUES / self.short() / 48 * 48).clamp(shortest, longest_block())
    }

    fn block<'b>(
        self,
        context: Context,
        part: Range<usize>,
        buffer: &'b mut Buffer,
    ) -> ViewMut<'b> {
        let (table, next) = (self.data.sample.table, part.end..part.end + part.len());
        if self.is_wide() {
            table.announce(0..self.short(), next);
            self.data.block(context, 0..self.short(), part, buffer).transpose_mut()
        } else {
            table.announce(next, 0..self.short());
            self.data.block(context, part, 0..self.short(), buffer)
        }
    }

    /// Ranges of the long side that are each worth a task.
    fn tasks(self, context: Context, block_length: usize) -> Vec<Range<usize>> {
        // Each task allocates its own buffers, so with large ones there are fewer.
        let per_thread = if self.short() * block_length > 2 * BLOCK_VALUES { 1 } else { 8 };
        let few = self.long().div_ceil(per_thread * context.threads());
        context.split(
            self.long(),
            block_length.min(BLOCK_VALUES / self.short() + 8),
            few.clamp(8 * block_length, 64 * block_length),
        )
    }

    /// Sums what `add` makes of each block, given scratch space, into a matrix of that shape.
    fn sum_blocks(
        self,
        context: Context,
        (rows, columns): (usize, usize),
        block_length: usize,
        add: impl Fn(Context, View, &mut Buffer, ViewMut) + Sync,
    ) -> Result<Matrix> {
        let (tasks, block_length) = if rows * columns > PRIVATE_SUM {
            (context.split(self.long(), self.long(), self.long()), 512)
        } else {
            (self.tasks(context, block_length), block_length)
        };
        let task = |context: Context, range: Range<usize>| {
            let (mut total, mut buffer, mut scratch) =
                (zeros_on(context, rows, columns), Buffer::default(), Buffer::default());
            for part in chunks(range, block_length) {
                add(
                    context,
                    self.block(context, part.clone(), &mut buffer).rb(),
                    &mut scratch,
                    total.whole_mut(),
                );
                context.advance(part.len())?;
            }
            Ok(total)
        };
        context.reduce(&tasks, &task, &|left, right| left + right)
    }

    /// Sums what `add` makes of each block of `A * basis` and of `A` itself.
    fn sum_projected(
        self,
        context: Context,
        shape: (usize, usize),
        basis: View,
        add: impl Fn(Context, View, View, ViewMut) + Sync,
    ) -> Result<Matrix> {
        self.sum_blocks(
            context,
            shape,
            self.block_length(basis.ncols()),
            |context, block, scratch, total| {
                let mut projected = scratch.shaped(block.nrows(), basis.ncols());
                multiply(context, projected.rb_mut(), Update::Replace, block, basis);
                add(context, projected.rb(), block, total);
            },
        )
    }

    pub(super) fn cross_product_in_blocks(self, context: Context) -> Result<Matrix> {
        let order = self.short();
        let add = |context: Context, block: View, _: &mut Buffer, total: ViewMut| {
            add_cross_product(context, total, block)
        };
        let mut total = self.sum_blocks(context, (order, order), self.block_length(order), add)?;
        mirror_lower(context, total.whole_mut());
        Ok(total)
    }

    pub(super) fn projected_cross_product_in_blocks(
        self,
        context: Context,
        basis: View,
    ) -> Result<Matrix> {
        let order = basis.ncols();
        let add = |context: Context, projected: View, _: View, total: ViewMut| {
            add_cross_product(context, total, projected)
        };
        let mut total = self.sum_projected(context, (order, order), basis, add)?;
        mirror_lower(context, total.whole_mut());
        Ok(total)
    }

    pub(super) fn projected_squares_in_blocks(
        self,
        context: Context,
        basis: View,
    ) -> Result<Matrix> {
        self.sum_projected(context, (basis.ncols(), 1), basis, |_, projected, _, mut total| {
            for j in 0..projected.ncols() {
                total[(j, 0)] += dot(column(projected, j), column(projected, j));
            }
        })
    }

    pub(super) fn normal_product_in_blocks(self, context: Context, basis: View) -> Result<Matrix> {
        self.sum_projected(context, basis.shape(), basis, |context, projected, block, total| {
            multiply(context, total, Update::Add, block.transpose(), projected);
        })
    }

    pub(super) fn project_columns_in_blocks(
        self,
        context: Context,
        basis: View,
        target: ViewMut,
    ) -> Result<()> {
        let block_length = self.block_length(basis.ncols());
        let tasks = self.tasks(context, block_length);
        context.map(
            split_rows(target, &tasks).into_iter().zip(tasks),
            |context, (mut target, range)| {
                let mut buffer = Buffer::default();
                for part in chunks(range.clone(), block_length) {
                    let block = self.block(context, part.clone(), &mut buffer);
                    let target = target.rb_mut().subrows_mut(part.start - range.start, part.len());
                    multiply(context, target, Update::Replace, block.rb(), basis);
                    context.advance(part.len())?;
                }
                Ok(())
            },
        )?;
        Ok(())
    }
}
