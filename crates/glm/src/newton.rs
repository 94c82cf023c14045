//! The Newton loop with step halving that every unpenalised fit shares, and its verdict on separation.
//!
//! Under separation the deviance settles while η drifts on, so a fit has converged only when its
//! steps in η vanish too. It is separated when a step moves no row away from its outcome, which is
//! a direction of endless ascent. Invariant: a fit that merely has extreme probabilities converges.

use core_linalg::Failure;

use crate::motion::Motion;

/// A regular fit takes about ten steps. A separated one gains about 1 in η a step, and shows itself well within this many.
const MAX_STEPS: usize = 300;

/// A step that moves η by under √this, weighted by the information, changes nothing that can be printed.
pub(crate) const CONVERGED: f64 = 1e-17;

/// Below this a step is too small to judge by the deviance, and if it stops shrinking it is rounding error.
const NEAR: f64 = 1e-11;

/// An error of δ in each η moves the deviance by about 2δ√I, for information I, and a step lowers it by size × I. So a
/// step whose size is under this many δ cannot be judged by the deviance either, to eight standard deviations.
const ROUNDINGS: f64 = 16.0;

/// Rows that still drift once the steps are this small have no weight left to hold them.
const WEIGHTLESS: f64 = 1e-14;

/// A relative change in some row's η above this is drift. Separated rows move by about 1/η a step.
const DRIFT: f64 = 1e-3;

/// A step is a direction of endless ascent if no row loses more than this share of the largest move.
const ASCENT: f64 = 1e-6;

/// If every row's margin is above this, which is far more than the rounding in η, the classes are completely separated.
const SEPARATING_MARGIN: f64 = 1e-6;

/// Steps that keep less than this share of their length converge within a hundred by themselves.
const SLOW: f64 = 0.8;

/// A likelihood to climb.
pub(crate) trait Surface {
    type Point: Clone;
    /// What inference needs at the optimum.
    type Information;

    /// The likelihood at `point`, and the motion to it from any point `before`.
    fn evaluate(
        &self,
        point: &Self::Point,
        before: Option<&Self::Point>,
    ) -> Result<Evaluation<Self>, Failure>;

    fn moved(&self, point: &Self::Point, share: f64, step: &Self::Point) -> Self::Point;

    /// Whether the objective can lack a minimum.
    fn can_separate(&self) -> bool {
        true
    }
}

pub(crate) struct Evaluation<S: Surface + ?Sized> {
    pub deviance: f64,
    /// The deviance, with any penalty.
    pub objective: f64,
    pub motion: Motion,
    /// `None` if the information is singular here.
    pub newton: Option<Newton<S>>,
}

pub(crate) struct Newton<S: Surface + ?Sized> {
    pub step: S::Point,
    /// The step's mean square in η, weighted by the information.
    pub size: f64,
    /// The typical rounding error in η, which is large when nearly dependent columns have slopes that cancel.
    pub rounding: f64,
    pub information: S::Information,
}

pub(crate) struct Optimum<S: Surface> {
    pub point: S::Point,
    pub deviance: f64,
    pub information: S::Information,
    pub steps: usize,
}

/// Why there is no optimum.
pub(crate) enum Stop<P> {
    /// With the deviance that the drift tends to.
    Separated {
        direction: P,
        complete: bool,
        deviance: f64,
    },
    Stalled,
    Failed(Failure),
}

impl<P> From<Failure> for Stop<P> {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

/// Climbs from `point`, whose evaluation is `now`.
pub(crate) fn climb<S: Surface>(
    surface: &S,
    mut point: S::Point,
    mut now: Evaluation<S>,
) -> Result<Optimum<S>, Stop<S::Point>> {
    let mut drift = 0.0;
    let mut last_size = f64::INFINITY;
    let mut ascent = None;
    let mut is_ascending = false;
    for steps in 1..=MAX_STEPS {
        core_linalg::checkpoint();
        let Some(Newton {
            step,
            size,
            rounding,
            information,
        }) = now.newton.take()
        else {
            break;
        };
        let is_near = size <= NEAR.max(ROUNDINGS * rounding);
        if drift < DRIFT && (size <= CONVERGED || (is_near && size >= last_size)) {
            return Ok(Optimum {
                point: surface.moved(&point, 1.0, &step),
                deviance: now.deviance,
                information,
                steps,
            });
        }
        if is_ascending && size <= WEIGHTLESS {
            break;
        }
        let Some(mut trial) = halve(surface, &point, &step, now.objective, is_near)? else {
            break;
        };
        if !surface.can_separate() {
            trial = extrapolate(surface, &point, (&step, size), trial, is_near)?;
        }
        let (next_point, next) = trial;
        let motion = next.motion;
        drift = motion.drift;
        if surface.can_separate() {
            if motion.margin > SEPARATING_MARGIN {
                return Err(Stop::Separated {
                    direction: next_point,
                    complete: true,
                    deviance: 0.0,
                });
            }
            is_ascending = drift >= DRIFT && motion.margin_of_change >= -ASCENT * motion.change;
            ascent = if is_ascending { Some(step) } else { ascent };
        }
        (point, now, last_size) = (next_point, next, size);
    }
    Err(match ascent {
        Some(direction) => Stop::Separated {
            direction,
            complete: false,
            deviance: now.deviance,
        },
        None => Stop::Stalled,
    })
}

type Trial<S> = (<S as Surface>::Point, Evaluation<S>);

/// The longest of the step, its half, its quarter and so on that does not raise the objective.
fn halve<S: Surface>(
    surface: &S,
    point: &S::Point,
    step: &S::Point,
    objective: f64,
    is_near: bool,
) -> Result<Option<Trial<S>>, Failure> {
    for halvings in 0..60 {
        let trial = surface.moved(point, 0.5_f64.powi(halvings), step);
        let evaluation = surface.evaluate(&trial, Some(point))?;
        if evaluation.objective <= objective + 1e-12 * objective.abs()
            || (is_near && evaluation.objective.is_finite())
        {
            return Ok(Some((trial, evaluation)));
        }
    }
    Ok(None)
}

/// Firth's steps use an inexact curvature, so on a flat ridge each is nearly as long as the last. This goes straight to the sum of
/// their geometric series (Aitken), if that does better than the `plain` step.
fn extrapolate<S: Surface>(
    surface: &S,
    point: &S::Point,
    (step, size): (&S::Point, f64),
    plain: Trial<S>,
    is_near: bool,
) -> Result<Trial<S>, Failure> {
    let next_size = |evaluation: &Evaluation<S>| {
        evaluation
            .newton
            .as_ref()
            .map_or(f64::INFINITY, |newton| newton.size)
    };
    let ratio = (next_size(&plain.1) / size).sqrt();
    if !(SLOW..1.0).contains(&ratio) {
        return Ok(plain);
    }
    let far = surface.moved(point, 1.0 / (1.0 - ratio), step);
    let evaluation = surface.evaluate(&far, Some(point))?;
    let is_better = next_size(&evaluation) < next_size(&plain.1)
        && (is_near || evaluation.objective <= plain.1.objective);
    Ok(if is_better { (far, evaluation) } else { plain })
}

impl<P> Stop<P> {
    pub fn map<Q>(self, convert: impl FnOnce(P) -> Q) -> Stop<Q> {
        match self {
            Self::Separated {
                direction,
                complete,
                deviance,
            } => Stop::Separated {
                direction: convert(direction),
                complete,
                deviance,
            },
            Self::Stalled => Stop::Stalled,
            Self::Failed(failure) => Stop::Failed(failure),
        }
    }
}
