//! Permutation importance: how much a model's loss rises when one term is shuffled among the rows.
//!
//! The loss is a proper one, since an error rate hardly moves when a class is rare. Cost: one forecast a term.
//! Invariant: a term that the model ignores scores exactly 0.

use core_linalg::{Matrix, Sample};
use rand::seq::SliceRandom;

use crate::{Dataset, Error, Metric, Model, Schema, random_stream};

/// For each term, the rise in the MSPE or the Brier score on rows that the model has not seen.
///
/// # Errors
/// As [`Model::forecast`]; [`Error::Empty`] if no row has weight.
pub fn permutation_importance(
    model: &impl Model,
    unseen: &Dataset<'_>,
    seed: u64,
) -> Result<Vec<f64>, Error> {
    let weight = unseen.total_weight();
    if weight == 0.0 {
        return Err(Error::Empty);
    }
    let metric = Metric::proper_for(unseen.schema());
    rises_when_shuffled(unseen, seed, |predictors| {
        Ok(metric.total(&model.forecast_for(predictors)?, unseen)? / weight)
    })
}

/// For each term, how much `loss` of the data's predictors rises when that term is shuffled.
///
/// # Errors
/// Those of `loss`; [`Error::Unreadable`].
pub fn rises_when_shuffled(
    data: &Dataset<'_>,
    seed: u64,
    loss: impl Fn(&Dataset<'_>) -> Result<f64, Error>,
) -> Result<Vec<f64>, Error> {
    let schema = data.schema();
    let loss = |codes: Matrix| loss(&Dataset::coded(Schema::clone(schema), codes, None)?);
    let original = data.codes()?;
    let usual = loss(Matrix::from_view(original.view()))?;
    let mut generator = random_stream(seed, 0);
    let mut order: Vec<usize> = (0..data.nrows()).collect();
    let rise = |term: usize| {
        order.shuffle(&mut generator);
        let shuffled = Sample::new(original.view(), None, None).with_rows(&order);
        let mut codes = Matrix::from_view(original.view());
        schema
            .coded_columns_of(term)
            .for_each(|j| shuffled.read_column(j, codes.column_mut(j)));
        Ok(loss(codes)? - usual)
    };
    (0..schema.terms().len()).map(rise).collect()
}
