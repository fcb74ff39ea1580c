//! Register-blocked products of operands that already sit in cache. faer packs its operands first,
//! which costs more than the product itself when one side is thin.

use pulp::{Simd, WithSimd};

use super::vector::prefetch_address;
use super::{ReborrowMut, Update, View, ViewMut};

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

    pub fn has_outer_form(&self) -> bool {
        self.left.row_stride() == 1
    }

    pub fn run(self) {
        assert!(self.has_inner_form() || self.has_outer_form());
        assert_eq!(self.target.shape(), (self.left.nrows(), self.right.ncols()));
        assert_eq!(self.left.ncols(), self.right.nrows());
        super::arch().dispatch(self);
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
    fn inner<S: Simd, const ROWS: usize, const COLUMNS: usize>(&mut self, simd: S) {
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
                // SAFETY: each pointer starts a contiguous line of `depth` values.
                unsafe {
                    for at in (0..whole).step_by(S::F64_LANES) {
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
    fn outer<S: Simd>(&mut self, simd: S) {
        let mut column = 0;
        while column < self.target.ncols() {
            column += match self.target.ncols() - column {
                8.. if S::REGISTER_COUNT >= 32 => self.outer_panel::<S, 8>(simd, column),
                4.. => self.outer_panel::<S, 4>(simd, column),
                2.. => self.outer_panel::<S, 2>(simd, column),
                _ => self.outer_panel::<S, 1>(simd, column),
            };
        }
    }

    #[inline(always)]
    fn outer_panel<S: Simd, const COLUMNS: usize>(&mut self, simd: S, column: usize) -> usize {
        let (rows, lanes) = (self.target.nrows(), S::F64_LANES);
        let mut row = self.top_row(column) / lanes * lanes;
        while row < rows {
            row += match (rows - row) / lanes {
                3.. => self.outer_tile::<S, 3, COLUMNS>(simd, row, column, lanes),
                2 => self.outer_tile::<S, 2, COLUMNS>(simd, row, column, lanes),
                1 => self.outer_tile::<S, 1, COLUMNS>(simd, row, column, lanes),
                0 => self.outer_tile::<S, 1, COLUMNS>(simd, row, column, rows - row),
            };
        }
        COLUMNS
    }

    /// A tile of `VECTORS` vectors that hold `lanes` rows each. Returns its height.
    #[inline(always)]
    fn outer_tile<S: Simd, const VECTORS: usize, const COLUMNS: usize>(
        &mut self,
        simd: S,
        row: usize,
        column: usize,
        lanes: usize,
    ) -> usize {
        let height = VECTORS * lanes;
        let contiguous = self.target.row_stride() == 1;
        if contiguous {
            for j in 0..COLUMNS {
                for i in 0..VECTORS {
                    prefetch_address(self.target.as_ref().ptr_at(row + i * lanes, column + j));
                }
            }
        }
        let mut sums = [[simd.splat_f64s(0.0); VECTORS]; COLUMNS];
        let (mut left, mut right) = (self.left.ptr_at(row, 0), self.right.ptr_at(0, column));
        let (left_step, right_step, across) =
            (self.left.col_stride(), self.right.row_stride(), self.right.col_stride());
        // Each step fetches a line from one column of the next panel, if there is one.
        let ahead = if column + COLUMNS < self.target.ncols() { across } else { 0 };
        for step in 0..self.left.ncols() {
            prefetch_address(right.wrapping_offset((COLUMNS + step % COLUMNS) as isize * ahead));
            // SAFETY: `outer_panel` keeps the tile inside the target, whose shape `run` checked
            // against the operands, and the columns of `left` are contiguous.
            unsafe {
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
            left = left.wrapping_offset(left_step);
            right = right.wrapping_offset(right_step);
        }
        if contiguous && lanes == S::F64_LANES {
            for (j, sums) in sums.into_iter().enumerate() {
                let cells = self.target.rb_mut().ptr_at_mut(row, column + j).cast::<S::f64s>();
                for (i, sum) in sums.into_iter().enumerate() {
                    // SAFETY: these are whole vectors of a contiguous column, inside the target.
                    unsafe {
                        let cell = cells.add(i);
                        cell.write_unaligned(match self.update {
                            Update::Replace => sum,
                            Update::Add => simd.add_f64s(cell.read_unaligned(), sum),
                            Update::Subtract => simd.sub_f64s(cell.read_unaligned(), sum),
                        });
                    }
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

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        match (self.has_inner_form(), S::REGISTER_COUNT >= 32) {
            (false, _) => self.outer(simd),
            (true, true) if self.first_row.is_none() && self.target.ncols() % 5 != 0 => {
                self.inner::<S, 6, 4>(simd)
            }
            (true, true) => self.inner::<S, 5, 5>(simd),
            (true, false) => self.inner::<S, 3, 4>(simd),
        }
    }
}

/// Whether the vectors are wide enough for the kernels to match faer's on products of any shape.
pub fn are_widest() -> bool {
    struct LaneProbe;
    impl WithSimd for LaneProbe {
        type Output = usize;

        fn with_simd<S: Simd>(self, _: S) -> usize {
            S::F64_LANES
        }
    }
    super::arch().dispatch(LaneProbe) >= 8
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
