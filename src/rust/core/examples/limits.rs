//! The machine's limits, for `bench/run`: operations per second, and bytes per second read from
//! memory and written to fresh pages, on all cores.

use std::hint::black_box;
use std::time::Instant;

use ferropca_core::linalg::prefer_huge_pages;
use ferropca_core::linalg::vector::shifted_sums;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

/// More than a cache holds.
const CELLS: usize = 20_000_000;
const CHAINS: usize = 12;

/// Independent chains of fused multiply-adds, in registers. Gives the number of operations.
struct Arithmetic;

impl WithSimd for Arithmetic {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        let steps = 5_000_000;
        let (mut chains, step) = black_box(([simd.splat_f64s(1.0); CHAINS], simd.splat_f64s(0.5)));
        for _ in 0..steps {
            for chain in &mut chains {
                *chain = simd.mul_add_e_f64s(*chain, step, step);
            }
        }
        black_box(chains);
        2 * steps * CHAINS * S::F64_LANES
    }
}

/// The best rate of a job that gives the amount it did, and anything to be dropped afterwards.
fn best_rate<T>(job: impl Fn() -> (usize, T)) -> f64 {
    let rate = |_| {
        let started = Instant::now();
        let (amount, _held) = black_box(job());
        amount as f64 / started.elapsed().as_secs_f64()
    };
    (0..15).map(rate).fold(0.0, f64::max)
}

fn main() {
    let share = CELLS.div_ceil(rayon::current_num_threads());
    let operations = || {
        (rayon::broadcast(|_| ferropca_core::linalg::arch().dispatch(Arithmetic)).iter().sum(), ())
    };
    let write = || {
        let mut cells = vec![0.0; CELLS];
        prefer_huge_pages(&mut cells);
        cells.par_chunks_mut(share).for_each(|part| part.fill(1.0));
        (8 * CELLS, cells)
    };
    let (_, cells) = write();
    let sums = |part| shifted_sums(part, None, 0.0, 1.0).0;
    let read = || (8 * CELLS, cells.par_chunks(share).map(sums).sum::<f64>());
    println!("{}\n{}\n{}", best_rate(operations), best_rate(read), best_rate(write));
}
