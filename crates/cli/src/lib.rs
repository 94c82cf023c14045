//! The `outsample` command: parse, call the library, print. It has no statistics and no defaults of its own.
//!
//! It is a library so that the Python package can install the same command, and share its allocator and progress bar.

pub mod allocator;
mod files;
mod flags;
mod jobs;
mod predict;
mod progress;
mod sheet;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};

use clap::ArgMatches;
use job::{Spelling, Usage, report, spec};
pub use jobs::PAGE_WIDTH;
pub use progress::ProgressBar;

/// Runs the command with these words, of which the first is its name, and gives its exit status. A request for help or a
/// mistake in the words ends the process.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let matches = flags::command().get_matches_from(words);
    let Err(error) = allocator::releasing(allocator::USUALLY, || run(&matches)) else {
        return 0;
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
        return 0;
    }
    tell(&format!("error: {error:#}"));
    1
}

fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    let threads = spec::value_of(&spec::THREADS, &flags::given(&[spec::THREADS], matches))?;
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or_default())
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
