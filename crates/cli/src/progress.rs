//! A progress bar on standard error. It stays hidden off a terminal, and clears itself when dropped.

use indicatif::{ProgressFinish, ProgressStyle};
use job::outsample::risk::Progress;

pub struct ProgressBar(indicatif::ProgressBar);

impl ProgressBar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len} {elapsed}")
            .expect("the template is valid");
        Self(
            indicatif::ProgressBar::new(0)
                .with_style(style)
                .with_finish(ProgressFinish::AndClear),
        )
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }

    pub fn show(&self, Progress { stage, done, total }: Progress) {
        self.0.set_length(total as u64);
        self.0.set_message(stage.to_owned());
        self.0.set_position(done as u64);
    }
}
