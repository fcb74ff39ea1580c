//! The score and residual distances of rows from a fit, as standard normal deviates.
//!
//! A retained row has pulled the fit towards itself, so it is judged as if it had been left out.
//! Otherwise, with few rows or many columns, no other row could ever join.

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

    /// The larger of each row's two deviates. The variances are too small by `consistency`; if that
    /// is not known, the median of the `counted` rows tells.
    pub fn deviates(&self, counted: &[usize], consistency: Option<f64>) -> Vec<f64> {
        let mut t2 = vec![0.0; self.retained.len()];
        (0..self.pca.scores.ncols()).for_each(|j| self.add_component(&mut t2, j));
        let mut deviates = self.score_deviates(&t2, counted, consistency);
        let residuals = &self.pca.residuals;
        let usual = 1.0 + (self.centred + self.pca.scores.ncols() as f64) / self.count;
        let root = |row: usize| {
            let (residual, growth) = if self.retained[row] > 0.0 {
                (self.left_out(residuals[row], t2[row]), 1.0 / self.slack(t2[row]))
            } else {
                (residuals[row], 1.0 + (self.centred + t2[row]) / self.count)
            };
            // Errors in the loadings add to the residual of a row that is far out along them.
            (residual / (growth / usual).max(1.0)).cbrt()
        };
        let roots: Vec<f64> = (0..t2.len()).map(root).collect();
        let Location { center, spread } =
            Location::reweighted(&self.members().map(|row| roots[row]).collect::<Vec<_>>());
        // Student's t to first order, since the centre and spread are estimates.
        let spread = spread * (1.0 + (CUTOFF * CUTOFF + 3.0) / (4.0 * (self.count - 1.0)));
        for &row in counted.iter().filter(|&&row| residuals[row].sqrt() > self.rounding) {
            deviates[row] = deviates[row].max((roots[row] - center) / spread);
        }
        deviates
    }

    fn score_deviates(&self, t2: &[f64], counted: &[usize], consistency: Option<f64>) -> Vec<f64> {
        let (k, count) = (self.pca.scores.ncols() as f64, self.count);
        let free = count - self.centred - k;
        // Each row's T2 as an F ratio on `k` and `free` degrees of freedom.
        let root_of_ratio = |(&t2, &retained): (&f64, &f64)| {
            let divisor = if retained > 0.0 { self.slack(t2) } else { 1.0 + self.centred / count };
            (t2 * free / (k * (count - 1.0) * divisor)).min(1e300).cbrt()
        };
        let mut roots: Vec<f64> = t2.iter().zip(self.retained).map(root_of_ratio).collect();
        let (a, b) = (2.0 / (9.0 * k), 2.0 / (9.0 * free));
        let excess = consistency.map_or_else(
            || {
                median(&mut counted.iter().map(|&row| roots[row]).collect::<Vec<_>>()) * (1.0 - b)
                    / (1.0 - a)
            },
            f64::cbrt,
        );
        // Paulson's (1942) approximation, with its usual correction for few degrees of freedom.
        for root in &mut roots {
            let ratio = *root / excess.max(1.0);
            let deviate = ((1.0 - b) * ratio - (1.0 - a)) / (b * ratio * ratio + a).sqrt();
            *root = deviate * (1.0 + 0.08 * deviate.powi(4) / free.powi(3));
        }
        roots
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
