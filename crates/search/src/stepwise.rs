//! Greedy searches: take the best single move until none improves the score.
//!
//! Cost: one score for each candidate term at each step. Invariant: a step lowers the score, or drops
//! a term at no cost, so no subset is visited twice.

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::incumbents::{beats, tie};
use crate::scorer::{Cursor, unless_too_large};
use crate::space::MAX_BRANCHING_TERMS;
use crate::{Action, Scorer, SearchMethod, Space, Step, Subset};
use learn::{Error, Learner, Progress, random_stream};

pub(crate) fn from_an_end<L: Learner>(
    scorer: &Scorer<'_, L>,
    space: &Space,
    method: SearchMethod,
) -> Result<(Subset, Vec<Step>), Error> {
    let smallest = || scorer.cursor(space.forced.clone());
    let full = || scorer.cursor(space.with(&space.free));
    let mut cursor = match method {
        SearchMethod::Forward => smallest()?,
        SearchMethod::Backward => full()?,
        _ => full().or_else(|_| smallest())?,
    };
    let allowed = |action| {
        !matches!(
            (method, action),
            (SearchMethod::Forward, Action::Drop) | (SearchMethod::Backward, Action::Add)
        )
    };
    let mut steps = Vec::new();
    let total = space.free.len();
    while let Some((term, score)) = best_move(&cursor, space, allowed)? {
        scorer.data.report(Progress {
            stage: "searching",
            done: steps.len().min(total),
            total,
        });
        let action = if cursor.holds(term) {
            Action::Drop
        } else {
            Action::Add
        };
        steps.push(Step {
            action,
            term: scorer.data.schema().terms()[term].name.clone(),
            score,
        });
        cursor.step(term, score)?;
    }
    Ok((
        Subset {
            terms: cursor.terms,
            score: cursor.score,
        },
        steps,
    ))
}

pub(crate) fn from_random_starts<L: Learner>(
    scorer: &Scorer<'_, L>,
    space: &Space,
    starts: usize,
    seed: u64,
) -> Result<Subset, Error> {
    if starts == 0 {
        return Err(Error::parameter("starts", 0, "at least 1"));
    }
    let mut best = Subset {
        score: scorer.score(&space.forced)?,
        terms: space.forced.clone(),
    };
    for start in 0..starts {
        scorer.data.report(Progress {
            stage: "searching",
            done: start,
            total: starts,
        });
        let mut generator = random_stream(seed, start as u64);
        let size = generator.random_range(0..=space.cap - space.forced.len());
        let drawn: Vec<usize> = space.free.sample(&mut generator, size).copied().collect();
        if let Some(cursor) = unless_too_large(scorer.cursor(space.with(&drawn)))? {
            let end = descend(cursor, space)?;
            best = if beats(&end, &best) { end } else { best };
        }
    }
    Ok(best)
}

/// The best end point of two-way searches from the smallest model and, where moves are cheap, from other starts.
pub(crate) fn best_local_optimum<L: Learner>(
    scorer: &Scorer<'_, L>,
    space: &Space,
) -> Result<Subset, Error> {
    /// Few enough to cost far less than the exact search that was given up.
    const RANDOM_STARTS: usize = 50;
    let mut best = descend(scorer.cursor(space.forced.clone())?, space)?;
    let mut others = Vec::new();
    if scorer.is_formula() && space.free.len() <= MAX_BRANCHING_TERMS {
        others.push(from_an_end(scorer, space, SearchMethod::Both)?.0);
        if scorer.moves_by_updates() {
            others.push(from_random_starts(scorer, space, RANDOM_STARTS, 0)?);
        }
    }
    for other in others {
        if beats(&other, &best) {
            best = other;
        }
    }
    Ok(best)
}

fn descend<L: Learner>(mut cursor: Cursor<'_, L>, space: &Space) -> Result<Subset, Error> {
    while let Some((term, score)) = best_move(&cursor, space, |_| true)? {
        cursor.step(term, score)?;
    }
    Ok(Subset {
        terms: cursor.terms,
        score: cursor.score,
    })
}

/// The term to toggle next and the score that gives, or `None` at a local optimum. Above the cap a drop is compulsory.
fn best_move<L: Learner>(
    cursor: &Cursor<'_, L>,
    space: &Space,
    allowed: impl Fn(Action) -> bool,
) -> Result<Option<(usize, f64)>, Error> {
    let size = cursor.terms.len();
    // Ties go to the first listed: a drop before an addition, of the latest term or the earliest.
    let drops = space
        .free
        .iter()
        .rev()
        .filter(|&&term| cursor.holds(term) && allowed(Action::Drop));
    let additions = space
        .free
        .iter()
        .filter(|&&term| !cursor.holds(term) && allowed(Action::Add) && size < space.cap);
    let margin = tie(cursor.score);
    let helps = |&(term, score): &(usize, f64)| match cursor.holds(term) {
        true => score <= cursor.score + margin || size > space.cap,
        false => score < cursor.score - 2.0 * margin,
    };
    let moves = cursor.neighbours(&drops.chain(additions).copied().collect::<Vec<_>>())?;
    Ok(moves
        .into_iter()
        .filter(helps)
        .reduce(|best, next| if next.1 < best.1 - margin { next } else { best }))
}
