//! The learner that chooses a subset of the terms.

use crate::{
    Averaging, Criterion, Goal, Incumbents, Scorer, SelectedModel, Space, exact, stepwise,
};
use learn::parts::{Parts, Path, Side};
use learn::{
    Dataset, Error, Forecast, FromMoments, Learner, Metric, Selection, Setting, Splits, Step,
    Subset, Tunable, Unproven, format_number,
};

/// The arithmetic that an exact search may spend, which is about half a minute of one core.
pub const DEFAULT_WORK_LIMIT: u64 = 200_000_000_000;

/// How subsets are explored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SearchMethod {
    /// The best of all subsets, exactly; or past the work limit the best found, marked as [`Unproven`].
    Best,
    /// From the smallest model, add the best term while that improves the score.
    Forward,
    /// From the full model, drop the worst term while that does not hurt.
    Backward,
    /// Add or drop, starting from the full model if it can be fitted.
    Both,
    /// Add or drop from each of several random subsets, and keep the best end point.
    Random {
        /// The number of random subsets.
        starts: usize,
        /// The seed that draws them.
        seed: u64,
    },
}

/// The learner that chooses a subset of the terms and fits another learner to it. A categorical term moves whole.
///
/// By default it finds the best of all subsets by BIC. Where dates, groups or overdispersion inflate the full model's
/// variances, AIC, BIC and Cp are [tempered](learn::Likelihood::tempered).
///
/// ```
/// use risk::prelude::*;
///
/// // Any learner can be searched by held-out loss. This one ignores its columns, so none is worth keeping.
/// let data = Dataset::new(Matrix::from_fn(6, 2, |i, j| (i * (j + 1)) as f64), &[1.0, 3.0, 2.0, 5.0, 4.0, 7.0])?;
/// let search = Search::new(Baseline).method(SearchMethod::Forward).criterion(Criterion::cross_validation(KFold::new(3)));
/// assert!(search.fit(&data)?.selection().names.is_empty());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Search<L> {
    pub(crate) learner: L,
    method: SearchMethod,
    pub(crate) criterion: Criterion,
    forced: Vec<String>,
    max_size: Option<usize>,
    work_limit: u64,
}

impl<L: Learner> Search<L> {
    /// A search over the terms given to `learner`.
    pub fn new(learner: L) -> Self {
        let method = SearchMethod::Best;
        let criterion = Criterion::Bic;
        Self {
            learner,
            method,
            criterion,
            forced: Vec::new(),
            max_size: None,
            work_limit: DEFAULT_WORK_LIMIT,
        }
    }

    /// How to explore the subsets.
    pub fn method(self, method: SearchMethod) -> Self {
        Self { method, ..self }
    }

    /// The score to minimise.
    pub fn criterion(self, criterion: Criterion) -> Self {
        Self { criterion, ..self }
    }

    /// Keeps these terms in every subset.
    pub fn force(self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            forced: terms.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    /// Keeps at most this many terms, forced ones included.
    ///
    /// With under two rows for each column the default is n/log n, since every criterion then runs on toward an exact fit.
    pub fn max_size(self, max_size: usize) -> Self {
        Self {
            max_size: Some(max_size),
            ..self
        }
    }

    /// The operations after which an exact search gives up; see [`DEFAULT_WORK_LIMIT`].
    pub fn work_limit(self, work_limit: u64) -> Self {
        Self { work_limit, ..self }
    }

    /// The learner that averages the best subsets by their posterior weights. It always ranks exactly, by BIC.
    pub fn averaged(self) -> Averaging<L> {
        Averaging::new(self.method(SearchMethod::Best).criterion(Criterion::Bic))
    }

    /// Runs the search, without fitting the final model.
    ///
    /// # Errors
    /// The learner's; [`Error::InvalidParameter`] if the criterion does not suit the learner.
    pub fn select(&self, data: &Dataset<'_>) -> Result<Selection, Error> {
        self.select_by(Scorer::new(&self.learner, data, &self.criterion, None)?)
    }

    pub(crate) fn select_by(&self, scorer: Scorer<'_, L>) -> Result<Selection, Error> {
        let space = self.space(&scorer)?;
        let (chosen, steps) = match self.method {
            SearchMethod::Best => match self.rank(&scorer, &space, Goal::Top(1)) {
                Err(Error::SearchTooLarge { .. }) => return self.settle_for_less(&scorer, &space),
                ranked => (ranked?.remove(0), None),
            },
            SearchMethod::Random { starts, seed } => (
                stepwise::from_random_starts(&scorer, &space, starts, seed)?,
                None,
            ),
            stepping => stepwise::from_an_end(&scorer, &space, stepping)
                .map(|(chosen, steps)| (chosen, Some(steps)))?,
        };
        Ok(self.describe(&scorer, &space, chosen, steps))
    }

    /// The best `count` subsets, best first, exactly.
    ///
    /// # Errors
    /// As [`Search::select`]; [`Error::SearchTooLarge`].
    pub fn top(&self, data: &Dataset<'_>, count: usize) -> Result<Vec<Subset>, Error> {
        let (scorer, space) = self.prepare(data)?;
        self.rank(&scorer, &space, Goal::Top(count))
    }

    /// The best subset of each number of terms, smallest first, exactly.
    ///
    /// # Errors
    /// As [`Search::select`]; [`Error::SearchTooLarge`].
    pub fn best_of_each_size(&self, data: &Dataset<'_>) -> Result<Vec<Subset>, Error> {
        let (scorer, space) = self.prepare(data)?;
        self.rank(&scorer, &space, Goal::EachSize)
    }

    /// How far the threads of an abandoned search had come depends on their timing, so the answer is sought afresh.
    fn settle_for_less(&self, scorer: &Scorer<'_, L>, space: &Space) -> Result<Selection, Error> {
        let chosen = stepwise::best_local_optimum(scorer, space)?;
        let lower_bound = exact::lower_bound(scorer, space)?.map(|bound| bound.min(chosen.score));
        let criterion = self.criterion.label();
        let margin = match lower_bound {
            Some(bound) => {
                format!(
                    "No subset's {criterion} is lower by more than {}.",
                    format_number(chosen.score - bound)
                )
            }
            None => {
                format!("There is no bound on how much lower another subset's {criterion} may be.")
            }
        };
        let mut selection = self.describe(scorer, space, chosen, None);
        "An unfinished search".clone_into(&mut selection.search);
        selection.notes.insert(
0,
format!(
"An exact search would pass its work limit, so this subset is unproven: it is the best that stepwise searches found. {margin}"
),
);
        Ok(Selection {
            unproven: Some(Unproven { lower_bound }),
            ..selection
        })
    }

    pub(crate) fn prepare<'a>(
        &'a self,
        data: &'a Dataset<'a>,
    ) -> Result<(Scorer<'a, L>, Space), Error> {
        let scorer = Scorer::new(&self.learner, data, &self.criterion, None)?;
        let space = self.space(&scorer)?;
        Ok((scorer, space))
    }

    fn space(&self, scorer: &Scorer<'_, L>) -> Result<Space, Error> {
        Space::new(scorer.data, &self.forced, self.max_size, scorer.redundant())
    }

    pub(crate) fn rank(
        &self,
        scorer: &Scorer<'_, L>,
        space: &Space,
        goal: Goal,
    ) -> Result<Vec<Subset>, Error> {
        if goal == Goal::Top(0) {
            return Err(Error::parameter("the number of subsets", 0, "at least 1"));
        }
        let mut incumbents = Incumbents::new(goal);
        exact::search(scorer, space, &mut incumbents, self.work_limit)?;
        Ok(incumbents.into_subsets())
    }

    pub(crate) fn describe(
        &self,
        scorer: &Scorer<'_, L>,
        space: &Space,
        chosen: Subset,
        steps: Option<Vec<Step>>,
    ) -> Selection {
        let search = match self.method {
            SearchMethod::Best => "An exact search of all subsets",
            SearchMethod::Forward => "Forward search",
            SearchMethod::Backward => "Backward search",
            SearchMethod::Both => "Two-way stepwise search",
            SearchMethod::Random { .. } => "Random search",
        };
        let data = scorer.data;
        let notes = space
            .notes(data.schema(), chosen.terms.len())
            .into_iter()
            .chain(scorer.note())
            .collect();
        Selection {
            steps,
            notes,
            ..Selection::new(data.schema(), search, self.criterion.label(), chosen)
        }
    }
}

impl<L: Learner> Learner for Search<L> {
    type Model = SelectedModel<L::Model>;

    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error> {
        SelectedModel::fit(&self.learner, data, self.select(data)?)
    }

    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        _: &[Setting],
    ) -> Result<Vec<Path<Self::Model>>, Error> {
        sides
            .iter()
            .map(|side| self.fit_side(parts, side).map(Path::of))
            .collect()
    }

    fn usual_metric(&self, data: &Dataset<'_>) -> Metric {
        self.learner.usual_metric(data)
    }

    /// The learner forecasts each fold in its own way, which may serve a subset that it could not fit alone.
    fn held_out(&self, data: &Dataset<'_>, splits: &Splits) -> Result<Vec<Forecast>, Error> {
        let folds = splits.map(data, "cross-validating", |split| {
            match data.on_rows(&split.train_rows(), |training| self.select(training)) {
                Ok(selection) => self.learner.held_out(
                    &data.quiet().select_terms(&selection.chosen.terms),
                    &split.alone(),
                ),
                Err(error) => Ok(vec![Forecast::of_lone_class(
                    data,
                    split.test_size(),
                    error,
                )?]),
            }
        })?;
        Ok(folds.into_iter().flatten().collect())
    }
}

impl<L: Learner> Tunable for Search<L> {}

impl<L: FromMoments> FromMoments for Search<L> {
    fn check_moments_suffice(&self) -> Result<(), Error> {
        match self.criterion {
            Criterion::LeaveOneOut | Criterion::CrossValidation(_) => Err(Error::NeedsRows {
                what: self.criterion.label(),
            }),
            _ => self.learner.check_moments_suffice(),
        }
    }
}
