//! A least-squares fit whose columns come and go, for subset searches.
//!
//! The columns are held rotated so that the first s coordinates span the s members. Each member has
//! a dual vector fⱼ there, with fⱼ·xᵢ = 1 if i = j and 0 otherwise. Adding xⱼ explains the response
//! along its remaining coordinates, and dropping it gives up (fⱼ·y)²/‖fⱼ‖².
//! Cost: one QR, then O(k) to price a move and O(k²) to make it.
//! Invariant: only reflections are applied, so accuracy is that of the QR.

use std::ops::Range;
use std::sync::Arc;

use pulp::{Arch, Simd};

use super::{Design, qr, rank};
use crate::kernels::{add_scaled_with, dot_with};
use crate::reflector::Reflector;
use crate::{Failure, Marginals, Matrix, Rows, dot};

/// A column with more than this left unexplained is independent, unless the data are very coarse.
const PLAINLY_INDEPENDENT: f64 = 1e-4;

/// The least-squares fit on a changing set of a sample's columns.
#[derive(Clone, Debug)]
pub struct Subspace {
    /// The rotated columns of `[X y]`, each of length 1 or 0.
    rotated: Matrix,
    members: Vec<usize>,
    duals: Vec<Vec<f64>>,
    /// Columns that were added but depend on the members.
    aliased: Vec<usize>,
    /// The rounding error in each column.
    coarseness: Arc<[f64]>,
    units: Units,
}

/// Converts a share of the response's variation to a sum of squares.
#[derive(Clone, Copy, Debug)]
struct Units {
    total: f64,
    /// Shares below this are rounding error, and count as equal.
    floor: f64,
}

impl Units {
    fn rss(self, share: f64) -> f64 {
        self.total * share.max(self.floor)
    }
}

impl Subspace {
    /// The fit on no columns.
    ///
    /// # Errors
    /// [`Failure::Magnitude`] or [`Failure::TooLarge`].
    pub fn new<'a>(rows: impl Into<Rows<'a>>, intercept: bool) -> Result<Self, Failure> {
        let sample = rows.into();
        crate::failure::check_side(sample.width().min(sample.nrows()))?;
        let design = Design::new(Marginals::of(sample)?, intercept);
        let is_tall = sample.nrows() > design.columns.len();
        let compact = if is_tall {
            qr::triangle(sample, &design)?
        } else {
            sample.gathered(|rows| qr::scaled_rows(rows, &design))?
        };
        let mut rotated = Matrix::zeros(compact.nrows(), sample.width());
        let mut coarseness = vec![0.0; sample.width()];
        for (position, &j) in design.columns.iter().enumerate() {
            rotated
                .column_mut(j)
                .copy_from_slice(compact.column(position));
            coarseness[j] = design.coarseness(position);
        }
        let floor = (rank::ROUNDINGS
            * (coarseness[sample.predictors()] + f64::EPSILON * compact.ncols() as f64))
            .powi(2);
        let units = Units {
            total: design
                .marginals
                .norm(sample.predictors(), intercept)
                .powi(2),
            floor,
        };
        Ok(Self {
            rotated,
            members: Vec::new(),
            duals: Vec::new(),
            aliased: Vec::new(),
            coarseness: coarseness.into(),
            units,
        })
    }

    /// The residual sum of squares.
    pub fn rss(&self) -> f64 {
        let residuals = self.remainder(self.rotated.ncols() - 1);
        self.units.rss(dot(residuals, residuals))
    }

    /// The number of independent columns in the fit.
    pub fn rank(&self) -> usize {
        self.members.len()
    }

    /// The number of values that a move touches.
    pub fn size(&self) -> usize {
        self.rotated.values().len()
    }

    /// Whether column `j` depends on the members.
    pub fn explains(&self, j: usize) -> bool {
        let (inside, outside) = self.rotated.column(j).split_at(self.rank());
        let remainder = dot(outside, outside).sqrt();
        if remainder > PLAINLY_INDEPENDENT && self.coarseness[j] < 1e-9 {
            return false;
        }
        let inherited = self
            .members
            .iter()
            .zip(&self.duals)
            .map(|(&i, dual)| dot(dual, inside).abs() * self.coarseness[i]);
        rank::is_aliased(remainder, self.coarseness[j] + inherited.sum::<f64>())
    }

    /// Each column that repeats an earlier one up to shift and scale, with the first of them. Call it on the empty fit.
    pub fn repeats(&self) -> Vec<(usize, usize)> {
        let norms: Vec<f64> = (0..self.rotated.ncols() - 1)
            .map(|j| f64::from(!self.explains(j)))
            .collect();
        let mut pairs = crate::duplicates::find(&self.rotated, &norms, false);
        pairs.retain(|&(copy, first)| {
            let mut pair = self.restricted(&[first, copy]);
            pair.add(0);
            pair.explains(1)
        });
        pairs
    }

    /// The empty fit over these columns alone, renumbered in this order. Call it on the empty fit.
    pub fn restricted(&self, columns: &[usize]) -> Self {
        let all = || columns.iter().copied().chain([self.rotated.ncols() - 1]);
        let mut rotated = Matrix::zeros(self.rotated.nrows(), 0);
        all().for_each(|j| rotated.push_column(self.rotated.column(j)));
        let coarseness = all().map(|j| self.coarseness[j]).collect();
        Self {
            rotated,
            members: Vec::new(),
            duals: Vec::new(),
            aliased: Vec::new(),
            coarseness,
            units: self.units,
        }
    }

    /// Adds column `j` to the fit.
    pub fn add(&mut self, j: usize) {
        if self.explains(j) {
            return self.aliased.push(j);
        }
        let rank = self.rank();
        let reflector = Reflector::onto(self.remainder(j), 0);
        (0..self.rotated.ncols())
            .for_each(|column| reflector.reflect(&mut self.rotated.column_mut(column)[rank..]));
        let column = self.rotated.column(j);
        self.duals
            .iter_mut()
            .for_each(|dual| dual.push(-dot(dual, &column[..rank]) / column[rank]));
        self.duals.push(
            std::iter::repeat_n(0.0, rank)
                .chain([column[rank].recip()])
                .collect(),
        );
        self.members.push(j);
    }

    /// Takes these columns out of the fit. A column that they aliased takes their place.
    pub fn remove(&mut self, columns: Range<usize>) {
        self.aliased.retain(|j| !columns.contains(j));
        while let Some(position) = self.members.iter().position(|j| columns.contains(j)) {
            let rank = self.rank();
            self.members.remove(position);
            let reflector = Reflector::onto(&self.duals.remove(position), rank - 1);
            (0..self.rotated.ncols())
                .for_each(|column| reflector.reflect(&mut self.rotated.column_mut(column)[..rank]));
            for dual in &mut self.duals {
                reflector.reflect(dual);
                dual.pop();
            }
        }
        std::mem::take(&mut self.aliased)
            .into_iter()
            .for_each(|j| self.add(j));
    }

    /// The (RSS, rank) that adding these columns would give.
    pub fn if_added(&self, columns: Range<usize>) -> (f64, usize) {
        if columns.len() == 1 && !self.explains(columns.start) {
            let column = self.remainder(columns.start);
            let residuals = self.remainder(self.rotated.ncols() - 1);
            let before = dot(residuals, residuals);
            let gain = dot(column, residuals).powi(2) / dot(column, column);
            // A gain of nearly everything would leave the difference few digits.
            if gain < 0.999 * before {
                return (self.units.rss(before - gain), self.rank() + 1);
            }
        }
        let mut trial = self.clone();
        columns.for_each(|j| trial.add(j));
        (trial.rss(), trial.rank())
    }

    /// The (RSS, rank) that removing these columns would give.
    pub fn if_removed(&self, columns: Range<usize>) -> (f64, usize) {
        if let Some(duals) = self.duals(std::slice::from_ref(&columns)) {
            return (duals.rss_without(0), self.rank() - duals.width(0));
        }
        let mut trial = self.clone();
        trial.remove(columns);
        (trial.rss(), trial.rank())
    }

    /// The duals of these groups of columns; `None` while an aliased column could take a member's place.
    pub fn duals(&self, groups: &[Range<usize>]) -> Option<Duals> {
        if self.aliased.iter().any(|&j| self.coarseness[j] > 0.0) {
            return None;
        }
        let mut vectors = Matrix::zeros(self.rank(), 0);
        let mut bounds = vec![0];
        for group in groups {
            let inside = self
                .members
                .iter()
                .zip(&self.duals)
                .filter(|(j, _)| group.contains(j));
            inside.for_each(|(_, dual)| vectors.push_column(dual));
            bounds.push(vectors.ncols());
        }
        let (response, residuals) = self
            .rotated
            .column(self.rotated.ncols() - 1)
            .split_at(self.rank());
        Some(Duals {
            vectors,
            bounds,
            response: response.to_vec(),
            share: dot(residuals, residuals),
            units: self.units,
        })
    }

    fn remainder(&self, j: usize) -> &[f64] {
        &self.rotated.column(j)[self.rank()..]
    }
}

/// A fit from which groups of columns can only be dropped, which needs their duals alone.
#[derive(Clone, Debug)]
pub struct Duals {
    vectors: Matrix,
    /// Where each group starts among the vectors, and then their number.
    bounds: Vec<usize>,
    response: Vec<f64>,
    share: f64,
    units: Units,
}

impl Duals {
    /// The residual sum of squares.
    pub fn rss(&self) -> f64 {
        self.units.rss(self.share)
    }

    /// The number of independent columns in a group.
    pub fn width(&self, group: usize) -> usize {
        self.bounds[group + 1] - self.bounds[group]
    }

    /// The number of values held.
    pub fn size(&self) -> usize {
        self.vectors.values().len()
    }

    /// The RSS that dropping a group would give.
    fn rss_without(&self, group: usize) -> f64 {
        if self.width(group) != 1 {
            return self.without(group, &[]).rss();
        }
        let dual = self.vectors.column(self.bounds[group]);
        self.units
            .rss(self.share + dot(dual, &self.response).powi(2) / dot(dual, dual))
    }

    /// The residual sum of squares without each group in turn.
    pub fn rss_without_each(&self) -> Vec<f64> {
        let groups = self.bounds.len() - 1;
        let gains = squared_shadows(&self.vectors, &self.response);
        let rss = |group: usize| match self.width(group) {
            1 => self.units.rss(self.share + gains[self.bounds[group]]),
            _ => self.rss_without(group),
        };
        (0..groups).map(rss).collect()
    }

    /// The fit without one group, keeping the duals of the `kept` groups in that order.
    pub fn without(&self, group: usize, kept: &[usize]) -> Self {
        let length = self.response.len();
        let of = |group: usize| {
            &self.vectors.values()[length * self.bounds[group]..length * self.bounds[group + 1]]
        };
        let mut values = Vec::with_capacity(self.size() + length);
        let mut bounds = Vec::with_capacity(kept.len() + 1);
        bounds.push(0);
        for &other in kept {
            values.extend_from_slice(of(other));
            bounds.push(bounds[bounds.len() - 1] + self.width(other));
        }
        let start = values.len();
        values.extend_from_slice(&self.response);
        values.extend_from_slice(of(group));
        // Project the last vector out of all the others, once for each dropped column.
        let mut share = self.share;
        for _ in 0..self.width(group) {
            let end = values.len() - length;
            let (others, dual) = values.split_at_mut(end);
            share += dot(dual, &others[start..start + length]).powi(2) / dot(dual, dual);
            project_out(others, dual);
            values.truncate(end);
        }
        let response = values.split_off(start);
        let vectors = Matrix::from_values(length, bounds[kept.len()], values);
        Self {
            vectors,
            bounds,
            response,
            share,
            units: self.units,
        }
    }
}

#[pulp::with_simd(project_out = Arch::new())]
#[inline(always)]
fn project_out_with<S: Simd>(simd: S, vectors: &mut [f64], direction: &[f64]) {
    let scale = -dot_with(simd, direction, direction).recip();
    for vector in vectors.chunks_exact_mut(direction.len()) {
        let factor = scale * dot_with(simd, vector, direction);
        add_scaled_with(simd, vector, factor, direction);
    }
}

/// The squared length of the response along each vector.
#[pulp::with_simd(squared_shadows = Arch::new())]
#[inline(always)]
fn squared_shadows_with<S: Simd>(simd: S, vectors: &Matrix, response: &[f64]) -> Vec<f64> {
    let mut shadows = vec![0.0; vectors.ncols()];
    for (j, shadow) in shadows.iter_mut().enumerate() {
        let vector = vectors.column(j);
        *shadow = dot_with(simd, vector, response).powi(2) / dot_with(simd, vector, vector);
    }
    shadows
}
