//! One type for every fitted model, so that a program can choose, save and load them at run time.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Dataset, Error, FinalModel, Forecast, Interval, Likelihood, MatRef, Matrix, Model, Schema,
    Statistic, Summary,
};

/// A model that is saved under the name of its kind; implemented by [`model_kind!`](crate::model_kind).
#[typetag::serde]
pub trait SavedModel: Model + Any + fmt::Debug {
    /// Whether `other` is this very model.
    fn equals(&self, other: &dyn Any) -> bool;
}

/// Any fitted model, with whatever tuning and transforms surround it. Make one with `into`.
///
/// ```
/// use risk::prelude::*;
///
/// let model: AnyModel = Baseline.fit(&Dataset::new(Matrix::zeros(2, 0), &[1.0, 3.0])?)?.into();
/// assert_eq!(model.predict(Matrix::zeros(1, 0).as_ref())?, [2.0]);
/// assert!(model.downcast_ref::<risk::BaselineModel>().is_some());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AnyModel(Arc<dyn SavedModel>);

impl AnyModel {
    #[doc(hidden)]
    pub fn erase(model: impl SavedModel) -> Self {
        Self(Arc::new(model))
    }

    /// The model inside, if it is an `M`. A wrapper holds an `AnyModel` in turn, as in `TunedModel<AnyModel>`.
    /// A [`FinalModel`] is looked through.
    pub fn downcast_ref<M: SavedModel>(&self) -> Option<&M> {
        let model: &dyn Any = &*self.0;
        model
            .downcast_ref()
            .or_else(|| model.downcast_ref::<FinalModel>()?.inner().downcast_ref())
    }
}

impl PartialEq for AnyModel {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(&*other.0)
    }
}

impl fmt::Display for AnyModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.summary(), f)
    }
}

impl Model for AnyModel {
    fn schema(&self) -> &Schema {
        self.0.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.0.forecast(x)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        self.0.forecast_for(data)
    }

    fn predict(&self, x: MatRef<'_, f64>) -> Result<Vec<f64>, Error> {
        self.0.predict(x)
    }

    fn prediction_intervals(&self, x: MatRef<'_, f64>, level: f64) -> Result<Vec<Interval>, Error> {
        self.0.prediction_intervals(x, level)
    }

    fn intervals_for(&self, data: &Dataset<'_>, level: f64) -> Result<Vec<Interval>, Error> {
        self.0.intervals_for(data, level)
    }

    fn decide(&self, probabilities: Matrix) -> Result<Forecast, Error> {
        self.0.decide(probabilities)
    }

    fn accepts_missing(&self) -> bool {
        self.0.accepts_missing()
    }

    fn summary(&self) -> Summary {
        self.0.summary()
    }

    fn likelihood(&self) -> Result<Option<Likelihood>, Error> {
        self.0.likelihood()
    }

    fn diagnostics(&self, training: &Dataset<'_>) -> Result<Vec<Statistic>, Error> {
        self.0.diagnostics(training)
    }

    fn importances(&self, training: &Dataset<'_>) -> Result<Vec<(String, f64)>, Error> {
        self.0.importances(training)
    }
}

/// Names a [`Model`]'s kind in saved files. It then converts into an [`AnyModel`], and displays as its [`Summary`].
///
/// Write `model_kind!("knn", KnnModel)`, or `model_kind!("tuned", TunedModel<M>)` for a model that holds others and
/// has a `map` to convert them. The model must be `Debug`, `PartialEq` and serde's two traits. No two kinds may share a name,
/// so start yours with your crate's, as in `"acme.midrange"`.
#[macro_export]
macro_rules! model_kind {
    ($kind:literal, $name:ident) => {
        $crate::model_kind!(@saved $kind, $name);
        $crate::model_kind!(@display $name,);

        impl From<$name> for $crate::AnyModel {
            fn from(model: $name) -> Self {
                Self::erase(model)
            }
        }
    };
    ($kind:literal, $name:ident<M>) => {
        $crate::model_kind!(@saved $kind, $name<$crate::AnyModel>);
        $crate::model_kind!(@display $name<M>, M: $crate::Model);

        impl<M: $crate::Model + Into<$crate::AnyModel>> From<$name<M>> for $crate::AnyModel {
            fn from(model: $name<M>) -> Self {
                Self::erase(model.map(Into::<Self>::into))
            }
        }
    };
    (@saved $kind:literal, $model:ty) => {
        const _: () = {
            use $crate::typetag;

            #[typetag::serde(name = $kind)]
            impl $crate::SavedModel for $model {
                fn equals(&self, other: &dyn ::core::any::Any) -> bool {
                    other.downcast_ref() == Some(self)
                }
            }
        };
    };
    (@display $model:ty, $($parameters:tt)*) => {
        impl<$($parameters)*> ::core::fmt::Display for $model {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(&$crate::Model::summary(self), f)
            }
        }
    };
}
