//! Whether cells can be counts of an allele.

use super::Sample;
use crate::context::chunks;
use crate::linalg::vector::largest_by;
use crate::{Context, Error, Result};

/// Rows that are read at a time.
const STRETCH: usize = 4096;

/// Fails on the first value outside 0 to 2 in a row that counts.
pub fn check_dosages(context: Context, sample: Sample) -> Result<()> {
    let Sample { table, weights, .. } = sample;
    let counts = |row: usize| weights.is_none_or(|weights| weights.values()[row] > 0.0);
    let excess = |value: f64| if value < 0.0 { -value } else { value - 2.0 };
    context.map(context.split(table.columns(), 8, 1024), |context, columns| {
        let mut scratch = Vec::new();
        for column in columns {
            for rows in chunks(0..table.rows(), STRETCH) {
                context.checkpoint()?;
                let values = table.read(column, rows.clone(), &mut scratch);
                if largest_by(values, excess) == 0.0 {
                    continue;
                }
                let mut cells = rows.zip(values.iter().copied());
                if let Some((row, value)) = cells.find(|&(row, v)| excess(v) > 0.0 && counts(row)) {
                    return Err(Error::NotDosage { row, column, value });
                }
            }
        }
        Ok(())
    })?;
    Ok(())
}
