//! One equation by iteratively reweighted least squares: each step regresses score/information on X,
//! weighted by the information.
//!
//! Firth's correction adds ½·log det(XᵀWX) to ℓ, which gives each row hᵢ/2 of a success and of a failure.
//! Cost: one fused pass a step, O(nk²), in O(k²) memory. Invariant: the columns are centred afresh at each step's
//! weights, so a row that has lost its weight cannot spoil the conditioning.

use std::ops::Range;
use std::sync::OnceLock;

use core_linalg::{
    Failure, InverseGram, LeastSquares, LinearPredictor, Marginals, Matrix, Moments, Rows, Sample,
    chunk_rows,
};

use crate::family::INFORMATION_FLOOR;
use crate::motion::Motion;
use crate::newton::{Evaluation, Newton, Optimum, Stop, Surface, climb};
use crate::on_parts;
use crate::problem::Problem;

/// Each segment holds its own moments, so their number is capped. It is fixed, so that the thread count changes no bit.
const MAX_SEGMENTS: usize = 32;

pub(crate) struct Irls<'a> {
    problem: &'a Problem<'a>,
    firth: bool,
    /// The columns being fitted: all of them, until some prove to be aliased.
    columns: Vec<usize>,
    /// The columns that least squares keeps at the rows' own weights. It is asked only if the columns are nearly dependent.
    independent: OnceLock<Vec<usize>>,
}

/// One fitted equation.
pub(crate) struct Solution {
    pub predictor: LinearPredictor,
    /// Over the columns that are not aliased.
    pub inverse: InverseGram,
    pub deviance: f64,
    pub steps: usize,
}

/// Each row's working weight and residual.
#[derive(Default)]
struct Working {
    weights: Vec<f64>,
    residuals: Vec<f64>,
}

impl Working {
    fn new(mut residuals: Vec<f64>, mut weights: Vec<f64>) -> Self {
        for (score, information) in residuals.iter_mut().zip(&mut weights) {
            *information = information.max(INFORMATION_FLOOR * score.abs());
            *score /= information.max(f64::MIN_POSITIVE);
        }
        Self { weights, residuals }
    }
}

/// What one pass makes of some rows.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Pass {
    deviance: f64,
    motion: Motion,
    moments: Option<Moments>,
}

impl Pass {
    pub fn append(&mut self, other: Self) {
        self.deviance += other.deviance;
        self.motion = self.motion.join(other.motion);
        match (&mut self.moments, other.moments) {
            (Some(moments), Some(other)) => moments.absorb(&other),
            (None, other) => self.moments = other,
            (Some(_), None) => {}
        }
    }
}

impl<'a> Irls<'a> {
    /// The optimum, sought from `warm` if that is given.
    pub fn fit(
        problem: &'a Problem<'a>,
        firth: bool,
        warm: Option<LinearPredictor>,
    ) -> Result<Solution, Stop<LinearPredictor>> {
        let columns = (0..problem.x.predictors()).collect();
        let mut surface = Self {
            problem,
            firth,
            columns,
            independent: OnceLock::new(),
        };
        if let Some(start) = warm
            && let Ok(optimum) = surface.climb(start.clone(), surface.evaluate(&start, None)?)
        {
            return Ok(optimum);
        }
        let start = LinearPredictor::new(surface.columns.len(), problem.starting_level(), []);
        let mut first = surface.evaluate(&start, None)?;
        if first.newton.is_none() {
            surface.columns = surface.independent()?.to_vec();
            first = surface.evaluate(&start, None)?;
        }
        surface.climb(start, first)
    }

    /// What a pass makes of one partition's rows, in which these `columns` are being fitted.
    pub fn pass_over(
        problem: &'a Problem<'a>,
        columns: &[usize],
        point: &LinearPredictor,
        before: Option<&LinearPredictor>,
    ) -> Result<Pass, Failure> {
        Self {
            problem,
            firth: false,
            columns: columns.to_vec(),
            independent: OnceLock::new(),
        }
        .pass(point, before)
    }

    /// The rank is decided once. Deciding at each step's weights would flip on a column near the threshold.
    fn independent(&self) -> Result<&[usize], Failure> {
        if let Some(columns) = self.independent.get() {
            return Ok(columns);
        }
        let fit = LeastSquares::fit(self.problem.sample(), self.problem.intercept)?;
        Ok(self
            .independent
            .get_or_init(|| fit.inverse.columns().to_vec()))
    }

    fn climb(
        &self,
        start: LinearPredictor,
        first: Evaluation<Self>,
    ) -> Result<Solution, Stop<LinearPredictor>> {
        let Optimum {
            point,
            deviance,
            information,
            steps,
        } = climb(self, start, first)?;
        Ok(Solution {
            predictor: point,
            inverse: information.inverse,
            deviance,
            steps,
        })
    }

    /// The rounding error in a typical row's η: ε times the size of its terms.
    fn rounding(&self, point: &LinearPredictor, marginals: &Marginals) -> f64 {
        let slopes = point.slopes();
        let term = |&j: &usize| slopes[j].abs() * marginals.norm(j, self.problem.intercept);
        f64::EPSILON * self.columns.iter().map(term).sum::<f64>() / marginals.weight().sqrt()
    }

    /// The working rows' moments, a block at a time so that X is read from memory once.
    fn pass(
        &self,
        point: &LinearPredictor,
        before: Option<&LinearPredictor>,
    ) -> Result<Pass, Failure> {
        if let Some(real) = &self.problem.real {
            return on_parts::pass(self.problem, real.parts, &self.columns, point, before);
        }
        let width = self.problem.x.predictors();
        let mut all = Pass::default();
        let block = chunk_rows(width).max(8 * width);
        self.problem.x.for_each(|batch, first| {
            let segments = batch.map_chunks(
                batch.nrows().div_ceil(MAX_SEGMENTS).max(block),
                |_, rows| {
                    let mut segment = Pass::default();
                    for run in rows
                        .clone()
                        .step_by(block)
                        .map(|start| start..rows.end.min(start + block))
                    {
                        let rows = first + run.start..first + run.end;
                        let on_block =
                            |block: Sample<'_>| self.on_block(block, rows, point, before);
                        segment.append(batch.slice(run).by_column(on_block)?);
                    }
                    Ok(segment)
                },
            );
            segments
                .into_iter()
                .try_for_each(|segment: Result<Pass, Failure>| segment.map(|pass| all.append(pass)))
        })?;
        Ok(all)
    }

    fn on_block(
        &self,
        block: Sample<'_>,
        rows: Range<usize>,
        point: &LinearPredictor,
        before: Option<&LinearPredictor>,
    ) -> Result<Pass, Failure> {
        let eta_at = |point: &LinearPredictor| {
            Matrix::from_values(rows.len(), 1, point.evaluate_block(block))
        };
        let eta = eta_at(point);
        let motion =
            before.map(|before| Motion::of(self.problem, rows.start, &eta_at(before), &eta));
        let response = self.problem.respond(rows.clone(), eta.values());
        let Working { weights, residuals } = Working::new(response.scores, response.information);
        // An aliased column is zeroed, so that the regression passes over it as a constant.
        let zeroed = (self.columns.len() < block.predictors()).then(|| {
            let copy = |j: usize, out: &mut [f64]| {
                if self.columns.binary_search(&j).is_ok() {
                    block.read_column(j, out);
                }
            };
            Matrix::fill_columns(rows.len(), block.predictors(), copy)
        });
        let x = zeroed
            .as_ref()
            .map(Matrix::as_ref)
            .or(block.consecutive())
            .expect("no rows were chosen");
        let moments = response
            .deviance
            .is_finite()
            .then(|| Moments::of(Sample::new(x, Some(&residuals), Some(&weights))));
        Ok(Pass {
            deviance: response.deviance,
            motion: motion.unwrap_or_default(),
            moments: moments.transpose()?,
        })
    }

    /// The regression of the working rows by QR, which costs two numbers a row, or `None` if it would lose a column.
    fn regress_rows(
        &self,
        point: &LinearPredictor,
        hat: Option<&InverseGram>,
    ) -> Result<Option<LeastSquares>, Failure> {
        let problem = self.problem;
        let eta = self
            .problem
            .x
            .map_rows(|batch| point.predict_sample(batch))?;
        let mut response = problem.respond(0..eta.len(), &eta);
        if let Some(inverse) = hat {
            let leverages = problem.x.map_rows(|batch| inverse.leverages(batch))?;
            for row in problem.rows() {
                let hat = leverages[row] * response.information[row];
                response.scores[row] += hat * (0.5 - problem.family.mean(eta[row]));
                response.information[row] *= 1.0 + hat / problem.weight(row);
            }
        }
        let Working { weights, residuals } = Working::new(response.scores, response.information);
        let rows = problem.x.with_outcomes(Some(&residuals), Some(&weights));
        // Firth's step comes here however well conditioned it is.
        if hat.is_some()
            && let Some(fit) = LeastSquares::from_moments(&Moments::of(rows)?, problem.intercept)?
        {
            return Ok(Some(fit).filter(|fit| self.is_whole(fit)));
        }
        self.regress_by_qr(rows)
    }

    /// The same for rows that are out of reach, from made-up ones with their `moments`.
    fn regress_moments(&self, moments: &Moments) -> Result<Option<LeastSquares>, Failure> {
        let points = Moments::sigma_points(&[moments])?.remove(0);
        let width = points.ncols() - 1;
        let weights = vec![moments.weight() / points.nrows() as f64; points.nrows()];
        let x = points.as_ref().subcols(0, width);
        self.regress_by_qr(Sample::new(x, Some(points.column(width)), Some(&weights)).into())
    }

    fn regress_by_qr(&self, rows: Rows<'_>) -> Result<Option<LeastSquares>, Failure> {
        if self.independent()? != self.columns {
            return Ok(None);
        }
        let fit = LeastSquares::on_columns(rows, self.problem.intercept, &self.columns)?;
        Ok(Some(fit).filter(|fit| self.is_whole(fit)))
    }

    fn is_whole(&self, fit: &LeastSquares) -> bool {
        fit.inverse.columns() == self.columns
    }
}

impl Surface for Irls<'_> {
    type Point = LinearPredictor;
    type Information = LeastSquares;

    fn evaluate(
        &self,
        point: &LinearPredictor,
        before: Option<&LinearPredictor>,
    ) -> Result<Evaluation<Self>, Failure> {
        let Pass {
            deviance,
            motion,
            moments,
        } = self.pass(point, before)?;
        // A wild trial step can overflow the weights; it is about to be halved anyway.
        let fit = match moments.filter(|moments| deviance < 1e100 && moments.weight() > 0.0) {
            Some(moments) => match LeastSquares::from_moments(&moments, self.problem.intercept)? {
                Some(fit) => Some(fit).filter(|fit| self.is_whole(fit)),
                None if self.problem.real.is_some() => self.regress_moments(&moments)?,
                None => self.regress_rows(point, None)?,
            },
            None => None,
        };
        let (objective, step) = match (&fit, self.firth) {
            (Some(fit), true) => (
                deviance - fit.inverse.log_determinant(),
                self.regress_rows(point, Some(&fit.inverse))?,
            ),
            (None, true) => (f64::INFINITY, None),
            (_, false) => (deviance, fit.clone()),
        };
        let newton = step.zip(fit).map(|(step, information)| Newton {
            size: step.fitted_squares() / step.marginals.weight(),
            rounding: self.rounding(point, &information.marginals),
            step: step.predictor,
            information,
        });
        Ok(Evaluation {
            deviance,
            objective,
            motion,
            newton,
        })
    }

    fn moved(
        &self,
        point: &LinearPredictor,
        share: f64,
        step: &LinearPredictor,
    ) -> LinearPredictor {
        point.plus(share, step)
    }

    fn can_separate(&self) -> bool {
        !self.firth
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use risk::Dataset;

    use super::*;
    use crate::Family;

    proptest! {
        #[test]
        fn a_step_from_anywhere_is_newtons(
            x in prop::collection::vec(-2.0..2.0f64, 12),
            level in -1.0..1.0f64,
            slope in -1.0..1.0f64,
        ) {
            let data = Dataset::classified(Matrix::from_columns(&[&x]), &[0, 1, 1, 0].repeat(3))?;
            let y = data.y()?;
            let problem = Problem::new(&data, Family::Logistic, true)?;
            let surface = Irls {
                problem: &problem,
                firth: false,
                columns: vec![0],
                independent: OnceLock::new(),
            };
            let point = LinearPredictor::new(1, level, [(0, 0.0, slope)]);
            let next = surface.moved(
                &point,
                1.0,
                &surface.evaluate(&point, None)?.newton.unwrap().step,
            );

            let p = |i: usize| 1.0 / (1.0 + (-level - slope * x[i]).exp());
            let [g0, g1] = [0, 1].map(|power| {
                (0..12)
                    .map(|i| (y[i] - p(i)) * x[i].powi(power))
                    .sum::<f64>()
            });
            let [a, b, c] = [0, 1, 2].map(|power| {
                (0..12)
                    .map(|i| p(i) * (1.0 - p(i)) * x[i].powi(power))
                    .sum::<f64>()
            });
            let expected = [
                level + (c * g0 - b * g1) / (a * c - b * b),
                slope + (a * g1 - b * g0) / (a * c - b * b),
            ];
            prop_assert!(
                (next.intercept() - expected[0]).abs() + (next.slopes()[0] - expected[1]).abs()
                    < 1e-9
            );
        }
    }
}
