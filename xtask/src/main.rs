//! `cargo xtask`: the workspace's own tasks. `docs/reproduction.md` and `docs/performance.md` describe them.

mod experiments;
mod frame;
mod race;
mod reproduce;

use std::io;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The workspace's own tasks")]
enum Task {
    /// Rerun the textbooks' experiments, and check our figures against theirs and against theory
    Reproduce(reproduce::Options),
    /// Time the command beside its fastest peers, or measure how it scales
    Race(race::Options),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Reproduce(options) => reproduce::run(experiments::ALL, &options, &mut io::stdout()),
        Task::Race(options) => race::run(&options),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
