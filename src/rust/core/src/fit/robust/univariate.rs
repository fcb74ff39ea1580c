//! The centre and spread of some numbers, up to half of which may be anything.

use crate::data::Table;
use crate::{Context, Result};

/// A normal distribution's standard deviation over its median absolute deviation.
const MAD_FACTOR: f64 = 1.482_602_218_505_602;
/// Values within this many spreads of the median give the reweighted estimate.
const REACH: f64 = 3.0;
/// The standard deviation of a standard normal distribution that is cut off there.
const REACH_SD: f64 = 0.9866;

#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub center: f64,
    /// On the scale of a standard deviation. Zero only if all the values are equal.
    pub spread: f64,
}

/// The mean, the standard deviation and the skewness.
#[derive(Clone, Copy)]
pub struct Distribution {
    pub location: Location,
    pub skew: f64,
}

impl Distribution {
    pub fn of(values: &[f64]) -> Self {
        let location = Location::classical(values.iter().copied());
        let cubes =
            values.iter().map(|value| ((value - location.center) / location.spread).powi(3));
        let skew =
            if location.spread > 0.0 { cubes.sum::<f64>() / values.len() as f64 } else { 0.0 };
        Self { location, skew }
    }
}

/// Reorders the values.
pub fn median(values: &mut [f64]) -> f64 {
    let (count, even) = (values.len(), values.len() % 2 == 0);
    let (below, &mut middle, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    if even {
        below.iter().fold(f64::NEG_INFINITY, |most, &value| most.max(value)) / 2.0 + middle / 2.0
    } else {
        middle
    }
}

impl Location {
    /// The median and the median absolute deviation. Overwrites the values.
    pub fn resistant(values: &mut Vec<f64>) -> Self {
        let (center, count) = (median(values), values.len());
        values.iter_mut().for_each(|value| *value = (*value - center).abs());
        let spread = MAD_FACTOR * median(values);
        if spread > 0.0 {
            return Self { center, spread };
        }
        // Most values are tied, as in an indicator, so the others say how large a typical step is.
        values.retain(|&deviation| deviation > 0.0);
        let share = values.len() as f64 / count as f64;
        Self { center, spread: if share > 0.0 { median(values) * share.sqrt() } else { 0.0 } }
    }

    /// The mean and standard deviation.
    fn classical(values: impl Iterator<Item = f64> + Clone) -> Self {
        let count = values.clone().count() as f64;
        let center = values.clone().sum::<f64>() / count;
        let squares: f64 = values.map(|value| (value - center).powi(2)).sum();
        Self { center, spread: (squares / (count - 1.0).max(1.0)).sqrt() }
    }

    /// The classical estimate from the values near the resistant one, which is much less noisy. Each
    /// comes with a lower bound, and is near if anything between the two is.
    pub fn reweighted(values: &[(f64, f64)]) -> Self {
        let first = Self::resistant(&mut values.iter().map(|&(value, _)| value).collect());
        let reach = REACH * first.spread;
        let near = |&(value, bound): &(f64, f64)| {
            (first.center - value <= reach && bound - first.center <= reach).then_some(value)
        };
        let Self { center, spread } = Self::classical(values.iter().filter_map(near));
        Self { center, spread: spread / REACH_SD }
    }
}

/// The resistant estimate of each column, from these rows.
pub fn of_columns(context: Context, table: &Table, rows: &[usize]) -> Result<Vec<Location>> {
    context.begin("Finding the medians", table.columns());
    let groups =
        context.map(context.split(table.columns(), 1, table.columns()), |context, group| {
            let (mut scratch, mut values) = (Vec::new(), Vec::new());
            let locate = |column: usize| {
                let cells = table.read(column, 0..table.rows(), &mut scratch);
                values.clear();
                values.extend(rows.iter().map(|&row| cells[row]));
                context.advance(1).map(|()| Location::resistant(&mut values))
            };
            group.map(locate).collect::<Result<Vec<_>>>()
        })?;
    Ok(groups.concat())
}
