//! AdaBoost, as SAMME for K classes: a round with weighted error L gets the say α = rate·[log((1 − L)/L) + log(K − 1)],
//! and its mistakes' weights are multiplied by e^α.
//!
//! Cost: one fit a round. Invariant: for two classes at rate 1, the training error is at most Π 2√(L(1 − L)).

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, dot, expect_length, vectorized};
use risk::authoring::SharedSplitter;
use risk::{
    Dataset, Error, Forecast, Learner, Model, Progress, SafeDefault, Schema, Splitter, Statistic, Summary, Tunable,
};
use serde::Serialize;

use super::vote_shares::VoteShares;
use super::{MAX_MEMBERS, check_members, poll};
use crate::Tree;
use crate::checks::{count, positive};
use crate::classes::{check_present, from_log_scores, present};

/// No row's weight falls below this share of what it began with, so a round without error has made no mistake.
const LEAST_WEIGHT: f64 = 1e-14;

/// An error within this of chance is chance, but for rounding.
const CHANCE_MARGIN: f64 = 1e-12;

/// One number needs no more held-out rows than these give.
const CALIBRATION_FOLDS: usize = 5;
const CALIBRATION_ROWS: f64 = 2000.0;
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
        Self { learner, rounds: 200, learning_rate: 1.0, calibration: SharedSplitter::new(SafeDefault::default()) }
    }

    /// The most rounds. It stops early at a round without mistakes, or one no better than chance.
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// The factor on each round's say; 1 by default.
    pub fn learning_rate(self, learning_rate: f64) -> Self {
        Self { learning_rate, ..self }
    }

    /// The folds, in place of [`SafeDefault`], that calibrate the probabilities of a vote that may be overfitted.
    pub fn calibrated_on(self, splitter: impl Splitter + 'static) -> Self {
        Self { calibration: SharedSplitter::new(splitter), ..self }
    }
}

impl<L: Learner> Learner for AdaBoost<L> {
    type Model = AdaBoostModel<L::Model>;

    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error> {
        // From outside the thread pool, each round's small jobs would put this thread to sleep.
        rayon::scope(|_| {
            let mut model = self.boost(data)?;
            if model.may_overfit(data) {
                model.calibration = Some(self.calibrate(&model, data)?);
            }
            Ok(model)
        })
    }
}

impl<L: Learner> AdaBoost<L> {
    /// The factor on the model's votes that best explains held-out rows or, if none can be held out, its own rows.
    fn calibrate(&self, model: &AdaBoostModel<L::Model>, data: &Dataset<'_>) -> Result<f64, Error> {
        let (splits, mut shares) = (self.calibration.split_coarsely(data).ok(), VoteShares::new(&model.classes));
        for split in splits
            .iter()
            .flat_map(|splits| (0..splits.count()).rev().take(CALIBRATION_FOLDS).map(|index| splits.get(index)))
        {
            if shares.observations() < CALIBRATION_ROWS
                && let Ok(fold) = self.boost(&data.select(&split.train_rows()))
            {
                data.on_rows(&split.test_rows(), |test| {
                    shares.add(&fold.votes(test.try_x()?)?, fold.total_say(), test)
                })?;
            }
        }
        if shares.observations() == 0.0 {
            shares.add(&model.votes(data.try_x()?)?, model.total_say(), data)?;
        }
        Ok(shares.best_factor() / model.total_say())
    }

    fn boost(&self, data: &Dataset<'_>) -> Result<AdaBoostModel<L::Model>, Error> {
        let (start, y, classes) = (data.classification_sample()?.weights(), data.y()?, present(data)?);
        let (total, rate) =
            (count("rounds", self.rounds, MAX_MEMBERS)?, positive("the learning rate", self.learning_rate)?);
        let (refit, rivals) = (self.learner.refitter(data)?, (classes.len() - 1) as f64);
        let (mut weights, mut votes) = (start.clone(), Matrix::zeros(y.len(), data.schema().classes().len()));
        let mut model = AdaBoostModel::empty(data.schema(), classes);
        for round in 0..total {
            let member = refit(&data.quiet().reweighted(&weights)?, round as u64)?;
            let predictions = member.predict(data.try_x()?)?;
            let error = share_missed(&predictions, y, &weights);
            if error >= rivals / (rivals + 1.0) - CHANCE_MARGIN {
                return if round == 0 { Err(Error::NoBetterThanChance { error }) } else { Ok(model) };
            }
            // A round without mistakes would have an infinite say; outvoting all the others has the same effect.
            let say = match error > 0.0 {
                true => rate * (rivals * (1.0 - error) / error).ln(),
                false => model.says.iter().sum::<f64>() + (rivals * (data.observations() + 1.0)).ln(),
            };
            cast(&mut votes, &predictions, say);
            model.training_errors.push(share_missed(&Forecast::from_class_scores(&votes)?.values, y, &start));
            model.members.push(member);
            model.says.push(say);
            model.weighted_errors.push(error);
            data.report(Progress { stage: "boosting", done: round + 1, total });
            if error == 0.0 {
                break;
            }
            // Shrinking the others, and not growing the mistakes, cannot overflow.
            let shrink = (-say).exp();
            let grow = (error + shrink * (1.0 - error)).recip();
            for ((weight, start), (prediction, y)) in weights.iter_mut().zip(&start).zip(predictions.iter().zip(y)) {
                *weight = (*weight * grow * shrink.max(f64::from(prediction != y))).max(LEAST_WEIGHT * start);
            }
        }
        Ok(model)
    }
}

impl<L: Learner> Tunable for AdaBoost<L> {}

fn cast(votes: &mut Matrix, classes: &[f64], say: f64) {
    for class in 0..votes.ncols() {
        let column = votes.column_mut(class).iter_mut().zip(classes);
        vectorized(
            #[inline(always)]
            || column.for_each(|(votes, &chosen)| *votes += if chosen == class as f64 { say } else { 0.0 }),
        );
    }
}

/// The share of the weight on the rows that are predicted wrongly.
fn share_missed(predictions: &[f64], y: &[f64], weights: &[f64]) -> f64 {
    let missed: Vec<f64> = predictions.iter().zip(y).map(|(prediction, y)| f64::from(prediction != y)).collect();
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
}

core_linalg::checked_deserialize!(
    AdaBoostModel<M: Model> { schema, classes, members, says, weighted_errors, training_errors, calibration }
);
risk::model_kind!("adaboost", AdaBoostModel<M>);

impl<M: Model> AdaBoostModel<M> {
    fn empty(schema: &Arc<Schema>, classes: Vec<usize>) -> Self {
        let (members, says, weighted_errors, training_errors) = Default::default();
        Self { schema: Arc::clone(schema), classes, members, says, weighted_errors, training_errors, calibration: None }
    }

    fn votes(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        poll(&self.schema, &self.members, x, |votes, round, member, rows| {
            member.predict(rows).map(|classes| cast(votes, &classes, self.says[round]))
        })
    }

    /// Whether the votes have grown on the training rows' noise, and so no longer estimate log probabilities.
    fn may_overfit(&self, training: &Dataset<'_>) -> bool {
        let splits = self.members[0].summary().statistic("leaves").map_or(f64::INFINITY, |leaves| leaves - 1.0);
        self.training_errors.last() == Some(&0.0)
            || training.observations() < ROWS_PER_SPLIT * splits * self.members.len() as f64
    }

    fn total_say(&self) -> f64 {
        self.says.iter().sum()
    }

    /// Each round's fit.
    pub fn members(&self) -> &[M] {
        &self.members
    }

    /// Each round's say, α.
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
        let weights = data.class_weights().and(data.unlabelled_sample())?.weights();
        let mut votes = Matrix::zeros(data.nrows(), self.schema.classes().len());
        let after = |(member, &say): (&M, &f64)| {
            cast(&mut votes, &member.predict(data.try_x()?)?, say);
            Ok(share_missed(&Forecast::from_class_scores(&votes)?.values, data.y()?, &weights))
        };
        self.members.iter().zip(&self.says).map(after).collect()
    }

    /// The same vote of converted members.
    pub fn map<N>(self, convert: impl FnMut(M) -> N) -> AdaBoostModel<N> {
        let Self { schema, classes, members, says, weighted_errors, training_errors, calibration } = self;
        let members = members.into_iter().map(convert).collect();
        AdaBoostModel { schema, classes, members, says, weighted_errors, training_errors, calibration }
    }

    fn validate(&self) -> Result<(), String> {
        check_present(&self.schema, &self.classes)?;
        check_members(&self.schema, &self.members)?;
        let lists = [&self.says, &self.weighted_errors, &self.training_errors];
        lists.iter().try_for_each(|list| expect_length("figures, one for each round,", list.len(), self.members.len()))
    }
}

impl<M: Model> Model for AdaBoostModel<M> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        let (votes, factor) = (self.votes(x)?, self.calibration.unwrap_or(1.0));
        let of_class = |&class: &usize| votes.column(class).iter().map(|vote| factor * vote).collect();
        let scores: Vec<Vec<f64>> = self.classes.iter().map(of_class).collect();
        from_log_scores(&self.schema, &self.classes, &scores)
    }

    fn summary(&self) -> Summary {
        Summary {
            title: format!("{}, boosted by AdaBoost", self.members[0].summary().title),
            statistics: vec![Statistic::new("iterations", "rounds", self.members.len() as f64)],
            notes: self
                .calibration
                .iter()
                .map(|_| {
                    "Its votes would be too sure as probabilities, so they were rescaled on held-out folds.".to_owned()
                })
                .collect(),
            curves: vec![("training_error", self.training_errors.clone())],
            ..Summary::default()
        }
    }
}
