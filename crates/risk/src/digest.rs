//! All that the linear models need of some rows, in a form that can be sent elsewhere and merged.

use std::sync::Arc;

use core_linalg::{Moments, expect_length};
use serde::Serialize;

use crate::parts::sigma_points;
use crate::{
    Dataset, Error, FromMoments, GivenFolds, Metric, Rule, Schema, Splitter, Tunable, TunedModel,
};

/// The most numbers in a digest (2 GB).
const MAX_NUMBERS: usize = 1 << 28;
const VERSION: u32 = 0;

/// The weight, means and cross-products of each class in each fold. Its size does not grow with the rows.
///
/// Digest each partition of the data where it lies, [merge](Digest::merge) the digests, and fit any learner that is
/// [`FromMoments`]. Cross-products lose twice the digits that rows do, so a column that earlier ones explain to
/// about one part in a million counts as aliased. The `partitions` example of `outsample-linear` shows the whole trip.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Digest {
    /// How many times the layout has changed.
    version: u32,
    schema: Arc<Schema>,
    /// Fold by fold, one for each class.
    blocks: Vec<Moments>,
}

core_linalg::checked_deserialize!(Digest { schema, blocks; version });

impl Digest {
    /// One pass over the rows, which all go in one fold.
    ///
    /// # Errors
    /// As [`Digest::by_fold`].
    pub fn of(data: &Dataset<'_>) -> Result<Self, Error> {
        Self::by_fold(data, 1, |_| 0)
    }

    /// One pass over the rows, with row i in fold `fold_of_row(i)` of `folds`. Each fold is later tested against all
    /// the others, so rows that share information must share a fold.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] for a fold out of range; [`Error::NeedsRows`] for relative weights, whose scale
    /// differs between partitions; [`Error::TooLarge`].
    pub fn by_fold(
        data: &Dataset<'_>,
        folds: usize,
        fold_of_row: impl Fn(usize) -> usize,
    ) -> Result<Self, Error> {
        if data.weights_are_relative() {
            return Err(Error::NeedsRows {
                what: "relative weights",
            });
        }
        let y = data.y()?;
        let strata = data.schema().classes().len().max(1);
        let size = folds
            .saturating_mul(strata)
            .saturating_mul((data.ncols() + 4).pow(2));
        if size > MAX_NUMBERS {
            let remedy = "use fewer folds or columns";
            return Err(Error::TooLarge {
                what: "numbers in a digest",
                size,
                limit: MAX_NUMBERS,
                remedy,
            });
        }
        let block = |row: usize| match fold_of_row(row) {
            fold if fold < folds => {
                Ok((fold * strata + if strata > 1 { y[row] as usize } else { 0 }) as u32)
            }
            fold => Err(Error::parameter(
                "a row's fold",
                fold,
                format!("below {folds}"),
            )),
        };
        let block_of_row: Vec<u32> = (0..y.len()).map(block).collect::<Result<_, _>>()?;
        let rows = data
            .unlabelled_rows()?
            .with_outcomes(Some(y), data.weights());
        let blocks = Moments::of_blocks(rows, &block_of_row, folds * strata);
        Ok(Self {
            version: VERSION,
            schema: Arc::clone(data.schema()),
            blocks: blocks.map_err(|failure| data.schema().explain(failure))?,
        })
    }

    /// The digest of these rows and the other's.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] unless they have the same columns, levels, classes and number of folds.
    pub fn merge(mut self, other: &Self) -> Result<Self, Error> {
        let ours = &self.schema;
        let others = &other.schema;
        let is_alike = ours.columns() == others.columns()
            && (ours.response(), ours.classes()) == (others.response(), others.classes())
            && self.blocks.len() == other.blocks.len();
        if !is_alike {
            let requirement = "made with the same columns, levels, classes and number of folds; give each the same schema";
            return Err(Error::parameter(
                "the other digest",
                "different",
                requirement,
            ));
        }
        self.blocks
            .iter_mut()
            .zip(&other.blocks)
            .for_each(|(block, other)| block.absorb(other));
        Ok(self)
    }

    /// The model that `learner` would fit to the rows.
    ///
    /// # Errors
    /// The learner's; [`Error::NeedsRows`].
    pub fn fit<L: FromMoments>(&self, learner: &L) -> Result<L::Model, Error> {
        learner.check_moments_suffice()?;
        learner.fit(&self.sigma_points()?)
    }

    /// Tunes a regression on the digest's folds by its MSPE, and refits it to them all.
    ///
    /// # Errors
    /// As [`Digest::fit`]; [`Error::NoTrainingRows`] with only one fold.
    pub fn tune<L: FromMoments + Tunable>(
        &self,
        learner: &L,
        one_se: bool,
    ) -> Result<TunedModel<L::Model>, Error> {
        learner.check_moments_suffice()?;
        if !self.schema.classes().is_empty() {
            return Err(Error::NeedsRows {
                what: "a classifier's held-out losses",
            });
        }
        let data = self.sigma_points()?;
        let (tuning, model) = learner.tune(
            &data,
            &GivenFolds.split(&data)?,
            Rule {
                metric: Some(Metric::Mspe),
                one_se,
            },
        )?;
        Ok(TunedModel::new(tuning, model))
    }

    fn sigma_points(&self) -> Result<Dataset<'static>, Error> {
        if self.blocks.iter().map(Moments::weight).sum::<f64>() <= (self.schema.width() + 1) as f64
        {
            return Err(Error::NeedsRows {
                what: "data with about as many columns as rows",
            });
        }
        sigma_points(&self.schema, &self.blocks)
    }

    fn validate(&self) -> Result<(), String> {
        if self.version != VERSION {
            return Err(format!(
                "this digest has version {}, and this release reads version {VERSION}; make and merge digests with one release",
                self.version
            ));
        }
        let strata = self.schema.classes().len().max(1);
        expect_length(
            "blocks",
            self.blocks.len(),
            self.blocks.len().max(1).next_multiple_of(strata),
        )?;
        self.blocks
            .iter()
            .try_for_each(|block| expect_length("columns", block.width(), self.schema.width() + 1))
    }
}
