//! How far rows lie from classes that have a PCA each.

use crate::data::{project, summarise, Sample, Standardised, Table, Transform};
use crate::fit::add_to_t2;
use crate::linalg::vector::{sum, transform, update};
use crate::linalg::{column, column_mut, zeros, ReborrowMut, View, ViewMut, Whole};
use crate::{Context, Result};

pub struct Class<'a> {
    pub transforms: Vec<Transform>,
    pub loadings: View<'a>,
    pub sdev: &'a [f64],
    pub t2_limit: f64,
    /// NaN if the components leave no residual space. Every Q is then this value.
    pub q_limit: f64,
}

/// A row for each row and a column for each class. Every cell is written.
pub struct ClassDistances<'a> {
    pub t2: ViewMut<'a>,
    pub q: ViewMut<'a>,
    /// The root of the larger of T2 and Q, each over its limit.
    pub combined: ViewMut<'a>,
}

/// Refuses cells that are not finite.
pub fn measure(
    context: Context,
    table: &Table,
    classes: &[Class],
    mut out: ClassDistances,
) -> Result<()> {
    let (sample, mut scores) = (Sample::new(table), zeros(table.rows(), widest(classes)));
    for (index, class) in classes.iter().enumerate() {
        let [t2, q, combined] = [out.t2.rb_mut(), out.q.rb_mut(), out.combined.rb_mut()]
            .map(|matrix| column_mut(matrix, index));
        let (k, t2_limit, q_limit) = (class.loadings.ncols(), class.t2_limit, class.q_limit);
        q.fill(q_limit);
        let data = Standardised { sample, transforms: &class.transforms };
        let residuals = (!q_limit.is_nan()).then_some(&mut *q);
        project(context, data, class.loadings, scores.whole_mut().subcols_mut(0, k), residuals)?;
        t2.fill(0.0);
        for (j, sdev) in class.sdev[..k].iter().enumerate() {
            add_to_t2(t2, column(scores.whole(), j), *sdev);
        }
        if !sum(t2).is_finite() {
            summarise(context, sample)?;
        }
        update(combined, t2, move |_, t2| t2 / t2_limit);
        update(combined, q, move |reach, q| reach.max(q / q_limit));
        transform(combined, f64::sqrt);
    }
    Ok(())
}

/// The most components that any class has.
pub fn widest(classes: &[Class]) -> usize {
    classes.iter().map(|class| class.loadings.ncols()).max().unwrap_or(0)
}
