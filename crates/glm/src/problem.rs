//! The rows of a generalised linear model, checked, with classes that do not occur set aside.

use std::borrow::Cow;
use std::ops::Range;

use core_linalg::{MatRef, Rows, Sample};
use risk::parts::Parts;
use risk::{Dataset, Error, Likelihood, Schema};

use crate::Family;
use crate::family::Response;

#[derive(Clone)]
pub(crate) struct Problem<'a> {
    pub family: Family,
    pub intercept: bool,
    pub schema: &'a Schema,
    pub x: Rows<'a>,
    /// Counts, or positions among `classes`.
    pub y: Cow<'a, [f64]>,
    pub weights: Option<&'a [f64]>,
    /// The schema's classes that occur; empty for counts.
    pub classes: Vec<usize>,
    /// If these rows are made up, the real ones. They have the same moments, class by class.
    pub real: Option<Real<'a>>,
}

/// Rows that stay in their partitions.
#[derive(Clone)]
pub(crate) struct Real<'a> {
    pub parts: &'a Parts,
    /// For counts, their [`Problem::null_sums`].
    pub null_sums: [f64; 2],
}

impl<'a> Problem<'a> {
    pub fn new(data: &'a Dataset<'_>, family: Family, intercept: bool) -> Result<Self, Error> {
        if family == Family::Poisson {
            check_counts(data)?;
        }
        Self::of_any_response(data, family, intercept)
    }

    /// As [`Problem::new`], for made-up rows, whose counts may be negative.
    pub fn of_any_response(
        data: &'a Dataset<'_>,
        family: Family,
        intercept: bool,
    ) -> Result<Self, Error> {
        let schema = &**data.schema();
        let mut y = Cow::Borrowed(data.y()?);
        let mut classes = Vec::new();
        if family == Family::Poisson {
            data.regression_rows()?;
            if data.response_mean()? == 0.0 {
                return Err(Error::Lacks {
                    what: "count above zero",
                    remedy: "a Poisson model needs at least one",
                });
            }
        } else {
            data.classification_rows()?;
            let totals = data.class_weights()?;
            classes.extend((0..totals.len()).filter(|&class| totals[class] > 0.0));
            if classes.len() < totals.len() {
                y = y
                    .iter()
                    .map(|&class| classes.binary_search(&(class as usize)).unwrap_or(0) as f64)
                    .collect();
            }
            if family == Family::Probit && totals.len() > 2 {
                return Err(Error::Unsupported {
                    what: "form for more than two classes",
                    remedy: "fit logistic regression",
                });
            }
        }
        Ok(Self {
            family,
            intercept,
            schema,
            x: data.unlabelled_rows()?,
            y,
            weights: data.weights(),
            classes,
            real: None,
        })
    }

    /// The same rows with other predictors. Their names are then not the schema's.
    pub fn with_predictors<'b>(&'b self, x: MatRef<'b, f64>) -> Problem<'b> {
        let Self {
            family,
            intercept,
            schema,
            weights,
            ..
        } = *self;
        let x = Sample::new(x, None, None).into();
        Problem {
            family,
            intercept,
            schema,
            x,
            y: Cow::Borrowed(&self.y),
            weights,
            classes: self.classes.clone(),
            real: None,
        }
    }

    pub fn sample(&self) -> Rows<'_> {
        self.x.with_outcomes(Some(&self.y), self.weights)
    }

    pub fn weights_of(&self, rows: Range<usize>) -> Cow<'_, [f64]> {
        match self.weights {
            Some(weights) => weights[rows].into(),
            None => vec![1.0; rows.len()].into(),
        }
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// How these rows respond to one equation's η.
    pub fn respond(&self, rows: Range<usize>, eta: &[f64]) -> Response {
        self.family
            .respond(&self.y[rows.clone()], eta, &self.weights_of(rows))
    }

    /// The rows of positive weight.
    pub fn rows(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.y.len()).filter(|&row| self.weight(row) > 0.0)
    }

    pub fn is_multinomial(&self) -> bool {
        self.classes.len() > 2
    }

    pub fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        self.rows()
            .map(|row| self.weight(row) * term(self.y[row]))
            .sum()
    }

    /// The η to start from: 0 for classes, and the log of the mean count.
    pub fn starting_level(&self) -> f64 {
        if self.family == Family::Poisson && self.intercept {
            (self.sum(|y| y) / self.sum(|_| 1.0)).ln()
        } else {
            0.0
        }
    }

    /// For counts, the deviance where η is `level`, and the log-likelihood of an exact fit.
    pub fn null_sums(&self, level: f64) -> [f64; 2] {
        let saturated = |y: f64| {
            if y > 0.0 {
                y * y.ln() - y - libm::lgamma(y + 1.0)
            } else {
                0.0
            }
        };
        [
            self.sum(|y| self.family.at(y, level).deviance),
            self.sum(saturated),
        ]
    }

    /// The likelihood of the intercepts alone, or of η = 0 without them.
    pub fn null_likelihood(&self, observations: f64) -> Likelihood {
        let (deviance, saturated) = if self.family == Family::Poisson {
            let of_rows = || self.null_sums(self.starting_level());
            self.real
                .as_ref()
                .map_or_else(of_rows, |real| real.null_sums)
                .into()
        } else {
            let mut totals = vec![0.0; self.classes.len()];
            self.rows()
                .for_each(|row| totals[self.y[row] as usize] += self.weight(row));
            let share = |total: f64| {
                if self.intercept {
                    total / totals.iter().sum::<f64>()
                } else {
                    1.0 / totals.len() as f64
                }
            };
            (
                totals
                    .iter()
                    .map(|&total| -2.0 * total * share(total).ln())
                    .sum(),
                0.0,
            )
        };
        let rank = usize::from(self.intercept) * self.equations();
        Likelihood {
            log_likelihood: saturated - deviance / 2.0,
            deviance,
            rank,
            estimates_variance: false,
            inflation: 1.0,
            observations,
        }
    }

    /// The number of equations in a maximum-likelihood fit.
    pub fn equations(&self) -> usize {
        self.classes.len().max(2) - 1
    }
}

pub(crate) fn check_counts(data: &Dataset<'_>) -> Result<(), Error> {
    let y = data.y()?;
    match y.iter().position(|&count| count < 0.0) {
        Some(row) => Err(Error::InvalidValue {
            row,
            column: data.schema().response().to_owned(),
            value: y[row],
            requirement: "a count cannot be negative; mend that row, or fit least squares",
        }),
        None => Ok(()),
    }
}
