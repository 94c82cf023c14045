//! Checked data: predictors, a response, and whatever else must follow a row into a fold.

mod annotate;
mod annotations;
mod codes;
mod construct;
mod cross_sections;

mod lent;
pub(crate) mod packed;
mod rows;
mod schema;
mod schema_table;
mod select;
mod store;
mod stream;
mod task;
mod units;

use std::sync::Arc;

use core_linalg::{MatRef, Matrix};

use annotations::Annotations;
pub use annotations::{Clustering, RowOrder};
pub use cross_sections::CrossSections;
pub use lent::{Lender, LentMatrix};
pub use schema::{Fence, Kind, Schema, SideColumns, Term};
pub use schema_table::with_schema_table;
use store::Store;
pub(crate) use stream::MAX_CELLS;
use stream::Stream;
pub use task::Task;
pub use units::Units;

use crate::{Error, Progress};

/// Rows of finite predictors with their response, weights, dates and groups.
///
/// It [borrows](crate::view) or shares its matrix, or [streams](Dataset::streamed) it, so cloning is cheap. Only the
/// lists of one value a row are copied. It is checked when made.
///
/// ```
/// use risk::prelude::*;
///
/// let x = MatRef::from_row_major_slice(&[1.0, 0.5, 2.0, 0.1, 3.0, 0.9], 3, 2);
/// let data = Dataset::new(x, &[1.0, 2.0, 4.0])?.with_names(["size", "value"])?.with_times(&[1, 1, 2])?;
/// assert_eq!(data.select(&[2]).times(), Some(&[2][..]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Dataset<'a> {
    /// The predictors as indicators. If there are `codes`, it is a view of them.
    x: Store<'a>,
    /// Present when the data were given as codes, and some term is categorical.
    codes: Option<Store<'a>>,
    y: Option<Arc<[f64]>>,
    schema: Arc<Schema>,
    has_missing: bool,
    annotations: Annotations,
    progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

/// A matrix that a [`Dataset`] borrows or owns; made from a `MatRef`, a `&Matrix`, a `Matrix` or a [`LentMatrix`].
#[derive(Clone, Debug)]
pub enum Predictors<'a> {
    /// Someone else's memory, row- or column-major.
    Borrowed(MatRef<'a, f64>),
    /// The dataset's own, shared among its clones.
    Shared(Arc<Matrix>),
    /// Someone else's memory, which the dataset keeps alive.
    Lent(LentMatrix),
}

impl<'a> Dataset<'a> {
    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.x.nrows()
    }

    /// The number of predictor columns.
    pub fn ncols(&self) -> usize {
        self.schema.width()
    }

    /// The predictors, with a 0/1 column for each level after the first.
    ///
    /// # Panics
    /// If they are [streamed](Dataset::streamed) or [coded](Dataset::coded), and cannot be read into memory. Use [`Dataset::try_x`] for such data.
    pub fn x(&self) -> MatRef<'_, f64> {
        self.try_x().unwrap_or_else(|error| panic!("{error}"))
    }

    /// The predictors. Streamed or coded ones are laid out in memory.
    ///
    /// # Errors
    /// [`Error::Unreadable`], [`Error::TooLarge`] or [`Error::OutOfMemory`], for such data alone.
    pub fn try_x(&self) -> Result<MatRef<'_, f64>, Error> {
        self.x.load()
    }

    /// The predictors with each categorical term as [one code a row](Schema::codes), and NaN for a missing number.
    ///
    /// # Errors
    /// As [`Dataset::try_x`].
    pub fn codes(&self) -> Result<Predictors<'_>, Error> {
        Ok(match &self.codes {
            Some(codes) => codes.load()?.into(),
            None if self.schema.has_levels() => self.schema.codes(self.try_x()?).into(),
            None => self.try_x()?.into(),
        })
    }

    /// The predictors, if they are still in the memory of whoever lent them.
    pub fn lent(&self) -> Option<&LentMatrix> {
        if let Store::Held(Predictors::Lent(matrix)) = &self.x {
            Some(matrix)
        } else {
            None
        }
    }

    /// Whether some predictor may be missing.
    pub fn has_missing(&self) -> bool {
        self.has_missing
    }

    /// The response: numbers, or indices into the schema's classes.
    ///
    /// # Errors
    /// [`Error::Lacks`] if there is none.
    pub fn y(&self) -> Result<&[f64], Error> {
        self.y.as_deref().ok_or(Error::Lacks {
            what: "response",
            remedy: "make them with `Dataset::new`",
        })
    }

    /// What the columns mean.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The rows' weights, if they have any.
    #[inline]
    pub fn weights(&self) -> Option<&[f64]> {
        self.annotations.weights.as_deref()
    }

    /// The weight of one row; 1 when there are none.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights().map_or(1.0, |weights| weights[row])
    }

    /// The observations that one row stands for: its count, or 1 if it has any relative weight.
    #[inline]
    pub fn copies(&self, row: usize) -> f64 {
        if self.weights_are_relative() {
            f64::from(self.weight(row) > 0.0)
        } else {
            self.weight(row)
        }
    }

    /// The number of rows that one stands for in a split. It is 1 unless the rows are the [cells](crate::parts::Parts::cells) of a table.
    #[inline]
    pub fn size(&self, row: usize) -> usize {
        self.annotations
            .sizes
            .as_ref()
            .map_or(1, |sizes| sizes[row])
    }

    /// Whether the weights are relative, so that each row is one observation, and not counts of copies.
    #[inline]
    pub fn weights_are_relative(&self) -> bool {
        self.annotations.weights_are_relative
    }

    /// For relative weights, the given weight that became 1 when they were rescaled.
    pub fn weight_unit(&self) -> Option<f64> {
        self.annotations.weight_unit
    }

    /// A row's relative weight as a multiple of another dataset's [`unit`](Dataset::weight_unit). It is 1 if either is lacking.
    pub fn precision(&self, row: usize, unit: Option<f64>) -> f64 {
        let ratio = self
            .weight_unit()
            .zip(unit)
            .map(|(own, other)| self.weight(row) * own / other);
        ratio.filter(|&ratio| ratio > 0.0).unwrap_or(1.0)
    }

    /// The sum of the rows' weights.
    pub fn total_weight(&self) -> f64 {
        self.weights()
            .map_or(self.nrows() as f64, |weights| weights.iter().sum())
    }

    /// The sample size for inference: the sum of the counts, or the number of rows of positive weight.
    pub fn observations(&self) -> f64 {
        match self.weights() {
            None => self.nrows() as f64,
            Some(weights) if self.weights_are_relative() => {
                weights.iter().filter(|&&weight| weight > 0.0).count() as f64
            }
            Some(counts) => counts.iter().sum(),
        }
    }

    /// Each row's time.
    pub fn times(&self) -> Option<&[i64]> {
        self.annotations.times.as_deref()
    }

    /// The last time that each row's label depends on.
    pub fn label_ends(&self) -> Option<&[i64]> {
        self.annotations.label_ends.as_deref()
    }

    /// How many distinct times ahead a label reaches, if that was [declared](Dataset::with_horizon) or the rows have
    /// [label spans](Dataset::with_label_spans).
    pub fn horizon(&self) -> Option<usize> {
        self.annotations.horizon
    }

    /// The degrees of freedom that these very rows lost when their dates' means were taken out.
    pub fn means_removed(&self) -> usize {
        self.annotations.means_removed
    }

    /// The ways in which standard errors are to be [clustered](Dataset::clustered_by).
    pub fn clusterings(&self) -> &[Clustering] {
        &self.annotations.clusterings
    }

    /// Whether the groups only tie [copies](Dataset::with_copies) of a row together.
    pub fn groups_are_copies(&self) -> bool {
        self.annotations.groups_are_copies
    }

    /// Each row's group, numbered in sorted order.
    pub fn groups(&self) -> Option<&[usize]> {
        self.annotations.groups.as_deref()
    }

    /// The entity of a panel that each row belongs to.
    pub fn entities(&self) -> Option<&[u64]> {
        self.annotations.entities.as_deref()
    }

    /// What has been settled about the order of the rows, if anything has.
    pub fn order(&self) -> Option<RowOrder> {
        self.annotations.order
    }

    /// Whether the rows have times of their own, and not only their places in a series.
    pub fn is_dated(&self) -> bool {
        self.times().is_some() && !matches!(self.order(), Some(RowOrder::Series { .. }))
    }

    /// Whether times or groups tie some rows together.
    pub fn has_times_or_groups(&self) -> bool {
        self.times().is_some() || self.groups().is_some()
    }

    /// Each row's given fold, numbered in sorted order.
    pub fn folds(&self) -> Option<&[u32]> {
        self.annotations.folds.as_deref()
    }

    /// For each row, the names of the terms in which its level is [unseen](Dataset::with_unseen_levels), if any row has one.
    pub fn unseen_levels(&self) -> Option<&[Vec<Arc<str>>]> {
        self.annotations.unseen_levels.as_deref()
    }

    /// The weighted mean of the response.
    ///
    /// # Errors
    /// [`Error::Lacks`] or [`Error::Empty`].
    pub fn response_mean(&self) -> Result<f64, Error> {
        crate::means::weighted_mean(self.y()?, self.weights()).ok_or(Error::Empty)
    }

    /// The total weight of each class. In a fold, a class may have none.
    ///
    /// # Errors
    /// [`Error::NeedsClasses`] if the response is a number.
    pub fn class_weights(&self) -> Result<Vec<f64>, Error> {
        if self.schema.classes().is_empty() {
            return Err(Error::NeedsClasses {
                response: self.schema.response().to_owned(),
            });
        }
        let mut totals = vec![0.0; self.schema.classes().len()];
        self.y()?
            .iter()
            .enumerate()
            .for_each(|(row, &class)| totals[class as usize] += self.weight(row));
        Ok(totals)
    }

    /// Tells the progress callback, if there is one.
    pub fn report(&self, progress: Progress) {
        core_linalg::checkpoint();
        if let Some(callback) = self.progress {
            callback(progress);
        }
    }

    /// The same data without the progress callback, for work inside a step that is already reported.
    pub fn quiet(&self) -> Self {
        Self {
            progress: None,
            ..self.clone()
        }
    }

    /// The same data with the progress callback of `other`.
    pub fn reporting_like(self, other: &Self) -> Self {
        Self {
            progress: other.progress,
            ..self
        }
    }
}

impl std::fmt::Debug for Dataset<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dataset")
            .field("rows", &self.nrows())
            .field("schema", &self.schema)
            .finish_non_exhaustive()
    }
}
