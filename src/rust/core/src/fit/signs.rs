//! The one rule for the sign of a component.

use crate::linalg::vector::{largest_by, transform};
use crate::linalg::{map_columns, ViewMut};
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
    map_columns(context, loadings, |_, loadings| {
        let sign = sign_of(loadings, rule);
        if sign < 0.0 {
            transform(loadings, |loading| 0.0 - loading);
        }
        sign
    })
}

/// The factor, one or minus one, that makes a component obey the rule.
pub fn sign_of(loadings: &[f64], rule: SignRule) -> f64 {
    let deciding = if rule == SignRule::First && loadings[0] != 0.0 {
        Some(&loadings[0])
    } else {
        let large = (1.0 - TIE) * largest_by(loadings, f64::abs);
        let holder = loadings.chunks(512).find(|chunk| largest_by(chunk, f64::abs) >= large);
        holder.and_then(|chunk| chunk.iter().find(|loading| loading.abs() >= large))
    };
    if deciding.is_some_and(|&loading| loading < 0.0) {
        -1.0
    } else {
        1.0
    }
}
