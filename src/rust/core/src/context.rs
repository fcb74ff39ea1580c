//! Threads, progress and cancellation for one job.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::Mutex;

use rayon::prelude::*;

use crate::{memory, Error, Result};

/// What a running job shares with the thread that watches it.
#[derive(Default)]
pub struct Monitor {
    cancelled: AtomicBool,
    stage: Mutex<(&'static str, usize)>,
    done: AtomicUsize,
}

impl Monitor {
    /// From here on the job's result is void, even if it comes back without an error.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// The current stage, its steps done, and its steps in all (zero if unknown).
    pub fn progress(&self) -> (&'static str, usize, usize) {
        let (stage, total) = self.stage.lock().map_or(("", 0), |stage| *stage);
        (stage, self.done.load(Relaxed), total)
    }
}

/// With one thread nothing touches rayon. With more, the job must run inside a rayon pool.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    threads: usize,
    monitor: &'a Monitor,
    reports: bool,
}

impl<'a> Context<'a> {
    pub fn new(threads: usize, monitor: &'a Monitor) -> Self {
        Self { threads: threads.max(1), monitor, reports: true }
    }

    pub fn threads(self) -> usize {
        self.threads
    }

    /// For a step of a larger stage, whose progress the caller reports.
    pub fn quiet(self) -> Self {
        Self { reports: false, ..self }
    }

    pub fn sequential(self) -> Self {
        Self { threads: 1, ..self }
    }

    /// Starts a stage of `steps` steps; zero if their number is unknown.
    pub fn begin(self, stage: &'static str, steps: usize) {
        if let (true, Ok(mut current)) = (self.reports, self.monitor.stage.lock()) {
            *current = (stage, steps);
            self.monitor.done.store(0, Relaxed);
        }
    }

    /// Counts finished steps, and fails if the job was cancelled.
    pub fn advance(self, steps: usize) -> Result<()> {
        if self.reports {
            self.monitor.done.fetch_add(steps, Relaxed);
        }
        self.checkpoint()
    }

    /// Fails if the job was cancelled, and unwinds if memory is running out.
    pub fn checkpoint(self) -> Result<()> {
        memory::watch();
        if self.monitor.cancelled.load(Relaxed) {
            return Err(Error::Interrupted);
        }
        Ok(())
    }

    /// Runs two tasks, each with half of the threads.
    pub fn join<A: Send, B: Send>(
        self,
        first: impl FnOnce(Self) -> A + Send,
        second: impl FnOnce(Self) -> B + Send,
    ) -> (A, B) {
        if self.threads == 1 {
            return (first(self), second(self));
        }
        let half = Self { threads: self.threads.div_ceil(2), ..self };
        rayon::join(|| first(half), || second(half))
    }

    /// Runs `task` on each item. Results keep their order, and the first error in that order wins.
    /// Tasks that run side by side get one thread each, so parallelism never nests.
    pub fn map<I: Send, T: Send, E: Send>(
        self,
        items: impl IntoIterator<Item = I>,
        task: impl Fn(Self, I) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let items: Vec<I> = items.into_iter().inspect(|_| memory::watch()).collect();
        let task = |context, item| {
            memory::watch();
            task(context, item)
        };
        if self.threads == 1 || items.len() == 1 {
            return items.into_iter().map(|item| task(self, item)).collect();
        }
        let results: Vec<_> = items
            .into_par_iter()
            .with_max_len(1)
            .map(|item| task(self.sequential(), item))
            .collect();
        results.into_iter().collect()
    }

    /// Runs `task` on each range and merges the results in pairs. The tree is fixed, so the sum has
    /// the same bits on every run, and its rounding error grows only with the tree's depth.
    pub fn reduce<T: Send, E: Send>(
        self,
        ranges: &[Range<usize>],
        task: &(impl Fn(Self, Range<usize>) -> Result<T, E> + Sync),
        merge: &(impl Fn(T, T) -> T + Sync),
    ) -> Result<T, E> {
        if let [only] = ranges {
            return task(self, only.clone());
        }
        let (left, right) = ranges.split_at(ranges.len() / 2);
        let side = |ranges: &[Range<usize>]| match ranges {
            [only] => task(self.sequential(), only.clone()),
            _ => self.reduce(ranges, task, merge),
        };
        let (left, right) = self.join(|_| side(left), |_| side(right));
        Ok(merge(left?, right?))
    }

    /// Cuts `0..length` into ranges of at most about `longest`, in a number that the threads share
    /// evenly, unless that makes them shorter than `shortest`. There is always at least one.
    pub fn split(self, length: usize, shortest: usize, longest: usize) -> Vec<Range<usize>> {
        let even = length.div_ceil(longest.max(1)).next_multiple_of(self.threads);
        let count = even.min(length / shortest.max(1)).max(1);
        let step = length.div_ceil(count).max(1);
        // Whole cache lines keep the vector loops aligned with each other.
        let step = if step > 64 { step.next_multiple_of(8) } else { step };
        let mut ranges: Vec<_> = chunks(0..length, step).collect();
        if ranges.is_empty() {
            ranges.push(0..0);
        }
        ranges
    }
}

/// Consecutive ranges of `size`, and a shorter last one, that cover `range`.
pub fn chunks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(size).map(move |start| start..end.min(start + size))
}

/// Cuts a slice along consecutive ranges that start at zero.
pub fn split_slice<'a, T>(mut rest: &'a mut [T], ranges: &[Range<usize>]) -> Vec<&'a mut [T]> {
    let mut parts = Vec::with_capacity(ranges.len());
    for range in ranges {
        let (part, tail) = rest.split_at_mut(range.len());
        parts.push(part);
        rest = tail;
    }
    parts
}
