//! Parallel analysis (Horn, 1965; Buja and Eyuboglu, 1992): the eigenvalues of the correlations
//! once each column has been put in its own random order. Weights and missing cells stay in place.

use rand::seq::SliceRandom;
use rand::Rng;

use super::eigenvalues::eigenvalues;
use super::order::ValueOrder;
use super::shuffle::{gather, Shuffler, Slab, SHUFFLE};
use super::{random_stream, CORRELATIONS};
use crate::context::chunks;
use crate::data::{
    Cells, Gaps, Oriented, Sample, Sparse, Standardisation, Standardised, Table, Values, Weights,
};
use crate::fit::{fit, Keep, Request, Solver};
use crate::linalg::{Matrix, Whole};
use crate::{memory, Context, Result};

const STAGE: &str = "Permuting the columns";
/// Up to this short side, all the eigenvalues cost little more than a few.
const SMALL_SIDE: usize = 500;
/// Values of the cross-products or copies that are held at one time, unless the fewest have more.
const HELD_VALUES: usize = 1 << 22;

#[derive(Clone, Copy)]
pub struct Permutations {
    pub replicates: usize,
    /// The number of leading components to find.
    pub components: usize,
    pub seed: u64,
}

/// The standard deviations of the scaled components: of the data itself, and then of each replicate.
/// Constant columns are left out.
pub fn permuted_sdev(
    context: Context,
    sample: Sample,
    plan: Permutations,
) -> Result<Vec<Vec<f64>>> {
    let order = ValueOrder::of(context, sample)?;
    let (rows, columns) = (order.rows.len(), order.table.columns());
    let short = rows.min(columns);
    let plan = Permutations { components: plan.components.min(short), ..plan };
    memory::reserve(context, 2.0 * plan.replicates as f64 * (plan.components as f64 + 4.0))?;
    let sample = Sample { table: &order.table, ..sample };
    let sparse = sample.table.sparse_count();
    let find_all = (short <= SMALL_SIDE && sparse.is_none()) || 6 * plan.components > short;
    // The exact solver finds every variance, however few loadings it is asked for.
    let request = Request {
        scores: false,
        solver: find_all.then_some(Solver::Exact),
        ..Request::new(CORRELATIONS, Keep::Leading(if find_all { 1 } else { plan.components }))
    };
    let measure = |context: Context, sample: Sample| -> Result<(Vec<f64>, Standardisation)> {
        let mut summary = fit(context.quiet(), sample, &request)?.summary;
        summary.sdev.resize(plan.components, 0.0);
        Ok((summary.sdev, summary.standardisation))
    };
    let (observed, standardisation) = measure(context, sample)?;
    let mut results = vec![observed];
    let weights = (sample.weights)
        .map(|weights| order.rows.iter().map(|&row| weights.values()[row]).collect::<Vec<_>>())
        .filter(|weights| weights.iter().any(|&weight| weight < 1.0));
    if find_all && weights.is_none() && sample.gaps == Gaps::Refuse {
        // Permuting then changes no column's centre or scale, so those of the data serve.
        results.extend(summed_replicates(context, &order, &standardisation, plan)?);
        return Ok(results);
    }
    // The other cases take an ordinary fit, of a shuffled copy.
    let weights = weights.as_deref().map(Weights::new);
    let size = sparse.map_or(rows * columns, |stored| 2 * (stored + sample.table.rows()));
    let at_once = if size * context.threads() > HELD_VALUES { 1 } else { plan.replicates };
    memory::reserve(context, (size * at_once.min(context.threads())) as f64)?;
    context.begin(STAGE, plan.replicates);
    for round in chunks(0..plan.replicates, at_once) {
        results.extend(context.map(round, |context, replicate| {
            let measure = |cells: Cells| {
                let table = Table::new(cells, rows, columns);
                let sample = Sample { table: &table, weights: weights.as_ref(), gaps: sample.gaps };
                measure(context, sample).and_then(|(sdev, _)| context.advance(1).map(|()| sdev))
            };
            if sparse.is_none() {
                let values = dense_copy(context, &order, plan.seed, replicate)?;
                return measure(Cells::Matrix(Values::F64(&values)));
            }
            let (starts, rows, values) = sparse_copy(context, &order, plan.seed, replicate)?;
            measure(Cells::Sparse(Sparse { starts: &starts, rows: &rows, values: &values }))
        })?);
    }
    Ok(results)
}

/// Sums the cross-products of several replicates as each slab goes by.
fn summed_replicates(
    context: Context,
    order: &ValueOrder,
    standardisation: &Standardisation,
    plan: Permutations,
) -> Result<Vec<Vec<f64>>> {
    let (rows, columns) = (order.rows.len(), order.table.columns());
    let (slabs, square) = (Slab::cut(rows, columns), rows.min(columns).pow(2));
    let summed = if slabs.len() > 1 { (HELD_VALUES / square / 2 * 2).max(2) } else { usize::MAX };
    // The replicates that one shuffle may serve.
    let at_once = (slabs[0].turn() / 16 * 2).clamp(1, summed);
    let held = 3 * context.threads() + if slabs.len() > 1 { at_once } else { 0 };
    memory::reserve(context, slabs[0].stored_values() as f64 + held as f64 * square as f64)?;
    context.begin(STAGE, plan.replicates * slabs.len());
    let mut shuffler = Shuffler::new(order, &slabs, plan.seed);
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

fn dense_copy(
    context: Context,
    order: &ValueOrder,
    seed: u64,
    replicate: usize,
) -> Result<Vec<f64>> {
    let rows = order.rows.len();
    let (mut copy, batch) =
        (vec![0.0; rows * order.table.columns()], (1_usize << 15).div_ceil(rows));
    context.map(copy.chunks_mut(batch * rows).enumerate(), |context, (part, values)| {
        let mut random = random_stream(seed, [SHUFFLE, replicate, part]);
        let mut observed: Vec<f64> = Vec::with_capacity(rows);
        for (target, column) in values.chunks_mut(rows).zip(part * batch..) {
            gather(&order.table, column, order.rows.iter().copied(), target);
            observed.extend(target.iter().filter(|value| !value.is_nan()));
            observed.shuffle(&mut random);
            let cells = target.iter_mut().filter(|cell| !cell.is_nan());
            cells.zip(observed.drain(..)).for_each(|(cell, value)| *cell = value);
        }
        context.checkpoint()
    })?;
    Ok(copy)
}

/// The stored values of each column go to rows drawn at random, so the data stays sparse.
fn sparse_copy(
    context: Context,
    order: &ValueOrder,
    seed: u64,
    replicate: usize,
) -> Result<(Vec<i32>, Vec<i32>, Vec<f64>)> {
    let ValueOrder { table, rows } = order;
    let mut random = random_stream(seed, [SHUFFLE, replicate, 0]);
    let mut place_of = vec![None; table.rows()];
    rows.iter().zip(0..).for_each(|(&row, place)| place_of[row] = Some(place));
    let stored = table.sparse_count().unwrap_or(0);
    let (mut starts, mut places, mut values) =
        (vec![0], Vec::with_capacity(stored), Vec::with_capacity(stored));
    let (mut taken_by, mut entries) = (vec![usize::MAX; rows.len()], Vec::<(i32, f64)>::new());
    for j in 0..table.columns() {
        let (old_rows, old_values) = table.stored(j);
        entries.clear();
        for (&row, &value) in old_rows.iter().zip(old_values).filter(|(_, &value)| value != 0.0) {
            let value = if table.is_gap(value) { f64::NAN } else { value };
            entries.extend(place_of[row as usize].map(|place| (place, value)));
        }
        entries.sort_unstable_by_key(|&(place, _)| place);
        for (place, _) in entries.iter().filter(|(_, value)| value.is_nan()) {
            taken_by[*place as usize] = j;
        }
        for (place, _) in entries.iter_mut().filter(|(_, value)| !value.is_nan()) {
            *place = loop {
                let drawn = random.random_range(0..rows.len());
                if std::mem::replace(&mut taken_by[drawn], j) != j {
                    break drawn as i32;
                }
            };
        }
        entries.sort_unstable_by_key(|&(place, _)| place);
        places.extend(entries.iter().map(|&(place, _)| place));
        values.extend(entries.iter().map(|&(_, value)| value));
        starts.push(values.len() as i32);
        context.checkpoint()?;
    }
    Ok((starts, places, values))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::Matrix;
    use crate::Monitor;

    /// For two scaled columns the first variance is `1 + |r|`, and `r^2` has the mean `1 / (n - 1)`.
    #[test]
    fn sorted_copies_of_a_column_become_uncorrelated() {
        for rows in [6, 40, 700, 25_003] {
            let data = Matrix::from_fn(rows, 2, |i, _| i as f64);
            let (table, monitor) = (Table::from_view(data.whole()), Monitor::default());
            let plan = Permutations { replicates: 4000, components: 2, seed: 7 };
            let found =
                permuted_sdev(Context::new(1, &monitor), Sample::new(&table), plan).unwrap();
            let squares: f64 = found[1..].iter().map(|sdev| (sdev[0].powi(2) - 1.0).powi(2)).sum();
            assert!((squares / 4000.0 * (rows - 1) as f64 - 1.0).abs() < 0.1);
            assert!(found
                .iter()
                .all(|sdev| (sdev[0].powi(2) + sdev[1].powi(2) - 2.0).abs() < 1e-12));
        }
    }
}
