//! Reports from long work.

/// How far some long work has come; see [`Dataset::with_progress`](crate::Dataset::with_progress).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress<'a> {
    /// What is being done, such as `"tuning"`.
    pub stage: &'a str,
    /// Steps finished.
    pub done: usize,
    /// Steps in this stage.
    pub total: usize,
}

impl<'a> Progress<'a> {
    /// A report of work that is not counted in steps, in thousandths.
    pub fn of_share(stage: &'a str, share_done: f64) -> Self {
        Self {
            stage,
            done: (1e3 * share_done.min(1.0)) as usize,
            total: 1000,
        }
    }
}
