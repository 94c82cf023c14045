//! Tuning and fitting a learner on rows in partitions.
//!
//! Cost: least squares has its squared errors from the moments. Any other loss takes a pass for the whole grid.

use core_linalg::add_scaled;
use risk::authoring::{FoldLosses, Rule, choose_growing};
use risk::parts::{Folded, Forecaster, Parts, Path, Side};
use risk::{
    AnyLearner, AnyModel, Dataset, Error, Forecast, Judging, Learner, Metric, Setting, Tunable,
    TunedModel, Tuning, losses_of_parts,
};

/// A learner, and any setting that folds have chosen for it.
#[derive(Clone)]
pub(crate) struct Chosen {
    pub learner: AnyLearner,
    pub tuning: Option<Tuning>,
}

/// A model for each fold.
#[derive(Clone)]
pub(crate) struct FoldModels {
    /// The rows that they take.
    pub rows: Parts,
    pub models: Vec<AnyModel>,
}

impl Chosen {
    /// `folded` is asked for only if the learner has something to choose.
    pub fn new(
        learner: &AnyLearner,
        folded: impl FnOnce() -> Result<Folded, Error>,
        rule: Rule,
    ) -> Result<Self, Error> {
        let tuning = learner
            .has_choices()
            .then(|| tune(learner, &folded()?, rule));
        Ok(Self {
            learner: learner.clone(),
            tuning: tuning.transpose()?,
        })
    }

    /// The model of all these rows.
    pub fn fit(&self, parts: &Parts) -> Result<AnyModel, Error> {
        let model = Path::only(self.paths(parts, &[parts.whole()])?)?;
        Ok(match &self.tuning {
            Some(tuning) => TunedModel::new(tuning.clone(), model).into(),
            None => model,
        })
    }

    pub fn fit_folds(&self, folded: &Folded) -> Result<FoldModels, Error> {
        let paths = self.paths(&folded.parts, &folded.sides())?;
        Ok(FoldModels {
            rows: paths[0]
                .rows
                .as_ref()
                .unwrap_or(&folded.parts)
                .with_given_response(),
            models: paths.into_iter().flat_map(|path| path.models).collect(),
        })
    }

    fn paths(&self, parts: &Parts, sides: &[Side]) -> Result<Vec<Path<AnyModel>>, Error> {
        let grid = match &self.tuning {
            Some(tuning) => vec![tuning.chosen().clone()],
            None => self.learner.grid_of_parts(parts)?,
        };
        self.learner.fit_parts(parts, sides, &grid)
    }
}

impl FoldModels {
    /// Their forecast of the sample's rows that they did not see, and those rows.
    pub fn held_out(&self, folded: &Folded) -> Result<Option<(Forecast, Dataset<'static>)>, Error> {
        let forecast = self
            .rows
            .sample()?
            .forecast(&forecasters(folded, &[self]))?;
        Ok(forecast.map(|mut rows| (rows.forecasts.remove(0), rows.data)))
    }
}

/// Each fold's test blocks, with its model of each of these.
pub(crate) fn forecasters(folded: &Folded, all: &[&FoldModels]) -> Vec<Forecaster> {
    let forecaster = |(fold, side): (usize, Side)| Forecaster {
        blocks: side.test,
        models: all.iter().map(|own| own.models[fold].clone()).collect(),
    };
    folded
        .sides()
        .into_iter()
        .enumerate()
        .map(forecaster)
        .collect()
}

/// The judging of some models on the folds. They must all take the same rows.
pub(crate) fn on_folds<'a>(
    folded: &Folded,
    all: &[&'a FoldModels],
    against: Option<(Metric, usize)>,
) -> Result<Judging<'a>, Error> {
    let mean = |side: &Side| training_mean(&folded.parts.select(&side.train));
    Ok(Judging {
        parts: &all[0].rows,
        forecasters: forecasters(folded, all),
        training_means: folded.sides().iter().map(mean).collect::<Result<_, _>>()?,
        against,
    })
}

/// The mean response, which only the scores of a number use.
pub(crate) fn training_mean(parts: &Parts) -> Result<f64, Error> {
    if parts.schema().classes().is_empty() {
        Ok(parts.totals()?.means()?[0])
    } else {
        Ok(0.0)
    }
}

fn tune(learner: &AnyLearner, folded: &Folded, rule: Rule) -> Result<Tuning, Error> {
    let parts = &folded.parts;
    let sides = folded.sides();
    let metric = rule
        .metric
        .unwrap_or_else(|| learner.usual_metric(parts.outline()));
    let losses = |grid: &[Setting]| {
        let paths = learner.fit_parts(parts, &sides, grid)?;
        let by_block = losses_by_block(parts, &sides, &paths, metric, false)?;
        Ok(by_block
            .into_iter()
            .filter_map(|blocks| blocks.into_iter().reduce(added))
            .collect())
    };
    choose_growing(
        learner,
        parts.outline(),
        learner.grid_of_parts(parts)?,
        losses,
        metric,
        rule.one_se,
    )
}

/// Each side's losses on each of its test blocks. If it `centres`, only a forecast's differences within a date count.
pub(crate) fn losses_by_block(
    parts: &Parts,
    sides: &[Side],
    paths: &[Path<AnyModel>],
    metric: Metric,
    centres: bool,
) -> Result<Vec<Vec<FoldLosses>>, Error> {
    let known: Option<Vec<_>> = paths.iter().map(|path| path.squares.clone()).collect();
    if let Some(squares) = known.filter(|_| metric == Metric::Mspe && !centres) {
        return Ok(squares);
    }
    let forecaster = |(side, path): (&Side, &Path<AnyModel>)| Forecaster {
        blocks: side.test.clone(),
        models: path.models.clone(),
    };
    let forecasters: Vec<Forecaster> = sides.iter().zip(paths).map(forecaster).collect();
    losses_of_parts(
        paths[0].rows.as_ref().unwrap_or(parts),
        &forecasters,
        metric,
        centres,
    )
}

fn added(mut losses: FoldLosses, more: FoldLosses) -> FoldLosses {
    losses.weight += more.weight;
    add_scaled(&mut losses.totals, 1.0, &more.totals);
    losses
}
