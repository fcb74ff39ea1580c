//! How many complete rows of equal weight a table is worth, for estimating a correlation.

use super::counted_rows;
use crate::data::Sample;
use crate::{memory, Context, Result};

/// One over the mean variance of the correlation of two unrelated columns, with means in place of
/// their missing values. For complete data that is Kish's effective sample size.
///
/// A pair's variance is the sum, over the rows that have both, of the product of the row's shares
/// of the two columns' weights. So a row needs only the sum of its shares so far.
pub fn effective_rows(context: Context, sample: Sample) -> Result<f64> {
    let (rows, columns) = (sample.table.rows(), sample.table.columns());
    memory::reserve(context, 3.0 * rows as f64)?;
    let (mut sums, mut products, mut scratch) = (vec![0.0; rows], 0.0, Vec::new());
    for column in 0..columns {
        context.checkpoint()?;
        let values = sample.table.read(column, 0..rows, &mut scratch);
        let observed = || counted_rows(sample).filter(|&row| !values[row].is_nan());
        let total: f64 = observed().map(|row| sample.weight(row)).sum();
        for row in observed() {
            let share = sample.weight(row) / total;
            products += share * sums[row];
            sums[row] += share;
        }
    }
    Ok((columns * (columns - 1) / 2) as f64 / products)
}
