//! Principal components: the eigenvectors of the training correlation matrix, largest first.
//!
//! Cost: O(nk·m + m³), with m the smaller of n and k. Invariant: the training scores are
//! uncorrelated, and the variances of all the components sum to the number of columns that vary.

use std::fmt;
use std::sync::Arc;

use core_linalg::{LinearPredictor, Preparation, expect_length};
use risk::authoring::ColumnFacts;
use risk::{
    Dataset, Error, Forecast, Mapping, MatRef, Matrix, Schema, Term, Transform, format_number,
};
use serde::Serialize;

use crate::training::{Needs, TrainingSet};

/// The components that `Display` lists.
const SHOWN: usize = 10;

/// Principal component analysis. It is also a [`Transform`], so any learner can follow it in a pipeline.
///
/// ```
/// use linear::prelude::*;
///
/// let x = Matrix::from_columns(&[[1.0, 2.0, 3.0, 4.0], [1.0, 3.0, 2.0, 4.0]]); // correlation 0.8
/// let pca = Pca::default().fit(&Dataset::unlabelled(&x)?)?;
/// assert!((pca.variances()[0] - 1.8).abs() < 1e-12);
/// assert_eq!(pca.scores(x.as_ref())?.ncols(), 2);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pca {
    components: Option<usize>,
    standardize: bool,
}

impl Default for Pca {
    fn default() -> Self {
        Self {
            components: None,
            standardize: true,
        }
    }
}

impl Pca {
    /// Keeps at most this many components; otherwise all that have any variance.
    pub fn components(self, count: usize) -> Self {
        Self {
            components: Some(count),
            ..self
        }
    }

    /// Whether to use the correlation matrix, as is the default, or the covariance matrix (divisor n).
    pub fn standardize(self, standardize: bool) -> Self {
        Self {
            standardize,
            ..self
        }
    }

    /// Finds the components of the predictors. A response is ignored.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] for more components than columns, or none; [`Error::Lacks`] if no column varies.
    pub fn fit(&self, data: &Dataset<'_>) -> Result<PcaModel, Error> {
        let schema = data.schema();
        let width = data.ncols();
        if let Some(count) = self.components.filter(|count| !(1..=width).contains(count)) {
            return Err(Error::parameter(
                "components",
                count,
                format!("from 1 to {width}, the number of columns"),
            ));
        }
        let preparation = Preparation {
            intercept: true,
            standardize: self.standardize,
            unpenalized: Vec::new(),
        };
        let problem = TrainingSet::new(schema, data.unlabelled_rows()?, Needs::CROSS_PRODUCTS)
            .problem(&preparation)?;
        if problem.columns().is_empty() {
            return Err(Error::Lacks {
                what: "column that varies",
                remedy: "give at least two different rows",
            });
        }
        let eigen = problem
            .components(self.components.unwrap_or(width))
            .map_err(|failure| schema.explain(failure))?;
        let mut loadings = Matrix::zeros(width, eigen.vectors.ncols());
        for component in 0..loadings.ncols() {
            problem
                .columns()
                .iter()
                .zip(eigen.vectors.column(component))
                .for_each(|(&j, entry)| loadings[(j, component)] = *entry);
        }
        let mut notes = ColumnFacts::of_problem(schema, &problem, true).notes();
        if loadings.ncols() < self.components.unwrap_or(width) {
            notes.push(format!(
                "After the first {}, no component has a variance that stands clear of rounding error.",
                loadings.ncols()
            ));
        }
        let weight = problem.marginals().weight();
        Ok(PcaModel {
            schema: Arc::clone(schema),
            means: (0..width).map(|j| problem.marginals().mean(j)).collect(),
            scales: (0..width).map(|j| problem.scale(j)).collect(),
            variances: eigen.values[..loadings.ncols()]
                .iter()
                .map(|value| value / weight)
                .collect(),
            total_variance: problem.squares().iter().sum::<f64>() / weight,
            loadings,
            notes,
        })
    }
}

impl Transform for Pca {
    type Mapping = PcaModel;

    fn learn(&self, data: &Dataset<'_>) -> Result<PcaModel, Error> {
        self.fit(data)
    }
}

/// Fitted principal components.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PcaModel {
    schema: Arc<Schema>,
    means: Vec<f64>,
    scales: Vec<f64>,
    variances: Vec<f64>,
    total_variance: f64,
    loadings: Matrix,
    notes: Vec<String>,
}

core_linalg::checked_deserialize!(PcaModel {
    schema,
    means,
    scales,
    variances,
    total_variance,
    loadings,
    notes
});
risk::mapping_kind!("pca", PcaModel);

impl PcaModel {
    /// Each component's variance, largest first.
    pub fn variances(&self) -> &[f64] {
        &self.variances
    }

    /// Each component's share of the total variance, as in a scree plot.
    pub fn shares(&self) -> Vec<f64> {
        self.variances
            .iter()
            .map(|variance| variance / self.total_variance)
            .collect()
    }

    /// A column of length 1 for each component, with a row for each predictor. Its largest entry is positive.
    pub fn loadings(&self) -> &Matrix {
        &self.loadings
    }

    /// Sentences on constant and duplicate columns.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The components' values at each row, by the training means, scales and loadings.
    ///
    /// # Errors
    /// [`Error::Shape`], [`Error::NonFinite`] or [`Error::Overflow`].
    pub fn scores(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        self.schema.check(x)?;
        let mut scores = Matrix::zeros(x.nrows(), 0);
        for component in 0..self.loadings.ncols() {
            let terms = (0..x.ncols()).map(|j| {
                (
                    j,
                    self.means[j],
                    self.loadings[(j, component)] / self.scales[j],
                )
            });
            scores.push_column(
                &Forecast::from_values(LinearPredictor::new(x.ncols(), 0.0, terms).predict(x))?
                    .values,
            );
        }
        Ok(scores)
    }

    fn validate(&self) -> Result<(), String> {
        expect_length("means", self.means.len(), self.schema.width())?;
        expect_length("scales", self.scales.len(), self.schema.width())?;
        expect_length(
            "rows of loadings",
            self.loadings.nrows(),
            self.schema.width(),
        )?;
        expect_length("variances", self.variances.len(), self.loadings.ncols())
    }
}

impl Mapping for PcaModel {
    fn input(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn output(&self) -> Arc<Schema> {
        Arc::new(
            self.schema.with_terms(
                (1..=self.variances.len())
                    .map(|number| Term::numeric(format!("PC{number}")))
                    .collect(),
            ),
        )
    }

    fn apply(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        self.scores(x)
    }

    fn describe(&self) -> Option<String> {
        let share = 100.0 * self.shares().iter().sum::<f64>();
        Some(format!(
            "The first {} principal components hold {share:.1}% of the variance.",
            self.variances.len()
        ))
    }
}

impl fmt::Display for PcaModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Principal components of {} columns\n",
            self.schema.width()
        )?;
        writeln!(f, "component    variance   share  cumulative")?;
        let mut cumulative = 0.0;
        let shown = if f.alternate() { usize::MAX } else { SHOWN };
        for (index, (variance, share)) in self
            .variances
            .iter()
            .zip(self.shares())
            .take(shown)
            .enumerate()
        {
            cumulative += share;
            let name = format!("PC{}", index + 1);
            let variance = format_number(*variance);
            writeln!(
                f,
                "{name:9}  {variance:>10}  {:>5.1}%  {:>9.1}%",
                100.0 * share,
                100.0 * cumulative
            )?;
        }
        self.describe()
            .iter()
            .chain(&self.notes)
            .try_for_each(|note| writeln!(f, "{}", note.escape_debug()))
    }
}
