//! The tables of options, from which the package makes its keywords, estimators, docstrings and type stubs.

use job::Spelling;
use job::catalogue::{self, Domain, Entry, Parameter};
use job::estimator::Kind;
use job::spec::{self, Forecasting, Reading, THREADS, Validation};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::errors;

/// As JSON, the options of each function, model and estimator.
#[pyfunction]
pub fn describe() -> PyResult<String> {
    let of_verb = |verb: &str| spec::options_of(verb).map_err(errors::of_usage);
    let of_folds = |option: &Parameter| {
        Validation::OPTIONS.contains(option) && !Validation::OF_BACKTEST.contains(&&*option.name())
    };
    let mut backtest = of_verb("backtest")?;
    backtest.retain(|option| !of_folds(option));
    let model = |entry: &Entry| json!({ "name": entry.name, "about": entry.about, "options": options(&entry.parameters()) });
    let estimator = |kind: &Kind| {
        json!({
            "verb": kind.verb,
            "about": kind.about,
            "for_classes": kind.for_classes,
            "targets": kind.targets(),
            "options": options(&kind.options()),
        })
    };
    let description = json!({
        "functions": {
            "compare": options(&of_verb("compare")?),
            "backtest": options(&backtest),
            "select": options(&of_verb(catalogue::SELECT.name)?),
            "pca": options(&of_verb("pca")?),
            // The baseline has only the options that all models share.
            "fit": options(&of_verb(catalogue::BASELINE.name)?),
            "predict": options(&[Forecasting::OPTIONS, Reading::OPTIONS].concat()),
        },
        "threads": option(&THREADS),
        "models": Entry::all_to_fit().map(model).collect::<Vec<_>>(),
        "estimators": Kind::all().iter().map(estimator).collect::<Vec<_>>(),
    });
    Ok(description.to_string())
}

fn options(parameters: &[Parameter]) -> Vec<Value> {
    parameters.iter().map(option).collect()
}

fn option(parameter: &Parameter) -> Value {
    json!({
        "name": parameter.name(),
        "keyword": Spelling::keyword(&parameter.name()),
        "help": Spelling::Keywords.spell(&parameter.full_help()),
        "type": annotation(parameter),
        "is_flag": parameter.domain == Domain::Flag,
        "names_column": parameter.placeholder == "COL",
    })
}

/// The Python type of its values.
fn annotation(parameter: &Parameter) -> String {
    let one = match parameter.domain {
        Domain::Flag => "bool".to_owned(),
        Domain::Text if parameter.placeholder == "COL" => "Column".to_owned(),
        Domain::Text if parameter.placeholder == "A,B" => "str | int".to_owned(),
        Domain::Text if parameter.placeholder == "LEVEL" => "str | float".to_owned(),
        Domain::Text => "str".to_owned(),
        Domain::Choice(words) => format!("Literal{words:?}"),
        Domain::NonNegativeOrAuto => r#"float | Literal["auto"]"#.to_owned(),
        Domain::Whole(..) => "int".to_owned(),
        Domain::Extent(_) => "int | str | timedelta".to_owned(),
        _ => "float".to_owned(),
    };
    if parameter.is_list {
        format!("{one} | Iterable[{one}]")
    } else {
        one
    }
}
