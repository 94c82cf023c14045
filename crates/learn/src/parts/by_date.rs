//! The changes that need all of a date's rows at once. Each is the code for rows in memory, run on whole dates.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Change, Label, Part, Parts, Pass};
use crate::{AnyMapping, DateMeans, DateTransform, Error};

/// Each shard, with each column's first date mean and its last.
#[derive(Serialize, Deserialize)]
struct EndMeans;

crate::pass_kind!("end_means", EndMeans);

impl Pass for EndMeans {
    type Answer = Vec<(usize, Vec<Option<[f64; 2]>>)>;

    fn map(&self, part: &Part) -> Result<Self::Answer, Error> {
        Ok(vec![(part.index, DateMeans::ends(&part.data)?)])
    }

    fn merge(&self, mut earlier: Self::Answer, later: Self::Answer) -> Result<Self::Answer, Error> {
        earlier.extend(later);
        Ok(earlier)
    }
}

impl Parts {
    /// The same rows with each date's predictors transformed together.
    ///
    /// # Errors
    /// As [`Parts::with_whole`].
    pub fn transformed_by_date(&self, transform: &DateTransform) -> Result<Self, Error> {
        Ok(self
            .by_date()?
            .with(Change::Map(AnyMapping::erase(transform.clone()))))
    }

    /// The same rows with [the target that ranks them](crate::WithinDates::target).
    ///
    /// # Errors
    /// As [`Parts::with_whole`].
    pub fn with_ranking_target(&self) -> Result<Self, Error> {
        let numeric = if self.schema().classes().is_empty() {
            self.clone()
        } else {
            self.with_numeric_response()?
        };
        Ok(numeric.by_date()?.with(Change::RankingTarget))
    }

    /// See [`DateMeans::centring`].
    ///
    /// # Errors
    /// As [`Parts::with_whole`].
    pub fn centred_by_date(&self) -> Result<Self, Error> {
        self.by_date()?.changed(Change::CentreByDate)
    }

    /// See [`DateMeans::filling`].
    ///
    /// # Errors
    /// As [`Parts::with_whole`].
    pub fn filled_by_date(&self) -> Result<Self, Error> {
        let parts = self.by_date()?;
        let ends = parts.recall(EndMeans)?;
        let first_mean = |j: usize| ends.iter().find_map(|(_, ends)| Some(ends[j]?[0]));
        let mut latest: Vec<Option<f64>> =
            (0..self.schema().coded_width()).map(first_mean).collect();
        let mut before = Vec::new();
        for (shard, ends) in ends.iter() {
            before.resize(shard + 1, latest.clone());
            latest
                .iter_mut()
                .zip(ends)
                .for_each(|(mean, ends)| *mean = ends.map(|[_, last]| last).or(*mean));
        }
        parts.changed(Change::FillByDate(Arc::new(before)))
    }

    /// With whole dates, which hold only the rows that are selected.
    fn by_date(&self) -> Result<Self, Error> {
        let selected = Self {
            division: self.division.clone(),
            ..self.undivided_if_whole().undivided()
        };
        selected.with_whole(&Label::Time)
    }
}
