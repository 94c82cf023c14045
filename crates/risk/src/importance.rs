//! Permutation importance: how much a model's loss rises when one term is shuffled among the rows.
//!
//! Cost: one forecast a term. Invariant: a term that the model ignores scores exactly 0.

use core_linalg::{Matrix, Sample};
use rand::seq::SliceRandom;

use crate::{Dataset, Error, Metric, Model, Schema, random_stream};

/// For each term, the rise in the MSPE or error rate on rows that the model has not seen.
///
/// # Errors
/// As [`Model::forecast`]; [`Error::Empty`] if no row has weight.
pub fn permutation_importance(
    model: &impl Model,
    unseen: &Dataset<'_>,
    seed: u64,
) -> Result<Vec<f64>, Error> {
    let schema = unseen.schema();
    let weight = unseen.total_weight();
    if weight == 0.0 {
        return Err(Error::Empty);
    }
    let loss = |codes: &Matrix| {
        let forecast =
            model.forecast_for(&Dataset::coded(Schema::clone(schema), codes.clone(), None)?)?;
        Ok::<_, Error>(Metric::usual_for(schema).total(&forecast, unseen)? / weight)
    };
    let original = unseen.codes()?;
    let mut codes = Matrix::from_view(original.view());
    let original = Sample::new(original.view(), None, None);
    let usual = loss(&codes)?;
    let mut generator = random_stream(seed, 0);
    let mut order: Vec<usize> = (0..unseen.nrows()).collect();
    let rise = |term: usize| {
        order.shuffle(&mut generator);
        schema.coded_columns_of(term).for_each(|j| {
            original
                .with_rows(&order)
                .read_column(j, codes.column_mut(j))
        });
        let shuffled = loss(&codes)?;
        schema
            .coded_columns_of(term)
            .for_each(|j| original.read_column(j, codes.column_mut(j)));
        Ok(shuffled - usual)
    };
    (0..schema.terms().len()).map(rise).collect()
}

/// Each term's name, and its mean over several models' [`permutation_importance`]s. `None` if there are none.
pub fn mean_importances(schema: &Schema, of_models: &[Vec<f64>]) -> Option<Vec<(String, f64)>> {
    let mean = |term: usize| {
        of_models.iter().map(|rises| rises[term]).sum::<f64>() / of_models.len() as f64
    };
    let named = schema
        .terms()
        .iter()
        .enumerate()
        .map(|(at, term)| (term.name.clone(), mean(at)));
    (!of_models.is_empty()).then(|| named.collect())
}
