//! Which rows train, which are reserved, and how the training rows are folded.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use risk::parts::{Folded, Parts};
use risk::{
    Dataset, Error, Finding, RowOrder, SafeDefault, Scheme, Splits, Splitter, Structure,
    WalkForward,
};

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

impl Folding {
    /// Whether it declares the rows to be in order.
    pub(crate) fn declares_order(self) -> bool {
        match self {
            Self::Safe(default) => default.declares_order(),
            Self::Named(scheme) => scheme.gap().is_some(),
        }
    }

    fn given_gap(self) -> Option<usize> {
        match self {
            Self::Safe(default) => default.given_gap(),
            Self::Named(scheme) => scheme.gap(),
        }
    }

    /// A gap declares how far the labels reach, and the standard errors honour it too. This is that horizon, if it is longer than the data's.
    pub(crate) fn longer_horizon(self, data: &Dataset<'_>) -> Option<usize> {
        self.given_gap()
            .filter(|&gap| gap > data.horizon().unwrap_or(0))
    }

    /// The scheme for rows like `data` that have this structure, and its reason.
    pub(crate) fn scheme_for(
        self,
        structure: &Structure,
        data: &Dataset<'_>,
    ) -> Result<(Scheme, Reason), Error> {
        let scheme = match self {
            Self::Named(scheme) => return Ok((scheme, Reason::Named)),
            Self::Safe(default) => default.scheme_for(structure)?,
        };
        let estimates_gap =
            scheme.gap().is_some() && self.given_gap().is_none() && data.label_ends().is_none();
        Ok((
            scheme,
            Reason::Found {
                finding: structure.finding().clone(),
                estimates_gap,
            },
        ))
    }
}

/// The scheme, if reserved rows are drawn in its way. Given folds do not say whether the rows are ordered, and shuffling the folds does not
/// undate the reserved rows.
pub(crate) fn reserving_scheme(scheme: Option<Scheme>, data: &Dataset<'_>) -> Option<Scheme> {
    scheme.filter(|scheme| {
        scheme.gap().is_some() || (*scheme != Scheme::GivenFolds && data.times().is_none())
    })
}

/// For a learner that makes folds of its own, such as a search by cross-validation.
impl Splitter for Folding {
    fn split_parts(&self, parts: &Parts) -> Result<Folded, Error> {
        match self {
            Self::Safe(default) => default.split_parts(parts),
            Self::Named(scheme) => scheme.lenient().split_parts(parts),
        }
    }

    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        match self {
            Self::Safe(default) => default.split(data),
            Self::Named(scheme) => scheme.lenient().split(data),
        }
    }

    fn split_coarsely(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        match self {
            Self::Safe(default) => default.split_coarsely(data),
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

/// Why the rows are split as they are. It displays as a clause.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reason {
    /// The scheme was named.
    Named,
    /// It suits the rows' structure.
    Found {
        /// What showed that structure.
        finding: Finding,
        /// Whether the gap comes from the target's autocorrelation.
        estimates_gap: bool,
    },
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named => f.write_str("that scheme was asked for"),
            Self::Found {
                finding,
                estimates_gap: false,
            } => finding.fmt(f),
            Self::Found { finding, .. } => write!(
                f,
                "{finding}; the gap is twice the lag at which the target stops resembling itself"
            ),
        }
    }
}

impl serde::Serialize for Reason {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

/// Data divided once, so that any number of learners meet the same folds and reserved rows.
#[derive(Clone, Debug)]
pub struct Plan<'a> {
    /// The rows to fit and tune on. They carry the structure.
    pub training: Dataset<'a>,
    /// The reserved rows.
    pub test: Option<Dataset<'a>>,
    /// The data that were divided, which a final model is fitted to.
    pub(crate) whole: Dataset<'a>,
    /// What ties the rows together.
    pub structure: Structure,
    /// The scheme and its reason, if any rows are to be split.
    pub folds: Option<(Scheme, Reason)>,
    /// Whether its rows are only samples of [rows in partitions](crate::PartsPlan). Nothing may be fitted to them.
    pub is_of_samples: bool,
    /// The scheme's splits of the training rows, once something has needed them.
    splits: Arc<OnceLock<Splits>>,
    /// How the rows were reserved, if they were taken from the data.
    draw: Option<Arc<Draw>>,
    /// Whether that was a comparison's default, and not the caller's wish.
    pub(crate) reserves_unasked: bool,
    /// The time spent settling the structure and dividing the rows.
    pub(crate) took: Duration,
}

#[derive(Debug)]
struct Draw {
    is_latest: bool,
    train_rows: Vec<usize>,
    test_rows: Vec<usize>,
}

/// The folds of a plan, as a splitter of its training rows.
pub(crate) struct PlannedFolds {
    pub scheme: Scheme,
    pub splits: Splits,
}

impl Splitter for PlannedFolds {
    fn split(&self, _: &Dataset<'_>) -> Result<Splits, Error> {
        Ok(self.splits.clone())
    }

    fn final_rows(&self, data: &Dataset<'_>) -> Option<Vec<usize>> {
        self.scheme.final_rows(data)
    }
}

impl<'a> Plan<'a> {
    /// Settles the structure, then the scheme unless nothing is to be split, and then the reserved rows.
    pub(crate) fn new(
        data: &Dataset<'a>,
        reserved: Reserved<'a>,
        folding: Option<Folding>,
        seed: u64,
    ) -> Result<Self, Error> {
        let started = Instant::now();
        let share = if let Reserved::Fraction(share) = reserved {
            Some(share)
        } else {
            None
        };
        let data = &match folding.and_then(|folding| folding.longer_horizon(data)) {
            Some(gap) => data.clone().with_horizon(gap),
            None => data.clone(),
        };
        let structure =
            Structure::settle(data, folding.is_some_and(Folding::declares_order), share)?;
        let folds = folding
            .map(|folding| folding.scheme_for(&structure, data))
            .transpose()?;
        let training = match folding {
            // A named scheme is used just as it is named, so nothing may change which rows it keeps together.
            Some(Folding::Named(_)) => structure.attach_order(data)?,
            // Copies are kept together for the folds' sake, and are no reason to cluster a standard error.
            None if structure.order() == RowOrder::Unordered => structure.attach_order(data)?,
            _ => structure.attach(data)?,
        };
        let test = if let Reserved::Rows(test) = reserved {
            Some(test.clone())
        } else {
            None
        };
        let mut plan = Self {
            whole: training.clone(),
            training,
            test,
            structure,
            folds,
            is_of_samples: false,
            splits: Arc::default(),
            draw: None,
            reserves_unasked: false,
            took: Duration::ZERO,
        };
        if let Some(share) = share {
            plan.reserve(data, share, seed)?;
        }
        Ok(Self {
            took: started.elapsed(),
            ..plan
        })
    }

    /// Moves a share of the rows from the training rows to the test rows.
    fn reserve(&mut self, data: &Dataset<'a>, share: f64, seed: u64) -> Result<(), Error> {
        let (hold_out, rows) = match reserving_scheme(self.scheme(), data) {
            Some(scheme) => (scheme.hold_out(share, seed), self.training.clone()),
            None => (
                SafeDefault::default()
                    .scheme_for(&self.structure)?
                    .hold_out(share, seed),
                self.structure.attach(data)?,
            ),
        };
        let (train_rows, test_rows) = hold_out.rows(&rows)?;
        self.test = Some(self.training.select(&test_rows));
        // Not even the reserved rows' weights may reach the model.
        self.training = self
            .training
            .select(&train_rows)
            .reporting_like(data)
            .with_weights_rescaled()?;
        self.draw = Some(Arc::new(Draw {
            is_latest: hold_out.is_latest(),
            train_rows,
            test_rows,
        }));
        Ok(())
    }

    /// What stands for a plan of rows in partitions. `reserves_latest` is given if the test rows were drawn from them.
    pub(crate) fn of_samples(
        training: Dataset<'a>,
        splits: Option<Splits>,
        structure: Structure,
        folds: Option<(Scheme, Reason)>,
        reserves_latest: Option<bool>,
    ) -> Self {
        let draw = |is_latest| {
            Arc::new(Draw {
                is_latest,
                train_rows: Vec::new(),
                test_rows: Vec::new(),
            })
        };
        Self {
            whole: training.clone(),
            training,
            test: None,
            structure,
            folds,
            is_of_samples: true,
            splits: Arc::new(splits.map(OnceLock::from).unwrap_or_default()),
            draw: reserves_latest.map(draw),
            reserves_unasked: false,
            took: Duration::ZERO,
        }
    }

    /// The plan of one outer fold, whose rows keep this plan's structure.
    pub(crate) fn of_fold<'b>(&self, training: Dataset<'b>, test: Dataset<'b>) -> Plan<'b>
    where
        'a: 'b,
    {
        Plan {
            whole: self.whole.clone(),
            training,
            test: Some(test),
            structure: self.structure.clone(),
            folds: self
                .folds
                .clone()
                .map(|(scheme, reason)| (scheme.lenient(), reason)),
            is_of_samples: false,
            splits: Arc::default(),
            draw: None,
            reserves_unasked: false,
            took: Duration::ZERO,
        }
    }

    /// The same plan with long work reported to `callback`.
    pub(crate) fn with_progress(&self, callback: &'a (dyn Fn(risk::Progress) + Sync)) -> Self {
        Self {
            training: self.training.clone().with_progress(callback),
            ..self.clone()
        }
    }

    /// The scheme, if any rows are to be split.
    pub fn scheme(&self) -> Option<Scheme> {
        self.folds.as_ref().map(|(scheme, _)| *scheme)
    }

    /// The lags of a Newey–West error on these rows. Folds without a gap do not make them independent.
    pub(crate) fn lags(&self) -> usize {
        let gap = self
            .scheme()
            .and_then(|scheme| scheme.gap())
            .filter(|&gap| gap > 0);
        gap.max(self.training.horizon())
            .or(self.structure.order().gap())
            .unwrap_or(0)
    }

    /// The rows of `data` that a model is fitted to: all of them, or the scheme's latest window.
    pub fn window_of<'b>(&self, data: &Dataset<'b>) -> Dataset<'b> {
        match self.scheme().and_then(|scheme| scheme.final_rows(data)) {
            Some(rows) => data.select(&rows),
            None => data.clone(),
        }
    }

    /// The scheme's splits of the training rows, which are made once.
    ///
    /// # Errors
    /// The scheme's; [`Error::Lacks`] if there is none.
    pub fn splits(&self) -> Result<&Splits, Error> {
        if let Some(splits) = self.splits.get() {
            return Ok(splits);
        }
        let splits = self.required_scheme()?.split(&self.training)?;
        Ok(self.splits.get_or_init(|| splits))
    }

    /// The outer folds of a nested cross-validation.
    pub(crate) fn outer_splits(&self) -> Result<Splits, Error> {
        match self.outer_scheme() {
            Some(folds) => folds.split(&self.training),
            None => self.splits().cloned(),
        }
    }

    /// Their scheme, if it is not the plan's own. A default walk-forward fold must have room for the inner folds' gap.
    pub(crate) fn outer_scheme(&self) -> Option<WalkForward> {
        let Some((scheme @ Scheme::WalkForward(folds), Reason::Found { .. })) = &self.folds else {
            return None;
        };
        Some(folds.min_history(scheme.gap()?.saturating_add(1).saturating_mul(2)))
    }

    pub(crate) fn required_scheme(&self) -> Result<Scheme, Error> {
        self.scheme().ok_or(Error::Lacks {
            what: "folds",
            remedy: "make the plan for a learner that needs them",
        })
    }

    pub(crate) fn planned_folds(&self) -> Result<PlannedFolds, Error> {
        Ok(PlannedFolds {
            scheme: self.required_scheme()?,
            splits: self.splits()?.clone(),
        })
    }

    /// Whether a row could be left out alone without its neighbours giving it away.
    pub fn rows_are_independent(&self) -> bool {
        self.structure.order().gap().is_none()
            && !self.training.has_times_or_groups()
            && self.scheme().is_none_or(|scheme| scheme.gap().is_none())
    }

    /// Whether the reserved rows were taken from the data.
    pub fn draws_reserved_rows(&self) -> bool {
        self.draw.is_some()
    }

    /// Whether the reserved rows are the data's latest.
    pub fn reserves_latest(&self) -> bool {
        self.draw.as_ref().is_some_and(|draw| draw.is_latest)
    }

    /// The outcomes of the test rows of these splits of the training rows, split by split.
    pub(crate) fn held_out_outcomes(&self, splits: &Splits) -> Dataset<'static> {
        self.training.select_outcomes(
            &splits
                .iter()
                .flat_map(|split| split.test_rows())
                .collect::<Vec<_>>(),
        )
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
