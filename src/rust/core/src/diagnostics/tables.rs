//! How rows and further variables relate to the components.

use super::distances::Scored;
use crate::data::Table;
use crate::linalg::vector::{dot, largest_by, sum_by, transform, unit_for, update};
use crate::linalg::{column, View};
use crate::{memory, Context, Error, Result};

/// The columns of a long table, with all rows on one component and then on the next.
pub struct RowTable<'a> {
    pub score: &'a mut [f64],
    pub cos2: &'a mut [f64],
    pub contribution: &'a mut [f64],
}

/// Fills the table for as many components as it has room for. Where a value is not defined, as for
/// the cos2 of a row at the centre or the contribution of one without weight, it is `undefined`.
pub fn describe_rows(
    context: Context,
    rows: Scored,
    weights: Option<&[f64]>,
    undefined: f64,
    table: RowTable,
) -> Result<()> {
    let count = rows.scores.nrows();
    if count == 0 {
        return Ok(());
    }
    context.begin("Describing the rows", table.score.len() / count);
    let mut totals = vec![0.0; count];
    rows.squares_beyond(0, 0, &mut totals);
    let weight_unit = weights.map_or(1.0, |weights| unit_for(largest_by(weights, |w| w)));
    let parts = (table.score.chunks_mut(count))
        .zip(table.cos2.chunks_mut(count))
        .zip(table.contribution.chunks_mut(count))
        .enumerate();
    context.map(parts, |context, (j, ((score, cos2), contribution))| {
        let scores = column(rows.scores, j);
        score.copy_from_slice(scores);
        update(cos2, scores, |_, score| score * score);
        update(
            cos2,
            &totals,
            move |square, total| if total > 0.0 { square / total } else { undefined },
        );
        let unit = unit_for(largest_by(scores, f64::abs));
        update(contribution, scores, move |_, score| (score * unit).powi(2));
        if let Some(weights) = weights {
            let weigh = move |part, w| if w > 0.0 { part * (w * weight_unit) } else { f64::NAN };
            update(contribution, weights, weigh);
        }
        let total = sum_by(contribution, scores, |part, _| if part.is_nan() { 0.0 } else { part });
        let factor = 100.0 / total;
        let percent = move |part: f64| part * factor;
        transform(
            contribution,
            move |part| if percent(part).is_nan() { undefined } else { percent(part) },
        );
        context.advance(1)
    })?;
    Ok(())
}

/// Fills the loading, coordinate, correlation, cos2 and contribution of each variable, on one
/// component and then on the next. `spreads` are the variables' sizes, negative if one was turned
/// round. Where a value is not defined it is `undefined`.
pub fn describe_variables(
    loadings: View,
    sdev: &[f64],
    spreads: &[f64],
    undefined: f64,
    mut table: [&mut [f64]; 5],
) {
    let count = loadings.nrows();
    let defined = move |value: f64| if value.is_nan() { undefined } else { value };
    for (j, &sdev) in sdev.iter().enumerate() {
        let [loading, coordinate, correlation, cos2, contribution] =
            table.each_mut().map(|cells| &mut cells[j * count..][..count]);
        loading.copy_from_slice(column(loadings, j));
        update(coordinate, loading, move |_, loading| defined(loading * sdev));
        correlation.copy_from_slice(coordinate);
        update(correlation, spreads, move |along, size| defined((along / size).clamp(-1.0, 1.0)));
        update(cos2, correlation, move |_, cosine| defined(cosine * cosine));
        update(contribution, loading, |_, loading| 100.0 * (loading * loading));
    }
}

/// Some rows of a fit, with weights that add up to one.
struct Counted {
    rows: Vec<usize>,
    weights: Vec<f64>,
}

impl Counted {
    /// Those rows that have weight and scores, and that `keep` accepts.
    fn new(scores: View, weights: Option<&[f64]>, keep: impl Fn(usize) -> bool) -> Self {
        let (weight, first) =
            (|row| weights.map_or(1.0, |weights| weights[row]), column(scores, 0));
        let counts = |&row: &usize| weight(row) > 0.0 && !first[row].is_nan() && keep(row);
        let rows: Vec<usize> = (0..scores.nrows()).filter(counts).collect();
        let mut weights: Vec<f64> = rows.iter().map(|&row| weight(row)).collect();
        let unit = unit_for(largest_by(&weights, |weight| weight));
        let total = sum_by(&weights, &weights, |weight, _| weight * unit);
        transform(&mut weights, |weight| weight * unit / total);
        Self { rows, weights }
    }

    /// Writes these rows' values as deviations from their mean, over their standard deviation, and
    /// returns those two. Values that differ only by rounding become NaN.
    fn standardise(&self, values: &[f64], target: &mut Vec<f64>) -> (f64, f64) {
        target.clear();
        if self.rows.len() == values.len() {
            target.extend_from_slice(values);
        } else {
            target.extend(self.rows.iter().map(|&row| values[row]));
        }
        let unit = unit_for(largest_by(target, f64::abs));
        transform(target, |value| value * unit);
        let mut mean = 0.0;
        // The second pass removes the rounding error of the first.
        for _ in 0..2 {
            let shift = dot(target, &self.weights);
            transform(target, |value| value - shift);
            mean += shift;
        }
        let squares = sum_by(target, &self.weights, |value, weight| weight * value * value);
        let sd = (squares / self.freedom()).sqrt();
        let inverse = if sd > 2.0 * f64::EPSILON * mean.abs() { 1.0 / sd } else { f64::NAN };
        transform(target, |value| value * inverse);
        (mean / unit, sd / unit)
    }

    /// `(n - 1) / n`, for equal weights.
    fn freedom(&self) -> f64 {
        1.0 - dot(&self.weights, &self.weights)
    }
}

/// A variable's standard deviation, and its correlation with each component.
pub struct Correlations {
    pub sd: f64,
    pub values: Vec<f64>,
}

/// Correlates each column of `table` with the scores, over the rows in which it was observed.
pub fn correlate(
    context: Context,
    table: &Table,
    scores: View,
    weights: Option<&[f64]>,
) -> Result<Vec<Correlations>> {
    context.begin("Correlating the variables", table.columns());
    let complete = Counted::new(scores, weights, |_| true);
    memory::reserve(context, complete.rows.len() as f64 * scores.ncols() as f64)?;
    // Variables without gaps share the components, standardised once.
    let shared = context.map(0..scores.ncols(), |context, j| {
        let mut component = Vec::new();
        complete.standardise(column(scores, j), &mut component);
        context.checkpoint().map(|()| component)
    })?;
    context.map(0..table.columns(), |context, index| {
        let (mut scratch, mut variable, mut component) = (Vec::new(), Vec::new(), Vec::new());
        let values = table.read(index, 0..table.rows(), &mut scratch);
        let finite = sum_by(values, values, |value, _| value * 0.0) == 0.0;
        let observed =
            (!finite).then(|| Counted::new(scores, weights, |row| !values[row].is_nan()));
        let counted = observed.as_ref().unwrap_or(&complete);
        let mut suspects = observed.iter().flat_map(|observed| &observed.rows);
        if let Some(&row) = suspects.find(|&&row| values[row].is_infinite()) {
            return Err(Error::NonFinite { row, column: index, value: values[row] });
        }
        if counted.rows.is_empty() {
            return Err(Error::EmptyColumn { column: index });
        }
        let (_, sd) = counted.standardise(values, &mut variable);
        update(&mut variable, &counted.weights, |value, weight| value * weight);
        let (mut values, freedom) = (Vec::with_capacity(scores.ncols()), counted.freedom());
        for (j, shared) in shared.iter().enumerate() {
            context.checkpoint()?;
            if !finite {
                counted.standardise(column(scores, j), &mut component);
            }
            values.push(dot(&variable, if finite { shared } else { &component }) / freedom);
        }
        context.advance(1).map(|()| Correlations { sd, values })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::view;
    use crate::Monitor;

    #[test]
    fn a_gap_leaves_its_row_out_of_a_correlation() {
        let (scores, variable) =
            ([1.0, 2.0, 9.0, 3.0], [1e9 + 6.0, 1e9 + 4.0, f64::NAN, 1e9 + 2.0]);
        let (table, monitor) = (Table::from_view(view(&variable, 4, 1)), Monitor::default());
        let found =
            correlate(Context::new(1, &monitor), &table, view(&scores, 4, 1), None).unwrap();
        assert!((found[0].sd - 2.0).abs() < 1e-14 && (found[0].values[0] + 1.0).abs() < 1e-14);
    }
}
