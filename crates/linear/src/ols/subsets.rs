//! Least squares for subset searches: one QR of all the columns, then updates that never revisit the rows.
//!
//! Cost: O(k²) a step or a node. Invariant: each deviance is the RSS of a plain refit.

use std::ops::Range;

use core_linalg::{Duals, LeastSquares, Moments, Subspace, squared_errors_from_moments};
use risk::authoring::{Branch, Deviance, DropCost, HeldOutLoss, SubsetFit, SubsetFitter};
use risk::{Dataset, Error, Schema, Splits};

use crate::training::{Folds, Needs};

/// The cost of a node's bookkeeping, in operations.
const NODE_OVERHEAD: usize = 3000;

pub(crate) struct OlsSubsets<'a> {
    data: &'a Dataset<'a>,
    schema: &'a Schema,
    empty: Subspace,
    intercept: usize,
    /// Rows of positive weight.
    rows: usize,
}

impl<'a> OlsSubsets<'a> {
    pub fn new(data: &'a Dataset<'a>, intercept: bool) -> Result<Self, Error> {
        let empty = Subspace::new(data.regression_rows()?, intercept)
            .map_err(|failure| data.schema().explain(failure))?;
        let rows = (0..data.nrows())
            .filter(|&row| data.weight(row) > 0.0)
            .count();
        Ok(Self {
            data,
            schema: data.schema(),
            empty,
            intercept: intercept.into(),
            rows,
        })
    }

    /// Refuses a fit that leaves no row to judge it by.
    fn check_size(&self, columns: usize) -> Result<(), Error> {
        match columns + self.intercept {
            coefficients if coefficients > self.rows => Err(Error::Underdetermined {
                coefficients,
                rows: self.rows,
            }),
            rank if rank == self.rows => Err(Error::NoResidualDf { rank }),
            _ => Ok(()),
        }
    }

    fn measure(&self, (value, rank): (f64, usize)) -> Deviance {
        Deviance {
            value,
            rank: rank + self.intercept,
        }
    }
}

impl SubsetFitter for OlsSubsets<'_> {
    fn start(&self, terms: &[usize]) -> Result<Box<dyn SubsetFit + '_>, Error> {
        let columns = self.schema.columns_of_all(terms);
        self.check_size(columns.len())?;
        let mut space = self.empty.clone();
        columns.iter().for_each(|&j| space.add(j));
        let holds = (0..self.schema.terms().len())
            .map(|term| terms.contains(&term))
            .collect();
        Ok(Box::new(Moving {
            subsets: self,
            space,
            holds,
            columns: columns.len(),
        }))
    }

    fn deviance(&self, terms: &[usize]) -> Result<Deviance, Error> {
        let columns = self.schema.columns_of_all(terms);
        self.check_size(columns.len())?;
        let mut space = self.empty.restricted(&columns);
        (0..columns.len()).for_each(|j| space.add(j));
        Ok(self.measure((space.rss(), space.rank())))
    }

    fn work(&self, columns: usize) -> u64 {
        (NODE_OVERHEAD + 4 * self.rows.min(self.schema.width()) * (columns + 1).pow(2)) as u64
    }

    fn held_out_loss(&self, splits: &Splits) -> Result<Option<HeldOutLoss>, Error> {
        let Some(folds) = Folds::new(self.data, splits, Needs::CROSS_PRODUCTS)?.moments(splits)
        else {
            return Ok(None);
        };
        let schema = self.data.schema().clone();
        let intercept = self.intercept == 1;
        Ok(Some(Box::new(move |terms| {
            let mut columns = schema.columns_of_all(terms);
            columns.sort_unstable();
            columns.push(schema.width());
            let loss = |[training, test]: &[Moments; 2]| {
                let training =
                    Some(training.select(&columns)).filter(|moments| moments.weight() > 0.0)?;
                let fit = LeastSquares::from_moments(&training, intercept).ok()??;
                Some(squared_errors_from_moments(&[fit.predictor], &test.select(&columns))?[0])
            };
            folds.iter().map(loss).sum()
        })))
    }

    fn redundant(&self) -> Vec<usize> {
        self.schema.redundant_terms(&self.empty)
    }
}

struct Moving<'a> {
    subsets: &'a OlsSubsets<'a>,
    space: Subspace,
    holds: Vec<bool>,
    columns: usize,
}

impl SubsetFit for Moving<'_> {
    fn deviance(&self) -> Deviance {
        self.subsets.measure((self.space.rss(), self.space.rank()))
    }

    fn peek(&self, term: usize) -> Result<Deviance, Error> {
        let columns = self.subsets.schema.columns_of(term);
        if self.holds[term] {
            return Ok(self.subsets.measure(self.space.if_removed(columns)));
        }
        self.subsets.check_size(self.columns + columns.len())?;
        Ok(self.subsets.measure(self.space.if_added(columns)))
    }

    fn toggle(&mut self, term: usize) -> Result<(), Error> {
        let columns = self.subsets.schema.columns_of(term);
        self.holds[term] = !self.holds[term];
        if self.holds[term] {
            self.columns += columns.len();
            columns.for_each(|j| self.space.add(j));
        } else {
            self.columns -= columns.len();
            self.space.remove(columns);
        }
        Ok(())
    }

    fn branch(&self, free: &[usize]) -> Box<dyn Branch + '_> {
        let free = free
            .iter()
            .map(|&term| self.subsets.schema.columns_of(term))
            .collect();
        node(self.space.clone(), free, self.subsets.intercept)
    }
}

/// The light node once no column is aliased, and the general one until then.
fn node(space: Subspace, free: Vec<Range<usize>>, intercept: usize) -> Box<dyn Branch> {
    match space.duals(&free) {
        Some(duals) => Box::new(FullRank {
            duals,
            rank: space.rank() + intercept,
        }),
        None => Box::new(Deficient {
            space,
            free,
            intercept,
        }),
    }
}

struct FullRank {
    duals: Duals,
    rank: usize,
}

impl Branch for FullRank {
    fn deviance(&self) -> Deviance {
        Deviance {
            value: self.duals.rss(),
            rank: self.rank,
        }
    }

    fn drop_costs(&self) -> Vec<DropCost> {
        self.duals
            .rss_without_each()
            .into_iter()
            .zip(0..)
            .map(|(rss, group)| exactly(rss, self.duals.width(group)))
            .collect()
    }

    fn without(&self, dropped: usize, kept: &[usize]) -> Result<Box<dyn Branch + '_>, Error> {
        Ok(Box::new(Self {
            duals: self.duals.without(dropped, kept),
            rank: self.rank - self.duals.width(dropped),
        }))
    }

    fn work(&self) -> u64 {
        (NODE_OVERHEAD + 8 * self.duals.size()) as u64
    }
}

struct Deficient {
    space: Subspace,
    free: Vec<Range<usize>>,
    intercept: usize,
}

impl Branch for Deficient {
    fn deviance(&self) -> Deviance {
        Deviance {
            value: self.space.rss(),
            rank: self.space.rank() + self.intercept,
        }
    }

    fn drop_costs(&self) -> Vec<DropCost> {
        let removals = self
            .free
            .iter()
            .map(|columns| self.space.if_removed(columns.clone()));
        removals
            .map(|(rss, rank)| exactly(rss, self.space.rank().saturating_sub(rank)))
            .collect()
    }

    fn without(&self, dropped: usize, kept: &[usize]) -> Result<Box<dyn Branch + '_>, Error> {
        let mut space = self.space.clone();
        space.remove(self.free[dropped].clone());
        Ok(node(
            space,
            kept.iter().map(|&at| self.free[at].clone()).collect(),
            self.intercept,
        ))
    }

    fn work(&self) -> u64 {
        ((self.free.len() + 1) * (NODE_OVERHEAD + 16 * self.space.size())) as u64
    }
}

fn exactly(rss: f64, rank: usize) -> DropCost {
    DropCost {
        at_least: rss,
        expected: rss,
        rank,
    }
}
