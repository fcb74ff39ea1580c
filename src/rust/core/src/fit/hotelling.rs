//! Hotelling's T2: a row's squared distance along the components, in standard deviations.

use crate::linalg::vector::update;

/// Adds the part of one component, which has these `scores`, to each row's T2.
#[inline]
pub fn add_to_t2(t2: &mut [f64], scores: &[f64], sdev: f64) {
    let inverse = 1.0 / sdev;
    update(t2, scores, move |sum, score| sum + (score * inverse).powi(2));
}
