//! EM for probabilistic PCA (Tipping and Bishop, 1999) on the observed cells alone, with the
//! parameter expansion of Liu, Rubin and Wu (1998).
//!
//! A row is the centre, plus `W` times standard normal factors, plus noise. A pass finds the mean
//! and covariance of each row's factors, and then regresses each column on them.
//!
//! Left at that, loadings that rest on few cells follow their noise. So, as in variational Bayesian
//! PCA (Ilin and Raiko, 2010), each column of `W` has a prior of its own size, and the rows allow
//! for the error of `W`. Here both count by the share that is missing, since `W` stands for the
//! loadings of the complete data. Without gaps the fit is then the exact one.

use std::ops::Range;

use super::fixed_point::{self, Image};
use super::panel::{add_products, panel_rows, thread_ranges, Panel};
use super::systems::{packed, pairs, panel_height, Coefficients, Systems};
use super::{Census, IncompleteFit};
use crate::context::chunks;
use crate::data::{
    Preprocessing, Sample, Scaling, Standardisation, Standardised, Transform, CANCELLATION,
};
use crate::fit::{fix_signs, Keep, Request};
use crate::linalg::vector::{dot, sum, sum_by, update};
use crate::linalg::{
    column, column_mut, multiply, orthonormalise, product, right_singular, root_factor, view_mut,
    Buffer, Matrix, Reborrow, ReborrowMut, Update, Whole,
};
use crate::{Context, Result};

/// Components under this share of the first are taken for rounding.
const SMALLEST: f64 = 1e-7;
/// The least noise, in units of the last component. It keeps the system of a row with few cells
/// regular when the data has none.
const LEAST_NOISE: f64 = 3e-5;
/// The least length of a column of `W`, over the noise. At zero it would lose its direction.
const LEAST_SIGNAL: f64 = 0.03;

pub fn fit(
    context: Context,
    sample: Sample,
    mut standardisation: Standardisation,
    k: usize,
    request: &Request,
) -> Result<IncompleteFit> {
    let filled = Request {
        preprocessing: Preprocessing {
            scaling: Scaling::Given(&standardisation.scale),
            ..request.preprocessing
        },
        keep: Keep::Leading(k),
        scores: false,
        ..*request
    };
    let start = crate::fit::fit(context, sample, &filled)?;
    let (mut loadings, mut sdev) = (start.loadings, start.summary.sdev[..k].to_vec());
    // With all the components that the data can have, any values would fit in the gaps.
    let rank = loadings.nrows().min(sample.counted_rows() - usize::from(standardisation.on_means));
    let factors = k.min(rank.saturating_sub(1));
    let mut passes = 0;
    if factors > 0 && sdev[0] > 0.0 {
        let (mut search, point) =
            EmIteration::new(context, sample, &standardisation, &loadings, &sdev[..factors])?;
        context.begin("Iterating", 0);
        let step = |at: &[f64]| search.step(at);
        let found = fixed_point::find(context, point, request.most_passes, f64::INFINITY, step)?;
        let model = search.model(&found.0)?;
        let (mut leading, rest) = loadings.whole_mut().split_at_col_mut(factors);
        leading.copy_from(model.loadings.whole());
        orthonormalise(context, leading.rb(), rest)?;
        let reported = |sd: f64| standardisation.sdev(sd * sample.total_weight().sqrt());
        let (mut noise, error) = (reported(model.noise), search.loading_error);
        passes = found.1;
        sdev.fill(noise);
        // The expected square of a column of `W` takes in the part of its error that is signal.
        update(&mut sdev[..factors], &model.strengths, |noise, strength| {
            noise * (1.0 + strength + error * strength / (strength + error)).sqrt()
        });
        if model.noise < 2.0 * LEAST_NOISE * search.units[factors - 1] {
            // The data has no noise, and nothing in the components that are no larger than it.
            sdev.iter_mut().filter(|sd| **sd < 2.0 * noise).for_each(|sd| *sd = 0.0);
            noise = 0.0;
        }
        // In complete data too, the components would have taken some of the noise.
        let signal = sum_by(&model.strengths, &model.strengths, |s, _| s / (1.0 + s));
        let incomplete =
            sum_by(&search.lacking, &search.lacking, |share, _| f64::from(share > 0.0));
        let taken = signal / search.rows * incomplete / search.lacking.len() as f64;
        let left = noise * ((loadings.nrows() - k) as f64 * (1.0 - taken).max(0.0)).sqrt();
        standardisation.total_sd = sdev.iter().fold(left, |total, sd| total.hypot(*sd));
        if standardisation.on_means {
            let centres = model.transforms.iter().map(|map| map.center + map.remainder);
            standardisation.means = centres.collect();
            standardisation.center.clone_from(&standardisation.means);
        }
    } else {
        sdev[0] = standardisation.total_sd;
    }
    fix_signs(context, loadings.whole_mut(), request.signs)?;
    Ok(IncompleteFit { standardisation, sdev, loadings, rows: None, passes })
}

/// The search for the model. Its point holds `W`, the shift of each centre and the noise, each over
/// a unit that brings it near one.
struct EmIteration<'a> {
    context: Context<'a>,
    sample: Sample<'a>,
    standardisation: &'a Standardisation,
    workers: Vec<EmWorker>,
    /// For the columns of `W`. The noise has the last of them, and the centres the first.
    units: Vec<f64>,
    /// The share of the rows that each column lacks.
    lacking: Vec<f64>,
    /// The mean square of each column's observed cells.
    variances: Vec<f64>,
    /// The effective number of rows, and the weight that counts as one of them.
    rows: f64,
    row_weight: f64,
    /// What the gaps add to the squared error of a column of `W`, over the variance of the noise.
    loading_error: f64,
}

/// In the solvers' units, `W` is `loadings * diag(lengths) * turn'`.
struct EmModel {
    loadings: Matrix,
    lengths: Vec<f64>,
    /// The squared lengths over the variance of the noise.
    strengths: Vec<f64>,
    /// The precision of a factor before any cell is seen: one, plus the error of the loadings.
    precision: f64,
    turn: Matrix,
    /// A standard deviation.
    noise: f64,
    transforms: Vec<Transform>,
}

impl<'a> EmIteration<'a> {
    /// Starts from the `loadings` and `sdev` of the data with its gaps at the column means. Gaps
    /// lower its variances by the share observed, and its covariances by the square of that.
    fn new(
        context: Context<'a>,
        sample: Sample<'a>,
        standardisation: &'a Standardisation,
        loadings: &Matrix,
        sdev: &[f64],
    ) -> Result<(Self, Vec<f64>)> {
        let (columns, k, weight) = (loadings.nrows(), sdev.len(), sample.total_weight());
        let mut lacking = Census::of(context, sample)?.by_column;
        lacking.iter_mut().for_each(|gaps| *gaps /= sample.counted_rows() as f64);
        let seen = 1.0 - sum(&lacking) / columns as f64;
        let per_row = 1.0 / standardisation.sdev(weight.sqrt());
        let variance = |(j, map): (usize, &Transform)| {
            let sd = standardisation.sds[j] / standardisation.scale[j] * per_row;
            sd * sd + ((standardisation.means[j] - map.center) * map.factor).powi(2)
        };
        let variances: Vec<f64> =
            standardisation.transforms.iter().enumerate().map(variance).collect();
        let last = sdev.iter().rfind(|&&sd| sd > SMALLEST * sdev[0]).unwrap_or(&sdev[0]);
        let units: Vec<f64> = sdev.iter().map(|sd| sd.max(*last) * per_row / seen).collect();
        let filled = sum_by(&variances, &lacking, |variance, share| variance * (1.0 - share));
        let left = filled / seen - seen * dot(&units, &units);
        let noise = (left.max(0.0) / (columns - k) as f64).sqrt() / units[k - 1];
        let mut point = loadings.as_slice()[..columns * k].to_vec();
        point.resize(columns * (k + 1), 0.0);
        point.push(noise);
        let ranges = thread_ranges(context, sample.table.rows(), columns);
        let workers = ranges.into_iter().map(|rows| EmWorker::new(sample, rows, k)).collect();
        let row_weight = sample.weights.map_or(1.0, |w| dot(w.values(), w.values()) / weight);
        let rows = weight / row_weight;
        let loading_error = sum_by(&lacking, &lacking, |share, _| share / ((1.0 - share) * rows));
        let search = Self {
            context,
            sample,
            standardisation,
            workers,
            units,
            lacking,
            variances,
            rows,
            row_weight,
            loading_error,
        };
        Ok((search, point))
    }

    /// The unit of a centre's shift.
    fn shift_unit(&self, column: usize) -> f64 {
        (self.variances[column] * self.variances.len() as f64).sqrt()
    }

    fn model(&self, point: &[f64]) -> Result<EmModel> {
        let (context, columns, k) = (self.context, self.variances.len(), self.units.len());
        let factor = Matrix::from_fn(columns, k, |j, h| point[h * columns + j] * self.units[h]);
        let spectrum = right_singular(context, factor.whole())?;
        let mut loadings = product(context, factor.whole(), spectrum.vectors.whole());
        orthonormalise(context, factor.whole().subcols(0, 0), loadings.whole_mut())?;
        let shifted = |(j, map): (usize, &Transform)| Transform {
            remainder: map.remainder + point[columns * k + j] * self.shift_unit(j) / map.factor,
            ..*map
        };
        let noise = point[columns * (k + 1)].abs().max(LEAST_NOISE) * self.units[k - 1];
        let lengths: Vec<f64> =
            spectrum.values.iter().map(|length| length.max(LEAST_SIGNAL * noise)).collect();
        Ok(EmModel {
            loadings,
            strengths: lengths.iter().map(|length| (length / noise).powi(2)).collect(),
            lengths,
            precision: 1.0 + sum(&self.lacking) / self.rows,
            turn: spectrum.vectors,
            noise,
            transforms: self.standardisation.transforms.iter().enumerate().map(shifted).collect(),
        })
    }

    fn step(&mut self, point: &[f64]) -> Result<Image> {
        let (context, model) = (self.context, self.model(point)?);
        let (columns, k) = model.loadings.shape();
        let data = Standardised { sample: self.sample, transforms: &model.transforms };
        let parts = context
            .map(self.workers.iter_mut(), |context, worker| worker.pass(context, data, &model))?;
        let mut sums = parts.into_iter().reduce(EmSums::plus).expect("at least one worker");
        let noise = self.next_noise(&sums, model.noise);
        self.regress(&mut sums.columns, &model)?;
        let found = sums.columns.solutions.whole().subrows(0, columns);

        // The expansion: the factors' own mean and covariance pass into the centres and `W`.
        let centred = f64::from(self.standardisation.on_means);
        let moment = |h: usize, l: usize| {
            sums.moments[packed(h.max(l), h.min(l))] / sums.moments[packed(k, k)]
        };
        let mean = Matrix::from_fn(k + 1, 1, |h, _| centred * moment(k, h));
        let covariance = Matrix::from_fn(k, k, |h, l| moment(h, l) - mean[h] * mean[l]);
        let root = root_factor(context, covariance.whole())?;
        let factor = product(context, found.subcols(0, k), root.whole().transpose());

        // Any rotation of `W` is the same model. Turning it back to the last keeps it from drifting.
        let mut back = product(context, factor.whole().transpose(), model.loadings.whole());
        orthonormalise(context, factor.whole().submatrix(0, 0, k, 0), back.whole_mut())?;
        let mut back = back * model.turn.transpose();
        back.column_iter_mut().zip(&self.units).for_each(|(mut vector, unit)| vector /= *unit);
        let mut image = point.to_vec();
        let target = view_mut(&mut image[..columns * k], columns, k);
        multiply(context, target, Update::Replace, factor.whole(), back.whole());
        let shifts = product(context, found, mean.whole());
        for j in (0..columns).filter(|&j| self.variances[j] > 0.0) {
            image[columns * k + j] += shifts[j] / self.shift_unit(j);
        }
        image[columns * (k + 1)] = (noise / self.units[k - 1]).max(LEAST_NOISE);
        // A row with fewer cells than factors has a system that only the noise keeps regular.
        let singular = model.strengths[0].min(LEAST_NOISE.powi(-2));
        let amplified = 256.0 * self.units[0] / self.units[k - 1] + 8.0 * singular;
        Ok(Image { point: image, noise: f64::EPSILON * amplified })
    }

    /// The residuals over their degrees of freedom, of which a column with gaps takes one for its
    /// centre and one for each factor that the rows can tell from noise.
    fn next_noise(&self, sums: &EmSums, noise: f64) -> f64 {
        let (k, centred) = (self.units.len(), f64::from(self.standardisation.on_means));
        let cells = &column(sums.columns.entries.whole(), packed(k, k))[..self.lacking.len()];
        let each = (centred + sums.used / self.sample.total_weight()) * self.row_weight;
        let taken = sum_by(cells, &self.lacking, |cells, lacking| {
            f64::from(lacking > 0.0) * cells.min(each)
        });
        let observed = sum(cells);
        let free = (observed - sums.used).max(f64::EPSILON * observed);
        (sums.residual / free + noise * noise * taken / observed).sqrt()
    }

    /// Solves for each column's loadings and shift.
    fn regress(&self, columns: &mut Systems, model: &EmModel) -> Result<()> {
        let (k, count) = (self.units.len(), self.lacking.len());
        for (h, strength) in model.strengths.iter().enumerate() {
            let prior = count as f64 * self.row_weight / (strength + self.loading_error);
            let diagonal = &mut column_mut(columns.entries.whole_mut(), packed(h, h))[..count];
            update(diagonal, &self.lacking, |entry, share| entry + share * prior);
        }
        let (mut scales, mut added) = (vec![1.0; k + 1], vec![f64::MIN_POSITIVE; k + 1]);
        if !self.standardisation.on_means {
            (scales[k], added[k]) = (0.0, 1.0);
        }
        columns.solve(self.context, count, (&scales, &added), Coefficients::Keep)
    }
}

/// Weighted sums over some rows. The factors are followed by a one, for the centre.
struct EmSums {
    /// For each column, over its observed cells: the factors' expected products with each other,
    /// and with the cell.
    columns: Systems,
    /// The first of those over all rows.
    moments: Vec<f64>,
    /// The squared distance of the observed cells from their conditional means.
    residual: f64,
    /// The degrees of freedom that the rows' factors used up.
    used: f64,
}

impl EmSums {
    fn plus(mut self, other: Self) -> Self {
        self.columns.entries += other.columns.entries;
        self.columns.targets += other.columns.targets;
        update(&mut self.moments, &other.moments, |a, b| a + b);
        Self { residual: self.residual + other.residual, used: self.used + other.used, ..self }
    }
}

/// One thread's rows.
struct EmWorker {
    rows: Range<usize>,
    panel: Panel,
    systems: Systems,
    factors: Buffer,
    moments: Buffer,
}

impl EmWorker {
    fn new(sample: Sample, rows: Range<usize>, k: usize) -> Self {
        let systems = Systems::new(panel_height(rows.len().min(panel_rows(sample.table)), k), k);
        let (panel, factors, moments) = Default::default();
        Self { rows, panel, systems, factors, moments }
    }

    /// With the noise as the unit and `c` for the precision, a row's factors have the covariance
    /// `(cI + W'W)^-1` and the mean that is this times `W'z`, over its observed cells.
    fn pass(&mut self, context: Context, data: Standardised, model: &EmModel) -> Result<EmSums> {
        let Self { panel, systems, .. } = self;
        let ((columns, k), variance) = (model.loadings.shape(), model.noise * model.noise);
        let factor = Matrix::from_fn(columns, k, |j, h| model.loadings[(j, h)] * model.lengths[h]);
        let (factor, pairs, diagonals) =
            (factor.whole(), pairs(k + 1), (vec![1.0; k], vec![variance * model.precision; k]));
        let (inner, moments) = (packed(k, 0), vec![0.0; pairs.len()]);
        let mut sums =
            EmSums { columns: Systems::new(columns, k + 1), moments, residual: 0.0, used: 0.0 };
        for rows in chunks(self.rows.clone(), systems.targets.nrows()) {
            let (count, mut squares) = (rows.len(), vec![0.0; rows.len()]);
            panel.open(data, rows);
            let values = (factor, systems.targets.whole_mut().subrows_mut(0, count));
            let masked =
                (factor, &pairs[..inner], systems.entries.whole_mut().subrows_mut(0, count));
            panel.times(context, data, values, masked, Some(&mut squares))?;
            systems.solve(context, count, (&diagonals.0, &diagonals.1), Coefficients::Invert)?;

            let mut factors = self.factors.shaped(count, k + 1);
            factors
                .rb_mut()
                .subcols_mut(0, k)
                .copy_from(systems.solutions.whole().subrows(0, count));
            column_mut(factors.rb_mut(), k).copy_from_slice(panel.roots());
            let (factors, mut moments) = (factors.rb(), self.moments.shaped(count, pairs.len()));
            let weights: Vec<f64> = panel.roots().iter().map(|root| root * root).collect();
            moments.fill(0.0);
            for (entry, &(h, l)) in pairs.iter().enumerate() {
                let target = column_mut(moments.rb_mut(), entry);
                if entry < inner {
                    add_products(
                        target,
                        variance,
                        column(systems.entries.whole(), entry),
                        &weights,
                    );
                    sums.used +=
                        if h == l { sum(&weights) - model.precision * sum(target) } else { 0.0 };
                }
                add_products(target, 1.0, column(factors, h), column(factors, l));
                sums.moments[entry] += sum(target);
            }
            let Systems { entries, targets, .. } = &mut sums.columns;
            let masked =
                (moments.rb(), entries.whole_mut().submatrix_mut(0, 0, columns, pairs.len()));
            let values = (factors, targets.whole_mut().subrows_mut(0, columns));
            panel.add_transposed(context, data, values, masked)?;

            let explained = |h: usize| {
                let targets = &column(systems.targets.whole(), h)[..count];
                sum_by(column(factors, h), targets, |mean, target| {
                    mean * (target + variance * model.precision * mean)
                })
            };
            let mut residual = sum(&squares) - (0..k).map(explained).sum::<f64>();
            if residual < CANCELLATION * sum(&squares) {
                let left = view_mut(&mut squares, count, 1);
                panel.squares_left(context, data, (factors.subcols(0, k), factor), left)?;
                residual = sum(&squares);
            }
            sums.residual += residual;
        }
        Ok(sums)
    }
}
