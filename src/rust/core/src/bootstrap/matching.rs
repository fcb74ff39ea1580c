//! Which of a replicate's components stands for each of the fit's.

use crate::linalg::vector::dot;
use crate::linalg::{column, product, Matrix, View};
use crate::Context;

#[derive(Clone, Copy)]
pub struct Match {
    pub position: usize,
    /// Tucker's congruence. It is negative if the component is turned round.
    pub cosine: f64,
}

/// A column of `candidates` for each of `target`, such that the sizes of the cosines add up to most.
pub fn match_components(context: Context, target: View, candidates: View) -> Vec<Match> {
    let lengths = |matrix: View| -> Vec<f64> {
        (0..matrix.ncols()).map(|j| dot(column(matrix, j), column(matrix, j)).sqrt()).collect()
    };
    let (own, other) = (lengths(target), lengths(candidates));
    let products = product(context, target.transpose(), candidates);
    let cosines = products.map_with_location(|i, j, value| match value / own[i] / other[j] {
        cosine if cosine.is_nan() => 0.0,
        cosine => cosine.clamp(-1.0, 1.0),
    });
    let matched = |(i, position)| Match { position, cosine: cosines[(i, position)] };
    assign(&-cosines.abs()).into_iter().enumerate().map(matched).collect()
}

/// A distinct column for each row, at the least total cost: the Hungarian method (Kuhn, 1955), in
/// which each row in turn joins along the shortest path of exchanges.
fn assign(costs: &Matrix) -> Vec<usize> {
    let (rows, columns) = costs.shape();
    assert!(rows <= columns);
    let (mut prices, mut owners) = (vec![0.0; columns], vec![None::<usize>; columns]);
    let mut chosen = vec![0; rows];
    for row in 0..rows {
        let mut distances: Vec<f64> = (0..columns).map(|j| costs[(row, j)] - prices[j]).collect();
        let (mut reached_from, mut settled) = (vec![row; columns], vec![false; columns]);
        let free = loop {
            let open = (0..columns).filter(|&j| !settled[j]);
            let nearest = open.min_by(|&a, &b| distances[a].total_cmp(&distances[b]));
            let nearest = nearest.expect("a column is free");
            let Some(owner) = owners[nearest] else { break nearest };
            settled[nearest] = true;
            let so_far = distances[nearest] - (costs[(owner, nearest)] - prices[nearest]);
            for j in (0..columns).filter(|&j| !settled[j]) {
                let distance = so_far + costs[(owner, j)] - prices[j];
                if distance < distances[j] {
                    (distances[j], reached_from[j]) = (distance, owner);
                }
            }
        };
        (0..columns)
            .filter(|&j| settled[j])
            .for_each(|j| prices[j] += distances[j] - distances[free]);
        let mut vacant = free;
        loop {
            let mover = reached_from[vacant];
            owners[vacant] = Some(mover);
            std::mem::swap(&mut chosen[mover], &mut vacant);
            if mover == row {
                break;
            }
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{fill_random, zeros, Whole};

    fn least_cost(costs: &Matrix, taken: &[usize]) -> f64 {
        if taken.len() == costs.nrows() {
            return 0.0;
        }
        (0..costs.ncols())
            .filter(|j| !taken.contains(j))
            .map(|j| costs[(taken.len(), j)] + least_cost(costs, &[taken, &[j]].concat()))
            .fold(f64::INFINITY, f64::min)
    }

    #[test]
    fn no_assignment_costs_less() {
        for seed in 0..200 {
            let mut costs = zeros(1 + seed % 5, 1 + seed % 5 + seed % 3);
            fill_random(costs.whole_mut(), seed as u64);
            let chosen = assign(&costs);
            assert!((1..chosen.len()).all(|i| !chosen[..i].contains(&chosen[i])));
            let cost: f64 = chosen.iter().enumerate().map(|(i, &j)| costs[(i, j)]).sum();
            assert!((cost - least_cost(&costs, &[])).abs() < 1e-12);
        }
    }
}
