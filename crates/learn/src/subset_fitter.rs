//! What a learner provides to make searches fast: the deviance of a subset, and of its neighbours.
//!
//! Terms are known by position. Invariant: a subset's deviance is never below that of a set that contains it.

use crate::{Error, Splits};

/// From some terms to the weighted sum of their held-out losses, or `None` where that needs a refit after all.
pub type HeldOutLoss = Box<dyn Fn(&[usize]) -> Option<f64> + Sync>;

/// How well a subset fits, and with how many coefficients.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Deviance {
    /// The deviance; for least squares, the RSS.
    pub value: f64,
    /// The number of coefficients, the intercept included.
    pub rank: usize,
}

/// Fits subsets of one dataset's terms.
pub trait SubsetFitter: Sync {
    /// The fit on these terms, from which others can be added or dropped.
    ///
    /// # Errors
    /// As the learner's own `fit`.
    fn start(&self, terms: &[usize]) -> Result<Box<dyn SubsetFit + '_>, Error>;

    /// The deviance of these terms alone.
    ///
    /// # Errors
    /// As the learner's own `fit`.
    fn deviance(&self, terms: &[usize]) -> Result<Deviance, Error> {
        Ok(self.start(terms)?.deviance())
    }

    /// Roughly the operations that [`SubsetFitter::deviance`] takes on this many columns.
    fn work(&self, columns: usize) -> u64;

    /// A way to cross-validate subsets without going back to the rows, if it has one.
    ///
    /// # Errors
    /// As the learner's own `fit`.
    fn held_out_loss(&self, splits: &Splits) -> Result<Option<HeldOutLoss>, Error> {
        let _ = splits;
        Ok(None)
    }

    /// The terms that no best subset needs, being constant or copies of earlier ones.
    fn redundant(&self) -> Vec<usize>;
}

/// The fit on a changing set of terms.
pub trait SubsetFit: Sync {
    /// Its deviance.
    fn deviance(&self) -> Deviance;

    /// The deviance that [`SubsetFit::toggle`] would give.
    ///
    /// # Errors
    /// If that subset cannot be fitted.
    fn peek(&self, term: usize) -> Result<Deviance, Error>;

    /// Adds a term that is out, or drops one that is in.
    ///
    /// # Errors
    /// If that subset cannot be fitted.
    fn toggle(&mut self, term: usize) -> Result<(), Error>;

    /// This fit as the root of an exact search that may drop the `free` terms.
    fn branch(&self, free: &[usize]) -> Box<dyn Branch + '_>;
}

/// A node of an exact search: a fit, some of whose terms are still free to be dropped.
pub trait Branch: Sync {
    /// Its deviance.
    fn deviance(&self) -> Deviance;

    /// What dropping each free term would cost, in their order.
    fn drop_costs(&self) -> Vec<DropCost>;

    /// The node without the free term at `dropped`, whose own free terms are those at `kept`, in that order.
    ///
    /// # Errors
    /// If that subset cannot be fitted.
    fn without(&self, dropped: usize, kept: &[usize]) -> Result<Box<dyn Branch + '_>, Error>;

    /// Roughly the operations that making and pricing this node took.
    fn work(&self) -> u64;
}

/// What is known about dropping a term before it is done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DropCost {
    /// The deviance will be at least this.
    pub at_least: f64,
    /// A guess at it, which orders the search and cannot change its result.
    pub expected: f64,
    /// The term adds at least this much rank to any subset of the node.
    pub rank: usize,
}
