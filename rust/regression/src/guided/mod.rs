//! Variation that looks at the data, or that knows a formula to be a sum of terms.

mod bend;
mod collapse;
mod constants;
mod enumeration;
mod factors;
mod focus;
mod graft;
mod guess;
mod holes;
mod library;
mod matching;
mod mending;
mod pursuit;
mod relax;
mod stock;
mod terms;
mod view;

pub use bend::Bend;
pub use collapse::Collapse;
pub use constants::{Jiggle, Prune};
pub use focus::draw_focus;
pub use graft::Graft;
pub use holes::{Fill, HoleCrossover, Loosen};
pub use library::Library;
pub use mending::Mended;
use parsimon_evolve::Rng;
use parsimon_numeric::{Interval, Op, Token, Write, variables};
use parsimon_tree::{Node, Tree, subtree};
pub use pursuit::Pursuit;
use rand::RngExt;
pub use relax::Relax;
pub use stock::Stock;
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

/// Appends `slope` times what `write` appends, plus `offset`.
fn write_line(tree: &mut Tree, slope: f64, offset: f64, write: impl FnOnce(&mut Tree)) {
    let start = tree.len();
    write(tree);
    tree.wrap(start, Op::Mul, |tree| tree.leaf(Token::Constant(slope)));
    if offset != 0.0 {
        tree.wrap(start, Op::Add, |tree| tree.leaf(Token::Constant(offset)));
    }
}

fn hull(values: &[f32]) -> Interval {
    Interval::hull(values.iter().map(|&value| value.into()))
}

fn log_uniform(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low * (high / low).powf(rng.random())
}
