//! Which rows train, which are reserved, and how the training rows are folded.

use std::time::{Duration, Instant};

use risk::{Dataset, Error, SafeDefault, Scheme, SchemeChoice, Splits, Splitter};

/// Where the folds come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Folding {
    /// A scheme picked by looking at the data.
    Safe(SafeDefault),
    /// This scheme.
    Named(Scheme),
}

impl Default for Folding {
    fn default() -> Self {
        Self::Safe(SafeDefault::default())
    }
}

/// For a learner that makes folds of its own, such as a search by cross-validation.
impl Splitter for Folding {
    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        match self {
            Self::Safe(default) => default.split(data),
            Self::Named(scheme) => scheme.lenient().split(data),
        }
    }

    fn split_coarsely(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        match self {
            Self::Safe(default) => default.split(data),
            Self::Named(scheme) => scheme.split_coarsely(data),
        }
    }

    fn final_rows(&self, data: &Dataset<'_>) -> Option<Vec<usize>> {
        match self {
            Self::Safe(default) => default.final_rows(data),
            Self::Named(scheme) => scheme.final_rows(data),
        }
    }
}

/// The rows that take no part in fitting or tuning.
#[derive(Clone, Copy, Debug)]
pub enum Reserved<'a> {
    /// There are none.
    Nothing,
    /// This share of the data: the latest rows if they are ordered, and otherwise a random draw.
    Fraction(f64),
    /// Separate data with the same columns.
    Rows(&'a Dataset<'a>),
}

/// Data divided once, so that any number of learners meet the same folds and reserved rows.
#[derive(Clone, Debug)]
pub struct Plan<'a> {
    /// The rows to fit and tune on.
    pub training: Dataset<'a>,
    /// The reserved rows.
    pub test: Option<Dataset<'a>>,
    /// The scheme and its reason, if any rows are to be split.
    pub folds: Option<(Scheme, String)>,
    /// How the rows were reserved, if they were taken from the data.
    pub(crate) draw: Option<Draw>,
    /// The time spent dividing, which counts as part of a fit.
    pub(crate) took: Duration,
}

#[derive(Clone, Debug)]
pub(crate) struct Draw {
    pub is_latest: bool,
    train_rows: Vec<usize>,
    test_rows: Vec<usize>,
}

impl<'a> Plan<'a> {
    /// Reserves rows, and settles the scheme unless nothing is to be split.
    pub(crate) fn new(
        data: &Dataset<'a>,
        reserved: Reserved<'a>,
        folding: Option<Folding>,
        seed: u64,
    ) -> Result<Self, Error> {
        let started = Instant::now();
        let plan = Self::divide(data, reserved, folding, seed)?;
        Ok(Self { took: started.elapsed(), ..plan })
    }

    fn divide(data: &Dataset<'a>, reserved: Reserved<'a>, folding: Option<Folding>, seed: u64) -> Result<Self, Error> {
        let choice = folding.map(|folding| match folding {
            Folding::Safe(default) => default.choose(data),
            Folding::Named(scheme) => Ok(SchemeChoice::new(scheme, "it was asked for")),
        });
        let Some(choice) = choice.transpose()? else { return Ok(Self::unsplit(data.clone(), reserved, None)) };
        let (data, folds) = (choice.link(data)?, Some((choice.scheme, choice.reason.clone())));
        let Reserved::Fraction(fraction) = reserved else { return Ok(Self::unsplit(data, reserved, folds)) };
        // Given folds do not say whether the rows are ordered, and shuffling the folds does not undate the reserved rows.
        let is_shuffled_in_time = data.times().is_some() && choice.scheme.gap().is_none();
        let order = if choice.scheme == Scheme::GivenFolds || is_shuffled_in_time {
            SafeDefault::default().choose(&data)?
        } else {
            choice
        };
        let hold_out = order.scheme.hold_out(fraction, seed);
        let (train_rows, test_rows) = hold_out.rows(&order.link(&data)?)?;
        let (mut training, test) = (data.select(&train_rows).reporting_like(&data), data.select(&test_rows));
        if let Some(weights) = training.weights().filter(|_| data.weights_are_relative()).map(<[f64]>::to_vec) {
            // Not even the reserved rows' weights may reach the model.
            training = training.with_weights(&weights)?;
        }
        Ok(Self {
            training,
            test: Some(test),
            folds,
            draw: Some(Draw { is_latest: hold_out.is_latest(), train_rows, test_rows }),
            took: Duration::ZERO,
        })
    }

    pub(crate) fn unsplit(training: Dataset<'a>, reserved: Reserved<'a>, folds: Option<(Scheme, String)>) -> Self {
        let test = if let Reserved::Rows(test) = reserved { Some(test.clone()) } else { None };
        Self { training, test, folds, draw: None, took: Duration::ZERO }
    }

    /// The scheme, if any rows are to be split.
    pub fn scheme(&self) -> Option<Scheme> {
        self.folds.as_ref().map(|(scheme, _)| *scheme)
    }

    /// Whether the reserved rows are the data's latest.
    pub fn reserves_latest(&self) -> bool {
        self.draw.as_ref().is_some_and(|draw| draw.is_latest)
    }

    /// An error with its row numbered as in the data that were divided.
    pub(crate) fn renumber(&self, error: Error) -> Error {
        match (&self.draw, error) {
            (None, error) => error,
            (Some(draw), Error::InTest { cause }) => cause.among(&draw.test_rows),
            (Some(draw), error) => error.among(&draw.train_rows),
        }
    }
}
