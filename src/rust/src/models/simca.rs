//! The entry point that judges rows by SIMCA.

use extendr_api::prelude::*;
use ferropca_core::memory;
use ferropca_core::models::simca::{self, Class, ClassDistances};

use crate::arguments::{doubles, Fields};
use crate::failure::{respond, Outcome};
use crate::results::Output;
use crate::rows::model_of;
use crate::runner::Runner;
use crate::table::{work, Data};

fn class_of(model: &Fields) -> Outcome<Class<'_>> {
    let (transforms, loadings) = model_of(model)?;
    let (sdev, limits) = (doubles(model.get("sdev")?)?, doubles(model.get("limits")?)?);
    Ok(Class { transforms, loadings, sdev, t2_limit: limits[0], q_limit: limits[1] })
}

// Each of `models` is as `engine_project()` takes it, with `sdev` and the `limits` of T2 and Q.
#[extendr]
fn engine_simca(table: List, models: List, levels: Robj, session: List) -> Robj {
    respond(|| {
        let (data, runner) = (Data::new(&table)?, Runner::new(&session));
        let models = models.values().map(|model| Ok(Fields::new(&List::try_from(model)?)));
        let models = models.collect::<Outcome<Vec<_>>>()?;
        let classes = models.iter().map(class_of).collect::<Outcome<Vec<_>>>()?;
        let (table, widest) = (data.table()?, simca::widest(&classes));
        let doubles = table.rows() as f64 * (4 * classes.len() + widest) as f64;
        runner.run(0.0, |context| memory::reserve(context, doubles))?;
        let output = || Output::new(table.rows(), classes.len());
        let (mut t2, mut q, mut distance) = (output()?, output()?, output()?);
        let out = ClassDistances { t2: t2.view(), q: q.view(), combined: distance.view() };
        runner.run(classes.len() as f64 * work(&table, widest), |context| {
            simca::measure(context, &table, &classes, out)
        })?;
        let named =
            |output: Output| output.into_matrix(data.fields.or_null("row_names"), levels.clone());
        Ok(list!(distance = named(distance)?, t2 = named(t2)?, q = named(q)?))
    })
}

extendr_module! {
    mod simca;
    fn engine_simca;
}
