//! The steps ahead of a model, chosen at run time: filling gaps, laying out levels, and expanding.

use risk::parts::Parts;
use risk::{
    AllLevels, Dataset, Error, Expand, FillGaps, Impute, Mapping, Schema, Transform, WithinDates,
};

use crate::AnyLearner;
use crate::catalogue::Recipe;

/// Optional imputing and expansion.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preprocessing {
    /// Whether to fill missing values with the training median and no more, whatever the model.
    pub impute: bool,
    /// Powers and products to add.
    pub expand: Option<Expand>,
    /// Whether the model has no intercept, and so needs [`AllLevels`].
    pub all_levels: bool,
}

impl Preprocessing {
    /// The learner that runs these steps inside each fold, ahead of `learner`.
    pub fn then(&self, learner: AnyLearner) -> AnyLearner {
        let learner = self.expanding(learner, self.all_levels);
        if self.impute {
            AnyLearner::new(Impute.then(learner))
        } else {
            learner
        }
    }

    /// As [`Preprocessing::then`], with the further steps that this model needs on data like these. A penalty gets a column for
    /// every level. Missing numbers are left to a model that takes them, and otherwise [filled and marked](FillGaps).
    pub fn ahead_of(&self, recipe: &Recipe, data: &Dataset<'_>) -> AnyLearner {
        self.steps(recipe, data.schema(), data.has_missing())
    }

    /// As [`Preprocessing::ahead_of`], for the learner that [ranks the rows of each date](WithinDates).
    pub fn ranking(&self, recipe: &Recipe, data: &Dataset<'_>) -> AnyLearner {
        let is_linear = self.keeps_linear(recipe);
        AnyLearner::new(WithinDates {
            learner: self.steps(recipe, data.schema(), data.has_missing() && !is_linear),
            is_linear,
        })
    }

    /// Whether the model is a least-squares fit to the predictors as they are.
    pub(crate) fn keeps_linear(&self, recipe: &Recipe) -> bool {
        recipe.is_least_squares && *self == Self::default()
    }

    pub(crate) fn steps(&self, recipe: &Recipe, schema: &Schema, has_missing: bool) -> AnyLearner {
        if let Some(blend) = recipe.blended(&|member| self.steps(member, schema, has_missing)) {
            return blend;
        }
        let every_level = recipe.every_level.clone().filter(|levels| {
            // Without an intercept, an unpenalised term may be the one whose columns must stand in for it.
            (!self.all_levels || levels.unpenalized.is_empty())
                && !levels.terms_of(schema).is_empty()
        });
        let learner = match every_level {
            Some(levels) => {
                AnyLearner::new(levels.then(self.expanding(recipe.learner.clone(), false)))
            }
            None => self.expanding(recipe.learner.clone(), self.all_levels),
        };
        if self.impute {
            AnyLearner::new(Impute.then(learner))
        } else if has_missing && (!recipe.takes_missing || self.expand.is_some()) {
            AnyLearner::new(FillGaps.then(learner))
        } else {
            learner
        }
    }

    fn expanding(&self, mut learner: AnyLearner, all_levels: bool) -> AnyLearner {
        if all_levels {
            learner = AnyLearner::new(AllLevels.then(learner));
        }
        match &self.expand {
            Some(expand) => AnyLearner::new(expand.clone().then(learner)),
            None => learner,
        }
    }

    /// Imputing and expanding applied to all the rows, with a sentence on each. It suits a description of the
    /// data, such as their principal components; ahead of a model, use [`Preprocessing::then`].
    ///
    /// # Errors
    /// As [`Transform::learn`] and [`Mapping::apply`].
    pub fn apply<'a>(&self, data: &Dataset<'a>) -> Result<(Dataset<'a>, Vec<String>), Error> {
        let mut data = data.clone();
        let mut notes = Vec::new();
        if self.impute || data.has_missing() {
            let imputation = Impute.learn(&data)?;
            data = imputation.transform(&data)?;
            notes.extend(imputation.describe());
        }
        if let Some(expand) = &self.expand {
            let expansion = expand.learn(&data)?;
            data = expansion.transform(&data)?;
            notes.extend(expansion.describe());
        }
        Ok((data, notes))
    }

    /// As [`Preprocessing::apply`], for rows in partitions. Medians are those of [their sample](Parts::sample).
    ///
    /// # Errors
    /// As that method; the engine's.
    pub fn apply_to_parts(&self, parts: &Parts) -> Result<(Parts, Vec<String>), Error> {
        let mut parts = parts.clone();
        let mut notes = Vec::new();
        if (self.impute || parts.outline().has_missing())
            && let Some(imputation) = Impute.learn_from_parts(&parts, &[parts.whole()])?
        {
            parts = parts.mapped(&imputation)?;
            notes.extend(imputation.describe());
        }
        if let Some(expand) = &self.expand
            && let Some(expansion) = expand.learn_from_parts(&parts, &[parts.whole()])?
        {
            parts = parts.mapped(&expansion)?;
            notes.extend(expansion.describe());
        }
        Ok((parts, notes))
    }
}
