//! The one source of randomness: a documented, portable stream for each seed and task.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

/// Stream number `stream` of `seed`. Giving each parallel task its own keeps results the same at any thread count.
pub fn random_stream(seed: u64, stream: u64) -> ChaCha8Rng {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    generator.set_stream(stream);
    generator
}
