//! When a run stops.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::island::Island;

/// The work of a search that is given no budget, in formulas scored times their rows.
pub const DEFAULT_WORK: u64 = 100_000_000;

/// With neither generations nor a deadline, the search does a fixed amount of work.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    /// Zero asks for the quickest front that there is.
    pub generations: Option<u64>,
    /// When the front should be ready.
    pub deadline: Option<Instant>,
    /// Generations without a better loss on the validation data.
    pub patience: Option<u64>,
    /// Whether what a stored run has already done counts against the budget.
    pub counts_earlier: bool,
}

/// A budget, apart from its deadline, in terms of one island's own counts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Goal {
    generation: u64,
    work: u64,
    patience: u64,
    /// Where the budget began.
    first_generation: u64,
    first_work: u64,
}

impl Budget {
    pub(crate) fn goal(self, island: &Island) -> Goal {
        let (first_generation, first_work) =
            if self.counts_earlier { (0, 0) } else { (island.run.generation, island.work) };
        let is_given = self.generations.is_some() || self.deadline.is_some();
        Goal {
            generation: first_generation.saturating_add(self.generations.unwrap_or(u64::MAX)),
            work: if is_given { u64::MAX } else { first_work.saturating_add(DEFAULT_WORK) },
            patience: self.patience.unwrap_or(u64::MAX),
            first_generation,
            first_work,
        }
    }
}

impl Goal {
    pub fn until(self, generation: u64) -> Self {
        Self { generation: self.generation.min(generation), ..self }
    }

    pub fn is_met(&self, island: &Island) -> bool {
        let improved = island.validated.as_ref().map_or(0, |best| best.generation).max(self.first_generation);
        island.run.generation >= self.generation.min(improved.saturating_add(self.patience)) || island.work >= self.work
    }

    /// The generations, and the share of the default work, that the budget has seen.
    pub fn spent(&self, island: &Island) -> (u64, f64) {
        (island.run.generation - self.first_generation, (island.work - self.first_work) as f64 / DEFAULT_WORK as f64)
    }
}
