//! Parallel analysis (Horn, 1965; Buja and Eyuboglu, 1992): the components of the data once each
//! column has been put in its own random order.

use rand::seq::SliceRandom;
use rand::Rng;

use super::eigenvalues::eigenvalues;
use super::{counted_rows, random_stream};
use crate::context::chunks;
use crate::data::{
    Cells, Centering, Oriented, Preprocessing, Sample, Scaling, Sparse, Standardisation,
    Standardised, Table, Values,
};
use crate::fit::{fit, Keep, Request};
use crate::linalg::{prefer_huge_pages, Whole};
use crate::{memory, Context, Result};

const SHUFFLE: usize = 0;
const ROTATE: usize = 1;

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub preprocessing: Preprocessing<'a>,
    pub replicates: usize,
    /// The number of leading components to find.
    pub components: usize,
    pub seed: u64,
}

/// The standard deviations of the components of each replicate. Weights may only be zero or one.
pub fn permuted_sdev(context: Context, sample: Sample, plan: Plan) -> Result<Vec<Vec<f64>>> {
    let standardisation = Standardisation::of(context, sample, plan.preprocessing)?;
    let (rows, columns) = (sample.counted_rows(), sample.table.columns());
    let copied = match sample.table.sparse_count() {
        Some(stored) => (1.5 * stored as f64 + rows as f64) * context.threads() as f64,
        None => (rows + longest_rotation(rows)) as f64 * columns as f64,
    };
    let side = if wants_all(plan, rows, columns) { rows.min(columns) as f64 } else { 0.0 };
    let results = 2.0 * plan.replicates as f64 * (plan.components as f64 + 4.0);
    memory::reserve(context, copied + 3.0 * side * side * context.threads() as f64 + results)?;
    context.begin("Permuting the columns", plan.replicates);
    let measure = |context: Context, table: &Table| {
        let sdev = leading_sdev(context.quiet(), table, &standardisation, plan)?;
        context.advance(1).map(|()| sdev)
    };
    match sample.table.sparse_count() {
        Some(_) => sparse_replicates(context, sample, plan, measure),
        None => dense_replicates(context, sample, plan, measure),
    }
}

/// Whether so many components are wanted that it is quickest to find them all.
fn wants_all(plan: Plan, rows: usize, columns: usize) -> bool {
    6 * plan.components > rows.min(columns)
}

/// Permuting changes no column's centre or scale, so those of the data serve.
fn leading_sdev(
    context: Context,
    table: &Table,
    standardisation: &Standardisation,
    plan: Plan,
) -> Result<Vec<f64>> {
    let sample = Sample::new(table);
    let mut sdev = if wants_all(plan, table.rows(), table.columns()) {
        let data =
            Oriented { data: Standardised { sample, transforms: &standardisation.transforms } };
        let values = eigenvalues(context, data.cross_product(context)?.whole())?;
        values.iter().map(|value| standardisation.sdev(value.sqrt())).collect()
    } else {
        let preprocessing = Preprocessing {
            centering: Centering::Given(&standardisation.center),
            scaling: Scaling::Given(&standardisation.scale),
            ..plan.preprocessing
        };
        let request = Request::new(preprocessing, Keep::Leading(plan.components));
        fit(context, sample, &Request { scores: false, ..request })?.summary.sdev
    };
    sdev.truncate(plan.components);
    Ok(sdev)
}

fn longest_rotation(rows: usize) -> usize {
    (rows / 4).min(1024)
}

/// A shuffled column is still in a uniformly random order after a rotation, which costs nothing if
/// its head is stored again at its end. So one shuffle serves several replicates. They are nearly
/// independent, because few pairs of columns are rotated alike in any two of them.
fn dense_replicates(
    context: Context,
    sample: Sample,
    plan: Plan,
    measure: impl Fn(Context, &Table) -> Result<Vec<f64>> + Sync,
) -> Result<Vec<Vec<f64>>> {
    let (rows, columns) = (sample.counted_rows(), sample.table.columns());
    let turn = longest_rotation(rows);
    let height = rows + turn;
    let mut shuffled = vec![0.0; height * columns];
    prefer_huge_pages(&mut shuffled);
    let batch = (1_usize << 15).div_ceil(height);
    let mut results = Vec::with_capacity(plan.replicates);
    for round in chunks(0..plan.replicates, (turn / 16 * 2).max(1)) {
        context.map(
            shuffled.chunks_mut(batch * height).enumerate(),
            |context, (part, values)| {
                let mut random = random_stream(plan.seed, [SHUFFLE, round.start, part]);
                for (j, column) in values.chunks_mut(height).enumerate() {
                    if round.start == 0 {
                        read_counted(sample, part * batch + j, &mut column[..rows]);
                    }
                    column[..rows].shuffle(&mut random);
                    column.copy_within(..turn, rows);
                }
                context.checkpoint()
            },
        )?;
        results.extend(context.map(round, |context, replicate| {
            let mut random = random_stream(plan.seed, [ROTATE, replicate, 0]);
            let rotated = (shuffled.chunks(height))
                .map(|column| Values::F64(&column[random.random_range(0..=turn)..][..rows]));
            measure(context, &Table::new(Cells::Columns(rotated.collect()), rows, columns))
        })?);
    }
    Ok(results)
}

fn read_counted(sample: Sample, column: usize, target: &mut [f64]) {
    if sample.weights.is_none() {
        return sample.table.read_into(column, 0, target, |value| value);
    }
    let mut scratch = Vec::new();
    let values = sample.table.read(column, 0..sample.table.rows(), &mut scratch);
    target.iter_mut().zip(counted_rows(sample)).for_each(|(cell, row)| *cell = values[row]);
}

/// The stored values of each column go to rows drawn at random, so the data stays sparse.
fn sparse_replicates(
    context: Context,
    sample: Sample,
    plan: Plan,
    measure: impl Fn(Context, &Table) -> Result<Vec<f64>> + Sync,
) -> Result<Vec<Vec<f64>>> {
    let (rows, columns) = (sample.counted_rows(), sample.table.columns());
    let counts = |row: i32| sample.weights.is_none_or(|w| w.values()[row as usize] > 0.0);
    let stored = sample.table.sparse_count().unwrap_or(0);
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
        for rows in [6, 40, 700] {
            let data = Matrix::from_fn(rows, 2, |i, _| i as f64);
            let (table, monitor) = (Table::from_view(data.whole()), Monitor::default());
            let preprocessing = Preprocessing {
                centering: Centering::Mean,
                scaling: Scaling::Unit,
                divisor: Divisor::Unbiased,
            };
            let plan = Plan { preprocessing, replicates: 4000, components: 2, seed: 7 };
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
