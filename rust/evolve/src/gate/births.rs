//! How children compare with their parents: the evidence for the two mechanisms of bloat.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::Gate;
use crate::Individual;

/// A child's first objective against that of the parent that gave it its root.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Better,
    Same,
    Worse,
}

/// Counts over a run. Plain copies are left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Births {
    /// Children, by the parent's length and the [`Outcome`].
    pub by_length: Vec<[u64; 3]>,
    /// For each [`Outcome`]: the children in which a subtree was replaced, the nodes removed, and the nodes inserted.
    pub exchanges: [[u64; 3]; 3],
}

impl Births {
    pub(crate) fn add(&mut self, other: &Self) {
        self.by_length.resize(self.by_length.len().max(other.by_length.len()), [0; 3]);
        let rows =
            self.by_length.iter_mut().zip(&other.by_length).chain(self.exchanges.iter_mut().zip(&other.exchanges));
        rows.flat_map(|(sums, counts)| sums.iter_mut().zip(counts)).for_each(|(sum, count)| *sum += count);
    }
}

/// Refuses no one, and counts the births. Its clones count together.
#[derive(Clone, Default)]
pub struct Registry(Arc<Mutex<Births>>);

impl Registry {
    /// The counts since they were last taken.
    pub fn take(&self) -> Births {
        std::mem::take(&mut self.births())
    }

    fn births(&self) -> MutexGuard<'_, Births> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Gate for Registry {
    fn review(&mut self, children: &mut [Individual], parents: &[Individual]) {
        let Births { by_length, exchanges } = &mut *self.births();
        for child in &*children {
            let removed = child.birth.removed as usize;
            let Some(parent) = child.parent(parents).filter(|parent| removed > 0 || parent.key != child.key) else {
                continue;
            };
            let outcome = match child.error() {
                error if error < parent.error() => Outcome::Better,
                error if error == parent.error() => Outcome::Same,
                _ => Outcome::Worse,
            } as usize;
            by_length.resize(by_length.len().max(parent.tree.len() + 1), [0; 3]);
            by_length[parent.tree.len()][outcome] += 1;
            if removed > 0 {
                let amounts = [1, removed, child.tree.len() + removed - parent.tree.len()];
                exchanges[outcome].iter_mut().zip(amounts).for_each(|(sum, amount)| *sum += amount as u64);
            }
        }
    }
}
