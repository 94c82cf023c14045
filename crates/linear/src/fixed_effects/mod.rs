//! Least squares with absorbed fixed effects: y = a₁ + … + aₘ + xᵀb, with an effect aⱼ for each level of m categorical terms.
//!
//! The effects are taken out of y and of each column of x, and what is left is regressed. Cost: O(nkm) a step of that, and then
//! O(nk²), whatever the number of levels. Invariant: the slopes and residuals are those of the fit with a 0/1 column for each level.

mod factors;
mod model;

use std::sync::Arc;

use core_linalg::add_scaled;
use factors::Factors;
pub use model::FixedEffectsModel;
use rayon::prelude::*;
use risk::authoring::means::weighted_mean;
use risk::{Dataset, Error, Learner, Robust, Tunable};

use crate::Ols;

/// A column with less than this share of its sum of squares left, about rounding error, lay wholly in the fixed effects.
const WIPED_OUT: f64 = 1e-18;

/// The learner made by [`Ols::absorb`].
///
/// ```
/// use linear::prelude::*;
///
/// let schema = Schema::new(vec![Term::categorical("firm", ["A", "B"]), Term::numeric("x")]);
/// let codes = Matrix::from_columns(&[[0.0, 0.0, 1.0, 1.0], [1.0, 2.0, 5.0, 7.0]]);
/// let data = Dataset::coded(schema, codes, Some(&[10.0, 12.0, 0.0, 4.0]))?;
/// let model = Ols::default().absorb(["firm"]).fit(&data)?;
/// assert!((model.within().slopes()[0] - 2.0).abs() < 1e-12);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FixedEffects {
    pub(crate) ols: Ols,
    pub(crate) terms: Vec<String>,
}

/// What the fixed effects explained of one column.
struct Absorbed {
    mean: f64,
    effects: Vec<f64>,
    /// The column's sum of squares about its mean.
    squares: f64,
}

impl FixedEffects {
    fn factors<'a>(data: &'a Dataset<'_>, terms: &[usize]) -> Result<Factors<'a>, Error> {
        let factor = |&term: &usize| {
            let own = &data.schema().terms()[term];
            let levels = own
                .levels()
                .ok_or_else(|| Error::parameter("a term to absorb", &own.name, "categorical"))?;
            Ok((
                data.select_terms(&[term])
                    .codes()?
                    .view()
                    .col(0)
                    .iter()
                    .copied()
                    .collect(),
                levels.len(),
            ))
        };
        Ok(Factors::new(
            terms
                .iter()
                .map(factor)
                .collect::<Result<Vec<_>, Error>>()?
                .into_iter(),
            data.weights(),
        ))
    }
}

/// Leaves in `values` what the fixed effects do not explain.
fn absorb(
    factors: &Factors<'_>,
    weights: Option<&[f64]>,
    values: &mut [f64],
) -> Result<Absorbed, Error> {
    let mean = weighted_mean(values, weights).ok_or(Error::Empty)?;
    values.iter_mut().for_each(|value| *value -= mean);
    let squares = factors.squares(values);
    let effects = factors.absorb(values)?;
    if factors.squares(values) <= WIPED_OUT * squares {
        values.fill(0.0);
    }
    Ok(Absorbed {
        mean,
        effects,
        squares,
    })
}

impl Learner for FixedEffects {
    type Model = FixedEffectsModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<FixedEffectsModel, Error> {
        if self.ols.robust == Some(Robust::Hc3) {
            return Err(Error::Unsupported {
                what: "HC3 errors with fixed effects",
                remedy: "use HC1, or cluster",
            });
        }
        let mut terms = data.schema().terms_named(&self.terms)?;
        terms.sort_unstable();
        terms.dedup();
        if terms.is_empty() {
            return Err(Error::parameter(
                "the terms to absorb",
                "none",
                "at least one",
            ));
        }
        let factors = Self::factors(data, &terms)?;
        let others = data.select_terms(&data.schema().terms_besides(&terms));
        let mut x = others
            .regression_rows()?
            .columns(&(0..others.ncols()).collect::<Vec<_>>())
            .map_err(|failure| others.schema().explain(failure))?;
        let mut y = data.y()?.to_vec();
        let columns = x
            .values_mut()
            .par_chunks_mut(data.nrows())
            .chain([&mut y[..]]);
        let mut absorbed: Vec<Absorbed> = columns
            .map(|column| absorb(&factors, data.weights(), column))
            .collect::<Result<_, _>>()?;
        let Absorbed {
            mut mean,
            mut effects,
            squares,
        } = absorbed.pop().ok_or(Error::Empty)?;

        let ranks = factors.ranks();
        let is_nested = |&factor: &usize| {
            data.clusterings()
                .iter()
                .any(|way| factors.is_nested(factor, &way.of_row))
        };
        // The first factor holds the constant, which is never nested.
        let nested = (0..terms.len())
            .filter(is_nested)
            .map(|factor| ranks[factor] - usize::from(factor == 0))
            .sum();
        let rows = others.with_columns(x)?.with_response(&y)?;
        let within = self
            .ols
            .intercept(false)
            .fit_within(&rows, ranks.iter().sum(), nested)?;
        for (slope, column) in within.slopes().into_iter().zip(&absorbed) {
            mean -= slope * column.mean;
            add_scaled(&mut effects, -slope, &column.effects);
        }

        // Each factor's effects get a mean of 0, so that a level without rows is a typical one.
        let mut of_factor = |ends: &[usize]| {
            let totals = &factors.totals[ends[0]..ends[1]];
            let centre = weighted_mean(&effects[ends[0]..ends[1]], Some(totals)).unwrap_or(0.0);
            mean += centre;
            effects[ends[0]..ends[1]]
                .iter()
                .zip(totals)
                .map(|(effect, &total)| if total > 0.0 { effect - centre } else { 0.0 })
                .collect()
        };
        let effects = factors.bounds.windows(2).map(&mut of_factor).collect();
        Ok(FixedEffectsModel {
            schema: Arc::clone(data.schema()),
            terms,
            effects,
            intercept: mean,
            total_squares: squares,
            within,
        })
    }
}

impl Tunable for FixedEffects {}
