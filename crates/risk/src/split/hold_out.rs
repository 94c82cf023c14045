//! A single split that reserves a share of the rows.

use super::strata::shuffled_strata;
use super::timeline::Timeline;
use super::{Folds, Splits, Splitter};
use crate::parts::{Folded, Parts};
use crate::structure::start_of_latest;
use crate::{Dataset, Error};

/// Reserves test rows, to be scored once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HoldOut {
    fraction: f64,
    draw: Draw,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Draw {
    Random { seed: u64 },
    Latest { gap: usize },
}

impl HoldOut {
    /// A random share of the rows, stratified by class, with groups and times kept whole.
    pub fn random(fraction: f64, seed: u64) -> Self {
        Self {
            fraction,
            draw: Draw::Random { seed },
        }
    }

    /// The latest share of the times (or last rows), with `gap` of them left out before it.
    pub fn latest(fraction: f64, gap: usize) -> Self {
        Self {
            fraction,
            draw: Draw::Latest { gap },
        }
    }

    /// Whether it reserves the latest rows, and not a random draw.
    pub fn is_latest(&self) -> bool {
        matches!(self.draw, Draw::Latest { .. })
    }

    /// The (training, test) rows, each ascending.
    ///
    /// # Errors
    /// As [`Splitter::split`].
    pub fn rows(&self, data: &Dataset<'_>) -> Result<(Vec<usize>, Vec<usize>), Error> {
        self.check()?;
        match self.draw {
            Draw::Latest { gap } => {
                let line = Timeline::of(data, gap);
                Folds::Exactly(2).resolve(0, line.length, line.name)?;
                let start = start_of_latest(self.fraction, line.length);
                line.purge(0, 0..start, start..line.length, 0)
            }
            Draw::Random { seed } => {
                let units = data.units();
                Folds::Exactly(2).resolve(0, units.sizes.len(), units.name)?;
                let is_test = self.draw_units(&shuffled_strata(&units, data, seed), &units.sizes);
                Ok((0..data.nrows()).partition(|&row| !is_test[units.of_row[row] as usize]))
            }
        }
    }

    fn check(&self) -> Result<(), Error> {
        if self.fraction > 0.0 && self.fraction < 1.0 {
            return Ok(());
        }
        Err(Error::parameter(
            "the test fraction",
            self.fraction,
            "between 0 and 1",
        ))
    }

    /// How many rows [`HoldOut::draw_units`] takes from strata of these sizes, if each is a unit.
    fn rows_drawn(&self, sizes: &[usize]) -> Vec<usize> {
        let mut owed = 0.0;
        let draw = |&size: &usize| {
            owed += self.fraction * size as f64;
            let drawn = size.min((owed + 0.5) as usize);
            owed -= drawn as f64;
            drawn
        };
        sizes.iter().map(draw).collect()
    }

    /// Takes units from each stratum while they bring the running total nearer its share; each side gets at least one.
    fn draw_units(&self, strata: &[Vec<u32>], sizes: &[u32]) -> Vec<bool> {
        let mut is_test = vec![false; sizes.len()];
        let mut owed = 0.0;
        for stratum in strata {
            owed += self.fraction
                * stratum
                    .iter()
                    .map(|&unit| f64::from(sizes[unit as usize]))
                    .sum::<f64>();
            for unit in stratum.iter().map(|&unit| unit as usize) {
                is_test[unit] = 2.0 * owed >= sizes[unit] as f64;
                owed -= if is_test[unit] {
                    sizes[unit] as f64
                } else {
                    0.0
                };
            }
        }
        if let (Some(&first), true) = (
            strata.iter().flatten().next(),
            is_test.iter().all(|&side| side == is_test[0]),
        ) {
            is_test[first as usize] = !is_test[first as usize];
        }
        is_test
    }
}

impl Splitter for HoldOut {
    fn split_parts(&self, parts: &Parts) -> Result<Folded, Error> {
        self.check()?;
        match self.draw {
            Draw::Random { seed } if parts.must_be_dealt()? => {
                parts.draw(seed, |sizes| self.rows_drawn(sizes))
            }
            _ => parts.units()?.divide(|units| self.split(units)),
        }
    }

    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        Splits::from_rows(data.nrows(), &[self.rows(data)?])
    }
}
