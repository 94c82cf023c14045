//! Ensembles of any learner: bagging and forests average fits to resampled rows, and AdaBoost reweights them.

mod adaboost;
mod bagged;
mod bagging;
mod bags;
mod vote_shares;

pub use adaboost::{AdaBoost, AdaBoostModel};
pub use bagged::{BaggedModel, OutOfBag};
pub use bagging::{Bagging, Forest};

use core_linalg::{MatRef, Matrix, expect_length};
use rayon::prelude::*;
use risk::{Error, Model, Schema};

use crate::tree::nodes::WALKING_ROWS;

/// The most members in an ensemble.
pub(crate) const MAX_MEMBERS: usize = 100_000;

/// Each row's totals over the members, which `add(totals, index, member, rows)` adds in order. All the members see one
/// block of rows while it is in cache.
fn poll<M: Model>(
    schema: &Schema,
    members: &[M],
    x: MatRef<'_, f64>,
    add: impl Fn(&mut Matrix, usize, &M, MatRef<'_, f64>) -> Result<(), Error> + Sync,
) -> Result<Matrix, Error> {
    schema.check(x)?;
    // A long block spreads the cost of fetching each member, and a row's totals do not depend on its block.
    let length = x.nrows().div_ceil(2 * rayon::current_num_threads()).clamp(WALKING_ROWS, 16 * WALKING_ROWS);
    let classes = schema.classes().len();
    let on_block = |block: usize| {
        let rows: Vec<usize> = (block * length..x.nrows().min((block + 1) * length)).collect();
        let (x, mut totals) = (x.subrows(rows[0], rows.len()), Matrix::zeros(rows.len(), classes.max(1)));
        for (index, member) in members.iter().enumerate() {
            add(&mut totals, index, member, x).map_err(|error| error.among(&rows))?;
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
