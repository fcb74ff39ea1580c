//! NIPALS (Wold, 1966): one component after another, by alternating least squares on the observed
//! cells of what the earlier ones leave. Loadings and scores are orthogonalised at every step.
//!
//! What is left is never formed. Its products follow from those of the data and of its mask.
//!
//! With gaps, components of similar size can have several stable solutions. To reach the one that
//! other programs do, a search starts where they do, and takes plain steps until it is nearly there.

use std::ops::Range;

use super::fixed_point::{self, Image};
use super::tiles::{panel_rows, thread_ranges, Tiles};
use super::{IncompleteFit, Rule};
use crate::context::chunks;
use crate::data::{Sample, Standardisation, Standardised};
use crate::fit::{fix_signs, Request};
use crate::linalg::vector::{dot, sum_by, update};
use crate::linalg::{
    column, column_mut, fill_random, multiply, orthonormalise, view_mut, zeros, Buffer, Matrix,
    Reborrow, ReborrowMut, Update, View, ViewMut, Whole,
};
use crate::{Context, Result};

/// Noise added to a starting vector, so that it is not exactly orthogonal to the one sought.
const NUDGE: f64 = 1e-5;
/// The length of a step under which a search is taken to have chosen its solution.
const COMMITTED: f64 = 3e-3;

pub fn fit(
    context: Context,
    sample: Sample,
    standardisation: Standardisation,
    k: usize,
    request: &Request,
) -> Result<IncompleteFit> {
    let data = Standardised { sample, transforms: &standardisation.transforms };
    let (columns, total) = (data.columns(), standardisation.total_sd / standardisation.sdev(1.0));
    let mut loadings = zeros(columns, k);
    let ranges = thread_ranges(context, data.rows(), columns);
    let mut workers: Vec<Worker> = ranges.into_iter().map(|rows| Worker::new(rows, k)).collect();
    let (mut overlaps, mut lengths, mut passes) = (zeros(k, k), Vec::new(), 0);
    context.begin("Iterating", 0);
    for h in 0..k {
        let mut search = Search {
            context,
            data,
            workers: &mut workers,
            loadings: loadings.whole_mut().subcols_mut(0, h + 1),
            overlaps: &mut column_mut(overlaps.whole_mut(), h)[..h],
            earlier_lengths: &lengths,
            total,
            unit: None,
            length: 0.0,
        };
        let point = search.start()?;
        passes += 2 + fixed_point::find(context, point, request.most_passes, COMMITTED, |at| {
            search.step(at)
        })?
        .1;
        lengths.push(search.length);
    }
    let flips = fix_signs(context, loadings.whole_mut(), request.signs)?;
    let overlaps = Matrix::from_fn(k, k, |l, h| overlaps[(l, h)] * flips[l] * flips[h]);
    Ok(IncompleteFit {
        sdev: lengths.iter().map(|&length| standardisation.sdev(length)).collect(),
        standardisation,
        loadings,
        rule: Rule::Sequential { overlaps },
        passes,
    })
}

/// The search for one component. Its point is the loadings, and then the overlap of its scores with
/// each earlier component's. Overlaps depend on all rows, so a pass uses those of the one before.
struct Search<'a> {
    context: Context<'a>,
    data: Standardised<'a>,
    workers: &'a mut [Worker],
    /// The earlier loadings, and last those of the latest point.
    loadings: ViewMut<'a>,
    overlaps: &'a mut [f64],
    earlier_lengths: &'a [f64],
    total: f64,
    /// The length of the first scores, against which the point measures overlaps.
    unit: Option<f64>,
    /// The length of the latest scores.
    length: f64,
}

impl Search<'_> {
    /// The loadings for scores that are a column of what is left: that of the largest absolute sum.
    fn start(&mut self) -> Result<Vec<f64>> {
        let (data, h) = (self.data, self.overlaps.len());
        let earlier = self.loadings.rb().subcols(0, h);
        let parts = self.context.map(self.workers.iter_mut(), |context, worker| {
            worker.absolute_sums(context, data, earlier)
        })?;
        let sizes = parts.into_iter().reduce(|a, b| a + b).expect("at least one worker");
        self.loadings[(sizes.column(0).imax(), h)] = 1.0;
        let sums = self.pass()?;
        let mut point = self.next_loadings(&sums)?;
        let mut noise = zeros(point.len(), 1);
        fill_random(noise.whole_mut(), h as u64);
        let nudge = NUDGE / noise.norm();
        update(&mut point, noise.as_slice(), |loading, noise| loading + nudge * noise);
        point.resize(data.columns() + h, 0.0);
        Ok(point)
    }

    fn pass(&mut self) -> Result<Sums> {
        let (data, loadings, overlaps) = (self.data, self.loadings.rb(), &*self.overlaps);
        let mut paired = zeros(loadings.nrows(), loadings.ncols());
        times_last(paired.whole_mut(), loadings);
        let parts = self.context.map(self.workers.iter_mut(), |context, worker| {
            worker.pass(context, data, loadings, paired.whole(), overlaps)
        })?;
        Ok(parts.into_iter().reduce(Sums::plus).expect("at least one worker"))
    }

    fn next_loadings(&self, sums: &Sums) -> Result<Vec<f64>> {
        let earlier = self.loadings.rb().subcols(0, self.overlaps.len());
        let mut next = sums.products.as_slice().to_vec();
        regress(&mut next, earlier, sums.masked.whole());
        orthonormalise(self.context, earlier, view_mut(&mut next, earlier.nrows(), 1))?;
        Ok(next)
    }

    fn step(&mut self, point: &[f64]) -> Result<Image> {
        let (vector, scaled_overlaps) = point.split_at(self.data.columns());
        let (earlier, mut latest) = self.loadings.rb_mut().split_at_col_mut(self.overlaps.len());
        column_mut(latest.rb_mut(), 0).copy_from_slice(vector);
        orthonormalise(self.context, earlier.rb(), latest)?;
        for (l, overlap) in self.overlaps.iter_mut().enumerate() {
            *overlap =
                ratio(scaled_overlaps[l] * self.unit.unwrap_or(0.0), self.earlier_lengths[l]);
        }
        let sums = self.pass()?;
        self.length = sums.squares.sqrt();
        let noise = 64.0 * f64::EPSILON * self.total / self.length;
        if noise.is_nan() || noise >= 0.01 {
            // Nothing is left, so any direction serves.
            return Ok(Image { point: point.to_vec(), noise: 0.0 });
        }
        let (mut image, unit) = (self.next_loadings(&sums)?, *self.unit.get_or_insert(self.length));
        let overlaps = sums.overlaps.iter().zip(self.earlier_lengths);
        image.extend(overlaps.map(|(overlap, &length)| ratio(overlap / unit, length)));
        Ok(Image { point: image, noise })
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

/// What some rows add to the next point.
struct Sums {
    /// The data's transpose times the scores.
    products: Matrix,
    /// The mask's transpose times the scores' [`times_last`].
    masked: Matrix,
    /// The earlier scores' products with these, before they are orthogonalised.
    overlaps: Matrix,
    squares: f64,
}

impl Sums {
    fn plus(self, other: Self) -> Self {
        Self {
            products: self.products + other.products,
            masked: self.masked + other.masked,
            overlaps: self.overlaps + other.overlaps,
            squares: self.squares + other.squares,
        }
    }
}

/// One thread's rows, with their scores so far.
struct Worker {
    rows: Range<usize>,
    scores: Matrix,
    tiles: Tiles,
    by_row: Buffer,
}

impl Worker {
    fn new(rows: Range<usize>, k: usize) -> Self {
        let scores = zeros(rows.len(), k);
        Self { rows, scores, tiles: Tiles::default(), by_row: Buffer::default() }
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

    /// Scores the rows on the last of the `loadings`, whose [`times_last`] is `paired`.
    fn pass(
        &mut self,
        context: Context,
        data: Standardised,
        loadings: View,
        paired: View,
        overlaps: &[f64],
    ) -> Result<Sums> {
        let (columns, h) = (data.columns(), overlaps.len());
        let mut sums = Sums {
            products: zeros(columns, 1),
            masked: zeros(columns, h + 1),
            overlaps: zeros(h, 1),
            squares: 0.0,
        };
        for rows in chunks(self.rows.clone(), panel_rows(columns)) {
            let first = rows.start - self.rows.start;
            let mut scores = self.scores.whole_mut().submatrix_mut(first, 0, rows.len(), h + 1);
            let (earlier, mut latest) = scores.rb_mut().split_at_col_mut(h);
            let mut by_row = self.by_row.shaped(rows.len(), h + 1);
            self.tiles.open(data, rows);
            self.tiles.sweep(context, data, |tile| {
                let (first, width) = (tile.columns.start, tile.columns.len());
                let how = if first == 0 { Update::Replace } else { Update::Add };
                let vector = loadings.submatrix(first, h, width, 1);
                multiply(context, latest.rb_mut(), how, tile.values, vector);
                multiply(context, by_row.rb_mut(), how, tile.mask, paired.subrows(first, width));
            })?;
            let (earlier, latest) = (earlier.rb(), column_mut(latest, 0));
            regress(latest, earlier, by_row.rb());
            (0..h).for_each(|l| sums.overlaps[l] += dot(column(earlier, l), latest));
            for (l, &overlap) in overlaps.iter().enumerate() {
                update(latest, column(earlier, l), |score, earlier| score - overlap * earlier);
            }
            sums.squares += dot(latest, latest);
            times_last(by_row.rb_mut(), scores.rb());
            self.tiles.sweep(context, data, |tile| {
                let (first, width) = (tile.columns.start, tile.columns.len());
                for (target, left, right) in [
                    (&mut sums.products, tile.values, scores.rb().subcols(h, 1)),
                    (&mut sums.masked, tile.mask, by_row.rb()),
                ] {
                    let target = target.whole_mut().subrows_mut(first, width);
                    multiply(context, target, Update::Add, left.transpose(), right);
                }
            })?;
        }
        Ok(sums)
    }
}
