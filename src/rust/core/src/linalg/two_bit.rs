//! Products of eight vectors with columns of two-bit codes.
//!
//! A row's codes in four columns make one byte, which picks one of 256 lines. So one addition of a
//! line does the work of four multiplications, as in the method of the four Russians.

use std::array::from_fn;
use std::ops::Range;

use super::lines::Line;
use super::vector::vectorised;

/// Groups of four columns whose tables are in use at once.
const GROUPS: usize = 4;
/// Columns in a strip.
pub const STRIP: usize = 4 * GROUPS;
/// One code is rare, so a table uses few of the cache's sets. This shifts each to other ones.
const TABLE_STRIDE: usize = 256 + 21;

/// A column with four cells in each byte, lowest bits first, and what each code stands for.
#[derive(Clone, Copy)]
pub struct CodedColumn<'a> {
    pub codes: &'a [u8],
    pub levels: [f64; 4],
}

/// Scratch space for the products: a line for each byte, in each group.
pub struct ByteTables(Box<[Line; GROUPS * TABLE_STRIDE]>);

impl Default for ByteTables {
    fn default() -> Self {
        Self(Box::new([Line::default(); GROUPS * TABLE_STRIDE]))
    }
}

/// Up to `STRIP` columns, with their codes regrouped by row.
#[derive(Default)]
pub struct CodedStrip {
    bytes: [Vec<[u8; 4]>; GROUPS],
    levels: [[f64; 4]; STRIP],
}

impl CodedStrip {
    pub fn load(&mut self, columns: &[CodedColumn]) {
        // A short strip repeats its last column, with levels of zero.
        let codes = |j: usize| columns[j.min(columns.len() - 1)].codes;
        self.levels = from_fn(|j| columns.get(j).map_or([0.0; 4], |column| column.levels));
        for (group, bytes) in self.bytes.iter_mut().enumerate() {
            let sources: [&[u8]; 4] = from_fn(|j| codes(4 * group + j));
            bytes.resize(sources[0].len(), [0; 4]);
            vectorised(
                #[inline(always)]
                || regroup(sources, bytes),
            );
        }
    }

    /// Up to eight rows, as a line for each column.
    pub fn rows(&self, rows: Range<usize>) -> [Line; STRIP] {
        let (bytes, mut lines) = (self.bytes(rows.start, rows.len()), [Line::default(); STRIP]);
        for (j, line) in lines.iter_mut().enumerate() {
            for (value, byte) in line.0.iter_mut().zip(bytes[j / 4]) {
                *value = self.levels[j][usize::from((byte >> (2 * (j % 4))) & 3)];
            }
        }
        lines
    }

    /// The strip's transpose times `by_row`.
    pub fn dots(&self, by_row: &[Line], tables: &mut ByteTables) -> [Line; STRIP] {
        let (bytes, tables) = (self.bytes(0, by_row.len()), &mut *tables.0);
        vectorised(
            #[inline(always)]
            || {
                tables.fill(Line::default());
                sort_lines(bytes, by_row, tables);
                let mut dots = [Line::default(); STRIP];
                for group in 0..GROUPS {
                    let table = &tables[group * TABLE_STRIDE..][..256];
                    for (half, (step, other)) in [(1, 16), (16, 1)].into_iter().enumerate() {
                        let j = 4 * group + 2 * half;
                        for pair in 0..16 {
                            let mut sums = [Line::default(); 4];
                            for rest in 0..16 {
                                let line = table[pair * step + rest * other];
                                sums[rest % 4] = sums[rest % 4].plus(1.0, line);
                            }
                            let sum =
                                sums[0].plus(1.0, sums[1]).plus(1.0, sums[2].plus(1.0, sums[3]));
                            dots[j] = dots[j].plus(self.levels[j][pair % 4], sum);
                            dots[j + 1] = dots[j + 1].plus(self.levels[j + 1][pair / 4], sum);
                        }
                    }
                }
                dots
            },
        )
    }

    /// Adds the strip's rows from `first` on, times `by_column`, to `by_row`.
    pub fn add_product(
        &self,
        by_column: &[Line; STRIP],
        first: usize,
        by_row: &mut [Line],
        tables: &mut ByteTables,
    ) {
        let (bytes, tables) = (self.bytes(first, by_row.len()), &mut *tables.0);
        vectorised(
            #[inline(always)]
            || {
                for group in 0..GROUPS {
                    let mut pairs = [[Line::default(); 16]; 2];
                    for (half, pairs) in pairs.iter_mut().enumerate() {
                        let j = 4 * group + 2 * half;
                        for (pair, line) in pairs.iter_mut().enumerate() {
                            *line = by_column[j]
                                .times(self.levels[j][pair % 4])
                                .plus(self.levels[j + 1][pair / 4], by_column[j + 1]);
                        }
                    }
                    let table = &mut tables[group * TABLE_STRIDE..][..256];
                    for (lines, &high) in table.chunks_exact_mut(16).zip(&pairs[1]) {
                        for (line, low) in lines.iter_mut().zip(&pairs[0]) {
                            *line = low.plus(1.0, high);
                        }
                    }
                }
                look_up(bytes, tables, by_row);
            },
        );
    }

    fn bytes(&self, first: usize, count: usize) -> [&[u8]; GROUPS] {
        from_fn(|group| &self.bytes[group].as_flattened()[first..first + count])
    }
}

/// Transposes each square of four rows by four columns.
#[inline(always)]
fn regroup(sources: [&[u8]; 4], bytes: &mut [[u8; 4]]) {
    let [a, b, c, d] = sources;
    for ((((target, &a), &b), &c), &d) in bytes.iter_mut().zip(a).zip(b).zip(c).zip(d) {
        let mut square = u32::from_le_bytes([a, b, c, d]);
        for (shift, mask) in [(6, 0x00CC_00CC), (12, 0x0000_F0F0)] {
            let swapped = ((square >> shift) ^ square) & mask;
            square ^= swapped ^ (swapped << shift);
        }
        *target = square.to_le_bytes();
    }
}

/// Adds each row's line to the entries that its bytes pick.
#[inline(always)]
fn sort_lines(bytes: [&[u8]; GROUPS], by_row: &[Line], tables: &mut [Line; GROUPS * TABLE_STRIDE]) {
    let [a, b, c, d] = bytes;
    for ((((&line, &a), &b), &c), &d) in by_row.iter().zip(a).zip(b).zip(c).zip(d) {
        for (group, byte) in [a, b, c, d].into_iter().enumerate() {
            let entry = &mut tables[group * TABLE_STRIDE + usize::from(byte)];
            *entry = entry.plus(1.0, line);
        }
    }
}

/// Adds to each row's line the entries that its bytes pick.
#[inline(always)]
fn look_up(bytes: [&[u8]; GROUPS], tables: &[Line; GROUPS * TABLE_STRIDE], by_row: &mut [Line]) {
    let [a, b, c, d] = bytes;
    for ((((line, &a), &b), &c), &d) in by_row.iter_mut().zip(a).zip(b).zip(c).zip(d) {
        let entry = |group: usize, byte: u8| tables[group * TABLE_STRIDE + usize::from(byte)];
        let (low, high) = (entry(0, a).plus(1.0, entry(1, b)), entry(2, c).plus(1.0, entry(3, d)));
        *line = line.plus(1.0, low.plus(1.0, high));
    }
}
