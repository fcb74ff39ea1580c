//! The cross-product of sparse data. With its zeros as they are, the data is `S`, and standardised
//! it is `A = S - l s'`, where one of the vectors holds the centres and the other the weights' roots.

use std::ops::Range;

use super::{Costs, Gaps, InBlocks, Oriented, Passes, Sample, Table};
use crate::context::chunks;
use crate::linalg::strips::{Bands, StripSums, BAND, STRIP};
use crate::linalg::vector::{dot, update};
use crate::linalg::{map_columns, zeros, Matrix, Whole};
use crate::{memory, Context, Result};

/// Lines of the long side that a thread sorts into bands at a time.
const PANEL: usize = 8 * BAND;
/// Centres of a greater sum of squares, in the solvers' units, would cancel too many digits.
const MOST_SUBTRACTED: f64 = 1e4;

/// The stored values of a table, in either layout.
pub(super) trait Entries: Sync {
    /// Roughly how many each line of the short side has.
    fn counts(&self, table: &Table) -> Vec<f64>;

    /// Calls `visit` with the row, column and value of each one in a block.
    fn for_each(
        &self,
        table: &Table,
        rows: Range<usize>,
        columns: Range<usize>,
        visit: impl FnMut(usize, usize, f64),
    );
}

/// The lines of the short side from the fullest to the emptiest, and the cost of taking them so.
fn ranked(table: &Table, counts: &[f64]) -> (Vec<usize>, f64) {
    let mut order: Vec<usize> = (0..counts.len()).collect();
    order.sort_by(|&a, &b| counts[b].total_cmp(&counts[a]));
    let gathered = |(rank, &line): (usize, &usize)| counts[line] * (rank + STRIP / 2 + 150) as f64;
    let (cells, short) = (table.rows() as f64 * table.columns() as f64, counts.len() as f64);
    let gathered: f64 = order.iter().enumerate().map(gathered).sum();
    (order, 4.0 * gathered + short * (0.04 * cells + 400.0 * short))
}

pub(super) fn costs(sample: Sample, entries: &impl Entries) -> Costs {
    let (dense, counts) = (InBlocks.costs(sample), entries.counts(sample.table));
    let stored: f64 = counts.iter().sum();
    let long = sample.table.sides().0 as f64;
    Costs {
        pass: dense.pass.min(150.0 * stored + 600.0 * long),
        cross_product: dense.cross_product.min(ranked(sample.table, &counts).1),
        room: stored / 2.0,
        can_sample: false,
    }
}

pub(super) fn quick_cross_product(
    context: Context,
    oriented: Oriented,
    entries: &impl Entries,
) -> Result<(Matrix, f64)> {
    let (data, wide, short) = (oriented.data, oriented.is_wide(), oriented.short());
    let Sample { table, weights, gaps } = data.sample;
    let centers: Vec<f64> = data.transforms.iter().map(|map| -map.apply(0.0)).collect();
    let subtracted = dot(&centers, &centers) * data.sample.total_weight();
    let (order, cost) = ranked(table, &entries.counts(table));
    // The eigenvalues of wide data grow with its columns too.
    let most = MOST_SUBTRACTED * (centers.len() / short).max(1) as f64;
    if !(subtracted < most && cost < InBlocks.costs(data.sample).cross_product) {
        return Ok((oriented.cross_product_in_blocks(context)?, 0.0));
    }
    memory::reserve(context, 1.5 * (short as f64).powi(2))?;
    let mut ranks = vec![0; short];
    order.iter().enumerate().for_each(|(rank, &line)| ranks[line] = rank);
    let roots = weights.map(|weights| weights.roots());
    let root = |row: usize| roots.map_or(1.0, |roots| roots[row]);
    // Fills the bands with some lines of `S`, and gives their part of `S'l`.
    let load = |bands: &mut Bands, part: Range<usize>| {
        let (first, mut along) = (part.start, vec![0.0; short]);
        bands.reset(part.len());
        let (rows, columns) = if wide { (0..short, part) } else { (part, 0..short) };
        let oriented = |row: usize, column: usize| if wide { (column, row) } else { (row, column) };
        entries.for_each(table, rows.clone(), columns.clone(), |row, column, _| {
            let (line, across) = oriented(row, column);
            bands.count(line - first, ranks[across]);
        });
        bands.make_room();
        entries.for_each(table, rows, columns, |row, column, value| {
            let ((line, across), root) = (oriented(row, column), root(row));
            let map = &data.transforms[column];
            let is_gap = gaps == Gaps::FillWithMean && table.is_gap(value);
            let value = if is_gap { map.fill } else { value };
            let value = if root > 0.0 { value * map.factor * root } else { 0.0 };
            bands.place(line - first, ranks[across], value);
            along[across] += value * if wide { centers[column] } else { root };
        });
        along
    };
    let (mut sums, mut along) = (StripSums::zeros(short), vec![0.0; short]);
    let mut panels: Vec<Bands> = (0..context.threads()).map(|_| Bands::new(short)).collect();
    for round in chunks(0..oriented.long(), PANEL * panels.len()) {
        let parts = panels.iter_mut().zip(chunks(round.clone(), PANEL));
        let loaded = context.map(parts, |context, (bands, part)| {
            context.checkpoint().map(|()| load(bands, part))
        })?;
        loaded.iter().for_each(|part| update(&mut along, part, |total, part| total + part));
        sums.add(context, &panels[..loaded.len()])?;
        context.advance(round.len())?;
    }
    // A'A = S'S - (u s' + s u'), with u = S'l - s l'l / 2.
    let (shifts, length) = if wide {
        ((0..short).map(root).collect(), dot(&centers, &centers))
    } else {
        (centers, data.sample.total_weight())
    };
    update(&mut along, &shifts, |along, shift| along - shift * length / 2.0);
    let mut total = zeros(short, short);
    map_columns(context, total.whole_mut(), |b, cells| {
        for (rank, &a) in order.iter().enumerate() {
            cells[a] = sums.get(rank, ranks[b]) - (along[a] * shifts[b] + along[b] * shifts[a]);
        }
    })?;
    Ok((total, subtracted))
}
