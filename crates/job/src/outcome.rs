//! All that a finished job knows, from which its result, its words and its saved model are taken.

use outsample::linear::PcaModel;
use outsample::risk::{Dataset, Forecast, Model, Scores, Threshold, thresholds};
use outsample::{AnyLearner, AnyModel, Assessment, Compared, Plan, Ranked};

use crate::{Error, Input, Job};

/// A finished job. It borrows only the callback that its progress went to.
#[derive(Debug)]
pub struct Outcome<'a> {
    pub(crate) job: Job,
    pub(crate) input: Input,
    pub(crate) work: Work<'a>,
}

#[derive(Debug)]
pub(crate) enum Work<'a> {
    Fit(Box<Fitted<'a>>),
    Compare(Box<Compared<'a>>),
    Pca(Components),
}

#[derive(Debug)]
pub(crate) struct Fitted<'a> {
    pub plan: Plan<'a>,
    pub learner: AnyLearner,
    pub assessment: Assessment,
}

#[derive(Debug)]
pub(crate) struct Components {
    pub model: Box<PcaModel>,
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
    /// The model to save or to forecast with, with all its preprocessing; `None` for principal components. A comparison's
    /// choice is fitted again here, to every row of the data.
    ///
    /// # Errors
    /// [`Error::Model`].
    pub fn final_model(&self) -> Result<Option<AnyModel>, Error> {
        let fills_gaps = self.job.missing().keeps_rows();
        let model = match &self.work {
            Work::Fit(fitted) => {
                fitted
                    .assessment
                    .final_model(&fitted.learner, &fitted.plan, fills_gaps)
            }
            Work::Compare(compared) => compared.final_model(fills_gaps),
            Work::Pca(_) => return Ok(None),
        };
        model.map(Some).map_err(|error| self.input.locate(error))
    }

    /// The words of the command that fits a comparison's chosen model to every row.
    pub(crate) fn refit_command(&self, compared: &Compared<'_>) -> Option<Vec<String>> {
        self.job
            .refit(compared, &self.input)?
            .fit_command(&self.input.name)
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

    pub fn notes(&self) -> Vec<String> {
        let Assessment {
            summary,
            caveats,
            cv,
            ..
        } = self.assessment;
        let absent = cv.iter().flat_map(|cv| &cv.absent_classes);
        let absent =
            absent.map(|(fold, class)| format!("Fold {fold} had no `{class}` to train on."));
        let caveats = caveats.iter().map(ToString::to_string);
        self.input
            .notes()
            .chain(summary.notes.iter().cloned())
            .chain(caveats)
            .chain(absent)
            .collect()
    }
}
