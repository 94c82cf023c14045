//! Pieces of a comparison or a backtest that another process can do, given the same specification and data.
//!
//! A task names its piece, and holds no rows. One that fails is done again here, which gives its own error.
//! Invariant: the results are those of one process, bit for bit.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use risk::Setting;
use risk::authoring::replay::FoldTask;
use risk::authoring::{Rule, wire};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Goal;

/// Processes that each have a job's specification and data.
pub trait Workers: Send + Sync {
    /// Has each task done, by [`Comparison::work`](crate::Comparison::work) or [`Backtest::work`](crate::Backtest::work), and gives what
    /// they return. It is called from several threads at once.
    fn run(&self, tasks: &[Task]) -> Vec<Option<Vec<u8>>>;
}

/// Some [`Workers`], as a setting of a comparison or a backtest.
#[derive(Clone)]
pub struct Cluster(pub Arc<dyn Workers>);

/// One piece of work.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task(pub(crate) Work);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Work {
    /// A model's trial on some of the folds, or one fold of that.
    Trial {
        entrant: Named,
        folds: Range<usize>,
        rule: Rule,
        fold: Option<FoldTask>,
    },
    /// Its fit to all the training rows.
    Fit {
        entrant: Named,
        setting: Option<Setting>,
    },
    /// A comparison of these models within one outer fold.
    OuterFold { models: Vec<String>, fold: FoldTask },
    /// Some of a backtest's refits of one model.
    Refits {
        goal: Goal,
        model: String,
        refits: Range<usize>,
        grid: Vec<Setting>,
    },
}

/// A model of a comparison.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Named {
    pub model: String,
    /// Whether it is in the contest on shuffled folds that serves [earlier rows](crate::Compared::earlier).
    pub is_for_earlier_rows: bool,
}

impl Cluster {
    /// Each one's result, unless one fails.
    pub(crate) fn messages(&self, works: impl IntoIterator<Item = Work>) -> Option<Vec<Vec<u8>>> {
        self.0
            .run(&works.into_iter().map(Task).collect::<Vec<_>>())
            .into_iter()
            .collect()
    }

    /// The same, decoded.
    pub(crate) fn results<T: DeserializeOwned>(
        &self,
        works: impl IntoIterator<Item = Work>,
    ) -> Option<Vec<T>> {
        self.messages(works)?
            .iter()
            .map(|message| wire::decode(message).ok())
            .collect()
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Cluster")
    }
}
