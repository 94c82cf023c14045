//! A seeded permutation that gives any one item its place without the others: a Feistel network, walked until it lands in range.
//!
//! Cost: O(1) an item, on average. Invariant: the places of 0, …, n − 1 are those numbers, each once.

use core_linalg::hash_word;
use rand::RngExt;

use crate::random_stream;

/// With more rows than this, and nothing to tie them together, a random split deals them by a [`Shuffle`] of each class. A worker can then
/// tell the fold of its own rows.
pub const MOST_ROWS_LISTED: usize = 1 << 20;

/// A random order of some number of items.
#[derive(Clone, Copy, Debug)]
pub struct Shuffle {
    count: u64,
    /// The bits in the upper half of a place, and in the lower.
    halves: [u32; 2],
    keys: [u64; 4],
}

impl Shuffle {
    /// That of the `count` rows of one class.
    pub fn new(seed: u64, class: usize, count: usize) -> Self {
        let bits = count.next_power_of_two().ilog2().max(2);
        Self {
            count: count as u64,
            halves: [bits / 2, bits - bits / 2],
            keys: random_stream(seed, class as u64).random(),
        }
    }

    /// The place of the item that has this many before it.
    pub fn place(&self, item: usize) -> usize {
        let mut place = self.scrambled(item as u64);
        while place >= self.count {
            place = self.scrambled(place);
        }
        place as usize
    }

    fn scrambled(&self, item: u64) -> u64 {
        let [upper_bits, lower_bits] = self.halves;
        let mut upper = item >> lower_bits;
        let mut lower = item & ((1 << lower_bits) - 1);
        // One round of the hash is nearly linear in its word.
        let mixed = |key: u64, half: u64| hash_word(hash_word(key, half), key);
        for keys in self.keys.chunks(2) {
            upper ^= mixed(keys[0], lower) >> (u64::BITS - upper_bits);
            lower ^= mixed(keys[1], upper) >> (u64::BITS - lower_bits);
        }
        upper << lower_bits | lower
    }
}
