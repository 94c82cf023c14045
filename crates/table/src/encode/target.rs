//! The response: numbers, or indices into sorted classes.

use std::borrow::Cow;

use super::assign::Assignment;
use super::design::{Values, Variable};
use super::features::lookalike_note;
use super::pick;
use crate::column::{Column, Content, Labels, LevelIndex, Spellings};
use crate::error::{excerpt, list};
use crate::origin::Origin;
use crate::{Error, Roles, Task, limits};

const STRAY_WORD: &str =
    "mend or empty the cell, or if the column holds classes, give it to ⟨categorical⟩";

/// The training target, before it is known which rows are used.
pub(super) fn read<'a>(
    origin: &Origin,
    column: Column<'a>,
    task: Task,
    assignment: &Assignment,
    notes: &mut Vec<String>,
) -> Result<Variable<'a>, Error> {
    let index = column.index();
    let content = column.content();
    let is_categorical = assignment.is_categorical[index];
    let holds_labels =
        content == Content::Words || (content == Content::Codes && task != Task::Regression);
    if !is_categorical && (!holds_labels || assignment.is_numeric[index]) {
        return Ok(Variable {
            column: index,
            values: Values::Numbers(column.into_numbers(content, STRAY_WORD)?),
        });
    }
    let labels = column.labels(if is_categorical {
        Spellings::KeepApart
    } else {
        Spellings::Merge
    });
    if task == Task::Regression {
        let example = labels.levels.first().cloned().unwrap_or_default();
        return Err(Error::TextTarget {
            file: origin.file.clone(),
            column: origin.name(index).to_owned(),
            example,
        });
    }
    notes.extend(lookalike_note(origin.name(index), &labels, is_categorical));
    Ok(Variable {
        column: index,
        values: Values::Labels(labels),
    })
}

/// The response on the rows in use, and its classes if it has any. It is 0 at the ascending places among them that are `unlabelled`.
pub(super) fn settle_with_gaps(
    origin: &Origin,
    target: Variable,
    rows: &[usize],
    unlabelled: &[usize],
    roles: &Roles,
) -> Result<(Vec<f64>, Vec<String>), Error> {
    if unlabelled.is_empty() {
        return settle(origin, target, rows, roles);
    }
    let mut is_labelled = vec![true; rows.len()];
    unlabelled
        .iter()
        .for_each(|&place| is_labelled[place] = false);
    let places = || (0..rows.len()).filter(|&place| is_labelled[place]);
    let (labels, classes) = settle(
        origin,
        target,
        &places().map(|place| rows[place]).collect::<Vec<_>>(),
        roles,
    )?;
    let mut y = vec![0.0; rows.len()];
    places()
        .zip(labels)
        .for_each(|(place, label)| y[place] = label);
    Ok((y, classes))
}

fn settle(
    origin: &Origin,
    target: Variable,
    rows: &[usize],
    roles: &Roles,
) -> Result<(Vec<f64>, Vec<String>), Error> {
    let name = origin.name(target.column);
    let mut labels = match target.values {
        Values::Labels(labels) => labels,
        Values::Lent(_) | Values::Deferred(_) => unreachable!("the target is always fetched"),
        Values::Numbers(values) => {
            let y = pick(&values, rows);
            if roles.task == Task::Classification
                || (roles.task == Task::Either && is_two_valued(&y))
            {
                check_could_be_classes(origin, name, y)?;
                Labels::of_numbers(&values)
            } else if let Some(positive) = &roles.positive {
                let remedy = format!(
                    "`{}` is taken as a number; leave it off, or add ⟨task classification⟩",
                    excerpt(name)
                );
                return Err(Error::InvalidOption {
                    option: "⟨positive⟩",
                    value: positive.clone(),
                    remedy,
                });
            } else {
                return Ok((y, Vec::new()));
            }
        }
    };
    labels.keep_levels_of(rows);
    let Labels {
        levels: mut classes,
        codes,
        ..
    } = labels;
    if classes.len() > limits::CLASSES {
        return Err(Error::TooManyLevels {
            file: origin.file.clone(),
            column: name.to_owned(),
            levels: classes.len(),
            limit: limits::CLASSES,
            remedy: "check ⟨target⟩, or predict it as a number",
        });
    }
    let mut indices: Vec<usize> = (0..classes.len()).collect();
    if let Some(positive) = &roles.positive {
        let moved =
            LevelIndex::new(&classes)
                .find(positive)
                .ok_or_else(|| Error::InvalidOption {
                    option: "⟨positive⟩",
                    value: positive.clone(),
                    remedy: format!(
                        "the classes of `{}` in {} are {}",
                        excerpt(name),
                        origin.file,
                        list(&classes)
                    ),
                })?;
        classes[moved..].rotate_left(1);
        indices[moved..].rotate_right(1);
    }
    Ok((
        rows.iter()
            .filter_map(|&row| codes[row])
            .map(|code| indices[code as usize] as f64)
            .collect(),
        classes,
    ))
}

/// Numbers are codes for classes only if they are two, or are whole and either few or well repeated.
fn check_could_be_classes(origin: &Origin, name: &str, mut y: Vec<f64>) -> Result<(), Error> {
    let rows = y.len();
    y.sort_unstable_by(f64::total_cmp);
    y.dedup();
    // Ten values may be the digits or a rating. More than that must have ten rows each, on average.
    if y.len() <= 2 || (y.iter().all(|value| value.fract() == 0.0) && y.len() <= 10.max(rows / 10))
    {
        return Ok(());
    }
    Err(Error::NumericTarget {
        file: origin.file.clone(),
        column: name.to_owned(),
        values: y.len(),
    })
}

fn is_two_valued(y: &[f64]) -> bool {
    let mut others = y.iter().filter(|&value| Some(value) != y.first());
    others
        .next()
        .is_some_and(|second| others.all(|value| value == second))
}

/// A test file's target, as numbers or else as indices into the training `classes`. NaN is missing.
pub(super) fn read_like<'a>(
    column: Column<'a>,
    classes: &[String],
) -> Result<Cow<'a, [f64]>, Error> {
    if classes.is_empty() {
        let content = column.content();
        return column.into_numbers(content, "mend or empty the cell");
    }
    let known = LevelIndex::new(classes);
    let labels = column.labels_like(&known);
    let indices: Vec<Option<usize>> = labels
        .levels
        .iter()
        .map(|level| known.find(level))
        .collect();
    let index = |(row, code): (usize, &Option<u32>)| match code.map(|code| indices[code as usize]) {
        None => Ok(f64::NAN),
        Some(Some(index)) => Ok(index as f64),
        Some(None) => Err(Error::UnseenClass {
            place: column.place(row),
            cell: column.show(row),
            known: list(classes),
        }),
    };
    labels.codes.iter().enumerate().map(index).collect()
}
