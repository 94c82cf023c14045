//! What every experiment shares. An experiment gets a [`Lab`], which holds its randomness and its files, and returns
//! [`Findings`]: [`Check`]s, prose and plots. It prints nothing and sets no Monte Carlo tolerance of its own.

mod check;
mod findings;
mod lab;
mod monte_carlo;
mod outcome;

pub use check::Check;
pub use findings::Findings;
pub use lab::{Lab, Settings};
pub use monte_carlo::{Draws, Mean};
pub use outcome::{Outcome, summary};

pub struct Experiment {
    /// What the command line calls it.
    pub name: &'static str,
    pub title: &'static str,
    pub run: fn(&Lab) -> anyhow::Result<Findings>,
}
