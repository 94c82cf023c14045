//! The files that a command has read.

use outsample::Reserved;
use outsample::risk::{Dataset, Error};
use table::Encoded;

use crate::progress::ProgressBar;
use crate::render;

pub struct Input {
    pub training: Encoded,
    pub test: Option<Encoded>,
    pub test_fraction: Option<f64>,
    pub seconds: f64,
}

impl Input {
    /// What the options ask to reserve, if they say.
    pub fn reserved(&self) -> Option<Reserved<'_>> {
        self.test.as_ref().map(|test| Reserved::Rows(&test.data)).or(self.test_fraction.map(Reserved::Fraction))
    }

    /// Runs `work` on training data that report to a progress bar.
    pub fn work_on<T>(&self, work: impl FnOnce(&Dataset<'_>, &ProgressBar) -> T) -> T {
        let bar = ProgressBar::new();
        work(&self.training.data.clone().with_progress(&|progress| bar.show(progress)), &bar)
    }

    /// The error, with its row as a place in the right file.
    pub fn locate(&self, error: &Error) -> anyhow::Error {
        let source = if matches!(error, Error::InTest { .. }) { self.test.as_ref() } else { Some(&self.training) };
        render::locate(error, |row| source?.locate(row))
    }

    /// What was done to the files.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let on_test = self.test.iter().flat_map(|test| &test.notes).map(|note| format!("Test file: {note}"));
        self.training.notes.iter().cloned().chain(on_test)
    }
}
