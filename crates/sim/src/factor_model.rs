//! Many predictors driven by a few hidden factors: x = μ + Lᵀf + se and y = fᵀγ + xᵀβ + σε.
//!
//! The r factors f, the k idiosyncratic terms e and ε are independent standard normals. With d = β − b, the predictor
//! b₀ + xᵀb has risk σ² + ‖γ + Ld‖² + s²‖d‖² + (μᵀd − b₀)².
//! Cost: O(nkr) to draw n rows and O(kr) for a risk.
//! Invariant: the loadings L are drawn once, so all the samples of one model come from one population.

use core_linalg::Cholesky;

use crate::error::{check_finite, check_length, check_sd, require};
use crate::vector::{add_scaled, difference, dot, squared_norm};
use crate::{Error, Matrix, Random, Sample};

/// The parameters of a [`FactorModel`], before its loadings are drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct FactorDesign {
    /// The number of observed predictors, k.
    pub predictors: usize,
    /// The number of hidden factors, r. Loadings are N(0, 1/r), so the factors give a predictor about unit variance.
    pub factors: usize,
    /// The standard deviation s of the part of each predictor that is its own.
    pub idiosyncratic_sd: f64,
    /// The effects γ of the first factors on the response; the rest have none.
    pub factor_effects: Vec<f64>,
    /// The direct effects β of the first predictors on the response; the rest have none.
    pub direct_effects: Vec<f64>,
    /// The standard deviation σ of the noise in the response.
    pub noise_sd: f64,
}

impl FactorDesign {
    /// The "600 factors" experiment: 600 predictors share 8 styles, and a weak signal comes from two of the styles
    /// and five of the predictors.
    pub fn book() -> Self {
        Self {
            predictors: 600,
            factors: 8,
            idiosyncratic_sd: 0.8,
            factor_effects: vec![0.25, -0.15],
            direct_effects: vec![0.06, -0.05, 0.04, 0.04, -0.03],
            noise_sd: 1.0,
        }
    }
}

/// A [`FactorDesign`] with its loadings drawn.
///
/// ```
/// use sim::{FactorDesign, FactorModel, Random};
///
/// let mut random = Random::new(1, 0);
/// let model = FactorModel::new(&FactorDesign::book(), &mut random)?;
/// let training = model.draw(100, &mut random);
/// let later = model.drifted(&[0.5; 600])?.draw(100, &mut random);
/// assert_eq!(training.x.ncols(), later.x.ncols());
/// assert!(model.exact_risk(0.0, &[0.0; 600])? > model.oracle_risk());
/// # Ok::<(), sim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct FactorModel {
    /// L, with a column for each predictor.
    loadings: Matrix,
    means: Vec<f64>,
    idiosyncratic_sd: f64,
    factor_effects: Vec<f64>,
    direct_effects: Vec<f64>,
    noise_sd: f64,
}

impl FactorModel {
    /// Draws the loadings. The predictors have mean zero.
    ///
    /// # Errors
    /// If a value is not finite, a standard deviation is negative, or effects outnumber their factors or predictors.
    pub fn new(design: &FactorDesign, random: &mut Random) -> Result<Self, Error> {
        let &FactorDesign {
            predictors,
            factors,
            idiosyncratic_sd,
            noise_sd,
            ..
        } = design;
        check_sd("idiosyncratic_sd", idiosyncratic_sd)?;
        check_sd("noise_sd", noise_sd)?;
        let factor_effects = padded(&design.factor_effects, factors, "factors")?;
        let direct_effects = padded(&design.direct_effects, predictors, "predictors")?;
        let loadings = Matrix::from_fn(factors, predictors, |_, _| {
            random.normal() / (factors as f64).sqrt()
        });
        Ok(Self {
            loadings,
            means: vec![0.0; predictors],
            idiosyncratic_sd,
            factor_effects,
            direct_effects,
            noise_sd,
        })
    }

    /// The same population at a later time, when each predictor's mean has moved by its entry of `shifts`.
    ///
    /// The factors do not move, so the response follows only through the direct effects.
    ///
    /// # Errors
    /// Unless there is one finite shift for each predictor.
    pub fn drifted(&self, shifts: &[f64]) -> Result<Self, Error> {
        check_length("shifts", self.means.len(), shifts.len())?;
        check_finite("each shift", shifts)?;
        let mut later = self.clone();
        add_scaled(&mut later.means, 1.0, shifts);
        Ok(later)
    }

    /// Draws independent rows.
    pub fn draw(&self, rows: usize, random: &mut Random) -> Sample {
        let factors = random.normal_matrix(rows, self.factor_effects.len());
        let add_factors = |sum: &mut [f64], weights: &[f64]| {
            weights
                .iter()
                .enumerate()
                .for_each(|(factor, &weight)| add_scaled(sum, weight, factors.column(factor)));
        };
        let mut x = Matrix::from_fn(rows, self.means.len(), |_, j| {
            self.means[j] + self.idiosyncratic_sd * random.normal()
        });
        let mut oracle = vec![0.0; rows];
        add_factors(&mut oracle, &self.factor_effects);
        for (j, &effect) in self.direct_effects.iter().enumerate() {
            add_factors(x.column_mut(j), self.loadings.column(j));
            add_scaled(&mut oracle, effect, x.column(j));
        }
        Sample::with_noise(x, oracle, self.noise_sd, random)
    }

    /// The expected squared error of `intercept + x·slopes` on a new row.
    ///
    /// # Errors
    /// Unless there is one slope for each predictor.
    pub fn exact_risk(&self, intercept: f64, slopes: &[f64]) -> Result<f64, Error> {
        check_length("slopes", self.direct_effects.len(), slopes.len())?;
        let missed = difference(&self.direct_effects, slopes);
        let mut exposure = self.factor_effects.clone();
        for (j, &weight) in missed.iter().enumerate() {
            add_scaled(&mut exposure, weight, self.loadings.column(j));
        }
        let bias = dot(&self.means, &missed) - intercept;
        let idiosyncratic = self.idiosyncratic_sd.powi(2) * squared_norm(&missed);
        Ok(self.oracle_risk() + squared_norm(&exposure) + idiosyncratic + bias.powi(2))
    }

    /// The risk of [`Sample::oracle`]: σ². The oracle sees the factors, so a function of x can only approach it.
    pub fn oracle_risk(&self) -> f64 {
        self.noise_sd.powi(2)
    }

    /// The expected risk of least squares with an intercept on `rows` rows: τ²(1 + 1/n)(n − 2)/(n − k − 2).
    ///
    /// Here τ² = σ² + s²γᵀ(s²I + LLᵀ)⁻¹γ is the variance of y given x. Cost: O(kr²).
    ///
    /// # Errors
    /// Unless there are at least k + 3 rows, and s is large enough for the predictors to be independent.
    pub fn least_squares_risk(&self, rows: usize) -> Result<f64, Error> {
        let n = rows as f64;
        let k = self.means.len() as f64;
        let idiosyncratic_variance = self.idiosyncratic_sd.powi(2);
        require(
            n > k + 2.0,
            "rows",
            "at least 3 more than the predictors",
            n,
        )?;
        require(
            idiosyncratic_variance > 0.0,
            "idiosyncratic_sd",
            "positive for least squares",
            self.idiosyncratic_sd,
        )?;
        let factors = self.factor_effects.len();
        let overlap = Matrix::from_fn(factors, factors, |a, b| {
            dot(&self.loadings.row(a), &self.loadings.row(b))
        });
        let overlap = Cholesky::new(overlap.as_ref(), idiosyncratic_variance).map_err(|_| {
            Error::InvalidParameter {
                name: "idiosyncratic_sd",
                requirement: "more than rounding error",
                value: self.idiosyncratic_sd,
            }
        })?;
        let hidden = idiosyncratic_variance
            * dot(&self.factor_effects, &overlap.solve(&self.factor_effects));
        Ok((self.oracle_risk() + hidden) * (1.0 + 1.0 / n) * (n - 2.0) / (n - k - 2.0))
    }
}

/// `effects` followed by zeros, `count` in all.
fn padded(effects: &[f64], count: usize, count_name: &'static str) -> Result<Vec<f64>, Error> {
    check_finite("each effect", effects)?;
    require(
        count >= effects.len(),
        count_name,
        "at least as many as their effects",
        count as f64,
    )?;
    let mut padded = effects.to_vec();
    padded.resize(count, 0.0);
    Ok(padded)
}
