//! Many small symmetric systems of equations, solved eight at a time.

use crate::linalg::vector::vectorised;
use crate::linalg::{zeros, Matrix};
use crate::{Context, Result};

const LANES: usize = 8;
/// Coefficients that the systems of a panel may hold.
const PANEL_ENTRIES: usize = 1 << 17;
/// What the diagonal is raised by, relatively, so that rounding cannot make a pivot negative.
const STIFFENING: f64 = 1e-13;

/// The position of an entry in a lower triangle that is packed by rows.
#[inline(always)]
pub fn packed(row: usize, column: usize) -> usize {
    row * (row + 1) / 2 + column
}

/// The row and column of each entry of such a triangle.
pub fn pairs(order: usize) -> Vec<(usize, usize)> {
    (0..order).flat_map(|i| (0..=i).map(move |j| (i, j))).collect()
}

/// How many systems of this order to hold at once, out of `count`.
pub fn panel_height(count: usize, order: usize) -> usize {
    count.min(PANEL_ENTRIES / packed(order + 1, 0)).max(1).next_multiple_of(LANES)
}

/// A symmetric `G` and a vector `b` in each row, of which there are a few more than were asked for.
pub struct Systems {
    /// The packed `G`, and one column to spare.
    pub entries: Matrix,
    pub targets: Matrix,
    pub solutions: Matrix,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Coefficients {
    Keep,
    /// Replace them by those of the inverse of the system's matrix.
    Invert,
}

impl Systems {
    pub fn new(count: usize, order: usize) -> Self {
        let rows = count.next_multiple_of(LANES);
        Self {
            entries: zeros(rows, packed(order, 0) + 1),
            targets: zeros(rows, order),
            solutions: zeros(rows, order),
        }
    }

    /// Solves the first `count` systems `(S G S + D) y = S b`, for these diagonals of `S` and `D`.
    pub fn solve(
        &mut self,
        context: Context,
        count: usize,
        diagonals: (&[f64], &[f64]),
        entries: Coefficients,
    ) -> Result<()> {
        let order = self.targets.ncols();
        let mut factor = vec![Lanes::ZERO; packed(order, 0)];
        let mut vector = vec![Lanes::ZERO; order];
        for first in (0..count).step_by(LANES) {
            context.checkpoint()?;
            vectorised(
                #[inline(always)]
                || {
                    self.solve_lanes(first, diagonals, &mut factor, &mut vector);
                    if entries == Coefficients::Invert {
                        self.invert_lanes(first, &mut factor, &mut vector);
                    }
                },
            );
        }
        Ok(())
    }

    /// Leaves a Cholesky `factor` that holds the inverse of its diagonal.
    #[inline(always)]
    fn solve_lanes(
        &mut self,
        first: usize,
        (scales, added): (&[f64], &[f64]),
        factor: &mut [Lanes],
        vector: &mut [Lanes],
    ) {
        for i in 0..vector.len() {
            for j in 0..=i {
                let entry = Lanes::load(&self.entries, first, packed(i, j));
                let entry = entry.times(Lanes::all(scales[i] * scales[j]));
                let left = entry.less(&factor[packed(i, 0)..][..j], &factor[packed(j, 0)..][..j]);
                factor[packed(i, j)] = if j < i {
                    left.times(factor[packed(j, j)])
                } else {
                    let added = added[i];
                    left.with(entry, |left, entry| {
                        1.0 / (left.max(0.0) + added + STIFFENING * entry.abs()).sqrt()
                    })
                };
            }
            let target = Lanes::load(&self.targets, first, i).times(Lanes::all(scales[i]));
            let row = &factor[packed(i, 0)..=packed(i, i)];
            vector[i] = target.less(&row[..i], &vector[..i]).times(row[i]);
        }
        for i in (0..vector.len()).rev() {
            let solved = vector[i].times(factor[packed(i, i)]);
            for j in 0..i {
                vector[j] = vector[j].less(&[factor[packed(i, j)]], &[solved]);
            }
            solved.store(&mut self.solutions, first, i);
        }
    }

    #[inline(always)]
    fn invert_lanes(&mut self, first: usize, factor: &mut [Lanes], vector: &mut [Lanes]) {
        let order = vector.len();
        for j in 0..order {
            for i in j..order {
                let row = &factor[packed(i, 0)..=packed(i, i)];
                let target = Lanes::all(f64::from(i == j));
                vector[i] = target.less(&row[j..i], &vector[j..i]).times(row[i]);
                factor[packed(i, j)] = vector[i];
            }
            for l in 0..=j {
                let mut entry = Lanes::ZERO;
                for i in j..order {
                    entry = entry.with(vector[i].times(factor[packed(i, l)]), |sum, x| sum + x);
                }
                entry.store(&mut self.entries, first, packed(j, l));
            }
        }
    }
}

/// One number for each of several rows.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f64; LANES]);

impl Lanes {
    const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    fn all(value: f64) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn load(matrix: &Matrix, row: usize, column: usize) -> Self {
        let mut lanes = Self::ZERO;
        lanes.0.copy_from_slice(&matrix.as_slice()[column * matrix.nrows() + row..][..LANES]);
        lanes
    }

    #[inline(always)]
    fn store(self, matrix: &mut Matrix, row: usize, column: usize) {
        let start = column * matrix.nrows() + row;
        matrix.as_mut_slice()[start..][..LANES].copy_from_slice(&self.0);
    }

    #[inline(always)]
    fn with(mut self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..LANES {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self.with(other, |a, b| a * b)
    }

    /// This minus the inner product of `a` and `b`.
    #[inline(always)]
    fn less(mut self, a: &[Self], b: &[Self]) -> Self {
        for (a, &b) in a.iter().zip(b) {
            self = self.with(a.times(b), |total, term| total - term);
        }
        self
    }
}
