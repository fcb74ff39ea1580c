//! Stopping a job before memory runs out, because a failed Rust allocation would end the process.
//!
//! Matrices and `vec![value; n]` are checked as they are made, by [`checked`]. Every other allocation
//! is counted by [`Counting`], and looked at by the next [`watch`]. What is allocated in between is
//! paid from spare room that each check insists on: see [`allow_for`]. A shortage that is found in
//! these ways unwinds, with an [`Error`] as its payload.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Context, Error, Result};

mod allocator;
#[cfg(target_os = "linux")]
mod linux;
mod system;

pub use allocator::Counting;
pub(crate) use system::address_space_is_limited;

/// Bytes that may be allocated between two checks.
const STEP: f64 = 8e6;
/// Calls that take less than this are not worth reading the system's files for.
const SMALL_CALL: f64 = 16e6;
/// Address space that is kept free for that step, and for R to raise an error in.
const SLACK: f64 = 32e6;
/// The address space by which a thread's heap grows. Windows has one heap for all threads, and
/// would count a probe for this room as committed memory.
const THREAD_HEAP: f64 = if cfg!(windows) { 0.0 } else { 68e6 };
/// Spare bytes for each row: four vectors.
const SPARE_PER_ROW: f64 = 32.0;
/// A column also has a summary, a transform and a line of each result.
const SPARE_PER_COLUMN: f64 = 192.0;

/// What the current call may take.
struct Budget {
    spare: f64,
    threads: usize,
    /// The physical memory that was free at its start, once that has been asked.
    room: Option<f64>,
}

static BUDGET: Mutex<Budget> = Mutex::new(Budget::NEW);

fn budget() -> MutexGuard<'static, Budget> {
    BUDGET.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Budget {
    const NEW: Self = Self { spare: 0.0, threads: 1, room: None };

    fn admit(&mut self, bytes: f64) -> Result<()> {
        let wanted = bytes + self.spare;
        if allocator::unchecked() + wanted < STEP {
            return Ok(());
        }
        self.admit_physical(allocator::held(), wanted, system::available_bytes)?;
        require_address_space(wanted + THREAD_HEAP * self.threads as f64)?;
        allocator::mark_checked();
        Ok(())
    }

    /// The system is asked once, since it does not count what is allocated but not yet touched.
    fn admit_physical(&mut self, held: f64, wanted: f64, ask: impl Fn() -> f64) -> Result<()> {
        let needed = held + wanted + STEP;
        if needed > SMALL_CALL && needed > *self.room.get_or_insert_with(|| held + ask()) {
            return Err(Error::OutOfMemory { needed, available: self.room });
        }
        Ok(())
    }
}

fn require_address_space(bytes: f64) -> Result<()> {
    if !system::can_allocate(bytes + SLACK) {
        let needed = allocator::held() + bytes + SLACK;
        return Err(Error::OutOfMemory { needed, available: None });
    }
    Ok(())
}

/// Opens the accounts of a call.
pub fn begin() -> Result<()> {
    allocator::reset();
    *budget() = Budget::NEW;
    require_address_space(0.0)
}

/// Keeps room, for the rest of the call, for a few vectors along each side of such a table.
pub fn allow_for(rows: usize, columns: usize) -> Result<()> {
    let spare = SPARE_PER_ROW * rows as f64 + SPARE_PER_COLUMN * columns as f64;
    let mut budget = budget();
    if spare <= budget.spare {
        return Ok(());
    }
    budget.spare = spare;
    budget.admit(0.0)
}

/// Fails unless `doubles` more numbers fit. It refuses a job before it starts rather than midway,
/// and is needed where more is collected at once than [`allow_for`] keeps room for.
pub fn reserve(context: Context, doubles: f64) -> Result<()> {
    let mut budget = budget();
    budget.threads = budget.threads.max(context.threads());
    budget.admit(8.0 * doubles)
}

/// Accounts for memory that the caller is about to get from another allocator.
pub fn claim(bytes: f64) -> Result<()> {
    budget().admit(bytes).map(|()| allocator::count(bytes as usize))
}

/// Runs `allocate`, which takes `bytes`, or unwinds. Threads take turns, so that no two of them are
/// promised the same room.
#[inline]
pub(crate) fn checked<T>(bytes: f64, allocate: impl FnOnce() -> T) -> T {
    let _turn = (allocator::unchecked() + bytes >= STEP).then(|| turn_for(bytes));
    allocate()
}

#[cold]
fn turn_for(bytes: f64) -> MutexGuard<'static, Budget> {
    let mut budget = budget();
    or_unwind(budget.admit(bytes));
    budget
}

/// As [`checked`], for memory that is mostly never touched.
pub(crate) fn checked_address_space(bytes: f64, allocate: impl FnOnce()) {
    let _turn = budget();
    or_unwind(require_address_space(bytes));
    allocator::uncounted(allocate);
}

fn or_unwind(verdict: Result<()>) {
    if let Err(error) = verdict {
        std::panic::resume_unwind(Box::new(error));
    }
}

/// Unwinds if the spare room is running out.
#[inline]
pub(crate) fn watch() {
    checked(0.0, || ());
}

/// What `vec![value; length]` means in this crate.
pub(crate) fn filled<T: Clone>(value: T, length: usize) -> Vec<T> {
    let bytes = size_of::<T>() as f64 * length as f64;
    if !std::mem::needs_drop::<T>() {
        return checked(bytes, || std::vec![value; length]);
    }
    // Each copy allocates too.
    let mut copies = checked(bytes, || Vec::with_capacity(length));
    copies.extend(std::iter::repeat_n(value, length).inspect(|_| watch()));
    copies
}

/// Whether the address space has room for that many more threads to start work.
pub fn has_room_for_threads(threads: usize) -> bool {
    let each = 2.0 * THREAD_HEAP + crate::linalg::thread_buffer_bytes();
    !address_space_is_limited() || require_address_space(each * threads as f64).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_held_to_the_room_that_it_first_found() {
        let mut budget = Budget::NEW;
        assert_eq!(budget.admit_physical(1e6, 1e6, || unreachable!()), Ok(()));
        assert_eq!(budget.admit_physical(10e6, 500e6, || 990e6), Ok(()));
        // The first 500 MB are not touched yet, so the system would still offer them.
        assert_eq!(
            budget.admit_physical(510e6, 500e6, || 990e6),
            Err(Error::OutOfMemory { needed: 1010e6 + STEP, available: Some(1000e6) })
        );
        assert_eq!(budget.admit_physical(10e6, 900e6, || 0.0), Ok(()));
    }

    #[test]
    fn a_vector_or_matrix_that_cannot_fit_unwinds_with_the_error() {
        let attempts: [fn(); 2] =
            [|| drop(vec![0.0; 1 << 50]), || drop(crate::linalg::zeros(1 << 25, 1 << 25))];
        for attempt in attempts {
            let payload = std::panic::catch_unwind(attempt).unwrap_err();
            assert!(matches!(payload.downcast_ref(), Some(Error::OutOfMemory { .. })));
        }
    }
}
