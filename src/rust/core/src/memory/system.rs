//! What each operating system says of its memory.

use super::allocator::alone;

/// Whether that many bytes could be allocated now. Nothing is touched.
#[cfg(unix)]
pub(super) fn can_allocate(bytes: f64) -> bool {
    let (length, access) = (bytes as usize, libc::PROT_READ | libc::PROT_WRITE);
    // Otherwise Linux refuses one request above physical memory, though it would grant the parts.
    #[cfg(target_os = "linux")]
    let kind = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE;
    #[cfg(not(target_os = "linux"))]
    let kind = libc::MAP_PRIVATE | libc::MAP_ANON;
    // SAFETY: the mapping is new, and is removed without being used.
    alone(|| unsafe {
        let start = libc::mmap(std::ptr::null_mut(), length, access, kind, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, length) == 0
    })
}

#[cfg(not(unix))]
pub(super) fn can_allocate(bytes: f64) -> bool {
    use std::alloc::{GlobalAlloc, Layout, System};
    // SAFETY: the layout is not empty, and the block is freed without being used.
    Layout::array::<u8>((bytes as usize).max(1)).is_ok_and(|layout| {
        alone(|| unsafe {
            let block = std::hint::black_box(System.alloc(layout));
            (!block.is_null()).then(|| System.dealloc(block, layout)).is_some()
        })
    })
}

/// Whether memory counts against the process before it is touched, as under `ulimit -v` or `-d`.
#[cfg(unix)]
pub(crate) fn address_space_is_limited() -> bool {
    [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().any(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call only writes `limit`.
        unsafe { libc::getrlimit(resource, &mut limit) };
        limit.rlim_cur != libc::RLIM_INFINITY
    })
}

#[cfg(not(unix))]
pub(crate) fn address_space_is_limited() -> bool {
    false
}

/// Linux grants memory that it does not have, and kills the process that then uses it.
#[cfg(target_os = "linux")]
pub(super) fn available_bytes() -> f64 {
    super::linux::available_bytes("/".as_ref())
}

#[cfg(all(unix, not(target_os = "linux")))]
pub(super) fn available_bytes() -> f64 {
    // SAFETY: `sysconf` only reads system constants.
    let (pages, size) =
        unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
    if pages > 0 {
        pages as f64 * size as f64
    } else {
        f64::INFINITY
    }
}

/// Windows commits memory when it is allocated, so [`can_allocate`] is enough.
#[cfg(not(unix))]
pub(super) fn available_bytes() -> f64 {
    f64::INFINITY
}
