//! Clusters of rows, and their influence on each coefficient. Coefficients go equation by equation, the slopes and then the intercept.

use core_linalg::{Matrix, StdErrors, dot};
use learn::labels::{distinct, positions};

use crate::{Dataset, Error};

/// Given each row's cluster and their number, a fit's table with a row for each cluster and a column for each coefficient. An entry is
/// the Newton step that the cluster's scores alone would take.
pub type Influences<'a> = dyn Fn(&[u32], usize) -> Result<Matrix, Error> + 'a;

/// Clusters numbered from 0, each of which has a row with weight.
pub(super) struct Clusters {
    pub of_row: Vec<u32>,
    pub count: usize,
}

impl Clusters {
    /// One for each label, in sorted order.
    pub fn new<L: Ord + Copy>(data: &Dataset<'_>, labels: &[L]) -> Self {
        let with_weight = || {
            (0..labels.len())
                .filter(|&row| data.weight(row) > 0.0)
                .map(|row| labels[row])
                .collect()
        };
        let used: Option<Vec<L>> = data.weights().map(|_| with_weight());
        let known = distinct(used.as_deref().unwrap_or(labels));
        Self {
            of_row: positions(labels, &known)
                .map(|at| at.min(known.len() - 1) as u32)
                .collect(),
            count: known.len(),
        }
    }

    /// One for each date, or for each row if there are none.
    pub fn of_times(data: &Dataset<'_>) -> Self {
        match data.times() {
            Some(times) => Self::new(data, times),
            None => Self::new(data, &(0..data.nrows()).collect::<Vec<_>>()),
        }
    }

    /// At most `count` clusters, each made of neighbouring ones.
    pub fn joined(&self, count: usize) -> Self {
        let count = count.min(self.count);
        Self {
            of_row: self
                .of_row
                .iter()
                .map(|&cluster| (cluster as usize * count / self.count) as u32)
                .collect(),
            count,
        }
    }

    /// The rows that share both one of these and one of `other`.
    pub fn crossed(&self, other: &Self, data: &Dataset<'_>) -> Self {
        Self::new(
            data,
            &self.of_row.iter().zip(&other.of_row).collect::<Vec<_>>(),
        )
    }

    pub fn influences(&self, influences: &Influences<'_>) -> Result<Matrix, Error> {
        influences(&self.of_row, self.count)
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
