//! Each feature cut into at most 256 bins of about equal weight, one byte a value.
//!
//! Cost: O(n log n) a feature. Invariant: a feature with at most 256 distinct values loses nothing.

use rayon::prelude::*;
use risk::{Dataset, Error};

use crate::tree::nodes::{Feature, threshold_between};
use crate::tree::rank_features;
use crate::tree::ranks::{Ranked, position_of, rank_of};

pub(super) const BINS: usize = 256;

/// Features whose bins lie side by side: their histograms fill the fastest cache.
pub(super) const GROUP: usize = 4;

pub(super) struct Bins {
    pub features: Vec<Binned>,
    /// For each group of features, each row's bins.
    pub groups: Vec<Vec<[u8; GROUP]>>,
}

pub(super) struct Binned {
    pub feature: Feature,
    /// For a number, the threshold after each bin but the last.
    pub thresholds: Vec<f64>,
    /// For a categorical term, each bin's level. The last of the [`BINS`] holds any rarer levels, and always goes left.
    pub levels: Vec<u32>,
}

impl Bins {
    pub fn new(data: &Dataset<'_>) -> Result<Self, Error> {
        let (features, bytes): (Vec<Binned>, Vec<Vec<u8>>) =
            rank_features(data)?.into_par_iter().map(|ranked| bin(ranked, data)).unzip();
        let pack = |group: &[Vec<u8>]| {
            (0..data.nrows()).map(|row| std::array::from_fn(|at| group[at % group.len()][row])).collect()
        };
        Ok(Self { features, groups: bytes.par_chunks(GROUP).map(pack).collect() })
    }
}

fn bin(Ranked { feature, ranks, order }: Ranked, data: &Dataset<'_>) -> (Binned, Vec<u8>) {
    let mut weights = vec![0.0; ranks.iter().max().map_or(0, |&rank| rank as usize + 1)];
    ranks.iter().enumerate().for_each(|(row, &rank)| weights[rank as usize] += data.weight(row));
    let mut seen: Vec<usize> = (0..weights.len()).filter(|&rank| weights[rank] > 0.0).collect();
    let (mut bin_of_rank, mut thresholds, mut levels) = (vec![u8::MAX; weights.len()], Vec::new(), Vec::new());
    if let Feature::Number(column) = feature {
        let mut row_of_rank = vec![0; weights.len()];
        order.iter().for_each(|&key| row_of_rank[rank_of(key) as usize] = position_of(key));
        let value = |rank: usize| data.x()[(row_of_rank[rank], column)];
        let (mut unbinned, mut filled) = (weights.iter().sum::<f64>(), 0.0);
        for (at, &rank) in seen.iter().enumerate() {
            let bins_left = BINS - thresholds.len();
            let is_full = filled + weights[rank] / 2.0 > unbinned / bins_left as f64 || seen.len() - at < bins_left;
            if at > 0 && bins_left > 1 && is_full {
                thresholds.push(threshold_between(value(seen[at - 1]), value(rank)));
                unbinned -= std::mem::take(&mut filled);
            }
            filled += weights[rank];
            bin_of_rank[rank] = thresholds.len() as u8;
        }
    } else {
        seen.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        levels.extend(seen.iter().take(BINS - 1).map(|&level| level as u32));
        levels.iter().enumerate().for_each(|(bin, &level)| bin_of_rank[level as usize] = bin as u8);
    }
    (Binned { feature, thresholds, levels }, ranks.iter().map(|&rank| bin_of_rank[rank as usize]).collect())
}
