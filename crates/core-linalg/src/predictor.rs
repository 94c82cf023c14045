//! A linear function in centred form: ŷ = level + Σ bⱼ(xⱼ − cⱼ), over the columns that have a slope.
//!
//! Centring keeps the digits that b₀ + Σ bⱼxⱼ loses on a column such as a timestamp.
//! Cost: O(n · slopes). Invariant: terms are added in column order without fusing, so a row's
//! prediction has the same bits in any batch, any layout and on any processor.

use faer::MatRef;
use serde::Serialize;

use crate::{Marginals, Sample, add_centred, expect_length, vectorized};

/// An intercept and slopes, in the original units.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LinearPredictor {
    predictors: usize,
    columns: Vec<usize>,
    centres: Vec<f64>,
    slopes: Vec<f64>,
    level: f64,
}

crate::checked_deserialize!(LinearPredictor {
    predictors,
    columns,
    centres,
    slopes,
    level
});

impl LinearPredictor {
    /// The function that is `level` at the centres; `terms` holds (column, centre, slope).
    ///
    /// # Panics
    /// If a column is repeated or is not below `predictors`.
    pub fn new(
        predictors: usize,
        level: f64,
        terms: impl IntoIterator<Item = (usize, f64, f64)>,
    ) -> Self {
        let mut terms: Vec<_> = terms
            .into_iter()
            .filter(|&(_, _, slope)| slope != 0.0)
            .collect();
        terms.sort_by_key(|&(column, ..)| column);
        let (columns, centres, slopes) = terms.into_iter().collect();
        let predictor = Self {
            predictors,
            columns,
            centres,
            slopes,
            level,
        };
        predictor
            .validate()
            .expect("terms name distinct predictors");
        predictor
    }

    /// The function with these (column, slope) pairs that passes through the means of `[X y]`, or
    /// through zero without an intercept.
    pub(crate) fn through_means(
        marginals: &Marginals,
        intercept: bool,
        slopes: impl IntoIterator<Item = (usize, f64)>,
    ) -> Self {
        let predictors = marginals.width() - 1;
        let response = marginals.centre(predictors, intercept);
        let terms: Vec<_> = slopes
            .into_iter()
            .map(|(j, slope)| (j, marginals.centre(j, intercept), slope))
            .collect();
        let shift: f64 = terms
            .iter()
            .map(|(_, centre, slope)| slope * centre.offset)
            .sum();
        let terms = terms
            .into_iter()
            .map(|(j, centre, slope)| (j, centre.origin, slope));
        Self::new(
            predictors,
            response.origin + (response.offset - shift),
            terms,
        )
    }

    /// The number of columns that the function takes.
    pub fn predictors(&self) -> usize {
        self.predictors
    }

    /// The value where every predictor is zero.
    pub fn intercept(&self) -> f64 {
        self.terms()
            .fold(self.level, |sum, (_, centre, slope)| sum - slope * centre)
    }

    /// One slope for each predictor.
    pub fn slopes(&self) -> Vec<f64> {
        let mut slopes = vec![0.0; self.predictors];
        self.terms().for_each(|(j, _, slope)| slopes[j] = slope);
        slopes
    }

    /// The columns whose slope is not zero, ascending.
    pub fn support(&self) -> &[usize] {
        &self.columns
    }

    /// Whether every number in it is finite.
    pub fn is_finite(&self) -> bool {
        self.intercept().is_finite()
    }

    /// The value at one row, without allocating.
    ///
    /// # Panics
    /// If the row is too short.
    pub fn predict_row(&self, row: &[f64]) -> f64 {
        self.terms().fold(self.level, |sum, (j, centre, slope)| {
            sum + slope * (row[j] - centre)
        })
    }

    /// The value at each row.
    ///
    /// # Panics
    /// If there are too few columns.
    pub fn predict(&self, x: MatRef<'_, f64>) -> Vec<f64> {
        self.predict_sample(Sample::new(x, None, None))
    }

    /// The value at each of a sample's rows.
    pub fn predict_sample(&self, sample: Sample<'_>) -> Vec<f64> {
        let chunks = sample.map_chunks(2048, |chunk, _| {
            let mut sums = vec![self.level; chunk.nrows()];
            let mut scratch = Vec::new();
            for (j, centre, slope) in self.terms() {
                let column = chunk.column(j, &mut scratch);
                vectorized(
                    #[inline(always)]
                    || {
                        sums.iter_mut()
                            .zip(column)
                            .for_each(|(sum, value)| *sum += slope * (value - centre))
                    },
                );
            }
            sums
        });
        chunks.concat()
    }

    /// [`LinearPredictor::predict_sample`] for rows that fit in cache, by fused operations whose last bit may differ.
    pub fn evaluate_block(&self, block: Sample<'_>) -> Vec<f64> {
        let mut values = vec![self.level; block.nrows()];
        block.with_centred(&self.columns, &self.centres, |columns| {
            add_centred(&mut values, columns, &self.slopes)
        });
        values
    }

    /// This function plus a multiple of another, about the other's centres.
    pub fn plus(&self, share: f64, other: &Self) -> Self {
        let mut terms = vec![(0.0, 0.0); self.predictors];
        self.terms()
            .for_each(|(j, centre, slope)| terms[j] = (centre, slope));
        let mut level = self.level + share * other.level;
        for (j, centre, step) in other.terms() {
            let (old_centre, slope) = terms[j];
            level += slope * (centre - old_centre);
            terms[j] = (centre, slope + share * step);
        }
        Self::new(
            self.predictors,
            level,
            terms
                .into_iter()
                .enumerate()
                .map(|(j, (centre, slope))| (j, centre, slope)),
        )
    }

    /// The same function over `predictors` columns, with column j at `place(j)`; a term without a place is held at its centre.
    pub fn renumbered(&self, predictors: usize, place: impl Fn(usize) -> Option<usize>) -> Self {
        Self::new(
            predictors,
            self.level,
            self.terms()
                .filter_map(|(j, centre, slope)| Some((place(j)?, centre, slope))),
        )
    }

    pub(crate) fn level(&self) -> f64 {
        self.level
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = (usize, f64, f64)> {
        self.columns
            .iter()
            .zip(&self.centres)
            .zip(&self.slopes)
            .map(|((&j, &centre), &slope)| (j, centre, slope))
    }

    fn validate(&self) -> Result<(), String> {
        expect_length("slopes", self.slopes.len(), self.columns.len())?;
        expect_length("centres", self.centres.len(), self.columns.len())?;
        check_columns(&self.columns, self.predictors)
    }
}

/// Checks that stored column positions ascend and exist.
pub(crate) fn check_columns(columns: &[usize], predictors: usize) -> Result<(), String> {
    if columns.is_sorted_by(|a, b| a < b) && columns.last().is_none_or(|&last| last < predictors) {
        Ok(())
    } else {
        Err(format!(
            "column positions must ascend and lie below {predictors}"
        ))
    }
}
