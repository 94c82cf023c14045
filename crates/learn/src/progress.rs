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
