//! Anderson acceleration of an iteration x ← F(x): the mix of recent images whose moves F(x) − x cancel best.
//!
//! On a linear iteration it is a Krylov method (Walker and Ni, 2011). Cost: O(length · memory) a step.
//! Invariant: it only proposes a point, which the caller may refuse.

use std::collections::VecDeque;

use crate::{Cholesky, Matrix, add_scaled, dot};

/// The differences that are kept. With more, the mixing would cost more than a sweep over the rows.
const MEMORY: usize = 10;

/// The share of its diagonal that is added to the normal equations, since successive differences are nearly parallel.
const REGULARIZATION: f64 = 1e-10;

#[derive(Default)]
pub(super) struct Anderson {
    last: Option<Iterate>,
    /// Between successive iterates, oldest first.
    differences: VecDeque<Iterate>,
    /// For each difference, the products of its move with those up to it.
    products: VecDeque<VecDeque<f64>>,
}

struct Iterate {
    image: Vec<f64>,
    moves: Vec<f64>,
}

impl Anderson {
    /// The point to try next, given F(x) and F(x) − x, the latter in units that make its entries comparable.
    pub fn propose(&mut self, image: &[f64], moves: &[f64]) -> Option<Vec<f64>> {
        let mut difference = self.last.replace(Iterate {
            image: image.to_vec(),
            moves: moves.to_vec(),
        })?;
        add_scaled(&mut difference.image, -1.0, image);
        add_scaled(&mut difference.moves, -1.0, moves);
        if self.differences.len() == MEMORY {
            self.differences.pop_front();
            self.products.pop_front();
            for row in &mut self.products {
                row.pop_front();
            }
        }
        let earlier = self.differences.iter().chain([&difference]);
        self.products.push_back(
            earlier
                .map(|other| dot(&other.moves, &difference.moves))
                .collect(),
        );
        self.differences.push_back(difference);

        let count = self.differences.len();
        let normal = Matrix::from_fn(count, count, |i, j| {
            self.products[i.max(j)][i.min(j)] * if i == j { 1.0 + REGULARIZATION } else { 1.0 }
        });
        let cross: Vec<f64> = self
            .differences
            .iter()
            .map(|difference| dot(&difference.moves, moves))
            .collect();
        let shares = Cholesky::new(normal.as_ref(), 0.0).ok()?.solve(&cross);
        let mut proposal = image.to_vec();
        for (difference, share) in self.differences.iter().zip(shares) {
            add_scaled(&mut proposal, -share, &difference.image);
        }
        Some(proposal)
    }
}
