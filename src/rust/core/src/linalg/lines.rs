//! Groups of eight vectors stored by row, so that a row of the group is one cache line.

use std::ops::{Deref, DerefMut, Range};

use super::storage::{aligned_space, HUGE_PAGE};
use super::{ReborrowMut, View, ViewMut};
use crate::context::chunks;

pub const WIDTH: usize = 8;
/// Lines that stay in the first-level cache while each of their lanes is visited.
const BAND: usize = 256;

/// One row of a group.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Line(pub(super) [f64; WIDTH]);

impl Line {
    #[inline(always)]
    pub fn plus(self, factor: f64, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + factor * other.0[lane]))
    }

    #[inline(always)]
    pub fn times(self, factor: f64) -> Self {
        Self(std::array::from_fn(|lane| factor * self.0[lane]))
    }
}

#[derive(Default)]
pub struct Lines {
    storage: Vec<Line>,
    start: usize,
}

impl Lines {
    pub fn zeros(count: usize) -> Self {
        let mut lines = Self::default();
        lines.reset(count);
        lines
    }

    /// Makes these `count` lines of zeros.
    pub fn reset(&mut self, count: usize) {
        let per_page = HUGE_PAGE / size_of::<Line>();
        // Lines are read and written at random, so each small page would miss the address cache.
        if self.start + count > self.storage.capacity() && count >= per_page / 4 {
            (self.storage, self.start) = aligned_space(count, HUGE_PAGE);
        }
        self.storage.truncate(self.start);
        self.storage.resize(self.start + count, Line::default());
    }

    /// Up to eight columns of a matrix.
    pub fn of(matrix: View, group: Range<usize>) -> Self {
        let mut lines = Self::default();
        lines.read(matrix, group);
        lines
    }

    /// Each group of a matrix's columns, and its lines.
    pub fn groups(matrix: View) -> Vec<(Range<usize>, Self)> {
        let lines = |group: Range<usize>| (group.clone(), Self::of(matrix, group));
        chunks(0..matrix.ncols(), WIDTH).map(lines).collect()
    }

    pub fn read(&mut self, matrix: View, group: Range<usize>) {
        self.reset(matrix.nrows());
        for (rows, lines) in chunks(0..matrix.nrows(), BAND).zip(self.chunks_mut(BAND)) {
            for (lane, j) in group.clone().enumerate() {
                let values = matrix.col(j).subrows(rows.start, rows.len());
                lines.iter_mut().zip(values.iter()).for_each(|(line, &value)| line.0[lane] = value);
            }
        }
    }

    pub fn write(&self, mut target: ViewMut, group: Range<usize>) {
        for (rows, lines) in chunks(0..self.len(), BAND).zip(self.chunks(BAND)) {
            for (lane, j) in group.clone().enumerate() {
                let cells = target.rb_mut().col_mut(j).subrows_mut(rows.start, rows.len());
                cells.iter_mut().zip(lines).for_each(|(cell, line)| *cell = line.0[lane]);
            }
        }
    }

    pub fn total(&self) -> Line {
        let sum =
            |lines: &[Line]| lines.iter().fold(Line::default(), |sum, &line| sum.plus(1.0, line));
        self.chunks(BAND).fold(Line::default(), |total, chunk| total.plus(1.0, sum(chunk)))
    }

    pub fn add_to_each(&mut self, shared: Line) {
        self.iter_mut().for_each(|line| *line = line.plus(1.0, shared));
    }

    pub fn add(&mut self, other: &[Line]) {
        self.iter_mut().zip(other).for_each(|(line, &other)| *line = line.plus(1.0, other));
    }
}

impl Deref for Lines {
    type Target = [Line];

    fn deref(&self) -> &[Line] {
        self.storage.get(self.start..).unwrap_or_default()
    }
}

impl DerefMut for Lines {
    fn deref_mut(&mut self) -> &mut [Line] {
        self.storage.get_mut(self.start..).unwrap_or_default()
    }
}
