//! The result of `compare`.

use outsample::risk::{Estimate, Model, Scores, format_number};
use outsample::{BASELINE, Compared, Evidence, Ranked, Verdict};
use report::{Block, Cell, Column, Document, Section, Table};
use serde_json::{Value, json};

use super::fit::{FitResult, describe_validation, merge};
use super::{View, count, notes_section};
use crate::input::Input;

/// A score's heading and value.
type Field = (&'static str, Option<f64>);

pub struct CompareResult<'a> {
    pub input: &'a Input,
    pub compared: &'a Compared<'a>,
}

impl CompareResult<'_> {
    fn fit<'a>(&'a self, ranked: &'a Ranked) -> FitResult<'a> {
        FitResult {
            input: self.input,
            plan: &self.compared.plan,
            learner: &ranked.learner,
            assessment: &ranked.assessment,
            costs: None,
        }
    }

    pub fn json(&self) -> Value {
        let Compared { metric, ranking, left_out, verdict, .. } = self.compared;
        let fitted = ranking.iter().map(|ranked| {
            let ranking = json!({ "loss": ranked.fold_loss, "std_error": ranked.fold_std_error, "honest_loss": ranked.honest_loss, "gain": ranked.gain });
            merge([self.fit(ranked).json(), json!({ "model": ranked.name, "title": ranked.assessment.summary.title, "ranking": ranking })])
        });
        let models: Vec<Value> =
            fitted.chain(left_out.iter().map(|(name, reason)| json!({ "model": name, "skipped": reason }))).collect();
        let schema = self.input.training.data.schema();
        json!({
            "target": schema.response(),
            "task": if schema.classes().is_empty() { "regression" } else { "classification" },
            "rows": self.input.training.rows,
            "validation": self.compared.chosen().assessment.validation,
            "metric": metric,
            "chosen": self.compared.chosen().name,
            "skill": verdict.skill,
            "verdict": verdict,
            "models": models,
            "notes": self.input.notes().collect::<Vec<_>>(),
        })
    }

    pub fn document(&self, view: View) -> Document {
        let (compared, chosen) = (self.compared, self.fit(self.compared.chosen()));
        let schema = chosen.assessment.model.schema();
        let task = if schema.classes().is_empty() {
            "Regression".to_owned()
        } else {
            format!("{} classes", schema.classes().len())
        };
        let (columns, rows) = (count(schema.terms().len(), "column"), count(self.input.training.rows.used, "row"));
        let left_out = compared.left_out.iter().map(|(name, reason)| (name.as_str(), reason.as_str()));
        let ranking = Section::new("Ranking").table(self.table()).paragraph(self.key());
        let has_model = compared.chosen().name != BASELINE;
        let model =
            chosen.model_section(&format!("Chosen: {}", chosen.assessment.summary.title), view).filter(|_| has_model);
        let pictures = (view.has_plots && has_model).then(|| chosen.pictures()).into_iter().flatten();
        let plots = view
            .has_plots
            .then(|| figures::ranking(compared).into_iter().chain(figures::folds_in_time(&compared.plan)));
        Document::new(format!("Which model predicts {}?", schema.response()))
            .subtitle(format!("{task}, from {columns} and {rows}"))
            .section(Section::new("Answer").blocks(self.answer().into_iter().map(Block::Paragraph)))
            .section(ranking.blocks(plots.into_iter().flatten().map(Block::Plot)))
            .sections((!compared.left_out.is_empty()).then(|| Section::new("Left out").facts(left_out)))
            .sections(model)
            .sections((view.has_plots && has_model).then(|| chosen.scores_section()))
            .sections(pictures)
            .sections(notes_section(chosen.notes()))
    }

    fn unseen(&self) -> String {
        let Verdict { evidence, rows, .. } = self.compared.verdict;
        if evidence == Evidence::Reserved {
            count(rows, "reserved row")
        } else {
            "the outer folds of a nested cross-validation".to_owned()
        }
    }

    fn answer(&self) -> Vec<String> {
        let (verdict, name, metric) =
            (&self.compared.verdict, self.compared.chosen().name.as_str(), self.compared.metric.label());
        let (unseen, baseline) =
            (self.unseen(), if verdict.scores.regression().is_some() { "the mean" } else { "the classes' shares" });
        if name == BASELINE {
            return vec![format!(
                "Nothing beats the baseline: on the folds, no model does better than predicting {baseline}."
            )];
        }
        let headline = match verdict.gain {
            _ if verdict.skill => {
                format!("Use {name}. It beats the baseline, which predicts {baseline}, on the folds and on {unseen}.")
            }
            None => {
                format!("The folds prefer {name}, but {unseen} of one date or group cannot show that it has skill.")
            }
            _ if verdict.ranks_within_dates() => format!(
                "The folds prefer {name}. On {unseen} it ranks the rows of a date better than chance, but is not shown to predict their level better than {baseline} does."
            ),
            Some(gain) if gain.mean > 0.0 => format!(
                "Nothing is shown to beat the baseline, which predicts {baseline}. The folds prefer {name}, but its lead on {unseen} could be luck."
            ),
            _ => format!(
                "Nothing beats the baseline, which predicts {baseline}. The folds prefer {name}, but on {unseen} it does no better."
            ),
        };
        let familiar = match &verdict.scores {
            Scores::Regression(scores) => vec![("root MSPE", Some(scores.root_mspe)), ("R²", scores.r2)],
            Scores::Classification(scores) => vec![("error rate", Some(scores.error_rate)), ("AUC", scores.auc)],
        };
        let familiar: Vec<String> = familiar
            .into_iter()
            .filter_map(|(label, value)| Some(format!("{label} {}", format_number(value?))))
            .chain(verdict.ic_by_date.map(|ic| format!("IC per date {}", with_error(Some(ic), None))))
            .collect();
        let whose =
            if verdict.evidence == Evidence::Nested { "Choosing afresh in each fold gives" } else { "There it has" };
        let test = verdict.statistic.map_or_else(String::new, |statistic| {
            format!(
                " Its forecasts lean the right way by {statistic:.1} standard errors; skill takes {:.1}.",
                verdict.bar
            )
        });
        let (loss, gain) = (with_error(verdict.loss, verdict.loss), with_error(verdict.gain, verdict.gain));
        let losses =
            verdict.gain.map_or_else(String::new, |_| format!("{metric} {loss}, a gain of {gain} on the baseline; "));
        vec![headline, format!("{whose} {losses}{}.{test}", familiar.join(", "))]
    }

    fn table(&self) -> Table {
        let Compared { ranking, verdict, .. } = self.compared;
        let scores = |ranked: &'_ Ranked| match verdict.evidence {
            Evidence::Reserved => ranked.assessment.test.as_ref().map(|test| test.scores.clone()),
            Evidence::Nested => ranked.assessment.cv.as_ref().map(super::scores::net_of_fold_means),
        };
        let fields = |scores: Option<Scores>| match scores {
            Some(Scores::Regression(own)) => {
                vec![("R²", own.r2), own.ic_by_date.map_or(("IC", own.ic), |dated| ("IC per date", Some(dated.mean)))]
            }
            Some(Scores::Classification(own)) => vec![("error rate", Some(own.error_rate)), ("AUC", own.auc)],
            None => Vec::new(),
        };
        let all: Vec<_> = ranking.iter().map(|ranked| fields(scores(ranked))).collect();
        let headings: Vec<&str> = ["R²", "IC per date", "IC", "error rate", "AUC"]
            .into_iter()
            .filter(|heading| all.iter().flatten().any(|(label, value)| label == heading && value.is_some()))
            .collect();
        let on_folds =
            |ranked: &Ranked| ranked.fold_std_error.map(|std_error| Estimate { mean: ranked.fold_loss, std_error });
        let row = |(place, (ranked, fields)): (usize, (&Ranked, &Vec<Field>))| {
            let name = match (place, ranked.name.as_str()) {
                (0, name) if verdict.skill => Cell::good(name),
                (_, BASELINE) => Cell::muted(BASELINE),
                (_, name) => Cell::new(name),
            };
            let fold_loss = on_folds(ranked)
                .map_or_else(|| format_number(ranked.fold_loss), |own| with_error(Some(own), on_folds(&ranking[0])));
            // A constant forecast ranks nothing, though its fold-to-fold wobble gives it a figure.
            let is_blank = |heading: &str| ranked.name == BASELINE && (heading == "AUC" || heading.starts_with("IC"));
            let value = |heading: &&str| {
                fields.iter().find(|(label, _)| label == heading && !is_blank(label)).and_then(|(_, value)| *value)
            };
            let figures = headings.iter().map(|heading| {
                value(heading).map_or_else(String::new, |value| format!("{:.3}", (value * 1e3).round() / 1e3 + 0.0))
            });
            let setting = ranked
                .assessment
                .summary
                .tuning
                .as_ref()
                .map_or_else(String::new, |tuning| tuning.chosen().to_string());
            [name]
                .into_iter()
                .chain(
                    [setting, fold_loss, with_error(ranked.honest_loss, ranking[0].honest_loss)]
                        .into_iter()
                        .chain(figures)
                        .map(Cell::new),
                )
                .collect::<Vec<_>>()
        };
        let honest = if verdict.evidence == Evidence::Reserved { "reserved" } else { "nested" };
        let numbers = ["folds", honest].into_iter().chain(headings.iter().copied()).map(Column::right);
        Table::new([Column::left("model"), Column::left("tuned to")].into_iter().chain(numbers))
            .rows(ranking.iter().zip(&all).enumerate().map(row))
    }

    fn key(&self) -> String {
        let validation =
            self.compared.chosen().assessment.validation.as_ref().map_or_else(String::new, describe_validation);
        format!(
            "Losses are the {}, ± one standard error. The folds tuned and ranked the models, so their figures are optimistic; \
             the rest are from {}. {validation}",
            self.compared.metric.label(),
            self.unseen()
        )
    }
}

/// To the decimals that show two digits of the standard error of `like`, so that a column lines up.
fn with_error(estimate: Option<Estimate>, like: Option<Estimate>) -> String {
    let Some(Estimate { mean, std_error }) = estimate else { return String::new() };
    match 1.0 - like.map_or(std_error, |like| like.std_error).log10().floor() {
        decimals @ -5.0..=7.0 if mean.abs() < 1e9 => {
            format!("{mean:.0$} ± {std_error:.0$}", decimals.max(0.0) as usize)
        }
        _ if std_error == 0.0 => format_number(mean),
        _ => format!("{mean:.3e} ± {std_error:.1e}"),
    }
}
