//! Encoding the training file, which decides the terms, their levels and the classes.

use std::borrow::Cow;

use risk::Schema;

use super::assign::{Assignment, Role};
use super::early_rows::EarlyRows;
use super::features::SortedOut;
use super::screening::{Screening, as_keys};
use super::side::{Side, Weighting};
use super::{
    Encoded, Unclaimed, Usable, complete, design, entities, extremes, features, numbering, period,
    row_counts, target,
};
use crate::column::{Cells, Column, Deferred, could_be_dates, could_be_unknown_dates};
use crate::error::{excerpt, list};
use crate::origin::Origin;
use crate::spelling::is_total;
use crate::table::Need;
use crate::{Error, Missing, Roles, Table, Task};

impl Table {
    /// Makes training data, freeing each column as it goes into the matrix.
    ///
    /// # Errors
    /// If a name matches no column or has two roles, a cell does not fit its column or is ambiguous,
    /// the missing values are more than `roles` allows, or a limit is passed.
    pub fn encode(self, roles: &Roles) -> Result<Encoded, Error> {
        let mut assignment = Assignment::new(&self.origin, roles)?;
        let needs = self.training_needs(roles, &assignment);
        // Medians take whole columns.
        let batches = self.batches().filter(|_| roles.missing != Missing::Impute);
        let (origin, cells) = self.into_parts(&needs)?;
        let mut notes = origin.notes.clone();
        let origin = &origin;
        refuse_totals(origin, &cells)?;
        let mut columns = Unclaimed::new(origin, cells.into_iter().map(Cow::Owned));

        let labels = |indices: &[usize]| {
            indices
                .iter()
                .map(|&index| columns.labels(index))
                .collect::<Result<Vec<_>, _>>()
        };
        let entity = labels(assignment.entity.as_slice())?.pop();
        let clusters = labels(&assignment.clusters)?;
        let absorbed = labels(&assignment.absorbed)?;
        let mut target = match take(&mut columns, &assignment, Role::Target)? {
            Some(column) => Some(target::read(
                origin,
                column,
                roles.task,
                &assignment,
                &mut notes,
            )?),
            None => None,
        };
        let mut side = read_side(&mut columns, &assignment)?;
        clusters
            .into_iter()
            .for_each(|variable| side.cluster_by(variable));
        let SortedOut {
            mut predictors,
            mut dates,
            mut unused,
        } = features::sort_out(&mut columns, &assignment, roles, &mut notes)?;
        predictors.extend(absorbed);
        predictors.sort_by_key(|variable| variable.column);
        if dates.is_empty()
            && roles.time.is_none()
            && roles.group.is_none()
            && roles.target.is_some()
        {
            dates.extend(lone_dropped_date(&mut unused));
        }
        let is_marked = |column: &mut Column<'_>| origin.keys.contains(&column.index());
        let mut keys = as_keys(unused.extract_if(.., is_marked).collect());
        let candidates: Vec<_> = predictors.iter().chain(&keys).collect();
        find_time(origin, dates, &candidates, roles, &mut side, &mut notes)?;
        if roles.finds_identifiers || side.times().is_some() {
            keys.extend(as_keys(unused));
        }
        let mut screening = Screening {
            origin,
            assignment: &assignment,
            side: &mut side,
            notes: &mut notes,
        };
        screening.find_entities(entity.as_ref(), &predictors, &keys);
        let mut identifiers = Vec::new();
        let early = screening
            .side
            .times()
            .map(|times| EarlyRows::new(times, roles.history));
        let evidence = target.as_ref().filter(|_| roles.finds_identifiers);
        let settled = early
            .as_ref()
            .filter(|_| evidence.is_some() || roles.spares_entities)
            .and_then(|early| screening.settle_entities(entity, &mut predictors, evidence, early));
        if let Some(target) = evidence {
            identifiers = screening.take_row_numbers(&mut predictors);
            if roles.history.is_none() && screening.side.entities().is_none() {
                identifiers.extend(screening.take_subjects(&mut predictors, &keys, target));
            }
        }
        drop(keys);
        screening.take_index(&mut predictors);
        let kept_entity = settled
            .filter(|&(_, is_kept)| is_kept)
            .map(|(column, _)| column);
        identifiers.extend(
            settled
                .filter(|&(_, is_kept)| !is_kept)
                .map(|(column, _)| column),
        );
        if let Some(column) = kept_entity {
            assignment.is_categorical[column] = true;
        }
        let entity = side.entities().map(|(column, _)| column);
        notes.extend(side.times().zip(early).and_then(|(times, early)| {
            features::drop_panel_keys(origin, &assignment, &mut predictors, times, entity, &early)
        }));
        side.check_label_ends(origin)?;
        complete::clear_infinite(origin, &mut predictors, roles.missing, &mut notes)?;
        let mut fences = Vec::new();
        if roles.masks_extremes {
            fences = extremes::mask_predictors(origin, &mut predictors, &mut notes);
            if roles.task != Task::Classification
                && let Some(target) = &mut target
            {
                fences.extend(extremes::mask_target(origin, target, &mut notes));
            }
        }
        let mut labels = target.as_ref().map(design::Variable::gaps);
        let unlabelled = labels
            .take_if(|gaps| roles.history.is_some() && gaps.rows.len() < origin.nrows())
            .map_or_else(Vec::new, |gaps| gaps.rows);
        side.end_labels_of(&unlabelled);
        let size = predictors
            .iter()
            .find(|variable| Some(variable.column) == assignment.size);
        let essential = labels
            .into_iter()
            .chain(size.map(design::Variable::gaps))
            .chain(side.gaps())
            .collect();
        let place_of_gaps_note = notes.len();
        let rows = complete::usable_rows(
            origin,
            essential,
            design::gaps(&predictors),
            roles.missing,
            &mut notes,
        )?;
        notes.extend(
            target
                .as_ref()
                .filter(|_| !roles.missing.keeps_rows())
                .and_then(|target| complete::unlike_the_rest(origin, target, &rows)),
        );
        let mut schema = Schema::new(features::terms(
            origin,
            &assignment,
            &mut predictors,
            &rows,
            &mut notes,
        )?);
        let durations = origin
            .durations
            .iter()
            .map(|&column| origin.name(column).to_owned());
        let durations = durations.filter(|name| schema.term(name).is_ok()).collect();
        schema = schema
            .with_durations(durations)
            .with_fences(fences)
            .with_side_columns(side.columns(origin));
        let unlabelled: Vec<usize> = unlabelled
            .iter()
            .filter_map(|row| rows.binary_search(row).ok())
            .collect();
        let mut y = None;
        if let Some(target) = target {
            let name = origin.name(target.column);
            let (values, classes) =
                target::settle_with_gaps(origin, target, &rows, &unlabelled, roles)?;
            schema = schema.with_response_name(name).with_classes(classes);
            y = Some(values);
        }
        let data = Usable {
            origin,
            schema,
            predictors,
            rows: &rows,
        }
        .dataset(batches, y.as_deref())?;
        Ok(Encoded {
            data: side.attach(origin, data, &rows)?,
            rows: row_counts(origin, &rows),
            notes,
            source_rows: origin.lines.numbers.pick(&rows),
            lines: origin.lines.pick(&rows),
            identifiers: identifiers
                .into_iter()
                .map(|column| origin.name(column).to_owned())
                .collect(),
            unlabelled,
            kept_entity: kept_entity.map(|column| origin.name(column).to_owned()),
            entity: side.entity_names(origin),
            group: side
                .group_index()
                .map(|column| origin.name(column).to_owned()),
            place_of_gaps_note,
            missing: roles.missing,
            masks_extremes: roles.masks_extremes,
            weights: side.weight_column(origin),
            time: side.time_column(origin),
        })
    }

    fn training_needs(&self, roles: &Roles, assignment: &Assignment) -> Vec<Need> {
        let has_periods = period::is_named_in(&self.origin);
        let need = |(column, cells): (usize, &Cells)| {
            let role = assignment.roles[column];
            let is_predictor = role.map_or(roles.features.is_none(), |role| role == Role::Feature);
            let is_whole_needed = |head: &[f64]| {
                let could_be_period = has_periods && head.iter().all(|value| value.fract() == 0.0);
                could_be_dates(self.origin.name(column), head)
                    || (is_predictor
                        && (roles.missing == Missing::Impute
                            || could_be_period
                            || (roles.finds_identifiers && numbering::could_number_rows(head))))
            };
            let could_be_key = |sample: &[f64]| {
                (roles.finds_identifiers || entities::is_named_as_them(self.origin.name(column)))
                    && !sample.iter().all(|value| [0.0, 1.0].contains(value))
            };
            match (role, cells) {
                _ if assignment.is_categorical[column]
                    && (is_predictor || role == Some(Role::Target)) =>
                {
                    Need::Spelling
                }
                (Some(role), _) if role != Role::Feature && role != Role::Dropped => Need::Values,
                _ if assignment.labels_rows(column) => Need::Values,
                (_, Cells::Deferred(Deferred::Numbers { head, .. })) if is_whole_needed(head) => {
                    Need::Values
                }
                (_, Cells::Lent(_)) if roles.masks_extremes => Need::Values,
                (_, Cells::Lent(lent))
                    if lent.whole_sample().is_some_and(|sample| {
                        is_whole_needed(&sample) || could_be_key(&sample)
                    }) =>
                {
                    Need::Values
                }
                (None, _) if could_be_unknown_dates(self.origin.name(column)) => Need::Words,
                // The first column may end in a word such as "Total".
                _ if is_predictor || column == 0 => Need::Words,
                _ => Need::Nothing,
            }
        };
        self.cells.iter().enumerate().map(need).collect()
    }
}

/// Takes the time from a lone date column or, failing that, from one of the `candidates` that counts periods.
fn find_time<'a>(
    origin: &Origin,
    mut dates: Vec<Column<'a>>,
    candidates: &[&design::Variable<'_>],
    roles: &Roles,
    side: &mut Side<'a>,
    notes: &mut Vec<String>,
) -> Result<(), Error> {
    let constant: Vec<&str> = dates
        .extract_if(.., is_one_date)
        .map(|column| origin.name(column.index()))
        .collect();
    if !constant.is_empty() {
        notes.push(format!("Left out {}, with only one date.", list(constant)));
    }
    notes.extend(use_dates(origin, dates, roles, side)?);
    if side.times().is_none()
        && roles.group.is_none()
        && roles.target.is_some()
        && let Some((index, values)) = period::find(origin, candidates)
    {
        side.number_times(index, &values);
        notes.push(period::note(origin.name(index)));
    }
    Ok(())
}

fn take<'a>(
    columns: &mut Unclaimed<'a>,
    assignment: &Assignment,
    role: Role,
) -> Result<Option<Column<'a>>, Error> {
    assignment
        .column(role)
        .and_then(|index| columns.take(index))
        .transpose()
}

fn read_side<'a>(columns: &mut Unclaimed<'a>, assignment: &Assignment) -> Result<Side<'a>, Error> {
    let mut side = Side::default();
    for (role, weighting) in [
        (Role::Counts, Weighting::Counts),
        (Role::Weights, Weighting::Relative),
    ] {
        if let Some(column) = take(columns, assignment, role)? {
            side.read_weights(columns.origin, column, weighting)?;
        }
    }
    if let Some(column) = take(columns, assignment, Role::Time)? {
        side.read_times(column)?;
    }
    if let Some(column) = take(columns, assignment, Role::LabelEnd)? {
        side.read_label_ends(column)?;
    }
    if let Some(column) = take(columns, assignment, Role::Group)? {
        side.read_groups(&column);
    }
    if let Some(column) = take(columns, assignment, Role::Fold)? {
        side.read_folds(&column);
    }
    Ok(side)
}

/// A date that every row shares, as in a snapshot, orders nothing.
fn is_one_date(column: &mut Column<'_>) -> bool {
    column
        .dates()
        .is_ok_and(|dates| dates.len() > 1 && dates.iter().all(|date| *date == dates[0]))
}

/// People drop a date to keep it out of the model, not to have their rows shuffled, so a complete one still orders them.
fn lone_dropped_date<'a>(unused: &mut Vec<Column<'a>>) -> Option<Column<'a>> {
    let mut dates: Vec<Column<'a>> = unused
        .extract_if(.., |column| column.content().is_dates())
        .collect();
    let is_complete = |column: &Column<'_>| {
        column
            .dates()
            .is_ok_and(|dates| dates.iter().all(Option::is_some))
    };
    dates
        .pop()
        .filter(|column| dates.is_empty() && is_complete(column))
}

/// Makes a lone date column the time, if one is needed, and says what became of the dates.
fn use_dates<'a>(
    origin: &Origin,
    mut dates: Vec<Column<'a>>,
    roles: &Roles,
    side: &mut Side<'a>,
) -> Result<Option<String>, Error> {
    let columns = list(dates.iter().map(|column| origin.name(column.index())));
    let Some(last) = dates.pop() else {
        return Ok(None);
    };
    if roles.time.is_some() || roles.target.is_none() {
        return Ok(roles
            .features
            .is_none()
            .then(|| format!("Left out the dates in {columns}.")));
    }
    if !dates.is_empty() {
        return Err(Error::SeveralDates {
            file: origin.file.clone(),
            columns,
        });
    }
    let name = excerpt(origin.name(last.index()));
    side.read_times(last)?;
    Ok(side.time_span().map(|span| {
        format!("`{name}` holds dates, {span}, so it acts as ⟨time⟩ and is not a predictor.")
    }))
}

/// A last row of sums would pass for an observation, and a very influential one.
pub(super) fn refuse_totals(origin: &Origin, cells: &[Cells]) -> Result<(), Error> {
    let last = origin.nrows() - 1;
    match cells.first() {
        Some(Cells::Text(texts))
            if is_total(texts.get(last))
                && !texts.iter().take(last).any(|cell| cell == texts.get(last)) =>
        {
            Err(Error::Totals {
                place: origin.place(last, 0),
                cell: texts.get(last).to_owned(),
            })
        }
        _ => Ok(()),
    }
}
