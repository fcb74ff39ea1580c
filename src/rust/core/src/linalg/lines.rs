//! Groups of eight vectors stored by row, so that a row of the group is one cache line.

use std::ops::{Deref, DerefMut, Range};

use super::{prefer_huge_pages, View, ViewMut};

pub const WIDTH: usize = 8;
const HUGE_PAGE: usize = 2 << 20;

/// One row of a group.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Line([f64; WIDTH]);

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

    /// Lines for reading and writing at random, where each small page would miss the address cache.
    pub fn on_huge_pages(capacity: usize) -> Self {
        let per_page = HUGE_PAGE / size_of::<Line>();
        if capacity < per_page / 8 {
            return Self::default();
        }
        let mut storage =
            Vec::<Line>::with_capacity(capacity.next_multiple_of(per_page) + per_page);
        prefer_huge_pages(storage.spare_capacity_mut());
        let start = storage.as_ptr().align_offset(HUGE_PAGE).min(per_page);
        Self { storage, start }
    }

    /// Makes these `count` lines of zeros.
    pub fn reset(&mut self, count: usize) {
        self.storage.truncate(self.start);
        self.storage.resize(self.start + count, Line::default());
    }

    /// Up to eight columns of a matrix.
    pub fn of(matrix: View, group: Range<usize>) -> Self {
        let mut lines = Self::zeros(matrix.nrows());
        for (lane, j) in group.enumerate() {
            lines
                .iter_mut()
                .zip(matrix.col(j).iter())
                .for_each(|(line, &value)| line.0[lane] = value);
        }
        lines
    }

    pub fn write(&self, mut target: ViewMut, group: Range<usize>) {
        for (i, line) in self.iter().enumerate() {
            for (j, value) in group.clone().zip(line.0) {
                target[(i, j)] = value;
            }
        }
    }

    pub fn total(&self) -> Line {
        let sum =
            |lines: &[Line]| lines.iter().fold(Line::default(), |sum, &line| sum.plus(1.0, line));
        self.chunks(256).fold(Line::default(), |total, chunk| total.plus(1.0, sum(chunk)))
    }

    pub fn add_to_each(&mut self, shared: Line) {
        self.iter_mut().for_each(|line| *line = line.plus(1.0, shared));
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.iter_mut().zip(other.iter()).for_each(|(line, &other)| *line = line.plus(1.0, other));
        self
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
