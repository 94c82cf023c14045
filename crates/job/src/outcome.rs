//! All that a finished job knows, from which its result, its words and its saved model are taken.

use outsample::classify::Costs;
use outsample::linear::PcaModel;
use outsample::risk::Scores;
use outsample::{AnyLearner, AnyModel, Assessment, Compared, Plan, Ranked};

use crate::Input;

/// A finished job. It borrows only the callback that its progress went to.
#[derive(Debug)]
pub struct Outcome<'a> {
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
    pub costs: Option<Costs>,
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
    pub input: &'a Input,
    pub plan: &'a Plan<'a>,
    pub learner: &'a AnyLearner,
    pub assessment: &'a Assessment,
    pub costs: Option<&'a Costs>,
}

impl Outcome<'_> {
    /// The model that was fitted or chosen, with all its preprocessing; `None` for principal components.
    pub fn model(&self) -> Option<&AnyModel> {
        match &self.work {
            Work::Fit(fitted) => Some(&fitted.assessment.model),
            Work::Compare(compared) => Some(&compared.chosen().assessment.model),
            Work::Pca(_) => None,
        }
    }
}

impl<'a> FitView<'a> {
    pub fn of_fit(input: &'a Input, fitted: &'a Fitted<'a>) -> Self {
        let Fitted {
            plan,
            learner,
            assessment,
            costs,
        } = fitted;
        Self {
            input,
            plan,
            learner,
            assessment,
            costs: costs.as_ref(),
        }
    }

    pub fn of_ranked(input: &'a Input, compared: &'a Compared<'a>, ranked: &'a Ranked) -> Self {
        Self {
            input,
            plan: &compared.plan,
            learner: &ranked.learner,
            assessment: &ranked.assessment,
            costs: None,
        }
    }

    pub fn mean_cost(&self, scores: &Scores) -> Option<f64> {
        Some(self.costs?.mean(scores.classification()?))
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
