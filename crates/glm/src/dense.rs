//! The likelihood of any family in terms of standardised columns, with one equation or one for each class.
//!
//! Columns are centred and scaled as they are read, a tile of rows at a time, so a pass reads memory once.
//! Cost: O(nq) an equation for the slope, and O(nm²) for the curvature of m coefficients.
//! Invariant: tiles are added in order, so the thread count changes no bit.

use std::borrow::Cow;
use std::ops::Range;

use core_linalg::{
    Centred, Matrix, add_centred, add_gram_lower, add_scaled, centred_dots, softmax,
};
use rayon::prelude::*;

use crate::problem::Problem;

/// A column of this many rows is 4 kB, so a tile of a few hundred columns stays in cache.
const TILE: usize = 512;

/// Tiles whose curvature one task adds up.
const MAX_SEGMENTS: usize = 8;

/// A coefficient: (equation, column).
pub(crate) type Coordinate = (usize, usize);

/// Stands for (values − centre) × factor.
pub(crate) struct Column<'a> {
    pub values: Cow<'a, [f64]>,
    pub centre: f64,
    pub factor: f64,
}

impl Column<'_> {
    /// The columns of the matrix whose rows are these blocks' rows.
    pub fn stack(blocks: Vec<Matrix>) -> Vec<Self> {
        let rows = blocks.iter().map(Matrix::nrows).sum();
        let mut columns: Vec<Vec<f64>> = (0..blocks[0].ncols())
            .map(|_| Vec::with_capacity(rows))
            .collect();
        for block in blocks {
            columns
                .iter_mut()
                .enumerate()
                .for_each(|(j, column)| column.extend_from_slice(block.column(j)));
        }
        columns
            .into_iter()
            .map(|values| Self {
                values: values.into(),
                centre: 0.0,
                factor: 1.0,
            })
            .collect()
    }
}

pub(crate) struct Dense<'a> {
    pub problem: &'a Problem<'a>,
    pub columns: Vec<Column<'a>>,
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
    tiles: Vec<Tile>,
}

/// Each matrix has a row for each row of the tile, and a column for each equation.
struct Tile {
    rows: Range<usize>,
    deviance: f64,
    information: f64,
    /// Weighted, as is the information.
    scores: Matrix,
    /// The information of one equation, or the probabilities of several.
    curvature: Matrix,
}

impl<'a> Dense<'a> {
    pub fn new(problem: &'a Problem<'a>, columns: Vec<Column<'a>>) -> Self {
        Self {
            problem,
            columns,
            equations: if problem.is_multinomial() {
                problem.classes.len()
            } else {
                1
            },
        }
    }

    /// The state where these coordinates have these values, and all others are zero.
    pub fn evaluate(&self, coordinates: &[Coordinate], values: &[f64]) -> State {
        let on_tile = |rows: Range<usize>| {
            let tile = self.respond(rows.clone(), &self.eta(rows, coordinates, values));
            (self.tile_slope(&tile, coordinates), tile)
        };
        let (slopes, tiles): (Vec<_>, Vec<Tile>) =
            self.tiles().with_min_len(4).map(on_tile).unzip();
        let deviance = tiles.iter().map(|tile| tile.deviance);
        let information = tiles.iter().map(|tile| tile.information);
        State {
            deviance: deviance.sum(),
            information: information.sum(),
            slope: total(slopes),
            tiles,
        }
    }

    /// ∂ℓ/∂b at any coordinates.
    pub fn slope(&self, state: &State, coordinates: &[Coordinate]) -> Vec<f64> {
        total(
            state
                .tiles
                .par_iter()
                .map(|tile| self.tile_slope(tile, coordinates))
                .collect(),
        )
    }

    /// The Fisher information among these coordinates.
    pub fn curvature(&self, state: &State, coordinates: &[Coordinate]) -> Matrix {
        let side = coordinates.len();
        // Each segment holds a square matrix, so a wide problem has few.
        let length = state
            .tiles
            .len()
            .div_ceil(MAX_SEGMENTS)
            .max(8 * side / TILE + 1);
        let on_segment = |tiles: &[Tile]| {
            let mut sum = Matrix::zeros(side, side);
            tiles
                .iter()
                .for_each(|tile| self.add_curvature(&mut sum, tile, coordinates));
            sum
        };
        let mut parts: Vec<Matrix> = state.tiles.par_chunks(length).map(on_segment).collect();
        let mut total = parts.remove(0);
        parts
            .iter()
            .for_each(|part| add_scaled(total.values_mut(), 1.0, part.values()));
        total.mirror_lower();
        total
    }

    pub fn tiles(&self) -> impl IndexedParallelIterator<Item = Range<usize>> {
        let count = self.problem.y.len();
        (0..count.div_ceil(TILE))
            .into_par_iter()
            .map(move |tile| tile * TILE..count.min((tile + 1) * TILE))
    }

    /// η at these rows, with a column for each equation.
    pub fn eta(&self, rows: Range<usize>, coordinates: &[Coordinate], values: &[f64]) -> Matrix {
        let mut eta = Matrix::zeros(rows.len(), self.equations);
        for equation in 0..self.equations {
            let terms = coordinates
                .iter()
                .zip(values)
                .filter(|(coordinate, value)| coordinate.0 == equation && **value != 0.0);
            let (columns, slopes): (Vec<_>, Vec<f64>) = terms
                .map(|(&(_, j), value)| (self.centred(j, &rows), value * self.columns[j].factor))
                .unzip();
            add_centred(eta.column_mut(equation), &columns, &slopes);
        }
        eta
    }

    fn centred(&self, j: usize, rows: &Range<usize>) -> Centred<'_> {
        (
            &self.columns[j].values[rows.clone()],
            self.columns[j].centre,
        )
    }

    fn tile_slope(&self, tile: &Tile, coordinates: &[Coordinate]) -> Vec<f64> {
        let mut slope = Vec::with_capacity(coordinates.len());
        for run in coordinates.chunk_by(|a, b| a.0 == b.0) {
            let columns: Vec<_> = run
                .iter()
                .map(|&(_, j)| self.centred(j, &tile.rows))
                .collect();
            let dots = centred_dots(&columns, tile.scores.column(run[0].0));
            slope.extend(
                dots.into_iter()
                    .zip(run)
                    .map(|(dot, &(_, j))| dot * self.columns[j].factor),
            );
        }
        slope
    }

    fn respond(&self, rows: Range<usize>, eta: &Matrix) -> Tile {
        let problem = self.problem;
        if self.equations == 1 {
            let response = problem.respond(rows.clone(), eta.values());
            let information = response.information.iter().sum();
            let [scores, curvature] = [response.scores, response.information]
                .map(|values| Matrix::from_values(rows.len(), 1, values));
            return Tile {
                rows,
                deviance: response.deviance,
                information,
                scores,
                curvature,
            };
        }
        let mut scores = Matrix::zeros(eta.nrows(), self.equations);
        let mut curvature = scores.clone();
        let mut deviance = 0.0;
        let mut information = 0.0;
        for row in (0..eta.nrows()).filter(|row| problem.weight(rows.start + row) > 0.0) {
            let weight = problem.weight(rows.start + row);
            let y = problem.y[rows.start + row];
            let mut probabilities = eta.row(row);
            let surprise = softmax(&mut probabilities) - eta[(row, y as usize)];
            probabilities.iter().enumerate().for_each(|(class, &p)| {
                (scores[(row, class)], curvature[(row, class)]) = (-weight * p, p)
            });
            // Summing the others keeps the digits that 1 − p would lose.
            let missed: f64 = probabilities
                .iter()
                .enumerate()
                .filter(|&(class, _)| class != y as usize)
                .map(|(_, p)| p)
                .sum();
            // They also keep those of a near-certain row's −log p, and under separation every row is such.
            let surprise = if missed < 1e-3 {
                -(-missed).ln_1p()
            } else {
                surprise
            };
            deviance += 2.0 * weight * surprise;
            scores[(row, y as usize)] = weight * missed;
            information += weight * probabilities.iter().map(|p| p * (1.0 - p)).sum::<f64>();
        }
        Tile {
            rows,
            deviance,
            information,
            scores,
            curvature,
        }
    }

    fn add_curvature(&self, sum: &mut Matrix, tile: &Tile, coordinates: &[Coordinate]) {
        let scaled = |coordinates: &[Coordinate], roots: &Matrix| {
            let mut values = Vec::with_capacity(tile.rows.len() * coordinates.len());
            for &(equation, j) in coordinates {
                let (column, centre) = self.centred(j, &tile.rows);
                let factor = self.columns[j].factor;
                values.extend(
                    column
                        .iter()
                        .zip(roots.column(equation))
                        .map(|(value, root)| (value - centre) * factor * root),
                );
            }
            Matrix::from_values(tile.rows.len(), coordinates.len(), values)
        };
        let factors = |of: &dyn Fn(f64, f64) -> f64| {
            Matrix::from_fn(tile.rows.len(), self.equations, |row, equation| {
                of(
                    self.problem.weight(tile.rows.start + row),
                    tile.curvature[(row, equation)],
                )
            })
        };
        if self.equations == 1 {
            return add_gram_lower(
                sum.as_mut(),
                scaled(coordinates, &factors(&|_, information| information.sqrt())).as_ref(),
            );
        }
        // Between classes the information is −w·pₐ·p_b·zzᵀ, and within one it is w·p(1 − p)·zzᵀ.
        let between = core_linalg::gram(
            scaled(coordinates, &factors(&|weight, p| weight.sqrt() * p)).as_ref(),
        );
        let within = factors(&|weight, p| (weight * p * (1.0 - p)).sqrt());
        for (j, coordinate) in coordinates.iter().enumerate() {
            (j..coordinates.len())
                .filter(|&i| coordinates[i].0 != coordinate.0)
                .for_each(|i| sum[(i, j)] -= between[(i, j)]);
        }
        for equation in 0..self.equations {
            let (places, inside): (Vec<usize>, Vec<Coordinate>) = coordinates
                .iter()
                .copied()
                .enumerate()
                .filter(|(_, coordinate)| coordinate.0 == equation)
                .unzip();
            let block = core_linalg::gram(scaled(&inside, &within).as_ref());
            (0..inside.len()).for_each(|j| {
                (j..inside.len()).for_each(|i| sum[(places[i], places[j])] += block[(i, j)])
            });
        }
    }
}

fn total(parts: Vec<Vec<f64>>) -> Vec<f64> {
    let add = |mut sum: Vec<f64>, part: Vec<f64>| {
        add_scaled(&mut sum, 1.0, &part);
        sum
    };
    parts.into_iter().reduce(add).unwrap_or_default()
}
