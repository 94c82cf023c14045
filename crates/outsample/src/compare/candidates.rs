//! Which models of the catalogue a comparison tries unasked.

use risk::{CrossSections, Dataset, Error, FillGaps, Mapping, Splits, Transform};

use super::{BASELINE, Comparison};
use crate::candidate::{LeftOut, NEGLIGIBLE};
use crate::catalogue::{Entry, Shape};
use crate::{Candidate, Omission, Plan, Preprocessing};

/// In the order in which they win a tie, the simplest first.
const FOR_NUMBERS: [&str; 8] = [
    "ols", "ridge", "lasso", "pcr", "tree", "knn", "forest", "boosting",
];
const FOR_CLASSES: [&str; 10] = [
    "logistic",
    "ridge",
    "lasso",
    "lda",
    "qda",
    "naive-bayes",
    "tree",
    "knn",
    "forest",
    "boosting",
];

/// The seconds of one core that a model may take unasked. A large table gets more for each million cells, so that it
/// still meets a model whose cost only follows its size.
const BUDGET: f64 = 30.0;
const BUDGET_PER_MILLION_CELLS: f64 = 7.0;
/// A term counts as at most this many cells a row, since its levels are not laid out.
const MOST_CELLS_OF_A_TERM: f64 = 8.0;

/// It wins on most tables, so it is never dropped early, and may take this many times the budget.
pub(super) const FAVOURITE: &str = "boosting";
const FAVOURITES_BUDGETS: f64 = 20.0;

/// On a large panel, the favourite is tried on every second or third date and so on, so as to have about this many rows. The saved model is
/// still fitted to them all. Least squares takes every row, and any other model only the flat budget.
const MOST_PANEL_ROWS: usize = 200_000;
/// That always leaves this many dates.
const FEWEST_DATES: usize = 50;

/// The baseline and then the comparison's models, and any usual ones that would be far too slow.
pub(super) fn for_plan(
    comparison: &Comparison,
    plan: &Plan<'_>,
    is_nested: bool,
) -> Result<(Vec<Candidate>, LeftOut), Error> {
    let data = &plan.training;
    let shape = shape(data, plan.splits()?, &comparison.preprocessing)?;
    let (baseline, mut models) = listed(comparison, data)?;
    let dates = CrossSections::of(data)
        .ok()
        .filter(|dates| data.is_dated() && dates.is_panel() && comparison.candidates.is_none());
    let stride = dates.map_or(1, |dates| {
        (data.nrows() / MOST_PANEL_ROWS)
            .min(dates.count() / FEWEST_DATES)
            .max(1)
    });
    for model in &mut models {
        model.stride = if model.name == FAVOURITE { stride } else { 1 };
        let entry = model
            .spec
            .as_ref()
            .and_then(|spec| Entry::named(&spec.name).ok());
        model.seconds = entry
            .and_then(|entry| entry.seconds(&shape))
            .map_or(NEGLIGIBLE, |seconds| seconds / model.stride as f64);
        model.may_be_dropped = comparison.candidates.is_none()
            && model.name != FAVOURITE
            && model.seconds > NEGLIGIBLE;
    }
    let cells = shape.rows * shape.columns.min(MOST_CELLS_OF_A_TERM * shape.terms);
    let budget = |model: &Candidate| {
        let grows = stride == 1 || model.recipe.is_least_squares || model.name == FAVOURITE;
        BUDGET + f64::from(grows) * BUDGET_PER_MILLION_CELLS * cells / 1e6
    };
    let whole_cost = |model: &Candidate| model.seconds * if is_nested { shape.fits } else { 1.0 };
    let is_too_slow = |model: &mut Candidate| {
        let budgets = if model.name == FAVOURITE {
            FAVOURITES_BUDGETS
        } else {
            1.0
        };
        comparison.candidates.is_none() && whole_cost(model) > budget(model) * budgets
    };
    let too_slow = models
        .extract_if(.., is_too_slow)
        .map(|model| (model.name.clone(), Omission::TooSlow(whole_cost(&model))))
        .collect();
    Ok(([baseline].into_iter().chain(models).collect(), too_slow))
}

/// The baseline, and the models that were named or else the usual ones for data like these.
pub(super) fn listed(
    comparison: &Comparison,
    data: &Dataset<'_>,
) -> Result<(Candidate, Vec<Candidate>), Error> {
    let named = |name: &&str| Candidate::named(name, data, comparison.folds, comparison.seed);
    let usual = if data.schema().classes().is_empty() {
        &FOR_NUMBERS[..]
    } else {
        &FOR_CLASSES[..]
    };
    let models = comparison
        .candidates
        .clone()
        .unwrap_or_else(|| usual.iter().filter_map(named).collect());
    Candidate::check_names(&models)?;
    let baseline = named(&BASELINE).ok_or(Error::Empty)?;
    Ok((
        Candidate {
            seconds: 1e-3,
            ..baseline
        },
        models,
    ))
}

fn shape(
    data: &Dataset<'_>,
    splits: &Splits,
    preprocessing: &Preprocessing,
) -> Result<Shape, Error> {
    let (first_row, _) = preprocessing.apply(&data.select(&[0]))?;
    let fitted: usize = splits.iter().map(|split| split.train_size()).sum();
    let shape = Shape::new(
        first_row.schema(),
        data.nrows(),
        1.0 + fitted as f64 / data.nrows() as f64,
        splits.count(),
    );
    if !data.has_missing() || preprocessing.impute {
        return Ok(shape);
    }
    Ok(shape.with_markers(FillGaps.learn(data)?.output().width() - data.ncols()))
}
