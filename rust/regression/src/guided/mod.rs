//! Variation that looks at the data, or that knows a formula to be a sum of terms.

mod bend;
mod collapse;
mod constants;
mod factors;
mod focus;
mod graft;
mod guess;
mod holes;
mod matching;
mod mending;
mod pursuit;
mod relax;
mod terms;
mod view;

pub use bend::Bend;
pub use collapse::Collapse;
pub use constants::{Jiggle, Prune};
pub use focus::draw_focus;
pub use graft::Graft;
pub use holes::{Fill, HoleCrossover, Loosen};
pub use mending::Mended;
use parsimon_evolve::Rng;
use parsimon_numeric::variables;
use parsimon_tree::{Node, subtree};
pub use pursuit::Pursuit;
use rand::RngExt;
pub use relax::Relax;
use terms::varying_term;
pub use terms::{Regroup, TermCrossover, WithIntercept};

/// Draws a node whose value varies with the row.
fn varying_node(formula: &[Node], rng: &mut Rng) -> Option<usize> {
    let varies = |&index: &usize| variables(subtree(formula, index)).next().is_some();
    (0..8).map(|_| rng.random_range(0..formula.len())).find(varies)
}

/// The same, within the subtree at `root`.
fn varying_node_below(formula: &[Node], root: usize, rng: &mut Rng) -> Option<usize> {
    Some(root + varying_node(subtree(formula, root), rng)?)
}
