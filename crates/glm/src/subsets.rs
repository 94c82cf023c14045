//! Generalised linear models for subset searches: each fit starts from its neighbour's.
//!
//! A subset's deviance is at least that of any set containing it, and its Wald statistics guess by
//! how much. Cost: a few O(ns²) steps a subset. Invariant: each deviance is that of a plain refit
//! or, for a separated subset, the limit that a refit tends to. So separation stops a search only if such a subset wins.

use core_linalg::{LeastSquares, LinearPredictor, Subspace};
use risk::authoring::{Branch, Deviance, DropCost, SubsetFit, SubsetFitter};
use risk::{Dataset, Error};

use crate::Family;
use crate::estimate::Estimate;
use crate::problem::Problem;

pub(crate) struct GlmSubsets<'a> {
    problem: Problem<'a>,
    redundant: Vec<usize>,
}

impl<'a> GlmSubsets<'a> {
    pub fn new(data: &'a Dataset<'_>, family: Family, intercept: bool) -> Result<Self, Error> {
        let problem = Problem::new(data, family, intercept)?;
        let empty = Subspace::new(problem.sample(), intercept)
            .map_err(|failure| problem.schema.explain(failure))?;
        Ok(Self {
            redundant: problem.schema.redundant_terms(&empty),
            problem,
        })
    }

    fn fit(&self, terms: Vec<usize>, neighbour: Option<&Fitted<'_>>) -> Result<Fitted<'_>, Error> {
        let all = self.problem.schema;
        let columns = all.columns_of_all(&terms);
        let schema = all.with_terms(
            terms
                .iter()
                .map(|&term| all.terms()[term].clone())
                .collect(),
        );
        let x = self
            .problem
            .x
            .columns(&columns)
            .map_err(|failure| all.explain(failure))?;
        let carry_over = |from: &Fitted<'_>| -> Option<LinearPredictor> {
            let place = |at: usize| columns.iter().position(|&j| j == from.columns[at]);
            Some(from.estimate.as_ref()?.predictors[0].renumbered(columns.len(), place))
        };
        let problem = Problem {
            schema: &schema,
            ..self.problem.with_predictors(x.as_ref())
        };
        let (measure, estimate) =
            match Estimate::or_limit(&problem, false, neighbour.and_then(carry_over))? {
                Ok(estimate) => (
                    Deviance {
                        value: estimate.deviance,
                        rank: estimate.rank(problem.intercept),
                    },
                    Some(estimate),
                ),
                Err(limit) => {
                    let span = LeastSquares::fit(problem.sample(), problem.intercept)
                        .map_err(|failure| schema.explain(failure))?;
                    (
                        Deviance {
                            value: limit.deviance,
                            rank: span.inverse.rank() * problem.equations(),
                        },
                        None,
                    )
                }
            };
        Ok(Fitted {
            subsets: self,
            terms,
            columns,
            estimate,
            measure,
            free: Vec::new(),
        })
    }
}

impl SubsetFitter for GlmSubsets<'_> {
    fn start(&self, terms: &[usize]) -> Result<Box<dyn SubsetFit + '_>, Error> {
        Ok(Box::new(self.fit(terms.to_vec(), None)?))
    }

    fn work(&self, columns: usize) -> u64 {
        let per_row = 400 + ((columns + 4) * self.problem.equations()).pow(2);
        (500_000 + 4 * self.problem.y.len() * per_row) as u64
    }

    fn redundant(&self) -> Vec<usize> {
        self.redundant.clone()
    }
}

#[derive(Clone)]
struct Fitted<'a> {
    subsets: &'a GlmSubsets<'a>,
    terms: Vec<usize>,
    columns: Vec<usize>,
    /// `None` if the subset is separated.
    estimate: Option<Estimate>,
    measure: Deviance,
    /// In an exact search, the terms that may still be dropped.
    free: Vec<usize>,
}

impl Fitted<'_> {
    fn toggled(&self, term: usize) -> Result<Self, Error> {
        let mut terms: Vec<usize> = self
            .terms
            .iter()
            .copied()
            .filter(|&other| other != term)
            .collect();
        terms.extend((terms.len() == self.terms.len()).then_some(term));
        self.subsets.fit(terms, Some(self))
    }
}

impl SubsetFit for Fitted<'_> {
    fn deviance(&self) -> Deviance {
        self.measure
    }

    fn peek(&self, term: usize) -> Result<Deviance, Error> {
        Ok(self.toggled(term)?.measure)
    }

    fn toggle(&mut self, term: usize) -> Result<(), Error> {
        *self = self.toggled(term)?;
        Ok(())
    }

    fn branch(&self, free: &[usize]) -> Box<dyn Branch + '_> {
        Box::new(Self {
            free: free.to_vec(),
            ..self.clone()
        })
    }
}

impl Branch for Fitted<'_> {
    fn deviance(&self) -> Deviance {
        self.measure
    }

    fn drop_costs(&self) -> Vec<DropCost> {
        let Some(Estimate {
            predictors,
            columns: estimated,
            std_errors,
            deviance,
            ..
        }) = &self.estimate
        else {
            return vec![
                DropCost {
                    at_least: self.measure.value,
                    expected: self.measure.value,
                    rank: 0
                };
                self.free.len()
            ];
        };
        let mut wald = vec![0.0; self.subsets.problem.x.predictors()];
        for (slopes, std_errors) in predictors
            .iter()
            .map(LinearPredictor::slopes)
            .zip(std_errors)
        {
            estimated
                .iter()
                .zip(&std_errors.slopes)
                .for_each(|(&at, spread)| wald[self.columns[at]] += (slopes[at] / spread).powi(2));
        }
        // With an aliased column about, a term might add no rank at all.
        let rank_each = if estimated.len() == self.columns.len() {
            predictors.len()
        } else {
            0
        };
        let cost = |&term: &usize| {
            let columns = self.subsets.problem.schema.columns_of(term);
            DropCost {
                at_least: *deviance,
                rank: rank_each * columns.len(),
                expected: deviance + wald[columns].iter().sum::<f64>(),
            }
        };
        self.free.iter().map(cost).collect()
    }

    fn without(&self, dropped: usize, kept: &[usize]) -> Result<Box<dyn Branch + '_>, Error> {
        Ok(Box::new(Self {
            free: kept.iter().map(|&at| self.free[at]).collect(),
            ..self.toggled(self.free[dropped])?
        }))
    }

    fn work(&self) -> u64 {
        self.subsets.work(self.columns.len())
    }
}
