//! `compare`, `backtest`, `fit`, `select` and `pca`: fill in a job, run it, and deliver its outcome.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::ArgMatches;
use job::{Data, Job, Outcome, Spelling, Usage, View, outsample, report, spec};

use crate::flags::given;
use crate::progress::ProgressBar;
use crate::{allocator, files, sheet};

/// The width to wrap at when the output is not a terminal, and the most to use when it is.
pub const PAGE_WIDTH: usize = 100;

/// `verb` is `compare`, `backtest`, `pca`, or the name of a model.
pub fn run(verb: &str, matches: &ArgMatches) -> anyhow::Result<()> {
    let job = Job::specify(verb, &given(&spec::options_of(verb)?, matches))?;
    let path = |name: &str| matches.try_get_one::<PathBuf>(name).ok().flatten();
    let data = path("data").expect("it is required");
    let outputs = [path("save"), path("report"), path("output")];
    let takes_stdout = outputs.iter().flatten().any(report::is_standard_output);
    Usage::refuse(
        takes_stdout && matches.get_flag("json"),
        "⟨json⟩ needs standard output to itself; name a file for the other output",
    )?;
    files::check_paths(
        [Some(data), path("test")].into_iter().flatten(),
        outputs.into_iter().flatten(),
    )?;

    let test = path("test").cloned().map(Data::Path);
    let input = allocator::releasing(allocator::EAGERLY, || {
        job.read(Data::Path(data.clone()), test)
    })?;
    let bar = ProgressBar::default();
    let show = |progress: outsample::risk::Progress<'_>| bar.show(progress);
    let outcome = job.run_on(input, &show)?;

    if let Some(path) = path("save")
        && let Some(model) = outcome.final_model()?
    {
        let json = outsample::to_json(&model)?;
        files::write(path, |file| writeln!(file, "{json}"))?;
    }
    if let Some(path) = path("output")
        && let Some(columns) = outcome.forecasts()
    {
        files::write(path, |file| {
            sheet::write_columns(&columns, sheet::is_terminal(path), file)
        })?;
    }
    let view = View {
        all: matches.get_flag("all"),
        has_plots: false,
        spelling: Spelling::Flags,
    };
    if let Some(path) = path("report") {
        let page = outcome
            .document(View {
                has_plots: true,
                ..view
            })
            .to_html();
        files::write(path, |file| file.write_all(page.as_bytes()))?;
    }
    bar.clear();
    let text = if matches.get_flag("json") {
        serde_json::to_string_pretty(&outcome.result())? + "\n"
    } else {
        page(&outcome, view)
    };
    // Unlike `print!`, these do not panic on a closed pipe.
    let mut out: Box<dyn Write> = if takes_stdout {
        Box::new(io::stderr())
    } else {
        Box::new(io::stdout())
    };
    out.write_all(text.as_bytes())?;
    Ok(out.flush()?)
}

fn page(outcome: &Outcome<'_>, view: View) -> String {
    let width = terminal_size::terminal_size_of(io::stdout())
        .map_or(PAGE_WIDTH, |(width, _)| usize::from(width.0));
    outcome.document(view).to_terminal(width.min(PAGE_WIDTH))
}
