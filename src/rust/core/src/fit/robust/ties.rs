//! Columns in which many rows share one value, as in indicators, counts and ratings.
//!
//! Half of the rows can lie exactly on such a value, and beside them every other row is infinitely
//! far out. So a row is also judged as it would be one ordinary step nearer to that value.

use super::univariate::{median, Location};
use crate::data::Table;
use crate::fit::Pca;
use crate::{Context, Result};

/// A column is tied if this share of the rows have its median.
const TIED: f64 = 0.25;
/// Steps are ordinary if this share of the rows, and two at least, take one.
const ORDINARY: f64 = 0.02;

/// A cell off its column's tied value, in the data's units.
#[derive(Clone, Copy)]
pub struct Step {
    pub column: usize,
    pub value: f64,
    /// How far the cell lies above the tied value, but no further than such cells usually do.
    pub size: f64,
}

/// For each row, the largest of its steps once the columns are divided by `scale`.
pub fn largest_steps(
    context: Context,
    table: &Table,
    counted: &[usize],
    locations: &[Location],
    scale: &[f64],
) -> Result<Vec<Option<Step>>> {
    let mut steps: Vec<Option<Step>> = vec![None; table.rows()];
    let (mut scratch, mut distances) = (Vec::new(), Vec::new());
    let length = |step: &Step| (step.size / scale[step.column]).abs();
    for (column, &Location { center, .. }) in locations.iter().enumerate() {
        context.checkpoint()?;
        let cells = table.read(column, 0..table.rows(), &mut scratch);
        // Where two values share the rows equally, the median lies between them.
        let above = counted.iter().map(|&row| cells[row]).filter(|&cell| cell >= center);
        let center = above.fold(f64::INFINITY, f64::min);
        let others = || counted.iter().copied().filter(|&row| cells[row] != center);
        let (count, rows) = (others().count() as f64, counted.len() as f64);
        if count > (1.0 - TIED) * rows || count < (ORDINARY * rows).max(2.0) {
            continue;
        }
        distances.clear();
        distances.extend(others().map(|row| (cells[row] - center).abs()));
        let usual = median(&mut distances);
        for row in others() {
            let value = cells[row];
            let step = Step { column, value, size: (value - center).clamp(-usual, usual) };
            if steps[row].is_none_or(|largest| length(&step) > length(&largest)) {
                steps[row] = Some(step);
            }
        }
    }
    Ok(steps)
}

/// What is left of the trouble: columns that vary, but not among the retained rows.
pub struct Collapse {
    pub columns: Vec<usize>,
    /// The rows left out whose residuals lie mostly in those columns.
    pub rows: usize,
}

impl Collapse {
    pub fn of(
        context: Context,
        table: &Table,
        left_out: &[usize],
        locations: &[Location],
        pca: &Pca,
    ) -> Result<Self> {
        let own = &pca.summary.standardisation;
        let collapsed = |&j: &usize| {
            locations[j].spread > 0.0 && own.sds[j] <= 4.0 * f64::EPSILON * own.means[j].abs()
        };
        let columns: Vec<usize> = (0..locations.len()).filter(collapsed).collect();
        let (mut squares, mut scratch) = (vec![0.0; left_out.len()], Vec::new());
        for &j in &columns {
            context.checkpoint()?;
            let cells = table.read(j, 0..table.rows(), &mut scratch);
            for (sum, &row) in squares.iter_mut().zip(left_out) {
                *sum += ((cells[row] - own.means[j]) / own.scale[j]).powi(2);
            }
        }
        let blamed =
            squares.iter().zip(left_out).filter(|(&sum, &row)| sum > pca.residuals[row] / 2.0);
        Ok(Self { columns, rows: blamed.count() })
    }
}
