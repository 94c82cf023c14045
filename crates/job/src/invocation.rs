//! A job as its user would type it: the words of a command, or a call in Python.

use outsample::catalogue::SELECT;
use outsample::risk::Spelling;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Action, Job};

impl Job {
    /// The words of the command that does this job on `data`.
    pub(crate) fn command(&self, data: &str, test: Option<&str>) -> Vec<String> {
        let mut words = vec!["outsample".to_owned()];
        let (verb, model) = self.verb();
        words.extend(
            [Some(verb), model, Some(data)]
                .into_iter()
                .flatten()
                .map(str::to_owned),
        );
        for (name, value) in self.given(test) {
            let text = match value {
                Value::Bool(_) => {
                    words.push(format!("--{name}"));
                    continue;
                }
                Value::Array(list) => list.iter().map(bare).collect::<Vec<_>>().join(","),
                single => bare(&single),
            };
            if text.starts_with('-') {
                words.push(format!("--{name}={text}"));
            } else {
                words.extend([format!("--{name}"), text]);
            }
        }
        words
    }

    /// The line that does this job, for a shell or for Python.
    pub(crate) fn line(&self, spelling: Spelling, data: &str, test: Option<&str>) -> String {
        match spelling {
            Spelling::Flags => {
                let words = self.command(data, test);
                let quoted: Vec<String> = words.iter().map(|word| shell_word(word)).collect();
                quoted.join(" ")
            }
            Spelling::Keywords => self.call(test),
        }
    }

    /// The tables are the variables `data` and `test`, whatever they were.
    fn call(&self, test: Option<&str>) -> String {
        let (verb, model) = self.verb();
        let mut arguments: Vec<String> = model.iter().map(|name| format!("{name:?}")).collect();
        arguments.push("data".to_owned());
        for (name, value) in self.given(test) {
            // JSON's text, numbers and lists are Python's too.
            let value = match value {
                _ if name == "test" => "test".to_owned(),
                Value::Bool(_) => "True".to_owned(),
                Value::Array(list) => {
                    let items: Vec<String> = list.iter().map(Value::to_string).collect();
                    format!("[{}]", items.join(", "))
                }
                single => single.to_string(),
            };
            arguments.push(format!("{}={value}", Spelling::keyword(&name)));
        }
        format!("outsample.{verb}({})", arguments.join(", "))
    }

    /// With the model, for `fit`.
    fn verb(&self) -> (&str, Option<&str>) {
        match &self.action {
            Action::Fit(model) if model.name == SELECT.name => (SELECT.name, None),
            Action::Fit(model) => ("fit", Some(&model.name)),
            Action::Compare { .. } => ("compare", None),
            Action::Backtest { .. } => ("backtest", None),
            Action::Pca { .. } => ("pca", None),
        }
    }

    /// The options that are not left out, by name.
    fn given(&self, test: Option<&str>) -> Vec<(String, Value)> {
        let own = match &self.action {
            Action::Fit(model) => given(&model.parameters),
            Action::Compare { models } => given(&json!({ "models": models })),
            Action::Backtest { models, schedule } => {
                [given(&json!({ "models": models })), given(schedule)].concat()
            }
            Action::Pca { components } => given(&json!({ "components": components })),
        };
        [
            given(&self.target),
            own,
            given(&json!({ "test": test })),
            given(&self.columns),
            given(&self.validation),
            given(&self.reading),
            given(&json!({ "seed": (self.seed != 0).then_some(self.seed) })),
        ]
        .concat()
    }
}

fn given(group: &impl Serialize) -> Vec<(String, Value)> {
    let Ok(Value::Object(values)) = serde_json::to_value(group) else {
        return Vec::new();
    };
    let is_given = |(_, value): &(String, Value)| match value {
        Value::Null | Value::Bool(false) => false,
        Value::Array(list) => !list.is_empty(),
        _ => true,
    };
    values.into_iter().filter(is_given).collect()
}

fn bare(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// The word as a POSIX shell would read it.
fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word
            .chars()
            .all(|character| character.is_alphanumeric() || "-_./:=,+".contains(character));
    if is_plain {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
