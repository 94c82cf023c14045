//! What each column is for, and a partition's columns read accordingly.

use std::borrow::Cow;

use risk::Fence;
use risk::parts::Label;
use serde::{Deserialize, Serialize};

use crate::column::{Cells, Column, Content, DateForm, Labels, Spellings};
use crate::encode::complete::{self, Gaps};
use crate::encode::design::{Values, Variable};
use crate::encode::side::{Clock, Side, Weighting};
use crate::encode::{entities, extremes};
use crate::origin::Origin;
use crate::spelling::level_key;
use crate::{Error, Missing};

const STRAY_WORD: &str = "the column holds numbers elsewhere, so mend or empty the cell";

/// How every partition's columns are read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reading {
    pub(super) predictors: Vec<Field>,
    pub(super) target: Option<Field>,
    pub(super) weights: Option<(String, Weighting)>,
    pub(super) time: Option<(Dated, Clock)>,
    pub(super) label_end: Option<Dated>,
    /// The groups and the clusters.
    pub(super) ties: Vec<Tie>,
    pub(super) fold: Option<String>,
    pub(super) entity: Option<String>,
    /// The columns that were left out for numbering the excerpt's rows, and that could yet name repeated subjects.
    pub(super) doubtful: Vec<String>,
    pub(super) missing: Missing,
    /// Whether it is for a backtest, which keeps the rows that have no target yet.
    pub(super) keeps_unlabelled: bool,
}

/// A predictor or the target.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Field {
    pub name: String,
    /// How its labels are told apart, if it has levels or classes.
    pub levels: Option<Spellings>,
    /// The form of the dates that it counts in days.
    pub dates: Option<DateForm>,
    pub fence: Option<Fence>,
    /// Whether it is known to be finite numbers throughout, within any fence, so that a census need not read it.
    pub is_clean: bool,
}

/// A column of times, and their form if they are dates.
pub(super) type Dated = (String, Option<DateForm>);

/// A column whose labels tie rows together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tie {
    pub label: Label,
    pub name: String,
    /// Whether a row must have a label. Otherwise one that has none stands alone.
    pub is_essential: bool,
}

/// A partition's columns, on all its rows.
pub(super) struct Read<'a> {
    /// Those that were asked for, each with its position among the predictors.
    pub predictors: Vec<(usize, Variable<'a>)>,
    pub target: Option<Variable<'a>>,
    pub side: Side<'a>,
    pub ties: Vec<Vec<Option<u64>>>,
    pub folds: Option<Labels>,
    /// The gaps that cost a row.
    pub gaps: Vec<Gaps>,
    pub rows: Vec<usize>,
    /// The rows that have no target, and are kept.
    pub unlabelled: Vec<usize>,
}

impl Reading {
    /// One of the parts' times as the number that it stands for. A date counts the days since 1970, on its own clock.
    pub fn time_as_number(&self, time: i64) -> Option<f64> {
        self.time.as_ref().map(|(_, clock)| clock.as_number(time))
    }

    /// The columns to read, with the predictors that are `wanted`.
    pub(super) fn columns(&self, wanted: impl Fn(&Field) -> bool) -> Vec<String> {
        let fields = self
            .predictors
            .iter()
            .filter(|field| wanted(field))
            .chain(&self.target);
        let others = [
            self.weights.as_ref().map(|(name, _)| name),
            self.time.as_ref().map(|((name, _), _)| name),
            self.label_end.as_ref().map(|(name, _)| name),
            self.fold.as_ref(),
            self.entity.as_ref(),
        ];
        let names = fields
            .map(|field| &field.name)
            .chain(others.into_iter().flatten());
        let mut names: Vec<String> = names
            .chain(self.ties.iter().map(|tie| &tie.name))
            .cloned()
            .collect();
        // Rows cannot be counted without a column.
        names.extend(
            self.predictors
                .first()
                .filter(|_| names.is_empty())
                .map(|field| field.name.clone()),
        );
        names
    }

    pub(super) fn read<'a>(
        &self,
        origin: &'a Origin,
        cells: &'a [Cells],
        wanted: impl Fn(&Field) -> bool,
    ) -> Result<Read<'a>, Error> {
        let column = |name: &str| {
            let index = origin.require(name, "as the other partitions have")?;
            Column::new(origin, index, Cow::Borrowed(&cells[index]))
        };
        let mut predictors = Vec::new();
        for (position, field) in self
            .predictors
            .iter()
            .enumerate()
            .filter(|(_, field)| wanted(field))
        {
            predictors.push((
                position,
                field.read(origin, column(&field.name)?, self.missing)?,
            ));
        }
        // An infinite target is an error whatever is done about gaps.
        let target = self
            .target
            .as_ref()
            .map(|field| field.read(origin, column(&field.name)?, Missing::Error))
            .transpose()?;
        let mut labels = target.as_ref().map(Variable::gaps);
        let unlabelled = labels
            .take_if(|_| self.keeps_unlabelled)
            .map_or_else(Vec::new, |gaps| gaps.rows);
        let mut side = self.side(origin, column)?;
        side.end_labels_of(&unlabelled);

        let mut gaps: Vec<Gaps> = labels.into_iter().chain(side.gaps()).collect();
        let mut ties = Vec::new();
        for tie in &self.ties {
            let column = column(&tie.name)?;
            let keys = keys(&column.labels(Spellings::Merge));
            gaps.extend(
                tie.is_essential
                    .then(|| Gaps::in_options(column.index(), &keys)),
            );
            ties.push(keys);
        }
        let mut folds = None;
        if let Some(name) = &self.fold {
            let column = column(name)?;
            let labels = folds.insert(column.labels(Spellings::KeepApart));
            gaps.push(Gaps::in_options(column.index(), &labels.codes));
        }
        if !self.missing.keeps_rows() {
            gaps.extend(predictors.iter().map(|(_, variable)| variable.gaps()));
        }
        let rows = complete::complete_rows(origin, &gaps, self.missing)?;
        Ok(Read {
            predictors,
            target,
            side,
            ties,
            folds,
            gaps,
            rows,
            unlabelled,
        })
    }

    fn side<'a>(
        &self,
        origin: &Origin,
        column: impl Fn(&str) -> Result<Column<'a>, Error>,
    ) -> Result<Side<'a>, Error> {
        let mut side = Side::default();
        if let Some((name, weighting)) = &self.weights {
            side.read_weights(origin, column(name)?, *weighting)?;
        }
        if let Some(((name, form), clock)) = &self.time {
            side.read_times_in(column(name)?, *form)?;
            if let Some(days) = matches!(clock, Clock::Days).then(|| side.days()).flatten() {
                side.count_days(days);
            }
        }
        if let Some((name, form)) = &self.label_end {
            let mut ends = Side::default();
            ends.read_times_in(column(name)?, *form)?;
            side.end_labels_at(ends);
            side.check_label_ends(origin)?;
        }
        if let Some(name) = &self.entity {
            let column = column(name)?;
            side.name_entities(&Variable {
                column: column.index(),
                values: Values::Labels(column.labels(Spellings::Merge)),
            });
        }
        Ok(side)
    }
}

impl Field {
    /// Its numbers, or its labels as this partition spells them.
    fn read<'a>(
        &self,
        origin: &Origin,
        column: Column<'a>,
        missing: Missing,
    ) -> Result<Variable<'a>, Error> {
        let index = column.index();
        let values = match self.dates {
            _ if self.levels.is_some() && self.fence.is_none() => {
                Values::Labels(column.labels(Spellings::KeepApart))
            }
            Some(form) => Values::Numbers(
                column
                    .dates_in(form)?
                    .into_iter()
                    .map(crate::column::days)
                    .collect(),
            ),
            None => Values::numbers(column, Content::Numbers, STRAY_WORD)?,
        };
        let mut variable = Variable {
            column: index,
            values,
        };
        if !self.is_clean {
            complete::clear_infinite(
                origin,
                std::slice::from_mut(&mut variable),
                missing,
                &mut Vec::new(),
            )?;
        }
        if let Some(fence) = &self.fence {
            extremes::mask(origin, &mut variable, fence);
        }
        if let (Values::Numbers(values), Some(_)) = (&variable.values, self.levels) {
            variable.values = Values::Labels(Labels::of_numbers(values));
        }
        Ok(variable)
    }
}

/// A number for each row's label, which is the same in any partition.
fn keys(labels: &Labels) -> Vec<Option<u64>> {
    let keys: Vec<u64> = labels
        .levels
        .iter()
        .map(|level| entities::key(&level_key(level)))
        .collect();
    labels
        .codes
        .iter()
        .map(|code| code.map(|code| keys[code as usize]))
        .collect()
}

impl Read<'_> {
    /// A number that changes with the rows' order, so far as their targets and times show it.
    pub fn fingerprint(&self) -> u64 {
        let mix =
            |sum: u64, value: u64| (sum.rotate_left(5) ^ value).wrapping_mul(0x517c_c1b7_2722_0a95);
        let of_target = match self.target.as_ref().map(|target| &target.values) {
            Some(Values::Numbers(values)) => values
                .iter()
                .map(|value| if value.is_nan() { 0 } else { value.to_bits() })
                .fold(0, mix),
            Some(Values::Labels(labels)) => labels
                .codes
                .iter()
                .map(|code| code.map_or(0, |code| u64::from(code) + 1))
                .fold(0, mix),
            _ => 0,
        };
        let times = self.side.times().unwrap_or_default().iter();
        times
            .map(|time| time.unwrap_or_default() as u64)
            .fold(mix(of_target, self.rows.len() as u64), mix)
    }
}
