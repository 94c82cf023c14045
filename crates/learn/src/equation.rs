//! What every linear model holds: a linear function of named columns, in the original units.

use std::sync::Arc;

use core_linalg::{LinearPredictor, Marginals, Problem, StdErrors, expect_length};
use serde::{Deserialize, Serialize};

use crate::{Coefficient, Error, Forecast, INTERCEPT, MatRef, Schema, WaldTest, list_names};

/// A fitted intercept and slopes. Every linear regression dereferences to one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Equation {
    facts: Arc<ColumnFacts>,
    predictor: LinearPredictor,
    intercept: Option<f64>,
}

core_linalg::checked_deserialize!(Equation {
    facts,
    predictor,
    intercept
});

/// What the training rows showed about the columns. The models on a path share it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnFacts {
    schema: Arc<Schema>,
    sds: Vec<f64>,
    /// Those that could explain nothing.
    constant: Vec<String>,
    /// Each column that repeats an earlier one, with that one.
    duplicates: Vec<(String, String)>,
}

impl ColumnFacts {
    /// The spreads and constant columns of a fit with or without an intercept.
    pub fn new(schema: &Arc<Schema>, marginals: &Marginals, intercept: bool) -> Self {
        let names = schema.columns().iter().enumerate();
        Self {
            schema: Arc::clone(schema),
            sds: (0..schema.width()).map(|j| marginals.sd(j)).collect(),
            constant: names
                .filter(|&(j, _)| marginals.norm(j, intercept) == 0.0)
                .map(|(_, name)| name.clone())
                .collect(),
            duplicates: Vec::new(),
        }
    }

    /// The same, with the duplicate columns of a penalised problem.
    pub fn of_problem(schema: &Arc<Schema>, problem: &Problem, intercept: bool) -> Self {
        let name = |j: usize| schema.columns()[j].clone();
        let duplicates = problem
            .duplicates()
            .into_iter()
            .map(|(copy, first)| (name(copy), name(first)))
            .collect();
        Self {
            duplicates,
            ..Self::new(schema, problem.marginals(), intercept)
        }
    }

    /// Sentences on the constant and duplicate columns.
    pub fn notes(&self) -> Vec<String> {
        let constant =
            list_names(&self.constant).map(|names| format!("Constant, and so left out: {names}."));
        let pairs: Vec<String> = self
            .duplicates
            .iter()
            .map(|(copy, first)| format!("{copy}` = `{first}"))
            .collect();
        let duplicates = list_names(&pairs).map(|pairs| {
            format!("The same up to shift and scale, so only their joint effect means anything: {pairs}.")
        });
        constant.into_iter().chain(duplicates).collect()
    }
}

impl Equation {
    /// The equation with this function and, if it was fitted with one, its intercept.
    ///
    /// # Errors
    /// [`Error::Magnitude`] if a coefficient overflowed.
    pub fn new(
        facts: Arc<ColumnFacts>,
        predictor: LinearPredictor,
        intercept: Option<f64>,
    ) -> Result<Self, Error> {
        if predictor.is_finite() {
            return Ok(Self {
                facts,
                predictor,
                intercept,
            });
        }
        let culprit = predictor
            .slopes()
            .iter()
            .position(|slope| !slope.is_finite())
            .unwrap_or(predictor.predictors());
        Err(facts
            .schema
            .explain(core_linalg::Failure::Magnitude { column: culprit }))
    }

    /// The intercept; 0 in a model fitted without one.
    pub fn intercept(&self) -> f64 {
        self.intercept.unwrap_or(0.0)
    }

    /// A slope for each column, in the original units; 0 for a column that was left out.
    pub fn slopes(&self) -> Vec<f64> {
        self.predictor.slopes()
    }

    /// Each slope times its column's training standard deviation.
    pub fn standardized_slopes(&self) -> Vec<f64> {
        self.slopes()
            .iter()
            .zip(&self.facts.sds)
            .map(|(slope, sd)| slope * sd)
            .collect()
    }

    /// The columns whose slope is not zero, ascending.
    pub fn support(&self) -> &[usize] {
        self.predictor.support()
    }

    /// The prediction for one row, without allocating.
    ///
    /// # Errors
    /// As [`Model::forecast`](crate::Model::forecast).
    pub fn predict_row(&self, row: &[f64]) -> Result<f64, Error> {
        let is_sound =
            row.len() == self.schema().width() && core_linalg::first_non_finite(row).is_none();
        match is_sound.then(|| self.predictor.predict_row(row)) {
            Some(prediction) if prediction.is_finite() => Ok(prediction),
            _ => Ok(self
                .evaluate(MatRef::from_row_major_slice(row, 1, row.len()))?
                .values[0]),
        }
    }

    /// The function itself, which checks nothing.
    pub fn predictor(&self) -> &LinearPredictor {
        &self.predictor
    }

    /// The columns that it takes.
    pub fn schema(&self) -> &Schema {
        &self.facts.schema
    }

    /// Whether it was fitted with an intercept.
    pub fn has_intercept(&self) -> bool {
        self.intercept.is_some()
    }

    /// A sentence on the columns that are not constant and yet not among the ascending `estimated` ones.
    pub fn aliasing_note(&self, estimated: &[usize]) -> Option<String> {
        let names = self.schema().columns().iter().enumerate();
        let is_aliased = |(j, name): &(usize, &String)| {
            estimated.binary_search(j).is_err() && !self.facts.constant.contains(name)
        };
        let aliased: Vec<&String> = names.filter(is_aliased).map(|(_, name)| name).collect();
        list_names(&aliased).map(|names| {
            format!("Aliased, as combinations of earlier columns, and so left out: {names}.")
        })
    }

    /// The `errors` of the `estimated` columns, laid out as the rows of [`Equation::coefficients`].
    pub fn by_coefficient(&self, estimated: &[usize], errors: &StdErrors) -> Vec<Option<f64>> {
        let mut slopes = vec![None; self.schema().width()];
        estimated
            .iter()
            .zip(&errors.slopes)
            .for_each(|(&j, error)| slopes[j] = Some(*error));
        self.has_intercept()
            .then_some(Some(errors.intercept))
            .into_iter()
            .chain(slopes)
            .collect()
    }

    /// The coefficients with a test each. Only the ascending `estimated` columns have an estimate.
    ///
    /// `std_errors` follows the rows of [`Equation::coefficients`].
    pub fn tested_coefficients(
        &self,
        estimated: &[usize],
        std_errors: &[Option<f64>],
        test: Option<WaldTest>,
    ) -> Vec<Coefficient> {
        let mut rows = self.coefficients();
        for (position, row) in rows.iter_mut().enumerate() {
            if position
                .checked_sub(usize::from(self.has_intercept()))
                .is_some_and(|j| estimated.binary_search(&j).is_err())
            {
                (row.estimate, row.standardized) = (None, None);
            }
            let inference = test
                .and_then(|test| Some(test.infer(row.estimate?, (*std_errors.get(position)?)?)));
            row.inference = Some(inference.unwrap_or_default());
        }
        rows
    }

    /// Its value at each row.
    ///
    /// # Errors
    /// As [`Model::forecast`](crate::Model::forecast).
    pub fn evaluate(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.schema().check(x)?;
        Forecast::from_values(self.predictor.predict(x))
    }

    /// The intercept's row, if there is one, then a row for each column.
    pub fn coefficients(&self) -> Vec<Coefficient> {
        let row = |term: &str, estimate, standardized| Coefficient {
            term: term.to_owned(),
            estimate: Some(estimate),
            standardized,
            ..Coefficient::default()
        };
        let slopes = self
            .schema()
            .columns()
            .iter()
            .zip(self.slopes())
            .zip(self.standardized_slopes());
        let intercept = self
            .intercept
            .map(|intercept| row(INTERCEPT, intercept, None));
        intercept
            .into_iter()
            .chain(slopes.map(|((name, slope), standardized)| row(name, slope, Some(standardized))))
            .collect()
    }

    /// Sentences on the constant and duplicate columns.
    pub fn notes(&self) -> Vec<String> {
        self.facts.notes()
    }

    fn validate(&self) -> Result<(), String> {
        expect_length(
            "standard deviations",
            self.facts.sds.len(),
            self.schema().width(),
        )?;
        expect_length(
            "columns in the equation",
            self.predictor.predictors(),
            self.schema().width(),
        )
    }
}
