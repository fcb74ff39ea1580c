//! The small system of equations that places each incomplete row, solved for eight rows at once.
//!
//! For a row `z` with loadings `V` on its observed cells, it is made of `b = V'z` and `G = V'V`.

use std::ops::Range;

use super::nipals::ratio;
use super::tiles::{panel_rows, GapTiles};
use crate::context::chunks;
use crate::data::Standardised;
use crate::linalg::vector::{update, vectorised};
use crate::linalg::{
    column, column_mut, multiply, zeros, Buffer, Matrix, Reborrow, ReborrowMut, Update, View, Whole,
};
use crate::{Context, Result};

const LANES: usize = 8;
/// Entries of `G` that one product with the mask makes.
const PAIRS_AT_ONCE: usize = 64;
/// Entries of `G` that a panel may hold.
const PANEL_ENTRIES: usize = 1 << 17;
/// What the diagonal is raised by, relatively, so that rounding cannot make a pivot negative.
const STIFFENING: f64 = 1e-13;

/// The position of an entry in a lower triangle that is packed by rows.
#[inline(always)]
fn packed(row: usize, column: usize) -> usize {
    row * (row + 1) / 2 + column
}

pub fn doubles_needed(context: Context, k: usize) -> f64 {
    (context.threads() * (LANES + 2)) as f64 * (k as f64).powi(2)
}

/// The systems of one panel. The matrices have a row for each of its rows, and some padding.
pub struct Systems {
    rows: usize,
    /// `b`, until a solver replaces it by the scores.
    pub scores: Matrix,
    /// The scores shrunk by their noise: times the loadings, they give the conditional means.
    pub signal: Matrix,
    /// The packed `G`, and then the number of observed cells.
    entries: Matrix,
    /// The degrees of freedom that each row's fit used up.
    pub used: Vec<f64>,
    pairs: Vec<(usize, usize)>,
    paired: Buffer,
}

impl Systems {
    /// For panels of at most `rows` rows. Without `with_gram`, `G` is left out.
    pub fn new(rows: usize, columns: usize, k: usize, with_gram: bool) -> Self {
        let order = if with_gram { k } else { 0 };
        let pairs: Vec<_> = (0..order).flat_map(|i| (0..=i).map(move |j| (i, j))).collect();
        let fitting = PANEL_ENTRIES / (pairs.len() + k);
        let height = rows.min(panel_rows(columns)).min(fitting).max(1).next_multiple_of(LANES);
        Self {
            rows: 0,
            scores: zeros(height, k),
            signal: zeros(height, k),
            entries: zeros(height, pairs.len() + 1),
            used: vec![0.0; height],
            pairs,
            paired: Buffer::default(),
        }
    }

    /// The most rows that a panel may have.
    pub fn height(&self) -> usize {
        self.scores.nrows()
    }

    pub fn observed(&self) -> &[f64] {
        &column(self.entries.whole(), self.pairs.len())[..self.rows]
    }

    /// Opens a panel, and sets up the system of each of its rows.
    pub fn read(
        &mut self,
        context: Context,
        data: Standardised,
        tiles: &mut GapTiles,
        rows: Range<usize>,
        loadings: View,
    ) -> Result<()> {
        self.rows = rows.len();
        self.scores.fill(0.0);
        self.entries.fill(0.0);
        tiles.open(data, rows);
        tiles.sweep(context, data, |tile| {
            let loadings = loadings.subrows(tile.columns.start, tile.columns.len());
            let products = self.scores.whole_mut().subrows_mut(0, self.rows);
            multiply(context, products, Update::Add, tile.values, loadings);
            for group in chunks(0..self.pairs.len() + 1, PAIRS_AT_ONCE) {
                let mut paired = self.paired.shaped(loadings.nrows(), group.len());
                for (slot, entry) in group.clone().enumerate() {
                    let target = column_mut(paired.rb_mut(), slot);
                    let Some(&(i, j)) = self.pairs.get(entry) else {
                        target.fill(1.0);
                        continue;
                    };
                    target.copy_from_slice(column(loadings, i));
                    update(target, column(loadings, j), |a, b| a * b);
                }
                let entries =
                    self.entries.whole_mut().submatrix_mut(0, group.start, self.rows, group.len());
                multiply(context, entries, Update::Add, tile.mask, paired.rb());
            }
        })
    }

    /// See [`super::Rule::Sequential`].
    pub fn solve_sequential(&mut self, overlaps: &Matrix) {
        for h in 0..self.scores.ncols() {
            for row in 0..self.rows {
                let (mut left, mut shared) = (self.scores[(row, h)], 0.0);
                for l in 0..h {
                    left -= self.entries[(row, packed(h, l))] * self.scores[(row, l)];
                    shared += overlaps[(l, h)] * self.scores[(row, l)];
                }
                self.scores[(row, h)] = ratio(left, self.entries[(row, packed(h, h))]) - shared;
            }
        }
    }

    /// See [`super::Rule::Conditional`]. With `N` for the noise shares and `S` for the root of
    /// `I - N`, the signal is `u = S (N + S G S)^-1 S b`, and the scores are `b + (I - G) u`.
    pub fn solve_conditional(&mut self, context: Context, noise_shares: &[f64]) -> Result<()> {
        let k = noise_shares.len();
        let roots: Vec<f64> = noise_shares.iter().map(|share| (1.0 - share).sqrt()).collect();
        let (mut factor, mut vector) = (vec![Lanes::ZERO; packed(k, 0)], vec![Lanes::ZERO; k]);
        for first in (0..self.rows).step_by(LANES) {
            context.checkpoint()?;
            vectorised(
                #[inline(always)]
                || self.solve_lanes(first, noise_shares, &roots, &mut factor, &mut vector),
            );
        }
        Ok(())
    }

    #[inline(always)]
    fn solve_lanes(
        &mut self,
        first: usize,
        noise_shares: &[f64],
        roots: &[f64],
        factor: &mut [Lanes],
        vector: &mut [Lanes],
    ) {
        let k = roots.len();
        // A Cholesky factor that holds the inverse of its diagonal, and forward substitution.
        for i in 0..k {
            for j in 0..=i {
                let entry = Lanes::load(&self.entries, first, packed(i, j));
                let entry = entry.times(Lanes::all(roots[i] * roots[j]));
                let left = entry.less(&factor[packed(i, 0)..][..j], &factor[packed(j, 0)..][..j]);
                factor[packed(i, j)] = if j < i {
                    left.times(factor[packed(j, j)])
                } else {
                    left.with(entry, |left, entry| {
                        1.0 / (left.max(0.0) + noise_shares[i] + STIFFENING * entry).sqrt()
                    })
                };
            }
            let target = Lanes::load(&self.scores, first, i).times(Lanes::all(roots[i]));
            let row = &factor[packed(i, 0)..=packed(i, i)];
            vector[i] = target.less(&row[..i], &vector[..i]).times(row[i]);
        }
        for i in (0..k).rev() {
            let solved = vector[i].times(factor[packed(i, i)]);
            for j in 0..i {
                vector[j] = vector[j].less(&[factor[packed(i, j)]], &[solved]);
            }
            vector[i] = solved.times(Lanes::all(roots[i]));
            vector[i].store(&mut self.signal, first, i);
        }
        for i in 0..k {
            let mut score = Lanes::load(&self.scores, first, i).with(vector[i], |b, u| b + u);
            for (j, &signal) in vector.iter().enumerate() {
                let entry = Lanes::load(&self.entries, first, packed(i.max(j), i.min(j)));
                score = score.less(&[entry], &[signal]);
            }
            score.store(&mut self.scores, first, i);
        }
        // The trace of the hat matrix, from the columns of the factor's inverse.
        let mut used = Lanes::all(k as f64);
        for j in 0..k {
            for i in j..k {
                let row = &factor[packed(i, 0)..=packed(i, i)];
                let target = Lanes::all(f64::from(i == j));
                vector[i] = target.less(&row[j..i], &vector[j..i]).times(row[i]);
                used = used.with(vector[i], |used, entry| used - noise_shares[j] * entry * entry);
            }
        }
        self.used[first..first + LANES].copy_from_slice(&used.0);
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
