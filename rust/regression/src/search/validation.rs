//! Following the loss on held-out rows, for early stopping.

use parsimon_numeric::Loss;
use parsimon_numeric::batch::{Blocks, Input};
use parsimon_tree::Tree;
use serde::{Deserialize, Serialize};

use crate::table::{Scaling, Table};

/// The most rows that are looked at in each generation.
const MAX_ROWS: usize = 4096;
/// A loss has improved when it has fallen by this share.
const PROGRESS: f64 = 1e-3;

/// The formula with the least loss on the held-out rows so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validated {
    pub formula: Tree,
    pub loss: f64,
    /// The generations that had run when it was found.
    pub generation: u64,
}

/// The best of `formulas`, which are in the search's units, if it improves on the `best` so far.
pub fn improvement(
    mut formulas: Vec<Tree>,
    (table, held_out, loss): (&Table, Input, &Loss),
    best: Option<&Validated>,
    generation: u64,
) -> Option<Validated> {
    let converted: Vec<Tree> = formulas.iter().map(|formula| table.convert(formula, Scaling::User)).collect();
    let (nodes, rows) = (Vec::from_iter(converted.iter().map(|tree| &tree[..])), held_out.spread(MAX_ROWS));
    let mut errors = vec![0.0; nodes.len()];
    Blocks::<f64>::new(&nodes, rows.x.width(), loss, &table.definitions).add_errors(rows, &mut errors);
    let finite = errors.into_iter().enumerate().filter(|(_, error)| error.is_finite());
    let (place, error) = finite.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let loss = error / rows.total_weight();
    let improves = best.is_none_or(|best| loss < (1.0 - PROGRESS) * best.loss);
    improves.then(|| Validated { formula: formulas.swap_remove(place), loss, generation })
}
