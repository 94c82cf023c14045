//! Histogram gradient boosting, for classes and for numbers.
//!
//! Early stopping boosts on a few folds side by side until their pooled held-out loss stops falling, then refits
//! that many rounds to all the rows. Invariant: those folds are the splitter's, so dated rows do not leak.

mod bins;
mod booster;
mod grow;
mod histogram;
mod model;

use rayon::prelude::*;
use risk::authoring::SharedSplitter;
use risk::{Dataset, Error, Learner, Metric, Progress, SafeDefault, Setting, Simpler, Splitter, Tunable};

use crate::checks::{Choices, count};
use crate::classes::labelled_sample;
use crate::ensemble::MAX_MEMBERS;
use crate::tree::nodes::Feature;
use booster::Booster;
pub use model::BoostingModel;

const ROUNDS: Choices = Choices::open("rounds", Simpler::Smaller);

/// Early stopping ends after this many rounds without a new best, at a learning rate of 0.1.
const PATIENCE: f64 = 20.0;

/// It uses the last folds: enough of them to hold out this many rows, up to [`MAX_FOLDS`].
const ENOUGH_HELD_OUT: usize = 2000;
const MAX_FOLDS: usize = 5;

/// A loss must fall by this share of the starting loss to count as a new best.
const LEAST_IMPROVEMENT: f64 = 1e-5;

/// Leaves × features, each of which holds 8 kB while a tree grows.
const MAX_HISTOGRAMS: usize = 1 << 20;

/// Gradient-boosted trees. Unless given a number of [`rounds`](Self::rounds), it stops early.
///
/// ```
/// use classify::prelude::*;
///
/// let x = Matrix::from_fn(500, 2, |i, j| ((i * i * (j + 1)) as f64).sin());
/// let data = Dataset::new(&x, &x.column(0).iter().map(|x| x.abs()).collect::<Vec<_>>())?;
/// assert!(cross_validate(&Boosting::default(), &data, &KFold::new(3))?.scores.loss() < 0.001);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Boosting {
    /// `None` stops early.
    rounds: Option<Choices>,
    learning_rate: f64,
    leaves: usize,
    min_leaf: usize,
    splitter: SharedSplitter,
}

impl Default for Boosting {
    fn default() -> Self {
        Self {
            rounds: None,
            learning_rate: 0.1,
            leaves: 31,
            min_leaf: 20,
            splitter: SharedSplitter::new(SafeDefault::default()),
        }
    }
}

impl Boosting {
    /// Runs exactly this many rounds.
    pub fn rounds(self, rounds: usize) -> Self {
        self.round_grid([rounds])
    }

    /// The numbers of rounds to tune over, in place of stopping early.
    pub fn round_grid(self, counts: impl IntoIterator<Item = usize>) -> Self {
        Self { rounds: Some(ROUNDS.of_counts(counts)), ..self }
    }

    /// The share of each tree's step that is taken; 0.1 by default.
    pub fn learning_rate(self, learning_rate: f64) -> Self {
        Self { learning_rate, ..self }
    }

    /// The most leaves in a tree; 31 by default.
    pub fn leaves(self, leaves: usize) -> Self {
        Self { leaves, ..self }
    }

    /// The fewest rows in a leaf; 20 by default.
    pub fn min_leaf(self, min_leaf: usize) -> Self {
        Self { min_leaf, ..self }
    }

    /// The folds for early stopping, in place of [`SafeDefault`].
    pub fn stopping_on(self, splitter: impl Splitter + 'static) -> Self {
        Self { splitter: SharedSplitter::new(splitter), ..self }
    }

    fn check(&self, data: &Dataset<'_>) -> Result<(), Error> {
        labelled_sample(data)?;
        count("min_leaf", self.min_leaf, usize::MAX)?;
        if !(1e-4..=1.0).contains(&self.learning_rate) {
            return Err(Error::parameter("the learning rate", self.learning_rate, "between 0.0001 and 1"));
        }
        if self.leaves < 2 {
            return Err(Error::parameter("leaves", self.leaves, "at least 2"));
        }
        match self.leaves.min(data.nrows() / self.min_leaf).saturating_mul(Feature::all(data.schema()).len()) {
            ..=MAX_HISTOGRAMS => Ok(()),
            size => Err(Error::TooLarge {
                what: "histograms",
                size,
                limit: MAX_HISTOGRAMS,
                remedy: "use fewer leaves or columns",
            }),
        }
    }

    fn boost(&self, data: &Dataset<'_>, total: usize) -> Result<BoostingModel, Error> {
        let mut booster = Booster::new(self, data)?;
        // From outside the thread pool, each of a round's many small jobs would put this thread to sleep.
        rayon::scope(|_| {
            for done in 1..=total {
                booster.round();
                data.report(Progress { stage: "boosting", done, total });
            }
        });
        Ok(booster.model)
    }

    /// The best number of rounds, and the held-out loss after each number tried.
    fn stop_early(&self, data: &Dataset<'_>) -> Result<(usize, Vec<f64>), Error> {
        let (splits, mut trials, mut held_out) = (self.splitter.split_coarsely(data)?, Vec::new(), 0);
        for split in (0..splits.count()).rev().take(MAX_FOLDS).map(|index| splits.get(index)) {
            if held_out < ENOUGH_HELD_OUT {
                let (booster, test) = (
                    data.on_rows(&split.train_rows(), |rows| Booster::new(self, rows))?,
                    data.select(&split.test_rows()),
                );
                held_out += test.nrows();
                trials.push((booster.model.starting_scores(test.nrows()), booster, test));
            }
        }
        let weight: f64 = trials.iter().map(|(.., test)| test.total_weight()).sum();
        if weight == 0.0 {
            return Err(Error::Empty);
        }
        let metric = if data.schema().classes().is_empty() { Metric::Mspe } else { Metric::LogLoss };
        let (patience, mut best, mut losses) =
            ((PATIENCE * (0.1 / self.learning_rate).max(1.0)) as usize, 0, Vec::new());
        for rounds in 0..=MAX_MEMBERS {
            let advance = |(scores, booster, test): &mut (Vec<Vec<f64>>, Booster, Dataset<'_>)| {
                if rounds > 0 {
                    booster.round();
                    booster.model.add_rounds(rounds - 1, test.try_x()?, scores);
                }
                metric.total(&booster.model.forecast_from(scores)?, test)
            };
            let totals: Vec<Result<f64, Error>> = trials.par_iter_mut().map(advance).collect();
            losses.push(totals.into_iter().sum::<Result<f64, Error>>()? / weight);
            if losses[rounds] < losses[best] - LEAST_IMPROVEMENT * losses[0] {
                best = rounds;
            }
            data.report(Progress { stage: "finding when to stop", done: rounds, total: best + patience });
            if rounds >= best + patience {
                break;
            }
        }
        Ok((best, losses))
    }
}

impl Learner for Boosting {
    type Model = BoostingModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<BoostingModel, Error> {
        if let Some(rounds) = &self.rounds {
            return rounds.fit(self, data);
        }
        self.check(data)?;
        let (rounds, held_out_losses) = self.stop_early(data)?;
        Ok(BoostingModel { held_out_losses, ..self.boost(data, rounds)? })
    }
}

impl Tunable for Boosting {
    fn has_choices(&self) -> bool {
        self.rounds.as_ref().is_some_and(Choices::is_open)
    }

    fn grid(&self, _: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        self.rounds.as_ref().map_or(Ok(vec![Setting::default()]), |rounds| rounds.grid(|| Ok(Vec::new())))
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<BoostingModel>, Error> {
        let Some(rounds) = &self.rounds else { return grid.iter().map(|_| self.fit(data)).collect() };
        self.check(data)?;
        let counts = rounds.counts_in(grid, MAX_MEMBERS)?;
        let longest = self.boost(data, counts.iter().copied().max().unwrap_or(0))?;
        Ok(counts.into_iter().map(|count| longest.first_rounds(count)).collect())
    }
}
