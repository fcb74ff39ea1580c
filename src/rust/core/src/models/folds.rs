//! Cross-validation in which centre, scale and components come from each fold's training rows alone.
//!
//! A fold's moments are those of all rows less those of the rows held out. Where that subtraction,
//! or a decomposition of its result, would lose accuracy, the fold is fitted from the data instead.

use std::ops::Range;

use super::scatter::{correlation_factor, Scaled, Scatter, BLOCK_ROWS, RESOLUTION};
use super::{Groups, ModelError, ModelResult};
use crate::data::{
    summarise, Centering, ColumnSummary, Preprocessing, Sample, Scaling, Standardisation, Table,
    Transform, Weights,
};
use crate::fit::{self, Keep, Pca, Request, Solver};
use crate::linalg::vector::largest_by;
use crate::linalg::{column, product, symmetric_eigen, to_matrix, zeros, Matrix, View, Whole};
use crate::{memory, Context, Error, Result};

/// Down to this share of the largest, an eigenvalue of a scatter matrix has ten correct digits.
const ACCURATE: f64 = 1e-5;
/// Up to this many numbers, the moments of all classes are cheap to hold for each task.
const SMALL_MOMENTS: usize = 1 << 19;

/// What a model is fitted to.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub predictors: &'a Scaled<'a>,
    pub responses: Option<&'a Scaled<'a>>,
    /// Each row's class. A regression has one class.
    pub labels: &'a [usize],
    pub classes: usize,
    /// The leading components that stand in for the predictors, if any do.
    pub components: Option<Request<'a>>,
}

/// One fold, in the coordinates that its model works in: the predictors, or their components.
pub struct Fold<'a> {
    /// The rows that are held out.
    pub rows: &'a [usize],
    /// For each class, the moments of those coordinates followed by the responses.
    pub training: Vec<Scatter>,
    pub held_out: Matrix,
    pub resolution: Vec<f64>,
}

/// The leading components of some rows, as far as they vary.
pub(super) struct Axes {
    pub standardisation: Standardisation,
    pub loadings: Matrix,
    pub sdev: Vec<f64>,
}

/// How many of the leading components vary by more than the rounding of the data can explain.
fn usable_components(sdev: &[f64], loadings: View, center: &[f64], scale: &[f64]) -> usize {
    let is_real = |&j: &usize| {
        let terms = column(loadings, j).iter().zip(center).zip(scale);
        let offset = terms.fold(0.0_f64, |all, ((v, center), scale)| all.hypot(v * center / scale));
        sdev[j] > 1e-12 * sdev[0] + 2.0 * f64::EPSILON * offset
    };
    (0..loadings.ncols()).take_while(is_real).count()
}

impl Problem<'_> {
    /// The moments of each class's share of these increasing rows.
    pub(super) fn class_moments(
        &self,
        context: Context,
        rows: impl IntoIterator<Item = usize>,
    ) -> Result<Vec<Scatter>> {
        let tables: Vec<&Scaled> = [self.predictors].into_iter().chain(self.responses).collect();
        let width: usize = tables.iter().map(|table| table.columns()).sum();
        let copies = (self.classes + 4) * (context.threads() + 1);
        memory::reserve(context, copies as f64 * (width as f64).powi(2))?;
        let rows: Vec<usize> = rows.into_iter().collect();
        // Classes lie mixed in memory, so they take their turns on a stretch that stays in cache.
        let shares_stretches = self.classes > 1 && self.classes * width * width <= SMALL_MOMENTS;
        let task = |context: Context, range: Range<usize>| -> Result<Vec<Scatter>> {
            let (rows, mut members) = (&rows[range], vec![Vec::new(); self.classes]);
            match *rows {
                [first, .., last] if shares_stretches && last - first < 2 * rows.len() => {
                    self.predictors.fetch(first..last + 1);
                }
                _ => {}
            }
            rows.iter().for_each(|&row| members[self.labels[row]].push(row));
            members.iter().map(|rows| Scatter::of(context, &tables, rows)).collect()
        };
        let stretch = if shares_stretches { 400 * self.classes.min(24) } else { rows.len() };
        context.reduce(&context.split(rows.len(), stretch, stretch), &task, &|left, right| {
            left.into_iter().zip(&right).map(|(left, right)| left.merge(right)).collect()
        })
    }

    pub(super) fn all_moments(&self, context: Context) -> Result<Vec<Scatter>> {
        context.begin("Summing the products", self.labels.len());
        self.class_moments(context, 0..self.labels.len())
    }

    /// Shows each fold to `visit`, with the tally of its run of folds. The runs are few and in order.
    pub(super) fn cross_validate<T: Default + Send>(
        &self,
        context: Context,
        folds: &Groups,
        visit: &(impl Fn(Context, Fold, &mut T) -> ModelResult<()> + Sync),
    ) -> ModelResult<Vec<T>> {
        let (rows, columns) = (self.labels.len(), self.predictors.columns());
        let updatable = match self.components {
            None => true,
            Some(request) if columns > rows => {
                let fixed =
                    matches!(request.preprocessing.scaling, Scaling::None | Scaling::Given(_));
                let centred = request.preprocessing.centering == Centering::Mean;
                if fixed && centred && request.solver == Some(Solver::Exact) {
                    return self.in_row_space(context, request, folds, visit);
                }
                false
            }
            Some(request) => request.solver == Some(Solver::Exact),
        };
        let totals = updatable.then(|| self.all_moments(context)).transpose()?;
        context.begin("Validating", folds.count());
        let tasks = context.split(folds.count(), 1, folds.count().div_ceil(16 * context.threads()));
        context.map(tasks, |context, range| {
            let (mut tally, quiet) = (T::default(), context.quiet());
            for held_out in range.map(|fold| folds.rows(fold)) {
                let updated = totals.as_ref().map(|totals| self.update(quiet, totals, held_out));
                let fold = match updated.transpose()?.flatten() {
                    Some(fold) => fold,
                    None => self.refit(quiet, held_out)?,
                };
                context.advance(1)?;
                visit(quiet, fold, &mut tally).map_err(|error| match error {
                    ModelError::Singular { class, column, .. } => {
                        ModelError::Singular { class, column, held_out: Some(held_out[0]) }
                    }
                    other => other,
                })?;
            }
            Ok(tally)
        })
    }

    /// Rotating all rows alike changes no fold's scores, so wide data shrinks to a square first.
    fn in_row_space<T: Default + Send>(
        &self,
        context: Context,
        request: Request,
        folds: &Groups,
        visit: &(impl Fn(Context, Fold, &mut T) -> ModelResult<()> + Sync),
    ) -> ModelResult<Vec<T>> {
        let all = Request { keep: Keep::ALL, ..request };
        let pca = fit::fit(context, Sample::new(self.predictors.table), &all)?;
        let table = Table::from_view(pca.scores.whole().subcols(0, usable_in(&pca).max(1)));
        let preprocessing = Preprocessing { scaling: Scaling::None, ..request.preprocessing };
        let components = Some(Request { preprocessing, ..request });
        Problem { predictors: &Scaled::of(context, &table)?, components, ..*self }
            .cross_validate(context, folds, visit)
    }

    /// The fold by subtraction, if that is accurate.
    fn update<'f>(
        &self,
        context: Context,
        totals: &[Scatter],
        held_out: &'f [usize],
    ) -> Result<Option<Fold<'f>>> {
        let parts = self.class_moments(context, held_out.iter().copied())?;
        let left = totals.iter().zip(&parts).map(|(total, part)| total.without(part));
        let Some(training) = left.collect::<Option<Vec<Scatter>>>() else {
            return Ok(None);
        };
        let Some(request) = self.components else {
            return Ok(Some(self.fold(training, held_out)));
        };
        let pooled = training[1..].iter().fold(training[0].clone(), Scatter::merge);
        let Some(Axes { standardisation: own, loadings, sdev }) =
            self.axes(context, &pooled, request)?
        else {
            return Ok(None);
        };
        let ratios = self.ratios(&pooled, &own);
        let entry = |i: usize, j: usize| loadings[(i, j)] * ratios[i] / (sdev[j] * own.unit);
        let to_scores = Matrix::from_fn(ratios.len(), sdev.len(), entry);
        Ok(Some(Fold {
            rows: held_out,
            training: training.iter().map(|class| class.mapped(context, &to_scores)).collect(),
            held_out: self.predictors.rows_times(context, held_out, to_scores.whole())?,
            resolution: vec![RESOLUTION; sdev.len()],
        }))
    }

    /// The factors from the scaled predictors to the units of these rows' `own` standardisation.
    fn ratios(&self, moments: &Scatter, own: &Standardisation) -> Vec<f64> {
        // A column that is constant reads as zeros, and its factor means nothing.
        let ratio = |(j, map): (usize, &Transform)| match moments.scatter[(j, j)] > 0.0 {
            true => own.transforms[j].factor / map.factor,
            false => 0.0,
        };
        self.predictors.transforms.iter().enumerate().map(ratio).collect()
    }

    /// The components of the rows that have these moments, if those determine them well.
    pub(super) fn axes(
        &self,
        context: Context,
        pooled: &Scatter,
        request: Request,
    ) -> Result<Option<Axes>> {
        let (maps, weight) = (&self.predictors.transforms, pooled.count as f64);
        let columns = maps.len();
        let summary = |(j, map): (usize, &Transform)| ColumnSummary {
            weight,
            mean: map.center + pooled.mean[j] / map.factor,
            remainder: 0.0,
            spread: pooled.scatter[(j, j)].sqrt() / map.factor,
        };
        let summaries: Vec<_> = maps.iter().enumerate().map(summary).collect();
        let Ok(own) = Standardisation::from_summaries(
            &summaries,
            weight,
            weight - 1.0,
            request.preprocessing,
        ) else {
            return Ok(None);
        };
        let ratios = self.ratios(pooled, &own);
        let offset = |j: usize| own.transforms[j].apply(summaries[j].mean);
        let offsets: Vec<f64> = (0..columns).map(offset).collect();
        let scatter = Matrix::from_fn(columns, columns, |i, j| {
            pooled.scatter[(i, j)] * ratios[i] * ratios[j] + weight * offsets[i] * offsets[j]
        });
        let wanted = wanted(request).min(columns);
        let mut found = symmetric_eigen(context, scatter.whole())?;
        if found.values[wanted - 1] > ACCURATE * found.values[0] {
            found.values.iter_mut().for_each(|value| *value = value.max(0.0).sqrt());
        } else if correlation_factor(context, scatter.whole(), ACCURATE).is_some() {
            // Only the columns' units set the eigenvalues apart, and a root factor keeps those.
            let largest = found.values[0];
            found = fit::refine_graded(context, scatter.whole(), found, largest)?;
        } else {
            return Ok(None);
        }
        let mut sdev: Vec<f64> = found.values.iter().map(|&value| own.sdev(value)).collect();
        let loadings = found.vectors.whole().subcols(0, wanted);
        let kept = usable_components(&sdev, loadings, &own.center, &own.scale);
        sdev.truncate(kept);
        Ok(Some(Axes {
            loadings: to_matrix(loadings.subcols(0, kept)),
            sdev,
            standardisation: own,
        }))
    }

    /// The fold from its training rows.
    fn refit<'f>(&self, context: Context, held_out: &'f [usize]) -> Result<Fold<'f>> {
        let mut weights = vec![1.0; self.labels.len()];
        held_out.iter().for_each(|&row| weights[row] = 0.0);
        let training = (0..weights.len()).filter(|&row| weights[row] > 0.0);
        let Some(request) = self.components else {
            return Ok(self.fold(self.class_moments(context, training)?, held_out));
        };
        let pca = self.fit_weighted(context, &Weights::new(&weights), request)?;
        let sdev = &pca.summary.sdev[..usable_in(&pca)];
        let table = Table::from_view(pca.scores.whole().subcols(0, sdev.len()));
        let transforms = sdev.iter().map(|&sdev| Transform::new(0.0, sdev)).collect();
        let reduced = Problem { predictors: &Scaled { table: &table, transforms }, ..*self };
        Ok(reduced.fold(reduced.class_moments(context, training)?, held_out))
    }

    /// A column that is constant only within these rows can't be scaled, but has no loading anyway.
    fn fit_weighted(&self, context: Context, weights: &Weights, request: Request) -> Result<Pca> {
        let sample = Sample { weights: Some(weights), ..Sample::new(self.predictors.table) };
        let constant = match fit::fit(context, sample, &request) {
            Err(Error::ConstantColumns { columns }) => columns,
            other => return other,
        };
        let (mut summaries, weight) = (summarise(context, sample)?, sample.total_weight());
        for j in constant {
            let overall = self.predictors.transforms[j];
            summaries[j].spread = largest_by(&[overall.center, 1.0 / overall.factor], f64::abs);
        }
        let own = Standardisation::from_summaries(
            &summaries,
            weight,
            weight - 1.0,
            request.preprocessing,
        )?;
        let preprocessing =
            Preprocessing { scaling: Scaling::Given(&own.scale), ..request.preprocessing };
        fit::fit(context, sample, &Request { preprocessing, ..request })
    }

    fn fold<'f>(&self, training: Vec<Scatter>, rows: &'f [usize]) -> Fold<'f> {
        let predictors = self.predictors;
        Fold {
            rows,
            training,
            held_out: predictors.rows(rows),
            resolution: predictors.resolution(),
        }
    }
}

impl Scaled<'_> {
    /// These increasing rows times `map`, without holding more than a block of them.
    fn rows_times(&self, context: Context, rows: &[usize], map: View) -> Result<Matrix> {
        let (mut result, mut first) = (zeros(rows.len(), map.ncols()), 0);
        for rows in rows.chunks(BLOCK_ROWS) {
            context.checkpoint()?;
            let part = product(context, self.rows(rows).whole(), map);
            result.rows_mut(first, rows.len()).copy_from(&part);
            first += rows.len();
        }
        Ok(result)
    }
}

/// The number of components asked for.
pub fn wanted(request: Request) -> usize {
    match request.keep {
        Keep::Leading(count) => count,
        _ => usize::MAX,
    }
}

pub(super) fn usable_in(pca: &Pca) -> usize {
    let Standardisation { center, scale, .. } = &pca.summary.standardisation;
    usable_components(&pca.summary.sdev, pca.loadings.whole(), center, scale)
}
