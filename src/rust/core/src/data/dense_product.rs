//! Products of a few vectors with plain doubles, without a standardised copy of them.

use std::ops::Range;
use std::sync::OnceLock;

use super::project::{project_rows, RowScorer};
use super::{
    Costs, Gaps, InBlocks, NormalProduct, Oriented, Passes, Sample, Standardised, BLOCK_VALUES,
};
use crate::context::chunks;
use crate::linalg::lines::{Lines, WIDTH};
use crate::linalg::thin::{Block, Column, Tiles, GROUP};
use crate::linalg::vector::update;
use crate::linalg::{split_rows, zeros, Matrix, ReborrowMut, View, ViewMut, Whole};
use crate::{Context, Result};

/// Above this many vectors, a copy costs little beside the product, and its kernels are quicker.
const MOST_VECTORS: usize = 24;
/// Rows of which a group of columns, and the vectors, stay in the second-level cache.
const BAND: usize = 3072;

/// Columns of numbers. Plain doubles are read where they lie when the vectors are few.
pub struct DenseColumns;

impl Passes for DenseColumns {
    fn costs(&self, sample: Sample) -> Costs {
        let costs = InBlocks.costs(sample);
        Costs { pass: if is_plain(sample) { 0.7 * costs.pass } else { costs.pass }, ..costs }
    }

    fn normal_product<'a>(
        &'a self,
        context: Context<'a>,
        data: Oriented<'a>,
        diagonal: Option<&'a OnceLock<Vec<f64>>>,
    ) -> Result<NormalProduct<'a>> {
        let in_place = InPlace::new(data.data, WIDTH);
        Ok(Box::new(move |basis| match &in_place {
            Some(dense) if basis.ncols() <= 2 * WIDTH => {
                dense.normal_product(context, basis, diagonal)
            }
            _ => data.normal_product_in_blocks(context, basis),
        }))
    }

    fn project_columns(
        &self,
        context: Context,
        data: Oriented,
        basis: View,
        target: ViewMut,
    ) -> Result<()> {
        match InPlace::new(data.data, basis.ncols()) {
            Some(dense) => dense.project_columns(context, basis, target),
            None => data.project_columns_in_blocks(context, basis, target),
        }
    }

    fn project(
        &self,
        context: Context,
        data: Standardised,
        loadings: View,
        scores: ViewMut,
        residuals: Option<&mut [f64]>,
    ) -> Result<()> {
        let scorer = DenseScorer::new(data, loadings);
        let scorer = scorer.as_ref().map(|scorer| scorer as &dyn RowScorer);
        project_rows(context, data, loadings, scorer, scores, residuals)
    }
}

/// Whether the cells are doubles that need no more than centring and scaling.
fn is_plain(Sample { table, weights, gaps }: Sample) -> bool {
    let doubles = |column| table.doubles(column).is_some();
    weights.is_none() && gaps == Gaps::Refuse && (0..table.columns()).all(doubles)
}

/// Standardised data whose columns are read where they lie.
struct InPlace<'a> {
    columns: Vec<Column<'a>>,
    rows: usize,
    is_wide: bool,
}

impl<'a> InPlace<'a> {
    /// `None` if the cells are not plain, or a copy is quicker for products with `width` vectors.
    fn new(data: Standardised<'a>, width: usize) -> Option<Self> {
        let thin = (1..=MOST_VECTORS).contains(&width) && data.rows().min(data.columns()) >= 64;
        if !(thin && is_plain(data.sample)) {
            return None;
        }
        let column = |j: usize| {
            let map = data.transforms[j];
            Some(Column {
                values: data.sample.table.doubles(j)?,
                center: map.center,
                remainder: map.remainder,
                // The scaling comes after the sums, which must not leave the range of a double.
                factor: Some(map.factor)
                    .filter(|factor| (1e-170..1e170).contains(&factor.abs()))?,
            })
        };
        let columns = (0..data.columns()).map(column).collect::<Option<_>>()?;
        Some(Self { columns, rows: data.rows(), is_wide: data.sample.table.is_wide() })
    }

    fn block(&self, rows: Range<usize>, columns: Range<usize>, next: (usize, usize)) -> Block<'_> {
        Block { all: &self.columns, rows, columns, next }
    }

    /// All rows of some columns, in bands.
    fn bands(&self, columns: Range<usize>) -> impl Iterator<Item = Block<'_>> {
        let height = self.rows.div_ceil(self.rows.div_ceil(BAND)).next_multiple_of(3 * WIDTH);
        chunks(0..self.rows, height).map(move |rows| {
            let next =
                if rows.end < self.rows { (rows.end, columns.start) } else { (0, columns.end) };
            self.block(rows, columns.clone(), next)
        })
    }

    /// How many columns are taken through all bands at a time.
    fn panel_columns(&self) -> usize {
        if self.rows > BAND {
            4 * GROUP
        } else {
            GROUP
        }
    }

    /// Ranges of `length` rows or columns, each of `across` cells, that are each worth a task.
    fn tasks(context: Context, length: usize, across: usize) -> Vec<Range<usize>> {
        let shortest = (BLOCK_VALUES / across).max(48);
        context.split(length, shortest, length.div_ceil(4 * context.threads()).max(960))
    }

    /// `A' (A * basis)`, where `A` has the long side first. Wide data also fills an empty `diagonal`
    /// with that of `A'A`.
    fn normal_product(
        &self,
        context: Context,
        basis: View,
        diagonal: Option<&OnceLock<Vec<f64>>>,
    ) -> Result<Matrix> {
        let mut result = zeros(basis.nrows(), basis.ncols());
        for group in chunks(0..basis.ncols(), WIDTH) {
            let vectors = basis.subcols(group.start, group.len());
            let target = result.whole_mut().subcols_mut(group.start, group.len());
            if self.is_wide {
                let wanted = diagonal.filter(|diagonal| diagonal.get().is_none());
                let (product, squares) = self.wide(context, vectors, wanted.is_some())?;
                product.write(target);
                wanted.map(|diagonal| diagonal.set(squares));
            } else {
                self.tall(context, vectors)?.write(target, 0..group.len());
            }
        }
        Ok(result)
    }

    fn tall(&self, context: Context, vectors: View) -> Result<Lines> {
        let (count, width) = vectors.shape();
        let basis = Lines::of(vectors, 0..width);
        let height = (BLOCK_VALUES / count / 48 * 48).max(240);
        let task = |context: Context, range: Range<usize>| {
            let (mut product, mut scores) = (Lines::zeros(count), Tiles::default());
            for rows in chunks(range, height) {
                context.checkpoint()?;
                scores.reset(rows.len());
                let block = |next_row| self.block(rows.clone(), 0..count, (next_row, 0));
                block(rows.start).add_product(width, &basis, scores.starting_at_mut(0), None);
                block(rows.end).add_dots(width, scores.starting_at(0), &mut product);
            }
            Ok(product)
        };
        let merge = |mut left: Lines, right: Lines| {
            left.add(&right);
            left
        };
        context.reduce(&Self::tasks(context, self.rows, count), &task, &merge)
    }

    /// The product, and each row's sum of squares if `measured`.
    fn wide(&self, context: Context, vectors: View, measured: bool) -> Result<(Tiles, Vec<f64>)> {
        let (basis, width) = (Tiles::of(vectors), vectors.ncols());
        let task = |context: Context, range: Range<usize>| {
            let (mut product, mut loadings) = (Tiles::default(), Lines::default());
            product.reset(self.rows);
            let mut squares = vec![0.0; if measured { self.rows } else { 0 }];
            for columns in chunks(range, self.panel_columns()) {
                context.checkpoint()?;
                loadings.reset(columns.len());
                for band in self.bands(columns.clone()) {
                    band.add_dots(width, basis.starting_at(band.rows.start), &mut loadings);
                }
                for band in self.bands(columns) {
                    let squares = squares.get_mut(band.rows.clone());
                    band.add_product(
                        width,
                        &loadings,
                        product.starting_at_mut(band.rows.start),
                        squares,
                    );
                }
            }
            Ok((product, squares))
        };
        let merge = |mut left: (Tiles, Vec<f64>), right: (Tiles, Vec<f64>)| {
            update(&mut left.1, &right.1, |left, right| left + right);
            (left.0.merge(right.0), left.1)
        };
        context.reduce(&Self::tasks(context, self.columns.len(), self.rows), &task, &merge)
    }

    /// Writes the data's transpose times `basis` to `target`.
    fn project_columns(&self, context: Context, basis: View, target: ViewMut) -> Result<()> {
        let tiles =
            |group: Range<usize>| (Tiles::of(basis.subcols(group.start, group.len())), group);
        let groups: Vec<_> = chunks(0..basis.ncols(), WIDTH).map(tiles).collect();
        let tasks = Self::tasks(context, self.columns.len(), self.rows);
        context.map(
            split_rows(target, &tasks).into_iter().zip(tasks),
            |context, (mut target, range)| {
                let mut loadings = Lines::default();
                for columns in chunks(range.clone(), self.panel_columns()) {
                    let mut target =
                        target.rb_mut().subrows_mut(columns.start - range.start, columns.len());
                    for (tiles, group) in &groups {
                        loadings.reset(columns.len());
                        for band in self.bands(columns.clone()) {
                            band.add_dots(
                                group.len(),
                                tiles.starting_at(band.rows.start),
                                &mut loadings,
                            );
                        }
                        loadings.write(target.rb_mut(), group.clone());
                    }
                    context.advance(columns.len())?;
                }
                Ok(())
            },
        )?;
        Ok(())
    }
}

/// Scores rows that are read where they lie.
struct DenseScorer<'a> {
    data: InPlace<'a>,
    groups: Vec<(Range<usize>, Lines)>,
}

impl<'a> DenseScorer<'a> {
    fn new(data: Standardised<'a>, loadings: View) -> Option<Self> {
        // With few columns to each score, moving the scores out of their tiles is most of the work.
        if data.columns() < 24 * loadings.ncols() {
            return None;
        }
        let data = InPlace::new(data, loadings.ncols())?;
        Some(Self { data, groups: Lines::groups(loadings) })
    }
}

impl RowScorer for DenseScorer<'_> {
    fn score(
        &self,
        context: Context,
        rows: Range<usize>,
        mut scores: ViewMut,
        mut squares: Option<&mut [f64]>,
    ) -> Result<()> {
        let count = self.data.columns.len();
        let mut sums: Vec<Tiles> = self.groups.iter().map(|_| Tiles::default()).collect();
        sums.iter_mut().for_each(|tiles| tiles.reset(rows.len()));
        squares.iter_mut().for_each(|squares| squares.fill(0.0));
        for columns in chunks(0..count, GROUP) {
            context.checkpoint()?;
            let next = if columns.end < count { (rows.start, columns.end) } else { (rows.end, 0) };
            let block = self.data.block(rows.clone(), columns.clone(), next);
            let mut squares = squares.as_deref_mut();
            // The last group may be narrow, which leaves registers for the squares.
            for ((group, lines), tiles) in self.groups.iter().zip(&mut sums).rev() {
                let lines = &lines[columns.clone()];
                block.add_product(group.len(), lines, tiles.starting_at_mut(0), squares.take());
            }
        }
        for ((group, _), tiles) in self.groups.iter().zip(sums) {
            tiles.write(scores.rb_mut().subcols_mut(group.start, group.len()));
        }
        Ok(())
    }
}
