//! What is done about columns that say which row, subject or entity this is, and the notes that say so.

use rayon::prelude::*;
use risk::authoring::labels::distinct;

use super::assign::{Assignment, Role};
use super::design::{Values, Variable};
use super::early_rows::EarlyRows;
use super::side::Side;
use super::{entities, numbering, period, subjects};
use crate::column::{Column, Content, Labels, Spellings};
use crate::error::{excerpt, list};
use crate::origin::Origin;

pub(super) struct Screening<'s, 'a> {
    pub origin: &'s Origin,
    pub assignment: &'s Assignment,
    pub side: &'s mut Side<'a>,
    pub notes: &'s mut Vec<String>,
}

/// Columns that are no predictors, as variables. People drop a key to keep it out of the model, and it still ties their rows.
pub(super) fn as_keys(unused: Vec<Column<'_>>) -> Vec<Variable<'_>> {
    unused
        .into_par_iter()
        .filter(Column::is_held)
        .filter_map(as_key)
        .collect()
}

fn as_key(column: Column<'_>) -> Option<Variable<'_>> {
    let index = column.index();
    let values = match column.content() {
        Content::Words | Content::Codes => Values::Labels(column.labels(Spellings::Merge)),
        Content::Numbers => Values::numbers(column, Content::Numbers, "").ok()?,
        _ => return None,
    };
    Some(Variable {
        column: index,
        values,
    })
}

impl Screening<'_, '_> {
    /// Finds a dated panel's entities. If each has one row a day, stamped at its own time, the time becomes the day: otherwise a
    /// gap of twenty times would be a few hours.
    pub fn find_entities(
        &mut self,
        declared: Option<&Variable<'_>>,
        predictors: &[Variable<'_>],
        keys: &[Variable<'_>],
    ) {
        let could_name_them =
            |variable: &&Variable<'_>| entities::could_name_them(self.origin, variable);
        let candidates: Vec<&Variable<'_>> = match declared {
            Some(variable) => {
                self.side.name_entities(variable);
                vec![variable]
            }
            None => predictors
                .iter()
                .chain(keys)
                .filter(could_name_them)
                .collect(),
        };
        let Some(times) = self.side.times().filter(|_| !candidates.is_empty()) else {
            return;
        };

        let days = self
            .side
            .days()
            .filter(|days| days != times && distinct(days).len() < distinct(times).len());
        let daily = days.and_then(|days| Some((entities::find(&candidates, &days)?, days)));
        let found = match daily {
            Some((variable, days)) => {
                self.side.count_days(days);
                self.notes.push(format!(
                    "Each `{}` has one row a day, so a day's rows stay together whatever their time, and a gap or a window counts days.",
                    excerpt(self.origin.name(variable.column))
                ));
                Some(variable)
            }
            None if declared.is_some() => None,
            None => entities::find(&candidates, times),
        };
        if let Some(variable) = found.filter(|_| declared.is_none()) {
            self.side.name_entities(variable);
        }
    }

    /// Makes the entities a categorical predictor if, on the `early` rows, they are few or the `target` shows that they keep their levels.
    /// Otherwise, or with no target to ask, they are no predictor. Gives their column, and whether it is one.
    pub fn settle_entities<'v>(
        &mut self,
        declared: Option<Variable<'v>>,
        predictors: &mut Vec<Variable<'v>>,
        target: Option<&Variable<'_>>,
        early: &EarlyRows,
    ) -> Option<(usize, bool)> {
        let (column, keys) = self.side.entities()?;
        let place = predictors
            .iter()
            .position(|variable| variable.column == column);
        if !(self.assignment.entity_is_open
            || (place.is_some() && !self.assignment.is_named(column)))
        {
            return None;
        }
        let name = excerpt(self.origin.name(column));
        let is_few = early.has_few(keys);
        let is_kept =
            target.is_some_and(|target| is_few || early.keep_their_levels(keys, &target.values));
        let mut variable = place.map(|place| predictors.remove(place)).or(declared)?;
        if !is_kept {
            self.notes.push(format!(
                "Left out `{name}`, which identifies the rows of each date; ⟨categorical⟩ keeps it."
            ));
            return Some((column, false));
        }
        if let Values::Numbers(values) = &variable.values {
            variable.values = Values::Labels(Labels::of_numbers(values));
        }
        predictors.insert(
            predictors.partition_point(|other| other.column < column),
            variable,
        );
        let reason = if is_few {
            "there are few"
        } else {
            "each keeps a level of the target of its own"
        };
        self.notes.push(format!("`{name}` names the panel's entities. It is also a categorical predictor, because {reason}; ⟨drop⟩ leaves it out."));
        Some((column, true))
    }

    /// Takes any row numbers from the predictors, unless they are all that there is, and gives their columns. One that is named
    /// as a time, such as `year`, stays and orders the rows.
    pub fn take_row_numbers(&mut self, predictors: &mut Vec<Variable<'_>>) -> Vec<usize> {
        let numbers_rows = |Variable { column, values }: &&Variable<'_>| {
            let is_open =
                !self.assignment.is_named(*column) && Some(*column) != self.side.time_index();
            is_open
                && matches!(values, Values::Numbers(values) if numbering::numbers_rows(self.origin.name(*column), values))
        };
        let found: Vec<&Variable<'_>> = predictors.par_iter().filter(numbers_rows).collect();
        let mut columns = Vec::new();
        for &Variable { column, ref values } in found {
            let name = self.origin.name(column);
            match values {
                Values::Numbers(values) if period::is_period(name) => {
                    if self.splits_are_open() && !values.iter().any(|value| value.is_nan()) {
                        self.side.number_times(column, values);
                        self.notes.push(period::note(name));
                    }
                }
                _ => columns.push(column),
            }
        }
        if columns.is_empty() || columns.len() == predictors.len() {
            return Vec::new();
        }
        predictors.retain(|variable| !columns.contains(&variable.column));
        let names = list(columns.iter().map(|&column| self.origin.name(column)));
        self.notes.push(format!(
            "Left out {names}, which looks like a row number; ⟨numeric⟩ keeps it as a predictor."
        ));
        columns
    }

    /// Takes from the predictors any numbers that a data frame holds in its index, where they label the rows and measure nothing.
    pub fn take_index(&mut self, predictors: &mut Vec<Variable<'_>>) {
        let labels_rows = |variable: &mut Variable<'_>| {
            self.origin.index.contains(&variable.column)
                && !self.assignment.is_named(variable.column)
                && matches!(variable.values, Values::Numbers(_))
        };
        let names: Vec<&str> = predictors
            .extract_if(.., labels_rows)
            .map(|variable| self.origin.name(variable.column))
            .collect();
        if !names.is_empty() {
            self.notes.push(format!(
                "Left out {}, which is in the index; ⟨numeric⟩ keeps it as a predictor.",
                list(names)
            ));
        }
    }

    /// Groups the rows by any repeated subjects, and gives their column if it was taken from the predictors.
    pub fn take_subjects(
        &mut self,
        predictors: &mut Vec<Variable<'_>>,
        keys: &[Variable<'_>],
        target: &Variable<'_>,
    ) -> Option<usize> {
        let open = predictors
            .iter()
            .filter(|variable| !self.assignment.is_named(variable.column));
        let is_declared = self
            .assignment
            .column(Role::Group)
            .or(self.assignment.column(Role::Fold))
            .is_some();
        let candidates: Vec<&Variable<'_>> = open.chain(keys).filter(|_| !is_declared).collect();
        let found = subjects::find(self.origin, &candidates, predictors, target)?;
        let opening = format!(
            "`{}` looks like {} subjects whose rows repeat",
            excerpt(self.origin.name(found.column)),
            found.count
        );
        if self.side.times().is_some() {
            if !found.is_measurement {
                self.notes.push(format!("{opening}. The scores are for later rows, of those subjects or others; ⟨group⟩ with ⟨cv kfold⟩ gives them for new subjects."));
            }
            return None;
        }
        self.side.group_by(found.column, found.codes);
        let taken = predictors
            .extract_if(.., |variable| {
                variable.column == found.column && !found.is_measurement
            })
            .next();
        let fate = if taken.is_some() {
            " It is not a predictor; ⟨categorical⟩ or ⟨numeric⟩ makes it an ordinary one."
        } else {
            ""
        };
        self.notes.push(format!(
            "{opening}, so it acts as ⟨group⟩, and the scores are for new subjects.{fate}"
        ));
        taken.map(|variable| variable.column)
    }

    /// Whether nothing yet says how the rows are to be split.
    fn splits_are_open(&self) -> bool {
        self.side.times().is_none()
            && self
                .assignment
                .column(Role::Group)
                .or(self.assignment.column(Role::Fold))
                .is_none()
    }
}
