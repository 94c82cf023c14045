//! Kernel Fisher: project on Σαᵢ K(xᵢ, x), with α = (N + bI)⁻¹(M₀ − M₁).
//!
//! Mⱼ holds the mean kernel against class j, and N the scatter of the kernel's rows within the classes.
//! Cost: O(n³) time and O(n²) memory, and n³/3 for each further b. Invariant: a count is as many copies, in the penalty too.

use std::sync::Arc;

use core_linalg::{Cholesky, MatRef, Matrix, as_column, dot, gram, product};
use risk::{
    Dataset, Error, Forecast, Learner, Model, Schema, Setting, Simpler, Statistic, Summary,
    Tunable, format_number,
};
use serde::Serialize;

use super::fisher::{cut_at_zero, prior_shift};
use crate::checks::{Choices, positive};
use crate::classes::{only_two, used_rows};
use crate::kernel::Kernel;
use crate::kernel::{KernelExpansion, ScaledKernel};
use crate::points::Points;
use crate::scaling::Scaling;

/// The most rows that [`KernelFisher`] takes, since it holds three n × n matrices.
const MAX_KERNEL_FISHER_ROWS: usize = 8000;

const RIDGES: Choices = Choices::open("shrinkage", Simpler::Larger);

/// Fisher's discriminant in a kernel's feature space, for two classes and up to 8000 rows. Give it a [`shrinkage`](Self::shrinkage), or have one
/// [`tuned`](Tunable::tuned).
///
/// ```
/// use classify::prelude::*;
///
/// let x = Matrix::from_columns(&[[-3.0, -2.0, -0.5, 0.5, 2.0, 3.0]]);
/// let model = KernelFisher::default().shrinkage(0.1).fit(&Dataset::classified(&x, &[0, 0, 1, 1, 0, 0])?)?;
/// assert_eq!(model.predict(x.as_ref())?, [0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct KernelFisher {
    kernel: Kernel,
    gamma: Option<f64>,
    ridges: Choices,
    priors: Option<Vec<f64>>,
    standardize: bool,
}

impl Default for KernelFisher {
    fn default() -> Self {
        Self {
            kernel: Kernel::Rbf,
            gamma: None,
            ridges: RIDGES,
            priors: None,
            standardize: true,
        }
    }
}

/// The kernel's columns for the rows in use, each less its class's mean, and weighted by √w on both sides.
struct Scatter {
    scaling: Scaling,
    kernel: ScaledKernel,
    centres: Arc<Matrix>,
    roots: Vec<f64>,
    means: [Vec<f64>; 2],
    deviations: Matrix,
}

impl KernelFisher {
    /// The kernel; RBF by default.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// As [`Svm::gamma`](crate::Svm::gamma).
    pub fn gamma(self, gamma: f64) -> Self {
        Self {
            gamma: Some(gamma),
            ..self
        }
    }

    /// The b that is added to the scatter's diagonal.
    pub fn shrinkage(self, b: f64) -> Self {
        self.shrinkage_grid([b])
    }

    /// The values of b to tune over, in place of multiples of the scatter's mean diagonal.
    pub fn shrinkage_grid(self, values: impl IntoIterator<Item = f64>) -> Self {
        Self {
            ridges: RIDGES.of(values),
            ..self
        }
    }

    /// A prior for each class, in place of equal ones. They move the cut as LDA on the projection would.
    pub fn priors(self, priors: impl IntoIterator<Item = f64>) -> Self {
        Self {
            priors: Some(priors.into_iter().collect()),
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

    fn scatter(&self, data: &Dataset<'_>) -> Result<Scatter, Error> {
        let classes = only_two(data)?;
        let rows = used_rows(data);
        let y = data.y()?;
        if rows.len() > MAX_KERNEL_FISHER_ROWS {
            let size = rows.len();
            let limit = MAX_KERNEL_FISHER_ROWS;
            return Err(Error::TooLarge {
                what: "rows in a kernel matrix",
                size,
                limit,
                remedy: "fit a support vector machine",
            });
        }
        let scaling = Scaling::learn(data, self.standardize)?;
        let totals = data.class_weights()?;
        let kernel = ScaledKernel::new(&self.kernel, self.gamma, scaling.total_variance())?;
        let scaled = scaling.apply(data.try_x()?)?;
        let mut deviations =
            kernel.matrix(&Points::new(scaled.as_ref(), &rows), scaled.as_ref(), &rows)?;
        let means = classes.map(|class| {
            let shares: Vec<f64> = rows
                .iter()
                .map(|&row| f64::from(y[row] as usize == class) * data.weight(row) / totals[class])
                .collect();
            product(deviations.as_ref(), as_column(&shares))
                .values()
                .to_vec()
        });
        let roots: Vec<f64> = rows.iter().map(|&row| data.weight(row).sqrt()).collect();
        for (at, &row) in rows.iter().enumerate() {
            let entries = deviations
                .column_mut(at)
                .iter_mut()
                .zip(&means[y[row] as usize])
                .zip(&roots);
            entries.for_each(|((entry, mean), root)| *entry = (*entry - mean) * root * roots[at]);
        }
        let centres = Arc::new(scaled.select(&rows, &(0..data.ncols()).collect::<Vec<_>>()));
        Ok(Scatter {
            scaling,
            kernel,
            centres,
            roots,
            means,
            deviations,
        })
    }
}

impl Learner for KernelFisher {
    type Model = KernelFisherModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<KernelFisherModel, Error> {
        self.ridges.fit(self, data)
    }
}

impl Tunable for KernelFisher {
    fn has_choices(&self) -> bool {
        self.ridges.is_open()
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        self.ridges.grid(|| {
            let Scatter {
                deviations, roots, ..
            } = self.scatter(data)?;
            let diagonal = dot(deviations.values(), deviations.values()) / dot(&roots, &roots);
            Ok((-4..=2)
                .map(|power| 10_f64.powi(power) * if diagonal > 0.0 { diagonal } else { 1.0 })
                .collect())
        })
    }

    fn beyond(&self, _: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        [0.1, 10.0]
            .into_iter()
            .flat_map(|ratio| self.ridges.past_end(grid, best, ratio, 1))
            .collect()
    }

    fn fit_path(
        &self,
        data: &Dataset<'_>,
        grid: &[Setting],
    ) -> Result<Vec<KernelFisherModel>, Error> {
        let shift = prior_shift(data, self.priors.as_deref())?;
        let scatter = self.scatter(data)?;
        let Scatter {
            roots,
            means: [first, second],
            ..
        } = &scatter;
        let within = gram(scatter.deviations.as_ref().transpose());
        let contrast: Vec<f64> = (0..roots.len())
            .map(|at| roots[at] * (first[at] - second[at]))
            .collect();
        let model = |b: f64| {
            let too_small = |_| {
                Error::parameter(
                    "shrinkage",
                    b,
                    "larger, since the scatter matrix is singular to rounding beside it",
                )
            };
            let solved = Cholesky::new(within.as_ref(), positive("shrinkage", b)?)
                .map_err(too_small)?
                .solve(&contrast);
            let spread = product(scatter.deviations.as_ref().transpose(), as_column(&solved));
            let gap = dot(&solved, &contrast);
            let variance = dot(spread.values(), spread.values()) / dot(roots, roots);
            let coefficients: Vec<f64> = solved
                .iter()
                .zip(roots)
                .map(|(solved, root)| solved * root)
                .collect();
            let cut = dot(&coefficients, first).midpoint(dot(&coefficients, second));
            let offset = if gap > 0.0 {
                shift * variance / gap - cut
            } else {
                shift
            };
            let projection = KernelExpansion {
                kernel: scatter.kernel.clone(),
                centres: Arc::clone(&scatter.centres),
                coefficients,
                offset,
            };
            let rayleigh_quotient =
                Some(gap * gap / variance).filter(|quotient| quotient.is_finite());
            Ok(KernelFisherModel {
                scaling: scatter.scaling.clone(),
                projection,
                shrinkage: b,
                rayleigh_quotient,
            })
        };
        self.ridges
            .values_in(grid)?
            .into_iter()
            .map(model)
            .collect()
    }
}

/// A fitted kernel Fisher discriminant.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KernelFisherModel {
    scaling: Scaling,
    projection: KernelExpansion,
    shrinkage: f64,
    rayleigh_quotient: Option<f64>,
}

core_linalg::checked_deserialize!(KernelFisherModel {
    scaling,
    projection,
    shrinkage,
    rayleigh_quotient
});
risk::model_kind!("kernel_fisher", KernelFisherModel);

impl KernelFisherModel {
    /// Each row's projection less the cut, which is positive on the first class's side.
    ///
    /// # Errors
    /// As [`Model::forecast`].
    pub fn project(&self, x: MatRef<'_, f64>) -> Result<Vec<f64>, Error> {
        Ok(
            Forecast::from_values(self.projection.evaluate(self.scaling.apply(x)?.as_ref()))?
                .values,
        )
    }

    fn validate(&self) -> Result<(), String> {
        core_linalg::expect_length("classes", self.schema().classes().len(), 2)?;
        self.projection.validate(self.schema().width())
    }
}

impl Model for KernelFisherModel {
    fn schema(&self) -> &Schema {
        self.scaling.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        cut_at_zero(self.project(x)?)
    }

    fn summary(&self) -> Summary {
        let kernel = self.projection.kernel.describe();
        let b = format_number(self.shrinkage);
        Summary {
            title: format!("Kernel Fisher discriminant, {kernel}, shrinkage = {b}"),
            statistics: vec![Statistic::new(
                "rayleigh_quotient",
                "Rayleigh quotient",
                self.rayleigh_quotient,
            )],
            notes: self.scaling.note().into_iter().collect(),
            ..Summary::default()
        }
    }
}
