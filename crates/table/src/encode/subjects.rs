//! A column whose levels are subjects with several rows each. Split apart, a subject's rows predict one another.
//!
//! A shop or a product is not one: new rows will come from the same shops, and what is learned of each is real.

use rayon::prelude::*;

use super::design::{Values, Variable};
use super::keys::{ends_as_key, is_key_of, is_one_of, rows_by_level, whole_range};
use crate::origin::Origin;

/// Names that mean a subject by themselves, and those that do with a word such as "id".
const SUBJECTS: [&str; 9] = [
    "id",
    "patient",
    "subject",
    "subj",
    "participant",
    "respondent",
    "person",
    "individual",
    "患者",
];
const PEOPLE: [&str; 12] = [
    "customer",
    "user",
    "client",
    "member",
    "employee",
    "worker",
    "student",
    "pupil",
    "child",
    "donor",
    "applicant",
    "animal",
];
/// With fewer levels it is a category, such as a school subject, unless it is named as the key of a person.
const FEWEST_SUBJECTS: usize = 15;
const FEWEST_NAMED_SUBJECTS: usize = 4;
/// With more rows a level than this it is a category too, unless its name says otherwise.
const MOST_VISITS: usize = 50;
/// A subject's rows are alike in a predictor, or related in the target, if they differ by under these shares of what two
/// subjects' do.
const ALIKE: f64 = 0.25;
const RELATED: f64 = 0.5;
/// The pairs of subjects that must differ in a column for it to show anything.
const FEWEST_DIFFERING: usize = 10;

pub(super) struct Subjects {
    pub column: usize,
    /// Each row's subject. A row without one has its own.
    pub codes: Vec<Option<u32>>,
    pub count: usize,
    /// Whether it is a measurement that happens to tell the subjects apart, and so may still be a predictor.
    pub is_measurement: bool,
}

/// The fewest levels with which a column of this name holds subjects whatever its rows show.
fn fewest_by_name(name: &str) -> Option<usize> {
    if is_key_of(name, &SUBJECTS) || is_key_of(name, &PEOPLE) {
        Some(FEWEST_NAMED_SUBJECTS)
    } else {
        is_one_of(name, &SUBJECTS).then_some(FEWEST_SUBJECTS)
    }
}

/// The one of the `candidates` that holds subjects, if any does.
pub(super) fn find(
    origin: &Origin,
    candidates: &[&Variable<'_>],
    predictors: &[Variable<'_>],
    target: &Variable<'_>,
) -> Option<Subjects> {
    let judge = |variable: &&Variable<'_>| {
        let name = origin.name(variable.column);
        let named_fewest = fewest_by_name(name);
        let levels = rows_by_level(
            &variable.values,
            named_fewest.unwrap_or(FEWEST_SUBJECTS.max(origin.nrows() / MOST_VISITS)),
        )?;
        let ends = repeated_ends(&levels, predictors);
        let is_found = match named_fewest {
            Some(fewest) => ends.len() >= fewest,
            None => {
                ends.len() >= FEWEST_SUBJECTS
                    && behaves_as_subjects(
                        &ends,
                        variable.column,
                        ends_as_key(name),
                        predictors,
                        target,
                    )
            }
        };
        if !is_found {
            return None;
        }
        let mut codes: Vec<Option<u32>> = (0..origin.nrows() as u32).map(Some).collect();
        levels.iter().for_each(|rows| {
            rows.iter()
                .for_each(|&row| codes[row] = Some(rows[0] as u32))
        });
        let is_sparse = matches!(&variable.values, Values::Numbers(values) if whole_range(values) > Some(2.0 * levels.len() as f64));
        let is_measurement = is_sparse && named_fewest.is_none() && !ends_as_key(name);
        Some((
            named_fewest.is_some(),
            Subjects {
                column: variable.column,
                codes,
                count: levels.len(),
                is_measurement,
            },
        ))
    };
    let found: Vec<(bool, Subjects)> = candidates.par_iter().filter_map(judge).collect();
    // The coarsest keeps the most together, as a patient does beside a sample from that patient.
    let best = found
        .into_iter()
        .min_by_key(|(is_named, subjects)| (!is_named, subjects.is_measurement, subjects.count));
    best.map(|(_, subjects)| subjects)
}

/// The first and last row of each level whose rows are more than copies of one another.
fn repeated_ends(levels: &[Vec<usize>], predictors: &[Variable<'_>]) -> Vec<[usize; 2]> {
    let differ = |&[first, last]: &[usize; 2]| {
        predictors
            .iter()
            .any(|variable| distance(&variable.values, first, last) > 0.0)
    };
    levels
        .iter()
        .map(|rows| [rows[0], rows[rows.len() - 1]])
        .filter(differ)
        .collect()
}

/// A squared difference, or 1 between two labels. It is 0 where either is missing, infinite or still in the file.
fn distance(values: &Values<'_>, a: usize, b: usize) -> f64 {
    let squared = |difference: f64| {
        if difference.is_finite() {
            difference.powi(2)
        } else {
            0.0
        }
    };
    match values {
        Values::Numbers(values) => squared(values[a] - values[b]),
        Values::Lent(column) => squared(column.get(a) - column.get(b)),
        Values::Labels(labels) => f64::from(
            labels.codes[a]
                .zip(labels.codes[b])
                .is_some_and(|(a, b)| a != b),
        ),
        Values::Deferred(_) => 0.0,
    }
}

/// Each level is set against the next in order, so the predictors that follow a quantity smoothly do not look alike within it.
fn behaves_as_subjects(
    ends: &[[usize; 2]],
    column: usize,
    is_key: bool,
    predictors: &[Variable<'_>],
    target: &Variable<'_>,
) -> bool {
    let within = |variable: &Variable<'_>| {
        ends.iter()
            .map(|&[first, last]| distance(&variable.values, first, last))
            .sum::<f64>()
    };
    let within_over_between = |variable: &Variable<'_>| {
        let between = ends
            .windows(2)
            .map(|pair| distance(&variable.values, pair[0][1], pair[1][0]));
        (between.clone().filter(|&distance| distance > 0.0).count() >= FEWEST_DIFFERING)
            .then(|| within(variable) / between.sum::<f64>())
    };
    let has_one_target = within(target) == 0.0;
    let of_target = within_over_between(target);
    if !has_one_target && of_target.is_none_or(|ratio| ratio >= RELATED) {
        return false;
    }
    let ratios: Vec<f64> = predictors
        .iter()
        .filter(|variable| variable.column != column)
        .filter_map(within_over_between)
        .collect();
    let alike = ratios.iter().filter(|&&ratio| ratio < ALIKE).count();
    match (has_one_target, is_key) {
        (true, true) => of_target.is_some() || alike > 0,
        (true, false) | (false, true) => alike >= 2 && 3 * alike >= ratios.len(),
        (false, false) => alike >= 2 && 3 * alike >= 2 * ratios.len(),
    }
}
