//! Two models for a panel whose period, such as the year, is a predictor.
//!
//! A new row from the last training period or later needs a forecast. One from an earlier period lies among known rows, and
//! a far more flexible model suits it. Invariant: a row from the last period on gets just the forecasting model's answer.

use risk::{
    AnyLearner, AnyModel, Dataset, Error, Forecast, Learner, MatRef, Matrix, Model, Schema,
    Summary, Tunable, format_number,
};
use serde::Serialize;

/// A learner for the rows to come, and another for those of past periods.
#[derive(Clone, Debug)]
pub struct Backfill {
    /// The name of the numeric term that counts the periods.
    pub period: String,
    /// It is fitted to all the rows, as if they had no dates.
    pub earlier: AnyLearner,
    /// It is fitted to all the rows too.
    pub later: AnyLearner,
}

/// The two models, and the period from which the later one answers.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BackfillModel {
    term: usize,
    last: f64,
    earlier: AnyModel,
    later: AnyModel,
}

core_linalg::checked_deserialize!(BackfillModel {
    term,
    last,
    earlier,
    later
});
risk::model_kind!("backfill", BackfillModel);

impl Learner for Backfill {
    type Model = BackfillModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<BackfillModel, Error> {
        let term = data.schema().term(&self.period)?;
        if !is_one_number(data.schema(), term) {
            return Err(Error::parameter(
                "the period",
                &self.period,
                "a column of numbers",
            ));
        }
        let periods = data.head_of_terms(&[term], usize::MAX)?;
        Ok(BackfillModel {
            term,
            last: (0..data.nrows())
                .filter(|&row| data.weight(row) > 0.0)
                .map(|row| periods[(row, 0)])
                .fold(f64::MIN, f64::max),
            earlier: self.earlier.fit(&data.clone().undated())?,
            later: self.later.fit(data)?,
        })
    }
}

impl Tunable for Backfill {}

pub(crate) fn is_one_number(schema: &Schema, term: usize) -> bool {
    schema
        .terms()
        .get(term)
        .is_some_and(|term| term.levels().is_none())
        && schema.columns_of(term).len() == 1
}

impl BackfillModel {
    /// The forecast of rows of these `periods`, given how to get a model's forecast of them all.
    fn by_period(
        &self,
        periods: &[f64],
        forecast: impl Fn(&AnyModel) -> Result<Forecast, Error>,
    ) -> Result<Forecast, Error> {
        let classes = self.schema().classes().len();
        let mut outputs = forecast(&self.later)?.into_outputs(classes);
        if periods.iter().any(|&period| period < self.last) {
            let filled = forecast(&self.earlier)?.into_outputs(classes);
            let either = |row: usize, output: usize| {
                if periods[row] < self.last {
                    filled[(row, output)]
                } else {
                    outputs[(row, output)]
                }
            };
            outputs = Matrix::from_fn(periods.len(), outputs.ncols(), either);
        }
        Forecast::from_outputs(outputs, classes)
    }

    fn validate(&self) -> Result<(), String> {
        let [earlier, later] = [&self.earlier, &self.later].map(Model::schema);
        if is_one_number(later, self.term)
            && earlier.terms() == later.terms()
            && earlier.classes() == later.classes()
        {
            Ok(())
        } else {
            Err("the two models do not share their columns, or lack the period".to_owned())
        }
    }
}

impl Model for BackfillModel {
    fn schema(&self) -> &Schema {
        self.later.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        Error::check_shape("columns", self.schema().width(), x.ncols())?;
        let periods: Vec<f64> = x
            .col(self.schema().columns_of(self.term).start)
            .iter()
            .copied()
            .collect();
        self.by_period(&periods, |model| model.forecast(x))
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        let term = data.schema().term(&self.schema().terms()[self.term].name)?;
        self.by_period(data.head_of_terms(&[term], usize::MAX)?.values(), |model| {
            model.forecast_for(data)
        })
    }

    fn accepts_missing(&self) -> bool {
        self.earlier.accepts_missing() && self.later.accepts_missing()
    }

    fn summary(&self) -> Summary {
        let mut summary = self.later.summary();
        summary.notes.push(format!(
            "A row whose `{}` is before {} is filled in by another model: {}.",
            self.schema().terms()[self.term].name,
            format_number(self.last),
            self.earlier.summary().title
        ));
        summary
    }
}
