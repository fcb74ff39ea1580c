//! The entry point for fits that resist outliers.

use extendr_api::prelude::*;
use ferropca_core::fit::robust::{fit_robust, Distribution, ResidualRoots, RobustFit};
use ferropca_core::linalg::Whole;

use crate::arguments::Fields;
use crate::failure::{respond, Outcome};
use crate::fit::{fit_result, request};
use crate::results::{numbered, vector, Output};
use crate::runner::Runner;
use crate::table::{work, Data};

fn moments(roots: &[ResidualRoots], which: fn(&ResidualRoots) -> Distribution) -> Outcome<List> {
    let field = |read: fn(Distribution) -> f64| {
        vector(&roots.iter().map(which).map(read).collect::<Vec<_>>())
    };
    Ok(list!(
        mean = field(|moments| moments.location.center)?,
        sd = field(|moments| moments.location.spread)?,
        skew = field(|moments| moments.skew)?
    ))
}

// `found` as for any fit; the rows `retained`; the `tied_columns` that vary only in the others, and
// the number of `tied_rows` left out for them; and for own and new rows, the distribution of the
// cube root of Q on one, two and so on components.
#[extendr]
fn engine_fit_robust(table: List, options: List, session: List) -> Robj {
    respond(|| {
        let (data, options) = (Data::new(&table)?, Fields::new(&options));
        let (table, request) = (data.table()?, request(&options)?);
        let (sample, k) = (data.sample(&table), options.count("k").unwrap_or(usize::MAX));
        let RobustFit { pca, retained, residual_roots, collapse } = Runner::new(&session)
            .run(work(&table, 1000), |context| fit_robust(context, sample, k, &request))?;
        let (names, components) =
            (data.fields.or_null("names"), numbered("PC", pca.scores.ncols()));
        let rotation = Output::copy_of(pca.loadings.whole())?
            .into_matrix(names.clone(), components.clone())?;
        let scores = Output::copy_of(pca.scores.whole())?
            .into_matrix(data.fields.or_null("row_names"), components)?;
        Ok(list!(
            found = fit_result(&pca.summary, names, rotation, scores, vector(&pca.residuals)?)?,
            retained = vector(&retained)?,
            tied_columns =
                vector(&Vec::from_iter(collapse.columns.iter().map(|&j| j as f64 + 1.0)))?,
            tied_rows = collapse.rows as f64,
            own_q_roots = moments(&residual_roots, |roots| roots.retained)?,
            new_q_roots = moments(&residual_roots, |roots| roots.new)?
        ))
    })
}

extendr_module! {
    mod robust;
    fn engine_fit_robust;
}
