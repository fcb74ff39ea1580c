//! The point at which repeating a map would settle, found in far fewer repeats.
//!
//! This is Anderson acceleration of the first kind (Fang and Saad, 2009): recent steps give a linear
//! model of the map, whose fixed point is the next guess. Left to itself that would as happily find
//! a lesser component, which plain repeats run away from, so directions in which the model repels
//! are followed outwards instead.

use crate::linalg::vector::{dot, update};
use crate::linalg::{
    column_mut, multiply, product, symmetric_eigen, view, view_mut, zeros, Matrix, Update, Whole,
};
use crate::{Context, Error, Result};

/// Steps that the model remembers.
const DEPTH: usize = 12;
/// Vectors as long as the point that a search holds.
pub const VECTORS_HELD: usize = 2 * DEPTH + 8;
/// The distance from the fixed point at which to stop. Points are scaled to a length near one.
const TOLERANCE: f64 = 2e-9;
/// Combinations of unit steps whose squared length is under this are too short to learn from.
const DEPENDENT: f64 = 1e-7;
/// The least contraction that the model may assume in any direction.
const FLATTEST: f64 = 1e-5;
/// The longest leap, beyond the plain step, for which the model is trusted.
const LONGEST: f64 = 0.25;
/// Passes without progress after which plain repeats take over for a while.
const PATIENCE: usize = 40;

pub struct Image {
    pub point: Vec<f64>,
    /// How far rounding alone may have moved it.
    pub noise: f64,
}

/// Returns the fixed point, which is the last that `map` was given, and the passes it took.
/// Steps longer than `leap_below` are taken as they are.
pub fn find(
    context: Context,
    mut point: Vec<f64>,
    most_passes: usize,
    leap_below: f64,
    mut map: impl FnMut(&[f64]) -> Result<Image>,
) -> Result<(Vec<f64>, usize)> {
    let mut model = StepHistory::new(point.len());
    let (mut least, mut stalled, mut plain_until) = (f64::INFINITY, 0, 0);
    let mut passes = 0;
    loop {
        let Image { point: mut residual, noise } = map(&point)?;
        passes += 1;
        context.advance(1)?;
        update(&mut residual, &point, |image, point| image - point);
        let size = length(&residual);
        if size <= noise {
            return Ok((point, passes));
        }
        if !size.is_finite() {
            return Err(Error::NotConverged { residual: size, passes });
        }
        model.learn(&point, &residual);
        let leap = model.leap(context, &residual)?;
        if size.max(length(&leap)) <= TOLERANCE {
            return Ok((point, passes));
        }
        if passes >= most_passes {
            return Err(Error::NotConverged { residual: size, passes });
        }
        (least, stalled) = if size < least || size > leap_below {
            (size.min(least), 0)
        } else {
            (least, stalled + 1)
        };
        if stalled >= PATIENCE && passes >= plain_until {
            (least, stalled, plain_until) = (f64::INFINITY, 0, passes + passes / 2);
        }
        let plain = passes < plain_until || size > leap_below;
        let boost = if plain { 0.0 } else { (LONGEST / length(&leap)).min(1.0) };
        update(&mut point, &residual, |point, step| point + step);
        update(&mut point, &leap, |point, leap| point + boost * leap);
    }
}

fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

/// Recent steps, scaled to length one, and how much each lowered the residual.
struct StepHistory {
    steps: Matrix,
    drops: Matrix,
    learnt: usize,
    last: Option<(Vec<f64>, Vec<f64>)>,
}

impl StepHistory {
    fn new(length: usize) -> Self {
        Self { steps: zeros(length, DEPTH), drops: zeros(length, DEPTH), learnt: 0, last: None }
    }

    fn learn(&mut self, point: &[f64], residual: &[f64]) {
        let Some((mut step, mut drop)) = self.last.replace((point.to_vec(), residual.to_vec()))
        else {
            return;
        };
        update(&mut step, point, |before, now| now - before);
        update(&mut drop, residual, |before, now| before - now);
        let (size, slot) = (length(&step), self.learnt % DEPTH);
        if size > 0.0 {
            update(column_mut(self.steps.whole_mut(), slot), &step, |_, step| step / size);
            update(column_mut(self.drops.whole_mut(), slot), &drop, |_, drop| drop / size);
            self.learnt += 1;
        }
    }

    /// What to add to the plain step to reach the model's fixed point.
    fn leap(&self, context: Context, residual: &[f64]) -> Result<Vec<f64>> {
        let (count, mut leap) = (self.learnt.min(DEPTH), vec![0.0; residual.len()]);
        if count == 0 {
            return Ok(leap);
        }
        let steps = self.steps.whole().subcols(0, count);
        let drops = self.drops.whole().subcols(0, count);
        let basis = self.orthonormal_combinations(&product(context, steps.transpose(), steps));
        let contraction = basis.transpose() * product(context, steps.transpose(), drops) * &basis;
        let target = basis.transpose()
            * product(context, steps.transpose(), view(residual, residual.len(), 1));
        if let Some(solution) = made_attractive(context, contraction)?.lu().solve(&target) {
            let amounts = basis * solution;
            for (how, vectors) in [(Update::Add, steps), (Update::Subtract, drops)] {
                let target = view_mut(&mut leap, residual.len(), 1);
                multiply(context, target, how, vectors, amounts.whole());
            }
        }
        Ok(leap)
    }

    /// Gram-Schmidt on the steps, given their inner products. It starts from the newest, so that of
    /// two steps in the same direction the older, and less true, is left out.
    fn orthonormal_combinations(&self, inner: &Matrix) -> Matrix {
        let (count, mut found) = (inner.nrows(), Vec::<Matrix>::new());
        for age in 0..count {
            let mut combination = zeros(count, 1);
            combination[(self.learnt - 1 - age) % DEPTH] = 1.0;
            for earlier in &found {
                combination -= earlier * earlier.dot(&(inner * &combination));
            }
            let square = combination.dot(&(inner * &combination));
            if square > DEPENDENT {
                found.push(combination / square.sqrt());
            }
        }
        Matrix::from_fn(count, found.len(), |i, j| found[j][i])
    }
}

/// Reflects the eigenvalues of the matrix's symmetric part that are not positive.
fn made_attractive(context: Context, mut contraction: Matrix) -> Result<Matrix> {
    let symmetric = (&contraction + contraction.transpose()) / 2.0;
    let spectrum = symmetric_eigen(context, symmetric.whole())?;
    for (&value, vector) in spectrum.values.iter().zip(spectrum.vectors.column_iter()) {
        contraction.ger(value.abs().max(FLATTEST) - value, &vector, &vector, 1.0);
    }
    Ok(contraction)
}
