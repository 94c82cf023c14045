//! Tuning a parameter that has no path of its own, by trying a learner for each value.

use learn::parts::{Parts, Path, Side};
use learn::{
    Dataset, Error, FoldLosses, Forecast, Learner, Metric, Setting, Simpler, Splits, Tunable,
};

/// A grid over any parameter of any learner, crossed with that learner's own grid. Sweeps nest.
///
/// ```
/// use risk::prelude::*;
///
/// let sweep = Sweep::new("degree", &[1.0, 2.0], Simpler::Smaller, |degree| {
///     Expand::default().degree(degree as usize).then(Baseline)
/// });
/// let data = Dataset::new(Matrix::from_fn(6, 1, |i, _| i as f64), &[1.0, 3.0, 2.0, 5.0, 4.0, 7.0])?;
/// assert_eq!(sweep.tuned(KFold::new(3)).fit(&data)?.tuning().chosen().get("degree")?, 1.0); // a tie goes to the simpler
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sweep<L> {
    name: &'static str,
    simpler: Simpler,
    variants: Vec<(f64, L)>,
}

impl<L> Sweep<L> {
    /// The learner `make(value)` for each of the values of the parameter `name`.
    pub fn new(
        name: &'static str,
        values: &[f64],
        simpler: Simpler,
        make: impl Fn(f64) -> L,
    ) -> Self {
        Self {
            name,
            simpler,
            variants: values.iter().map(|&value| (value, make(value))).collect(),
        }
    }

    /// Each value, crossed with its learner's `own` grid.
    fn grid_from(
        &self,
        own: impl Fn(&L) -> Result<Vec<Setting>, Error>,
    ) -> Result<Vec<Setting>, Error> {
        let mut grid = Vec::new();
        for (value, learner) in &self.variants {
            let outer = Setting::new(self.name, *value, self.simpler);
            grid.extend(own(learner)?.into_iter().map(|inner| inner.and(&outer)));
        }
        Ok(grid)
    }

    fn only(&self) -> Result<&L, Error> {
        match &self.variants[..] {
            [(_, only)] => Ok(only),
            _ => Err(Error::Untuned { name: self.name }),
        }
    }

    /// Calls `work` on each run of settings that share a value, with that value's learner.
    fn for_each_run<T>(
        &self,
        grid: &[Setting],
        work: impl Fn(&L, &[Setting]) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let on_run = |run: &[Setting]| {
            let value = run[0].get(self.name)?;
            let variant = self.variants.iter().find(|(known, _)| *known == value);
            work(
                &variant
                    .ok_or_else(|| Error::parameter(self.name, value, "one of the sweep's values"))?
                    .1,
                run,
            )
        };
        grid.chunk_by(|a, b| a.get(self.name) == b.get(self.name))
            .map(on_run)
            .collect()
    }
}

impl<L: Learner> Learner for Sweep<L> {
    type Model = L::Model;

    fn usual_metric(&self, data: &Dataset<'_>) -> Metric {
        self.variants
            .first()
            .map_or(Metric::usual_for(data.schema()), |(_, learner)| {
                learner.usual_metric(data)
            })
    }

    fn fit(&self, data: &Dataset<'_>) -> Result<L::Model, Error> {
        self.only()?.fit(data)
    }

    fn held_out(&self, data: &Dataset<'_>, splits: &Splits) -> Result<Vec<Forecast>, Error> {
        self.only()?.held_out(data, splits)
    }

    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        grid: &[Setting],
    ) -> Result<Vec<Path<L::Model>>, Error> {
        let runs = self.for_each_run(grid, |learner, run| learner.fit_parts(parts, sides, run))?;
        let joined = runs.into_iter().reduce(|mut paths, more| {
            paths
                .iter_mut()
                .zip(more)
                .for_each(|(path, more)| path.extend(more));
            paths
        });
        joined.ok_or(Error::Empty)
    }
}

impl<L: Tunable> Tunable for Sweep<L> {
    fn has_choices(&self) -> bool {
        self.variants.len() > 1
            || self
                .variants
                .iter()
                .any(|(_, learner)| learner.has_choices())
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        self.grid_from(|learner| learner.grid(data))
    }

    fn grid_of_parts(&self, parts: &Parts) -> Result<Vec<Setting>, Error> {
        self.grid_from(|learner| learner.grid_of_parts(parts))
    }

    fn beyond(&self, data: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        let Some((value, learner)) = self
            .variants
            .iter()
            .find(|(value, _)| best.get(self.name) == Ok(*value))
        else {
            return Vec::new();
        };
        let own: Vec<Setting> = grid
            .iter()
            .filter(|setting| setting.get(self.name) == Ok(*value))
            .cloned()
            .collect();
        let outer = Setting::new(self.name, *value, self.simpler);
        learner
            .beyond(data, &own, best)
            .into_iter()
            .map(|inner| inner.and(&outer))
            .collect()
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<L::Model>, Error> {
        Ok(self
            .for_each_run(grid, |learner, run| learner.fit_path(data, run))?
            .into_iter()
            .flatten()
            .collect())
    }

    fn losses(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        grid: &[Setting],
        metric: Metric,
    ) -> Result<Vec<FoldLosses>, Error> {
        let runs = self.for_each_run(grid, |learner, run| {
            learner.losses(data, splits, run, metric)
        })?;
        let joined = runs.into_iter().reduce(|mut folds, more| {
            folds
                .iter_mut()
                .zip(more)
                .for_each(|(fold, more)| fold.totals.extend(more.totals));
            folds
        });
        joined.ok_or_else(|| Error::parameter(self.name, "empty", "a list of at least one value"))
    }
}
