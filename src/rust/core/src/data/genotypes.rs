//! Genotypes at two bits each, as a PLINK `.bed` file stores them.

use std::array::from_fn;

use super::{InBlocks, Passes, Sample, Source};
use crate::context::{chunks, split_slice};
use crate::{Context, Result};

/// The copies of the first allele that each code stands for, and those of the second.
const COPIES: [[f64; 4]; 2] = [[2.0, f64::NAN, 1.0, 0.0], [0.0, f64::NAN, 1.0, 2.0]];
/// With fewer rows, filling the tables of bytes costs more than they save.
const FEWEST_ROWS_FOR_TABLES: usize = 256;

/// The four values in each byte, for either allele.
static BYTES: [[[f64; 4]; 256]; 2] = {
    let (mut bytes, mut cell) = ([[[0.0; 4]; 256]; 2], 0);
    while cell < 2 * 256 * 4 {
        let (allele, byte, slot) = (cell / 1024, cell / 4 % 256, cell % 4);
        bytes[allele][byte][slot] = COPIES[allele][(byte >> (2 * slot)) & 3];
        cell += 1;
    }
    bytes
};

#[derive(Clone, Copy)]
pub struct Genotypes<'a> {
    /// Whole bytes for each column, with four rows in a byte and the lowest bits first.
    pub codes: &'a [u8],
    pub rows: usize,
    /// Not zero for the columns that count their second allele. Empty if none does.
    pub swapped: &'a [i32],
}

impl<'a> Genotypes<'a> {
    pub(super) fn column(self, position: usize) -> &'a [u8] {
        let height = self.rows.div_ceil(4);
        &self.codes[position * height..][..height]
    }

    fn allele(self, position: usize) -> usize {
        usize::from(self.swapped.get(position).is_some_and(|&swapped| swapped != 0))
    }

    /// The value of each code in a column.
    pub(super) fn values(self, position: usize) -> [f64; 4] {
        COPIES[self.allele(position)]
    }

    /// How often each code occurs in a column.
    pub(super) fn counts(self, position: usize) -> [usize; 4] {
        const LOW_BITS: u64 = 0x5555_5555_5555_5555;
        let (words, mut counts) = (self.column(position).chunks_exact(8), [0; 4]);
        for word in words.take(self.rows / 32) {
            let word = u64::from_le_bytes(from_fn(|i| word[i]));
            let (low, high) = (word & LOW_BITS, (word >> 1) & LOW_BITS);
            for (code, bits) in [(1, low & !high), (2, high & !low), (3, low & high)] {
                counts[code] += bits.count_ones() as usize;
            }
        }
        counts[0] = self.rows / 32 * 32 - counts.iter().sum::<usize>();
        for row in self.rows / 32 * 32..self.rows {
            counts[usize::from(code(self.column(position), row))] += 1;
        }
        counts
    }

    /// Writes the codes of some rows of some columns to `target`.
    pub fn copy(
        self,
        context: Context,
        rows: &[usize],
        positions: &[usize],
        target: &mut [u8],
    ) -> Result<()> {
        let height = rows.len().div_ceil(4);
        let all = rows.iter().copied().eq(0..self.rows);
        let tasks: Vec<_> = chunks(0..target.len(), 64 * height.max(1)).collect();
        let parts = split_slice(target, &tasks).into_iter().zip(positions.chunks(64));
        context.map(parts, |context, (part, positions)| {
            for (bytes, &position) in part.chunks_mut(height).zip(positions) {
                let column = self.column(position);
                if all {
                    bytes.copy_from_slice(column);
                    continue;
                }
                for (byte, rows) in bytes.iter_mut().zip(rows.chunks(4)) {
                    *byte = rows.iter().rev().fold(0, |byte, &row| (byte << 2) | code(column, row));
                }
            }
            context.checkpoint()
        })?;
        Ok(())
    }
}

#[inline(always)]
fn code(column: &[u8], row: usize) -> u8 {
    (column[row / 4] >> (2 * (row % 4))) & 3
}

impl Source for Genotypes<'_> {
    fn read(&self, position: usize, first: usize, target: &mut [f64]) {
        let (bytes, values) = (&self.column(position)[first / 4..], &BYTES[self.allele(position)]);
        let skipped = first % 4;
        let (head, rest) = target.split_at_mut(((4 - skipped) % 4).min(target.len()));
        if !head.is_empty() {
            head.copy_from_slice(&values[usize::from(bytes[0])][skipped..][..head.len()]);
        }
        let (bytes, whole) = (&bytes[usize::from(!head.is_empty())..], rest.len() / 4);
        let mut fours = rest.chunks_exact_mut(4);
        for (cells, &byte) in fours.by_ref().zip(bytes) {
            cells.copy_from_slice(&values[usize::from(byte)]);
        }
        for (slot, cell) in fours.into_remainder().iter_mut().enumerate() {
            *cell = values[usize::from(bytes[whole])][slot];
        }
    }

    fn passes(&self, sample: Sample) -> &dyn Passes {
        if self.rows < FEWEST_ROWS_FOR_TABLES || !sample.table.missing_codes().is_empty() {
            &InBlocks
        } else {
            self
        }
    }
}
