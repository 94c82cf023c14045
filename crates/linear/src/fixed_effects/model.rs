//! A fitted regression with fixed effects.

use std::sync::Arc;

use core_linalg::expect_length;
use risk::{Dataset, Error, Forecast, Likelihood, MatRef, Model, Schema, Statistic, Summary};
use serde::Serialize;

use crate::OlsModel;

/// Slopes, and an effect for each level of the absorbed terms.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FixedEffectsModel {
    pub(super) schema: Arc<Schema>,
    /// The absorbed terms, ascending.
    pub(super) terms: Vec<usize>,
    pub(super) effects: Vec<Vec<f64>>,
    pub(super) intercept: f64,
    /// The response's sum of squares about its mean.
    pub(super) total_squares: f64,
    pub(super) within: OlsModel,
}

core_linalg::checked_deserialize!(FixedEffectsModel {
    schema,
    terms,
    effects,
    intercept,
    total_squares,
    within
});
risk::model_kind!("fixed_effects", FixedEffectsModel);

impl FixedEffectsModel {
    /// The regression on the other terms, of what the fixed effects leave. It has the slopes and their standard errors.
    pub fn within(&self) -> &OlsModel {
        &self.within
    }

    /// The effect of each level of an absorbed term. Their mean over the training rows is 0.
    pub fn effects(&self, term: &str) -> Option<&[f64]> {
        let place = self
            .terms
            .binary_search(&self.schema.term(term).ok()?)
            .ok()?;
        Some(&self.effects[place])
    }

    fn validate(&self) -> Result<(), String> {
        expect_length(
            "sets of fixed effects",
            self.effects.len(),
            self.terms.len(),
        )?;
        for (&term, effects) in self.terms.iter().zip(&self.effects) {
            let levels = self
                .schema
                .terms()
                .get(term)
                .and_then(|term| term.levels())
                .ok_or("an absorbed term has no levels")?;
            expect_length("fixed effects", effects.len(), levels.len())?;
        }
        let others = self
            .schema
            .select_terms(&self.schema.terms_besides(&self.terms));
        if others.terms() == self.within.schema().terms() {
            Ok(())
        } else {
            Err("the slopes are of other terms".to_owned())
        }
    }
}

impl Model for FixedEffectsModel {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        risk::authoring::forecast_as_dataset(self, x)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        self.schema.check_codes_match(data.schema())?;
        let mut values = self
            .within
            .forecast_for(&data.select_terms(&self.schema.terms_besides(&self.terms)))?
            .values;
        values.iter_mut().for_each(|value| *value += self.intercept);
        let absorbed = data.select_terms(&self.terms);
        let codes = absorbed.codes()?;
        for (effects, codes) in self.effects.iter().zip(codes.view().col_iter()) {
            values
                .iter_mut()
                .zip(codes.iter())
                .for_each(|(value, &code)| *value += effects.get(code as usize).unwrap_or(&0.0));
        }
        Forecast::from_values(values)
    }

    fn summary(&self) -> Summary {
        let mut summary = self.within.summary();
        summary.title =
            summary
                .title
                .replacen("Least squares", "Least squares with fixed effects", 1);
        let unexplained = self.within.rss() / self.total_squares;
        let df = self.within.residual_df();
        let total_df = df + self.within.rank() as f64 - 1.0;
        summary.statistics.push(Statistic::new(
            "within_r_squared",
            "R² within",
            self.within.r_squared(),
        ));
        for statistic in &mut summary.statistics {
            let value = match statistic.name {
                "r_squared" => 1.0 - unexplained,
                "adj_r_squared" => 1.0 - unexplained * total_df / df,
                _ => continue,
            };
            *statistic = Statistic::new(statistic.name, statistic.label, value);
        }
        let absorbed = self
            .terms
            .iter()
            .zip(&self.effects)
            .map(|(&term, effects)| {
                format!(
                    "`{}` ({} levels)",
                    self.schema.terms()[term].name,
                    effects.len()
                )
            });
        let absorbed = absorbed.collect::<Vec<_>>().join(" and ");
        summary.notes.insert(0, format!("The fixed effects of {absorbed} are absorbed. They are not listed, but forecasts use them. A column that they explain wholly counts as constant."));
        summary
    }

    fn likelihood(&self) -> Result<Option<Likelihood>, Error> {
        self.within.likelihood()
    }
}
