//! The components of a summary. Its factor has the data's singular values and right vectors, so it
//! is standardised and handed to the same solvers as any other table.

use super::Moments;
use crate::data::{Centering, Divisor, Preprocessing, Sample, Scaling, Standardisation, Table};
use crate::fit::{fit, Keep, Request, Summary};
use crate::linalg::vector::update;
use crate::linalg::{column, column_mut, zeros, Matrix, Whole};
use crate::{memory, Context, Result};

/// What was found, and the loadings. The summary must have a row.
pub fn fit_moments(
    context: Context,
    moments: &Moments,
    request: &Request,
) -> Result<(Summary, Matrix)> {
    let columns = moments.columns();
    memory::reserve(context, Moments::doubles_needed(moments.factor.nrows() as f64, columns))?;
    let summaries: Vec<_> = (0..columns).map(|j| moments.column_summary(j)).collect();
    let divisor = if moments.rows == 1.0 { 1.0 } else { moments.dispersion };
    let standardisation =
        Standardisation::from_summaries(&summaries, 1.0, divisor, request.preprocessing)?;
    let components = (moments.rows as usize).min(columns);
    let standardised = standardise(moments, &standardisation, components);
    let as_they_are = Preprocessing {
        centering: Centering::None,
        scaling: Scaling::None,
        divisor: Divisor::Count,
    };
    let keep = match request.keep {
        Keep::Leading(count) => Keep::Leading(count.min(components)),
        other => other,
    };
    let request = Request { preprocessing: as_they_are, keep, scores: false, ..*request };
    let found = fit(context, Sample::new(&Table::from_view(standardised.whole())), &request)?;
    let rank = moments.rows as usize - usize::from(standardisation.on_means);
    let root_rows = (standardised.nrows() as f64).sqrt();
    let sdev = (found.summary.sdev.iter().take(components).enumerate())
        .map(|(j, &sdev)| if j < rank { standardisation.sdev(sdev * root_rows) } else { 0.0 })
        .collect();
    let kept = found.loadings.ncols().min(components);
    let summary = Summary { sdev, components, standardisation, solver: found.summary.solver };
    Ok((summary, found.loadings.resize_horizontally(kept, 0.0)))
}

/// The factor in the solvers' units, with a last row for the way from the centre to the means.
fn standardise(moments: &Moments, standardisation: &Standardisation, components: usize) -> Matrix {
    let height = moments.factor.nrows();
    let mut result = zeros((height + 1).max(components), moments.columns());
    for (j, map) in standardisation.transforms.iter().enumerate() {
        let target = column_mut(result.whole_mut(), j);
        update(&mut target[..height], column(moments.factor.whole(), j), |_, v| v * map.factor);
        let offset = (moments.means[j] - map.center) + (moments.remainders[j] - map.remainder);
        target[height] = offset * map.factor;
    }
    result
}
