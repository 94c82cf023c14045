//! The exact search: branch and bound where deviances bound the score, and otherwise every subset in turn.
//!
//! A node holds fixed terms and free ones v₁, v₂, …, the dearest to drop first. Its child j drops vⱼ
//! and fixes those before it, so every subset below has at least that deviance and that size.
//! Cost: 2ᵏ nodes at worst, and far fewer with any signal.
//! Invariant: it returns the true optimum or an error, never a partial answer.

use rayon::prelude::*;

use super::scorer::unless_too_large;
use super::{Board, Branch, Deviance, Goal, Scorer, Space, Subset};
use crate::{Error, Learner, Progress};

/// With more free terms than this, a path down the tree holds too much memory to be worth trying.
const MAX_BRANCHING_TERMS: usize = 300;

/// Subsets scored between two reports of progress.
const BATCH: usize = 256;

pub(super) fn search<L: Learner>(
    scorer: &Scorer<'_, L>,
    space: &Space,
    board: &mut Board,
    limit: u64,
) -> Result<(), Error> {
    board.offer(Subset { score: scorer.score(&space.forced)?, terms: space.forced.clone() });
    let fitter = scorer.fitter.as_ref().filter(|_| scorer.has_bounds() && space.free.len() <= MAX_BRANCHING_TERMS);
    let Some(fitter) = fitter else {
        return enumerate(scorer, space, board, limit);
    };
    let full = match fitter.start(&space.with(&space.free)) {
        Ok(full) => full,
        // Under a cap the full model is only a source of bounds, and need not exist.
        Err(_) if space.cap < space.forced.len() + space.free.len() => return enumerate(scorer, space, board, limit),
        Err(error) => return unless_too_large::<()>(Err(error)).and_then(|_| enumerate(scorer, space, board, limit)),
    };
    seed(scorer, space, board)?;
    let mut tree = Tree { scorer, space, board, fixed: space.forced.clone(), spent: 0, limit };
    tree.visit(&*full.branch(&space.free), &space.free, fitter.deviance(&space.forced)?.rank)
}

/// Offers everything along a forward search, so that the bounds bite from the start.
fn seed<L: Learner>(scorer: &Scorer<'_, L>, space: &Space, board: &mut Board) -> Result<(), Error> {
    let mut cursor = scorer.cursor(space.forced.clone())?;
    while cursor.terms.len() < space.cap {
        let additions =
            cursor.neighbours(&space.free.iter().copied().filter(|&term| !cursor.holds(term)).collect::<Vec<_>>())?;
        additions.iter().for_each(|&(term, score)| board.offer(Subset { terms: cursor.toggled(term), score }));
        match additions.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((term, score)) if score < cursor.score || board.goal == Goal::EachSize => cursor.step(term, score)?,
            _ => break,
        }
    }
    Ok(())
}

struct Tree<'a, L> {
    scorer: &'a Scorer<'a, L>,
    space: &'a Space,
    board: &'a mut Board,
    fixed: Vec<usize>,
    spent: u64,
    limit: u64,
}

impl<L: Learner> Tree<'_, L> {
    /// Searches the subsets between the fixed terms, of at least `fixed_rank`, and those with all of `free`.
    fn visit(&mut self, node: &dyn Branch, free: &[usize], fixed_rank: usize) -> Result<(), Error> {
        self.spend(node.work())?;
        self.consider(node.deviance(), free)?;
        let costs = node.drop_costs();
        let mut order: Vec<usize> = (0..free.len()).collect();
        order.sort_unstable_by(|&a, &b| costs[b].expected.total_cmp(&costs[a].expected).then(a.cmp(&b)));
        let least_rank = costs.iter().map(|cost| cost.rank).min().unwrap_or(0);

        let (depth, mut rank) = (self.fixed.len(), fixed_rank);
        for (place, &dropped) in order.iter().enumerate() {
            let (size, kept) = (self.fixed.len(), &order[place + 1..]);
            let is_worth = |board: &Board, value: f64| {
                let bound =
                    |grown: usize| self.scorer.bound(Deviance { value, rank: rank + (grown - size) * least_rank });
                board.has_room(size..=self.space.cap.min(size + kept.len()), bound)
            };
            // Later children are only larger, and none fits better than this node.
            if matches!(self.board.goal, Goal::Top(_)) && !is_worth(self.board, node.deviance().value) {
                break;
            }
            if is_worth(self.board, costs[dropped].at_least) {
                let child = node.without(dropped, kept)?;
                if is_worth(self.board, child.deviance().value) {
                    self.visit(&*child, &kept.iter().map(|&at| free[at]).collect::<Vec<_>>(), rank)?;
                } else {
                    self.spend(child.work())?;
                }
            }
            self.fixed.push(free[dropped]);
            rank += costs[dropped].rank;
        }
        self.fixed.truncate(depth);
        Ok(())
    }

    /// Offers the node's own subset.
    fn consider(&mut self, deviance: Deviance, free: &[usize]) -> Result<(), Error> {
        let (size, bound) = (self.fixed.len() + free.len(), self.scorer.bound(deviance));
        if !self.board.has_room(size..=size.min(self.space.cap), |_| bound) {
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
            self.board.offer(Subset { terms, score });
        }
        Ok(())
    }

    fn spend(&mut self, work: u64) -> Result<(), Error> {
        let percent = |spent: u64| (spent / (self.limit / 100 + 1)) as usize;
        let before = self.spent;
        self.spent = before.saturating_add(work);
        if before == 0 || percent(self.spent) > percent(before) {
            let done = if before == 0 { 0 } else { percent(self.spent).min(100) };
            self.scorer.data.report(Progress { stage: "searching (share of the work limit)", done, total: 100 });
        }
        if self.spent > self.limit { Err(Error::SearchTooLarge { terms: self.space.free.len() }) } else { Ok(()) }
    }
}

fn enumerate<L: Learner>(scorer: &Scorer<'_, L>, space: &Space, board: &mut Board, limit: u64) -> Result<(), Error> {
    let (free, room) = (space.free.len(), space.cap - space.forced.len());
    let columns_each = scorer.data.ncols().div_ceil(scorer.data.schema().terms().len().max(1));
    let (mut of_size, mut total, mut work) = (1.0, 0.0, 0.0);
    for size in 1..=room {
        of_size *= (free + 1 - size) as f64 / size as f64;
        total += of_size;
        work += of_size * scorer.work((space.forced.len() + size) * columns_each) as f64;
    }
    if work > limit as f64 {
        return Err(Error::SearchTooLarge { terms: free });
    }
    let sets = |size: usize| {
        std::iter::successors(Some((0..size).collect::<Vec<_>>()), move |set| next_combination(set, free))
    };
    let mut subsets =
        (1..=room).flat_map(sets).map(|set| space.with(&set.iter().map(|&at| space.free[at]).collect::<Vec<_>>()));
    for done in (0..).step_by(BATCH) {
        let batch: Vec<Vec<usize>> = subsets.by_ref().take(BATCH).collect();
        if batch.is_empty() {
            break;
        }
        scorer.data.report(Progress { stage: "searching", done, total: total.round() as usize });
        let scores: Vec<_> = batch.par_iter().map(|terms| unless_too_large(scorer.score(terms))).collect();
        for (terms, score) in batch.into_iter().zip(scores) {
            if let Some(score) = score? {
                board.offer(Subset { terms, score });
            }
        }
    }
    Ok(())
}

/// The next ascending set of as many positions below `count`, in dictionary order.
fn next_combination(set: &[usize], count: usize) -> Option<Vec<usize>> {
    let pivot = (0..set.len()).rfind(|&at| set[at] + set.len() - at < count)?;
    Some(set[..pivot].iter().copied().chain(set[pivot] + 1..).take(set.len()).collect())
}
