//! Matrix products: cut to fit threads and cache, then handed to a kernel.

use std::cell::Cell;
use std::convert::Infallible;
use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::kernels::{Product, NARROW_DEPTH};
use super::panels::Panels;
use super::upcoming::Upcoming;
use super::{
    column, split_rows, zeros, Buffer, Matrix, Reborrow, ReborrowMut, View, ViewMut, Whole,
};
use crate::context::chunks;
use crate::Context;

/// Multiplications that are worth a thread of their own.
const TASK_WORK: usize = 1 << 19;
/// Values of an operand that stay in the second-level cache.
const CACHED: usize = 64 << 10;

/// Columns of a target from which a row-major left operand is packed in panels.
const REPACK_FROM: usize = 128;
/// The same for a column-major one, with vectors narrower than AVX-512's.
const PACK_FROM: usize = 48;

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

/// The most rows of a narrow block that leave room in cache for the next block, which is fetched.
pub fn longest_block() -> usize {
    if super::instruction_set() == Ok("avx512") {
        1920
    } else {
        960
    }
}

/// Copies the lower triangle over the upper one.
pub fn mirror_lower(context: Context, mut matrix: ViewMut) {
    let order = matrix.nrows();
    if order <= 32 {
        return (0..order)
            .for_each(|j| (j + 1..order).for_each(|i| matrix[(j, i)] = matrix[(i, j)]));
    }
    let context = if order < 256 { context.sequential() } else { context };
    let (first, upper, lower, last) = matrix.split_at_mut(order / 2, order / 2);
    context.join(|context| mirror_lower(context, first), |context| mirror_lower(context, last));
    let bands: Vec<_> = chunks(0..lower.nrows(), 32).collect();
    let Ok(_) = context.map(
        split_rows(upper.transpose_mut(), &bands).into_iter().zip(&bands),
        |_, (mut band, rows)| {
            for j in 0..band.ncols() {
                let cells = &column(lower.rb(), j)[rows.clone()];
                band.rb_mut()
                    .col_mut(j)
                    .iter_mut()
                    .zip(cells)
                    .for_each(|(cell, &value)| *cell = value);
            }
            Ok::<_, Infallible>(())
        },
    );
}

fn dispatch(context: Context, mut job: Product) {
    let (rows, columns, depth) = (job.target.nrows(), job.target.ncols(), job.left.ncols());
    let parts = (rows * columns.max(8) * depth / TASK_WORK).min(context.threads());
    if depth == 0 && job.update == Update::Replace {
        job.target.fill(0.0);
    }
    if rows == 0 || columns == 0 || depth == 0 {
        return;
    }
    if parts < 2 {
        super::arch().dispatch(InCache(context, job));
    } else if depth > 2 * rows.max(columns) || job.first_row.is_some() && rows <= 24 * parts {
        share_depth(context, job, parts);
    } else {
        share_target(context, job, parts);
    }
}

/// Cuts `0..length` at the `edge` of each of that many equal shares, rounded to whole tiles.
fn cut(length: usize, parts: usize, edge: impl Fn(f64) -> f64) -> Vec<Range<usize>> {
    let tile = if length >= 192 * parts { 24 } else { 8 };
    let edge = |part: usize| match edge(part as f64 / parts as f64) * length as f64 {
        _ if part == parts => length,
        exact => ((exact / tile as f64).round() as usize * tile).min(length),
    };
    (0..parts).map(|part| edge(part)..edge(part + 1)).filter(|range| !range.is_empty()).collect()
}

/// Has each thread sum some of the terms of a small target.
fn share_depth(context: Context, job: Product, parts: usize) {
    let Product { mut target, update, left, right, first_row } = job;
    let (rows, columns) = target.shape();
    let task = |context: Context, terms: Range<usize>| {
        let mut sum = zeros(rows, columns);
        let (left, right) =
            (left.subcols(terms.start, terms.len()), right.subrows(terms.start, terms.len()));
        let job =
            Product { target: sum.whole_mut(), update: Update::Replace, left, right, first_row };
        dispatch(context.sequential(), job);
        Ok::<_, Infallible>(sum)
    };
    let Ok(sum) = context.reduce(&cut(left.ncols(), parts, |share| share), &task, &|a, b| a + b);
    match update {
        Update::Replace => target.copy_from(sum.whole()),
        Update::Add => target += sum.whole(),
        Update::Subtract => target -= sum.whole(),
    }
}

/// Gives each thread some of the rows of the target, or of its columns if they are more.
fn share_target(context: Context, job: Product, parts: usize) {
    let Product { target, update, left, right, first_row } = job;
    let (rows, columns) = target.shape();
    let jobs: Vec<Product> = if rows >= columns {
        // Rows of a triangle grow longer, so equal areas need more of the early ones.
        let ranges = cut(rows, parts, |share| first_row.map_or(share, |_| share.sqrt()));
        let job = |(target, rows): (_, &Range<usize>)| {
            let left = left.subrows(rows.start, rows.len());
            Product { target, update, left, right, first_row: first_row.map(|_| rows.start) }
        };
        split_rows(target, &ranges).into_iter().zip(&ranges).map(job).collect()
    } else {
        let ranges = cut(columns, parts, |share| share);
        let parts = split_rows(target.transpose_mut(), &ranges).into_iter().zip(&ranges);
        parts
            .map(|(part, columns)| {
                let right = right.subcols(columns.start, columns.len());
                Product { target: part.transpose_mut(), update, left, right, first_row }
            })
            .collect()
    };
    let Ok(_) = context.map(jobs, |context, job| {
        dispatch(context.sequential(), job);
        Ok::<_, Infallible>(())
    });
}

/// Runs the kernel on blocks of `left` that stay in cache while all of `right` goes by.
struct InCache<'a>(Context<'a>, Product<'a>);

impl WithSimd for InCache<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(context, job) = self;
        let (rows, columns, depth) = (job.target.nrows(), job.target.ncols(), job.left.ncols());
        // Processors with narrower vectors than AVX-512's tend to have smaller caches too.
        let narrow = S::F64_LANES < 8;
        // The outer form is the faster, and worth a transposed copy of a block that is used often,
        // or whose dot products would be short.
        let inner = job.has_inner_form() && (columns < REPACK_FROM.min(depth / 3) || rows < 24);
        let pack = !inner && (job.left.row_stride() != 1 || narrow && columns >= PACK_FROM);
        // An operand that is read once streams from memory, best through a few long runs.
        let streamed = columns <= 16 && rows * depth > 2 * CACHED;
        let (deepest, cached) = match (inner, streamed) {
            (true, true) => (2048, 12 * 2048),
            (true, false) => (640, CACHED),
            (false, true) if !pack => (16, CACHED / 2),
            (false, _) if narrow => (NARROW_DEPTH, CACHED / 2),
            (false, _) => (512, CACHED),
        };
        let depth_step = depth.div_ceil(depth.div_ceil(deepest)).next_multiple_of(8);
        let tile = if inner { 30 } else { 24 };
        let row_step =
            rows.div_ceil(rows.div_ceil((cached / depth_step).max(1))).next_multiple_of(tile);
        let mut storage = if pack { PACKED.take() } else { Buffer::default() };
        // Only narrow vectors have been measured to gain from this.
        let mut upcoming = if narrow { Upcoming::borrow() } else { Upcoming::default() };
        let Product { mut target, update, left, right, first_row } = job;
        for part in chunks(0..rows, row_step) {
            let needed = first_row.map_or(columns, |first| first + part.end);
            for slab in chunks(0..depth, depth_step).take_while(|_| context.checkpoint().is_ok()) {
                let left = left.rb().submatrix(part.start, slab.start, part.len(), slab.len());
                let panels = match (inner, pack) {
                    (true, _) => None,
                    (false, true) => Some(Panels::packed::<S>(left, &mut storage)),
                    (false, false) => Some(Panels::in_place(left)),
                };
                Product {
                    target: target.rb_mut().submatrix_mut(part.start, 0, part.len(), needed),
                    update: if slab.start > 0 && update == Update::Replace {
                        Update::Add
                    } else {
                        update
                    },
                    left,
                    right: right.rb().submatrix(slab.start, 0, slab.len(), needed),
                    first_row: first_row.map(|first| first + part.start),
                }
                .run(simd, panels.as_ref(), &mut upcoming);
            }
        }
        upcoming.give_back();
        if pack {
            PACKED.set(storage);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::fill_random;
    use crate::Monitor;

    /// Eight emulated lanes take the tiles and blocks of AVX-512, which a processor may lack.
    #[test]
    fn products_are_right_with_eight_lanes() {
        let monitor = Monitor::default();
        let run = |job: Product| {
            let Product { mut target, update, left, right, first_row } = job;
            let job = Product { target: target.rb_mut(), update, left, right, first_row };
            InCache(Context::new(1, &monitor), job).with_simd(pulp::Scalar512b)
        };
        for (order, depth) in
            [(1, 1), (7, 3), (20, 701), (25, 9), (47, 150), (131, 523), (303, 517)]
        {
            let (mut left, mut right) = (zeros(order, depth), zeros(depth, order));
            fill_random(left.whole_mut(), 1);
            fill_random(right.whole_mut(), 2);
            let (by_row, expected) = (left.transpose(), &left * &right);
            for left in [left.whole(), by_row.whole().transpose()] {
                for first_row in [None, Some(0)] {
                    let mut found = expected.clone();
                    let (target, update) = (found.whole_mut(), Update::Subtract);
                    run(Product { target, update, left, right: right.whole(), first_row });
                    let error = if first_row.is_some() { found.lower_triangle() } else { found };
                    assert!(error.amax() < 1e-12, "{order} x {depth}");
                }
            }
        }
    }
}
