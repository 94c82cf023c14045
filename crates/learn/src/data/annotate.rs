//! What a row may carry besides its values: a weight, a time, a label span, a group, a fold.

use super::{Clustering, CrossSections, Dataset, RowOrder};
use crate::labels::{distinct, positions};
use crate::{Error, Progress};

/// The share of the label spans that the horizon covers. The longest few may be far longer than the rest.
const SPANS_COVERED: f64 = 0.95;

impl<'a> Dataset<'a> {
    /// Records what the rows' order means, so that nothing looks for it again.
    pub fn with_order(mut self, order: RowOrder) -> Self {
        self.annotations.order = Some(order);
        self
    }

    /// Has made-up rows stand for real ones of this schema, each for its share of them, however small.
    #[doc(hidden)]
    pub fn standing_for(mut self, schema: &std::sync::Arc<crate::Schema>, counts: &[f64]) -> Self {
        self.annotations.weights = Some(counts.into());
        self.schema = schema.clone();
        self
    }

    pub(crate) fn with_sizes(mut self, sizes: Vec<usize>) -> Self {
        self.annotations.sizes = Some(sizes.into());
        self
    }

    /// Takes the weights for relative ones, and divides them by a mean that was found among more rows than these.
    pub(crate) fn with_weights_over(mut self, mean: f64) -> Self {
        self.annotations.weights = self
            .weights()
            .map(|all| all.iter().map(|weight| weight / mean).collect());
        self.annotations.weight_unit = Some(self.weight_unit().unwrap_or(1.0) * mean);
        self.annotations.weights_are_relative = true;
        self
    }

    /// Gives each row a count: a row with count w stands for w copies of itself, and stays whole in a fold.
    ///
    /// # Errors
    /// [`Error::Shape`], [`Error::InvalidWeight`], [`Error::FractionalCounts`], or [`Error::Empty`] if all are zero.
    pub fn with_counts(mut self, counts: &[f64]) -> Result<Self, Error> {
        self.check_weights(counts)?;
        let total = counts.iter().sum::<f64>();
        let rows = counts.iter().filter(|&&count| count > 0.0).count();
        if total < rows as f64 * (1.0 - 1e-9) {
            return Err(Error::FractionalCounts { total, rows });
        }
        if !total.is_finite() {
            return Err(Error::Magnitude {
                column: "counts".to_owned(),
            });
        }
        self.annotations.weights = Some(counts.into());
        self.annotations.weights_are_relative = false;
        self.annotations.weight_unit = None;
        Ok(self)
    }

    /// Gives each row a relative weight, such as a market value or a precision. The positive ones
    /// are rescaled to mean 1, so their unit does not matter.
    ///
    /// # Errors
    /// [`Error::Shape`], [`Error::InvalidWeight`], or [`Error::Empty`] if all are zero.
    pub fn with_weights(mut self, weights: &[f64]) -> Result<Self, Error> {
        self.check_weights(weights)?;
        let largest = weights.iter().copied().fold(0.0, f64::max);
        let shares = || weights.iter().map(|weight| weight / largest);
        let mean = shares().sum::<f64>() / shares().filter(|&share| share > 0.0).count() as f64;
        self.annotations.weights = Some(shares().map(|share| share / mean).collect());
        self.annotations.weight_unit = Some(mean * largest);
        self.annotations.weights_are_relative = true;
        Ok(self)
    }

    /// Rescales any relative weights to mean 1 again, as after some rows were selected, so that the others have no say in them.
    ///
    /// # Errors
    /// As [`Dataset::with_weights`].
    pub fn with_weights_rescaled(self) -> Result<Self, Error> {
        let Some(weights) = self
            .annotations
            .weights
            .clone()
            .filter(|_| self.weights_are_relative())
        else {
            return Ok(self);
        };
        let unit = self.weight_unit();
        let mut rescaled = self.with_weights(&weights)?;
        rescaled.annotations.weight_unit =
            unit.zip(rescaled.weight_unit()).map(|(old, new)| old * new);
        Ok(rescaled)
    }

    /// Replaces the weights by relative ones with the same total, as boosting does, so that a penalty keeps its strength.
    ///
    /// # Errors
    /// As [`Dataset::with_weights`].
    pub fn reweighted(mut self, weights: &[f64]) -> Result<Self, Error> {
        self.check_weights(weights)?;
        let factor = self.total_weight() / weights.iter().sum::<f64>();
        self.annotations.weights = Some(weights.iter().map(|weight| weight * factor).collect());
        self.annotations.weight_unit = None;
        self.annotations.weights_are_relative = true;
        Ok(self)
    }

    /// Gives each row a time, in any unit and any order. Rows of one time are never split.
    ///
    /// # Errors
    /// [`Error::Shape`].
    pub fn with_times(mut self, times: &[i64]) -> Result<Self, Error> {
        Error::check_shape("times", self.nrows(), times.len())?;
        self.annotations.times = Some(times.into());
        self.annotations.label_ends = None;
        self.annotations.order = None;
        Ok(self)
    }

    /// The same rows with no times, and no meaning in their order.
    pub fn undated(mut self) -> Self {
        self.annotations.times = None;
        self.annotations.horizon = None;
        self.annotations.label_ends = None;
        self.with_order(RowOrder::Unordered)
    }

    /// Gives each row a time and the last time that its label depends on, ends included. The time
    /// splitters then train on no row whose span touches a test row's.
    ///
    /// # Errors
    /// [`Error::Shape`] or [`Error::InvalidSpan`].
    pub fn with_label_spans(self, starts: &[i64], ends: &[i64]) -> Result<Self, Error> {
        let mut dated = self.with_times(starts)?;
        Error::check_shape("label ends", starts.len(), ends.len())?;
        if let Some(row) = starts.iter().zip(ends).position(|(start, end)| end < start) {
            return Err(Error::InvalidSpan { row });
        }
        dated.annotations.label_ends = Some(ends.into());
        let dates = CrossSections::new(starts);
        let mut rows_by_reach = vec![0; dates.count()];
        for (row, (&date, &end)) in dates.of_row().iter().zip(ends).enumerate() {
            rows_by_reach[dates.date_at(end) - date as usize] += dated.size(row);
        }
        let covered = (SPANS_COVERED * rows_by_reach.iter().sum::<usize>() as f64) as usize;
        let mut within = 0;
        dated.annotations.horizon = rows_by_reach.iter().position(|rows| {
            within += rows;
            within > covered
        });
        Ok(dated)
    }

    /// Declares that each label reaches this many distinct times ahead, or rows if there are no times. Standard errors and
    /// tests then allow for the overlap.
    pub fn with_horizon(mut self, horizon: usize) -> Self {
        self.annotations.horizon = Some(horizon);
        self
    }

    /// Asks for standard errors that are clustered by these labels. Ask twice for two-way clustering. Splits ignore it.
    ///
    /// # Errors
    /// [`Error::Shape`]; [`Error::InvalidParameter`] for a third way.
    pub fn clustered_by<C: Ord>(
        mut self,
        name: impl Into<String>,
        labels: &[C],
    ) -> Result<Self, Error> {
        Error::check_shape("cluster labels", self.nrows(), labels.len())?;
        if self.clusterings().len() == 2 {
            return Err(Error::parameter(
                "the number of ways to cluster",
                3,
                "one or two",
            ));
        }
        let of_row = positions(labels, &distinct(labels))
            .map(|cluster| cluster as u32)
            .collect();
        self.annotations.clusterings.push(Clustering {
            name: name.into(),
            of_row,
        });
        Ok(self)
    }

    /// As [`Dataset::with_groups`], for groups that were found and not declared, such as the copies of one row. Such rows may have been sampled independently, so
    /// standard errors are clustered by them only on evidence.
    ///
    /// # Errors
    /// [`Error::Shape`].
    pub fn with_copies(self, originals: &[usize]) -> Result<Self, Error> {
        let mut grouped = self.with_groups(originals)?;
        grouped.annotations.groups_are_copies = true;
        Ok(grouped)
    }

    pub(crate) fn with_means_removed(mut self, count: usize) -> Self {
        self.annotations.means_removed = count;
        self
    }

    /// These predictors with the weights of `other`, which has as many rows.
    pub(crate) fn weighted_like(mut self, other: &Dataset<'_>) -> Self {
        self.annotations
            .weights
            .clone_from(&other.annotations.weights);
        self.annotations.weights_are_relative = other.weights_are_relative();
        self.annotations.weight_unit = other.weight_unit();
        self
    }

    /// Gives each row a group, such as a patient. No split has one group on both sides.
    ///
    /// # Errors
    /// [`Error::Shape`].
    pub fn with_groups<G: Ord>(mut self, groups: &[G]) -> Result<Self, Error> {
        Error::check_shape("groups", self.nrows(), groups.len())?;
        self.annotations.groups = Some(positions(groups, &distinct(groups)).collect());
        self.annotations.groups_are_copies = false;
        Ok(self)
    }

    /// Gives each row of a panel a number for its entity, such as its asset, by which its earlier rows can be found. Unlike a group,
    /// an entity may be on both sides of a split.
    ///
    /// # Errors
    /// [`Error::Shape`].
    pub fn with_entities(mut self, entities: &[u64]) -> Result<Self, Error> {
        Error::check_shape("entities", self.nrows(), entities.len())?;
        self.annotations.entities = Some(entities.into());
        Ok(self)
    }

    /// Gives each row its fold, for `GivenFolds`.
    ///
    /// # Errors
    /// [`Error::Shape`].
    pub fn with_folds<F: Ord>(mut self, folds: &[F]) -> Result<Self, Error> {
        Error::check_shape("fold labels", self.nrows(), folds.len())?;
        self.annotations.folds = Some(
            positions(folds, &distinct(folds))
                .map(|fold| fold as u32)
                .collect(),
        );
        Ok(self)
    }

    /// Records that these rows have a level of the named term that the schema lacks. Their code stays, but a
    /// [`FinalModel`](crate::FinalModel) takes their level for a typical one.
    ///
    /// # Panics
    /// If a row does not exist.
    pub fn with_unseen_levels<'n>(
        mut self,
        terms: impl IntoIterator<Item = (&'n str, Vec<usize>)>,
    ) -> Self {
        let mut of_row = Vec::new();
        for (term, rows) in terms {
            let term: std::sync::Arc<str> = term.into();
            for row in rows {
                of_row.resize(self.nrows(), Vec::new());
                of_row[row].push(term.clone());
            }
        }
        self.annotations.unseen_levels = (!of_row.is_empty()).then(|| of_row.into());
        self
    }

    /// Has long work on these data report to `callback`, which may be called from any thread.
    pub fn with_progress(self, callback: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self {
            progress: Some(callback),
            ..self
        }
    }

    fn check_weights(&self, weights: &[f64]) -> Result<(), Error> {
        Error::check_shape("weights", self.nrows(), weights.len())?;
        if let Some(row) = weights
            .iter()
            .position(|weight| !weight.is_finite() || *weight < 0.0)
        {
            return Err(Error::InvalidWeight {
                row,
                value: weights[row],
            });
        }
        if weights.iter().any(|&weight| weight > 0.0) {
            Ok(())
        } else {
            Err(Error::Empty)
        }
    }
}
