//! Which rows have every value that they need.

use super::RowCounts;
use super::design::{Values, Variable};
use crate::error::{count_rows, excerpt, list};
use crate::origin::Origin;
use crate::spelling::show_number;
use crate::{Error, Missing};

/// A difference of this many standard errors comes by chance once in 370 tables.
const TELLING: f64 = 3.0;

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
    let rows = complete_rows(origin, &essential, missing)?;
    let columns = worst_columns(origin, &essential);
    notes.extend(account_for(
        &origin.file,
        super::row_counts(origin, &rows),
        columns,
        missing,
    )?);
    Ok(rows)
}

/// The rows that have none of these `gaps`, which may be an error.
pub(super) fn complete_rows(
    origin: &Origin,
    gaps: &[Gaps],
    missing: Missing,
) -> Result<Vec<usize>, Error> {
    let first = gaps
        .iter()
        .filter_map(|gaps| Some((*gaps.rows.first()?, gaps.column)))
        .min();
    match first.filter(|_| missing == Missing::Error) {
        Some((row, column)) => Err(Error::MissingValue {
            place: origin.place(row, column),
        }),
        None => Ok(rows_without(origin, gaps)),
    }
}

/// A sentence on any rows that were left out for gaps in these `columns`, or an error if they are too many.
pub(super) fn account_for(
    file: &str,
    counts: RowCounts,
    columns: String,
    missing: Missing,
) -> Result<Option<String>, Error> {
    let RowCounts {
        read,
        used,
        dropped,
    } = counts;
    if used == 0 || (missing == Missing::Drop && dropped > used) {
        let remedy = match missing {
            Missing::Impute | Missing::Keep => "fill in those columns, which cannot be imputed",
            _ => "use ⟨missing keep⟩, or give the emptiest columns to ⟨drop⟩",
        };
        return Err(Error::TooManyMissing {
            file: file.to_owned(),
            dropped,
            read,
            columns,
            remedy,
        });
    }
    Ok((dropped > 0).then(|| {
        format!("Left out {dropped} of the {read} rows of {file} for a missing value in {columns}.")
    }))
}

/// A sentence if the rows that were left out, although they have a target, differ in it from these ascending `rows`.
pub(super) fn unlike_the_rest(
    origin: &Origin,
    target: &Variable<'_>,
    rows: &[usize],
) -> Option<String> {
    if rows.len() == origin.nrows() {
        return None;
    }
    let mut is_kept = vec![false; origin.nrows()];
    rows.iter().for_each(|&row| is_kept[row] = true);
    let name = excerpt(origin.name(target.column));
    // The (count, sum) of those left out and of those kept, and the sum of all their squares.
    let sentence = |what: String, [out, kept]: [(f64, f64); 2], squares: f64, origin: f64| {
        let count = out.0 + kept.0;
        let variance = (squares - (out.1 + kept.1).powi(2) / count) / (count - 1.0);
        let means = [out, kept].map(|(count, sum)| origin + sum / count);
        let statistic =
            (means[0] - means[1]).abs() / (variance * (out.0.recip() + kept.0.recip())).sqrt();
        let [out, kept] = means.map(risk::format_number);
        (statistic > TELLING).then(|| (statistic, format!(
"The rows that were left out are not like the rest: {what} is {out} among them, against {kept}. The fit describes only the complete rows; ⟨missing keep⟩ uses them all."
)))
    };
    let found = match &target.values {
        Values::Numbers(values) => {
            let first = values[rows[0]];
            let mut sides = [(0.0, 0.0); 2];
            let mut squares = 0.0;
            for (value, &is_kept) in values
                .iter()
                .zip(&is_kept)
                .filter(|(value, _)| !value.is_nan())
            {
                let side = &mut sides[usize::from(is_kept)];
                *side = (side.0 + 1.0, side.1 + value - first);
                squares += (value - first).powi(2);
            }
            sentence(format!("the mean of `{name}`"), sides, squares, first)
        }
        Values::Labels(labels) => {
            let mut counts = vec![[0.0; 2]; labels.levels.len()];
            labels
                .codes
                .iter()
                .zip(&is_kept)
                .filter_map(|(code, &is_kept)| Some(((*code)?, is_kept)))
                .for_each(|(code, is_kept)| counts[code as usize][usize::from(is_kept)] += 1.0);
            let totals = [0, 1].map(|side| counts.iter().map(|count| count[side]).sum::<f64>());
            let of_class = |(class, count): (&String, &[f64; 2])| {
                let sides = [0, 1].map(|side| (totals[side], count[side]));
                sentence(
                    format!("the share of `{}` in `{name}`", excerpt(class)),
                    sides,
                    count[0] + count[1],
                    0.0,
                )
            };
            labels
                .levels
                .iter()
                .zip(&counts)
                .filter_map(of_class)
                .max_by(|a, b| a.0.total_cmp(&b.0))
        }
        Values::Lent(_) | Values::Deferred(_) => None,
    };
    found.map(|(_, sentence)| sentence)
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
            let remedy = "a model fitted with ⟨missing keep⟩ gives one";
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
