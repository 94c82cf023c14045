//! Having another process fit one fold, with no more than a description of the whole task.
//!
//! Both processes run the same code on the same data. Each time the first comes to a loop over the folds, it asks for each fold
//! elsewhere. The second takes the results of the earlier loops from a log, does its one fold, and stops.
//! Invariant: the results are those of one process, bit for bit.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::{Error, Splits};

/// One fold of one loop.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FoldTask {
    /// For each earlier loop, its folds' results, unless one failed.
    log: Vec<Option<Vec<Vec<u8>>>>,
    fold: usize,
}

/// Gives the result of each task, from [`FoldTask::work`], unless one fails.
type Dispatch = dyn Fn(&[FoldTask]) -> Option<Vec<Vec<u8>>> + Send + Sync;

/// What some [`Splits`] do in place of their own loops.
pub(crate) struct Replay {
    role: Role,
    state: Mutex<State>,
}

enum Role {
    Asks(Box<Dispatch>),
    Works(FoldTask),
}

#[derive(Default)]
struct State {
    /// For the process that asks, the log. The other only counts the loops.
    log: Vec<Option<Vec<Vec<u8>>>>,
    loops: usize,
    result: Option<Vec<u8>>,
}

impl FoldTask {
    /// Runs `task` as far as this fold of `splits`, and gives the fold's result unless it fails.
    pub fn work<T>(self, splits: &Splits, task: impl FnOnce(&Splits) -> T) -> Option<Vec<u8>> {
        let replay = Replay::new(Role::Works(self));
        task(&splits.replayed(Arc::clone(&replay)));
        replay
            .state
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .result
            .take()
    }
}

impl Splits {
    /// The same splits, whose folds are fitted wherever `send` takes them. They serve one task.
    pub fn sent(
        &self,
        send: impl Fn(&[FoldTask]) -> Option<Vec<Vec<u8>>> + Send + Sync + 'static,
    ) -> Self {
        self.replayed(Replay::new(Role::Asks(Box::new(send))))
    }
}

impl Replay {
    fn new(role: Role) -> Arc<Self> {
        Arc::new(Self {
            role,
            state: Mutex::default(),
        })
    }

    /// The results of the next loop, or `None` if it is to be run here. That is how a fold's failure gets its own error.
    pub fn next_loop(
        &self,
        folds: usize,
        work: impl FnOnce(usize) -> Result<Vec<u8>, Error>,
    ) -> Result<Option<Vec<Vec<u8>>>, Error> {
        let state = || self.state.lock().unwrap_or_else(PoisonError::into_inner);
        match &self.role {
            Role::Asks(send) => {
                let log = state().log.clone();
                let tasks: Vec<FoldTask> = (0..folds)
                    .map(|fold| FoldTask {
                        log: log.clone(),
                        fold,
                    })
                    .collect();
                let results = send(&tasks);
                state().log.push(results.clone());
                Ok(results)
            }
            Role::Works(task) => {
                let earlier = state().loops;
                state().loops += 1;
                if let Some(results) = task.log.get(earlier) {
                    return Ok(results.clone());
                }
                if earlier == task.log.len() {
                    let result = work(task.fold).ok();
                    state().result = result;
                }
                // Any error ends the task, and nobody reads it.
                Err(Error::Empty)
            }
        }
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Replay")
    }
}

/// Where folds are fitted is no part of what they are.
impl PartialEq for Replay {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Replay {}
