//! Means and scatter matrices of chosen rows, and what it takes to add, remove or whiten them.

use std::ops::Range;

use nalgebra::DVector;

use crate::context::chunks;
use crate::data::{summarise, Sample, Table, Transform};
use crate::linalg::vector::{sum, sum_by, transform, unit_for, update};
use crate::linalg::{
    add_cross_product, cholesky, column, column_mut, mirror_lower, product, zeros, Buffer, Matrix,
    Reborrow, ReborrowMut, View, ViewMut, Whole,
};
use crate::{Context, Result};

/// Rows that are read at a time.
pub const BLOCK_ROWS: usize = 480;
/// A sum of squares that keeps less than this share through a subtraction is no longer trusted.
pub const CANCELLATION: f64 = 1e-3;
/// A column is dependent when those before it leave less than this share of its variance.
pub const DEPENDENT: f64 = 1e-10;
/// A standard deviation under this share of the column's overall one is rounding error.
pub const RESOLUTION: f64 = 1e-13;

/// A table whose columns are read near zero and at a size near one, so that products are safe.
pub struct Scaled<'a> {
    pub table: &'a Table<'a>,
    pub transforms: Vec<Transform>,
}

impl<'a> Scaled<'a> {
    /// Shifts by the means and scales by powers of two. Refuses cells that are not finite.
    pub fn of(context: Context, table: &'a Table<'a>) -> Result<Self> {
        let root = (table.rows() as f64).sqrt();
        let transforms = summarise(context, Sample::new(table))?
            .iter()
            .map(|column| Transform::new(column.mean, 1.0 / unit_for(column.spread / root)))
            .collect();
        Ok(Self { table, transforms })
    }

    pub fn columns(&self) -> usize {
        self.transforms.len()
    }

    /// For each column, the standard deviation that rounding alone could give it.
    pub fn resolution(&self) -> Vec<f64> {
        let one =
            |map: &Transform| RESOLUTION + 2.0 * f64::EPSILON * (map.center * map.factor).abs();
        self.transforms.iter().map(one).collect()
    }

    /// Loads a stretch of rows into cache in one sweep, which is much faster than picking at it.
    pub fn fetch(&self, rows: Range<usize>) {
        for column in 0..self.columns() {
            chunks(rows.clone(), 512).for_each(|run| self.table.prefetch(column, run));
        }
    }

    /// Fills `target` with these rows, which are in increasing order.
    fn gather(&self, rows: &[usize], mut target: ViewMut, scratch: &mut Vec<f64>) {
        let (Some(&first), Some(&last)) = (rows.first(), rows.last()) else {
            return;
        };
        for (column, &map) in self.transforms.iter().enumerate() {
            if column + 2 < self.columns() {
                self.table.prefetch(column + 2, first..last + 1);
            }
            let cells = column_mut(target.rb_mut(), column);
            if last - first < rows.len() {
                self.table.read_into(column, first, cells, move |value| map.apply(value));
            } else if last - first < 32 * rows.len() {
                let span = self.table.read(column, first..last + 1, scratch);
                update(cells, rows, move |_, row| map.apply(span[row - first]));
            } else {
                for (cell, &row) in cells.iter_mut().zip(rows) {
                    *cell = map.apply(self.table.read(column, row..row + 1, scratch)[0]);
                }
            }
        }
    }

    pub fn rows(&self, rows: &[usize]) -> Matrix {
        let mut chosen = zeros(rows.len(), self.columns());
        self.gather(rows, chosen.whole_mut(), &mut Vec::new());
        chosen
    }
}

#[derive(Clone)]
pub struct Scatter {
    pub count: usize,
    pub mean: DVector<f64>,
    /// Sums of squares and products about the mean.
    pub scatter: Matrix,
}

impl Scatter {
    /// Of these increasing rows of tables that stand side by side.
    pub fn of(context: Context, tables: &[&Scaled], rows: &[usize]) -> Result<Self> {
        let width = tables.iter().map(|table| table.columns()).sum();
        let task = |context: Context, range: Range<usize>| {
            let mut moments =
                Self { count: 0, mean: DVector::zeros(width), scatter: zeros(width, width) };
            let (mut buffer, mut scratch) = (Buffer::default(), Vec::new());
            for rows in rows[range].chunks(BLOCK_ROWS - 1) {
                let (mut block, mut first) = (buffer.shaped(rows.len() + 1, width), 0);
                for table in tables {
                    let part = block.rb_mut().submatrix_mut(0, first, rows.len(), table.columns());
                    table.gather(rows, part, &mut scratch);
                    first += table.columns();
                }
                moments.add_block(context, block);
                context.advance(rows.len())?;
            }
            mirror_lower(context, moments.scatter.whole_mut());
            Ok(moments)
        };
        let tasks = context.split(rows.len(), BLOCK_ROWS, 16 * BLOCK_ROWS);
        context.reduce(&tasks, &task, &|left, right| left.merge(&right))
    }

    /// The last row of `block` is spare. It takes the scatter between the old mean and the new.
    fn add_block(&mut self, context: Context, mut block: ViewMut) {
        let added = block.nrows() - 1;
        let share = added as f64 / (self.count + added) as f64;
        for (j, old) in self.mean.iter_mut().enumerate() {
            let (values, spare) = column_mut(block.rb_mut(), j).split_at_mut(added);
            let mean = sum(values) / added as f64;
            transform(values, |value| value - mean);
            spare[0] = (mean - *old) * (self.count as f64 * share).sqrt();
            *old += (mean - *old) * share;
        }
        self.count += added;
        if added > 1 || self.count > 1 {
            add_cross_product(context, self.scatter.whole_mut(), block.rb());
        }
    }

    /// The moments of both sets of rows (Chan, Golub and LeVeque, 1979).
    pub fn merge(mut self, other: &Self) -> Self {
        let share = other.count as f64 / (self.count + other.count).max(1) as f64;
        let step = &other.mean - &self.mean;
        self.scatter += &other.scatter;
        self.scatter.ger(self.count as f64 * share, &step, &step, 1.0);
        self.mean += step * share;
        self.count += other.count;
        self
    }

    /// The moments of the rows that are left without `part`, unless they would be inaccurate.
    pub fn without(&self, part: &Self) -> Option<Self> {
        let count = self.count - part.count;
        let ratio = part.count as f64 / count as f64;
        let step = &part.mean - &self.mean;
        let mut scatter = &self.scatter - &part.scatter;
        scatter.ger(-(self.count as f64) * ratio, &step, &step, 1.0);
        (0..step.len())
            .all(|j| scatter[(j, j)] >= CANCELLATION * self.scatter[(j, j)])
            .then(|| Self { count, mean: &self.mean - step * ratio, scatter })
    }

    /// The moments once the leading columns, as many as `map` has rows, are multiplied by it.
    pub fn mapped(&self, context: Context, map: &Matrix) -> Self {
        let ((from, to), old) = (map.shape(), self.scatter.whole());
        let rest = self.mean.len() - from;
        let half = product(context, old.subcols(0, from), map.whole());
        let mut scatter = zeros(to + rest, to + rest);
        let corner = product(context, map.whole().transpose(), half.whole().subrows(0, from));
        scatter.view_mut((0, 0), (to, to)).copy_from(&corner);
        scatter.view_mut((to, 0), (rest, to)).copy_from(&half.rows(from, rest));
        scatter.view_mut((0, to), (to, rest)).tr_copy_from(&half.rows(from, rest));
        let unchanged = self.scatter.view((from, from), (rest, rest));
        scatter.view_mut((to, to), (rest, rest)).copy_from(&unchanged);
        let leading = map.tr_mul(&self.mean.rows(0, from));
        let mean = leading.iter().chain(&self.mean.as_slice()[from..]).copied().collect();
        Self { count: self.count, mean: DVector::from_vec(mean), scatter }
    }
}

/// The lower Cholesky factor of a scatter matrix at a unit diagonal, if each column keeps more than
/// the share `least` of its variance given those before it.
pub fn correlation_factor(context: Context, scatter: View, least: f64) -> Option<Matrix> {
    let order = scatter.nrows();
    let inverse: Vec<f64> = (0..order).map(|j| scatter[(j, j)].sqrt().recip()).collect();
    let unit = Matrix::from_fn(order, order, |i, j| scatter[(i, j)] * inverse[i] * inverse[j]);
    cholesky(context, unit.whole())
        .filter(|lower| (0..order).all(|j| lower[(j, j)].powi(2) > least))
}

/// The upper triangular `W` that takes `scatter / divisor` to the identity, or else the first
/// column that is constant, to its `resolution`, or depends on those before it.
pub fn whitener(
    context: Context,
    scatter: View,
    divisor: f64,
    resolution: &[f64],
) -> Result<Matrix, usize> {
    let order = scatter.nrows();
    let sds: Vec<f64> = (0..order).map(|j| (scatter[(j, j)] / divisor).sqrt()).collect();
    let varying = sds.iter().zip(resolution).take_while(|(sd, least)| sd > least).count();
    let factor =
        |size: usize| correlation_factor(context, scatter.submatrix(0, 0, size, size), DEPENDENT);
    let Some(lower) = (varying == order).then(|| factor(order)).flatten() else {
        let sizes: Vec<usize> = (1..=varying).collect();
        return Err(sizes.partition_point(|&size| factor(size).is_some()));
    };
    let mut inverse = zeros(order, order);
    for (j, sd) in sds.iter().enumerate() {
        let solution = column_mut(inverse.whole_mut(), j);
        solution[j] = 1.0 / sd;
        for i in j..order {
            let solved = solution[i] / lower[(i, i)];
            solution[i] = solved;
            let below = &lower.as_slice()[i * order + i + 1..(i + 1) * order];
            update(&mut solution[i + 1..], below, |value, entry| value - solved * entry);
        }
    }
    let whitener = inverse.transpose();
    // A column may also follow from nearly dependent ones, whose rounding error then hides that.
    let magnifies = |&j: &usize| {
        let terms = column(whitener.whole(), j);
        sum_by(terms, &sds, |entry, sd| (entry * sd).powi(2)) > 100.0 / DEPENDENT
    };
    match (0..order).find(magnifies) {
        Some(dependent) => Err(dependent),
        None => Ok(whitener),
    }
}
