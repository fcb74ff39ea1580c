//! Errors as data. extendr would use an error's text as a printf format, so R raises them instead.

use std::any::Any;
use std::panic::{catch_unwind, AssertUnwindSafe};

use extendr_api::prelude::*;
use ferropca_core::{linalg, memory, Error};

use crate::jumps;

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

    /// A shortage of memory unwinds too.
    pub fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        if let Some(error) = payload.downcast_ref::<Error>() {
            return error.clone().into();
        }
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

    fn into_r(self, jump: Option<Robj>) -> Robj {
        let head = [
            ("kind", self.kind.into()),
            ("text", self.text.into()),
            ("jump", jump.unwrap_or_default()),
        ];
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
            Error::NotDosage { row, column, value } => Self::new("not_dosage")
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
            Error::OutOfMemory { needed, available } => Self::new("memory")
                .number("needed", needed)
                .number("available", available.unwrap_or(f64::NAN)),
            Error::UnknownInstructions { cap } => Self { text: cap, ..Self::new("instructions") },
            Error::DecompositionFailed | Error::Interrupted => Self::internal(error.to_string()),
        }
    }
}

impl From<extendr_api::Error> for Failure {
    fn from(error: extendr_api::Error) -> Self {
        Self::internal(error.to_string())
    }
}

/// The body of every entry point: its result, or a `ferropca_failure` list for its error, its panic
/// or the jump that R is to resume.
pub fn respond<T: Into<Robj>>(body: impl FnOnce() -> Outcome<T>) -> Robj {
    let attempt = || {
        memory::begin()?;
        linalg::instruction_set()?;
        body().map(Into::into)
    };
    jumps::shielded(
        || catch_unwind(AssertUnwindSafe(attempt)),
        |outcome, jump| match (outcome, jump) {
            (_, jump @ Some(_)) => Failure::new("jump").into_r(jump),
            (Ok(Ok(result)), _) => result,
            (Ok(Err(failure)), _) => failure.into_r(None),
            (Err(payload), _) => Failure::from_panic(payload).into_r(None),
        },
    )
}
