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
use risk::{
    Dataset, Error, Learner, Matrix, Metric, Progress, SafeDefault, Setting, Simpler, Splitter,
    Tunable,
};

use crate::checks::{Choices, MAX_MEMBERS, count};
use crate::inner_folds::use_last_folds;
use booster::{Booster, Settings};
pub use model::BoostingModel;

const ROUNDS: Choices = Choices::open("rounds", Simpler::Smaller);

/// The learning rate that the two counts below are for. A lower one lengthens them in proportion.
const USUAL_RATE: f64 = 0.1;

/// Early stopping ends after this many rounds without a new best. They add up to two whole steps, enough to pass a
/// chance rise in the loss.
const PATIENCE: f64 = 20.0;

/// The rounds to run if no rows can be held out: they add up to ten whole steps, a common default without early stopping.
const FALLBACK_ROUNDS: f64 = 100.0;

/// A loss must fall by this share of the starting loss to count as a new best, or a noiseless target would never stop.
const LEAST_IMPROVEMENT: f64 = 1e-5;

/// Leaves × features, each of which holds 8 kB while a tree grows, so this many take 8 GB.
const MAX_HISTOGRAMS: usize = 1 << 20;

/// Gradient-boosted trees. Unless given a number of [`rounds`](Self::rounds), it stops early. If the rows allow no
/// fold for that, it runs 100 rounds, or more at a rate under 0.1, and says so. Each split learns where missing numbers go.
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
    settings: Settings,
    splitter: SharedSplitter,
}

impl Default for Boosting {
    fn default() -> Self {
        Self {
            rounds: None,
            settings: Settings {
                learning_rate: USUAL_RATE,
                leaves: 31,
                min_leaf: 20,
            },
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
        Self {
            rounds: Some(ROUNDS.of_counts(counts)),
            ..self
        }
    }

    /// The share of each tree's step that is taken; 0.1 by default.
    pub fn learning_rate(self, learning_rate: f64) -> Self {
        Self {
            settings: Settings {
                learning_rate,
                ..self.settings
            },
            ..self
        }
    }

    /// The most leaves in a tree; 31 by default.
    pub fn leaves(self, leaves: usize) -> Self {
        Self {
            settings: Settings {
                leaves,
                ..self.settings
            },
            ..self
        }
    }

    /// The fewest rows in a leaf; 20 by default.
    pub fn min_leaf(self, min_leaf: usize) -> Self {
        Self {
            settings: Settings {
                min_leaf,
                ..self.settings
            },
            ..self
        }
    }

    /// The folds for early stopping, in place of [`SafeDefault`].
    pub fn stopping_on(self, splitter: impl Splitter + 'static) -> Self {
        Self {
            splitter: SharedSplitter::new(splitter),
            ..self
        }
    }

    fn check(&self, data: &Dataset<'_>) -> Result<(), Error> {
        data.check_outcomes()?;
        let Settings {
            learning_rate,
            leaves,
            min_leaf,
        } = self.settings;
        count("min_leaf", min_leaf, usize::MAX)?;
        if !(1e-4..=1.0).contains(&learning_rate) {
            return Err(Error::parameter(
                "the learning rate",
                learning_rate,
                "between 0.0001 and 1",
            ));
        }
        if leaves < 2 {
            return Err(Error::parameter("leaves", leaves, "at least 2"));
        }
        match leaves
            .min(data.nrows() / min_leaf)
            .saturating_mul(data.schema().coded_width())
        {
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
        let mut booster = Booster::new(&self.settings, data)?;
        // From outside the thread pool, each of a round's many small jobs would put this thread to sleep.
        rayon::scope(|_| {
            for done in 1..=total {
                booster.round();
                data.report(Progress {
                    stage: "boosting",
                    done,
                    total,
                });
            }
        });
        Ok(booster.model)
    }

    /// The rounds that go as far as this many would at [`USUAL_RATE`], and never fewer.
    fn at_this_rate(&self, rounds: f64) -> usize {
        (rounds * (USUAL_RATE / self.settings.learning_rate).max(1.0)) as usize
    }

    /// The folds for early stopping, before their first round; none if the rows allow none.
    fn start_folds(&self, data: &Dataset<'_>) -> Result<Vec<Fold>, Error> {
        let mut folds = Vec::new();
        use_last_folds(&*self.splitter, data, |train_rows, test_rows| {
            let booster = data.on_rows(train_rows, |training| {
                Booster::new(&self.settings, training)
            })?;
            let test = data.select(test_rows);
            folds.push(Fold {
                scores: booster.model.starting_scores(test.nrows()),
                booster,
                codes: Matrix::from_view(test.codes()?.view()),
                has_missing: test.has_missing(),
                outcomes: data.select_outcomes(test_rows),
            });
            Ok(test_rows.len() as f64)
        })?;
        Ok(folds)
    }

    /// The best number of rounds, and the held-out loss after each number tried.
    fn stop_early(
        &self,
        folds: &mut [Fold],
        data: &Dataset<'_>,
    ) -> Result<(usize, Vec<f64>), Error> {
        let weight: f64 = folds.iter().map(|fold| fold.outcomes.total_weight()).sum();
        if weight == 0.0 {
            return Err(Error::Empty);
        }
        let metric = if data.schema().classes().is_empty() {
            Metric::Mspe
        } else {
            Metric::LogLoss
        };
        let patience = self.at_this_rate(PATIENCE);
        let mut best = 0;
        let mut losses = Vec::new();
        for rounds in 0..=MAX_MEMBERS {
            let advance = |fold: &mut Fold| {
                if rounds > 0 {
                    fold.booster.round();
                    fold.booster.model.add_rounds(
                        rounds - 1,
                        fold.codes.as_ref(),
                        fold.has_missing,
                        &mut fold.scores,
                    );
                }
                metric.total(
                    &fold.booster.model.forecast_from(&fold.scores)?,
                    &fold.outcomes,
                )
            };
            let totals: Vec<Result<f64, Error>> = folds.par_iter_mut().map(advance).collect();
            losses.push(totals.into_iter().sum::<Result<f64, Error>>()? / weight);
            if losses[rounds] < losses[best] - LEAST_IMPROVEMENT * losses[0] {
                best = rounds;
            }
            data.report(Progress {
                stage: "finding when to stop",
                done: rounds,
                total: best + patience,
            });
            if rounds >= best + patience {
                break;
            }
        }
        Ok((best, losses))
    }
}

/// Boosting on one fold's training rows, with its test rows and their scores so far.
struct Fold {
    booster: Booster,
    codes: Matrix,
    has_missing: bool,
    outcomes: Dataset<'static>,
    scores: Vec<Vec<f64>>,
}

impl Learner for Boosting {
    type Model = BoostingModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<BoostingModel, Error> {
        if let Some(rounds) = &self.rounds {
            return rounds.fit(self, data);
        }
        self.check(data)?;
        let mut folds = self.start_folds(data)?;
        if folds.is_empty() {
            let mut model =
                self.boost(data, self.at_this_rate(FALLBACK_ROUNDS).min(MAX_MEMBERS))?;
            model.lacked_folds = true;
            return Ok(model);
        }
        let (rounds, held_out_losses) = self.stop_early(&mut folds, data)?;
        drop(folds);
        let mut model = self.boost(data, rounds)?;
        model.held_out_losses = held_out_losses;
        Ok(model)
    }
}

impl Tunable for Boosting {
    fn has_choices(&self) -> bool {
        self.rounds.as_ref().is_some_and(Choices::is_open)
    }

    fn grid(&self, _: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        let Some(rounds) = &self.rounds else {
            return Ok(vec![Setting::default()]);
        };
        rounds.grid(|| Ok(Vec::new()))
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<BoostingModel>, Error> {
        let Some(rounds) = &self.rounds else {
            return grid.iter().map(|_| self.fit(data)).collect();
        };
        self.check(data)?;
        let counts = rounds.counts_in(grid, MAX_MEMBERS)?;
        let longest = self.boost(data, counts.iter().copied().max().unwrap_or(0))?;
        Ok(counts
            .into_iter()
            .map(|count| longest.first_rounds(count))
            .collect())
    }
}
