//! Where each term lies among the 0/1 columns and among the coded ones, and a linear function of coded rows.
//!
//! A categorical term's code is 0 for its first level, which has no column, and c for the level of its c-th column.
//! Invariant: a prediction from codes adds the same numbers in the same order as one from 0/1 columns.

use std::ops::Range;

use faer::MatRef;

use crate::{LinearPredictor, Sample};

/// A term with more columns than this is a factor. Fewer cost less as dense columns than as one more block to cycle over.
const MOST_DENSE_LEVELS: usize = 32;

/// Factors are worth eliminating from this many columns in all. Below it XᵀWX is about a megabyte, and is solved directly.
const FEWEST_FACTOR_COLUMNS: usize = 400;

/// Rows whose sums stay in the fastest cache.
const CHUNK_ROWS: usize = 2048;

/// The terms of a table that holds each categorical term as one code a row.
#[derive(Clone, Debug)]
pub struct Layout {
    pub(super) terms: Vec<Span>,
}

#[derive(Clone, Debug)]
pub(super) struct Span {
    /// Among the 0/1 columns.
    pub columns: Range<usize>,
    /// The first of its coded columns.
    pub coded: usize,
    pub is_categorical: bool,
}

impl Span {
    pub fn is_factor(&self) -> bool {
        self.is_categorical && self.columns.len() > MOST_DENSE_LEVELS
    }

    /// The code of the rows that have a 1 in column `j`.
    fn code_of(&self, j: usize) -> f64 {
        (j - self.columns.start + 1) as f64
    }

    /// Copies column `j`, which is one of this term's, from coded rows.
    pub fn read_column(&self, codes: Sample<'_>, j: usize, out: &mut [f64]) {
        if self.is_categorical {
            codes.read_column(self.coded, out);
            let code = self.code_of(j);
            out.iter_mut()
                .for_each(|value| *value = f64::from(*value == code));
        } else {
            codes.read_column(self.coded + j - self.columns.start, out);
        }
    }
}

impl Layout {
    /// The most levels for which streamed rows are fitted from cross-products. Such a matrix is then 128 MB, and
    /// each row costs 1.7·10⁷ operations.
    pub const MOST_CROSSED_LEVELS: usize = 4096;

    /// From each term's number of 0/1 or numeric columns, and whether it is categorical.
    pub fn new(terms: impl IntoIterator<Item = (usize, bool)>) -> Self {
        let mut spans = Vec::new();
        let mut column = 0;
        let mut coded = 0;
        for (width, is_categorical) in terms {
            spans.push(Span {
                columns: column..column + width,
                coded,
                is_categorical,
            });
            column += width;
            coded += if is_categorical { 1 } else { width };
        }
        Self { terms: spans }
    }

    /// The number of columns, with a 0/1 column for each level after the first.
    pub fn width(&self) -> usize {
        self.terms.last().map_or(0, |term| term.columns.end)
    }

    /// The number of 0/1 columns in the terms of many levels.
    pub fn factor_columns(&self) -> usize {
        self.terms
            .iter()
            .filter(|term| term.is_factor())
            .map(|term| term.columns.len())
            .sum()
    }

    /// Whether a [`LevelDesign`](crate::LevelDesign) pays: the terms of many levels are large, and most of the columns.
    pub fn has_many_levels(&self) -> bool {
        self.factor_columns() >= FEWEST_FACTOR_COLUMNS.max(self.width() / 2)
    }

    /// Whether codes can stand for these rows: each categorical term holds zeros, and at most one 1 a row.
    pub fn is_one_hot(&self, x: MatRef<'_, f64>) -> bool {
        let rows = Sample::new(x, None, None);
        let mut scratch = Vec::new();
        self.terms
            .iter()
            .filter(|term| term.is_categorical)
            .all(|term| {
                let mut is_taken = vec![false; x.nrows()];
                term.columns.clone().all(|j| {
                    let mut cells = rows.column(j, &mut scratch).iter().zip(&mut is_taken);
                    cells.all(|(&value, is_taken)| {
                        value == 0.0 || (value == 1.0 && !std::mem::replace(is_taken, true))
                    })
                })
            })
    }
}

/// One addition to every row's sum.
enum Addend<'a> {
    Column {
        term: &'a Span,
        j: usize,
        centre: f64,
        slope: f64,
    },
    /// A slope for each code, from uncentred 0/1 columns. All but one of them add zero to a row.
    Lookup { coded: usize, slopes: Vec<f64> },
}

impl LinearPredictor {
    /// The value at each coded row, to the same bits as from its 0/1 columns.
    ///
    /// A term costs one look-up a row if its columns are uncentred, as a [`LevelDesign`](crate::LevelDesign) leaves them.
    ///
    /// # Panics
    /// If the rows do not have this layout, or a code names no level.
    pub fn predict_codes(&self, layout: &Layout, codes: Sample<'_>) -> Vec<f64> {
        let addends = self.addends(layout);
        let on_chunk = |chunk: Sample<'_>, _| {
            let mut sums = vec![self.level(); chunk.nrows()];
            let mut values = vec![0.0; chunk.nrows()];
            for addend in &addends {
                match addend {
                    &Addend::Column {
                        term,
                        j,
                        centre,
                        slope,
                    } => {
                        term.read_column(chunk, j, &mut values);
                        sums.iter_mut()
                            .zip(&values)
                            .for_each(|(sum, value)| *sum += slope * (value - centre));
                    }
                    Addend::Lookup { coded, slopes } => {
                        chunk.read_column(*coded, &mut values);
                        sums.iter_mut()
                            .zip(&values)
                            .for_each(|(sum, &code)| *sum += slopes[code as usize]);
                    }
                }
            }
            sums
        };
        codes.map_chunks(CHUNK_ROWS, on_chunk).concat()
    }

    fn addends<'a>(&self, layout: &'a Layout) -> Vec<Addend<'a>> {
        let all: Vec<(usize, f64, f64)> = self.terms().collect();
        let mut rest = all.as_slice();
        let mut addends = Vec::new();
        for term in &layout.terms {
            let (inside, later) =
                rest.split_at(rest.partition_point(|&(j, ..)| j < term.columns.end));
            rest = later;
            if term.is_categorical && inside.iter().all(|&(_, centre, _)| centre == 0.0) {
                let mut slopes = vec![0.0; term.columns.len() + 1];
                inside
                    .iter()
                    .for_each(|&(j, _, slope)| slopes[j - term.columns.start + 1] = slope);
                addends.push(Addend::Lookup {
                    coded: term.coded,
                    slopes,
                });
            } else {
                addends.extend(inside.iter().map(|&(j, centre, slope)| Addend::Column {
                    term,
                    j,
                    centre,
                    slope,
                }));
            }
        }
        addends
    }
}
