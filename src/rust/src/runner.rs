//! Runs a job on the thread pool, while R's own thread watches for Ctrl-C and shows progress.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::mpsc::sync_channel;
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use extendr_api::prelude::*;
use ferropca_core::{linalg, memory, Context, Error, Monitor};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::arguments::Fields;
use crate::failure::{Failure, Outcome};
use crate::jumps;

/// Operations that finish sooner on R's thread than a pool takes to wake.
const SMALL_WORK: f64 = 4e6;
/// R looks at its time limits on only one poll in six.
const POLL_EVERY: Duration = Duration::from_millis(50);
const PROGRESS_AFTER: Duration = Duration::from_secs(2);

type Errand = Box<dyn FnOnce() -> Outcome<()> + Send>;

/// What waits for R's thread. `None` says that the job has ended.
///
/// A channel would park that thread, on macOS with a semaphore that a forked child does not inherit.
#[derive(Default)]
struct Inbox {
    letters: Mutex<VecDeque<Option<Errand>>>,
    arrived: Condvar,
}

impl Inbox {
    fn send(&self, letter: Option<Errand>) {
        self.letters.lock().unwrap().push_back(letter);
        self.arrived.notify_one();
    }

    fn receive(&self, patience: Duration) -> Option<Option<Errand>> {
        let letters = self.letters.lock().unwrap();
        let waited = self.arrived.wait_timeout_while(letters, patience, |all| all.is_empty());
        waited.unwrap().0.pop_front()
    }
}

/// A job's way to have R's thread call R for it.
#[derive(Clone)]
pub struct Errands {
    inbox: Arc<Inbox>,
    home: ThreadId,
    monitor: Arc<Monitor>,
}

impl Errands {
    /// Waits for `errand` to run. If it fails, the job is cancelled, and ends with that failure.
    pub fn run<T: Send + 'static>(
        &self,
        errand: impl FnOnce() -> Outcome<T> + Send + 'static,
    ) -> ferropca_core::Result<T> {
        Context::new(1, &self.monitor).checkpoint()?;
        if thread::current().id() == self.home {
            return errand().map_err(|failure| {
                self.monitor.cancel();
                self.inbox.send(Some(Box::new(move || Err(failure))));
                Error::Interrupted
            });
        }
        let (reply, answer) = sync_channel(1);
        self.inbox.send(Some(Box::new(move || errand().map(|found| drop(reply.send(found))))));
        answer.recv().map_err(|_| Error::Interrupted)
    }
}

/// Wakes R's thread when a job ends, even by unwinding.
struct Farewell<'a>(&'a Inbox);

impl Drop for Farewell<'_> {
    fn drop(&mut self) {
        self.0.send(None);
    }
}

pub struct Runner {
    /// Holds `threads`, and `progress`: an R function of the stage, the steps done and their total.
    session: Fields,
    started: Instant,
    errands: Errands,
}

impl Runner {
    pub fn new(session: &List) -> Self {
        let home = thread::current().id();
        let errands = Errands { inbox: Arc::default(), home, monitor: Arc::default() };
        Self { session: Fields::new(session), started: Instant::now(), errands }
    }

    pub fn errands(&self) -> Errands {
        self.errands.clone()
    }

    /// Runs `job`, which takes roughly `work` operations and may only touch R through errands.
    pub fn run<T: Send, E: Send + Into<Failure>>(
        &self,
        work: f64,
        job: impl FnOnce(Context) -> std::result::Result<T, E> + Send,
    ) -> Outcome<T> {
        let (monitor, inbox) = (&*self.errands.monitor, &*self.errands.inbox);
        let guarded = move |context: Context| {
            linalg::prepare_threads(context);
            memory::reserve(context, 0.0)?;
            let result = job(context);
            // Turning the result into R's objects needs spare room too.
            memory::reserve(context, 0.0).map(|()| result)
        };
        let Some(pool) = (work > SMALL_WORK).then(|| pool(self.threads())).flatten() else {
            let finished = guarded(Context::new(1, monitor));
            // Errands ran at once, so the inbox holds only their failures.
            let failures = std::mem::take(&mut *inbox.letters.lock().unwrap());
            failures.into_iter().flatten().try_for_each(|failed| failed())?;
            return finished?.map_err(Into::into);
        };
        let context = Context::new(pool.current_num_threads(), monitor);
        let (mut finished, farewell) = (None, Farewell(inbox));
        let (mut watching, mut shown) = (Ok(()), false);
        // If the job unwinds, so does the scope.
        let cleared = pool.in_place_scope(|scope| {
            let finished = &mut finished;
            scope.spawn(move |_| {
                let _farewell = farewell;
                *finished = Some(guarded(context));
            });
            // After a failure, errands are dropped, which fails those who wait for them.
            loop {
                let errand = match inbox.receive(POLL_EVERY) {
                    Some(None) => break,
                    letter => letter.flatten(),
                };
                if watching.is_ok() {
                    let turn = || {
                        errand
                            .map_or(Ok(()), |errand| errand())
                            .and_then(|()| self.poll(monitor, &mut shown))
                    };
                    watching = catch_unwind(AssertUnwindSafe(turn))
                        .unwrap_or_else(|payload| Err(Failure::from_panic(payload)))
                        .inspect_err(|_| monitor.cancel());
                }
            }
            if shown {
                self.show(pairlist!())
            } else {
                Ok(())
            }
        });
        watching.and(cleared)?;
        finished.ok_or_else(|| Failure::internal("a worker stopped"))??.map_err(Into::into)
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
