//! Hierarchical clustering, with the linkages and the numbering of R's `hclust()`.

use std::panic::resume_unwind;
use std::sync::mpsc::{sync_channel, RecvTimeoutError};
use std::time::Duration;

use kodama::{Dendrogram, Method};

use super::distance::{self, Distance};
use super::ModelResult;
use crate::data::{Preprocessing, Sample, Standardisation, Standardised};
use crate::linalg::prefer_huge_pages;
use crate::{memory, Context, Error, Result};

/// Up to this many rows, tied distances are worth a cubic search that takes the first pair.
const SEARCHABLE_ROWS: usize = 256;
/// Up to this many rows, linking ends too soon for anyone to want to interrupt it.
const QUICK_ROWS: usize = 4000;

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
    distance::fill(context, data, distance, roots, &mut distances)?;
    let dendrogram = link(context, distances, rows, method)?;
    let in_own_units = |value: f64| {
        let value = if rooted { value * value } else { value };
        match distance {
            Distance::Euclidean | Distance::Manhattan => value / unit,
            Distance::SquaredEuclidean => value / unit / unit,
            Distance::Correlation => value / 2.0,
        }
    };
    let steps = dendrogram.steps().iter();
    Ok(Tree {
        merges: steps.clone().map(|step| [step.cluster1, step.cluster2]).collect(),
        heights: steps.map(|step| in_own_units(step.dissimilarity)).collect(),
    })
}

/// kodama can't be stopped, so a long job gets a thread of its own, which an interrupt leaves to
/// finish and free the distances.
fn link(
    context: Context,
    mut distances: Vec<f64>,
    rows: usize,
    method: Method,
) -> Result<Dendrogram<f64>> {
    context.begin("Linking the clusters", 0);
    if rows <= SEARCHABLE_ROWS && has_ties(&distances) {
        return Ok(kodama::primitive(&mut distances, rows, method));
    }
    if rows <= QUICK_ROWS {
        return Ok(kodama::linkage(&mut distances, rows, method));
    }
    let (needed, (sender, receiver)) = (8.0 * distances.len() as f64, sync_channel(1));
    let worker = std::thread::Builder::new()
        .spawn(move || drop(sender.send(kodama::linkage(&mut distances, rows, method))))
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

fn has_ties(distances: &[f64]) -> bool {
    let mut bits: Vec<u64> = distances.iter().map(|distance| distance.to_bits()).collect();
    bits.sort_unstable();
    bits.windows(2).any(|pair| pair[0] == pair[1])
}
