//! The left operand of a product, as panels of a few rows that a kernel reads column by column.

use pulp::Simd;

use super::vector::prefetch_address;
use super::{Buffer, View};
use crate::context::chunks;

/// Vectors in the height of a panel.
pub const VECTORS: usize = 3;
const LINE: usize = 8;

pub struct Panels<'a> {
    /// The operand where it lies, or its panels side by side.
    cells: View<'a>,
    /// The values in each panel, if they were packed.
    packed: Option<usize>,
}

impl<'a> Panels<'a> {
    pub fn in_place(cells: View<'a>) -> Self {
        assert_eq!(cells.row_stride(), 1);
        Self { cells, packed: None }
    }

    /// A copy in which each panel is one run of memory. Any strides will do.
    #[inline(always)]
    pub fn packed<S: Simd>(source: View, storage: &'a mut Buffer) -> Self {
        let ((rows, depth), height) = (source.shape(), VECTORS * S::F64_LANES);
        let count = rows.div_ceil(height);
        let cells = super::column_mut(storage.shaped(count * height * depth, 1), 0);
        let (down, across) = (source.row_stride(), source.col_stride());
        // Whichever way the source lies, it is read in whole cache lines.
        let group = if down == 1 { LINE } else { depth };
        for columns in chunks(0..depth, group) {
            for (panel, part) in cells.chunks_exact_mut(height * depth).zip(chunks(0..rows, height))
            {
                let panel = &mut panel[columns.start * height..columns.end * height];
                for (target, j) in panel.chunks_exact_mut(height).zip(columns.clone()) {
                    let from = source.ptr_at(part.start, j);
                    // SAFETY: the rows of `part` and the column `j` are inside the source.
                    let cell = |i: usize| unsafe { *from.offset(i as isize * down) };
                    if part.len() < height {
                        (0..part.len()).for_each(|i| target[i] = cell(i));
                    } else if down == 1 {
                        for i in (0..height).step_by(LINE) {
                            prefetch_address(
                                from.wrapping_offset(LINE as isize * across + i as isize),
                            );
                        }
                        // SAFETY: as above, and these rows are contiguous.
                        target.copy_from_slice(unsafe { std::slice::from_raw_parts(from, height) });
                    } else {
                        // Over eight columns, this fetches a line from each row of the next panel.
                        for i in (0..height).step_by(LINE) {
                            prefetch_address(
                                from.wrapping_offset((height + i + j % LINE) as isize * down),
                            );
                        }
                        (0..height).for_each(|i| target[i] = cell(i));
                    }
                }
            }
        }
        Self { cells: super::view(cells, height, count * depth), packed: Some(depth) }
    }

    /// The cells from a row on, and how many rows lie together with it.
    #[inline(always)]
    pub fn row<S: Simd>(&self, row: usize) -> (Walk, usize) {
        let (height, step) = (VECTORS * S::F64_LANES, self.cells.col_stride());
        let (row, column, together, next) = match self.packed {
            Some(depth) => {
                (row % height, row / height * depth, height - row % height, depth * height)
            }
            None => (row, 0, height, height),
        };
        (Walk { start: self.cells.ptr_at(row, column), step, across: next as isize }, together)
    }
}

/// Where a kernel reads an operand.
#[derive(Clone, Copy)]
pub struct Walk {
    pub start: *const f64,
    /// The distance along the summed dimension.
    pub step: isize,
    /// The distance to the next panel of the left operand, or the next column of the right one.
    pub across: isize,
}
