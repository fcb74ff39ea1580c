//! The rows and columns of a table that hold no value at all.

use super::Table;
use crate::context::chunks;
use crate::linalg::vector::sum_by;
use crate::{Context, Result};

/// Rows that are read at a time.
const STRETCH: usize = 2048;

#[derive(Debug, PartialEq)]
pub struct EmptyLines {
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
}

/// Stops reading a row or column at its first value, so complete data costs one of each.
pub fn empty_lines(context: Context, table: &Table) -> Result<EmptyLines> {
    let mut scratch = Vec::new();
    let is_missing = |row: usize, column: usize, scratch: &mut Vec<f64>| {
        table.read(column, row..row + 1, scratch)[0].is_nan()
    };
    let (mut columns, mut rows) = (Vec::new(), None::<Vec<usize>>);
    for column in 0..table.columns() {
        context.checkpoint()?;
        let all_missing =
            |rows| table.read(column, rows, &mut Vec::new()).iter().all(|v| v.is_nan());
        if table.rows() > 0
            && is_missing(0, column, &mut scratch)
            && chunks(0..table.rows(), STRETCH).all(all_missing)
        {
            columns.push(column);
        } else if let Some(rows) = &mut rows {
            rows.retain(|&row| is_missing(row, column, &mut scratch));
        } else {
            rows = Some(missing_rows(table, column, &mut scratch));
        }
    }
    Ok(EmptyLines { rows: rows.unwrap_or_default(), columns })
}

fn missing_rows(table: &Table, column: usize, scratch: &mut Vec<f64>) -> Vec<usize> {
    let mut found = Vec::new();
    for rows in chunks(0..table.rows(), STRETCH) {
        let values = table.read(column, rows.clone(), scratch);
        if sum_by(values, values, |value, _| value).is_nan() {
            found.extend(rows.zip(values).filter(|(_, value)| value.is_nan()).map(|(row, _)| row));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{Matrix, Whole};
    use crate::Monitor;

    #[test]
    fn only_lines_without_any_value_are_empty() {
        let missing = |i: usize, j: usize| j == 0 || i == 4000 || (i < 3000 && j == 1) || i == j;
        let matrix = Matrix::from_fn(5000, 4, |i, j| if missing(i, j) { f64::NAN } else { 1.0 });
        let monitor = Monitor::default();
        let found = empty_lines(Context::new(1, &monitor), &Table::from_view(matrix.whole()));
        assert_eq!(found, Ok(EmptyLines { rows: vec![4000], columns: vec![0] }));
    }
}
