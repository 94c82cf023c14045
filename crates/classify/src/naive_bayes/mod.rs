//! Naive Bayes: log P(class | x) = log π + Σⱼ log fⱼ(xⱼ | class), up to a constant.
//!
//! Cost: O(nk). Invariant: everything is summed in logarithms, and a variance's floor is relative to its own column.

mod smoothed;

use std::ops::Range;
use std::sync::Arc;

use core_linalg::{Marginals, MatRef, Sample, expect_length};
use rayon::prelude::*;
use risk::{Dataset, Error, Forecast, Learner, Model, Schema, Summary, Tunable};
use serde::{Deserialize, Serialize};

use crate::checks::positive;
use crate::classes::{check_present, from_log_scores, log_priors, present, used_rows};
use crate::tree::nodes::{Feature, level};
use smoothed::Smoothed;

/// The least variance within a class, as a share of the column's.
const VARIANCE_FLOOR: f64 = 1e-9;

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
        Self { density: Density::Gaussian, exceptions: Vec::new(), smoothing: 1.0, priors: None }
    }
}

impl NaiveBayes {
    /// The density of the numeric columns.
    pub fn density(self, density: Density) -> Self {
        Self { density, ..self }
    }

    /// Another density for these numeric terms.
    pub fn density_of(mut self, terms: impl IntoIterator<Item = impl Into<String>>, density: Density) -> Self {
        self.exceptions.extend(terms.into_iter().map(|term| (term.into(), density)));
        self
    }

    /// What is added to the count of each level or multinomial column; 1 by default.
    pub fn smoothing(self, smoothing: f64) -> Self {
        Self { smoothing, ..self }
    }

    /// A prior for each class, in place of their shares of the rows.
    pub fn priors(self, priors: impl IntoIterator<Item = f64>) -> Self {
        Self { priors: Some(priors.into_iter().collect()), ..self }
    }

    /// The factors of one class, which has these rows.
    fn factors(
        &self,
        data: &Dataset<'_>,
        rows: &[usize],
        densities: &[Density],
        overall: &Marginals,
    ) -> Result<Vec<Factor>, Error> {
        let (x, own) = (
            data.try_x()?,
            Marginals::of(data.unlabelled_sample()?.with_rows(rows))
                .map_err(|failure| data.schema().explain(failure))?,
        );
        let log_shares = |counts: Vec<f64>| {
            let total = counts.iter().sum::<f64>() + self.smoothing * counts.len() as f64;
            counts.into_iter().map(|count| (count + self.smoothing).ln() - total.ln()).collect::<Vec<f64>>()
        };
        let (mut factors, mut counted) = (Vec::new(), Vec::new());
        for feature in Feature::all(data.schema()) {
            let column = match feature {
                Feature::Number(column) => column,
                Feature::Levels(columns) => {
                    let mut counts = vec![0.0; columns.len() + 1];
                    rows.iter().for_each(|&row| counts[level(x, row, &columns) as usize] += data.weight(row));
                    factors.push(Factor::Levels { columns, log_shares: log_shares(counts) });
                    continue;
                }
            };
            // A spike would let one column overrule all the others, so a class without spread gets one row's worth of the column's.
            let sd = match own.sd(column) {
                0.0 => overall.sd(column) / (own.weight() + 1.0).sqrt(),
                sd => sd.max(VARIANCE_FLOOR.sqrt() * overall.sd(column)),
            };
            match densities[column] {
                Density::Multinomial => counted.push(column),
                _ if overall.sd(column) == 0.0 => {}
                Density::Gaussian => factors.push(Factor::Normal { column, mean: own.mean(column), sd }),
                Density::Kernel => {
                    let density =
                        Smoothed::new(rows.iter().map(|&row| (x[(row, column)], data.weight(row))).collect(), sd);
                    factors.push(Factor::Smoothed { column, density });
                }
            }
        }
        let shares = log_shares(counted.iter().map(|&column| own.mean(column) * own.weight()).collect());
        factors.extend(counted.into_iter().zip(shares).map(|(column, log_share)| Factor::Count { column, log_share }));
        Ok(factors)
    }
}

impl Learner for NaiveBayes {
    type Model = NaiveBayesModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<NaiveBayesModel, Error> {
        data.classification_sample()?;
        positive("smoothing", self.smoothing)?;
        let (schema, y, mut densities) = (data.schema(), data.y()?, vec![self.density; data.ncols()]);
        for (term, density) in &self.exceptions {
            densities[schema.columns_of(schema.term(term)?)].fill(*density);
        }
        check_counts(schema, data.try_x()?, (0..data.ncols()).filter(|&j| densities[j] == Density::Multinomial))?;
        let overall = Marginals::of(data.unlabelled_sample()?).map_err(|failure| schema.explain(failure))?;
        let (classes, mut rows) = (present(data)?, vec![Vec::new(); schema.classes().len()]);
        used_rows(data).into_iter().for_each(|row| rows[y[row] as usize].push(row));
        let factors: Vec<_> =
            classes.par_iter().map(|&class| self.factors(data, &rows[class], &densities, &overall)).collect();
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

fn check_counts(schema: &Schema, x: MatRef<'_, f64>, mut columns: impl Iterator<Item = usize>) -> Result<(), Error> {
    let Some((row, j)) = columns.find_map(|j| Some((x.col(j).iter().position(|&value| value < 0.0)?, j))) else {
        return Ok(());
    };
    let requirement = "a multinomial count cannot be negative; use another density";
    Err(Error::InvalidValue { row, column: schema.columns()[j].clone(), value: x[(row, j)], requirement })
}

/// One feature's density within one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Factor {
    Normal { column: usize, mean: f64, sd: f64 },
    Smoothed { column: usize, density: Smoothed },
    Count { column: usize, log_share: f64 },
    Levels { columns: Range<usize>, log_shares: Vec<f64> },
}

impl Factor {
    fn add_log_density(&self, x: MatRef<'_, f64>, scores: &mut [f64]) {
        let scores = scores.iter_mut().enumerate();
        match self {
            &Self::Normal { column, mean, sd } => {
                let log_sd = sd.ln();
                scores.for_each(|(row, score)| *score -= ((x[(row, column)] - mean) / sd).powi(2) / 2.0 + log_sd);
            }
            Self::Smoothed { column, density } => {
                scores.for_each(|(row, score)| *score += density.log_density(x[(row, *column)]))
            }
            Self::Count { column, log_share } => {
                scores.for_each(|(row, score)| *score += log_share * x[(row, *column)])
            }
            Self::Levels { columns, log_shares } => {
                scores.for_each(|(row, score)| *score += log_shares[level(x, row, columns) as usize])
            }
        }
    }

    fn is_within(&self, width: usize) -> bool {
        match self {
            Self::Normal { column, .. } | Self::Smoothed { column, .. } | Self::Count { column, .. } => *column < width,
            Self::Levels { columns, log_shares } => columns.end <= width && log_shares.len() == columns.len() + 1,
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

core_linalg::checked_deserialize!(NaiveBayesModel { schema, density, classes, log_priors, factors });
risk::model_kind!("naive_bayes", NaiveBayesModel);

impl NaiveBayesModel {
    fn validate(&self) -> Result<(), String> {
        check_present(&self.schema, &self.classes)?;
        expect_length("priors", self.log_priors.len(), self.classes.len())?;
        expect_length("class densities", self.factors.len(), self.classes.len())?;
        let are_within = self.factors.iter().flatten().all(|factor| factor.is_within(self.schema.width()));
        if are_within { Ok(()) } else { Err("a density's column does not exist".to_owned()) }
    }
}

impl Model for NaiveBayesModel {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.schema.check(x)?;
        let counted = |factor: &Factor| if let Factor::Count { column, .. } = factor { Some(*column) } else { None };
        check_counts(&self.schema, x, self.factors[0].iter().filter_map(counted))?;
        let of_class = |(factors, &log_prior): (&Vec<Factor>, &f64)| {
            let blocks = Sample::new(x, None, None).map_chunks(1024, |_, rows| {
                let mut scores = vec![log_prior; rows.len()];
                factors
                    .iter()
                    .for_each(|factor| factor.add_log_density(x.subrows(rows.start, rows.len()), &mut scores));
                scores
            });
            blocks.concat()
        };
        from_log_scores(
            &self.schema,
            &self.classes,
            &self.factors.iter().zip(&self.log_priors).map(of_class).collect::<Vec<_>>(),
        )
    }

    fn summary(&self) -> Summary {
        let kind = match self.density {
            Density::Gaussian => "Gaussian",
            Density::Kernel => "Kernel-density",
            Density::Multinomial => "Multinomial",
        };
        Summary { title: format!("{kind} naive Bayes"), ..Summary::default() }
    }
}
