//! Checks of parameters, and the one way to hold a parameter that can be tuned.

use risk::{Dataset, Error, Setting, Simpler, Tunable};

/// The most members in an ensemble. Fits stop improving long before it, so a larger count is a slip that would run for days.
pub(crate) const MAX_MEMBERS: usize = 100_000;

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64, Error> {
    if value > 0.0 && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::parameter(name, value, "finite and positive"))
    }
}

pub(crate) fn non_negative(name: &'static str, value: f64) -> Result<f64, Error> {
    if value >= 0.0 && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::parameter(name, value, "finite and not negative"))
    }
}

/// A count from 1 to `most`.
pub(crate) fn count(name: &'static str, value: usize, most: usize) -> Result<usize, Error> {
    match value {
        0 => Err(Error::parameter(name, value, "at least 1")),
        _ if value > most => Err(Error::parameter(name, value, format!("at most {most}"))),
        _ => Ok(value),
    }
}

/// The values to try for one parameter; `None` leaves them to the learner.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Choices {
    name: &'static str,
    simpler: Simpler,
    values: Option<Vec<f64>>,
}

impl Choices {
    pub const fn open(name: &'static str, simpler: Simpler) -> Self {
        Self {
            name,
            simpler,
            values: None,
        }
    }

    pub fn of(&self, values: impl IntoIterator<Item = f64>) -> Self {
        Self {
            values: Some(values.into_iter().collect()),
            ..*self
        }
    }

    pub fn of_counts(&self, counts: impl IntoIterator<Item = usize>) -> Self {
        self.of(counts.into_iter().map(|count| count as f64))
    }

    pub fn is_open(&self) -> bool {
        self.values.as_ref().is_none_or(|values| values.len() != 1)
    }

    pub fn grid(
        &self,
        usual: impl FnOnce() -> Result<Vec<f64>, Error>,
    ) -> Result<Vec<Setting>, Error> {
        let values = match &self.values {
            Some(values) => values.clone(),
            None => usual()?,
        };
        Ok(values
            .into_iter()
            .map(|value| Setting::new(self.name, value, self.simpler))
            .collect())
    }

    /// [`Setting::past_end`], unless the values were given.
    pub fn past_end(
        &self,
        grid: &[Setting],
        best: &Setting,
        ratio: f64,
        count: i32,
    ) -> Vec<Setting> {
        match self.values {
            Some(_) => Vec::new(),
            None => best.past_end(grid, self.name, ratio, count),
        }
    }

    fn only(&self) -> Result<f64, Error> {
        match self.values.as_deref() {
            Some(&[value]) => Ok(value),
            _ => Err(Error::Untuned { name: self.name }),
        }
    }

    pub fn only_count(&self) -> Result<usize, Error> {
        count(self.name, self.only()? as usize, usize::MAX)
    }

    /// The model at the only value.
    pub fn fit<L: Tunable>(&self, learner: &L, data: &Dataset<'_>) -> Result<L::Model, Error> {
        risk::authoring::fit_setting(
            learner,
            data,
            &Setting::new(self.name, self.only()?, self.simpler),
        )
    }

    pub fn values_in(&self, grid: &[Setting]) -> Result<Vec<f64>, Error> {
        grid.iter().map(|setting| setting.get(self.name)).collect()
    }

    pub fn counts_in(&self, grid: &[Setting], most: usize) -> Result<Vec<usize>, Error> {
        self.values_in(grid)?
            .into_iter()
            .map(|value| count(self.name, value as usize, most))
            .collect()
    }
}
