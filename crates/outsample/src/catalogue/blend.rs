//! The two models that a comparison makes for itself: the baseline, and a blend of the others.

use risk::{Baseline, Task, Tunable};
use serde_json::Value;

use super::entry::any;
use super::{Arguments, Context, Domain, Entry, MODELS, ModelSpec, Parameter, Recipe, Usage};

const MEMBERS: &str = "W:MODEL[:OPTION=X]…,…";

/// The model that ignores its predictors.
pub const BASELINE: Entry = Entry::new(
    "baseline",
    "The mean, or each class's share of the rows",
    &[],
    |_, _| Ok(Recipe::of_trees(Task::Either, any(Baseline))),
);

/// A weighted mean of some of the [`MODELS`].
pub const BLEND: Entry = Entry::new(
    "blend",
    "A weighted mean of other models' forecasts, as `compare` finds it",
    &[&[
        Parameter::list(
            "members",
            MEMBERS,
            Domain::Text,
            "Each model after its weight, with a value for every option that it would tune, as in 0.7:forest,0.3:ridge:lambda=40",
        ),
        Parameter::list(
            "earlier",
            MEMBERS,
            Domain::Text,
            "Other members, for new rows from before the last ⟨period⟩",
        ),
        Parameter::one(
            "period",
            "COL",
            Domain::Text,
            "A predictor that counts periods, such as the year",
        ),
    ]],
    blend,
);

impl ModelSpec {
    /// The [`BLEND`] of these models, each with its weight.
    pub fn blend<'a>(members: impl IntoIterator<Item = (f64, &'a Self)>) -> Self {
        let option = |(name, value): (&String, &Value)| match value {
            Value::Bool(true) => format!(":{name}"),
            Value::String(word) => format!(":{name}={word}"),
            number => format!(":{name}={number}"),
        };
        let member = |(weight, spec): (f64, &Self)| {
            format!(
                "{weight}:{}{}",
                spec.name,
                spec.parameters.iter().map(option).collect::<String>()
            )
        };
        Self::new(BLEND.name).with(
            "members",
            members.into_iter().map(member).collect::<Vec<_>>(),
        )
    }

    /// The [`BLEND`] that is this model from the last `period` on, and `earlier` before that.
    pub fn backfilled(&self, period: &str, earlier: &Self) -> Self {
        let as_blend = |spec: &Self| {
            if spec.name == BLEND.name {
                spec.clone()
            } else {
                Self::blend([(1.0, spec)])
            }
        };
        let members = as_blend(earlier)
            .parameters
            .remove("members")
            .unwrap_or_default();
        as_blend(self)
            .with("earlier", members)
            .with("period", period)
    }
}

fn blend(arguments: &Arguments, context: &Context) -> Result<Recipe, Usage> {
    let build = |text: &str| {
        let in_member = |Usage(fault)| Usage(format!("in the member {text:?}, {fault}"));
        let (weight, spec) = parse(text).map_err(in_member)?;
        let recipe = spec.build(context).map_err(in_member)?;
        Usage::refuse(
            recipe.learner.has_choices(),
            "an option is left to be tuned; give it a value",
        )
        .map_err(in_member)?;
        Ok((weight, recipe))
    };
    let [members, earlier] = ["members", "earlier"].map(|name| {
        arguments
            .words(name)
            .into_iter()
            .map(build)
            .collect::<Result<Vec<_>, Usage>>()
    });
    let (members, earlier) = (members?, earlier?);
    Usage::refuse(
        members.is_empty(),
        "name the models to blend with ⟨members⟩",
    )?;
    Usage::refuse(
        earlier.is_empty() == arguments.has("period"),
        "⟨earlier⟩ and ⟨period⟩ go together",
    )?;
    let only_classifies = members
        .iter()
        .chain(&earlier)
        .any(|(_, recipe)| recipe.task == Task::Classification);
    let mut recipe = Recipe {
        members,
        earlier: arguments
            .word("period")
            .map(|period| (period.to_owned(), earlier)),
        ..Recipe::new(
            if only_classifies {
                Task::Classification
            } else {
                Task::Either
            },
            any(Baseline),
        )
    };
    recipe.learner = recipe
        .blended(&|member| member.learner.clone())
        .expect("it has members");
    Ok(recipe)
}

fn parse(member: &str) -> Result<(f64, ModelSpec), Usage> {
    let mut parts = member.split(':');
    let weight = Domain::Positive
        .parse(parts.next().unwrap_or_default())
        .map_err(|advice| Usage(format!("the weight comes first; {advice}")))?;
    let entry = Entry::among(MODELS.iter(), parts.next().unwrap_or_default())?;
    let mut spec = ModelSpec::new(entry.name);
    for part in parts {
        let (name, text) = part.split_once('=').unwrap_or((part, "true"));
        let parameter = entry
            .parameters()
            .into_iter()
            .find(|parameter| parameter.name() == name);
        let parameter =
            parameter.ok_or_else(|| Usage(format!("{} has no option {name:?}", entry.name)))?;
        spec = spec.with(
            name,
            parameter
                .domain
                .parse(text)
                .map_err(|advice| Usage(format!("{name} cannot be {text:?}; {advice}")))?,
        );
    }
    Ok((weight.as_f64().unwrap_or_default(), spec))
}
