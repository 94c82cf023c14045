//! What holds for every learner, every saved model, and the protocol around them.

mod compare;
mod contract;
mod learners;
mod protocol;
mod saved;
