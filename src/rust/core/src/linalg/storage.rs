//! Owned matrices, scratch buffers and views of either.

use std::convert::Infallible;
use std::mem::MaybeUninit;
use std::ops::Range;

use crate::{memory, Context, Monitor, Result};

/// An owned, column-major matrix.
pub type Matrix = nalgebra::DMatrix<f64>;
/// A borrowed matrix with any strides.
pub type View<'a> = faer::MatRef<'a, f64>;
pub type ViewMut<'a> = faer::MatMut<'a, f64>;

const CACHE_LINE: usize = 8;
pub(super) const HUGE_PAGE: usize = 2 << 20;
/// From this size, pages are dropped and not cleared, so that the threads that use them share the work.
#[cfg(target_os = "linux")]
const FRESH_PAGES_FROM: usize = 4 * HUGE_PAGE;
/// Every size of ordinary page divides this.
#[cfg(target_os = "linux")]
const LARGEST_PAGE: usize = 64 << 10;
/// Cells that are worth a task of their own.
const TASK_CELLS: usize = 1 << 14;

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

fn with_capacity<T>(count: usize) -> Vec<T> {
    memory::checked(size_of::<T>() as f64 * count as f64, || Vec::with_capacity(count))
}

/// Appends zeros, on all threads if they are many.
fn push_zeros<T: Copy + Send + Sync>(context: Context, values: &mut Vec<T>, count: usize, zero: T) {
    let spare = &mut values.spare_capacity_mut()[..count];
    // Threads that shared a huge page would each have it cleared.
    let (head, pages) = spare.split_at_mut(spare.as_ptr().align_offset(HUGE_PAGE).min(count));
    head.fill(MaybeUninit::new(zero));
    let Ok(_) = context.map(pages.chunks_mut(HUGE_PAGE / size_of::<T>()), |_, page| {
        page.fill(MaybeUninit::new(zero));
        Ok::<_, Infallible>(())
    });
    // SAFETY: that many more values were just written.
    unsafe { values.set_len(values.len() + count) };
}

pub fn zeros(rows: usize, columns: usize) -> Matrix {
    let length = rows * columns;
    // Past this size the allocator's pages come zeroed. Below it, it would fault in small ones to
    // clear them, before huge ones could be asked for.
    let mut values = if length > 4 << 20 { vec![0.0; length] } else { with_capacity(length) };
    prefer_huge_pages(&mut values);
    prefer_huge_pages(values.spare_capacity_mut());
    values.resize(length, 0.0);
    Matrix::from_vec(rows, columns, values)
}

/// Zeros whose pages are made ready by all threads.
pub fn zeros_on(context: Context, rows: usize, columns: usize) -> Matrix {
    let mut values = with_capacity(rows * columns);
    prefer_huge_pages(values.spare_capacity_mut());
    push_zeros(context, &mut values, rows * columns, 0.0);
    Matrix::from_vec(rows, columns, values)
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

/// What `visit` makes of each column's index and cells, on all threads if there are many cells.
pub fn map_columns<T: Send>(
    context: Context,
    matrix: ViewMut,
    visit: impl Fn(usize, &mut [f64]) -> T + Sync,
) -> Result<Vec<T>> {
    let holding = |cells: usize| cells / matrix.nrows().max(1);
    let groups = context.split(matrix.ncols(), holding(TASK_CELLS), holding(16 * TASK_CELLS));
    let parts = split_rows(matrix.transpose_mut(), &groups).into_iter().zip(groups);
    let results = context.map(parts, |context, (part, group)| {
        context.checkpoint()?;
        let columns = part.transpose_mut().col_iter_mut().zip(group);
        Ok(columns
            .map(|(cells, j)| visit(j, column_mut(cells.as_mat_mut(), 0)))
            .collect::<Vec<T>>())
    })?;
    Ok(results.into_iter().flatten().collect())
}

/// Asks for huge pages behind fresh memory. Faulting in small ones can take longer than a fit.
pub fn prefer_huge_pages<T>(values: &mut [T]) {
    #[cfg(target_os = "linux")]
    {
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

/// Fills memory from the system's allocator with zero bytes. Linux clears each fresh page anyway, when
/// it is first touched and by the thread that touches it, so a long run is swapped for fresh pages.
pub fn clear<T>(cells: &mut [MaybeUninit<T>]) {
    prefer_huge_pages(cells);
    let (start, length) = (cells.as_mut_ptr().cast::<u8>(), size_of_val(cells));
    #[allow(unused_mut)]
    let mut fresh = 0..0;
    #[cfg(target_os = "linux")]
    if length >= FRESH_PAGES_FROM {
        let first = start.align_offset(LARGEST_PAGE);
        let whole = (length - first) / LARGEST_PAGE * LARGEST_PAGE;
        // SAFETY: these pages lie inside `cells`, and private anonymous ones then read as zeros.
        if unsafe { libc::madvise(start.add(first).cast(), whole, libc::MADV_DONTNEED) } == 0 {
            fresh = first..first + whole;
        }
    }
    // SAFETY: both runs lie inside `cells`.
    unsafe {
        start.write_bytes(0, fresh.start);
        start.add(fresh.end).write_bytes(0, length - fresh.end);
    }
}

/// An empty vector with room for `count` items from the returned index on, where the address is a
/// multiple of `alignment` bytes. Huge pages are asked for before anything touches it.
pub(super) fn aligned_space<T>(count: usize, alignment: usize) -> (Vec<T>, usize) {
    let step = alignment / size_of::<T>();
    let mut space = with_capacity::<T>(count.next_multiple_of(step) + step);
    prefer_huge_pages(space.spare_capacity_mut());
    let start = space.as_ptr().align_offset(alignment).min(step);
    (space, start)
}

/// Reusable scratch space whose columns start on cache lines.
#[derive(Default)]
pub struct Buffer {
    storage: Vec<MaybeUninit<f64>>,
    /// The part of the storage that is in use, and so initialised.
    used: Range<usize>,
}

impl Buffer {
    fn zeros(context: Context, length: usize) -> Self {
        // Clearing one huge page is as quick as faulting in a tenth of it as small ones.
        let alignment = if 8 * length > HUGE_PAGE / 3 { HUGE_PAGE } else { 8 * CACHE_LINE };
        let (mut storage, start) = aligned_space(length, alignment);
        storage.resize_with(start, MaybeUninit::uninit);
        push_zeros(context, &mut storage, length, MaybeUninit::new(0.0));
        Self { storage, used: start..start + length }
    }

    /// A view of that shape. Its contents are zeros or left over from earlier use.
    pub fn shaped(&mut self, rows: usize, columns: usize) -> ViewMut<'_> {
        self.shaped_on(Context::new(1, &Monitor::default()), rows, columns)
    }

    /// The same, with any new pages made ready by all threads.
    pub fn shaped_on(&mut self, context: Context, rows: usize, columns: usize) -> ViewMut<'_> {
        // An odd number of lines spreads the columns over all cache sets.
        let stride = (rows.div_ceil(CACHE_LINE) | 1) * CACHE_LINE;
        if self.used.len() < stride * columns {
            *self = Self::zeros(context, stride * columns);
        }
        let cells = &mut self.storage[self.used.clone()][..stride * columns];
        // SAFETY: these cells were initialised, and `MaybeUninit<f64>` has the layout of `f64`.
        let cells = unsafe { &mut *(std::ptr::from_mut(cells) as *mut [f64]) };
        view_mut(cells, stride, columns).subrows_mut(0, rows)
    }
}
