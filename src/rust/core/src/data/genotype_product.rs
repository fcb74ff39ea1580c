//! The passes over genotypes that never unpack them.

use std::array::from_fn;
use std::ops::Range;
use std::sync::OnceLock;

use super::{
    leave_residuals, ColumnSummary, Costs, Gaps, Genotypes, InBlocks, NormalProduct, Oriented,
    Passes, Sample, Standardised,
};
use crate::context::{chunks, split_slice};
use crate::linalg::lines::{Line, Lines, WIDTH};
use crate::linalg::two_bit::{ByteTables, CodedColumn, CodedStrip, STRIP};
use crate::linalg::vector::update;
use crate::linalg::{
    column_mut, mirror_lower, split_rows, view_mut, zeros, Matrix, Reborrow, ReborrowMut, View,
    ViewMut, Whole,
};
use crate::{Context, Result};

/// The work of filling a strip's tables, in rows.
const TABLE_ROWS: f64 = 500.0;
/// Columns whose regrouped codes are kept while the whole cross-product goes by.
const SLAB: usize = 64 * STRIP;
/// A cross-product of this many doubles is allowed however small the genotypes are.
const LEAST_ROOM: f64 = 3e7;

impl Passes for Genotypes<'_> {
    fn costs(&self, sample: Sample) -> Costs {
        let (rows, columns) = (self.rows as f64, sample.table.columns() as f64);
        let in_blocks = InBlocks.costs(sample);
        let by_tables = 0.6 * rows * columns * (rows + 2.0 * TABLE_ROWS);
        Costs {
            pass: 24.0 * (rows + TABLE_ROWS) * columns,
            cross_product: if has_quick_cross_product(sample) {
                by_tables
            } else {
                in_blocks.cross_product
            },
            room: (rows * columns / 32.0).max(LEAST_ROOM),
            ..in_blocks
        }
    }

    fn summarise(&self, context: Context, sample: Sample) -> Result<Vec<ColumnSummary>> {
        if sample.weights.is_some() {
            return InBlocks.summarise(context, sample);
        }
        let summary = |column: usize| {
            let position = sample.table.position(column);
            let groups = self.values(position).into_iter().zip(self.counts(position));
            let counts = |&(value, count): &(f64, usize)| {
                count > 0 && (sample.gaps == Gaps::Refuse || !value.is_nan())
            };
            groups.filter(counts).fold(ColumnSummary::default(), |all, (mean, count)| {
                all.merge(ColumnSummary { weight: count as f64, mean, ..Default::default() })
            })
        };
        let groups = context.map(chunks(0..sample.table.columns(), SLAB), |context, group| {
            context.advance(group.len()).map(|()| group.map(summary).collect::<Vec<_>>())
        })?;
        Ok(groups.concat())
    }

    fn cross_product(&self, context: Context, data: Oriented) -> Result<Matrix> {
        if has_quick_cross_product(data.data.sample) {
            CodedMatrix::of_counted_rows(*self, data.data).row_products(context)
        } else {
            InBlocks.cross_product(context, data)
        }
    }

    fn normal_product<'a>(
        &'a self,
        context: Context<'a>,
        data: Oriented<'a>,
        _diagonal: Option<&'a OnceLock<Vec<f64>>>,
    ) -> Result<NormalProduct<'a>> {
        let matrix = CodedMatrix::of_counted_rows(*self, data.data);
        Ok(Box::new(move |basis| {
            let mut image = zeros(basis.nrows(), basis.ncols());
            by_groups(context, data.long(), basis, image.whole_mut(), |lines| {
                if data.is_wide() {
                    let by_row = matrix.weighted(lines);
                    let dots = |_, strip: &CodedStrip, tables: &mut _| strip.dots(&by_row, tables);
                    Ok(matrix.weighted(matrix.combine(context, dots)?))
                } else {
                    let by_row = matrix.weighted(matrix.times(context, &lines)?);
                    matrix.dots(context, &matrix.weighted(by_row))
                }
            })?;
            Ok(image)
        }))
    }

    fn project_columns(
        &self,
        context: Context,
        data: Oriented,
        basis: View,
        target: ViewMut,
    ) -> Result<()> {
        let matrix = CodedMatrix::of_counted_rows(*self, data.data);
        by_groups(context, data.long(), basis, target, |lines| {
            matrix.dots(context, &matrix.weighted(lines))
        })
    }

    fn project(
        &self,
        context: Context,
        data: Standardised,
        loadings: View,
        mut scores: ViewMut,
        residuals: Option<&mut [f64]>,
    ) -> Result<()> {
        let matrix = CodedMatrix::new(*self, data);
        by_groups(context, self.rows, loadings, scores.rb_mut(), |lines| {
            matrix.times(context, &lines)
        })?;
        let Some(squares) = residuals else {
            return Ok(());
        };
        let ones = Lines::of(Matrix::repeat(data.columns(), 1, 1.0).whole(), 0..1);
        let sums = matrix.map(|level| level * level).times(context, &ones)?;
        sums.write(view_mut(squares, self.rows, 1), 0..1);
        leave_residuals(context, data, loadings, scores.rb(), squares)
    }
}

fn has_quick_cross_product(sample: Sample) -> bool {
    let rows = sample.table.rows();
    rows < sample.table.columns() && rows as f64 > 2.0 * TABLE_ROWS
}

/// Writes to `target` what `apply` makes of each eight `vectors`. That takes `steps` in all.
fn by_groups(
    context: Context,
    steps: usize,
    vectors: View,
    mut target: ViewMut,
    apply: impl Fn(Lines) -> Result<Lines>,
) -> Result<()> {
    for group in chunks(0..vectors.ncols(), WIDTH) {
        apply(Lines::of(vectors, group.clone()))?.write(target.rb_mut(), group.clone());
        context.advance(steps * group.len() / vectors.ncols())?;
    }
    Ok(())
}

/// Standardised genotypes. Each level is a whole cell, so centring costs the products no accuracy.
struct CodedMatrix<'a> {
    columns: Vec<CodedColumn<'a>>,
    rows: usize,
    /// Of the rows' weights, which the products leave to their caller.
    roots: Option<&'a [f64]>,
}

impl<'a> CodedMatrix<'a> {
    fn new(genotypes: Genotypes<'a>, data: Standardised<'a>) -> Self {
        let Sample { table, weights, gaps } = data.sample;
        let column = |column: usize| {
            let (position, map) = (table.position(column), data.transforms[column]);
            let filled = |value: f64| value.is_nan() && gaps == Gaps::FillWithMean;
            let level = |value| if filled(value) { map.filled() } else { map.apply(value) };
            CodedColumn {
                codes: genotypes.column(position),
                levels: genotypes.values(position).map(level),
            }
        };
        let columns = (0..table.columns()).map(column).collect();
        Self { columns, rows: genotypes.rows, roots: weights.map(|weights| weights.roots()) }
    }

    /// Any gap that is left after the summaries lies in a row of weight zero.
    fn of_counted_rows(genotypes: Genotypes<'a>, data: Standardised<'a>) -> Self {
        Self::new(genotypes, data).map(|level| if level.is_nan() { 0.0 } else { level })
    }

    fn map(mut self, change: impl Fn(f64) -> f64) -> Self {
        self.columns.iter_mut().for_each(|column| column.levels = column.levels.map(&change));
        self
    }

    fn weighted(&self, mut by_row: Lines) -> Lines {
        for (line, &root) in by_row.iter_mut().zip(self.roots.unwrap_or_default()) {
            *line = line.times(root);
        }
        by_row
    }

    fn tasks(&self, context: Context) -> Vec<Range<usize>> {
        context.split(self.columns.len(), STRIP, self.columns.len())
    }

    fn each_strip(
        &self,
        context: Context,
        range: Range<usize>,
        mut visit: impl FnMut(Range<usize>, &CodedStrip, &mut ByteTables),
    ) -> Result<()> {
        let (mut strip, mut tables) = (CodedStrip::default(), ByteTables::default());
        for columns in chunks(range, STRIP) {
            context.checkpoint()?;
            strip.load(&self.columns[columns.clone()]);
            visit(columns, &strip, &mut tables);
        }
        Ok(())
    }

    /// The matrix times the lines that `factors` gives for each strip of its columns.
    fn combine(
        &self,
        context: Context,
        factors: impl Fn(Range<usize>, &CodedStrip, &mut ByteTables) -> [Line; STRIP] + Sync,
    ) -> Result<Lines> {
        let task = |context: Context, range: Range<usize>| {
            let mut by_row = Lines::zeros(self.rows);
            self.each_strip(context, range, |columns, strip, tables| {
                strip.add_product(&factors(columns, strip, tables), 0, &mut by_row, tables);
            })?;
            Ok(by_row)
        };
        context.reduce(&self.tasks(context), &task, &|mut left, right| {
            left.add(&right);
            left
        })
    }

    fn times(&self, context: Context, by_column: &[Line]) -> Result<Lines> {
        self.combine(context, |columns, _, _| {
            from_fn(|j| by_column[columns.clone()].get(j).copied().unwrap_or_default())
        })
    }

    /// The transpose times `by_row`.
    fn dots(&self, context: Context, by_row: &[Line]) -> Result<Lines> {
        let (mut by_column, tasks) = (Lines::zeros(self.columns.len()), self.tasks(context));
        let parts = split_slice(&mut by_column, &tasks).into_iter().zip(tasks);
        context.map(parts, |context, (part, range)| {
            self.each_strip(context, range.clone(), |columns, strip, tables| {
                part[columns.start - range.start..][..columns.len()]
                    .copy_from_slice(&strip.dots(by_row, tables)[..columns.len()]);
            })
        })?;
        Ok(by_column)
    }

    /// The weighted matrix times its transpose.
    fn row_products(&self, context: Context) -> Result<Matrix> {
        let (mut total, groups) = (zeros(self.rows, self.rows), chunks(0..self.rows, WIDTH));
        let groups: Vec<_> = groups.collect();
        for slab in self.columns.chunks(SLAB) {
            let strips = context.map(slab.chunks(STRIP), |context, columns| {
                let mut strip = CodedStrip::default();
                strip.load(columns);
                context.checkpoint().map(|()| strip)
            })?;
            let panels = split_rows(total.whole_mut().transpose_mut(), &groups);
            context.map(panels.into_iter().zip(&groups), |context, (panel, group)| {
                let lower = panel.transpose_mut().split_at_row_mut(group.start).1;
                let (mut sums, mut tables) =
                    (Lines::of(lower.rb(), 0..group.len()), ByteTables::default());
                for strip in &strips {
                    strip.add_product(
                        &strip.rows(group.clone()),
                        group.start,
                        &mut sums,
                        &mut tables,
                    );
                }
                sums.write(lower, 0..group.len());
                context.checkpoint()
            })?;
            context.advance(slab.len())?;
        }
        if let Some(roots) = self.roots {
            for (j, &own) in roots.iter().enumerate() {
                update(column_mut(total.whole_mut(), j), roots, |sum, root| sum * root * own);
            }
        }
        mirror_lower(context, total.whole_mut());
        Ok(total)
    }
}
