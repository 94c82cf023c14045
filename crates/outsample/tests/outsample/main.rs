//! What holds for every learner, every saved model, and the protocol around them.

mod compare;
mod contract;
mod digests;
mod learners;
mod protocol;
mod saved;
mod streaming;
