//! The command's allocator. The system's hands each fold's matrices back to the kernel and then pays for fresh pages,
//! which can make tuned ridge and lasso-logistic half as slow again. This one keeps freed memory for a second, which
//! would double the peak of reading a table, so it is told when to let go.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Often enough to keep one stage's memory from adding to the next's.
pub const USUALLY: Duration = Duration::from_millis(50);

/// Often enough to keep up with columns that are freed as they are copied.
pub const EAGERLY: Duration = Duration::from_millis(2);

/// Returns freed memory to the system.
pub fn release() {
    #[expect(unsafe_code, reason = "the bindings have no safe wrapper")]
    // SAFETY: it takes no pointer, touches only memory that is free, and may be called from any thread.
    unsafe {
        libmimalloc_sys::mi_collect(true);
    }
}

/// Runs `work`, and meanwhile returns freed memory to the system at this interval. The first wait is five
/// times as long: work that ends sooner has little to return, and would only have to ask for it again.
pub fn releasing<T>(interval: Duration, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, finished) = channel::<()>();
        scope.spawn(move || {
            let mut wait = 5 * interval;
            while finished.recv_timeout(std::mem::replace(&mut wait, interval))
                == Err(RecvTimeoutError::Timeout)
            {
                release();
            }
        });
        work()
    })
}
