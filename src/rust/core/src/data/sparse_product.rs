//! Products with sparse data that is centred and scaled only implicitly.

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::project::{project_rows, RowScorer};
use super::sparse_cross::{self, Entries};
use super::{Costs, Gaps, NormalProduct, Oriented, Passes, Sample, Standardised, Table};
use crate::context::chunks;
use crate::linalg::lines::{Line, Lines, WIDTH};
use crate::linalg::vector::{prefetch, transform, vectorised};
use crate::linalg::{split_rows, zeros, Matrix, ReborrowMut, View, ViewMut, Whole};
use crate::{Context, Result};

/// Rows whose lines fit in the second-level cache.
const CACHED_ROWS: usize = 9000;
/// How many stored values ahead, roughly, they are fetched.
const LOOKAHEAD: usize = 900;
/// Columns of wide data whose stored values are still in cache when they are read again.
const CACHED_COLUMNS: usize = 1024;

/// Whether skipping the zeros is quicker than reading the table in dense blocks.
pub fn pays(table: &Table) -> bool {
    table.sparse_count().is_some_and(|count| 2 * count < table.rows() * table.columns())
}

/// Compressed sparse columns, for which skipping the zeros pays.
pub struct SparseColumns;

impl Passes for SparseColumns {
    fn costs(&self, sample: Sample) -> Costs {
        sparse_cross::costs(sample, self)
    }

    fn quick_cross_product(&self, context: Context, data: Oriented) -> Result<(Matrix, f64)> {
        sparse_cross::quick_cross_product(context, data, self)
    }

    fn normal_product<'a>(
        &'a self,
        context: Context<'a>,
        data: Oriented<'a>,
        _: Option<&'a OnceLock<Vec<f64>>>,
    ) -> Result<NormalProduct<'a>> {
        let product = SparseNormal::new(context, data)?;
        Ok(Box::new(move |basis| product.apply(context, basis)))
    }

    fn project_columns(
        &self,
        context: Context,
        data: Oriented,
        basis: View,
        target: ViewMut,
    ) -> Result<()> {
        project_columns(context, data.data, basis, target)
    }

    fn project(
        &self,
        context: Context,
        data: Standardised,
        loadings: View,
        scores: ViewMut,
        residuals: Option<&mut [f64]>,
    ) -> Result<()> {
        let scorer = SparseScorer { data, groups: Lines::groups(loadings) };
        project_rows(context, data, loadings, Some(&scorer), scores, residuals)
    }
}

impl Entries for SparseColumns {
    fn counts(&self, table: &Table) -> Vec<f64> {
        if !table.is_wide() {
            return (0..table.columns())
                .map(|column| table.stored(column).0.len() as f64)
                .collect();
        }
        let mut counts = vec![0.0; table.rows()];
        for run in chunks(0..table.columns(), table.columns().div_ceil(1024).max(1)) {
            let rows = table.stored(run.start).0;
            rows.iter().for_each(|&row| counts[row as usize] += run.len() as f64);
        }
        counts
    }

    #[inline(always)]
    fn for_each(
        &self,
        table: &Table,
        rows: Range<usize>,
        columns: Range<usize>,
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        for column in columns {
            let (indices, values) = table.stored(column);
            let first = locate(indices, rows.start, table.rows());
            for (&row, &value) in indices[first..].iter().zip(&values[first..]) {
                if row as usize >= rows.end {
                    break;
                }
                visit(row as usize, column, value);
            }
        }
    }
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

/// A panel's column, in which a standardised cell is `(value - center) * factor`, with a value of
/// zero in the rows that are not listed.
struct SparseColumn<'a> {
    rows: &'a [i32],
    values: &'a [f64],
    first_row: usize,
    center: f64,
    factor: f64,
    /// A column that will be read soon after this one.
    next: Segment<'a>,
}

impl SparseColumn<'_> {
    /// Calls `visit` with a count from 0 to 7, the row within the panel and the value of each entry.
    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(usize, usize, f64)) {
        let (rows, values, first) =
            (self.rows.chunks_exact(8), self.values.chunks_exact(8), self.first_row);
        let rest = rows.remainder().iter().zip(values.remainder());
        for (batch, (rows, values)) in rows.zip(values).enumerate() {
            let ahead = self.next.rows.len().min(8 * batch);
            prefetch(self.next.rows, ahead);
            prefetch(self.next.values, ahead);
            // Rows read before any store let the processor work on all eight entries at once.
            let rows: [usize; 8] = std::array::from_fn(|i| rows[i] as usize - first);
            for i in 0..8 {
                visit(i, rows[i], values[i]);
            }
        }
        for ahead in (self.rows.len() / 8 * 8..self.next.rows.len() + 7).step_by(8) {
            prefetch(self.next.rows, ahead);
            prefetch(self.next.values, ahead);
        }
        for (&row, &value) in rest {
            visit(0, row as usize - first, value);
        }
    }
}

/// Some rows of some columns, without their weights.
struct SparsePanel<'a> {
    data: Standardised<'a>,
    rows: Range<usize>,
    first_column: usize,
    segments: Vec<Segment<'a>>,
    /// How many columns ahead their stored values are fetched.
    lookahead: usize,
    /// Whether stored values may be missing, or stand in rows of no weight, and so need a look.
    untidy: bool,
}

impl<'a> SparsePanel<'a> {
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
        let segments: Vec<Segment> = columns.clone().map(segment).collect();
        let stored: usize = segments.iter().map(|segment| segment.rows.len()).sum();
        let lookahead = (LOOKAHEAD * segments.len() / stored.max(1)).clamp(1, 16);
        Self { data, first_column: columns.start, segments, lookahead, rows, untidy }
    }

    #[inline(always)]
    fn for_each_column(&self, mut visit: impl FnMut(usize, SparseColumn)) {
        let unweighted =
            Standardised { sample: Sample { weights: None, ..self.data.sample }, ..self.data };
        let (mut all_rows, mut scratch) = (Vec::new(), Vec::new());
        for (index, segment) in self.segments.iter().enumerate() {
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
            let next = *self.segments.get(index + self.lookahead).unwrap_or(segment);
            visit(
                index,
                SparseColumn { rows, values, first_row: self.rows.start, center, factor, next },
            );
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
        #[inline(always)]
        fn add_column(column: SparseColumn, line: Line, by_row: &mut [Line]) {
            column.for_each(
                #[inline(always)]
                |_, row, value| by_row[row] = by_row[row].plus(value, line),
            );
        }
        vectorised(
            #[inline(always)]
            || {
                let mut shared = Line::default();
                self.for_each_column(
                    #[inline(always)]
                    |index, column| {
                        let line = by_column[index].times(column.factor);
                        shared = shared.plus(-column.center, line);
                        add_column(column, line, by_row);
                    },
                );
                shared
            },
        )
    }

    /// Adds the panel's transpose times `by_row`, whose lines add up to `sum`, to `by_column`.
    fn gather(&self, by_row: &[Line], sum: Line, by_column: &mut [Line]) {
        vectorised(
            #[inline(always)]
            || {
                self.for_each_column(
                    #[inline(always)]
                    |index, column| {
                        let mut sums = [sum.times(-column.center), Line::default()];
                        column.for_each(
                            #[inline(always)]
                            |i, row, value| sums[i % 2] = sums[i % 2].plus(value, by_row[row]),
                        );
                        by_column[index] =
                            by_column[index].plus(column.factor, sums[0].plus(1.0, sums[1]));
                    },
                );
            },
        );
    }

    /// The panel times `by_column`.
    fn multiply(&self, by_column: &[Line], by_row: &mut Lines) {
        by_row.reset(self.rows.len());
        let shared = self.scatter(by_column, by_row);
        by_row.add_to_each(shared);
    }

    /// Writes each row's sum of squares.
    fn row_squares(&self, squares: &mut [f64]) {
        squares.fill(0.0);
        let mut shared = 0.0;
        self.for_each_column(|_, column| {
            let square = |value: f64| ((value - column.center) * column.factor).powi(2);
            let zero = square(0.0);
            shared += zero;
            column.for_each(|_, row, value| squares[row] += square(value) - zero);
        });
        transform(squares, |square| square + shared);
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

/// Products with `A'A`. Finding where columns cross panels costs more than a product, and fresh
/// memory nearly as much, so both are kept from one product to the next.
struct SparseNormal<'a> {
    oriented: Oriented<'a>,
    /// The basis as lines, and the threads' shares.
    space: Mutex<(Lines, Vec<Share<'a>>)>,
}

/// One thread's part of the long side.
struct Share<'a> {
    panels: Vec<SparsePanel<'a>>,
    /// One panel of `A` times the basis.
    projected: Lines,
    product: Lines,
}

impl<'a> SparseNormal<'a> {
    fn new(context: Context, oriented: Oriented<'a>) -> Result<Self> {
        let (data, wide) = (oriented.data, oriented.is_wide());
        let longest = if wide { CACHED_COLUMNS } else { panel_rows(data) };
        let ranges = context.split(oriented.long(), 256, oriented.long());
        let shares = context.map(ranges, |context, range| {
            let length = range.len().div_ceil(range.len().div_ceil(longest));
            let panel = |part| {
                context.checkpoint()?;
                let whole = 0..oriented.short();
                Ok(if wide {
                    SparsePanel::new(data, whole, part)
                } else {
                    SparsePanel::new(data, part, whole)
                })
            };
            let panels = chunks(range, length).map(panel).collect::<Result<_>>()?;
            Ok(Share { panels, projected: Lines::default(), product: Lines::default() })
        })?;
        Ok(Self { oriented, space: Mutex::new((Lines::default(), shares)) })
    }

    fn apply(&self, context: Context, vectors: View) -> Result<Matrix> {
        let Self { oriented, space } = self;
        let (basis, shares) = &mut *space.lock().unwrap_or_else(PoisonError::into_inner);
        let mut result = zeros(vectors.nrows(), vectors.ncols());
        for group in chunks(0..vectors.ncols(), WIDTH) {
            basis.read(vectors, group.clone());
            if oriented.is_wide() {
                weigh(oriented.data, 0, basis);
                let sum = basis.total();
                context.map(shares.iter_mut(), |context, share| share.wide(context, basis, sum))?;
            } else {
                context.map(shares.iter_mut(), |context, share| share.tall(context, basis))?;
            }
            let (first, rest) = shares.split_at_mut(1);
            let product = &mut first[0].product;
            rest.iter().for_each(|share| product.add(&share.product));
            if oriented.is_wide() {
                weigh(oriented.data, 0, product);
            }
            product.write(result.whole_mut(), group);
        }
        Ok(result)
    }
}

impl Share<'_> {
    fn tall(&mut self, context: Context, basis: &[Line]) -> Result<()> {
        let Self { panels, projected: scores, product } = self;
        product.reset(basis.len());
        for panel in panels {
            context.checkpoint()?;
            panel.multiply(basis, scores);
            // Once for `A`, and once for its transpose.
            weigh(panel.data, panel.rows.start, scores);
            weigh(panel.data, panel.rows.start, scores);
            panel.gather(scores, scores.total(), product);
        }
        Ok(())
    }

    /// The lines of `basis` add up to `sum`.
    fn wide(&mut self, context: Context, basis: &[Line], sum: Line) -> Result<()> {
        let Self { panels, projected: loadings, product } = self;
        product.reset(basis.len());
        let mut shared = Line::default();
        for panel in panels {
            context.checkpoint()?;
            loadings.reset(panel.segments.len());
            panel.gather(basis, sum, loadings);
            shared = shared.plus(1.0, panel.scatter(loadings, product));
        }
        product.add_to_each(shared);
        Ok(())
    }
}

/// Writes the data's transpose times `basis` to `target`.
fn project_columns(
    context: Context,
    data: Standardised,
    basis: View,
    mut target: ViewMut,
) -> Result<()> {
    let tasks = context.split(data.columns(), 256, 4096);
    for group in chunks(0..basis.ncols(), WIDTH) {
        let mut lines = Lines::of(basis, group.clone());
        weigh(data, 0, &mut lines);
        let sum = lines.total();
        context.map(
            split_rows(target.rb_mut(), &tasks).into_iter().zip(&tasks),
            |context, (target, columns)| {
                let mut loadings = Lines::zeros(columns.len());
                SparsePanel::new(data, 0..data.rows(), columns.clone()).gather(
                    &lines,
                    sum,
                    &mut loadings,
                );
                loadings.write(target, group.clone());
                context.advance(columns.len() * group.len() / basis.ncols())
            },
        )?;
    }
    Ok(())
}

/// Scores unweighted sparse rows, a panel at a time.
struct SparseScorer<'a> {
    data: Standardised<'a>,
    groups: Vec<(Range<usize>, Lines)>,
}

impl RowScorer for SparseScorer<'_> {
    fn height(&self) -> Option<usize> {
        Some(panel_rows(self.data))
    }

    fn score(
        &self,
        _: Context,
        rows: Range<usize>,
        mut scores: ViewMut,
        squares: Option<&mut [f64]>,
    ) -> Result<()> {
        let (panel, mut lines) =
            (SparsePanel::new(self.data, rows, 0..self.data.columns()), Lines::default());
        for (group, loadings) in &self.groups {
            panel.multiply(loadings, &mut lines);
            lines.write(scores.rb_mut(), group.clone());
        }
        if let Some(squares) = squares {
            panel.row_squares(squares);
        }
        Ok(())
    }
}
