//! Register-blocked products of operands that already sit in cache.

use std::mem::MaybeUninit;

use pulp::Simd;

use super::panels::{Panels, Walk, VECTORS};
use super::upcoming::Upcoming;
use super::vector::prefetch_address;
use super::{ReborrowMut, Update, View, ViewMut};

/// The most terms that narrow vectors sum at a time: four columns then fill a quarter of the
/// first-level cache.
pub const NARROW_DEPTH: usize = 256;

/// `target` updated with `left * right`.
pub struct Product<'a> {
    pub target: ViewMut<'a>,
    pub update: Update,
    pub left: View<'a>,
    pub right: View<'a>,
    /// For rows of a symmetric matrix, the index of the first. Tiles above the diagonal are skipped.
    pub first_row: Option<usize>,
}

impl Product<'_> {
    /// Whether both operands are contiguous along the dimension that is summed over.
    pub fn has_inner_form(&self) -> bool {
        self.left.col_stride() == 1 && self.right.row_stride() == 1 && self.left.row_stride() != 1
    }

    /// Runs the product in its outer form on `panels`, which hold `left`, or else in its inner one.
    #[inline(always)]
    pub fn run<S: Simd>(mut self, simd: S, panels: Option<&Panels>, upcoming: &mut Upcoming) {
        assert!(panels.is_some() || self.has_inner_form());
        assert_eq!(self.target.shape(), (self.left.nrows(), self.right.ncols()));
        assert_eq!(self.left.ncols(), self.right.nrows());
        match (panels, has_many_registers::<S>()) {
            (Some(panels), _) => self.outer(simd, panels, upcoming),
            (None, true) if self.first_row.is_none() && self.target.ncols() % 5 != 0 => {
                self.inner::<S, 6, 4>(simd, upcoming)
            }
            (None, true) => self.inner::<S, 5, 5>(simd, upcoming),
            (None, false) => self.inner::<S, 3, 4>(simd, upcoming),
        }
    }

    #[inline(always)]
    fn top_row(&self, column: usize) -> usize {
        self.first_row.map_or(0, |first| column.saturating_sub(first))
    }

    /// Updates the tile at `row` and `column`, as far as the target reaches, from the columns of
    /// `values`, which have `height` cells and start `stride` apart.
    #[inline(always)]
    fn store(
        &mut self,
        (row, column): (usize, usize),
        values: &[f64],
        height: usize,
        stride: usize,
    ) {
        let (height, step) = (height.min(self.target.nrows() - row), self.target.row_stride());
        let (replace, sign) = (
            self.update == Update::Replace,
            if self.update == Update::Subtract { -1.0 } else { 1.0 },
        );
        for (values, column) in values.chunks_exact(stride).zip(column..self.target.ncols()) {
            let start = self.target.rb_mut().ptr_at_mut(row, column);
            for (i, &value) in values[..height].iter().enumerate() {
                // SAFETY: the rows and columns were cut to those of the target.
                let cell = unsafe { &mut *start.offset(i as isize * step) };
                *cell = if replace { value } else { *cell + sign * value };
            }
        }
    }

    /// Each cell is a dot product, with vectors along the summed dimension.
    #[inline(always)]
    fn inner<S: Simd, const ROWS: usize, const COLUMNS: usize>(
        &mut self,
        simd: S,
        upcoming: &mut Upcoming,
    ) {
        let (rows, columns) = self.target.shape();
        let depth = self.left.ncols();
        let whole = depth - depth % S::F64_LANES;
        for column in (0..columns).step_by(COLUMNS) {
            // An edge tile repeats its last line and discards the repeats.
            let right: [_; COLUMNS] =
                std::array::from_fn(|j| self.right.ptr_at(0, (column + j).min(columns - 1)));
            for row in (self.top_row(column)..rows).step_by(ROWS) {
                let left: [_; ROWS] =
                    std::array::from_fn(|i| self.left.ptr_at((row + i).min(rows - 1), 0));
                let mut sums = [[simd.splat_f64s(0.0); ROWS]; COLUMNS];
                let later = upcoming.take(8 * depth).map_or(left[0], |start| start.cast());
                // SAFETY: each pointer starts a contiguous line of `depth` values.
                unsafe {
                    for at in (0..whole).step_by(S::F64_LANES) {
                        prefetch_address(later.wrapping_add(at));
                        inner_step(simd, &mut sums, &left, &right, at, S::F64_LANES);
                    }
                    if whole < depth {
                        inner_step(simd, &mut sums, &left, &right, whole, depth - whole);
                    }
                }
                let mut totals = [[0.0; ROWS]; COLUMNS];
                for j in 0..COLUMNS {
                    for i in 0..ROWS {
                        totals[j][i] = simd.reduce_sum_f64s(sums[j][i]);
                    }
                }
                self.store((row, column), totals.as_flattened(), ROWS, ROWS);
            }
        }
    }

    /// A sum of outer products, with vectors down the columns of `left`.
    #[inline(always)]
    fn outer<S: Simd>(&mut self, simd: S, left: &Panels, upcoming: &mut Upcoming) {
        let mut column = 0;
        while column < self.target.ncols() {
            column += match self.target.ncols() - column {
                8.. if has_many_registers::<S>() => {
                    self.outer_panel::<S, 8>(simd, left, column, upcoming)
                }
                4.. => self.outer_panel::<S, 4>(simd, left, column, upcoming),
                2.. => self.outer_panel::<S, 2>(simd, left, column, upcoming),
                _ => self.outer_panel::<S, 1>(simd, left, column, upcoming),
            };
        }
    }

    #[inline(always)]
    fn outer_panel<S: Simd, const COLUMNS: usize>(
        &mut self,
        simd: S,
        left: &Panels,
        column: usize,
        upcoming: &mut Upcoming,
    ) -> usize {
        let (rows, lanes, depth) = (self.target.nrows(), S::F64_LANES, self.left.ncols());
        let (mut row, height) = (self.top_row(column) / lanes * lanes, VECTORS * lanes);
        let (step, across) = (self.right.row_stride(), self.right.col_stride());
        let mut right = Walk { start: self.right.ptr_at(0, column), step, across };
        // Rows that lie far apart would take a cache line each, and push each other out.
        let mut copy = [MaybeUninit::<[f64; COLUMNS]>::uninit(); NARROW_DEPTH];
        if lanes < 8 && across == 1 && depth <= NARROW_DEPTH && rows >= row + 4 * height {
            for (k, cells) in copy[..depth].iter_mut().enumerate() {
                let from = self.right.ptr_at(k, column);
                prefetch_address(from.wrapping_add(16));
                // SAFETY: these columns of the row are contiguous, and inside the operand.
                cells.write(unsafe { from.cast::<[f64; COLUMNS]>().read() });
            }
            right = Walk { start: copy.as_ptr().cast(), step: COLUMNS as isize, across };
        }
        while row < rows {
            let (mut left, together) = left.row::<S>(row);
            match together.min(rows - row) / lanes {
                VECTORS.. => {
                    while row + height <= rows {
                        upcoming.fetch(8);
                        row += self.outer_tile::<S, VECTORS, COLUMNS>(
                            simd,
                            left,
                            right,
                            (row, column),
                            lanes,
                        );
                        left.start = left.start.wrapping_offset(left.across);
                    }
                }
                2 => {
                    row += self.outer_tile::<S, 2, COLUMNS>(simd, left, right, (row, column), lanes)
                }
                1 => {
                    row += self.outer_tile::<S, 1, COLUMNS>(simd, left, right, (row, column), lanes)
                }
                0 => {
                    row += self.outer_tile::<S, 1, COLUMNS>(
                        simd,
                        left,
                        right,
                        (row, column),
                        rows - row,
                    )
                }
            }
        }
        COLUMNS
    }

    /// A tile of `VECTORS` vectors that hold `lanes` rows each. Returns its height.
    #[inline(always)]
    fn outer_tile<S: Simd, const VECTORS: usize, const COLUMNS: usize>(
        &mut self,
        simd: S,
        Walk { start: mut left, step: left_step, .. }: Walk,
        Walk { start: mut right, step: right_step, across }: Walk,
        (row, column): (usize, usize),
        lanes: usize,
    ) -> usize {
        let height = VECTORS * lanes;
        let contiguous = self.target.row_stride() == 1;
        let (corner, stride) =
            (self.target.rb_mut().ptr_at_mut(row, column), self.target.col_stride());
        if contiguous {
            for j in 0..COLUMNS {
                for i in (0..height).step_by(8) {
                    prefetch_address(
                        corner.wrapping_offset(j as isize * stride).wrapping_add(i + lanes - 1),
                    );
                }
            }
        }
        let mut sums = [[simd.splat_f64s(0.0); VECTORS]; COLUMNS];
        let depth = self.left.ncols();
        let ahead = if column + COLUMNS < self.target.ncols() { across } else { 0 };
        // Unrolling this loop would push sums out of sixteen registers.
        for step in 0..depth {
            // The columns of the next panel, if there is one, take turns to be fetched: by steps if
            // these are long enough to hide finding whose turn it is, and else by tiles.
            let turn = if COLUMNS > 4 { step } else { row / height };
            prefetch_address(right.wrapping_offset((COLUMNS + turn % COLUMNS) as isize * ahead));
            // SAFETY: `outer_panel` keeps the tile inside the target, whose shape `run` checked
            // against the operands, and inside rows of `left` that lie together.
            unsafe { outer_step(simd, &mut sums, (left, lanes), (right, across)) };
            (left, right) = (left.wrapping_offset(left_step), right.wrapping_offset(right_step));
        }
        if contiguous && lanes == S::F64_LANES {
            // SAFETY: these are whole vectors of contiguous columns, inside the target.
            unsafe {
                match self.update {
                    Update::Replace => write_tile(sums, corner, stride, |_, sum| sum),
                    Update::Add => write_tile(
                        sums,
                        corner,
                        stride,
                        #[inline(always)]
                        |old: *mut S::f64s, sum| simd.add_f64s(old.read_unaligned(), sum),
                    ),
                    Update::Subtract => write_tile(
                        sums,
                        corner,
                        stride,
                        #[inline(always)]
                        |old: *mut S::f64s, sum| simd.sub_f64s(old.read_unaligned(), sum),
                    ),
                }
            }
        } else {
            // A copy, so that indexing it does not force the sums out of their registers.
            let spilled = std::hint::black_box(sums);
            let values: &[f64] = pulp::bytemuck::cast_slice(spilled.as_flattened());
            self.store((row, column), values, height, VECTORS * S::F64_LANES);
        }
        height
    }
}

/// Whether there are 32 vector registers, not 16. The emulation of eight lanes passes for AVX-512.
#[inline(always)]
fn has_many_registers<S: Simd>() -> bool {
    S::REGISTER_COUNT >= 32 || S::F64_LANES >= 8
}

/// # Safety
/// `count` values, at most one vector, must be readable from `start`.
#[inline(always)]
unsafe fn load<S: Simd>(simd: S, start: *const f64, count: usize) -> S::f64s {
    if count == S::F64_LANES {
        start.cast::<S::f64s>().read_unaligned()
    } else {
        simd.partial_load_f64s(std::slice::from_raw_parts(start, count))
    }
}

/// # Safety
/// Positions `at..at + count` must be readable from every pointer.
#[inline(always)]
unsafe fn inner_step<S: Simd, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    sums: &mut [[S::f64s; ROWS]; COLUMNS],
    left: &[*const f64; ROWS],
    right: &[*const f64; COLUMNS],
    at: usize,
    count: usize,
) {
    let mut vectors = [simd.splat_f64s(0.0); ROWS];
    for (vector, start) in vectors.iter_mut().zip(left) {
        *vector = load(simd, start.add(at), count);
    }
    for (sums, start) in sums.iter_mut().zip(right) {
        let factor = load(simd, start.add(at), count);
        for (sum, &vector) in sums.iter_mut().zip(&vectors) {
            *sum = simd.mul_add_e_f64s(vector, factor, *sum);
        }
    }
}

/// # Safety
/// `VECTORS * lanes` values must be readable from `left`, and `COLUMNS` that are `across` apart from `right`.
#[inline(always)]
unsafe fn outer_step<S: Simd, const VECTORS: usize, const COLUMNS: usize>(
    simd: S,
    sums: &mut [[S::f64s; VECTORS]; COLUMNS],
    (left, lanes): (*const f64, usize),
    (right, across): (*const f64, isize),
) {
    let mut vectors = [simd.splat_f64s(0.0); VECTORS];
    for (i, vector) in vectors.iter_mut().enumerate() {
        *vector = load(simd, left.add(i * lanes), lanes);
    }
    for (j, sums) in sums.iter_mut().enumerate() {
        let factor = simd.splat_f64s(*right.offset(j as isize * across));
        for (sum, &vector) in sums.iter_mut().zip(&vectors) {
            *sum = simd.mul_add_e_f64s(vector, factor, *sum);
        }
    }
}

/// Replaces each vector of a tile by `change` of its address and its sum.
///
/// # Safety
/// The tile must be writable, with contiguous columns that start `stride` apart from `corner` on.
#[inline(always)]
unsafe fn write_tile<T: Copy, const VECTORS: usize, const COLUMNS: usize>(
    sums: [[T; VECTORS]; COLUMNS],
    corner: *mut f64,
    stride: isize,
    change: impl Fn(*mut T, T) -> T,
) {
    for (j, sums) in sums.iter().enumerate() {
        for (i, &sum) in sums.iter().enumerate() {
            let cell = corner.offset(j as isize * stride).cast::<T>().add(i);
            cell.write_unaligned(change(cell, sum));
        }
    }
}
