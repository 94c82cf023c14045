//! Work runs on a pool of threads of the call's own, while the caller waits without the GIL and looks for Ctrl-C.
//!
//! Invariant: rayon's global pool is never started. A forked child would inherit it without its threads, and wait for ever.

use std::any::Any;
use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use job::outsample::risk::{Interrupt, Progress};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors;

/// How long interrupted work is waited for. Any that has reached no checkpoint by then stops at its next, unwatched.
const GRACE: Duration = Duration::from_millis(500);

/// The last call's pool, since starting threads takes longer than a small fit. It is locked only under the GIL, and so never
/// across a fork.
static IDLE: Mutex<Option<Workers>> = Mutex::new(None);

thread_local! {
    static LATEST: OnceCell<Latest> = const { OnceCell::new() };
    static STOP: OnceCell<(Interrupt, Failure)> = const { OnceCell::new() };
}

/// The (stage, steps done, steps) that a pool's work last reported.
type Latest = Arc<Mutex<Option<(String, usize, usize)>>>;

/// The exception that a pool's work was [abandoned](abandon) for.
type Failure = Arc<Mutex<Option<PyErr>>>;

/// Where progress is shown.
#[derive(FromPyObject)]
pub enum Showing<'py> {
    /// Whether on standard error, if that is a terminal.
    Terminal(bool),
    /// By a function of the stage, the steps done and the steps.
    Function(Bound<'py, PyAny>),
}

pub const QUIETLY: Showing<'static> = Showing::Terminal(false);

struct Workers {
    pool: ThreadPool,
    threads: usize,
    process: u32,
    interrupt: Interrupt,
    latest: Latest,
    failure: Failure,
}

/// The progress callback of any work that is [`run`].
pub fn report(Progress { stage, done, total }: Progress<'_>) {
    LATEST.with(|latest| {
        if let Some(latest) = latest.get() {
            *lock(latest) = Some((stage.to_owned(), done, total));
        }
    });
}

/// Stops all the work that this thread is a part of, which then raises this exception. No model can take it for a failure of its own.
pub fn abandon(exception: PyErr) {
    STOP.with(|stop| {
        if let Some((interrupt, failure)) = stop.get() {
            lock(failure).get_or_insert(exception);
            interrupt.raise();
        }
    });
    job::outsample::risk::authoring::kernels::checkpoint();
}

/// Does `work` on this many threads, or on all the cores for 0.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    showing: &Showing<'_>,
    work: impl FnOnce() -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let workers = Workers::take(threads)?;
    let (sender, mut receiver) = channel();
    workers.pool.spawn(move || {
        // After an interrupt no one may be listening.
        let _ = sender.send(catch_unwind(AssertUnwindSafe(work)));
    });
    match workers.wait(py, &mut receiver, showing) {
        Ok(outcome) => {
            if let Some(exception) = lock(&workers.failure).take() {
                return Err(exception);
            }
            lock(&workers.latest).take();
            *lock(&IDLE) = Some(workers);
            outcome.unwrap_or_else(|panic| Err(errors::internal(message_of(&*panic))))
        }
        Err(exception) => {
            workers.interrupt.raise();
            py.detach(move || drop(receiver.recv_timeout(GRACE)));
            Err(exception)
        }
    }
}

impl Workers {
    fn take(threads: usize) -> PyResult<Self> {
        let process = std::process::id();
        match lock(&IDLE).take() {
            // Its threads stayed with the parent, and may have held the locks that dropping it would take.
            Some(idle) if idle.process != process => std::mem::forget(idle),
            Some(idle) if idle.threads == threads => return Ok(idle),
            _ => {}
        }
        let interrupt = Interrupt::default();
        let latest = Latest::default();
        let failure = Failure::default();
        let shared = (interrupt.clone(), Arc::clone(&latest), Arc::clone(&failure));
        let start = move |_| {
            shared.0.watch();
            STOP.with(|stop| {
                stop.get_or_init(|| (shared.0.clone(), Arc::clone(&shared.2)));
            });
            LATEST.with(|latest| {
                latest.get_or_init(|| Arc::clone(&shared.1));
            });
        };
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .start_handler(start)
            .build()
            .map_err(|cause| {
                errors::of_usage(job::Usage(format!(
                    "the system would not start the threads ({cause}); ask for fewer with ⟨threads⟩"
                )))
            })?;
        Ok(Self {
            pool,
            threads,
            process,
            interrupt,
            latest,
            failure,
        })
    }

    /// The work's result, or the exception of a signal's handler or of the function that shows progress.
    fn wait<T: Send>(
        &self,
        py: Python<'_>,
        receiver: &mut Receiver<T>,
        showing: &Showing<'_>,
    ) -> PyResult<T> {
        let mut bar: Option<cli::ProgressBar> = None;
        let mut is_long = false;
        loop {
            let receiver = &mut *receiver;
            // As in the command, work that ends soon has little memory to return, and no progress worth showing.
            let timeout = cli::allocator::USUALLY * if is_long { 1 } else { 5 };
            let received = py.detach(move || {
                let received = receiver.recv_timeout(timeout);
                if is_long || received.is_err() {
                    cli::allocator::release();
                }
                received
            });
            match received {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(errors::internal("a thread was lost"));
                }
                Err(RecvTimeoutError::Timeout) => is_long = true,
            }
            py.check_signals()?;
            let Some((stage, done, total)) = lock(&self.latest).clone() else {
                continue;
            };
            match showing {
                Showing::Terminal(false) => {}
                Showing::Terminal(true) => bar.get_or_insert_default().show(Progress {
                    stage: &stage,
                    done,
                    total,
                }),
                Showing::Function(show) => drop(show.call1((stage, done, total))?),
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn message_of(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref().copied()).unwrap_or("a panic")
}
