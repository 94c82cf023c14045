//! The discriminants of rows that stay in their partitions, from made-up rows with each class's moments.
//!
//! Cost: one pass for all the sides. Automatic shrinkage needs fourth powers too, which take a pass for each side.

use core_linalg::add_scaled;
use risk::authoring::pass_kind;
use risk::parts::{Part, Parts, Pass, Path, Side};
use risk::{Dataset, Error};
use serde::{Deserialize, Serialize};

use super::Shrinkage;
use super::covariance::Classes;

/// Each class's Σw‖z‖⁴, where z is a row less its class's mean, in standard deviations.
#[derive(Serialize, Deserialize)]
pub(super) struct FourthPowers {
    /// Each column in use, with its standard deviation.
    pub columns: Vec<(usize, f64)>,
    /// Each class that has weight, with its mean of every column.
    pub means: Vec<(usize, Vec<f64>)>,
}

pass_kind!("fourth_powers", FourthPowers);

impl Pass for FourthPowers {
    type Answer = Vec<f64>;

    fn map(&self, part: &Part) -> Result<Vec<f64>, Error> {
        let data = &part.data;
        let x = data.try_x()?;
        let place = |&class: &f64| {
            self.means
                .partition_point(|&(known, _)| known < class as usize)
                .min(self.means.len() - 1)
        };
        let places: Vec<usize> = data.y()?.iter().map(place).collect();
        let mut squares = vec![0.0; places.len()];
        for &(j, sd) in &self.columns {
            for ((sum, value), &place) in squares.iter_mut().zip(x.col(j).iter()).zip(&places) {
                *sum += ((value - self.means[place].1[j]) / sd).powi(2);
            }
        }
        let mut powers = vec![0.0; self.means.len()];
        places
            .iter()
            .enumerate()
            .for_each(|(row, &place)| powers[place] += data.weight(row) * squares[row].powi(2));
        Ok(powers)
    }

    fn merge(&self, mut earlier: Vec<f64>, later: Vec<f64>) -> Result<Vec<f64>, Error> {
        add_scaled(&mut earlier, 1.0, &later);
        Ok(earlier)
    }
}

/// [`Learner::fit_parts`](risk::Learner::fit_parts), for a learner that can `fit` some rows given their classes.
pub(super) fn fit_parts<M>(
    parts: &Parts,
    sides: &[Side],
    shrinkage: Shrinkage,
    fit: impl Fn(&Dataset<'_>, Classes<'_>) -> Result<M, Error>,
) -> Result<Vec<Path<M>>, Error> {
    let path = |side: &Side| {
        let training = parts.select(&side.train);
        let rows = training.made_up_rows()?;
        fit(
            &rows,
            Classes::new(&rows, shrinkage)?.standing_for(&training),
        )
        .map(Path::of)
    };
    sides.iter().map(path).collect()
}
