//! Which rows in partitions train, which are reserved, and how the training rows are folded.

use std::time::Instant;

use risk::parts::{Folded, Parts};
use risk::{Dataset, Error, RowOrder, SafeDefault, Splitter, Structure};

use crate::plan::reserving_scheme;
use crate::{Folding, Plan};

/// A [`Plan`] of rows that stay in their partitions.
#[derive(Clone, Debug)]
pub struct PartsPlan {
    /// The same plan with a sample of each set of rows, for plots and for its structure and scheme.
    pub of_samples: Plan<'static>,
    /// The rows to fit and tune on, in the blocks of any folds.
    pub(crate) training: Parts,
    pub(crate) test: Option<Parts>,
    pub(crate) whole: Parts,
    folded: Option<Folded>,
}

impl PartsPlan {
    /// As `Plan::new`. The folds are made only if it `needs_folds`.
    pub(crate) fn new(
        parts: &Parts,
        share: Option<f64>,
        folding: Option<Folding>,
        needs_folds: bool,
        seed: u64,
    ) -> Result<Self, Error> {
        let started = Instant::now();
        let outline = parts.outline();
        let is_declared_ordered = folding.is_some_and(Folding::declares_order);
        if is_declared_ordered && outline.times().is_none() && Structure::rows_to_a_time(parts)? > 1
        {
            return Err(Error::Lacks {
                what: "dates",
                remedy: "a gap or a window in over a million rows of a cluster needs a column of ⟨time⟩",
            });
        }
        let mut parts = parts.clone();
        if let Some(gap) = folding.and_then(|folding| folding.longer_horizon(outline)) {
            parts = parts.with_horizon(gap);
        } else if folding.is_none() && outline.times().is_some() {
            // With nothing to split, no gap need be estimated.
            parts = parts.with_order(RowOrder::Dated { gap: 0 });
        }
        let structure = Structure::of_parts(&parts, is_declared_ordered, share)?;
        let folds = folding
            .map(|folding| folding.scheme_for(&structure, outline))
            .transpose()?;
        let scheme = folds.as_ref().map(|(scheme, _)| *scheme);
        let whole = structure.attach_to_parts(&parts)?;

        let mut training = whole.clone();
        let mut test = None;
        let mut reserves_latest = None;
        if let Some(share) = share {
            let usual = || SafeDefault::default().scheme_for(&structure);
            let hold_out = reserving_scheme(scheme, outline)
                .map_or_else(usual, Ok)?
                .hold_out(share, seed);
            let (kept, reserved) = hold_out.split_parts(&whole)?.halves();
            // Not even the reserved rows' weights may reach the model.
            training = if outline.weights_are_relative() {
                kept.with_relative_weights()?
            } else {
                kept
            };
            test = Some(reserved);
            reserves_latest = Some(hold_out.is_latest());
        }
        let folded = scheme
            .filter(|_| needs_folds)
            .map(|scheme| scheme.split_parts(&training))
            .transpose()?;
        let training = folded
            .as_ref()
            .map_or(training, |folded| folded.parts.clone());

        let blocks = training.sample()?.rows.blocks;
        let splits = folded
            .as_ref()
            .map(|folded| folded.splits.of_blocks(blocks));
        let mut of_samples = Plan::of_samples(
            sample_of(&training)?,
            splits,
            structure,
            folds,
            reserves_latest,
        );
        of_samples.took = started.elapsed();
        let plan = Self {
            of_samples,
            training,
            test: None,
            whole,
            folded,
        };
        test.into_iter().try_fold(plan, Self::with_test)
    }

    /// The same plan with these reserved rows.
    ///
    /// # Errors
    /// The engine's.
    pub fn with_test(mut self, test: Parts) -> Result<Self, Error> {
        self.of_samples.test = Some(sample_of(&test)?);
        Ok(Self {
            test: Some(test),
            ..self
        })
    }

    pub(crate) fn folded(&self) -> Result<&Folded, Error> {
        self.of_samples.required_scheme()?;
        self.folded.as_ref().ok_or(Error::Empty)
    }

    /// The rows of `parts` that a model is fitted to: all of them, or the scheme's latest window.
    pub(crate) fn window_of(&self, parts: &Parts) -> Result<Parts, Error> {
        self.of_samples
            .scheme()
            .map_or_else(|| Ok(parts.clone()), |scheme| scheme.final_parts(parts))
    }
}

fn sample_of(parts: &Parts) -> Result<Dataset<'static>, Error> {
    Ok(parts.annotate(parts.sample()?.rows.to_dataset()?))
}
