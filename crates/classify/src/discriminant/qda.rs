//! Quadratic discriminant analysis: δₖ = −½log|Σₖ| − ½(x − μₖ)ᵀΣₖ⁻¹(x − μₖ) + log πₖ.
//!
//! Cost: O(nk²), and O(k³) a class. Invariant: where the classes' covariances are equal, it is LDA.

use std::sync::Arc;

use core_linalg::{LinearPredictor, MatRef, expect_length};
use risk::parts::{Parts, Path, Side};
use risk::{Dataset, Error, Forecast, Learner, Model, Schema, Setting, Summary};
use serde::{Deserialize, Serialize};

use super::covariance::{Classes, Spread};
use crate::classes::{check_present, from_log_scores, log_priors};

super::gaussian_learner! {
    /// Normal classes, each with its own covariance matrix.
    ///
    /// ```
    /// use classify::prelude::*;
    ///
    /// let x = Matrix::from_columns(&[[-0.1, 0.1, -5.0, 5.0]]);
    /// let model = Qda::default().fit(&Dataset::classified(&x, &["calm", "calm", "wild", "wild"])?)?;
    /// assert_eq!(model.predict(x.as_ref())?, [0.0, 0.0, 1.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    Qda, "the classes' shares of the rows"
}

impl Learner for Qda {
    type Model = QdaModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<QdaModel, Error> {
        self.fit_classes(data, Classes::new(data, self.shrinkage)?)
    }

    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        _: &[Setting],
    ) -> Result<Vec<Path<QdaModel>>, Error> {
        super::on_parts::fit_parts(parts, sides, self.shrinkage, |data, classes| {
            self.fit_classes(data, classes)
        })
    }
}

impl Qda {
    fn fit_classes(&self, data: &Dataset<'_>, mut classes: Classes<'_>) -> Result<QdaModel, Error> {
        let priors = log_priors(data, self.priors.as_deref())?;
        let spreads = classes.spreads(
            &(0..priors.len())
                .map(|place| vec![place])
                .collect::<Vec<_>>(),
        )?;
        let normal = |(place, spread): (usize, &Spread)| {
            let inverse = spread.factor.inverse_factor();
            Normal {
                constant: priors[place]
                    + inverse
                        .diagonal()
                        .iter()
                        .map(|entry| entry.ln())
                        .sum::<f64>(),
                axes: (0..inverse.ncols())
                    .map(|axis| classes.function(0.0, [place; 2], inverse.column(axis)))
                    .collect(),
            }
        };
        let normals = spreads.iter().enumerate().map(normal).collect();
        Ok(QdaModel {
            schema: Arc::clone(data.schema()),
            notes: classes.notes(),
            classes: classes.present,
            normals,
        })
    }
}

/// A fitted quadratic discriminant.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct QdaModel {
    schema: Arc<Schema>,
    classes: Vec<usize>,
    normals: Vec<Normal>,
    notes: Vec<String>,
}

core_linalg::checked_deserialize!(QdaModel {
    schema,
    classes,
    normals,
    notes
});
risk::model_kind!("qda", QdaModel);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Normal {
    constant: f64,
    /// Functions that are independent standard normals within the class.
    axes: Vec<LinearPredictor>,
}

impl QdaModel {
    fn validate(&self) -> Result<(), String> {
        check_present(&self.schema, &self.classes)?;
        expect_length("class densities", self.normals.len(), self.classes.len())?;
        let mut axes = self.normals.iter().flat_map(|normal| &normal.axes);
        axes.try_for_each(|axis| expect_length("columns", axis.predictors(), self.schema.width()))
    }
}

impl Model for QdaModel {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.schema.check(x)?;
        let score = |normal: &Normal| {
            let mut scores = vec![normal.constant; x.nrows()];
            for axis in &normal.axes {
                scores
                    .iter_mut()
                    .zip(axis.predict(x))
                    .for_each(|(score, z)| *score -= z * z / 2.0);
            }
            scores
        };
        from_log_scores(
            &self.schema,
            &self.classes,
            &self.normals.iter().map(score).collect::<Vec<_>>(),
        )
    }

    fn summary(&self) -> Summary {
        Summary {
            title: "Quadratic discriminant analysis".to_owned(),
            notes: self.notes.clone(),
            ..Summary::default()
        }
    }
}
