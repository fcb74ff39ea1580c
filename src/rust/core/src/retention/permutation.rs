//! Parallel analysis (Horn, 1965; Buja and Eyuboglu, 1992): the components of the data once each
//! column has been put in its own random order.

use rand::seq::SliceRandom;
use rand::Rng;

use super::eigenvalues::eigenvalues;
use super::random_stream;
use super::shuffle::{Shuffler, Slab, SHUFFLE};
use crate::context::chunks;
use crate::data::{
    Cells, Centering, Oriented, Preprocessing, Sample, Scaling, Sparse, Standardisation,
    Standardised, Table,
};
use crate::fit::{fit, Keep, Request};
use crate::linalg::{Matrix, Whole};
use crate::{memory, Context, Result};

const STAGE: &str = "Permuting the columns";
/// Up to this short side, all the eigenvalues cost little more than a few.
const SMALL_SIDE: usize = 500;
/// Values of the cross-products that are being summed at one time, unless two have more.
const SUMMED_VALUES: usize = 1 << 22;

#[derive(Clone, Copy)]
pub struct Permutations<'a> {
    pub preprocessing: Preprocessing<'a>,
    pub replicates: usize,
    /// The number of leading components to find.
    pub components: usize,
    pub seed: u64,
}

/// The standard deviations of the components of each replicate. Weights may only be zero or one.
pub fn permuted_sdev(
    context: Context,
    sample: Sample,
    plan: Permutations,
) -> Result<Vec<Vec<f64>>> {
    // Permuting changes no column's centre or scale, so those of the data serve.
    let standardisation = Standardisation::of(context, sample, plan.preprocessing)?;
    let short = sample.counted_rows().min(sample.table.columns());
    memory::reserve(context, 2.0 * plan.replicates as f64 * (plan.components as f64 + 4.0))?;
    let small = short <= SMALL_SIDE && sample.table.sparse_count().is_none();
    if small || 6 * plan.components > short {
        return summed_replicates(context, sample, &standardisation, plan);
    }
    // An iteration reads its table many times, so that has to be held whole.
    let preprocessing = Preprocessing {
        centering: Centering::Given(&standardisation.center),
        scaling: Scaling::Given(&standardisation.scale),
        ..plan.preprocessing
    };
    let request = Request::new(preprocessing, Keep::Leading(plan.components));
    let request = Request { scores: false, ..request };
    let measure = |context: Context, table: &Table| {
        let mut sdev = fit(context.quiet(), Sample::new(table), &request)?.summary.sdev;
        sdev.truncate(plan.components);
        context.advance(1).map(|()| sdev)
    };
    context.begin(STAGE, plan.replicates);
    match sample.table.sparse_count() {
        Some(_) => sparse_replicates(context, sample, plan, measure),
        None => dense_replicates(context, sample, plan, measure),
    }
}

/// The replicates that one shuffle may serve.
fn round_length(slab: &Slab) -> usize {
    (slab.turn() / 16 * 2).max(1)
}

/// Sums the cross-products of several replicates as each slab goes by.
fn summed_replicates(
    context: Context,
    sample: Sample,
    standardisation: &Standardisation,
    plan: Permutations,
) -> Result<Vec<Vec<f64>>> {
    let (rows, columns) = (sample.counted_rows(), sample.table.columns());
    let (slabs, square) = (Slab::cut(rows, columns), rows.min(columns).pow(2));
    let summed = if slabs.len() > 1 { (SUMMED_VALUES / square / 2 * 2).max(2) } else { usize::MAX };
    let at_once = round_length(&slabs[0]).min(summed);
    let held = 3 * context.threads() + if slabs.len() > 1 { at_once } else { 0 };
    memory::reserve(context, slabs[0].stored_values() as f64 + held as f64 * square as f64)?;
    context.begin(STAGE, plan.replicates * slabs.len());
    let mut shuffler = Shuffler::new(sample, &slabs, plan.seed);
    let mut results = Vec::with_capacity(plan.replicates);
    for round in chunks(0..plan.replicates, at_once) {
        let mut sums: Vec<Option<Matrix>> = vec![None; round.len()];
        for (index, slab) in slabs.iter().enumerate() {
            shuffler.load(context, slab, round.start)?;
            let transforms = &standardisation.transforms[slab.columns.clone()];
            let finished =
                context.map(round.clone().zip(&mut sums), |context, (replicate, sum)| {
                    let table = shuffler.rotated(slab, replicate);
                    let data = Standardised { sample: Sample::new(&table), transforms };
                    let mut total = Oriented { data }.cross_product(context.quiet())?;
                    sum.take().into_iter().for_each(|earlier| total += earlier);
                    context.advance(1)?;
                    if index + 1 < slabs.len() {
                        *sum = Some(total);
                        return Ok(None);
                    }
                    let values = eigenvalues(context.quiet(), total.whole(), plan.components);
                    let sdev = |value: f64| standardisation.sdev(value.sqrt());
                    values.map(|values| Some(values.into_iter().map(sdev).collect()))
                })?;
            results.extend(finished.into_iter().flatten());
        }
    }
    Ok(results)
}

fn dense_replicates(
    context: Context,
    sample: Sample,
    plan: Permutations,
    measure: impl Fn(Context, &Table) -> Result<Vec<f64>> + Sync,
) -> Result<Vec<Vec<f64>>> {
    let whole = Slab::whole(sample.counted_rows(), sample.table.columns());
    memory::reserve(context, whole.stored_values() as f64)?;
    let mut shuffler = Shuffler::new(sample, std::slice::from_ref(&whole), plan.seed);
    let mut results = Vec::with_capacity(plan.replicates);
    for round in chunks(0..plan.replicates, round_length(&whole)) {
        shuffler.load(context, &whole, round.start)?;
        results.extend(context.map(round, |context, replicate| {
            measure(context, &shuffler.rotated(&whole, replicate))
        })?);
    }
    Ok(results)
}

/// The stored values of each column go to rows drawn at random, so the data stays sparse.
fn sparse_replicates(
    context: Context,
    sample: Sample,
    plan: Permutations,
    measure: impl Fn(Context, &Table) -> Result<Vec<f64>> + Sync,
) -> Result<Vec<Vec<f64>>> {
    let (rows, columns) = (sample.counted_rows(), sample.table.columns());
    let counts = |row: i32| sample.weights.is_none_or(|w| w.values()[row as usize] > 0.0);
    let stored = sample.table.sparse_count().unwrap_or(0);
    memory::reserve(context, (1.5 * stored as f64 + rows as f64) * context.threads() as f64)?;
    context.map(0..plan.replicates, |context, replicate| {
        let mut random = random_stream(plan.seed, [SHUFFLE, replicate, 0]);
        let (mut starts, mut places, mut values) =
            (vec![0], Vec::with_capacity(stored), Vec::with_capacity(stored));
        let mut taken_by = vec![usize::MAX; rows];
        for j in 0..columns {
            let (first, (old_places, old_values)) = (values.len(), sample.table.stored(j));
            let entries = old_places.iter().zip(old_values).filter(|(&row, _)| counts(row));
            values.extend(entries.map(|(_, &value)| value));
            values[first..].shuffle(&mut random);
            // Floyd's algorithm, which draws once for each place.
            for last in rows - (values.len() - first)..rows {
                let drawn = random.random_range(0..=last);
                let row = if taken_by[drawn] == j { last } else { drawn };
                taken_by[row] = j;
                places.push(row as i32);
            }
            places[first..].sort_unstable();
            starts.push(values.len() as i32);
            context.checkpoint()?;
        }
        let cells = Cells::Sparse(Sparse { starts: &starts, rows: &places, values: &values });
        measure(context, &Table::new(cells, rows, columns))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Divisor;
    use crate::linalg::Matrix;
    use crate::Monitor;

    /// For two scaled columns the first variance is `1 + |r|`, and `r^2` has the mean `1 / (n - 1)`.
    #[test]
    fn sorted_copies_of_a_column_become_uncorrelated() {
        for rows in [6, 40, 700, 25_003] {
            let data = Matrix::from_fn(rows, 2, |i, _| i as f64);
            let (table, monitor) = (Table::from_view(data.whole()), Monitor::default());
            let preprocessing = Preprocessing {
                centering: Centering::Mean,
                scaling: Scaling::Unit,
                divisor: Divisor::Unbiased,
            };
            let plan = Permutations { preprocessing, replicates: 4000, components: 2, seed: 7 };
            let found =
                permuted_sdev(Context::new(1, &monitor), Sample::new(&table), plan).unwrap();
            let squares: f64 = found.iter().map(|sdev| (sdev[0].powi(2) - 1.0).powi(2)).sum();
            assert!((squares / 4000.0 * (rows - 1) as f64 - 1.0).abs() < 0.1);
            assert!(found
                .iter()
                .all(|sdev| (sdev[0].powi(2) + sdev[1].powi(2) - 2.0).abs() < 1e-12));
        }
    }
}
