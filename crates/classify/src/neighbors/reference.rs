//! The training rows as neighbours: each distinct point once, with the totals of the rows that share it.
//!
//! Cost: O(n log n) to build. Invariant: every row tied at the k-th distance votes, so the rows' order changes nothing.

use std::cmp::Ordering;
use std::sync::OnceLock;

use core_linalg::{MatRef, Matrix, expect_length};
use rand::RngExt;
use rayon::prelude::*;
use risk::authoring::random_stream;
use risk::{Dataset, Error, Forecast};
use serde::{Deserialize, Serialize};

use super::index::{Index, arrange};
use super::nearest::{Nearest, TIE};
use crate::classes::{labelled_sample, used_rows};
use crate::points::Queries;
use crate::scaling::Scaling;

/// Queries that share one scan of the points.
const BATCH: usize = 96;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Reference {
    pub scaling: Scaling,
    points: Matrix,
    /// A column for each point: its copies, its weight, then each class's weight or the weighted sum of the response.
    tallies: Matrix,
    #[serde(skip)]
    index: OnceLock<Index>,
}

impl PartialEq for Reference {
    fn eq(&self, other: &Self) -> bool {
        (&self.scaling, &self.points, &self.tallies)
            == (&other.scaling, &other.points, &other.tallies)
    }
}

impl Reference {
    pub fn new(data: &Dataset<'_>, standardize: bool) -> Result<Self, Error> {
        labelled_sample(data)?;
        let scaling = Scaling::learn(data, standardize)?;
        let y = data.y()?;
        let classes = data.schema().classes().len();
        let x = scaling.apply(data.try_x()?)?;
        let mut rows = used_rows(data);
        let columns: Vec<usize> = (0..data.ncols()).collect();
        let compare = |a: usize, b: usize| {
            (0..x.ncols())
                .filter_map(|j| x[(a, j)].partial_cmp(&x[(b, j)]))
                .find(|order| order.is_ne())
                .unwrap_or(Ordering::Equal)
        };
        rows.par_sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
        let groups: Vec<&[usize]> = rows.chunk_by(|&a, &b| compare(a, b).is_eq()).collect();
        let distinct = x.select(
            &groups.iter().map(|group| group[0]).collect::<Vec<_>>(),
            &columns,
        );
        let mut order: Vec<usize> = (0..groups.len()).collect();
        arrange(&distinct, &mut order);
        let tallies = Matrix::fill_columns(2 + classes.max(1), order.len(), |point, tally| {
            for &row in groups[order[point]] {
                let place = if classes > 0 { 2 + y[row] as usize } else { 2 };
                let value = if classes > 0 { 1.0 } else { y[row] };
                tally[0] += data.copies(row);
                tally[1] += data.weight(row);
                tally[place] += data.weight(row) * value;
            }
        });
        Ok(Self {
            scaling,
            points: distinct.select(&order, &columns),
            tallies,
            index: OnceLock::new(),
        })
    }

    /// The number of points that is sure to hold this many copies, or all of them.
    fn points_for(&self, neighbors: usize) -> usize {
        let fractional = (0..self.tallies.ncols())
            .filter(|&point| self.tallies[(0, point)] < 1.0)
            .count();
        neighbors
            .saturating_add(fractional)
            .min(self.tallies.ncols())
    }

    /// The forecast with each of these numbers of neighbours, from one search.
    pub fn forecasts(
        &self,
        x: MatRef<'_, f64>,
        counts: &[usize],
        seed: u64,
    ) -> Result<Vec<Forecast>, Error> {
        let scaled = self.scaling.apply(x)?;
        let index = self.index.get_or_init(|| Index::new(&self.points));
        let mut rows: Vec<usize> = (0..x.nrows()).collect();
        rows.par_sort_by_cached_key(|&row| index.home(&scaled, row));
        let mut by_count: Vec<usize> = (0..counts.len()).collect();
        by_count.sort_by_key(|&at| counts[at]);
        let wanted = self.points_for(counts.iter().copied().max().unwrap_or(1));
        let outputs = self.tallies.nrows() - 2;

        // A column for each of `rows`, holding each count's class shares or mean. An overflow leaves NaN.
        let mut means = Matrix::zeros(counts.len() * outputs, x.nrows());
        let length = (counts.len() * outputs).max(1);
        let searchers = || (0..BATCH).map(|_| Nearest::new(wanted)).collect::<Vec<_>>();
        means
            .values_mut()
            .par_chunks_mut(BATCH * length)
            .zip(rows.par_chunks(BATCH))
            .for_each_init(searchers, |found, (means, rows)| {
                core_linalg::checkpoint();
                found.iter_mut().for_each(Nearest::clear);
                index.search(
                    &Queries::new(scaled.as_ref(), rows.iter().copied()),
                    &mut found[..rows.len()],
                );
                for (means, found) in means.chunks_mut(length).zip(found) {
                    match found.sorted() {
                        Some(neighbors) => self.average(
                            neighbors,
                            by_count.iter().map(|&at| (at, counts[at])),
                            means,
                        ),
                        None => means.fill(f64::NAN),
                    }
                }
            });
        let mut places = vec![0; rows.len()];
        rows.iter()
            .enumerate()
            .for_each(|(place, &row)| places[row] = place);
        let forecast = |at: usize| {
            let shares = Matrix::from_fn(x.nrows(), outputs, |row, output| {
                means[(at * outputs + output, places[row])]
            });
            if self.scaling.schema().classes().is_empty() {
                return Forecast::from_values(shares.values().to_vec());
            }
            let mut forecast = Forecast::from_class_scores(&shares)?;
            forecast
                .values
                .iter_mut()
                .enumerate()
                .for_each(|(row, class)| {
                    *class = self.settle_tie(&shares, x, row, *class as usize, seed) as f64
                });
            Ok(Forecast {
                probabilities: Some(shares),
                ..forecast
            })
        };
        (0..counts.len()).map(forecast).collect()
    }

    /// Writes the mean of the nearest rows at each (place, count), the counts ascending.
    fn average(
        &self,
        neighbors: impl Iterator<Item = (f64, usize)>,
        counts: impl Iterator<Item = (usize, usize)>,
        means: &mut [f64],
    ) {
        let mut neighbors = neighbors.peekable();
        let mut total = vec![0.0; self.tallies.nrows()];
        let mut reach = 0.0;
        for (place, count) in counts {
            while let Some((distance, point)) =
                neighbors.next_if(|(distance, _)| total[0] < count as f64 || *distance <= reach)
            {
                reach = if total[0] < count as f64 {
                    distance * (1.0 + TIE)
                } else {
                    reach
                };
                total
                    .iter_mut()
                    .zip(self.tallies.column(point))
                    .for_each(|(total, sum)| *total += sum);
            }
            let sums = &total[2..];
            means[place * sums.len()..]
                .iter_mut()
                .zip(sums)
                .for_each(|(mean, sum)| *mean = sum / total[1]);
        }
    }

    /// Draws among the classes tied with `best`, from the seed and the row's own values.
    fn settle_tie(
        &self,
        shares: &Matrix,
        x: MatRef<'_, f64>,
        row: usize,
        best: usize,
        seed: u64,
    ) -> usize {
        let tied = || {
            (0..shares.ncols()).filter(|&class| shares[(row, class)] >= shares[(row, best)] - TIE)
        };
        let count = tied().count();
        if count < 2 {
            return best;
        }
        tied()
            .nth(random_stream(seed, self.scaling.hash_of(x, row)).random_range(0..count))
            .unwrap_or(best)
    }

    pub fn validate(&self) -> Result<(), String> {
        self.scaling.check_width(self.points.ncols())?;
        expect_length(
            "totals for a point",
            self.tallies.nrows(),
            2 + self.scaling.schema().classes().len().max(1),
        )?;
        expect_length("points", self.points.nrows(), self.tallies.ncols().max(1))?;
        expect_length(
            "points with totals",
            self.tallies.ncols(),
            self.points.nrows(),
        )?;
        let is_sound = |point: usize| {
            let (&[copies, weight], sums) = self
                .tallies
                .column(point)
                .split_first_chunk()
                .unwrap_or((&[0.0; 2], &[]));
            let are_shares = sums.iter().all(|&sum| sum >= 0.0)
                && (sums.iter().sum::<f64>() / weight - 1.0).abs() < 1e-6;
            copies > 0.0
                && weight > 0.0
                && (are_shares || self.scaling.schema().classes().is_empty())
        };
        if (0..self.tallies.ncols()).all(is_sound) {
            Ok(())
        } else {
            Err("a point's weights do not add up".to_owned())
        }
    }
}
