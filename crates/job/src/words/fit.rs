//! The words of `fit` and `select`.

use outsample::risk::{Metric, Model, Scores, Threshold, Tuning, format_number};
use outsample::{Assessment, Reason, Validation};
use report::{Block, Column, Document, Section, Table};

use super::{View, count, scores, selection};
use crate::outcome::FitView;

/// A confusion matrix of more classes than this is too wide for a terminal, and is left to the JSON.
const CONFUSION_CLASSES: usize = 8;
const SHOWN_IMPORTANCES: usize = 12;

impl FitView<'_> {
    pub(super) fn document(&self, view: View) -> Document {
        let Assessment {
            model,
            summary,
            train,
            ..
        } = self.assessment;
        let schema = model.schema();
        let subtitle = format!(
            "{} from {}, fitted to {}",
            schema.response(),
            count(schema.terms().len(), "column"),
            count(train.rows, "row")
        );
        let folds = view
            .has_plots
            .then(|| {
                self.input
                    .on_time_axis(|axis| figures::folds_in_time(self.plan, axis))
            })
            .flatten();
        Document::new(&summary.title)
            .subtitle(subtitle)
            .sections(
                (!self.assessment.caveats.is_empty())
                    .then(|| Section::untitled().blocks(view.caveats(&self.caveats()))),
            )
            .sections(
                summary
                    .selection
                    .iter()
                    .map(|search| selection::section(search, view)),
            )
            .sections(self.model_section("Model", view))
            .sections(self.importance_section(view))
            .section(self.scores_section(view).blocks(folds.map(Block::Plot)))
            .sections(self.threshold_section(view))
            .sections(
                view.has_plots
                    .then(|| self.pictures())
                    .into_iter()
                    .flatten(),
            )
            .sections(view.notes(&self.notes()))
    }

    pub(super) fn scores_section(&self, view: View) -> Section {
        let Assessment {
            model,
            summary,
            validation,
            train,
            cv,
            test,
            ..
        } = self.assessment;
        let chooses = summary.tuning.is_some() || summary.selection.is_some();
        let net = cv.as_ref().map(scores::net_of_fold_means);
        let mut lines: Vec<(&str, usize, &Scores)> =
            vec![("training rows", train.rows, &train.scores)];
        let cv_name = if chooses {
            "nested folds"
        } else {
            "held-out folds"
        };
        lines.extend(
            cv.as_ref()
                .zip(net.as_ref())
                .map(|(cv, scores)| (cv_name, cv.count, scores)),
        );
        lines.extend(
            test.as_ref()
                .map(|test| ("reserved rows", test.rows, &test.scores)),
        );

        let classes = model.schema().classes();
        let last = lines.last().filter(|_| classes.len() <= CONFUSION_CLASSES);
        let confusion = last.and_then(|(name, _, scores)| {
            Some(scores::confusion(name, classes, scores.classification()?))
        });

        let mut sentences = Vec::new();
        if classes.is_empty() {
            sentences.push(NUMBER_SCORES.to_owned());
        }
        sentences.extend(
            validation
                .iter()
                .map(describe_validation)
                .chain(summary.tuning.iter().map(Tuning::describe)),
        );
        if let Some(error) = cv.as_ref().and_then(|cv| cv.std_error) {
            let loss = if classes.is_empty() {
                "MSPE"
            } else {
                "error rate"
            };
            sentences.push(format!(
                "The {loss} on the folds has a standard error of {}.",
                format_number(error)
            ));
        }
        for (name, _, scores) in &lines {
            sentences.extend(
                self.mean_cost(scores)
                    .map(|cost| format!("The mean cost on {name} is {}.", format_number(cost))),
            );
        }
        if lines.len() == 1 {
            let option = if chooses {
                "⟨nested⟩"
            } else {
                "⟨folds 10⟩"
            };
            sentences.push(format!(
                "Scores on the training rows are too good. For honest ones, add {option} or ⟨test-fraction 0.2⟩."
            ));
        }
        let remarks = (!sentences.is_empty()).then(|| view.paragraph(&sentences.join(" ")));
        Section::new("Scores")
            .table(scores::table(&lines))
            .blocks(confusion.map(Block::Table))
            .blocks(remarks)
    }

    pub(super) fn importance_section(&self, view: View) -> Option<Section> {
        let mut terms = self.assessment.importances.clone()?;
        terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        let shown = if view.all {
            terms.len()
        } else {
            SHOWN_IMPORTANCES
        };
        let omitted = (terms.len() > shown).then(|| {
            view.paragraph(&format!(
                "These are the {shown} largest of {}. ⟨all⟩ lists every one.",
                terms.len()
            ))
        });
        let rows = terms
            .into_iter()
            .take(shown)
            .map(|(term, rise)| [term, format_number(rise)]);
        let table = Table::new([
            Column::left("term"),
            Column::right(self.importance_measure()),
        ])
        .rows(rows);
        Some(Section::new("Importance").table(table).blocks(omitted))
    }

    pub(super) fn importance_measure(&self) -> String {
        format!(
            "rise in the {} on unseen rows when shuffled",
            Metric::proper_for(self.assessment.model.schema()).label()
        )
    }

    pub(super) fn threshold_section(&self, view: View) -> Option<Section> {
        let (thresholds, rows) = self
            .thresholds()
            .filter(|(thresholds, _)| thresholds.len() > 1)?;
        let class = &self.assessment.model.schema().classes()[1];
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        let row = |at: &Threshold| {
            [
                format_number(at.threshold),
                percent(at.flagged),
                percent(at.precision),
                percent(at.recall),
                percent(at.false_positive_rate),
            ]
        };
        let headings = [
            "threshold",
            "flagged",
            "precision",
            "recall",
            "false alarms",
        ]
        .map(Column::right);
        let key = format!(
            "A row is flagged if its probability of `{class}` is at least the threshold. On the {rows}, precision is the share of the flagged \
rows that are `{class}`, recall the share of `{class}` that is flagged, and false alarms the share of the others that is."
        );
        Some(
            Section::new("Thresholds")
                .table(Table::new(headings).rows(thresholds.iter().map(row)))
                .blocks([view.paragraph(&key)]),
        )
    }

    pub(super) fn model_section(&self, heading: &str, view: View) -> Option<Section> {
        let summary = &self.assessment.summary;
        let cells = summary.coefficient_table(view.all);
        let column = |(index, heading): (usize, &&str)| {
            if index < cells.name_columns {
                Column::left(*heading)
            } else {
                Column::right(*heading)
            }
        };
        let table = (!cells.rows.is_empty()).then(|| {
            Table::new(cells.headings.iter().enumerate().map(column)).rows(cells.rows.clone())
        });
        let rules: Vec<String> = summary
            .rule_lines(view.all)
            .iter()
            .map(|line| report::visible(line).to_string())
            .collect();
        let omitted = match cells.omitted {
            Some(sentence) => Some(view.paragraph(&format!("{sentence} ⟨all⟩ lists every one."))),
            None if rules.len() < summary.rules.len() => {
                Some(view.paragraph("These are the tree's top levels. ⟨all⟩ shows every node."))
            }
            None => None,
        };
        let statistics = summary
            .statistic_phrases()
            .chunks(4)
            .map(|line| line.join(", "))
            .collect::<Vec<_>>()
            .join("\n");
        let text = |text: String| (!text.is_empty()).then_some(Block::Preformatted(text));
        let blocks = [
            table.map(Block::Table),
            text(rules.join("\n")),
            omitted,
            text(statistics),
        ];
        blocks
            .iter()
            .any(Option::is_some)
            .then(|| Section::new(heading).blocks(blocks.into_iter().flatten()))
    }
}

const NUMBER_SCORES: &str = "MSPE is the mean squared prediction error, and rank IC the rank correlation of forecast and outcome.";

pub(super) fn describe_validation(validation: &Validation) -> String {
    let Validation {
        scheme,
        folds,
        gap,
        window,
        reserved,
        reason,
        ..
    } = validation;
    let (kind, is_ordered) = match *scheme {
        "kfold" => ("shuffled", false),
        "loo" => ("leave-one-out", false),
        "fold-column" => ("given", false),
        "combinatorial" => ("combinatorial purged", true),
        ordered => (ordered, true),
    };
    let gap = if is_ordered {
        format!(", with a gap of {gap}")
    } else {
        String::new()
    };
    let window = window.map_or_else(String::new, |window| format!(" and a window of {window}"));
    let reserved = reserved.map(|draw| {
        if draw == "latest" {
            "The latest rows are reserved"
        } else {
            "A random draw of rows is reserved"
        }
    });
    let folds = folds.map(|folds| {
        format!(
            "The training rows are split into {}",
            count(folds, &format!("{kind} fold"))
        )
    });
    let split: Vec<String> = reserved
        .map(str::to_owned)
        .into_iter()
        .chain(folds)
        .collect();
    let doubt = match reason {
        Reason::Found { finding, .. } if finding.is_inferred_from_order() => {
            " If the rows are a panel, name its dates with ⟨time⟩; if their order means nothing, give ⟨cv kfold⟩."
        }
        _ => "",
    };
    format!(
        "{}{gap}{window}, because {reason}.{doubt}",
        split.join(". ")
    )
}
