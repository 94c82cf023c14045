//! The job that fits a comparison's chosen model again, and a job as the words of a command.

use outsample::Goal;
use outsample::catalogue::SELECT;
use outsample::risk::Task;
use serde::Serialize;
use serde_json::{Value, json};
use table::Missing;

use crate::spec::Extremes;
use crate::{Action, Input, Job, ModelSpec};

impl Job {
    /// The `fit` that gives the model which this comparison saves.
    pub(crate) fn refit(
        &self,
        model: ModelSpec,
        goal: Option<Goal>,
        input: &Input,
    ) -> Option<Self> {
        let schema = input.training.data.schema();
        let regresses = model.build(&self.context(false)).ok()?.task == Task::Regression;
        let mut job = Self {
            action: Action::Fit(model),
            ..self.clone()
        };
        job.target.goal = goal;
        if job.ranks() {
            job.target.costs = None;
        } else if regresses && !schema.classes().is_empty() {
            job.target.task = Some(Task::Classification);
        }
        if !schema.fences().is_empty() {
            job.columns.extremes = Some(Extremes::Missing);
        }
        // A model for inference does not do these unasked.
        if !job.predicts() {
            job.columns.missing.get_or_insert(Missing::Keep);
            job.columns
                .drop
                .extend_from_slice(&input.training.identifiers);
            job.columns
                .categorical
                .extend(input.training.kept_entity.clone());
        }
        job.validation.test_fraction = None;
        job.validation.nested = false;
        job.validation.one_se = false;
        job.validation.metric = None;
        job.validation.importance = false;
        Some(job)
    }

    /// The words of the command that does this job on `data`.
    pub(crate) fn command(&self, data: &str, test: Option<&str>) -> Vec<String> {
        let (verb, own) = match &self.action {
            Action::Fit(model) if model.name == SELECT.name => {
                (vec![SELECT.name], flags(&model.parameters))
            }
            Action::Fit(model) => (vec!["fit", &model.name], flags(&model.parameters)),
            Action::Compare { models } => (vec!["compare"], flags(&json!({ "models": models }))),
            Action::Backtest { models, schedule } => (
                vec!["backtest"],
                [flags(&json!({ "models": models })), flags(schedule)].concat(),
            ),
            Action::Pca { components } => {
                (vec!["pca"], flags(&json!({ "components": components })))
            }
        };
        let mut words: Vec<String> = ["outsample"]
            .into_iter()
            .chain(verb)
            .chain([data])
            .map(str::to_owned)
            .collect();
        words.extend(flags(&self.target));
        words.extend(own);
        words.extend(flags(&json!({ "test": test })));
        words.extend(flags(&self.columns));
        words.extend(flags(&self.validation));
        words.extend(flags(&self.reading));
        if self.seed != 0 {
            words.extend(["--seed".to_owned(), self.seed.to_string()]);
        }
        words
    }
}

/// The options of a group that are not left out.
fn flags(group: &impl Serialize) -> Vec<String> {
    let Ok(Value::Object(values)) = serde_json::to_value(group) else {
        return Vec::new();
    };
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let words = |(name, value): (String, Value)| {
        let value = match value {
            Value::Null | Value::Bool(false) => return Vec::new(),
            Value::Bool(true) => return vec![format!("--{name}")],
            Value::Array(list) if list.is_empty() => return Vec::new(),
            Value::Array(list) => list.iter().map(text).collect::<Vec<_>>().join(","),
            single => text(&single),
        };
        if value.starts_with('-') {
            vec![format!("--{name}={value}")]
        } else {
            vec![format!("--{name}"), value]
        }
    };
    values.into_iter().flat_map(words).collect()
}

/// The words as a POSIX shell would read them.
pub(crate) fn shell_line(words: &[String]) -> String {
    let quoted = |word: &String| {
        let is_plain = !word.is_empty()
            && word
                .chars()
                .all(|character| character.is_alphanumeric() || "-_./:=,+".contains(character));
        if is_plain {
            word.clone()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}
