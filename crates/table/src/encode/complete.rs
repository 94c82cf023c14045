//! Which rows have every value that they need.

use super::design::Variable;
use crate::error::{count_rows, list};
use crate::origin::Origin;
use crate::spelling::show_number;
use crate::{Error, Missing};

/// The rows in which a column has no value.
pub(super) struct Gaps {
    pub(super) column: usize,
    pub(super) rows: Vec<usize>,
}

impl Gaps {
    pub(super) fn in_numbers(column: usize, values: &[f64]) -> Self {
        // Not stopping early lets the common, complete case vectorise.
        let searched = if values
            .iter()
            .fold(false, |found, value| found | value.is_nan())
        {
            values.len()
        } else {
            0
        };
        Self {
            column,
            rows: (0..searched).filter(|&row| values[row].is_nan()).collect(),
        }
    }

    pub(super) fn in_options<T>(column: usize, values: &[Option<T>]) -> Self {
        Self {
            column,
            rows: (0..values.len())
                .filter(|&row| values[row].is_none())
                .collect(),
        }
    }
}

/// An infinite predictor, such as a ratio to zero, counts as missing.
pub(super) fn clear_infinite(
    origin: &Origin,
    predictors: &mut [Variable<'_>],
    missing: Missing,
    notes: &mut Vec<String>,
) -> Result<(), Error> {
    let mut names = Vec::new();
    for Variable { column, values } in predictors {
        let Some((row, value)) = values.clear_infinite() else {
            continue;
        };
        if missing == Missing::Error {
            return Err(Error::Infinite {
                place: origin.place(row, *column),
                cell: show_number(value),
            });
        }
        names.push(origin.name(*column));
    }
    if !names.is_empty() {
        notes.push(format!(
            "The infinite values of {} in {} count as missing.",
            list(names),
            origin.file
        ));
    }
    Ok(())
}

/// The rows to fit or score. `essential` columns, such as the target, are never imputed.
pub(super) fn usable_rows(
    origin: &Origin,
    mut essential: Vec<Gaps>,
    predictors: Vec<Gaps>,
    missing: Missing,
    notes: &mut Vec<String>,
) -> Result<Vec<usize>, Error> {
    if !missing.keeps_rows() {
        essential.extend(predictors);
    }
    if missing == Missing::Error
        && let Some((row, column)) = essential
            .iter()
            .filter_map(|gaps| Some((*gaps.rows.first()?, gaps.column)))
            .min()
    {
        return Err(Error::MissingValue {
            place: origin.place(row, column),
        });
    }
    let rows = rows_without(origin, &essential);
    let read = origin.nrows();
    let dropped = read - rows.len();
    let columns = worst_columns(origin, &essential);
    if rows.is_empty() || (missing == Missing::Drop && dropped > rows.len()) {
        let remedy = match missing {
            Missing::Impute | Missing::Keep => "fill in those columns, which cannot be imputed",
            _ => "use ⟨missing impute⟩, or give the emptiest columns to ⟨drop⟩",
        };
        return Err(Error::TooManyMissing {
            file: origin.file.clone(),
            dropped,
            read,
            columns,
            remedy,
        });
    }
    if dropped > 0 {
        notes.push(format!(
            "Left out {dropped} of the {read} rows of {} for a missing value in {columns}.",
            origin.file
        ));
    }
    Ok(rows)
}

/// The rows to predict, however few.
pub(super) fn predictable_rows(
    origin: &Origin,
    gaps: &[Gaps],
    impute: bool,
    notes: &mut Vec<String>,
) -> Vec<usize> {
    let complete = rows_without(origin, gaps);
    let incomplete = origin.nrows() - complete.len() + origin.empty_rows.len();
    if incomplete > 0 {
        let rows = count_rows(incomplete);
        let columns = if complete.len() < origin.nrows() {
            worst_columns(origin, gaps)
        } else {
            "every column".to_owned()
        };
        notes.push(if impute {
            format!("Predicted {rows} despite a missing value in {columns}.")
        } else {
            let remedy = "a model fitted with ⟨missing impute⟩ gives one";
            format!("No prediction for {rows} with a missing value in {columns}; {remedy}.")
        });
    }
    if impute {
        (0..origin.nrows()).collect()
    } else {
        complete
    }
}

fn rows_without(origin: &Origin, gaps: &[Gaps]) -> Vec<usize> {
    let mut is_complete = vec![true; origin.nrows()];
    gaps.iter()
        .flat_map(|gaps| &gaps.rows)
        .for_each(|&row| is_complete[row] = false);
    let mut rows = Vec::with_capacity(is_complete.len());
    rows.extend((0..is_complete.len()).filter(|&row| is_complete[row]));
    rows
}

/// The columns that have gaps, the emptiest first.
fn worst_columns(origin: &Origin, gaps: &[Gaps]) -> String {
    let mut worst: Vec<&Gaps> = gaps.iter().filter(|gaps| !gaps.rows.is_empty()).collect();
    worst.sort_by_key(|gaps| (std::cmp::Reverse(gaps.rows.len()), gaps.column));
    list(worst.iter().map(|gaps| origin.name(gaps.column)))
}
