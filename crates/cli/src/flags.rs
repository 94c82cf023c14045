//! The command line, made from the library's tables of options, and read back into values by name.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use job::Spelling;
use job::catalogue::{self, Domain, Entry, Parameter};
use job::spec::{self, Columns, Forecasting, Reading, Schedule, Target, Validation};
use serde_json::{Map, Value};

const EXAMPLES: &str = "\
Examples:
  outsample compare panel.csv --target return --report report.html
  outsample backtest panel.csv --target return --gap 20 --output forecasts.csv
  outsample fit ols houses.csv --target price --robust hc3
  outsample fit ols panel.csv --target return --absorb ticker --cluster ticker,date
  outsample fit lasso panel.parquet --target return --time date --gap 20 --nested --save model.json
  outsample fit logistic patients.csv --target ill
  outsample fit forest patients.csv --target ill --importance
  outsample select factors.csv --target return --criterion bic --nested
  outsample predict model.json new.csv --output predictions.csv
  outsample pca yields.csv --components 3";

const COMPARE_EXAMPLES: &str = "\
Examples:
  outsample compare patients.csv --target ill
  outsample compare panel.parquet --target return --gap 20 --report report.html --save model.json
  outsample compare train.csv --target price --test test.csv --models ridge,lasso,boosting";

const READING: &str = "Reading (each is detected unless given)";

pub fn command() -> Command {
    let general = |option| flag(option).global(true).help_heading("General");
    // Only the subcommand that is called has its many options built.
    let models = Entry::all_to_fit().map(|entry| {
        Command::new(entry.name)
            .about(entry.about)
            .defer(model_options)
    });
    let fit = Command::new("fit")
        .about("Fit one model, tuning it by cross-validation where it has something to tune")
        .subcommand_value_name("MODEL")
        .subcommand_help_heading("Models")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(models);
    Command::new("outsample")
        .about("Statistical learning that tells the truth about out-of-sample error")
        .version(env!("CARGO_PKG_VERSION"))
        .after_help(EXAMPLES)
        .max_term_width(110)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args([general(&spec::THREADS), general(&spec::SEED)])
        .subcommands([
            Command::new("compare")
                .about("Try several models, choose one by cross-validation, and say how well it will really do")
                .after_help(COMPARE_EXAMPLES)
                .defer(compare_options),
            Command::new("backtest")
                .about("Refit on a schedule, forecast every dated row from its own past, and say how the forecasts did")
                .defer(backtest_options),
            fit,
            Command::new(catalogue::SELECT.name).about(catalogue::SELECT.about).defer(model_options),
            Command::new("pca").about("Find the principal components of a table's columns").defer(pca_options),
            Command::new("predict").about("Apply a saved model to new rows, and write CSV").defer(predict_options),
        ])
}

fn model_options(command: Command) -> Command {
    let parameters = Entry::named(command.get_name())
        .map(Entry::parameters)
        .unwrap_or_default();
    with_target(command.args(flags(&parameters, "Model")))
}

fn models(option: &Parameter) -> Arg {
    let names = PossibleValuesParser::new(catalogue::MODELS.iter().map(|entry| entry.name));
    flag(option)
        .value_parser(names.map(Value::from))
        .help_heading("Models")
}

fn compare_options(command: Command) -> Command {
    with_target(command.arg(models(&spec::MODELS)))
}

fn backtest_options(command: Command) -> Command {
    // The job refuses the others, with its reasons.
    let hide_others = |arg: Arg| {
        let is_taken = Validation::OF_BACKTEST.contains(&arg.get_id().as_str());
        arg.hide(!is_taken)
    };
    command
        .args([data(), models(&spec::BACKTEST_MODELS)])
        .args(flags(Target::OPTIONS, "Target"))
        .mut_arg("target", |target| target.required(true))
        .args(flags(Columns::OPTIONS, "Data"))
        .args(flags(Schedule::OPTIONS, "Schedule"))
        .args(
            flags(Validation::OPTIONS, "Schedule")
                .into_iter()
                .map(hide_others),
        )
        .arg(file("output", "Write each row's forecast to this CSV file").help_heading("Output"))
        .args(outputs())
        .args(flags(Reading::OPTIONS, READING))
}

fn with_target(command: Command) -> Command {
    command
        .arg(data())
        .args(flags(Target::OPTIONS, "Target"))
        .mut_arg("target", |target| target.required(true))
        .args(flags(Columns::OPTIONS, "Data"))
        .arg(file("test", "A file of reserved rows, scored once").help_heading("Validation"))
        .args(flags(Validation::OPTIONS, "Validation"))
        .args(outputs())
        .arg(
            file(
                "save",
                "Write the model, with all its preprocessing, for `outsample predict`",
            )
            .help_heading("Output"),
        )
        .args(flags(Reading::OPTIONS, READING))
}

fn pca_options(command: Command) -> Command {
    command
        .args([data(), flag(&spec::COMPONENTS)])
        .args(flags(Columns::OPTIONS, "Data"))
        .args(outputs())
        .args(flags(Reading::OPTIONS, READING))
}

fn predict_options(command: Command) -> Command {
    command
        .arg(path("saved", "SAVED", "A model written by --save"))
        .arg(path(
            "data",
            "DATA",
            "The new rows; columns are matched by name, and others are ignored",
        ))
        .arg(file("output", "Write to this file, not to standard output"))
        .args(Forecasting::OPTIONS.iter().map(flag))
        .args(flags(Reading::OPTIONS, READING))
}

fn data() -> Arg {
    path(
        "data",
        "DATA",
        "A CSV, TSV, Parquet or xlsx file, or a folder of Parquet parts; `-` is standard input",
    )
}

fn outputs() -> [Arg; 3] {
    let switch = |name: &'static str, help: &'static str| {
        Arg::new(name)
            .long(name)
            .action(ArgAction::SetTrue)
            .help(help)
    };
    [
        switch("json", "Print one JSON object, with every number in full"),
        switch("all", "List every coefficient or component, however many").conflicts_with("json"),
        file(
            "report",
            "Also write one self-contained HTML page, with plots",
        ),
    ]
    .map(|arg| arg.help_heading("Output"))
}

fn path(name: &'static str, placeholder: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .value_name(placeholder)
        .value_parser(value_parser!(PathBuf))
        .required(true)
        .help(help)
}

fn file(name: &'static str, help: &'static str) -> Arg {
    path(name, "FILE", help).long(name).required(false)
}

fn flags(parameters: &[Parameter], heading: &'static str) -> Vec<Arg> {
    parameters
        .iter()
        .map(|parameter| flag(parameter).help_heading(heading))
        .collect()
}

fn flag(parameter: &Parameter) -> Arg {
    let help = Spelling::Flags.spell(&parameter.full_help());
    let mut arg = Arg::new(parameter.name()).long(parameter.name()).help(help);
    arg = match parameter.domain {
        Domain::Flag => return arg.action(ArgAction::SetTrue),
        Domain::Choice(words) => {
            arg.value_parser(PossibleValuesParser::new(words).map(Value::from))
        }
        domain => arg
            .value_parser(move |text: &str| domain.parse(text))
            .allow_negative_numbers(true),
    };
    if parameter.is_list {
        arg = arg.action(ArgAction::Append).value_delimiter(',');
    }
    if let Some(value) = parameter.when_bare {
        arg = arg
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value(value);
    }
    arg.value_name(parameter.placeholder)
}

/// The values that were given for these options.
pub fn given(parameters: &[Parameter], matches: &ArgMatches) -> Map<String, Value> {
    let value = |parameter: &Parameter| {
        let name = parameter.name();
        let value = match parameter.domain {
            Domain::Flag => matches.get_flag(&name).then_some(Value::Bool(true))?,
            _ if parameter.is_list => matches.get_many::<Value>(&name)?.cloned().collect(),
            _ => matches.get_one::<Value>(&name)?.clone(),
        };
        Some((name, value))
    };
    parameters.iter().filter_map(value).collect()
}

/// One of the specification's groups of options.
pub fn group<T: serde::de::DeserializeOwned>(
    options: &[Parameter],
    matches: &ArgMatches,
) -> Result<T, job::Usage> {
    spec::gather(options, &given(options, matches))
}
