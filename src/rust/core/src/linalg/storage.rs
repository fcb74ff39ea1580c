//! Owned matrices, scratch buffers and views of either.

use std::ops::Range;

use faer::reborrow::{IntoConst, ReborrowMut};

use super::vector::vectorised;

/// An owned, column-major matrix.
pub type Matrix = nalgebra::DMatrix<f64>;
/// A borrowed matrix with any strides.
pub type View<'a> = faer::MatRef<'a, f64>;
pub type ViewMut<'a> = faer::MatMut<'a, f64>;

const CACHE_LINE: usize = 8;

pub trait Whole {
    fn whole(&self) -> View<'_>;
    fn whole_mut(&mut self) -> ViewMut<'_>;
}

impl Whole for Matrix {
    fn whole(&self) -> View<'_> {
        view(self.as_slice(), self.nrows(), self.ncols())
    }

    fn whole_mut(&mut self) -> ViewMut<'_> {
        let (rows, columns) = self.shape();
        view_mut(self.as_mut_slice(), rows, columns)
    }
}

pub fn view(values: &[f64], rows: usize, columns: usize) -> View<'_> {
    View::from_column_major_slice(values, rows, columns)
}

pub fn view_mut(values: &mut [f64], rows: usize, columns: usize) -> ViewMut<'_> {
    ViewMut::from_column_major_slice_mut(values, rows, columns)
}

/// A column of a column-major view.
pub fn column(matrix: View<'_>, index: usize) -> &[f64] {
    matrix.col(index).try_as_col_major().expect("a column-major view").as_slice()
}

pub fn column_mut(matrix: ViewMut<'_>, index: usize) -> &mut [f64] {
    matrix.col_mut(index).try_as_col_major_mut().expect("a column-major view").as_slice_mut()
}

pub fn zeros(rows: usize, columns: usize) -> Matrix {
    Matrix::from_vec(rows, columns, zeroed(rows * columns))
}

pub fn to_matrix(source: View) -> Matrix {
    let mut copy = zeros(source.nrows(), source.ncols());
    copy.whole_mut().copy_from(source);
    copy
}

/// Cuts a view along consecutive row ranges that start at zero.
pub fn split_rows<'a>(mut rest: ViewMut<'a>, ranges: &[Range<usize>]) -> Vec<ViewMut<'a>> {
    let mut parts = Vec::with_capacity(ranges.len());
    for range in ranges {
        let (part, tail) = rest.split_at_row_mut(range.len());
        parts.push(part);
        rest = tail;
    }
    parts
}

fn zeroed(length: usize) -> Vec<f64> {
    let mut values = vec![0.0; length];
    prefer_huge_pages(&mut values);
    values
}

/// Asks for huge pages behind fresh memory. Faulting in small ones can take longer than a fit.
pub fn prefer_huge_pages<T>(values: &mut [T]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let bounds = values.as_mut_ptr_range();
        let start = (bounds.start as usize).next_multiple_of(HUGE_PAGE);
        let end = bounds.end as usize / HUGE_PAGE * HUGE_PAGE;
        if start < end {
            // SAFETY: the range lies inside `values`, and this advice never changes its contents.
            unsafe { libc::madvise(start as *mut libc::c_void, end - start, libc::MADV_HUGEPAGE) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = values;
}

/// Reusable scratch space whose columns start on cache lines.
#[derive(Default)]
pub struct Buffer {
    values: Vec<f64>,
}

impl Buffer {
    /// A view of that shape. Its contents are zeros or left over from earlier use.
    pub fn shaped(&mut self, rows: usize, columns: usize) -> ViewMut<'_> {
        // An odd number of lines spreads the columns over all cache sets.
        let stride = (rows.div_ceil(CACHE_LINE) | 1) * CACHE_LINE;
        let length = stride * columns + CACHE_LINE;
        if self.values.len() < length {
            self.values = zeroed(length);
        }
        let skip = self.values.as_ptr().align_offset(64).min(CACHE_LINE);
        view_mut(&mut self.values[skip..][..stride * columns], stride, columns).subrows_mut(0, rows)
    }

    /// The transpose of a column-major view, itself column-major.
    pub fn transposed(&mut self, source: View) -> View<'_> {
        let (rows, columns) = source.shape();
        let mut target = self.shaped(columns, rows);
        let whole = columns - columns % CACHE_LINE;
        for first in (0..whole).step_by(CACHE_LINE) {
            let lines: [&[f64]; CACHE_LINE] =
                std::array::from_fn(|j| &column(source, first + j)[..rows]);
            let mut band = target.rb_mut().subrows_mut(first, CACHE_LINE);
            vectorised(
                #[inline(always)]
                move || {
                    for i in 0..rows {
                        // SAFETY: the band's columns are contiguous, and one cache line long, and
                        // each line was cut to `rows`.
                        unsafe {
                            band.rb_mut()
                                .ptr_at_mut(0, i)
                                .cast::<[f64; CACHE_LINE]>()
                                .write(std::array::from_fn(|j| *lines[j].get_unchecked(i)))
                        };
                    }
                },
            );
        }
        target
            .rb_mut()
            .subrows_mut(whole, columns - whole)
            .copy_from(source.subcols(whole, columns - whole).transpose());
        target.into_const()
    }
}
