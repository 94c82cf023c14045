//! The steps ahead of a model, chosen at run time: imputing, then expanding.

use risk::{AllLevels, Dataset, Error, Expand, Impute, Mapping, Transform};

use crate::AnyLearner;

/// Optional imputing and expansion.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preprocessing {
    /// Whether to fill missing values with the training median.
    pub impute: bool,
    /// Whether a model that takes missing values itself is spared that.
    pub keep_missing: bool,
    /// Powers and products to add.
    pub expand: Option<Expand>,
    /// Whether the model has no intercept, and so needs [`AllLevels`].
    pub all_levels: bool,
}

impl Preprocessing {
    /// The steps for a model that does or does not take missing values as they are.
    pub fn for_model(&self, takes_missing: bool) -> Self {
        let is_spared = self.keep_missing && takes_missing && self.expand.is_none();
        Self {
            impute: self.impute && !is_spared,
            ..self.clone()
        }
    }

    /// The learner that runs these steps inside each fold, ahead of `learner`.
    pub fn then(&self, mut learner: AnyLearner) -> AnyLearner {
        if self.all_levels {
            learner = AnyLearner::new(AllLevels.then(learner));
        }
        if let Some(expand) = &self.expand {
            learner = AnyLearner::new(expand.clone().then(learner));
        }
        if self.impute {
            AnyLearner::new(Impute.then(learner))
        } else {
            learner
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
        if self.impute {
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
}
