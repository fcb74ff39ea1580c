//! Regularised iterative PCA (Josse and Husson, 2012): fill the gaps from components that are shrunk
//! by their noise, take the components of the filled data, and repeat until the two agree.
//!
//! The filled data is never stored. A pass solves for each row's gaps, and takes one step of
//! subspace iteration on the rows so filled.

use std::ops::Range;

use super::fixed_point::{self, Image};
use super::systems::Systems;
use super::tiles::{thread_ranges, GapTiles};
use super::{IncompleteFit, Rule};
use crate::context::chunks;
use crate::data::{Preprocessing, Sample, Scaling, Standardisation, Standardised, Transform};
use crate::fit::{fix_signs, Keep, Request};
use crate::linalg::vector::{dot, sum_by, update, vectorised};
use crate::linalg::{
    column, column_mut, multiply, orthonormalise, product, right_singular, view, zeros, Buffer,
    Matrix, Reborrow, ReborrowMut, Update, View, Whole,
};
use crate::{Context, Error, Result};

/// The least noise, relative to the smallest component's variance. It keeps the system of a row
/// with few cells regular when the data has none.
const LEAST_NOISE: f64 = 1e-9;
/// Components under this share of the first are followed no more closely than one of that size.
const SMALLEST: f64 = 1e-7;
/// A component has collapsed once it and the noise fall to this share of their units.
const COLLAPSED: f64 = 1e-3;
/// The least share of the residuals' degrees of freedom that the loadings are taken to leave.
const LEAST_FREEDOM: f64 = 0.05;

pub fn fit(
    context: Context,
    sample: Sample,
    standardisation: Standardisation,
    k: usize,
    request: &Request,
) -> Result<IncompleteFit> {
    let start = Start::new(context, sample, standardisation, k, request)?;
    context.begin("Iterating", 0);
    let (mut real, mut filling) = (1, k);
    let (model, passes) = loop {
        let (mut search, point) = EmIteration::new(context, sample, &start, real..filling);
        let step = |at: &[f64]| search.step(at);
        match fixed_point::find(context, point, request.most_passes, f64::INFINITY, step) {
            // In data without noise, components beyond its rank collapse. Nothing then holds them
            // at zero, and their rounding can grow without bound, so they must not fill gaps.
            Err(Error::NotConverged { .. }) if search.lasting < search.filling => {
                filling = search.lasting
            }
            found => {
                let (point, passes) = found?;
                let model = search.model(&point)?;
                if filling == k || model.values[filling] <= SMALLEST * model.values[0] {
                    break (model, passes);
                }
                // The first that was left out is small, but real.
                filling += 1;
                real = filling;
            }
        }
    };
    let EmModel { mut loadings, values, noise_shares, transforms, .. } = model;
    fix_signs(context, loadings.whole_mut(), request.signs)?;
    let mut standardisation = start.standardisation;
    if standardisation.on_means {
        standardisation.means = transforms.iter().map(|map| map.center + map.remainder).collect();
        standardisation.center.clone_from(&standardisation.means);
    }
    Ok(IncompleteFit {
        sdev: values.iter().map(|&value| standardisation.sdev(value)).collect(),
        standardisation,
        loadings,
        rule: Rule::Conditional { noise_shares },
        passes,
    })
}

/// The components of the data with its gaps at the column means.
struct Start {
    standardisation: Standardisation,
    /// Singular values, in the solvers' units.
    values: Vec<f64>,
    loadings: Matrix,
    /// The root of the sum of squares, in the same units.
    total: f64,
}

impl Start {
    fn new(
        context: Context,
        sample: Sample,
        standardisation: Standardisation,
        k: usize,
        request: &Request,
    ) -> Result<Self> {
        let scaling = Scaling::Given(&standardisation.scale);
        let filled = Request {
            preprocessing: Preprocessing { scaling, ..request.preprocessing },
            keep: Keep::Leading(k),
            scores: false,
            ..*request
        };
        let found = crate::fit::fit(context, sample, &filled)?;
        let length = |sdev: &f64| sdev / standardisation.sdev(1.0);
        Ok(Self {
            values: found.summary.sdev[..k].iter().map(length).collect(),
            total: length(&found.summary.standardisation.total_sd),
            loadings: found.loadings,
            standardisation,
        })
    }
}

/// The search for the model. Its point holds, each over a unit that brings it near one: a factor `B`
/// with `B B'` the components' part of the cross-product; the shift of each centre; and the noise,
/// as the singular value that it would give one column.
struct EmIteration<'a> {
    context: Context<'a>,
    sample: Sample<'a>,
    standardisation: &'a Standardisation,
    workers: Vec<EmWorker>,
    factor_units: Vec<f64>,
    shift_units: Vec<f64>,
    noise_unit: f64,
    /// The components that fill gaps. All that the data can have would fit any filling exactly.
    filling: usize,
    /// The leading ones that have never collapsed.
    lasting: usize,
    /// The leading ones that are known to be real, however far they fall.
    real: usize,
    /// The effective number of rows, less one for the centre.
    freedom: f64,
}

struct EmModel {
    loadings: Matrix,
    /// Singular values, in the solvers' units.
    values: Vec<f64>,
    /// The right singular vectors of the factor.
    turn: Matrix,
    noise_shares: Vec<f64>,
    transforms: Vec<Transform>,
}

impl<'a> EmIteration<'a> {
    /// Components after the `doubtful` ones fill no gaps, and those before cannot collapse.
    fn new(
        context: Context<'a>,
        sample: Sample<'a>,
        start: &'a Start,
        doubtful: Range<usize>,
    ) -> (Self, Vec<f64>) {
        let Start { standardisation, values, loadings, total } = start;
        let (columns, k) = loadings.shape();
        let centred = usize::from(standardisation.on_means);
        let filling =
            doubtful.end.min(columns.min(sample.counted_rows() - centred).saturating_sub(1));
        let least = if values[0] > 0.0 { SMALLEST * values[0] } else { 1.0 };
        let mut factor_units: Vec<f64> = values.iter().map(|value| value.max(least)).collect();
        // Those that collapsed are only rounding, which need not settle.
        factor_units[doubtful.end..].fill(values[0] / COLLAPSED);
        let shift_units = (standardisation.sds.iter().zip(&standardisation.transforms))
            .map(|(sd, map)| sd * map.factor * (columns as f64).sqrt())
            .collect();
        let noise_unit = factor_units[filling.saturating_sub(1)];
        let left = total * total - dot(&values[..filling], &values[..filling]);
        let mut point = vec![0.0; columns * (k + 1) + 1];
        for (j, target) in point.chunks_mut(columns).take(k).enumerate() {
            update(target, column(loadings.whole(), j), |_, v| v * values[j] / factor_units[j]);
        }
        point[columns * (k + 1)] = (left.max(0.0) / (columns - filling) as f64).sqrt() / noise_unit;
        let weight = sample.total_weight();
        let squares = sample.weights.map_or(weight, |w| dot(w.values(), w.values()));
        let ranges = thread_ranges(context, sample.table.rows(), columns);
        let search = Self {
            context,
            sample,
            standardisation,
            workers: ranges.into_iter().map(|rows| EmWorker::new(rows, columns, k)).collect(),
            factor_units,
            shift_units,
            noise_unit,
            filling,
            lasting: filling,
            real: doubtful.start,
            freedom: (weight * weight / squares - centred as f64).max(1.0),
        };
        (search, point)
    }

    fn model(&self, point: &[f64]) -> Result<EmModel> {
        let (context, k) = (self.context, self.factor_units.len());
        let columns = self.shift_units.len();
        let factor =
            Matrix::from_fn(columns, k, |i, j| point[j * columns + i] * self.factor_units[j]);
        let spectrum = right_singular(context, factor.whole())?;
        let mut loadings = product(context, factor.whole(), spectrum.vectors.whole());
        orthonormalise(context, view(&[], columns, 0), loadings.whole_mut())?;
        let shifts = point[columns * k..].iter().zip(&self.shift_units);
        let transforms = (self.standardisation.transforms.iter().zip(shifts))
            .map(|(&map, (shift, unit))| Transform {
                remainder: map.remainder + shift * unit / map.factor,
                ..map
            })
            .collect();
        // Noise also leaks into the loadings, by more the more columns there are for each row. To
        // first order the best shrinkage allows for both (Gavish and Donoho, 2017).
        let noise = (point[columns * (k + 1)] * self.noise_unit).powi(2)
            * (1.0 + columns as f64 / self.freedom);
        let smallest =
            spectrum.values[self.filling.saturating_sub(1)].max(SMALLEST * self.noise_unit);
        let noise = noise.max(LEAST_NOISE * smallest * smallest);
        let share = |j: usize| {
            if j < self.filling {
                (noise / spectrum.values[j].powi(2)).min(1.0)
            } else {
                1.0
            }
        };
        let noise_shares = (0..k).map(share).collect();
        Ok(EmModel {
            loadings,
            noise_shares,
            transforms,
            values: spectrum.values,
            turn: spectrum.vectors,
        })
    }

    fn step(&mut self, point: &[f64]) -> Result<Image> {
        let (context, model) = (self.context, self.model(point)?);
        let (columns, k) = model.loadings.shape();
        let growth = |j: usize| model.values[j] / self.factor_units[j];
        if point[columns * (k + 1)].abs() < COLLAPSED {
            let collapsed = (self.real..self.lasting).find(|&j| growth(j) < COLLAPSED);
            self.lasting = collapsed.unwrap_or(self.lasting);
        }
        if (self.lasting..self.filling).any(|j| growth(j) > 30.0 * COLLAPSED) {
            return Err(Error::NotConverged { residual: f64::INFINITY, passes: 0 });
        }
        let data = Standardised { sample: self.sample, transforms: &model.transforms };
        let parts = context
            .map(self.workers.iter_mut(), |context, worker| worker.pass(context, data, &model))?;
        let sums = parts.into_iter().reduce(EmSums::plus).expect("at least one worker");
        let images = sums.products.whole().subcols(0, k);
        let factor = nystrom_factor(context, model.loadings.whole(), images);
        let factor = product(context, factor.whole(), model.turn.whole().transpose());
        let mut image = point.to_vec();
        for (j, target) in image.chunks_mut(columns).take(k).enumerate() {
            update(target, column(factor.whole(), j), |_, entry| entry / self.factor_units[j]);
        }
        let weight = self.sample.total_weight();
        if self.standardisation.on_means {
            for (j, &unit) in self.shift_units.iter().enumerate().filter(|(_, &unit)| unit > 0.0) {
                image[columns * k + j] += sums.products[(j, k)] / weight / unit;
            }
        }
        let signal: f64 = model.noise_shares.iter().map(|share| 1.0 - share).sum();
        let centre = f64::from(self.standardisation.on_means);
        let rows_per_column = (self.freedom + centre) * sums.observed / (weight * columns as f64);
        let free = (sums.observed - sums.used).max(LEAST_FREEDOM * weight)
            * (1.0 - (centre + signal) / rows_per_column).max(LEAST_FREEDOM);
        let variance = sums.residual / free;
        image[columns * (k + 1)] =
            (variance * self.standardisation.divisor).sqrt() / self.noise_unit;
        let least_share = model.noise_shares[0].max(LEAST_NOISE);
        let least_unit = self.factor_units.iter().copied().fold(f64::INFINITY, f64::min);
        let amplified = 256.0 * self.factor_units[0] / least_unit + 1.0 / least_share;
        Ok(Image { point: image, noise: f64::EPSILON * amplified })
    }
}

/// `Y L^-T`, where `Y = C V` are the `images` and `L L' = V'Y`. Its square agrees with `C` on `V`.
fn nystrom_factor(context: Context, loadings: View, images: View) -> Matrix {
    let (columns, k) = loadings.shape();
    let mut factor = zeros(columns, k);
    let largest = dot(column(loadings, 0), column(images, 0));
    for j in 0..k {
        let (earlier, mut next) = factor.whole_mut().subcols_mut(0, j + 1).split_at_col_mut(j);
        let row = product(context, earlier.rb().transpose(), loadings.subcols(j, 1));
        next.copy_from(images.subcols(j, 1));
        multiply(context, next.rb_mut(), Update::Subtract, earlier.rb(), row.whole());
        let pivot = dot(column(loadings, j), column(next.rb(), 0));
        let sound = pivot > (1e-26 * largest).max(1e-12 * row.norm_squared());
        let inverse = if sound { 1.0 / pivot.sqrt() } else { 0.0 };
        column_mut(next, 0).iter_mut().for_each(|entry| *entry *= inverse);
    }
    factor
}

/// Weighted sums over some rows.
struct EmSums {
    /// The filled data's transpose times its scores, and then its column sums.
    products: Matrix,
    /// The squared distance of the observed cells from their conditional means.
    residual: f64,
    observed: f64,
    /// The degrees of freedom that the rows' own fits used up.
    used: f64,
}

impl EmSums {
    fn plus(self, other: Self) -> Self {
        Self {
            products: self.products + other.products,
            residual: self.residual + other.residual,
            observed: self.observed + other.observed,
            used: self.used + other.used,
        }
    }
}

/// One thread's rows.
struct EmWorker {
    rows: Range<usize>,
    tiles: GapTiles,
    systems: Systems,
    filled: Buffer,
    by_row: Buffer,
}

impl EmWorker {
    fn new(rows: Range<usize>, columns: usize, k: usize) -> Self {
        let systems = Systems::new(rows.len(), columns, k, true);
        let (tiles, filled, by_row) = Default::default();
        Self { rows, tiles, systems, filled, by_row }
    }

    fn pass(&mut self, context: Context, data: Standardised, model: &EmModel) -> Result<EmSums> {
        let Self { tiles, systems, .. } = self;
        let ((columns, k), loadings) = (model.loadings.shape(), model.loadings.whole());
        let mut sums =
            EmSums { products: zeros(columns, k + 1), residual: 0.0, observed: 0.0, used: 0.0 };
        for rows in chunks(self.rows.clone(), systems.height()) {
            let height = rows.len();
            systems.read(context, data, tiles, rows, loadings)?;
            systems.solve_conditional(context, &model.noise_shares)?;
            let weighted =
                |counts| sum_by(counts, tiles.roots(), |count, root| count * root * root);
            sums.observed += weighted(systems.observed());
            sums.used += weighted(&systems.used[..height]);
            let mut by_row = self.by_row.shaped(height, k + 1);
            by_row.rb_mut().subcols_mut(0, k).copy_from(systems.scores.whole().subrows(0, height));
            column_mut(by_row.rb_mut(), k).copy_from_slice(tiles.roots());
            let signal = systems.signal.whole().subrows(0, height);
            tiles.sweep(context, data, |tile| {
                let (first, width) = (tile.columns.start, tile.columns.len());
                let mut filled = self.filled.shaped(height, width);
                let loadings = loadings.subrows(first, width).transpose();
                multiply(context, filled.rb_mut(), Update::Replace, signal, loadings);
                for j in 0..width {
                    let (filled, values) = (column_mut(filled.rb_mut(), j), column(tile.values, j));
                    let mask = column(tile.mask, j);
                    sums.residual += restore_observed(filled, values, mask);
                }
                let target = sums.products.whole_mut().subrows_mut(first, width);
                multiply(context, target, Update::Add, filled.rb().transpose(), by_row.rb());
            })?;
        }
        Ok(sums)
    }
}

/// Puts the observed values in place of their conditional means, and returns the squared change.
fn restore_observed(filled: &mut [f64], values: &[f64], mask: &[f64]) -> f64 {
    const LANES: usize = 8;
    let restore = |filled: &mut f64, value: f64, mask: f64| {
        let change = mask * (value - *filled);
        *filled += change;
        change * change
    };
    vectorised(
        #[inline(always)]
        || {
            let mut lanes = [0.0; LANES];
            let sources = values.chunks_exact(LANES).zip(mask.chunks_exact(LANES));
            for (filled, (values, mask)) in filled.chunks_exact_mut(LANES).zip(sources) {
                let mut cells: [f64; LANES] = std::array::from_fn(|lane| filled[lane]);
                for lane in 0..LANES {
                    lanes[lane] += restore(&mut cells[lane], values[lane], mask[lane]);
                }
                filled.copy_from_slice(&cells);
            }
            let rest = filled.len() / LANES * LANES..filled.len();
            let rest: f64 = rest.map(|i| restore(&mut filled[i], values[i], mask[i])).sum();
            std::hint::black_box(lanes).iter().sum::<f64>() + rest
        },
    )
}
