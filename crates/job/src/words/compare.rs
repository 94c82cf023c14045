//! The words of `compare`.

use outsample::risk::{Estimate, Metric, Model, Scores, format_number};
use outsample::{BASELINE, Compared, Conclusion, Evidence, Ranked, Verdict};
use report::{Block, Cell, Column, Document, Section, Table};

use super::fit::describe_validation;
use super::scores::net_of_fold_means;
use super::{View, count};
use crate::Input;
use crate::outcome::FitView;

/// A score's heading, whether it measures only an ordering, and how to read it off.
type Figure = (&'static str, bool, fn(&Scores) -> Option<f64>);

const FIGURES: [Figure; 5] = [
    ("R²", false, |scores| scores.regression()?.r2),
    ("rank IC by date", true, |scores| {
        Some(scores.regression()?.ic_by_date.as_ref()?.mean)
    }),
    ("rank IC", true, |scores| {
        scores
            .regression()
            .filter(|scores| scores.ic_by_date.is_none())?
            .ic
    }),
    ("error rate", false, |scores| {
        Some(scores.classification()?.error_rate)
    }),
    ("AUC", true, |scores| scores.classification()?.auc),
];

pub(super) struct CompareView<'a> {
    pub input: &'a Input,
    pub compared: &'a Compared<'a>,
}

impl CompareView<'_> {
    pub fn document(&self, view: View) -> Document {
        let compared = self.compared;
        let chosen = FitView::of_ranked(self.input, compared, compared.chosen());
        let schema = chosen.assessment.model.schema();
        let task = match schema.classes().len() {
            0 => "Regression".to_owned(),
            classes => format!("{classes} classes"),
        };
        let subtitle = format!(
            "{task}, from {} and {}",
            count(schema.terms().len(), "column"),
            count(self.input.training.rows.used, "row")
        );
        let plots = view.has_plots.then(|| {
            figures::ranking(compared)
                .into_iter()
                .chain(figures::folds_in_time(&compared.plan))
        });
        let ranking = Section::new("Ranking")
            .table(self.table())
            .blocks([view.paragraph(&self.key())]);
        let left_out = compared
            .left_out
            .iter()
            .map(|(name, why)| (name, why.to_string()));
        let mut document = Document::new(format!("Which model predicts {}?", schema.response()))
            .subtitle(subtitle)
            .section(
                Section::new("Answer")
                    .paragraph(self.headline())
                    .blocks(self.evidence().map(Block::Paragraph)),
            )
            .section(ranking.blocks(plots.into_iter().flatten().map(Block::Plot)))
            .sections(
                (!compared.left_out.is_empty()).then(|| Section::new("Left out").facts(left_out)),
            );
        if compared.chosen().name != BASELINE {
            let role = if compared.verdict.skill {
                "Chosen"
            } else {
                "Best on the folds"
            };
            document = document.sections(chosen.model_section(
                &format!("{role}: {}", chosen.assessment.summary.title),
                view,
            ));
            if view.has_plots {
                document = document
                    .section(chosen.scores_section(view))
                    .sections(chosen.pictures());
            }
        }
        document.sections(view.notes(&chosen.notes()))
    }

    fn unseen(&self) -> String {
        match self.compared.verdict.evidence {
            Evidence::Reserved => count(self.compared.verdict.rows, "reserved row"),
            Evidence::Nested => "the unseen rows of a nested cross-validation".to_owned(),
        }
    }

    /// What to use, and why.
    fn headline(&self) -> String {
        let verdict = &self.compared.verdict;
        let name = &self.compared.chosen().name;
        let unseen = self.unseen();
        let guess = if verdict.scores.regression().is_some() {
            "the mean"
        } else {
            "each class's share of the rows"
        };
        let baseline = format!("the baseline, which predicts {guess}");
        match verdict.conclusion {
            Conclusion::Skill => {
                format!("Use {name}. It beats {baseline}, both on the folds and on {unseen}.")
            }
            Conclusion::NothingFitted => {
                "There is no answer, because no model could be fitted. The reasons are below."
                    .to_owned()
            }
            Conclusion::BaselineWins => {
                format!("Use {baseline}. No model does better on the folds.")
            }
            Conclusion::Untestable => format!(
                "No model is shown to beat {baseline}. On the folds {name} is best, but the {unseen} are all of one date or \
                 group, so its lead cannot be tested."
            ),
            Conclusion::RanksWithinDates => format!(
                "Use {name} only to rank the rows of a date, which it does better than chance on {unseen}. For their level \
                 it is not shown to beat {baseline}."
            ),
            Conclusion::CouldBeLuck => format!(
                "Use {baseline}, or get more rows. On the folds {name} is best, but its lead on {unseen} could be luck."
            ),
            Conclusion::NoBetter => {
                format!(
                    "Use {baseline}. On the folds {name} is best, but on {unseen} it does no better."
                )
            }
        }
    }

    /// The figures behind the headline.
    fn evidence(&self) -> Option<String> {
        let verdict = &self.compared.verdict;
        if self.compared.chosen().name == BASELINE {
            return None;
        }
        let mut sentences = Vec::new();
        if let Some(gain) = verdict.gain {
            let subject = match verdict.evidence {
                Evidence::Reserved => {
                    format!("On the reserved rows, {}'s", self.compared.chosen().name)
                }
                Evidence::Nested => {
                    "With the model chosen afresh in each outer fold, the".to_owned()
                }
            };
            let loss = with_error(verdict.loss, verdict.loss);
            let side = if gain.mean >= 0.0 { "below" } else { "above" };
            let distance = Some(Estimate {
                mean: gain.mean.abs(),
                ..gain
            });
            sentences.push(format!(
                "{subject} {} is {loss}, which is {} {side} the baseline's.",
                metric_name(self.compared.metric),
                with_error(distance, distance)
            ));
        }
        sentences.push(format!(
            "Other scores there: {}.",
            familiar_scores(verdict).join(", ")
        ));
        sentences.extend(verdict.statistic.map(|statistic| {
            format!(
                "The Clark–West test against the baseline gives t = {statistic:.1}, where {:.1} is needed.",
                verdict.critical_value
            )
        }));
        Some(sentences.join(" "))
    }

    /// A model's value of a score on the unseen rows.
    fn figure(&self, ranked: &Ranked, (_, is_ordering, read): &Figure) -> Option<f64> {
        // A constant forecast ranks nothing, though its change from fold to fold gives it a figure.
        if *is_ordering && ranked.name == BASELINE {
            return None;
        }
        match self.compared.verdict.evidence {
            Evidence::Reserved => read(&ranked.assessment.test.as_ref()?.scores),
            Evidence::Nested => read(&net_of_fold_means(ranked.assessment.cv.as_ref()?)),
        }
    }

    fn table(&self) -> Table {
        let Compared {
            ranking, verdict, ..
        } = self.compared;
        let is_shown = |figure: &&Figure| {
            ranking
                .iter()
                .any(|ranked| self.figure(ranked, figure).is_some())
        };
        let figures: Vec<&Figure> = FIGURES.iter().filter(is_shown).collect();
        let on_folds = |ranked: &Ranked| {
            ranked.fold_std_error.map(|std_error| Estimate {
                mean: ranked.fold_loss,
                std_error,
            })
        };
        let row = |(place, ranked): (usize, &Ranked)| {
            let name = match (place, ranked.name.as_str()) {
                (0, name) if verdict.skill => Cell::good(name),
                (_, BASELINE) => Cell::muted(BASELINE),
                (_, name) => Cell::new(name),
            };
            let setting = ranked
                .assessment
                .summary
                .tuning
                .as_ref()
                .map_or_else(String::new, |tuning| tuning.chosen().to_string());
            let fold_loss = match on_folds(ranked) {
                Some(loss) => with_error(Some(loss), on_folds(&ranking[0])),
                None => format_number(ranked.fold_loss),
            };
            // Rounding first, and adding zero, keeps a tiny negative figure from showing as −0.000.
            let shown = |value: f64| format!("{:.3}", (value * 1e3).round() / 1e3 + 0.0);
            let scores = figures
                .iter()
                .map(|figure| self.figure(ranked, figure).map_or_else(String::new, shown));
            let cells = [
                setting,
                fold_loss,
                with_error(ranked.honest_loss, ranking[0].honest_loss),
            ]
            .into_iter()
            .chain(scores);
            [name]
                .into_iter()
                .chain(cells.map(Cell::new))
                .collect::<Vec<_>>()
        };
        let honest = if verdict.evidence == Evidence::Reserved {
            "reserved"
        } else {
            "nested"
        };
        let numbers = ["folds", honest]
            .into_iter()
            .chain(figures.iter().map(|figure| figure.0))
            .map(Column::right);
        Table::new(
            [Column::left("model"), Column::left("tuned to")]
                .into_iter()
                .chain(numbers),
        )
        .rows(ranking.iter().enumerate().map(row))
    }

    fn key(&self) -> String {
        let validation = self
            .compared
            .chosen()
            .assessment
            .validation
            .as_ref()
            .map_or_else(String::new, describe_validation);
        format!(
            "Each loss is the {}, ± one standard error. The losses under \"folds\" tuned and ranked the models, so they are \
             optimistic. The other figures come from {}. {validation}",
            metric_name(self.compared.metric),
            self.unseen()
        )
    }
}

fn metric_name(metric: Metric) -> &'static str {
    if metric == Metric::Mspe {
        "mean squared prediction error (MSPE)"
    } else {
        metric.label()
    }
}

fn familiar_scores(verdict: &Verdict) -> Vec<String> {
    let scores = match &verdict.scores {
        Scores::Regression(scores) => [("root MSPE", Some(scores.root_mspe)), ("R²", scores.r2)],
        Scores::Classification(scores) => {
            [("error rate", Some(scores.error_rate)), ("AUC", scores.auc)]
        }
    };
    let by_date = verdict
        .ic_by_date
        .map(|ic| format!("rank IC by date {}", with_error(Some(ic), None)));
    scores
        .into_iter()
        .filter_map(|(label, value)| Some(format!("{label} {}", format_number(value?))))
        .chain(by_date)
        .collect()
}

/// To the decimals that show two digits of the standard error of `like`, so that a column lines up.
fn with_error(estimate: Option<Estimate>, like: Option<Estimate>) -> String {
    let Some(Estimate { mean, std_error }) = estimate else {
        return String::new();
    };
    match 1.0
        - like
            .map_or(std_error, |like| like.std_error)
            .log10()
            .floor()
    {
        decimals @ -5.0..=7.0 if mean.abs() < 1e9 => {
            format!("{mean:.0$} ± {std_error:.0$}", decimals.max(0.0) as usize)
        }
        _ if std_error == 0.0 => format_number(mean),
        _ => format!("{mean:.3e} ± {std_error:.1e}"),
    }
}
