//! Support vector machines: maximise Σα − ½ΣΣαᵢαⱼyᵢyⱼK(xᵢ, xⱼ) with 0 ≤ αᵢ ≤ cost × weightᵢ and Σαᵢyᵢ = 0.
//!
//! More classes are fitted one against one. Cost: about O(nk × support vectors), and O(nk²) for a linear soft margin.
//! Invariant: memory is never n².

mod calibrate;
mod dual;
mod machine;
mod model;
mod primal;
mod smo;

use rayon::prelude::*;
use risk::authoring::{FoldLosses, SharedSplitter};
use risk::{
    Dataset, Error, Learner, Metric, SafeDefault, Setting, Simpler, Splits, Splitter, Tunable,
};

use crate::checks::{Choices, positive};
use crate::classes::present;
use crate::kernel::Kernel;
use crate::kernel::ScaledKernel;
use crate::scaling::Scaling;
use calibrate::{HeldOut, Sigmoid};
pub use machine::Machine;
pub use model::SvmModel;

const COSTS: Choices = Choices::open("cost", Simpler::Smaller);

/// A fit's cost grows faster than its rows, so beyond this many, tuning tries only two costs.
const MANY_ROWS: usize = 50_000;

/// Each pair of classes has a machine.
const MAX_CLASSES: usize = 200;

/// A support vector classifier. Give it a [`cost`](Self::cost) or a [`hard_margin`](Self::hard_margin), or have the cost
/// [`tuned`](Tunable::tuned).
///
/// ```
/// use classify::prelude::*;
///
/// let x = Matrix::from_columns(&[[0.0, 1.0, 5.0, 9.0]]);
/// let svm = Svm::default().kernel(Kernel::Linear).standardize(false).hard_margin();
/// let model = svm.fit(&Dataset::classified(&x, &["a", "a", "b", "b"])?)?;
/// assert_eq!((model.machines()[0].support(), model.machines()[0].margin()), (&[1, 2][..], Some(2.0)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Svm {
    kernel: Kernel,
    gamma: Option<f64>,
    /// `None` for a hard margin.
    costs: Option<Choices>,
    standardize: bool,
    calibration: Option<SharedSplitter>,
}

impl Default for Svm {
    fn default() -> Self {
        Self {
            kernel: Kernel::Rbf,
            gamma: None,
            costs: Some(COSTS),
            standardize: true,
            calibration: None,
        }
    }
}

impl Svm {
    /// The kernel; RBF by default.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// The kernel's γ. By default it is one over the columns' total variance, so 1/k once they are standardised.
    pub fn gamma(self, gamma: f64) -> Self {
        Self {
            gamma: Some(gamma),
            ..self
        }
    }

    /// The price of a row inside the margin.
    pub fn cost(self, cost: f64) -> Self {
        self.cost_grid([cost])
    }

    /// The costs to tune over.
    pub fn cost_grid(self, costs: impl IntoIterator<Item = f64>) -> Self {
        Self {
            costs: Some(COSTS.of(costs)),
            ..self
        }
    }

    /// Allows no row inside the margin. If the classes overlap, fitting gives [`Error::Inseparable`].
    pub fn hard_margin(self) -> Self {
        Self {
            costs: None,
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

    /// Gives probabilities, calibrated on the held-out rows of [`SafeDefault`].
    pub fn probabilities(self) -> Self {
        self.calibrated_on(SafeDefault::default())
    }

    /// Gives probabilities, calibrated on the held-out rows of these folds.
    pub fn calibrated_on(self, splitter: impl Splitter + 'static) -> Self {
        Self {
            calibration: Some(SharedSplitter::new(splitter)),
            ..self
        }
    }

    fn fit_machines(&self, data: &Dataset<'_>, cost: Option<f64>) -> Result<SvmModel, Error> {
        data.classification_sample()?;
        let classes = present(data)?;
        let scaling = Scaling::learn(data, self.standardize)?;
        if classes.len() > MAX_CLASSES {
            return Err(Error::TooLarge {
                what: "classes",
                size: classes.len(),
                limit: MAX_CLASSES,
                remedy: "merge rare classes, or fit LDA",
            });
        }
        let kernel = ScaledKernel::new(&self.kernel, self.gamma, scaling.total_variance())?;
        let scaled = scaling.apply(data.try_x()?)?;
        let pairs = classes.iter().enumerate().flat_map(|(at, &earlier)| {
            classes[at + 1..].iter().map(move |&later| [earlier, later])
        });
        let fit = |pair| Machine::fit(data, &scaled, pair, &kernel, cost.unwrap_or(f64::INFINITY));
        let machines: Vec<Result<Machine, Error>> =
            pairs.collect::<Vec<_>>().into_par_iter().map(fit).collect();
        Ok(SvmModel {
            scaling,
            kernel,
            cost,
            machines: machines.into_iter().collect::<Result<_, _>>()?,
        })
    }

    fn fit_at(&self, data: &Dataset<'_>, cost: Option<f64>) -> Result<SvmModel, Error> {
        let mut model = self.fit_machines(data, cost)?;
        let Some(splitter) = &self.calibration else {
            return Ok(model);
        };
        let folds = splitter
            .split_coarsely(data)?
            .map(data, "calibrating", |split| {
                match data.on_rows(&split.train_rows(), |training| {
                    self.fit_machines(training, cost)
                }) {
                    Ok(fold) => {
                        let rows = split.test_rows();
                        let values =
                            data.on_rows(&rows, |test| fold.decision_values(test.try_x()?))?;
                        Ok(Some((
                            fold.machines
                                .iter()
                                .map(Machine::classes)
                                .collect::<Vec<_>>(),
                            rows,
                            values,
                        )))
                    }
                    Err(Error::OneClass { .. }) => Ok(None),
                    Err(error) => Err(error),
                }
            })?;
        let y = data.y()?;
        for machine in &mut model.machines {
            let mut held_out = Vec::new();
            for (pairs, rows, values) in folds.iter().flatten() {
                let Some(column) = pairs.iter().position(|&pair| pair == machine.classes) else {
                    continue;
                };
                let of_pair = rows
                    .iter()
                    .zip(values.column(column))
                    .filter(|(row, _)| machine.classes.contains(&(y[**row] as usize)));
                held_out.extend(of_pair.map(|(&row, &value)| HeldOut {
                    value,
                    is_later: y[row] as usize == machine.classes[1],
                    weight: data.weight(row),
                }));
            }
            machine.sigmoid = Some(Sigmoid::fit(&held_out)?);
        }
        Ok(model)
    }
}

impl Learner for Svm {
    type Model = SvmModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<SvmModel, Error> {
        match &self.costs {
            Some(costs) => costs.fit(self, data),
            None => self.fit_at(data, None),
        }
    }
}

impl Tunable for Svm {
    fn has_choices(&self) -> bool {
        self.costs.as_ref().is_some_and(Choices::is_open)
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        let usual: &[f64] = match self.kernel {
            // On many rows each fit is dear, and the cost matters little.
            _ if data.nrows() > MANY_ROWS => &[0.1, 1.0],
            Kernel::Linear => &[0.001, 0.01, 0.1, 1.0, 10.0, 100.0],
            Kernel::Polynomial { .. } | Kernel::Sigmoid { .. } => {
                &[0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0]
            }
            Kernel::Rbf | Kernel::Custom(_) => &[0.1, 0.3, 1.0, 3.0, 10.0, 30.0],
        };
        let Some(costs) = &self.costs else {
            return Ok(vec![Setting::default()]);
        };
        costs.grid(|| Ok(usual.to_vec()))
    }

    fn beyond(&self, _: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        let past = |ratio| {
            self.costs
                .iter()
                .flat_map(move |costs| costs.past_end(grid, best, ratio, 1))
        };
        [0.2, 5.0].into_iter().flat_map(past).collect()
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<SvmModel>, Error> {
        match &self.costs {
            Some(costs) => costs
                .values_in(grid)?
                .into_iter()
                .map(|cost| self.fit_at(data, Some(positive("cost", cost)?)))
                .collect(),
            None => grid.iter().map(|_| self.fit(data)).collect(),
        }
    }

    /// The error rate is that of the machines' own votes, which spares a calibration in every fold at every cost.
    fn losses(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        grid: &[Setting],
        metric: Metric,
    ) -> Result<Vec<FoldLosses>, Error> {
        let calibration = self
            .calibration
            .clone()
            .filter(|_| metric != Metric::ErrorRate);
        risk::authoring::losses_by_refitting(
            &Self {
                calibration,
                ..self.clone()
            },
            data,
            splits,
            grid,
            metric,
        )
    }
}
