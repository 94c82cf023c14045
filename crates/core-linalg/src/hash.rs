//! A quick hash of numbers that is the same on every machine. Saved files depend on it, so it must not change.

/// The hash after one more word. Changing either argument alone always changes it.
#[inline]
pub fn hash_word(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The hash after one more number; −0 counts as 0.
#[inline]
pub fn hash_number(hash: u64, value: f64) -> u64 {
    hash_word(hash, (value + 0.0).to_bits())
}
