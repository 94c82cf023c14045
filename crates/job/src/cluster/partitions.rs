//! The driver's side of a job on a table that stays in its partitions.

use std::sync::Arc;
use std::time::Instant;

use outsample::Finished;
use outsample::catalogue::ModelSpec;
use outsample::risk::authoring::wire;
use outsample::risk::parts::{self, Held, Parts, Request};
use outsample::risk::{ByDate, Mapping, Progress, Transform};
use table::Encoded;
use table::partitioned::{Draft, Layout, Settled};

use super::ByRow;
use super::order::{Order, Step};
use crate::outcome::{Components, Fitted, Work};
use crate::spec::Schedule;
use crate::{Action, Data, Error, Input, Job, Outcome};

const SAMPLED: &str = "The rows stayed in their partitions. The medians that fill gaps, the AUC and the IC of all rows together, \
thresholds, forecast intervals and plots are approximate: they come from an evenly spaced sample of 32,768 rows. Fits, losses and \
standard errors use every row.";

/// Where a table's partitions are, and what runs [`Order`]s on them.
pub trait Engine: Send + Sync {
    /// The number of partitions.
    fn partitions(&self) -> usize;

    /// The order's one merged answer, if any partition gives one.
    ///
    /// # Errors
    /// [`OnWorker`](outsample::Error::OnWorker) if the rows do not suit a model, which a comparison then leaves out;
    /// [`Cluster`](outsample::Error::Cluster) for any other failure, after which every order must fail.
    fn run(&self, order: &Order) -> Result<Option<Vec<u8>>, outsample::Error>;
}

/// An engine's table, once it is known how to encode it.
struct Partitions {
    engine: Arc<dyn Engine>,
    first_order: Order,
    layout: Arc<Layout>,
}

impl Partitions {
    fn order(&self, request: Request) -> Order {
        Order {
            step: Step::Pass(Arc::clone(&self.layout), request),
            ..self.first_order.clone()
        }
    }
}

impl parts::Engine for Partitions {
    fn run(&self, request: &Request) -> Result<Option<Vec<u8>>, outsample::Error> {
        self.engine.run(&self.order(request.clone()))
    }
}

/// What a job on partitions has ready, since its outcome cannot go back to the rows.
type Done = (Work<'static>, Option<outsample::AnyModel>, Option<ByRow>);

impl Job {
    /// Does the job on the table that `engine` has, which messages will call `name`. Any reserved `test` rows are read here. It gives
    /// the way to a backtest's forecasts, or to the scores on components, beside the outcome, which does not have them.
    ///
    /// # Errors
    /// As [`Job::run`]; [`Error::Model`] for a model or an option that needs all the rows on one machine.
    pub fn run_on_partitions(
        &self,
        name: &str,
        engine: Arc<dyn Engine>,
        test: Option<Data>,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(Outcome<'static>, Option<ByRow>), Error> {
        let started = Instant::now();
        self.check_test(test.as_ref())?;
        let (partitions, mut parts, training) = self.settle(name, engine)?;
        self.validation.check_metric(training.data.schema())?;
        let format = partitions.first_order.format()?;
        let mut input = Input {
            name: name.to_owned(),
            test_name: test.as_ref().map(Data::name),
            by_date: None,
            training,
            test: None,
            pending_test: None,
            seconds: 0.0,
        };
        if !self.columns.by_date.is_empty() {
            let transform = ByDate(self.columns.by_date.clone()).learn(&input.training.data)?;
            parts = parts.transformed_by_date(&transform)?;
            input.training.notes.extend(transform.describe());
            input.by_date = Some(transform);
        }
        if let Some(test) = test {
            input.set_test(test.read(&format)?.encode_like(&input.training)?)?;
        }
        if parts.nrows()? > Parts::SAMPLED_ROWS {
            input.training.notes.push(SAMPLED.to_owned());
        }
        input.seconds = started.elapsed().as_secs_f64();

        // A span of time is counted on every date, which the cells have and the example has not.
        let mut dated = input.training.clone();
        if dated.has_dates() {
            dated.data = parts.cells()?;
        }
        let job = Self {
            validation: self.validation.with_spans_counted(&dated)?,
            ..self.clone()
        };
        let (work, model, by_row) = match &self.action {
            Action::Fit(model) => job.fit_parts(model, &parts, &input)?,
            Action::Compare { models } => {
                job.compare_parts(models.as_deref(), &parts, &input, progress)?
            }
            Action::Backtest { models, schedule } => self.backtest_parts(
                models.as_deref(),
                schedule,
                parts,
                &dated,
                &partitions,
                progress,
            )?,
            Action::Pca { components } => {
                job.pca_parts(*components, &parts, &input, &partitions)?
            }
        };
        Ok((
            Outcome {
                job: self.clone(),
                input,
                work,
                model,
            },
            by_row,
        ))
    }

    /// The two passes that decide the columns' roles, and count their levels and rows.
    fn settle(
        &self,
        name: &str,
        engine: Arc<dyn Engine>,
    ) -> Result<(Arc<Partitions>, Parts, Encoded), Error> {
        let roles = self.roles(self.check()?);
        let first_order = Order {
            name: name.to_owned(),
            reading: self.reading.clone(),
            count: engine.partitions(),
            step: Step::Excerpt,
        };
        let answer = |order: &Order| -> Result<Vec<u8>, Error> {
            Ok(engine.run(order)?.ok_or_else(|| table::Error::Empty {
                file: name.to_owned(),
            })?)
        };
        let draft = Draft::new(
            name,
            &wire::decode(&answer(&first_order)?)?,
            &roles,
            &first_order.format()?,
        )?;
        let census = Order {
            step: Step::Census(Box::new(draft.reading.clone())),
            ..first_order.clone()
        };
        let Settled {
            layout,
            example,
            encoded,
            has_missing,
        } = draft.settle(wire::decode(&answer(&census)?)?)?;

        let partitions = Arc::new(Partitions {
            engine,
            first_order,
            layout: Arc::new(layout),
        });
        let mut parts = Parts::new(partitions.clone(), &example, encoded.rows.used, has_missing)?
            .with_horizon_of_labels()?;
        if partitions.layout.has_relative_weights() {
            parts = parts.with_relative_weights()?;
        }
        Ok((partitions, parts, encoded))
    }

    fn fit_parts(&self, model: &ModelSpec, parts: &Parts, input: &Input) -> Result<Done, Error> {
        let is_class_ranked =
            self.as_ranked(parts.outline())?.schema().classes() != parts.schema().classes();
        let parts = if is_class_ranked {
            parts.with_numeric_response()?
        } else {
            parts.clone()
        };
        let (learner, protocol) = self.learner(model, parts.outline())?;
        let mut plan = protocol.plan_parts(&learner, &parts, self.validation.test_fraction)?;
        if let Some(test) = &input.test {
            plan = plan.with_test(Held::parts(&self.as_ranked(&test.data)?, usize::MAX)?)?;
        }
        let Finished { result, model } =
            protocol.assess_parts(&learner, &plan, self.missing().keeps_rows())?;
        let fitted = Fitted {
            plan: plan.of_samples,
            learner,
            assessment: result,
        };
        Ok((Work::Fit(Box::new(fitted)), Some(model), None))
    }

    fn compare_parts(
        &self,
        models: Option<&[String]>,
        parts: &Parts,
        input: &Input,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Done, Error> {
        if self.validation.importance {
            return Err(outsample::Error::NeedsRows {
                what: "⟨importance⟩",
            }
            .into());
        }
        let comparison = self.comparison(models, parts.outline(), input.training.time_column())?;
        let mut plan =
            comparison.plan_parts(parts, self.validation.test_fraction, input.test.is_some())?;
        if let Some(test) = &input.test {
            plan = plan.with_test(Held::parts(&test.data, usize::MAX)?)?;
        }
        let fills_gaps = self.missing().keeps_rows();
        if self.ranks() {
            let Finished { result, model } =
                comparison.rank_parts_within_dates(&plan, fills_gaps)?;
            return Ok((Work::Rank(Box::new(result)), Some(model), None));
        }
        let Finished { result, model } = comparison.run_on_parts(&plan, fills_gaps, progress)?;
        Ok((Work::Compare(Box::new(result)), Some(model), None))
    }

    fn backtest_parts(
        &self,
        models: Option<&[String]>,
        schedule: &Schedule,
        mut parts: Parts,
        dated: &Encoded,
        partitions: &Partitions,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Done, Error> {
        let started = Instant::now();
        if let Some(seconds) = self
            .span_of_labels(parts.outline())?
            .filter(|_| dated.has_dates())
        {
            parts = parts.with_labels_lasting(
                i64::try_from(seconds)
                    .unwrap_or(i64::MAX)
                    .saturating_mul(1_000_000),
            )?;
        }
        let backtest = self.backtest(models, self.counted(schedule, dated)?, parts.outline());
        let spread = backtest.run_on_parts(&parts, progress)?;
        let by_row = ByRow::forecasts(
            partitions.order(spread.forecasts()),
            Arc::clone(&partitions.layout),
            &spread.backtested,
            dated,
        );
        Ok((
            Work::Backtest(Box::new(spread.backtested), started.elapsed().as_secs_f64()),
            None,
            Some(by_row),
        ))
    }

    fn pca_parts(
        &self,
        components: Option<usize>,
        parts: &Parts,
        input: &Input,
        partitions: &Partitions,
    ) -> Result<Done, Error> {
        let started = Instant::now();
        let (parts, steps) = self.columns.preprocessing().apply_to_parts(parts)?;
        let model = self.pca(components).fit(&parts.made_up_rows()?)?;
        let by_row = ByRow::scores(
            partitions.order(parts.collecting()),
            Arc::clone(&partitions.layout),
            model.clone(),
        );
        let components = Components {
            notes: input
                .notes()
                .chain(steps)
                .chain(model.notes().iter().cloned())
                .collect(),
            model,
            data: parts.sample()?.rows.data,
            seconds: started.elapsed().as_secs_f64(),
        };
        Ok((Work::Pca(Box::new(components)), None, Some(by_row)))
    }
}
