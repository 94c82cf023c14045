//! Linear discriminant analysis: class k's log odds against class 0 are (μₖ − μ₀)ᵀΣ⁻¹(x − ½(μₖ + μ₀)) + log(πₖ/π₀).
//!
//! Cost: O(nk² + k³). Invariant: without shrinkage, no invertible recombination of the columns changes a forecast.

use core_linalg::{MatRef, expect_length};
use risk::authoring::FromMoments;
use risk::parts::{Parts, Path, Side};
use risk::{
    Coefficient, Dataset, Equation, Error, Forecast, Learner, Model, Schema, Setting, Summary,
};
use serde::Serialize;

use super::covariance::Classes;
use crate::classes::{check_present, from_log_scores, log_priors};

super::gaussian_learner! {
    /// Normal classes that share one covariance matrix.
    ///
    /// ```
    /// use classify::prelude::*;
    ///
    /// let x = Matrix::from_columns(&[[-1.0, 1.0, 1.0, 3.0]]);
    /// let model = Lda::default().fit(&Dataset::classified(&x, &["low", "low", "high", "high"])?)?;
    /// assert!((model.log_odds()[0].slopes()[0] + 2.0).abs() < 1e-12);
    /// # Ok::<(), Error>(())
    /// ```
    Lda, "the classes' shares of the rows"
}

impl Learner for Lda {
    type Model = LdaModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<LdaModel, Error> {
        self.fit_classes(data, Classes::new(data, self.shrinkage)?)
    }

    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        _: &[Setting],
    ) -> Result<Vec<Path<LdaModel>>, Error> {
        super::on_parts::fit_parts(parts, sides, self.shrinkage, |data, classes| {
            self.fit_classes(data, classes)
        })
    }
}

impl Lda {
    fn fit_classes(&self, data: &Dataset<'_>, mut classes: Classes<'_>) -> Result<LdaModel, Error> {
        let priors = log_priors(data, self.priors.as_deref())?;
        let pooled = classes.pooled()?;
        let against_first = |place: usize| {
            let slopes = pooled.solve(&classes.contrast(place, 0));
            classes.equation(classes.function(priors[place] - priors[0], [0, place], &slopes))
        };
        let log_odds = (1..priors.len())
            .map(against_first)
            .collect::<Result<_, _>>()?;
        Ok(LdaModel {
            notes: classes.notes(),
            classes: classes.present,
            log_odds,
        })
    }
}

impl FromMoments for Lda {
    fn check_moments_suffice(&self) -> Result<(), Error> {
        if self.shrinkage == super::Shrinkage::Auto {
            Err(Error::NeedsRows {
                what: "automatic shrinkage",
            })
        } else {
            Ok(())
        }
    }
}

/// A fitted linear discriminant.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LdaModel {
    classes: Vec<usize>,
    log_odds: Vec<Equation>,
    notes: Vec<String>,
}

core_linalg::checked_deserialize!(LdaModel {
    classes,
    log_odds,
    notes
});
risk::model_kind!("lda", LdaModel);

impl LdaModel {
    /// Each later class's log odds against the first.
    pub fn log_odds(&self) -> &[Equation] {
        &self.log_odds
    }

    fn validate(&self) -> Result<(), String> {
        check_present(
            self.log_odds
                .first()
                .ok_or("there is no equation")?
                .schema(),
            &self.classes,
        )?;
        expect_length("classes", self.classes.len(), self.log_odds.len() + 1)
    }
}

impl Model for LdaModel {
    fn schema(&self) -> &Schema {
        self.log_odds[0].schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        let later = self
            .log_odds
            .iter()
            .map(|equation| Ok(equation.evaluate(x)?.values));
        let scores: Vec<Vec<f64>> = [Ok(vec![0.0; x.nrows()])]
            .into_iter()
            .chain(later)
            .collect::<Result<_, Error>>()?;
        from_log_scores(self.schema(), &self.classes, &scores)
    }

    fn summary(&self) -> Summary {
        let name = |place: usize| &self.schema().classes()[self.classes[place]];
        let has_several = self.log_odds.len() > 1;
        let of_class = |(at, equation): (usize, &Equation)| {
            let class = has_several.then(|| name(at + 1).clone());
            equation
                .coefficients()
                .into_iter()
                .map(move |row| Coefficient {
                    class: class.clone(),
                    ..row
                })
        };
        let whose = if has_several {
            "each class".to_owned()
        } else {
            format!("`{}`", name(1))
        };
        let meaning = format!(
            "The coefficients are for the log odds of {whose} against `{}`.",
            name(0)
        );
        Summary {
            title: "Linear discriminant analysis".to_owned(),
            coefficients: self
                .log_odds
                .iter()
                .enumerate()
                .flat_map(of_class)
                .collect(),
            notes: [meaning]
                .into_iter()
                .chain(self.notes.iter().cloned())
                .collect(),
            ..Summary::default()
        }
    }
}
