//! The source of every draw.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::Matrix;

/// A ChaCha8 stream, fixed by a seed and a replicate number.
///
/// Replicates of one seed are independent, so they can run in any order, or in parallel, and give the same bits.
#[derive(Debug)]
pub struct Random(ChaCha8Rng);

impl Random {
    /// The start of stream `replicate` under `seed`.
    pub fn new(seed: u64, replicate: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(replicate);
        Self(generator)
    }

    /// One standard normal draw.
    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// One uniform draw from [0, 1).
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// `count` draws from N(0, `sd`²).
    pub fn normals(&mut self, count: usize, sd: f64) -> Vec<f64> {
        (0..count).map(|_| sd * self.normal()).collect()
    }

    /// `count` uniform draws from [0, 1).
    pub fn uniforms(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.uniform()).collect()
    }

    /// A matrix of standard normal draws, filled column by column.
    pub fn normal_matrix(&mut self, rows: usize, columns: usize) -> Matrix {
        Matrix::from_fn(rows, columns, |_, _| self.normal())
    }
}
