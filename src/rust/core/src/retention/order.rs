//! An order of the rows and columns that follows from their values and not from their places, so
//! that one seed makes the same draws for a table however it was sorted.
//!
//! A column's key is a hash of its cells and their rows' keys, and the other way about. The hashes
//! are summed as integers, which gives the same sum in any order.

use std::ops::Range;

use super::{counted_rows, CORRELATIONS};
use crate::data::{Sample, Standardisation, Table, Transform};
use crate::{memory, Context, Error, Result};

/// Steps to one standard deviation. Coarse, so that rounding and units change no key.
const STEPS: f64 = 1000.0 * std::f64::consts::PI;

pub struct ValueOrder<'a> {
    /// The columns that vary, in order.
    pub table: Table<'a>,
    /// The rows that have weight.
    pub rows: Vec<usize>,
}

impl<'a> ValueOrder<'a> {
    pub fn of(context: Context, sample: Sample<'a>) -> Result<Self> {
        let (mut table, height) = (sample.table.clone(), sample.table.rows());
        let mut found = Standardisation::of(context, sample, CORRELATIONS);
        if let Err(Error::ConstantColumns { columns: constant }) = &found {
            let varying = (0..table.columns()).filter(|j| constant.binary_search(j).is_err());
            table = table.select(varying.collect());
            found = Standardisation::of(context, Sample { table: &table, ..sample }, CORRELATIONS);
        }
        let transforms = found?.reported();
        memory::reserve(context, (3.0 + 2.0 * context.threads() as f64) * height as f64)?;
        let mut rows: Vec<usize> = counted_rows(sample).collect();
        let (mut row_keys, mut column_keys) = (vec![0; height], Vec::new());
        for &row in &rows {
            row_keys[row] = hash(sample.weight(row));
        }
        // The second round tells apart columns that hold the same values in different rows.
        for _ in 0..2 {
            let parts = context
                .map(context.split(table.columns(), 1, usize::MAX), |context, part| {
                    keys(context, &table, &transforms, part, &row_keys)
                })?;
            for &row in &rows {
                let sums = parts.iter().map(|(_, sums)| sums[row]);
                row_keys[row] = mix(sums.fold(row_keys[row], u64::wrapping_add));
            }
            column_keys = parts.into_iter().flat_map(|(keys, _)| keys).collect();
        }
        let mut columns: Vec<usize> = (0..table.columns()).collect();
        columns.sort_by_key(|&column| column_keys[column]);
        let mut keyed: Vec<_> = rows.iter().map(|&row| (row_keys[row], row)).collect();
        keyed.sort_unstable();
        rows.iter_mut().zip(keyed).for_each(|(row, (_, place))| *row = place);
        Ok(Self { table: table.select(columns), rows })
    }
}

/// The keys of some columns, and their part of each row's next key. Cells count by how their hash
/// differs from that of a zero, so a sparse column is read only where it is stored.
fn keys(
    context: Context,
    table: &Table,
    transforms: &[Transform],
    columns: Range<usize>,
    row_keys: &[u64],
) -> Result<(Vec<u64>, Vec<u64>)> {
    let total = row_keys.iter().copied().fold(0, u64::wrapping_add);
    let (mut sums, mut shared, mut scratch) = (vec![0_u64; table.rows()], 0_u64, Vec::new());
    let mut keys = Vec::with_capacity(columns.len());
    for column in columns {
        context.checkpoint()?;
        let code = |value: f64| hash(transforms[column].apply(value));
        let (zero, (places, stored)) = (code(0.0), table.stored(column));
        let sparse = table.sparse_count().is_some();
        let values = if sparse { stored } else { table.read(column, 0..sums.len(), &mut scratch) };
        let cells = values.iter().enumerate().map(|(i, &value)| {
            let value = if table.is_gap(value) { f64::NAN } else { value };
            (if sparse { places[i] as usize } else { i }, code(value).wrapping_sub(zero))
        });
        let add = |sum: u64, (row, cell): (usize, u64)| {
            sum.wrapping_add(cell.wrapping_mul(row_keys[row]))
        };
        let key = mix(cells.clone().fold(zero.wrapping_mul(total), add));
        cells.for_each(|(row, cell)| sums[row] = sums[row].wrapping_add(cell.wrapping_mul(key)));
        shared = shared.wrapping_add(zero.wrapping_mul(key));
        keys.push(key);
    }
    sums.iter_mut().for_each(|sum| *sum = sum.wrapping_add(shared));
    Ok((keys, sums))
}

fn hash(value: f64) -> u64 {
    mix(if value.is_nan() {
        1 << 63
    } else {
        (value * STEPS + 0.5_f64.copysign(value)) as i64 as u64
    })
}

/// Spreads every bit over the whole word. The result is odd, so that no product with it loses any.
fn mix(bits: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = u128::from(bits ^ ODD.rotate_left(17)) * u128::from(ODD);
    let folded = ((product >> 64) as u64 ^ product as u64).wrapping_mul(ODD);
    (folded ^ (folded >> 32)) | 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{fill_random, zeros, Matrix, Whole};
    use crate::Monitor;

    fn in_order(data: &Matrix) -> Vec<f64> {
        let (table, monitor) = (Table::from_view(data.whole()), Monitor::default());
        let order = ValueOrder::of(Context::new(1, &monitor), Sample::new(&table)).unwrap();
        let cells = |j| {
            let column = order.table.doubles(j).unwrap();
            order.rows.iter().map(move |&row| column[row])
        };
        (0..order.table.columns()).flat_map(cells).collect()
    }

    #[test]
    fn a_reordered_table_of_ties_comes_to_the_same_order_without_its_constants() {
        let mut data = zeros(31, 17);
        fill_random(data.whole_mut(), 1);
        let data = Matrix::from_fn(31, 17, |i, j| f64::from(j == 4 || data[(i, j)] > 0.0));
        let moved = Matrix::from_fn(31, 17, |i, j| data[(i * 7 % 31, (j * 5 + 2) % 17)]);
        assert_eq!(in_order(&data).len(), 31 * 16);
        assert_eq!(in_order(&data), in_order(&moved));
    }
}
