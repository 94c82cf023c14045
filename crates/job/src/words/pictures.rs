//! The sections that only the HTML report has.

use outsample::risk::{Dataset, Forecast, Model};
use report::{Block, Section};

use crate::outcome::FitView;

/// A forest's importances cost a forecast for each term, so a report measures them unasked only up to this many.
const MOST_TERMS_TO_SHUFFLE: usize = 100;

impl FitView<'_> {
    pub(super) fn pictures(&self) -> Vec<Section> {
        let summary = &self.assessment.summary;
        let training = &self.plan.training;
        // The out-of-bag error is withheld where it would leak, and so would importances from those rows.
        let is_cheap_and_fair = training.schema().terms().len() <= MOST_TERMS_TO_SHUFFLE
            && !self.assessment.diagnostics.is_empty();
        let importances = self.assessment.importances.clone().or_else(|| {
            is_cheap_and_fair.then(|| self.assessment.model.importances(training).ok())?
        });
        let inclusion = summary
            .selection
            .as_ref()
            .and_then(|selection| selection.inclusion.as_ref());
        let model = [
            figures::coefficient_intervals(summary),
            importances.map(|terms| {
                figures::largest_first(
                    "Importance",
                    "rise in the error on unseen rows when shuffled",
                    &terms,
                )
            }),
            inclusion.map(|terms| {
                figures::largest_first("Inclusion", "probability of belonging", terms)
            }),
        ];
        let model = model
            .into_iter()
            .flatten()
            .map(Block::Plot)
            .chain(figures::tree(summary).map(Block::Tree));
        let tuning = summary.tuning.iter().flat_map(|tuning| {
            figures::cv_curves(tuning)
                .into_iter()
                .chain(figures::coefficient_path(self.learner, training, tuning))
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

    /// The forecast of the rows least seen in fitting, with those rows and their name.
    fn fairest_forecast(&self) -> Option<(&Forecast, Dataset<'_>, &'static str)> {
        let assessment = self.assessment;
        let training = &self.plan.training;
        match (
            assessment.test.as_ref().zip(self.plan.test.as_ref()),
            &assessment.cv,
        ) {
            (Some((scored, test)), _) => Some((&scored.forecast, test.clone(), "reserved rows")),
            (None, Some(cv)) => Some((&cv.forecast, training.select(&cv.rows), "held-out folds")),
            (None, None) => (assessment.train.rows == training.nrows()).then(|| {
                (
                    &assessment.train.forecast,
                    training.clone(),
                    "training rows",
                )
            }),
        }
    }
}
