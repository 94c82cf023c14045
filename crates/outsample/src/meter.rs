//! One measure of progress for a whole comparison or backtest, from each model's own reports and its estimated cost.

use std::sync::atomic::{AtomicUsize, Ordering};

use risk::{Dataset, Progress};

/// Counts estimated work, in seconds or any other unit.
pub(crate) struct Meter<'a> {
    data: &'a Dataset<'a>,
    total: f64,
    spent: f64,
    /// The most that has been reported, so that the measure never runs back.
    shown: AtomicUsize,
}

impl<'a> Meter<'a> {
    pub fn new(data: &'a Dataset<'a>, total: f64) -> Self {
        Self {
            data,
            total,
            spent: 0.0,
            shown: AtomicUsize::new(0),
        }
    }

    /// Runs `work`, which should take `seconds`, and passes on what it reports as that part of the whole. Any `stage`
    /// takes the place of those that it names.
    pub fn during<T>(
        &mut self,
        stage: Option<&str>,
        seconds: f64,
        work: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> T,
    ) -> T {
        let report = |Progress {
                          stage: inner,
                          done,
                          total,
                      }: Progress<'_>| {
            let whole = Progress::of_share(
                stage.unwrap_or(inner),
                (self.spent + seconds * done as f64 / total.max(1) as f64) / self.total,
            );
            let done = self
                .shown
                .fetch_max(whole.done, Ordering::Relaxed)
                .max(whole.done);
            self.data.report(Progress { done, ..whole });
        };
        report(Progress::of_share("", 0.0));
        let result = work(&report);
        self.spent += seconds;
        result
    }

    /// Counts work that turned out not to be needed.
    pub fn skip(&mut self, seconds: f64) {
        self.spent += seconds;
    }
}
