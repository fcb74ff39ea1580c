//! Products with sparse data that is centred and scaled only implicitly.
//!
//! Vectors go in groups of eight, stored by row, so that each stored value touches one cache line.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::{Gaps, Oriented, Sample, Standardised, Table};
use crate::context::chunks;
use crate::linalg::vector::{prefetch, update, vectorised};
use crate::linalg::{split_rows, zeros, Matrix, ReborrowMut, View, ViewMut, Whole};
use crate::{Context, Result};

const WIDTH: usize = 8;
/// Rows whose lines fit in the second-level cache.
const CACHED_ROWS: usize = 8192;
/// How many columns ahead their stored values are fetched.
const LOOKAHEAD: usize = 1;

/// Whether skipping the zeros is quicker than reading the table in dense blocks.
pub fn pays(table: &Table) -> bool {
    table.sparse_count().is_some_and(|count| 2 * count < table.rows() * table.columns())
}

/// One row of a group of vectors.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([f64; WIDTH]);

impl Line {
    #[inline(always)]
    fn plus(self, factor: f64, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + factor * other.0[lane]))
    }

    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        Self(std::array::from_fn(|lane| factor * self.0[lane]))
    }
}

fn to_lines(matrix: View, group: Range<usize>) -> Vec<Line> {
    let entry = |i: usize, lane: usize| {
        if lane < group.len() {
            matrix[(i, group.start + lane)]
        } else {
            0.0
        }
    };
    (0..matrix.nrows()).map(|i| Line(std::array::from_fn(|lane| entry(i, lane)))).collect()
}

fn write_lines(lines: &[Line], mut target: ViewMut, group: Range<usize>) {
    for (i, line) in lines.iter().enumerate() {
        for (j, value) in group.clone().zip(line.0) {
            target[(i, j)] = value;
        }
    }
}

fn total(lines: &[Line]) -> Line {
    let sum = |lines: &[Line]| lines.iter().fold(Line::default(), |sum, &line| sum.plus(1.0, line));
    lines.chunks(256).fold(Line::default(), |total, chunk| total.plus(1.0, sum(chunk)))
}

/// Multiplies each line by the root of its row's weight.
fn weigh(data: Standardised, first: usize, lines: &mut [Line]) {
    if let Some(weights) = data.sample.weights {
        for (line, &root) in lines.iter_mut().zip(&weights.roots()[first..]) {
            *line = if root > 0.0 { line.times(root) } else { Line::default() };
        }
    }
}

fn panel_rows(data: Standardised) -> usize {
    // Panels so short that a column has only a few values in each cost more than cache misses do.
    let per_column = data.sample.table.sparse_count().unwrap_or(0) / data.columns().max(1);
    CACHED_ROWS.max(256 * data.rows() / per_column.max(1))
}

/// The stored values of one column within a panel.
#[derive(Clone, Copy)]
struct Segment<'a> {
    rows: &'a [i32],
    values: &'a [f64],
    /// Centring a column of mostly stored values after the product could cancel all its digits,
    /// so it is expanded and centred first.
    expanded: bool,
}

/// Some rows of some columns, without their weights.
struct Panel<'a> {
    data: Standardised<'a>,
    rows: Range<usize>,
    first_column: usize,
    segments: Vec<Segment<'a>>,
    /// Whether stored values may be missing, or stand in rows of no weight, and so need a look.
    untidy: bool,
}

impl<'a> Panel<'a> {
    fn new(data: Standardised<'a>, rows: Range<usize>, columns: Range<usize>) -> Self {
        let Sample { table, weights, gaps } = data.sample;
        let segment = |column: usize| {
            let (indices, values) = table.stored(column);
            let position = |row: usize| locate(indices, row, table.rows());
            let range = position(rows.start)..position(rows.end);
            let expanded = match weights {
                Some(_) => {
                    data.transforms[column].apply(0.0).abs() * data.sample.total_weight().sqrt()
                        > 16.0
                }
                None => false,
            } || 8 * indices.len() > 7 * table.rows();
            Segment { rows: &indices[range.clone()], values: &values[range], expanded }
        };
        let untidy =
            weights.is_some() || gaps == Gaps::FillWithMean || !table.missing_codes().is_empty();
        Self {
            data,
            first_column: columns.start,
            segments: columns.map(segment).collect(),
            rows,
            untidy,
        }
    }

    /// Calls `visit` with the index, the local rows' values and the centre of each column, such that
    /// a standardised cell is `(value - centre) * factor` and other cells hold zero.
    #[inline(always)]
    fn for_each_column(&self, mut visit: impl FnMut(usize, &[i32], &[f64], f64, f64)) {
        let unweighted =
            Standardised { sample: Sample { weights: None, ..self.data.sample }, ..self.data };
        let (mut all_rows, mut scratch) = (Vec::new(), Vec::new());
        for (index, segment) in self.segments.iter().enumerate() {
            if let Some(ahead) = self.segments.get(index + LOOKAHEAD) {
                (0..ahead.rows.len().min(256)).step_by(16).for_each(|at| prefetch(ahead.rows, at));
                (0..ahead.rows.len().min(256)).step_by(8).for_each(|at| prefetch(ahead.values, at));
            }
            let column = self.first_column + index;
            let map = self.data.transforms[column];
            let (rows, values, center, factor) = if segment.expanded {
                if all_rows.is_empty() {
                    all_rows.extend(self.rows.clone().map(|row| row as i32));
                }
                scratch.resize(self.rows.len(), 0.0);
                unweighted.read_column(column, self.rows.start, &mut scratch);
                self.tidy(&all_rows, &mut scratch, &[], 0.0);
                (&all_rows[..], &scratch[..], 0.0, 1.0)
            } else if self.untidy {
                scratch.clear();
                scratch.extend(segment.values);
                self.tidy(
                    segment.rows,
                    &mut scratch,
                    self.data.sample.table.missing_codes(),
                    map.fill,
                );
                (segment.rows, &scratch[..], map.center, map.factor)
            } else {
                (segment.rows, segment.values, map.center, map.factor)
            };
            visit(index, rows, values, center, factor);
        }
    }

    /// Fills the gaps, and clears the rows of no weight, which may hold anything.
    fn tidy(&self, rows: &[i32], values: &mut [f64], codes: &[f64], fill: f64) {
        let Sample { weights, gaps, .. } = self.data.sample;
        let fill = if gaps == Gaps::FillWithMean { fill } else { f64::NAN };
        for (&row, value) in rows.iter().zip(values) {
            if weights.is_some_and(|weights| weights.values()[row as usize] == 0.0) {
                *value = 0.0;
            } else if value.is_nan() || codes.contains(value) {
                *value = fill;
            }
        }
    }

    /// Adds the panel times `by_column` to `by_row`, but for a line that every row still lacks,
    /// which is returned.
    fn scatter(&self, by_column: &[Line], by_row: &mut [Line]) -> Line {
        let first = self.rows.start;
        vectorised(
            #[inline(always)]
            || {
                let mut shared = Line::default();
                self.for_each_column(
                    #[inline(always)]
                    |index, rows, values, center, factor| {
                        let line = by_column[index].times(factor);
                        shared = shared.plus(-center, line);
                        for (&row, &value) in rows.iter().zip(values) {
                            let target = &mut by_row[row as usize - first];
                            *target = target.plus(value, line);
                        }
                    },
                );
                shared
            },
        )
    }

    /// Adds the panel's transpose times `by_row`, whose lines add up to `sum`, to `by_column`.
    fn gather(&self, by_row: &[Line], sum: Line, by_column: &mut [Line]) {
        let first = self.rows.start;
        vectorised(
            #[inline(always)]
            || {
                self.for_each_column(
                    #[inline(always)]
                    |index, rows, values, center, factor| {
                        let mut line = sum.times(-center);
                        for (&row, &value) in rows.iter().zip(values) {
                            line = line.plus(value, by_row[row as usize - first]);
                        }
                        by_column[index] = by_column[index].plus(factor, line);
                    },
                );
            },
        );
    }

    /// The panel times `by_column`.
    fn multiply(&self, by_column: &[Line], by_row: &mut Vec<Line>) {
        by_row.clear();
        by_row.resize(self.rows.len(), Line::default());
        let shared = self.scatter(by_column, by_row);
        by_row.iter_mut().for_each(|line| *line = line.plus(1.0, shared));
    }

    /// Writes each row's sum of squares.
    fn row_squares(&self, squares: &mut [f64]) {
        squares.fill(0.0);
        let mut shared = 0.0;
        self.for_each_column(|_, rows, values, center, factor| {
            let zero = (center * factor).powi(2);
            shared += zero;
            for (&row, &value) in rows.iter().zip(values) {
                squares[row as usize - self.rows.start] +=
                    ((value - center) * factor).powi(2) - zero;
            }
        });
        update(squares, &vec![shared; squares.len()], |square, shared| square + shared);
    }
}

/// The position of the first index that is at least `row`.
fn locate(indices: &[i32], row: usize, rows: usize) -> usize {
    match row {
        0 => 0,
        _ if row == rows => indices.len(),
        _ => indices.partition_point(|&index| (index as usize) < row),
    }
}

fn add_lines(mut left: Vec<Line>, right: Vec<Line>) -> Vec<Line> {
    left.iter_mut().zip(right).for_each(|(left, right)| *left = left.plus(1.0, right));
    left
}

/// Products with `A'A`. Finding where columns cross panels costs more than a product, so it is
/// done once.
pub struct NormalProduct<'a> {
    oriented: Oriented<'a>,
    /// For tall data, each thread's panels, and its space for their scores.
    shares: Vec<(Vec<Panel<'a>>, Mutex<Vec<Line>>)>,
}

impl<'a> NormalProduct<'a> {
    pub fn new(context: Context, oriented: Oriented<'a>) -> Result<Self> {
        let data = oriented.data;
        let ranges = if oriented.is_wide() {
            Vec::new()
        } else {
            context.split(data.rows(), 256, data.rows())
        };
        let shares = context.map(ranges, |context, range| {
            let height = range.len().div_ceil(range.len().div_ceil(panel_rows(data)));
            let panel =
                |rows| context.checkpoint().map(|()| Panel::new(data, rows, 0..data.columns()));
            Ok((chunks(range, height).map(panel).collect::<Result<_>>()?, Mutex::default()))
        })?;
        Ok(Self { oriented, shares })
    }

    pub fn apply(&self, context: Context, basis: View) -> Result<Matrix> {
        let data = self.oriented.data;
        let mut result = zeros(basis.nrows(), basis.ncols());
        for group in chunks(0..basis.ncols(), WIDTH) {
            let mut lines = to_lines(basis, group.clone());
            let product = if self.oriented.is_wide() {
                weigh(data, 0, &mut lines);
                let (sum, tasks) =
                    (total(&lines), context.split(data.columns(), 256, data.columns()));
                let part =
                    |context: Context, columns| wide_part(context, data, columns, &lines, sum);
                let mut product = context.reduce(&tasks, &part, &add_lines)?;
                weigh(data, 0, &mut product);
                product
            } else {
                let parts = context.map(&self.shares, |context, (panels, scores)| {
                    tall_part(
                        context,
                        panels,
                        &lines,
                        &mut scores.lock().unwrap_or_else(PoisonError::into_inner),
                    )
                })?;
                parts.into_iter().reduce(add_lines).unwrap_or_default()
            };
            write_lines(&product, result.whole_mut(), group);
        }
        Ok(result)
    }
}

fn tall_part(
    context: Context,
    panels: &[Panel],
    basis: &[Line],
    scores: &mut Vec<Line>,
) -> Result<Vec<Line>> {
    let mut product = vec![Line::default(); basis.len()];
    for panel in panels {
        context.checkpoint()?;
        panel.multiply(basis, scores);
        // Once for `A`, and once for its transpose.
        weigh(panel.data, panel.rows.start, scores);
        weigh(panel.data, panel.rows.start, scores);
        panel.gather(scores, total(scores), &mut product);
    }
    Ok(product)
}

fn wide_part(
    context: Context,
    data: Standardised,
    range: Range<usize>,
    basis: &[Line],
    sum: Line,
) -> Result<Vec<Line>> {
    let (mut product, mut shared) = (vec![Line::default(); basis.len()], Line::default());
    for columns in chunks(range, 1024) {
        context.checkpoint()?;
        let mut loadings = vec![Line::default(); columns.len()];
        let panel = Panel::new(data, 0..data.rows(), columns);
        panel.gather(basis, sum, &mut loadings);
        shared = shared.plus(1.0, panel.scatter(&loadings, &mut product));
    }
    product.iter_mut().for_each(|line| *line = line.plus(1.0, shared));
    Ok(product)
}

/// Writes the data's transpose times `basis` to `target`.
pub fn project_columns(
    context: Context,
    data: Standardised,
    basis: View,
    mut target: ViewMut,
) -> Result<()> {
    let tasks = context.split(data.columns(), 256, 4096);
    for group in chunks(0..basis.ncols(), WIDTH) {
        let mut lines = to_lines(basis, group.clone());
        weigh(data, 0, &mut lines);
        let sum = total(&lines);
        context.map(
            split_rows(target.rb_mut(), &tasks).into_iter().zip(&tasks),
            |context, (target, columns)| {
                let mut loadings = vec![Line::default(); columns.len()];
                Panel::new(data, 0..data.rows(), columns.clone()).gather(
                    &lines,
                    sum,
                    &mut loadings,
                );
                write_lines(&loadings, target, group.clone());
                context.advance(columns.len() * group.len() / basis.ncols())
            },
        )?;
    }
    Ok(())
}

/// Scores unweighted sparse rows, a panel at a time.
pub struct Scorer<'a> {
    data: Standardised<'a>,
    groups: Vec<(Range<usize>, Vec<Line>)>,
}

impl<'a> Scorer<'a> {
    pub fn new(data: Standardised<'a>, loadings: View) -> Self {
        let groups = chunks(0..loadings.ncols(), WIDTH)
            .map(|group| (group.clone(), to_lines(loadings, group)));
        Self { data, groups: groups.collect() }
    }

    pub fn panel_rows(&self) -> usize {
        panel_rows(self.data)
    }

    /// Writes the scores of some rows, and their total sums of squares.
    pub fn score(&self, rows: Range<usize>, mut scores: ViewMut, squares: Option<&mut [f64]>) {
        let (panel, mut lines) = (Panel::new(self.data, rows, 0..self.data.columns()), Vec::new());
        for (group, loadings) in &self.groups {
            panel.multiply(loadings, &mut lines);
            write_lines(&lines, scores.rb_mut(), group.clone());
        }
        if let Some(squares) = squares {
            panel.row_squares(squares);
        }
    }
}
