//! The command's allocator. The system's hands each fold's matrices back to the kernel and then pays for fresh pages,
//! which makes tuned ridge and lasso-logistic half as slow again.

use libmimalloc_sys::{mi_option_set, mi_option_t};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The place of `mi_option_purge_delay` in `mimalloc.h`. The bindings do not name it, so their version is pinned.
const PURGE_DELAY: mi_option_t = 15;

/// Has freed memory returned after 50 ms. By default it is kept for a second, which adds a quarter to a streamed fit's peak.
#[expect(unsafe_code, reason = "the option has no safe setter")]
pub fn configure() {
    // SAFETY: the call only stores a number, and `main` makes it before there is a second thread to read that.
    unsafe { mi_option_set(PURGE_DELAY, 50) }
}
