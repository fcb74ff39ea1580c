//! The moments of some rows that are complete, with the ledger of them all.

use super::{Ledger, Moments};
use crate::data::{Sample, Table, Weights};
use crate::linalg::vector::largest_by;
use crate::{Context, Error, Result};

/// A row counts as complete if it lacks only the columns that are empty. Those read as zeros.
#[derive(Clone)]
pub struct Tally {
    pub moments: Moments,
    pub ledger: Ledger,
}

impl Tally {
    /// `indices` are the columns that may only count the rows.
    pub fn of(
        context: Context,
        table: &Table,
        weights: Option<&[f64]>,
        indices: &[usize],
    ) -> Result<Self> {
        let mut ledger = Ledger::open(table, indices);
        // Most batches are complete, so gaps are only looked for once there is a sign of one.
        if weights.unwrap_or_default().iter().all(|&weight| weight > 0.0 && weight.is_finite()) {
            match weighted_moments(context, table, weights) {
                Err(Error::NonFinite { .. }) => {}
                outcome => return outcome.map(|moments| Self { moments, ledger }),
            }
        }
        let kept = ledger.enter_gaps(context, table, weights, indices)?;
        let filled: Vec<usize> = (0..table.columns()).filter(|&j| !ledger.is_empty(j)).collect();
        let moments = weighted_moments(context, &table.clone().select(filled.clone()), Some(&kept))
            .map_err(|error| match error {
                Error::NonFinite { row, column, value } => {
                    Error::NonFinite { row, column: filled[column], value }
                }
                Error::OutOfRange { column } => Error::OutOfRange { column: filled[column] },
                other => other,
            })?;
        Ok(Self { moments: moments.spread_over(&filled, table.columns()), ledger })
    }

    /// These rows followed by those. If one part has values in a column that is empty in the other,
    /// none of the other's rows is complete any more.
    pub fn merge(self, context: Context, later: Self) -> Result<Self> {
        let ledger = self.ledger.merge(&later.ledger);
        let columns = ledger.columns.len();
        let complete = |part: Self| {
            let lacks = (0..columns).any(|j| part.ledger.is_empty(j) && !ledger.is_empty(j));
            if lacks {
                Moments::empty(columns)
            } else {
                part.moments
            }
        };
        Ok(Self { moments: complete(self).merge(context, complete(later))?, ledger })
    }

    /// Merges at least one tally, in pairs, so that rounding grows only with the tree's depth.
    pub fn merge_all(context: Context, mut parts: Vec<Self>) -> Result<Self> {
        if parts.len() == 1 {
            context.advance(1)?;
            return Ok(parts.remove(0));
        }
        let later = parts.split_off(parts.len() / 2);
        Self::merge_all(context, parts)?.merge(context, Self::merge_all(context, later)?)
    }
}

fn weighted_moments(context: Context, table: &Table, weights: Option<&[f64]>) -> Result<Moments> {
    let largest = weights.map_or(1.0, |weights| largest_by(weights, |weight| weight));
    if table.rows() == 0 || largest == 0.0 {
        return Ok(Moments::empty(table.columns()));
    }
    let weights = weights.map(Weights::new);
    Moments::of(context, Sample { weights: weights.as_ref(), ..Sample::new(table) }, largest)
}
