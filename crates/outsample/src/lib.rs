#![doc = include_str!("../README.md")]

mod assessment;
mod backfill;
mod backtest;
mod blend;
mod candidate;
pub mod catalogue;
mod caveats;
mod compare;
mod explanation;
mod meter;
mod on_parts;
mod plan;
mod preprocessing;
mod protocol;
mod saved;
mod tasks;

pub use assessment::{Assessment, Scored, Seconds, Validation};
pub use backfill::{Backfill, BackfillModel};
pub use backtest::{
    Backtest, Backtested, BacktestedParts, Entrant, Goal, Hindsight, OverTime, Performance, Record,
    Refit, SkillTest,
};
pub use blend::{Blend, BlendModel};
pub use candidate::{Candidate, Omission};
pub use caveats::Caveat;
pub use compare::{
    BASELINE, BLEND, Compared, Comparison, Conclusion, Evidence, RankVerdict, Ranked, Verdict,
};
pub use explanation::Explanation;
pub use on_parts::{Finished, PartsPlan};
pub use plan::{Folding, Plan, Reason, Reserved};
pub use preprocessing::Preprocessing;
pub use protocol::Protocol;
pub use risk::{AnyLearner, AnyModel, Error};
pub use saved::{FORMAT_VERSION, SavedModelError, from_json, load, to_json};
pub use tasks::{Cluster, Task, Workers};
pub use {classify, glm, linear, risk, sim};

/// What most programs need.
pub mod prelude {
    pub use classify::prelude::*;
    pub use glm::{Logistic, Poisson, Probit};
    pub use linear::prelude::*;

    pub use crate::{Backtest, Candidate, Comparison, Folding, Protocol, Reserved};
}
