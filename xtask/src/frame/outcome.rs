//! How an experiment ended, as its section of the report and its row of the summary.

use anyhow::{Result, ensure};
use report::{Cell, Column, Section, Table};

use super::check::Verdict;
use super::monte_carlo::STANDARD_ERRORS;
use super::{Experiment, Findings, Lab, Settings};

pub struct Outcome<'a> {
    experiment: &'a Experiment,
    findings: Result<Findings>,
}

impl<'a> Outcome<'a> {
    /// Runs the experiment.
    pub fn of(experiment: &'a Experiment, settings: &Settings) -> Self {
        let findings =
            (experiment.run)(&Lab::new(experiment.name, settings)).and_then(|findings| {
                let has_checks = findings
                    .verdicts
                    .iter()
                    .any(|&verdict| verdict != Verdict::Shown);
                ensure!(
                    has_checks || !findings.was_run,
                    "the experiment checked nothing"
                );
                Ok(findings)
            });
        Self {
            experiment,
            findings,
        }
    }

    pub fn failed(&self) -> bool {
        self.findings.is_err() || self.count(Verdict::Miss) > 0
    }

    pub fn section(&self) -> Section {
        let section = Section::new(format!(
            "{} ({})",
            self.experiment.title, self.experiment.name
        ));
        match &self.findings {
            Ok(findings) => section.blocks(findings.blocks.clone()),
            Err(error) => section.paragraph(format!("ERROR: {error:#}")),
        }
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.findings
            .iter()
            .flat_map(|findings| &findings.verdicts)
            .filter(|&&each| each == verdict)
            .count()
    }

    fn summary_row(&self) -> [Cell; 4] {
        let verdict = match &self.findings {
            Err(_) => Cell::bad("ERROR"),
            Ok(findings) if !findings.was_run => Cell::muted("not run"),
            Ok(_) if self.failed() => Cell::bad("MISS"),
            Ok(_) => Cell::good("pass"),
        };
        let [passed, missed] = [Verdict::Pass, Verdict::Miss]
            .map(|verdict| Cell::new(self.count(verdict).to_string()));
        [Cell::new(self.experiment.name), passed, missed, verdict]
    }
}

pub fn summary(outcomes: &[Outcome]) -> Section {
    let columns = [
        Column::left("experiment"),
        Column::right("passed"),
        Column::right("missed"),
        Column::left("verdict"),
    ];
    let key = format!(
        "A simulated mean must be within {STANDARD_ERRORS} Monte Carlo standard errors of theory, or more when \
         repeats are few. The book's figure beside it comes from other draws. Brackets hold one standard error, \
         and a row marked \"shown\" is not a check."
    );
    Section::new("Summary")
        .table(Table::new(columns).rows(outcomes.iter().map(Outcome::summary_row)))
        .paragraph(key)
}
