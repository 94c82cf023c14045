//! Options that take one value, or a list to tune over.

use outsample::AnyLearner;
use outsample::risk::{Simpler, Sweep};

/// An option, and how it sets a learner. With no values it leaves the learner's default.
pub struct Knob<L> {
    name: &'static str,
    values: Vec<f64>,
    simpler: Simpler,
    set: Box<dyn Fn(L, f64) -> L>,
}

impl<L: 'static> Knob<L> {
    pub fn number(name: &'static str, values: &[f64], simpler: Simpler, set: fn(L, f64) -> L) -> Self {
        Self { name, values: values.to_vec(), simpler, set: Box::new(set) }
    }

    pub fn count(name: &'static str, values: &[usize], simpler: Simpler, set: fn(L, usize) -> L) -> Self {
        let values = values.iter().map(|&count| count as f64).collect();
        Self { name, values, simpler, set: Box::new(move |learner, count| set(learner, count as usize)) }
    }
}

/// `finish` of `base` at every combination of the knobs' values.
pub fn turn<L: Clone>(base: L, knobs: &[Knob<L>], finish: &dyn Fn(L) -> AnyLearner) -> AnyLearner {
    match knobs.split_first() {
        None => finish(base),
        Some((knob, rest)) if knob.values.is_empty() => turn(base, rest, finish),
        Some((knob, rest)) => {
            sweep(knob.name, &knob.values, knob.simpler, |value| turn((knob.set)(base.clone(), value), rest, finish))
        }
    }
}

/// The learner at the only value of an option, or a sweep over its several values.
pub fn sweep(name: &'static str, values: &[f64], simpler: Simpler, make: impl Fn(f64) -> AnyLearner) -> AnyLearner {
    match values {
        &[only] => make(only),
        _ => AnyLearner::new(Sweep::new(name, values, simpler, make)),
    }
}

pub fn finite(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite()).ok_or("give a finite number")
}

pub fn non_negative(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|value| *value >= 0.0).ok_or("give a finite number that is not negative")
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|value| *value > 0.0).ok_or("give a finite number above 0")
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("give a number from 0 to 1")
}

pub fn count(text: &str) -> Result<usize, &'static str> {
    text.trim().parse().ok().filter(|count| *count > 0).ok_or("give a whole number of at least 1")
}
