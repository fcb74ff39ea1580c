//! Rows sorted into classes or folds.

use crate::linalg::vector::vectorised;
use crate::linalg::{column, Matrix, View, ViewMut};

/// For each row, the first column whose value times `sign` is largest, if that is `least` or more.
pub fn best_columns(values: View, sign: f64, least: f64) -> impl Iterator<Item = Option<usize>> {
    const NONE: u32 = u32::MAX;
    let (mut best, mut most) = (vec![NONE; values.nrows()], vec![least; values.nrows()]);
    for j in (0..values.ncols()).rev() {
        let cells = best.iter_mut().zip(&mut most).zip(column(values, j));
        vectorised(
            #[inline(always)]
            move || {
                for ((best, most), value) in cells {
                    let wins = sign * value >= *most;
                    (*best, *most) = if wins { (j as u32, sign * value) } else { (*best, *most) };
                }
            },
        );
    }
    best.into_iter().map(|best| (best != NONE).then_some(best as usize))
}

pub struct Groups {
    rows: Vec<usize>,
    starts: Vec<usize>,
}

impl Groups {
    /// Puts each row in the group that its label, which is below `count`, names.
    pub fn from_labels(labels: &[usize], count: usize) -> Self {
        let mut starts = vec![0; count + 1];
        labels.iter().for_each(|&label| starts[label + 1] += 1);
        (0..count).for_each(|group| starts[group + 1] += starts[group]);
        let (mut next, mut rows) = (starts.clone(), vec![0; labels.len()]);
        for (row, &label) in labels.iter().enumerate() {
            rows[next[label]] = row;
            next[label] += 1;
        }
        Self { rows, starts }
    }

    /// A group for each of these rows.
    pub fn singletons(rows: Vec<usize>) -> Self {
        Self { starts: (0..=rows.len()).collect(), rows }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// A group's rows, in increasing order.
    pub fn rows(&self, group: usize) -> &[usize] {
        &self.rows[self.starts[group]..self.starts[group + 1]]
    }

    /// Writes one matrix for each group, from its column `first` on, to that group's rows.
    pub fn scatter(&self, parts: &[Matrix], first: usize, mut target: ViewMut) {
        for column in 0..target.ncols() {
            for (group, part) in parts.iter().enumerate() {
                for (&row, &value) in self.rows(group).iter().zip(&part.column(first + column)) {
                    target[(row, column)] = value;
                }
            }
        }
    }
}
