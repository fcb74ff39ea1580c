//! Matrix products: cut to fit threads and cache, then handed to a kernel or to faer.

use std::cell::Cell;

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::Accum;

use super::kernels::{self, Product};
use super::{parallelism, zeros, Buffer, Matrix, Reborrow, ReborrowMut, View, ViewMut, Whole};
use crate::context::chunks;
use crate::Context;

/// Up to this many rows or columns of a target, the kernels beat faer on any processor.
const THIN: usize = 256;
/// Multiplications below which a second thread costs more than it saves.
const PARALLEL_WORK: usize = 1 << 20;
/// Values of an operand that stay in the second-level cache.
const CACHED: usize = 64 << 10;

/// Columns of a target from which a row-major left operand is copied to column-major.
const REPACK_FROM: usize = 128;

thread_local! {
    /// Space for that copy. It is kept, because fresh pages cost more than filling them does.
    static PACKED: Cell<Buffer> = Cell::default();
}

#[derive(Clone, Copy, PartialEq)]
pub enum Update {
    Replace,
    Add,
    Subtract,
}

pub fn product(context: Context, left: View, right: View) -> Matrix {
    let mut result = zeros(left.nrows(), right.ncols());
    multiply(context, result.whole_mut(), Update::Replace, left, right);
    result
}

/// Updates `target` with `left * right`. In a cancelled job, any product may be left unfinished.
pub fn multiply(context: Context, mut target: ViewMut, update: Update, left: View, right: View) {
    let job = Product { target: target.rb_mut(), update, left, right, first_row: None };
    dispatch(context, job);
}

/// Adds `block' * block` to the lower triangle of `target`. The upper one is left undefined.
pub fn add_cross_product(context: Context, mut target: ViewMut, block: View) {
    let job = Product {
        target: target.rb_mut(),
        update: Update::Add,
        left: block.transpose(),
        right: block,
        first_row: Some(0),
    };
    dispatch(context, job);
}

/// Copies the lower triangle over the upper one.
pub fn mirror_lower(mut matrix: ViewMut) {
    for columns in chunks(0..matrix.ncols(), 16) {
        for row in columns.start + 1..matrix.nrows() {
            for column in columns.start..columns.end.min(row) {
                matrix[(column, row)] = matrix[(row, column)];
            }
        }
    }
}

fn dispatch(context: Context, job: Product) {
    let (rows, columns, depth) = (job.target.nrows(), job.target.ncols(), job.left.ncols());
    let fat = rows.min(columns) > THIN && !kernels::are_widest();
    if fat || depth == 0 || !(job.has_inner_form() || job.has_outer_form()) {
        with_faer(context, job);
    } else if context.threads() > 1 && rows * columns.max(8) * depth > PARALLEL_WORK {
        in_halves(context, job);
    } else {
        in_blocks(context, job);
    }
}

fn with_faer(context: Context, job: Product) {
    let (accumulate, sign) = match job.update {
        Update::Replace => (Accum::Replace, 1.0),
        Update::Add => (Accum::Add, 1.0),
        Update::Subtract => (Accum::Add, -1.0),
    };
    let full = BlockStructure::Rectangular;
    let shape = if job.first_row == Some(0) { BlockStructure::TriangularLower } else { full };
    triangular::matmul(
        job.target,
        shape,
        accumulate,
        job.left,
        full,
        job.right,
        full,
        sign,
        parallelism(context),
    );
}

/// Gives each half of the longest dimension to half of the threads.
fn in_halves(context: Context, job: Product) {
    let Product { mut target, update, left, right, first_row } = job;
    let (rows, columns, depth) = (target.nrows(), target.ncols(), left.ncols());
    let half = |length: usize| (length / 2).next_multiple_of(8).min(length);
    let run = |first: Product, second: Product| {
        context.join(|context| dispatch(context, first), |context| dispatch(context, second));
    };
    if depth > 2 * rows.max(columns) || first_row.is_some() && rows <= 48 {
        let mut rest = zeros(rows, columns);
        let ((left, left_rest), (right, right_rest)) =
            (left.split_at_col(half(depth)), right.split_at_row(half(depth)));
        let rest_update = if update == Update::Subtract { update } else { Update::Add };
        run(
            Product { target: target.rb_mut(), update, left, right, first_row },
            Product {
                target: rest.whole_mut(),
                update: rest_update,
                left: left_rest,
                right: right_rest,
                first_row,
            },
        );
        target += rest.whole();
    } else if rows >= columns || first_row.is_some() {
        // Rows of a triangle grow longer, so equal areas need more of the early ones.
        let balanced = |first: usize| {
            ((first.pow(2) + (first + rows).pow(2)) as f64 / 2.0).sqrt() as usize - first
        };
        let cut = first_row.map_or(half(rows), |first| balanced(first).next_multiple_of(8));
        let ((top, bottom), (left, left_bottom)) =
            (target.split_at_row_mut(cut), left.split_at_row(cut));
        let needed = first_row.map_or(columns, |first| first + cut);
        run(
            Product {
                target: top.subcols_mut(0, needed),
                update,
                left,
                right: right.subcols(0, needed),
                first_row,
            },
            Product {
                target: bottom,
                update,
                left: left_bottom,
                right,
                first_row: first_row.map(|first| first + cut),
            },
        );
    } else {
        let ((first, last), (right, right_last)) =
            (target.split_at_col_mut(half(columns)), right.split_at_col(half(columns)));
        run(
            Product { target: first, update, left, right, first_row },
            Product { target: last, update, left, right: right_last, first_row },
        );
    }
}

/// Runs the kernel on blocks of `left` that stay in cache while all of `right` goes by.
fn in_blocks(context: Context, job: Product) {
    // The outer form is the faster, and worth a transposed copy of a block that is used often, or
    // whose dot products would be short.
    let repack = job.has_inner_form()
        && job.target.ncols() >= REPACK_FROM.min(job.left.ncols() / 3)
        && job.target.nrows() >= 24;
    let inner = job.has_inner_form() && !repack;
    let Product { mut target, update, left, right, first_row } = job;
    let (rows, columns, depth) = (target.nrows(), target.ncols(), left.ncols());
    if rows == 0 || columns == 0 {
        return;
    }
    // An operand that is read once streams from memory, best through a few long runs.
    let streamed = columns <= 16 && rows * depth > 2 * CACHED;
    let (deepest, cached) = match (inner, streamed) {
        (true, true) => (2048, 12 * 2048),
        (true, false) => (640, CACHED),
        (false, true) => (16, CACHED / 2),
        (false, false) => (512, CACHED),
    };
    let depth_step = depth.div_ceil(depth.div_ceil(deepest)).next_multiple_of(8);
    let tile = if inner { 30 } else { 24 };
    let row_step =
        rows.div_ceil(rows.div_ceil((cached / depth_step).max(1))).next_multiple_of(tile);
    let mut packed = if repack { PACKED.take() } else { Buffer::default() };
    for part in chunks(0..rows, row_step) {
        let needed = first_row.map_or(columns, |first| first + part.end);
        for slab in chunks(0..depth, depth_step).take_while(|_| context.checkpoint().is_ok()) {
            let left = left.rb().submatrix(part.start, slab.start, part.len(), slab.len());
            Product {
                target: target.rb_mut().submatrix_mut(part.start, 0, part.len(), needed),
                update: if slab.start > 0 && update == Update::Replace {
                    Update::Add
                } else {
                    update
                },
                left: if repack { packed.transposed(left.transpose()) } else { left },
                right: right.rb().submatrix(slab.start, 0, slab.len(), needed),
                first_row: first_row.map(|first| first + part.start),
            }
            .run();
        }
    }
    if repack {
        PACKED.set(packed);
    }
}
