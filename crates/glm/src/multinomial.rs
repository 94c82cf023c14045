//! Multinomial logistic regression: log(pₖ/p₀) = xᵀβₖ, with the first class as the baseline.
//!
//! The columns are made orthonormal first, so Newton's method sees only the conditioning that the
//! probabilities bring. Cost: O(n(Kk)²) a step. Invariant: the baseline's η is 0.

use core_linalg::{
    Cholesky, Failure, InverseGram, LeastSquares, LinearPredictor, StdErrors, check_side,
    chunk_rows, dot,
};
use rayon::prelude::*;

use crate::dense::{Column, Coordinate, Dense};
use crate::motion::Motion;
use crate::newton::{Evaluation, Newton, Optimum, Stop, Surface, climb};
use crate::problem::Problem;

/// The fitted equations, one for each class after the first.
pub(crate) struct Solution {
    pub predictors: Vec<LinearPredictor>,
    pub std_errors: Vec<StdErrors>,
    /// An orthonormal basis of the columns that are not aliased.
    pub basis: InverseGram,
    /// The Fisher information in that basis, equation by equation.
    pub information: Cholesky,
    pub deviance: f64,
    pub steps: usize,
}

struct Multinomial<'a> {
    dense: Dense<'a>,
    coordinates: Vec<Coordinate>,
}

impl Surface for Multinomial<'_> {
    type Point = Vec<f64>;
    type Information = Cholesky;

    fn evaluate(
        &self,
        point: &Vec<f64>,
        before: Option<&Vec<f64>>,
    ) -> Result<Evaluation<Self>, Failure> {
        let state = self.dense.evaluate(&self.coordinates, point);
        let newton = Cholesky::new(
            self.dense.curvature(&state, &self.coordinates).as_ref(),
            0.0,
        )
        .ok()
        .map(|information| {
            let step = information.solve(&state.slope);
            Newton {
                size: dot(&step, &state.slope) / state.information,
                rounding: 0.0,
                step,
                information,
            }
        });
        let motion = if let Some(before) = before {
            let on_tile = |rows: std::ops::Range<usize>| {
                let [before, after] =
                    [before, point].map(|at| self.dense.eta(rows.clone(), &self.coordinates, at));
                Motion::of(self.dense.problem, rows.start, &before, &after)
            };
            self.dense
                .tiles()
                .map(on_tile)
                .reduce(Motion::default, Motion::join)
        } else {
            Motion::default()
        };
        Ok(Evaluation {
            deviance: state.deviance,
            objective: state.deviance,
            motion,
            newton,
        })
    }

    fn moved(&self, point: &Vec<f64>, share: f64, step: &Vec<f64>) -> Vec<f64> {
        point
            .iter()
            .zip(step)
            .map(|(value, step)| value + share * step)
            .collect()
    }
}

pub(crate) fn fit(problem: &Problem<'_>) -> Result<Solution, Stop<Vec<LinearPredictor>>> {
    let basis = LeastSquares::fit(problem.sample(), problem.intercept)?.inverse;
    let rank = basis.rank();
    let equations = problem.equations();
    check_side(rank * equations)?;
    let coordinates: Vec<Coordinate> = (1..=equations)
        .flat_map(|class| (0..rank).map(move |column| (class, column)))
        .collect();
    let blocks = problem
        .x
        .map_chunks(chunk_rows(rank), |rows, _| basis.orthonormal_rows(rows))?;
    let surface = Multinomial {
        dense: Dense::new(problem, Column::stack(blocks)),
        coordinates,
    };
    let predictors = |point: &[f64]| {
        (0..equations)
            .map(|at| basis.predictor(&point[at * rank..][..rank]))
            .collect::<Vec<_>>()
    };

    let start = vec![0.0; rank * equations];
    let first = surface.evaluate(&start, None)?;
    let optimum = climb(&surface, start, first)
        .map_err(|stop| stop.map(|direction| predictors(&direction)))?;

    // The covariance is FFᵀ, so a coefficient's variance is its sum of squares over the columns of F.
    let factor = optimum.information.inverse_factor();
    let mut std_errors = vec![
        StdErrors {
            intercept: 0.0,
            slopes: vec![0.0; basis.columns().len()]
        };
        equations
    ];
    for column in 0..factor.ncols() {
        for (spread, part) in std_errors.iter_mut().zip(predictors(factor.column(column))) {
            let slopes = part.slopes();
            spread.intercept = spread.intercept.hypot(part.intercept());
            spread
                .slopes
                .iter_mut()
                .zip(basis.columns())
                .for_each(|(error, &j)| *error = error.hypot(slopes[j]));
        }
    }
    let predictors = predictors(&optimum.point);
    let Optimum {
        information,
        deviance,
        steps,
        ..
    } = optimum;
    Ok(Solution {
        predictors,
        std_errors,
        basis,
        information,
        deviance,
        steps,
    })
}
