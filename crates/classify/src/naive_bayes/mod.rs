//! Naive Bayes: log P(class | x) = log π + Σⱼ log fⱼ(xⱼ | class), up to a constant.
//!
//! Cost: O(nk). Invariant: everything is summed in logarithms, and a variance's floor is relative to its own column.

mod smoothed;

use std::ops::Range;
use std::sync::Arc;

use core_linalg::{Failure, Marginals, MatRef, Sample, expect_length};
use rayon::prelude::*;
use risk::{Dataset, Error, Forecast, Learner, Model, Schema, Summary, Tunable};
use serde::{Deserialize, Serialize};

use crate::checks::positive;
use crate::classes::{check_present, from_log_scores, log_priors, present, used_rows};
use crate::codes::{
    checked_codes, code_of_indicator, indicator_of_code, level_counts, term_of_code,
};
use smoothed::Smoothed;

/// The least variance within a class, as a share of the column's. It keeps the densities finite.
const VARIANCE_FLOOR: f64 = 1e-9;

/// Rows whose scores stay in the fastest cache while every factor is added.
const BLOCK_ROWS: usize = 1024;

/// How a numeric column is distributed within a class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Density {
    /// Normally, with the maximum-likelihood variance.
    #[default]
    Gaussian,
    /// As a Gaussian kernel density estimate, with Silverman's bandwidth.
    Kernel,
    /// As a count, such as a word's, that shares one multinomial with the other such columns.
    Multinomial,
}

/// Columns that are independent within each class. A categorical term gets a probability for each level.
///
/// ```
/// use classify::prelude::*;
///
/// let x = Matrix::from_columns(&[[3.0, 2.0, 0.0, 1.0], [0.0, 1.0, 4.0, 2.0]]);
/// let data = Dataset::classified(&x, &["ham", "ham", "spam", "spam"])?.with_names(["meeting", "prize"])?;
/// let model = NaiveBayes::default().density(Density::Multinomial).fit(&data)?;
/// assert_eq!(model.predict(Matrix::from_columns(&[[0.0], [3.0]]).as_ref())?, [1.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct NaiveBayes {
    density: Density,
    exceptions: Vec<(String, Density)>,
    smoothing: f64,
    priors: Option<Vec<f64>>,
}

impl Default for NaiveBayes {
    fn default() -> Self {
        Self {
            density: Density::Gaussian,
            exceptions: Vec::new(),
            smoothing: 1.0,
            priors: None,
        }
    }
}

impl NaiveBayes {
    /// The density of the numeric columns.
    pub fn density(self, density: Density) -> Self {
        Self { density, ..self }
    }

    /// Another density for these numeric terms.
    pub fn density_of(
        mut self,
        terms: impl IntoIterator<Item = impl Into<String>>,
        density: Density,
    ) -> Self {
        self.exceptions
            .extend(terms.into_iter().map(|term| (term.into(), density)));
        self
    }

    /// What is added to the count of each level or multinomial column; 1 by default.
    pub fn smoothing(self, smoothing: f64) -> Self {
        Self { smoothing, ..self }
    }

    /// A prior for each class, in place of their shares of the rows.
    pub fn priors(self, priors: impl IntoIterator<Item = f64>) -> Self {
        Self {
            priors: Some(priors.into_iter().collect()),
            ..self
        }
    }

    /// The factors of one class, which has these rows.
    fn factors(
        &self,
        data: &Dataset<'_>,
        codes: MatRef<'_, f64>,
        rows: &[usize],
        densities: &[Density],
        overall: &Marginals,
    ) -> Result<Vec<Factor>, Error> {
        let schema = data.schema();
        let within = marginals(
            schema,
            Sample::new(codes, None, data.weights()).with_rows(rows),
        )?;
        let log_shares = |counts: Vec<f64>| {
            let total = counts.iter().sum::<f64>() + self.smoothing * counts.len() as f64;
            counts
                .into_iter()
                .map(|count| (count + self.smoothing).ln() - total.ln())
                .collect::<Vec<f64>>()
        };
        let mut factors = Vec::new();
        let mut counted = Vec::new();
        for (code, levels) in level_counts(schema).into_iter().enumerate() {
            if let Some(levels) = levels {
                let mut counts = vec![0.0; levels.max(1)];
                rows.iter()
                    .for_each(|&row| counts[codes[(row, code)] as usize] += data.weight(row));
                let columns = schema.columns_of(term_of_code(schema, code));
                factors.push(Factor::Levels {
                    columns,
                    log_shares: log_shares(counts),
                });
                continue;
            }
            let column = indicator_of_code(schema, code);
            // A spike would let one column overrule all the others, so a class without spread gets one row's worth of the column's.
            let sd = match within.sd(code) {
                0.0 => overall.sd(code) / (within.weight() + 1.0).sqrt(),
                sd => sd.max(VARIANCE_FLOOR.sqrt() * overall.sd(code)),
            };
            match densities[column] {
                Density::Multinomial => counted.push(code),
                _ if overall.sd(code) == 0.0 => {}
                Density::Gaussian => factors.push(Factor::Normal {
                    column,
                    mean: within.mean(code),
                    sd,
                }),
                Density::Kernel => {
                    let density = Smoothed::new(
                        rows.iter()
                            .map(|&row| (codes[(row, code)], data.weight(row)))
                            .collect(),
                        sd,
                    );
                    factors.push(Factor::Smoothed { column, density });
                }
            }
        }
        let shares = log_shares(
            counted
                .iter()
                .map(|&code| within.mean(code) * within.weight())
                .collect(),
        );
        factors.extend(
            counted
                .into_iter()
                .zip(shares)
                .map(|(code, log_share)| Factor::Count {
                    column: indicator_of_code(schema, code),
                    log_share,
                }),
        );
        Ok(factors)
    }
}

impl Learner for NaiveBayes {
    type Model = NaiveBayesModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<NaiveBayesModel, Error> {
        data.class_weights()?;
        data.check_outcomes()?;
        data.check_no_missing()?;
        positive("smoothing", self.smoothing)?;
        let schema = data.schema();
        let y = data.y()?;
        let mut densities = vec![self.density; data.ncols()];
        for (term, density) in &self.exceptions {
            densities[schema.columns_of(schema.term(term)?)].fill(*density);
        }
        let codes = data.codes()?;
        let codes = codes.view();
        check_counts(
            schema,
            codes,
            (0..data.ncols()).filter(|&j| densities[j] == Density::Multinomial),
        )?;
        let overall = marginals(schema, Sample::new(codes, None, data.weights()))?;
        let classes = present(data)?;
        let mut rows = vec![Vec::new(); schema.classes().len()];
        used_rows(data)
            .into_iter()
            .for_each(|row| rows[y[row] as usize].push(row));
        let factors: Vec<_> = classes
            .par_iter()
            .map(|&class| self.factors(data, codes, &rows[class], &densities, &overall))
            .collect();
        Ok(NaiveBayesModel {
            schema: Arc::clone(schema),
            density: self.density,
            classes,
            log_priors: log_priors(data, self.priors.as_deref())?,
            factors: factors.into_iter().collect::<Result<_, _>>()?,
        })
    }
}

impl Tunable for NaiveBayes {}

/// The mean and spread of each coded column.
fn marginals(schema: &Schema, codes: Sample<'_>) -> Result<Marginals, Error> {
    Marginals::of(codes).map_err(|failure| match failure {
        Failure::Magnitude { column } if column < schema.coded_width() => {
            schema.explain(Failure::Magnitude {
                column: indicator_of_code(schema, column),
            })
        }
        _ => schema.explain(failure),
    })
}

/// Checks that none of these indicator columns holds a negative number.
fn check_counts(
    schema: &Schema,
    codes: MatRef<'_, f64>,
    columns: impl Iterator<Item = usize>,
) -> Result<(), Error> {
    let mut checked = None;
    for column in columns {
        let code = code_of_indicator(schema, column);
        // The indicators of one term share a code, which need not be read for each.
        let Some(code) = code.filter(|&code| checked.replace(code) != Some(code)) else {
            continue;
        };
        if let Some(row) = codes.col(code).iter().position(|&value| value < 0.0) {
            let requirement = "a multinomial count cannot be negative; use another density";
            let column = schema.columns()[column].clone();
            return Err(Error::InvalidValue {
                row,
                column,
                value: codes[(row, code)],
                requirement,
            });
        }
    }
    Ok(())
}

/// One feature's density within one class. Its columns are numbered among the indicators.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Factor {
    Normal {
        column: usize,
        mean: f64,
        sd: f64,
    },
    Smoothed {
        column: usize,
        density: Smoothed,
    },
    Count {
        column: usize,
        log_share: f64,
    },
    Levels {
        columns: Range<usize>,
        log_shares: Vec<f64>,
    },
}

impl Factor {
    fn add_log_density(&self, schema: &Schema, codes: MatRef<'_, f64>, scores: &mut [f64]) {
        let cells = |column: usize| {
            let code = code_of_indicator(schema, column).expect("the column was checked");
            codes.col(code).iter().copied()
        };
        let scores = scores.iter_mut();
        match self {
            &Self::Normal { column, mean, sd } => {
                let log_sd = sd.ln();
                scores
                    .zip(cells(column))
                    .for_each(|(score, x)| *score -= ((x - mean) / sd).powi(2) / 2.0 + log_sd);
            }
            Self::Smoothed { column, density } => {
                scores
                    .zip(cells(*column))
                    .for_each(|(score, x)| *score += density.log_density(x));
            }
            Self::Count { column, log_share } => {
                scores
                    .zip(cells(*column))
                    .for_each(|(score, count)| *score += log_share * count);
            }
            // A term with one level has no indicator, and all its rows have that level.
            Self::Levels {
                columns,
                log_shares,
            } if columns.is_empty() => scores.for_each(|score| *score += log_shares[0]),
            Self::Levels {
                columns,
                log_shares,
            } => {
                scores
                    .zip(cells(columns.start))
                    .for_each(|(score, level)| *score += log_shares[level as usize]);
            }
        }
    }

    fn suits(&self, schema: &Schema) -> bool {
        match self {
            Self::Normal { column, .. }
            | Self::Smoothed { column, .. }
            | Self::Count { column, .. } => *column < schema.width(),
            Self::Levels {
                columns,
                log_shares,
            } => {
                let is_whole_term = code_of_indicator(schema, columns.start).is_some_and(|code| {
                    let term = term_of_code(schema, code);
                    schema.terms()[term].levels().is_some() && schema.columns_of(term) == *columns
                });
                (is_whole_term || columns.is_empty()) && log_shares.len() == columns.len() + 1
            }
        }
    }
}

/// A fitted naive Bayes classifier. Its classes are often right, but correlated columns make its probabilities too sure.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NaiveBayesModel {
    schema: Arc<Schema>,
    density: Density,
    classes: Vec<usize>,
    log_priors: Vec<f64>,
    factors: Vec<Vec<Factor>>,
}

core_linalg::checked_deserialize!(NaiveBayesModel {
    schema,
    density,
    classes,
    log_priors,
    factors
});
risk::model_kind!("naive_bayes", NaiveBayesModel);

impl NaiveBayesModel {
    fn forecast_codes(&self, codes: MatRef<'_, f64>) -> Result<Forecast, Error> {
        let counted = |factor: &Factor| {
            if let Factor::Count { column, .. } = factor {
                Some(*column)
            } else {
                None
            }
        };
        check_counts(
            &self.schema,
            codes,
            self.factors[0].iter().filter_map(counted),
        )?;
        let of_class = |(factors, &log_prior): (&Vec<Factor>, &f64)| {
            let blocks = Sample::new(codes, None, None).map_chunks(BLOCK_ROWS, |_, rows| {
                let block = codes.subrows(rows.start, rows.len());
                let mut scores = vec![log_prior; rows.len()];
                factors
                    .iter()
                    .for_each(|factor| factor.add_log_density(&self.schema, block, &mut scores));
                scores
            });
            blocks.concat()
        };
        let scores: Vec<Vec<f64>> = self
            .factors
            .iter()
            .zip(&self.log_priors)
            .map(of_class)
            .collect();
        from_log_scores(&self.schema, &self.classes, &scores)
    }

    fn validate(&self) -> Result<(), String> {
        check_present(&self.schema, &self.classes)?;
        expect_length("priors", self.log_priors.len(), self.classes.len())?;
        expect_length("class densities", self.factors.len(), self.classes.len())?;
        let are_within = self
            .factors
            .iter()
            .flatten()
            .all(|factor| factor.suits(&self.schema));
        if are_within {
            Ok(())
        } else {
            Err("a density's column does not exist".to_owned())
        }
    }
}

impl Model for NaiveBayesModel {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.forecast_codes(checked_codes(&self.schema, x)?.view())
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        data.check_no_missing()?;
        Forecast::by_codes(&self.schema, data, |codes| self.forecast_codes(codes))
    }

    fn summary(&self) -> Summary {
        let kind = match self.density {
            Density::Gaussian => "Gaussian",
            Density::Kernel => "Kernel-density",
            Density::Multinomial => "Multinomial",
        };
        Summary {
            title: format!("{kind} naive Bayes"),
            ..Summary::default()
        }
    }
}
