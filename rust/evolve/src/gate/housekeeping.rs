//! Gates that save work or prepare for it, and take no side in the search.

use std::collections::HashSet;

use super::Gate;
use crate::Individual;

/// A child that equals its parent takes over its score.
pub struct Inheritance;

impl Gate for Inheritance {
    fn screen(&mut self, children: &mut [Individual], parents: &[Individual]) {
        for child in children {
            // An infinite error may be a Tarpeian sentence, and no score.
            let is_same = |parent: &&Individual| {
                parent.key == child.key && parent.tree == child.tree && parent.error().is_finite()
            };
            if let Some(parent) = child.parent(parents).filter(is_same) {
                child.copy_score(parent);
            }
        }
    }
}

/// Has the problem report its error on each case.
pub struct AskForCases;

impl Gate for AskForCases {
    fn screen(&mut self, children: &mut [Individual], _: &[Individual]) {
        children.iter_mut().for_each(|child| _ = child.conduct.cases.get_or_insert_default());
    }
}

/// Refuses repeats in the first generation, other than copies of seeds.
#[derive(Default)]
pub struct DistinctStart {
    seen: HashSet<u64>,
    rounds: usize,
}

impl DistinctStart {
    /// After these it lets repeats in, since the grammar may have too few programs.
    const ROUNDS: usize = 20;
}

impl Gate for DistinctStart {
    fn begin(&mut self, _parents: &[Individual]) {
        *self = Self::default();
    }

    fn screen(&mut self, children: &mut [Individual], parents: &[Individual]) {
        self.rounds += 1;
        if parents.is_empty() && self.rounds <= Self::ROUNDS {
            let repeats =
                children.iter_mut().filter(|child| !self.seen.insert(child.key) && child.birth.seed.is_none());
            repeats.for_each(|child| child.tree.clear());
        }
    }
}
