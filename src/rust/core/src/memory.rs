//! Sizing a job before it starts, because a failed Rust allocation would end the process.

use crate::{Context, Error, Result};

/// Jobs under this size are not worth asking the system about.
const SMALL_JOB: f64 = 16e6;
/// Address space that each thread may claim for its stack, its heap and faer's packing buffers.
const THREAD_ADDRESS_SPACE: f64 = 140e6;

/// Fails unless `doubles` more numbers fit in physical memory and in the address space.
pub fn reserve(context: Context, doubles: f64) -> Result<()> {
    let needed = 8.0 * doubles;
    if needed < SMALL_JOB {
        return Ok(());
    }
    if let Some(available) = available_bytes().filter(|&available| needed > available) {
        return Err(Error::OutOfMemory { needed, available: Some(available) });
    }
    if !can_allocate(needed + THREAD_ADDRESS_SPACE * context.threads() as f64) {
        return Err(Error::OutOfMemory { needed, available: None });
    }
    Ok(())
}

/// Whether the address space has room for that many threads to start work.
pub fn has_room_for_threads(threads: usize) -> bool {
    can_allocate(THREAD_ADDRESS_SPACE * threads as f64)
}

fn can_allocate(bytes: f64) -> bool {
    // Only a limit on the address space matters here. A single request above physical memory is
    // refused even where nothing would touch it, so the probe is made in pieces.
    const PIECE: f64 = 4e9;
    let mut held = Vec::new();
    (0..(bytes / PIECE).ceil() as usize).all(|piece| {
        let mut probe = Vec::<u8>::new();
        let granted =
            probe.try_reserve_exact(PIECE.min(bytes - piece as f64 * PIECE) as usize).is_ok();
        held.push(std::hint::black_box(probe));
        granted
    })
}

/// Linux grants memory that it does not have, and kills the process that then uses it.
#[cfg(target_os = "linux")]
fn available_bytes() -> Option<f64> {
    let field = |path: &str, name: &str| -> Option<f64> {
        let text = std::fs::read_to_string(path).ok()?;
        let line = text.lines().find_map(|line| line.strip_prefix(name))?;
        line.split_whitespace().next()?.parse().ok()
    };
    let swap = field("/proc/meminfo", "SwapFree:").unwrap_or(0.0);
    let machine = 1024.0 * (field("/proc/meminfo", "MemAvailable:")? + swap);
    let container = field("/sys/fs/cgroup/memory.max", "")
        .zip(field("/sys/fs/cgroup/memory.stat", "anon "))
        .map(|(limit, used)| limit - used);
    Some(container.map_or(machine, |container| container.min(machine)))
}

#[cfg(all(unix, not(target_os = "linux")))]
fn available_bytes() -> Option<f64> {
    // SAFETY: `sysconf` only reads system constants.
    let (pages, size) =
        unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
    (pages > 0).then_some(pages as f64 * size as f64)
}

/// Windows commits memory when it is allocated, so the probe alone is enough.
#[cfg(not(unix))]
fn available_bytes() -> Option<f64> {
    None
}
