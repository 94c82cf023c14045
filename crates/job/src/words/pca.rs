//! The result of `pca`.

use outsample::linear::PcaModel;
use outsample::risk::{Mapping, format_number};
use report::{Block, Column, Document, Section, Table};

use table::RowCounts;

use super::{View, count};

const COMPONENTS_SHOWN: usize = 10;
const LOADING_COLUMNS: usize = 5;
const LOADING_ROWS: usize = 15;

pub(super) struct PcaView<'a> {
    pub model: &'a PcaModel,
    pub rows: &'a RowCounts,
    pub notes: &'a [String],
}

impl PcaView<'_> {
    pub fn document(&self, view: View) -> Document {
        let View { all, has_plots, .. } = view;
        let limit = |usual: usize| if all { usize::MAX } else { usual };
        let columns = self.model.input().width();
        let components = self.model.variances().len();
        let is_cut = !all && (components > LOADING_COLUMNS || columns > LOADING_ROWS);
        let cut = is_cut.then(|| {
            "Only the leading components and largest loadings are shown; ⟨all⟩ lists every one."
                .to_owned()
        });
        let notes: Vec<String> = self
            .model
            .describe()
            .into_iter()
            .chain(cut)
            .chain(self.notes.iter().cloned())
            .collect();
        Document::new("Principal components")
            .subtitle(format!(
                "{}, {}",
                count(columns, "column"),
                count(self.rows.used, "row")
            ))
            .section(
                Section::new("Variance")
                    .table(self.scree(limit(COMPONENTS_SHOWN)))
                    .blocks(has_plots.then(|| Block::Plot(figures::scree(self.model)))),
            )
            .section(
                Section::new("Loadings").table(
                    self.loadings(limit(LOADING_ROWS), components.min(limit(LOADING_COLUMNS))),
                ),
            )
            .sections(view.notes(&notes))
    }

    fn scree(&self, components: usize) -> Table {
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        let mut cumulative = 0.0;
        let row = |(index, (&variance, share)): (usize, (&f64, f64))| {
            cumulative += share;
            [
                format!("PC{}", index + 1),
                format_number(variance),
                percent(share),
                percent(cumulative),
            ]
        };
        Table::new([
            Column::left("component"),
            Column::right("variance"),
            Column::right("share"),
            Column::right("cumulative"),
        ])
        .rows(
            self.model
                .variances()
                .iter()
                .zip(self.model.shares())
                .enumerate()
                .take(components)
                .map(row),
        )
    }

    /// The columns that load most heavily on the leading components, in file order.
    fn loadings(&self, rows: usize, components: usize) -> Table {
        let names = self.model.input().columns();
        let loadings = self.model.loadings();
        let weight = |j: usize| {
            (0..components)
                .map(|index| loadings[(j, index)].abs())
                .fold(0.0, f64::max)
        };
        let mut shown: Vec<usize> = (0..names.len()).collect();
        shown.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
        shown.truncate(rows);
        shown.sort_unstable();
        let row = |j: usize| {
            [names[j].clone()]
                .into_iter()
                .chain((0..components).map(|index| format!("{:.3}", loadings[(j, index)])))
                .collect::<Vec<_>>()
        };
        let headings = (1..=components).map(|number| Column::right(format!("PC{number}")));
        Table::new([Column::left("column")].into_iter().chain(headings))
            .rows(shown.into_iter().map(row))
    }
}
