//! Hierarchical clustering, with the linkages and the numbering of R's `hclust()`.

use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::mpsc::{sync_channel, RecvTimeoutError};
use std::time::Duration;

use kodama::{Dendrogram, Method, Step};

use super::distance::{self, row_start, Distance};
use super::ModelResult;
use crate::data::{Preprocessing, Sample, Standardisation, Standardised};
use crate::linalg::prefer_huge_pages;
use crate::linalg::vector::{fold, update};
use crate::{memory, Context, Error, Result};

/// Up to this many rows, linking ends too soon for anyone to want to interrupt it.
const QUICK_ROWS: usize = 4000;
/// Up to this many rows, the distances stay in cache in any order.
const CACHED_ROWS: usize = 2500;
/// Up to this many columns, a better order saves more than it costs to measure the distances again.
const REMEASURED_COLUMNS: usize = 128;

type Algorithm = fn(&mut [f64], usize, Method) -> Dendrogram<f64>;

#[derive(Clone, Copy, PartialEq)]
pub enum Linkage {
    Single,
    Complete,
    Average,
    McQuitty,
    /// Ward's update, applied to the distances as they are.
    WardD,
    /// Ward's update, applied to their squares.
    WardD2,
    Centroid,
    Median,
}

impl Linkage {
    /// kodama's method, and whether it must be given roots because it squares what `hclust()` does not.
    fn method(self) -> (Method, bool) {
        match self {
            Self::Single => (Method::Single, false),
            Self::Complete => (Method::Complete, false),
            Self::Average => (Method::Average, false),
            Self::McQuitty => (Method::Weighted, false),
            Self::WardD => (Method::Ward, true),
            Self::WardD2 => (Method::Ward, false),
            Self::Centroid => (Method::Centroid, true),
            Self::Median => (Method::Median, true),
        }
    }
}

/// Rows are numbered from zero, and the cluster that merge `i` makes is the number of rows plus `i`.
pub struct Tree {
    /// The lower number comes first.
    pub merges: Vec<[usize; 2]>,
    pub heights: Vec<f64>,
}

impl Tree {
    /// The rows from left to right in a drawing without crossings.
    pub fn order(&self) -> Vec<usize> {
        let rows = self.merges.len() + 1;
        let (mut order, mut pending) = (Vec::with_capacity(rows), vec![2 * rows - 2]);
        while let Some(node) = pending.pop() {
            match node.checked_sub(rows) {
                Some(merge) => pending.extend(self.merges[merge].iter().rev()),
                None => order.push(node),
            }
        }
        order
    }
}

/// Clusters two or more rows. Fails at once if their distances cannot fit in memory.
pub fn cluster(
    context: Context,
    sample: Sample,
    preprocessing: Preprocessing,
    distance: Distance,
    linkage: Linkage,
) -> ModelResult<Tree> {
    let rows = sample.table.rows();
    memory::reserve(context, distance::doubles_needed(rows, sample.table.columns()))?;
    let Standardisation { transforms, unit, .. } =
        Standardisation::of(context, sample, preprocessing)?;
    let (method, rooted) = linkage.method();
    let roots = usize::from(distance == Distance::Euclidean) + usize::from(rooted);
    let mut distances = vec![0.0; rows * (rows - 1) / 2];
    prefer_huge_pages(&mut distances);
    let data = Standardised { sample, transforms: &transforms };
    let mut order: Vec<usize> = (0..rows).collect();
    distance::fill(context, data, &order, distance, roots, &mut distances)?;
    let mut algorithm: Algorithm = kodama::linkage;
    if rows > CACHED_ROWS && data.columns() <= REMEASURED_COLUMNS {
        if let Some(better) = closest_first(context, &distances, rows)? {
            order = better;
            distance::fill(context, data, &order, distance, roots, &mut distances)?;
            if method != Method::Single {
                // It always merges the closest pair, and so works through the rows from the top.
                algorithm = kodama::generic;
            }
        }
    }
    let dendrogram = link(context, algorithm, distances, rows, method)?;
    let in_own_units = |value: f64| {
        let value = if rooted { value * value } else { value };
        match distance {
            Distance::Euclidean | Distance::Manhattan => value / unit,
            Distance::SquaredEuclidean => value / unit / unit,
            Distance::Correlation => value / 2.0,
        }
    };
    let steps = dendrogram.steps().iter();
    let merged = |step: &Step<f64>| {
        let [a, b] = [step.cluster1, step.cluster2].map(|node| *order.get(node).unwrap_or(&node));
        [a.min(b), a.max(b)]
    };
    Ok(Tree {
        merges: steps.clone().map(merged).collect(),
        heights: steps.map(|step| in_own_units(step.dissimilarity)).collect(),
    })
}

/// The rows by the distance to their nearest neighbours, or nothing if those tie, because the tree
/// could then depend on the order.
///
/// Each merge walks down two columns of the triangle, and misses the cache at every unmerged row
/// above its own. With the rows that merge early on top, those walks are short.
fn closest_first(context: Context, distances: &[f64], rows: usize) -> Result<Option<Vec<usize>>> {
    let smaller = |a: f64, b: f64| if b < a { b } else { a };
    let line = |row: usize| &distances[row_start(row, rows)..row_start(row + 1, rows)];
    let task = |context: Context, range: Range<usize>| {
        let mut nearest = vec![f64::INFINITY; rows];
        for row in range {
            let line = line(row);
            update(&mut nearest[row + 1..], line, smaller);
            nearest[row] = fold(line, line, nearest[row], |least, a, _| smaller(least, a), smaller);
        }
        context.checkpoint().map(|()| nearest)
    };
    let nearest = context.reduce(&context.split(rows, 64, 256), &task, &|mut left, right| {
        update(&mut left, &right, smaller);
        left
    })?;
    let mut order: Vec<usize> = (0..rows).collect();
    order.sort_by(|&a, &b| nearest[a].total_cmp(&nearest[b]));
    let is_untied = |equals: &[usize]| match *equals {
        [a, b] => line(a)[b - a - 1] == nearest[a],
        _ => equals.len() == 1,
    };
    Ok(order.chunk_by(|&a, &b| nearest[a] == nearest[b]).all(is_untied).then_some(order))
}

/// kodama can't be stopped, so a long job gets a thread of its own, which an interrupt leaves to
/// finish and free the distances.
fn link(
    context: Context,
    algorithm: Algorithm,
    mut distances: Vec<f64>,
    rows: usize,
    method: Method,
) -> Result<Dendrogram<f64>> {
    context.begin("Linking the clusters", 0);
    if rows <= QUICK_ROWS {
        return Ok(algorithm(&mut distances, rows, method));
    }
    let (needed, (sender, receiver)) = (8.0 * distances.len() as f64, sync_channel(1));
    let worker = std::thread::Builder::new()
        .spawn(move || drop(sender.send(algorithm(&mut distances, rows, method))))
        .map_err(|_| Error::OutOfMemory { needed, available: None })?;
    loop {
        match receiver.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) => context.checkpoint()?,
            finished => {
                worker.join().unwrap_or_else(|panic| resume_unwind(panic));
                return finished.map_err(|_| Error::DecompositionFailed);
            }
        }
    }
}
