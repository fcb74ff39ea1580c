//! Products of up to eight vectors with columns that are read where they lie, and centred in
//! registers. For so few vectors, a standardised copy would take as long as the product.

use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::lines::{Line, Lines, WIDTH};
use super::vector::prefetch_address;
use super::{ReborrowMut, View, ViewMut};

/// Columns that are added to a tile while it is in registers.
pub const GROUP: usize = 12;
/// How many columns ahead each product fetches. On a block of one group, they share the next.
const DOT_AHEAD: usize = 9;
const COMBINE_AHEAD: usize = 15;

/// A column whose cells count as `((value - center) - remainder) * factor`.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub values: &'a [f64],
    pub center: f64,
    pub remainder: f64,
    pub factor: f64,
}

/// Up to eight vectors. Each eight rows are a tile, with one line of each vector.
#[derive(Default)]
pub struct Tiles(Lines);

impl Tiles {
    /// Makes these vectors of `rows` zeros.
    pub fn reset(&mut self, rows: usize) {
        self.0.reset(rows.next_multiple_of(WIDTH));
    }

    pub fn of(vectors: View) -> Self {
        let mut tiles = Self::default();
        tiles.reset(vectors.nrows());
        for (lane, vector) in vectors.col_iter().enumerate() {
            for (row, &value) in vector.iter().enumerate() {
                tiles.0[row / WIDTH * WIDTH + lane].0[row % WIDTH] = value;
            }
        }
        tiles
    }

    pub fn write(&self, mut target: ViewMut) {
        for lane in 0..target.ncols() {
            let cells = super::column_mut(target.rb_mut(), lane).chunks_mut(WIDTH);
            for (cells, tile) in cells.zip(self.0.chunks_exact(WIDTH)) {
                cells.iter_mut().zip(tile[lane].0).for_each(|(cell, value)| *cell = value);
            }
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.0.add(&other.0);
        self
    }

    /// The tiles from `row` on, which must be the first of one.
    pub fn starting_at(&self, row: usize) -> &[Line] {
        &self.0[row..]
    }

    pub fn starting_at_mut(&mut self, row: usize) -> &mut [Line] {
        &mut self.0[row..]
    }
}

/// Some rows of some of `all` the columns.
#[derive(Clone)]
pub struct Block<'a> {
    pub all: &'a [Column<'a>],
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// The row and column at which the next block to be read starts. It may be out of range.
    pub next: (usize, usize),
}

impl<'a> Block<'a> {
    /// Adds the block's transpose times the first `width` vectors of `tiles` to `by_column`.
    pub fn add_dots(&self, width: usize, tiles: &[Line], by_column: &mut [Line]) {
        super::arch().dispatch(ThinJob(self, width, Task::Dots(tiles, by_column)));
    }

    /// Adds the block times the first `width` lanes of `by_column` to `tiles`, and each row's sum
    /// of squares to `squares`.
    pub fn add_product(
        &self,
        width: usize,
        by_column: &[Line],
        tiles: &mut [Line],
        squares: Option<&mut [f64]>,
    ) {
        super::arch().dispatch(ThinJob(self, width, Task::Product(by_column, tiles, squares)));
    }

    /// The block's column at `index`, and where to fetch from while reading it.
    #[inline(always)]
    fn source(&self, index: usize, ahead: usize) -> Operand<'a> {
        let column = self.all[self.columns.start + index];
        let (row, later) = match (index + ahead).checked_sub(self.columns.len()) {
            None => (self.rows.start, self.columns.start + index + ahead),
            Some(beyond) => (self.next.0, self.next.1 + beyond),
        };
        Operand {
            column: Column { values: &column.values[self.rows.clone()], ..column },
            upcoming: self.all.get(later).unwrap_or(&column).values.as_ptr().wrapping_add(row),
        }
    }

    #[inline(always)]
    fn dots<S: Simd, const COLUMNS: usize, const LANES: usize>(
        &self,
        simd: S,
        tiles: &[Line],
        by_column: &mut [Line],
    ) {
        let (rows, last) = (self.rows.len(), self.columns.len() - 1);
        let whole = rows - rows % S::F64_LANES;
        for (batch, targets) in by_column[..=last].chunks_mut(COLUMNS).enumerate() {
            // The last batch repeats its last column and discards the repeats.
            let sources: [_; COLUMNS] =
                std::array::from_fn(|i| self.source((batch * COLUMNS + i).min(last), DOT_AHEAD));
            let mut sums = [[simd.splat_f64s(0.0); LANES]; COLUMNS];
            // SAFETY: the sources have `rows` values, and `ThinJob` checked that the tiles cover them.
            unsafe {
                for row in (0..whole).step_by(S::F64_LANES) {
                    dot_step(simd, &mut sums, &sources, tiles, row, S::F64_LANES);
                }
                if whole < rows {
                    dot_step(simd, &mut sums, &sources, tiles, whole, rows - whole);
                }
            }
            let mut totals = [Line::default(); COLUMNS];
            for i in 0..COLUMNS {
                for (total, &sum) in totals[i].0.iter_mut().zip(&sums[i]) {
                    *total = simd.reduce_sum_f64s(sum);
                }
            }
            for ((target, total), source) in targets.iter_mut().zip(totals).zip(&sources) {
                *target = target.plus(source.column.factor, total);
            }
        }
    }

    #[inline(always)]
    fn product<S: Simd, const VECTORS: usize, const LANES: usize, const SQUARES: bool>(
        &self,
        simd: S,
        by_column: &[Line],
        tiles: &mut [Line],
        squares: &mut [f64],
    ) {
        let (rows, lanes) = (self.rows.len(), S::F64_LANES);
        let mut terms = [(self.source(0, 0), Line::default()); GROUP];
        for (group, lines) in by_column[..self.columns.len()].chunks(GROUP).enumerate() {
            for (i, (term, line)) in terms.iter_mut().zip(lines).enumerate() {
                let source = self.source(group * GROUP + i, COMBINE_AHEAD);
                *term = (source, line.times(source.column.factor));
            }
            let (terms, mut row) = (&terms[..lines.len()], 0);
            // SAFETY: the sources have `rows` values, and `ThinJob` checked that the tiles cover them.
            unsafe {
                while row + VECTORS * lanes <= rows {
                    combine::<S, VECTORS, LANES, SQUARES>(simd, terms, tiles, squares, row, lanes);
                    row += VECTORS * lanes;
                }
                while row < rows {
                    let count = lanes.min(rows - row);
                    combine::<S, 1, LANES, SQUARES>(simd, terms, tiles, squares, row, count);
                    row += count;
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Operand<'a> {
    column: Column<'a>,
    upcoming: *const f64,
}

impl Operand<'_> {
    /// Centred but unscaled values, and zeros after the first `count`.
    ///
    /// # Safety
    /// The column must have `count` values, at most one vector, from `row` on.
    #[inline(always)]
    unsafe fn load<S: Simd>(&self, simd: S, row: usize, count: usize) -> S::f64s {
        let Column { values, center, remainder, .. } = &self.column;
        prefetch_address(self.upcoming.wrapping_add(row));
        let raw = if count == S::F64_LANES {
            values.as_ptr().add(row).cast::<S::f64s>().read_unaligned()
        } else {
            simd.partial_load_f64s(values.get_unchecked(row..row + count))
        };
        let centred = simd.sub_f64s(raw, simd.splat_f64s(*center));
        let centred = simd.sub_f64s(centred, simd.splat_f64s(*remainder));
        if count == S::F64_LANES {
            centred
        } else {
            simd.mul_f64s(centred, simd.partial_load_f64s(&[1.0; WIDTH][..count]))
        }
    }
}

/// Where in the numbers of some tiles a row of a vector is.
#[inline(always)]
fn offset(row: usize, lane: usize) -> usize {
    (row / WIDTH * WIDTH + lane) * WIDTH + row % WIDTH
}

/// # Safety
/// `row` must start a vector, and the sources and the tiles must have `count` rows from it on.
#[inline(always)]
unsafe fn dot_step<S: Simd, const COLUMNS: usize, const LANES: usize>(
    simd: S,
    sums: &mut [[S::f64s; LANES]; COLUMNS],
    sources: &[Operand; COLUMNS],
    tiles: &[Line],
    row: usize,
    count: usize,
) {
    let mut cells = [simd.splat_f64s(0.0); COLUMNS];
    for (cells, source) in cells.iter_mut().zip(sources) {
        *cells = source.load(simd, row, count);
    }
    for lane in 0..LANES {
        let vector = tiles.as_ptr().cast::<f64>().add(offset(row, lane)).cast::<S::f64s>().read();
        for (sums, &cells) in sums.iter_mut().zip(&cells) {
            sums[lane] = simd.mul_add_e_f64s(cells, vector, sums[lane]);
        }
    }
}

/// Adds the terms to `VECTORS` vectors of `count` rows each.
///
/// # Safety
/// `row` must start a vector, and the sources and the tiles must have all of those rows.
#[inline(always)]
unsafe fn combine<S: Simd, const VECTORS: usize, const LANES: usize, const SQUARES: bool>(
    simd: S,
    terms: &[(Operand, Line)],
    tiles: &mut [Line],
    squares: &mut [f64],
    row: usize,
    count: usize,
) {
    let zero = simd.splat_f64s(0.0);
    let (mut sums, mut square_sums) = ([[zero; LANES]; VECTORS], [zero; VECTORS]);
    for (source, line) in terms {
        let mut cells = [zero; VECTORS];
        for (i, cells) in cells.iter_mut().enumerate() {
            *cells = source.load(simd, row + i * count, count);
            if SQUARES {
                let scaled = simd.mul_f64s(*cells, simd.splat_f64s(source.column.factor));
                square_sums[i] = simd.mul_add_e_f64s(scaled, scaled, square_sums[i]);
            }
        }
        for lane in 0..LANES {
            let weight = simd.splat_f64s(line.0[lane]);
            for (sums, &cells) in sums.iter_mut().zip(&cells) {
                sums[lane] = simd.mul_add_e_f64s(cells, weight, sums[lane]);
            }
        }
    }
    for i in 0..VECTORS {
        let row = row + i * count;
        for (lane, &sum) in sums[i].iter().enumerate() {
            let cell = tiles.as_mut_ptr().cast::<f64>().add(offset(row, lane)).cast::<S::f64s>();
            *cell = simd.add_f64s(*cell, sum);
        }
        if SQUARES {
            let squares = &mut squares[row..row + count];
            let total = simd.add_f64s(simd.partial_load_f64s(squares), square_sums[i]);
            simd.partial_store_f64s(squares, total);
        }
    }
}

enum Task<'a> {
    Dots(&'a [Line], &'a mut [Line]),
    Product(&'a [Line], &'a mut [Line], Option<&'a mut [f64]>),
}

/// A task on a block, for a number of vectors.
struct ThinJob<'a>(&'a Block<'a>, usize, Task<'a>);

impl ThinJob<'_> {
    #[inline(always)]
    fn run<S: Simd, const HELD: usize, const LANES: usize>(self, simd: S) {
        let Self(block, _, task) = self;
        let tiled_rows = match &task {
            Task::Dots(tiles, _) => tiles.len(),
            Task::Product(_, tiles, _) => tiles.len(),
        };
        assert!(tiled_rows >= block.rows.len().next_multiple_of(WIDTH) && S::F64_LANES <= WIDTH);
        match task {
            _ if block.columns.is_empty() => {}
            Task::Dots(tiles, by_column) => block.dots::<S, HELD, LANES>(simd, tiles, by_column),
            Task::Product(by_column, tiles, Some(squares)) => {
                block.product::<S, HELD, LANES, true>(simd, by_column, tiles, squares)
            }
            Task::Product(by_column, tiles, None) => {
                block.product::<S, HELD, LANES, false>(simd, by_column, tiles, &mut [])
            }
        }
    }
}

impl WithSimd for ThinJob<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.1 {
            0..=3 => self.run::<S, 3, 3>(simd),
            _ if S::REGISTER_COUNT >= 32 => self.run::<S, 3, WIDTH>(simd),
            _ => self.run::<S, 1, WIDTH>(simd),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{column, fill_random, Matrix, Whole};

    fn random(rows: usize, columns: usize) -> Matrix {
        let mut matrix = Matrix::zeros(rows, columns);
        fill_random(matrix.whole_mut(), (rows * columns) as u64);
        matrix
    }

    fn check(run: impl Fn(ThinJob)) {
        for (rows, count, width) in [(1, 1, 1), (7, 2, 3), (24, 12, 8), (61, 29, 5), (100, 13, 2)] {
            let stored = random(rows + 3, count + 1).add_scalar(1e9);
            let one = |j: usize| Column {
                values: column(stored.whole(), j),
                center: 1e9,
                remainder: 0.01,
                factor: 1.0 + j as f64,
            };
            let all: Vec<Column> = (0..=count).map(one).collect();
            let block = Block { all: &all, rows: 3..rows + 3, columns: 1..count + 1, next: (9, 9) };
            let cell = |i, j| (stored[(i + 3, j + 1)] - 1e9 - 0.01) * (2.0 + j as f64);
            let (cells, weights) = (Matrix::from_fn(rows, count, cell), random(count, width));

            let (lines, mut squares) = (Lines::of(weights.whole(), 0..width), vec![0.0; rows]);
            let (mut tiles, mut by_column) = (Tiles::default(), Lines::zeros(count));
            tiles.reset(rows);
            run(ThinJob(
                &block,
                width,
                Task::Product(&lines, tiles.starting_at_mut(0), Some(&mut squares)),
            ));
            run(ThinJob(&block, width, Task::Dots(tiles.starting_at(0), &mut by_column)));

            let (mut product, mut dots) = (Matrix::zeros(rows, width), weights.clone());
            tiles.write(product.whole_mut());
            by_column.write(dots.whole_mut(), 0..width);
            assert!((&product - &cells * weights).amax() < 1e-12);
            assert!((dots - cells.transpose() * product).amax() < 1e-9);
            assert!((0..rows).all(|i| (squares[i] - cells.row(i).norm_squared()).abs() < 1e-10));
        }
    }

    #[test]
    fn products_match_plain_ones_on_every_instruction_set() {
        check(|job| crate::linalg::arch().dispatch(job));
        check(|job| job.with_simd(pulp::Scalar::new()));
        #[cfg(target_arch = "x86_64")]
        if let Some(narrow) = pulp::x86::V3::try_new() {
            check(|job| Simd::vectorize(narrow, job));
        }
    }
}
