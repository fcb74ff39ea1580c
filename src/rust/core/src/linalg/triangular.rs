//! Triangular solves with many right-hand sides.

use super::vector::{transform, update};
use super::{
    column, column_mut, multiply, split_rows, Reborrow, ReborrowMut, Update, View, ViewMut,
};
use crate::context::chunks;
use crate::{Context, Result};

/// Replaces the column-major `block` by `block * inverse(lower')`. The upper triangle is not read.
pub fn divide_by_transpose(context: Context, block: ViewMut, lower: View) -> Result<()> {
    let (rows, width) = block.shape();
    let cached = ((48 << 10) / width.max(1)).clamp(240, 960);
    context.map(split_rows(block, &context.split(rows, 96, cached)), |context, mut part| {
        for panel in chunks(0..width, 8) {
            let (solved, mut next) =
                part.rb_mut().subcols_mut(0, panel.end).split_at_col_mut(panel.start);
            let coupling = lower.submatrix(panel.start, 0, panel.len(), panel.start);
            multiply(context, next.rb_mut(), Update::Subtract, solved.rb(), coupling.transpose());
            substitute(next, lower.submatrix(panel.start, panel.start, panel.len(), panel.len()));
        }
        context.checkpoint()
    })?;
    Ok(())
}

fn substitute(mut panel: ViewMut, lower: View) {
    for j in 0..panel.ncols() {
        let (solved, rest) = panel.rb_mut().split_at_col_mut(j);
        let (target, inverse) = (column_mut(rest, 0), 1.0 / lower[(j, j)]);
        for i in 0..j {
            let factor = lower[(j, i)];
            update(target, column(solved.rb(), i), move |value, solved| value - factor * solved);
        }
        transform(target, move |value| value * inverse);
    }
}
