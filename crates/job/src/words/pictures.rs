//! The sections that only the HTML report has.

use outsample::Explanation;
use outsample::risk::{Dataset, Forecast};
use report::{Block, Section};

use crate::outcome::FitView;

/// Importances cost a forecast for each term, so a report measures them unasked only up to this many.
const MOST_TERMS_TO_SHUFFLE: usize = 100;
/// Without unseen rows at hand they also cost a few fits, which it spends unasked only on this many rows.
const MOST_ROWS_TO_REFIT: usize = 1000;

impl FitView<'_> {
    pub(super) fn pictures(&self) -> Vec<Section> {
        let summary = &self.assessment.summary;
        let training = &self.plan.training;
        let (importances, dependence) = self
            .explanation()
            .map(|found| (found.importances, found.partial_dependence))
            .unzip();
        let inclusion = summary
            .selection
            .as_ref()
            .and_then(|selection| selection.inclusion.as_ref());
        let model = [
            figures::coefficient_intervals(summary),
            importances.map(|terms| {
                figures::largest_first("Importance", &self.importance_measure(), &terms)
            }),
            inclusion.map(|terms| {
                figures::largest_first("Inclusion", "probability of belonging", terms)
            }),
        ];
        let model = model
            .into_iter()
            .flatten()
            .chain(
                dependence
                    .iter()
                    .flatten()
                    .map(|dependence| figures::partial_dependence(dependence, training.schema())),
            )
            .map(Block::Plot)
            .chain(figures::tree(summary).map(Block::Tree));
        let tuning = summary.tuning.iter().flat_map(|tuning| {
            // A path is fitted afresh, and a sample's would not be the model's.
            let path = (!self.plan.is_of_samples)
                .then(|| figures::coefficient_path(self.learner, training, tuning));
            figures::cv_curves(tuning).into_iter().chain(path.flatten())
        });
        let choices = tuning
            .chain(figures::search_trace(summary))
            .chain(figures::rounds(summary))
            .map(Block::Plot);
        let forecasts = self
            .fairest_forecast()
            .into_iter()
            .flat_map(|(forecast, data, rows)| {
                [
                    figures::predicted_against_actual,
                    figures::roc,
                    figures::calibration,
                ]
                .map(|plot| plot(forecast, &data, rows))
            });
        let sections = [
            ("What it uses", model.collect::<Vec<_>>()),
            ("How it was chosen", choices.collect()),
            (
                "How it predicts",
                forecasts.flatten().map(Block::Plot).collect(),
            ),
        ];
        sections
            .into_iter()
            .filter(|(_, blocks)| !blocks.is_empty())
            .map(|(heading, blocks)| Section::new(heading).blocks(blocks))
            .collect()
    }

    /// The importances and partial dependence that were asked for, or that can be had cheaply.
    fn explanation(&self) -> Option<Explanation> {
        let assessment = self.assessment;
        if let Some(importances) = &assessment.importances {
            return Some(Explanation {
                importances: importances.clone(),
                partial_dependence: assessment.partial_dependence.clone(),
            });
        }
        let training = &self.plan.training;
        let is_bagged = assessment
            .diagnostics
            .iter()
            .any(|statistic| statistic.name == "oob_error");
        let is_cheap = is_bagged
            || self.plan.test.is_some()
            || (self.plan.scheme().is_some() && training.nrows() <= MOST_ROWS_TO_REFIT);
        if !is_cheap
            || self.plan.is_of_samples
            || training.schema().terms().len() > MOST_TERMS_TO_SHUFFLE
        {
            return None;
        }
        let folds = self.job.validation.folding(self.job.seed);
        Explanation::of(assessment, self.learner, self.plan, folds, self.job.seed).ok()
    }

    /// The forecast of the rows least seen in fitting, with those rows and their name.
    fn fairest_forecast(&self) -> Option<(&Forecast, Dataset<'_>, &'static str)> {
        let train = &self.assessment.train;
        let training = &self.plan.training;
        self.unseen_forecast().or_else(|| {
            (train.forecast.values.len() == training.nrows())
                .then(|| (&train.forecast, training.clone(), "training rows"))
        })
    }
}
