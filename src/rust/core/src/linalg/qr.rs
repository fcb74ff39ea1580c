//! The triangular factor of a QR decomposition, by blocked Householder reflections.
//!
//! faer's QR drops columns that are nearly dependent, which would lose the smallest components.

use super::vector::{dot, largest_by, transform, unit_for, update};
use super::{
    column, column_mut, multiply, product, zeros, Matrix, Reborrow, ReborrowMut, Update, View,
    ViewMut, Whole,
};
use crate::context::chunks;
use crate::{Context, Result};

const PANEL: usize = 16;
/// A sum of squares this far below its column's is nothing, and dividing by it could overflow.
const NEGLIGIBLE: f64 = 1e-200;

/// An upper-triangular `R`, with no more rows than columns, such that `R'R = A'A`. Each column is
/// accurate relative to its own length. Leading zeros are skipped, so stacked triangles are cheap.
pub fn triangular_factor(context: Context, matrix: View) -> Result<Matrix> {
    let (rows, columns) = matrix.shape();
    let mut starts = vec![columns; rows];
    for j in (0..columns).rev() {
        for (start, &value) in starts.iter_mut().zip(column(matrix, j)) {
            *start = if value == 0.0 { *start } else { j };
        }
    }
    let mut order: Vec<usize> = (0..rows).collect();
    order.sort_by_key(|&row| starts[row]);
    let units: Vec<f64> =
        (0..columns).map(|j| unit_for(largest_by(column(matrix, j), f64::abs))).collect();
    let mut work = zeros(rows, columns);
    for (j, &unit) in units.iter().enumerate() {
        let source = column(matrix, j);
        update(column_mut(work.whole_mut(), j), &order, |_, row| source[row] * unit);
    }
    let height = rows.min(columns);
    for panel in chunks(0..height, PANEL) {
        context.checkpoint()?;
        let end = order.partition_point(|&row| starts[row] < panel.end).max(panel.end);
        let corner = panel.start;
        let active = work.whole_mut().submatrix_mut(corner, corner, end - corner, columns - corner);
        let (head, rest) = active.split_at_col_mut(panel.len());
        let reflectors = reduce_panel(head);
        reflect(context, reflectors.whole(), rest);
    }
    Ok(Matrix::from_fn(height, columns, |i, j| if i > j { 0.0 } else { work[(i, j)] / units[j] }))
}

/// Makes a panel triangular, and returns the vectors `v` of the reflections `I - v v'` that did it.
fn reduce_panel(mut panel: ViewMut) -> Matrix {
    let mut reflectors = zeros(panel.nrows(), panel.ncols());
    for j in 0..panel.ncols() {
        let values = &mut column_mut(panel.rb_mut(), j)[j..];
        let (first, below) = (values[0], dot(&values[1..], &values[1..]));
        if below < NEGLIGIBLE {
            continue;
        }
        let length = (first * first + below).sqrt().copysign(first);
        let vector = &mut column_mut(reflectors.whole_mut(), j)[j..];
        vector.copy_from_slice(values);
        vector[0] += length;
        let factor = 1.0 / (length * vector[0]).sqrt();
        transform(vector, |value| value * factor);
        values[0] = -length;
        for later in j + 1..panel.ncols() {
            let target = &mut column_mut(panel.rb_mut(), later)[j..];
            let along = dot(vector, target);
            update(target, vector, |value, entry| value - along * entry);
        }
    }
    reflectors
}

/// Applies the reflections in turn, as two products.
fn reflect(context: Context, reflectors: View, target: ViewMut) {
    if target.ncols() == 0 {
        return;
    }
    let overlaps = product(context, reflectors.transpose(), reflectors);
    let mut along = product(context, reflectors.transpose(), target.rb());
    let (count, overlaps) = (reflectors.ncols(), overlaps.as_slice());
    // Each reflection sees the target as the earlier ones left it.
    for along in along.as_mut_slice().chunks_exact_mut(count) {
        for j in 0..count {
            let (done, later) = along.split_at_mut(j + 1);
            for (value, overlap) in later.iter_mut().zip(&overlaps[j * count + j + 1..]) {
                *value -= overlap * done[j];
            }
        }
    }
    multiply(context, target, Update::Subtract, reflectors, along.whole());
}
