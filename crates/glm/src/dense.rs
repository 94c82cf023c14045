//! The likelihood of any family on a prepared copy of the rows, with one equation or one for each class.
//!
//! The copy is cut into tiles of rows, so that a pass reads each tile from memory once.
//! Cost: O(nq) an equation for the slope, and O(nm²) for the curvature of m coefficients.
//! Invariant: tiles are added in order, so the thread count changes no bit.

use core_linalg::{Matrix, Sample, add_gram_lower, add_scaled, dot, softmax};
use rayon::prelude::*;

use crate::problem::Problem;

const TILE: usize = 256;

/// Tiles whose curvature one task adds up.
const MAX_SEGMENTS: usize = 8;

/// A coefficient: (equation, column).
pub(crate) type Coordinate = (usize, usize);

pub(crate) struct Dense<'a> {
    problem: &'a Problem<'a>,
    tiles: Vec<Matrix>,
    pub columns: usize,
    /// One for each class of a multinomial model, and otherwise one.
    pub equations: usize,
}

/// The likelihood at some coefficients.
pub(crate) struct State {
    pub deviance: f64,
    /// The total information about η.
    pub information: f64,
    /// ∂ℓ/∂b at the coordinates that were asked for.
    pub slope: Vec<f64>,
    tiles: Vec<TileState>,
}

/// Each has a row for each row of the tile, and a column for each equation.
struct TileState {
    eta: Matrix,
    /// Weighted, as is the information.
    scores: Matrix,
    /// The information of one equation, or the probabilities of several.
    curvature: Matrix,
}

impl<'a> Dense<'a> {
    /// The rows as `prepare` makes them from each run of the problem's rows.
    pub fn new(problem: &'a Problem<'a>, prepare: impl Fn(Sample<'_>) -> Matrix + Sync) -> Self {
        let tiles = problem.sample().map_chunks(TILE, |rows, _| prepare(rows));
        let equations = if problem.is_multinomial() { problem.classes.len() } else { 1 };
        Self { problem, columns: tiles[0].ncols(), tiles, equations }
    }

    /// The state where these coordinates have these values, and all others are zero.
    pub fn evaluate(&self, coordinates: &[Coordinate], values: &[f64]) -> State {
        let on_tile = |(index, tile): (usize, &Matrix)| {
            let mut eta = Matrix::zeros(tile.nrows(), self.equations);
            for (&(equation, column), &value) in coordinates.iter().zip(values).filter(|(_, value)| **value != 0.0) {
                add_scaled(eta.column_mut(equation), value, tile.column(column));
            }
            let (state, totals) = self.respond(index * TILE, eta);
            (tile_slope(tile, &state, coordinates), totals, state)
        };
        let parts: Vec<_> = self.tiles.par_iter().enumerate().with_min_len(4).map(on_tile).collect();
        let mut state =
            State { deviance: 0.0, information: 0.0, slope: vec![0.0; coordinates.len()], tiles: Vec::new() };
        for (slope, (deviance, information), tile) in parts {
            add_scaled(&mut state.slope, 1.0, &slope);
            (state.deviance, state.information) = (state.deviance + deviance, state.information + information);
            state.tiles.push(tile);
        }
        state
    }

    /// ∂ℓ/∂b at any coordinates.
    pub fn slope(&self, state: &State, coordinates: &[Coordinate]) -> Vec<f64> {
        let parts: Vec<Vec<f64>> =
            self.tiles.par_iter().zip(&state.tiles).map(|(tile, state)| tile_slope(tile, state, coordinates)).collect();
        let mut slope = vec![0.0; coordinates.len()];
        parts.iter().for_each(|part| add_scaled(&mut slope, 1.0, part));
        slope
    }

    /// The Fisher information among these coordinates.
    pub fn curvature(&self, state: &State, coordinates: &[Coordinate]) -> Matrix {
        let side = coordinates.len();
        // Each segment holds a square matrix, so a wide problem has few.
        let length = self.tiles.len().div_ceil(MAX_SEGMENTS).max(8 * side / TILE + 1);
        let on_segment = |(segment, (tiles, states)): (usize, (&[Matrix], &[TileState]))| {
            let mut sum = Matrix::zeros(side, side);
            for (index, (tile, state)) in (segment * length..).zip(tiles.iter().zip(states)) {
                self.add_curvature(&mut sum, index * TILE, tile, state, coordinates);
            }
            sum
        };
        let mut parts: Vec<Matrix> =
            self.tiles.par_chunks(length).zip(state.tiles.par_chunks(length)).enumerate().map(on_segment).collect();
        let mut total = parts.remove(0);
        parts.iter().for_each(|part| add_scaled(total.values_mut(), 1.0, part.values()));
        total.mirror_lower();
        total
    }

    /// η, with a row for each row of the problem.
    pub fn eta(&self, state: &State) -> Matrix {
        Matrix::from_fn(self.problem.y.len(), self.equations, |row, equation| {
            state.tiles[row / TILE].eta[(row % TILE, equation)]
        })
    }

    /// A tile's state, and its (deviance, information).
    fn respond(&self, first_row: usize, eta: Matrix) -> (TileState, (f64, f64)) {
        let (problem, mut scores) = (self.problem, Matrix::zeros(eta.nrows(), self.equations));
        let (mut curvature, mut deviance, mut information) = (scores.clone(), 0.0, 0.0);
        for row in (0..eta.nrows()).filter(|row| problem.weight(first_row + row) > 0.0) {
            let (weight, y) = (problem.weight(first_row + row), problem.y[first_row + row]);
            if self.equations == 1 {
                let at = problem.family.at(y, eta[(row, 0)]);
                (scores[(row, 0)], curvature[(row, 0)]) = (weight * at.score, weight * at.information);
                (deviance, information) = (deviance + weight * at.deviance, information + weight * at.information);
                continue;
            }
            let mut probabilities = eta.row(row);
            deviance += 2.0 * weight * (softmax(&mut probabilities) - eta[(row, y as usize)]);
            probabilities
                .iter()
                .enumerate()
                .for_each(|(class, &p)| (scores[(row, class)], curvature[(row, class)]) = (-weight * p, p));
            // Summing the others keeps the digits that 1 − p would lose.
            let missed: f64 =
                probabilities.iter().enumerate().filter(|&(class, _)| class != y as usize).map(|(_, p)| p).sum();
            scores[(row, y as usize)] = weight * missed;
            information += weight * probabilities.iter().map(|p| p * (1.0 - p)).sum::<f64>();
        }
        (TileState { eta, scores, curvature }, (deviance, information))
    }

    fn add_curvature(
        &self,
        sum: &mut Matrix,
        first_row: usize,
        tile: &Matrix,
        state: &TileState,
        coordinates: &[Coordinate],
    ) {
        let scaled = |coordinates: &[Coordinate], factors: &Matrix| {
            Matrix::fill_columns(tile.nrows(), coordinates.len(), |at, out| {
                let (equation, column) = coordinates[at];
                out.iter_mut()
                    .zip(tile.column(column).iter().zip(factors.column(equation)))
                    .for_each(|(out, (value, factor))| *out = value * factor);
            })
        };
        let factors = |of: &dyn Fn(f64, f64) -> f64| {
            Matrix::from_fn(tile.nrows(), self.equations, |row, equation| {
                of(self.problem.weight(first_row + row), state.curvature[(row, equation)])
            })
        };
        if self.equations == 1 {
            return add_gram_lower(
                sum.as_mut(),
                scaled(coordinates, &factors(&|_, information| information.sqrt())).as_ref(),
            );
        }
        // Between classes the information is −w·pₐ·p_b·zzᵀ, and within one it is w·p(1 − p)·zzᵀ.
        let between = core_linalg::gram(scaled(coordinates, &factors(&|weight, p| weight.sqrt() * p)).as_ref());
        let within = factors(&|weight, p| (weight * p * (1.0 - p)).sqrt());
        for (j, own) in coordinates.iter().enumerate() {
            (j..coordinates.len()).filter(|&i| coordinates[i].0 != own.0).for_each(|i| sum[(i, j)] -= between[(i, j)]);
        }
        for equation in 0..self.equations {
            let (places, own): (Vec<usize>, Vec<Coordinate>) =
                coordinates.iter().copied().enumerate().filter(|(_, own)| own.0 == equation).unzip();
            let block = core_linalg::gram(scaled(&own, &within).as_ref());
            (0..own.len()).for_each(|j| (j..own.len()).for_each(|i| sum[(places[i], places[j])] += block[(i, j)]));
        }
    }
}

fn tile_slope(tile: &Matrix, state: &TileState, coordinates: &[Coordinate]) -> Vec<f64> {
    coordinates.iter().map(|&(equation, column)| dot(tile.column(column), state.scores.column(equation))).collect()
}
