//! A maximum-likelihood fit of one equation or several, or the error that explains why there is none.
//!
//! Cost: O(nk²) a Newton step. Invariant: an estimate is an optimum.

use std::sync::Arc;

use core_linalg::{Cholesky, Failure, InverseGram, LinearPredictor, Marginals, StdErrors};
use risk::Error;

use crate::irls::Irls;
use crate::newton::Stop;
use crate::problem::Problem;
use crate::{Family, multinomial, warm_start};

#[derive(Clone)]
pub(crate) struct Estimate {
    /// One for each class after the first; one for counts.
    pub predictors: Vec<LinearPredictor>,
    /// The columns that are not aliased.
    pub columns: Vec<usize>,
    /// The standard errors of each equation.
    pub std_errors: Vec<StdErrors>,
    pub curvature: Arc<Curvature>,
    pub deviance: f64,
    pub steps: usize,
}

/// The Fisher information at the optimum.
pub(crate) struct Curvature {
    pub basis: InverseGram,
    /// In that basis, equation by equation. For one equation it is the identity, and is left out.
    pub information: Option<Cholesky>,
}

/// Where a separated fit is heading.
pub(crate) struct Limit {
    direction: Vec<LinearPredictor>,
    complete: bool,
    pub deviance: f64,
}

impl Estimate {
    /// Fits `problem`, whose columns must be its schema's. One equation may start from `warm`.
    pub fn of(
        problem: &Problem<'_>,
        firth: bool,
        warm: Option<LinearPredictor>,
    ) -> Result<Self, Error> {
        Self::or_limit(problem, firth, warm)?
            .map_err(|limit| separation(problem, &limit.direction, limit.complete))
    }

    /// As [`Estimate::of`], but separation is an outcome and not an error.
    pub fn or_limit(
        problem: &Problem<'_>,
        firth: bool,
        warm: Option<LinearPredictor>,
    ) -> Result<Result<Self, Limit>, Error> {
        let explain = |failure| problem.schema.explain(failure);
        if firth && (problem.family != Family::Logistic || problem.is_multinomial()) {
            return Err(Error::Unsupported {
                what: "Firth correction",
                remedy: "that is for two-class logistic regression; add a penalty",
            });
        }
        let rows = problem.rows().count();
        if problem.x.predictors() >= rows {
            let informative = Marginals::of(problem.sample())
                .map_err(explain)?
                .informative(problem.x.predictors(), problem.intercept);
            let coefficients = informative.len() + usize::from(problem.intercept);
            if coefficients > rows {
                return Err(Error::Underdetermined { coefficients, rows });
            }
        }
        let outcome = if problem.is_multinomial() {
            multinomial::fit(problem).map(|fit| Self {
                predictors: fit.predictors,
                columns: fit.basis.columns().to_vec(),
                std_errors: fit.std_errors,
                curvature: Arc::new(Curvature {
                    basis: fit.basis,
                    information: Some(fit.information),
                }),
                deviance: fit.deviance,
                steps: fit.steps,
            })
        } else {
            let warm = warm.or_else(|| {
                problem
                    .real
                    .is_none()
                    .then(|| warm_start::find(problem))
                    .flatten()
            });
            let solution = Irls::fit(problem, firth, warm)
                .map_err(|stop| stop.map(|direction| vec![direction]));
            solution.map(|fit| Self {
                predictors: vec![fit.predictor],
                columns: fit.inverse.columns().to_vec(),
                std_errors: vec![fit.inverse.unit_errors()],
                curvature: Arc::new(Curvature {
                    basis: fit.inverse,
                    information: None,
                }),
                deviance: fit.deviance,
                steps: fit.steps,
            })
        };
        match outcome {
            Ok(estimate) => Ok(Ok(estimate)),
            Err(Stop::Separated {
                direction,
                complete,
                deviance,
            }) => Ok(Err(Limit {
                direction,
                complete,
                deviance,
            })),
            Err(Stop::Stalled) => Err(Error::NotConverged {
                solver: "the likelihood's Newton iteration",
                remedy: "check for extreme values, or add a penalty",
            }),
            Err(Stop::Failed(failure)) => Err(explain(failure)),
        }
    }

    pub fn rank(&self, intercept: bool) -> usize {
        self.predictors.len() * (self.columns.len() + usize::from(intercept))
    }
}

/// Names the columns that separate on their own or, if none does, those that make up the direction.
fn separation(problem: &Problem<'_>, direction: &[LinearPredictor], complete: bool) -> Error {
    let width = problem.x.predictors();
    // Made-up rows do not have the real ones' ranges.
    let spans = problem
        .real
        .is_none()
        .then(|| spans(problem).ok())
        .flatten()
        .unwrap_or_default();
    let mut culprits: Vec<usize> = (0..spans.len())
        .filter(|&j| separates_alone(problem, &spans[j]))
        .collect();
    if let (true, Ok(marginals)) = (culprits.is_empty(), Marginals::of(problem.sample())) {
        let slopes: Vec<Vec<f64>> = direction.iter().map(LinearPredictor::slopes).collect();
        let effect = |j: usize| {
            slopes
                .iter()
                .map(|slopes| slopes[j].abs())
                .fold(0.0, f64::max)
                * marginals.norm(j, problem.intercept)
        };
        let largest = (0..width).map(effect).fold(0.0, f64::max);
        culprits.extend((0..width).filter(|&j| effect(j) > 1e-4 * largest));
        culprits.sort_by(|&a, &b| effect(b).total_cmp(&effect(a)));
    }
    let remedy = if problem.family == Family::Logistic && !problem.is_multinomial() {
        "use Firth's correction, add a penalty, or drop what separates them"
    } else {
        "add a penalty, or drop what separates them"
    };
    Error::Separation {
        columns: culprits
            .iter()
            .map(|&j| problem.schema.columns()[j].clone())
            .collect(),
        complete,
        remedy,
    }
}

const NO_SPAN: (f64, f64) = (f64::INFINITY, f64::NEG_INFINITY);

/// Each column's least and greatest value in each class. For counts, the classes are zero and the rest.
fn spans(problem: &Problem<'_>) -> Result<Vec<Vec<(f64, f64)>>, Failure> {
    let classes = problem.classes.len().max(2);
    let mut spans = vec![vec![NO_SPAN; classes]; problem.x.predictors()];
    let mut scratch = Vec::new();
    problem.x.for_each(|batch, first| {
        for (j, spans) in spans.iter_mut().enumerate() {
            for (row, &value) in (first..)
                .zip(batch.column(j, &mut scratch))
                .filter(|&(row, _)| problem.weight(row) > 0.0)
            {
                let (low, high) = &mut spans[(problem.y[row].ceil() as usize).min(classes - 1)];
                (*low, *high) = (low.min(value), high.max(value));
            }
        }
        Ok(())
    })?;
    Ok(spans)
}

/// Whether a threshold on a column with these spans has some class, or all the positive counts, on one side.
fn separates_alone(problem: &Problem<'_>, spans: &[(f64, f64)]) -> bool {
    let span = |keep: &dyn Fn(usize) -> bool| {
        let kept = (0..spans.len())
            .filter(|&class| keep(class))
            .map(|class| spans[class]);
        kept.fold(NO_SPAN, |(low, high), span| {
            (low.min(span.0), high.max(span.1))
        })
    };
    let all = span(&|_| true);
    let is_split = |(low, high): (f64, f64), (other_low, other_high): (f64, f64)| {
        let admits = |below: f64, above: f64| {
            below <= above && (problem.intercept || (below..=above).contains(&0.0))
        };
        admits(high, other_low) || admits(other_high, low)
    };
    // A positive count pins its row's η, so it belongs to both sides.
    let counts_split = || problem.family == Family::Poisson && is_split(spans[1], all);
    let class_splits = |class: usize| is_split(spans[class], span(&|other| other != class));
    all.0 < all.1 && (counts_split() || (0..problem.classes.len()).any(class_splits))
}
