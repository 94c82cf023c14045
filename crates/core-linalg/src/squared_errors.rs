//! Σw(y − ŷ)² for many linear predictors at once, from held-out rows or from their moments.
//!
//! From moments it is vᵀCv + W·(mean residual)², with v = (−b, 1) and C the cross-products of `[X y]`.
//! Cost, for L predictors over s columns: O(Ls²) from moments, O(Lsn) from rows.
//! Invariant: the moments' answer is used only where rounding leaves it nine digits.

use crate::{
    Failure, LinearPredictor, Matrix, Moments, Rows, add_product, chunk_rows, dot, product,
};

/// The largest share of a squared error that the quadratic form may lose to cancellation.
const CANCELLATION_LIMIT: f64 = 1e-9;

/// The predictors' residuals as combinations of the same centred columns of `[X y]`.
struct Residuals {
    columns: Vec<usize>,
    centres: Vec<f64>,
    /// One column v a predictor.
    combinations: Matrix,
    /// Each predictor's residual at the centres.
    constants: Vec<f64>,
}

impl Residuals {
    fn of(predictors: &[LinearPredictor], response: usize) -> Self {
        let mut centre_of = vec![None; response + 1];
        for (j, centre, _) in predictors.iter().flat_map(LinearPredictor::terms) {
            centre_of[j].get_or_insert(centre);
        }
        let level = predictors.first().map_or(0.0, LinearPredictor::level);
        centre_of[response] = Some(level);
        let (columns, centres): (Vec<usize>, Vec<f64>) = centre_of
            .iter()
            .enumerate()
            .filter_map(|(j, centre)| Some((j, (*centre)?)))
            .unzip();
        let mut position_of = vec![0; response + 1];
        columns
            .iter()
            .enumerate()
            .for_each(|(position, &j)| position_of[j] = position);

        let mut combinations = Matrix::zeros(columns.len(), predictors.len());
        let mut constants = Vec::with_capacity(predictors.len());
        for (index, predictor) in predictors.iter().enumerate() {
            let combination = combinations.column_mut(index);
            let mut constant = level - predictor.level();
            for (j, centre, slope) in predictor.terms() {
                combination[position_of[j]] = -slope;
                constant -= slope * (centres[position_of[j]] - centre);
            }
            combination[position_of[response]] = 1.0;
            constants.push(constant);
        }
        Self {
            columns,
            centres,
            combinations,
            constants,
        }
    }
}

/// Each predictor's weighted sum of squared errors on these rows.
///
/// # Errors
/// [`Failure::Unreadable`].
pub fn squared_errors<'a>(
    predictors: &[LinearPredictor],
    rows: impl Into<Rows<'a>>,
) -> Result<Vec<f64>, Failure> {
    let sample = rows.into();
    let Residuals {
        columns,
        centres,
        combinations,
        constants,
    } = Residuals::of(predictors, sample.predictors());
    let chunks = sample.map_chunks(chunk_rows(columns.len()), |chunk, _| {
        let mut residuals =
            Matrix::from_fn(chunk.nrows(), predictors.len(), |_, index| constants[index]);
        add_product(
            residuals.as_mut(),
            1.0,
            chunk.centred(&columns, &centres).as_ref(),
            combinations.as_ref(),
        );
        residuals
            .values_mut()
            .iter_mut()
            .for_each(|residual| *residual *= *residual);
        let weights = chunk.weights();
        (0..predictors.len())
            .map(|index| dot(residuals.column(index), &weights))
            .collect::<Vec<f64>>()
    })?;
    Ok((0..predictors.len())
        .map(|index| chunks.iter().map(|chunk| chunk[index]).sum())
        .collect())
}

/// Each predictor's weighted sum of squared errors on the rows behind `moments`, or `None` if
/// cancellation would spoil any of them and the rows must be used.
pub fn squared_errors_from_moments(
    predictors: &[LinearPredictor],
    moments: &Moments,
) -> Option<Vec<f64>> {
    let Residuals {
        columns,
        centres,
        combinations,
        constants,
    } = Residuals::of(predictors, moments.width() - 1);
    let products = moments.scaled_products(&columns, &vec![1.0; columns.len()], true);
    let norms: Vec<f64> = products
        .diagonal()
        .iter()
        .map(|squares| squares.sqrt())
        .collect();
    let shifts: Vec<f64> = columns
        .iter()
        .zip(&centres)
        .map(|(&j, &centre)| moments.mean_less(j, centre))
        .collect();
    let images = product(products.as_ref(), combinations.as_ref());
    let squared_error = |index: usize| {
        let combination = combinations.column(index);
        let mean_residual = constants[index] + dot(combination, &shifts);
        let total = dot(combination, images.column(index))
            + moments.weight() * mean_residual * mean_residual;
        let gross: f64 = combination
            .iter()
            .zip(&norms)
            .map(|(share, norm)| share.abs() * norm)
            .sum();
        (f64::EPSILON * gross * gross <= CANCELLATION_LIMIT * total).then_some(total)
    };
    (0..predictors.len()).map(squared_error).collect()
}
