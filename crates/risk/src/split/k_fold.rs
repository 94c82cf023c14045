//! Splitters that partition the rows, each part tested once against all the rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::strata::shuffled_strata;
use super::{Folds, Splits, Splitter, even_part};
use crate::parts::{Folded, Parts};
use crate::{Dataset, Error};

/// Shuffled folds of nearly equal size, stratified by class, with groups and times kept whole.
///
/// Shuffling leaks when neighbouring rows share information; see [`SafeDefault`](crate::SafeDefault).
///
/// ```
/// use risk::prelude::*;
///
/// let splits = KFold::new(2).contiguous().split(&Dataset::unlabelled(Matrix::zeros(4, 0))?)?;
/// assert_eq!((splits.get(0).train_rows(), splits.get(0).test_rows()), (vec![2, 3], vec![0, 1]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KFold {
    pub(super) folds: Folds,
    pub(super) seed: Option<u64>,
}

impl KFold {
    /// This many folds, shuffled with seed 0.
    pub fn new(folds: usize) -> Self {
        Self {
            folds: Folds::Exactly(folds),
            seed: Some(0),
        }
    }

    /// Shuffles with this seed.
    pub fn seed(self, seed: u64) -> Self {
        Self {
            seed: Some(seed),
            ..self
        }
    }

    /// Cuts the rows in order, neither shuffled nor stratified.
    pub fn contiguous(self) -> Self {
        Self { seed: None, ..self }
    }
}

impl Splitter for KFold {
    fn split_parts(&self, parts: &Parts) -> Result<Folded, Error> {
        match self.seed {
            Some(seed) if parts.must_be_dealt()? => {
                parts.deal(seed, self.folds.resolve(0, parts.nrows()?, "rows")?)
            }
            _ => parts.units()?.divide(|units| self.split(units)),
        }
    }

    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        let units = data.units();
        let count = units.sizes.len();
        let folds = self.folds.resolve(0, count, units.name)?;
        let fold_of_unit: Vec<u32> = match self.seed {
            Some(seed) => deal(shuffled_strata(&units, data, seed), &units.sizes, folds),
            None => (0..folds)
                .flat_map(|fold| even_part(count, folds, fold).map(move |_| fold as u32))
                .collect(),
        };
        Splits::from_numbered_folds(
            units
                .of_row
                .into_iter()
                .map(|unit| fold_of_unit[unit as usize])
                .collect(),
        )
    }
}

/// Gives each unit, largest first, to the fold with the fewest rows of its class, then the fewest in all.
fn deal(strata: Vec<Vec<u32>>, sizes: &[u32], folds: usize) -> Vec<u32> {
    let mut fold_of_unit = vec![0; sizes.len()];
    let mut totals = vec![0; folds];
    for mut stratum in strata {
        if sizes.iter().any(|&size| size > 1) {
            stratum.sort_by_key(|&unit| Reverse(sizes[unit as usize]));
        }
        let mut loads: BinaryHeap<_> = (0..folds)
            .map(|fold| Reverse((0, totals[fold], fold)))
            .collect();
        for unit in stratum.into_iter().map(|unit| unit as usize) {
            let mut lightest = loads.peek_mut().expect("there are at least two folds");
            let Reverse((in_stratum, _, fold)) = *lightest;
            fold_of_unit[unit] = fold as u32;
            totals[fold] += sizes[unit];
            *lightest = Reverse((in_stratum + sizes[unit], totals[fold], fold));
        }
    }
    fold_of_unit
}

/// One split for each row, or for each group or time when the data have them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LeaveOneOut;

impl Splitter for LeaveOneOut {
    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        Splits::leave_one_out(data)
    }

    fn split_coarsely(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        KFold {
            folds: Folds::AtMost(super::DEFAULT_FOLDS),
            seed: Some(0),
        }
        .split(data)
    }
}

/// The folds given by [`Dataset::with_folds`]. They follow their rows, so an inner split uses the remaining folds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GivenFolds;

impl Splitter for GivenFolds {
    fn split_parts(&self, parts: &Parts) -> Result<Folded, Error> {
        parts.given_folds()?.divide(|cells| self.split(cells))
    }

    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        Splits::from_folds(data.folds().ok_or(Error::Lacks {
            what: "folds",
            remedy: "give them with `with_folds`",
        })?)
    }
}
