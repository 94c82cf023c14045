//! Classification by regression: fit each class's 0/1 indicator and predict the class fitted highest.
//!
//! With two classes that is one regression, cut at ½. Cost: one fit a class.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, expect_length};
use serde::Serialize;

use crate::{Dataset, Error, Forecast, Learner, Model, Schema, Setting, Summary, Tunable};

/// Turns any regression learner into a classifier. Fitted values are not probabilities, so it gives none.
///
/// ```
/// use risk::prelude::*;
///
/// let data = Dataset::classified(Matrix::zeros(3, 0), &["a", "b", "b"])?;
/// assert_eq!(RegressionRoute::new(Baseline).fit(&data)?.predict(data.x())?, [1.0; 3]); // ⅔ is above ½
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegressionRoute<L>(L);

impl<L: Learner> RegressionRoute<L> {
    /// The classifier that regresses with `learner`.
    pub fn new(learner: L) -> Self {
        Self(learner)
    }
}

/// The regression of each class's indicator; with two classes, of the later one alone.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RegressionRouteModel<M> {
    schema: Arc<Schema>,
    members: Vec<M>,
}

core_linalg::checked_deserialize!(RegressionRouteModel<M: Model> { schema, members });

fn regressed_classes(schema: &Schema) -> std::ops::Range<usize> {
    usize::from(schema.classes().len() == 2)..schema.classes().len()
}

fn indicators<'a>(data: &Dataset<'a>) -> Result<Vec<Dataset<'a>>, Error> {
    data.classification_rows()?;
    let y = data.y()?;
    let indicator = |class| {
        data.clone().with_response(
            &y.iter()
                .map(|&label| f64::from(label as usize == class))
                .collect::<Vec<_>>(),
        )
    };
    regressed_classes(data.schema()).map(indicator).collect()
}

impl<L: Learner> Learner for RegressionRoute<L> {
    type Model = RegressionRouteModel<L::Model>;

    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error> {
        let members = indicators(data)?
            .iter()
            .map(|data| self.0.fit(data))
            .collect::<Result<_, _>>()?;
        Ok(RegressionRouteModel {
            schema: Arc::clone(data.schema()),
            members,
        })
    }
}

impl<L: Tunable> Tunable for RegressionRoute<L> {
    fn has_choices(&self) -> bool {
        self.0.has_choices()
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        // The commonest class has the most to explain, and so needs the widest grid.
        let mut indicators = indicators(data)?;
        let weights = data.class_weights()?;
        let regressed = &weights[regressed_classes(data.schema())];
        let commonest = (0..regressed.len())
            .max_by(|&a, &b| regressed[a].total_cmp(&regressed[b]))
            .unwrap_or(0);
        self.0.grid(&indicators.swap_remove(commonest))
    }

    fn beyond(&self, data: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        self.0.beyond(data, grid, best)
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<Self::Model>, Error> {
        let empty = |_| RegressionRouteModel {
            schema: Arc::clone(data.schema()),
            members: Vec::new(),
        };
        let mut models: Vec<Self::Model> = grid.iter().map(empty).collect();
        for indicator in indicators(data)? {
            models
                .iter_mut()
                .zip(self.0.fit_path(&indicator, grid)?)
                .for_each(|(model, fit)| model.members.push(fit));
        }
        Ok(models)
    }
}

impl<M: Model> RegressionRouteModel<M> {
    /// The fitted regressions.
    pub fn members(&self) -> &[M] {
        &self.members
    }

    /// The same classifier over converted regressions.
    pub fn map<N>(self, convert: impl FnMut(M) -> N) -> RegressionRouteModel<N> {
        RegressionRouteModel {
            schema: self.schema,
            members: self.members.into_iter().map(convert).collect(),
        }
    }

    fn validate(&self) -> Result<(), String> {
        if self.schema.classes().len() < 2 {
            return Err("a classifier needs two classes".to_owned());
        }
        expect_length(
            "regressions",
            self.members.len(),
            regressed_classes(&self.schema).len(),
        )?;
        self.members
            .iter()
            .try_for_each(|fit| expect_length("columns", fit.schema().width(), self.schema.width()))
    }
}

impl<M: Model> Model for RegressionRouteModel<M> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        let mut scores =
            Matrix::from_fn(x.nrows(), regressed_classes(&self.schema).start, |_, _| 0.5);
        for regression in &self.members {
            scores.push_column(&regression.predict(x)?);
        }
        Forecast::from_class_scores(&scores)
    }

    fn summary(&self) -> Summary {
        let classes = self.schema.classes();
        let mut summary = self.members[0].summary();
        if let [_, positive] = classes {
            summary.notes.push(format!(
                "Predicts `{positive}` where the fitted value is above ½."
            ));
            return summary;
        }
        summary.statistics.clear();
        summary.coefficients.clear();
        for (class, regression) in classes.iter().zip(&self.members) {
            let of_class = regression.summary().coefficients.into_iter();
            summary
                .coefficients
                .extend(of_class.map(|coefficient| crate::Coefficient {
                    class: Some(class.clone()),
                    ..coefficient
                }));
        }
        summary
            .notes
            .push("Regresses each class's indicator, and predicts the class with the highest fitted value.".to_owned());
        summary
    }
}

crate::model_kind!("regression_route", RegressionRouteModel<M>);
