//! The honest protocol: reserve test rows, tune by cross-validation, refit, and score the reserved rows once.

use std::time::Instant;

use risk::{
    AnyModel, CrossValidation, Dataset, Error, Learner, Metric, Model, Scheme, Splits, Splitter,
    Tunable,
};

use crate::plan::PlannedFolds;

use crate::{
    AnyLearner, Assessment, Caveat, Explanation, Folding, Plan, Reason, Reserved, Scored, Seconds,
    Validation,
};

/// How a learner is tuned and judged. The default tunes on safe folds if it must, and does nothing more.
///
/// ```
/// use outsample::prelude::*;
///
/// let x = Matrix::from_fn(60, 3, |i, j| ((i * i * (j + 1)) as f64).sin());
/// let (data, lasso) = (Dataset::new(&x, x.column(0))?, AnyLearner::new(Lasso::default()));
/// let result = Protocol { nested: true, ..Protocol::default() }.assess(&lasso, &data, Reserved::Nothing)?;
/// assert!(result.cv.is_some_and(|cv| cv.scores.loss() < 0.01));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Protocol {
    /// Where the folds come from.
    pub folds: Folding,
    /// Whether folds are wanted. A learner that neither tunes nor searches is then cross-validated.
    pub cross_validate: bool,
    /// Whether to cross-validate any learner, repeating its tuning or search inside each fold.
    pub nested: bool,
    /// Whether to take the simplest setting within one standard error of the best.
    pub one_se: bool,
    /// The loss to tune on, in place of the learner's usual one.
    pub metric: Option<Metric>,
    /// Whether the learner holds rows out by itself, as in early stopping, so that the scheme should be reported.
    pub learner_splits: bool,
    /// Whether to measure the terms' importances, as an [`Explanation`] does.
    pub importances: bool,
    /// The seed for drawing reserved rows.
    pub seed: u64,
}

impl Protocol {
    /// Fits and judges `learner`.
    ///
    /// # Errors
    /// The splitter's or the learner's.
    pub fn assess(
        &self,
        learner: &AnyLearner,
        data: &Dataset<'_>,
        reserved: Reserved<'_>,
    ) -> Result<Assessment, Error> {
        self.assess_on(learner, &self.plan(learner, data, reserved)?)
    }

    /// Divides the data as [`Protocol::assess`] would.
    ///
    /// # Errors
    /// The splitter's.
    pub fn plan<'a>(
        &self,
        learner: &AnyLearner,
        data: &Dataset<'a>,
        reserved: Reserved<'a>,
    ) -> Result<Plan<'a>, Error> {
        let splits_rows = self.splits_rows(learner) || matches!(reserved, Reserved::Fraction(_));
        Plan::new(data, reserved, splits_rows.then_some(self.folds), self.seed)
    }

    /// Whether fitting and judging `learner` takes folds.
    pub fn splits_rows(&self, learner: &AnyLearner) -> bool {
        learner.has_choices() || self.learner_splits || self.nested || self.cross_validate
    }

    /// Fits and judges `learner` on data that are already divided.
    ///
    /// # Errors
    /// As [`Protocol::assess`].
    pub fn assess_on(&self, learner: &AnyLearner, plan: &Plan<'_>) -> Result<Assessment, Error> {
        self.run(learner, plan)
            .map_err(|error| plan.renumber(error))
    }

    /// As [`Protocol::assess_on`], with an error's row numbered within the plan's training or test rows.
    fn run(&self, learner: &AnyLearner, plan: &Plan<'_>) -> Result<Assessment, Error> {
        let started = Instant::now();
        let model = self.fit(learner, plan)?;
        self.judge(learner, model, plan, started)
    }

    /// Tunes and fits `learner` on a plan's training rows, and measures nothing.
    ///
    /// # Errors
    /// The splitter's or the learner's.
    pub fn fit(&self, learner: &AnyLearner, plan: &Plan<'_>) -> Result<AnyModel, Error> {
        if learner.has_choices() {
            self.tuned(learner, plan.planned_folds()?)
                .fit(&plan.training)
        } else {
            learner.fit(&plan.window_of(&plan.training))
        }
    }

    /// As [`Protocol::fit`], tuning on the caller's own splits of `data`.
    ///
    /// # Errors
    /// The learner's; [`Error::Shape`] if they are splits of other rows.
    pub fn fit_on_splits(
        &self,
        learner: &AnyLearner,
        data: &Dataset<'_>,
        splits: Splits,
    ) -> Result<AnyModel, Error> {
        splits.check(data)?;
        let scheme = Scheme::GivenFolds;
        self.tuned(learner, PlannedFolds { scheme, splits })
            .fit(data)
    }

    /// Everything but the fit: `model` is what `learner` gave on this plan, in the time since `started`.
    pub(crate) fn judge(
        &self,
        learner: &AnyLearner,
        model: AnyModel,
        plan: &Plan<'_>,
        started: Instant,
    ) -> Result<Assessment, Error> {
        let fitted_rows = &plan.window_of(&plan.training);
        let mut summary = model.summary();
        let mut fit_time = started.elapsed();
        // Looking at the rows is part of fitting when it chose the split. Otherwise it serves the scores and their caveats.
        if plan.draws_reserved_rows() || matches!(plan.folds, Some((_, Reason::Found { .. }))) {
            fit_time += plan.took;
        }

        let training_mean = fitted_rows.response_mean()?;
        let train = Scored::new(model.forecast_for(fitted_rows)?, fitted_rows, training_mean)?;
        let diagnostics = if plan.rows_are_independent() {
            model.diagnostics(fitted_rows)?
        } else {
            Vec::new()
        };
        // An error that helped to choose a setting or a subset is too low to show.
        let chooses = summary.tuning.is_some() || summary.selection.is_some();
        summary
            .statistics
            .extend(diagnostics.iter().filter(|_| !chooses));
        let (cv, outer_folds) = self.cross_validation(learner, plan, chooses)?.unzip();
        let mut assessment = Assessment {
            caveats: Caveat::of_fit(plan, &summary, &train.forecast),
            validation: self.validation(learner, plan, outer_folds)?,
            seconds: Seconds {
                fit: fit_time.as_secs_f64(),
                ..Seconds::default()
            },
            model: model.clone(),
            summary,
            diagnostics,
            importances: None,
            partial_dependence: Vec::new(),
            train,
            cv,
            test: None,
            training_mean,
        };
        if self.importances {
            assessment.explain(Explanation::of(
                &assessment,
                learner,
                plan,
                self.folds,
                self.seed,
            )?);
        }
        if let Some(test) = &plan.test {
            assessment.score_test(&model, &plan.training, test)?;
        }
        let Seconds {
            fit,
            predict,
            score,
        } = &mut assessment.seconds;
        *score = ((started.elapsed() + plan.took).as_secs_f64() - *fit - *predict).max(0.0);
        Ok(assessment)
    }

    /// The scores of the whole procedure on the folds, and their number, if they are wanted and would be honest.
    fn cross_validation(
        &self,
        learner: &AnyLearner,
        plan: &Plan<'_>,
        chooses: bool,
    ) -> Result<Option<(CrossValidation, usize)>, Error> {
        if plan.scheme().is_none() || !(self.nested || (self.cross_validate && !chooses)) {
            return Ok(None);
        }
        let splits = if chooses {
            plan.outer_splits()?
        } else {
            plan.splits()?.clone()
        };
        let forecasts = self
            .for_folds(learner, plan)
            .held_out(&plan.training, &splits)?;
        Ok(Some((
            CrossValidation::of(&plan.training, &splits, &forecasts)?,
            splits.count(),
        )))
    }

    pub(crate) fn validation(
        &self,
        learner: &AnyLearner,
        plan: &Plan<'_>,
        outer_folds: Option<usize>,
    ) -> Result<Option<Validation>, Error> {
        let Some((scheme, reason)) = plan.folds.clone() else {
            return Ok(None);
        };
        let folds = match outer_folds {
            None if learner.has_choices() || self.cross_validate || self.learner_splits => {
                Some(plan.splits()?.count())
            }
            folds => folds,
        };
        Ok(Some(Validation {
            scheme: scheme.name(),
            folds,
            gap: scheme.gap().unwrap_or(0),
            window: scheme.window(),
            reserved: plan.draws_reserved_rows().then(|| {
                if plan.reserves_latest() {
                    "latest"
                } else {
                    "random"
                }
            }),
            reason,
        }))
    }

    /// The learner as it is fitted inside a fold: tuned, if it must be, on as many inner folds as the rows allow.
    fn for_folds(&self, learner: &AnyLearner, plan: &Plan<'_>) -> AnyLearner {
        match plan.scheme() {
            Some(scheme) if learner.has_choices() => self.tuned(learner, scheme.lenient()),
            _ => learner.clone(),
        }
    }

    fn tuned(&self, learner: &AnyLearner, folds: impl Splitter + 'static) -> AnyLearner {
        let tuned = learner.clone().tuned(folds).one_se(self.one_se);
        AnyLearner::new(match self.metric {
            Some(metric) => tuned.metric(metric),
            None => tuned,
        })
    }
}
