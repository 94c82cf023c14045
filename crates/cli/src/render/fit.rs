//! The result of `fit`.

use outsample::classify::Costs;
use outsample::risk::authoring::Whole;
use outsample::risk::{CurvePoint, Model, Scores, Setting, Tuning, format_number};
use outsample::{AnyLearner, Assessment, Plan, Validation};
use report::{Block, Column, Document, Section, Table};
use serde_json::{Map, Value, json};

use super::{View, count, notes_section, scores, selection};
use crate::input::Input;

/// A confusion matrix of more classes than this is left to the JSON.
const CONFUSION_CLASSES: usize = 8;

const SHOWN_IMPORTANCES: usize = 12;

pub struct FitResult<'a> {
    pub input: &'a Input,
    pub plan: &'a Plan<'a>,
    pub learner: &'a AnyLearner,
    pub assessment: &'a Assessment,
    pub costs: Option<Costs>,
}

impl FitResult<'_> {
    pub fn json(&self) -> Value {
        let Assessment { model, summary, diagnostics, importances, validation, train, cv, test, seconds, .. } =
            self.assessment;
        let statistics: Map<String, Value> = summary
            .statistics
            .iter()
            .chain(diagnostics)
            .map(|statistic| (statistic.name.to_owned(), json!(statistic.value.map(Whole))))
            .collect();
        let cv = cv.as_ref().map(|cv| {
            merge([
                json!({ "rows": cv.rows.len() }),
                json!(cv.scores),
                json!({ "net_ic": cv.net_ic, "std_error": cv.std_error, "fold_losses": cv.fold_losses }),
            ])
        });
        let search = summary.selection.as_ref();
        let inclusion = search.and_then(|search| search.inclusion.as_ref());
        let mut object = json!({
            "model": summary.title,
            "target": model.schema().response(),
            "classes": Some(model.schema().classes()).filter(|classes| !classes.is_empty()),
            "rows": self.input.training.rows,
            "selected": search.map(|search| &search.names),
            "steps": search.and_then(|search| search.steps.as_ref()),
            "inclusion": inclusion.map(|terms| by_term(terms)),
            "coefficients": Some(&summary.coefficients).filter(|rows| !rows.is_empty()),
            "rules": Some(&summary.rules).filter(|rules| !rules.is_empty()),
            "importances": importances.as_deref().map(by_term),
            "rounds": Some(&summary.curves).filter(|curves| !curves.is_empty()).map(|curves| by_term(curves)),
            "statistics": statistics,
            "validation": validation,
            "tuning": summary.tuning.as_ref().map(tuning_json),
            "train": train,
            "cv": cv,
            "test": test,
            "notes": self.notes(),
            "seconds": merge([json!({ "read": self.input.seconds }), json!(seconds)]),
        });
        for (key, cost) in self.mean_costs() {
            object[key]["mean_cost"] = json!(cost);
        }
        // A section that does not apply is left out.
        object.as_object_mut().into_iter().for_each(|sections| sections.retain(|_, section| !section.is_null()));
        object
    }

    pub fn document(&self, view: View) -> Document {
        let all = view.all;
        let Assessment { model, summary, train, .. } = self.assessment;
        let schema = model.schema();
        let subtitle = format!(
            "{} from {}, fitted to {}",
            schema.response(),
            count(schema.terms().len(), "column"),
            count(train.rows, "row")
        );
        Document::new(&summary.title)
            .subtitle(subtitle)
            .sections(summary.selection.iter().map(|search| selection::section(search, all)))
            .sections(self.model_section("Model", view))
            .sections(self.assessment.importances.clone().map(|terms| importance_section(terms, all)))
            .section(
                self.scores_section()
                    .blocks(view.has_plots.then(|| figures::folds_in_time(self.plan)).flatten().map(Block::Plot)),
            )
            .sections(view.has_plots.then(|| self.pictures()).into_iter().flatten())
            .sections(notes_section(self.notes()))
    }

    fn mean_costs(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let Assessment { train, cv, test, .. } = self.assessment;
        let scores = [
            ("train", Some(&train.scores)),
            ("cv", cv.as_ref().map(|cv| &cv.scores)),
            ("test", test.as_ref().map(|test| &test.scores)),
        ];
        scores.into_iter().filter_map(|(key, scores)| Some((key, self.costs.as_ref()?.mean(scores?.classification()?))))
    }

    pub(super) fn scores_section(&self) -> Section {
        let Assessment { model, summary, validation, train, cv, test, .. } = self.assessment;
        let chooses = summary.tuning.is_some() || summary.selection.is_some();
        let net = cv.as_ref().map(scores::net_of_fold_means);
        let mut lines: Vec<(&str, usize, &Scores)> = vec![("training rows", train.rows, &train.scores)];
        let cv_name = if chooses { "nested folds" } else { "held-out folds" };
        lines.extend(cv.as_ref().zip(net.as_ref()).map(|(cv, scores)| (cv_name, cv.rows.len(), scores)));
        lines.extend(test.as_ref().map(|test| ("test rows", test.rows, &test.scores)));

        let classes = model.schema().classes();
        let last = lines.last().filter(|_| classes.len() <= CONFUSION_CLASSES);
        let confusion =
            last.and_then(|(name, _, scores)| Some(scores::confusion(name, classes, scores.classification()?)));
        let mut sentences: Vec<String> =
            validation.iter().map(describe_validation).chain(summary.tuning.iter().map(Tuning::describe)).collect();
        if let Some((cv, error)) = cv.as_ref().and_then(|cv| Some((cv, cv.std_error?))) {
            let loss = if cv.scores.regression().is_some() { "MSPE" } else { "error rate" };
            sentences.push(format!("The folds' {loss} has standard error {}.", format_number(error)));
        }
        sentences.extend(
            lines
                .iter()
                .zip(self.mean_costs())
                .map(|((name, ..), (_, cost))| format!("The mean cost on {name} is {}.", format_number(cost))),
        );
        if lines.len() == 1 {
            let option = if chooses { "--nested" } else { "--folds 10" };
            sentences.push(format!(
                "Training scores flatter a model: for honest ones, add {option} or --test-fraction 0.2."
            ));
        }
        let remarks = (!sentences.is_empty()).then(|| Block::Paragraph(sentences.join(" ")));
        Section::new("Scores").table(scores::table(&lines)).blocks(confusion.map(Block::Table)).blocks(remarks)
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let absent = self.assessment.cv.iter().flat_map(|cv| &cv.absent_classes);
        let absent = absent.map(|(fold, class)| format!("Fold {fold} had no `{class}` to train on."));
        self.input.notes().chain(self.assessment.summary.notes.iter().cloned()).chain(absent).collect()
    }

    pub(super) fn model_section(&self, heading: &str, View { all, .. }: View) -> Option<Section> {
        let summary = &self.assessment.summary;
        let cells = summary.coefficient_table(all);
        let column = |(index, heading): (usize, &&str)| {
            if index < cells.name_columns { Column::left(*heading) } else { Column::right(*heading) }
        };
        let table = (!cells.rows.is_empty())
            .then(|| Table::new(cells.headings.iter().enumerate().map(column)).rows(cells.rows.clone()));
        let omitted = cells.omitted.map(|sentence| format!("{sentence} --all lists every one."));
        let statistics =
            summary.statistic_phrases().chunks(4).map(|line| line.join(", ")).collect::<Vec<_>>().join("\n");
        let rules: Vec<String> = summary.rule_lines(all).iter().map(|line| report::visible(line).to_string()).collect();
        let is_cut = rules.len() < summary.rules.len();
        let omitted = omitted.or(is_cut.then(|| "These are the tree's top levels. --all shows every node.".to_owned()));
        let text = |text: String| (!text.is_empty()).then_some(Block::Preformatted(text));
        let blocks = [table.map(Block::Table), text(rules.join("\n")), omitted.map(Block::Paragraph), text(statistics)];
        blocks.iter().any(Option::is_some).then(|| Section::new(heading).blocks(blocks.into_iter().flatten()))
    }
}

fn importance_section(mut terms: Vec<(String, f64)>, all: bool) -> Section {
    terms.sort_by(|a, b| b.1.total_cmp(&a.1));
    let shown = if all { terms.len() } else { SHOWN_IMPORTANCES };
    let omitted = (terms.len() > shown)
        .then(|| format!("These are the {shown} largest of {}. --all lists every one.", terms.len()));
    let rows = terms.into_iter().take(shown).map(|(term, rise)| [term, format_number(rise)]);
    let table =
        Table::new([Column::left("term"), Column::right("rise in the error on unseen rows when shuffled")]).rows(rows);
    Section::new("Importance").table(table).blocks(omitted.map(Block::Paragraph))
}

fn by_term<N: ToString, V: Clone + Into<Value>>(pairs: &[(N, V)]) -> Map<String, Value> {
    pairs.iter().map(|(name, value)| (name.to_string(), value.clone().into())).collect()
}

pub(super) fn describe_validation(
    Validation { scheme, folds, gap, window, reserved, reason, .. }: &Validation,
) -> String {
    let kind = match *scheme {
        "kfold" => "shuffled",
        "loo" => "leave-one-out",
        "fold-column" => "given",
        ordered => ordered,
    };
    let reserved = reserved.map(|draw| {
        if draw == "latest" { "The latest rows are reserved" } else { "A random draw of rows is reserved" }
    });
    let split: Vec<String> = reserved
        .map(str::to_owned)
        .into_iter()
        .chain(folds.map(|folds| count(folds, &format!("{kind} fold"))))
        .collect();
    let gap = if kind == *scheme { format!(", with a gap of {gap}") } else { String::new() };
    let window = window.map_or_else(String::new, |window| format!(" and a window of {window}"));
    let panel = if kind == "purged" && reason.starts_with("the target") {
        " If the rows are a panel, name its dates with --time; if their order means nothing, give --cv kfold."
    } else {
        ""
    };
    format!("{}{gap}{window}, as {reason}.{panel}", split.join("; "))
}

fn tuning_json(tuning: &Tuning) -> Value {
    let setting = |setting: &Setting| {
        Value::Object(setting.values().map(|(name, value)| (name.to_owned(), json!(Whole(value)))).collect())
    };
    let point = |point: &CurvePoint| {
        merge([setting(&point.setting), json!({ "loss": point.loss, "std_error": point.std_error })])
    };
    json!({ "metric": tuning.metric(), "chosen": setting(tuning.chosen()), "curve": tuning.curve().iter().map(point).collect::<Vec<_>>() })
}

/// One object with the fields of all these objects.
pub(super) fn merge<const N: usize>(objects: [Value; N]) -> Value {
    Value::Object(
        objects.into_iter().filter_map(|object| serde_json::from_value::<Map<_, _>>(object).ok()).flatten().collect(),
    )
}
