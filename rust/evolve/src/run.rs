//! Everything that changes as a run goes. A stored copy resumes exactly.

use serde::{Deserialize, Serialize};

use crate::Individual;

const REMEMBERED_KEYS: usize = 1 << 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub seed: u64,
    /// Generations completed, the initial one included.
    pub generation: u64,
    /// Trees scored.
    pub evaluations: u64,
    pub population: Vec<Individual>,
    /// Recent keys: the low bits choose the place and the high bits are kept, so memory stays fixed.
    tried: Vec<u32>,
    /// The places in `tried` that the generation in hand has written, each with what it held.
    #[serde(skip)]
    overwritten: Vec<(u32, u32)>,
}

impl Run {
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Hands over the population and forgets what was tried, so that the next generation starts afresh.
    pub fn restart(&mut self) -> Vec<Individual> {
        self.tried.clear();
        std::mem::take(&mut self.population)
    }

    /// Remembers `key`, and tells whether it is new.
    pub(crate) fn first_try(&mut self, key: u64) -> bool {
        self.tried.resize(REMEMBERED_KEYS, 0);
        let (place, tag) = (key as usize % REMEMBERED_KEYS, (key >> 32) as u32 | 1);
        let earlier = std::mem::replace(&mut self.tried[place], tag);
        self.overwritten.push((place as u32, earlier));
        earlier != tag
    }

    /// Ends the generation in hand, which scored this many trees.
    pub(crate) fn commit(&mut self, evaluations: u64) {
        self.overwritten.clear();
        (self.generation, self.evaluations) = (self.generation + 1, self.evaluations + evaluations);
    }

    /// Forgets the keys of the generation in hand.
    pub(crate) fn roll_back(&mut self) {
        self.overwritten.drain(..).rev().for_each(|(place, tag)| self.tried[place as usize] = tag);
        if self.tried.iter().all(|&tag| tag == 0) {
            self.tried.clear();
        }
    }
}
