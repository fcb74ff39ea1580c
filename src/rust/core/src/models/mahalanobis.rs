//! Squared distances of rows from class means, whitened and summed while they are in registers.

use pulp::{Simd, WithSimd};

use crate::context::chunks;
use crate::linalg::{column, column_mut, Matrix, ReborrowMut, View, ViewMut};

/// Rows that are measured at a time: three vectors at the widest.
const TILE: usize = 24;
/// Coordinates that are whitened at a time.
const PANEL: usize = 4;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct TileColumn([f64; TILE]);

/// An upper triangular whitener, and the means of the classes that share it.
pub struct Metric {
    /// For each panel of its columns, their rows down to the diagonal.
    panels: Vec<Vec<[f64; PANEL]>>,
    /// Whitened, in columns that are padded to whole panels.
    means: Matrix,
}

impl Metric {
    /// `means` has a column for each class, and is whitened already.
    pub fn new(whitener: &Matrix, means: Matrix) -> Self {
        let order = whitener.nrows();
        let entry = |i: usize, j: usize| if j < order { whitener[(i, j)] } else { 0.0 };
        let panels = chunks(0..order, PANEL).map(|panel| {
            (0..panel.end).map(|i| std::array::from_fn(|j| entry(i, panel.start + j))).collect()
        });
        let means = means.resize_vertically(order.next_multiple_of(PANEL), 0.0);
        Self { panels: panels.collect(), means }
    }
}

/// Writes a column of `target` for each class of each metric. Both views are column-major.
pub fn square_distances(metrics: &[Metric], rows: View, mut target: ViewMut) {
    crate::linalg::arch().dispatch(WhiteningJob { metrics, rows, target: target.rb_mut() });
}

struct WhiteningJob<'a> {
    metrics: &'a [Metric],
    rows: View<'a>,
    target: ViewMut<'a>,
}

impl WithSimd for WhiteningJob<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let mut tile = vec![TileColumn([0.0; TILE]); self.rows.ncols()];
        let mut totals = vec![TileColumn([0.0; TILE]); self.target.ncols()];
        for part in chunks(0..self.rows.nrows(), TILE) {
            for (j, line) in tile.iter_mut().enumerate() {
                line.0[..part.len()].copy_from_slice(&column(self.rows, j)[part.clone()]);
            }
            totals.fill(TileColumn([0.0; TILE]));
            let sharing = totals.len() / self.metrics.len();
            for (metric, totals) in self.metrics.iter().zip(totals.chunks_mut(sharing)) {
                for group in (0..TILE / S::F64_LANES).step_by(3) {
                    add_squares(simd, metric, &tile, group, totals);
                }
            }
            for (class, line) in totals.iter().enumerate() {
                let cells = &mut column_mut(self.target.rb_mut(), class)[part.clone()];
                cells.copy_from_slice(&line.0[..part.len()]);
            }
        }
    }
}

/// Adds to each class's totals, for the three vectors of rows from `group` on.
#[inline(always)]
fn add_squares<S: Simd>(
    simd: S,
    metric: &Metric,
    tile: &[TileColumn],
    group: usize,
    totals: &mut [TileColumn],
) {
    for (index, panel) in metric.panels.iter().enumerate() {
        let mut white = [[simd.splat_f64s(0.0); 3]; PANEL];
        for (line, factors) in tile.iter().zip(panel) {
            let values = &S::as_simd_f64s(&line.0).0[group..group + 3];
            for (sums, &factor) in white.iter_mut().zip(factors) {
                for (sum, &value) in sums.iter_mut().zip(values) {
                    *sum = simd.mul_add_e_f64s(value, simd.splat_f64s(factor), *sum);
                }
            }
        }
        for (class, line) in totals.iter_mut().enumerate() {
            let mean = &metric.means.as_slice()[class * metric.means.nrows() + index * PANEL..];
            let totals = &mut S::as_mut_simd_f64s(&mut line.0).0[group..group + 3];
            for (sums, &mean) in white.iter().zip(&mean[..PANEL]) {
                for (total, &sum) in totals.iter_mut().zip(sums) {
                    let gap = simd.sub_f64s(sum, simd.splat_f64s(mean));
                    *total = simd.mul_add_e_f64s(gap, gap, *total);
                }
            }
        }
    }
}
