//! `outsample pca`: the principal components of a table.

use std::time::Instant;

use clap::Args;
use outsample::linear::Pca;

use crate::options::{DataOptions, FormatOptions, OutputOptions};
use crate::render::{self, PcaResult};

#[derive(Args)]
pub struct PcaCommand {
    /// The number of components to keep [default: all]
    #[arg(long, value_name = "P")]
    components: Option<usize>,

    #[command(flatten)]
    data: DataOptions,

    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    format: FormatOptions,
}

impl PcaCommand {
    pub fn run(self) -> anyhow::Result<()> {
        crate::files::check_paths([&self.data.path], &self.output.report)?;
        let started = Instant::now();
        let table = self.format.read(&self.data.path, |table| table.encode(&self.data.roles()))?;
        let read = Instant::now();
        let (data, mut notes) = self
            .data
            .preprocessing()
            .apply(&table.data)
            .map_err(|error| render::locate(&error, |row| table.locate(row)))?;
        let pca = Pca::default().standardize(!self.data.no_standardize);
        let model = self.components.into_iter().fold(pca, Pca::components).fit(&data)?;
        let (read_seconds, fit_seconds) = ((read - started).as_secs_f64(), read.elapsed().as_secs_f64());
        notes.splice(0..0, table.notes.iter().cloned());
        notes.extend_from_slice(model.notes());
        let result = PcaResult { model: &model, rows: &table.rows, notes, read_seconds, fit_seconds };
        self.output.deliver(&crate::progress::ProgressBar::new(), &result.json(), |view| result.document(view))
    }
}
