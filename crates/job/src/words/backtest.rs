//! The words of `backtest`, and of a comparison's question about ranking.

use figures::TimeAxis;
use outsample::risk::{Estimate, Metric, format_number};
use outsample::{Backtested, Goal, OverTime, Performance};
use report::{Block, Column, Document, Plot, Section, Table};

use super::numbers::{rounded, with_error};
use super::{View, count, last_known, test_name};
use crate::Outcome;
use crate::outcome::{backtest_caveats, backtest_notes};
use crate::results::{BacktestFigures, PerformanceResult};

/// A figure's heading, and how it is read off.
type Figure = (&'static str, fn(&PerformanceResult) -> Option<String>);

const FIGURES: [Figure; 8] = [
    ("dates", |result| Some(result.performance.dates.to_string())),
    ("rank IC", |result| {
        result.performance.ic.map(|ic| rounded(ic.mean, 3))
    }),
    ("IR", |result| {
        result.performance.ic?.ir.map(|ir| rounded(ir, 2))
    }),
    ("long–short", |result| {
        result
            .performance
            .long_short
            .map(|spread| format_number(spread.mean))
    }),
    ("Sharpe", |result| {
        result.sharpe.map(|sharpe| rounded(sharpe, 2))
    }),
    ("turnover", |result| {
        result
            .performance
            .turnover
            .map(|share| format!("{:.1}%", 100.0 * share))
    }),
    ("R²", |result| {
        result.performance.r2.map(|r2| rounded(r2, 4))
    }),
    ("t", |result| {
        result
            .performance
            .deciding_test()
            .filter(|_| result.performance.ic.is_none())
            .map(|test| rounded(test.statistic, 1))
    }),
];

pub(super) struct BacktestView<'a> {
    outcome: &'a Outcome<'a>,
    backtested: &'a Backtested,
    figures: BacktestFigures,
}

impl<'a> BacktestView<'a> {
    pub fn new(outcome: &'a Outcome<'a>, backtested: &'a Backtested) -> Self {
        Self {
            outcome,
            backtested,
            figures: BacktestFigures::of(backtested, &outcome.input.training),
        }
    }

    pub fn document(&self, view: View) -> Document {
        let table = &self.outcome.input.training;
        let schema = table.data.schema();
        let subtitle = format!(
            "{} from {}, by {}",
            count(self.backtested.count, "forecast"),
            count(schema.terms().len(), "column"),
            count(self.backtested.refits.len(), "refit")
        );
        let answer = Section::new("Answer").blocks(
            [self.headline(), self.evidence()]
                .iter()
                .filter(|text| !text.is_empty())
                .map(|text| view.paragraph(text)),
        );
        let notes: Vec<String> = self
            .outcome
            .input
            .notes()
            .chain(backtest_notes(self.backtested))
            .collect();
        let other_goal = if self.backtested.goal == Goal::Rank {
            " ⟨goal level⟩ forecasts the target itself."
        } else {
            ""
        };
        Document::new(format!("A backtest of {}", schema.response()))
            .subtitle(subtitle)
            .section(answer.blocks(view.caveats(&backtest_caveats(self.backtested))))
            .sections(
                view.has_plots
                    .then(|| Section::new("Over time").blocks(self.plots_over_time())),
            )
            .sections(self.quantile_section(view))
            .sections(self.year_section())
            .section(self.model_section("By model", view))
            .section(Section::new("Method").blocks([view.paragraph(&(self.method() + other_goal))]))
            .sections(view.notes(&notes))
    }

    fn performance(&self) -> &Performance {
        &self.backtested.performance
    }

    fn baseline(&self) -> String {
        let table = &self.outcome.input.training;
        let mean = if table.data.schema().classes().is_empty() {
            "the mean of the past"
        } else {
            "each class's share of the past"
        };
        self.backtested.last_known.as_ref().map_or_else(
            || mean.to_owned(),
            |persistence| last_known(persistence, &table.data),
        )
    }

    /// What a ranking is set against.
    pub fn rival(&self) -> String {
        if self.backtested.last_known.is_some() {
            self.baseline()
        } else {
            "chance".to_owned()
        }
    }

    fn headline(&self) -> String {
        let performance = self.performance();
        match self.backtested.goal {
            _ if performance.dates == 0 => {
                "No forecast has a label yet, so none can be judged.".to_owned()
            }
            Goal::Rank if performance.ic.is_none() => {
"Nothing could be ranked, because the forecasts or the outcomes never differ within a date. ⟨goal level⟩ forecasts the target itself.".to_owned()
}
Goal::Rank if performance.ranks() => format!(
                "The forecasts rank the rows of a date better than {}.",
                self.rival()
            ),
            Goal::Rank => format!(
                "The forecasts are not shown to rank the rows of a date better than {}.",
                self.rival()
            ),
            Goal::Level if performance.beats_baseline() => {
                format!("The forecasts beat {}.", self.baseline())
            }
            Goal::Level => format!("The forecasts are not shown to beat {}.", self.baseline()),
        }
    }

    /// The figures behind the headline.
    pub fn evidence(&self) -> String {
        let performance = self.performance();
        let mut sentences = Vec::new();
        if let Some(r2) = performance
            .r2
            .filter(|_| self.backtested.goal == Goal::Level)
        {
            sentences.push(format!(
                "Over {}, the out-of-sample R² against it is {}.",
                count(performance.dates, "date"),
                format_number(r2)
            ));
            sentences.extend(performance.deciding_test().map(|test| {
                format!(
                    "The {} test gives t = {:.1}, where {:.1} is needed.",
                    test_name(self.backtested.last_known.is_some()),
                    test.statistic,
                    test.critical_value
                )
            }));
        }
        if let Some(ic) = performance.ic {
            let ratio = ic.ir.map_or_else(String::new, |ir| {
                format!(
                    ", and its information ratio (IR, the mean over the standard deviation) is {}",
                    rounded(ir, 2)
                )
            });
            sentences.push(format!(
                "The rank IC, which is the rank correlation of forecast and outcome within a date, averages {} over {}{ratio}.",
                tested(ic),
                count(performance.dates, "date")
            ));
        }
        sentences.extend(performance.ic_gain.map(|gain| format!("The target persists, so a high IC shows nothing. Less the last known value's IC, it is {}.", tested(gain))));
        if let Some(spread) = performance.long_short {
            let sharpe = self
                .figures
                .overall
                .sharpe
                .map_or_else(String::new, |sharpe| {
                    format!(
                        ", a yearly Sharpe ratio of {} before costs",
                        rounded(sharpe, 2)
                    )
                });
            sentences.push(format!("With each date's rows in {} groups by forecast, the top group's outcome exceeds the bottom group's by {}{sharpe}.", performance.quantiles.len(), tested(spread)));
        }
        sentences.join(" ")
    }

    pub fn plots_over_time(&self) -> Vec<Block> {
        let plots = |axis: TimeAxis<'_>| -> [Option<Plot>; 3] {
            let gain = figures::cumulative_gain(self.backtested, axis)
                .filter(|_| self.backtested.goal == Goal::Level);
            [
                gain,
                figures::ic_over_time(self.backtested, axis),
                figures::cumulative_spread(self.backtested, axis),
            ]
        };
        self.outcome
            .input
            .on_time_axis(plots)
            .into_iter()
            .flatten()
            .map(Block::Plot)
            .collect()
    }

    fn quantile_section(&self, view: View) -> Option<Section> {
        let bars = figures::quantile_bars(self.backtested)?;
        let rows = (1..)
            .zip(&self.performance().quantiles)
            .map(|(group, mean): (usize, _)| [group.to_string(), format_number(*mean)]);
        let turnover = self
            .performance()
            .turnover
            .map_or_else(String::new, |share| {
                format!(
                    " From one date to the next, {:.1}% of the top group changes.",
                    100.0 * share
                )
            });
        let key = format!(
            "Each date's rows are sorted into equal groups by their forecasts, the lowest in group 1.{turnover}"
        );
        let table = Table::new([Column::left("group"), Column::right("mean outcome")]).rows(rows);
        Some(
            Section::new("Quantiles")
                .table(table)
                .blocks([view.paragraph(&key)])
                .plot(bars),
        )
    }

    fn year_section(&self) -> Option<Section> {
        let years = &self.figures.by_year.0;
        (years.len() > 1).then(|| {
            Section::new("By year").table(table(
                "year",
                years
                    .iter()
                    .map(|(year, result)| (year.clone(), result))
                    .collect(),
            ))
        })
    }

    pub fn model_section(&self, heading: &str, view: View) -> Section {
        let refits = &self.backtested.refits;
        let models = &self.figures.by_model.0;
        let mut rows: Vec<(String, &PerformanceResult)> = models
            .iter()
            .map(|(name, result)| (name.clone(), result))
            .collect();
        if models.len() > 1 {
            rows.insert(0, ("chosen".to_owned(), &self.figures.overall));
        }
        let share = |(name, _): &(String, _)| {
            format!(
                "{name} in {}",
                refits.iter().filter(|refit| refit.model == *name).count()
            )
        };
        let key = (models.len() > 1).then(|| {
format!(
"\"Chosen\" is the model that earlier dates preferred at each refit: {} of the {}. Each other row uses one model throughout.",
models.iter().map(share).collect::<Vec<_>>().join(", "),
refits.len()
)
});
        Section::new(heading).table(table("model", rows)).blocks(
            key.into_iter()
                .chain(self.hindsight())
                .map(|text| view.paragraph(&text)),
        )
    }

    fn hindsight(&self) -> Option<String> {
        let best = self.backtested.hindsight.as_ref()?;
        let setting = Some(best.setting.to_string())
            .filter(|text| !text.is_empty())
            .map_or_else(String::new, |text| format!(" at {text}"));
        let measure = match (self.backtested.metric, self.backtested.goal) {
            (Metric::Mspe, Goal::Rank) => "squared error within dates",
            (Metric::Mspe, Goal::Level) => "squared error",
            (metric, _) => metric.label(),
        };
        let lesson = if best.gain > best.honest_gain {
            "Nobody could have known to pick that winner, so the difference is how much hindsight flatters."
        } else {
            "Here no fixed choice did better than changing it over time."
        };
        let change = |gain: f64| {
            format!(
                "{}% {}",
                rounded(100.0 * gain.abs(), 3),
                if gain < 0.0 { "above" } else { "below" }
            )
        };
        Some(format!(
            "In hindsight the best was {}{setting}, whose {measure} is {} the baseline's. That of the choices made from the past is {} it. {lesson}",
            best.model,
            change(best.gain),
            change(best.honest_gain)
        ))
    }

    /// How the forecasts were made.
    pub fn method(&self) -> String {
        let Backtested {
            goal,
            gap,
            gap_is_estimated,
            history,
            refit_every,
            ..
        } = *self.backtested;
        let training = if self.outcome.job.validation.window.is_some() {
            "a rolling window of the past"
        } else {
            "all the past"
        };
        let gap = match gap {
            0 => "whose labels had ended".to_owned(),
            _ if gap_is_estimated => format!(
                "less a gap of {}, which the earliest labels showed",
                count(gap, "date")
            ),
            _ => format!("less a gap of {}", count(gap, "date")),
        };
        let forecast = match goal {
            Goal::Rank => {
                " A forecast is a score for the target less its date's mean, shrunk toward 0 as far as the past advises. R² is taken within dates."
            }
            Goal::Level => "",
        };
        format!(
            "The forecasts start on {}, after {} of history. Every {}, each model is fitted again to {training}, {gap}. The model and \
             setting that did best on earlier dates make the forecasts until the next refit.{forecast}",
            self.figures.refits[0].from,
            count(history, "date"),
            if refit_every == 1 {
                "date".to_owned()
            } else {
                count(refit_every, "date")
            }
        )
    }
}

fn tested(figure: OverTime) -> String {
    match figure.std_error.zip(figure.p_value) {
        Some((std_error, p_value)) => {
            let p_value = if p_value < 0.001 {
                "< 0.001".to_owned()
            } else {
                format!("= {p_value:.3}")
            };
            format!(
                "{} (p {p_value})",
                with_error(
                    Some(Estimate {
                        mean: figure.mean,
                        std_error
                    }),
                    None
                )
            )
        }
        None => format_number(figure.mean),
    }
}

fn table(heading: &str, rows: Vec<(String, &PerformanceResult)>) -> Table {
    let figures: Vec<&Figure> = FIGURES
        .iter()
        .filter(|(_, read)| rows.iter().any(|(_, result)| read(result).is_some()))
        .collect();
    let columns = [Column::left(heading)]
        .into_iter()
        .chain(figures.iter().map(|(heading, _)| Column::right(*heading)));
    let row = |(name, result): (String, &PerformanceResult)| {
        [name]
            .into_iter()
            .chain(
                figures
                    .iter()
                    .map(|(_, read)| read(result).unwrap_or_default()),
            )
            .collect::<Vec<_>>()
    };
    Table::new(columns).rows(rows.into_iter().map(row))
}
