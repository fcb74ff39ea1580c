//! The score and residual distances of rows from a fit, as standard normal deviates.
//!
//! A retained row has pulled the fit towards itself, so it is judged as if it had been left out.
//! Otherwise, with few rows or many columns, no other row could ever join.

use super::ties::Step;
use super::univariate::{median, Distribution, Location};
use super::CUTOFF;
use crate::fit::{add_to_t2, Pca};
use crate::linalg::vector::update;
use crate::linalg::{column, Whole};

/// Deviations under this share of the total may be rounding error.
const ROUNDING: f64 = 1e-11;

/// The distribution of the cube root of clean rows' residual sums of squares, which is near normal
/// (Wilson and Hilferty, 1931).
#[derive(Clone, Copy)]
pub struct ResidualRoots {
    pub retained: Distribution,
    pub new: Distribution,
}

/// The factor by which a `cutoff` on `k` score distances shrinks the variances of normal data.
pub fn consistency(k: usize, cutoff: f64) -> f64 {
    let (shape, spread) = (k as f64 / 2.0, 2.0 / (9.0 * k as f64));
    let limit = shape * (1.0 - spread + cutoff * spread.sqrt()).powi(3);
    // The ratio of two incomplete gamma functions, from the series that they share.
    let terms = (1..).scan(1.0, |term, n| {
        *term *= limit / (shape + f64::from(n));
        (*term > 1e-12).then_some(*term)
    });
    1.0 + 1.0 / terms.sum::<f64>()
}

pub struct RetainedFit<'a> {
    pca: &'a Pca,
    retained: &'a [f64],
    count: f64,
    /// One if the centre was estimated.
    centred: f64,
    /// How much larger a new row's residual is, because it had no part in the scales.
    unscaled: f64,
    rounding: f64,
}

impl<'a> RetainedFit<'a> {
    pub fn new(pca: &'a Pca, retained: &'a [f64], scaling_power: f64) -> Self {
        let (standardisation, count) = (&pca.summary.standardisation, retained.iter().sum::<f64>());
        let offsets = standardisation.center.iter().zip(&standardisation.scale);
        let offset = offsets.fold(0.0_f64, |total, (center, scale)| total.hypot(center / scale));
        Self {
            pca,
            retained,
            count,
            centred: f64::from(standardisation.on_means),
            unscaled: ((count - 1.0) / (count - 3.0)).powf(scaling_power),
            rounding: (ROUNDING * standardisation.total_sd + f64::EPSILON * offset).max(1e-300),
        }
    }

    /// Adds one component's part to each row's T2.
    fn add_component(&self, t2: &mut [f64], j: usize) {
        let sdev = self.pca.summary.sdev[j].max(self.rounding);
        add_to_t2(t2, column(self.pca.scores.whole(), j), sdev);
    }

    /// One minus the leverage of a retained row.
    fn slack(&self, t2: f64) -> f64 {
        (1.0 - self.centred / self.count - t2 / (self.count - 1.0)).max(f64::EPSILON)
    }

    /// The residual that a retained row would have had as a new one.
    fn left_out(&self, residual: f64, t2: f64) -> f64 {
        residual * self.unscaled / self.slack(t2).powi(2)
    }

    fn members(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.retained.len()).filter(|&row| self.retained[row] > 0.0)
    }

    /// A row's T2 and residual sum of squares, with one cell moved back by a step.
    fn without_step(&self, row: usize, Step { column, value, size }: Step) -> (f64, f64) {
        let Pca { summary, loadings, scores, residuals } = self.pca;
        let (center, scale) = (&summary.standardisation.center, &summary.standardisation.scale);
        let step = size / scale[column];
        let mut residual = (value - center[column]) / scale[column];
        let (mut t2, mut unexplained) = (0.0, 1.0);
        for (j, &loading) in loadings.row(column).iter().enumerate() {
            let score = scores[(row, j)];
            t2 += ((score - step * loading) / summary.sdev[j].max(self.rounding)).powi(2);
            residual -= score * loading;
            unexplained -= loading * loading;
        }
        let change = step * (step * unexplained - 2.0 * residual);
        (t2, ((1.0 - ROUNDING) * residuals[row] + change).max(0.0))
    }

    /// The larger of each `counted` row's two deviates, with or without its step, whichever is less.
    /// The variances are too small by `consistency`; if that is not known, the median tells.
    pub fn deviates(
        &self,
        counted: &[usize],
        steps: &[Option<Step>],
        consistency: Option<f64>,
    ) -> Vec<f64> {
        let (k, count) = (self.pca.scores.ncols() as f64, self.count);
        let (residuals, mut t2) = (&self.pca.residuals, vec![0.0; self.retained.len()]);
        (0..self.pca.scores.ncols()).for_each(|j| self.add_component(&mut t2, j));
        let free = count - self.centred - k;
        let (a, b) = (2.0 / (9.0 * k), 2.0 / (9.0 * free));
        let middle = || {
            let roots = counted.iter().map(|&row| self.score_root(row, t2[row]));
            median(&mut roots.collect::<Vec<_>>()) * (1.0 - b) / (1.0 - a)
        };
        let excess = consistency.map_or_else(middle, f64::cbrt).max(1.0);
        let place = |row: usize, (t2, residual): (f64, f64)| {
            [t2, residual, self.residual_root(row, t2, residual)]
        };
        let both = |row: usize| {
            let own = place(row, (t2[row], residuals[row]));
            (own, steps[row].map(|step| place(row, self.without_step(row, step))))
        };
        let places: Vec<_> = (0..t2.len()).map(both).collect();
        let roots = self.members().map(|row| {
            let ([.., root], moved) = places[row];
            (root, moved.map_or(root, |[.., moved]| moved.min(root)))
        });
        let Location { center, spread } = Location::reweighted(&roots.collect::<Vec<_>>());
        // Student's t to first order, since the centre and spread are estimates.
        let spread = spread * (1.0 + (CUTOFF * CUTOFF + 3.0) / (4.0 * (count - 1.0)));
        let deviate = |row: usize, [t2, residual, root]: [f64; 3]| {
            // Paulson's (1942) approximation, with its usual correction for few degrees of freedom.
            let ratio = self.score_root(row, t2) / excess;
            let plain = ((1.0 - b) * ratio - (1.0 - a)) / (b * ratio * ratio + a).sqrt();
            let of_scores = plain * (1.0 + 0.08 * plain.powi(4) / free.powi(3));
            match residual.sqrt() > self.rounding {
                true => of_scores.max((root - center) / spread),
                false => of_scores,
            }
        };
        let mut deviates = vec![0.0; t2.len()];
        for &row in counted {
            let (own, moved) = (deviate(row, places[row].0), places[row].1);
            deviates[row] = moved.map_or(own, |moved| own.min(deviate(row, moved)));
        }
        deviates
    }

    /// The cube root of a row's T2 as an F ratio.
    fn score_root(&self, row: usize, t2: f64) -> f64 {
        let (k, count) = (self.pca.scores.ncols() as f64, self.count);
        let divisor =
            if self.retained[row] > 0.0 { self.slack(t2) } else { 1.0 + self.centred / count };
        (t2 * (count - self.centred - k) / (k * (count - 1.0) * divisor)).min(1e300).cbrt()
    }

    /// The cube root of the residual sum of squares that a row would have as a typical new one.
    fn residual_root(&self, row: usize, t2: f64, residual: f64) -> f64 {
        let usual = 1.0 + (self.centred + self.pca.scores.ncols() as f64) / self.count;
        let (residual, growth) = if self.retained[row] > 0.0 {
            (self.left_out(residual, t2), 1.0 / self.slack(t2))
        } else {
            (residual, 1.0 + (self.centred + t2) / self.count)
        };
        // Errors in the loadings add to the residual of a row that is far out along them.
        (residual / (growth / usual).max(1.0)).cbrt()
    }

    /// For one, two and so on components.
    pub fn residual_roots(&self) -> Vec<ResidualRoots> {
        let (scores, mut t2) = (self.pca.scores.whole(), vec![0.0; self.retained.len()]);
        let k = scores.ncols();
        let locate_roots = |roots: Vec<f64>| Distribution::of(&roots);
        // Summed from the last component backwards, so that nothing is subtracted.
        let mut residuals = vec![self.pca.residuals.clone()];
        for j in (1..k).rev() {
            let mut more = residuals[k - 1 - j].clone();
            update(&mut more, column(scores, j), |sum, score| sum + score * score);
            residuals.push(more);
        }
        let locate = |(j, residuals): (usize, &Vec<f64>)| {
            self.add_component(&mut t2, j);
            let left_out = |row: usize| self.left_out(residuals[row], t2[row]).cbrt();
            ResidualRoots {
                retained: locate_roots(self.members().map(|row| residuals[row].cbrt()).collect()),
                new: locate_roots(self.members().map(left_out).collect()),
            }
        };
        residuals.iter().rev().enumerate().map(locate).collect()
    }
}
