//! From a solution on the short side to loadings, scores and residuals.

use super::{fix_signs, SignRule, Solution, Solver};
use crate::data::{project, summarise, Oriented, Sample, Standardisation, Standardised, Table};
use crate::linalg::vector::update;
use crate::linalg::{
    column, column_mut, is_orthonormal, map_columns, orthonormalise, product, to_matrix, view,
    Reborrow, ReborrowMut, View, ViewMut, Whole,
};
use crate::{Context, Result};

/// Wide loadings are `Z'u / s`, which is orthonormal as it stands down to this share of the first `s`.
const ORTHONORMAL_DOWN_TO: f64 = 0.05;
/// Down to this share it often is, and checking costs half as much as mending.
const OFTEN_ORTHONORMAL_DOWN_TO: f64 = 0.01;
/// Below this share of the first `s`, `Z'u` is only rounding error.
const NULL_BELOW: f64 = 1e-14;
const PAGE_CELLS: usize = 512;

/// Column-major outputs with [`Plan::kept`](super::Plan::kept) columns. Every cell is written.
pub struct Outputs<'a> {
    pub loadings: ViewMut<'a>,
    pub scores: Option<ViewMut<'a>>,
    /// Each row's residual sum of squares. Only written with the scores.
    pub residuals: Option<&'a mut [f64]>,
}

pub struct Summary {
    /// The standard deviations that the solver found: those of the kept components at least.
    pub sdev: Vec<f64>,
    /// The number of components that the data has.
    pub components: usize,
    pub standardisation: Standardisation,
    pub solver: Solver,
}

impl Outputs<'_> {
    /// Has the system back the outputs with memory. Left to the threads that fill them, several
    /// would clear the same page at once.
    pub(super) fn touch(&mut self, context: Context) -> Result<()> {
        for matrix in std::iter::once(&mut self.loadings).chain(&mut self.scores) {
            map_columns(context, matrix.rb_mut(), |_, cells| {
                cells.iter_mut().step_by(PAGE_CELLS).for_each(|cell| *cell = 0.0);
            })?;
        }
        Ok(())
    }
}

/// Fills the outputs, and measures those values of the solution that need it.
pub(super) fn write(
    context: Context,
    sample: Sample,
    standardisation: &Standardisation,
    solution: &mut Solution,
    signs: SignRule,
    Outputs { mut loadings, scores, residuals }: Outputs,
) -> Result<()> {
    let kept = loadings.ncols();
    let data = Oriented { data: Standardised { sample, transforms: &standardisation.transforms } };
    let written = if data.is_wide() || scores.is_some() { kept } else { 0 };
    let unwritten = solution.unmeasured.start.max(written)..solution.unmeasured.end;
    if !unwritten.is_empty() {
        let lengths = data.projected_lengths(
            context,
            solution.basis.whole().subcols(unwritten.start, unwritten.len()),
        )?;
        solution.values[unwritten].copy_from_slice(&lengths);
    }
    solution.unmeasured.end = solution.unmeasured.end.min(written);
    if data.is_wide() {
        write_wide_loadings(context, data, solution, loadings.rb_mut())?;
    } else {
        map_columns(context, loadings.rb_mut(), |j, target| {
            target.copy_from_slice(column(solution.basis.whole(), j));
        })?;
    }
    let flips = fix_signs(context, loadings.rb_mut(), signs)?;
    match scores {
        Some(mut scores)
            if data.is_wide()
                && (solution.solver == Solver::Exact || solution.rows.is_some())
                && sample.weights.is_none() =>
        {
            write_wide_scores(standardisation, solution, &flips, scores.rb_mut(), residuals);
            move_to_reported_center(context, standardisation, loadings.rb(), scores);
        }
        Some(mut scores) => {
            let rows = Standardised {
                sample: Sample { weights: None, ..sample },
                transforms: &standardisation.reported(),
            };
            project(context, rows, loadings.rb(), scores.rb_mut(), residuals)?;
            if !data.is_wide() {
                measure_on_scores(context, sample, standardisation, solution, scores.rb())?;
            }
        }
        None => {}
    }
    Ok(())
}

fn write_wide_loadings(
    context: Context,
    data: Oriented,
    solution: &mut Solution,
    mut loadings: ViewMut,
) -> Result<()> {
    let (kept, first) = (loadings.ncols(), solution.values[0]);
    let mut basis = to_matrix(solution.basis.whole().subcols(0, kept));
    for (mut vector, &value) in basis.column_iter_mut().zip(&solution.values) {
        vector *= if value > NULL_BELOW * first { 1.0 / value } else { 0.0 };
    }
    data.project_columns(context, basis.whole(), loadings.rb_mut())?;
    for j in solution.unmeasured.clone() {
        solution.values[j] *= loadings.rb().col(j).norm_l2();
    }
    let above =
        |share: f64| solution.values[..kept].partition_point(|&value| value > share * first);
    let (mut sound, likely) = match solution.solver {
        Solver::Exact => (above(ORTHONORMAL_DOWN_TO), above(OFTEN_ORTHONORMAL_DOWN_TO)),
        _ => (0, 0),
    };
    if likely > sound + (kept - sound) * 9 / 10
        && is_orthonormal(context, loadings.rb().subcols(0, likely), 5e-13)
    {
        sound = likely;
    }
    context.begin("Orthogonalising the loadings", 0);
    // New directions for null components take more rounds than the rest, so they go separately.
    for end in [above(NULL_BELOW), kept] {
        if sound < end {
            let (leading, trailing) = loadings.rb_mut().subcols_mut(0, end).split_at_col_mut(sound);
            orthonormalise(context, leading.rb(), trailing)?;
            sound = end;
        }
    }
    Ok(())
}

/// With the left singular vectors at hand, the scores need no pass over the data.
fn write_wide_scores(
    standardisation: &Standardisation,
    solution: &Solution,
    flips: &[f64],
    mut scores: ViewMut,
    residuals: Option<&mut [f64]>,
) {
    let directions = solution.rows.as_ref().map_or(&solution.basis, |rows| &rows.directions);
    let component =
        |j: usize| (column(directions.whole(), j), solution.values[j] / standardisation.unit);
    for (j, flip) in flips.iter().enumerate() {
        let (vector, length) = component(j);
        update(column_mut(scores.rb_mut(), j), vector, |_, entry| flip * length * entry);
    }
    if let Some(residuals) = residuals {
        match &solution.rows {
            Some(rows) => update(residuals, &rows.leftover, |_, sum| {
                sum / standardisation.unit / standardisation.unit
            }),
            None => residuals.fill(0.0),
        }
        for (vector, length) in (flips.len()..solution.values.len()).map(component) {
            update(residuals, vector, |sum, entry| sum + (length * entry).powi(2));
        }
    }
}

/// Moves scores about the true means to the rounded ones, from which new rows are measured.
fn move_to_reported_center(
    context: Context,
    standardisation: &Standardisation,
    loadings: View,
    mut scores: ViewMut,
) {
    let lost: Vec<f64> = standardisation
        .transforms
        .iter()
        .zip(&standardisation.scale)
        .map(|(map, scale)| map.remainder / scale)
        .collect();
    let lost = view(&lost, lost.len(), 1);
    if lost.norm_l2() > 1e-13 * standardisation.total_sd {
        for (j, &shift) in product(context, loadings.transpose(), lost).iter().enumerate() {
            column_mut(scores.rb_mut(), j).iter_mut().for_each(|score| *score += shift);
        }
    }
}

/// Replaces the values that need measuring by the lengths of their scores.
fn measure_on_scores(
    context: Context,
    sample: Sample,
    standardisation: &Standardisation,
    solution: &mut Solution,
    scores: View,
) -> Result<()> {
    let range = solution.unmeasured.clone();
    if range.is_empty() {
        return Ok(());
    }
    let table = Table::from_view(scores.subcols(range.start, range.len()));
    let summaries =
        summarise(context.quiet(), Sample { weights: sample.weights, ..Sample::new(&table) })?;
    for (value, summary) in solution.values[range].iter_mut().zip(summaries) {
        let length = if standardisation.on_means {
            summary.spread
        } else {
            summary.spread_about(0.0, summary.weight)
        };
        *value = length * standardisation.unit;
    }
    Ok(())
}
