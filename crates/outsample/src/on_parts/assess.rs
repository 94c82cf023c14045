//! Fitting and judging one learner on rows in partitions.

use std::time::Instant;

use risk::authoring::Rule;
use risk::parts::{Folded, Forecaster, Parts};
use risk::{
    AnyLearner, AnyModel, CrossValidation, Dataset, Error, FinalModel, Forecast, Judged, Judging,
    Metric, Model, Splitter,
};

use super::tuning::{Chosen, FoldModels, on_folds, training_mean};
use super::{Finished, PartsPlan};
use crate::assessment::{finish_with, needs_stand_ins};
use crate::{Assessment, Caveat, Protocol, Scored, Seconds};

impl Protocol {
    /// As [`Protocol::plan`], for rows in partitions, of which this `share` may be reserved.
    ///
    /// # Errors
    /// The splitter's or the engine's.
    pub fn plan_parts(
        &self,
        learner: &AnyLearner,
        parts: &Parts,
        share: Option<f64>,
    ) -> Result<PartsPlan, Error> {
        let needs_folds = self.splits_rows(learner);
        PartsPlan::new(
            parts,
            share,
            (needs_folds || share.is_some()).then_some(self.folds),
            needs_folds,
            self.seed,
        )
    }

    /// As [`Protocol::assess_on`] and [`Assessment::final_model`]. There are no leave-one-out errors.
    ///
    /// # Errors
    /// The learner's or the engine's; [`Error::NeedsRows`] for importances.
    pub fn assess_parts(
        &self,
        learner: &AnyLearner,
        plan: &PartsPlan,
        fills_gaps: bool,
    ) -> Result<Finished<Assessment>, Error> {
        if self.importances {
            return Err(Error::NeedsRows {
                what: "⟨importance⟩",
            });
        }
        let started = Instant::now();
        let chosen = Chosen::new(learner, || plan.folded().cloned(), self.rule())?;
        let fitted = plan.window_of(&plan.training)?;
        let model = chosen.fit(&fitted)?;
        let fit_time = started.elapsed();

        let mut assessment = plan.assess(std::slice::from_ref(&model))?.remove(0);
        let chooses = assessment.summary.tuning.is_some() || assessment.summary.selection.is_some();
        let mut outer_folds = None;
        if plan.of_samples.scheme().is_some() && (self.nested || (self.cross_validate && !chooses))
        {
            let folded = match plan.of_samples.outer_scheme().filter(|_| chooses) {
                Some(outer) => outer.split_parts(&plan.training)?,
                None => plan.folded()?.clone(),
            };
            let judged =
                on_folds(&folded, &[&self.fit_folds(&chosen, plan, &folded)?], None)?.run()?;
            assessment.cv = Some(CrossValidation::of_parts(&folded, &judged, 0)?.0);
            outer_folds = Some(folded.splits.count());
        }
        assessment.validation = self.validation(learner, &plan.of_samples, outer_folds)?;
        plan.score_test(&mut [&mut assessment], None)?;

        let held_out = || match (&assessment.cv, &chosen.tuning) {
            (Some(cv), _) => Ok(Some((
                cv.forecast.clone(),
                plan.of_samples.training.select_outcomes(&cv.rows),
            ))),
            (None, Some(_)) => chosen.fit_folds(plan.folded()?)?.held_out(plan.folded()?),
            (None, None) => Ok(assessment
                .test
                .as_ref()
                .map(|test| test.forecast.clone())
                .zip(plan.of_samples.test.clone())),
        };
        let model = finish(model, &fitted, fills_gaps, held_out)?;
        assessment.seconds = Seconds {
            fit: (plan.of_samples.took + fit_time).as_secs_f64(),
            predict: 0.0,
            score: (started.elapsed() - fit_time).as_secs_f64(),
        };
        Ok(Finished {
            result: assessment,
            model,
        })
    }

    fn rule(&self) -> Rule {
        Rule {
            metric: self.metric,
            one_se: self.one_se,
        }
    }

    /// The whole procedure's model of each fold, which is tuned afresh there if it must be.
    fn fit_folds(
        &self,
        chosen: &Chosen,
        plan: &PartsPlan,
        folded: &Folded,
    ) -> Result<FoldModels, Error> {
        if chosen.tuning.is_none() {
            return chosen.fit_folds(folded);
        }
        let inner = plan.of_samples.required_scheme()?.lenient();
        let mut models = Vec::new();
        for side in folded.sides() {
            let folded = inner.split_parts(&folded.parts.select(&side.train))?;
            let tuned = Chosen::new(&chosen.learner, || Ok(folded.clone()), self.rule())?;
            models.push(tuned.fit(&inner.final_parts(&folded.parts)?)?);
        }
        Ok(FoldModels {
            rows: folded.parts.clone(),
            models,
        })
    }
}

impl PartsPlan {
    /// What is known of each of these models from the rows that they were fitted to. One pass scores them all.
    pub(crate) fn assess(&self, models: &[AnyModel]) -> Result<Vec<Assessment>, Error> {
        let fitted = self.window_of(&self.training)?;
        let training_mean = training_mean(&fitted)?;
        let judged = judge(&fitted, models.to_vec(), training_mean, None)?;
        let assessment = |(position, model): (usize, &AnyModel)| {
            let train = scored(&judged, position)?;
            let summary = model.summary();
            Ok(Assessment {
                caveats: Caveat::of_fit(&self.of_samples, &summary, &train.forecast),
                model: model.clone(),
                summary,
                diagnostics: Vec::new(),
                importances: None,
                partial_dependence: Vec::new(),
                validation: None,
                train,
                cv: None,
                test: None,
                seconds: Seconds::default(),
                training_mean,
            })
        };
        models.iter().enumerate().map(assessment).collect()
    }

    /// Scores any reserved rows, in one pass for all the models.
    pub(crate) fn score_test(
        &self,
        assessments: &mut [&mut Assessment],
        against: Option<(Metric, usize)>,
    ) -> Result<Option<Judged>, Error> {
        let Some((test, sample)) = self.test.as_ref().zip(self.of_samples.test.as_ref()) else {
            return Ok(None);
        };
        let ready = |assessment: &&mut Assessment| match assessment.model.clone() {
            model if needs_stand_ins(&model, test.outline()) => {
                Ok(
                    FinalModel::of_parts(model, &self.training, test.outline().has_missing())?
                        .into(),
                )
            }
            model => Ok(model),
        };
        let models = assessments
            .iter()
            .map(ready)
            .collect::<Result<_, Error>>()?;
        let judged = judge(test, models, assessments[0].training_mean, against)?;
        for (position, assessment) in assessments.iter_mut().enumerate() {
            assessment.test = Some(scored(&judged, position)?);
            assessment
                .caveats
                .extend(Caveat::of_test(&self.of_samples.training, sample));
        }
        Ok(Some(judged))
    }
}

fn judge(
    parts: &Parts,
    models: Vec<AnyModel>,
    training_mean: f64,
    against: Option<(Metric, usize)>,
) -> Result<Judged, Error> {
    let forecasters = vec![Forecaster {
        blocks: parts.whole().train,
        models,
    }];
    Judging {
        parts,
        forecasters,
        training_means: vec![training_mean],
        against,
    }
    .run()
}

fn scored(judged: &Judged, model: usize) -> Result<Scored, Error> {
    Ok(Scored {
        rows: judged.rows,
        scores: judged.scores[model].clone(),
        forecast: judged.sample.as_ref().ok_or(Error::Empty)?.forecasts[model].clone(),
    })
}

/// `model` of the rows that it was `fitted` to, ready for new ones.
pub(crate) fn finish(
    model: AnyModel,
    fitted: &Parts,
    fills_gaps: bool,
    held_out: impl FnOnce() -> Result<Option<(Forecast, Dataset<'static>)>, Error>,
) -> Result<AnyModel, Error> {
    finish_with(model, fills_gaps, held_out, |model| {
        FinalModel::of_parts(model, fitted, fills_gaps)
    })
}
