//! Entry points that apply a fit to rows. A `model` holds `center`, `scale`, `rotation` and `k`.

use extendr_api::prelude::*;
use ferropca_core::data::{self, Gaps, Reconstruction, Sample, Standardised, Transform};
use ferropca_core::linalg::{column, Reborrow, ReborrowMut, View};
use ferropca_core::memory;

use crate::arguments::{doubles, matrix, Fields};
use crate::failure::{respond, Outcome};
use crate::results::{numbered, Output};
use crate::runner::Runner;
use crate::table::{work, Data};

/// The transform of each variable, and the first `k` loadings.
pub fn model_of(model: &Fields) -> Outcome<(Vec<Transform>, View<'_>)> {
    let (center, scale) = (doubles(model.get("center")?)?, doubles(model.get("scale")?)?);
    let transforms =
        center.iter().zip(scale).map(|(&center, &scale)| Transform::new(center, scale)).collect();
    let loadings = matrix(model.get("rotation")?)?;
    Ok((transforms, loadings.subcols(0, model.count("k").unwrap_or(loadings.ncols()))))
}

// The scores of a table's rows, and with `model$residuals` their residual sums of squares.
#[extendr]
fn engine_project(table: List, model: List, session: List) -> Robj {
    respond(|| {
        let (model, runner) = (Fields::new(&model), Runner::new(&session));
        let data = Data::in_passes(&table, &runner)?;
        let (table, (transforms, loadings)) = (data.table()?, model_of(&model)?);
        let sample = Sample { weights: None, ..data.sample(&table) };
        let (rows, kept) = (table.rows(), loadings.ncols());
        runner.run(0.0, |context| memory::reserve(context, rows as f64 * (kept as f64 + 1.0)))?;
        let mut scores = Output::new(rows, kept)?;
        let mut residuals = model.flag("residuals").then(|| Output::new(rows, 1)).transpose()?;
        let (mut target, squares) = (scores.view(), residuals.as_mut().map(Output::values));
        runner.run(work(&table, kept), |context| {
            data::project(
                context,
                Standardised { sample, transforms: &transforms },
                loadings,
                target.rb_mut(),
                squares,
            )?;
            // A cell that is not finite spoils every score of its row, so only then is it looked for.
            if sample.gaps == Gaps::Refuse
                && kept > 0
                && column(target.rb(), 0).iter().any(|score| !score.is_finite())
            {
                data::summarise(context, sample)?;
            }
            Ok::<_, ferropca_core::Error>(())
        })?;
        let components = numbered(model.text("prefix").unwrap_or("PC"), kept);
        Ok(list!(
            scores = scores.into_matrix(data.fields.or_null("row_names"), components)?,
            residual_ss = residuals.map(Output::into_vector).unwrap_or_default()
        ))
    })
}

// Rows in their original units from their scores; or, given their table, its residuals.
#[extendr]
fn engine_reconstruct(scores: Robj, table: Robj, model: List, session: List) -> Robj {
    respond(|| {
        let (model, runner) = (Fields::new(&model), Runner::new(&session));
        let (transforms, loadings) = model_of(&model)?;
        let scores = matrix(&scores)?.subcols(0, loadings.ncols());
        let table = table.as_list().filter(|_| !table.is_null());
        let data = table.as_ref().map(Data::new).transpose()?;
        let table = data.as_ref().map(Data::table).transpose()?;
        let what = match &table {
            Some(table) => Reconstruction::Residuals(Standardised {
                sample: Sample::new(table),
                transforms: &transforms,
            }),
            None => Reconstruction::Fitted(&transforms),
        };
        let cells = scores.nrows() as f64 * loadings.nrows() as f64;
        runner.run(0.0, |context| memory::reserve(context, cells))?;
        let mut output = Output::new(scores.nrows(), loadings.nrows())?;
        let target = output.view();
        runner.run(cells * (loadings.ncols() as f64 + 40.0), |context| {
            data::reconstruct(context, scores, loadings, what, target)
        })?;
        output.into_matrix(model.or_null("row_names"), model.or_null("names"))
    })
}

extendr_module! {
    mod rows;
    fn engine_project;
    fn engine_reconstruct;
}
