//! All that a finished job knows, from which its result, its words and its saved model are taken.

use outsample::linear::PcaModel;
use outsample::risk::{
    Dataset, Forecast, LentMatrix, Model, PipelineModel, Scores, Threshold, thresholds,
};
use outsample::{
    AnyLearner, AnyModel, Assessment, Backtested, Compared, Goal, Plan, RankVerdict, Ranked,
};

use crate::{Error, Input, Job};

const RANKS_ONLY: &str = "This model was fitted to the target less its date's mean. Its forecasts rank the rows of one date and say nothing \
    of their level, so judge it by its rank IC by date.";

/// A finished job. It borrows only the callback that its progress went to.
#[derive(Debug)]
pub struct Outcome<'a> {
    pub(crate) job: Job,
    pub(crate) input: Input,
    pub(crate) work: Work<'a>,
    /// The final model, if it had to be made while the rows could be reached.
    pub(crate) model: Option<AnyModel>,
}

#[derive(Debug)]
pub(crate) enum Work<'a> {
    Fit(Box<Fitted<'a>>),
    Compare(Box<Compared<'a>>),
    /// A comparison that was asked only to rank.
    Rank(Box<RankVerdict<'a>>),
    /// With the seconds that it took.
    Backtest(Box<Backtested>, f64),
    Pca(Box<Components>),
}

#[derive(Debug)]
pub(crate) struct Fitted<'a> {
    pub plan: Plan<'a>,
    pub learner: AnyLearner,
    pub assessment: Assessment,
}

#[derive(Debug)]
pub(crate) struct Components {
    pub model: PcaModel,
    /// The rows that it was fitted to, after any imputing or expansion.
    pub data: Dataset<'static>,
    pub notes: Vec<String>,
    pub seconds: f64,
}

/// One fitted model, whether it was fitted alone or in a comparison.
#[derive(Clone, Copy)]
pub(crate) struct FitView<'a> {
    pub job: &'a Job,
    pub input: &'a Input,
    pub plan: &'a Plan<'a>,
    pub learner: &'a AnyLearner,
    pub assessment: &'a Assessment,
}

impl Outcome<'_> {
    /// The model to save or to forecast with, with all its preprocessing; `None` for principal components and backtests. A comparison's
    /// choice is fitted again here, to every row of the data.
    ///
    /// # Errors
    /// [`Error::Model`].
    pub fn final_model(&self) -> Result<Option<AnyModel>, Error> {
        let fills_gaps = self.job.missing().keeps_rows();
        let model = match (&self.model, &self.work) {
            (Some(model), _) => Ok(model.clone()),
            (None, Work::Fit(fitted)) => {
                fitted
                    .assessment
                    .final_model(&fitted.learner, &fitted.plan, fills_gaps)
            }
            (None, Work::Compare(compared)) => compared.final_model(fills_gaps),
            (None, Work::Rank(ranks)) => ranks.final_model(fills_gaps),
            (None, Work::Backtest(..) | Work::Pca(_)) => return Ok(None),
        };
        let model = match &self.input.by_date {
            Some(transform) => {
                model.and_then(|model| Ok(PipelineModel::new(transform.clone(), model)?.into()))
            }
            None => model,
        };
        model.map(Some).map_err(|error| self.input.locate(error))
    }

    /// The caller's matrix, if it was not copied. The final model, the plots and the scores on components read it again.
    pub fn lent_matrix(&self) -> Option<&LentMatrix> {
        self.input.training.data.lent()
    }

    /// What a reader should know, with options still to be [spelled](crate::Spelling).
    pub fn notes(&self) -> Vec<String> {
        let on_table = self.input.notes();
        match &self.work {
            Work::Fit(fitted) => self.view_of_fit(fitted).all_notes(),
            Work::Compare(compared) => on_table.chain(thinning_note(compared)).collect(),
            Work::Rank(ranks) => on_table.chain(backtest_notes(&ranks.backtested)).collect(),
            Work::Backtest(backtested, _) => backtest_caveats(backtested)
                .into_iter()
                .chain(on_table)
                .chain(backtest_notes(backtested))
                .collect(),
            Work::Pca(components) => components.notes.clone(),
        }
    }

    /// The words of the command that fits a comparison's chosen model to every row.
    pub(crate) fn refit_command(&self) -> Option<Vec<String>> {
        Some(self.refit()?.command(&self.input.name, None))
    }

    /// That job.
    pub(crate) fn refit(&self) -> Option<Job> {
        let (model, goal) = match &self.work {
            Work::Compare(compared) => (
                compared.final_spec()?,
                compared.final_ranking().map(|_| Goal::Rank),
            ),
            Work::Rank(ranks) => (ranks.chosen()?.tuned_spec()?, Some(Goal::Rank)),
            _ => return None,
        };
        self.job.refit(model, goal, &self.input)
    }

    pub(crate) fn view_of_fit<'v>(&'v self, fitted: &'v Fitted<'v>) -> FitView<'v> {
        FitView {
            job: &self.job,
            input: &self.input,
            plan: &fitted.plan,
            learner: &fitted.learner,
            assessment: &fitted.assessment,
        }
    }

    pub(crate) fn view_of_ranked<'v>(
        &'v self,
        compared: &'v Compared<'v>,
        ranked: &'v Ranked,
    ) -> FitView<'v> {
        FitView {
            job: &self.job,
            input: &self.input,
            plan: &compared.plan,
            learner: &ranked.learner,
            assessment: &ranked.assessment,
        }
    }
}

impl FitView<'_> {
    pub fn mean_cost(&self, scores: &Scores) -> Option<f64> {
        Some(
            self.job
                .target
                .cost_matrix()
                .ok()??
                .mean(scores.classification()?),
        )
    }

    /// The forecast of rows that the model has not seen, with their outcomes and their name.
    pub fn unseen_forecast(&self) -> Option<(&Forecast, Dataset<'_>, &'static str)> {
        match (
            self.assessment.test.as_ref().zip(self.plan.test.as_ref()),
            &self.assessment.cv,
        ) {
            (Some((scored, test)), _) => Some((&scored.forecast, test.clone(), "reserved rows")),
            (None, cv) => cv.as_ref().map(|cv| {
                (
                    &cv.forecast,
                    self.plan.training.select_outcomes(&cv.rows),
                    "held-out folds",
                )
            }),
        }
    }

    /// For two classes, what each threshold on the later one's probability does on those rows, and their name.
    pub fn thresholds(&self) -> Option<(Vec<Threshold>, &'static str)> {
        let (forecast, outcomes, rows) = (self.assessment.model.schema().classes().len() == 2)
            .then(|| self.unseen_forecast())??;
        Some((thresholds(forecast, &outcomes, 1).ok()?, rows))
    }

    /// The notes that should change how the answer is read.
    pub fn caveats(&self) -> Vec<String> {
        self.assessment
            .caveats
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    pub fn all_notes(&self) -> Vec<String> {
        [self.notes(), self.caveats()].concat()
    }

    /// The notes that are no caveats.
    pub fn notes(&self) -> Vec<String> {
        let Assessment { summary, cv, .. } = self.assessment;
        let absent = cv.iter().flat_map(|cv| &cv.absent_classes);
        let absent =
            absent.map(|(fold, class)| format!("Fold {fold} had no `{class}` to train on."));
        self.input
            .notes()
            .chain(summary.notes.iter().cloned())
            .chain(self.job.ranks().then(|| RANKS_ONLY.to_owned()))
            .chain(absent)
            .collect()
    }
}

/// What should change how a backtest's figures are read.
pub(crate) fn backtest_caveats(backtested: &Backtested) -> Vec<String> {
    let short = backtested
        .performance
        .short_history
        .map(|short| format!("There are no standard errors or tests, because {short}."));
    let leak = backtested.unheeded_overlap.map(|dates| {
        format!("The labels look as if they overlap by {dates} dates, which is more than the gap. If so, the forecasts have seen the future; give ⟨gap {dates}⟩.")
    });
    leak.into_iter().chain(short).collect()
}

/// Which of a comparison's models were tried on a sample of the dates.
pub(crate) fn thinning_note(compared: &Compared<'_>) -> Option<String> {
    let thinned = compared
        .ranking
        .iter()
        .find(|ranked| ranked.stride > 1 && ranked.members.is_empty())?;
    Some(format!(
        "The panel is large, so for the level {} was tuned and scored by fits to one date in {}. A saved model is fitted to them all, and so is a model named in ⟨models⟩.",
        thinned.name, thinned.stride
    ))
}

/// What was done to a backtest's models.
pub(crate) fn backtest_notes(backtested: &Backtested) -> Vec<String> {
    let mut notes = Vec::new();
    let unsorted = backtested
        .records
        .iter()
        .filter(|record| record.ic.is_some() && record.quantiles.is_empty())
        .count();
    if unsorted > 0 {
        notes.push(format!("On {unsorted} dates there are fewer rows than ⟨quantiles⟩, so those have no groups, spread or turnover."));
    }
    for model in &backtested.models {
        if model.is_thinned {
            notes.push(format!("In the backtest, {} was fitted to an even sample of the dates; naming it in ⟨models⟩ fits it to them all.", model.name));
        }
        if let Some((error, refits)) = &model.failures {
            notes.push(format!("In {refits} of the backtest's refits {} could not be fitted, and the baseline stood in for it: {error}.", model.name));
        }
    }
    notes.extend(
        backtested
            .left_out
            .iter()
            .map(|(name, why)| format!("The backtest left out {name}: {why}.")),
    );
    notes
}
