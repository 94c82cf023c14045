//! Each row's score at the optimum, from which sandwich standard errors are made.
//!
//! Cost: one pass, and another for each way of clustering. Invariant: the influences of all the rows sum to zero.

use core_linalg::{Matrix, StdErrors, dot, softmax};
use risk::authoring::{InMemory, Residuals, Sandwich, are_sampling_weights};
use risk::{Dataset, Error, Robust};

use crate::estimate::{Curvature, Estimate};
use crate::problem::Problem;

/// A hat value this close to 1 is 1, to the accuracy that it is known.
const FULL_LEVERAGE: f64 = 1.0 - 1e-8;

/// The scores of a problem, each of whose runs of `stride` rows stands for one row of `data`.
pub(crate) struct Scores<'a> {
    data: &'a Dataset<'a>,
    problem: &'a Problem<'a>,
    curvature: &'a Curvature,
    stride: usize,
    /// For each equation, the slope of each row's weighted log-likelihood in its η.
    scores: Vec<Vec<f64>>,
    /// Each row's weighted information about η; empty for several equations.
    information: Vec<f64>,
}

impl<'a> Scores<'a> {
    pub fn new(
        data: &'a Dataset<'a>,
        problem: &'a Problem<'a>,
        estimate: &'a Estimate,
    ) -> Result<Self, Error> {
        let etas = estimate
            .predictors
            .iter()
            .map(|predictor| problem.x.map_rows(|batch| predictor.predict_sample(batch)));
        let etas: Vec<Vec<f64>> = etas
            .collect::<Result<_, _>>()
            .map_err(|failure| problem.schema.explain(failure))?;
        let (scores, information) = match &etas[..] {
            [eta] => {
                let response = problem.respond(0..eta.len(), eta);
                (vec![response.scores], response.information)
            }
            _ => (multinomial_scores(problem, etas), Vec::new()),
        };
        Ok(Self {
            data,
            problem,
            curvature: &estimate.curvature,
            stride: problem.y.len() / data.nrows(),
            scores,
            information,
        })
    }

    fn total(&self, values: &[f64], row: usize) -> f64 {
        values[row * self.stride..][..self.stride].iter().sum()
    }

    /// A row's weighted, squared Pearson residual. With several equations the residuals are left unscaled.
    fn pearson_of(&self, row: usize) -> f64 {
        let information = if self.information.is_empty() {
            self.data.weight(row)
        } else {
            self.total(&self.information, row)
        };
        let squares: f64 = self
            .scores
            .iter()
            .map(|scores| self.total(scores, row).powi(2))
            .sum();
        if information > 0.0 {
            squares / information
        } else {
            0.0
        }
    }

    /// See [`Influences`](risk::authoring::Influences).
    fn influences(&self, cluster_of_row: &[u32], clusters: usize) -> Result<Matrix, Error> {
        let repeated: Vec<u32> = cluster_of_row
            .iter()
            .flat_map(|&cluster| std::iter::repeat_n(cluster, self.stride))
            .collect();
        self.curvature
            .influence(self.problem, &self.scores, &repeated, clusters)
    }

    /// HC1 or HC3, as R's `sandwich::vcovHC` gives them.
    fn sandwich_by_row(&self, robust: Robust, residual_df: f64) -> Result<Vec<StdErrors>, Error> {
        let rows = self.data.nrows();
        let mut factors = match robust {
            Robust::Hc3 => self.deletion_factors()?,
            _ => vec![(self.data.observations() / residual_df).sqrt(); rows],
        };
        // A row's copies err independently, whereas a relative weight multiplies one error.
        factors
            .iter_mut()
            .enumerate()
            .for_each(|(row, factor)| *factor /= self.data.copies(row).max(1.0).sqrt());
        if let [scores] = &self.scores[..] {
            // The rows of a run have the same predictors, so its first can carry the whole score.
            let mut scaled = vec![0.0; scores.len()];
            (0..rows)
                .for_each(|row| scaled[row * self.stride] = factors[row] * self.total(scores, row));
            let errors = self
                .curvature
                .basis
                .sandwich_errors(self.problem.x, &scaled);
            return Ok(vec![
                errors.map_err(|failure| self.problem.schema.explain(failure))?,
            ]);
        }
        let influences = self.influences(&(0..rows as u32).collect::<Vec<_>>(), rows)?;
        let error = |j: usize| {
            let scaled: Vec<f64> = influences
                .column(j)
                .iter()
                .zip(&factors)
                .map(|(influence, factor)| influence * factor)
                .collect();
            dot(&scaled, &scaled).sqrt()
        };
        let width = influences.ncols() / self.scores.len();
        let of_equation = |at: usize| StdErrors {
            intercept: error((at + 1) * width - 1),
            slopes: (at * width..(at + 1) * width - 1).map(error).collect(),
        };
        Ok((0..self.scores.len()).map(of_equation).collect())
    }

    /// 1/(1 − h) for each row, h being the leverage of one observation.
    fn deletion_factors(&self) -> Result<Vec<f64>, Error> {
        if self.information.is_empty() {
            return Err(Error::Unsupported {
                what: "HC3 errors for more than two classes",
                remedy: "use HC1",
            });
        }
        let leverages = self
            .problem
            .x
            .map_rows(|batch| self.curvature.basis.leverages(batch));
        let leverages = leverages.map_err(|failure| self.problem.schema.explain(failure))?;
        let factor = |row: usize| match leverages[row * self.stride]
            * self.total(&self.information, row)
            / self.data.copies(row).max(1.0)
        {
            FULL_LEVERAGE.. => Err(Error::FullLeverage {
                row,
                what: "HC3",
                remedy: "use HC1, or drop that row",
            }),
            hat => Ok((1.0 - hat).recip()),
        };
        (0..self.data.nrows()).map(factor).collect()
    }
}

impl Residuals for Scores<'_> {
    fn with_sandwich<T>(&self, work: impl FnOnce(&dyn Sandwich) -> T) -> T {
        work(&InMemory {
            data: self.data,
            influences: &|of_row, count| self.influences(of_row, count),
        })
    }

    fn errors_by_row(&self, robust: Robust, residual_df: f64) -> Result<Vec<StdErrors>, Error> {
        self.sandwich_by_row(robust, residual_df)
    }

    fn has_sampling_weights(&self) -> Result<bool, Error> {
        are_sampling_weights(self.data, |row| self.pearson_of(row))
    }

    fn pearson(&self) -> Result<f64, Error> {
        Ok((0..self.data.nrows()).map(|row| self.pearson_of(row)).sum())
    }
}

fn multinomial_scores(problem: &Problem<'_>, mut etas: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for (row, &y) in problem.y.iter().enumerate() {
        let mut chances: Vec<f64> = [0.0]
            .into_iter()
            .chain(etas.iter().map(|eta| eta[row]))
            .collect();
        softmax(&mut chances);
        for (class, equation) in (1..).zip(&mut etas) {
            equation[row] = problem.weight(row) * (f64::from(y as usize == class) - chances[class]);
        }
    }
    etas
}

impl Curvature {
    /// A row for each cluster, with the Newton step that its scores alone would take.
    fn influence(
        &self,
        problem: &Problem<'_>,
        scores: &[Vec<f64>],
        cluster_of_row: &[u32],
        clusters: usize,
    ) -> Result<Matrix, Error> {
        let rank = self.basis.rank();
        let mut sums = Vec::new();
        for equation in scores {
            let block = self
                .basis
                .cluster_sums(problem.x, equation, cluster_of_row, clusters);
            sums.extend_from_slice(
                block
                    .map_err(|failure| problem.schema.explain(failure))?
                    .values(),
            );
        }
        let mut steps = Matrix::from_values(clusters, rank * scores.len(), sums);
        if let Some(information) = &self.information {
            let solved: Vec<Vec<f64>> = (0..clusters)
                .map(|cluster| information.solve(&steps.row(cluster)))
                .collect();
            steps = Matrix::from_fn(clusters, steps.ncols(), |cluster, at| solved[cluster][at]);
        }
        let of_equation = |at: usize| {
            self.basis
                .coefficients(steps.as_ref().subcols(at * rank, rank))
                .values()
                .to_vec()
        };
        let values: Vec<f64> = (0..scores.len()).flat_map(of_equation).collect();
        Ok(Matrix::from_values(
            clusters,
            values.len() / clusters,
            values,
        ))
    }
}
