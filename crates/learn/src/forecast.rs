//! What a model says about some rows: numbers or classes, probabilities, and intervals.

use core_linalg::{MatRef, Matrix, first_non_finite};

use crate::{Dataset, Error, Schema};

/// What a model says about some rows.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Forecast {
    /// For each row, the predicted number or the index of the predicted class.
    pub values: Vec<f64>,
    /// A row for each row and a column for each of the schema's classes, from a model that has probabilities.
    pub probabilities: Option<Matrix>,
}

impl Forecast {
    /// Predictions without probabilities.
    ///
    /// # Errors
    /// [`Error::Overflow`] if one is not finite.
    pub fn from_values(values: Vec<f64>) -> Result<Self, Error> {
        match first_non_finite(&values) {
            Some(row) => Err(Error::Overflow {
                what: "the prediction".to_owned(),
                row,
            }),
            None => Ok(Self {
                values,
                probabilities: None,
            }),
        }
    }

    /// The class with the highest score in each row, the first on a tie.
    ///
    /// # Errors
    /// [`Error::Overflow`] if a score is not finite.
    pub fn from_class_scores(scores: &Matrix) -> Result<Self, Error> {
        if let Some(cell) = first_non_finite(scores.values()) {
            return Err(Error::Overflow {
                what: "the prediction".to_owned(),
                row: cell % scores.nrows(),
            });
        }
        let mut values = vec![0.0; scores.nrows()];
        let mut highest = vec![f64::NEG_INFINITY; scores.nrows()];
        for class in 0..scores.ncols() {
            for ((value, highest), &score) in values
                .iter_mut()
                .zip(&mut highest)
                .zip(scores.column(class))
            {
                // Arithmetic, since a branch here could not be predicted.
                *value += f64::from(score > *highest) * (class as f64 - *value);
                *highest = highest.max(score);
            }
        }
        Ok(Self {
            values,
            probabilities: None,
        })
    }

    /// Class probabilities, predicting the most probable class.
    ///
    /// # Errors
    /// As [`Forecast::from_class_scores`].
    pub fn from_probabilities(probabilities: Matrix) -> Result<Self, Error> {
        Ok(Self {
            values: Self::from_class_scores(&probabilities)?.values,
            probabilities: Some(probabilities),
        })
    }

    /// A class's probability for one row. A model without probabilities counts as certain.
    pub fn probability(&self, row: usize, class: usize) -> f64 {
        self.probabilities
            .as_ref()
            .map_or(f64::from(self.values[row] as usize == class), |all| {
                all[(row, class)]
            })
    }

    /// The same forecast with [`Forecast::probability`] of each of this many classes, if there are any.
    pub fn with_probabilities(self, classes: usize) -> Self {
        let probabilities = (classes > 0).then(|| {
            Matrix::from_fn(self.values.len(), classes, |row, class| {
                self.probability(row, class)
            })
        });
        Self {
            probabilities,
            ..self
        }
    }

    /// The forecast of all the rows of `data`, from `forecast` of each batch of their [codes](Dataset::codes). This is
    /// [`Model::forecast_for`](crate::Model::forecast_for) for a model of this `schema` that takes codes.
    ///
    /// # Errors
    /// Those of `forecast`; [`Error::Shape`] or [`Error::Unreadable`].
    pub fn by_codes(
        schema: &Schema,
        data: &Dataset<'_>,
        forecast: impl Fn(MatRef<'_, f64>) -> Result<Self, Error>,
    ) -> Result<Self, Error> {
        Error::check_shape("columns", schema.width(), data.ncols())?;
        let terms = 0..schema.terms().len();
        let is_alike = |term: usize| {
            schema.terms()[term].levels().map(<[_]>::len)
                == data.schema().terms()[term].levels().map(<[_]>::len)
        };
        let mut parts = Vec::new();
        let mut add = |codes: MatRef<'_, f64>| forecast(codes).map(|part| parts.push(part));
        if terms.len() == data.schema().terms().len() && terms.clone().all(is_alike) {
            data.for_each_coded_batch(|codes, _| add(codes))?;
        } else {
            // The same indicators, declared as other terms.
            data.for_each_batch(|x, _| add(schema.codes(x).as_ref()))?;
        }
        Ok(Self::concat_owned(parts))
    }

    /// As [`Forecast::concat`], without a copy of a lone part.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let of_rows = |all: &Matrix| all.select(rows, &(0..all.ncols()).collect::<Vec<_>>());
        Self {
            values: rows.iter().map(|&row| self.values[row]).collect(),
            probabilities: self.probabilities.as_ref().map(of_rows),
        }
    }

    pub(crate) fn concat_owned(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            parts.remove(0)
        } else {
            Self::concat(&parts)
        }
    }

    /// The forecast of a fold that could not be fitted because its training rows hold one class of
    /// several: that class, for certain. Any other error is passed on.
    pub fn of_lone_class(data: &Dataset<'_>, rows: usize, error: Error) -> Result<Self, Error> {
        let Error::OneClass { class, .. } = error.cause() else {
            return Err(error);
        };
        data.classification_rows()?;
        let classes = data.schema().classes();
        Self::from_probabilities(Matrix::from_fn(rows, classes.len(), |_, index| {
            f64::from(classes[index] == *class)
        }))
    }

    /// Its numbers as one column or, given some classes, each one's [probability](Forecast::probability).
    pub fn into_outputs(self, classes: usize) -> Matrix {
        match self.probabilities {
            Some(probabilities) => probabilities,
            None if classes == 0 => Matrix::from_values(self.values.len(), 1, self.values),
            None => Matrix::from_fn(self.values.len(), classes, |row, class| {
                self.probability(row, class)
            }),
        }
    }

    /// The forecast that has these [outputs](Forecast::into_outputs).
    ///
    /// # Errors
    /// [`Error::Overflow`].
    pub fn from_outputs(outputs: Matrix, classes: usize) -> Result<Self, Error> {
        match classes {
            0 => Self::from_values(outputs.values().to_vec()),
            _ => Self::from_probabilities(outputs),
        }
    }

    /// That of some consecutive rows.
    ///
    /// # Panics
    /// If they do not exist.
    pub fn of_rows(&self, rows: std::ops::Range<usize>) -> Self {
        Self {
            probabilities: self
                .probabilities
                .as_ref()
                .map(|all| Matrix::from_view(all.as_ref().subrows(rows.start, rows.len()))),
            values: self.values[rows].to_vec(),
        }
    }

    /// The forecasts one after another.
    pub fn concat(parts: &[Self]) -> Self {
        let values: Vec<f64> = parts
            .iter()
            .flat_map(|part| part.values.iter().copied())
            .collect();
        let tables: Option<Vec<&Matrix>> = parts
            .iter()
            .map(|part| part.probabilities.as_ref())
            .collect();
        let probabilities = tables.filter(|tables| !tables.is_empty()).map(|tables| {
            Matrix::fill_columns(values.len(), tables[0].ncols(), |class, column| {
                column
                    .iter_mut()
                    .zip(tables.iter().flat_map(|table| table.column(class)))
                    .for_each(|(out, p)| *out = *p);
            })
        });
        Self {
            values,
            probabilities,
        }
    }
}

/// A prediction, with the range that should hold a new outcome.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The prediction.
    pub prediction: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// Checks the probability that an interval is to have.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`].
    pub fn check_level(level: f64) -> Result<(), Error> {
        if level > 0.0 && level < 1.0 {
            Ok(())
        } else {
            Err(Error::parameter(
                "level",
                level,
                "between 0 and 1, such as 0.95",
            ))
        }
    }

    /// The error of a model of this schema that has no intervals.
    pub fn unsupported(schema: &Schema) -> Error {
        Error::Unsupported {
            what: "prediction intervals",
            remedy: if schema.classes().is_empty() {
                "they come from held-out errors, so fit it again with folds or reserved rows. A model that only ranks rows has none"
            } else {
                "for classes, only logistic and probit regression of two, without a penalty, give them"
            },
        }
    }
}

/// Checks that a forecast has a valid value for each row of `data`.
///
/// # Errors
/// [`Error::Shape`] or [`Error::InvalidValue`].
pub fn check_forecast(forecast: &Forecast, data: &Dataset<'_>) -> Result<(), Error> {
    let classes = data.schema().classes().len();
    Error::check_shape("predictions", data.nrows(), forecast.values.len())?;
    if let Some(probabilities) = &forecast.probabilities {
        Error::check_shape("rows of probabilities", data.nrows(), probabilities.nrows())?;
        Error::check_shape("columns of probabilities", classes, probabilities.ncols())?;
    }
    let is_valid = |value: &f64| {
        if classes == 0 {
            value.is_finite()
        } else {
            (0.0..classes as f64).contains(value)
        }
    };
    match forecast.values.iter().position(|value| !is_valid(value)) {
        Some(row) => Err(Error::InvalidValue {
            row,
            column: "prediction".to_owned(),
            value: forecast.values[row],
            requirement: "it must be a finite number, or the index of a class",
        }),
        None => Ok(()),
    }
}
