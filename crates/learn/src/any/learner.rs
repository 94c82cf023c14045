//! One type for every learner. It forwards each method, so a learner's fast paths survive.

use std::sync::Arc;

use crate::parts::{Parts, Path, Side};
use crate::{
    AnyModel, Dataset, Error, FoldLosses, Forecast, Learner, Metric, Refitter, Rule, Setting,
    Splits, SubsetFitter, Trial, Tunable, Tuning,
};

/// Any learner whose model is an [`AnyModel`].
///
/// ```
/// use risk::prelude::*;
///
/// let data = Dataset::new(Matrix::from_columns(&[[0.0, 1.0]]), &[1.0, 3.0])?;
/// for learner in [AnyLearner::new(Baseline), AnyLearner::new(Standardize.then(Baseline))] {
///     assert_eq!(learner.fit(&data)?.predict(data.x())?, [2.0, 2.0]);
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct AnyLearner(Arc<dyn Tunable<Model = AnyModel>>);

/// A learner whose models are converted as they come out.
struct Converting<L>(L);

impl AnyLearner {
    /// Hides a learner's type.
    pub fn new<L: Tunable<Model: Into<AnyModel>> + 'static>(learner: L) -> Self {
        Self(Arc::new(Converting(learner)))
    }
}

impl std::fmt::Debug for AnyLearner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("AnyLearner")
    }
}

macro_rules! forward_to_inner {
    ($learner:ty $(where $parameter:ident)?) => {
        impl$(<$parameter: Tunable<Model: Into<AnyModel>>>)? Learner for $learner {
            type Model = AnyModel;

            fn fit(&self, data: &Dataset<'_>) -> Result<AnyModel, Error> {
                self.0.fit(data).map(Into::into)
            }

            fn usual_metric(&self, data: &Dataset<'_>) -> Metric {
                self.0.usual_metric(data)
            }

            fn subset_fitter<'a>(&'a self, data: &'a Dataset<'_>) -> Result<Option<Box<dyn SubsetFitter + 'a>>, Error> {
                self.0.subset_fitter(data)
            }

            fn refitter<'a>(&'a self, data: &Dataset<'_>) -> Result<Refitter<'a, AnyModel>, Error> {
                let refit = self.0.refitter(data)?;
                Ok(Box::new(move |reweighted, seed| refit(reweighted, seed).map(Into::into)))
            }

            fn held_out(&self, data: &Dataset<'_>, splits: &Splits) -> Result<Vec<Forecast>, Error> {
                self.0.held_out(data, splits)
            }

            fn fit_parts(&self, parts: &Parts, sides: &[Side], grid: &[Setting]) -> Result<Vec<Path<AnyModel>>, Error> {
                Path::map_all(self.0.fit_parts(parts, sides, grid)?, |model| Ok(model.into()))
            }
        }

        impl$(<$parameter: Tunable<Model: Into<AnyModel>>>)? Tunable for $learner {
            fn has_choices(&self) -> bool {
                self.0.has_choices()
            }

            fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
                self.0.grid(data)
            }

            fn grid_of_parts(&self, parts: &Parts) -> Result<Vec<Setting>, Error> {
                self.0.grid_of_parts(parts)
            }

            fn beyond(&self, data: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
                self.0.beyond(data, grid, best)
            }

            fn held_out_at(&self, data: &Dataset<'_>, splits: &Splits, setting: &Setting) -> Result<Vec<Forecast>, Error> {
                self.0.held_out_at(data, splits, setting)
            }

            fn trial(&self, data: &Dataset<'_>, splits: &Splits, rule: Rule) -> Result<Trial, Error> {
                self.0.trial(data, splits, rule)
            }

            fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<AnyModel>, Error> {
                Ok(self.0.fit_path(data, grid)?.into_iter().map(Into::into).collect())
            }

            fn losses(
                &self,
                data: &Dataset<'_>,
                splits: &Splits,
                grid: &[Setting],
                metric: Metric,
            ) -> Result<Vec<FoldLosses>, Error> {
                self.0.losses(data, splits, grid, metric)
            }

            fn tune(&self, data: &Dataset<'_>, splits: &Splits, rule: Rule) -> Result<(Tuning, AnyModel), Error> {
                self.0.tune(data, splits, rule).map(|(tuning, model)| (tuning, model.into()))
            }
        }
    };
}

forward_to_inner!(AnyLearner);
forward_to_inner!(Converting<L> where L);
