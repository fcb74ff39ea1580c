//! NIPALS (Wold, 1966): one component after another, by alternating least squares on the observed
//! cells of what the earlier ones leave. Loadings and scores are orthogonalised at every step.
//!
//! What is left is never formed. Its products follow from those of the data and of its mask.
//!
//! With gaps, components of similar size can have several stable solutions. To reach the one that
//! other programs do, a search starts where they do, and takes plain steps until it is nearly there.

use std::ops::Range;

use super::fixed_point::{self, Image};
use super::tiles::{panel_rows, thread_ranges, GapTiles};
use super::{IncompleteFit, Rule};
use crate::context::chunks;
use crate::data::{Sample, Standardisation, Standardised};
use crate::fit::{fix_signs, Request};
use crate::linalg::vector::{dot, sum_by, transform, update};
use crate::linalg::{
    column, column_mut, fill_random, multiply, orthonormalise, view, view_mut, zeros, Buffer,
    Matrix, Reborrow, ReborrowMut, Update, View, ViewMut, Whole,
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
        workers: ranges.into_iter().map(|rows| NipalsWorker::new(rows, k)).collect(),
        loadings: zeros(data.columns(), k),
        overlaps: zeros(k, k),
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
    let NipalsIteration { mut loadings, overlaps, squares, .. } = search;
    let flips = fix_signs(context, loadings.whole_mut(), request.signs)?;
    let overlaps = Matrix::from_fn(k, k, |l, h| overlaps[(l, h)] * flips[l] * flips[h]);
    Ok(IncompleteFit {
        sdev: squares.iter().map(|square| standardisation.sdev(square.sqrt())).collect(),
        standardisation,
        loadings,
        rule: Rule::Sequential { overlaps },
        passes,
    })
}

/// The components found so far, and the latest guess at the next, which its methods call `h`.
struct NipalsIteration<'a> {
    context: Context<'a>,
    data: Standardised<'a>,
    workers: Vec<NipalsWorker>,
    loadings: Matrix,
    /// See [`Rule::Sequential`].
    overlaps: Matrix,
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
        let products = self.score(h)?;
        let overlaps = &mut column_mut(self.overlaps.whole_mut(), h)[..h];
        overlaps.copy_from_slice(products.as_slice());
        update(overlaps, &self.squares[..h], ratio);
        let overlaps = &*overlaps;
        self.squares[h] = sum_over(self.context, &mut self.workers, |_, worker| {
            Ok(Matrix::from_element(1, 1, worker.orthogonalise(overlaps)))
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
        let mut paired = zeros(data.columns(), h + 1);
        times_last(paired.whole_mut(), loadings);
        sum_over(self.context, &mut self.workers, |context, worker| {
            worker.score(context, data, column(loadings, h), paired.whole())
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
pub fn ratio(numerator: f64, denominator: f64) -> f64 {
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
    scores: Matrix,
    tiles: GapTiles,
    by_row: Buffer,
}

impl NipalsWorker {
    fn new(rows: Range<usize>, k: usize) -> Self {
        let scores = zeros(rows.len(), k);
        Self { rows, scores, tiles: GapTiles::default(), by_row: Buffer::default() }
    }

    /// The absolute sum of each column of what the `earlier` loadings leave.
    fn absolute_sums(
        &mut self,
        context: Context,
        data: Standardised,
        earlier: View,
    ) -> Result<Matrix> {
        let mut sums = zeros(data.columns(), 1);
        for rows in chunks(self.rows.clone(), panel_rows(data.columns())) {
            let first = rows.start - self.rows.start;
            let scores = self.scores.whole().submatrix(first, 0, rows.len(), earlier.ncols());
            self.tiles.open(data, rows);
            self.tiles.sweep(context, data, |tile| {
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

    /// Scores the rows on a `vector`, whose products with the loadings so far are `paired`. Returns
    /// the products of those scores with the earlier ones.
    fn score(
        &mut self,
        context: Context,
        data: Standardised,
        vector: &[f64],
        paired: View,
    ) -> Result<Matrix> {
        let h = paired.ncols() - 1;
        let mut products = zeros(h, 1);
        for rows in chunks(self.rows.clone(), panel_rows(data.columns())) {
            let first = rows.start - self.rows.start;
            let scores = self.scores.whole_mut().submatrix_mut(first, 0, rows.len(), h + 1);
            let (earlier, mut latest) = scores.split_at_col_mut(h);
            let mut masked = self.by_row.shaped(rows.len(), h + 1);
            self.tiles.open(data, rows);
            self.tiles.sweep(context, data, |tile| {
                let (first, width) = (tile.columns.start, tile.columns.len());
                let how = if first == 0 { Update::Replace } else { Update::Add };
                multiply(
                    context,
                    latest.rb_mut(),
                    how,
                    tile.values,
                    view(&vector[tile.columns], width, 1),
                );
                multiply(context, masked.rb_mut(), how, tile.mask, paired.subrows(first, width));
            })?;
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
        for rows in chunks(self.rows.clone(), panel_rows(data.columns())) {
            let first = rows.start - self.rows.start;
            let scores = self.scores.whole().submatrix(first, 0, rows.len(), h + 1);
            let mut paired = self.by_row.shaped(rows.len(), h + 1);
            times_last(paired.rb_mut(), scores);
            self.tiles.open(data, rows);
            self.tiles.sweep(context, data, |tile| {
                let sums = sums.whole_mut().subrows_mut(tile.columns.start, tile.columns.len());
                let (products, masked) = sums.split_at_col_mut(1);
                multiply(
                    context,
                    products,
                    Update::Add,
                    tile.values.transpose(),
                    scores.subcols(h, 1),
                );
                multiply(context, masked, Update::Add, tile.mask.transpose(), paired.rb());
            })?;
        }
        Ok(sums)
    }
}
