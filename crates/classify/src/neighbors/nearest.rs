//! The nearest points seen so far by one query.
//!
//! Candidates pile up unsorted, and are cut back whenever their number has grown by half. Cost: O(1) each, amortised.
//! Invariant: no point within the k-th distance, or tied with it, is ever dropped.

use std::hint::{black_box, select_unpredictable};

use core_linalg::vectorized;

use crate::points::{LANES, Lanes};

/// Squared distances this close, relatively, are tied: values recorded in decimals are not exact in binary.
pub(super) const TIE: f64 = 1e-10;

/// These narrow a range to 10⁻¹² of itself, so what is then too close to part is tied.
const MAX_HALVINGS: usize = 40;

/// A true distance is at least the one offered, and at most (that + added) × factor.
#[derive(Clone, Copy)]
pub(super) struct Slack {
    pub added: f64,
    pub factor: f64,
}

const EXACT: Slack = Slack {
    added: 0.0,
    factor: 1.0,
};

pub(super) struct Nearest {
    /// The squared distance of each of the `points`.
    distances: Vec<f64>,
    points: Vec<u32>,
    sorted: Vec<u128>,
    wanted: usize,
    room: usize,
    /// No point farther than this matters.
    pub bound: f64,
    pub slack: Slack,
}

impl Nearest {
    pub fn new(wanted: usize) -> Self {
        Self {
            distances: Vec::new(),
            points: Vec::new(),
            sorted: Vec::new(),
            wanted,
            room: wanted,
            bound: f64::MAX,
            slack: EXACT,
        }
    }

    pub fn clear(&mut self) {
        self.distances.clear();
        self.points.clear();
        self.room = self.wanted;
        self.bound = f64::MAX;
    }

    /// Considers the points of one block, out of `count` in all.
    #[inline(always)]
    pub fn offer(&mut self, distances: &Lanes, block: usize, count: usize) {
        // Seen through, the tests below lead the compiler to compute the distances in odd, half-scalar pieces.
        let distances = black_box(distances);
        if !distances
            .iter()
            .fold(false, |any, &distance| any | (distance <= self.bound))
        {
            return;
        }
        let mut near = 0_u32;
        for (lane, &distance) in distances.iter().enumerate() {
            near |= u32::from(distance <= self.bound) << lane;
        }
        near &= u32::MAX >> ((block + 1) * LANES).saturating_sub(count);
        while near != 0 {
            let lane = near.trailing_zeros() as usize % LANES;
            self.distances.push(distances[lane]);
            self.points.push((block * LANES + lane) as u32);
            near &= near - 1;
        }
        if self.points.len() >= self.room {
            self.tighten(self.wanted / 8);
        }
    }

    /// Replaces the distances that were offered with slack by each point's `exact` one.
    #[inline(always)]
    pub fn settle(&mut self, exact: impl Fn(usize) -> f64) {
        self.tighten(1);
        for (distance, &point) in self.distances.iter_mut().zip(&self.points) {
            *distance = exact(point as usize);
        }
        self.slack = EXACT;
    }

    /// Drops all but the wanted points and about `spare` more.
    #[inline(never)]
    fn tighten(&mut self, spare: usize) {
        let distances = &mut self.distances[..];
        let points = &mut self.points[..];
        self.bound = ((reach(distances, self.wanted, spare) + self.slack.added)
            * self.slack.factor
            * (1.0 + 2.0 * TIE))
            .min(self.bound);
        let mut kept = 0;
        for at in 0..distances.len() {
            let distance = distances[at];
            distances[kept] = distance;
            points[kept] = points[at];
            kept += usize::from(distance <= self.bound);
        }
        self.distances.truncate(kept);
        self.points.truncate(kept);
        self.room = kept + kept.div_ceil(2);
    }

    /// At least the wanted points and their ties, nearest first; `None` if their distances overflow.
    pub fn sorted(&mut self) -> Option<impl Iterator<Item = (f64, usize)>> {
        (self.points.len() >= self.wanted).then(|| {
            self.tighten(1);
            let key = |(distance, &point): (&f64, &u32)| {
                u128::from(distance.to_bits()) << 64 | u128::from(point)
            };
            self.sorted.clear();
            self.sorted
                .extend(self.distances.iter().zip(&self.points).map(key));
            self.sorted.sort_unstable();
            self.sorted
                .iter()
                .map(|&key| (f64::from_bits((key >> 64) as u64), key as u32 as usize))
        })
    }
}

/// A value that at least `wanted` of the distances do not exceed, and seldom more than `spare` others.
/// It halves an interval by counting, which vectorises where a selection would mispredict its branches.
fn reach(distances: &[f64], wanted: usize, spare: usize) -> f64 {
    vectorized(
        #[inline(always)]
        || {
            let bits = distances.iter().map(|distance| distance.to_bits());
            let (low, high) = bits.fold((u64::MAX, 0), |(low, high), value| {
                (low.min(value), high.max(value))
            });
            let mut low = f64::from_bits(low);
            let mut high = f64::from_bits(high);
            let mut within = distances.len();
            for _ in 0..MAX_HALVINGS {
                if within <= wanted + spare {
                    break;
                }
                let middle = low + (high - low) / 2.0;
                let count = distances
                    .iter()
                    .map(|&distance| usize::from(distance <= middle))
                    .sum();
                (low, high, within) = select_unpredictable(
                    count >= wanted,
                    (low, middle, count),
                    (middle, high, within),
                );
            }
            high
        },
    )
}
