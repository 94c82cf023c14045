//! Running a job: from its specification and its input to its outcome.

use std::time::Instant;

use outsample::catalogue::{MODELS, ModelSpec, Usage, span_seconds};
use outsample::linear::Pca;
use outsample::risk::{Dataset, Metric, Model, Progress, Tunable};
use outsample::{
    AnyLearner, Backtest, Candidate, Cluster, Comparison, Explanation, Folding, Goal, Plan,
    Preprocessing, Protocol, Reserved,
};

use serde::{Deserialize, Serialize};
use table::Encoded;

use crate::outcome::{Components, Fitted, Work};
use crate::predict::model_of_needed_columns;
use crate::spec::{Extent, Schedule};
use crate::{Action, Data, Error, Input, Job, Outcome};

/// A backtest's schedule, in numbers of dates.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Counted {
    gap: Option<usize>,
    window: Option<usize>,
    refit_every: Option<usize>,
    min_history: Option<usize>,
    quantiles: Option<usize>,
}

impl Job {
    /// Reads the data and any reserved `test` rows, and does the job.
    ///
    /// # Errors
    /// As [`Job::read`] and [`Job::run_on`].
    pub fn run(&self, data: Data, test: Option<Data>) -> Result<Outcome<'static>, Error> {
        self.run_on(self.read(data, test)?, &|_| {})
    }

    /// Does the job on the input that it has read. Long work reports to `progress`, from any thread.
    ///
    /// # Errors
    /// [`Error::Model`]; [`Error::Table`] for the test rows of a search.
    pub fn run_on<'a>(
        &self,
        input: Input,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Result<Outcome<'a>, Error> {
        self.run_among(input, None, progress)
    }

    pub(crate) fn run_among<'a>(
        &self,
        mut input: Input,
        cluster: Option<Cluster>,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Result<Outcome<'a>, Error> {
        let data = input.training.data.clone().with_progress(progress);
        let job = self.with_spans_counted(&input)?;
        let work = match &self.action {
            Action::Compare { models } => job.compare(models.as_deref(), &data, &input, cluster)?,
            Action::Backtest { models, schedule } => {
                self.run_backtest(models.as_deref(), schedule, data, &input, cluster)?
            }
            Action::Fit(model) => job.fit(model, &data, &mut input)?,
            Action::Pca { components } => job.run_pca(*components, &input)?,
        };
        Ok(Outcome {
            job: self.clone(),
            input,
            work,
            model: None,
        })
    }

    pub(crate) fn with_spans_counted(&self, input: &Input) -> Result<Self, Usage> {
        Ok(Self {
            validation: self.validation.with_spans_counted(&input.training)?,
            ..self.clone()
        })
    }

    /// The model with every step around it that these data need, and the way to tune and judge it.
    pub(crate) fn learner(
        &self,
        model: &ModelSpec,
        data: &Dataset<'_>,
    ) -> Result<(AnyLearner, Protocol), Usage> {
        let recipe = model.build(&self.context(!data.schema().classes().is_empty()))?;
        let preprocessing = Preprocessing {
            all_levels: self.target.no_intercept,
            ..self.columns.preprocessing()
        };
        let learner = if self.ranks() {
            preprocessing.ranking(&recipe, data)
        } else {
            preprocessing.ahead_of(&recipe, data)
        };
        let learner = match self.target.cost_matrix()? {
            Some(costs) => AnyLearner::new(costs.over(learner)),
            None => learner,
        };
        let protocol = Protocol {
            learner_splits: recipe.learner_splits,
            ..self.validation.protocol(learner.has_choices(), self.seed)?
        };
        Ok((learner, protocol))
    }

    fn fit<'a>(
        &self,
        model: &ModelSpec,
        data: &Dataset<'a>,
        input: &mut Input,
    ) -> Result<Work<'a>, Error> {
        let data = &self.as_ranked(data).map_err(|error| input.locate(error))?;
        let (learner, protocol) = self.learner(model, data)?;
        let reserved = self
            .validation
            .test_fraction
            .map_or(Reserved::Nothing, Reserved::Fraction);
        let mut plan = protocol
            .plan(&learner, data, reserved)
            .map_err(|error| input.locate(error))?;
        if let Some(test) = &input.test {
            plan.test = Some(
                self.as_ranked(&test.data)
                    .map_err(|error| input.locate(error))?,
            );
        }
        let mut assessment = protocol
            .assess_on(&learner, &plan)
            .map_err(|error| input.locate(error))?;
        if let Some(table) = input.pending_test.take() {
            // These are the rows that `predict` would forecast: a gap in a column that was not chosen costs none.
            let model =
                model_of_needed_columns(&assessment.model).map_err(|error| input.locate(error))?;
            let test = input.set_test(table.encode_terms_like(&input.training, model.schema())?)?;
            assessment
                .score_test(&model, &plan.training, &test)
                .map_err(|error| input.locate(error))?;
            plan.test = Some(test);
        }
        Ok(Work::Fit(Box::new(Fitted {
            plan,
            learner,
            assessment,
        })))
    }

    /// To be ranked, two classes are the numbers 0 and 1.
    pub(crate) fn as_ranked<'a>(
        &self,
        data: &Dataset<'a>,
    ) -> Result<Dataset<'a>, outsample::Error> {
        match data.schema().classes().len() {
            2 if self.ranks() => data.clone().with_response(data.y()?),
            3.. if self.ranks() => Err(outsample::Error::NeedsNumbers {
                response: data.schema().response().to_owned(),
            }),
            _ => Ok(data.clone()),
        }
    }

    /// In the catalogue's order, so that the order of the list cannot settle a tie.
    fn candidates(&self, names: &[String], data: &Dataset<'_>, folds: Folding) -> Vec<Candidate> {
        let asked = MODELS
            .iter()
            .filter(|entry| names.iter().any(|name| name == entry.name));
        asked
            .filter_map(|entry| Candidate::named(entry.name, data, folds, self.seed))
            .collect()
    }

    /// A backtest's spans of time, as numbers of the dates of these rows.
    pub(crate) fn counted(&self, schedule: &Schedule, rows: &Encoded) -> Result<Counted, Usage> {
        let counted = |option: &str, extent: &Option<Extent>| {
            extent
                .as_ref()
                .map(|extent| extent.counted(option, 1, rows))
                .transpose()
        };
        Ok(Counted {
            gap: if let Some(Extent::Count(count)) = self.validation.gap {
                Some(count)
            } else {
                None
            },
            window: counted("window", &self.validation.window)?,
            refit_every: counted("refit-every", &schedule.refit_every)?,
            min_history: counted("min-history", &schedule.min_history)?,
            quantiles: schedule.quantiles,
        })
    }

    /// The seconds in a backtest's gap, if it is a span. Each label then ends just that long after its own date, however the dates are
    /// spaced.
    pub(crate) fn span_of_labels(&self, data: &Dataset<'_>) -> Result<Option<u64>, Usage> {
        let Some(Extent::Span(span)) = &self.validation.gap else {
            return Ok(None);
        };
        Usage::refuse(
            data.label_ends().is_some(),
            "give ⟨label-end⟩ or a ⟨gap⟩ that is a span of time, and not both",
        )?;
        Ok(span_seconds(span))
    }

    pub(crate) fn with_label_spans<'a>(
        &self,
        data: Dataset<'a>,
        input: &Input,
    ) -> Result<Dataset<'a>, Error> {
        let rows = &input.training;
        let ends = self
            .span_of_labels(&data)?
            .and_then(|seconds| rows.times_after(seconds));
        match rows.data.times().zip(ends) {
            Some((times, ends)) => data
                .with_label_spans(times, &ends)
                .map_err(|error| input.locate(error)),
            None => Ok(data),
        }
    }

    pub(crate) fn backtest(
        &self,
        models: Option<&[String]>,
        schedule: Counted,
        data: &Dataset<'_>,
    ) -> Backtest {
        Backtest {
            candidates: models.map(|names| self.candidates(names, data, Folding::default())),
            preprocessing: self.columns.preprocessing(),
            goal: self.target.goal,
            gap: schedule.gap,
            window: schedule.window,
            refit_every: schedule.refit_every,
            min_history: schedule.min_history,
            quantiles: schedule.quantiles,
            metric: self.validation.metric.map(Metric::from),
            seed: self.seed,
            cluster: None,
        }
    }

    fn run_backtest(
        &self,
        models: Option<&[String]>,
        schedule: &Schedule,
        data: Dataset<'_>,
        input: &Input,
        cluster: Option<Cluster>,
    ) -> Result<Work<'static>, Error> {
        let started = Instant::now();
        let rows = &input.training;
        let data = self.with_label_spans(data, input)?;
        let backtest = Backtest {
            cluster,
            ..self.backtest(models, self.counted(schedule, rows)?, &data)
        };
        let backtested = backtest
            .run(&data, &rows.unlabelled)
            .map_err(|error| input.locate(error))?;
        Ok(Work::Backtest(
            Box::new(backtested),
            started.elapsed().as_secs_f64(),
        ))
    }

    /// `period` names the column of times.
    pub(crate) fn comparison(
        &self,
        models: Option<&[String]>,
        data: &Dataset<'_>,
        period: Option<&str>,
    ) -> Result<Comparison, Usage> {
        let protocol = self.validation.protocol(true, self.seed)?;
        Ok(Comparison {
            candidates: models.map(|names| self.candidates(names, data, protocol.folds)),
            level_only: self.target.goal == Some(Goal::Level),
            preprocessing: self.columns.preprocessing(),
            folds: protocol.folds,
            nested: protocol.nested,
            one_se: protocol.one_se,
            metric: protocol.metric,
            period: period.map(str::to_owned),
            costs: self.target.cost_matrix()?,
            seed: self.seed,
            cluster: None,
        })
    }

    pub(crate) fn plan<'a>(
        &self,
        comparison: &Comparison,
        data: &Dataset<'a>,
        test: Option<Dataset<'a>>,
    ) -> Result<Plan<'a>, outsample::Error> {
        let reserved = match test {
            Some(_) => Some(Reserved::Nothing),
            None => self.validation.test_fraction.map(Reserved::Fraction),
        };
        let mut plan = comparison.plan(data, reserved)?;
        plan.test = plan.test.or(test);
        Ok(plan)
    }

    fn compare<'a>(
        &self,
        models: Option<&[String]>,
        data: &Dataset<'a>,
        input: &Input,
        cluster: Option<Cluster>,
    ) -> Result<Work<'a>, Error> {
        let protocol = self.validation.protocol(true, self.seed)?;
        let comparison = Comparison {
            cluster,
            ..self.comparison(models, data, input.training.time_column())?
        };
        let test = input.test.as_ref().map(|test| test.data.clone());
        let plan = self
            .plan(&comparison, data, test)
            .map_err(|error| input.locate(error))?;
        if self.ranks() {
            Usage::refuse(
                protocol.importances,
                "⟨importance⟩ explains the level's model; for the ranking model, add it to the `fit` that refits it",
            )?;
            return Ok(Work::Rank(Box::new(
                comparison
                    .rank_within_dates(&plan)
                    .map_err(|error| input.locate(error))?,
            )));
        }
        let mut compared = comparison
            .run_on(plan)
            .map_err(|error| input.locate(error))?;
        if protocol.importances {
            let chosen = compared.chosen();
            let explanation = Explanation::of(
                &chosen.assessment,
                &chosen.learner,
                &compared.plan,
                protocol.folds,
                self.seed,
            );
            compared.ranking[0]
                .assessment
                .explain(explanation.map_err(|error| input.locate(error))?);
        }
        Ok(Work::Compare(Box::new(compared)))
    }

    pub(crate) fn pca(&self, components: Option<usize>) -> Pca {
        let pca = Pca::default().standardize(!self.columns.no_standardize);
        match components {
            Some(count) => pca.components(count),
            None => pca,
        }
    }

    fn run_pca(&self, components: Option<usize>, input: &Input) -> Result<Work<'static>, Error> {
        let started = Instant::now();
        let (data, steps) = self
            .columns
            .preprocessing()
            .apply(&input.training.data)
            .map_err(|error| input.locate(error))?;
        let model = self
            .pca(components)
            .fit(&data)
            .map_err(|error| input.locate(error))?;
        let notes = input
            .notes()
            .chain(steps)
            .chain(model.notes().iter().cloned())
            .collect();
        Ok(Work::Pca(Box::new(Components {
            model,
            data,
            notes,
            seconds: started.elapsed().as_secs_f64(),
        })))
    }
}
