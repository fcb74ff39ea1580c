//! Runs a job on the thread pool, while R's own thread watches for Ctrl-C and shows progress.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::mpsc::{sync_channel, RecvTimeoutError};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use extendr_api::prelude::*;
use ferropca_core::{linalg, memory, Context, Monitor};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::arguments::Fields;
use crate::failure::{Failure, Outcome};
use crate::jumps;

/// Operations that finish sooner on R's thread than a pool takes to wake.
const SMALL_WORK: f64 = 4e6;
/// R looks at its time limits on only one poll in six.
const POLL_EVERY: Duration = Duration::from_millis(50);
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
        let guarded = move |context: Context| {
            linalg::prepare_threads(context);
            memory::reserve(context, 0.0)?;
            let result = job(context);
            // Turning the result into R's objects needs spare room too.
            memory::reserve(context, 0.0).map(|()| result)
        };
        let Some(pool) = (work > SMALL_WORK).then(|| pool(self.threads())).flatten() else {
            return guarded(Context::new(1, monitor))?.map_err(Into::into);
        };
        let context = Context::new(pool.current_num_threads(), monitor);
        let (sender, receiver) = sync_channel(1);
        let (mut watching, mut shown) = (Ok(()), false);
        // If the job unwinds, so does the scope.
        let finished = pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(guarded(context))));
            loop {
                match receiver.recv_timeout(POLL_EVERY) {
                    Err(RecvTimeoutError::Timeout) if watching.is_err() => {}
                    Err(RecvTimeoutError::Timeout) => {
                        watching = self.poll(monitor, &mut shown).inspect_err(|_| monitor.cancel());
                    }
                    finished => {
                        let cleared = if shown { self.show(pairlist!()) } else { Ok(()) };
                        break cleared.map(|()| finished);
                    }
                }
            }
        });
        watching?;
        finished?.map_err(|_| Failure::internal("a worker stopped"))??.map_err(Into::into)
    }

    fn poll(&self, monitor: &Monitor, shown: &mut bool) -> Outcome<()> {
        jumps::poll()?;
        if self.started.elapsed() < PROGRESS_AFTER {
            return Ok(());
        }
        *shown = true;
        let (stage, done, total) = monitor.progress();
        self.show(pairlist!(stage, done as f64, total as f64))
    }

    fn show(&self, arguments: Pairlist) -> Outcome<()> {
        jumps::call(self.session.get("progress")?, arguments).map(drop)
    }

    fn threads(&self) -> usize {
        self.session.count("threads").unwrap_or_else(default_threads)
    }
}

/// The cores, or as many of them as OpenMP's variables and `R CMD check` allow.
fn default_threads() -> usize {
    // Asking reads several files, which takes as long as a small fit.
    static CORES: OnceLock<usize> = OnceLock::new();
    let cores = *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from));
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let checking = variable("_R_CHECK_PACKAGE_NAME_").is_some()
        || variable("_R_CHECK_LIMIT_CORES_").is_some_and(|value| value.to_lowercase() != "false");
    // A list gives the number for each level of nesting.
    let limits = ["OMP_THREAD_LIMIT", "OMP_NUM_THREADS"].map(|name| {
        variable(name)?.split(',').next()?.trim().parse().ok().filter(|&count: &usize| count > 0)
    });
    limits.into_iter().flatten().chain(checking.then_some(2)).fold(cores, usize::min)
}

/// This process's pool, with fewer threads if there is no room for them, or none if the system refuses.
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
            let granted = (2..=threads).rev().find(|&count| memory::has_room_for_threads(count));
            let builder = ThreadPoolBuilder::new().thread_name(|_| "ferropca".into());
            builder.num_threads(granted.unwrap_or(1)).build().ok().map(Rc::new)
        })?;
        *current = Some((process, threads, Rc::clone(&pool)));
        Some(pool)
    })
}
