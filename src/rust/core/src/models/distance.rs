//! Distances between all pairs of rows, summed from the differences themselves. The usual shortcut
//! through inner products loses the distance between rows that are nearly the same.

use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::{ModelError, ModelResult};
use crate::context::{chunks, split_slice};
use crate::data::Standardised;
use crate::linalg::vector::{unit_for, update};
use crate::{Context, Result};

/// Rows in a panel: three vectors at the widest.
const PANEL: usize = 24;
/// Rows that are compared with a panel at a time.
const STRIP: usize = 4;
/// Columns that are packed at a time, so that two panels stay in cache and wide data is not copied.
const DEPTH: usize = 256;

type PanelColumn = [f64; PANEL];

#[derive(Clone, Copy, PartialEq)]
pub enum Distance {
    Euclidean,
    SquaredEuclidean,
    Manhattan,
    /// One minus the correlation of two rows.
    Correlation,
}

/// The numbers held while the distances of that many rows are computed.
pub fn doubles_needed(rows: usize, columns: usize) -> f64 {
    rows as f64 * (rows as f64 / 2.0 + (columns.min(DEPTH) + 16) as f64)
}

/// Where a row's distances to the later ones start, in the upper triangle.
pub fn row_start(row: usize, rows: usize) -> usize {
    row * (2 * rows - row - 1) / 2
}

/// Fills `target` with the upper triangle of the distances between the rows in that `order`, each
/// with its square root taken `roots` times. Squared and correlation distances are sums of squares.
pub fn fill(
    context: Context,
    data: Standardised,
    order: &[usize],
    distance: Distance,
    roots: usize,
    target: &mut [f64],
) -> ModelResult<()> {
    let (rows, columns) = (data.rows(), data.columns());
    let profiles = (distance == Distance::Correlation).then(|| Profiles::of(context, data));
    let profiles = profiles.transpose()?;
    let panels = rows.div_ceil(PANEL);
    context.begin("Measuring distances", target.len() * columns.div_ceil(DEPTH));
    let before = |row: usize| row_start(row, rows);
    let shares: Vec<Range<usize>> =
        chunks(0..rows, PANEL).map(|rows| before(rows.start)..before(rows.end)).collect();
    let (mut packed, mut values) = (Vec::new(), vec![0.0; rows]);
    for slab in chunks(0..columns, DEPTH) {
        packed.resize(panels * slab.len(), [0.0; PANEL]);
        let mut factors = vec![1.0; slab.len()];
        for (j, column) in slab.clone().enumerate() {
            if let Some(profiles) = &profiles {
                profiles.read(data, column, &mut values);
            } else {
                // Scaling the differences, not the values, keeps small ones exact.
                data.sample.table.read_into(column, 0, &mut values, |value| value);
                factors[j] = data.transforms[column].factor;
            }
            for (panel, part) in order.chunks(PANEL).enumerate() {
                let line = &mut packed[panel * slab.len() + j];
                line.iter_mut().zip(part).for_each(|(cell, &row)| *cell = values[row]);
            }
        }
        context.map(split_slice(target, &shares).into_iter().enumerate(), |context, share| {
            let (panel, target) = share;
            context.advance(target.len())?;
            crate::linalg::arch().dispatch(PanelJob {
                packed: &packed[panel * slab.len()..],
                factors: &factors,
                rows: rows - panel * PANEL,
                absolute: distance == Distance::Manhattan,
                resumes: slab.start > 0,
                roots: if slab.end == columns { roots } else { 0 },
                target,
            });
            Ok::<_, crate::Error>(())
        })?;
    }
    Ok(())
}

/// What centres each row and gives it unit length. Half the squared distance between two such rows
/// is one minus their correlation.
struct Profiles {
    means: Vec<f64>,
    factors: Vec<f64>,
}

impl Profiles {
    fn of(context: Context, data: Standardised) -> ModelResult<Self> {
        let (rows, count) = (data.rows(), data.columns() as f64);
        let fold = |step: &dyn Fn(usize, f64, f64) -> f64| -> Result<Vec<f64>> {
            let (mut totals, mut values) = (vec![0.0; rows], vec![0.0; rows]);
            for column in 0..data.columns() {
                context.checkpoint()?;
                data.read_column(column, 0, &mut values);
                (0..rows).for_each(|row| totals[row] = step(row, totals[row], values[row]));
            }
            Ok(totals)
        };
        let rough = fold(&|_, sum, value| sum + value / count)?;
        let mut means = fold(&|row, sum, value| sum + (value - rough[row]) / count)?;
        update(&mut means, &rough, |correction, rough| rough + correction);
        let sizes = fold(&|row, most, value| most.max((value - means[row]).abs()))?;
        let is_constant = |&row: &usize| sizes[row] <= 4.0 * f64::EPSILON * means[row].abs();
        if let Some(row) = (0..rows).find(is_constant) {
            return Err(ModelError::ConstantRow { row });
        }
        let mut factors: Vec<f64> = sizes.into_iter().map(unit_for).collect();
        let squares = fold(&|row, sum, value| sum + ((value - means[row]) * factors[row]).powi(2))?;
        update(&mut factors, &squares, |unit, square| unit / square.sqrt());
        Ok(Self { means, factors })
    }

    fn read(&self, data: Standardised, column: usize, target: &mut [f64]) {
        data.read_column(column, 0, target);
        update(target, &self.means, |value, mean| value - mean);
        update(target, &self.factors, |value, factor| value * factor);
    }
}

/// The distances from the first panel of `packed` to all of its `rows`.
struct PanelJob<'a> {
    packed: &'a [PanelColumn],
    factors: &'a [f64],
    rows: usize,
    absolute: bool,
    /// Whether `target` holds the sums of earlier columns.
    resumes: bool,
    roots: usize,
    target: &'a mut [f64],
}

impl WithSimd for PanelJob<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (depth, rows) = (self.factors.len(), self.rows);
        let own = &self.packed[..depth];
        for (panel, other) in self.packed.chunks_exact(depth).enumerate() {
            let first = panel * PANEL;
            // The part of a row's line that lies above the diagonal, and its place in the target.
            let place = |row: usize| {
                let (start, end) = (first.max(row + 1), rows.min(first + PANEL));
                (start < end).then(|| {
                    let at = row_start(row, rows) + start - row - 1;
                    (start - first..end - first, at..at + end - start)
                })
            };
            for strip in (0..PANEL.min(rows)).step_by(STRIP) {
                let mut sums = [[0.0; PANEL]; STRIP];
                for (i, sums) in sums.iter_mut().enumerate().filter(|_| self.resumes) {
                    if let Some((part, cells)) = place(strip + i) {
                        sums[part].copy_from_slice(&self.target[cells]);
                    }
                }
                let (lines, sums) = ((own, strip, other, self.factors), &mut sums);
                // The sums of three vectors would not stay in 16 registers.
                match (self.absolute, S::REGISTER_COUNT > 16) {
                    (true, true) => add_terms::<S, true, 3>(simd, lines, sums),
                    (true, false) => add_terms::<S, true, 2>(simd, lines, sums),
                    (false, true) => add_terms::<S, false, 3>(simd, lines, sums),
                    (false, false) => add_terms::<S, false, 2>(simd, lines, sums),
                }
                for _ in 0..self.roots {
                    sums.as_flattened_mut().iter_mut().for_each(|sum| *sum = sum.sqrt());
                }
                for (i, sums) in sums.iter().enumerate() {
                    match place(strip + i) {
                        Some((part, cells)) if part.len() == PANEL => {
                            self.target[cells.start..][..PANEL].copy_from_slice(sums)
                        }
                        Some((part, cells)) => self.target[cells].copy_from_slice(&sums[part]),
                        None => {}
                    }
                }
            }
        }
    }
}

/// Adds column by column and without fused operations, so the sums have the bits of a plain loop.
#[inline(always)]
fn add_terms<S: Simd, const ABSOLUTE: bool, const VECTORS: usize>(
    simd: S,
    (own, strip, other, factors): (&[PanelColumn], usize, &[PanelColumn], &[f64]),
    sums: &mut [PanelColumn; STRIP],
) {
    for group in (0..PANEL / S::F64_LANES).step_by(VECTORS) {
        let vectors = |line: &PanelColumn| -> [S::f64s; VECTORS] {
            std::array::from_fn(|i| S::as_simd_f64s(line).0[group + i])
        };
        let mut totals =
            [vectors(&sums[0]), vectors(&sums[1]), vectors(&sums[2]), vectors(&sums[3])];
        for ((own, other), &factor) in own.iter().zip(other).zip(factors) {
            let (other, factor) = (vectors(other), simd.splat_f64s(factor));
            for (totals, &value) in totals.iter_mut().zip(&own[strip..strip + STRIP]) {
                let value = simd.splat_f64s(value);
                for (total, other) in totals.iter_mut().zip(other) {
                    let gap = simd.mul_f64s(simd.sub_f64s(other, value), factor);
                    let term = if ABSOLUTE { simd.abs_f64s(gap) } else { simd.mul_f64s(gap, gap) };
                    *total = simd.add_f64s(*total, term);
                }
            }
        }
        for (line, totals) in sums.iter_mut().zip(totals) {
            S::as_mut_simd_f64s(line).0[group..group + VECTORS].copy_from_slice(&totals);
        }
    }
}
