//! Finding one's way among the [coded](Schema::codes) columns, where a categorical term is one column of levels.

use core_linalg::MatRef;
use risk::{Error, Predictors, Schema};

/// For each coded column, the number of its levels, or `None` if it holds numbers.
pub(crate) fn level_counts(schema: &Schema) -> Vec<Option<usize>> {
    let mut counts = Vec::with_capacity(schema.coded_width());
    for (index, term) in schema.terms().iter().enumerate() {
        counts.resize(
            schema.coded_columns_of(index).end,
            term.levels().map(<[_]>::len),
        );
    }
    counts
}

/// The term that a coded column belongs to.
pub(crate) fn term_of_code(schema: &Schema, column: usize) -> usize {
    first_term(schema, |term| schema.coded_columns_of(term).end > column)
}

/// The coded column that an indicator column belongs to, if it exists.
pub(crate) fn code_of_indicator(schema: &Schema, column: usize) -> Option<usize> {
    let term = first_term(schema, |term| schema.columns_of(term).end > column);
    let offset = match schema.terms().get(term)?.levels() {
        Some(_) => 0,
        None => column - schema.columns_of(term).start,
    };
    Some(schema.coded_columns_of(term).start + offset)
}

/// Where a coded column starts among the indicators.
pub(crate) fn indicator_of_code(schema: &Schema, column: usize) -> usize {
    let term = term_of_code(schema, column);
    schema.columns_of(term).start + column - schema.coded_columns_of(term).start
}

/// One coded column of one row of indicators, without allocating.
pub(crate) fn code_in_row(schema: &Schema, row: &[f64], column: usize) -> f64 {
    let term = term_of_code(schema, column);
    if schema.terms()[term].levels().is_none() {
        return row[indicator_of_code(schema, column)];
    }
    row[schema.columns_of(term)]
        .iter()
        .rposition(|&value| value > 0.5)
        .map_or(0.0, |at| (at + 1) as f64)
}

/// The codes of a bare matrix of indicators, which must be finite.
pub(crate) fn checked_codes<'a>(
    schema: &Schema,
    x: MatRef<'a, f64>,
) -> Result<Predictors<'a>, Error> {
    schema.check(x)?;
    Ok(if schema.has_levels() {
        schema.codes(x).into()
    } else {
        x.into()
    })
}

/// Bisects for the first term that `is_past` what is sought; the number of terms if none is.
fn first_term(schema: &Schema, is_past: impl Fn(usize) -> bool) -> usize {
    let mut terms = 0..schema.terms().len();
    while !terms.is_empty() {
        let middle = terms.start.midpoint(terms.end);
        if is_past(middle) {
            terms.end = middle
        } else {
            terms.start = middle + 1
        }
    }
    terms.start
}
