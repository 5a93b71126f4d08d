//! Random streams keyed by position in the run, so that no draw depends on the order of the work.

use parsimon_tree::mix;
use rand::SeedableRng;

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The stream for one key, such as `[seed, generation, slot]`.
#[inline]
pub fn stream(key: &[u64]) -> Rng {
    Rng::seed_from_u64(key.iter().fold(0, |hash, &word| mix(hash, word)))
}
