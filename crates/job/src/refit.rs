//! The job that fits a comparison's chosen model again, and a job as the words of a command.

use outsample::Compared;
use outsample::risk::Task;
use serde::Serialize;
use serde_json::Value;
use table::Missing;

use crate::spec::Extremes;
use crate::{Action, Input, Job};

impl Job {
    /// The `fit` that gives the model which this comparison saves, unless that is a learner of the caller's own.
    pub(crate) fn refit(&self, compared: &Compared<'_>, input: &Input) -> Option<Self> {
        let model = compared.final_spec()?;
        let schema = input.training.data.schema();
        let regresses = model.build(&self.context(false)).ok()?.task == Task::Regression;
        let mut job = Self {
            action: Action::Fit(model),
            ..self.clone()
        };
        if regresses && !schema.classes().is_empty() {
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
        }
        job.validation.test_fraction = None;
        job.validation.nested = false;
        job.validation.one_se = false;
        job.validation.metric = None;
        job.validation.importance = false;
        Some(job)
    }

    /// The words of the command that fits this job's model to `data`.
    pub(crate) fn fit_command(&self, data: &str) -> Option<Vec<String>> {
        let Action::Fit(model) = &self.action else {
            return None;
        };
        let mut words = ["outsample", "fit", &model.name, data]
            .map(str::to_owned)
            .to_vec();
        words.extend(flags(&self.target));
        words.extend(flags(&model.parameters));
        words.extend(flags(&self.columns));
        words.extend(flags(&self.validation));
        words.extend(flags(&self.reading));
        if self.seed != 0 {
            words.extend(["--seed".to_owned(), self.seed.to_string()]);
        }
        Some(words)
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
