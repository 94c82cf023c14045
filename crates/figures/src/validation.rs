//! How rows were divided, and how settings and models ranked.

use outsample::risk::{CurvePoint, Dataset, Tuning};
use outsample::{BASELINE, Compared, Evidence, Plan, Ranked};
use report::{Plot, Series};

use crate::{MOST_NAMES, TimeAxis};

/// The curve along one parameter, ascending, with the others at their chosen values.
pub(crate) fn slice<'a>(tuning: &'a Tuning, parameter: &str) -> Vec<(f64, &'a CurvePoint)> {
    let place = |point: &'a CurvePoint| {
        let others_agree = point
            .setting
            .values()
            .zip(tuning.chosen().values())
            .all(|(tried, chosen)| tried.0 == parameter || tried == chosen);
        point
            .setting
            .values()
            .find(|(name, _)| *name == parameter && others_agree)
            .map(|(_, value)| (value, point))
    };
    let mut points: Vec<_> = tuning.curve().iter().filter_map(place).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points
}

/// The held-out loss against each tuned parameter, with one standard error either side.
pub fn cv_curves(tuning: &Tuning) -> Vec<Plot> {
    let curve = |(parameter, chosen): (&str, f64)| {
        let mut points = slice(tuning, parameter);
        // The far end of a grid can be many times worse than the best, which would flatten the part that matters.
        let is_near = |point: &CurvePoint| point.loss <= 2.0 * tuning.chosen_point().loss;
        if points.iter().filter(|(_, point)| is_near(point)).count() > 4 {
            points.retain(|(_, point)| is_near(point));
        }
        let [(first, _), .., (last, _)] = points[..] else {
            return None;
        };
        let line = Series::line(points.iter().map(|(value, point)| (*value, point.loss))).band(
            points
                .iter()
                .map(|(_, point)| point.std_error.unwrap_or(f64::NAN)),
        );
        let plot = Plot::new(format!("Tuning {parameter}"))
            .x_label(parameter)
            .y_label(format!("held-out {}", tuning.metric().label()));
        let plot = plot.series(line).vertical_line(chosen, "chosen");
        Some(if first > 0.0 && last > 50.0 * first {
            plot.log_x()
        } else {
            plot
        })
    };
    tuning.chosen().values().filter_map(curve).collect()
}

/// A loss and its standard error.
type Loss = (f64, Option<f64>);

/// Each model's loss on the folds and on unseen rows, and its gain there on the baseline, with one standard error either side.
pub fn ranking(compared: &Compared<'_>) -> [Plot; 2] {
    let baseline = compared
        .ranking
        .iter()
        .find(|ranked| ranked.name == BASELINE)
        .map_or(f64::NAN, |ranked| ranked.fold_loss);
    // One wild model would squeeze all the others into a dot.
    let is_shown = |ranked: &&Ranked| {
        ranked
            .fold_loss
            .max(ranked.honest_loss.map_or(0.0, |loss| loss.mean))
            <= 3.0 * baseline
            || ranked.name == BASELINE
    };
    let shown: Vec<_> = compared.ranking.iter().filter(is_shown).collect();
    let series = |loss: fn(&Ranked) -> Option<Loss>| {
        let losses = || {
            shown
                .iter()
                .enumerate()
                .filter_map(|(row, ranked)| Some((row, loss(ranked)?)))
        };
        let intervals =
            losses().filter_map(|(row, (loss, error))| Some((row, [loss - error?, loss + error?])));
        Series::estimates(losses().map(|(row, (loss, _))| (row, loss)), intervals)
    };
    let unseen = if compared.verdict.evidence != Evidence::Nested {
        "reserved rows"
    } else {
        "nested folds"
    };
    let omitted = if shown.len() < compared.ranking.len() {
        "; the far worse are not drawn"
    } else {
        ""
    };
    let losses = Plot::new(format!("The ranking, with one standard error{omitted}"))
        .x_label(format!("{}; lower is better", compared.metric.label()))
        .rows(shown.iter().map(|ranked| &ranked.name))
        .series(
            series(|ranked| Some((ranked.fold_loss, ranked.fold_std_error)))
                .label("the folds that chose"),
        )
        .series(
            series(|ranked| {
                ranked
                    .honest_loss
                    .map(|loss| (loss.mean, Some(loss.std_error)))
            })
            .label(unseen),
        );
    let gains = Plot::new(format!("Gain on the baseline, on {unseen}"))
        .x_label(format!(
            "fall in {}; higher is better",
            compared.metric.label()
        ))
        .rows(shown.iter().map(|ranked| &ranked.name))
        .series(series(|ranked| {
            ranked.gain.map(|gain| (gain.mean, Some(gain.std_error)))
        }));
    [losses, gains.vertical_line(0.0, "")]
}

/// For ordered rows: what each fold trains and tests on, and the reserved rows.
pub fn folds_in_time(plan: &Plan<'_>, axis: TimeAxis<'_>) -> Option<Plot> {
    let data = &plan.training;
    let gap = plan.scheme()?.gap()?;
    let splits = plan
        .splits()
        .ok()
        .filter(|splits| splits.count() <= MOST_NAMES)?;
    let clock = distinct_times(data);
    let place = |row: usize| {
        data.times().map_or(row, |times| {
            clock.partition_point(|&time| time < times[row])
        })
    };
    let span = |first: i64, last: i64| [first, last].map(axis.place);
    let runs = |fold: usize, rows: Vec<usize>| {
        let mut places: Vec<usize> = rows.into_iter().map(place).collect();
        places.sort_unstable();
        places
            .chunk_by(|a, b| b - a <= 1)
            .map(|run| {
                (
                    fold,
                    span(
                        clock[run[0]],
                        clock[(run[run.len() - 1] + 1).min(clock.len() - 1)],
                    ),
                )
            })
            .collect::<Vec<_>>()
    };
    let (mut training, mut tested): (Vec<_>, Vec<_>) = Default::default();
    for (fold, split) in splits.iter().enumerate() {
        training.extend(runs(fold, split.train_rows()));
        tested.extend(runs(fold, split.test_rows()));
    }

    let last = splits.count();
    let reserved = plan
        .test
        .as_ref()
        .filter(|_| plan.reserves_latest())
        .and_then(|test| {
            Some(span(
                *test.times()?.iter().min()?,
                *test.times()?.iter().max()?,
            ))
        });
    training.extend(reserved.map(|_| (last, span(clock[0], clock[clock.len() - 1]))));
    let names = (1..=last)
        .map(|fold| format!("fold {fold}"))
        .chain(reserved.map(|_| "final".to_owned()));
    let plot = axis
        .plot(format!("The folds in time, with a gap of {gap}"))
        .rows(names)
        .series(Series::spans(training).label("trains"))
        .series(Series::spans(tested).label("is held out"));
    Some(plot.all_series(reserved.map(|span| Series::spans([(last, span)]).label("is reserved"))))
}

fn distinct_times(data: &Dataset<'_>) -> Vec<i64> {
    let mut times = data
        .times()
        .map_or_else(|| (0..data.nrows() as i64).collect(), <[i64]>::to_vec);
    times.sort_unstable();
    times.dedup();
    times
}
