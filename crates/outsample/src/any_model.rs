//! One type for every fitted model, so that a program can choose, save and load them at run time.

use classify::{
    AdaBoostModel, BaggedModel, BoostingModel, CostModel, FisherModel, KernelFisherModel, KnnModel, LdaModel,
    NaiveBayesModel, NetworkModel, QdaModel, SvmModel, TreeModel,
};
use glm::GlmModel;
use linear::{Interval, OlsModel, PcaModel, PcrModel, PenalizedModel};
use risk::{
    AveragedModel, BaselineColumn, BaselineModel, Dataset, Error, Expansion, Forecast, Imputation, Likelihood, Mapping,
    MatRef, Model, PipelineModel, RegressionRouteModel, Schema, SelectedModel, Standardization, Statistic, Summary,
    TunedModel,
};
use serde::{Deserialize, Serialize};

/// Lists each model once. A leaf stands alone; a wrapper holds other models, converted in turn.
macro_rules! any_model {
    (
        leaves { $($leaf:ident($leaf_type:ty),)+ }
        wrappers { $($wrapper:ident($wrapper_type:ident $(after $mapping:ty)?),)+ }
    ) => {
        /// Any fitted model, with whatever tuning and transforms surround it. Make one with `into`.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum AnyModel {
            $(#[doc = concat!("See [`", stringify!($leaf_type), "`].")] $leaf(Box<$leaf_type>),)+
            $(#[doc = concat!("See [`", stringify!($wrapper_type), "`].")] $wrapper(Box<$wrapper_type<$($mapping,)? AnyModel>>),)+
        }

        $(impl From<$leaf_type> for AnyModel {
            fn from(model: $leaf_type) -> Self {
                Self::$leaf(Box::new(model))
            }
        })+

        $(impl<M: Model + Into<AnyModel>> From<$wrapper_type<$($mapping,)? M>> for AnyModel {
            fn from(model: $wrapper_type<$($mapping,)? M>) -> Self {
                Self::$wrapper(Box::new(model.map(Into::into)))
            }
        })+

        impl AnyModel {
            fn as_dyn(&self) -> &dyn Model {
                match self {
                    $(Self::$leaf(model) => &**model,)+
                    $(Self::$wrapper(model) => &**model,)+
                }
            }
        }
    };
}

any_model! {
    leaves {
        Constant(BaselineModel),
        Ols(OlsModel),
        Penalized(PenalizedModel),
        Pcr(PcrModel),
        Glm(GlmModel),
        Lda(LdaModel),
        Qda(QdaModel),
        Fisher(FisherModel),
        KernelFisher(KernelFisherModel),
        NaiveBayes(NaiveBayesModel),
        Tree(TreeModel),
        Boosting(BoostingModel),
        Knn(KnnModel),
        Svm(SvmModel),
        Network(NetworkModel),
    }
    wrappers {
        Tuned(TunedModel),
        Selected(SelectedModel),
        Averaged(AveragedModel),
        Imputed(PipelineModel after Imputation),
        Expanded(PipelineModel after Expansion),
        Standardized(PipelineModel after Standardization),
        Baseline(PipelineModel after BaselineColumn),
        Components(PipelineModel after PcaModel),
        RegressionRoute(RegressionRouteModel),
        Bagged(BaggedModel),
        AdaBoost(AdaBoostModel),
        Costs(CostModel),
    }
}

impl AnyModel {
    /// Whether it fills in missing values, so that its input may hold NaN.
    pub fn imputes(&self) -> bool {
        match self {
            Self::Imputed(_) => true,
            Self::Tuned(tuned) => tuned.imputes(),
            _ => false,
        }
    }

    /// The model inside any selection of terms. It forecasts the same, and takes only the terms that it uses.
    pub fn without_unused_terms(&self) -> &Self {
        if let Self::Selected(selected) = self { selected } else { self }
    }

    /// Each term with its [`BaggedModel::permutation_importance`]; any transforms are applied first.
    ///
    /// # Errors
    /// As that method; [`Error::Unsupported`] unless the model is bagged.
    pub fn importances(&self, training: &Dataset<'_>) -> Result<Vec<(String, f64)>, Error> {
        match self {
            Self::Bagged(model) => {
                let names = model.schema().terms().iter().map(|term| term.name.clone());
                Ok(names.zip(model.permutation_importance(training)?).collect())
            }
            Self::Tuned(model) => model.importances(training),
            Self::Costs(model) => model.inner().importances(training),
            Self::Imputed(model) => model.inner().importances(&model.mapping().transform(training)?),
            Self::Expanded(model) => model.inner().importances(&model.mapping().transform(training)?),
            _ => Err(Error::Unsupported { what: "importances", remedy: "only bagging and forests give them" }),
        }
    }

    /// See [`OlsModel::prediction_intervals`]; any transforms are applied first.
    ///
    /// # Errors
    /// As that method; [`Error::Unsupported`] unless the model is least squares.
    pub fn prediction_intervals(&self, x: MatRef<'_, f64>, level: f64) -> Result<Vec<Interval>, Error> {
        let after =
            |mapped: Result<risk::Matrix, Error>, inner: &Self| inner.prediction_intervals(mapped?.as_ref(), level);
        match self {
            Self::Ols(model) => model.prediction_intervals(x, level),
            Self::Selected(model) => after(model.selected_columns(x), model),
            Self::Imputed(model) => after(model.mapping().apply(x), model.inner()),
            Self::Expanded(model) => after(model.mapping().apply(x), model.inner()),
            Self::Standardized(model) => after(model.mapping().apply(x), model.inner()),
            Self::Baseline(model) => after(model.mapping().apply(x), model.inner()),
            Self::Components(model) => after(model.mapping().apply(x), model.inner()),
            _ => Err(Error::Unsupported { what: "prediction intervals", remedy: "only least squares gives them" }),
        }
    }
}

impl Model for AnyModel {
    fn schema(&self) -> &Schema {
        self.as_dyn().schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.as_dyn().forecast(x)
    }

    fn predict(&self, x: MatRef<'_, f64>) -> Result<Vec<f64>, Error> {
        self.as_dyn().predict(x)
    }

    fn summary(&self) -> Summary {
        self.as_dyn().summary()
    }

    fn likelihood(&self) -> Result<Option<Likelihood>, Error> {
        self.as_dyn().likelihood()
    }

    fn diagnostics(&self, training: &Dataset<'_>) -> Result<Vec<Statistic>, Error> {
        self.as_dyn().diagnostics(training)
    }
}

risk::display_as_summary!(AnyModel);
