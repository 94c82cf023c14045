//! Clusters of rows, and their influence on each coefficient. Coefficients go equation by equation, the slopes and then the intercept.

use core_linalg::{Matrix, StdErrors, dot};

use crate::parts::Label;
use crate::{Dataset, Error};

/// The sets of a label that have weight, in sorted order, or runs of them. Undated rows are each a time.
#[derive(Clone, Debug)]
pub struct Clusters {
    pub(super) label: Label,
    /// The number of sets, and then of clusters after each joining.
    counts: Vec<usize>,
}

/// How much the clusters of some rows move a fit's coefficients, wherever the rows are.
pub trait Sandwich {
    /// The rows, or their [outline](crate::parts::Parts::outline).
    fn outline(&self) -> &Dataset<'_>;

    /// Their [observations](Dataset::observations), and how many of them have weight.
    ///
    /// # Errors
    /// Each method fails only if the rows cannot be read.
    fn sizes(&self) -> Result<(f64, usize), Error>;

    /// See [`label_horizon`](crate::label_horizon).
    fn label_horizon(&self) -> Result<Option<usize>, Error>;

    /// Whether undated rows are a series, and not a cross-section that was sorted.
    fn is_series(&self) -> Result<bool, Error>;

    /// The number of a label's sets that have weight.
    fn count(&self, label: &Label) -> Result<usize, Error>;

    /// A row for each cluster and a column for each coefficient. An entry is the Newton step that the cluster's scores alone would take.
    fn influences(&self, clusters: &Clusters) -> Result<Matrix, Error>;

    /// G/(G − 1)·Σψ² for each coefficient, over the G sets of rows that share one of the `first` clusters, and one of any `second`.
    fn variances(&self, first: &Clusters, second: Option<&Clusters>) -> Result<Vec<f64>, Error>;
}

impl Clusters {
    /// One for each set.
    pub(super) fn of(rows: &dyn Sandwich, label: Label) -> Result<Self, Error> {
        Ok(Self {
            counts: vec![rows.count(&label)?],
            label,
        })
    }

    pub(super) fn count(&self) -> usize {
        self.counts[self.counts.len() - 1]
    }

    pub(super) fn is_joined(&self) -> bool {
        self.count() < self.counts[0]
    }

    /// At most `count` clusters, each made of neighbouring ones.
    pub(super) fn joined(&self, count: usize) -> Self {
        let mut joined = self.clone();
        joined.counts.push(count.min(self.count()));
        joined
    }

    /// The cluster of the set at this place in order.
    pub(super) fn of_set(&self, set: usize) -> usize {
        self.counts
            .windows(2)
            .fold(set, |cluster, counts| cluster * counts[1] / counts[0])
    }
}

/// G/(G − 1)·Σψ² for each coefficient, over the G clusters.
pub(super) fn clustered_variances(influences: &Matrix) -> Vec<f64> {
    let count = influences.nrows() as f64;
    (0..influences.ncols())
        .map(|j| dot(influences.column(j), influences.column(j)) * count / (count - 1.0))
        .collect()
}

/// The squares of each equation's errors, in one list.
pub(super) fn variances(errors: &[StdErrors]) -> Vec<f64> {
    errors
        .iter()
        .flat_map(|errors| errors.slopes.iter().chain([&errors.intercept]))
        .map(|error| error * error)
        .collect()
}

/// The inverse of [`variances`].
pub(super) fn std_errors(variances: &[f64], equations: usize) -> Vec<StdErrors> {
    let of_equation = |variances: &[f64]| {
        let mut slopes: Vec<f64> = variances.iter().map(|variance| variance.sqrt()).collect();
        let intercept = slopes.pop().unwrap_or(0.0);
        StdErrors { intercept, slopes }
    };
    variances
        .chunks(variances.len() / equations)
        .map(of_equation)
        .collect()
}
