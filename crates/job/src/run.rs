//! Running a job: from its specification and its input to its outcome.

use std::time::Instant;

use outsample::catalogue::{MODELS, ModelSpec};
use outsample::linear::Pca;
use outsample::risk::{Dataset, Model, Progress, Tunable};
use outsample::{
    AnyLearner, Candidate, Comparison, Explanation, Preprocessing, Protocol, Reserved,
};

use crate::outcome::{Components, Fitted, Work};
use crate::predict::model_of_needed_columns;
use crate::{Action, Data, Error, Input, Job, Outcome};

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
        mut input: Input,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Result<Outcome<'a>, Error> {
        let data = input.training.data.clone().with_progress(progress);
        let job = Self {
            validation: self.validation.with_spans_counted(&input.training)?,
            ..self.clone()
        };
        let work = match &self.action {
            Action::Compare { models } => job.compare(models.as_deref(), &data, &input)?,
            Action::Fit(model) => job.fit(model, &data, &mut input)?,
            Action::Pca { components } => job.pca(*components, &input)?,
        };
        Ok(Outcome { job, input, work })
    }

    fn fit<'a>(
        &self,
        model: &ModelSpec,
        data: &Dataset<'a>,
        input: &mut Input,
    ) -> Result<Work<'a>, Error> {
        let recipe = model.build(&self.context(!data.schema().classes().is_empty()))?;

        let preprocessing = Preprocessing {
            all_levels: self.target.no_intercept,
            ..self.columns.preprocessing()
        };
        let learner = preprocessing.ahead_of(&recipe, data);
        let learner = match self.target.cost_matrix()? {
            Some(costs) => AnyLearner::new(costs.over(learner)),
            None => learner,
        };
        let protocol = Protocol {
            learner_splits: recipe.learner_splits,

            ..self.validation.protocol(learner.has_choices(), self.seed)?
        };

        let reserved = self
            .validation
            .test_fraction
            .map_or(Reserved::Nothing, Reserved::Fraction);
        let mut plan = protocol
            .plan(&learner, data, reserved)
            .map_err(|error| input.locate(error))?;
        plan.test = plan
            .test
            .or_else(|| input.test.as_ref().map(|test| test.data.clone()));
        let mut assessment = protocol
            .assess_on(&learner, &plan)
            .map_err(|error| input.locate(error))?;
        if let Some(table) = input.pending_test.take() {
            // These are the rows that `predict` would forecast: a gap in a column that was not chosen costs none.
            let model =
                model_of_needed_columns(&assessment.model).map_err(|error| input.locate(error))?;
            let test = input
                .test
                .insert(table.encode_terms_like(&input.training, model.schema())?)
                .data
                .clone();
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

    fn compare<'a>(
        &self,
        models: Option<&[String]>,
        data: &Dataset<'a>,
        input: &Input,
    ) -> Result<Work<'a>, Error> {
        let protocol = self.validation.protocol(true, self.seed)?;
        // In the catalogue's order, so that the order of the list cannot settle a tie.
        let named = |names: &[String]| {
            let asked = MODELS
                .iter()
                .filter(|entry| names.iter().any(|name| name == entry.name));
            asked
                .filter_map(|entry| Candidate::named(entry.name, data, protocol.folds, self.seed))
                .collect()
        };
        let comparison = Comparison {
            candidates: models.map(named),
            preprocessing: self.columns.preprocessing(),
            folds: protocol.folds,
            nested: protocol.nested,
            one_se: protocol.one_se,
            metric: protocol.metric,
            period: input.training.time_column().map(str::to_owned),
            costs: self.target.cost_matrix()?,
            seed: self.seed,
        };
        let reserved = match input.test {
            Some(_) => Some(Reserved::Nothing),
            None => self.validation.test_fraction.map(Reserved::Fraction),
        };
        let mut plan = comparison
            .plan(data, reserved)
            .map_err(|error| input.locate(error))?;
        plan.test = plan
            .test
            .or_else(|| input.test.as_ref().map(|test| test.data.clone()));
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

    fn pca(&self, components: Option<usize>, input: &Input) -> Result<Work<'static>, Error> {
        let started = Instant::now();
        let (data, steps) = self
            .columns
            .preprocessing()
            .apply(&input.training.data)
            .map_err(|error| input.locate(error))?;
        let mut pca = Pca::default().standardize(!self.columns.no_standardize);
        if let Some(count) = components {
            pca = pca.components(count);
        }
        let model = pca.fit(&data).map_err(|error| input.locate(error))?;
        let notes = input
            .notes()
            .chain(steps)
            .chain(model.notes().iter().cloned())
            .collect();
        Ok(Work::Pca(Components {
            model: Box::new(model),
            notes,
            seconds: started.elapsed().as_secs_f64(),
        }))
    }
}
