//! From tables and record batches, with their weights and gaps, to a summary.

use std::ops::Range;

use super::{Encoded, Moments};
use crate::context::chunks;
use crate::data::{Cells, Sample, Table, Values, Weights};
use crate::fit::missing::Census;
use crate::linalg::vector::{largest_by, sum};
use crate::{memory, Context, Error, Result};

/// Values that are still in the last-level cache when they are read the second time.
const RUN_VALUES: usize = 1 << 20;
/// Above this many columns the threads share one run, instead of each holding summaries of its own.
const WIDE: usize = 640;

/// What was left out of the rows that had a positive weight.
#[derive(Clone, Copy, Default)]
pub struct Omitted {
    pub rows: f64,
    pub cells: f64,
}

pub struct Tally {
    pub moments: Moments,
    pub omitted: Omitted,
}

impl Tally {
    fn merge(self, context: Context, other: Self) -> Result<Self> {
        let omitted = Omitted {
            rows: self.omitted.rows + other.omitted.rows,
            cells: self.omitted.cells + other.omitted.cells,
        };
        Ok(Self { moments: self.moments.merge(context, other.moments)?, omitted })
    }
}

/// Summarises a table, leaving out its incomplete rows if `omit`. A weight that is negative or not
/// finite is reported as a value of the column after the last.
pub fn summarise_rows(
    context: Context,
    table: &Table,
    weights: Option<&[f64]>,
    omit: bool,
) -> Result<Tally> {
    let given = weights.unwrap_or_default();
    if let Some(row) = given.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
        return Err(Error::NonFinite { row, column: table.columns(), value: given[row] });
    }
    // Most batches are complete, so gaps are only looked for once one has been met.
    match summarise_weighted(context, table, weights) {
        Err(Error::NonFinite { .. }) if omit => {}
        outcome => return outcome.map(|moments| Tally { moments, omitted: Omitted::default() }),
    }
    let mut gaps = Census::of(context, Sample::new(table))?.by_row;
    let mut kept = weights.map_or_else(|| vec![1.0; table.rows()], <[f64]>::to_vec);
    let mut rows = 0.0;
    for (weight, gaps) in kept.iter_mut().zip(&mut gaps) {
        if *weight == 0.0 {
            *gaps = 0.0;
        } else if *gaps > 0.0 {
            (*weight, rows) = (0.0, rows + 1.0);
        }
    }
    let moments = summarise_weighted(context, table, Some(&kept))?;
    Ok(Tally { moments, omitted: Omitted { rows, cells: sum(&gaps) } })
}

fn summarise_weighted(context: Context, table: &Table, weights: Option<&[f64]>) -> Result<Moments> {
    let largest = weights.map_or(1.0, |weights| largest_by(weights, |weight| weight));
    if table.rows() == 0 || largest == 0.0 {
        return Ok(Moments::empty(table.columns()));
    }
    let weights = weights.map(Weights::new);
    Moments::of(context, Sample { weights: weights.as_ref(), ..Sample::new(table) }, largest)
}

/// The variables of a record batch, followed by its weights if it has any.
pub struct Batch<'a> {
    pub rows: usize,
    pub columns: Vec<Encoded<'a>>,
}

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub variables: usize,
    pub omit: bool,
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
    fn in_place(&self, column: usize) -> Option<Values<'a>> {
        match &self.parts[..] {
            [(batch, rows)] => batch.columns[column].in_place(rows.clone()),
            _ => None,
        }
    }

    fn decode(&self, column: usize) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.rows);
        for (batch, rows) in &self.parts {
            batch.columns[column].decode(rows.clone(), &mut values);
        }
        values
    }

    fn summarise(&self, context: Context, rules: Rules) -> Result<Tally> {
        let Rules { variables, omit, missing_codes } = rules;
        let read: Vec<_> =
            (0..variables).map(|j| self.in_place(j).ok_or_else(|| self.decode(j))).collect();
        let columns =
            read.iter().map(|column| column.as_ref().map_or_else(|own| Values::F64(own), |&v| v));
        let table = Table::new(Cells::Columns(columns.collect()), self.rows, variables)
            .with_missing_codes(missing_codes);
        let weighted = self.parts.first().is_some_and(|(batch, _)| batch.columns.len() > variables);
        let mut weights = weighted.then(|| self.decode(variables));
        for weight in weights.iter_mut().flatten().filter(|weight| missing_codes.contains(weight)) {
            *weight = f64::NAN;
        }
        summarise_rows(context, &table, weights.as_deref(), omit).map_err(|error| match error {
            Error::NonFinite { row, column, value } => {
                Error::NonFinite { row: self.first_row + row, column, value }
            }
            other => other,
        })
    }
}
