//! A summary as text, and its coefficients as cells for any other renderer.

use std::fmt;

use super::{Coefficient, INTERCEPT, Summary, format_number};

/// A list of coefficients up to this long is shown whole.
const SHORT_LIST: usize = 24;

/// A longer one is cut to this many.
const LARGEST_SHOWN: usize = 10;

/// A summary's coefficients as formatted cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CoefficientTable {
    /// The columns' headings.
    pub headings: Vec<&'static str>,
    /// How many of the leading columns hold names; the rest hold numbers.
    pub name_columns: usize,
    /// The cells, row by row.
    pub rows: Vec<Vec<String>>,
    /// A sentence on the rows that were left out, if any were.
    pub omitted: Option<String>,
}

impl Summary {
    /// The coefficients as cells. Unless `whole`, a long list is cut to those that matter most.
    pub fn coefficient_table(&self, whole: bool) -> CoefficientTable {
        let any = |has: fn(&Coefficient) -> bool| self.coefficients.iter().any(has);
        let has_class = any(|row| row.class.is_some());
        let has_inference = any(|row| row.inference.is_some());
        let has_standardized = !has_inference && any(|row| row.standardized.is_some());
        let mut headings = if has_class {
            vec!["class", "term", "estimate"]
        } else {
            vec!["term", "estimate"]
        };
        if has_inference {
            headings.extend(["std. error", "statistic", "p-value"]);
            headings.extend(any(|row| row.odds.is_some()).then_some("odds ratio"));
            headings.extend(["2.5%", "97.5%"]);
        } else if has_standardized {
            headings.push("effect of one standard deviation");
        }
        let number = |value: Option<f64>| value.map_or_else(String::new, format_number);
        let cells = |row: &Coefficient| {
            let mut cells: Vec<String> = row.class.iter().chain([&row.term]).cloned().collect();
            cells.push(
                row.estimate
                    .map_or_else(|| "aliased".to_owned(), format_number),
            );
            if has_inference {
                let test = row.inference.unwrap_or_default();
                let statistic = test.statistic.map(|value| {
                    if value.abs() < 1e6 {
                        format!("{value:.2}")
                    } else {
                        format!("{value:.2e}")
                    }
                });
                cells.extend([
                    number(test.std_error),
                    statistic.unwrap_or_default(),
                    test.p_value.map_or_else(String::new, format_p),
                ]);
                match row.odds {
                    Some(odds) => cells.extend(
                        [odds.odds_ratio, odds.odds_ratio_low, odds.odds_ratio_high].map(number),
                    ),
                    None => cells.extend([test.conf_low, test.conf_high].map(number)),
                }
            } else if has_standardized {
                cells.push(number(row.standardized));
            }
            cells
        };
        let (shown, omitted) = self.shown(whole, has_inference);
        CoefficientTable {
            headings,
            name_columns: 1 + usize::from(has_class),
            rows: shown.into_iter().map(cells).collect(),
            omitted,
        }
    }

    /// The statistics that are defined, as "label value" phrases.
    pub fn statistic_phrases(&self) -> Vec<String> {
        self.statistics
            .iter()
            .filter_map(|statistic| {
                Some(format!(
                    "{} {}",
                    statistic.label,
                    format_number(statistic.value?)
                ))
            })
            .collect()
    }

    fn shown(&self, whole: bool, has_inference: bool) -> (Vec<&Coefficient>, Option<String>) {
        if whole || self.coefficients.len() <= SHORT_LIST {
            return (self.coefficients.iter().collect(), None);
        }
        let (mut shown, slopes): (Vec<&Coefficient>, Vec<&Coefficient>) = self
            .coefficients
            .iter()
            .partition(|row| row.term == INTERCEPT);
        let mut nonzero: Vec<&Coefficient> = slopes
            .iter()
            .copied()
            .filter(|row| row.estimate.is_some_and(|estimate| estimate != 0.0))
            .collect();
        let count = nonzero.len();
        if shown.len() + count <= SHORT_LIST {
            shown.extend(nonzero);
            return (
                shown,
                Some(format!(
                    "The other {} coefficients are zero or aliased.",
                    slopes.len() - count
                )),
            );
        }
        let size = |row: &Coefficient| {
            row.inference
                .and_then(|test| test.statistic)
                .or(row.standardized)
                .or(row.estimate)
                .map_or(0.0, f64::abs)
        };
        nonzero.sort_by(|a, b| size(b).total_cmp(&size(a)));
        shown.extend(nonzero.into_iter().take(LARGEST_SHOWN));
        let measure = if has_inference {
            "test statistic"
        } else {
            "effect per standard deviation"
        };
        (
            shown,
            Some(format!(
                "These are the {LARGEST_SHOWN} largest of {count} non-zero slopes, by {measure}."
            )),
        )
    }
}

fn format_p(p: f64) -> String {
    match p {
        ..1e-16 => "<1e-16".to_owned(),
        ..1e-3 => format!("{p:.1e}"),
        _ => format!("{p:.3}"),
    }
}

impl fmt::Display for CoefficientTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings: Vec<String> = self.headings.iter().map(ToString::to_string).collect();
        let lines: Vec<Vec<String>> = [&headings]
            .into_iter()
            .chain(&self.rows)
            .map(|cells| cells.iter().map(|cell| printable(cell)).collect())
            .collect();
        let widths: Vec<usize> = (0..headings.len())
            .map(|j| {
                lines
                    .iter()
                    .map(|cells| cells[j].chars().count())
                    .max()
                    .unwrap_or(0)
            })
            .collect();
        for cells in &lines {
            let pad = |(j, (cell, &width)): (usize, (&String, &usize))| {
                let space = " ".repeat(width - cell.chars().count());
                if j < self.name_columns {
                    format!("{cell}{space}")
                } else {
                    format!("{space}{cell}")
                }
            };
            writeln!(
                f,
                "{}",
                cells
                    .iter()
                    .zip(&widths)
                    .enumerate()
                    .map(pad)
                    .collect::<Vec<_>>()
                    .join("  ")
                    .trim_end()
            )?;
        }
        self.omitted
            .iter()
            .try_for_each(|sentence| writeln!(f, "{sentence}"))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", printable(&self.title))?;
        if !self.coefficients.is_empty() {
            write!(f, "\n{}", self.coefficient_table(f.alternate()))?;
        }
        if !self.rules.is_empty() {
            writeln!(f)?;
            self.rule_lines(f.alternate())
                .iter()
                .try_for_each(|line| writeln!(f, "{}", printable(line)))?;
        }
        let statistics = self.statistic_phrases();
        let tuning = self
            .tuning
            .iter()
            .map(crate::Tuning::describe)
            .chain(self.selection.iter().map(crate::Selection::describe));
        let lines: Vec<String> = statistics
            .chunks(4)
            .map(|line| line.join(", "))
            .chain(tuning)
            .chain(self.notes.iter().cloned())
            .collect();
        if !lines.is_empty() {
            writeln!(f)?;
        }
        lines
            .iter()
            .try_for_each(|line| writeln!(f, "{}", printable(line)))
    }
}

/// The text with its control characters escaped, so that a column's name cannot drive a terminal.
fn printable(text: &str) -> String {
    text.chars()
        .map(|c| {
            if c.is_control() {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}
