//! The two percentiles of each loading's replicates. Wide data has very many loadings, so only the
//! tails of each are put in order.

use std::ops::Range;

use crate::context::chunks;
use crate::linalg::vector::{sum, sum_by};
use crate::linalg::{column, split_rows, zeros, Matrix, View, Whole};
use crate::{memory, Context, Result};

/// Variables whose replicates stay in cache together.
const BLOCK: usize = 48;

/// The lower and upper limits of a matrix of loadings of that shape. Given a range of variables,
/// `replicates` emits a matrix for each component in turn, with `times` rows and a column for each.
pub fn percentile_limits(
    context: Context,
    (variables, k): (usize, usize),
    times: usize,
    tail: f64,
    replicates: impl Fn(Context, Range<usize>, &mut dyn FnMut(View)) + Sync,
) -> Result<[Matrix; 2]> {
    memory::reserve(context, (4 * BLOCK * context.threads()) as f64 * times as f64)?;
    context.begin("Finding the intervals", variables);
    let blocks: Vec<_> = chunks(0..variables, BLOCK).collect();
    let (mut lower, mut upper) = (zeros(variables, k), zeros(variables, k));
    let parts = split_rows(lower.whole_mut(), &blocks).into_iter();
    let parts = parts.zip(split_rows(upper.whole_mut(), &blocks)).zip(blocks);
    context.map(parts, |context, ((mut lower, mut upper), block)| {
        let (mut limits, mut component) = (Limits::new(times, tail), 0);
        replicates(context.sequential(), block.clone(), &mut |values| {
            for i in 0..block.len() {
                [lower[(i, component)], upper[(i, component)]] = limits.of(column(values, i));
            }
            component += 1;
        });
        context.advance(block.len())
    })?;
    Ok([lower, upper])
}

pub struct Limits {
    /// A limit lies `fraction` of the way from the value with `rank` others beyond it to the next.
    rank: usize,
    fraction: f64,
    /// Standard deviations from the mean beyond which there are usually enough values.
    reach: f64,
    beyond: [Vec<f64>; 2],
}

impl Limits {
    /// The limits are the values of rank `(times + 1) * tail` from either end: R's type 6.
    pub fn new(times: usize, tail: f64) -> Self {
        let place = ((times + 1) as f64 * tail - 1.0).max(0.0);
        let wanted = place + 2.0;
        // Tukey's approximation to a normal quantile, with a margin for the luck of the draw.
        let share = ((wanted + 4.0 * wanted.sqrt()) / times as f64).min(1.0);
        Self {
            rank: place as usize,
            fraction: place.fract(),
            reach: 4.91 * ((1.0 - share).powf(0.14) - share.powf(0.14)),
            beyond: [vec![0.0; times + 1], vec![0.0; times + 1]],
        }
    }

    /// NaN if any value is, or if there are not two.
    pub fn of(&mut self, values: &[f64]) -> [f64; 2] {
        let count = values.len() as f64;
        let mean = sum(values) / count;
        if mean.is_nan() || values.len() < 2 {
            return [f64::NAN; 2];
        }
        let squares = sum_by(values, values, |value, _| (value - mean) * (value - mean));
        let mut reach = self.reach * (squares / count).sqrt();
        loop {
            let [low, high] = &mut self.beyond;
            let (mut lows, mut highs) = (0, 0);
            for &value in values {
                (low[lows], high[highs]) = (value, -value);
                lows += usize::from(value <= mean - reach);
                highs += usize::from(value >= mean + reach);
            }
            if lows.min(highs) > self.rank + 1 {
                let limit = |tail: &mut [f64]| interpolate(tail, self.rank, self.fraction);
                return [limit(&mut low[..lows]), -limit(&mut high[..highs])];
            }
            reach = f64::NEG_INFINITY;
        }
    }
}

fn interpolate(values: &mut [f64], rank: usize, fraction: f64) -> f64 {
    let (_, &mut value, above) = values.select_nth_unstable_by(rank, f64::total_cmp);
    value + fraction * (above.iter().copied().fold(f64::INFINITY, f64::min) - value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::fill_random;

    #[test]
    fn limits_are_those_of_a_full_sort_for_any_shape() {
        let shapes: [fn(f64) -> f64; 4] =
            [|x| x, |x| (40.0 * x).exp(), |x| (3.0 * x).round(), |_| 0.1];
        for (times, tail) in [(2, 0.4), (20, 0.01), (39, 0.025), (1000, 0.025), (501, 0.499)] {
            for shape in shapes {
                let mut values = zeros(times, 1);
                fill_random(values.whole_mut(), times as u64);
                let mut values: Vec<f64> = values.iter().map(|&value| shape(value)).collect();
                let found = Limits::new(times, tail).of(&values);
                values.sort_by(f64::total_cmp);
                for (found, share) in found.into_iter().zip([tail, 1.0 - tail]) {
                    let place = ((times + 1) as f64 * share - 1.0).clamp(0.0, (times - 1) as f64);
                    let (below, above) = (values[place as usize], values[place.ceil() as usize]);
                    let expected = below + place.fract() * (above - below);
                    assert!((found - expected).abs() <= 1e-10 * expected.abs());
                }
            }
        }
    }
}
