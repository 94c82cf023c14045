//! The `outsample` command: parse, call the library, render. It does no statistics of its own.

mod allocator;
mod compare;
mod files;
mod fit;
mod input;
mod models;
mod options;
mod pca;
mod predict;
mod progress;
mod render;
mod select;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  outsample compare panel.csv --target return --report report.html
  outsample fit ols houses.csv --target price --robust hc3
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

/// Statistical learning that tells the truth about out-of-sample error.
#[derive(Parser)]
#[command(name = "outsample", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Threads to use; the results do not depend on it [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "General")]
    threads: Option<u16>,

    /// Seed for every random choice
    #[arg(long, global = true, value_name = "N", default_value_t = 0, help_heading = "General")]
    seed: u64,
}

#[derive(Subcommand)]
enum Command {
    /// Try several models, choose one by cross-validation, and say how well it will really do
    #[command(after_help = COMPARE_EXAMPLES)]
    Compare(Box<compare::CompareCommand>),
    /// Fit one model, tuning it by cross-validation where it has something to tune
    #[command(subcommand, subcommand_value_name = "MODEL", subcommand_help_heading = "Models")]
    Fit(Box<models::ModelCommand>),
    /// Choose which columns to keep, by a search over subsets
    Select(Box<select::SelectCommand>),
    /// Find the principal components of a table's columns
    Pca(Box<pca::PcaCommand>),
    /// Apply a saved model to new rows, and write CSV
    Predict(Box<predict::PredictCommand>),
}

/// Options that make no sense together, which clap cannot see. It exits with status 2, as clap's own errors do.
#[derive(Debug)]
struct Usage(String);

impl Usage {
    /// The message of the first fault that holds.
    fn first_of<const N: usize>(faults: [(bool, &str); N]) -> Result<(), Self> {
        faults.into_iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, message)| Err(Self(message.to_owned())))
    }
}

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

fn main() -> ExitCode {
    let Err(error) = allocator::releasing(allocator::USUALLY, || run(Cli::parse())) else {
        return ExitCode::SUCCESS;
    };
    if let Some(Usage(message)) = error.downcast_ref() {
        Cli::command().error(ErrorKind::ArgumentConflict, report::visible(message)).exit();
    }
    if error.downcast_ref::<std::io::Error>().is_some_and(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    render::tell(&format!("error: {error:#}"));
    ExitCode::FAILURE
}

fn run(cli: Cli) -> anyhow::Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from)).build()?;
    pool.install(|| match cli.command {
        Command::Compare(command) => command.run(),
        Command::Fit(command) => command.run(),
        Command::Select(command) => command.run(),
        Command::Pca(command) => command.run(),
        Command::Predict(command) => command.run(),
    })
}
