//! Products with a run of incomplete rows, and with the mask of their observed cells.
//!
//! In the values, each row is multiplied by the root of its weight and each gap is zero. The mask
//! is one for an observed cell and zero for a gap. A dense table is read a tile at a time, and a
//! sparse one by its stored cells.

use std::ops::Range;

use crate::context::chunks;
use crate::data::{Standardised, Table};
use crate::linalg::vector::{dot, sum, two_sum, update, vectorised};
use crate::linalg::{
    column, column_mut, multiply, Buffer, Reborrow, ReborrowMut, Update, View, ViewMut,
};
use crate::{Context, Result};

const WIDEST: usize = 128;
/// Cells in a tile. Its values, its mask and a result of its size stay in the second-level cache.
const CELLS: usize = 24 << 10;
/// Stored cells in a sparse panel, unless it has more columns than that.
const LISTED: usize = 1 << 18;
/// Products of two columns that are multiplied by the mask at once.
const PAIRS_AT_ONCE: usize = 64;
/// With this many of them, and this many cells to each gap, it is quicker to go by the gaps.
const MANY_PAIRS: usize = 24;
const CELLS_TO_A_GAP: usize = 32;

/// The most rows that a panel should have.
pub fn panel_rows(table: &Table) -> usize {
    if !table.is_sparse() {
        return (CELLS / table.columns().clamp(1, WIDEST) / 24 * 24).min(1920);
    }
    let stored: usize = (0..table.columns()).map(|j| table.stored(j).0.len()).sum();
    (table.rows() / (1 + stored / LISTED.max(4 * table.columns()))).clamp(1, CELLS)
}

/// One range of rows for each thread, unless there is too little to share.
pub fn thread_ranges(context: Context, rows: usize, columns: usize) -> Vec<Range<usize>> {
    context.split(rows, (CELLS / columns.max(1)).max(8), rows)
}

pub struct Tile<'a> {
    pub columns: Range<usize>,
    pub values: View<'a>,
    pub mask: View<'a>,
}

#[derive(Default)]
pub struct Panel {
    rows: Range<usize>,
    roots: Vec<f64>,
    raw: Buffer,
    values: Buffer,
    mask: Buffer,
    paired: Buffer,
    scratch: Vec<f64>,
    /// The first column of the tile in the buffers. A narrow panel is read only once.
    held: Option<usize>,
    listed_values: Listing,
    listed_mask: Listing,
    listed_squares: Vec<f64>,
}

impl Panel {
    /// Moves to other rows.
    pub fn open(&mut self, data: Standardised, rows: Range<usize>) {
        self.roots.clear();
        match data.sample.weights {
            Some(weights) => self.roots.extend(&weights.roots()[rows.clone()]),
            None => self.roots.resize(rows.len(), 1.0),
        }
        (self.rows, self.held) = (rows, None);
        if data.sample.table.is_sparse() {
            self.list(data);
        }
    }

    /// The root of the weight of each row.
    pub fn roots(&self) -> &[f64] {
        &self.roots
    }

    /// Writes the values times `factor`, and the mask times the product of each of these `pairs` of
    /// the columns of `paired`. A column past the last stands for ones.
    pub fn times(
        &mut self,
        context: Context,
        data: Standardised,
        (factor, mut products): (View, ViewMut),
        (paired, pairs, mut masked): (View, &[(usize, usize)], ViewMut),
        mut squares: Option<&mut [f64]>,
    ) -> Result<()> {
        let multiply_pair = |target: &mut [f64], (i, j): (usize, usize), rows: Range<usize>| {
            target.fill(1.0);
            for index in [i, j].into_iter().filter(|&index| index < paired.ncols()) {
                update(target, &column(paired, index)[rows.clone()], |a, b| a * b);
            }
        };
        let mut sums = vec![Compensated::default(); self.rows.len()];
        if data.sample.table.is_sparse() {
            for h in 0..factor.ncols() {
                context.checkpoint()?;
                let target = column_mut(products.rb_mut(), h);
                self.listed_values.times(column(factor, h), &mut sums, Update::Replace, target);
                update(target, &self.roots, weighted);
            }
            self.scratch.resize(data.columns(), 0.0);
            for (entry, &pair) in pairs.iter().enumerate() {
                context.checkpoint()?;
                multiply_pair(&mut self.scratch, pair, 0..data.columns());
                let target = column_mut(masked.rb_mut(), entry);
                self.listed_mask.times(&self.scratch, &mut sums, Update::Replace, target);
            }
            squares.iter_mut().for_each(|squares| squares.copy_from_slice(&self.listed_squares));
            return Ok(());
        }
        squares.iter_mut().for_each(|squares| squares.fill(0.0));
        let mut buffer = std::mem::take(&mut self.paired);
        self.sweep(context, data, |tile| {
            let (first, width) = (tile.columns.start, tile.columns.len());
            let how = if first == 0 { Update::Replace } else { Update::Add };
            multiply(context, products.rb_mut(), how, tile.values, factor.subrows(first, width));
            let gaps = if pairs.len() >= MANY_PAIRS { few_gaps(tile.mask) } else { None };
            for group in chunks(0..pairs.len(), PAIRS_AT_ONCE) {
                let mut block = buffer.shaped(width, group.len());
                for (slot, &pair) in pairs[group.clone()].iter().enumerate() {
                    multiply_pair(column_mut(block.rb_mut(), slot), pair, tile.columns.clone());
                }
                let mut target = masked.rb_mut().subcols_mut(group.start, group.len());
                match &gaps {
                    Some(mask) => (0..group.len()).for_each(|h| {
                        let target = column_mut(target.rb_mut(), h);
                        mask.times(column(block.rb(), h), &mut sums, how, target)
                    }),
                    None => multiply(context, target, how, tile.mask, block.rb()),
                }
            }
            if let Some(squares) = &mut squares {
                (0..width).for_each(|j| update(squares, column(tile.values, j), |s, z| s + z * z));
            }
        })?;
        self.paired = buffer;
        Ok(())
    }

    /// Adds the values' transpose times one factor, and the mask's times another.
    pub fn add_transposed(
        &mut self,
        context: Context,
        data: Standardised,
        (factor, mut products): (View, ViewMut),
        (mask_factor, mut masked): (View, ViewMut),
    ) -> Result<()> {
        if data.sample.table.is_sparse() {
            for h in 0..factor.ncols() {
                context.checkpoint()?;
                self.scratch.clear();
                self.scratch.extend(column(factor, h));
                update(&mut self.scratch, &self.roots, weighted);
                self.listed_values.add_transposed(&self.scratch, column_mut(products.rb_mut(), h));
            }
            for h in 0..mask_factor.ncols() {
                context.checkpoint()?;
                let target = column_mut(masked.rb_mut(), h);
                self.listed_mask.add_transposed(column(mask_factor, h), target);
            }
            return Ok(());
        }
        self.sweep(context, data, |tile| {
            let (first, width) = (tile.columns.start, tile.columns.len());
            let target = products.rb_mut().subrows_mut(first, width);
            multiply(context, target, Update::Add, tile.values.transpose(), factor);
            let target = masked.rb_mut().subrows_mut(first, width);
            multiply(context, target, Update::Add, tile.mask.transpose(), mask_factor);
        })
    }

    /// Writes the sum of squares that each row's observed cells have left, a column for each of
    /// the last components: with one column, that after all of them. It visits every cell.
    pub fn squares_left(
        &mut self,
        context: Context,
        data: Standardised,
        (scores, loadings): (View, View),
        mut squares: ViewMut,
    ) -> Result<()> {
        let together = scores.ncols() + 1 - squares.ncols();
        let mut buffer = std::mem::take(&mut self.paired);
        squares.fill(0.0);
        self.sweep(context, data, |tile| {
            let loadings = loadings.subrows(tile.columns.start, tile.columns.len());
            let mut left = buffer.shaped(scores.nrows(), loadings.nrows());
            left.copy_from(tile.values);
            for h in 0..squares.ncols() {
                let (first, count) = if h == 0 { (0, together) } else { (together + h - 1, 1) };
                let (scores, loadings) =
                    (scores.subcols(first, count), loadings.subcols(first, count));
                multiply(context, left.rb_mut(), Update::Subtract, scores, loadings.transpose());
                for j in 0..left.ncols() {
                    let sums = column_mut(squares.rb_mut(), h);
                    add_masked_squares(sums, column(left.rb(), j), column(tile.mask, j));
                }
            }
        })?;
        self.paired = buffer;
        Ok(())
    }

    /// Visits every cell, in tiles from left to right.
    pub fn sweep(
        &mut self,
        context: Context,
        data: Standardised,
        mut visit: impl FnMut(Tile),
    ) -> Result<()> {
        let table = data.sample.table;
        for columns in chunks(0..data.columns(), (CELLS / self.rows.len().max(1)).clamp(8, WIDEST))
        {
            context.checkpoint()?;
            let mut values = self.values.shaped(self.rows.len(), columns.len());
            let mut mask = self.mask.shaped(self.rows.len(), columns.len());
            if self.held.replace(columns.start) != Some(columns.start) {
                // A source may have a quicker way to a block than column by column.
                let block = table.source().map(|_| {
                    let mut block = self.raw.shaped(self.rows.len(), columns.len());
                    table.read_block(self.rows.start, columns.start, block.rb_mut());
                    block
                });
                for (j, at) in columns.clone().enumerate() {
                    if at + 2 < data.columns() {
                        table.prefetch(at + 2, self.rows.clone());
                    }
                    let raw = match &block {
                        Some(block) => column(block.rb(), j),
                        None => table.read(at, self.rows.clone(), &mut self.scratch),
                    };
                    let map = data.transforms[at];
                    let targets = (column_mut(values.rb_mut(), j), column_mut(mask.rb_mut(), j));
                    split_column(raw, &self.roots, move |value| map.apply(value), targets);
                }
            }
            visit(Tile { columns, values: values.rb(), mask: mask.rb() });
        }
        Ok(())
    }

    /// Lists how the stored cells differ from the others in their column, before weighting.
    fn list(&mut self, data: Standardised) {
        let Self { rows, roots, listed_values: values, listed_mask: mask, .. } = self;
        let (table, squares) = (data.sample.table, &mut self.listed_squares);
        for listing in [&mut *values, &mut *mask] {
            listing.usual.clear();
            listing.cells.clear();
        }
        squares.clear();
        squares.resize(rows.len(), 0.0);
        for (j, map) in data.transforms.iter().enumerate() {
            let split = |raw: f64| match table.is_gap(raw) {
                true => (0.0, 0.0),
                false => (map.apply(raw), 1.0),
            };
            let (positions, stored) = table.stored(j);
            let position = |end: usize| positions.partition_point(|&row| (row as usize) < end);
            let within = position(rows.start)..position(rows.end);
            // Zero may lie far from the values of a column that is mostly stored, and would cancel.
            let full = 2 * within.len() > rows.len();
            let usual = if full { (0.0, 1.0) } else { split(0.0) };
            values.usual.push(usual.0);
            mask.usual.push(usual.1);
            let mut add = |row: usize, raw: f64| {
                let (value, seen) = split(raw);
                if roots[row] > 0.0 {
                    values.cells.push((row as u32, j as u32, value - usual.0));
                    squares[row] += value * value - usual.0 * usual.0;
                }
                if seen != usual.1 {
                    mask.cells.push((row as u32, j as u32, seen - usual.1));
                }
            };
            if full {
                let cells = table.read(j, rows.clone(), &mut self.scratch);
                cells.iter().enumerate().for_each(|(row, &raw)| add(row, raw));
            } else {
                within.for_each(|at| add(positions[at] as usize - rows.start, stored[at]));
            }
        }
        let usual = dot(&values.usual, &values.usual);
        update(squares, roots, |square, root| weighted(square + usual, root * root));
    }
}

/// A mask as a listing, if its zeros are few.
fn few_gaps(mask: View) -> Option<Listing> {
    let (rows, columns) = mask.shape();
    let mut cells = Vec::new();
    for j in (0..columns).filter(|&j| sum(column(mask, j)) < rows as f64) {
        let gaps = column(mask, j).iter().enumerate().filter(|(_, &seen)| seen == 0.0);
        cells.extend(gaps.map(|(row, _)| (row as u32, j as u32, -1.0)));
        if cells.len() * CELLS_TO_A_GAP > rows * columns {
            return None;
        }
    }
    Some(Listing { usual: vec![1.0; columns], cells })
}

/// A sum that keeps what rounding drops, so that a large term can be taken out of it again.
#[derive(Clone, Copy, Default)]
struct Compensated {
    rounded: f64,
    dropped: f64,
}

impl Compensated {
    #[inline(always)]
    fn plus(self, term: f64) -> Self {
        let (rounded, dropped) = two_sum(self.rounded, term);
        Self { rounded, dropped: self.dropped + dropped }
    }
}

/// A matrix as the usual value of each column, and the row, column and excess of other cells.
#[derive(Default)]
struct Listing {
    usual: Vec<f64>,
    cells: Vec<(u32, u32, f64)>,
}

impl Listing {
    /// Replaces `target` by the product, or adds that. `sums` is scratch space, one for each row.
    /// A row may lack the one column that makes up nearly all of the usual sum.
    fn times(&self, vector: &[f64], sums: &mut [Compensated], how: Update, target: &mut [f64]) {
        let terms = self.usual.iter().zip(vector).map(|(usual, factor)| usual * factor);
        sums.fill(terms.fold(Compensated::default(), Compensated::plus));
        for &(row, column, excess) in &self.cells {
            sums[row as usize] = sums[row as usize].plus(excess * vector[column as usize]);
        }
        update(target, sums, move |old, sum| {
            sum.rounded + sum.dropped + if how == Update::Replace { 0.0 } else { old }
        });
    }

    fn add_transposed(&self, vector: &[f64], target: &mut [f64]) {
        let total = sum(vector);
        update(target, &self.usual, |sum, usual| sum + usual * total);
        for &(row, column, excess) in &self.cells {
            target[column as usize] += excess * vector[row as usize];
        }
    }
}

/// A row of weight zero may hold anything.
#[inline(always)]
fn weighted(value: f64, root: f64) -> f64 {
    if root > 0.0 {
        value * root
    } else {
        0.0
    }
}

fn split_column(
    raw: &[f64],
    roots: &[f64],
    standardise: impl Fn(f64) -> f64,
    (values, mask): (&mut [f64], &mut [f64]),
) {
    vectorised(
        #[inline(always)]
        move || {
            for ((value, mask), (&raw, &root)) in
                values.iter_mut().zip(mask).zip(raw.iter().zip(roots))
            {
                let weighted = standardise(raw) * root;
                *value = if !raw.is_nan() & (root > 0.0) { weighted } else { 0.0 };
                *mask = if raw.is_nan() { 0.0 } else { 1.0 };
            }
        },
    );
}

fn add_masked_squares(sums: &mut [f64], values: &[f64], mask: &[f64]) {
    vectorised(
        #[inline(always)]
        move || {
            for (sum, (value, mask)) in sums.iter_mut().zip(values.iter().zip(mask)) {
                *sum += mask * value * value;
            }
        },
    );
}

/// Adds `times` the product of `a` and `b` to `sums`, cell by cell.
pub fn add_products(sums: &mut [f64], times: f64, a: &[f64], b: &[f64]) {
    vectorised(
        #[inline(always)]
        move || {
            for (sum, (a, b)) in sums.iter_mut().zip(a.iter().zip(b)) {
                *sum += times * a * b;
            }
        },
    );
}
