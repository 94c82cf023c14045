//! Each class's mean, and the covariances within classes with divisors nₖ and n, ready to solve with.
//!
//! Cost: one pass, O(nk²). Invariant: columns are measured in their overall standard deviations, so neither a verdict
//! of singularity nor the shrinkage depends on their units.

use std::sync::Arc;

use core_linalg::{
    Cholesky, Failure, LeastSquares, LinearPredictor, Marginals, Matrix, Moments, Sample,
    add_scaled, ledoit_wolf, shrinkage_intensity,
};
use risk::authoring::{ColumnFacts, list_names};
use risk::parts::Parts;
use risk::{Dataset, Equation, Error, format_number};

use super::on_parts::FourthPowers;
use crate::classes::present;

/// A variance within classes below this share of the overall one is rounding error.
const LEAST_VARIANCE: f64 = 1e-24;

/// How far a covariance matrix is moved toward its mean variance times the identity, on standardised columns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shrinkage {
    /// Not at all.
    #[default]
    None,
    /// By the share that Ledoit and Wolf's formula estimates to be best.
    Auto,
    /// By this share, from 0 to 1.
    Fixed(f64),
}

pub(super) struct Classes<'a> {
    data: &'a Dataset<'a>,
    /// If those rows are made up, the real ones.
    real: Option<&'a Parts>,
    pub present: Vec<usize>,
    moments: Vec<Moments>,
    overall: Marginals,
    /// The columns that are in use.
    columns: Vec<usize>,
    shrinkage: Shrinkage,
    notes: Vec<String>,
}

/// A covariance matrix, factored.
pub(super) struct Spread {
    pub factor: Cholesky,
    intensity: f64,
}

impl<'a> Classes<'a> {
    pub fn new(data: &'a Dataset<'a>, shrinkage: Shrinkage) -> Result<Self, Error> {
        data.classification_rows()?;
        if let Shrinkage::Fixed(share) = shrinkage
            && !(0.0..=1.0).contains(&share)
        {
            return Err(Error::parameter("shrinkage", share, "between 0 and 1"));
        }
        let explain = |failure| data.schema().explain(failure);
        let present = present(data)?;
        let place = |&class: &f64| present.binary_search(&(class as usize)).unwrap_or(0) as u32;
        let places: Vec<u32> = data.y()?.iter().map(place).collect();
        let moments =
            Moments::of_blocks(data.unlabelled_rows()?, &places, present.len()).map_err(explain)?;
        let overall = Moments::merge(&moments.iter().collect::<Vec<_>>())
            .marginals()
            .map_err(explain)?;
        let columns = overall.informative(data.ncols(), true);
        Ok(Self {
            data,
            present,
            moments,
            overall,
            columns,
            real: None,
            shrinkage,
            notes: Vec::new(),
        })
    }

    pub fn standing_for(self, real: &'a Parts) -> Self {
        Self {
            real: Some(real),
            ..self
        }
    }

    /// The covariance of each set of classes, given by their places among the present ones.
    pub fn spreads(&mut self, sets: &[Vec<usize>]) -> Result<Vec<Spread>, Error> {
        let attempt = |classes: &Self| {
            sets.iter()
                .map(|set| classes.spread(set))
                .collect::<Result<Vec<_>, _>>()
        };
        let mut spreads = attempt(self);
        // A column that others determine in every row tells nothing, and is left out as least squares would.
        if matches!(spreads, Err(Error::SingularCovariance { .. }))
            && self.columns.len() < self.overall.rows()
        {
            let fit = LeastSquares::fit(self.data.classification_rows()?, true)
                .map_err(|failure| self.data.schema().explain(failure))?;
            let (kept, aliased): (Vec<usize>, Vec<usize>) = self
                .columns
                .iter()
                .partition(|j| fit.inverse.columns().contains(j));
            let names: Vec<&String> = aliased
                .iter()
                .map(|&j| &self.data.schema().columns()[j])
                .collect();
            if let Some(names) = list_names(&names) {
                self.notes.push(format!(
                    "Aliased, as combinations of earlier columns, and so left out: {names}."
                ));
            }
            self.columns = kept;
            spreads = attempt(self);
        }
        let shares: Vec<String> = spreads
            .iter()
            .flatten()
            .map(|spread| format_number(spread.intensity))
            .collect();
        if self.shrinkage != Shrinkage::None {
            let whose = if sets.len() > 1 {
                "each class's"
            } else {
                "the"
            };
            self.notes.push(format!(
                "Shrinkage of {whose} covariance, where 0 is none and 1 is the most: {}.",
                shares.join(", ")
            ));
        }
        spreads
    }

    pub fn pooled(&mut self) -> Result<Cholesky, Error> {
        Ok(self
            .spreads(&[(0..self.present.len()).collect()])?
            .remove(0)
            .factor)
    }

    fn spread(&self, set: &[usize]) -> Result<Spread, Error> {
        let side = self.columns.len();
        let weight = set
            .iter()
            .map(|&place| self.moments[place].weight())
            .sum::<f64>();
        let sds: Vec<f64> = self.columns.iter().map(|&j| self.overall.sd(j)).collect();
        let mut covariance = Matrix::zeros(side, side);
        for &place in set {
            add_scaled(
                covariance.values_mut(),
                weight.recip(),
                self.moments[place]
                    .scaled_products(&self.columns, &sds, true)
                    .values(),
            );
        }
        if let (&[place], true) = (
            set,
            side > 0
                && covariance
                    .diagonal()
                    .iter()
                    .all(|&variance| variance < LEAST_VARIANCE),
        ) {
            return Err(Error::LoneRow {
                class: self.data.schema().classes()[self.present[place]].clone(),
            });
        }
        let intensity = match self.shrinkage {
            Shrinkage::None => 0.0,
            Shrinkage::Fixed(share) => share,
            Shrinkage::Auto => match self.real {
                Some(parts) => {
                    let mean_variance = covariance.diagonal().iter().sum::<f64>() / side as f64;
                    shrinkage_intensity(
                        &covariance,
                        weight,
                        self.fourth_powers(parts, set)? / mean_variance.powi(2),
                    )
                }
                None => self.best_intensity(set)?,
            },
        };
        let target = intensity * covariance.diagonal().iter().sum::<f64>() / side as f64;
        covariance
            .values_mut()
            .iter_mut()
            .for_each(|entry| *entry *= 1.0 - intensity);
        let singular = |at: usize, is_constant| Error::SingularCovariance {
            class: (set.len() == 1)
                .then(|| self.data.schema().classes()[self.present[set[0]]].clone()),
            column: self.data.schema().columns()[self.columns[at]].clone(),
            is_constant,
        };
        if let Some(at) = (0..side).find(|&at| covariance[(at, at)] + target < LEAST_VARIANCE) {
            return Err(singular(at, true));
        }
        match Cholesky::new(covariance.as_ref(), target) {
            Ok(factor) => Ok(Spread { factor, intensity }),
            Err(Failure::Singular { pivot }) => Err(singular(pivot, false)),
            Err(failure) => Err(self.data.schema().explain(failure)),
        }
    }

    /// Σw‖z‖⁴ over the real rows of a set of classes.
    fn fourth_powers(&self, parts: &Parts, set: &[usize]) -> Result<f64, Error> {
        let means = |moments: &Moments| (0..self.data.ncols()).map(|j| moments.mean(j)).collect();
        let powers = parts.recall(FourthPowers {
            columns: self
                .columns
                .iter()
                .map(|&j| (j, self.overall.sd(j)))
                .collect(),
            means: self
                .present
                .iter()
                .copied()
                .zip(self.moments.iter().map(means))
                .collect(),
        })?;
        Ok(set.iter().map(|&place| powers[place]).sum())
    }

    fn best_intensity(&self, set: &[usize]) -> Result<f64, Error> {
        let y = self.data.y()?;
        let x = self.data.unlabelled_sample().map(|_| self.data.x())?;
        let place_of = |row: usize| {
            self.present
                .binary_search(&(y[row] as usize))
                .ok()
                .filter(|place| set.contains(place))
        };
        let rows: Vec<(usize, usize)> = (0..y.len())
            .filter_map(|row| Some((row, place_of(row)?)))
            .collect();
        let residuals = Matrix::fill_columns(rows.len(), self.columns.len(), |at, column| {
            let j = self.columns[at];
            let sd = self.overall.sd(j);
            column
                .iter_mut()
                .zip(&rows)
                .for_each(|(out, &(row, place))| {
                    *out = (x[(row, j)] - self.moments[place].mean(j)) / sd
                });
        });
        let weights: Vec<f64> = rows.iter().map(|&(row, _)| self.data.weight(row)).collect();
        let shrunk = ledoit_wolf(Sample::new(residuals.as_ref(), None, Some(&weights)));
        Ok(shrunk
            .map_err(|failure| self.data.schema().explain(failure))?
            .intensity)
    }

    /// One class's mean less another's, in standard deviations.
    pub fn contrast(&self, of: usize, less: usize) -> Vec<f64> {
        self.columns
            .iter()
            .map(|&j| (self.moments[of].mean(j) - self.moments[less].mean(j)) / self.overall.sd(j))
            .collect()
    }

    /// The function with these slopes per standard deviation that is `level` midway between two classes' means.
    pub fn function(
        &self,
        level: f64,
        [first, second]: [usize; 2],
        slopes: &[f64],
    ) -> LinearPredictor {
        let centre = |j: usize| {
            self.moments[first]
                .mean(j)
                .midpoint(self.moments[second].mean(j))
        };
        let terms = self
            .columns
            .iter()
            .zip(slopes)
            .map(|(&j, slope)| (j, centre(j), slope / self.overall.sd(j)));
        LinearPredictor::new(self.data.ncols(), level, terms)
    }

    pub fn equation(&self, function: LinearPredictor) -> Result<Equation, Error> {
        let intercept = Some(function.intercept());
        Equation::new(Arc::new(self.facts()), function, intercept)
    }

    pub fn notes(&self) -> Vec<String> {
        self.facts()
            .notes()
            .into_iter()
            .chain(self.notes.iter().cloned())
            .collect()
    }

    fn facts(&self) -> ColumnFacts {
        ColumnFacts::new(self.data.schema(), &self.overall, true)
    }
}
