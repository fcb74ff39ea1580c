//! Varimax (Kaiser, 1958), by turning one pair of components at a time to its best angle. Unlike a
//! gradient step, that leaves a saddle. Local maxima are met by starting from several rotations.

use crate::linalg::vector::{sum_by, update};
use crate::linalg::{column, fill_random, orthonormalise, product, zeros, Matrix, View, Whole};
use crate::{memory, Context, Result};

const MOST_STARTS: f64 = 40.0;
/// Cells times components, over all the starts: large rotations get fewer of them.
const START_WORK: f64 = 4e6;
const MOST_SWEEPS: usize = 5000;
/// A slope, for each variable, that counts as level.
const LEVEL: f64 = 1e-12;

pub struct Varimax {
    pub rotation: Matrix,
    pub converged: bool,
    criterion: f64,
}

/// The best rotation of `loadings`, whose rows have unit length. The starts are always the same.
/// Without `restarts` it is the best near the loadings as they stand.
pub fn varimax(context: Context, loadings: View, restarts: bool) -> Result<Varimax> {
    let (variables, k) = loadings.shape();
    let starts = (START_WORK / (variables * k * k) as f64).clamp(2.0, MOST_STARTS) as usize;
    let starts = if restarts { starts } else { 1 };
    let held = (variables + k) * k * context.threads() + starts * k * k;
    memory::reserve(context, held as f64)?;
    context.begin("Rotating", starts);
    let found = context.map(0..starts, |context, start| {
        let mut rotation = Matrix::identity(k, k);
        if start > 0 {
            fill_random(rotation.whole_mut(), start as u64);
            orthonormalise(context, zeros(k, 0).whole(), rotation.whole_mut())?;
        }
        let found = climb(context, product(context, loadings, rotation.whole()), rotation)?;
        context.advance(1).map(|()| found)
    })?;
    // Of maxima that are equal but for rounding, the earliest wins.
    let better = |best: Varimax, next: Varimax| match next.criterion - best.criterion {
        gain if gain > 1e-9 * variables as f64 => next,
        _ => best,
    };
    Ok(found.into_iter().reduce(better).expect("there is a start"))
}

fn climb(context: Context, mut loadings: Matrix, mut rotation: Matrix) -> Result<Varimax> {
    let (k, count) = (loadings.ncols(), loadings.nrows() as f64);
    let (mut converged, mut scratch) = (false, Vec::new());
    for _ in 0..MOST_SWEEPS {
        converged = true;
        for (a, b) in (0..k).flat_map(|b| (0..b).map(move |a| (a, b))) {
            context.checkpoint()?;
            let view = loadings.whole();
            if let Some(angle) = best_angle(column(view, a), column(view, b)) {
                turn(&mut loadings, a, b, angle, &mut scratch);
                turn(&mut rotation, a, b, angle, &mut scratch);
                converged = false;
            }
        }
        if converged {
            break;
        }
    }
    let spread = |j: usize| {
        let x = column(loadings.whole(), j);
        sum_by(x, x, |x, _| x * x * x * x) - sum_by(x, x, |x, _| x * x).powi(2) / count
    };
    Ok(Varimax { criterion: (0..k).map(spread).sum(), rotation, converged })
}

/// The criterion of a pair is a sinusoid in four times the angle. `None` if it is at its top.
fn best_angle(x: &[f64], y: &[f64]) -> Option<f64> {
    let count = x.len() as f64;
    let (u, v) = (|x: f64, y: f64| x * x - y * y, |x: f64, y: f64| 2.0 * x * y);
    let (sum_u, sum_v) = (sum_by(x, y, u), sum_by(x, y, v));
    let sine = 2.0 * (sum_by(x, y, |x, y| u(x, y) * v(x, y)) - sum_u * sum_v / count);
    let cosine = sum_by(x, y, |x, y| u(x, y) * u(x, y) - v(x, y) * v(x, y))
        - (sum_u * sum_u - sum_v * sum_v) / count;
    (sine.abs().max(-cosine) > LEVEL * count).then(|| sine.atan2(cosine) / 4.0)
}

fn turn(matrix: &mut Matrix, a: usize, b: usize, angle: f64, old: &mut Vec<f64>) {
    let ((sine, cosine), rows) = (angle.sin_cos(), matrix.nrows());
    let (before, after) = matrix.as_mut_slice().split_at_mut(b * rows);
    let (x, y) = (&mut before[a * rows..][..rows], &mut after[..rows]);
    old.clear();
    old.extend_from_slice(x);
    update(x, y, |x, y| cosine * x + sine * y);
    update(y, old, |y, x| cosine * y - sine * x);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Monitor;

    #[test]
    fn a_simple_structure_is_recovered_from_a_saddle() {
        let half = 0.5_f64.sqrt();
        let saddle = Matrix::from_fn(8, 2, |i, j| if j == 1 && i < 4 { -half } else { half });
        let found = varimax(Context::new(1, &Monitor::default()), saddle.whole(), false).unwrap();
        assert!(found.converged);
        let sizes = (saddle * found.rotation).abs();
        assert!(sizes.iter().all(|&size| size.min((size - 1.0).abs()) < 1e-12));
    }
}
