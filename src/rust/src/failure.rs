//! Errors as data. extendr would use an error's text as a printf format, so R raises them instead.

use std::any::Any;
use std::panic::{catch_unwind, AssertUnwindSafe};

use extendr_api::prelude::*;
use ferropca_core::Error;

pub type Outcome<T> = std::result::Result<T, Failure>;

/// A kind of error, and the numbers that R needs to word it. Positions count from one.
pub struct Failure {
    kind: &'static str,
    fields: Vec<(&'static str, Vec<f64>)>,
    text: String,
}

impl Failure {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, fields: Vec::new(), text: String::new() }
    }

    /// A fault of the package rather than of its input.
    pub fn internal(text: impl Into<String>) -> Self {
        Self { text: text.into().replace('\0', " "), ..Self::new("internal") }
    }

    pub fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        Self::internal(text.unwrap_or("unknown cause"))
    }

    pub fn number(mut self, name: &'static str, value: f64) -> Self {
        self.fields.push((name, vec![value]));
        self
    }

    /// Adds zero-based positions.
    pub fn positions(mut self, name: &'static str, positions: &[usize]) -> Self {
        self.fields.push((name, positions.iter().map(|&position| position as f64 + 1.0).collect()));
        self
    }

    fn into_r(self) -> Robj {
        let head = [("kind", Robj::from(self.kind)), ("text", Robj::from(self.text))];
        let fields = self.fields.into_iter().map(|(name, values)| (name, Robj::from(values)));
        let mut list =
            Robj::from(List::from_pairs(head.into_iter().chain(fields).collect::<Vec<_>>()));
        // Setting a class on a fresh list cannot fail.
        let _ = list.set_class(["ferropca_failure"]);
        list
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::NonFinite { row, column, value } => Self::new("non_finite")
                .positions("row", &[row])
                .positions("column", &[column])
                .number("value", value),
            Error::OutOfRange { column } => {
                Self::new("out_of_range").positions("column", &[column])
            }
            Error::ConstantColumns { columns } => {
                Self::new("constant").positions("columns", &columns)
            }
            Error::EmptyColumn { column } => {
                Self::new("empty_column").positions("column", &[column])
            }
            Error::NotConverged { residual, passes } => Self::new("not_converged")
                .number("residual", residual)
                .number("passes", passes as f64),
            Error::DecompositionFailed => Self::internal(error.to_string()),
            Error::OutOfMemory { needed, available } => Self::new("memory")
                .number("needed", needed)
                .number("available", available.unwrap_or(f64::NAN)),
            Error::Interrupted => Self::new("interrupted"),
        }
    }
}

impl From<extendr_api::Error> for Failure {
    fn from(error: extendr_api::Error) -> Self {
        Self::internal(error.to_string())
    }
}

/// The body of every entry point: its result, or its error or panic as a `ferropca_failure` list.
pub fn respond<T: Into<Robj>>(body: impl FnOnce() -> Outcome<T>) -> Robj {
    let outcome = catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|payload| Err(Failure::from_panic(payload)));
    outcome.map_or_else(Failure::into_r, Into::into)
}
