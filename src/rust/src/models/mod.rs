//! Entry points for `ferropca_core`: models.

use extendr_api::prelude::*;
use ferropca_core::fit::Request;
use ferropca_core::models::{best_columns, Groups, ModelError};

use crate::arguments::{matrix, positions, Fields};
use crate::failure::{respond, Failure, Outcome};
use crate::fit::request;
use crate::results::integer_vector;

mod cluster;
mod discriminant;
mod regression;
mod simca;

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Data(error) => error.into(),
            ModelError::ConstantRow { row } => Self::new("constant_row").positions("row", &[row]),
            ModelError::Singular { class, column, held_out } => Self::new("singular")
                .positions("class", class.as_slice())
                .positions("column", &[column])
                .positions("held_out", held_out.as_slice()),
        }
    }
}

/// The folds that `options$folds` numbers from one, with none empty.
fn folds_of(options: &Fields) -> Outcome<Groups> {
    let labels = positions(options.get("folds")?)?;
    Ok(Groups::from_labels(&labels, labels.iter().max().map_or(0, |last| last + 1)))
}

/// The components to refit in each fold, if `options$k` asks for any.
fn components_of(options: &Fields) -> Outcome<Option<Request<'_>>> {
    options.optional("k").map(|_| request(options)).transpose()
}

// For each row, the first column whose value times `sign` is largest; `NA` if that is under `least`.
#[extendr]
fn engine_best_columns(values: Robj, sign: f64, least: f64, _session: List) -> Robj {
    let number = |best: Option<usize>| best.map_or(i32::na(), |column| column as i32 + 1);
    respond(|| {
        integer_vector(values.nrows(), best_columns(matrix(&values)?, sign, least).map(number))
    })
}

extendr_module! {
    mod models;
    use cluster;
    use discriminant;
    use regression;
    use simca;
    fn engine_best_columns;
}
