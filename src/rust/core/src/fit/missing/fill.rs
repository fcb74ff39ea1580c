//! The values that a model gives to the gaps.

use super::census::stored_gaps;
use crate::context::chunks;
use crate::data::{Table, Transform};
use crate::linalg::View;
use crate::{Context, Result};

const CHUNK: usize = 2048;

/// The gaps of one column, in the order of their rows.
#[derive(Default)]
pub struct Filled {
    pub rows: Vec<usize>,
    /// In original units.
    pub values: Vec<f64>,
}

/// Each gap's value is its row's `coefficients` times its column's `loadings`, transformed back.
pub fn fill_gaps(
    context: Context,
    table: &Table,
    transforms: &[Transform],
    coefficients: View,
    loadings: View,
) -> Result<Vec<Filled>> {
    context.begin("Filling the gaps", table.columns());
    let groups = context.map(context.split(table.columns(), 1, 256), |context, columns| {
        let mut scratch = Vec::new();
        let fill_column = |column: usize| {
            let (map, rows) = (transforms[column], gap_rows(table, column, &mut scratch));
            let value = |&row: &usize| {
                let terms =
                    (0..loadings.ncols()).map(|h| coefficients[(row, h)] * loadings[(column, h)]);
                map.center + terms.sum::<f64>() / map.factor
            };
            context.advance(1)?;
            Ok(Filled { values: rows.iter().map(value).collect(), rows })
        };
        columns.map(fill_column).collect::<Result<Vec<_>>>()
    })?;
    Ok(groups.into_iter().flatten().collect())
}

fn gap_rows(table: &Table, column: usize, scratch: &mut Vec<f64>) -> Vec<usize> {
    if table.sparse_count().is_some() {
        return stored_gaps(table, column, 0..table.rows()).collect();
    }
    let mut gaps = Vec::new();
    for rows in chunks(0..table.rows(), CHUNK) {
        let cells = table.read(column, rows.clone(), scratch).iter().zip(rows);
        gaps.extend(cells.filter(|(value, _)| value.is_nan()).map(|(_, row)| row));
    }
    gaps
}
