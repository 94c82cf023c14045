//! The trait of splitters, which divide rows into training and test sets and never see a model.

use std::sync::Arc;

use crate::parts::{Folded, Parts};
use crate::{Dataset, Error, Splits};

/// A way to divide a dataset's rows.
pub trait Splitter: Send + Sync {
    /// The training and test rows of each split.
    ///
    /// # Errors
    /// If the data are too few for the scheme, or lack what it needs.
    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error>;

    /// Splits for a learner's own use, as in early stopping or calibration, where one for each row would be wasted.
    ///
    /// # Errors
    /// As [`Splitter::split`].
    fn split_coarsely(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        self.split(data)
    }

    /// The rows that the final model should be fitted to, if not all. A rolling window validates a
    /// model of the latest rows, so that is the model to keep.
    fn final_rows(&self, data: &Dataset<'_>) -> Option<Vec<usize>> {
        let _ = data;
        None
    }

    /// The same splits of rows that stay in partitions. By default they are made of the rows' [units](Parts::units).
    ///
    /// # Errors
    /// As [`Splitter::split`] and [`Parts::units`].
    fn split_parts(&self, parts: &Parts) -> Result<Folded, Error> {
        parts.units()?.divide(|units| self.split(units))
    }
}

/// A splitter that a learner holds. It dereferences to that splitter.
#[derive(Clone)]
pub struct SharedSplitter(Arc<dyn Splitter>);

impl SharedSplitter {
    /// Hides a splitter's type.
    pub fn new(splitter: impl Splitter + 'static) -> Self {
        Self(Arc::new(splitter))
    }
}

impl std::ops::Deref for SharedSplitter {
    type Target = dyn Splitter;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl std::fmt::Debug for SharedSplitter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Splitter")
    }
}
