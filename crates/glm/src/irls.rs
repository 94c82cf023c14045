//! One equation by iteratively reweighted least squares: each step regresses score/information on X,
//! weighted by the information.
//!
//! Firth's correction adds ½·log det(XᵀWX) to ℓ, which gives each row hᵢ/2 of a success and of a failure.
//! Cost: one fused pass a step, O(nk²). Invariant: the columns are centred afresh at each step's
//! weights, so a row that has lost its weight cannot spoil the conditioning.

use core_linalg::{Failure, InverseGram, LeastSquares, LinearPredictor, Matrix, Moments, Sample, chunk_rows};

use crate::newton::{Evaluation, Newton, Optimum, Stop, Surface, climb};
use crate::problem::Problem;

const MAX_SEGMENTS: usize = 32;

/// A warm start is fitted to one row in this many, when that leaves plenty for each coefficient.
const THINNING: usize = 16;

pub(crate) struct Irls<'a> {
    pub problem: &'a Problem<'a>,
    pub firth: bool,
}

/// Each row's working weight and residual.
#[derive(Default)]
struct Working {
    weights: Vec<f64>,
    residuals: Vec<f64>,
}

impl Working {
    fn push(&mut self, score: f64, information: f64) {
        // A badly misfitted row has a score but next to no information; the floor keeps their ratio finite.
        let weight = information.max(1e-20 * score.abs());
        self.weights.push(weight);
        self.residuals.push(if weight > 0.0 { score / weight } else { 0.0 });
    }
}

/// What one pass makes of some rows.
#[derive(Default)]
struct Pass {
    deviance: f64,
    eta: Vec<f64>,
    working: Working,
    moments: Option<Moments>,
}

impl Pass {
    fn append(&mut self, other: Self) {
        self.deviance += other.deviance;
        self.eta.extend(other.eta);
        self.working.weights.extend(other.working.weights);
        self.working.residuals.extend(other.working.residuals);
        self.moments = match (self.moments.take(), other.moments) {
            (Some(own), Some(other)) => Some(Moments::merge(&[&own, &other])),
            (own, other) => own.or(other),
        };
    }
}

impl Irls<'_> {
    /// The optimum, and the columns that are not aliased. Its information is over those alone, renumbered.
    pub fn fit(&self, warm: Option<LinearPredictor>) -> Result<Solution, Stop<LinearPredictor>> {
        let width = self.problem.x.ncols();
        if let Some(start) = warm.or_else(|| self.thinned_start()) {
            let first = self.evaluate(&start)?;
            if let Ok(optimum) = climb(self, self.problem, start, first) {
                return Ok(Solution::new(optimum, (0..width).collect(), width));
            }
        }
        let start = LinearPredictor::new(width, self.problem.starting_level(), []);
        let first = self.evaluate(&start)?;
        if first.newton.is_some() {
            return Ok(Solution::new(climb(self, self.problem, start, first)?, (0..width).collect(), width));
        }
        let columns = LeastSquares::fit(self.problem.sample(), self.problem.intercept)?.inverse.columns().to_vec();
        let x = self.problem.sample().columns(&columns);
        let problem = self.problem.with_predictors(x.as_ref());
        let (inner, start) = (Irls { problem: &problem, firth: self.firth }, start.renumbered(columns.len(), |_| None));
        let first = inner.evaluate(&start)?;
        let widen = |direction: LinearPredictor| direction.renumbered(width, |at| Some(columns[at]));
        let optimum = climb(&inner, &problem, start, first).map_err(|stop| stop.map(widen))?;
        Ok(Solution::new(optimum, columns, width))
    }

    fn thinned_start(&self) -> Option<LinearPredictor> {
        let (problem, width) = (self.problem, self.problem.x.ncols());
        if problem.y.len() / THINNING < 2000.max(40 * width) {
            return None;
        }
        // Short runs read memory efficiently, and an odd period does not lock on to a pattern in the rows.
        let rows: Vec<usize> = (0..problem.y.len()).filter(|row| row % (64 * THINNING - 3) < 64).collect();
        let sample = problem.sample().with_rows(&rows);
        let (x, y, weights) =
            (sample.columns(&(0..width).collect::<Vec<_>>()), sample.columns(&[width]), sample.weights());
        let thinned = Problem { y: y.values().into(), weights: Some(&weights), ..problem.with_predictors(x.as_ref()) };
        Irls { problem: &thinned, firth: false }.fit(None).ok().map(|solution| solution.predictor)
    }

    /// η, the working rows and their moments, a block at a time so that X is read from memory once.
    fn pass(&self, predictor: &LinearPredictor) -> Result<Pass, Failure> {
        let (problem, width) = (self.problem, self.problem.x.ncols());
        let block = chunk_rows(width).max(8 * width);
        let segments = problem.sample().map_chunks(problem.y.len().div_ceil(MAX_SEGMENTS).max(block), |_, rows| {
            let mut segment = Pass::default();
            for start in rows.clone().step_by(block) {
                let x = problem.x.subrows(start, block.min(rows.end - start));
                let mut own = Pass { eta: predictor.predict(x), ..Pass::default() };
                for (row, &eta) in (start..).zip(&own.eta) {
                    let weight = problem.weight(row);
                    let at = problem.family.at(problem.y[row], if weight > 0.0 { eta } else { 0.0 });
                    own.deviance += weight * at.deviance;
                    own.working.push(weight * at.score, weight * at.information);
                }
                if own.deviance.is_finite() {
                    own.moments =
                        Some(Moments::of(Sample::new(x, Some(&own.working.residuals), Some(&own.working.weights)))?);
                }
                segment.append(own);
            }
            Ok(segment)
        });
        let mut all = Pass::default();
        segments
            .into_iter()
            .try_for_each(|segment: Result<Pass, Failure>| segment.map(|segment| all.append(segment)))?;
        Ok(all)
    }

    /// The weighted regression of the working residuals, or `None` if it would lose a column.
    fn regress(&self, working: &Working, moments: Option<&Moments>) -> Result<Option<LeastSquares>, Failure> {
        let (sample, intercept) =
            (Sample::new(self.problem.x, Some(&working.residuals), Some(&working.weights)), self.problem.intercept);
        let fit = match moments {
            Some(moments) if moments.weight() == 0.0 => return Ok(None),
            Some(moments) => LeastSquares::from_moments(moments, intercept)?
                .map_or_else(|| LeastSquares::from_rows(sample, intercept), Ok)?,
            None => LeastSquares::fit(sample, intercept)?,
        };
        Ok(Some(fit).filter(|fit| fit.inverse.columns().len() == self.problem.x.ncols()))
    }

    fn with_pseudo_counts(&self, pass: &Pass, inverse: &InverseGram) -> Working {
        let (problem, mut adjusted) = (self.problem, Working::default());
        for (row, leverage) in inverse.leverages(problem.sample()).into_iter().enumerate() {
            let (hat, weight, eta) = (leverage * pass.working.weights[row], problem.weight(row), pass.eta[row]);
            let at = problem.family.at(problem.y[row], eta);
            adjusted.push(weight * at.score + hat * (0.5 - problem.family.mean(eta)), (weight + hat) * at.information);
        }
        adjusted
    }
}

impl Surface for Irls<'_> {
    type Point = LinearPredictor;
    type Information = LeastSquares;

    fn evaluate(&self, point: &LinearPredictor) -> Result<Evaluation<Self>, Failure> {
        let pass = self.pass(point)?;
        // A wild trial step can overflow the weights; it is about to be halved anyway.
        let fit = match pass.deviance < 1e100 {
            true => self.regress(&pass.working, pass.moments.as_ref())?,
            false => None,
        };
        let (objective, step) = match (&fit, self.firth) {
            (Some(fit), true) => (
                pass.deviance - fit.inverse.log_determinant(),
                self.regress(&self.with_pseudo_counts(&pass, &fit.inverse), None)?,
            ),
            (None, true) => (f64::INFINITY, None),
            (_, false) => (pass.deviance, fit.clone()),
        };
        let newton = step.zip(fit).map(|(step, information)| Newton {
            size: step.fitted_squares() / step.marginals.weight(),
            step: step.predictor,
            information,
        });
        Ok(Evaluation {
            deviance: pass.deviance,
            objective,
            eta: Matrix::from_values(pass.eta.len(), 1, pass.eta),
            newton,
        })
    }

    fn moved(&self, point: &LinearPredictor, share: f64, step: &LinearPredictor) -> LinearPredictor {
        point.plus(share, step)
    }

    fn can_separate(&self) -> bool {
        !self.firth
    }
}

/// One fitted equation.
pub(crate) struct Solution {
    pub predictor: LinearPredictor,
    /// The columns that are not aliased.
    pub columns: Vec<usize>,
    /// Over those columns alone.
    pub inverse: InverseGram,
    pub deviance: f64,
    pub steps: usize,
}

impl Solution {
    fn new(optimum: Optimum<Irls<'_>>, columns: Vec<usize>, width: usize) -> Self {
        let predictor = optimum.point.renumbered(width, |at| Some(columns[at]));
        Self {
            predictor,
            columns,
            inverse: optimum.information.inverse,
            deviance: optimum.deviance,
            steps: optimum.steps,
        }
    }
}
