//! A fitted generalised linear model: its equations, and how they were estimated.

use std::sync::Arc;

use core_linalg::{Layout, LinearPredictor, Marginals, Sample, StdErrors, expect_length, softmax};
use risk::authoring::{ColumnFacts, t_critical};
use risk::{
    Dataset, Equation, Error, Forecast, Interval, Likelihood, MatRef, Matrix, Model, Schema,
    Summary,
};
use serde::Serialize;

use crate::Family;
use crate::estimate::Estimate;
use crate::inference::{Estimation, LikelihoodFit};
use crate::problem::Problem;
use crate::summary::{Fitted, summarize};

/// A fitted logistic, probit or Poisson regression, with or without a penalty.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GlmModel {
    family: Family,
    /// The classes that the training rows had. Any other gets probability 0.
    classes: Vec<usize>,
    equations: Vec<Equation>,
    estimation: Estimation,
}

core_linalg::checked_deserialize!(GlmModel {
    family,
    classes,
    equations,
    estimation
});
risk::model_kind!("glm", GlmModel);

impl GlmModel {
    pub(crate) fn new(
        problem: &Problem<'_>,
        facts: &Arc<ColumnFacts>,
        predictors: Vec<LinearPredictor>,
        estimation: Estimation,
    ) -> Result<Self, Error> {
        let equation = |predictor: LinearPredictor| {
            let intercept = problem.intercept.then(|| predictor.intercept());
            Equation::new(Arc::clone(facts), predictor, intercept)
        };
        let equations = predictors
            .into_iter()
            .map(equation)
            .collect::<Result<_, _>>()?;
        Ok(Self {
            family: problem.family,
            classes: problem.classes.clone(),
            equations,
            estimation,
        })
    }

    pub(crate) fn from_estimate(
        schema: &Arc<Schema>,
        problem: &Problem<'_>,
        estimate: Estimate,
        inference: LikelihoodFit,
    ) -> Result<Self, Error> {
        let marginals =
            Marginals::of(problem.sample()).map_err(|failure| schema.explain(failure))?;
        let facts = Arc::new(ColumnFacts::new(schema, &marginals, problem.intercept));
        Self::new(
            problem,
            &facts,
            estimate.predictors,
            Estimation::Likelihood(inference),
        )
    }

    /// The family.
    pub fn family(&self) -> Family {
        self.family
    }

    /// The equations for η: one for counts or two classes, and otherwise one for each class after the
    /// first. A penalised multinomial model has no baseline, and so has one for every class.
    pub fn equations(&self) -> &[Equation] {
        &self.equations
    }

    /// For each equation, the standard error of its intercept, if it has one, and of each slope; `None`
    /// for an aliased column. They come from the inverse Fisher information; see [`Glm`](crate::Glm) for the exceptions.
    ///
    /// # Errors
    /// [`Error::Unsupported`] for a penalised model.
    pub fn std_errors(&self) -> Result<Vec<Vec<Option<f64>>>, Error> {
        let Estimation::Likelihood(inference) = &self.estimation else {
            return Err(Error::Unsupported {
                what: "standard errors",
                remedy: "a penalty biases the slopes, so fit without one",
            });
        };
        let by_coefficient = |(std_errors, equation): (&StdErrors, &Equation)| {
            equation.by_coefficient(&inference.columns, std_errors)
        };
        Ok(inference
            .std_errors
            .iter()
            .zip(&self.equations)
            .map(by_coefficient)
            .collect())
    }

    /// The mean count or the probability of the later class, for one row, without allocating.
    ///
    /// # Errors
    /// As [`Model::forecast`]; [`Error::Unsupported`] for more than two classes.
    pub fn mean_of_row(&self, row: &[f64]) -> Result<f64, Error> {
        let [equation] = &self.equations[..] else {
            return Err(Error::Unsupported {
                what: "single mean",
                remedy: "use `forecast` for more than two classes",
            });
        };
        Some(self.family.mean(equation.predict_row(row)?))
            .filter(|mean| mean.is_finite())
            .ok_or_else(|| Error::Overflow {
                what: "the prediction".to_owned(),
                row: 0,
            })
    }

    /// The forecast of rows that are known to fit the schema.
    pub(crate) fn forecast_checked(&self, rows: Sample<'_>) -> Result<Forecast, Error> {
        self.forecast_by(|predictor| predictor.predict_sample(rows))
    }

    /// The same for rows that hold each categorical term as a code.
    pub(crate) fn forecast_codes(
        &self,
        layout: &Layout,
        codes: MatRef<'_, f64>,
    ) -> Result<Forecast, Error> {
        self.forecast_by(|predictor| {
            predictor.predict_codes(layout, Sample::new(codes, None, None))
        })
    }

    /// The forecast of the rows at which `evaluate` gives each equation's η.
    fn forecast_by(
        &self,
        evaluate: impl Fn(&LinearPredictor) -> Vec<f64>,
    ) -> Result<Forecast, Error> {
        let eta =
            |equation: &Equation| Ok(Forecast::from_values(evaluate(equation.predictor()))?.values);
        let etas: Vec<Vec<f64>> = self
            .equations
            .iter()
            .map(eta)
            .collect::<Result<_, Error>>()?;
        if self.family == Family::Poisson {
            return Forecast::from_values(
                etas[0].iter().map(|&eta| self.family.mean(eta)).collect(),
            );
        }
        let mut probabilities = Matrix::zeros(etas[0].len(), self.schema().classes().len());
        let mut chances = vec![0.0; self.classes.len()];
        for row in 0..etas[0].len() {
            if let [eta] = &etas[..] {
                chances.copy_from_slice(&[self.family.mean(-eta[row]), self.family.mean(eta[row])]);
            } else {
                chances[0] = 0.0;
                chances
                    .iter_mut()
                    .rev()
                    .zip(etas.iter().rev())
                    .for_each(|(chance, eta)| *chance = eta[row]);
                softmax(&mut chances);
            }
            self.classes
                .iter()
                .zip(&chances)
                .for_each(|(&class, &probability)| probabilities[(row, class)] = probability);
        }
        Forecast::from_probabilities(probabilities)
    }

    fn validate(&self) -> Result<(), String> {
        let schema = self
            .equations
            .first()
            .ok_or("there is no equation")?
            .schema();
        let classes = self.classes.len();
        let count = self.equations.len();
        let has_right_count = match self.family {
            Family::Poisson => classes == 0 && schema.classes().is_empty() && count == 1,
            Family::Probit => classes == 2 && count == 1,
            Family::Logistic => classes == count + 1 || (classes == count && count > 2),
        };
        let exist = |positions: &[usize], limit: usize| {
            positions.is_sorted_by(|a, b| a < b) && positions.iter().all(|&at| at < limit)
        };
        if !has_right_count
            || !exist(&self.classes, schema.classes().len())
            || self
                .equations
                .iter()
                .any(|equation| equation.schema() != schema)
        {
            return Err("the equations do not match the classes".to_owned());
        }
        let Estimation::Likelihood(LikelihoodFit {
            columns,
            std_errors,
            inverse_information,
            ..
        }) = &self.estimation
        else {
            return Ok(());
        };
        if let Some(inverse) = inverse_information {
            expect_length(
                "columns in the covariance",
                inverse.predictors(),
                schema.width(),
            )?;
        }
        expect_length("sets of standard errors", std_errors.len(), count)?;
        std_errors.iter().try_for_each(|errors| {
            expect_length("standard errors", errors.slopes.len(), columns.len())
        })?;
        if exist(columns, schema.width()) {
            Ok(())
        } else {
            Err("an estimated column does not exist".to_owned())
        }
    }
}

impl Model for GlmModel {
    fn schema(&self) -> &Schema {
        self.equations[0].schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.schema().check(x)?;
        self.forecast_checked(Sample::new(x, None, None))
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        if !data.is_streamed() {
            return self.forecast(data.try_x()?);
        }
        data.check_no_missing()?;
        let layout = risk::authoring::layout(self.schema());
        Forecast::by_codes(self.schema(), data, |codes| {
            self.forecast_codes(&layout, codes)
        })
    }

    /// Wald's interval for η, turned into probabilities. It is widened as the standard errors were, if the rows are dependent.
    fn prediction_intervals(&self, x: MatRef<'_, f64>, level: f64) -> Result<Vec<Interval>, Error> {
        let Estimation::Likelihood(
            fit @ LikelihoodFit {
                inverse_information: Some(inverse),
                ..
            },
        ) = &self.estimation
        else {
            return Err(Interval::unsupported(self.schema()));
        };
        Interval::check_level(level)?;
        let etas = self.equations[0].evaluate(x)?.values;
        let unit = t_critical(level, fit.test_df()) * fit.fit.inflation.sqrt();
        let interval = |(eta, variance): (f64, f64)| Interval {
            prediction: self.family.mean(eta),
            low: self.family.mean(eta - unit * variance.sqrt()),
            high: self.family.mean(eta + unit * variance.sqrt()),
        };
        Ok(etas
            .into_iter()
            .zip(inverse.leverages(Sample::new(x, None, None)))
            .map(interval)
            .collect())
    }

    fn summary(&self) -> Summary {
        summarize(&Fitted {
            family: self.family,
            classes: &self.classes,
            equations: &self.equations,
            estimation: &self.estimation,
            std_errors: self.std_errors().unwrap_or_default(),
        })
    }

    /// After Firth's correction, this is the unpenalised likelihood at the corrected estimate.
    fn likelihood(&self) -> Result<Option<Likelihood>, Error> {
        Ok(match &self.estimation {
            Estimation::Likelihood(inference) => Some(inference.fit),
            Estimation::Penalized { .. } => None,
        })
    }
}
