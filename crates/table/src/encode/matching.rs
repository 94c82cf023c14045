//! Encoding another file as the training file was, with columns and levels matched by name.

use std::borrow::Cow;
use std::collections::HashMap;

use rayon::prelude::*;
use risk::{Kind, Schema, Term};

use super::complete::{self, Gaps};
use super::design::{self, Values, Variable};
use super::side::Side;
use super::training::refuse_totals;
use super::{Encoded, EncodedRows, MISSING_LEVEL, Unclaimed, dataset, pick, row_counts, target};
use crate::column::{Column, Deferred, Labels, LevelIndex, Spellings};
use crate::error::{count_rows, excerpt, list};
use crate::origin::Origin;
use crate::{Error, Missing, Table};

impl Table {
    /// Makes test data with the terms, levels, classes and missing-value policy of `training`. The
    /// weight and time columns are used if they are present; groups and folds are not needed.
    ///
    /// # Errors
    /// As [`Table::encode`], and [`Error::UnseenClass`].
    pub fn encode_like(self, training: &Encoded) -> Result<Encoded, Error> {
        let schema = training.data.schema();
        let sides = training.weights.iter().map(|own| own.0.as_str()).chain(training.time_column());
        let held = self.held_columns(
            schema,
            training.missing == Missing::Impute,
            &sides.chain([schema.response()]).collect::<Vec<_>>(),
        );
        let batches = self.batches();
        let (origin, cells) = self.into_parts(|column, deferred| {
            held(column, deferred) || (column == 0 && matches!(deferred, Deferred::Words))
        })?;
        let mut notes = origin.notes.clone();
        let origin = &origin;
        refuse_totals(origin, &cells)?;
        let mut columns = Unclaimed::new(origin, cells.into_iter().map(Cow::Owned));
        let mut predictors = read_terms(&mut columns, schema)?;

        let (mut essential, mut y) = (Vec::new(), None);
        if training.data.y().is_ok() {
            let column = columns.take_named(schema.response(), "for --target")?;
            let index = column.index();
            essential.push(Gaps::in_numbers(index, y.insert(target::read_like(column, schema.classes())?)));
        }
        let side = read_side(&mut columns, training, &mut notes)?;
        essential.extend(side.gaps());

        let rows = complete::usable_rows(origin, essential, design::gaps(&predictors), training.missing, &mut notes)?;
        adopt_levels(origin, schema, &mut predictors, &rows, &mut notes);
        let y = y.map(|y| pick(&y, &rows));
        let data = dataset(origin, Schema::clone(schema), (batches, predictors), (&rows, y), training.missing)?;
        Ok(Encoded {
            data: side.attach(origin, data, &rows)?,
            rows: row_counts(origin, &rows),
            notes,
            source_rows: origin.lines.pick(&rows),
            file: origin.file.clone(),
            unit: origin.unit,
            missing: training.missing,
            weights: side.weight_column(origin),
            time: side.time_column(origin),
        })
    }

    /// The predictors that a model with this `schema` takes; other columns are ignored. An unseen level
    /// counts as the baseline. A missing number is NaN if `impute` is set, and otherwise costs its row.
    ///
    /// # Errors
    /// If a column is absent, or a cell does not fit its term or is ambiguous.
    pub fn predictors(&self, schema: &Schema, impute: bool) -> Result<EncodedRows, Error> {
        let (origin, mut notes) = (&self.origin, self.origin.notes.clone());
        let fetched = self.fetched(self.held_columns(schema, false, &[]))?;
        let cells = self.cells.iter().zip(fetched).map(|(own, fetched)| fetched.map_or(Cow::Borrowed(own), Cow::Owned));
        let mut predictors = read_terms(&mut Unclaimed::new(origin, cells), schema)?;
        let rows = complete::predictable_rows(origin, &design::gaps(&predictors), impute, &mut notes);
        adopt_levels(origin, schema, &mut predictors, &rows, &mut notes);
        let mut predictors = EncodedRows::new(origin, self.batches(), predictors, &rows);
        predictors.notes = notes;
        Ok(predictors)
    }

    /// Tells which columns cannot stay in the file: the `others`, and any term that is not plain numbers or is `imputed`.
    fn held_columns(
        &self,
        schema: &Schema,
        imputed: bool,
        others: &[&str],
    ) -> impl Fn(usize, &Deferred) -> bool + use<> {
        let (find, mut always) = (|name: &str| self.origin.names.find(name), HashMap::new());
        always.extend(inputs(schema).filter_map(|(name, levels)| Some((find(name)?, imputed || levels.is_some()))));
        always.extend(others.iter().copied().filter_map(find).map(|column| (column, true)));
        move |column, deferred| always.get(&column).is_some_and(|&always| always || matches!(deferred, Deferred::Words))
    }
}

/// The columns that a schema needs, in its order, each with its levels if it is categorical.
fn inputs(schema: &Schema) -> impl Iterator<Item = (&String, Option<&Vec<String>>)> {
    schema.terms().iter().flat_map(|Term { name, kind }| match kind {
        Kind::Numeric | Kind::TwoValued => vec![(name, None)],
        Kind::Categorical { levels } => vec![(name, Some(levels))],
        Kind::Group { columns } => columns.iter().map(|column| (column, None)).collect(),
    })
}

fn read_terms<'a>(columns: &mut Unclaimed<'a>, schema: &Schema) -> Result<Vec<Variable<'a>>, Error> {
    let found = inputs(schema).map(|(name, levels)| Ok((columns.take_named(name, "for the model")?, levels.is_some())));
    let read = |(column, is_categorical): (Column<'a>, bool)| {
        let index = column.index();
        let values = if is_categorical {
            Values::Labels(column.labels(Spellings::KeepApart))
        } else {
            let content = column.content();
            Values::numbers(column, content, "the model takes numbers here, so mend or empty the cell")?
        };
        Ok(Variable { column: index, values })
    };
    // Collecting twice keeps the error the first in order, whichever thread met it.
    let variables: Vec<_> = found.collect::<Result<Vec<_>, Error>>()?.into_par_iter().map(read).collect();
    variables.into_iter().collect()
}

fn read_side<'a>(columns: &mut Unclaimed<'a>, training: &Encoded, notes: &mut Vec<String>) -> Result<Side<'a>, Error> {
    let (origin, mut side) = (columns.origin, Side::default());
    let mut take = |name: &str| origin.names.find(name).and_then(|index| columns.take(index)).transpose();
    if let Some((name, weighting)) = &training.weights {
        match take(name)? {
            Some(column) => side.read_weights(origin, column, *weighting)?,
            None => {
                notes.push(format!("{} has no column `{}`, so its rows weigh the same.", origin.file, excerpt(name)))
            }
        }
    }
    if let Some((name, _)) = &training.time
        && let Some(column) = take(name)?
    {
        side.read_times(column)?;
    }
    Ok(side)
}

/// Recodes each categorical predictor by the schema's levels.
fn adopt_levels(
    origin: &Origin,
    schema: &Schema,
    predictors: &mut [Variable],
    rows: &[usize],
    notes: &mut Vec<String>,
) {
    for ((name, levels), variable) in inputs(schema).zip(predictors) {
        let (Some(levels), Values::Labels(labels)) = (levels, &mut variable.values) else { continue };
        labels.keep_levels_of(rows);
        let (known, Labels { levels: found, codes, .. }) = (LevelIndex::new(levels), std::mem::take(labels));
        let spellings: Vec<&str> = found.iter().map(String::as_str).chain([MISSING_LEVEL]).collect();
        let adopted: Vec<Option<u32>> =
            spellings.iter().map(|level| known.find(level).map(|code| code as u32)).collect();
        let spelling_of = |row: usize| codes[row].map_or(found.len(), |code| code as usize);
        labels.codes = (0..codes.len()).map(|row| adopted[spelling_of(row)]).collect();
        labels.levels.clone_from(levels);

        let mut unseen: Vec<usize> =
            rows.iter().map(|&row| spelling_of(row)).filter(|&at| adopted[at].is_none()).collect();
        if let (Some(baseline), false) = (levels.first(), unseen.is_empty()) {
            let rows = count_rows(unseen.len());
            unseen.sort_unstable();
            unseen.dedup();
            let (name, baseline, unseen) =
                (excerpt(name), excerpt(baseline), list(unseen.iter().map(|&at| spellings[at])));
            let file = &origin.file;
            notes.push(format!(
                "`{name}` has {unseen} in {rows} of {file}, unseen in training and taken as the baseline, `{baseline}`."
            ));
        }
    }
}
