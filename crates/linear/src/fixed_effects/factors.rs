//! The least-squares fit of a column to the levels of several factors: DᵀWD·a = DᵀWv, D being their 0/1 columns.
//!
//! This is alternating projections sped up by conjugate gradients, with each level's weight as the preconditioner. One factor takes
//! one step. Cost: O(n) for each factor in a step. Invariant: what is left of the column sums to zero within every level.

use core_linalg::{add_scaled, dot};
use risk::Error;

/// The steps stop when the levels could explain under this share of the column's sum of squares.
const TOLERANCE: f64 = 1e-26;
/// A chain of levels takes about as many steps as it has links. Real tables take dozens.
const MOST_STEPS: usize = 20_000;

/// The levels of all the factors, numbered one factor after another.
pub(super) struct Factors<'a> {
    /// For each factor, each row's level.
    pub of_row: Vec<Vec<u32>>,
    /// Where each factor's levels start, and then their number.
    pub bounds: Vec<usize>,
    /// Each level's weight.
    pub totals: Vec<f64>,
    weights: Option<&'a [f64]>,
}

impl<'a> Factors<'a> {
    /// From each factor's codes and its number of levels.
    pub fn new(
        factors: impl Iterator<Item = (Vec<f64>, usize)>,
        weights: Option<&'a [f64]>,
    ) -> Self {
        let mut all = Self {
            of_row: Vec::new(),
            bounds: vec![0],
            totals: Vec::new(),
            weights,
        };
        for (codes, levels) in factors {
            let first = all.totals.len();
            all.of_row.push(
                codes
                    .iter()
                    .map(|&code| (first + code as usize) as u32)
                    .collect(),
            );
            all.totals.resize(first + levels, 0.0);
            all.bounds.push(first + levels);
        }
        all.totals = all.sums(&vec![1.0; all.of_row[0].len()]);
        all
    }

    fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    pub fn squares(&self, values: &[f64]) -> f64 {
        values
            .iter()
            .enumerate()
            .map(|(row, value)| self.weight(row) * value * value)
            .sum()
    }

    /// DᵀWv.
    fn sums(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.totals.len()];
        for levels in &self.of_row {
            for (row, (&level, value)) in levels.iter().zip(values).enumerate() {
                sums[level as usize] += self.weight(row) * value;
            }
        }
        sums
    }

    /// Da.
    fn spread(&self, effects: &[f64], values: &mut [f64]) {
        values.fill(0.0);
        for levels in &self.of_row {
            values
                .iter_mut()
                .zip(levels)
                .for_each(|(value, &level)| *value += effects[level as usize]);
        }
    }

    /// Takes the levels' effects out of `values`, and gives them.
    pub fn absorb(&self, values: &mut [f64]) -> Result<Vec<f64>, Error> {
        let limit = TOLERANCE * self.squares(values);
        let mut effects = vec![0.0; self.totals.len()];
        let mut direction = effects.clone();
        let mut along = vec![0.0; values.len()];
        let mut last_size = 1.0;
        for _ in 0..MOST_STEPS {
            core_linalg::checkpoint();
            let sums = self.sums(values);
            let means: Vec<f64> = sums
                .iter()
                .zip(&self.totals)
                .map(|(sum, &total)| if total > 0.0 { sum / total } else { 0.0 })
                .collect();
            let size = dot(&sums, &means);
            if size <= limit {
                return Ok(effects);
            }
            direction
                .iter_mut()
                .zip(&means)
                .for_each(|(entry, mean)| *entry = mean + size / last_size * *entry);
            self.spread(&direction, &mut along);
            let step = dot(&sums, &direction) / self.squares(&along);
            add_scaled(&mut effects, step, &direction);
            add_scaled(values, -step, &along);
            last_size = size;
        }
        Err(Error::NotConverged {
            solver: "the absorbing of fixed effects",
            remedy: "check for extreme values, or absorb fewer columns",
        })
    }

    /// The levels of a factor that have rows.
    pub fn levels_in_use(&self, factor: usize) -> usize {
        self.totals[self.bounds[factor]..self.bounds[factor + 1]]
            .iter()
            .filter(|&&total| total > 0.0)
            .count()
    }

    /// The degrees of freedom that each factor adds to the ones before it. That is exact for two factors. A later one is taken to
    /// repeat only what it shares with one earlier factor, which can only make the standard errors a little too large.
    pub fn ranks(&self) -> Vec<usize> {
        let repeated = |factor: usize| {
            (0..factor)
                .map(|earlier| self.components(earlier, factor))
                .max()
                .unwrap_or(0)
        };
        (0..self.of_row.len())
            .map(|factor| self.levels_in_use(factor) - repeated(factor))
            .collect()
    }

    /// The number of sets of two factors' levels that no row joins.
    fn components(&self, first: usize, second: usize) -> usize {
        let mut parents: Vec<u32> = (0..self.totals.len() as u32).collect();
        let mut count = self.levels_in_use(first) + self.levels_in_use(second);
        for row in (0..self.of_row[first].len()).filter(|&row| self.weight(row) > 0.0) {
            let [a, b] = [first, second].map(|factor| root(&mut parents, self.of_row[factor][row]));
            count -= usize::from(a != b);
            parents[a as usize] = b;
        }
        count
    }

    /// Whether each of a factor's levels lies within one cluster.
    pub fn is_nested(&self, factor: usize, cluster_of_row: &[u32]) -> bool {
        let mut clusters = vec![None; self.totals.len()];
        self.of_row[factor]
            .iter()
            .zip(cluster_of_row)
            .all(|(&level, &cluster)| *clusters[level as usize].get_or_insert(cluster) == cluster)
    }
}

fn root(parents: &mut [u32], mut node: u32) -> u32 {
    while parents[node as usize] != node {
        parents[node as usize] = parents[parents[node as usize] as usize];
        node = parents[node as usize];
    }
    node
}
