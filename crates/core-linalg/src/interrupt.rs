//! Stopping long work from another thread.
//!
//! A program that wants this runs the work on a thread pool of its own, whose threads [watch](Interrupt::watch) one
//! [`Interrupt`]. Long loops call [`checkpoint`], which unwinds once that has been raised. Unwinding spares every kernel
//! a `Result` that only this would need. On any other thread a checkpoint does nothing.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static WATCHED: OnceCell<Interrupt> = const { OnceCell::new() };
}

/// A request to stop, which its clones share. It cannot be withdrawn.
///
/// ```
/// use core_linalg::{Interrupt, checkpoint};
///
/// let interrupt = Interrupt::default();
/// let watched = interrupt.clone();
/// let work = std::thread::spawn(move || {
///     watched.watch();
///     loop {
///         checkpoint();
///     }
/// });
/// interrupt.raise();
/// assert!(work.join().is_err());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Has the current thread heed this for the rest of its life, unless it already heeds another.
    pub fn watch(&self) {
        WATCHED.with(|watched| {
            watched.get_or_init(|| self.clone());
        });
    }

    /// Stops each thread that watches this at its next [`checkpoint`].
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Unwinds, without running the panic hook, if this thread's [`Interrupt`] has been raised.
pub fn checkpoint() {
    if WATCHED.with(|watched| watched.get().is_some_and(Interrupt::is_raised)) {
        std::panic::resume_unwind(Box::new("interrupted"));
    }
}
