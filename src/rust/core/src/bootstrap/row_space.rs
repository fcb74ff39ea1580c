//! The bootstrap of wide data (Fisher, Caffo, Schwartz and Zipunnikov, 2016). Every replicate's
//! loadings are a combination of the rows, so they are held as that, and made a block at a time.
//! Unless each resample has its own scale, a square table of scores is resampled in the data's place.

use super::percentiles::percentile_limits;
use super::replicates::{fit_all, resample_weights, Held};
use super::{with_stability, Intervals, Replicate, Resampling};
use crate::data::{
    Centering, Oriented, Preprocessing, Sample, Scaling, Standardisation, Standardised, Table,
    Weights,
};
use crate::linalg::vector::{transform, update};
use crate::linalg::{
    column, column_mut, multiply, product, symmetric_eigen, zeros, Buffer, Matrix, Reborrow,
    ReborrowMut, Update, View, Whole,
};
use crate::{memory, Context, Result};

pub fn bootstrap(
    context: Context,
    sample: Sample,
    plan: Resampling,
    loadings: View,
    scores: View,
) -> Result<Intervals> {
    let (rows, k) = scores.shape();
    let standardisation = Standardisation::of(context.sequential(), sample, plan.preprocessing)?;
    let counted = sample.weights.map(|weights| {
        Weights::new(&weights.values().iter().map(|&w| f64::from(w > 0.0)).collect::<Vec<_>>())
    });
    let data = Standardised {
        sample: Sample { weights: counted.as_ref(), ..sample },
        transforms: &standardisation.transforms,
    };
    let rescaled = matches!(plan.preprocessing.scaling, Scaling::Unit | Scaling::Pareto);
    let smaller = sample.table.sparse_count().is_none_or(|stored| rows * rows < 4 * stored);
    let found = if !rescaled && smaller {
        fit_square(context, sample, data, standardisation.unit, plan, scores)?
    } else {
        fit_all(context, sample, plan, loadings, Held::RowCoefficients)?
    };
    memory::reserve(context, ((k + 1) * rows) as f64 * found.len() as f64)?;
    let coefficients: Vec<Matrix> = (0..k)
        .map(|j| stacked(&found, rows, |replicate| column(replicate.vectors.whole(), j).to_vec()))
        .collect();
    let sizes = (rescaled || plan.correlations).then(|| Sizes::new(sample, plan, &found));
    let shape = loadings.shape();
    let limits =
        percentile_limits(context, shape, found.len(), plan.tail, |context, range, emit| {
            let mut buffer = Buffer::default();
            let mut block = data.block(context, 0..rows, range.clone(), &mut buffer);
            let (scale, unit) = (&standardisation.scale[range.clone()], standardisation.unit);
            let factors =
                sizes.as_ref().map(|sizes| sizes.factors(context, block.rb(), scale, unit));
            let mut values = zeros(found.len(), range.len());
            (0..range.len()).for_each(|j| transform(column_mut(block.rb_mut(), j), |z| z / unit));
            for coefficients in &coefficients {
                multiply(
                    context,
                    values.whole_mut(),
                    Update::Replace,
                    coefficients.whole(),
                    block.rb(),
                );
                if let Some(factors) = &factors {
                    update(values.as_mut_slice(), factors.as_slice(), |value, factor| {
                        value * factor
                    });
                }
                emit(values.whole());
            }
        })?;
    Ok(with_stability(&found, limits, plan.tail))
}

/// Resamples the rows' scores on all the components, which have the rows' lengths and angles.
fn fit_square(
    context: Context,
    sample: Sample,
    data: Standardised,
    unit: f64,
    plan: Resampling,
    scores: View,
) -> Result<Vec<Replicate>> {
    let alone = context.sequential();
    memory::reserve(context, 5.0 * (scores.nrows() as f64).powi(2))?;
    let spectrum = symmetric_eigen(alone, Oriented { data }.cross_product(alone)?.whole())?;
    let mut square = spectrum.vectors;
    for (mut vector, value) in square.column_iter_mut().zip(&spectrum.values) {
        vector *= value.max(0.0).sqrt();
    }
    // Loadings are proportional to the weighted sums of the rows times their scores.
    let weighted = Matrix::from_fn(scores.nrows(), scores.ncols(), |i, j| match sample.weight(i) {
        0.0 => 0.0,
        weight => weight * scores[(i, j)] * unit,
    });
    let target = product(alone, square.whole().transpose(), weighted.whole());
    square /= unit;
    let centering = match plan.preprocessing.centering {
        Centering::Mean => Centering::Mean,
        Centering::None | Centering::Given(_) => Centering::None,
    };
    let preprocessing = Preprocessing { centering, scaling: Scaling::None, ..plan.preprocessing };
    let table = Table::from_view(square.whole());
    let (sample, plan) = (Sample { table: &table, ..sample }, Resampling { preprocessing, ..plan });
    fit_all(context, sample, plan, target.whole(), Held::RowCoefficients)
}

/// A row for each replicate.
fn stacked(
    found: &[Replicate],
    length: usize,
    mut row: impl FnMut(&Replicate) -> Vec<f64>,
) -> Matrix {
    let mut matrix = zeros(found.len(), length);
    found.iter().enumerate().for_each(|(i, one)| matrix.row_mut(i).copy_from_slice(&row(one)));
    matrix
}

/// The size of each variable in each resample: its root mean square about the centre.
struct Sizes {
    /// A row of weights for each replicate, which add up to one.
    weights: Matrix,
    /// What takes each replicate's mean square to its variance.
    unbiasing: Vec<f64>,
    centred: bool,
    /// Whether loadings are divided by the root of the size, and not by the size.
    pareto: bool,
}

impl Sizes {
    fn new(sample: Sample, plan: Resampling, found: &[Replicate]) -> Self {
        let mut unbiasing = Vec::with_capacity(found.len());
        let weights = stacked(found, sample.table.rows(), |one| {
            let weights = Weights::new(&resample_weights(sample, plan.seed, one.index));
            let resample = Sample { weights: Some(&weights), ..sample };
            let total = resample.total_weight();
            unbiasing.push(total / resample.divisor(plan.preprocessing.divisor));
            weights.values().iter().map(|weight| weight / total).collect()
        });
        let centred = plan.preprocessing.centering == Centering::Mean;
        let pareto = plan.preprocessing.scaling == Scaling::Pareto && !plan.correlations;
        Self { weights, unbiasing, centred, pareto }
    }

    /// The fit's `scale` over each replicate's, for a `block` of variables in the solvers' units.
    fn factors(&self, context: Context, block: View, scale: &[f64], unit: f64) -> Matrix {
        let squares = Matrix::from_fn(block.nrows(), block.ncols(), |i, j| block[(i, j)].powi(2));
        let mut factors = product(context, self.weights.whole(), squares.whole());
        if self.centred {
            let means = product(context, self.weights.whole(), block);
            update(factors.as_mut_slice(), means.as_slice(), |square, mean| {
                let variance = square - mean * mean;
                if variance > 1e-13 * square {
                    variance
                } else {
                    f64::NAN
                }
            });
        }
        for (j, &scale) in scale.iter().enumerate() {
            let sizes = column_mut(factors.whole_mut(), j);
            update(sizes, &self.unbiasing, |square, by| (square * by).sqrt() * (scale / unit));
            if self.pareto {
                transform(sizes, f64::sqrt);
            }
            transform(sizes, |size| scale / size);
        }
        factors
    }
}
