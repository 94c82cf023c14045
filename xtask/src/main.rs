//! `cargo xtask`: the workspace's own tasks. `docs/reproduction.md` describes the reproduction suite.

mod experiments;
mod frame;
mod reproduce;

use std::io;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The workspace's own tasks")]
enum Task {
    /// Rerun the textbooks' experiments, and check our figures against theirs and against theory
    Reproduce(reproduce::Options),
}

fn main() -> ExitCode {
    let Task::Reproduce(options) = Task::parse();
    match reproduce::run(experiments::ALL, &options, &mut io::stdout()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
