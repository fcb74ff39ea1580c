//! Implicit QR iteration for a small symmetric tridiagonal matrix (Golub and Van Loan, section 8.3).

use crate::linalg::{column_mut, ReborrowMut, ViewMut};
use crate::{Error, Result};

/// An entry this far below the norm of the whole matrix, which is near one, changes nothing. Without
/// such a floor, graded matrices stall on underflow.
const NEGLIGIBLE: f64 = 1e-30;

/// Replaces `diagonal` by the eigenvalues, and writes their vectors to the zeroed `vectors`.
pub fn solve(diagonal: &mut [f64], below: &[f64], mut vectors: ViewMut) -> Result<()> {
    let size = diagonal.iter().chain(below).fold(0.0, |size, value| value.abs().max(size));
    let floor = (f64::EPSILON * size / 16.0).max(NEGLIGIBLE);
    let mut below = below.to_vec();
    vectors.rb_mut().diagonal_mut().fill(1.0);
    for _ in 0..60 * diagonal.len() {
        let couples = |i: usize| {
            below[i].abs()
                > floor.max(f64::EPSILON / 4.0 * (diagonal[i].abs() + diagonal[i + 1].abs()))
        };
        let Some(last) = (0..below.len()).rfind(|&i| couples(i)) else {
            return Ok(());
        };
        let first = (0..last).rfind(|&i| !couples(i)).map_or(0, |split| split + 1);
        below[last + 1..].fill(0.0);
        let block = vectors.rb_mut().subcols_mut(first, last + 2 - first);
        step(&mut diagonal[first..last + 2], &mut below[first..=last], block);
    }
    Err(Error::DecompositionFailed)
}

/// Chases one bulge down an unreduced block, with Wilkinson's shift.
fn step(diagonal: &mut [f64], below: &mut [f64], mut vectors: ViewMut) {
    let last = below.len() - 1;
    let (half_gap, square) =
        ((diagonal[last] - diagonal[last + 1]) / 2.0, below[last] * below[last]);
    let shift = diagonal[last + 1]
        - square / (half_gap + (half_gap * half_gap + square).sqrt().copysign(half_gap));
    let (mut head, mut bulge) = (diagonal[0] - shift, below[0]);
    for k in 0..=last {
        let length = head.hypot(bulge);
        let (cos, sin) = if length > 0.0 { (head / length, bulge / length) } else { (1.0, 0.0) };
        if k > 0 {
            below[k - 1] = length;
        }
        let turned = (diagonal[k + 1] - diagonal[k]) * sin + 2.0 * cos * below[k];
        diagonal[k] += sin * turned;
        diagonal[k + 1] -= sin * turned;
        below[k] = cos * turned - below[k];
        if k < last {
            (head, bulge) = (below[k], sin * below[k + 1]);
            below[k + 1] *= cos;
        }
        rotate(vectors.rb_mut(), (k, k + 1), cos, sin);
    }
}

/// Replaces two columns `a` and `b` by `cos a + sin b` and `cos b - sin a`.
pub fn rotate(vectors: ViewMut, (a, b): (usize, usize), cos: f64, sin: f64) {
    let (a, b) = vectors.two_cols_mut(a, b);
    for (a, b) in column_mut(a.as_mat_mut(), 0).iter_mut().zip(column_mut(b.as_mat_mut(), 0)) {
        (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a);
    }
}
