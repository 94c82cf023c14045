//! `cargo xtask`: the workspace's own tasks.

mod experiments;
mod frame;
mod install_check;
mod league;
mod process;
mod race;
mod reproduce;
mod snippets;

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
    /// Set the model that `compare` chooses against CatBoost, LightGBM, FLAML and a linear one, on real tables
    League(league::Options),
    /// Use each library, the command and the Python package from outside the checkout, by git URL and from their packages
    InstallCheck,
    /// Run the shell snippets of the READMEs and the manual; `cargo test` runs those in Rust and Python
    Snippets {
        /// A command to leave out, because it has just been run
        #[arg(long)]
        except: Option<String>,
    },
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Reproduce(options) => reproduce::run(experiments::ALL, &options, &mut io::stdout()),
        Task::Race(options) => race::run(&options),
        Task::League(options) => league::run(&options).map(|()| true),
        Task::InstallCheck => install_check::run().map(|()| true),
        Task::Snippets { except } => snippets::run(except.as_deref()).map(|()| true),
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
