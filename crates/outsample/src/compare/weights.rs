//! A blend's weights, from its members' held-out errors.
//!
//! Twenty equal shares go one at a time to whichever member most lowers the blend's squared error (Caruana and others, 2004).
//! That never extrapolates, leaves most members out, and overfits far less than free weights would.
//! Cost: O(nm²) for m members. Invariant: a fold's own errors have no say in the weights that it is judged with.

use risk::authoring::pass_kind;
use risk::parts::{Part, Pass};
use risk::{Dataset, Error, Forecast, Matrix};
use serde::{Deserialize, Serialize};

const SHARES: usize = 20;

/// For each fold, the weighted sums of products of the members' errors.
#[derive(Serialize, Deserialize)]
pub(super) struct ErrorProducts(Vec<Matrix>);

/// The same of rows in partitions, which have been forecast by this many folds' models.
#[derive(Serialize, Deserialize)]
pub(super) struct MultiplyingErrors(pub usize);

pass_kind!("error_products", MultiplyingErrors);

impl Pass for MultiplyingErrors {
    type Answer = ErrorProducts;

    fn map(&self, part: &Part) -> Result<ErrorProducts, Error> {
        let members = part.forecasts.len();
        let of_fold = |fold: usize| match part
            .clone()
            .filter(|part, row| part.forecasters[row] as usize == fold)
        {
            Some(rows) => products(&rows.forecasts, &rows.data),
            None => Ok(Matrix::zeros(members, members)),
        };
        (0..self.0)
            .map(of_fold)
            .collect::<Result<_, _>>()
            .map(ErrorProducts)
    }

    fn merge(
        &self,
        mut earlier: ErrorProducts,
        later: ErrorProducts,
    ) -> Result<ErrorProducts, Error> {
        earlier.0.iter_mut().zip(&later.0).for_each(|(sums, more)| {
            core_linalg::add_scaled(sums.values_mut(), 1.0, more.values())
        });
        Ok(earlier)
    }
}

fn products<'f>(
    forecasts: impl IntoIterator<Item = &'f Forecast>,
    outcomes: &Dataset<'_>,
) -> Result<Matrix, Error> {
    let errors: Vec<Matrix> = forecasts
        .into_iter()
        .map(|forecast| errors(forecast, outcomes))
        .collect::<Result<_, _>>()?;
    Ok(Matrix::from_fn(errors.len(), errors.len(), |a, b| {
        core_linalg::dot(errors[a].values(), errors[b].values())
    }))
}

/// The forecast less the truth, for each row and output, times the root of the row's weight.
pub(super) fn errors(forecast: &Forecast, outcomes: &Dataset<'_>) -> Result<Matrix, Error> {
    let y = outcomes.y()?;
    let classes = outcomes.schema().classes().len();
    let outputs = forecast.clone().into_outputs(classes);
    let truth = |row: usize, output: usize| {
        if classes == 0 {
            y[row]
        } else {
            f64::from(y[row] as usize == output)
        }
    };
    Ok(Matrix::from_fn(y.len(), outputs.ncols(), |row, output| {
        outcomes.weight(row).sqrt() * (outputs[(row, output)] - truth(row, output))
    }))
}

impl ErrorProducts {
    /// Each of the `members` has a forecast of each fold's `outcomes`.
    pub fn of(members: &[&[Forecast]], outcomes: &[Dataset<'_>]) -> Result<Self, Error> {
        let of_fold =
            |(fold, outcomes)| products(members.iter().map(|forecasts| &forecasts[fold]), outcomes);
        outcomes
            .iter()
            .enumerate()
            .map(of_fold)
            .collect::<Result<_, Error>>()
            .map(Self)
    }

    /// The weights that all the folds give, and for each fold those that the others give.
    pub fn weights(&self) -> (Vec<f64>, Vec<Vec<f64>>) {
        let members = self.0[0].nrows();
        let all = Matrix::from_fn(members, members, |a, b| {
            self.0.iter().map(|fold| fold[(a, b)]).sum()
        });
        let without = |fold: &Matrix| {
            greedy_weights(&Matrix::from_fn(members, members, |a, b| {
                all[(a, b)] - fold[(a, b)]
            }))
        };
        (greedy_weights(&all), self.0.iter().map(without).collect())
    }
}

fn greedy_weights(products: &Matrix) -> Vec<f64> {
    let mut shares = vec![0.0; products.nrows()];
    for _ in 0..SHARES {
        let rise = |&member: &usize| {
            2.0 * core_linalg::dot(products.column(member), &shares) + products[(member, member)]
        };
        let best = (0..shares.len())
            .min_by(|a, b| rise(a).total_cmp(&rise(b)))
            .unwrap_or(0);
        shares[best] += 1.0;
    }
    shares.iter().map(|count| count / SHARES as f64).collect()
}
