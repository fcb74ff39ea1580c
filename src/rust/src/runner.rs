//! Runs a job on the thread pool, while R's own thread watches for Ctrl-C and shows progress.

use std::cell::RefCell;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::mpsc::{sync_channel, RecvTimeoutError};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use extendr_api::prelude::*;
use ferropca_core::{memory, Context, Error, Monitor};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::arguments::Fields;
use crate::failure::{Failure, Outcome};
use crate::sys;

/// Operations that finish sooner on R's thread than a pool takes to wake.
const SMALL_WORK: f64 = 4e6;
const POLL_EVERY: Duration = Duration::from_millis(100);
const PROGRESS_AFTER: Duration = Duration::from_secs(2);

pub struct Runner {
    /// Holds `threads`, and `progress`: an R function of the stage, the steps done and their total.
    session: Fields,
    started: Instant,
}

impl Runner {
    pub fn new(session: &List) -> Self {
        Self { session: Fields::new(session), started: Instant::now() }
    }

    /// Runs `job`, which takes roughly `work` operations and must not touch R.
    pub fn run<T: Send, E: Send + Into<Failure>>(
        &self,
        work: f64,
        job: impl FnOnce(Context) -> std::result::Result<T, E> + Send,
    ) -> Outcome<T> {
        let monitor = &Monitor::default();
        let Some(pool) = (work > SMALL_WORK).then(|| pool(self.threads())).flatten() else {
            return job(Context::new(1, monitor)).map_err(Into::into);
        };
        let context = Context::new(pool.current_num_threads(), monitor);
        let (sender, receiver) = sync_channel(1);
        let (mut interrupted, mut shown) = (false, false);
        let finished = pool.in_place_scope(|scope| {
            scope
                .spawn(move |_| drop(sender.send(catch_unwind(AssertUnwindSafe(|| job(context))))));
            loop {
                match receiver.recv_timeout(POLL_EVERY) {
                    Err(RecvTimeoutError::Timeout) if interrupted => {}
                    Err(RecvTimeoutError::Timeout) => interrupted = !self.poll(monitor, &mut shown),
                    finished => break finished,
                }
                if interrupted {
                    monitor.cancel();
                }
            }
        });
        if shown && !self.show(pairlist!()) || interrupted {
            return Err(Error::Interrupted.into());
        }
        let finished = finished.map_err(|_| Failure::internal("a worker stopped"))?;
        finished.map_err(Failure::from_panic)?.map_err(Into::into)
    }

    /// False if the user interrupted.
    fn poll(&self, monitor: &Monitor, shown: &mut bool) -> bool {
        // SAFETY: this is R's thread, and the jump that an interrupt makes is contained.
        if sys::contained(|| unsafe { sys::R_CheckUserInterrupt() }).is_none() {
            return false;
        }
        if self.started.elapsed() < PROGRESS_AFTER {
            return true;
        }
        *shown = true;
        let (stage, done, total) = monitor.progress();
        self.show(pairlist!(stage, done as f64, total as f64))
    }

    fn show(&self, arguments: Pairlist) -> bool {
        self.session.optional("progress").is_none_or(|progress| progress.call(arguments).is_ok())
    }

    fn threads(&self) -> usize {
        self.session.count("threads").unwrap_or_else(|| {
            // Asking reads several files, which takes as long as a small fit.
            static CORES: OnceLock<usize> = OnceLock::new();
            let cores =
                *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from));
            let limit = std::env::var("_R_CHECK_LIMIT_CORES_")
                .is_ok_and(|value| !value.eq_ignore_ascii_case("false"));
            let checking =
                limit || std::env::var("_R_CHECK_PACKAGE_NAME_").is_ok_and(|name| !name.is_empty());
            cores.min(if checking { 2 } else { usize::MAX })
        })
    }
}

/// This process's pool, with fewer threads or none if there is no room for them.
fn pool(threads: usize) -> Option<Rc<ThreadPool>> {
    thread_local! {
        static CURRENT: RefCell<Option<(u32, usize, Rc<ThreadPool>)>> = const { RefCell::new(None) };
    }
    CURRENT.with_borrow_mut(|current| {
        let process = std::process::id();
        let pool = match current.take() {
            Some((owner, size, pool)) if owner == process && size == threads => Some(pool),
            // A forked child inherits the pool but not its threads, so it must not even shut it down.
            Some((owner, _, inherited)) if owner != process => {
                std::mem::forget(inherited);
                None
            }
            _ => None,
        };
        let pool = pool.or_else(|| {
            let granted = (1..=threads).rev().find(|&count| memory::has_room_for_threads(count))?;
            ThreadPoolBuilder::new().num_threads(granted).build().ok().map(Rc::new)
        })?;
        *current = Some((process, threads, Rc::clone(&pool)));
        Some(pool)
    })
}
