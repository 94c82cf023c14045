//! What becomes of the columns that have no special role: predictors, the time, or nothing.

use std::collections::HashSet;

use rayon::prelude::*;
use risk::Term;

use super::assign::{Assignment, Role};
use super::design::{Values, Variable};
use super::early_rows::EarlyRows;
use super::{MISSING_LEVEL, Unclaimed};
use crate::column::{Column, Content, Labels, Spellings};
use crate::error::{excerpt, list};
use crate::origin::Origin;
use crate::{Error, Roles, limits};

const STRAY_WORD: &str =
    "mend or empty the cell, or give the column to ⟨drop⟩ or, if it holds levels, ⟨categorical⟩";

/// Text with more levels than this gets a note, since it is often an identifier or a number with a unit.
const MANY_LEVELS: usize = 30;

enum Fate<'a> {
    Predictor(Variable<'a>),
    /// A predictor whose labels look like numbers.
    Codes(Variable<'a>),
    Dates(Column<'a>),
    Identifier(usize),
    /// An identifier whose labels look like numbers.
    CodedIdentifier(usize),
    Empty(usize),
    /// A column that the user has left out.
    Unused(Column<'a>),
    Unwanted,
}

/// The columns that have no special role, each in file order.
pub(super) struct SortedOut<'a> {
    pub predictors: Vec<Variable<'a>>,
    pub dates: Vec<Column<'a>>,
    /// Those that were dropped, or not listed.
    pub unused: Vec<Column<'a>>,
}

pub(super) fn sort_out<'a>(
    columns: &mut Unclaimed<'a>,
    assignment: &Assignment,
    roles: &Roles,
    notes: &mut Vec<String>,
) -> Result<SortedOut<'a>, Error> {
    let origin = columns.origin;
    let only_listed = roles.features.is_some();
    let seeks_time = roles.target.is_some() && roles.time.is_none() && roles.group.is_none();
    let open = (0..assignment.roles.len())
        .filter(|&index| matches!(assignment.roles[index], None | Some(Role::Feature)));
    let open: Vec<_> = open
        .filter_map(|index| Some((index, columns.take(index)?)))
        .collect();
    let judge = |(index, column): (usize, Result<Column<'a>, Error>)| {
        let is_listed = assignment.roles[index].is_some();
        let is_categorical = assignment.is_categorical[index];
        if seeks_time
            && !is_categorical
            && !assignment.is_numeric[index]
            && let Ok(column) = &column
        {
            column.refuse_unknown_dates()?;
        }
        let is_wanted = is_listed || !(only_listed || origin.keys.contains(&index));
        match column {
            Ok(column) if is_wanted => fate(origin, column, assignment),
            Ok(column) if !is_categorical && column.content().is_dates() => Ok(Fate::Dates(column)),
            Ok(column) => Ok(Fate::Unused(column)),
            Err(error) if is_wanted => Err(error),
            _ => Ok(Fate::Unwanted),
        }
    };
    let mut identifiers = Vec::new();
    let mut empty = Vec::new();
    let mut codes = Vec::new();
    let mut predictors = Vec::new();
    let mut dates = Vec::new();
    let dropped =
        (0..assignment.roles.len()).filter(|&index| assignment.roles[index] == Some(Role::Dropped));
    let mut unused: Vec<Column<'a>> = dropped
        .filter_map(|index| columns.take(index)?.ok())
        .collect();
    for fate in open.into_par_iter().map(judge).collect::<Vec<_>>() {
        match fate? {
            Fate::Predictor(variable) => predictors.push(variable),
            Fate::Codes(variable) => {
                codes.push(origin.name(variable.column));
                predictors.push(variable);
            }
            Fate::Dates(column) => dates.push(column),
            Fate::Identifier(index) => identifiers.push(origin.name(index)),
            Fate::CodedIdentifier(index) => notes.push(format!(
                "Left out {} as an identifier, since its numbers are padded with zeros or stored as text; ⟨numeric⟩ makes them quantities.",
                list([origin.name(index)])
            )),
            Fate::Empty(index) => empty.push(origin.name(index)),
            Fate::Unused(column) => unused.push(column),
Fate::Unwanted => {}
        }
    }
    if !identifiers.is_empty() {
        let kind = if identifiers.len() == 1 {
            "an identifier"
        } else {
            "identifiers"
        };
        notes.push(format!(
            "Left out {} as {kind}; ⟨features⟩ or ⟨categorical⟩ keeps one.",
            list(identifiers)
        ));
    }
    if !codes.is_empty() {
        notes.push(format!(
            "The numbers in {} are padded with zeros or stored as text, so they are labels; \
             ⟨numeric⟩ makes them quantities.",
            list(codes)
        ));
    }
    if !empty.is_empty() {
        notes.push(format!("Left out {}, with no values.", list(empty)));
    }
    Ok(SortedOut {
        predictors,
        dates,
        unused,
    })
}

fn fate<'a>(
    origin: &Origin,
    column: Column<'a>,
    assignment: &Assignment,
) -> Result<Fate<'a>, Error> {
    let index = column.index();
    let content = column.content();
    let is_listed = assignment.roles[index].is_some();
    let is_categorical = assignment.is_categorical[index];
    let is_unnamed = origin.names.is_unnamed(index);
    let values = match content {
        Content::Nothing if is_unnamed => return Ok(Fate::Unwanted),
        Content::Nothing => return Ok(Fate::Empty(index)),
        _ if is_categorical => Values::Labels(column.labels(Spellings::KeepApart)),
        _ if assignment.is_numeric[index] => Values::numbers(column, content, STRAY_WORD)?,
        _ if content.is_dates() && !is_listed => return Ok(Fate::Dates(column)),
        _ if is_unnamed && !is_listed => return Ok(Fate::Identifier(index)),
        Content::Words | Content::Codes => match column.labels(Spellings::Merge) {
            labels if !is_listed && identifies_rows(&labels) => {
                return Ok(if content == Content::Codes {
                    Fate::CodedIdentifier(index)
                } else {
                    Fate::Identifier(index)
                });
            }
            labels if content == Content::Codes => {
                return Ok(Fate::Codes(Variable {
                    column: index,
                    values: Values::Labels(labels),
                }));
            }
            labels => Values::Labels(labels),
        },
        _ => Values::numbers(column, content, STRAY_WORD)?,
    };
    Ok(Fate::Predictor(Variable {
        column: index,
        values,
    }))
}

/// Whether nine in ten rows have a level of their own. A handful of rows may differ by chance.
fn identifies_rows(labels: &Labels) -> bool {
    labels.levels.len() >= 5
        && 10 * labels.levels.len() >= 9 * labels.codes.iter().flatten().count()
}

/// Leaves out text that names a panel's many entities: it differs on every row of a date.
pub(super) fn drop_panel_keys(
    origin: &Origin,
    assignment: &Assignment,
    predictors: &mut Vec<Variable>,
    times: &[Option<i64>],
    entity: Option<usize>,
    early: &EarlyRows,
) -> Option<String> {
    let is_key = |variable: &mut Variable| {
        let Values::Labels(labels) = &variable.values else {
            return false;
        };
        let is_asked_for = assignment.roles[variable.column].is_some()
            || assignment.is_categorical[variable.column];
        let mut seen = HashSet::new();
        let mut unique_pairs = || {
            times
                .iter()
                .zip(&labels.codes)
                .all(|pair| seen.insert(pair))
        };
        !is_asked_for
            && !early.has_few(&labels.codes)
            && (entity == Some(variable.column) || unique_pairs())
            // A panel has at least two rows for each date, on average.
            && 2 * risk::authoring::labels::distinct(times).len() <= times.len()
    };
    let keys: Vec<&str> = predictors
        .extract_if(.., is_key)
        .map(|variable| origin.name(variable.column))
        .collect();
    (!keys.is_empty()).then(|| {
        format!(
            "Left out {}, which identifies the rows of each date; ⟨categorical⟩ keeps it.",
            list(keys)
        )
    })
}

/// Settles each categorical predictor's levels on the rows in use, and leaves out those with only one.
pub(super) fn terms(
    origin: &Origin,
    assignment: &Assignment,
    predictors: &mut Vec<Variable>,
    rows: &[usize],
    notes: &mut Vec<String>,
) -> Result<Vec<Term>, Error> {
    let mut terms = Vec::new();
    let mut constant = Vec::new();
    for Variable { column, values } in predictors.iter_mut() {
        let name = origin.name(*column);
        let Values::Labels(labels) = values else {
            terms.push(Term::numeric(name));
            continue;
        };
        labels.keep_levels_of(rows);
        name_missing_level(labels, rows);
        let levels = labels.levels.len();
        let is_declared = assignment.is_categorical[*column];
        if levels > limits::LEVELS {
            return Err(Error::TooManyLevels {
                file: origin.file.clone(),
                column: name.to_owned(),
                levels,
                limit: limits::LEVELS,
                remedy: "leave it out with ⟨drop⟩",
            });
        }
        notes.extend(lookalike_note(name, labels, is_declared));
        if levels > MANY_LEVELS && !is_declared {
            notes.push(format!(
                "`{}` is text with {levels} levels; ⟨drop⟩ leaves it out.",
                excerpt(name)
            ));
        }
        if levels > 1 {
            terms.push(Term::categorical(name, &labels.levels));
        } else {
            constant.push(name);
        }
    }
    predictors.retain(
        |variable| !matches!(&variable.values, Values::Labels(labels) if labels.levels.len() < 2),
    );
    if !constant.is_empty() {
        notes.push(format!("Left out {}, with only one level.", list(constant)));
    }
    Ok(terms)
}

fn name_missing_level(labels: &mut Labels, rows: &[usize]) {
    if rows.iter().any(|&row| labels.codes[row].is_none()) {
        let level = labels
            .levels
            .iter()
            .position(|level| level == MISSING_LEVEL)
            .unwrap_or_else(|| {
                labels.levels.push(MISSING_LEVEL.to_owned());
                labels.levels.len() - 1
            });
        labels
            .codes
            .iter_mut()
            .for_each(|code| *code = code.or(Some(level as u32)));
    }
}

pub(super) fn lookalike_note(name: &str, labels: &Labels, is_declared: bool) -> Option<String> {
    let pair = list(labels.lookalikes.as_ref()?);
    let name = excerpt(name);
    Some(if is_declared {
        format!(
            "In `{name}`, spellings such as {pair} are different levels, because ⟨categorical⟩ names it."
        )
    } else {
        format!(
            "In `{name}`, spellings such as {pair} are one level; ⟨categorical⟩ keeps them apart."
        )
    })
}
