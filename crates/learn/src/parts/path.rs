//! What a learner gives for rows in partitions, and the way to get it from moments alone.

use rayon::prelude::*;

use super::{Parts, Side};
use crate::{Dataset, Error, FoldLosses, Metric, Model};

/// One side's model at each setting of a grid.
#[derive(Clone, Debug)]
pub struct Path<M> {
    /// The models.
    pub models: Vec<M>,
    /// The models' squared errors on each of the side's test blocks, if those cost no pass.
    pub squares: Option<Vec<FoldLosses>>,
    /// The rows that a fold's models are to be tested on, if they are not the ones that were given.
    pub rows: Option<Parts>,
}

impl<M> Path<M> {
    /// That of a learner with nothing to tune.
    pub fn of(model: M) -> Self {
        Self {
            models: vec![model],
            squares: None,
            rows: None,
        }
    }

    /// The same paths with each model converted to one that has the same forecasts.
    ///
    /// # Errors
    /// Those of `convert`.
    pub fn map_all<N>(
        paths: Vec<Self>,
        convert: impl Fn(M) -> Result<N, Error>,
    ) -> Result<Vec<Path<N>>, Error> {
        let converted = |Self {
                             models,
                             squares,
                             rows,
                         }| {
            Ok(Path {
                models: models.into_iter().map(&convert).collect::<Result<_, _>>()?,
                squares,
                rows,
            })
        };
        paths.into_iter().map(converted).collect()
    }

    /// The one model of the one path.
    ///
    /// # Errors
    /// [`Error::Empty`] if there is none.
    pub fn only(paths: Vec<Self>) -> Result<M, Error> {
        paths
            .into_iter()
            .flat_map(|path| path.models)
            .next()
            .ok_or(Error::Empty)
    }

    /// Adds the models of further settings.
    pub fn extend(&mut self, more: Self) {
        self.models.extend(more.models);
        self.squares = self
            .squares
            .take()
            .zip(more.squares)
            .map(|(mut blocks, more)| {
                blocks
                    .iter_mut()
                    .zip(more)
                    .for_each(|(squares, more)| squares.totals.extend(more.totals));
                blocks
            });
    }
}

/// [`Learner::fit_parts`](crate::Learner::fit_parts) in one pass, for a learner that depends on the rows only through their moments.
/// `fit` is given [made-up rows](Parts::made_up_rows). A model of a number must be linear.
///
/// # Errors
/// Those of `fit` and of [`Parts::made_up_rows`].
pub fn fit_by_moments<M: Model>(
    parts: &Parts,
    sides: &[Side],
    fit: impl Fn(&Dataset<'_>) -> Result<Vec<M>, Error> + Sync,
) -> Result<Vec<Path<M>>, Error> {
    // The sides share this pass, so it is made before they set out.
    parts.digest()?;
    let path = |side: &Side| {
        let models = fit(&parts.select(&side.train).made_up_rows()?)?;
        let on_block = |block: &[usize]| match parts.made_up_blocks(&[block]) {
            Err(Error::Empty) => Ok(FoldLosses {
                weight: 0.0,
                totals: vec![0.0; models.len()],
            }),
            rows => {
                let rows = rows?;
                let totals = models
                    .iter()
                    .map(|model| Metric::Mspe.total(&model.forecast_for(&rows)?, &rows));
                Ok(FoldLosses {
                    weight: rows.total_weight(),
                    totals: totals.collect::<Result<_, _>>()?,
                })
            }
        };
        let squares = parts.schema().classes().is_empty().then(|| {
            side.test
                .chunks(1)
                .map(on_block)
                .collect::<Result<_, Error>>()
        });
        Ok(Path {
            squares: squares.transpose()?,
            models,
            rows: None,
        })
    };
    // Collecting twice keeps the error the first in order, whichever thread met it.
    sides
        .par_iter()
        .map(path)
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}
