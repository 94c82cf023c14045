//! Zheng–Loh selection: order the terms by their Wald statistics in the full model, and keep the
//! first j, minimising RSS(j) + j·σ̂²·log n.
//!
//! A categorical term is ordered by its F statistic and counts once for each coefficient.
//! Cost: one QR and O(k³). Invariant: it looks at only k + 1 of the 2ᵏ subsets.

use risk::authoring::{SubsetFitter, full_inflation, tempering_note};
use risk::{Dataset, Error, Learner, Model, SelectedModel, Selection, Subset, Tunable};

use crate::ols::OlsSubsets;
use crate::{Ols, OlsModel};

/// A selection as consistent as BIC's, at the price of one fit.
///
/// ```
/// use linear::prelude::*;
///
/// let x = Matrix::from_fn(50, 4, |i, j| ((i * i * (j + 1)) as f64).sin());
/// let y: Vec<f64> = (0..50).map(|i| 2.0 * x[(i, 2)] + 0.1 * (i as f64).cos()).collect();
/// let model = ZhengLoh::default().fit(&Dataset::new(&x, &y)?)?;
/// assert_eq!(model.selection().names, ["x2"]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ZhengLoh {
    ols: Ols,
    forced: Vec<String>,
    max_size: Option<usize>,
}

impl ZhengLoh {
    /// Selects terms for this regression.
    pub fn new(ols: Ols) -> Self {
        Self {
            ols,
            ..Self::default()
        }
    }

    /// Keeps these terms, ahead of all the others.
    pub fn force(self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            forced: terms.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    /// Keeps at most this many terms, or the forced ones if they are more.
    pub fn max_size(self, max_size: usize) -> Self {
        Self {
            max_size: Some(max_size),
            ..self
        }
    }
}

impl Learner for ZhengLoh {
    type Model = SelectedModel<OlsModel>;

    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error> {
        let schema = data.schema();
        let subsets = OlsSubsets::new(data, self.ols.intercept)?;
        let named = schema.terms_named(&self.forced)?;
        let (mut terms, free): (Vec<usize>, Vec<usize>) =
            (0..schema.terms().len()).partition(|term| named.contains(term));

        // An aliased term has no Wald statistic, so it is left out as it is from the full model.
        let mut full = subsets.start(&terms)?;
        let mut estimable = Vec::new();
        for term in free {
            if full.peek(term)?.rank > full.deviance().rank {
                full.toggle(term)?;
                estimable.push(term);
            }
        }
        let whole = full.deviance();
        let wald = |term| {
            full.peek(term).map(|less| {
                (
                    (less.value - whole.value) / whole.rank.saturating_sub(less.rank).max(1) as f64,
                    term,
                )
            })
        };
        let mut order: Vec<(f64, usize)> =
            estimable.into_iter().map(wald).collect::<Result<_, _>>()?;
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        order.truncate(
            self.max_size
                .unwrap_or(usize::MAX)
                .saturating_sub(terms.len()),
        );

        let empty = self.ols.fit(&data.select_terms(&[]))?.likelihood()?;
        let inflation = empty.map_or(1.0, |empty| full_inflation(&self.ols, data, &empty));
        let price = inflation * whole.value / (data.observations() - whole.rank as f64)
            * data.observations().ln();
        let score = |fit: risk::authoring::Deviance| {
            fit.value + price * (fit.rank - usize::from(self.ols.intercept)) as f64
        };
        let mut fit = subsets.start(&terms)?;
        let mut best = Subset {
            terms: terms.clone(),
            score: score(fit.deviance()),
        };
        for (_, term) in order {
            fit.toggle(term)?;
            terms.push(term);
            if score(fit.deviance()) < best.score {
                best = Subset {
                    terms: terms.clone(),
                    score: score(fit.deviance()),
                };
            }
        }
        best.terms.sort_unstable();
        let mut selection = Selection::new(schema, "The Zheng–Loh ordering", "penalised RSS", best);
        selection
            .notes
            .extend((inflation != 1.0).then(|| tempering_note(inflation)));
        SelectedModel::fit(&self.ols, data, selection)
    }
}

impl Tunable for ZhengLoh {}
