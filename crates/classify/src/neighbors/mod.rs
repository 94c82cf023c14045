//! Exact k nearest neighbours, by Euclidean distance: a vote for a class, and a mean for a number.
//!
//! Cost: one search a row serves every k. Invariant: a row's forecast depends on neither its batch nor the training rows' order.

mod index;
mod nearest;
mod reference;
mod screen;

use std::sync::Arc;

use core_linalg::MatRef;
use risk::authoring::FoldLosses;
use risk::{
    Dataset, Error, Forecast, Learner, Metric, Model, Schema, Setting, Simpler, Splits, Summary,
    Tunable,
};
use serde::Serialize;

use crate::checks::Choices;
use reference::Reference;

const NEIGHBORS: Choices = Choices::open("neighbors", Simpler::Larger);

/// Odd, so that two classes seldom tie, and spaced by ratio, since the variance falls as 1/k.
const USUAL_GRID: [usize; 17] = [
    1, 3, 5, 7, 9, 11, 15, 21, 31, 41, 51, 71, 101, 151, 201, 301, 501,
];

/// Nearest neighbours. Give it a number of [`neighbors`](Self::neighbors), or have one [`tuned`](Tunable::tuned).
///
/// Counts count toward that number. Relative weights only weigh the vote.
///
/// ```
/// use classify::prelude::*;
///
/// let x = Matrix::from_columns(&[[1.0, 2.0, 4.0, 9.0]]);
/// let model = Knn::default().neighbors(2).fit(&Dataset::new(&x, &[10.0, 20.0, 40.0, 90.0])?)?;
/// assert_eq!(model.predict(Matrix::from_columns(&[[3.5]]).as_ref())?, [30.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Knn {
    neighbors: Choices,
    standardize: bool,
    seed: u64,
}

impl Default for Knn {
    fn default() -> Self {
        Self {
            neighbors: NEIGHBORS,
            standardize: true,
            seed: 0,
        }
    }
}

impl Knn {
    /// The number of neighbours. Any row tied with the last of them counts too.
    pub fn neighbors(self, neighbors: usize) -> Self {
        self.neighbor_grid([neighbors])
    }

    /// The numbers to tune over. In a fold with fewer rows than one of them, all the rows vote.
    pub fn neighbor_grid(self, counts: impl IntoIterator<Item = usize>) -> Self {
        Self {
            neighbors: NEIGHBORS.of_counts(counts),
            ..self
        }
    }

    /// Whether to standardise the columns, as is the default.
    pub fn standardize(self, standardize: bool) -> Self {
        Self {
            standardize,
            ..self
        }
    }

    /// The seed that settles a tied vote.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl Learner for Knn {
    type Model = KnnModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<KnnModel, Error> {
        self.neighbors.fit(self, data)
    }
}

impl Tunable for Knn {
    fn has_choices(&self) -> bool {
        self.neighbors.is_open()
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        let counts = USUAL_GRID.into_iter().map(|count| count as f64);
        self.neighbors.grid(|| {
            Ok(counts
                .filter(|&count| count == 1.0 || 2.0 * count <= data.observations())
                .collect())
        })
    }

    fn beyond(&self, data: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        let mut further = self.neighbors.past_end(grid, best, 2.0, 1);
        further.retain(|setting| {
            setting
                .values()
                .all(|(_, count)| 2.0 * count <= data.observations())
        });
        further
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<KnnModel>, Error> {
        let reference = Arc::new(Reference::new(data, self.standardize)?);
        let counts = self
            .neighbors
            .counts_in(grid, data.observations().ceil() as usize)?;
        Ok(counts
            .into_iter()
            .map(|neighbors| KnnModel {
                reference: Arc::clone(&reference),
                neighbors,
                seed: self.seed,
            })
            .collect())
    }

    fn losses(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        grid: &[Setting],
        metric: Metric,
    ) -> Result<Vec<FoldLosses>, Error> {
        let counts = self
            .neighbors
            .counts_in(grid, data.observations().ceil() as usize)?;
        let fit = |rows: &[usize]| {
            data.on_rows(rows, |training| Reference::new(training, self.standardize))
        };
        risk::authoring::losses_by_forecasting(
            data,
            splits,
            grid.len(),
            metric,
            fit,
            |reference, test| {
                reference
                    .forecasts(test.try_x()?, &counts, self.seed)?
                    .iter()
                    .map(|forecast| metric.total(forecast, test))
                    .collect()
            },
        )
    }
}

/// The training rows, ready to be searched. Its probabilities are shares of the vote.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KnnModel {
    reference: Arc<Reference>,
    neighbors: usize,
    seed: u64,
}

core_linalg::checked_deserialize!(KnnModel {
    reference,
    neighbors,
    seed
});
risk::model_kind!("knn", KnnModel);

impl KnnModel {
    fn validate(&self) -> Result<(), String> {
        if self.neighbors == 0 {
            Err("there are no neighbours".to_owned())
        } else {
            self.reference.validate()
        }
    }
}

impl Model for KnnModel {
    fn schema(&self) -> &Schema {
        self.reference.scaling.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        Ok(self
            .reference
            .forecasts(x, &[self.neighbors], self.seed)?
            .remove(0))
    }

    fn summary(&self) -> Summary {
        let notes = self.reference.scaling.note().into_iter().collect();
        Summary {
            title: format!("Nearest neighbours, k = {}", self.neighbors),
            notes,
            ..Summary::default()
        }
    }
}
