//! From record batches to a tally, on every thread.

use std::ops::Range;

use super::{Encoded, Moments, Tally};
use crate::context::chunks;
use crate::data::{Cells, Table, Values};
use crate::linalg::vector::transform;
use crate::{memory, Context, Error, Result};

/// Values that are still in the last-level cache when they are read the second time.
const RUN_VALUES: usize = 1 << 20;
/// Above this many columns the threads share one run, instead of each holding summaries of its own.
const WIDE: usize = 640;

/// The variables of a record batch, followed by its weights if it has any.
pub struct Batch<'a> {
    pub rows: usize,
    pub columns: Vec<Encoded<'a>>,
}

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub variables: usize,
    /// The variables that may only count the rows.
    pub indices: &'a [usize],
    pub missing_codes: &'a [f64],
}

/// Consecutive rows that are summarised together: part of one batch, or several small ones.
#[derive(Default)]
struct Run<'a> {
    first_row: usize,
    rows: usize,
    parts: Vec<(&'a Batch<'a>, Range<usize>)>,
}

/// Summarises batches. The row in an error counts from the start of the first.
pub fn summarise_batches(context: Context, batches: &[Batch], rules: Rules) -> Result<Tally> {
    let columns = rules.variables;
    let rows: usize = batches.iter().map(|batch| batch.rows).sum();
    let side_by_side = if columns > WIDE { 1 } else { context.threads() };
    let runs = rows.div_ceil((RUN_VALUES / columns).clamp(1, 1 << 16)).max(1);
    let length = rows.div_ceil(runs.next_multiple_of(side_by_side)).max(8 * columns);
    let each = Moments::doubles_needed(rows as f64, columns) + (rows.min(length) * columns) as f64;
    memory::reserve(context, each * side_by_side as f64)?;
    context.begin("Summarising the rows", rows);
    summarise_runs(context, &plan_runs(batches, length), rules)
}

/// Cuts long batches and joins short ones. There is always at least one run.
fn plan_runs<'a>(batches: &'a [Batch], length: usize) -> Vec<Run<'a>> {
    let (mut runs, mut row) = (vec![Run::default()], 0);
    for batch in batches.iter().filter(|batch| batch.rows > 0) {
        for part in chunks(0..batch.rows, batch.rows.div_ceil(batch.rows.div_ceil(length))) {
            // Joining copies, which only pays for parts too short to be worth a merge.
            let joins = |run: &Run| run.rows == 0 || run.rows + 4 * part.len() <= length;
            if !runs.last().is_some_and(joins) {
                runs.push(Run { first_row: row, ..Run::default() });
            }
            row += part.len();
            let last = runs.len() - 1;
            runs[last].rows += part.len();
            runs[last].parts.push((batch, part));
        }
    }
    runs
}

fn summarise_runs(context: Context, runs: &[Run], rules: Rules) -> Result<Tally> {
    if let [run] = runs {
        let tally = run.summarise(context.quiet(), rules)?;
        return context.advance(run.rows).map(|()| tally);
    }
    let (early, late) = runs.split_at(runs.len() / 2);
    let (early, late) = if rules.variables > WIDE {
        (summarise_runs(context, early, rules)?, summarise_runs(context, late, rules)?)
    } else {
        let (early, late) = context.join(
            |half| summarise_runs(half, early, rules),
            |half| summarise_runs(half, late, rules),
        );
        (early?, late?)
    };
    early.merge(context, late)
}

impl<'a> Run<'a> {
    fn in_place(&self, column: usize, codes: &[f64]) -> Option<Values<'a>> {
        let [(batch, rows)] = &self.parts[..] else { return None };
        let column = batch.columns[column];
        column.in_place(rows.clone()).filter(|_| column.encoding.rounded(codes).is_empty())
    }

    /// A column as doubles, with NaN where it is missing or holds a code that it had to round.
    fn decode(&self, column: usize, codes: &[f64]) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.rows);
        for (batch, rows) in &self.parts {
            let (column, start) = (batch.columns[column], values.len());
            column.decode(rows.clone(), &mut values);
            for code in column.encoding.rounded(codes) {
                transform(
                    &mut values[start..],
                    |value| if value == code { f64::NAN } else { value },
                );
            }
        }
        values
    }

    fn summarise(&self, context: Context, rules: Rules) -> Result<Tally> {
        let Rules { variables, indices, missing_codes } = rules;
        let read: Vec<_> = (0..variables)
            .map(|j| self.in_place(j, missing_codes).ok_or_else(|| self.decode(j, missing_codes)))
            .collect();
        let columns =
            read.iter().map(|column| column.as_ref().map_or_else(|own| Values::F64(own), |&v| v));
        let table = Table::new(Cells::Columns(columns.collect()), self.rows, variables)
            .with_missing_codes(missing_codes);
        let weighted = self.parts.first().is_some_and(|(batch, _)| batch.columns.len() > variables);
        let mut weights = weighted.then(|| self.decode(variables, missing_codes));
        for weight in weights.iter_mut().flatten().filter(|weight| missing_codes.contains(weight)) {
            *weight = f64::NAN;
        }
        Tally::of(context, &table, weights.as_deref(), indices).map_err(|error| match error {
            Error::NonFinite { row, column, value } => {
                Error::NonFinite { row: self.first_row + row, column, value }
            }
            other => other,
        })
    }
}
