//! Coded rows, prepared: the dense columns centred and standardised, and each factor as its codes.
//!
//! A vector of coefficients holds the dense ones, the unpenalised first, and then an effect for each level of each
//! factor. Effects are in the response's units: dividing a 0/1 column by s is the same as penalising s times its
//! effect, and centring it only moves the intercept. Cost: O(nm). Invariant: a level without a column has no effect.

use std::ops::Range;

use super::layout::{Layout, Span};
use crate::lasso::Penalty;
use crate::problem::independent;
use crate::{
    Failure, LinearPredictor, Marginals, Matrix, Preparation, Sample, add_scaled, check_memory,
    check_side, gram,
};

/// The predictors of a penalised regression with terms of many levels.
pub struct LevelDesign {
    marginals: Marginals,
    pub(super) intercept: bool,
    /// The constant if there is an intercept, then the columns in `dense_columns`.
    pub(super) dense: Matrix,
    /// Each one's position among the user's columns, and what it was divided by.
    dense_columns: Vec<(usize, f64)>,
    /// The number of leading dense columns that carry no penalty.
    pub(super) free: usize,
    /// The one with most levels first.
    pub(super) factors: Vec<Factor>,
}

pub(super) struct Factor {
    pub codes: Vec<u32>,
    /// For each level, what its effect is multiplied by in the penalty; `None` if its effect is held at zero.
    pub scales: Vec<Option<f64>>,
    /// Where its effects lie among the coefficients.
    pub effects: Range<usize>,
    /// The user's column for code 1.
    first_column: usize,
}

impl Factor {
    /// The sum of `values` over the rows of each level.
    pub fn totals(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        totals(&self.codes, self.scales.len(), values)
    }

    /// Adds each row's effect to its sum.
    pub fn add_effects(&self, sums: &mut [f64], factor: f64, effects: &[f64]) {
        sums.iter_mut()
            .zip(&self.codes)
            .for_each(|(sum, &code)| *sum += factor * effects[code as usize]);
    }
}

fn totals(codes: &[u32], levels: usize, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut totals = vec![0.0; levels];
    codes
        .iter()
        .zip(values)
        .for_each(|(&code, value)| totals[code as usize] += value);
    totals
}

impl LevelDesign {
    /// Prepares coded rows, which must have a response, and some weight.
    ///
    /// # Errors
    /// [`Failure::Magnitude`], [`Failure::TooLarge`] or [`Failure::OutOfMemory`].
    pub fn new(
        layout: &Layout,
        rows: Sample<'_>,
        preparation: &Preparation,
    ) -> Result<Self, Failure> {
        let intercept = preparation.intercept;
        let dense_width = layout.width() - layout.factor_columns() + 1;
        check_side(dense_width)?;
        check_memory((2 * rows.nrows() + layout.factor_columns()) * dense_width)?;

        let marginals = marginals(layout, rows)?;
        let mut is_free = vec![false; layout.width()];
        preparation
            .unpenalized
            .iter()
            .for_each(|&j| is_free[j] = true);
        let is_informative = |j: usize| marginals.norm(j, intercept) > 0.0;
        let scale = |j: usize| {
            if preparation.standardize {
                marginals.scale(j)
            } else {
                1.0
            }
        };
        let read = |&(term, j): &(&Span, usize), out: &mut [f64]| {
            term.read_column(rows, j, out);
            let centre = marginals.centre(j, intercept);
            let factor = scale(j).recip();
            out.iter_mut()
                .for_each(|value| *value = centre.deviation(*value) * factor);
        };

        let dense_terms = layout.terms.iter().filter(|term| !term.is_factor());
        let candidates = dense_terms.flat_map(|term| term.columns.clone().map(move |j| (term, j)));
        let (free, penalized): (Vec<_>, Vec<_>) = candidates
            .filter(|&(_, j)| is_informative(j))
            .partition(|&(_, j)| is_free[j]);
        // No penalty shares a slope between unpenalised columns, so one that depends on earlier ones is left out.
        let weights = rows.weights();
        let weighted = Matrix::fill_columns(rows.nrows(), free.len(), |at, out| {
            read(&free[at], out);
            out.iter_mut()
                .zip(&weights)
                .for_each(|(value, weight)| *value *= weight.sqrt());
        });
        let (kept, _) = independent(&gram(weighted.as_ref()))?;
        let columns: Vec<_> = kept.iter().map(|&at| free[at]).chain(penalized).collect();
        let constant = usize::from(intercept);
        let dense = Matrix::fill_columns(rows.nrows(), constant + columns.len(), |at, out| {
            if at < constant {
                out.fill(1.0)
            } else {
                read(&columns[at - constant], out)
            }
        });

        let mut terms: Vec<&Span> = layout
            .terms
            .iter()
            .filter(|term| term.is_factor())
            .collect();
        terms.sort_by_key(|term| std::cmp::Reverse(term.columns.len()));
        let mut factors = Vec::new();
        let mut next = dense.ncols();
        for term in terms {
            let codes = read_codes(rows, term);
            let of_column =
                |j: usize| is_informative(j).then(|| if is_free[j] { 0.0 } else { scale(j) });
            let mut scales: Vec<Option<f64>> = [None]
                .into_iter()
                .chain(term.columns.clone().map(of_column))
                .collect();
            // Without rows of the first level the columns add up to the constant, so the last depends on the others.
            let has_first_level = codes
                .iter()
                .zip(&weights)
                .any(|(&code, &weight)| code == 0 && weight > 0.0);
            if intercept
                && !has_first_level
                && is_free[term.columns.start]
                && let Some(last) = scales.iter_mut().rfind(|scale| scale.is_some())
            {
                *last = None;
            }
            let effects = next..next + scales.len();
            next = effects.end;
            factors.push(Factor {
                codes,
                scales,
                effects,
                first_column: term.columns.start,
            });
        }
        let dense_columns = columns.iter().map(|&(_, j)| (j, scale(j))).collect();
        Ok(Self {
            marginals,
            intercept,
            dense,
            dense_columns,
            free: constant + kept.len(),
            factors,
        })
    }

    /// The means and spreads of the user's columns, and of the response.
    pub fn marginals(&self) -> &Marginals {
        &self.marginals
    }

    /// The coefficients of the function that is `level` everywhere, or zero without an intercept.
    pub fn constant(&self, level: f64) -> Vec<f64> {
        let mut coefficients = vec![
            0.0;
            self.factors
                .last()
                .map_or(self.dense.ncols(), |last| last.effects.end)
        ];
        if self.intercept {
            coefficients[0] = level;
        }
        coefficients
    }

    /// The value of these coefficients at each row.
    pub fn evaluate(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut values = vec![0.0; self.dense.nrows()];
        (0..self.dense.ncols())
            .for_each(|j| add_scaled(&mut values, coefficients[j], self.dense.column(j)));
        for factor in &self.factors {
            factor.add_effects(&mut values, 1.0, &coefficients[factor.effects.clone()]);
        }
        values
    }

    /// λ[α Σ|b| + (1 − α) Σb²] over the penalised coefficients, as standardised.
    pub fn penalty(&self, coefficients: &[f64], lambda: f64, alpha: f64) -> f64 {
        let Penalty { threshold, ridge } = Penalty::new(lambda, alpha);
        let standardized = self
            .penalized()
            .map(|(at, _, scale)| scale * coefficients[at]);
        standardized
            .filter(|&b| b != 0.0)
            .map(|b| 2.0 * threshold * b.abs() + ridge * b * b)
            .sum()
    }

    /// The smallest λ at which the lasso stays at the unpenalised columns' fit, given each row's weighted residual there.
    pub fn lambda_max(&self, scores: &[f64]) -> f64 {
        let slopes = self.products(scores);
        2.0 * self
            .penalized()
            .map(|(at, _, scale)| slopes[at].abs() / scale)
            .fold(0.0, f64::max)
    }

    /// Each penalised column's sum of squares, as standardised.
    pub fn squares(&self) -> Vec<f64> {
        let dense = self.dense_columns[self.free - usize::from(self.intercept)..]
            .iter()
            .copied();
        let levels = self
            .penalized()
            .filter(|&(at, ..)| at >= self.dense.ncols())
            .map(|(_, j, scale)| (j, scale));
        dense
            .chain(levels)
            .map(|(j, scale)| (self.marginals.norm(j, self.intercept) / scale).powi(2))
            .collect()
    }

    /// The function of the user's columns with these coefficients, plus `shift`.
    pub fn predictor(&self, coefficients: &[f64], shift: f64) -> LinearPredictor {
        let constant = usize::from(self.intercept);
        let mut level = if self.intercept { coefficients[0] } else { 0.0 };
        let mut terms = Vec::new();
        for (&(j, scale), coefficient) in self.dense_columns.iter().zip(&coefficients[constant..]) {
            let centre = self.marginals.centre(j, self.intercept);
            level -= coefficient / scale * centre.offset;
            terms.push((j, centre.origin, coefficient / scale));
        }
        for factor in &self.factors {
            let effects = &coefficients[factor.effects.clone()][1..];
            terms.extend(
                (factor.first_column..)
                    .zip(effects)
                    .map(|(j, &effect)| (j, 0.0, effect)),
            );
        }
        LinearPredictor::new(self.marginals.width() - 1, shift + level, terms)
    }

    /// The product of each coefficient's column with one number a row.
    pub(super) fn products(&self, values: &[f64]) -> Vec<f64> {
        let dense = (0..self.dense.ncols()).map(|j| crate::dot(self.dense.column(j), values));
        dense
            .chain(
                self.factors
                    .iter()
                    .flat_map(|factor| factor.totals(values.iter().copied())),
            )
            .collect()
    }

    /// Each penalised coefficient's position, the user's column, and what the penalty multiplies it by.
    pub(super) fn penalized(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let constant = usize::from(self.intercept);
        let dense = (self.free..self.dense.ncols())
            .map(move |at| (at, self.dense_columns[at - constant].0, 1.0));
        let levels = self.factors.iter().flat_map(|factor| {
            factor
                .scales
                .iter()
                .enumerate()
                .filter_map(|(code, scale)| {
                    let scale = scale.filter(|&scale| scale > 0.0)?;
                    Some((
                        factor.effects.start + code,
                        factor.first_column + code - 1,
                        scale,
                    ))
                })
        });
        dense.chain(levels)
    }
}

fn read_codes(rows: Sample<'_>, term: &Span) -> Vec<u32> {
    rows.column(term.coded, &mut Vec::new())
        .iter()
        .map(|&code| code as u32)
        .collect()
}

/// The marginals of `[X y]`, with those of the 0/1 columns taken from each level's weight.
fn marginals(layout: &Layout, rows: Sample<'_>) -> Result<Marginals, Failure> {
    let coded = Marginals::of(rows).map_err(|failure| match failure {
        Failure::Magnitude { column } => {
            let holds = |term: &&Span| {
                !term.is_categorical
                    && (term.coded..term.coded + term.columns.len()).contains(&column)
            };
            let term = layout.terms.iter().find(holds);
            Failure::Magnitude {
                column: term.map_or(layout.width(), |term| {
                    term.columns.start + column - term.coded
                }),
            }
        }
        other => other,
    })?;
    let weights = rows.weights();
    let mut all = coded.without_columns();
    for term in &layout.terms {
        if term.is_categorical {
            all.push_indicators(&totals(
                &read_codes(rows, term),
                term.columns.len() + 1,
                weights.iter().copied(),
            ));
        } else {
            (0..term.columns.len()).for_each(|at| all.push_column_of(&coded, term.coded + at));
        }
    }
    all.push_column_of(&coded, rows.predictors());
    Ok(all)
}
