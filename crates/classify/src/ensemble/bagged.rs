//! A bagged model, and what the rows left out of each bag say about it.
//!
//! Cost: the out-of-bag error takes a third of a forecast of the training rows, and the importances k times that.
//! Invariant: members are added in order.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, add_scaled};
use rayon::prelude::*;
use risk::{Dataset, Error, Forecast, Metric, Model, Schema, Statistic, Summary};
use serde::Serialize;

use super::bags::{Bag, fingerprint};
use super::members::{AddMember, Block, Totalling, check_members};
use crate::classes::used_rows;

/// Members whose out-of-bag predictions are held at once: enough to keep the threads busy.
const MAX_BATCH: usize = 32;

/// Fewer are held if members × rows × classes would pass this. A third of the rows are out of a bag, so it is about 50 MB.
const BATCH_CELLS: usize = 1 << 24;

/// Fits to bootstrap samples. It averages their numbers or their probabilities; members without probabilities vote.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BaggedModel<M> {
    pub(super) schema: Arc<Schema>,
    pub(super) members: Vec<M>,
    pub(super) seed: u64,
    /// Of the training rows, by which the bags can be drawn again.
    pub(super) fingerprint: u32,
    /// In a forest, the features drawn at each split.
    pub(super) candidates: Option<usize>,
}

core_linalg::checked_deserialize!(BaggedModel<M: Model> { schema, members, seed, fingerprint, candidates });
risk::model_kind!("bagged", BaggedModel<M>);

/// Each training row as predicted by the members that did not see it. Like shuffled folds, it flatters a model of ordered rows.
#[derive(Clone, Debug, PartialEq)]
pub struct OutOfBag {
    /// `None` for a row that was in every bag, or has no weight.
    pub predictions: Vec<Option<f64>>,
    /// The error rate or MSPE of the rows that have a prediction, if any has.
    pub loss: Option<f64>,
    /// The number of rows that were in every bag.
    pub unscored: usize,
}

impl<M: Model> BaggedModel<M> {
    /// The fits.
    pub fn members(&self) -> &[M] {
        &self.members
    }

    /// The same ensemble of converted members.
    pub fn map<N>(self, convert: impl FnMut(M) -> N) -> BaggedModel<N> {
        let Self {
            schema,
            members,
            seed,
            fingerprint,
            candidates,
        } = self;
        BaggedModel {
            schema,
            members: members.into_iter().map(convert).collect(),
            seed,
            fingerprint,
            candidates,
        }
    }

    /// The out-of-bag predictions and error, given the data that it was fitted to.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] if they are other data, or in another order.
    pub fn out_of_bag(&self, training: &Dataset<'_>) -> Result<OutOfBag, Error> {
        let (forecast, scored) = self.left_out_forecast(training, training)?;
        let mut predictions = vec![None; training.nrows()];
        scored
            .iter()
            .zip(&forecast.values)
            .for_each(|(&row, &value)| predictions[row] = Some(value));
        let rows = training.select_outcomes(&scored);
        let total = Metric::usual_for(&self.schema).total(&forecast, &rows)?;
        Ok(OutOfBag {
            predictions,
            loss: (!scored.is_empty()).then(|| total / rows.total_weight()),
            unscored: used_rows(training).len() - scored.len(),
        })
    }

    /// The forecast of each training row that some bag left out, by those bags' members from these `predictors`; and those rows.
    fn left_out_forecast(
        &self,
        training: &Dataset<'_>,
        predictors: &Dataset<'_>,
    ) -> Result<(Forecast, Vec<usize>), Error> {
        let classes = self.schema.classes().len();
        let mut totals = Matrix::zeros(training.nrows(), classes.max(1));
        let mut voters = vec![0.0; training.nrows()];
        let predict = |member: &M, rows: Vec<usize>| {
            Ok((
                member
                    .forecast_for(&predictors.select(&rows))?
                    .into_outputs(classes),
                rows,
            ))
        };
        self.for_each_bag(training, predict, |(outputs, rows)| {
            rows.iter().for_each(|&row| voters[row] += 1.0);
            for column in 0..outputs.ncols() {
                rows.iter()
                    .zip(outputs.column(column))
                    .for_each(|(&row, output)| totals[(row, column)] += output);
            }
        })?;
        let scored: Vec<usize> = (0..voters.len()).filter(|&row| voters[row] > 0.0).collect();
        let means = Matrix::from_fn(scored.len(), totals.ncols(), |at, column| {
            totals[(scored[at], column)] / voters[scored[at]]
        });
        Ok((Forecast::from_outputs(means, classes)?, scored))
    }

    /// Runs `work` on each member's left-out rows in parallel, and hands the results to `collect` in order.
    fn for_each_bag<T: Send>(
        &self,
        training: &Dataset<'_>,
        work: impl Fn(&M, Vec<usize>) -> Result<T, Error> + Sync,
        mut collect: impl FnMut(T),
    ) -> Result<(), Error> {
        if fingerprint(training)? != self.fingerprint {
            return Err(Error::parameter(
                "the training data",
                "different",
                "the rows that were bagged, in the same order",
            ));
        }
        Error::check_shape("columns", self.schema.width(), training.ncols())?;
        // Every member reads the rows, so streamed ones are brought into memory once.
        training.codes()?;
        let cells = training.nrows() * self.schema.classes().len();
        let batch_size = (BATCH_CELLS / cells.max(1))
            .min(MAX_BATCH)
            .max(rayon::current_num_threads());
        for (batch, members) in self.members.chunks(batch_size).enumerate() {
            let on_member = |(at, member): (usize, &M)| {
                let bag = Bag::draw(training, self.seed, batch * batch_size + at)?;
                work(member, bag.left_out(training))
            };
            let results: Vec<Result<T, Error>> =
                members.par_iter().enumerate().map(on_member).collect();
            results
                .into_iter()
                .try_for_each(|result| result.map(&mut collect))?;
        }
        Ok(())
    }

    fn totalling(&self) -> Totalling<'_, M, impl AddMember<M>> {
        let classes = self.schema.classes().len();
        let add = move |totals: &mut Matrix, _: usize, member: &M, rows: &Block<'_>| {
            add_scaled(
                totals.values_mut(),
                1.0,
                rows.forecast(member)?.into_outputs(classes).values(),
            );
            Ok(())
        };
        Totalling {
            schema: &self.schema,
            members: &self.members,
            add,
        }
    }

    fn average(&self, mut totals: Matrix) -> Result<Forecast, Error> {
        totals
            .values_mut()
            .iter_mut()
            .for_each(|total| *total /= self.members.len() as f64);
        Forecast::from_outputs(totals, self.schema.classes().len())
    }

    fn validate(&self) -> Result<(), String> {
        check_members(&self.schema, &self.members)
    }
}

impl<M: Model> Model for BaggedModel<M> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.average(self.totalling().of_matrix(x)?)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        self.average(self.totalling().of_data(data)?)
    }

    fn accepts_missing(&self) -> bool {
        self.members.iter().all(Model::accepts_missing)
    }

    fn summary(&self) -> Summary {
        let count = self.members.len();
        let title = match self.candidates {
            Some(_) => format!("Random forest of {count} trees"),
            None => format!("{}, bagged {count} times", self.members[0].summary().title),
        };
        let candidates = self
            .candidates
            .map(|count| Statistic::new("candidates", "candidates at each split", count as f64));
        Summary {
            title,
            statistics: candidates.into_iter().collect(),
            ..Summary::default()
        }
    }

    fn diagnostics(&self, training: &Dataset<'_>) -> Result<Vec<Statistic>, Error> {
        let OutOfBag { loss, unscored, .. } = self.out_of_bag(training)?;
        let label = if self.schema.classes().is_empty() {
            "out-of-bag MSPE"
        } else {
            "out-of-bag error rate"
        };
        let mut statistics = vec![Statistic::new("oob_error", label, loss)];
        if unscored > 0 {
            statistics.push(Statistic::new(
                "oob_unscored",
                "rows in every bag",
                unscored as f64,
            ));
        }
        Ok(statistics)
    }

    /// Each row is forecast by the members whose bags left it out.
    fn importances(&self, training: &Dataset<'_>) -> Result<Vec<(String, f64)>, Error> {
        let loss = |predictors: &Dataset<'_>| {
            let (forecast, scored) = self.left_out_forecast(training, predictors)?;
            if scored.is_empty() {
                return Err(Error::Lacks {
                    what: "row outside the bags",
                    remedy: "grow more trees, or give counted rows one by one",
                });
            }
            let rows = training.select_outcomes(&scored);
            Ok(Metric::proper_for(&self.schema).total(&forecast, &rows)? / rows.total_weight())
        };
        let rises = risk::authoring::rises_when_shuffled(training, self.seed, loss)?;
        Ok(self
            .schema
            .terms()
            .iter()
            .map(|term| term.name.clone())
            .zip(rises)
            .collect())
    }
}
