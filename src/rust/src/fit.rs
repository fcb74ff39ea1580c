//! Entry points that fit components.

use extendr_api::prelude::*;
use ferropca_core::data::{Centering, Divisor, Preprocessing, Scaling};
use ferropca_core::fit::{self, Keep, Outputs, Plan, Request, SignRule, Solver, Summary};
use ferropca_core::linalg::Whole;
use ferropca_core::memory;

use crate::arguments::{doubles, matrix, Fields};
use crate::failure::{respond, Outcome};
use crate::results::{named_vector, numbered, vector, Output};
use crate::runner::Runner;
use crate::table::{work, Data};

const SOLVERS: [(&str, Solver); 3] =
    [("exact", Solver::Exact), ("cross_product", Solver::CrossProduct), ("krylov", Solver::Krylov)];

/// Reads `center` and `scale`, as users give them, and `divide_by_n`.
pub fn preprocessing(options: &Fields) -> Outcome<Preprocessing<'_>> {
    let (center, scale) = (options.get("center")?, options.get("scale")?);
    let centering = match center.as_bool() {
        Some(true) => Centering::Mean,
        Some(false) => Centering::None,
        None => Centering::Given(doubles(center)?),
    };
    let scaling = match scale.as_bool() {
        Some(true) => Scaling::Unit,
        Some(false) => Scaling::None,
        None if scale.as_str() == Some("binomial") => Scaling::Binomial,
        None if scale.is_string() => Scaling::Pareto,
        None => Scaling::Given(doubles(scale)?),
    };
    let divisor = if options.flag("divide_by_n") { Divisor::Count } else { Divisor::Unbiased };
    Ok(Preprocessing { centering, scaling, divisor })
}

fn sign_rule(options: &Fields) -> SignRule {
    if options.flag("first_positive") {
        SignRule::First
    } else {
        SignRule::Largest
    }
}

pub fn request(options: &Fields) -> Outcome<Request<'_>> {
    let count = options.count("k").unwrap_or(usize::MAX);
    let keep = match (options.number("variance"), options.number("tol")) {
        (Some(share), _) => Keep::Share(share),
        (_, Some(ratio)) => Keep::Above { ratio, at_most: count },
        _ => Keep::Leading(count),
    };
    let defaults = Request::new(preprocessing(options)?, keep);
    Ok(Request {
        scores: options.flag("scores"),
        signs: sign_rule(options),
        solver: SOLVERS
            .iter()
            .find(|(name, _)| Some(*name) == options.text("solver"))
            .map(|(_, solver)| *solver),
        most_passes: options.count("max_passes").unwrap_or(defaults.most_passes),
        ..defaults
    })
}

/// The list that R makes a fit from. `names` are those of the variables.
pub fn fit_result(
    summary: &Summary,
    names: Robj,
    rotation: Robj,
    scores: Robj,
    residuals: Robj,
) -> Outcome<List> {
    let standardisation = &summary.standardisation;
    let mut sdev = summary.sdev.clone();
    sdev.resize(summary.components, f64::na());
    Ok(list!(
        sdev = vector(&sdev)?,
        rotation = rotation,
        center = named_vector(&standardisation.center, names.clone())?,
        scale = named_vector(&standardisation.scale, names)?,
        x = scores,
        residual_ss = residuals,
        means = vector(&standardisation.means)?,
        sds = vector(&standardisation.sds)?,
        total_sd = standardisation.total_sd,
        solver =
            SOLVERS.iter().find(|(_, solver)| *solver == summary.solver).map(|(name, _)| *name)
    ))
}

#[extendr]
fn engine_fit(table: List, options: List, session: List) -> Robj {
    respond(|| {
        let (options, runner) = (Fields::new(&options), Runner::new(&session));
        let data = Data::in_passes(&table, &runner)?;
        let (table, request) = (data.table()?, request(&options)?);
        let (sample, rows, columns) = (data.sample(&table), table.rows(), table.columns());
        let work = work(&table, 4 * rows.min(columns));
        let plan = runner.run(work, |context| {
            let plan = Plan::new(context, sample, &request)?;
            let height = columns + if request.scores { rows } else { 0 };
            memory::reserve(context, height as f64 * plan.kept() as f64).map(|()| plan)
        })?;
        let kept = plan.kept();
        let mut loadings = Output::new(columns, kept)?;
        let mut scores = request.scores.then(|| Output::new(rows, kept)).transpose()?;
        let wants_residuals =
            request.scores && options.flag("residuals") && plan.leaves_residuals();
        let mut residuals = wants_residuals.then(|| Output::new(rows, 1)).transpose()?;
        let outputs = Outputs {
            loadings: loadings.view(),
            scores: scores.as_mut().map(Output::view),
            residuals: residuals.as_mut().map(Output::values),
        };
        let summary = runner.run(work, |context| plan.write(context, outputs))?;
        let (names, components) =
            (data.fields.or_null("names"), numbered(options.text("prefix").unwrap_or("PC"), kept));
        let scores = scores
            .map(|scores| scores.into_matrix(data.fields.or_null("row_names"), components.clone()))
            .transpose()?;
        let rotation = loadings.into_matrix(names.clone(), components)?;
        fit_result(
            &summary,
            names,
            rotation,
            scores.unwrap_or_default(),
            residuals.map(Output::into_vector).unwrap_or_default(),
        )
    })
}

#[extendr]
fn engine_fit_covariance(covariance: Robj, options: List, session: List) -> Robj {
    respond(|| {
        let options = Fields::new(&options);
        let (covariance, scale, signs) =
            (matrix(&covariance)?, doubles(options.get("scale")?)?, sign_rule(&options));
        let work = 20.0 * (scale.len() as f64).powi(3);
        let found = Runner::new(&session)
            .run(work, |context| fit::decompose_covariance(context, covariance, scale, signs))?;
        let kept = options.count("k").unwrap_or(usize::MAX).min(scale.len());
        let components = numbered(options.text("prefix").unwrap_or("PC"), kept);
        let rotation = Output::copy_of(found.vectors.whole().subcols(0, kept))?
            .into_matrix(options.or_null("names"), components)?;
        Ok(list!(sdev = vector(&found.values)?, rotation = rotation))
    })
}

extendr_module! {
    mod fit;
    fn engine_fit;
    fn engine_fit_covariance;
}
