//! The penalised optimum at each λ for one equation with terms of many levels, by iteratively reweighted least squares.
//!
//! Each step minimises the penalised quadratic approximation on a [`LevelDesign`], and is halved until it pays.
//! Cost: O(nm²) a step for m dense columns, and two or three steps a λ. Invariant: the optimum is that of `path`.

use core_linalg::{LevelDesign, LinearPredictor, NormalEquations, Preparation, Sample, dot};
use risk::{Dataset, Error, authoring};

use super::path::{FINE, MAX_HALVINGS, MAX_STEPS, NOT_CONVERGED, OBJECTIVE_ROUNDING};
use crate::estimate::Estimate;
use crate::family::{Family, INFORMATION_FLOOR, Response};
use crate::problem::Problem;

/// Each quadratic is solved this much more closely than the step that would end the iteration.
const INNER_TOLERANCE: f64 = 1e-2;

/// A separated row's η moves by about 1 a step however small the step's mean square, so a fit in which some row moves by
/// more than this has not settled.
const SETTLED: f64 = 1e-2;

/// The unpenalised columns' fit takes under ten steps if it exists, and after this many a separated row has no information.
const MAX_UNPENALIZED_STEPS: usize = 30;

pub(super) struct LevelPath<'a> {
    problem: &'a Problem<'a>,
    pub design: LevelDesign,
    /// Of the rows that have weight, as is everything here.
    y: Vec<f64>,
    weights: Vec<f64>,
    /// The unpenalised columns' fit.
    start: Vec<f64>,
    /// The smallest λ that keeps the lasso at the start.
    pub lambda_max: f64,
    /// The information in an average row, at the start.
    pub mean_information: f64,
}

impl<'a> LevelPath<'a> {
    /// The path at its start; `None` unless the data have so many levels that a fit should take them as codes.
    pub fn of(
        data: &Dataset<'_>,
        problem: &'a Problem<'a>,
        preparation: &Preparation,
    ) -> Result<Option<Self>, Error> {
        let layout = authoring::layout(problem.schema);
        if problem.is_multinomial() || !authoring::fits_by_codes(data, &layout)? {
            return Ok(None);
        }
        let codes = data.codes()?;
        let rows: Vec<usize> = problem.rows().collect();
        let sample = Sample::new(codes.view(), Some(&problem.y), problem.weights).with_rows(&rows);
        check_separation(data, problem, sample, &preparation.unpenalized)?;
        let design = LevelDesign::new(&layout, sample, preparation)
            .map_err(|failure| problem.schema.explain(failure))?;
        let mut start = design.constant(problem.starting_level());
        let y = rows.iter().map(|&row| problem.y[row]).collect();
        let weights = sample.weights();
        let mut path = Self {
            problem,
            design,
            y,
            weights,
            start: Vec::new(),
            lambda_max: 0.0,
            mean_information: 0.0,
        };
        path.descend(&mut start, f64::INFINITY, 1.0, FINE)?;
        let response = path.respond(&path.design.evaluate(&start));
        path.lambda_max = path.design.lambda_max(&response.scores);
        path.mean_information =
            response.information.iter().sum::<f64>() / path.design.marginals().weight();
        path.start = start;
        Ok(Some(path))
    }

    /// The equation at each positive λ, in the order given.
    pub fn solve(
        &self,
        lambdas: &[f64],
        alpha: f64,
        tolerance: f64,
    ) -> Result<Vec<LinearPredictor>, Error> {
        let solve = |point: &mut [f64], lambda| self.descend(point, lambda, alpha, tolerance);
        self.design
            .path(&self.start, 0.0, self.lambda_max, alpha, lambdas, solve)
    }

    fn respond(&self, eta: &[f64]) -> Response {
        self.problem.family.respond(&self.y, eta, &self.weights)
    }

    /// Moves the point to the optimum. An infinite λ fits the unpenalised columns alone.
    fn descend(
        &self,
        point: &mut [f64],
        lambda: f64,
        alpha: f64,
        tolerance: f64,
    ) -> Result<(), Error> {
        let mut eta = self.design.evaluate(point);
        let mut response = self.respond(&eta);
        for _ in 0..if lambda.is_finite() {
            MAX_STEPS
        } else {
            MAX_UNPENALIZED_STEPS
        } {
            let information: f64 = response.information.iter().sum();
            let mut target = point.to_vec();
            self.approximate(&eta, &response)
                .minimize(
                    &mut target,
                    lambda,
                    alpha,
                    INNER_TOLERANCE * tolerance.sqrt(),
                )
                .map_err(|failure| self.problem.schema.explain(failure))?;
            let target_eta = self.design.evaluate(&target);
            let squares: Vec<f64> = target_eta
                .iter()
                .zip(&eta)
                .map(|(new, old)| (new - old).powi(2))
                .collect();
            let is_settled = squares.iter().all(|&square| square <= SETTLED * SETTLED);
            if is_settled && dot(&squares, &response.information) <= tolerance * information {
                point.copy_from_slice(&target);
                return Ok(());
            }

            let objective = response.deviance + self.design.penalty(point, lambda, alpha);
            let ceiling = objective + OBJECTIVE_ROUNDING * (objective + information);
            let try_share = |share: f64| {
                let trial = between(point, &target, share);
                let trial_eta = between(&eta, &target_eta, share);
                let response = self.respond(&trial_eta);
                let pays =
                    response.deviance + self.design.penalty(&trial, lambda, alpha) <= ceiling;
                pays.then_some((trial, trial_eta, response))
            };
            let mut shares = (0..MAX_HALVINGS).map(|halvings| 0.5_f64.powi(halvings));
            let (next, next_eta, next_response) =
                shares.find_map(try_share).ok_or(NOT_CONVERGED)?;
            point.copy_from_slice(&next);
            eta = next_eta;
            response = next_response;
        }
        Err(NOT_CONVERGED)
    }

    /// The regression of the working response η + score/information, weighted by the information.
    fn approximate(&self, eta: &[f64], response: &Response) -> NormalEquations<'_> {
        let rows = response.information.iter().zip(&response.scores);
        let weights: Vec<f64> = rows
            .map(|(information, score)| information.max(INFORMATION_FLOOR * score.abs()))
            .collect();
        let rows = || weights.iter().zip(eta);
        let weighted: Vec<f64> = rows()
            .zip(&response.scores)
            .map(|((w, eta), score)| w * eta + score)
            .collect();
        // The working response is about η ± 1, but for misfitted rows, whose size must not loosen the tolerances.
        let norm = rows()
            .map(|(w, eta)| w * (1.0 + eta * eta))
            .sum::<f64>()
            .sqrt();
        NormalEquations::new(&self.design, weights, &weighted, norm)
    }
}

fn between(from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
    from.iter()
        .zip(to)
        .map(|(from, to)| from + share * (to - from))
        .collect()
}

/// No penalty can cure a separation by the columns that it leaves alone. Those of many levels are checked level by level.
fn check_separation(
    data: &Dataset<'_>,
    problem: &Problem<'_>,
    rows: Sample<'_>,
    free: &[usize],
) -> Result<(), Error> {
    let schema = problem.schema;
    let terms =
        (0..schema.terms().len()).filter(|&term| free.contains(&schema.columns_of(term).start));
    let (factors, dense): (Vec<usize>, Vec<usize>) = terms
        .partition(|&term| authoring::layout(&schema.select_terms(&[term])).factor_columns() > 0);
    if !dense.is_empty() {
        Estimate::of(
            &Problem::new(
                &data.select_terms(&dense),
                problem.family,
                problem.intercept,
            )?,
            false,
            None,
        )?;
    }
    for term in factors {
        let columns = rows.columns(&[schema.coded_columns_of(term).start, rows.predictors()]);
        // For each level, whether it has an outcome of zero, and one above.
        let mut seen = vec![[false; 2]; schema.columns_of(term).len() + 1];
        for (&code, &y) in columns.column(0).iter().zip(columns.column(1)) {
            seen[code as usize][usize::from(y > 0.0)] = true;
        }
        let is_pure = |&[zero, above]: &[bool; 2]| {
            zero != above && (zero || problem.family != Family::Poisson)
        };
        if seen
            .iter()
            .skip(usize::from(!problem.intercept))
            .any(is_pure)
        {
            let columns = vec![schema.terms()[term].name.clone()];
            return Err(Error::Separation {
                columns,
                complete: false,
                remedy: "let the penalty cover that term",
            });
        }
    }
    Ok(())
}
