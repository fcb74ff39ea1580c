//! Sparse data that is stored row by row, as genes by cells are. The passes that a fit repeats read
//! it where it lies. The others sort a few rows at a time into columns.

use std::ops::Range;
use std::sync::OnceLock;

use super::sparse_cross::{self, Entries};
use super::{
    Cells, ColumnSummary, Costs, Gaps, InBlocks, InParts, Lender, NormalProduct, Oriented, Passes,
    Sample, Side, Source, Sparse, Standardised, Table,
};
use crate::context::{chunks, split_slice};
use crate::linalg::lines::{Line, Lines, WIDTH};
use crate::linalg::vector::vectorised;
use crate::linalg::{column_mut, zeros, Matrix, ReborrowMut, View, ViewMut, Whole};
use crate::{Context, Result};

/// Stored values in a part, unless its columns would then have too few each.
const PART_VALUES: usize = 1 << 19;
/// The longest that a column's centre may be, in the solvers' units, to be subtracted after a product.
const LONGEST_CENTER: f64 = 64.0;

/// The transpose of a sparse matrix, whose `rows` are therefore positions of columns.
pub struct SparseRows<'a> {
    pub transposed: Sparse<'a>,
}

/// Some of the stored columns.
struct Chosen<'a> {
    transposed: Sparse<'a>,
    span: Range<usize>,
    /// The place among those chosen of each position in the span, or -1. `None` if all are in order.
    places: Option<Vec<i32>>,
}

impl<'a> Chosen<'a> {
    fn new(transposed: Sparse<'a>, positions: impl Iterator<Item = usize> + Clone) -> Self {
        let first = positions.clone().min().unwrap_or(0);
        let span = first..positions.clone().max().map_or(0, |last| last + 1);
        let places = (!positions.clone().eq(0..span.end)).then(|| {
            let mut places = vec![-1; span.len()];
            positions.zip(0..).for_each(|(position, place)| places[position - first] = place);
            places
        });
        Self { transposed, span, places }
    }

    fn of(transposed: Sparse<'a>, table: &Table, columns: Range<usize>) -> Self {
        Self::new(transposed, columns.map(|column| table.position(column)))
    }

    /// The last place at which a position was chosen.
    fn place(&self, position: usize) -> usize {
        self.places.as_ref().map_or(position, |places| places[position - self.span.start] as usize)
    }

    /// Calls `visit` with each row, and the places and values that it has.
    #[inline(always)]
    fn for_each_row(&self, rows: Range<usize>, mut visit: impl FnMut(usize, &[i32], &[f64])) {
        let Sparse { starts, rows: positions, values } = self.transposed;
        let (mut kept_places, mut kept_values) = (Vec::new(), Vec::new());
        for row in rows {
            let all = starts[row] as usize..starts[row + 1] as usize;
            let (positions, values) = (&positions[all.clone()], &values[all]);
            let before = |end: usize| match positions.last() {
                Some(&last) if end > 0 && end <= last as usize => {
                    positions.partition_point(|&position| (position as usize) < end)
                }
                _ => positions.len() * usize::from(end > 0),
            };
            let within = before(self.span.start)..before(self.span.end);
            let (mut places, mut values) = (&positions[within.clone()], &values[within]);
            if let Some(lookup) = &self.places {
                kept_places.resize(kept_places.len().max(places.len()), 0);
                kept_values.resize(kept_places.len(), 0.0);
                // Without a branch, which would be guessed wrong half of the time.
                let mut count = 0;
                for (&position, &value) in places.iter().zip(values) {
                    let place = lookup[position as usize - self.span.start];
                    (kept_places[count], kept_values[count]) = (place, value);
                    count += usize::from(place >= 0);
                }
                (places, values) = (&kept_places[..count], &kept_values[..count]);
            }
            visit(row, places, values);
        }
    }
}

impl SparseRows<'_> {
    /// The mean number of values that a row stores, chosen or not.
    fn row_values(&self) -> usize {
        self.transposed.values.len().div_ceil(self.transposed.starts.len().max(2) - 1)
    }

    fn repeats_columns(&self, table: &Table) -> bool {
        let chosen = Chosen::of(self.transposed, table, 0..table.columns());
        (0..table.columns()).any(|column| chosen.place(table.position(column)) != column)
    }
}

impl Source for SparseRows<'_> {
    fn read(&self, position: usize, first: usize, target: &mut [f64]) {
        let Sparse { starts, rows: positions, values } = self.transposed;
        for (cell, bounds) in target.iter_mut().zip(starts[first..].windows(2)) {
            let (start, end) = (bounds[0] as usize, bounds[1] as usize);
            let found = positions[start..end].binary_search(&(position as i32));
            *cell = found.map_or(0.0, |at| values[start + at]);
        }
    }

    fn read_block(&self, positions: &[usize], first: usize, mut target: ViewMut) {
        let chosen = Chosen::new(self.transposed, positions.iter().copied());
        (0..positions.len()).for_each(|j| column_mut(target.rb_mut(), j).fill(0.0));
        chosen.for_each_row(first..first + target.nrows(), |row, places, values| {
            for (&place, &value) in places.iter().zip(values) {
                target[(row - first, place as usize)] = value;
            }
        });
        for (j, &position) in positions.iter().enumerate() {
            if chosen.place(position) != j {
                self.read(position, first, column_mut(target.rb_mut(), j));
            }
        }
    }

    fn passes(&self, sample: Sample) -> &dyn Passes {
        if sample.table.missing_codes().contains(&0.0) || self.repeats_columns(sample.table) {
            &InBlocks
        } else {
            self
        }
    }

    fn lender(&self) -> Option<&dyn Lender> {
        Some(self)
    }
}

impl Lender for SparseRows<'_> {
    fn lend(
        &self,
        positions: &[usize],
        rows: Range<usize>,
        visit: &mut dyn FnMut(Table) -> Result<()>,
    ) -> Result<()> {
        let chosen = Chosen::new(self.transposed, positions.iter().copied());
        let mut starts = vec![0; positions.len() + 2];
        chosen.for_each_row(rows.clone(), |_, places, _| {
            places.iter().for_each(|&place| starts[place as usize + 2] += 1);
        });
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let count = starts[positions.len() + 1] as usize;
        let (mut indices, mut sorted) = (vec![0; count], vec![0.0; count]);
        chosen.for_each_row(rows.clone(), |row, places, values| {
            for (&place, &value) in places.iter().zip(values) {
                let next = &mut starts[place as usize + 1];
                (indices[*next as usize], sorted[*next as usize]) =
                    ((row - rows.start) as i32, value);
                *next += 1;
            }
        });
        let sparse =
            Sparse { starts: &starts[..=positions.len()], rows: &indices, values: &sorted };
        let places = positions.iter().map(|&position| chosen.place(position)).collect();
        visit(Table::new(Cells::Sparse(sparse), rows.len(), positions.len()).select(places))
    }

    fn part_length(&self, table: &Table, side: Side) -> usize {
        match side {
            Side::Rows => PART_VALUES.max(64 * table.columns()) / self.row_values().max(1) + 256,
            // Each part searches every row.
            Side::Columns => table.columns().div_ceil(32).max(256),
        }
    }

    fn side(&self, _: &Table) -> Side {
        Side::Rows
    }

    fn lends_many(&self) -> bool {
        true
    }
}

impl Entries for SparseRows<'_> {
    fn counts(&self, table: &Table) -> Vec<f64> {
        let chosen = Chosen::of(self.transposed, table, 0..table.columns());
        if table.is_wide() {
            let share = table.columns() as f64 / chosen.span.len().max(1) as f64;
            let lengths = self.transposed.starts.windows(2);
            return lengths.map(|bounds| f64::from(bounds[1] - bounds[0]) * share).collect();
        }
        let mut counts = vec![0.0; table.columns()];
        for run in chunks(0..table.rows(), table.rows().div_ceil(1024).max(1)) {
            chosen.for_each_row(run.start..run.start + 1, |_, places, _| {
                places.iter().for_each(|&place| counts[place as usize] += run.len() as f64);
            });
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
        Chosen::of(self.transposed, table, columns.clone()).for_each_row(
            rows,
            |row, places, values| {
                for (&place, &value) in places.iter().zip(values) {
                    visit(row, columns.start + place as usize, value);
                }
            },
        );
    }
}

impl Passes for SparseRows<'_> {
    fn costs(&self, sample: Sample) -> Costs {
        let costs = sparse_cross::costs(sample, self);
        // Every pass also goes by the values of the columns that are not chosen.
        let skipping = 40.0 * (self.transposed.values.len() as f64 - 2.0 * costs.room).max(0.0);
        Costs {
            pass: costs.pass + skipping,
            cross_product: costs.cross_product + 2.0 * skipping,
            ..costs
        }
    }

    fn summarise(&self, context: Context, sample: Sample) -> Result<Vec<ColumnSummary>> {
        InParts(self).summarise(context, sample)
    }

    fn quick_cross_product(&self, context: Context, data: Oriented) -> Result<(Matrix, f64)> {
        sparse_cross::quick_cross_product(context, data, self)
    }

    fn normal_product<'a>(
        &'a self,
        context: Context<'a>,
        oriented: Oriented<'a>,
        _: Option<&'a OnceLock<Vec<f64>>>,
    ) -> Result<NormalProduct<'a>> {
        let data = oriented.data;
        let longest = LONGEST_CENTER / data.sample.total_weight().sqrt();
        let cancels = data.transforms.iter().any(|map| map.apply(0.0).abs() > longest);
        if cancels || data.sample.gaps == Gaps::FillWithMean {
            return Ok(Box::new(move |basis| InParts(self).apply_normal(context, oriented, basis)));
        }
        let chosen = Chosen::of(self.transposed, data.sample.table, 0..data.columns());
        let product = RowsNormal { context, data, chosen };
        Ok(Box::new(move |basis| product.apply(basis)))
    }

    fn project_columns(
        &self,
        context: Context,
        data: Oriented,
        basis: View,
        target: ViewMut,
    ) -> Result<()> {
        InParts(self).project_columns(context, data, basis, target)
    }

    fn project(
        &self,
        context: Context,
        data: Standardised,
        loadings: View,
        scores: ViewMut,
        residuals: Option<&mut [f64]>,
    ) -> Result<()> {
        InParts(self).project(context, data, loadings, scores, residuals)
    }
}

/// Products with `A'A`, for rows without gaps.
struct RowsNormal<'a> {
    context: Context<'a>,
    data: Standardised<'a>,
    chosen: Chosen<'a>,
}

impl RowsNormal<'_> {
    fn apply(&self, vectors: View) -> Result<Matrix> {
        let mut result = zeros(vectors.nrows(), vectors.ncols());
        for group in chunks(0..vectors.ncols(), WIDTH) {
            let mut basis = Lines::of(vectors, group.clone());
            if self.data.sample.table.is_wide() {
                let mut loadings = self.transposed_times(
                    #[inline(always)]
                    |row, _, _| basis[row],
                )?;
                let shared = self.scale(&mut loadings);
                self.times(&loadings, shared, &mut basis)?;
            } else {
                let shared = self.scale(&mut basis);
                let lines = &basis[..];
                basis = self.transposed_times(
                    #[inline(always)]
                    |row, places, values| {
                        gather(shared, lines, places, values).times(self.root(row))
                    },
                )?;
            }
            basis.write(result.whole_mut(), group);
        }
        Ok(result)
    }

    #[inline(always)]
    fn root(&self, row: usize) -> f64 {
        self.data.sample.weights.map_or(1.0, |weights| weights.roots()[row])
    }

    fn tasks(&self) -> Vec<Range<usize>> {
        self.context.split(
            self.data.rows(),
            64,
            self.data.rows().div_ceil(2 * self.context.threads()),
        )
    }

    /// Makes these the lines for stored values to multiply, and gives what centring adds to each row.
    fn scale(&self, by_column: &mut [Line]) -> Line {
        by_column.iter_mut().zip(self.data.transforms).fold(
            Line::default(),
            |shared, (line, map)| {
                *line = line.times(map.factor);
                shared.plus(-map.center, *line)
            },
        )
    }

    /// Writes the data times lines that went through `scale`.
    fn times(&self, by_column: &[Line], shared: Line, by_row: &mut [Line]) -> Result<()> {
        let tasks = self.tasks();
        self.context.map(
            split_slice(by_row, &tasks).into_iter().zip(tasks),
            |context, (lines, rows)| {
                vectorised(
                    #[inline(always)]
                    || {
                        self.chosen.for_each_row(
                            rows.clone(),
                            #[inline(always)]
                            |row, places, values| {
                                lines[row - rows.start] = match self.root(row) {
                                    0.0 => Line::default(),
                                    root => gather(shared, by_column, places, values).times(root),
                                };
                            },
                        );
                    },
                );
                context.checkpoint()
            },
        )?;
        Ok(())
    }

    /// The data's transpose times the line that `by_row` gives for each row and its entries.
    fn transposed_times(
        &self,
        by_row: impl Fn(usize, &[i32], &[f64]) -> Line + Sync,
    ) -> Result<Lines> {
        let task = |context: Context, range: Range<usize>| {
            let (mut product, mut total) = (Lines::zeros(self.data.columns()), Line::default());
            for rows in chunks(range, 1024) {
                context.checkpoint()?;
                let (lines, mut sum) = (&mut product[..], Line::default());
                vectorised(
                    #[inline(always)]
                    || {
                        self.chosen.for_each_row(
                            rows,
                            #[inline(always)]
                            |row, places, values| {
                                if self.root(row) > 0.0 {
                                    let line = by_row(row, places, values).times(self.root(row));
                                    sum = sum.plus(1.0, line);
                                    scatter(line, lines, places, values);
                                }
                            },
                        );
                    },
                );
                total = total.plus(1.0, sum);
            }
            Ok((product, total))
        };
        let merge = |mut left: (Lines, Line), right: (Lines, Line)| {
            left.0.add(&right.0);
            (left.0, left.1.plus(1.0, right.1))
        };
        let (mut product, total) =
            self.context.reduce::<_, crate::Error>(&self.tasks(), &task, &merge)?;
        for (line, map) in product.iter_mut().zip(self.data.transforms) {
            *line = line.plus(-map.center, total).times(map.factor);
        }
        Ok(product)
    }
}

#[inline(always)]
fn gather(start: Line, lines: &[Line], places: &[i32], values: &[f64]) -> Line {
    let (places, values) = (places.chunks_exact(2), values.chunks_exact(2));
    let mut sums = [start, Line::default()];
    if let ([place], [value]) = (places.remainder(), values.remainder()) {
        sums[1] = lines[*place as usize].times(*value);
    }
    for (places, values) in places.zip(values) {
        for i in 0..2 {
            sums[i] = sums[i].plus(values[i], lines[places[i] as usize]);
        }
    }
    sums[0].plus(1.0, sums[1])
}

#[inline(always)]
fn scatter(line: Line, lines: &mut [Line], places: &[i32], values: &[f64]) {
    for (&place, &value) in places.iter().zip(values) {
        lines[place as usize] = lines[place as usize].plus(value, line);
    }
}
