//! From the merged excerpt to the columns' roles, and from the merged census to the layout.

use std::borrow::Cow;
use std::sync::Arc;

use risk::parts::{Label, Part};
use risk::{Schema, Term};

use super::census::check_levels;
use super::reading::{Field, Tie};
use super::repeats::Repeats;
use super::{Census, Excerpt, Layout, Reading};
use crate::column::{Cells, Column, Content, LevelIndex, Spellings};
use crate::encode::assign::{Assignment, Role};
use crate::encode::keys::ends_as_key;
use crate::encode::side::Clock;
use crate::encode::{Encoded, MISSING_LEVEL, RowCounts, complete};
use crate::error::list;
use crate::{Error, Format, Roles, RowNumbers, Table, limits};

/// What an excerpt has decided.
#[derive(Debug)]
pub struct Draft {
    /// How the partitions are to be read.
    pub reading: Reading,
    excerpt: Table,
    encoded: Encoded,
    is_whole: bool,
    has_positive: bool,
}

/// All that is known of a table in partitions before any model sees it.
#[derive(Debug)]
pub struct Settled {
    /// How any partition is encoded.
    pub layout: Layout,
    /// The excerpt's rows, as a partition's will be.
    pub example: Part,
    /// The account of the whole table. Its `data` are only the example's.
    pub encoded: Encoded,
    /// Whether some predictors have gaps.
    pub has_missing: bool,
}

impl Draft {
    /// Gives the columns their roles, in the table that messages will call `name`.
    ///
    /// # Errors
    /// As [`Table::encode`].
    pub fn new(
        name: &str,
        excerpt: &Excerpt,
        roles: &Roles,
        format: &Format,
    ) -> Result<Self, Error> {
        let table = excerpt.to_table(name, format)?;
        let encoded = excerpt.to_table(name, format)?.encode(roles)?;
        let is_whole = excerpt.nrows() == excerpt.total;
        let mut reading = reading(&table, &encoded, roles)?;
        let is_tied = encoded.time.is_some() || encoded.group.is_some() || reading.fold.is_some();
        if roles.finds_identifiers && !is_whole && !is_tied {
            reading.doubtful = identifiers(&table, &encoded, &reading);
        }
        Ok(Self {
            reading,
            excerpt: table,
            encoded,
            is_whole,
            has_positive: roles.positive.is_some(),
        })
    }

    /// Settles the levels, the classes and each partition's place.
    ///
    /// # Errors
    /// If too many rows have gaps, or a column has too many levels.
    pub fn settle(mut self, census: Census) -> Result<Settled, Error> {
        let file = self.excerpt.origin.file.clone();
        let used = census.partitions.iter().map(|counted| counted.rows).sum();
        let read: usize = census.partitions.iter().map(|counted| counted.read).sum();
        let rows = RowCounts {
            read,
            used,
            dropped: read - used,
        };
        let mut gaps: Vec<_> = census.gaps.iter().collect();
        gaps.sort_by_key(|(name, rows)| {
            (
                std::cmp::Reverse(**rows),
                self.excerpt.origin.names.find(name),
            )
        });
        let gaps_note = complete::account_for(
            &file,
            rows,
            list(gaps.iter().map(|(name, _)| name)),
            self.reading.missing,
        )?;
        let schema = Arc::new(self.schema(&file, &census)?);

        let mut encoded = self.encoded;
        let place = encoded.place_of_gaps_note;
        encoded.notes.splice(
            place..place + usize::from(encoded.rows.dropped > 0),
            gaps_note,
        );
        if !self.is_whole {
            encoded.notes.insert(0, format!(
                "The columns' roles, and any bounds for extreme values, were decided on {} rows from all over {file}. Any count of subjects, levels or extreme values below is among those rows; the model's levels come from every row.",
                encoded.rows.read
            ));
        }
        let repeated = self
            .reading
            .doubtful
            .iter()
            .zip(&census.repeats)
            .find(|(_, repeats)| repeats.are_many());
        if let Some((name, _)) = repeated {
            encoded.notes.push(format!(
                "Among all the rows {} repeats after all, so it acts as ⟨group⟩, and the scores are for new subjects.",
                list([name])
            ));
            self.reading.ties.insert(
                0,
                Tie {
                    label: Label::Group,
                    name: name.clone(),
                    is_essential: false,
                },
            );
        }
        let layout = Layout::new(
            self.reading,
            schema,
            census.folds.levels(Spellings::Merge),
            &census.partitions,
        );
        let example = layout.example(self.excerpt)?;
        if let Some((_, names)) = &mut encoded.entity {
            names.extend(census.entities);
        }
        // The example's rows have no place in the table that a message should give.
        encoded.lines.numbers = RowNumbers::default();
        let encoded = Encoded {
            data: example.data.clone(),
            rows,
            source_rows: RowNumbers::default(),
            unlabelled: Vec::new(),
            ..encoded
        };
        Ok(Settled {
            layout,
            example,
            encoded,
            has_missing: census.has_missing,
        })
    }

    fn schema(&self, file: &str, census: &Census) -> Result<Schema, Error> {
        let drafted = self.encoded.data.schema();
        let mut terms = drafted.terms().to_vec();
        for (&position, tally) in &census.levels {
            let field = &self.reading.predictors[position];
            let mut levels = tally.levels(field.levels.unwrap_or(Spellings::Merge));
            if tally.has_gap && !levels.iter().any(|level| level == MISSING_LEVEL) {
                levels.push(MISSING_LEVEL.to_owned());
            }
            check_levels(file, &field.name, levels.len(), limits::LEVELS)?;
            terms[position] = Term::categorical(&field.name, &levels);
        }
        let spellings = self
            .reading
            .target
            .as_ref()
            .and_then(|target| target.levels);
        let mut classes = spellings
            .map(|spellings| census.classes.levels(spellings))
            .unwrap_or_default();
        check_levels(file, drafted.response(), classes.len(), limits::CLASSES)?;
        let positive = drafted.classes().last().filter(|_| self.has_positive);
        if let Some(moved) = positive.and_then(|class| LevelIndex::new(&classes).find(class)) {
            classes[moved..].rotate_left(1);
        }
        Ok(drafted
            .with_terms(terms)
            .with_fences(drafted.fences().to_vec())
            .with_classes(classes))
    }
}

/// The columns that are not read, and that nearly always differ in the excerpt: its row numbers, keys and unique text.
fn identifiers(table: &Table, encoded: &Encoded, reading: &Reading) -> Vec<String> {
    let used = reading.columns(|_| true);
    let is_identifier = |(name, cells): &(&String, &Cells)| {
        let is_key =
            encoded.identifiers.contains(name) || ends_as_key(name) || cells.as_text().is_some();
        is_key && !used.contains(name) && !Repeats::of(cells).are_many()
    };
    let columns = table.origin.names.all.iter().zip(&table.cells).enumerate();
    // An index often starts again in each partition.
    let named = columns
        .filter(|(column, _)| !table.origin.names.is_unnamed(*column))
        .map(|(_, named)| named);
    named
        .filter(is_identifier)
        .map(|(name, _)| name.clone())
        .collect()
}

/// The roles that encoding the excerpt gave its columns.
fn reading(table: &Table, encoded: &Encoded, roles: &Roles) -> Result<Reading, Error> {
    let origin = &table.origin;
    let assignment = Assignment::new(origin, roles)?;
    let schema = encoded.data.schema();
    let column = |name: &str| {
        let index = origin.require(name, "")?;
        Column::new(origin, index, Cow::Borrowed(&table.cells[index]))
    };
    let field = |name: &str, has_levels: bool| -> Result<Field, Error> {
        let column = column(name)?;
        let spellings = if assignment.is_categorical[column.index()] {
            Spellings::KeepApart
        } else {
            Spellings::Merge
        };
        let fence = schema
            .fences()
            .iter()
            .find(|fence| fence.term == name)
            .cloned();
        // Any gap or infinite value in the table has a witness in the excerpt.
        let is_finite = matches!(&table.cells[column.index()], Cells::Numbers(values) if values.iter().all(|value| value.is_finite()));
        Ok(Field {
            name: name.to_owned(),
            levels: has_levels.then_some(spellings),
            dates: (column.content() == Content::Dates && !has_levels)
                .then(|| column.date_form())
                .transpose()?,
            is_clean: is_finite && !has_levels && fence.is_none(),
            fence,
        })
    };
    let dated = |name: &str, clock: &Clock| -> Result<_, Error> {
        let form = (!matches!(clock, Clock::Numbers)).then(|| column(name)?.date_form());
        Ok((name.to_owned(), form.transpose()?))
    };
    let named = |role| {
        assignment
            .column(role)
            .map(|column| origin.name(column).to_owned())
    };
    let group = encoded.group.clone().map(|name| Tie {
        label: Label::Group,
        name,
        is_essential: roles.group.is_some(),
    });
    let cluster = |&column: &usize| {
        let name = origin.name(column).to_owned();
        Tie {
            label: Label::Cluster(name.clone()),
            name,
            is_essential: true,
        }
    };
    let time = encoded.time.as_ref();
    Ok(Reading {
        predictors: schema
            .terms()
            .iter()
            .map(|term| field(&term.name, term.levels().is_some()))
            .collect::<Result<_, _>>()?,
        target: named(Role::Target)
            .map(|name| field(&name, !schema.classes().is_empty()))
            .transpose()?,
        weights: encoded.weights.clone(),
        time: time
            .map(|(name, clock)| dated(name, clock).map(|dated| (dated, clock.clone())))
            .transpose()?,
        label_end: named(Role::LabelEnd)
            .zip(time)
            .map(|(name, (_, clock))| dated(&name, clock))
            .transpose()?,
        ties: group
            .into_iter()
            .chain(assignment.clusters.iter().map(cluster))
            .collect(),
        fold: named(Role::Fold),
        entity: encoded.entity_column().map(str::to_owned),
        doubtful: Vec::new(),
        missing: roles.missing,
        keeps_unlabelled: roles.history.is_some(),
    })
}
