//! The `outsample` command: parse, call the library, print. It has no statistics and no defaults of its own.

mod allocator;
mod files;
mod flags;
mod jobs;
mod predict;
mod progress;
mod sheet;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::ArgMatches;
use job::{Spelling, Usage, report};

fn main() -> ExitCode {
    let matches = flags::command().get_matches();
    let Err(error) = allocator::releasing(allocator::USUALLY, || run(&matches)) else {
        return ExitCode::SUCCESS;
    };
    if error.is::<Usage>() || matches!(error.downcast_ref(), Some(job::Error::Usage(_))) {
        let message = Spelling::Flags.spell(&error.to_string());
        flags::command()
            .error(
                clap::error::ErrorKind::ArgumentConflict,
                report::visible(&message),
            )
            .exit();
    }
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    tell(&format!("error: {error:#}"));
    ExitCode::FAILURE
}

fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    let threads = matches
        .get_one::<u16>("threads")
        .map_or(0, |&threads| threads.into());
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;
    let (verb, matches) = matches.subcommand().expect("one is required");
    pool.install(|| match (verb, matches.subcommand()) {
        ("predict", _) => predict::run(matches),
        (_, Some((model, matches))) => jobs::run(model, matches),
        _ => jobs::run(verb, matches),
    })
}

/// Writes a line to standard error. If that is closed, there is no one left to tell.
fn tell(line: &str) {
    let _ = writeln!(
        io::stderr(),
        "{}",
        report::visible(&Spelling::Flags.spell(line))
    );
}
