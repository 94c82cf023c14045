//! What a fitted model holds.

use outsample::linear::PcaModel;
use outsample::risk::{Coefficient, Dataset, INTERCEPT, Model, Setting, Summary, Tunable, Tuning};
use report::{Plot, Series, TreeDrawing, TreeNode};

use crate::{MOST_NAMES, thinned};

const MOST_PATHS: usize = 60;
const NAMED_PATHS: usize = 7;

fn name(row: &Coefficient) -> String {
    row.class.as_ref().map_or_else(
        || row.term.clone(),
        |class| format!("{class}: {}", row.term),
    )
}

/// The largest effects per standard deviation, with their 95% intervals where the model has them.
pub fn coefficient_intervals(summary: &Summary) -> Option<Plot> {
    let effect = |row: &Coefficient| {
        let estimate = row.estimate?;
        let effect = row
            .standardized
            .filter(|&effect| effect != 0.0 && row.term != INTERCEPT)?;
        let ends = row.inference.and_then(|test| {
            Some([test.conf_low?, test.conf_high?].map(|end| end * effect / estimate))
        });
        Some((name(row), effect, ends))
    };
    let mut effects: Vec<_> = summary.coefficients.iter().filter_map(effect).collect();
    effects.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let title = if effects.len() > MOST_NAMES {
        format!("The {MOST_NAMES} largest of {} effects", effects.len())
    } else {
        "Effects".to_owned()
    };
    effects.truncate(MOST_NAMES);
    let has_intervals = effects.iter().any(|(.., ends)| ends.is_some());
    let intervals = effects
        .iter()
        .zip(0..)
        .filter_map(|((.., ends), row)| Some((row, (*ends)?)));
    let plot = Plot::new(if has_intervals {
        format!("{title}, with 95% intervals")
    } else {
        title
    })
    .x_label("coefficient × the column's standard deviation")
    .rows(effects.iter().map(|(name, ..)| name))
    .vertical_line(0.0, "")
    .series(Series::estimates(
        effects
            .iter()
            .zip(0..)
            .map(|((_, effect, _), row)| (row, *effect)),
        intervals,
    ));
    (!effects.is_empty()).then_some(plot)
}

/// Named amounts, such as importances, as bars.
pub fn largest_first(title: &str, measure: &str, amounts: &[(String, f64)]) -> Plot {
    let mut amounts: Vec<&(String, f64)> = amounts.iter().collect();
    amounts.sort_by(|a, b| b.1.total_cmp(&a.1));
    amounts.truncate(MOST_NAMES);
    let bars = Series::spans(
        amounts
            .iter()
            .zip(0..)
            .map(|((_, amount), row)| (row, [0.0, *amount])),
    );
    Plot::new(title)
        .x_label(measure)
        .rows(amounts.iter().map(|(name, _)| name))
        .series(bars)
}

/// The standardised slopes as λ falls to a tenth of the chosen one, with any other parameter at its chosen value.
pub fn coefficient_path(
    learner: &impl Tunable,
    training: &Dataset<'_>,
    tuning: &Tuning,
) -> Option<Plot> {
    let chosen = tuning.chosen().get("lambda").ok()?;
    let is_shown = |setting: &Setting| {
        setting
            .get("lambda")
            .is_ok_and(|lambda| lambda > chosen / 10.0)
    };
    let mut grid: Vec<Setting> = crate::validation::slice(tuning, "lambda")
        .into_iter()
        .map(|(_, point)| point.setting.clone())
        .filter(is_shown)
        .collect();
    grid = thinned(grid, 50).collect();
    let path: Vec<Vec<Coefficient>> = learner
        .fit_path(training, &grid)
        .ok()?
        .iter()
        .map(|model| model.summary().coefficients)
        .collect();
    let slope = |step: usize, at: usize| {
        path[step]
            .get(at)
            .and_then(|row| row.standardized)
            .unwrap_or(0.0)
    };
    let mut sizes: Vec<(f64, usize)> = (0..path.first()?.len())
        .map(|at| ((0..path.len()).map(|step| slope(step, at).abs()).sum(), at))
        .collect();
    sizes.retain(|(size, _)| *size > 0.0);
    sizes.sort_by(|a, b| b.0.total_cmp(&a.0));
    let line = |(rank, &(_, at)): (usize, &(f64, usize))| {
        let line =
            Series::line(grid.iter().enumerate().filter_map(|(step, setting)| {
                Some((setting.get("lambda").ok()?, slope(step, at)))
            }));
        if rank < NAMED_PATHS {
            line.label(name(&path[0][at]))
        } else {
            line.faint()
        }
    };
    let plot = Plot::new("Coefficient path")
        .x_label("lambda")
        .log_x()
        .y_label("standardised slope")
        .vertical_line(chosen, "chosen");
    (grid.len() > 1 && !sizes.is_empty())
        .then(|| plot.all_series(sizes.iter().take(MOST_PATHS).enumerate().map(line)))
}

/// A stepwise search's score after each move.
pub fn search_trace(summary: &Summary) -> Option<Plot> {
    let selection = summary.selection.as_ref()?;
    let steps = selection.steps.as_ref().filter(|steps| !steps.is_empty())?;
    let count = steps.len();
    let plot = Plot::new("The search, move by move");
    if count > MOST_NAMES {
        return Some(
            plot.x_label("move")
                .y_label(&selection.criterion)
                .series(Series::line(
                    (1..)
                        .map(f64::from)
                        .zip(steps.iter().map(|step| step.score)),
                )),
        );
    }
    let scores = Series::estimates(
        steps
            .iter()
            .enumerate()
            .map(|(row, step)| (row, step.score)),
        [],
    );
    Some(
        plot.x_label(&selection.criterion)
            .rows(steps.iter().map(ToString::to_string))
            .series(scores),
    )
}

/// Boosting's error after each round.
pub fn rounds(summary: &Summary) -> Option<Plot> {
    let (name, values) = summary.curves.first()?;
    let line = Series::line(thinned(
        (0..).map(f64::from).zip(values.iter().copied()).collect(),
        500,
    ));
    Some(
        Plot::new("Boosting, round by round")
            .x_label("round")
            .y_label(name.replace('_', " "))
            .series(line),
    )
}

/// A tree, or its top levels.
pub fn tree(summary: &Summary) -> Option<TreeDrawing> {
    let rules = summary
        .shown_rules(false)
        .filter(|rule| summary.rules.len() <= 15 || rule.depth <= 3);
    let nodes: Vec<TreeNode> = rules
        .map(|rule| TreeNode {
            depth: rule.depth,
            condition: rule.condition.clone(),
            outcome: rule.outcome(),
        })
        .collect();
    let title = if nodes.len() < summary.rules.len() {
        "The tree's top levels"
    } else {
        "The tree"
    };
    (!nodes.is_empty()).then(|| TreeDrawing {
        title: title.to_owned(),
        nodes,
    })
}

/// The leading components' shares of the variance.
pub fn scree(pca: &PcaModel) -> Plot {
    let bars = Series::bars(
        pca.shares()
            .iter()
            .take(50)
            .zip(1..)
            .map(|(share, number)| (f64::from(number), 100.0 * share)),
    );
    Plot::new("Scree plot")
        .x_label("principal component")
        .y_label("share of the variance (%)")
        .series(bars)
}
