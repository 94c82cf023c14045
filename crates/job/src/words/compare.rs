//! The words of `compare`.

use outsample::risk::{Estimate, Metric, Model, Scores, format_number};
use outsample::{BASELINE, Compared, Conclusion, Evidence, Ranked};
use report::{Block, Cell, Column, Document, Section, Table};

use super::fit::describe_validation;
use super::numbers::{rounded, with_error};
use super::scores::net_of_fold_means;
use super::within_dates::RankView;
use super::{View, count, last_known, test_name};
use crate::Outcome;
use crate::outcome::{backtest_notes, thinning_note};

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

const RANK_HEADING: &str = "Answer for ranking within dates";

pub(super) struct CompareView<'a> {
    pub outcome: &'a Outcome<'a>,
    pub compared: &'a Compared<'a>,
}

impl CompareView<'_> {
    pub fn document(&self, view: View) -> Document {
        let compared = self.compared;
        let chosen = self.outcome.view_of_ranked(compared, compared.chosen());
        let schema = chosen.assessment.model.schema();
        let task = match schema.classes().len() {
            0 => "Regression".to_owned(),
            classes => format!("{classes} classes"),
        };
        let subtitle = format!(
            "{task}, from {} and {}",
            count(schema.terms().len(), "column"),
            count(self.outcome.input.training.rows.used, "row")
        );
        let plots = view.has_plots.then(|| {
            figures::ranking(compared).into_iter().chain(
                self.outcome
                    .input
                    .on_time_axis(|axis| figures::folds_in_time(&compared.plan, axis)),
            )
        });
        let ranks = compared.within_dates.as_ref().map(|verdict| {
            verdict
                .as_ref()
                .map(|ranks| RankView::new(self.outcome, ranks))
        });
        let second_answer = ranks.as_ref().map(|ranks| match ranks {
            Ok(ranks) => ranks.answer(RANK_HEADING, view),
            Err(error) => Section::new(RANK_HEADING)
                .blocks([view.paragraph(&format!("There is none, because {error}."))]),
        });
        let ranks = ranks.and_then(Result::ok);
        let (answer_heading, table_heading) = if second_answer.is_some() {
            ("Answer for the level", "Models of the level")
        } else {
            ("Answer", "Ranking")
        };
        let ranking = Section::new(table_heading)
            .table(self.table())
            .blocks([view.paragraph(&self.key())]);
        let left_out = compared
            .left_out
            .iter()
            .map(|(name, why)| (name, why.to_string()));
        let mut document = Document::new(format!("Which model predicts {}?", schema.response()))
            .subtitle(subtitle)
            .section(
                Section::new(answer_heading)
                    .blocks([view.paragraph(&self.headline())])
                    .blocks(self.evidence().map(Block::Paragraph))
                    .blocks(view.caveats(&chosen.caveats())),
            )
            .sections(second_answer)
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
            document = document.sections(chosen.importance_section(view)).sections(
                chosen
                    .threshold_section(view)
                    .filter(|_| compared.verdict.skill),
            );
            if view.has_plots {
                document = document
                    .section(chosen.scores_section(view))
                    .sections(chosen.pictures());
            }
        }
        let saving = match ranks
            .as_ref()
            .filter(|_| compared.final_ranking().is_some())
        {
            Some(ranks) => ranks.saving(),
            None => (compared.chosen().name != BASELINE).then(|| self.saving()),
        };
        let mut notes = chosen.notes();
        notes.extend(thinning_note(compared));
        let backtests = compared.backtested.iter().chain(
            compared
                .within_dates
                .iter()
                .flatten()
                .map(|ranks| &ranks.backtested),
        );
        for note in backtests.flat_map(backtest_notes) {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        document
            .sections(ranks.map(|ranks| ranks.details(view)))
            .sections(saving.and_then(|text| self.outcome.refit_section(&text, view)))
            .sections(view.notes(&notes))
    }

    /// What saving keeps, if it keeps the level's model.
    fn saving(&self) -> String {
        let earlier = self.compared.earlier.as_ref().zip(self.outcome.input.training.time_column()).map(|(earlier, period)| {
format!(
" It also keeps a second model, {}, for any new row from before the last `{period}`. Such a row lies among known \
rows and needs no forecast of the future, so shuffled folds chose that model. The figures above are not about it.",
in_a_sentence(earlier)
)
});
        let doubt = if self.compared.verdict.skill {
            ""
        } else {
            ", although it has shown no skill"
        };
        format!(
            "⟨save⟩ fits {} to every row{doubt}.{}",
            self.chosen_name(),
            earlier.unwrap_or_default()
        )
    }

    fn chosen_name(&self) -> String {
        in_a_sentence(self.compared.chosen())
    }

    fn unseen(&self) -> String {
        match self.compared.verdict.evidence {
            Evidence::Reserved => count(self.compared.verdict.rows, "reserved row"),
            Evidence::Nested => "the unseen rows of a nested cross-validation".to_owned(),
            Evidence::Backtest => format!(
                "the {} of a backtest",
                count(self.compared.verdict.rows, "row")
            ),
        }
    }

    /// The rows that the table's honest figures come from.
    fn unseen_in_table(&self) -> String {
        match &self.compared.chosen().assessment.test {
            Some(test) if self.compared.verdict.evidence != Evidence::Nested => {
                count(test.rows, "reserved row")
            }
            _ => self.unseen(),
        }
    }

    /// What to use, and why.
    fn headline(&self) -> String {
        let verdict = &self.compared.verdict;
        let name = self.chosen_name();
        let unseen = self.unseen();
        let guess = if verdict.scores.regression().is_some() {
            "the mean"
        } else {
            "each class's share of the rows"
        };
        let baseline = match &verdict.last_known {
            Some(persistence) => last_known(persistence, &self.compared.plan.training),
            None => format!("the baseline, which predicts {guess}"),
        };
        match verdict.conclusion {
            Conclusion::Skill if verdict.last_known.is_some() => {
                format!("Use {name}. On {unseen} it beats {baseline}.")
            }
            Conclusion::BaselineWins if verdict.last_known.is_some() => {
                format!("Use {baseline}. On the folds no model beats even the mean.")
            }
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
            Conclusion::Untestable if verdict.short_history.is_some() => {
                let reason = verdict
                    .short_history
                    .map(|short| short.to_string())
                    .unwrap_or_default();
                format!(
                    "No model is shown to beat {baseline}. On the folds {name} is best, but its lead cannot be tested, because {reason}."
                )
            }
            Conclusion::Untestable => format!(
                "No model is shown to beat {baseline}. On the folds {name} is best, but the {unseen} are all of one date or \
                 group, so its lead cannot be tested. With ⟨nested⟩ it is judged on the folds' dates instead."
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
        let mut baseline = "the baseline";
        if verdict.last_known.is_some() {
            baseline = "that value";
            sentences.push("The target is a level that persists, so a high R² shows nothing: copying the last value earns one.".to_owned());
        }
        if let Some(gain) = verdict.gain {
            let subject = match verdict.evidence {
                Evidence::Reserved => {
                    format!("On the reserved rows, {}'s", self.chosen_name())
                }
                Evidence::Nested => {
                    "With the model chosen afresh in each outer fold, the".to_owned()
                }
                Evidence::Backtest => {
                    let models = self
                        .compared
                        .backtested
                        .iter()
                        .flat_map(|backtested| &backtested.models);
                    let names: Vec<&str> = models.map(|model| model.name.as_str()).collect();
                    format!(
                        "The backtest chose its setting and model ({}) from earlier dates alone. Its",
                        names.join(", ")
                    )
                }
            };
            let loss = with_error(verdict.loss, verdict.loss);
            let side = if gain.mean >= 0.0 { "below" } else { "above" };
            let distance = Some(Estimate {
                mean: gain.mean.abs(),
                ..gain
            });
            sentences.push(format!(
                "{subject} {} is {loss}, which is {} {side} {baseline}'s.",
                metric_name(self.compared.metric),
                with_error(distance, distance)
            ));
        }
        let by_date = verdict
            .ic_by_date
            .map(|ic| format!("rank IC by date {}", with_error(Some(ic), None)));
        let scores: Vec<String> = familiar_scores(&verdict.scores)
            .into_iter()
            .chain(by_date)
            .collect();
        let opening = if verdict.gain.is_some() {
            "Other"
        } else {
            "Its"
        };
        sentences.push(format!("{opening} scores there: {}.", scores.join(", ")));
        sentences.extend(verdict.statistic.map(|statistic| {
            format!(
                "The {} test against {baseline} gives t = {statistic:.1}, where {:.1} is needed.",
                test_name(verdict.last_known.is_some()),
                verdict.critical_value
            )
        }));
        if verdict.conclusion == Conclusion::CouldBeLuck
            && verdict.statistic > Some(verdict.critical_value)
        {
            sentences.push(match verdict.evidence {
Evidence::Backtest => format!("But on the reserved rows, {} is clearly worse than {baseline}.", self.chosen_name()),
_ => "But these rows span few independent periods, and on the longer history of the folds it fails that test.".to_owned(),
});
        }
        if verdict.evidence == Evidence::Nested
            && let Some(test) = &self.compared.chosen().assessment.test
        {
            let scores = familiar_scores(&test.scores).join(", ");
            sentences.push(format!(
                "On {}, which had no part in this, {} has {scores}.",
                count(test.rows, "reserved row"),
                self.chosen_name()
            ));
        }
        Some(sentences.join(" "))
    }

    /// A model's value of a score on the unseen rows.
    fn figure(&self, ranked: &Ranked, (_, is_ordering, read): &Figure) -> Option<f64> {
        // A constant forecast ranks nothing, though its change from fold to fold gives it a figure.
        if *is_ordering && ranked.name == BASELINE {
            return None;
        }
        read(&self.unseen_scores(ranked)?)
    }

    fn unseen_scores(&self, ranked: &Ranked) -> Option<Scores> {
        match self.compared.verdict.evidence {
            Evidence::Reserved | Evidence::Backtest => {
                Some(ranked.assessment.test.as_ref()?.scores.clone())
            }
            Evidence::Nested => ranked.assessment.cv.as_ref().map(net_of_fold_means),
        }
    }

    fn mean_cost(&self, ranked: &Ranked) -> Option<f64> {
        self.outcome
            .view_of_ranked(self.compared, ranked)
            .mean_cost(&self.unseen_scores(ranked)?)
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
            let fold_loss = match on_folds(ranked) {
                Some(loss) => with_error(Some(loss), on_folds(&ranking[0])),
                None => format_number(ranked.fold_loss),
            };
            let shown = |value: f64| rounded(value, 3);
            let scores = figures
                .iter()
                .map(|figure| self.figure(ranked, figure).map_or_else(String::new, shown));
            let cells = [
                setting(ranked),
                fold_loss,
                with_error(ranked.honest_loss, ranking[0].honest_loss),
            ]
            .into_iter()
            .chain(scores)
            .chain(self.mean_cost(ranked).map(format_number));
            [name]
                .into_iter()
                .chain(cells.map(Cell::new))
                .collect::<Vec<_>>()
        };
        let honest = if verdict.evidence == Evidence::Nested {
            "nested"
        } else {
            "reserved"
        };
        let numbers = ["folds", honest]
            .into_iter()
            .chain(figures.iter().map(|figure| figure.0))
            .chain(self.mean_cost(&ranking[0]).map(|_| "mean cost"))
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
            self.unseen_in_table()
        )
    }
}

fn in_a_sentence(ranked: &Ranked) -> String {
    if ranked.members.is_empty() {
        ranked.name.clone()
    } else {
        "the blend".to_owned()
    }
}

/// What was chosen for a model: its setting, or a blend's weights.
fn setting(ranked: &Ranked) -> String {
    match &ranked.assessment.summary.tuning {
        // The rest of a long setting is in the refit command and the JSON.
        Some(tuning) => tuning
            .chosen()
            .values()
            .take(2)
            .map(|(name, value)| format!("{name} = {}", format_number(value)))
            .collect::<Vec<_>>()
            .join(", "),
        None => {
            let shares = ranked
                .members
                .iter()
                .take(2)
                .map(|(name, weight)| format!("{:.0}% {name}", 100.0 * weight));
            shares
                .chain((ranked.members.len() > 2).then(|| "…".to_owned()))
                .collect::<Vec<_>>()
                .join(", ")
        }
    }
}

fn metric_name(metric: Metric) -> &'static str {
    match metric {
        Metric::Mspe => "mean squared prediction error (MSPE)",
        Metric::Auc => "share of pairs in the wrong order (1 − AUC)",
        _ => metric.label(),
    }
}

fn familiar_scores(scores: &Scores) -> Vec<String> {
    let scores = match scores {
        Scores::Regression(scores) => [("root MSPE", Some(scores.root_mspe)), ("R²", scores.r2)],
        Scores::Classification(scores) => {
            [("error rate", Some(scores.error_rate)), ("AUC", scores.auc)]
        }
    };
    scores
        .into_iter()
        .filter_map(|(label, value)| Some(format!("{label} {}", format_number(value?))))
        .collect()
}
