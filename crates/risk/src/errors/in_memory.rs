//! The clusters of rows that are in memory.

use core_linalg::Matrix;
use learn::labels::{distinct, positions};

use super::clusters::{Clusters, Sandwich, clustered_variances};
use crate::parts::Label;
use crate::structure::is_series;
use crate::{Dataset, Error, label_horizon};

/// Given each row's cluster and their number, a fit's [influences](Sandwich::influences).
pub type Influences<'a> = dyn Fn(&[u32], usize) -> Result<Matrix, Error> + 'a;

/// A fit to a dataset.
pub struct InMemory<'a> {
    /// Its rows.
    pub data: &'a Dataset<'a>,
    /// Their influences.
    pub influences: &'a Influences<'a>,
}

impl InMemory<'_> {
    /// Each row's place among the labels that have weight, and their number.
    fn numbered<L: Ord + Copy>(&self, labels: &[L]) -> (Vec<u32>, usize) {
        let data = self.data;
        let with_weight = || {
            (0..labels.len())
                .filter(|&row| data.weight(row) > 0.0)
                .map(|row| labels[row])
                .collect()
        };
        let used: Option<Vec<L>> = data.weights().map(|_| with_weight());
        let known = distinct(used.as_deref().unwrap_or(labels));
        (
            positions(labels, &known)
                .map(|at| at.min(known.len() - 1) as u32)
                .collect(),
            known.len(),
        )
    }

    fn sets(&self, label: &Label) -> (Vec<u32>, usize) {
        let data = self.data;
        let sets = match label {
            Label::Time => data.times().map(|times| self.numbered(times)),
            Label::Entity => data.entities().map(|entities| self.numbered(entities)),
            Label::Group => data.groups().map(|groups| self.numbered(groups)),
            Label::Fold => data.folds().map(|folds| self.numbered(folds)),
            Label::Cluster(name) => data
                .clusterings()
                .iter()
                .find(|way| way.name == *name)
                .map(|way| self.numbered(&way.of_row)),
        };
        sets.unwrap_or_else(|| self.numbered(&(0..data.nrows()).collect::<Vec<_>>()))
    }

    fn of_row(&self, clusters: &Clusters) -> Vec<u32> {
        let (mut of_row, _) = self.sets(&clusters.label);
        of_row
            .iter_mut()
            .for_each(|set| *set = clusters.of_set(*set as usize) as u32);
        of_row
    }
}

impl Sandwich for InMemory<'_> {
    fn outline(&self) -> &Dataset<'_> {
        self.data
    }

    fn sizes(&self) -> Result<(f64, usize), Error> {
        let data = self.data;
        Ok((
            data.observations(),
            (0..data.nrows())
                .filter(|&row| data.weight(row) > 0.0)
                .count(),
        ))
    }

    fn label_horizon(&self) -> Result<Option<usize>, Error> {
        label_horizon(self.data)
    }

    fn is_series(&self) -> Result<bool, Error> {
        is_series(self.data)
    }

    fn count(&self, label: &Label) -> Result<usize, Error> {
        Ok(self.sets(label).1)
    }

    fn influences(&self, clusters: &Clusters) -> Result<Matrix, Error> {
        (self.influences)(&self.of_row(clusters), clusters.count())
    }

    fn variances(&self, first: &Clusters, second: Option<&Clusters>) -> Result<Vec<f64>, Error> {
        let Some(second) = second else {
            return Ok(clustered_variances(&self.influences(first)?));
        };
        let pairs: Vec<(u32, u32)> = self
            .of_row(first)
            .into_iter()
            .zip(self.of_row(second))
            .collect();
        let (of_row, count) = self.numbered(&pairs);
        Ok(clustered_variances(&(self.influences)(&of_row, count)?))
    }
}
