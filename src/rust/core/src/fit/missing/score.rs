//! Scores and residuals of rows, from their observed cells.
//!
//! A row's scores are those that it has once each gap holds its conditional mean, under a normal
//! model of the components and noise. For a row `z` with loadings `V` on its observed cells, they
//! follow from `b = V'z` and `G = V'V`.

use std::ops::Range;

use super::panel::{add_products, panel_rows, thread_ranges, Panel};
use super::systems::{packed, pairs, panel_height, Coefficients, Systems};
use crate::context::{chunks, split_slice};
use crate::data::{project, Standardised, CANCELLATION};
use crate::linalg::vector::{dot, update};
use crate::linalg::{
    cholesky, column, column_mut, product, split_rows, zeros, Matrix, Reborrow, ReborrowMut, View,
    ViewMut, Whole,
};
use crate::{memory, Context, Error, Result};

/// Smaller standard deviations than this share of the first are taken to be that large.
const SMALLEST_SDEV: f64 = 1e-10;
/// With more components, `G` costs too much for every row, and each is solved from its gaps.
const MOST_IN_PANELS: usize = 32;

#[derive(Clone, Copy)]
pub enum Rule<'a> {
    /// The share of each component's variance that is noise, which must be positive.
    Noisy { noise_shares: &'a [f64] },
    /// For a fit with a component for every column: their standard deviations.
    Saturated { sdev: &'a [f64] },
}

/// One entry, or row, for each row of the data. Every cell is written.
pub struct RowOutputs<'a> {
    /// On some leading components. They are NaN for a row with no observed cell.
    pub scores: ViewMut<'a>,
    /// The sum of squares of the observed cells off those components. With a column for each, it
    /// is off one, two and so on.
    pub residuals: ViewMut<'a>,
    pub observed: &'a mut [f64],
}

/// Scores unweighted rows by a `rule` for all of the `loadings`.
pub fn score_rows(
    context: Context,
    data: Standardised,
    loadings: View,
    rule: Rule,
    outputs: RowOutputs,
) -> Result<()> {
    let RowOutputs { mut scores, mut residuals, observed } = outputs;
    let ((columns, k), kept) = (loadings.shape(), scores.ncols());
    memory::reserve(context, (context.threads() * (3 * columns + 2 * k)) as f64 * k as f64)?;
    let projected = residuals.ncols() == 1;
    if projected {
        let residuals = column_mut(residuals.rb_mut(), 0);
        project(context, data, loadings.subcols(0, kept), scores.rb_mut(), Some(residuals))?;
        observed.fill(columns as f64);
    }
    context.begin("Scoring the incomplete rows", data.rows());
    let ranges = thread_ranges(context, data.rows(), columns);
    let parts = split_rows(scores, &ranges).into_iter().zip(split_rows(residuals, &ranges));
    let parts = parts.zip(split_slice(observed, &ranges)).zip(ranges);
    context.map(parts, |context, (((mut scores, mut residuals), observed), range)| {
        let order = if matches!(rule, Rule::Noisy { .. }) && k <= MOST_IN_PANELS { k } else { 0 };
        let height = panel_height(range.len().min(panel_rows(data.sample.table)), order);
        let mut scorer = GapScorer {
            context,
            data,
            loadings,
            panel: Panel::default(),
            systems: Systems::new(height, order),
        };
        for rows in chunks(range.clone(), height) {
            let (first, count) = (rows.start - range.start, rows.len());
            let mut scores = scores.rb_mut().subrows_mut(first, count);
            if !projected || column(scores.rb(), 0).iter().any(|score| score.is_nan()) {
                let (found, left) = scorer.score(rows, rule, kept, residuals.ncols())?;
                let counts = &column(scorer.systems.entries.whole(), packed(order, 0))[..count];
                observed[first..first + count].copy_from_slice(counts);
                for (i, &cells) in counts.iter().enumerate() {
                    if !projected || cells < columns as f64 {
                        let placed = |value: f64| if cells > 0.0 { value } else { f64::NAN };
                        (0..kept).for_each(|h| scores[(i, h)] = placed(found[(i, h)]));
                        (0..left.ncols())
                            .for_each(|h| residuals[(first + i, h)] = placed(left[(i, h)]));
                    }
                }
            }
            context.advance(count)?;
        }
        Ok(())
    })?;
    Ok(())
}

struct GapScorer<'a> {
    context: Context<'a>,
    data: Standardised<'a>,
    loadings: View<'a>,
    panel: Panel,
    /// Of order zero if each row is solved from its gaps. The spare entry counts observed cells.
    systems: Systems,
}

impl GapScorer<'_> {
    /// All the scores, and `width` columns of what the first `kept` of them leave.
    fn score(
        &mut self,
        rows: Range<usize>,
        rule: Rule,
        kept: usize,
        width: usize,
    ) -> Result<(Matrix, Matrix)> {
        let (context, data, loadings) = (self.context, self.data, self.loadings);
        let (count, k, order) = (rows.len(), loadings.ncols(), self.systems.targets.ncols());
        let (mut scores, mut left) = (zeros(count, k), zeros(count, width));
        let (mut squares, mut pairs) = (vec![0.0; count], pairs(order));
        pairs.push((k, k));
        self.panel.open(data, rows);
        let masked = (loadings, &pairs[..], self.systems.entries.whole_mut().subrows_mut(0, count));
        self.panel.times(
            context,
            data,
            (loadings, scores.whole_mut()),
            masked,
            Some(&mut squares),
        )?;
        let accurate = match rule {
            Rule::Noisy { noise_shares } if order > 0 => {
                self.solve_together(noise_shares, &mut scores)?;
                self.subtract(scores.whole().subcols(0, kept), &squares, &mut left)
            }
            _ => self.solve_apart(rule, &mut scores).map(|()| false)?,
        };
        if !accurate {
            let model = (scores.whole().subcols(0, kept), loadings.subcols(0, kept));
            self.panel.squares_left(context, data, model, left.whole_mut())?;
        }
        Ok((scores, left))
    }

    /// Turns `b` into the scores. With `N` for the noise shares and `S` for the root of `I - N`,
    /// the signal is `u = S (N + S G S)^-1 S b`, and the scores are `b + (I - G) u`.
    fn solve_together(&mut self, noise_shares: &[f64], scores: &mut Matrix) -> Result<()> {
        let (systems, (count, k)) = (&mut self.systems, scores.shape());
        let roots: Vec<f64> = noise_shares.iter().map(|share| (1.0 - share).sqrt()).collect();
        systems.targets.whole_mut().subrows_mut(0, count).copy_from(scores.whole());
        systems.solve(self.context, count, (&roots, noise_shares), Coefficients::Keep)?;
        for h in 0..k {
            let target = column_mut(scores.whole_mut(), h);
            let solved = |l: usize| &column(systems.solutions.whole(), l)[..count];
            update(target, solved(h), |b, y| b + roots[h] * y);
            for (l, root) in roots.iter().enumerate() {
                let entries = column(systems.entries.whole(), packed(h.max(l), h.min(l)));
                add_products(target, -root, entries, solved(l));
            }
        }
        Ok(())
    }

    /// Writes `z'z - 2 t'b + t'Gt` for the scores `t`. False if that cost any row its accuracy.
    fn subtract(&self, scores: View, squares: &[f64], left: &mut Matrix) -> bool {
        let Systems { entries, targets, .. } = &self.systems;
        let (mut sums, mut slope) = (squares.to_vec(), squares.to_vec());
        for h in 0..scores.ncols() {
            update(&mut slope, &column(targets.whole(), h)[..sums.len()], |_, b| -2.0 * b);
            for l in 0..=h {
                let entries = column(entries.whole(), packed(h, l));
                add_products(&mut slope, if l < h { 2.0 } else { 1.0 }, entries, column(scores, l));
            }
            add_products(&mut sums, 1.0, &slope, column(scores, h));
            let place = h.min(left.ncols() - 1);
            column_mut(left.whole_mut(), place).copy_from_slice(&sums);
        }
        !sums.iter().zip(squares).any(|(left, total)| *left < CANCELLATION * total)
    }

    fn solve_apart(&mut self, rule: Rule, scores: &mut Matrix) -> Result<()> {
        let mut gaps = vec![Vec::new(); scores.nrows()];
        self.panel.sweep(self.context, self.data, |tile| {
            for (j, at) in tile.columns.enumerate() {
                let cells = column(tile.mask, j).iter().zip(&mut gaps);
                cells.filter(|(&mask, _)| mask == 0.0).for_each(|(_, gaps)| gaps.push(at as u32));
            }
        })?;
        for (row, gaps) in gaps.iter().enumerate().filter(|(_, gaps)| !gaps.is_empty()) {
            self.context.checkpoint()?;
            let at_gap = |h: usize, j: usize| self.loadings[(gaps[j] as usize, h)];
            let lacking = Matrix::from_fn(scores.ncols(), gaps.len(), at_gap);
            let known = Matrix::from_fn(scores.ncols(), 1, |h, _| scores[(row, h)]);
            let found = match rule {
                Rule::Noisy { noise_shares } => {
                    with_noise(self.context, noise_shares, lacking, known)
                }
                Rule::Saturated { sdev } => without_noise(self.context, sdev, lacking, known),
            };
            scores.row_mut(row).copy_from_slice(found?.as_slice());
        }
        Ok(())
    }
}

/// The scores of one row, from its `b` and a column of loadings `L` for each gap. With `A = S L`,
/// the gaps hold `(I - A'A)^-1 A'S b`, which is also `A'(I - AA')^-1 S b`.
fn with_noise(context: Context, shares: &[f64], lacking: Matrix, b: Matrix) -> Result<Matrix> {
    let roots: Vec<f64> = shares.iter().map(|share| (1.0 - share.max(1e-11)).sqrt()).collect();
    let shrunk = |m: &Matrix| Matrix::from_fn(m.nrows(), m.ncols(), |h, j| m[(h, j)] * roots[h]);
    let solve = |factor: View, mut target: Matrix| {
        let mut system = -product(context, factor.transpose(), factor);
        (0..system.nrows()).for_each(|i| system[(i, i)] += 1.0);
        context.checkpoint()?;
        let lower = cholesky(context, system.whole()).ok_or(Error::DecompositionFailed)?;
        lower.solve_lower_triangular_unchecked_mut(&mut target);
        lower.tr_solve_lower_triangular_unchecked_mut(&mut target);
        Ok::<_, Error>(target)
    };
    let a = shrunk(&lacking);
    let filled = if a.ncols() < a.nrows() {
        solve(a.whole(), a.tr_mul(&shrunk(&b)))?
    } else {
        a.tr_mul(&solve(a.whole().transpose(), shrunk(&b))?)
    };
    Ok(b + product(context, lacking.whole(), filled.whole()))
}

/// The conditional means are the values in the gaps that give the row its least Mahalanobis
/// distance. So its standardised scores are what is left of them after the gaps' own.
fn without_noise(context: Context, sdev: &[f64], lacking: Matrix, b: Matrix) -> Result<Matrix> {
    let relative: Vec<f64> = sdev.iter().map(|s| (s / sdev[0]).max(SMALLEST_SDEV)).collect();
    let (k, gaps) = lacking.shape();
    let entry = |h: usize, j: usize| if j < gaps { lacking[(h, j)] } else { b[h] } / relative[h];
    let mut vectors = Matrix::from_fn(k, gaps + 1, entry);
    // Modified Gram-Schmidt, which is stable for the residual that it leaves in the last.
    for j in 0..gaps {
        context.checkpoint()?;
        let (pivot, later) = vectors.as_mut_slice()[j * k..].split_at_mut(k);
        let square = dot(pivot, pivot);
        for vector in later.chunks_mut(k) {
            let amount = dot(vector, pivot) / square;
            update(vector, pivot, |entry, pivot| entry - amount * pivot);
        }
    }
    Ok(Matrix::from_fn(k, 1, |h, _| vectors[(h, gaps)] * relative[h]))
}
