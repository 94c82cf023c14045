//! Calibrating a vote: the β for which softmax(β × each class's share of the vote) has the least log loss.
//!
//! Of m rows in K classes, each counts as its own class with probability (m + 1)/(m + K), after Platt, which keeps
//! β finite. Cost: O(mK) for each of 40 bisections. Invariant: β is positive, so no predicted class changes.

use core_linalg::{Matrix, dot, softmax};
use risk::{Dataset, Error};

/// β lies within e to plus or minus this power, which spans from no opinion to certainty.
const LOG_RANGE: f64 = 10.0;

/// These narrow log β to 2·10⁻¹¹.
const BISECTIONS: usize = 40;

pub(super) struct VoteShares<'a> {
    classes: &'a [usize],
    /// Each row's weight, its place among the classes, and their shares.
    rows: Vec<(f64, usize, Vec<f64>)>,
    observations: f64,
}

impl<'a> VoteShares<'a> {
    pub fn new(classes: &'a [usize]) -> Self {
        Self {
            classes,
            rows: Vec::new(),
            observations: 0.0,
        }
    }

    /// Adds some rows, whose votes each sum to `total`.
    pub fn add(&mut self, votes: &Matrix, total: f64, data: &Dataset<'_>) -> Result<(), Error> {
        for (row, &class) in data
            .y()?
            .iter()
            .enumerate()
            .filter(|&(row, _)| data.weight(row) > 0.0)
        {
            let shares = self
                .classes
                .iter()
                .map(|&class| votes[(row, class)] / total)
                .collect();
            self.rows.push((
                data.weight(row),
                self.classes
                    .partition_point(|&other| other < class as usize),
                shares,
            ));
        }
        self.observations += data.observations();
        Ok(())
    }

    pub fn best_factor(&self) -> f64 {
        let smoothing = (self.observations + self.classes.len() as f64).recip();
        let slope = |factor: f64| {
            let of_row = |(weight, place, shares): &(f64, usize, Vec<f64>)| {
                let mut probabilities: Vec<f64> =
                    shares.iter().map(|share| factor * share).collect();
                softmax(&mut probabilities);
                let target =
                    smoothing * (self.observations * shares[*place] + shares.iter().sum::<f64>());
                weight * (dot(&probabilities, shares) - target)
            };
            self.rows.iter().map(of_row).sum::<f64>()
        };
        let mut low = -LOG_RANGE;
        let mut high = LOG_RANGE;
        for _ in 0..BISECTIONS {
            let middle = low.midpoint(high);
            if slope(middle.exp()) < 0.0 {
                low = middle
            } else {
                high = middle
            }
        }
        low.exp()
    }
}
