//! The exact search: branch and bound where deviances bound the score, and otherwise every subset in turn.
//!
//! A node holds fixed terms and free ones v₁, v₂, …, the dearest to drop first. Its child j drops vⱼ
//! and fixes those before it, so every subset below has at least that deviance and that size.
//! Cost: 2ᵏ nodes at worst, and far fewer with any signal.
//! Invariant: it returns the true optimum or an error, never a partial answer. Where the search forks depends on
//! the data alone, so the thread count changes neither.

use std::sync::atomic::{AtomicU64, Ordering};

use core_linalg::ordered_bits;
use rayon::prelude::*;

use crate::scorer::unless_too_large;
use crate::space::MAX_BRANCHING_TERMS;
use crate::{Branch, Deviance, DropCost, Goal, Incumbents, Scorer, Space, Subset};
use learn::{Error, Learner, Progress};

/// Once a node's first children have taken this much work without a new find, the bounds have settled,
/// and the rest are searched in parallel.
const FORK_WORK: u64 = 8_000_000;

/// Subsets scored between two reports of progress.
const BATCH: usize = 256;

pub(crate) fn search<L: Learner>(
    scorer: &Scorer<'_, L>,
    space: &Space,
    incumbents: &mut Incumbents,
    limit: u64,
) -> Result<(), Error> {
    incumbents.offer(Subset {
        score: scorer.score(&space.forced)?,
        terms: space.forced.clone(),
    });
    let fitter = scorer
        .fitter
        .as_ref()
        .filter(|_| scorer.has_bounds() && space.free.len() <= MAX_BRANCHING_TERMS);
    let Some(fitter) = fitter else {
        return enumerate(scorer, space, incumbents, limit);
    };
    let full = match fitter.start(&space.with(&space.free)) {
        Ok(full) => full,
        // Under a cap the full model is only a source of bounds, and need not exist.
        Err(_) if space.cap < space.forced.len() + space.free.len() => {
            return enumerate(scorer, space, incumbents, limit);
        }
        Err(error) => {
            return unless_too_large::<()>(Err(error))
                .and_then(|_| enumerate(scorer, space, incumbents, limit));
        }
    };
    seed(scorer, space, incumbents)?;
    let fixed = space.forced.clone();
    let total = &AtomicU64::new(0);
    let mut tree = Tree {
        scorer,
        space,
        incumbents: incumbents.fork(),
        fixed,
        spent: 0,
        counted: 0,
        at_last_find: 0,
        total,
        limit,
    };
    tree.visit(
        &*full.branch(&space.free),
        &space.free,
        fitter.deviance(&space.forced)?.rank,
    )?;
    tree.count()?;
    incumbents.join(tree.incumbents);
    Ok(())
}

/// A score that no subset is below, if deviances bound the criterion and the full model can be fitted.
///
/// A subset that lacks j free terms fits no better than the full model without the dearest of them, which costs at
/// least the j-th smallest of the single drops.
pub(crate) fn lower_bound<L: Learner>(
    scorer: &Scorer<'_, L>,
    space: &Space,
) -> Result<Option<f64>, Error> {
    let fitter = scorer
        .fitter
        .as_ref()
        .filter(|_| scorer.has_bounds() && space.free.len() <= MAX_BRANCHING_TERMS);
    let Some(fitter) = fitter else {
        return Ok(None);
    };
    let Some(full) = unless_too_large(fitter.start(&space.with(&space.free)))? else {
        return Ok(None);
    };
    let costs = full.branch(&space.free).drop_costs();
    let least_rank = costs.iter().map(|cost| cost.rank).min().unwrap_or(0);
    let mut deviances: Vec<f64> = costs
        .iter()
        .map(|cost| cost.at_least)
        .chain([full.deviance().value])
        .collect();
    deviances.sort_by(|a, b| b.total_cmp(a));
    let forced_rank = fitter.deviance(&space.forced)?.rank;
    let bound = |(size, value): (usize, f64)| {
        scorer.bound(Deviance {
            value,
            rank: forced_rank + size * least_rank,
        })
    };
    Ok(deviances
        .into_iter()
        .enumerate()
        .take(space.cap - space.forced.len() + 1)
        .map(bound)
        .reduce(f64::min))
}

/// Offers everything along a forward search, so that the bounds bite from the start.
fn seed<L: Learner>(
    scorer: &Scorer<'_, L>,
    space: &Space,
    incumbents: &mut Incumbents,
) -> Result<(), Error> {
    let mut cursor = scorer.cursor(space.forced.clone())?;
    while cursor.terms.len() < space.cap {
        let additions = cursor.neighbours(
            &space
                .free
                .iter()
                .copied()
                .filter(|&term| !cursor.holds(term))
                .collect::<Vec<_>>(),
        )?;
        additions.iter().for_each(|&(term, score)| {
            incumbents.offer(Subset {
                terms: cursor.toggled(term),
                score,
            })
        });
        match additions.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((term, score)) if score < cursor.score || incumbents.goal == Goal::EachSize => {
                cursor.step(term, score)?
            }
            _ => break,
        }
    }
    Ok(())
}

struct Tree<'a, L> {
    scorer: &'a Scorer<'a, L>,
    space: &'a Space,
    incumbents: Incumbents,
    fixed: Vec<usize>,
    /// The work done here, and how much of it has been added to the `total` of all the forks.
    spent: u64,
    counted: u64,
    total: &'a AtomicU64,
    /// What had been spent when the incumbents last changed.
    at_last_find: u64,
    limit: u64,
}

/// A node, with its free terms from the dearest to drop.
struct Parent<'n> {
    node: &'n dyn Branch,
    free: &'n [usize],
    costs: Vec<DropCost>,
    order: Vec<usize>,
    least_rank: usize,
}

impl<L: Learner> Tree<'_, L> {
    /// Searches the subsets between the fixed terms, of at least `rank`, and those with all of `free`.
    fn visit(&mut self, node: &dyn Branch, free: &[usize], mut rank: usize) -> Result<(), Error> {
        self.spend(node.work())?;
        self.consider(node.deviance(), free)?;
        let costs = node.drop_costs();
        // The order is only a guess, so its keys can give their last bits to the position, and sort as integers.
        let mut keys: Vec<u64> = costs
            .iter()
            .zip(0..)
            .map(|(cost, at)| !ordered_bits(cost.expected) >> 16 << 16 | at)
            .collect();
        keys.sort_unstable();
        let least_rank = costs.iter().map(|cost| cost.rank).min().unwrap_or(0);
        let parent = Parent {
            node,
            free,
            costs,
            order: keys.into_iter().map(|key| key as u16 as usize).collect(),
            least_rank,
        };

        let depth = self.fixed.len();
        let before = self.spent;
        let mut later = Vec::new();
        for (place, &dropped) in parent.order.iter().enumerate() {
            let is_worth =
                |value: f64| self.is_worth(&parent, place, (self.fixed.len(), rank), value);
            if !is_worth(parent.costs[dropped].at_least) {
                // Later children are only larger, and none fits better than this node.
                if matches!(self.incumbents.goal, Goal::Top(_)) && !is_worth(node.deviance().value)
                {
                    break;
                }
            } else if !later.is_empty() || self.spent - before.max(self.at_last_find) > FORK_WORK {
                later.push((place, self.fixed.clone(), rank));
            } else {
                self.visit_child(&parent, place, rank)?;
            }
            self.fixed.push(free[dropped]);
            rank += parent.costs[dropped].rank;
        }
        self.fixed.truncate(depth);
        if later.is_empty() {
            Ok(())
        } else {
            self.fork(&parent, later)
        }
    }

    /// Whether anything could earn a place below the child at `place`, with `size` fixed terms of `rank` and this deviance.
    fn is_worth(
        &self,
        parent: &Parent<'_>,
        place: usize,
        (size, rank): (usize, usize),
        value: f64,
    ) -> bool {
        let bound = |grown: usize| {
            self.scorer.bound(Deviance {
                value,
                rank: rank + (grown - size) * parent.least_rank,
            })
        };
        self.incumbents.has_room(
            size..=self.space.cap.min(size + parent.order.len() - place - 1),
            bound,
        )
    }

    fn visit_child(&mut self, parent: &Parent<'_>, place: usize, rank: usize) -> Result<(), Error> {
        core_linalg::checkpoint();
        let dropped = parent.order[place];
        let kept = &parent.order[place + 1..];
        let child = parent.node.without(dropped, kept)?;
        let value = child.deviance().value;
        let is_as_bounded = value <= parent.costs[dropped].at_least * (1.0 + 1e-12);
        if is_as_bounded || self.is_worth(parent, place, (self.fixed.len(), rank), value) {
            self.visit(
                &*child,
                &kept.iter().map(|&at| parent.free[at]).collect::<Vec<_>>(),
                rank,
            )
        } else {
            self.spend(child.work())
        }
    }

    /// Searches some (place, fixed terms, their rank) side by side, each with its own copy of the incumbents.
    fn fork(
        &mut self,
        parent: &Parent<'_>,
        children: Vec<(usize, Vec<usize>, usize)>,
    ) -> Result<(), Error> {
        let search = |(place, fixed, rank)| {
            let mut branch = Self {
                incumbents: self.incumbents.fork(),
                fixed,
                spent: 0,
                counted: 0,
                at_last_find: 0,
                ..*self
            };
            branch.visit_child(parent, place, rank)?;
            branch.count().map(|()| branch)
        };
        let forks: Vec<Result<Self, Error>> = children
            .into_par_iter()
            .with_max_len(1)
            .map(search)
            .collect();
        for fork in forks {
            let Self {
                incumbents, spent, ..
            } = fork?;
            self.incumbents.join(incumbents);
            (self.spent, self.counted) = (self.spent + spent, self.counted + spent);
        }
        Ok(())
    }

    /// Offers the node's own subset.
    fn consider(&mut self, deviance: Deviance, free: &[usize]) -> Result<(), Error> {
        let size = self.fixed.len() + free.len();
        let bound = self.scorer.bound(deviance);
        if !self
            .incumbents
            .has_room(size..=size.min(self.space.cap), |_| bound)
        {
            return Ok(());
        }
        let mut terms = [&self.fixed, free].concat();
        terms.sort_unstable();
        let score = if self.scorer.is_formula() {
            Some(bound)
        } else {
            self.spend(self.scorer.work(deviance.rank))?;
            unless_too_large(self.scorer.score(&terms))?
        };
        if let Some(score) = score {
            self.incumbents.offer(Subset { terms, score });
            self.at_last_find = self.spent;
        }
        Ok(())
    }

    fn spend(&mut self, work: u64) -> Result<(), Error> {
        self.spent = self.spent.saturating_add(work);
        if self.spent - self.counted > FORK_WORK / 8 {
            self.count()
        } else {
            Ok(())
        }
    }

    fn count(&mut self) -> Result<(), Error> {
        let percent = |spent: u64| (spent / (self.limit / 100 + 1)) as usize;
        let work = self.spent - std::mem::replace(&mut self.counted, self.spent);
        let before = self.total.fetch_add(work, Ordering::Relaxed);
        let total = before.saturating_add(work);
        if before == 0 || percent(total) > percent(before) {
            let done = if before == 0 {
                0
            } else {
                percent(total).min(100)
            };
            self.scorer.data.report(Progress {
                stage: "searching (share of the work limit)",
                done,
                total: 100,
            });
        }
        if total > self.limit {
            Err(Error::SearchTooLarge {
                terms: self.space.free.len(),
            })
        } else {
            Ok(())
        }
    }
}

fn enumerate<L: Learner>(
    scorer: &Scorer<'_, L>,
    space: &Space,
    incumbents: &mut Incumbents,
    limit: u64,
) -> Result<(), Error> {
    let free = space.free.len();
    let room = space.cap - space.forced.len();
    let columns_each = scorer
        .data
        .ncols()
        .div_ceil(scorer.data.schema().terms().len().max(1));
    let mut of_size = 1.0;
    let mut total = 0.0;
    let mut work = 0.0;
    for size in 1..=room {
        of_size *= (free + 1 - size) as f64 / size as f64;
        total += of_size;
        work += of_size * scorer.work((space.forced.len() + size) * columns_each) as f64;
    }
    if work > limit as f64 {
        return Err(Error::SearchTooLarge { terms: free });
    }
    let sets = |size: usize| {
        std::iter::successors(Some((0..size).collect::<Vec<_>>()), move |set| {
            next_combination(set, free)
        })
    };
    let mut subsets = (1..=room)
        .flat_map(sets)
        .map(|set| space.with(&set.iter().map(|&at| space.free[at]).collect::<Vec<_>>()));
    for done in (0..).step_by(BATCH) {
        let batch: Vec<Vec<usize>> = subsets.by_ref().take(BATCH).collect();
        if batch.is_empty() {
            break;
        }
        scorer.data.report(Progress {
            stage: "searching",
            done,
            total: total.round() as usize,
        });
        let scores: Vec<_> = batch
            .par_iter()
            .map(|terms| unless_too_large(scorer.score(terms)))
            .collect();
        for (terms, score) in batch.into_iter().zip(scores) {
            if let Some(score) = score? {
                incumbents.offer(Subset { terms, score });
            }
        }
    }
    Ok(())
}

/// The next ascending set of as many positions below `count`, in dictionary order.
fn next_combination(set: &[usize], count: usize) -> Option<Vec<usize>> {
    let pivot = (0..set.len()).rfind(|&at| set[at] + set.len() - at < count)?;
    Some(
        set[..pivot]
            .iter()
            .copied()
            .chain(set[pivot] + 1..)
            .take(set.len())
            .collect(),
    )
}
