//! The `reproduce` task: run the chosen experiments, print each as it ends, and write the HTML report.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use report::Document;

use crate::frame::{Experiment, Outcome, Settings, summary};

const PAGE_WIDTH: usize = 120;

#[derive(clap::Args)]
pub struct Options {
    /// The experiments to run [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    settings: Settings,
    /// Where to write the HTML report [default: target/reproduction.html]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

/// Whether the suite passed. An experiment's error fails it, but does not stop the others.
pub fn run(experiments: &[Experiment], options: &Options, out: &mut impl Write) -> Result<bool> {
    let chosen = choose(experiments, &options.names)?;
    if let Some(folder) = &options.settings.data {
        ensure!(
            folder.is_dir(),
            "--data needs a folder, and {} is not one",
            folder.display()
        );
    }
    let width = terminal_size::terminal_size().map_or(PAGE_WIDTH, |(width, _)| {
        usize::from(width.0).min(PAGE_WIDTH)
    });

    let mut outcomes = Vec::new();
    for experiment in chosen {
        let outcome = Outcome::of(experiment, &options.settings);
        writeln!(out, "{}", outcome.section().to_terminal(width))?;
        outcomes.push(outcome);
    }
    let summary = summary(&outcomes);
    writeln!(out, "{}", summary.to_terminal(width))?;

    let document = Document::new("Reproducing the textbooks")
        .subtitle(options.settings.describe())
        .section(summary)
        .sections(outcomes.iter().map(Outcome::section));
    let path = options.report.clone().unwrap_or_else(default_report);
    write_report(&document, &path)
        .with_context(|| format!("cannot write the report to {}", path.display()))?;
    writeln!(
        out,
        "{} The plots are in {}",
        options.settings.describe(),
        path.display()
    )?;
    Ok(!outcomes.iter().any(Outcome::failed))
}

/// The named experiments, once each and in the suite's order; all of them if none is named.
fn choose<'a>(experiments: &'a [Experiment], names: &[String]) -> Result<Vec<&'a Experiment>> {
    let known: Vec<&str> = experiments
        .iter()
        .map(|experiment| experiment.name)
        .collect();
    for name in names {
        ensure!(
            known.contains(&name.as_str()),
            "no experiment is called `{name}`; choose from {}",
            known.join(", ")
        );
    }
    let is_chosen = |experiment: &&Experiment| {
        names.is_empty() || names.iter().any(|name| name == experiment.name)
    };
    Ok(experiments.iter().filter(is_chosen).collect())
}

/// Under the workspace's `target/`, wherever the task was started.
fn default_report() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .with_file_name("target")
        .join("reproduction.html")
}

fn write_report(document: &Document, path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    report::write_atomically(path, |file| file.write_all(document.to_html().as_bytes()))
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;
    use crate::frame::{Check, Findings};

    const fn experiment(
        name: &'static str,
        run: fn(&crate::frame::Lab) -> Result<Findings>,
    ) -> Experiment {
        Experiment {
            name,
            title: "A test",
            run,
        }
    }

    const SUITE: &[Experiment] = &[
        experiment("breaks", |_| bail!("the solver gave up")),
        experiment("misses", |_| {
            Ok(Findings::new("").checks("", [Check::printed("π", "3.14", 3.146)]))
        }),
        experiment("passes", |_| {
            Ok(Findings::new("").checks("", [Check::printed("π", "3.14", 3.144)]))
        }),
        experiment("checks-nothing", |_| {
            Ok(Findings::new("").checks("", [Check::shown("π", 3.1)]))
        }),
        experiment("lacks-data", |_| Ok(Findings::not_run("Fetch the files."))),
    ];

    /// Whether the run passed, what it printed, and its report.
    fn reproduce(names: &[&str]) -> (bool, String, String) {
        let folder = tempfile::tempdir().unwrap();
        let mut out = Vec::new();
        let path = folder.path().join("new/report.html");
        let names = names.iter().map(ToString::to_string).collect();
        let options = Options {
            names,
            settings: Settings::default(),
            report: Some(path.clone()),
        };
        let passed = run(SUITE, &options, &mut out).unwrap();
        (
            passed,
            String::from_utf8(out).unwrap(),
            fs::read_to_string(path).unwrap(),
        )
    }

    #[test]
    fn a_miss_fails_the_run_and_is_still_reported() {
        let (passed, text, page) = reproduce(&["passes", "misses"]);
        assert!(
            !passed && text.contains("MISS") && page.contains("MISS"),
            "{text}"
        );
    }

    #[test]
    fn an_error_fails_the_run_but_not_the_next_experiment() {
        let (passed, text, _) = reproduce(&["breaks", "passes"]);
        assert!(
            !passed && text.contains("the solver gave up") && text.contains("3.144"),
            "{text}"
        );
    }

    #[test]
    fn an_experiment_must_check_something() {
        assert!(!reproduce(&["checks-nothing"]).0);
    }

    #[test]
    fn an_experiment_that_is_not_run_says_why_and_fails_nothing() {
        let (passed, text, _) = reproduce(&["passes", "lacks-data"]);
        assert!(
            passed && text.contains("not run") && text.contains("Fetch the files."),
            "{text}"
        );
    }
}
