//! A search over least squares on rows that stay in their partitions. It runs on made-up rows with their moments.
//!
//! Cost: one pass, and those of the standard errors of the empty, the full and the chosen model.

use learn::parts::{Parts, Path, Side};
use learn::{Dataset, Error, Learner, Likelihood, Model, Selection, Setting, Splits, Splitter};

use crate::scorer::likelihood;
use crate::{Criterion, Scorer, Search, SelectedModel};

/// The splits of the made-up rows.
struct Fixed(Splits);

impl Splitter for Fixed {
    fn split(&self, _: &Dataset<'_>) -> Result<Splits, Error> {
        Ok(self.0.clone())
    }
}

impl<L: Learner> Search<L> {
    pub(crate) fn fit_side(
        &self,
        parts: &Parts,
        side: &Side,
    ) -> Result<SelectedModel<L::Model>, Error> {
        let selection = self.select_parts(&parts.select(&side.train))?;
        let model = self.fit_terms(parts, &selection.chosen.terms, side)?;
        Ok(SelectedModel::new(parts.schema(), selection, model))
    }

    fn fit_terms(&self, parts: &Parts, terms: &[usize], side: &Side) -> Result<L::Model, Error> {
        let subset = if terms.len() == parts.schema().terms().len() {
            parts.clone()
        } else {
            parts.select_terms(terms)
        };
        Path::only(self.learner.fit_parts(
            &subset,
            std::slice::from_ref(side),
            &[Setting::default()],
        )?)
    }

    fn select_parts(&self, parts: &Parts) -> Result<Selection, Error> {
        let empty = self.fit_terms(parts, &[], &parts.whole());
        // Only a normal likelihood estimates its variance, and only it is a function of the moments.
        let empty = match empty.and_then(|model| likelihood(&model, &self.criterion))? {
            empty if empty.estimates_variance => empty,
            _ => {
                return Err(Error::NeedsRows {
                    what: "a search over anything but least squares",
                });
            }
        };
        match &self.criterion {
            Criterion::LeaveOneOut => Err(Error::NeedsRows {
                what: "a search by leave-one-out",
            }),
            Criterion::CrossValidation(splitter) => {
                let folded = splitter.split_parts(parts)?;
                let (rows, blocks) = folded.parts.made_up_rows_by_block()?;
                let criterion = Criterion::cross_validation(Fixed(folded.splits.of_blocks(blocks)));
                self.select_by(Scorer::new(&self.learner, &rows, &criterion, None)?)
            }
            criterion => {
                let mut inflation = empty.inflation;
                if inflation != 1.0 || parts.outline().has_times_or_groups() {
                    let all: Vec<usize> = (0..parts.schema().terms().len()).collect();
                    let full = self.fit_terms(parts, &all, &parts.whole())?.likelihood()?;
                    inflation = full.map_or(inflation, |full| full.inflation);
                }
                let rows = parts.made_up_rows()?;
                self.select_by(Scorer::new(
                    &self.learner,
                    &rows,
                    criterion,
                    Some(Likelihood { inflation, ..empty }),
                )?)
            }
        }
    }
}
