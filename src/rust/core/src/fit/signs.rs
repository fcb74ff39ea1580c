//! The one rule for the sign of a component.

use crate::linalg::vector::{largest_by, transform};
use crate::linalg::{column_mut, split_rows, ReborrowMut, ViewMut};
use crate::{Context, Result};

/// Loadings this close to the largest in size, relatively, tie with it. Rounding then cannot decide.
const TIE: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq)]
pub enum SignRule {
    /// The loading of largest size is positive; among ties, the first.
    Largest,
    /// The first loading is positive, as in `princomp()`. If it is zero, the largest is.
    First,
}

/// Flips the columns of `loadings` that break the rule, and returns the factor applied to each.
pub fn fix_signs(context: Context, loadings: ViewMut, rule: SignRule) -> Result<Vec<f64>> {
    let width = ((1 << 17) / loadings.nrows().max(1)).max(1);
    let groups = context.split(loadings.ncols(), width, 4 * width);
    let flips = context.map(split_rows(loadings.transpose_mut(), &groups), |context, group| {
        let mut group = group.transpose_mut();
        context.checkpoint()?;
        Ok((0..group.ncols())
            .map(|j| fix_sign(column_mut(group.rb_mut(), j), rule))
            .collect::<Vec<f64>>())
    })?;
    Ok(flips.concat())
}

fn fix_sign(loadings: &mut [f64], rule: SignRule) -> f64 {
    let deciding = if rule == SignRule::First && loadings[0] != 0.0 {
        Some(&loadings[0])
    } else {
        let large = (1.0 - TIE) * largest_by(loadings, f64::abs);
        let holder = loadings.chunks(512).find(|chunk| largest_by(chunk, f64::abs) >= large);
        holder.and_then(|chunk| chunk.iter().find(|loading| loading.abs() >= large))
    };
    if deciding.is_some_and(|&loading| loading < 0.0) {
        transform(loadings, |loading| 0.0 - loading);
        return -1.0;
    }
    1.0
}
