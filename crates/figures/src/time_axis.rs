//! How a dataset's times are laid along a plot.

use report::Plot;

/// What a dataset's times stand for.
#[derive(Clone, Copy)]
pub struct TimeAxis<'a> {
    /// The axis' label.
    pub name: &'a str,
    /// Whether they are dates.
    pub is_dates: bool,
    /// A time's place on the axis, which for a date is in days since 1970.
    pub place: &'a dyn Fn(i64) -> f64,
}

impl TimeAxis<'_> {
    pub(crate) fn plot(&self, title: impl Into<String>) -> Plot {
        let plot = Plot::new(title).x_label(self.name);
        if self.is_dates { plot.dates_x() } else { plot }
    }
}

impl std::fmt::Debug for TimeAxis<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TimeAxis")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
