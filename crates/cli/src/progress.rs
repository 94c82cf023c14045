//! A progress bar on standard error. It stays hidden off a terminal, and clears itself when dropped.

use std::time::Duration;

use indicatif::{ProgressFinish, ProgressStyle};
use job::outsample::risk::Progress;

/// The clock keeps moving between reports.
const TICK: Duration = Duration::from_millis(250);

/// The bar.
pub struct ProgressBar(indicatif::ProgressBar);

impl Default for ProgressBar {
    fn default() -> Self {
        let style = ProgressStyle::with_template(
            "{bar:30} {percent:>3}% {elapsed}, about {eta} left: {msg}",
        )
        .expect("the template is valid");
        Self(
            indicatif::ProgressBar::new(0)
                .with_style(style)
                .with_finish(ProgressFinish::AndClear),
        )
    }
}

impl ProgressBar {
    pub(crate) fn clear(&self) {
        self.0.finish_and_clear();
    }

    /// Moves it on.
    pub fn show(&self, Progress { stage, done, total }: Progress) {
        if self.0.is_hidden() {
            return;
        }
        if self.0.length() == Some(0) {
            self.0.enable_steady_tick(TICK);
        }
        // A new stage has its own pace.
        if self.0.length() != Some(total as u64) {
            self.0.reset_eta();
        }
        self.0.set_length(total as u64);
        self.0.set_message(stage.to_owned());
        self.0.set_position(done as u64);
    }
}
