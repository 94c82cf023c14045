//! What holds for every learner, every saved model, and the protocol around them.

mod backtests;
mod by_date;
mod catalogue;
mod choosing;
mod compare;
mod contract;
mod damage;
mod dependence;
mod digests;
mod final_models;
mod fixtures;
mod hostile;
mod learners;
mod panels;
mod partitions;
mod protocol;
mod requested_errors;
mod saved;
mod streaming;
mod wrappers;
