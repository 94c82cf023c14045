//! An outcome as a document, which a front end shows in a terminal or writes as HTML.

mod backtest;
mod compare;
mod fit;
mod numbers;
mod pca;
mod pictures;
mod scores;
mod selection;
mod within_dates;

use figures::TimeAxis;
use outsample::risk::{Dataset, Persistence, Spelling};
use report::{Block, Document, Section};

use crate::outcome::Work;
use crate::{Input, Outcome};

/// How much a document shows, and to whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    /// Whether it has every row of a long list.
    pub all: bool,
    /// Whether it has plots, which take time to make and which only HTML shows.
    pub has_plots: bool,
    /// How it writes options.
    pub spelling: Spelling,
}

impl Outcome<'_> {
    /// The outcome in words, tables and plots.
    pub fn document(&self, view: View) -> Document {
        self.body(view)
            .sections(view.has_plots.then(|| self.provenance(view)))
    }

    /// What a colleague needs to make the same page.
    fn provenance(&self, view: View) -> Section {
        let test = self.input.test_name.as_deref();
        let line = self.job.line(view.spelling, &self.input.name, test);
        let facts = [
            (
                "version",
                format!("outsample {}", env!("CARGO_PKG_VERSION")),
            ),
            ("seed", self.job.seed.to_string()),
        ];
        Section::new("How this was made")
            .blocks([command_block(&line)])
            .facts(facts)
    }

    /// `saving` says what a comparison saves.
    fn refit_section(&self, saving: &str, view: View) -> Option<Section> {
        let command = command_block(&self.refit()?.line(view.spelling, &self.input.name, None));
        Some(Section::new("Refit").blocks([
            view.paragraph(&format!("{saving} This gives the same forecasts:")),
            command,
        ]))
    }

    fn body(&self, view: View) -> Document {
        match &self.work {
            Work::Rank(ranks) => within_dates::RankView::new(self, ranks).document(view),
            Work::Backtest(backtested, _) => {
                backtest::BacktestView::new(self, backtested).document(view)
            }
            Work::Fit(fitted) => self.view_of_fit(fitted).document(view),
            Work::Compare(compared) => compare::CompareView {
                outcome: self,
                compared,
            }
            .document(view),
            Work::Pca(components) => pca::PcaView {
                model: &components.model,
                rows: &self.input.training.rows,
                notes: &components.notes,
            }
            .document(view),
        }
    }
}

impl View {
    fn paragraph(self, text: &str) -> Block {
        Block::Paragraph(self.spelling.spell(text))
    }

    fn notes(self, notes: &[String]) -> Option<Section> {
        let list = Block::List(notes.iter().map(|note| self.spelling.spell(note)).collect());
        (!notes.is_empty()).then(|| Section::new("Notes").blocks([list]))
    }

    /// Notes that are set apart beside the answer.
    fn caveats(self, caveats: &[String]) -> Vec<Block> {
        caveats
            .iter()
            .map(|caveat| Block::Note(self.spelling.spell(caveat)))
            .collect()
    }
}

impl Input {
    /// What `draw` makes with the table's own times along its axis, or else the rows' places.
    fn on_time_axis<T>(&self, draw: impl FnOnce(TimeAxis<'_>) -> T) -> T {
        let table = &self.training;
        let place = |time: i64| table.time_as_number(time).unwrap_or(time as f64);
        draw(TimeAxis {
            name: table.time_column().unwrap_or("row"),
            is_dates: table.has_dates(),
            place: &place,
        })
    }
}

fn command_block(line: &str) -> Block {
    Block::Preformatted(report::visible(line).to_string())
}

fn test_name(is_against_last_known: bool) -> &'static str {
    if is_against_last_known {
        "Diebold–Mariano"
    } else {
        "Clark–West"
    }
}

fn last_known(persistence: &Persistence, data: &Dataset<'_>) -> String {
    match persistence {
        Persistence::Column(column) => format!("the last known value, `{column}`"),
        Persistence::Lag(lag) if data.entities().is_some() => format!(
            "the last known value, each entity's target of {} before",
            count(*lag, "date")
        ),
        Persistence::Lag(lag) => format!(
            "the last known value, the target of {} before",
            count(*lag, "row")
        ),
    }
}

/// "1 row", "2 rows".
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
