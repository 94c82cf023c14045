//! Bootstrap samples, as a count for each row.
//!
//! Cost: O(n) a bag. Invariant: a bag depends only on the data, the seed and its number, so it can be drawn again.

use core_linalg::hash_number;
use rand::rngs::ChaCha8Rng;
use rand::{Rng, RngExt};
use rand_distr::Binomial;
use risk::authoring::random_stream;
use risk::{Dataset, Error};

use crate::classes::used_rows;

/// A bag of one class is drawn again, since no classifier can be fitted to it. At most half of the bags are
/// such, so this many draws all but never run out.
const MAX_REDRAWS: usize = 100;

pub(super) struct Bag {
    pub counts: Vec<f64>,
    /// For the member's own random choices.
    pub seed: u64,
}

impl Bag {
    pub fn draw(data: &Dataset<'_>, seed: u64, number: usize) -> Result<Self, Error> {
        let mut generator = random_stream(seed, number as u64);
        let y = data.y()?;
        let rows = used_rows(data);
        let is_usable = |counts: &[f64]| {
            let mut labels = rows
                .iter()
                .filter(|&&row| counts[row] > 0.0)
                .map(|&row| y[row]);
            data.schema().classes().is_empty()
                || labels
                    .next()
                    .is_some_and(|first| labels.any(|label| label != first))
        };
        let mut counts = resample(data, &rows, &mut generator);
        for _ in 0..MAX_REDRAWS {
            if is_usable(&counts) {
                break;
            }
            counts = resample(data, &rows, &mut generator);
        }
        Ok(Self {
            counts,
            seed: generator.next_u64(),
        })
    }

    /// The data with this bag's weights.
    pub fn apply<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        if !data.weights_are_relative() {
            return data.quiet().with_counts(&self.counts);
        }
        data.quiet().with_weights(
            &self
                .counts
                .iter()
                .enumerate()
                .map(|(row, count)| count * data.weight(row))
                .collect::<Vec<_>>(),
        )
    }

    /// The rows of positive weight that it left out.
    pub fn left_out(&self, data: &Dataset<'_>) -> Vec<usize> {
        (0..data.nrows())
            .filter(|&row| self.counts[row] == 0.0 && data.weight(row) > 0.0)
            .collect()
    }
}

/// A hash of the responses and weights, in order.
pub(super) fn fingerprint(data: &Dataset<'_>) -> Result<u32, Error> {
    let values = data.y()?.iter().chain(data.weights().unwrap_or_default());
    Ok((values.copied().fold(1, hash_number) >> 32) as u32)
}

/// As many draws as there are observations.
fn resample(data: &Dataset<'_>, rows: &[usize], generator: &mut ChaCha8Rng) -> Vec<f64> {
    let mut counts = vec![0.0; data.nrows()];
    if rows.iter().all(|&row| data.copies(row) == 1.0) {
        rows.iter()
            .for_each(|_| counts[rows[generator.random_range(0..rows.len())]] += 1.0);
        return counts;
    }
    // Counts can sum to billions, so each row takes its binomial share of the draws that are left.
    let mut unseen = data.observations();
    let mut draws = unseen.round().min(2_f64.powi(53)) as u64;
    for &row in rows {
        let share = (data.copies(row) / unseen).clamp(0.0, 1.0);
        let taken = Binomial::new(draws, share).map_or(0, |binomial| generator.sample(binomial));
        counts[row] = taken as f64;
        draws -= taken;
        unseen -= data.copies(row);
    }
    counts
}
