//! Each feature cut into at most 256 bins of about equal weight, one byte a value.
//!
//! Cost: O(n log n) a feature. Invariant: only the training rows place the cuts, and a feature with no more distinct values
//! than bins loses nothing.

use core_linalg::as_column;
use rayon::prelude::*;
use risk::{Dataset, Error, MatRef};

use super::many_levels::ManyLevels;
use super::settings::Settings;
use crate::classes::Targets;
use crate::codes::level_counts;
use crate::tree::nodes::threshold_between;
use crate::tree::ranks::{Ranked, position_of, rank_of};

/// As many as one byte can name.
pub(super) const BINS: usize = 256;
/// Features whose bins lie side by side: their histograms fill the fastest cache.
pub(super) const GROUP: usize = 4;

/// The training rows, and after them any held-out ones.
pub(super) struct Bins {
    /// One for each coded column.
    pub features: Vec<Binned>,
    /// For each group of features, each row's bins. The last group repeats its features to fill its lanes.
    pub groups: Vec<Vec<[u8; GROUP]>>,
    /// Where each lane's bins start in a histogram, and then their number.
    pub starts: Vec<usize>,
    pub many_levels: Vec<ManyLevels>,
}

pub(super) enum Binned {
    /// The threshold after each bin of numbers but the last. One more bin holds any missing numbers.
    Number {
        thresholds: Vec<f64>,
        has_missing: bool,
    },
    /// Each bin's level. One more bin holds the levels that no training row has, which always go left.
    Levels(Vec<u32>),
}

impl Binned {
    /// The bin for what the others do not hold. A column that needs all 256 for its numbers has none.
    pub fn spare_bin(&self) -> usize {
        match self {
            Self::Number { thresholds, .. } => thresholds.len() + 1,
            Self::Levels(levels) => levels.len(),
        }
    }
}

/// One column's bins, each row's bin, and its levels if they were too many for a bin each.
type Column = (Binned, (Vec<u8>, Option<ManyLevels>));

impl Bins {
    pub fn new(
        settings: &Settings,
        training: &Dataset<'_>,
        targets: &Targets,
        held_out: Option<&Dataset<'_>>,
    ) -> Result<Self, Error> {
        let codes = training.codes()?;
        let held_codes = held_out.map(Dataset::codes).transpose()?;
        let held_codes = held_codes
            .as_ref()
            .map_or(codes.view().subrows(0, 0), |codes| codes.view());
        let most = settings.bins(training.observations());
        let bin_column = |(column, levels): (usize, Option<usize>)| -> Column {
            let [values, held] = [codes.view(), held_codes].map(|codes| codes.subcols(column, 1));
            let Some(levels) = levels else {
                let (binned, bytes) = bin_numbers(values, held, training, most);
                return (binned, (bytes, None));
            };
            let of_row: Vec<u32> = values
                .col(0)
                .iter()
                .chain(held.col(0).iter())
                .map(|&level| level as u32)
                .collect();
            if let Some((binned, bytes)) = bin_levels(&of_row, levels, training) {
                return (binned, (bytes, None));
            }
            let (many, statistics) =
                ManyLevels::new(column, levels, of_row, training, targets, settings.seed);
            let (values, held) = as_column(&statistics).split_at_row(training.nrows());
            let (binned, bytes) = bin_numbers(values, held, training, most);
            (binned, (bytes, Some(many)))
        };
        let (features, (bytes, many_levels)): (Vec<Binned>, (Vec<Vec<u8>>, Vec<_>)) =
            level_counts(training.schema())
                .into_par_iter()
                .enumerate()
                .map(bin_column)
                .unzip();
        let pack = |group: &[Vec<u8>]| {
            let lanes: [&[u8]; GROUP] = std::array::from_fn(|lane| &group[lane % group.len()][..]);
            (0..lanes[0].len())
                .map(|row| lanes.map(|bytes| bytes[row]))
                .collect()
        };
        let mut starts = vec![0];
        for binned in features
            .chunks(GROUP)
            .flat_map(|group| group.iter().cycle().take(GROUP))
        {
            starts.push(starts[starts.len() - 1] + BINS.min(binned.spare_bin() + 1));
        }
        Ok(Self {
            features,
            groups: bytes.par_chunks(GROUP).map(pack).collect(),
            starts,
            many_levels: many_levels.into_iter().flatten().collect(),
        })
    }
}

/// The weight of the training rows at each of `count` values.
fn weights_of(value_of_row: &[u32], count: usize, training: &Dataset<'_>) -> Vec<f64> {
    let mut weights = vec![0.0; count];
    (0..training.nrows())
        .for_each(|row| weights[value_of_row[row] as usize] += training.weight(row));
    weights
}

fn with_weight(weights: &[f64]) -> Vec<usize> {
    (0..weights.len()).filter(|&at| weights[at] > 0.0).collect()
}

/// A bin for each level, unless they are too many.
fn bin_levels(
    level_of_row: &[u32],
    count: usize,
    training: &Dataset<'_>,
) -> Option<(Binned, Vec<u8>)> {
    let seen = with_weight(&weights_of(level_of_row, count, training));
    let mut bin_of_level = vec![u8::try_from(seen.len()).ok()?; count];
    seen.iter()
        .enumerate()
        .for_each(|(bin, &level)| bin_of_level[level] = bin as u8);
    Some((
        Binned::Levels(seen.into_iter().map(|level| level as u32).collect()),
        level_of_row
            .iter()
            .map(|&level| bin_of_level[level as usize])
            .collect(),
    ))
}

fn bin_numbers(
    values: MatRef<'_, f64>,
    held: MatRef<'_, f64>,
    training: &Dataset<'_>,
    most: usize,
) -> (Binned, Vec<u8>) {
    let ranked = Ranked::of_numbers(values, 0);
    let weights = weights_of(&ranked.ranks, ranked.largest as usize + 1, training);
    let mut value_of_rank = vec![0.0; weights.len()];
    ranked
        .order
        .iter()
        .for_each(|&key| value_of_rank[rank_of(key) as usize] = values[(position_of(key), 0)]);
    let (weights, missing) = weights.split_at(
        ranked
            .missing_rank
            .map_or(weights.len(), |rank| rank as usize),
    );
    let has_missing = missing.iter().any(|&weight| weight > 0.0);
    let needs_spare_bin = has_missing || held.has_nan();
    let thresholds = thresholds(
        &value_of_rank,
        weights,
        most.min(BINS - usize::from(needs_spare_bin)),
    );

    let spare_bin = (thresholds.len() + 1).min(BINS - 1) as u8;
    let mut passed = 0;
    let bin_of_rank: Vec<u8> = value_of_rank
        .iter()
        .map(|value| {
            passed += thresholds[passed..]
                .iter()
                .take_while(|threshold| *threshold < value)
                .count();
            if value.is_nan() {
                spare_bin
            } else {
                passed as u8
            }
        })
        .collect();
    let bin_of = |value: &f64| {
        if value.is_nan() {
            spare_bin
        } else {
            thresholds.partition_point(|threshold| threshold < value) as u8
        }
    };
    let bytes = ranked
        .ranks
        .iter()
        .map(|&rank| bin_of_rank[rank as usize])
        .chain(held.col(0).iter().map(bin_of))
        .collect();
    (
        Binned::Number {
            thresholds,
            has_missing,
        },
        bytes,
    )
}

/// Cuts that leave at most `bins` of about equal weight, given the distinct values in order.
fn thresholds(values: &[f64], weights: &[f64], bins: usize) -> Vec<f64> {
    let seen = with_weight(weights);
    let mut thresholds = Vec::new();
    let mut unbinned: f64 = weights.iter().sum();
    let mut filled = 0.0;
    for (at, &rank) in seen.iter().enumerate() {
        let bins_left = bins - thresholds.len();
        let is_full = filled + weights[rank] / 2.0 > unbinned / bins_left as f64
            || seen.len() - at < bins_left;
        if at > 0 && bins_left > 1 && is_full {
            thresholds.push(threshold_between(values[seen[at - 1]], values[rank]));
            unbinned -= std::mem::take(&mut filled);
        }
        filled += weights[rank];
    }
    thresholds
}
