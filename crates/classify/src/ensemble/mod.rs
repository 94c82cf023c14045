//! Ensembles of any learner: bagging and forests average fits to resampled rows, and AdaBoost reweights them.

mod adaboost;
mod bagged;
mod bagging;
mod bags;

pub use adaboost::{AdaBoost, AdaBoostModel};
pub use bagged::{BaggedModel, OutOfBag};
pub use bagging::{Bagging, Forest};

use core_linalg::{MatRef, Matrix, expect_length};
use rayon::prelude::*;
use risk::{Error, Model, Schema};

use crate::tree::nodes::WALKING_ROWS;

/// The most members in an ensemble.
pub(crate) const MAX_MEMBERS: usize = 100_000;

/// Adds one member's predictions of some rows: a vote for a class, or a number to the only column.
fn cast(totals: &mut Matrix, rows: impl Iterator<Item = usize>, predictions: &[f64], say: f64, has_classes: bool) {
    for (row, &prediction) in rows.zip(predictions) {
        match has_classes {
            true => totals[(row, prediction as usize)] += say,
            false => totals[(row, 0)] += say * prediction,
        }
    }
}

/// Each row's votes, added in the members' order. All the members see one block of rows while it is in cache.
fn poll<M: Model>(
    schema: &Schema,
    members: &[M],
    say: impl Fn(usize) -> f64 + Sync,
    x: MatRef<'_, f64>,
) -> Result<Matrix, Error> {
    schema.check(x)?;
    let (classes, length) = (schema.classes().len(), 2 * WALKING_ROWS);
    let on_block = |block: usize| {
        let rows: Vec<usize> = (block * length..x.nrows().min((block + 1) * length)).collect();
        let (x, mut totals) = (x.subrows(rows[0], rows.len()), Matrix::zeros(rows.len(), classes.max(1)));
        for (index, member) in members.iter().enumerate() {
            let predictions = member.predict(x).map_err(|error| error.among(&rows))?;
            cast(&mut totals, 0..rows.len(), &predictions, say(index), classes > 0);
        }
        Ok(totals)
    };
    let blocks: Vec<Result<Matrix, Error>> = (0..x.nrows().div_ceil(length)).into_par_iter().map(on_block).collect();
    let blocks: Vec<Matrix> = blocks.into_iter().collect::<Result<_, _>>()?;
    Ok(Matrix::from_fn(x.nrows(), classes.max(1), |row, column| blocks[row / length][(row % length, column)]))
}

/// Checks that stored members exist, and take and give what the ensemble does.
fn check_members(schema: &Schema, members: &[impl Model]) -> Result<(), String> {
    members.first().ok_or("the ensemble is empty")?;
    members.iter().try_for_each(|member| {
        expect_length("columns in a member", member.schema().width(), schema.width())?;
        expect_length("classes in a member", member.schema().classes().len(), schema.classes().len())
    })
}
