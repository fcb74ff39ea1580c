//! How far each row stands out in the direction in which it does so most (Stahel, 1981; Donoho, 1982).
//!
//! Rows are sampled by their rank in distance from the medians, never by position, so that the result
//! does not depend on their order.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::univariate::{median, Location};
use crate::data::{project, Standardised};
use crate::fit::Pca;
use crate::linalg::vector::{largest_by, transform, update};
use crate::linalg::{
    column, column_mut, multiply, product, zeros, Buffer, Matrix, Reborrow, ReborrowMut, Update,
    View, Whole,
};
use crate::{Context, Result};

/// Directions through two rows each.
const PAIRS: usize = 256;
/// Directions that one pass over the data takes.
const BATCH: usize = 16;
/// Rows from which the centre and spread of a direction are taken, at most.
const REFERENCE_ROWS: usize = 1024;
/// Components beyond those asked for among which a cluster is looked for.
const EXTRA_COMPONENTS: usize = 10;
const SKEW_STARTS: usize = 16;
const SKEW_STEPS: usize = 8;
/// A row that is this many times as outlying as the median row is beyond doubt.
const GROSS: f64 = 2.5;

/// The components in which to look for skew. With few rows for each, chance alone would supply it.
pub fn whitened_width(rows: usize, columns: usize, k: usize) -> usize {
    (k + EXTRA_COMPONENTS).min(columns).min(rows / 5)
}

pub fn doubles_needed(rows: usize, columns: usize, k: usize) -> f64 {
    (rows + columns) as f64 * (BATCH + 2 * k + EXTRA_COMPONENTS + 8) as f64
}

pub struct Outlyingness<'a> {
    context: Context<'a>,
    /// The rows that count, nearest to the medians first.
    ranked: Vec<usize>,
    squares: Vec<f64>,
    values: Vec<f64>,
    projections: Buffer,
}

/// At most `most` of the rows, evenly spread.
fn thinned(rows: &[usize], most: usize) -> Vec<usize> {
    let count = rows.len().min(most);
    (0..count).map(|i| rows[(2 * i + 1) * rows.len() / (2 * count)]).collect()
}

/// Brings the largest entry of each column to one.
fn rescale_columns(matrix: &mut Matrix) {
    for j in 0..matrix.ncols() {
        let vector = column_mut(matrix.whole_mut(), j);
        let largest = largest_by(vector, f64::abs);
        transform(vector, |entry| if largest > 0.0 { entry / largest } else { 0.0 });
    }
}

impl<'a> Outlyingness<'a> {
    /// `data` is centred on its medians.
    pub fn new(context: Context<'a>, data: Standardised, counted: &[usize]) -> Result<Self> {
        let (mut squares, mut projections) = (vec![0.0; data.rows()], Buffer::default());
        let (nothing, scores) = (zeros(data.columns(), 1), projections.shaped(data.rows(), 1));
        project(context.quiet(), data, nothing.whole(), scores, Some(&mut squares))?;
        let mut ranked = counted.to_vec();
        ranked.sort_unstable_by(|&a, &b| squares[a].total_cmp(&squares[b]));
        Ok(Self { context, ranked, squares, values: vec![0.0; data.rows()], projections })
    }

    /// Each row's squared distance from the medians.
    pub fn squares(&self) -> &[f64] {
        &self.squares
    }

    pub fn typical_square(&self) -> f64 {
        self.squares[self.ranked[self.ranked.len() / 2]]
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The outlyingness beyond which a row is plainly no part of the bulk.
    pub fn gross(&self) -> f64 {
        GROSS * median(&mut self.ranked.iter().map(|&row| self.values[row]).collect::<Vec<_>>())
    }

    fn pairs(&self) -> Vec<[usize; 2]> {
        let (ranked, count) = (&self.ranked, self.ranked.len());
        if count * (count - 1) / 2 <= PAIRS {
            return (0..count).flat_map(|i| (0..i).map(move |j| [ranked[i], ranked[j]])).collect();
        }
        let mut stream = SmallRng::seed_from_u64(0);
        let mut draw = |below: usize| (stream.random::<f64>() * below as f64) as usize;
        let pair = |i: usize| {
            // The first rows cover the ranks evenly, so no sizeable cluster is missed by chance.
            let first = (i * count + draw(count)) / PAIRS;
            [ranked[first], ranked[(first + 1 + draw(count - 1)) % count]]
        };
        (0..PAIRS).map(pair).collect()
    }

    /// Looks along lines through two rows. Any line from the bulk to a distant cluster exposes it.
    pub fn look_along_pairs(&mut self, data: Standardised) -> Result<()> {
        let (context, pairs) = (self.context, self.pairs());
        context.begin("Looking for outliers", pairs.len());
        for batch in pairs.chunks(BATCH) {
            let directions = differences(context, data, batch)?;
            let projections = self.projections.shaped(data.rows(), batch.len());
            project(context.quiet(), data, directions.whole(), projections, None)?;
            self.judge(batch.len(), batch)?;
            context.advance(batch.len())?;
        }
        Ok(())
    }

    /// Looks along the components of the `members`, and the most skewed combinations of them. A
    /// cluster that is no further off than the bulk is wide shows only there.
    pub fn look_for_skew(&mut self, pca: &Pca, members: &[f64]) -> Result<()> {
        let (context, sdev) = (self.context, &pca.summary.sdev);
        let width = (0..pca.scores.ncols()).take_while(|&j| sdev[j] > 1e-10 * sdev[0]).count();
        if width == 0 {
            return Ok(());
        }
        let members: Vec<usize> =
            self.ranked.iter().copied().filter(|&row| members[row] > 0.0).collect();
        let white = |rows: Vec<usize>| {
            Matrix::from_fn(rows.len(), width, |i, j| pca.scores[(rows[i], j)] / sdev[j])
        };
        let sample = white(thinned(&members, 2 * REFERENCE_ROWS));
        let mut directions = white(thinned(&members, SKEW_STARTS)).transpose();
        for _ in 0..SKEW_STEPS {
            let mut squares = product(context, sample.whole(), directions.whole());
            transform(squares.as_mut_slice(), |value| value * value);
            directions = product(context, sample.whole().transpose(), squares.whole());
            rescale_columns(&mut directions);
        }
        directions.row_iter_mut().zip(sdev).for_each(|(mut row, sdev)| row /= *sdev);
        let (scores, count) = (pca.scores.whole().subcols(0, width), directions.ncols());
        let projections = self.projections.shaped(scores.nrows(), count);
        multiply(context, projections, Update::Replace, scores, directions.whole());
        self.judge(count, &[])?;
        self.projections.shaped(scores.nrows(), width).copy_from(scores);
        self.judge(width, &[])
    }

    /// Takes the first `count` projections into account. With many columns a row always stands out
    /// along a line through itself, so the `pairs` that gave the directions are exempt from theirs.
    fn judge(&mut self, count: usize, pairs: &[[usize; 2]]) -> Result<()> {
        let reference = thinned(&self.ranked, REFERENCE_ROWS);
        let mut projections = self.projections.shaped(self.values.len(), count);
        let locations = locate_columns(self.context, projections.rb(), &reference)?;
        for (j, Location { center, spread }) in locations.into_iter().enumerate() {
            let projection = column_mut(projections.rb_mut(), j);
            pairs.get(j).into_iter().flatten().for_each(|&row| projection[row] = center);
            let factor = if spread > 0.0 { 1.0 / spread } else { 0.0 };
            update(&mut self.values, projection, |most, value| {
                most.max((value - center).abs() * factor)
            });
        }
        Ok(())
    }
}

fn locate_columns(context: Context, matrix: View, rows: &[usize]) -> Result<Vec<Location>> {
    let groups =
        context.map(context.split(matrix.ncols(), 1, matrix.ncols()), |context, group| {
            let locate = |j: usize| {
                Location::resistant(&mut rows.iter().map(|&row| column(matrix, j)[row]).collect())
            };
            context.checkpoint().map(|()| group.map(locate).collect::<Vec<_>>())
        })?;
    Ok(groups.concat())
}

/// A column for each pair: the direction from one of its rows to the other.
fn differences(context: Context, data: Standardised, pairs: &[[usize; 2]]) -> Result<Matrix> {
    let (table, mut scratch) = (data.sample.table, Vec::new());
    let mut directions = zeros(data.columns(), pairs.len());
    for (j, map) in data.transforms.iter().enumerate() {
        context.checkpoint()?;
        if data.rows() <= REFERENCE_ROWS {
            let cells = table.read(j, 0..data.rows(), &mut scratch);
            for (i, &[a, b]) in pairs.iter().enumerate() {
                directions[(j, i)] = (cells[a] - cells[b]) * map.factor;
            }
        } else {
            let mut cell = |row: usize| table.read(j, row..row + 1, &mut scratch)[0];
            for (i, &[a, b]) in pairs.iter().enumerate() {
                directions[(j, i)] = (cell(a) - cell(b)) * map.factor;
            }
        }
    }
    rescale_columns(&mut directions);
    Ok(directions)
}
