//! The best subsets found so far. Of two that tie, the smaller wins, and then the one with earlier terms.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use learn::Subset;

/// The margin within which two scores differ only by rounding.
pub(crate) fn tie(score: f64) -> f64 {
    1e-11 * score.abs()
}

pub(crate) fn beats(subset: &Subset, other: &Subset) -> bool {
    if (subset.score - other.score).abs() <= tie(other.score) {
        (subset.terms.len(), &subset.terms) < (other.terms.len(), &other.terms)
    } else {
        subset.score < other.score
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    Top(usize),
    EachSize,
}

pub(crate) struct Incumbents {
    pub goal: Goal,
    /// Best first, for [`Goal::Top`].
    ranked: Vec<Arc<Subset>>,
    by_size: BTreeMap<usize, Arc<Subset>>,
    /// In a fork, everything that has earned a place since it was made.
    finds: Option<Vec<Arc<Subset>>>,
}

impl Incumbents {
    pub fn new(goal: Goal) -> Self {
        Self {
            goal,
            ranked: Vec::new(),
            by_size: BTreeMap::new(),
            finds: None,
        }
    }

    /// A copy for another thread to work on, until it is joined again.
    pub fn fork(&self) -> Self {
        Self {
            goal: self.goal,
            ranked: self.ranked.clone(),
            by_size: self.by_size.clone(),
            finds: Some(Vec::new()),
        }
    }

    pub fn join(&mut self, fork: Self) {
        fork.finds
            .into_iter()
            .flatten()
            .for_each(|subset| self.offer(subset));
    }

    /// Whether a subset of one of these sizes could earn a place, if none scores below `bound(size)`, which rises with size.
    pub fn has_room(&self, mut sizes: RangeInclusive<usize>, bound: impl Fn(usize) -> f64) -> bool {
        let could_beat = |holder: Option<&Arc<Subset>>, size| {
            holder.is_none_or(|holder| bound(size) <= holder.score + tie(holder.score))
        };
        match self.goal {
            Goal::Top(count) => {
                !sizes.is_empty() && could_beat(self.ranked.get(count - 1), *sizes.start())
            }
            Goal::EachSize => sizes.any(|size| could_beat(self.by_size.get(&size), size)),
        }
    }

    pub fn offer(&mut self, subset: impl Into<Arc<Subset>>) {
        let subset: Arc<Subset> = subset.into();
        let size = subset.terms.len();
        let is_held = |held: &Arc<Subset>| held.terms == subset.terms;
        match self.goal {
            _ if !self.has_room(size..=size, |_| subset.score) => return,
            Goal::Top(count) if !self.ranked.iter().any(is_held) => {
                self.ranked.insert(
                    self.ranked.partition_point(|held| beats(held, &subset)),
                    Arc::clone(&subset),
                );
                self.ranked.truncate(count);
            }
            Goal::EachSize
                if self
                    .by_size
                    .get(&size)
                    .is_none_or(|held| beats(&subset, held)) =>
            {
                self.by_size.insert(size, Arc::clone(&subset));
            }
            _ => return,
        }
        self.finds
            .iter_mut()
            .for_each(|finds| finds.push(Arc::clone(&subset)));
    }

    pub fn into_subsets(self) -> Vec<Subset> {
        self.ranked
            .into_iter()
            .chain(self.by_size.into_values())
            .map(Arc::unwrap_or_clone)
            .collect()
    }
}
