//! Memory that a thread will read next, which its products fetch while they are busy with
//! arithmetic. It is only a hint: an address that is stale or wrong changes no result.

use std::cell::Cell;
use std::ops::Range;

use super::vector::prefetch_address;

const LINE: usize = 64;

thread_local! {
    static UPCOMING: Cell<Upcoming> = Cell::default();
}

/// Runs of addresses, with the first to be read last.
#[derive(Default)]
pub(super) struct Upcoming(Vec<Range<usize>>);

/// Replaces this thread's upcoming runs of addresses.
pub fn announce(runs: impl DoubleEndedIterator<Item = Range<usize>>) {
    let mut upcoming = Upcoming::borrow();
    upcoming.0.clear();
    upcoming.0.extend(runs.rev());
    upcoming.give_back();
}

impl Upcoming {
    pub fn borrow() -> Self {
        UPCOMING.take()
    }

    pub fn give_back(self) {
        UPCOMING.set(self);
    }

    /// The start of some `bytes` that the caller will fetch, unless none are left.
    #[inline(always)]
    pub fn take(&mut self, bytes: usize) -> Option<*const u8> {
        let run = self.0.last_mut()?;
        let start = run.start;
        run.start += bytes;
        if run.start >= run.end {
            self.0.pop();
        }
        Some(start as *const u8)
    }

    #[inline(always)]
    pub fn fetch(&mut self, lines: usize) {
        if let Some(start) = self.take(lines * LINE) {
            (0..lines).for_each(|line| prefetch_address(start.wrapping_add(line * LINE)));
        }
    }
}
