//! The scores that a search can minimise.

use crate::Scorer;
use learn::{Dataset, Error, Learner, LowerIsBetter, SharedSplitter, Splitter};

pub(crate) const CP: &str = "Cp";

/// An estimate of how well a subset of terms will predict; lower is better.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Criterion {
    /// The RSS or deviance, which always prefers the larger model. It serves to compare subsets of one size.
    TrainingError,
    /// Mallows' RSS + 2|S|σ̂², with σ̂² from the full model.
    Cp,
    /// −2ℓ + 2d.
    Aic,
    /// −2ℓ + d·log n.
    Bic,
    /// The mean loss from leaving out each row, by the hat-matrix shortcut where the learner has one.
    LeaveOneOut,
    /// The mean held-out loss; made by [`Criterion::cross_validation`].
    CrossValidation(SharedSplitter),
}

impl Criterion {
    /// The mean held-out loss, on the same folds for every subset.
    pub fn cross_validation(splitter: impl Splitter + 'static) -> Self {
        Self::CrossValidation(SharedSplitter::new(splitter))
    }

    /// Its name in prose.
    pub fn label(&self) -> &'static str {
        match self {
            Self::TrainingError => "training error",
            Self::Cp => CP,
            Self::Aic => "AIC",
            Self::Bic => "BIC",
            Self::LeaveOneOut => "leave-one-out loss",
            Self::CrossValidation(_) => "cross-validated loss",
        }
    }

    /// The score of `learner` on the terms at these positions.
    ///
    /// # Errors
    /// The learner's; [`Error::InvalidParameter`] if this needs a likelihood that it lacks, or a term does not exist.
    pub fn score(
        &self,
        learner: &impl Learner,
        data: &Dataset<'_>,
        terms: &[usize],
    ) -> Result<LowerIsBetter, Error> {
        if let Some(term) = terms
            .iter()
            .find(|&&term| term >= data.schema().terms().len())
        {
            return Err(Error::parameter(
                "a term's position",
                term,
                format!("below {}", data.schema().terms().len()),
            ));
        }
        Scorer::new(learner, data, self, None)?
            .score(terms)
            .map(LowerIsBetter)
    }
}
