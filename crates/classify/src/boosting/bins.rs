//! Each feature cut into at most 256 bins of about equal weight, one byte a value.
//!
//! Cost: O(n log n) a feature. Invariant: a feature with at most 256 distinct values loses nothing.

use rayon::prelude::*;
use risk::{Dataset, Error, MatRef};

use crate::tree::nodes::threshold_between;
use crate::tree::ranks::{Features, Ranked, position_of, rank_of};

/// As many as one byte can name.
pub(super) const BINS: usize = 256;

/// The bin for missing numbers, if there are any, or for the levels that are too rare to get a bin.
pub(super) const LAST_BIN: usize = BINS - 1;

/// Features whose bins lie side by side: their histograms fill the fastest cache.
pub(super) const GROUP: usize = 4;

pub(super) struct Bins {
    /// One for each coded column.
    pub features: Vec<Binned>,
    /// For each group of features, each row's bins.
    pub groups: Vec<Vec<[u8; GROUP]>>,
}

pub(super) enum Binned {
    /// The threshold after each bin of numbers but the last.
    Number {
        thresholds: Vec<f64>,
        has_missing: bool,
    },
    /// Each bin's level. Those in [`LAST_BIN`] always go left.
    Levels(Vec<u32>),
}

impl Bins {
    pub fn new(data: &Dataset<'_>) -> Result<Self, Error> {
        let features = Features::of(data)?;
        let codes = features.codes(data)?;
        let bin_column = |(column, ranked)| bin(&ranked, codes.view().subcols(column, 1), data);
        let (features, bytes): (Vec<Binned>, Vec<Vec<u8>>) = features
            .ranked
            .into_par_iter()
            .enumerate()
            .map(bin_column)
            .unzip();
        let pack = |group: &[Vec<u8>]| {
            (0..data.nrows())
                .map(|row| std::array::from_fn(|at| group[at % group.len()][row]))
                .collect()
        };
        Ok(Self {
            features,
            groups: bytes.par_chunks(GROUP).map(pack).collect(),
        })
    }
}

/// One column's bins, and each row's bin.
fn bin(ranked: &Ranked, column: MatRef<'_, f64>, data: &Dataset<'_>) -> (Binned, Vec<u8>) {
    let mut weights = vec![0.0; ranked.largest as usize + 1];
    ranked
        .ranks
        .iter()
        .enumerate()
        .for_each(|(row, &rank)| weights[rank as usize] += data.weight(row));
    let mut bin_of_rank = vec![LAST_BIN as u8; weights.len()];
    let binned = if ranked.is_categorical {
        bin_levels(&weights, &mut bin_of_rank)
    } else {
        bin_numbers(ranked, column, &weights, &mut bin_of_rank)
    };
    (
        binned,
        ranked
            .ranks
            .iter()
            .map(|&rank| bin_of_rank[rank as usize])
            .collect(),
    )
}

fn ranks_with_weight(weights: &[f64]) -> Vec<usize> {
    (0..weights.len())
        .filter(|&rank| weights[rank] > 0.0)
        .collect()
}

fn bin_levels(weights: &[f64], bin_of_rank: &mut [u8]) -> Binned {
    let mut heaviest = ranks_with_weight(weights);
    heaviest.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    heaviest.truncate(LAST_BIN);
    heaviest
        .iter()
        .enumerate()
        .for_each(|(bin, &level)| bin_of_rank[level] = bin as u8);
    Binned::Levels(heaviest.into_iter().map(|level| level as u32).collect())
}

fn bin_numbers(
    ranked: &Ranked,
    column: MatRef<'_, f64>,
    weights: &[f64],
    bin_of_rank: &mut [u8],
) -> Binned {
    let mut row_of_rank = vec![0; weights.len()];
    ranked
        .order
        .iter()
        .for_each(|&key| row_of_rank[rank_of(key) as usize] = position_of(key));
    let value = |rank: usize| column[(row_of_rank[rank], 0)];
    let (weights, missing) = weights.split_at(
        ranked
            .missing_rank
            .map_or(weights.len(), |rank| rank as usize),
    );
    let has_missing = missing.iter().any(|&weight| weight > 0.0);
    let seen = ranks_with_weight(weights);
    let mut thresholds = Vec::new();
    let mut unbinned: f64 = weights.iter().sum();
    let mut filled = 0.0;
    for (at, &rank) in seen.iter().enumerate() {
        let bins_left = BINS - usize::from(has_missing) - thresholds.len();
        let is_full = filled + weights[rank] / 2.0 > unbinned / bins_left as f64
            || seen.len() - at < bins_left;
        if at > 0 && bins_left > 1 && is_full {
            thresholds.push(threshold_between(value(seen[at - 1]), value(rank)));
            unbinned -= std::mem::take(&mut filled);
        }
        filled += weights[rank];
        bin_of_rank[rank] = thresholds.len() as u8;
    }
    Binned::Number {
        thresholds,
        has_missing,
    }
}
