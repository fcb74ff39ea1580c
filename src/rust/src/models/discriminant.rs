//! Entry points for discriminant analysis. `options` holds `classes`, a factor's codes; `levels`;
//! and `quadratic`.

use extendr_api::prelude::*;
use ferropca_core::data::Transform;
use ferropca_core::linalg::to_matrix;
use ferropca_core::memory;
use ferropca_core::models::discriminant::{self, Covariance, Discriminant, Verdicts};
use ferropca_core::models::{ModelError, ModelResult, Problem, Scaled};
use ferropca_core::Context;

use super::{components_of, folds_of};
use crate::arguments::{doubles, matrix, positions, Fields};
use crate::failure::{respond, Outcome};
use crate::results::{plain_matrix, vector, Output};
use crate::runner::Runner;
use crate::table::{work, Data};

fn covariance_of(options: &Fields) -> Covariance {
    if options.flag("quadratic") {
        Covariance::PerClass
    } else {
        Covariance::Pooled
    }
}

/// Allocates `distance` and `posterior` for the table's rows, and has `job` fill them.
fn verdicts(
    runner: &Runner,
    work: f64,
    data: &Data,
    levels: &Robj,
    job: impl FnOnce(Context, Verdicts) -> ModelResult<()> + Send,
) -> Outcome<List> {
    let (rows, classes) = (data.table()?.rows(), levels.len());
    runner.run(0.0, |context| memory::reserve(context, 4.0 * rows as f64 * classes as f64))?;
    let (mut distance, mut posterior) = (Output::new(rows, classes)?, Output::new(rows, classes)?);
    let targets = Verdicts { distance: distance.view(), posterior: posterior.view() };
    runner.run(work, |context| job(context, targets))?;
    let named =
        |output: Output| output.into_matrix(data.fields.or_null("row_names"), levels.clone());
    Ok(list!(posterior = named(posterior)?, distance = named(distance)?))
}

// The model, whose `means` and `whiteners` apply to the columns less `center`, over `scale`.
#[extendr]
fn engine_discriminant(table: List, options: List, session: List) -> Robj {
    respond(|| {
        let (data, options) = (Data::new(&table)?, Fields::new(&options));
        let (table, labels) = (data.table()?, &positions(options.get("classes")?)?);
        let (classes, covariance) = (options.get("levels")?.len(), covariance_of(&options));
        let (maps, (model, pooled)) =
            Runner::new(&session).run(work(&table, 2 * table.columns()), |context| {
                let predictors = &Scaled::of(context, &table)?;
                let problem =
                    Problem { predictors, responses: None, labels, classes, components: None };
                let fitted = discriminant::fit(context, &problem, covariance)?;
                Ok::<_, ModelError>((predictors.transforms.clone(), fitted))
            })?;
        let whiteners = model.whiteners.iter().map(plain_matrix).collect::<Outcome<Vec<_>>>()?;
        Ok(list!(
            center = vector(&maps.iter().map(|map| map.center).collect::<Vec<_>>())?,
            scale = vector(&maps.iter().map(|map| 1.0 / map.factor).collect::<Vec<_>>())?,
            means = plain_matrix(&model.means)?,
            whiteners = List::from_values(whiteners),
            pooled = pooled.as_ref().map(plain_matrix).transpose()?.unwrap_or_default()
        ))
    })
}

// `model` is as `engine_discriminant()` returns it, with `levels` and `prior`.
#[extendr]
fn engine_classify(table: List, model: List, session: List) -> Robj {
    respond(|| {
        let (data, fields) = (Data::new(&table)?, Fields::new(&model));
        let (table, priors) = (data.table()?, doubles(fields.get("prior")?)?);
        let maps = doubles(fields.get("center")?)?.iter().zip(doubles(fields.get("scale")?)?);
        let transforms = maps.map(|(&center, &scale)| Transform::new(center, scale)).collect();
        let owned = |values: &Robj| matrix(values).map(to_matrix);
        let whiteners = List::try_from(fields.get("whiteners")?)?;
        let model = Discriminant {
            means: owned(fields.get("means")?)?,
            whiteners: whiteners.values().map(|one| owned(&one)).collect::<Outcome<_>>()?,
        };
        let rows = Scaled { table: &table, transforms };
        let work = work(&table, priors.len() * table.columns());
        verdicts(&Runner::new(&session), work, &data, fields.get("levels")?, |context, targets| {
            Ok(model.predict(context, &rows, priors, targets)?)
        })
    })
}

#[extendr]
fn engine_validate_discriminant(table: List, options: List, session: List) -> Robj {
    respond(|| {
        let (data, options) = (Data::new(&table)?, Fields::new(&options));
        let (table, labels) = (data.table()?, &positions(options.get("classes")?)?);
        let (folds, components) = (folds_of(&options)?, components_of(&options)?);
        let (levels, priors) = (options.get("levels")?, options.doubles("prior")?);
        let (classes, covariance) = (levels.len(), covariance_of(&options));
        let fits = if components.is_some() { folds.count() } else { 1 };
        let work = fits as f64 * work(&table, 4 * classes * table.columns());
        verdicts(&Runner::new(&session), work, &data, levels, |context, targets| {
            let predictors = &Scaled::of(context, &table)?;
            let problem = Problem { predictors, responses: None, labels, classes, components };
            discriminant::validate(context, &problem, covariance, priors, &folds, targets)
        })
    })
}

extendr_module! {
    mod discriminant;
    fn engine_discriminant;
    fn engine_classify;
    fn engine_validate_discriminant;
}
