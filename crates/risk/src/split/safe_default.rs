//! The scheme to use when none is named: one that does not leak, given the rows' [`Structure`].

use super::{DEFAULT_FOLDS, Folds, KFold, PurgedKFold, Scheme, WalkForward};
use crate::parts::{Folded, Parts};
use crate::{Dataset, Error, Finding, RowOrder, Splits, Splitter, Structure};

/// Picks a splitter that suits the rows' [`Structure`].
///
/// Dated rows get walk-forward folds, and an undated series gets contiguous, purged folds. Both leave the structure's
/// gap. All other rows get shuffled folds, in which copies of one row stay together.
///
/// ```
/// use risk::prelude::*;
///
/// let data = Dataset::new(Matrix::zeros(4, 0), &[0.3, -0.1, 0.2, 0.0])?.with_times(&[1, 2, 3, 4])?;
/// assert_eq!(SafeDefault::default().choose(&data)?.scheme.name(), "walk-forward");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SafeDefault {
    folds: Option<usize>,
    shuffled_folds: Option<usize>,
    gap: Option<usize>,
    window: Option<usize>,
    seed: u64,
}

/// A scheme, and the structure that it was chosen for.
#[derive(Clone, Debug, PartialEq)]
pub struct SchemeChoice {
    /// The splitter.
    pub scheme: Scheme,
    /// What ties the rows together.
    pub structure: Structure,
}

impl SchemeChoice {
    /// The data that this was chosen for, with any dates or groups that were found. The scheme needs them.
    ///
    /// # Errors
    /// [`Error::Shape`] if they are other data.
    pub fn link<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        self.structure.attach(data)
    }
}

impl SafeDefault {
    /// Uses this many folds; otherwise 10, or as many as the data allow.
    pub fn folds(self, folds: usize) -> Self {
        Self {
            folds: Some(folds),
            ..self
        }
    }

    /// Uses up to this many folds in place of 10 if the rows are shuffled, unless a number of [`folds`](Self::folds) is given.
    pub fn shuffled_folds(self, folds: usize) -> Self {
        Self {
            shuffled_folds: Some(folds),
            ..self
        }
    }

    /// Uses this gap and does not estimate one. It also declares the rows to be ordered.
    pub fn gap(self, gap: usize) -> Self {
        Self {
            gap: Some(gap),
            ..self
        }
    }

    /// Walks forward, training on at most this many of the latest times. It also declares the rows to be ordered.
    pub fn window(self, window: usize) -> Self {
        Self {
            window: Some(window),
            ..self
        }
    }

    /// Shuffles with this seed, if the rows are shuffled.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Whether a gap or a window has declared the rows to be ordered.
    pub fn declares_order(&self) -> bool {
        self.gap.or(self.window).is_some()
    }

    /// The gap, if it was given and is not the structure's.
    pub fn given_gap(&self) -> Option<usize> {
        self.gap
    }

    /// The scheme for these data, whose structure is found first unless it has been settled.
    ///
    /// # Errors
    /// [`Error::Lacks`] if they have no response; those of [`SafeDefault::scheme_for`].
    pub fn choose(&self, data: &Dataset<'_>) -> Result<SchemeChoice, Error> {
        let structure = Structure::settle(data, self.declares_order(), None)?;
        Ok(SchemeChoice {
            scheme: self.scheme_for(&structure)?,
            structure,
        })
    }

    /// The scheme for rows of this structure.
    ///
    /// # Errors
    /// [`Error::UndatedPanel`] if they are a panel whose dates cannot be recovered.
    pub fn scheme_for(&self, structure: &Structure) -> Result<Scheme, Error> {
        if let Finding::UnalignedPanel { column } = structure.finding() {
            return Err(Error::UndatedPanel {
                column: column.clone(),
            });
        }
        let folds = self
            .folds
            .map_or(Folds::AtMost(DEFAULT_FOLDS), Folds::Exactly);
        let order = structure.order();
        // Label spans purge just the rows that they must.
        let estimated = order
            .gap()
            .filter(|_| *structure.finding() != Finding::LabelSpans);
        let gap = self.gap.or(estimated).unwrap_or(0);
        Ok(match order {
            RowOrder::Unordered if !self.declares_order() => Scheme::KFold(KFold {
                folds: self
                    .shuffled_folds
                    .filter(|_| self.folds.is_none())
                    .map_or(folds, Folds::AtMost),
                seed: Some(self.seed),
            }),
            RowOrder::Unordered | RowOrder::Series { .. } if self.window.is_none() => {
                Scheme::Purged(PurgedKFold {
                    folds,
                    gap,
                    embargo: 0,
                })
            }
            _ => Scheme::WalkForward(WalkForward::skipping_short(folds, gap, self.window)),
        })
    }
}

impl Splitter for SafeDefault {
    fn split_parts(&self, parts: &Parts) -> Result<Folded, Error> {
        let structure = Structure::of_parts(parts, self.declares_order(), None)?;
        self.scheme_for(&structure)?
            .split_parts(&structure.attach_to_parts(parts)?)
    }

    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        let choice = self.choose(data)?;
        choice.scheme.split(&choice.link(data)?)
    }

    fn split_coarsely(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        let choice = self.choose(data)?;
        choice.scheme.split_coarsely(&choice.link(data)?)
    }

    fn final_rows(&self, data: &Dataset<'_>) -> Option<Vec<usize>> {
        WalkForward::new(1).window(self.window?).final_rows(data)
    }
}
