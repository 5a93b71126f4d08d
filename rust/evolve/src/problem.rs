//! The seam between the loop and whatever it optimises.

use parsimon_tree::{Grammar, Tree};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Individual {
    pub tree: Tree,
    /// All minimised, and never NaN. Empty for a child that has not been scored, or that the problem gave up on.
    pub objectives: Vec<f64>,
    /// Individuals with the same key count as one. See [`Problem::admit`].
    pub key: u64,
    /// The Pareto front that it belongs to, from 0. Set by NSGA-II.
    pub rank: u32,
    /// Its distance from its neighbours on that front. Set by NSGA-II.
    pub crowding: f64,
}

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
}
