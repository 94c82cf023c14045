//! A neural network with one hidden layer of logistic units, and weight decay.
//!
//! The loss has many local minima, so the best of several random starts is kept. Cost: O(nkp) a step, for a few hundred steps.
//! Invariant: each start has its own random stream.

mod lbfgs;
mod loss;

use core_linalg::{LinearPredictor, MatRef, Matrix, expect_length};
use rand::RngExt;
use rayon::prelude::*;
use risk::authoring::random_stream;
use risk::{
    Dataset, Error, Forecast, Learner, Model, Schema, Setting, Simpler, Statistic, Summary,
    Tunable, format_number,
};
use serde::Serialize;

use crate::checks::{Choices, count, non_negative};
use crate::classes::{
    Targets, check_present_or_none, from_outputs, labelled_sample, outputs_for, squash,
};
use crate::scaling::Scaling;
use loss::Loss;

const HIDDEN: Choices = Choices::open("hidden", Simpler::Smaller);

/// Far more units or starts than a network of this kind can use, so a larger count is a slip that would run for days.
const MAX_HIDDEN: usize = 1000;
const MAX_STARTS: usize = 1000;

/// A loss below this for each row is a perfect fit.
const PERFECT: f64 = 1e-8;

/// A network for classes or a number. Give it a number of [`hidden`](Self::hidden) units, or have one [`tuned`](Tunable::tuned).
///
/// ```
/// use classify::prelude::*;
///
/// let x = Matrix::from_fn(100, 1, |i, _| i as f64);
/// let data = Dataset::classified(&x, &(0..100).map(|i| (30..70).contains(&i)).collect::<Vec<_>>())?;
/// let model = Network::default().hidden(3).decay(0.01).fit(&data)?;
/// assert_eq!(model.predict(Matrix::from_columns(&[[10.0, 50.0, 90.0]]).as_ref())?, [0.0, 1.0, 0.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    hidden: Choices,
    decay: f64,
    starts: usize,
    standardize: bool,
    seed: u64,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            hidden: HIDDEN,
            decay: 0.5,
            starts: 3,
            standardize: true,
            seed: 0,
        }
    }
}

impl Network {
    /// The number of hidden units.
    pub fn hidden(self, units: usize) -> Self {
        self.hidden_grid([units])
    }

    /// The numbers to tune over.
    pub fn hidden_grid(self, counts: impl IntoIterator<Item = usize>) -> Self {
        Self {
            hidden: HIDDEN.of_counts(counts),
            ..self
        }
    }

    /// The factor on the sum of squared weights, which is added to the summed loss; 0.5 by default.
    /// A numeric response is standardised first.
    pub fn decay(self, decay: f64) -> Self {
        Self { decay, ..self }
    }

    /// The number of random starts; 3 by default.
    pub fn starts(self, starts: usize) -> Self {
        Self { starts, ..self }
    }

    /// Whether to standardise the columns, as is the default.
    pub fn standardize(self, standardize: bool) -> Self {
        Self {
            standardize,
            ..self
        }
    }

    /// The seed that draws the starts.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn best_start(&self, loss: &Loss<'_>, total_variance: f64) -> Result<lbfgs::Minimum, Error> {
        let inner = loss.x.ncols() * loss.hidden;
        let width = loss.x.ncols();
        let descend = |start: usize| {
            let mut generator = random_stream(self.seed, start as u64);
            // Each unit's input starts with a spread near 1, where the logistic curve bends.
            let range = |at: usize| {
                if at < inner && at % width + 1 < width {
                    (3.0 / total_variance.max(1.0)).sqrt()
                } else {
                    0.7
                }
            };
            let point = (0..loss.parameters())
                .map(|at| range(at) * generator.random_range(-1.0..1.0))
                .collect();
            lbfgs::minimize(
                |weights| loss.evaluate(weights),
                point,
                PERFECT * loss.weights.iter().sum::<f64>(),
            )
        };
        let minima: Vec<_> = (0..count("starts", self.starts, MAX_STARTS)?)
            .into_par_iter()
            .map(descend)
            .collect();
        let best = minima
            .into_iter()
            .flatten()
            .min_by(|a, b| a.value.total_cmp(&b.value));
        best.ok_or(Error::NotConverged {
            solver: "the network",
            remedy: "raise the decay, or standardise the columns",
        })
    }
}

impl Learner for Network {
    type Model = NetworkModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<NetworkModel, Error> {
        self.hidden.fit(self, data)
    }
}

impl Tunable for Network {
    fn has_choices(&self) -> bool {
        self.hidden.is_open()
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        let fewest = data
            .schema()
            .classes()
            .len()
            .div_ceil(3)
            .next_power_of_two()
            .min(8) as f64;
        self.hidden
            .grid(|| Ok([1.0, 2.0, 4.0, 8.0].map(|factor| factor * fewest).to_vec()))
    }

    fn beyond(&self, _: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        self.hidden.past_end(grid, best, 2.0, 1)
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<NetworkModel>, Error> {
        let sample = labelled_sample(data)?;
        let decay = non_negative("decay", self.decay)?;
        let y = data.y()?;
        let scaling = Scaling::learn(data, self.standardize)?;
        let weights = sample.weights();
        let mut x = scaling.apply(data.try_x()?)?;
        x.push_column(&vec![1.0; y.len()]);
        let Targets {
            classes,
            values: targets,
            level,
            unit,
        } = Targets::of(data)?;
        let model = |hidden: usize| {
            let loss = Loss {
                x: &x,
                targets: &targets,
                weights: &weights,
                classes: classes.len(),
                hidden,
                decay,
            };
            let best = self.best_start(&loss, scaling.total_variance())?;
            let [inner, outer] = loss.layers(&best.point);
            let hidden = functions(inner, 0.0, 1.0);
            let outputs = functions(outer, level, unit);
            Ok(NetworkModel {
                scaling: scaling.clone(),
                classes: classes.clone(),
                hidden,
                outputs,
                decay,
                steps: best.steps,
            })
        };
        self.hidden
            .counts_in(grid, MAX_HIDDEN)?
            .into_iter()
            .map(model)
            .collect()
    }
}

/// For each column of weights, with its bias last, the function level + unit × its weighted sum.
fn functions(layer: MatRef<'_, f64>, level: f64, unit: f64) -> Vec<LinearPredictor> {
    let inputs = layer.nrows() - 1;
    let function = |to: usize| {
        LinearPredictor::new(
            inputs,
            level + unit * layer[(inputs, to)],
            (0..inputs).map(|from| (from, 0.0, unit * layer[(from, to)])),
        )
    };
    (0..layer.ncols()).map(function).collect()
}

/// A fitted network.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NetworkModel {
    scaling: Scaling,
    /// The classes that the training rows had; none for a number.
    classes: Vec<usize>,
    hidden: Vec<LinearPredictor>,
    outputs: Vec<LinearPredictor>,
    decay: f64,
    steps: usize,
}

core_linalg::checked_deserialize!(NetworkModel {
    scaling,
    classes,
    hidden,
    outputs,
    decay,
    steps
});
risk::model_kind!("network", NetworkModel);

impl NetworkModel {
    fn validate(&self) -> Result<(), String> {
        check_present_or_none(self.schema(), &self.classes)?;
        expect_length(
            "outputs",
            self.outputs.len(),
            outputs_for(self.classes.len()),
        )?;
        self.hidden
            .iter()
            .try_for_each(|unit| self.scaling.check_width(unit.predictors()))?;
        self.outputs.iter().try_for_each(|output| {
            expect_length("hidden units", output.predictors(), self.hidden.len())
        })
    }
}

impl Model for NetworkModel {
    fn schema(&self) -> &Schema {
        self.scaling.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        let scaled = self.scaling.apply(x)?;
        let mut units = Matrix::zeros(x.nrows(), 0);
        for unit in &self.hidden {
            units.push_column(&Forecast::from_values(unit.predict(scaled.as_ref()))?.values);
        }
        squash(units.values_mut());
        from_outputs(
            self.schema(),
            &self.classes,
            &self
                .outputs
                .iter()
                .map(|output| output.predict(units.as_ref()))
                .collect::<Vec<_>>(),
        )
    }

    fn summary(&self) -> Summary {
        Summary {
            title: format!(
                "Neural network, hidden = {}, decay = {}",
                self.hidden.len(),
                format_number(self.decay)
            ),
            statistics: vec![Statistic::new(
                "iterations",
                "iterations",
                self.steps as f64,
            )],
            notes: self.scaling.note().into_iter().collect(),
            ..Summary::default()
        }
    }
}
