//! Decisions under unequal costs: predict the class k that minimises Σⱼ P(j | x)·cⱼₖ.
//!
//! For two classes that is class 1 when P(1 | x) > c₀₁/(c₀₁ + c₁₀). Invariant: the probabilities are left as they are.

use core_linalg::{MatRef, Matrix};
use risk::authoring::FoldLosses;
use risk::parts::{Parts, Path, Side};
use risk::{
    ClassificationScores, Dataset, Error, Forecast, Interval, Learner, Likelihood, Metric, Model,
    Schema, Setting, Splits, Summary, Tunable, format_number,
};
use serde::{Deserialize, Serialize};

const NO_PROBABILITIES: Error = Error::NoProbabilities {
    needed_for: "deciding by costs",
};

/// What each kind of mistake costs.
///
/// ```
/// use classify::prelude::*;
///
/// let x = Matrix::from_columns(&[[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]]);
/// let data = Dataset::classified(&x, &[0, 0, 1, 0, 1, 1])?;
/// // Missing a 1 is fifty times as bad as a false alarm.
/// let wary = Costs::of_two(1.0, 50.0)?.over(Lda::default()).fit(&data)?;
/// assert_eq!(wary.predict(x.as_ref())?, [1.0; 6]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Costs(Matrix);

impl Costs {
    /// A row for each true class, and a column for each predicted one.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] unless the matrix is square, finite and not negative, with some cost above 0.
    pub fn new(matrix: Matrix) -> Result<Self, Error> {
        let values = matrix.values();
        let is_square = matrix.nrows() == matrix.ncols();
        if is_square
            && values.iter().all(|cost| cost.is_finite() && *cost >= 0.0)
            && values.iter().any(|&cost| cost > 0.0)
        {
            return Ok(Self(matrix));
        }
        Err(Error::parameter(
            "costs",
            format!("{values:?}"),
            "a square matrix of finite costs, none negative and not all 0",
        ))
    }

    /// For two classes: the cost of calling a true 0 a 1, and of calling a true 1 a 0.
    ///
    /// # Errors
    /// As [`Costs::new`].
    pub fn of_two(false_alarm: f64, miss: f64) -> Result<Self, Error> {
        Self::new(Matrix::from_columns(&[[0.0, miss], [false_alarm, 0.0]]))
    }

    /// The costs that predict the later of two classes when its probability is above `threshold`.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] unless that is from 0 to 1.
    pub fn from_threshold(threshold: f64) -> Result<Self, Error> {
        Self::of_two(threshold, 1.0 - threshold)
            .map_err(|_| Error::parameter("the threshold", threshold, "between 0 and 1"))
    }

    /// For two classes whose mistakes cost more than being right, the probability above which the later is predicted.
    pub fn threshold(&self) -> Option<f64> {
        let &[rejection, miss, false_alarm, hit] = self.0.values() else {
            return None;
        };
        let false_alarm = false_alarm - rejection;
        let miss = miss - hit;
        (false_alarm.min(miss) >= 0.0 && false_alarm + miss > 0.0)
            .then(|| false_alarm / (false_alarm + miss))
    }

    /// The mean cost of the predictions that have these scores.
    pub fn mean(&self, scores: &ClassificationScores) -> f64 {
        let cells = || {
            scores
                .confusion
                .iter()
                .enumerate()
                .flat_map(|(truth, row)| row.iter().zip(self.0.row(truth)))
        };
        cells().map(|(weight, cost)| weight * cost).sum::<f64>()
            / cells().map(|(weight, _)| weight).sum::<f64>()
    }

    /// The learner that fits `learner`, and decides by these costs.
    pub fn over<L: Learner>(self, learner: L) -> WithCosts<L> {
        WithCosts {
            costs: self,
            learner,
        }
    }

    /// A fitted model that now decides by these costs.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] if it has another number of classes; [`Error::NoProbabilities`].
    pub fn applied_to<M: Model>(&self, model: M) -> Result<CostModel<M>, Error> {
        self.check(model.schema())?;
        model
            .forecast(Matrix::zeros(0, model.schema().width()).as_ref())?
            .probabilities
            .ok_or(NO_PROBABILITIES)?;
        Ok(CostModel {
            costs: self.clone(),
            model,
        })
    }

    /// Checks that these costs are for the schema's classes.
    ///
    /// # Errors
    /// [`Error::NeedsClasses`] or [`Error::InvalidParameter`].
    pub fn check(&self, schema: &Schema) -> Result<(), Error> {
        let classes = schema.classes().len();
        if classes == 0 {
            return Err(Error::NeedsClasses {
                response: schema.response().to_owned(),
            });
        }
        if (self.0.nrows(), self.0.ncols()) == (classes, classes) {
            return Ok(());
        }
        Err(Error::parameter(
            "costs",
            format!("for {} classes", self.0.nrows()),
            format!("a matrix for all {classes}"),
        ))
    }

    /// The same probabilities, with the classes of least expected cost.
    ///
    /// # Errors
    /// [`Error::NoProbabilities`]; [`Error::Shape`] if they are of another number of classes.
    pub fn decide(&self, forecast: Forecast) -> Result<Forecast, Error> {
        let probabilities = forecast.probabilities.ok_or(NO_PROBABILITIES)?;
        Error::check_shape(
            "classes, as in the costs,",
            self.0.nrows(),
            probabilities.ncols(),
        )?;
        let gain = |row: usize, choice: usize| {
            -(0..self.0.nrows())
                .map(|truth| probabilities[(row, truth)] * self.0[(truth, choice)])
                .sum::<f64>()
        };
        let values = Forecast::from_class_scores(&Matrix::from_fn(
            probabilities.nrows(),
            self.0.ncols(),
            gain,
        ))?
        .values;
        Ok(Forecast {
            values,
            probabilities: Some(probabilities),
        })
    }
}

/// A learner made by [`Costs::over`]. Its decisions are only as good as its probabilities, so it is tuned on those.
#[derive(Clone, Debug)]
pub struct WithCosts<L> {
    costs: Costs,
    learner: L,
}

impl<L: Learner> Learner for WithCosts<L> {
    type Model = CostModel<L::Model>;

    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error> {
        self.costs.check(data.schema())?;
        self.costs.applied_to(self.learner.fit(data)?)
    }

    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        grid: &[Setting],
    ) -> Result<Vec<Path<Self::Model>>, Error> {
        self.costs.check(parts.schema())?;
        Path::map_all(self.learner.fit_parts(parts, sides, grid)?, |model| {
            self.costs.applied_to(model)
        })
    }

    fn usual_metric(&self, data: &Dataset<'_>) -> Metric {
        match self.learner.usual_metric(data) {
            Metric::ErrorRate => Metric::Brier,
            metric => metric,
        }
    }

    fn held_out(&self, data: &Dataset<'_>, splits: &Splits) -> Result<Vec<Forecast>, Error> {
        self.costs.check(data.schema())?;
        self.learner
            .held_out(data, splits)?
            .into_iter()
            .map(|forecast| self.costs.decide(forecast))
            .collect()
    }
}

impl<L: Tunable> Tunable for WithCosts<L> {
    fn has_choices(&self) -> bool {
        self.learner.has_choices()
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        self.costs.check(data.schema())?;
        self.learner.grid(data)
    }

    fn grid_of_parts(&self, parts: &Parts) -> Result<Vec<Setting>, Error> {
        self.learner.grid_of_parts(parts)
    }

    fn beyond(&self, data: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        self.learner.beyond(data, grid, best)
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<Self::Model>, Error> {
        self.learner
            .fit_path(data, grid)?
            .into_iter()
            .map(|model| self.costs.applied_to(model))
            .collect()
    }

    fn losses(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        grid: &[Setting],
        metric: Metric,
    ) -> Result<Vec<FoldLosses>, Error> {
        match metric {
            Metric::ErrorRate => {
                risk::authoring::losses_by_refitting(self, data, splits, grid, metric)
            }
            _ => self.learner.losses(data, splits, grid, metric),
        }
    }
}

/// A model with probabilities, and the costs that it decides by.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CostModel<M> {
    costs: Costs,
    model: M,
}

core_linalg::checked_deserialize!(CostModel<M: Model> { costs, model });
risk::model_kind!("costs", CostModel<M>);

impl<M: Model> CostModel<M> {
    /// The model that gives the probabilities.
    pub fn inner(&self) -> &M {
        &self.model
    }

    /// The same costs over a converted model.
    pub fn map<N>(self, convert: impl FnOnce(M) -> N) -> CostModel<N> {
        CostModel {
            costs: self.costs,
            model: convert(self.model),
        }
    }

    fn validate(&self) -> Result<(), String> {
        self.costs
            .check(self.model.schema())
            .map_err(|error| error.to_string())
    }
}

impl<M: Model> Model for CostModel<M> {
    fn schema(&self) -> &Schema {
        self.model.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.costs.decide(self.model.forecast(x)?)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        self.costs.decide(self.model.forecast_for(data)?)
    }

    fn summary(&self) -> Summary {
        let mut summary = self.model.summary();
        summary.notes.push(match self.costs.threshold() {
            Some(cut) => format!(
                "Given the costs, it predicts `{}` where its probability is above {}.",
                self.schema().classes()[1],
                format_number(cut)
            ),
            None => "It predicts the class of least expected cost.".to_owned(),
        });
        // A leaf's commonest class is no longer what the model predicts there.
        if !summary.rules.is_empty() {
            summary
                .notes
                .push("The rules give each node's commonest class.".to_owned());
        }
        summary
    }

    fn decide(&self, probabilities: Matrix) -> Result<Forecast, Error> {
        self.costs
            .decide(Forecast::from_probabilities(probabilities)?)
    }

    fn prediction_intervals(&self, x: MatRef<'_, f64>, level: f64) -> Result<Vec<Interval>, Error> {
        self.model.prediction_intervals(x, level)
    }

    fn likelihood(&self) -> Result<Option<Likelihood>, Error> {
        self.model.likelihood()
    }

    fn accepts_missing(&self) -> bool {
        self.model.accepts_missing()
    }

    fn importances(&self, training: &Dataset<'_>) -> Result<Vec<(String, f64)>, Error> {
        self.model.importances(training)
    }
}
