//! NIPALS (Wold, 1966): one component after another, by alternating least squares on the observed
//! cells of what the earlier ones leave. Loadings and scores are orthogonalised at every step.
//!
//! What is left is never formed. Its products follow from those of the data and of its mask.
//!
//! With gaps, components of similar size can have several stable solutions. To reach the one that
//! other programs do, a search starts where they do, and takes plain steps until it is nearly there.

use std::ops::Range;

use super::fixed_point::{self, Image};
use super::panel::{panel_rows, thread_ranges, Panel};
use super::{FittedRows, IncompleteFit};
use crate::context::chunks;
use crate::data::{Sample, Standardisation, Standardised};
use crate::fit::{fix_signs, Request};
use crate::linalg::vector::{dot, sum_by, transform, update};
use crate::linalg::{
    column, column_mut, fill_random, multiply, orthonormalise, view_mut, zeros, Buffer, Matrix,
    Reborrow, ReborrowMut, Update, View, ViewMut, Whole,
};
use crate::{Context, Result};

/// Noise added to a starting vector, so that it is not exactly orthogonal to the one sought.
const NUDGE: f64 = 1e-5;
/// The length of a step under which a search is taken to have chosen its solution.
const COMMITTED: f64 = 3e-3;
/// Scores whose rounding error is this share of them are nothing else.
const ONLY_ROUNDING: f64 = 0.01;

pub fn fit(
    context: Context,
    sample: Sample,
    standardisation: Standardisation,
    k: usize,
    request: &Request,
) -> Result<IncompleteFit> {
    let data = Standardised { sample, transforms: &standardisation.transforms };
    let ranges = thread_ranges(context, data.rows(), data.columns());
    let mut search = NipalsIteration {
        context,
        data,
        workers: ranges.into_iter().map(|rows| NipalsWorker::new(data, rows, k)).collect(),
        loadings: zeros(data.columns(), k),
        squares: vec![0.0; k],
        total: standardisation.total_sd / standardisation.sdev(1.0),
    };
    let mut passes = 0;
    context.begin("Iterating", 0);
    for h in 0..k {
        let start = search.start(h)?;
        let step = |vector: &[f64]| search.step(h, vector);
        passes += fixed_point::find(context, start, request.most_passes, COMMITTED, step)?.1;
    }
    let NipalsIteration { mut loadings, mut workers, squares, .. } = search;
    let left = context
        .map(&mut workers, |context, worker| worker.left(context, data, loadings.whole()))?;
    let flips = fix_signs(context, loadings.whole_mut(), request.signs)?;
    let (mut scores, mut residuals) = (zeros(data.rows(), k), vec![0.0; data.rows()]);
    for (worker, left) in workers.iter().zip(&left) {
        for (i, row) in worker.rows.clone().enumerate() {
            let root = sample.weights.map_or(1.0, |weights| weights.roots()[row]);
            let restored = |value: f64| ratio(value, root) / standardisation.unit;
            (0..k).for_each(|h| scores[(row, h)] = flips[h] * restored(worker.scores[(i, h)]));
            residuals[row] = restored(left[(i, k)].sqrt()).powi(2);
        }
    }
    let total = |h: usize| left.iter().map(|part| part.column(h).sum()).sum::<f64>();
    let explained = (1..=k).map(|h| ratio(total(0) - total(h), total(0))).collect();
    Ok(IncompleteFit {
        sdev: squares.iter().map(|square| standardisation.sdev(square.sqrt())).collect(),
        standardisation,
        loadings,
        rows: Some(FittedRows { scores, residuals, explained }),
        passes,
    })
}

/// The components found so far, and the latest guess at the next, which its methods call `h`.
struct NipalsIteration<'a> {
    context: Context<'a>,
    data: Standardised<'a>,
    workers: Vec<NipalsWorker>,
    loadings: Matrix,
    /// The sum of each component's squared scores.
    squares: Vec<f64>,
    /// The root of the data's sum of squares.
    total: f64,
}

fn sum_over(
    context: Context,
    workers: &mut [NipalsWorker],
    task: impl Fn(Context, &mut NipalsWorker) -> Result<Matrix> + Sync,
) -> Result<Matrix> {
    let parts = context.map(workers, task)?;
    Ok(parts.into_iter().reduce(|a, b| a + b).expect("at least one worker"))
}

impl NipalsIteration<'_> {
    /// The loadings for scores that are a column of what is left: that of the largest absolute sum.
    fn start(&mut self, h: usize) -> Result<Vec<f64>> {
        let (data, earlier) = (self.data, self.loadings.whole().subcols(0, h));
        let sizes = sum_over(self.context, &mut self.workers, |context, worker| {
            worker.absolute_sums(context, data, earlier)
        })?;
        self.loadings[(sizes.column(0).imax(), h)] = 1.0;
        self.score(h)?;
        let mut vector = self.next_loadings(h)?;
        let mut noise = zeros(vector.len(), 1);
        fill_random(noise.whole_mut(), h as u64);
        let nudge = NUDGE / noise.norm();
        update(&mut vector, noise.as_slice(), |loading, noise| loading + nudge * noise);
        Ok(vector)
    }

    fn step(&mut self, h: usize, vector: &[f64]) -> Result<Image> {
        let (earlier, mut latest) =
            self.loadings.whole_mut().subcols_mut(0, h + 1).split_at_col_mut(h);
        column_mut(latest.rb_mut(), 0).copy_from_slice(vector);
        orthonormalise(self.context, earlier.rb(), latest)?;
        let mut overlaps = self.score(h)?;
        update(overlaps.as_mut_slice(), &self.squares[..h], ratio);
        self.squares[h] = sum_over(self.context, &mut self.workers, |_, worker| {
            Ok(Matrix::from_element(1, 1, worker.orthogonalise(overlaps.as_slice())))
        })?[0];
        let noise = 64.0 * f64::EPSILON * self.total / self.squares[h].sqrt();
        if noise.is_nan() || noise >= ONLY_ROUNDING {
            // Nothing is left, so any direction serves.
            return Ok(Image { point: vector.to_vec(), noise: 0.0 });
        }
        let mut point = self.next_loadings(h)?;
        if dot(&point, vector) < 0.0 {
            transform(&mut point, |loading| -loading);
        }
        Ok(Image { point, noise })
    }

    /// Scores the rows, and returns the products of those scores with the earlier ones.
    fn score(&mut self, h: usize) -> Result<Matrix> {
        let (data, loadings) = (self.data, self.loadings.whole().subcols(0, h + 1));
        sum_over(self.context, &mut self.workers, |context, worker| {
            worker.score(context, data, loadings)
        })
    }

    fn next_loadings(&mut self, h: usize) -> Result<Vec<f64>> {
        let (data, earlier) = (self.data, self.loadings.whole().subcols(0, h));
        let sums = sum_over(self.context, &mut self.workers, |context, worker| {
            worker.column_sums(context, data, h)
        })?;
        let mut next = column(sums.whole(), 0).to_vec();
        regress(&mut next, earlier, sums.whole().subcols(1, h + 1));
        orthonormalise(self.context, earlier, view_mut(&mut next, earlier.nrows(), 1))?;
        Ok(next)
    }
}

#[inline(always)]
fn ratio(numerator: f64, denominator: f64) -> f64 {
    if denominator > 0.0 {
        numerator / denominator
    } else {
        0.0
    }
}

/// Writes each column of `source` times its last, cell by cell.
fn times_last(mut target: ViewMut, source: View) {
    let last = column(source, source.ncols() - 1);
    for l in 0..source.ncols() {
        let target = column_mut(target.rb_mut(), l);
        target.copy_from_slice(last);
        update(target, column(source, l), |last, value| last * value);
    }
}

/// Turns products of the data with one side's latest vector into the least-squares coefficients of
/// what is left. `earlier` are this side's vectors, and `masked` is the mask times the other side's
/// [`times_last`].
fn regress(products: &mut [f64], earlier: View, masked: View) {
    let mut explained = vec![0.0; products.len()];
    for l in 0..earlier.ncols() {
        explained.copy_from_slice(column(earlier, l));
        update(&mut explained, column(masked, l), |earlier, masked| earlier * masked);
        update(products, &explained, |product, explained| product - explained);
    }
    update(products, column(masked, earlier.ncols()), ratio);
}

/// One thread's rows, with their scores so far.
struct NipalsWorker {
    rows: Range<usize>,
    height: usize,
    scores: Matrix,
    panel: Panel,
    by_row: Buffer,
}

impl NipalsWorker {
    fn new(data: Standardised, rows: Range<usize>, k: usize) -> Self {
        let (height, scores) = (panel_rows(data.sample.table), zeros(rows.len(), k));
        Self { rows, height, scores, panel: Panel::default(), by_row: Buffer::default() }
    }

    /// The absolute sum of each column of what the `earlier` loadings leave.
    fn absolute_sums(
        &mut self,
        context: Context,
        data: Standardised,
        earlier: View,
    ) -> Result<Matrix> {
        let mut sums = zeros(data.columns(), 1);
        for rows in chunks(self.rows.clone(), self.height) {
            let first = rows.start - self.rows.start;
            let scores = self.scores.whole().submatrix(first, 0, rows.len(), earlier.ncols());
            self.panel.open(data, rows);
            self.panel.sweep(context, data, |tile| {
                let loadings = earlier.subrows(tile.columns.start, tile.columns.len());
                let mut left = self.by_row.shaped(scores.nrows(), loadings.nrows());
                left.copy_from(tile.values);
                multiply(context, left.rb_mut(), Update::Subtract, scores, loadings.transpose());
                for (j, at) in tile.columns.enumerate() {
                    sums[at] += sum_by(column(left.rb(), j), column(tile.mask, j), |left, mask| {
                        left.abs() * mask
                    });
                }
            })?;
        }
        Ok(sums)
    }

    /// Scores the rows on the last of the `loadings`. Returns the products of those scores with the
    /// earlier ones.
    fn score(&mut self, context: Context, data: Standardised, loadings: View) -> Result<Matrix> {
        let h = loadings.ncols() - 1;
        let pairs: Vec<_> = (0..=h).map(|l| (h, l)).collect();
        let mut products = zeros(h, 1);
        for rows in chunks(self.rows.clone(), self.height) {
            let first = rows.start - self.rows.start;
            let scores = self.scores.whole_mut().submatrix_mut(first, 0, rows.len(), h + 1);
            let (earlier, mut latest) = scores.split_at_col_mut(h);
            let mut masked = self.by_row.shaped(rows.len(), h + 1);
            self.panel.open(data, rows);
            let values = (loadings.subcols(h, 1), latest.rb_mut());
            self.panel.times(context, data, values, (loadings, &pairs, masked.rb_mut()), None)?;
            let (earlier, latest) = (earlier.rb(), column_mut(latest, 0));
            regress(latest, earlier, masked.rb());
            (0..h).for_each(|l| products[l] += dot(column(earlier, l), latest));
        }
        Ok(products)
    }

    /// Takes these multiples of the earlier scores from the latest, and sums their squares.
    fn orthogonalise(&mut self, overlaps: &[f64]) -> f64 {
        let (earlier, later) = self.scores.whole_mut().split_at_col_mut(overlaps.len());
        let latest = column_mut(later, 0);
        for (l, &overlap) in overlaps.iter().enumerate() {
            update(latest, column(earlier.rb(), l), |score, earlier| score - overlap * earlier);
        }
        dot(latest, latest)
    }

    /// The data's transpose times the scores `h`, and then the mask's times their [`times_last`].
    fn column_sums(&mut self, context: Context, data: Standardised, h: usize) -> Result<Matrix> {
        let mut sums = zeros(data.columns(), h + 2);
        for rows in chunks(self.rows.clone(), self.height) {
            let first = rows.start - self.rows.start;
            let scores = self.scores.whole().submatrix(first, 0, rows.len(), h + 1);
            let mut paired = self.by_row.shaped(rows.len(), h + 1);
            times_last(paired.rb_mut(), scores);
            self.panel.open(data, rows);
            let (products, masked) = sums.whole_mut().split_at_col_mut(1);
            let values = (scores.subcols(h, 1), products);
            self.panel.add_transposed(context, data, values, (paired.rb(), masked))?;
        }
        Ok(sums)
    }

    /// Each row's weighted sum of squares after none, one and so on of the components.
    fn left(&mut self, context: Context, data: Standardised, loadings: View) -> Result<Matrix> {
        let mut squares = zeros(self.rows.len(), loadings.ncols() + 1);
        for rows in chunks(self.rows.clone(), self.height) {
            let (first, count) = (rows.start - self.rows.start, rows.len());
            let model = (self.scores.whole().subrows(first, count), loadings);
            self.panel.open(data, rows);
            let target = squares.whole_mut().subrows_mut(first, count);
            self.panel.squares_left(context, data, model, target)?;
        }
        Ok(squares)
    }
}
