//! Histogram gradient boosting, for classes and for numbers.
//!
//! Left to itself it chooses its size, rate and rounds on a few folds, and then refits to all the rows.
//! Invariant: those folds are the splitter's, so dated rows do not leak.

mod bins;
mod booster;
mod grow;
mod histogram;
mod many_levels;
mod model;
mod settings;
mod split;
mod stopping;
mod trend;
mod tuning;

use booster::{Booster, Prepared};
pub use model::BoostingModel;
use risk::authoring::{FoldLosses, Rule, SharedSplitter, trial_step_by_step};
use risk::{
    Dataset, Error, Learner, Metric, Progress, SafeDefault, Setting, Simpler, Splits, Splitter,
    Trial, Tunable, Tuning,
};
use settings::Settings;
use stopping::{Fold, Stopped};
use tuning::{Open, tune};

use crate::checks::{Choices, MAX_MEMBERS};
use crate::inner_folds::use_last_folds;

const ROUNDS: Choices = Choices::open("rounds", Simpler::Smaller);
/// If no rows can be held out, it runs rounds whose rates add up to this, as is common without early stopping.
const FALLBACK_DISTANCE: f64 = 10.0;
const LEAST_FALLBACK_ROUNDS: usize = 100;
/// The points of the held-out loss that a [`Tuning`] keeps, on the way to the best.
const CURVE_POINTS: usize = 25;

/// Gradient-boosted trees. Each split learns where missing numbers go.
///
/// By default it is [`regularized`](Self::regularized), and chooses its size, rate and rounds on held-out rows. Given a
/// number of [`rounds`](Self::rounds), it is the plain method and chooses nothing.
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
    is_regularized: bool,
    learning_rate: Option<f64>,
    leaves: Option<usize>,
    min_leaf: Option<usize>,
    row_share: Option<f64>,
    column_share: Option<f64>,
    l2: Option<f64>,
    split_noise: Option<f64>,
    seed: u64,
    splitter: SharedSplitter,
}

impl Default for Boosting {
    fn default() -> Self {
        Self {
            rounds: None,
            is_regularized: false,
            learning_rate: None,
            leaves: None,
            min_leaf: None,
            row_share: None,
            column_share: None,
            l2: None,
            split_noise: None,
            seed: 0,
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

    /// Samples rows and columns, penalises the leaves, adds noise to the splits and, on ordered rows, starts from a linear trend,
    /// even if the rounds are given.
    pub fn regularized(self) -> Self {
        Self {
            is_regularized: true,
            ..self
        }
    }

    /// The share of each tree's step that is taken; chosen by default, and 0.1 if the rounds are given.
    pub fn learning_rate(self, learning_rate: f64) -> Self {
        Self {
            learning_rate: Some(learning_rate),
            ..self
        }
    }

    /// The most leaves in a tree; chosen by default, and 31 if the rounds are given.
    pub fn leaves(self, leaves: usize) -> Self {
        Self {
            leaves: Some(leaves),
            ..self
        }
    }

    /// The fewest rows in a leaf; 5 if it is regularised, and otherwise 20.
    pub fn min_leaf(self, min_leaf: usize) -> Self {
        Self {
            min_leaf: Some(min_leaf),
            ..self
        }
    }

    /// About the share of the rows that each tree sees, the worst fitted being the likeliest; 0.6 if it is regularised.
    pub fn row_share(self, share: f64) -> Self {
        Self {
            row_share: Some(share),
            ..self
        }
    }

    /// The share of the columns that each split chooses among; 0.7 if it is regularised.
    pub fn column_share(self, share: f64) -> Self {
        Self {
            column_share: Some(share),
            ..self
        }
    }

    /// What is added to each leaf's curvature, which shrinks its value; 1 if it is regularised.
    pub fn l2(self, l2: f64) -> Self {
        Self {
            l2: Some(l2),
            ..self
        }
    }

    /// The standard deviation of the noise on each split's t statistic; 1 if it is regularised.
    pub fn split_noise(self, noise: f64) -> Self {
        Self {
            split_noise: Some(noise),
            ..self
        }
    }

    /// The seed of the samples and the noise.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The folds for early stopping, in place of [`SafeDefault`].
    pub fn stopping_on(self, splitter: impl Splitter + 'static) -> Self {
        Self {
            splitter: SharedSplitter::new(splitter),
            ..self
        }
    }

    fn settings(&self, data: &Dataset<'_>) -> Result<Settings, Error> {
        let usual = if self.is_regularized || self.rounds.is_none() {
            Settings::REGULARIZED
        } else {
            Settings::PLAIN
        };
        let settings = Settings {
            learning_rate: self.learning_rate.unwrap_or(usual.learning_rate),
            leaves: self.leaves.unwrap_or(usual.leaves),
            min_leaf: self.min_leaf.unwrap_or(usual.min_leaf),
            row_share: self.row_share.unwrap_or(usual.row_share),
            column_share: self.column_share.unwrap_or(usual.column_share),
            l2: self.l2.unwrap_or(usual.l2),
            split_noise: self.split_noise.unwrap_or(usual.split_noise),
            seed: self.seed,
            ..usual
        };
        settings.check(data).map(|()| settings)
    }

    fn tune_on(
        &self,
        folds: &[Fold],
        metric: Metric,
        data: &Dataset<'_>,
    ) -> Result<(Settings, Stopped), Error> {
        let open = Open {
            leaves: self.leaves.is_none(),
            learning_rate: self.learning_rate.is_none(),
        };
        // From outside the thread pool, each of a round's many small jobs would put this thread to sleep.
        rayon::scope(|_| tune(self.settings(data)?, open, folds, metric, data))
    }
}

/// The model after each of these numbers of rounds.
fn boost(
    settings: &Settings,
    data: &Dataset<'_>,
    counts: &[usize],
) -> Result<Vec<BoostingModel>, Error> {
    let prepared = Prepared::new(settings, data, None)?;
    let mut booster = Booster::new(settings, &prepared);
    let mut models = vec![booster.model(); counts.len()];
    let total = counts.iter().copied().max().unwrap_or(0);
    rayon::scope(|_| {
        for done in 1..=total {
            booster.round();
            models
                .iter_mut()
                .zip(counts)
                .filter(|(_, count)| **count == done)
                .for_each(|(model, _)| *model = booster.model());
            data.report(Progress {
                stage: "boosting",
                done,
                total,
            });
        }
    });
    Ok(models)
}

impl Learner for Boosting {
    type Model = BoostingModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<BoostingModel, Error> {
        if let Some(rounds) = &self.rounds {
            return rounds.fit(self, data);
        }
        let settings = self.settings(data)?;
        let mut folds = Vec::new();
        use_last_folds(&*self.splitter, data, |train_rows, test_rows| {
            folds.insert(0, Fold::new(&settings, data, train_rows, test_rows)?);
            Ok(test_rows.len() as f64)
        })?;
        if folds.is_empty() {
            let rounds = ((FALLBACK_DISTANCE / settings.learning_rate) as usize)
                .clamp(LEAST_FALLBACK_ROUNDS, MAX_MEMBERS);
            let mut model = boost(&settings, data, &[rounds])?.remove(0);
            model.lacked_folds = true;
            return Ok(model);
        }
        let metric = if data.schema().classes().is_empty() {
            Metric::Mspe
        } else {
            Metric::LogLoss
        };
        let (settings, stopped) = self.tune_on(&folds, metric, data)?;
        drop(folds);
        let mut model = boost(&settings, data, &[stopped.rounds])?.remove(0);
        model.held_out_losses = stopped.losses;
        model.size_and_rate = Some((settings.leaves, settings.learning_rate));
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
        if let Some(rounds) = &self.rounds {
            return boost(
                &self.settings(data)?,
                data,
                &rounds.counts_in(grid, MAX_MEMBERS)?,
            );
        }
        // A setting that has rounds was chosen by a trial.
        let fit = |setting: &Setting| match setting.get("rounds") {
            Ok(rounds) => {
                let sized = self
                    .clone()
                    .leaves(setting.get("leaves")? as usize)
                    .learning_rate(setting.get("learning-rate")?);
                Ok(boost(
                    &sized.settings(data)?,
                    data,
                    &[MAX_MEMBERS.min(rounds as usize)],
                )?
                .remove(0))
            }
            Err(_) => self.fit(data),
        };
        grid.iter().map(fit).collect()
    }

    fn trial(&self, data: &Dataset<'_>, splits: &Splits, rule: Rule) -> Result<Trial, Error> {
        // Every fold is held at once, so leave-one-out takes the plain way.
        if self.rounds.is_some() || splits.count() > 2 * risk::DEFAULT_FOLDS {
            return trial_step_by_step(self, data, splits, rule);
        }
        let settings = self.settings(data)?;
        let folds = splits.map(&data.quiet(), "binning", |split| {
            Fold::new(&settings, data, &split.train_rows(), &split.test_rows())
        })?;
        let metric = rule
            .metric
            .unwrap_or_else(|| Metric::proper_for(data.schema()));
        let (settings, stopped) = self.tune_on(&folds, metric, data)?;
        drop(folds);
        let tuning = curve(&settings, &stopped, metric, rule.one_se)?;
        let forecasts = if tuning.chosen().get("rounds")? == stopped.rounds as f64 {
            stopped.forecasts
        } else {
            self.held_out_at(data, splits, tuning.chosen())?
        };
        Ok(Trial {
            tuning: Some(tuning),
            forecasts,
        })
    }
}

/// The held-out loss on the way to the best number of rounds, and the choice on it.
fn curve(
    settings: &Settings,
    stopped: &Stopped,
    metric: Metric,
    one_se: bool,
) -> Result<Tuning, Error> {
    let mut counts: Vec<usize> = (1..=CURVE_POINTS)
        .map(|point| (point * stopped.rounds).div_ceil(CURVE_POINTS).max(1))
        .collect();
    counts.dedup();
    counts.extend(Some(stopped.losses.len() - 1).filter(|&last| last > stopped.rounds));
    let setting = |&count: &usize| {
        Setting::new("rounds", count as f64, Simpler::Smaller)
            .and(&Setting::new(
                "leaves",
                settings.leaves as f64,
                Simpler::Smaller,
            ))
            .and(&Setting::new(
                "learning-rate",
                settings.learning_rate,
                Simpler::Smaller,
            ))
    };
    let at_counts = |fold: &FoldLosses| FoldLosses {
        weight: fold.weight,
        totals: counts.iter().map(|&count| fold.totals[count]).collect(),
    };
    Tuning::choose(
        &counts.iter().map(setting).collect::<Vec<_>>(),
        &stopped.folds.iter().map(at_counts).collect::<Vec<_>>(),
        metric,
        one_se,
    )
}
