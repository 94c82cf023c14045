//! The Bayes rule: predict the class with the largest πₖfₖ(x) or, given costs, the least expected cost.
//!
//! Invariant: if the priors and densities are true, no rule has a lower risk.

mod costs;

use core_linalg::MatRef;
pub use costs::{CostModel, Costs, WithCosts};
use risk::{Error, Forecast, Model, Schema, Summary};

use crate::classes::{from_log_scores, normalized_priors};

/// The best possible classifier, for classes whose densities are known. Nothing is fitted.
///
/// ```
/// use classify::{BayesRule, prelude::*};
///
/// let schema = Schema::new(vec![Term::numeric("x")]).with_classes(vec!["N(0, 1)".into(), "N(1, 1)".into()]);
/// let rule = BayesRule::new(schema, &[0.5, 0.5], |class, x: &[f64]| -(x[0] - class as f64).powi(2) / 2.0)?;
/// assert_eq!(rule.predict(Matrix::from_columns(&[[0.49, 0.51]]).as_ref())?, [0.0, 1.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct BayesRule<F> {
    schema: Schema,
    priors: Vec<f64>,
    log_density: F,
}

impl<F: Fn(usize, &[f64]) -> f64 + Send + Sync> BayesRule<F> {
    /// The rule for the schema's classes, given `log_density(class, row)` up to a constant that they share.
    ///
    /// # Errors
    /// [`Error::NeedsClasses`]; [`Error::InvalidParameter`] unless each class has a positive prior.
    pub fn new(schema: Schema, priors: &[f64], log_density: F) -> Result<Self, Error> {
        if schema.classes().is_empty() {
            return Err(Error::NeedsClasses {
                response: schema.response().to_owned(),
            });
        }
        Ok(Self {
            priors: normalized_priors(priors, schema.classes().len())?,
            schema,
            log_density,
        })
    }
}

impl<F: Fn(usize, &[f64]) -> f64 + Send + Sync> Model for BayesRule<F> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.schema.check(x)?;
        let mut scores = vec![Vec::new(); self.priors.len()];
        for row in x
            .row_iter()
            .map(|row| row.iter().copied().collect::<Vec<f64>>())
        {
            scores.iter_mut().enumerate().for_each(|(class, column)| {
                column.push(self.priors[class].ln() + (self.log_density)(class, &row))
            });
        }
        from_log_scores(
            &self.schema,
            &(0..scores.len()).collect::<Vec<_>>(),
            &scores,
        )
    }

    fn summary(&self) -> Summary {
        Summary {
            title: "The Bayes rule".to_owned(),
            ..Summary::default()
        }
    }
}
