//! Columns that say which row or subject this is, and that a model would only memorise.

use std::collections::HashSet;

use rayon::prelude::*;

use super::assign::Assignment;
use super::design::{Values, Variable};
use crate::origin::Origin;

/// Fewer rows than this can all differ by chance.
const FEWEST_NUMBERED: usize = 30;
/// Among n values drawn from a range of r, about n²/2r pairs coincide. None where this many are expected is no accident.
const EXPECTED_COINCIDENCES: f64 = 10.0;

/// Names that mean a subject, alone or with a word such as "id".
const SUBJECTS: [&str; 8] = [
    "patient",
    "subject",
    "subj",
    "participant",
    "respondent",
    "person",
    "individual",
    "患者",
];
/// A column with fewer levels is a category, whatever it is called.
const FEWEST_SUBJECTS: usize = 15;
/// One with more rows a level than this is a category too, unless its name says otherwise.
const MOST_VISITS: usize = 50;
/// Unless each subject has one target, its rows must differ by under these shares of what two subjects' do: the first in most
/// predictors, and the second in the target.
const ALIKE: f64 = 0.25;
const RELATED: f64 = 0.5;
/// The pairs of subjects that must differ in a column for it to show anything.
const FEWEST_DIFFERING: usize = 10;

/// A column of repeated subjects.
pub(super) struct Subjects {
    /// Its place among the predictors.
    pub at: usize,
    /// Each row's subject. A row without one has its own.
    pub codes: Vec<Option<u32>>,
    pub count: usize,
    /// Whether it is a measurement that happens to tell the subjects apart, and so may still be a predictor.
    pub is_measurement: bool,
}

/// Whether these could be the first values of a row number.
pub(super) fn could_number_rows(head: &[f64]) -> bool {
    let mut seen = HashSet::new();
    head.iter()
        .all(|value| value.fract() == 0.0 && seen.insert(value.to_bits()))
}

/// Whether whole numbers all differ, although they are too close together for that to be chance.
fn numbers_rows(values: &[f64]) -> bool {
    values.len() >= FEWEST_NUMBERED
        && whole_range(values).is_some_and(|range| {
            (values.len() as f64..=(values.len() as f64).powi(2) / (2.0 * EXPECTED_COINCIDENCES))
                .contains(&range)
        })
        && could_number_rows(values)
}

/// How many whole numbers the values span, if all that are present are whole.
fn whole_range(values: &[f64]) -> Option<f64> {
    let widen = |(low, high): (f64, f64), &value: &f64| {
        (value.is_nan() || value.fract() == 0.0).then(|| (low.min(value), high.max(value)))
    };
    let (low, high) = values
        .iter()
        .try_fold((f64::INFINITY, f64::NEG_INFINITY), widen)?;
    Some(high - low + 1.0)
}

/// Takes out the row numbers and gives their columns, unless they are all that there is. The `time` stays.
pub(super) fn drop_row_numbers(
    assignment: &Assignment,
    predictors: &mut Vec<Variable<'_>>,
    time: Option<usize>,
) -> Vec<usize> {
    let is_row_number = |Variable { column, values }: &&Variable<'_>| {
        !assignment.is_named(*column)
            && Some(*column) != time
            && matches!(values, Values::Numbers(values) if numbers_rows(values))
    };
    let columns: Vec<usize> = predictors
        .par_iter()
        .filter(is_row_number)
        .map(|variable| variable.column)
        .collect();
    if columns.len() == predictors.len() {
        return Vec::new();
    }
    predictors.retain(|variable| !columns.contains(&variable.column));
    columns
}

/// The predictor whose levels are subjects with several rows each, if there is one.
pub(super) fn find_subjects(
    origin: &Origin,
    assignment: &Assignment,
    predictors: &[Variable<'_>],
    target: &Variable<'_>,
) -> Option<Subjects> {
    let judge = |(at, variable): (usize, &Variable<'_>)| {
        let is_named_so = names_subjects(origin.name(variable.column));
        let fewest = if is_named_so {
            FEWEST_SUBJECTS
        } else {
            FEWEST_SUBJECTS.max(origin.nrows() / MOST_VISITS)
        };
        let (levels, range) = rows_by_level(&variable.values, fewest)?;
        let ends = repeated_ends(&levels, predictors)?;
        if !is_named_so && !behaves_as_subjects(&ends, at, predictors, target) {
            return None;
        }
        let mut codes: Vec<Option<u32>> = (0..origin.nrows() as u32).map(Some).collect();
        levels.iter().for_each(|rows| {
            rows.iter()
                .for_each(|&row| codes[row] = Some(rows[0] as u32))
        });
        let is_measurement = !is_named_so
            && !ends_as_key(origin.name(variable.column))
            && range > 2.0 * levels.len() as f64;
        Some((
            is_named_so,
            Subjects {
                at,
                codes,
                count: levels.len(),
                is_measurement,
            },
        ))
    };
    let open = predictors
        .par_iter()
        .enumerate()
        .filter(|(_, variable)| !assignment.is_named(variable.column));
    let found: Vec<(bool, Subjects)> = open.filter_map(judge).collect();
    // The coarsest keeps the most together, as a patient does beside a sample from that patient.
    let best = found.into_iter().min_by_key(|(is_named_so, subjects)| {
        (!is_named_so, subjects.is_measurement, subjects.count)
    });
    best.map(|(_, subjects)| subjects)
}

fn plain(name: &str) -> String {
    name.to_lowercase()
        .chars()
        .filter(|character| character.is_alphanumeric())
        .collect()
}

fn names_subjects(name: &str) -> bool {
    let name = plain(name);
    let stems = ["id", "no", "number", "code"].map(|suffix| name.strip_suffix(suffix));
    name == "id"
        || stems
            .into_iter()
            .flatten()
            .chain([&name[..]])
            .any(|stem| SUBJECTS.contains(&stem))
}

/// Whether a name ends as `stock_id` or `storeId` does.
pub(super) fn ends_as_key(name: &str) -> bool {
    let lower = name.to_lowercase();
    lower == "id"
        || ["_id", ".id", " id"].iter().any(|end| lower.ends_with(end))
        || name.ends_with("Id")
        || name.ends_with("ID")
}

/// The rows of each level or whole number in order, if there are at least `fewest` of those; and the range that they span.
pub(super) fn rows_by_level(values: &Values<'_>, fewest: usize) -> Option<(Vec<Vec<usize>>, f64)> {
    let (mut keys, range): (Vec<(i64, usize)>, f64) = match values {
        Values::Labels(labels) if labels.levels.len() >= fewest => (
            labels
                .codes
                .iter()
                .zip(0..)
                .filter_map(|(code, row)| Some((i64::from((*code)?), row)))
                .collect(),
            0.0,
        ),
        Values::Numbers(values) => {
            let range = whole_range(values).filter(|&range| range >= fewest as f64)?;
            (
                values
                    .iter()
                    .zip(0..)
                    .filter(|(value, _)| !value.is_nan())
                    .map(|(&value, row)| (value as i64, row))
                    .collect(),
                range,
            )
        }
        _ => return None,
    };
    keys.sort_unstable();
    let runs = || keys.chunk_by(|a, b| a.0 == b.0);
    (runs().count() >= fewest).then(|| {
        (
            runs()
                .map(|run| run.iter().map(|&(_, row)| row).collect())
                .collect(),
            range,
        )
    })
}

/// The first and last row of each level whose rows are more than copies of one another, if enough levels are such.
fn repeated_ends(levels: &[Vec<usize>], predictors: &[Variable<'_>]) -> Option<Vec<[usize; 2]>> {
    let differ = |&[first, last]: &[usize; 2]| {
        predictors
            .iter()
            .any(|variable| distance(&variable.values, first, last) > 0.0)
    };
    let ends: Vec<[usize; 2]> = levels
        .iter()
        .map(|rows| [rows[0], rows[rows.len() - 1]])
        .filter(differ)
        .collect();
    (ends.len() >= FEWEST_SUBJECTS).then_some(ends)
}

/// A squared difference, or 1 between two labels. It is 0 where either is missing or still in the file.
fn distance(values: &Values<'_>, a: usize, b: usize) -> f64 {
    match values {
        Values::Numbers(values) => (values[a] - values[b]).powi(2).max(0.0),
        Values::Labels(labels) => f64::from(
            labels.codes[a]
                .zip(labels.codes[b])
                .is_some_and(|(a, b)| a != b),
        ),
        Values::Deferred(_) => 0.0,
    }
}

/// Each level is set against the next in order, so a quantity with a smooth effect is not taken for a subject.
fn behaves_as_subjects(
    ends: &[[usize; 2]],
    at: usize,
    predictors: &[Variable<'_>],
    target: &Variable<'_>,
) -> bool {
    let within_over_between = |variable: &Variable<'_>| {
        let within: f64 = ends
            .iter()
            .map(|&[first, last]| distance(&variable.values, first, last))
            .sum();
        let between = ends
            .windows(2)
            .map(|pair| distance(&variable.values, pair[0][1], pair[1][0]));
        (between.clone().filter(|&distance| distance > 0.0).count() >= FEWEST_DIFFERING)
            .then(|| within / between.sum::<f64>())
    };
    let is_fixed = ends
        .iter()
        .all(|&[first, last]| distance(&target.values, first, last) == 0.0);
    match within_over_between(target) {
        Some(_) if is_fixed => true,
        Some(ratio) if ratio >= RELATED => false,
        // Subjects that are numbered in the order of their labels hardly differ from the next in the target.
        None if !is_fixed => false,
        _ => {
            let others = predictors
                .iter()
                .enumerate()
                .filter(|&(other, _)| other != at);
            let ratios: Vec<f64> = others
                .filter_map(|(_, variable)| within_over_between(variable))
                .collect();
            ratios.len() >= 2
                && 3 * ratios.iter().filter(|&&ratio| ratio < ALIKE).count() >= 2 * ratios.len()
        }
    }
}
