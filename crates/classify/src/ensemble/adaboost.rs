//! AdaBoost, as SAMME for K classes: a round with weighted error L gets the vote weight α = rate·[log((1 − L)/L) + log(K − 1)],
//! and its mistakes' weights are multiplied by e^α.
//!
//! Cost: one fit a round. Invariant: for two classes at rate 1, the training error is at most Π 2√(L(1 − L)).

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, dot, expect_length, vectorized};
use risk::authoring::SharedSplitter;
use risk::{
    Dataset, Error, Forecast, Learner, Model, Progress, SafeDefault, Schema, Splitter, Statistic,
    Summary, Tunable,
};
use serde::Serialize;

use super::members::{AddMember, Block, Totalling, check_members};
use super::vote_shares::VoteShares;
use crate::checks::{MAX_MEMBERS, count, positive};
use crate::classes::{check_present, from_log_scores, present};
use crate::inner_folds::use_last_folds;
use crate::tree::Tree;

/// No row's weight falls below this share of what it began with, so a round without error has made no mistake.
const LEAST_WEIGHT: f64 = 1e-14;

/// An error within this of chance is chance, but for rounding.
const CHANCE_MARGIN: f64 = 1e-12;

/// With this many rows for each split of its trees, the votes are log odds as they stand.
const ROWS_PER_SPLIT: f64 = 50.0;

/// Boosting of any learner that takes weights; by default, of Gini stumps.
///
/// ```
/// use classify::prelude::*;
///
/// // No one stump can mark the middle of a line, but a few together can.
/// let x = Matrix::from_fn(9, 1, |i, _| i as f64);
/// let model = AdaBoost::default().rounds(20).fit(&Dataset::classified(&x, &[0, 0, 0, 1, 1, 1, 0, 0, 0])?)?;
/// assert_eq!(model.training_errors().last(), Some(&0.0));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AdaBoost<L> {
    learner: L,
    rounds: usize,
    learning_rate: f64,
    calibration: SharedSplitter,
}

impl Default for AdaBoost<Tree> {
    fn default() -> Self {
        Self::new(Tree::default().max_depth(1).unpruned())
    }
}

impl<L: Learner> AdaBoost<L> {
    /// 200 rounds of `learner`.
    pub fn new(learner: L) -> Self {
        Self {
            learner,
            rounds: 200,
            learning_rate: 1.0,
            calibration: SharedSplitter::new(SafeDefault::default()),
        }
    }

    /// The most rounds. It stops early at a round without mistakes, or one no better than chance.
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// The factor on each round's vote weight; 1 by default.
    pub fn learning_rate(self, learning_rate: f64) -> Self {
        Self {
            learning_rate,
            ..self
        }
    }

    /// The folds, in place of [`SafeDefault`], that calibrate the probabilities of a vote that may be overfitted.
    pub fn calibrated_on(self, splitter: impl Splitter + 'static) -> Self {
        Self {
            calibration: SharedSplitter::new(splitter),
            ..self
        }
    }
}

impl<L: Learner> Learner for AdaBoost<L> {
    type Model = AdaBoostModel<L::Model>;

    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error> {
        // From outside the thread pool, each round's small jobs would put this thread to sleep.
        rayon::scope(|_| {
            let mut model = self.boost(data)?;
            if model.may_overfit(data) {
                self.calibrate(&mut model, data)?;
            }
            Ok(model)
        })
    }
}

impl<L: Learner> AdaBoost<L> {
    /// Scales the model's votes to best explain held-out rows or, if none can be held out, its training rows.
    fn calibrate(
        &self,
        model: &mut AdaBoostModel<L::Model>,
        data: &Dataset<'_>,
    ) -> Result<(), Error> {
        let mut shares = VoteShares::new(&model.classes);
        let folds = use_last_folds(&*self.calibration, data, |train_rows, test_rows| {
            // All the rows could be boosted, so a fold that cannot is too small: it has one class, or nothing to learn.
            let Ok(fold) = self.boost(&data.select(train_rows)) else {
                return Ok(0.0);
            };
            data.on_rows(test_rows, |test| {
                shares.add(&fold.votes().of_data(test)?, fold.total_alpha(), test)?;
                Ok(test.observations())
            })
        })?;
        if folds == 0 {
            shares.add(&model.votes().of_data(data)?, model.total_alpha(), data)?;
        }
        model.calibration = Some(shares.best_factor() / model.total_alpha());
        model.calibration_folds = Some(folds);
        Ok(())
    }

    fn boost(&self, data: &Dataset<'_>) -> Result<AdaBoostModel<L::Model>, Error> {
        let classes = present(data)?;
        data.check_outcomes()?;
        let start = row_weights(data);
        let y = data.y()?;
        let rows = Block::of(data)?;
        let total = count("rounds", self.rounds, MAX_MEMBERS)?;
        let rate = positive("the learning rate", self.learning_rate)?;
        let refit = self.learner.refitter(data)?;
        let other_classes = (classes.len() - 1) as f64;
        let mut weights = start.clone();
        let mut votes = Matrix::zeros(y.len(), data.schema().classes().len());
        let mut model = AdaBoostModel::empty(data.schema(), classes);
        for round in 0..total {
            let member = refit(&data.quiet().reweighted(&weights)?, round as u64)?;
            let predictions = rows.predict(&member)?;
            let error = share_missed(&predictions, y, &weights);
            if error >= other_classes / (other_classes + 1.0) - CHANCE_MARGIN {
                return if round == 0 {
                    Err(Error::NoBetterThanChance { error })
                } else {
                    Ok(model)
                };
            }
            // A round without mistakes would have an infinite α; outvoting all the others has the same effect.
            let alpha = if error > 0.0 {
                rate * (other_classes * (1.0 - error) / error).ln()
            } else {
                model.total_alpha() + (other_classes * (data.observations() + 1.0)).ln()
            };
            add_votes(&mut votes, &predictions, alpha);
            model.training_errors.push(share_missed(
                &Forecast::from_class_scores(&votes)?.values,
                y,
                &start,
            ));
            model.members.push(member);
            model.says.push(alpha);
            model.weighted_errors.push(error);
            data.report(Progress {
                stage: "boosting",
                done: round + 1,
                total,
            });
            if error == 0.0 {
                break;
            }
            // Shrinking the others, and not growing the mistakes, cannot overflow.
            let shrink = (-alpha).exp();
            let grow = (error + shrink * (1.0 - error)).recip();
            for ((weight, start), (prediction, y)) in weights
                .iter_mut()
                .zip(&start)
                .zip(predictions.iter().zip(y))
            {
                *weight = (*weight * grow * shrink.max(f64::from(prediction != y)))
                    .max(LEAST_WEIGHT * start);
            }
        }
        Ok(model)
    }
}

impl<L: Learner> Tunable for AdaBoost<L> {}

fn row_weights(data: &Dataset<'_>) -> Vec<f64> {
    (0..data.nrows()).map(|row| data.weight(row)).collect()
}

fn add_votes(votes: &mut Matrix, classes: &[f64], alpha: f64) {
    for class in 0..votes.ncols() {
        let column = votes.column_mut(class).iter_mut().zip(classes);
        vectorized(
            #[inline(always)]
            || {
                column.for_each(|(votes, &chosen)| {
                    *votes += if chosen == class as f64 { alpha } else { 0.0 }
                })
            },
        );
    }
}

/// The share of the weight on the rows that are predicted wrongly.
fn share_missed(predictions: &[f64], y: &[f64], weights: &[f64]) -> f64 {
    let missed: Vec<f64> = predictions
        .iter()
        .zip(y)
        .map(|(prediction, y)| f64::from(prediction != y))
        .collect();
    dot(&missed, weights) / dot(&vec![1.0; weights.len()], weights)
}

/// A weighted vote of the rounds' fits. The votes estimate log probabilities, given 50 rows for each split of
/// its trees and some training error. Otherwise they are first rescaled to fit held-out rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AdaBoostModel<M> {
    schema: Arc<Schema>,
    classes: Vec<usize>,
    members: Vec<M>,
    says: Vec<f64>,
    weighted_errors: Vec<f64>,
    training_errors: Vec<f64>,
    /// The factor on the votes, if they had to be calibrated.
    calibration: Option<f64>,
    /// The folds that gave that factor, with 0 for the training rows themselves. Older files do not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    calibration_folds: Option<usize>,
}

core_linalg::checked_deserialize!(
    AdaBoostModel<M: Model> { schema, classes, members, says, weighted_errors, training_errors, calibration, calibration_folds }
);
risk::model_kind!("adaboost", AdaBoostModel<M>);

impl<M: Model> AdaBoostModel<M> {
    fn empty(schema: &Arc<Schema>, classes: Vec<usize>) -> Self {
        Self {
            schema: Arc::clone(schema),
            classes,
            members: Vec::new(),
            says: Vec::new(),
            weighted_errors: Vec::new(),
            training_errors: Vec::new(),
            calibration: None,
            calibration_folds: None,
        }
    }

    fn votes(&self) -> Totalling<'_, M, impl AddMember<M>> {
        let add = |votes: &mut Matrix, round: usize, member: &M, rows: &Block<'_>| {
            add_votes(votes, &rows.predict(member)?, self.says[round]);
            Ok(())
        };
        Totalling {
            schema: &self.schema,
            members: &self.members,
            add,
        }
    }

    fn forecast_from(&self, votes: &Matrix) -> Result<Forecast, Error> {
        let factor = self.calibration.unwrap_or(1.0);
        let of_class = |&class: &usize| {
            votes
                .column(class)
                .iter()
                .map(|vote| factor * vote)
                .collect()
        };
        let scores: Vec<Vec<f64>> = self.classes.iter().map(of_class).collect();
        from_log_scores(&self.schema, &self.classes, &scores)
    }

    /// Whether the votes have grown on the training rows' noise, and so no longer estimate log probabilities.
    fn may_overfit(&self, training: &Dataset<'_>) -> bool {
        let splits = self.members[0]
            .summary()
            .statistic("leaves")
            .map_or(f64::INFINITY, |leaves| leaves - 1.0);
        self.training_errors.last() == Some(&0.0)
            || training.observations() < ROWS_PER_SPLIT * splits * self.members.len() as f64
    }

    fn total_alpha(&self) -> f64 {
        self.says.iter().sum()
    }

    /// Each round's fit.
    pub fn members(&self) -> &[M] {
        &self.members
    }

    /// Each round's vote weight, α.
    pub fn says(&self) -> &[f64] {
        &self.says
    }

    /// Each round's own error, L, under the weights that it was fitted with.
    pub fn weighted_errors(&self) -> &[f64] {
        &self.weighted_errors
    }

    /// The vote's training error rate after each round.
    pub fn training_errors(&self) -> &[f64] {
        &self.training_errors
    }

    /// The vote's error rate on `data` after each round.
    ///
    /// # Errors
    /// As [`Model::forecast`]; [`Error::NeedsClasses`].
    pub fn errors_by_round(&self, data: &Dataset<'_>) -> Result<Vec<f64>, Error> {
        if data.class_weights()?.iter().all(|&weight| weight == 0.0) {
            return Err(Error::Empty);
        }
        let weights = row_weights(data);
        let rows = Block::of(data)?;
        let mut votes = Matrix::zeros(data.nrows(), self.schema.classes().len());
        let after = |(member, &alpha): (&M, &f64)| {
            add_votes(&mut votes, &rows.predict(member)?, alpha);
            Ok(share_missed(
                &Forecast::from_class_scores(&votes)?.values,
                data.y()?,
                &weights,
            ))
        };
        self.members.iter().zip(&self.says).map(after).collect()
    }

    /// The same vote of converted members.
    pub fn map<N>(self, convert: impl FnMut(M) -> N) -> AdaBoostModel<N> {
        let Self {
            schema,
            classes,
            members,
            says,
            weighted_errors,
            training_errors,
            calibration,
            calibration_folds,
        } = self;
        let members = members.into_iter().map(convert).collect();
        AdaBoostModel {
            schema,
            classes,
            members,
            says,
            weighted_errors,
            training_errors,
            calibration,
            calibration_folds,
        }
    }

    fn validate(&self) -> Result<(), String> {
        check_present(&self.schema, &self.classes)?;
        check_members(&self.schema, &self.members)?;
        let lists = [&self.says, &self.weighted_errors, &self.training_errors];
        lists.iter().try_for_each(|list| {
            expect_length(
                "figures, one for each round,",
                list.len(),
                self.members.len(),
            )
        })
    }
}

impl<M: Model> Model for AdaBoostModel<M> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.forecast_from(&self.votes().of_matrix(x)?)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        self.forecast_from(&self.votes().of_data(data)?)
    }

    fn accepts_missing(&self) -> bool {
        self.members.iter().all(Model::accepts_missing)
    }

    fn summary(&self) -> Summary {
        let mut notes = Vec::new();
        if self.calibration.is_some() {
            let note = if self.calibration_folds == Some(0) {
                "No fold could be held out, so its votes were rescaled on the training rows, and may be too sure."
            } else {
                "Its votes would be too sure as probabilities, so they were rescaled on held-out folds."
            };
            notes.push(note.to_owned());
        }
        Summary {
            title: format!("{}, boosted by AdaBoost", self.members[0].summary().title),
            statistics: vec![Statistic::new(
                "iterations",
                "rounds",
                self.members.len() as f64,
            )],
            notes,
            curves: vec![("training_error", self.training_errors.clone())],
            ..Summary::default()
        }
    }
}
