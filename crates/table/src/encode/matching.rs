//! Encoding another file as the training file was, with columns and levels matched by name.

use std::borrow::Cow;

use rayon::prelude::*;
use risk::{Kind, Schema, Term};

use super::complete;
use super::design::{self, Values, Variable};
use super::screening::as_keys;
use super::side::{Clock, Side};
use super::training::refuse_totals;
use super::{Encoded, EncodedRows, MISSING_LEVEL, Unclaimed, Usable, extremes, row_counts, target};
use crate::column::{Column, Labels, LevelIndex};
use crate::error::{count_rows, excerpt, list};
use crate::origin::Origin;
use crate::table::Need;
use crate::{Error, Missing, Table};

impl Table {
    /// Makes test data with the terms, levels, classes and missing-value policy of `training`. The
    /// weight and time columns are used if they are present; groups and folds are not needed.
    ///
    /// # Errors
    /// As [`Table::encode`], and [`Error::UnseenClass`].
    pub fn encode_like(self, training: &Encoded) -> Result<Encoded, Error> {
        self.encode_terms_like(training, training.data.schema())
    }

    /// As [`Table::encode_like`], for a model whose `schema` has only some of the training terms. A gap in another
    /// column then costs no row.
    ///
    /// # Errors
    /// As that method.
    pub fn encode_terms_like(self, training: &Encoded, schema: &Schema) -> Result<Encoded, Error> {
        let is_held = training.missing == Missing::Impute
            || (training.masks_extremes && self.origin.lent.is_some());
        let mut needs = self.needs(schema, if is_held { Need::Values } else { Need::Words });
        let sides = training
            .weights
            .iter()
            .map(|(name, _)| name.as_str())
            .chain(training.time_column());
        sides
            .filter_map(|name| self.origin.names.find(name))
            .for_each(|column| needs[column] = Need::Values);
        if let Some(column) = self.origin.names.find(schema.response()) {
            needs[column] = if schema.classes().is_empty() {
                Need::Values
            } else {
                Need::Spelling
            };
        }
        let entity = training
            .entity_column()
            .and_then(|name| self.origin.names.find(name));
        if let Some(column) =
            entity.filter(|&column| needs[column] == Need::Nothing || needs[column] == Need::Words)
        {
            needs[column] = Need::Values;
        }
        // The first column may end in a word such as "Total".
        if needs[0] == Need::Nothing {
            needs[0] = Need::Words;
        }
        let batches = self.batches().filter(|_| !is_held);
        let (origin, cells) = self.into_parts(&needs)?;
        let mut notes = origin.notes.clone();
        let origin = &origin;
        refuse_totals(origin, &cells)?;
        let mut columns = Unclaimed::new(origin, cells.into_iter().map(Cow::Owned));
        let mut predictors = read_terms(&mut columns, schema)?;

        complete::clear_infinite(origin, &mut predictors, training.missing, &mut notes)?;
        apply_fences(origin, schema, &mut predictors, &mut notes);
        if training.masks_extremes {
            extremes::mask_predictors(origin, &mut predictors, &mut notes);
        }
        let mut target = None;
        if training.data.y().is_ok() {
            let column = columns.take_named(schema.response(), "for ⟨target⟩")?;
            target = Some(Variable {
                column: column.index(),
                values: Values::Numbers(target::read_like(column, schema.classes())?),
            });
        }
        if training.masks_extremes
            && schema.classes().is_empty()
            && let Some(target) = &mut target
        {
            extremes::mask_target(origin, target, &mut notes);
        }
        let mut essential = design::gaps(target.as_slice());
        let mut side = read_side(&mut columns, training, &mut notes)?;
        if let Some(index) = entity {
            let unused = as_keys(
                columns
                    .take(index)
                    .and_then(Result::ok)
                    .into_iter()
                    .collect(),
            );
            if let Some(variable) = predictors
                .iter()
                .chain(&unused)
                .find(|variable| variable.column == index)
            {
                side.name_entities(variable);
            }
        }
        essential.extend(side.gaps());

        let place_of_gaps_note = notes.len();
        let rows = complete::usable_rows(
            origin,
            essential,
            design::gaps(&predictors),
            training.missing,
            &mut notes,
        )?;
        let unseen = adopt_levels(origin, schema, &mut predictors, &rows, &mut notes);
        let y = target.map(|target| {
            let mut y = vec![0.0; rows.len()];
            target.values.write(&rows, &mut y);
            y
        });
        let data = Usable {
            origin,
            schema: schema.clone(),
            predictors,
            rows: &rows,
        }
        .dataset(batches, y.as_deref())?
        .with_unseen_levels(unseen);
        Ok(Encoded {
            data: side.attach(origin, data, &rows)?,
            rows: row_counts(origin, &rows),
            notes,
            source_rows: origin.lines.numbers.pick(&rows),
            lines: origin.lines.pick(&rows),
            identifiers: Vec::new(),
            unlabelled: Vec::new(),
            kept_entity: None,
            entity: side.entity_names(origin),
            group: None,
            place_of_gaps_note,
            missing: training.missing,
            masks_extremes: training.masks_extremes,
            weights: side.weight_column(origin),
            time: side.time_column(origin),
        })
    }

    /// The predictors that a model with this `schema` takes; other columns are ignored. An unseen level has the baseline's code,
    /// and is [marked](risk::Dataset::with_unseen_levels). A missing number is NaN if `keep_missing` is set, and otherwise costs its row.
    ///
    /// # Errors
    /// If a column is absent, or a cell does not fit its term or is ambiguous.
    pub fn predictors(&self, schema: &Schema, keep_missing: bool) -> Result<EncodedRows, Error> {
        let origin = &self.origin;
        let mut notes = origin.notes.clone();
        let needs = self.needs(schema, Need::Words);
        let fetched = self.fetch(&needs)?;
        let cells = self
            .cells
            .iter()
            .zip(fetched)
            .map(|(held, fetched)| held.or_fetched(fetched));
        let mut predictors = read_terms(&mut Unclaimed::new(origin, cells), schema)?;
        complete::clear_infinite(origin, &mut predictors, Missing::Keep, &mut notes)?;
        apply_fences(origin, schema, &mut predictors, &mut notes);
        let next_note = notes.len();
        let gaps = design::gaps(&predictors);
        let rows = complete::predictable_rows(origin, &gaps, keep_missing, &mut notes);
        let routine_note = (keep_missing && notes.len() > next_note).then_some(next_note);
        let mut unseen = adopt_levels(origin, schema, &mut predictors, &rows, &mut notes);
        let empty_rows = if keep_missing {
            &origin.empty_rows[..]
        } else {
            &[]
        };
        for (term, rows) in &mut unseen {
            rows.iter_mut()
                .for_each(|row| *row += empty_rows.partition_point(|above| above <= row));
            let knows_gaps = schema.term(term).is_ok_and(|term| {
                schema.terms()[term]
                    .levels()
                    .is_some_and(|levels| levels.iter().any(|level| level == MISSING_LEVEL))
            });
            if !knows_gaps {
                rows.extend(
                    empty_rows
                        .iter()
                        .enumerate()
                        .map(|(earlier, above)| above + earlier),
                );
            }
        }
        let usable = Usable {
            origin,
            schema: schema.clone(),
            predictors,
            rows: &rows,
        };
        let lay_out = || match usable.in_place() {
            Some(_) => usable.dataset(None, None),
            None => usable.streamed(self.batches(), None, empty_rows),
        };
        let data = (!rows.is_empty())
            .then(lay_out)
            .transpose()?
            .map(|data| data.with_unseen_levels(unseen));
        let position =
            |&row: &usize| row + origin.empty_rows.partition_point(|&above| above <= row);
        let rows = if keep_missing {
            (0..self.nrows()).into()
        } else {
            rows.iter().map(position).collect()
        };
        Ok(EncodedRows {
            data,
            rows,
            notes,
            routine_note,
        })
    }

    /// What a model of this schema needs of each column, given what it needs of `numbers`.
    fn needs(&self, schema: &Schema, numbers: Need) -> Vec<Need> {
        let mut needs = vec![Need::Nothing; self.cells.len()];
        for (name, levels) in inputs(schema) {
            if let Some(column) = self.origin.names.find(name) {
                needs[column] = if levels.is_some() {
                    Need::Spelling
                } else if schema.fences().iter().any(|fence| fence.term == *name) {
                    Need::Values
                } else {
                    numbers
                };
            }
        }
        needs
    }
}

/// The columns that a schema needs, in its order, each with its levels if it is categorical.
fn inputs(schema: &Schema) -> impl Iterator<Item = (&String, Option<&Vec<String>>)> {
    schema
        .terms()
        .iter()
        .flat_map(|Term { name, kind }| match kind {
            Kind::Numeric | Kind::TwoValued => vec![(name, None)],
            Kind::Categorical { levels } => vec![(name, Some(levels))],
            Kind::Group { columns } => columns.iter().map(|column| (column, None)).collect(),
        })
}

/// A duration is read as days, which is right only for a model that was fitted to durations.
fn refuse_unknown_units(origin: &Origin, schema: &Schema) -> Result<(), Error> {
    let is_duration = |name: &str| {
        origin
            .names
            .find(name)
            .is_some_and(|column| origin.durations.contains(&column))
    };
    match inputs(schema).find(|(name, _)| is_duration(name) && !schema.durations().contains(name)) {
        Some((name, _)) => Err(Error::UnknownUnit {
            file: origin.file.clone(),
            column: name.clone(),
        }),
        None => Ok(()),
    }
}

fn read_terms<'a>(
    columns: &mut Unclaimed<'a>,
    schema: &Schema,
) -> Result<Vec<Variable<'a>>, Error> {
    refuse_unknown_units(columns.origin, schema)?;
    let found = inputs(schema)
        .map(|(name, levels)| Ok((columns.take_named(name, "for the model")?, levels)));
    let read = |(column, levels): (Column<'a>, Option<&Vec<String>>)| {
        let index = column.index();
        let values = if let Some(levels) = levels {
            Values::Labels(column.labels_like(&LevelIndex::new(levels)))
        } else {
            let content = column.content();
            Values::numbers(
                column,
                content,
                "the model takes numbers here, so mend or empty the cell",
            )?
        };
        Ok(Variable {
            column: index,
            values,
        })
    };
    // Collecting twice keeps the error the first in order, whichever thread met it.
    let variables: Vec<_> = found
        .collect::<Result<Vec<_>, Error>>()?
        .into_par_iter()
        .map(read)
        .collect();
    variables.into_iter().collect()
}

fn read_side<'a>(
    columns: &mut Unclaimed<'a>,
    training: &Encoded,
    notes: &mut Vec<String>,
) -> Result<Side<'a>, Error> {
    let origin = columns.origin;
    let mut side = Side::default();
    let mut take = |name: &str| {
        origin
            .names
            .find(name)
            .and_then(|index| columns.take(index))
            .transpose()
    };
    if let Some((name, weighting)) = &training.weights {
        match take(name)? {
            Some(column) => side.read_weights(origin, column, *weighting)?,
            None => notes.push(format!(
                "{} has no column `{}`, so its rows weigh the same.",
                origin.file,
                excerpt(name)
            )),
        }
    }
    if let Some((name, clock)) = &training.time
        && let Some(column) = take(name)?
    {
        side.read_times(column)?;
        if let Clock::Days = clock
            && let Some(days) = side.days()
        {
            side.count_days(days);
        }
    }
    Ok(side)
}

/// Makes missing what the training file showed to be extreme.
fn apply_fences(
    origin: &Origin,
    schema: &Schema,
    predictors: &mut [Variable],
    notes: &mut Vec<String>,
) {
    for ((name, _), variable) in inputs(schema).zip(predictors) {
        let fence = schema.fences().iter().find(|fence| fence.term == *name);
        notes.extend(fence.and_then(|fence| extremes::mask(origin, variable, fence)));
    }
}

/// Recodes each categorical predictor by the schema's levels. Gives each one's name, and the places among `rows` of its unseen levels.
fn adopt_levels<'s>(
    origin: &Origin,
    schema: &'s Schema,
    predictors: &mut [Variable],
    rows: &[usize],
    notes: &mut Vec<String>,
) -> Vec<(&'s str, Vec<usize>)> {
    let mut all = Vec::new();
    for ((name, levels), variable) in inputs(schema).zip(predictors) {
        let Some(levels) = levels else { continue };
        let Values::Labels(labels) = &mut variable.values else {
            continue;
        };
        labels.keep_levels_of(rows);
        let known = LevelIndex::new(levels);
        let Labels {
            levels: found,
            codes,
            ..
        } = std::mem::take(labels);
        let spellings: Vec<&str> = found
            .iter()
            .map(String::as_str)
            .chain([MISSING_LEVEL])
            .collect();
        let adopted: Vec<Option<u32>> = spellings
            .iter()
            .map(|level| known.find(level).map(|code| code as u32))
            .collect();
        let spelling_of = |row: usize| codes[row].map_or(found.len(), |code| code as usize);
        labels.codes = (0..codes.len())
            .map(|row| adopted[spelling_of(row)])
            .collect();
        labels.levels.clone_from(levels);

        let places: Vec<usize> = (0..rows.len())
            .filter(|&at| labels.codes[rows[at]].is_none())
            .collect();
        if !places.is_empty() {
            let mut unseen: Vec<usize> = places.iter().map(|&at| spelling_of(rows[at])).collect();
            unseen.sort_unstable();
            unseen.dedup();
            notes.push(format!(
                "`{}` has {} in {} of {}, unseen in training.",
                excerpt(name),
                list(unseen.iter().map(|&at| spellings[at])),
                count_rows(places.len()),
                origin.file
            ));
        }
        all.push((name.as_str(), places));
    }
    all
}
