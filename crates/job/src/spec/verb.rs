//! A job from its verb and its options' values by name, which is how every front end has them.

use outsample::catalogue::{Domain, Entry, ModelSpec, Parameter, Usage};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Action, Columns, Job, Reading, Schedule, Target, Validation, gather};

/// The option of [`Action::Compare`].
pub const MODELS: Parameter = Parameter::list(
    "models",
    "A,B",
    Domain::Text,
    "The models to try, however slow (default: those that suit the target and the size)",
);

/// The same for [`Action::Backtest`].
pub const BACKTEST_MODELS: Parameter = Parameter::list(
    "models",
    "A,B",
    Domain::Text,
    "The models to choose among at each refit (default: ridge, lasso and boosting)",
);

/// The option of [`Action::Pca`].
pub const COMPONENTS: Parameter = Parameter::one(
    "components",
    "P",
    Domain::NATURAL,
    "The number of components to keep (default: all)",
);

/// The option of every job.
pub const SEED: Parameter = Parameter::one(
    "seed",
    "N",
    Domain::NATURAL,
    "Seed for every random choice (default: 0)",
);

/// The size of the thread pool that a front end runs a job on. It is no part of the job.
pub const THREADS: Parameter = Parameter::one(
    "threads",
    "N",
    Domain::Whole(1, 1024),
    "Threads to use; the results do not depend on it (default: all)",
);

/// The options of one job. `verb` is `compare`, `backtest`, `pca`, or a name in the catalogue, such as `select`.
///
/// # Errors
/// If it is none of those.
pub fn options_of(verb: &str) -> Result<Vec<Parameter>, Usage> {
    let own = match verb {
        "pca" => return Ok([&[COMPONENTS], Columns::OPTIONS, Reading::OPTIONS, &[SEED]].concat()),
        "compare" => vec![MODELS],
        "backtest" => [&[BACKTEST_MODELS], Schedule::OPTIONS].concat(),
        name => Entry::named(name)?.parameters(),
    };
    let shared = [Target::OPTIONS, Columns::OPTIONS, Validation::OPTIONS];
    Ok([&own, &shared.concat(), Reading::OPTIONS, &[SEED]].concat())
}

/// The value of one option, if it is given.
///
/// # Errors
/// If it is out of the option's range.
pub fn value_of<T: DeserializeOwned>(
    option: &Parameter,
    values: &Map<String, Value>,
) -> Result<Option<T>, Usage> {
    let Some(value) = values.get(&option.name()).filter(|value| !value.is_null()) else {
        return Ok(None);
    };
    serde_json::from_value(option.checked(value)?).map_err(|error| Usage(error.to_string()))
}

impl Job {
    /// The job with these values for the [options](options_of) of `verb`. A null leaves an option out.
    ///
    /// # Errors
    /// If the verb or an option is unknown, or a value is out of range.
    pub fn specify(verb: &str, values: &Map<String, Value>) -> Result<Self, Usage> {
        let names: Vec<String> = options_of(verb)?.iter().map(Parameter::name).collect();
        if let Some(name) = values.keys().find(|name| !names.contains(name)) {
            return Err(Usage(format!("{verb} has no option ⟨{name}⟩")));
        }
        Usage::refuse(
            values.get("features") == Some(&Value::Array(Vec::new())),
            "⟨features⟩ is empty; name some columns, or leave it out to use them all",
        )?;
        let action = match verb {
            "compare" => Action::Compare {
                models: value_of(&MODELS, values)?,
            },
            "backtest" => Action::Backtest {
                models: value_of(&BACKTEST_MODELS, values)?,
                schedule: gather(Schedule::OPTIONS, values)?,
            },
            "pca" => Action::Pca {
                components: value_of(&COMPONENTS, values)?,
            },
            name => {
                let mut model = ModelSpec::new(name);
                for parameter in Entry::named(name)?.parameters() {
                    if let Some(value) = value_of::<Value>(&parameter, values)? {
                        model = model.with(&parameter.name(), value);
                    }
                }
                Action::Fit(model)
            }
        };
        Ok(Self {
            action,
            target: gather(Target::OPTIONS, values)?,
            columns: gather(Columns::OPTIONS, values)?,
            validation: gather(Validation::OPTIONS, values)?,
            reading: gather(Reading::OPTIONS, values)?,
            seed: value_of(&SEED, values)?.unwrap_or_default(),
        })
    }
}
