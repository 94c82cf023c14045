//! Scoring subsets: through the learner's fitter where the criterion allows, and otherwise by refitting.
//!
//! Cost: that of one fit, or one for each fold. Invariant: a bound is never above the score.

use rayon::prelude::*;

use crate::{Criterion, Deviance, HeldOutLoss, SubsetFit, SubsetFitter};
use learn::{Dataset, Error, Learner, Likelihood, Model, Splits, format_number};

/// The fixed cost of any refit, in operations.
const REFIT_OVERHEAD: u64 = 200_000;

pub(crate) struct Scorer<'a, L> {
    learner: &'a L,
    pub data: &'a Dataset<'a>,
    criterion: &'a Criterion,
    pub fitter: Option<Box<dyn SubsetFitter + 'a>>,
    method: Method,
}

enum Method {
    /// From the deviance, given the empty model's likelihood and the full model's noise variance.
    Formula {
        empty: Likelihood,
        noise_variance: f64,
    },
    /// By the model's own leave-one-out shortcut. The total weight turns an RSS into a lower bound on it.
    Shortcut { weight: f64 },
    /// By held-out forecasts, against each split's test rows.
    HeldOut {
        splits: Splits,
        tests: Vec<Dataset<'static>>,
        weight: f64,
        shortcut: Option<HeldOutLoss>,
    },
}

impl<'a, L: Learner> Scorer<'a, L> {
    /// Made-up rows come with the likelihood of the `empty` model on the real ones, at the full model's inflation.
    pub fn new(
        learner: &'a L,
        data: &'a Dataset<'a>,
        criterion: &'a Criterion,
        empty: Option<Likelihood>,
    ) -> Result<Self, Error> {
        data.check_no_missing()?;
        if let Criterion::LeaveOneOut = criterion {
            // Each subset needs every row's leverage, which for streamed rows would be several passes each.
            data.try_x()?;
        }
        let fitter = learner.subset_fitter(data)?;
        let held_out = |splits: Splits| {
            let tests: Vec<_> = splits
                .iter()
                .map(|split| data.select_outcomes(&split.test_rows()))
                .collect();
            let weight = tests.iter().map(Dataset::total_weight).sum();
            let shortcut = fitter
                .as_ref()
                .map(|fitter| fitter.held_out_loss(&splits))
                .transpose()?
                .flatten();
            Ok(Method::HeldOut {
                splits,
                tests,
                weight,
                shortcut,
            })
        };
        let without_terms = data.quiet().select_terms(&[]);
        let method: Result<Method, Error> = match criterion {
            Criterion::CrossValidation(splitter) => held_out(splitter.split(data)?),
            Criterion::LeaveOneOut => match learner
                .fit(&without_terms)
                .map(|model| shortcut(&model, &without_terms))
            {
                Ok(Ok(Some(_))) => Ok(Method::Shortcut {
                    weight: data.total_weight(),
                }),
                _ => held_out(Splits::leave_one_out(data)?),
            },
            _ => {
                let of_rows = || {
                    let empty = likelihood(&learner.fit(&without_terms)?, criterion)?;
                    Ok::<_, Error>(Likelihood {
                        inflation: full_inflation(learner, data, &empty),
                        ..empty
                    })
                };
                Ok(Method::Formula {
                    empty: empty.map_or_else(of_rows, Ok)?,
                    noise_variance: 1.0,
                })
            }
        };
        let mut scorer = Self {
            learner,
            data,
            criterion,
            method: method?,
            fitter,
        };
        if let (Criterion::Cp, &Method::Formula { empty, .. }) = (criterion, &scorer.method) {
            let full = scorer.deviance(&(0..data.schema().terms().len()).collect::<Vec<_>>()).map_err(|error| {
                let needs =
                    "another one, since Cp takes its noise from the full model and there are too few rows for that";
                if is_too_large(&error) { Error::parameter("the criterion", "Cp", needs) } else { error }
            })?;
            scorer.method = Method::Formula {
                empty,
                noise_variance: empty.at(full.value, full.rank).noise_variance(),
            };
        }
        Ok(scorer)
    }

    /// A sentence if the criterion is not the plain one.
    pub fn note(&self) -> Option<String> {
        let Method::Formula { empty, .. } = &self.method else {
            return None;
        };
        (empty.inflation != 1.0 && !matches!(self.criterion, Criterion::TrainingError))
            .then(|| tempering_note(empty.inflation))
    }

    pub fn redundant(&self) -> Vec<usize> {
        self.fitter
            .as_ref()
            .map_or_else(Vec::new, |fitter| fitter.redundant())
    }

    pub fn score(&self, terms: &[usize]) -> Result<f64, Error> {
        let subset = || self.data.quiet().select_terms(terms);
        match &self.method {
            Method::Formula { .. } => Ok(self.bound(self.deviance(terms)?)),
            Method::Shortcut { .. } => {
                let subset = subset();
                let undefined = Error::NoResidualDf {
                    rank: subset.ncols(),
                };
                shortcut(&self.learner.fit(&subset)?, &subset)?
                    .flatten()
                    .ok_or(undefined)
            }
            Method::HeldOut {
                splits,
                tests,
                weight,
                shortcut,
            } => {
                if let Some(total) = shortcut.as_ref().and_then(|loss| loss(terms)) {
                    return Ok(total / weight);
                }
                let metric = self.learner.usual_metric(self.data);
                let forecasts = self.learner.held_out(&subset(), splits)?;
                let total: f64 = forecasts
                    .iter()
                    .zip(tests)
                    .map(|(forecast, test)| metric.total(forecast, test))
                    .sum::<Result<_, _>>()?;
                Ok(total / weight)
            }
        }
    }

    /// Whether a deviance gives the score itself, and not only a bound on it.
    pub fn is_formula(&self) -> bool {
        matches!(self.method, Method::Formula { .. })
    }

    /// Whether a move updates the fit, and does not go back to the rows.
    pub fn moves_by_updates(&self) -> bool {
        self.work(1) < REFIT_OVERHEAD
    }

    /// Whether [`Scorer::bound`] says anything.
    pub fn has_bounds(&self) -> bool {
        !matches!(self.method, Method::HeldOut { .. })
    }

    /// The lowest score that a subset can have with at least this deviance and rank.
    pub fn bound(&self, Deviance { value, rank }: Deviance) -> f64 {
        match (&self.method, self.criterion) {
            (Method::Formula { empty, .. }, Criterion::Aic) => {
                empty.at(value, rank).tempered().aic().0
            }
            (Method::Formula { empty, .. }, Criterion::Bic) => {
                empty.at(value, rank).tempered().bic().0
            }
            (
                Method::Formula {
                    empty,
                    noise_variance,
                },
                Criterion::Cp,
            ) => empty.at(value, rank).cp(noise_variance * empty.inflation).0,
            (Method::Formula { .. }, _) => value,
            (Method::Shortcut { weight }, _) => value / weight,
            (Method::HeldOut { .. }, _) => f64::NEG_INFINITY,
        }
    }

    /// Roughly the operations that [`Scorer::score`] takes on this many columns.
    pub fn work(&self, columns: usize) -> u64 {
        let refit = REFIT_OVERHEAD + 4 * (self.data.nrows() * (columns + 4).pow(2)) as u64;
        let fit = self
            .fitter
            .as_ref()
            .map_or(refit, |fitter| fitter.work(columns));
        match &self.method {
            Method::Formula { .. } => fit,
            Method::Shortcut { .. } => refit,
            Method::HeldOut { splits, .. } => {
                refit + fit.max(REFIT_OVERHEAD / 4) * splits.count() as u64
            }
        }
    }

    pub fn cursor(&self, terms: Vec<usize>) -> Result<Cursor<'_, L>, Error> {
        let fit = self
            .fitter
            .as_ref()
            .filter(|_| self.is_formula())
            .map(|fitter| fitter.start(&terms))
            .transpose()?;
        let score = fit
            .as_ref()
            .map_or_else(|| self.score(&terms), |fit| Ok(self.bound(fit.deviance())))?;
        Ok(Cursor {
            scorer: self,
            terms,
            score,
            fit,
        })
    }

    fn deviance(&self, terms: &[usize]) -> Result<Deviance, Error> {
        if let Some(fitter) = &self.fitter {
            return fitter.deviance(terms);
        }
        let fit = likelihood(
            &self.learner.fit(&self.data.quiet().select_terms(terms))?,
            self.criterion,
        )?;
        Ok(Deviance {
            value: fit.deviance,
            rank: fit.rank,
        })
    }
}

/// The [`Likelihood::inflation`] of the model of all the terms or, if that cannot be fitted, of the `empty` one.
pub fn full_inflation(learner: &impl Learner, data: &Dataset<'_>, empty: &Likelihood) -> f64 {
    let could_matter = empty.inflation != 1.0 || data.has_times_or_groups();
    let full = could_matter
        .then(|| learner.fit(&data.quiet()).ok()?.likelihood().ok()?)
        .flatten();
    full.unwrap_or(*empty).inflation
}

/// A sentence on a criterion that allows for this inflation.
pub fn tempering_note(inflation: f64) -> String {
    format!(
        "The coefficients' variances are {} times the classical ones, so the search divided the log-likelihood by that.",
        format_number(inflation)
    )
}

pub(crate) fn likelihood(model: &impl Model, criterion: &Criterion) -> Result<Likelihood, Error> {
    let needs =
        "a cross-validated one, since this model has no likelihood (or the target is constant)";
    model
        .likelihood()?
        .ok_or_else(|| Error::parameter("the criterion", criterion.label(), needs))
}

/// `None` if the model has no leave-one-out shortcut, and `Some(None)` if it is undefined on these rows.
fn shortcut(model: &impl Model, data: &Dataset<'_>) -> Result<Option<Option<f64>>, Error> {
    Ok(model
        .diagnostics(data)?
        .iter()
        .find(|statistic| statistic.name == "loo_mspe")
        .map(|statistic| statistic.value))
}

/// Whether a subset failed only for having more coefficients than its rows can bear. A search passes over it.
pub(crate) fn is_too_large(error: &Error) -> bool {
    matches!(
        error.cause(),
        Error::Underdetermined { .. } | Error::NoResidualDf { .. } | Error::FullLeverage { .. }
    )
}

pub(crate) fn unless_too_large<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    result.map(Some).or_else(|error| {
        if is_too_large(&error) {
            Ok(None)
        } else {
            Err(error)
        }
    })
}

/// A subset and its score, ready to move to a neighbour.
pub(crate) struct Cursor<'s, L> {
    scorer: &'s Scorer<'s, L>,
    pub terms: Vec<usize>,
    pub score: f64,
    fit: Option<Box<dyn SubsetFit + 's>>,
}

impl<L: Learner> Cursor<'_, L> {
    pub fn holds(&self, term: usize) -> bool {
        self.terms.binary_search(&term).is_ok()
    }

    /// The terms with this one added or dropped.
    pub fn toggled(&self, term: usize) -> Vec<usize> {
        let mut terms = self.terms.clone();
        match terms.binary_search(&term) {
            Ok(position) => drop(terms.remove(position)),
            Err(position) => terms.insert(position, term),
        }
        terms
    }

    /// Each move that can be fitted, with the score that it leads to.
    pub fn neighbours(&self, moves: &[usize]) -> Result<Vec<(usize, f64)>, Error> {
        let score = |&term: &usize| match &self.fit {
            Some(fit) => fit.peek(term).map(|deviance| self.scorer.bound(deviance)),
            None => self.scorer.score(&self.toggled(term)),
        };
        let batch = (REFIT_OVERHEAD / self.scorer.work(1).max(1)) as usize + 1;
        let scores: Vec<_> = moves
            .par_iter()
            .with_min_len(batch)
            .inspect(|_| core_linalg::checkpoint())
            .map(score)
            .map(unless_too_large)
            .collect();
        moves
            .iter()
            .zip(scores)
            .filter_map(|(&term, score)| Some(score.transpose()?.map(|score| (term, score))))
            .collect()
    }

    pub fn step(&mut self, term: usize, score: f64) -> Result<(), Error> {
        (self.terms, self.score) = (self.toggled(term), score);
        self.fit.as_mut().map_or(Ok(()), |fit| fit.toggle(term))
    }
}
