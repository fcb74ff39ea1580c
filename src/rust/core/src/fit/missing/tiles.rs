//! Standardised cells, read a tile at a time together with a mask of those that were observed.

use std::ops::Range;

use crate::context::chunks;
use crate::data::Standardised;
use crate::linalg::vector::vectorised;
use crate::linalg::{column_mut, Buffer, Reborrow, ReborrowMut, View};
use crate::{Context, Result};

const WIDEST: usize = 128;
/// Cells in a tile. Its values, its mask and a result of its size stay in the second-level cache.
const CELLS: usize = 24 << 10;

/// The rows of a panel, which is a run of rows across all the columns.
pub fn panel_rows(columns: usize) -> usize {
    (CELLS / columns.clamp(1, WIDEST) / 24 * 24).min(1920)
}

/// One range of rows for each thread, unless there is too little to share.
pub fn thread_ranges(context: Context, rows: usize, columns: usize) -> Vec<Range<usize>> {
    context.split(rows, (CELLS / columns.max(1)).max(8), rows)
}

pub struct Tile<'a> {
    pub columns: Range<usize>,
    /// Each row times the root of its weight, and zero in the gaps.
    pub values: View<'a>,
    /// One for an observed cell, and zero for a gap.
    pub mask: View<'a>,
}

#[derive(Default)]
pub struct GapTiles {
    rows: Range<usize>,
    roots: Vec<f64>,
    values: Buffer,
    mask: Buffer,
    scratch: Vec<f64>,
    /// The first column of the tile in the buffers. A narrow panel is read only once.
    held: Option<usize>,
}

impl GapTiles {
    /// Moves to another panel.
    pub fn open(&mut self, data: Standardised, rows: Range<usize>) {
        self.roots.clear();
        match data.sample.weights {
            Some(weights) => self.roots.extend(&weights.roots()[rows.clone()]),
            None => self.roots.resize(rows.len(), 1.0),
        }
        (self.rows, self.held) = (rows, None);
    }

    /// The root of the weight of each row of the panel.
    pub fn roots(&self) -> &[f64] {
        &self.roots
    }

    /// Visits the panel's tiles from left to right.
    pub fn sweep(
        &mut self,
        context: Context,
        data: Standardised,
        mut visit: impl FnMut(Tile),
    ) -> Result<()> {
        let table = data.sample.table;
        for columns in chunks(0..data.columns(), WIDEST) {
            context.checkpoint()?;
            let mut values = self.values.shaped(self.rows.len(), columns.len());
            let mut mask = self.mask.shaped(self.rows.len(), columns.len());
            if self.held.replace(columns.start) != Some(columns.start) {
                for (j, column) in columns.clone().enumerate() {
                    if column + 2 < data.columns() {
                        table.prefetch(column + 2, self.rows.clone());
                    }
                    let raw = table.read(column, self.rows.clone(), &mut self.scratch);
                    let map = data.transforms[column];
                    let targets = (column_mut(values.rb_mut(), j), column_mut(mask.rb_mut(), j));
                    split_column(raw, &self.roots, move |value| map.apply(value), targets);
                }
            }
            visit(Tile { columns, values: values.rb(), mask: mask.rb() });
        }
        Ok(())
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
