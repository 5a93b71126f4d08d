//! The seam between the loop and whatever it optimises.

use parsimon_tree::{Grammar, Tree};

use crate::Individual;

pub trait Problem: Sync {
    /// Buffers that one thread keeps between calls. No result may depend on what earlier calls left in them.
    type Workspace: Default + Send;

    fn grammar(&self) -> &Grammar;

    /// Puts a new child in its normal form and returns its key, or refuses it.
    fn admit(&self, tree: &mut Tree, _workspace: &mut Self::Workspace) -> Option<u64> {
        Some(tree.fingerprint())
    }

    /// Writes each candidate's objectives, or leaves them empty to discard it. May improve its tree and key.
    fn score(&self, candidates: &mut [Individual], workspace: &mut Self::Workspace);

    /// How many candidates it scores at once. It is given multiples of this where there are enough.
    fn batch(&self) -> usize {
        1
    }

    /// Whether scoring has broken down, so that the work in hand should be dropped.
    fn has_failed(&self) -> bool {
        false
    }
}
