//! Choosing a setting, and then a model, by their losses on the blocks of dates that are past.

use risk::authoring::FoldLosses;
use risk::{Error, Metric, Setting, Tuning};

/// A later, more flexible model must lead by this many standard errors. Where the signal is weak, the lowest loss is mostly luck.
const MARGIN: f64 = 1.0;

/// One model's loss on each block at each of its settings.
pub(super) struct Ledger {
    pub grid: Vec<Setting>,
    /// By block and then by setting. A block that nothing has forecast has no entries.
    pub losses: Vec<Vec<f64>>,
    /// Each setting's loss over the first `summed` blocks.
    totals: Vec<f64>,
    summed: usize,
}

impl Ledger {
    pub fn new(grid: Vec<Setting>, blocks: usize) -> Self {
        Self {
            totals: vec![0.0; grid.len()],
            grid,
            losses: vec![Vec::new(); blocks],
            summed: 0,
        }
    }

    /// The one of these settings with the lowest loss on the first `blocks`, the simplest winning a tie. `blocks` never falls.
    pub fn best(
        &mut self,
        blocks: usize,
        settings: &[usize],
        metric: Metric,
    ) -> Result<Option<usize>, Error> {
        for losses in &self.losses[self.summed..blocks] {
            self.totals
                .iter_mut()
                .zip(losses)
                .for_each(|(total, loss)| *total += loss);
        }
        self.summed = blocks;
        if settings.is_empty() {
            return Ok(None);
        }
        let grid: Vec<Setting> = settings
            .iter()
            .map(|&setting| self.grid[setting].clone())
            .collect();
        let past = FoldLosses {
            weight: 1.0,
            totals: settings
                .iter()
                .map(|&setting| self.totals[setting])
                .collect(),
        };
        let tuning = Tuning::choose(&grid, &[past], metric, false)?;
        Ok(settings
            .iter()
            .copied()
            .find(|&setting| self.grid[setting] == *tuning.chosen()))
    }

    pub fn loss(&self, block: usize, setting: usize) -> f64 {
        self.losses[block].get(setting).copied().unwrap_or(0.0)
    }
}

/// The position of the model to use, given each one's ledger and setting, the simplest first. One without a setting has no fit.
pub(super) fn best_model<'l>(
    models: impl Iterator<Item = (&'l Ledger, Option<usize>)>,
    blocks: usize,
) -> Option<usize> {
    let fitted = models
        .enumerate()
        .filter_map(|(position, (ledger, setting))| Some((position, ledger, setting?)));
    let better = |leader: (usize, &'l Ledger, usize), challenger: (usize, &'l Ledger, usize)| {
        let gains = (0..blocks)
            .map(|block| leader.1.loss(block, leader.2) - challenger.1.loss(block, challenger.2));
        // The gains are not centred, so one lucky block can never make the margin.
        if gains.clone().sum::<f64>() > MARGIN * gains.fold(0.0, f64::hypot) {
            challenger
        } else {
            leader
        }
    };
    fitted.reduce(better).map(|(position, ..)| position)
}
