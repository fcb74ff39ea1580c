//! faer's threads, and the buffer that it allocates in each of them.

use std::cell::Cell;
use std::sync::LazyLock;

use faer::{Accum, Mat, Par};

use crate::{memory, Context};

pub(super) fn parallelism(context: Context) -> Par {
    match context.threads() {
        1 => Par::Seq,
        threads => Par::rayon(threads),
    }
}

/// faer packs its operands in twice the whole machine's last-level cache.
pub(crate) fn thread_buffer_bytes() -> f64 {
    static CACHE: LazyLock<f64> = LazyLock::new(|| {
        let share = |processor: usize| {
            let folder = format!("/sys/devices/system/cpu/cpu{processor}/cache/index3");
            let read = |name| std::fs::read_to_string(format!("{folder}/{name}")).ok();
            let kilobytes: f64 = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
            let map = read("shared_cpu_map")?;
            let sharers: u32 = map.chars().flat_map(|c| c.to_digit(16)).map(u32::count_ones).sum();
            Some(1024.0 * kilobytes / f64::from(sharers.max(1)))
        };
        (0..).map_while(share).sum()
    });
    2.0 * CACHE.max(32e6)
}

/// Under a limit on the address space, has each of the job's threads allocate that buffer now,
/// where a shortage can be caught, and not in the middle of a decomposition.
pub fn prepare_threads(context: Context) {
    thread_local!(static PREPARED: Cell<bool> = const { Cell::new(false) });
    let prepare = || {
        if !PREPARED.get() {
            let (mut target, square) = (Mat::<f64>::zeros(32, 32), Mat::<f64>::zeros(32, 32));
            memory::checked_address_space(thread_buffer_bytes(), || {
                let multiply = faer::linalg::matmul::matmul;
                multiply(&mut target, Accum::Replace, &square, &square, 1.0, Par::Seq);
            });
            PREPARED.set(true);
        }
    };
    match context.threads() {
        _ if !memory::address_space_is_limited() => {}
        1 => prepare(),
        _ => drop(rayon::broadcast(|_| prepare())),
    }
}
