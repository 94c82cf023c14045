//! A small dataset that any splitter can divide in place of a table's rows: one row for each cell of rows that always stay together.
//!
//! Cost: one pass, which reads no predictor. Invariant: a splitter gives a cell's row the side that it would give the cell's own rows.

use std::sync::Arc;

use core_linalg::Matrix;
use serde::{Deserialize, Serialize};

use super::blocking::{Blocking, Rule};
use super::part::time_of_key;
use super::{Folded, Label, Part, Parts, Pass, Sums};
use crate::shuffle::MOST_ROWS_LISTED;
use crate::{Dataset, Error, Splits};

/// A cell's time, the end of its labels, and its group or its given fold.
pub(super) type Key = (u64, i64, u64);

/// What a split keeps whole.
#[derive(Debug)]
pub struct Units<'p> {
    parts: &'p Parts,
    /// A row for each.
    pub rows: Dataset<'static>,
    members: Members,
}

#[derive(Debug)]
enum Members {
    Cells {
        by_fold: bool,
        keys: Vec<Key>,
    },
    /// Their places in the table.
    Rows(Vec<usize>),
}

/// For each cell and class: its rows, their weight and weighted response where they have labels, and the first one's place.
#[derive(Serialize, Deserialize)]
struct Listing {
    by_fold: bool,
}

crate::pass_kind!("cells", Listing);

pub(super) fn keys_of(part: &Part, by_fold: bool) -> Vec<Key> {
    let zeros = || vec![0; part.nrows()];
    if by_fold {
        return part
            .keys(&Label::Fold)
            .unwrap_or_else(zeros)
            .into_iter()
            .map(|fold| (0, 0, fold))
            .collect();
    }
    let times = part.keys(&Label::Time).unwrap_or_else(zeros);
    let groups = part.keys(&Label::Group).unwrap_or_else(zeros);
    let end = |row: usize| part.data.label_ends().map_or(0, |ends| ends[row]);
    (0..part.nrows())
        .map(|row| (times[row], end(row), groups[row]))
        .collect()
}

impl Pass for Listing {
    type Answer = Sums<(Key, usize)>;

    fn map(&self, part: &Part) -> Result<Self::Answer, Error> {
        let keys: Vec<(Key, usize)> = keys_of(part, self.by_fold)
            .into_iter()
            .zip(part.strata())
            .collect();
        let weights = part.labelled_weights();
        let y = part.data.y()?;
        let sums = Sums::by_key(&keys, 3, |row, sums| {
            core_linalg::add_scaled(sums, 1.0, &[1.0, weights[row], weights[row] * y[row]])
        });
        Ok(sums.with_spans(&keys, |row| part.positions[row]))
    }

    fn merge(&self, earlier: Self::Answer, later: Self::Answer) -> Result<Self::Answer, Error> {
        earlier.merge(later)
    }
}

impl Parts {
    /// A row for each date and class, and for each end of a label and group if the rows have those. It has the weight of its labelled
    /// rows and their mean response, and [stands for](Dataset::size) them all.
    ///
    /// # Errors
    /// The engine's; [`Error::TooLarge`].
    pub fn cells(&self) -> Result<Dataset<'static>, Error> {
        Ok(self.annotate(self.listed(false)?.rows))
    }

    /// The cells of dated rows, and otherwise the rows' own outcomes, since a gap then counts rows. Groups stand in for too many of those.
    ///
    /// # Errors
    /// As [`Parts::cells`]; [`Error::NeedsRows`] for too many rows that nothing ties together.
    pub fn units(&self) -> Result<Units<'_>, Error> {
        if self.outline.times().is_some()
            || (self.outline.groups().is_some() && self.nrows()? > MOST_ROWS_LISTED)
        {
            let units = self.listed(false)?;
            return Ok(Units {
                rows: self.annotate(units.rows),
                ..units
            });
        }
        if self.nrows()? > MOST_ROWS_LISTED {
            return Err(Error::NeedsRows {
                what: "this way to split over a million undated rows",
            });
        }
        let outcomes = self.outcomes().head(self.table.rows)?;
        Ok(Units {
            parts: self,
            rows: self.annotate(outcomes.to_dataset()?),
            members: Members::Rows(outcomes.positions.clone()),
        })
    }

    /// A cell for each given fold.
    ///
    /// # Errors
    /// As [`Parts::cells`].
    pub fn given_folds(&self) -> Result<Units<'_>, Error> {
        self.listed(true)
    }

    pub(super) fn listed(&self, by_fold: bool) -> Result<Units<'_>, Error> {
        let outline = &self.outline;
        let sums = self
            .selection()
            .undivided_if_whole()
            .recall(Listing { by_fold })?;
        // Groups are numbered by their first rows.
        let mut cells: Vec<usize> = (0..sums.keys().len()).collect();
        cells.sort_by_key(|&cell| sums.span(cell)[0]);

        let keys: Vec<Key> = cells.iter().map(|&cell| sums.keys()[cell].0).collect();
        let has_classes = !outline.schema().classes().is_empty();
        let response = |&cell: &usize| match sums.of(cell) {
            _ if has_classes => sums.keys()[cell].1 as f64,
            &[_, weight, total] if weight > 0.0 => total / weight,
            _ => 0.0,
        };
        let y: Vec<f64> = cells.iter().map(response).collect();
        let weights: Vec<f64> = cells.iter().map(|&cell| sums.of(cell)[1]).collect();
        let schema = Arc::new(outline.schema().with_terms(Vec::new()));
        let mut rows =
            Dataset::from_schema((*schema).clone(), Matrix::zeros(cells.len(), 0), Some(&y))?
                .standing_for(&schema, &weights)
                .with_sizes(
                    cells
                        .iter()
                        .map(|&cell| sums.of(cell)[0] as usize)
                        .collect(),
                );

        let times: Vec<i64> = keys.iter().map(|key| time_of_key(key.0)).collect();
        let labels: Vec<u64> = keys.iter().map(|key| key.2).collect();
        if by_fold {
            rows = rows.with_folds(&labels)?;
        } else {
            if outline.label_ends().is_some() {
                rows = rows
                    .with_label_spans(&times, &keys.iter().map(|key| key.1).collect::<Vec<_>>())?;
            } else if outline.times().is_some() {
                rows = rows.with_times(&times)?;
            }
            if outline.groups().is_some() {
                rows = rows.with_groups(&labels)?;
            }
        }
        Ok(Units {
            parts: self,
            rows,
            members: Members::Cells { by_fold, keys },
        })
    }
}

impl Units<'_> {
    /// The table's rows, divided as `split` divides these.
    ///
    /// # Errors
    /// Those of `split`; [`Error::TooLarge`].
    pub fn divide(
        &self,
        split: impl FnOnce(&Dataset<'_>) -> Result<Splits, Error>,
    ) -> Result<Folded, Error> {
        let splits = split(&self.rows)?;
        Ok(Folded::new(
            self.in_blocks(splits.block_of_row(), splits.block_count())?,
            &splits,
        ))
    }

    /// The table's rows in `count` blocks, given the block of each of these.
    ///
    /// # Errors
    /// [`Error::TooLarge`].
    pub fn in_blocks(&self, blocks: &[u32], count: usize) -> Result<Parts, Error> {
        let rule = match &self.members {
            Members::Cells { by_fold, keys } => {
                let mut runs: Vec<(Key, u32)> =
                    keys.iter().copied().zip(blocks.iter().copied()).collect();
                runs.sort_unstable();
                runs.dedup_by_key(|(_, block)| *block);
                Rule::Cells {
                    by_fold: *by_fold,
                    runs,
                }
            }
            Members::Rows(positions) => {
                let mut of_row = vec![0; positions.last().map_or(0, |last| last + 1)];
                positions
                    .iter()
                    .zip(blocks)
                    .for_each(|(&row, &block)| of_row[row] = block);
                Rule::Rows(of_row)
            }
        };
        self.parts.divided(Blocking { count, rule })
    }
}
