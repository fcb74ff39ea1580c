//! The product of a matrix and the eigenvectors of a secular equation, which are never held whole.
//!
//! An entry of those is `weight / (pole - root)`. Over a run of roots, it is a polynomial of the root
//! to within rounding error if the pole is far from them. So the far poles' part of the product is
//! made for a few nodes, and interpolated (Gu and Eisenstat, 1995, on one level).

use std::f64::consts::PI;
use std::ops::Range;
use std::sync::LazyLock;

use super::secular::{Root, Secular};
use crate::context::chunks;
use crate::linalg::vector::{sum, transform, update};
use crate::linalg::{
    column_mut, multiply, split_rows, Buffer, Reborrow, ReborrowMut, Update, View, ViewMut,
};
use crate::{Context, Result};

/// A pole is far from a run if it is this share of the run's width away.
const FAR: f64 = 0.5;
/// At that distance each Chebyshev node divides the error by 2 + sqrt(3), so these leave 1e-18.
const NODES: usize = 32;

/// Some rows of the matrix, without the columns in which they are zero.
pub struct Rows<'a> {
    pub first: usize,
    pub cells: View<'a>,
    /// The pole and the weight of each column, in the order of the poles.
    pub poles: Vec<f64>,
    pub weights: Vec<f64>,
}

/// Consecutive roots, which lie within `width` above the pole `start`.
struct NearbyRoots {
    roots: Range<usize>,
    start: f64,
    width: f64,
}

impl NearbyRoots {
    fn new(secular: &Secular, roots: Range<usize>) -> Self {
        let (start, last) = (secular.poles[roots.start], secular.roots[roots.end - 1]);
        Self { roots, start, width: (last.origin - start) + last.offset }
    }

    /// The poles that are not far, or all if interpolating would save too little.
    fn near(&self, poles: &[f64]) -> Range<usize> {
        let below =
            |share: f64| poles.partition_point(|pole| pole - self.start < share * self.width);
        let (near, count) = (below(-FAR)..below(1.0 + FAR), self.roots.len());
        let pays = (poles.len() - near.len()) * count > NODES * (poles.len() + 2 * count);
        if pays {
            near
        } else {
            0..poles.len()
        }
    }

    /// Halves a run while a gap among its roots brings many poles near.
    fn divide(self, secular: &Secular, runs: &mut Vec<Self>) {
        let Range { start, end } = self.roots;
        let count = end - start;
        if secular.poles.len() > 4 * count
            && count > 2 * NODES
            && self.near(&secular.poles).len() > 4 * count
        {
            for half in [start..start + count / 2, start + count / 2..end] {
                Self::new(secular, half).divide(secular, runs);
            }
        } else {
            runs.push(self);
        }
    }
}

/// Writes the product to `target`, whose columns are those of the roots.
pub fn multiply_by_vectors(
    context: Context,
    secular: &Secular,
    parts: &[Rows],
    target: ViewMut,
) -> Result<()> {
    let count = target.ncols();
    // Longer runs have more poles near them, and shorter ones need more nodes in all.
    let length = if count < 400 { count } else { (24 * count).isqrt() };
    let shares = context.split(count, 48, 1024);
    context.map(
        split_rows(target.transpose_mut(), &shares).into_iter().zip(shares),
        |context, (target, share)| {
            let step = share.len().div_ceil(share.len().div_ceil(length.max(1)).max(1)).max(1);
            let mut runs = Vec::new();
            for roots in chunks(share.clone(), step.next_multiple_of(8)) {
                NearbyRoots::new(secular, roots).divide(secular, &mut runs);
            }
            let scales: Vec<f64> = share.map(|root| secular.inverse_length(root)).collect();
            let (mut target, mut storage) = (target.transpose_mut(), Default::default());
            for rows in parts {
                let target = target.rb_mut().subrows_mut(rows.first, rows.cells.nrows());
                rows.multiply(context, secular, &runs, &scales, &mut storage, target);
            }
            context.checkpoint()
        },
    )?;
    Ok(())
}

impl Rows<'_> {
    /// Writes the entries of these `columns` for a root, times `scale`.
    fn write_vector(
        &self,
        columns: Range<usize>,
        Root { origin, offset }: Root,
        scale: f64,
        vector: &mut [f64],
    ) {
        update(vector, &self.weights[columns.clone()], move |_, weight| weight * scale);
        update(vector, &self.poles[columns], move |weight, pole| {
            weight / ((pole - origin) - offset)
        });
    }

    fn multiply(
        &self,
        context: Context,
        secular: &Secular,
        runs: &[NearbyRoots],
        scales: &[f64],
        [factors, sums]: &mut [Buffer; 2],
        mut target: ViewMut,
    ) {
        let (height, count) = self.cells.shape();
        let runs: Vec<_> = runs.iter().map(|run| (run, run.near(&self.poles))).collect();
        let with_far = || runs.iter().filter(|(_, near)| near.len() < count);
        let mut vectors = factors.shaped(count, NODES * with_far().count());
        for (index, (run, near)) in with_far().enumerate() {
            for (m, node) in CHEBYSHEV.0.into_iter().enumerate() {
                let vector = column_mut(vectors.rb_mut(), index * NODES + m);
                let root = Root { origin: run.start, offset: node * run.width };
                self.write_vector(0..count, root, 1.0, vector);
                vector[near.clone()].fill(0.0);
            }
        }
        let mut at_nodes = sums.shaped(height, vectors.ncols());
        multiply(context, at_nodes.rb_mut(), Update::Replace, self.cells, vectors.rb());
        let (mut done, mut nodes_done) = (0, 0);
        for (run, near) in runs.iter().cloned() {
            let nodes = if near.len() < count { NODES } else { 0 };
            let (mut vectors, mut shares) =
                factors.shaped(near.len() + nodes, run.roots.len()).split_at_row_mut(near.len());
            for (j, (&root, &scale)) in
                secular.roots[run.roots.clone()].iter().zip(&scales[done..]).enumerate()
            {
                self.write_vector(near.clone(), root, scale, column_mut(vectors.rb_mut(), j));
                if nodes > 0 {
                    let place = ((root.origin - run.start) + root.offset) / run.width;
                    write_shares(place, scale, column_mut(shares.rb_mut(), j));
                }
            }
            let mut target = target.rb_mut().subcols_mut(done, run.roots.len());
            multiply(
                context,
                target.rb_mut(),
                Update::Replace,
                self.cells.subcols(near.start, near.len()),
                vectors.rb(),
            );
            multiply(
                context,
                target,
                Update::Add,
                at_nodes.rb().subcols(nodes_done, nodes),
                shares.rb(),
            );
            (done, nodes_done) = (done + run.roots.len(), nodes_done + nodes);
        }
    }
}

/// Chebyshev's nodes between zero and one, and their barycentric weights.
static CHEBYSHEV: LazyLock<([f64; NODES], [f64; NODES])> = LazyLock::new(|| {
    let angle = |m: usize| PI * (m as f64 + 0.5) / NODES as f64;
    (
        std::array::from_fn(|m| 0.5 + 0.5 * angle(m).cos()),
        std::array::from_fn(|m| if m % 2 == 0 { angle(m).sin() } else { -angle(m).sin() }),
    )
});

/// Each node's share in the value at `place`, times `scale`.
fn write_shares(place: f64, scale: f64, shares: &mut [f64]) {
    shares.copy_from_slice(&CHEBYSHEV.1);
    // On a node, the tiny distance gives it the whole share.
    update(shares, &CHEBYSHEV.0, move |weight, node| weight / ((place - node) + 1e-100));
    let factor = scale / sum(shares);
    transform(shares, move |share| share * factor);
}
