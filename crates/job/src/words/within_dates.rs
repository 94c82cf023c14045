//! The words of a comparison's second question: can the rows of a date be ranked?

use outsample::RankVerdict;
use report::{Block, Document, Section};

use super::backtest::BacktestView;
use super::{View, count};
use crate::Outcome;
use crate::outcome::{backtest_caveats, backtest_notes};

pub(super) struct RankView<'a> {
    outcome: &'a Outcome<'a>,
    ranks: &'a RankVerdict<'a>,
    backtest: BacktestView<'a>,
}

impl<'a> RankView<'a> {
    pub fn new(outcome: &'a Outcome<'a>, ranks: &'a RankVerdict<'a>) -> Self {
        Self {
            outcome,
            ranks,
            backtest: BacktestView::new(outcome, &ranks.backtested),
        }
    }

    /// The whole document, when this is the only question.
    pub fn document(&self, view: View) -> Document {
        let table = &self.outcome.input.training;
        let schema = table.data.schema();
        let notes: Vec<String> = self
            .outcome
            .input
            .notes()
            .chain(backtest_notes(&self.ranks.backtested))
            .collect();
        Document::new(format!(
            "Which model ranks {} within dates?",
            schema.response()
        ))
        .subtitle(format!(
            "From {} and {}",
            count(schema.terms().len(), "column"),
            count(table.rows.used, "row")
        ))
        .section(self.answer("Answer", view))
        .section(self.details(view))
        .sections(
            self.saving()
                .and_then(|text| self.outcome.refit_section(&text, view)),
        )
        .sections(view.notes(&notes))
    }

    pub fn answer(&self, heading: &str, view: View) -> Section {
        let rival = self.backtest.rival();
        let headline = match self.ranks.chosen() {
            Some(chosen) if self.ranks.skill => format!(
                "Use {} to rank the rows of a date. In a backtest, the choice made from the past does so better than {rival}.",
                chosen.name
            ),
            _ => format!("No model is shown to rank the rows of a date better than {rival}."),
        };
        let section = Section::new(heading).blocks([
            view.paragraph(&headline),
            view.paragraph(&self.backtest.evidence()),
        ]);
        section.blocks(view.caveats(&backtest_caveats(&self.ranks.backtested)))
    }

    pub fn details(&self, view: View) -> Section {
        let plots = view.has_plots.then(|| {
            self.backtest
                .plots_over_time()
                .into_iter()
                .chain(figures::quantile_bars(&self.ranks.backtested).map(Block::Plot))
        });
        let section = self.backtest.model_section("The backtest of ranking", view);
        section
            .blocks([view.paragraph(&self.backtest.method())])
            .blocks(plots.into_iter().flatten())
    }

    /// What saving keeps, if it keeps the ranking model.
    pub fn saving(&self) -> Option<String> {
        let doubt = if self.ranks.skill {
            ""
        } else {
            ", although it has shown no skill"
        };
        Some(format!(
            "⟨save⟩ fits the ranking model, {}, to every row{doubt}. Its forecasts are scores that order the rows of one date, and say \
             nothing of their level; ⟨goal level⟩ saves the level's model instead.",
            self.ranks.chosen()?.name
        ))
    }
}
