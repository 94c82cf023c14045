//! The nearest points seen so far by one query.
//!
//! Candidates pile up unsorted, and are cut back by a selection whenever their number doubles. Cost: O(1) each, amortised.
//! Invariant: no point within the k-th distance, or tied with it, is ever dropped.

use crate::points::{LANES, Lanes};

/// Squared distances this close, relatively, are tied: values recorded in decimals are not exact in binary.
pub(super) const TIE: f64 = 1e-10;

pub(super) struct Nearest {
    /// (the bits of a squared distance, which compare as it does; the point).
    found: Vec<(u64, u32)>,
    wanted: usize,
    room: usize,
    /// No point farther than this matters.
    pub bound: f64,
}

impl Nearest {
    pub fn new(wanted: usize) -> Self {
        Self { found: Vec::new(), wanted, room: wanted, bound: f64::MAX }
    }

    pub fn clear(&mut self) {
        self.found.clear();
        (self.room, self.bound) = (self.wanted, f64::MAX);
    }

    /// Considers the points of one block, out of `count` in all.
    #[inline(always)]
    pub fn offer(&mut self, distances: &Lanes, block: usize, count: usize) {
        let mut near = 0_u32;
        for (lane, &distance) in distances.iter().enumerate() {
            near |= u32::from(distance <= self.bound) << lane;
        }
        if near == 0 {
            return;
        }
        near &= u32::MAX >> ((block + 1) * LANES).saturating_sub(count);
        while near != 0 {
            let lane = near.trailing_zeros() as usize % LANES;
            self.found.push((distances[lane].to_bits(), (block * LANES + lane) as u32));
            near &= near - 1;
        }
        if self.found.len() >= self.room {
            self.tighten();
        }
    }

    #[inline(never)]
    fn tighten(&mut self) {
        let (_, &mut (farthest, _), _) = self.found.select_nth_unstable_by_key(self.wanted - 1, |&(bits, _)| bits);
        self.bound = (f64::from_bits(farthest) * (1.0 + 2.0 * TIE)).min(f64::MAX);
        let bound = self.bound.to_bits();
        self.found.retain(|&(bits, _)| bits <= bound);
        self.room = 2 * self.found.len();
    }

    /// At least the wanted points and their ties, nearest first; `None` if their distances overflow.
    pub fn sorted(&mut self) -> Option<impl Iterator<Item = (f64, usize)>> {
        (self.found.len() >= self.wanted).then(|| {
            self.tighten();
            self.found.sort_unstable_by_key(|&(bits, point)| u128::from(bits) << 32 | u128::from(point));
            self.found.iter().map(|&(bits, point)| (f64::from_bits(bits), point as usize))
        })
    }
}
