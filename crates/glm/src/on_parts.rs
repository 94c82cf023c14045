//! A model of one equation on rows that stay in their partitions. Each Newton step is one pass, which gives the working rows' moments.
//!
//! All else comes from made-up rows with the real ones' moments. Cost: O(nk²) a step, of which a start from the rows' sample leaves about four.
//! Invariant: the steps, and the verdict on separation, are those of the rows in memory from the same start.

use core_linalg::{Failure, LinearPredictor, Sample};
use risk::authoring::{OnParts, RowScores, pass_kind, typetag};
use risk::parts::{Part, Parts, Pass, Side};
use risk::{Dataset, Error};
use serde::{Deserialize, Serialize};

use crate::estimate::Estimate;
use crate::inference::{Errors, LikelihoodFit};
use crate::irls::{self, Irls};
use crate::problem::{Problem, Real, check_counts};
use crate::{Family, GlmModel};

/// What a worker needs to pose the problem on its own rows, which may lack a class or any weight.
#[derive(Clone, Serialize, Deserialize)]
struct Posing {
    family: Family,
    intercept: bool,
    classes: Vec<usize>,
}

impl Posing {
    fn of(problem: &Problem<'_>) -> Self {
        Self {
            family: problem.family,
            intercept: problem.intercept,
            classes: problem.classes.clone(),
        }
    }

    fn on<'a>(&self, data: &'a Dataset<'_>) -> Result<Problem<'a>, Error> {
        data.check_no_missing()?;
        let y = data.y()?;
        let position = |&class: &f64| f64::from(class as usize == self.classes[1]);
        Ok(Problem {
            family: self.family,
            intercept: self.intercept,
            schema: data.schema(),
            x: Sample::new(data.try_x()?, None, None).into(),
            y: if self.classes.is_empty() {
                y.into()
            } else {
                y.iter().map(position).collect()
            },
            weights: data.weights(),
            classes: self.classes.clone(),
            real: None,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Stepping {
    posing: Posing,
    columns: Vec<usize>,
    point: LinearPredictor,
    before: Option<LinearPredictor>,
}

pass_kind!("newton_step", Stepping);

impl Pass for Stepping {
    type Answer = irls::Pass;

    fn map(&self, part: &Part) -> Result<irls::Pass, Error> {
        let problem = self.posing.on(&part.data)?;
        Irls::pass_over(&problem, &self.columns, &self.point, self.before.as_ref())
            .map_err(|failure| problem.schema.explain(failure))
    }

    fn merge(&self, mut earlier: irls::Pass, later: irls::Pass) -> Result<irls::Pass, Error> {
        earlier.append(later);
        Ok(earlier)
    }
}

pub(crate) fn pass(
    problem: &Problem<'_>,
    parts: &Parts,
    columns: &[usize],
    point: &LinearPredictor,
    before: Option<&LinearPredictor>,
) -> Result<irls::Pass, Failure> {
    let stepping = Stepping {
        posing: Posing::of(problem),
        columns: columns.to_vec(),
        point: point.clone(),
        before: before.cloned(),
    };
    parts.run(stepping).map_err(|error| Failure::Unreadable {
        cause: error.to_string(),
    })
}

/// Checks the counts, and gives their [`Problem::null_sums`] at this level.
#[derive(Serialize, Deserialize)]
struct SummingCounts(Posing, f64);

pass_kind!("count_sums", SummingCounts);

impl Pass for SummingCounts {
    type Answer = [f64; 2];

    fn map(&self, part: &Part) -> Result<[f64; 2], Error> {
        check_counts(&part.data)?;
        Ok(self.0.on(&part.data)?.null_sums(self.1))
    }

    fn merge(&self, earlier: [f64; 2], later: [f64; 2]) -> Result<[f64; 2], Error> {
        Ok([earlier[0] + later[0], earlier[1] + later[1]])
    }
}

#[derive(Serialize, Deserialize)]
struct Scoring(Posing, LinearPredictor);

#[typetag::serde(name = "glm")]
impl RowScores for Scoring {
    fn scores(&self, data: &Dataset<'_>) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let eta = self.1.predict(data.try_x()?);
        let response = self.0.on(data)?.respond(0..eta.len(), &eta);
        Ok((response.scores, response.information))
    }
}

/// The model of a side's training rows.
pub(crate) fn fit(
    parts: &Parts,
    side: &Side,
    family: Family,
    intercept: bool,
    errors: Errors,
) -> Result<GlmModel, Error> {
    let training = parts.select(&side.train);
    let rows = training.made_up_rows()?;
    let mut problem = Problem::of_any_response(&rows, family, intercept)?;
    if problem.is_multinomial() {
        return Err(Error::NeedsRows {
            what: "logistic regression of more than two classes",
        });
    }
    let posing = Posing::of(&problem);
    let mut null_sums = [0.0; 2];
    if family == Family::Poisson {
        null_sums = training
            .outcomes()
            .run(SummingCounts(posing.clone(), problem.starting_level()))?;
    }
    problem.real = Some(Real {
        parts: &training,
        null_sums,
    });

    let estimate = Estimate::of(&problem, false, start(parts, side, &posing)?)?;
    let mut inference =
        LikelihoodFit::new(&problem, &estimate, false, training.observations()?, None);
    if !side.is_fold() && errors.may_change(training.outline()) {
        let residuals = OnParts::new(
            &training,
            Scoring(posing, estimate.predictors[0].clone()),
            &estimate.curvature.basis,
        );
        inference.adjust(training.outline(), &residuals, &estimate, errors)?;
    }
    GlmModel::from_estimate(parts.schema(), &problem, estimate, inference)
}

/// The fit to the side's share of the rows' sample, unless the sample is all the rows.
fn start(parts: &Parts, side: &Side, posing: &Posing) -> Result<Option<LinearPredictor>, Error> {
    let sample = parts.sample()?;
    let is_training = |rows: &Part, row: usize| {
        !side.is_fold()
            || side
                .train
                .binary_search(&(rows.blocks[row] as usize))
                .is_ok()
    };
    let Some(rows) = (!sample.is_whole)
        .then(|| sample.rows.filter(is_training))
        .flatten()
    else {
        return Ok(None);
    };
    Ok(Irls::fit(&posing.on(&rows.data)?, false, None)
        .ok()
        .map(|fit| fit.predictor))
}
