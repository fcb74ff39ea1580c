//! The system's allocator, with a count of what the current call has taken.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};

/// Smaller blocks are not worth the threads' contention for the counts.
const COUNTED_FROM: usize = 256;

/// Bytes allocated since the call began, less those freed.
static HELD: AtomicIsize = AtomicIsize::new(0);
/// Bytes allocated since the last check. Freed ones still count: their addresses may not come back.
static UNCHECKED: AtomicUsize = AtomicUsize::new(0);
static PROBING: AtomicBool = AtomicBool::new(false);

pub(super) fn held() -> f64 {
    HELD.load(Relaxed).max(0) as f64
}

#[inline]
pub(super) fn unchecked() -> f64 {
    UNCHECKED.load(Relaxed) as f64
}

pub(super) fn mark_checked() {
    UNCHECKED.store(0, Relaxed);
}

pub(super) fn reset() {
    HELD.store(0, Relaxed);
    mark_checked();
}

pub(super) fn count(bytes: usize) {
    if bytes >= COUNTED_FROM {
        HELD.fetch_add(bytes as isize, Relaxed);
        UNCHECKED.fetch_add(bytes, Relaxed);
    }
}

fn discount(bytes: usize) {
    if bytes >= COUNTED_FROM {
        HELD.fetch_sub(bytes as isize, Relaxed);
    }
}

/// Forgets what is allocated while `body` runs, on any thread.
pub(super) fn uncounted(body: impl FnOnce()) {
    let before = (HELD.load(Relaxed), UNCHECKED.load(Relaxed));
    body();
    HELD.store(before.0, Relaxed);
    UNCHECKED.store(before.1, Relaxed);
}

/// Runs `body` while no probe of the address space does. It spins, since a mutex may allocate.
pub(super) fn alone<T>(body: impl FnOnce() -> T) -> T {
    while PROBING.swap(true, Acquire) {
        std::thread::yield_now();
    }
    let result = body();
    PROBING.store(false, Release);
    result
}

/// An allocation can fail only because another thread's probe holds the room for an instant.
fn granted(attempt: impl Fn() -> *mut u8) -> *mut u8 {
    let block = attempt();
    if block.is_null() {
        alone(attempt)
    } else {
        block
    }
}

/// The global allocator of a program that wants the protection of [`crate::memory`].
pub struct Counting;

// SAFETY: every request goes to `System` unchanged, and one that failed may be made again.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size());
        granted(|| System.alloc(layout))
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size());
        granted(|| System.alloc_zeroed(layout))
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        discount(layout.size());
        count(size);
        granted(|| System.realloc(block, layout, size))
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        discount(layout.size());
        System.dealloc(block, layout);
    }
}
