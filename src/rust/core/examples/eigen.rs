//! For `bench/run`: times a symmetric eigensolver, `ferropca` or `faer`, on a file that holds a
//! square matrix of doubles. Prints the median seconds, then the eigenvalues, decreasing.

use std::time::Instant;

use ferropca_core::linalg::{symmetric_eigen, view, View};
use ferropca_core::{Context, Monitor};

/// Both solvers find the vectors too, on all cores.
fn eigenvalues(solver: &str, matrix: View) -> Vec<f64> {
    if solver == "faer" {
        let found = matrix.self_adjoint_eigen(faer::Side::Lower).expect("a decomposition");
        return found.S().column_vector().iter().rev().copied().collect();
    }
    let monitor = Monitor::default();
    let context = Context::new(rayon::current_num_threads(), &monitor);
    symmetric_eigen(context, matrix).expect("a decomposition").values
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let bytes = std::fs::read(&arguments[2]).expect("a file");
    let cells: Vec<f64> = bytes.chunks_exact(8).map(pulp::bytemuck::pod_read_unaligned).collect();
    let order = cells.len().isqrt();
    let run = |_| {
        let started = Instant::now();
        let values = rayon::scope(|_| eigenvalues(&arguments[1], view(&cells, order, order)));
        (started.elapsed(), values)
    };
    let mut runs: Vec<_> = (0..5).map(run).collect();
    runs.sort_by_key(|run| run.0);
    println!("{}", runs[2].0.as_secs_f64());
    runs[2].1.iter().for_each(|value| println!("{value:e}"));
}
