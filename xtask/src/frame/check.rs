//! One row of results: the book's figure, what is expected, ours, the tolerance and the verdict.
//!
//! Invariant: a figure that is not a number never passes.

use outsample::risk::format_number;
use report::{Cell, Column};

use super::Mean;

/// How far, relatively, rounding may move an exact result.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Pass,
    Miss,
    /// Given for comparison, with nothing to check it against.
    Shown,
    /// A figure in the book that does not come out.
    Differs,
}

#[must_use]
pub struct Check {
    label: String,
    book: String,
    expected: String,
    ours: String,
    tolerance: String,
    pub(super) verdict: Verdict,
}

impl Check {
    /// Ours must round to the figure as printed, such as `"39.54"`.
    pub fn printed(label: impl Into<String>, figure: &str, ours: f64) -> Self {
        let (decimals, tolerance) = precision_of(figure);
        let holds = figure
            .parse()
            .is_ok_and(|figure: f64| (ours - figure).abs() <= tolerance);
        let ours = format!("{ours:.*}", decimals + 1);
        let tolerance = format!("±{tolerance}");
        Self {
            tolerance,
            ..Self::claim(label, "", ours, holds).book(figure)
        }
    }

    /// Ours must be the book's count, or its closed form to within rounding error.
    pub fn exact(label: impl Into<String>, figure: f64, ours: f64) -> Self {
        let holds = (ours - figure).abs() <= ROUNDING * figure.abs();
        let show = |value: f64| ((value * 1e4).round() / 1e4).to_string();
        Self {
            tolerance: "exact".to_owned(),
            ..Self::claim(label, "", show(ours), holds).book(&show(figure))
        }
    }

    /// A simulated mean must be within Monte Carlo error of its exact value.
    pub fn theory(label: impl Into<String>, exact: f64, ours: Mean) -> Self {
        let tolerance = ours.tolerance();
        let holds = (ours.value - exact).abs() <= tolerance && tolerance.is_finite();
        Self {
            tolerance: format!("±{tolerance:.*}", decimals_for(tolerance)),
            ..Self::claim(
                label,
                format_number(exact),
                format_number(ours.value),
                holds,
            )
        }
    }

    /// A simulated mean must agree with the book's over as many repeats. The book's error is the same on every seed, so
    /// each gets a whole tolerance.
    pub fn redrawn(label: impl Into<String>, figure: &str, ours: Mean) -> Self {
        Self::beside_book(label, figure, ours, 2.0 * ours.tolerance())
    }

    /// The book's figure from one draw must lie among ours, allowing for the `noise` with which it was scored.
    pub fn one_draw(label: impl Into<String>, figure: &str, ours: Mean, noise: f64) -> Self {
        Self::beside_book(label, figure, ours, ours.tolerance_for_one(noise))
    }

    /// A printed figure that is known not to come out. If ours ever rounds to it, that is a miss.
    pub fn differs(label: impl Into<String>, figure: &str, ours: f64) -> Self {
        let printed = Self::printed(label, figure, ours);
        Self {
            verdict: if printed.verdict == Verdict::Miss && ours.is_finite() {
                Verdict::Differs
            } else {
                Verdict::Miss
            },
            ..printed
        }
    }

    fn beside_book(label: impl Into<String>, figure: &str, ours: Mean, chance: f64) -> Self {
        let tolerance = chance + precision_of(figure).1;
        let holds = figure
            .parse()
            .is_ok_and(|figure: f64| (ours.value - figure).abs() <= tolerance);
        Self {
            tolerance: format!("±{tolerance:.*}", decimals_for(tolerance)),
            ..Self::claim(
                label,
                "",
                format!("{:.*}", precision_of(figure).0, ours.value),
                holds,
            )
            .book(figure)
        }
    }

    /// An ordering: the mean of a difference within each repeat must be positive.
    ///
    /// Nothing is allowed for chance, or a tie would always pass. So give it enough repeats, in a quick run too, that
    /// chance reverses it on fewer than 1 seed in 30,000. A mean that is usually five standard errors clear is safe.
    /// If the gap depends on randomly drawn true parameters, draw them inside each repeat.
    pub fn positive(label: impl Into<String>, difference: Mean) -> Self {
        Self::claim(
            label,
            "> 0",
            with_std_error(difference),
            difference.value > 0.0,
        )
    }

    /// A mean must be under a bound. It needs repeats as [`Check::positive`] does.
    pub fn below(label: impl Into<String>, bound: f64, ours: Mean) -> Self {
        Self::claim(
            label,
            format!("< {bound}"),
            with_std_error(ours),
            ours.value < bound,
        )
    }

    /// Anything else that is either so or not.
    pub fn claim(
        label: impl Into<String>,
        expected: impl Into<String>,
        ours: impl Into<String>,
        holds: bool,
    ) -> Self {
        Self {
            label: label.into(),
            book: String::new(),
            expected: expected.into(),
            ours: ours.into(),
            tolerance: String::new(),
            verdict: if holds { Verdict::Pass } else { Verdict::Miss },
        }
    }

    /// A figure with no exact value to check it against. It does not count as a check.
    pub fn shown(label: impl Into<String>, ours: f64) -> Self {
        Self {
            verdict: Verdict::Shown,
            ..Self::claim(label, "", format_number(ours), true)
        }
    }

    /// A simulated mean with no exact value to check it against. It does not count as a check.
    pub fn estimate(label: impl Into<String>, ours: Mean) -> Self {
        Self {
            verdict: Verdict::Shown,
            ..Self::claim(label, "", with_std_error(ours), true)
        }
    }

    /// Puts the book's figure beside ours, without judging by it: a simulation's comes from other draws.
    pub fn book(self, figure: &str) -> Self {
        Self {
            book: figure.to_owned(),
            ..self
        }
    }

    pub(super) fn columns(heading: &str) -> impl Iterator<Item = Column> {
        let figures = ["book", "expected", "ours", "tolerance"].map(Column::right);
        [Column::left(heading)]
            .into_iter()
            .chain(figures)
            .chain([Column::left("verdict")])
    }

    pub(super) fn cells(self) -> impl Iterator<Item = Cell> {
        let verdict = match self.verdict {
            Verdict::Pass => Cell::good("pass"),
            Verdict::Miss => Cell::bad("MISS"),
            Verdict::Differs => Cell::muted("does not come out"),
            Verdict::Shown => Cell::muted("shown"),
        };
        [
            self.label,
            self.book,
            self.expected,
            self.ours,
            self.tolerance,
        ]
        .map(Cell::new)
        .into_iter()
        .chain([verdict])
    }
}

/// A printed figure's decimal places, and half of its last digit.
fn precision_of(figure: &str) -> (usize, f64) {
    let decimals = figure
        .split_once('.')
        .map_or(0, |(_, decimals)| decimals.len());
    (decimals, 0.5 / 10f64.powi(decimals as i32))
}

fn with_std_error(
    Mean {
        value, std_error, ..
    }: Mean,
) -> String {
    let decimals = decimals_for(std_error);
    format!("{value:.decimals$} ({std_error:.decimals$})")
}

/// The decimal places that show two digits of an uncertainty.
fn decimals_for(uncertainty: f64) -> usize {
    (1.0 - uncertainty.log10().floor()).clamp(0.0, 6.0) as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Draws;

    fn passes(check: Check) -> bool {
        check.verdict == Verdict::Pass
    }

    /// A mean with a standard error of 0.01.
    fn mean_about(centre: f64) -> Mean {
        Draws::from_iter([centre - 1.0, centre + 1.0].repeat(5000)).mean(|&value| value)
    }

    #[test]
    fn a_printed_figure_allows_half_its_last_digit() {
        let verdicts = [39.534, 39.536, 39.544, 39.546, f64::NAN]
            .map(|ours| passes(Check::printed("", "39.54", ours)));
        assert_eq!(verdicts, [false, true, true, false, false]);
        assert!(!passes(Check::printed("", "about 40", 40.0)));
    }

    #[test]
    fn an_exact_figure_allows_only_rounding() {
        assert_eq!(
            [0.1 + 0.2, 0.300_000_001, f64::NAN].map(|ours| passes(Check::exact("", 0.3, ours))),
            [true, false, false]
        );
    }

    #[test]
    fn theory_allows_five_standard_errors_each_way() {
        let verdicts = [-0.051, -0.049, 0.049, 0.051, f64::NAN]
            .map(|at| passes(Check::theory("", 0.0, mean_about(at))));
        assert_eq!(verdicts, [false, true, true, false, false]);
    }

    #[test]
    fn another_draw_allows_both_errors_and_the_rounding() {
        assert_eq!(
            [1.104, 1.106].map(|at| passes(Check::redrawn("", "1.00", mean_about(at)))),
            [true, false]
        );
    }

    #[test]
    fn a_tie_is_not_an_ordering() {
        let verdicts =
            [-0.001, 0.0, 0.001, f64::NAN].map(|at| passes(Check::positive("", mean_about(at))));
        assert_eq!(verdicts, [false, false, true, false]);
        assert_eq!(
            [0.5, 1.0, f64::NAN].map(|at| passes(Check::below("", 1.0, mean_about(at)))),
            [true, false, false]
        );
    }
}
