//! Small expressions with their values, computed once, for matching against residuals.

use parsimon_evolve::Rng;
use parsimon_numeric::Columns;
use parsimon_tree::{Node, Tree};
use rand::RngExt;

/// Entries, simplest first. No two have the same values, up to a factor.
#[derive(Default)]
pub struct Library {
    pub(super) trees: Vec<Tree>,
    pub(super) values: Columns<f32>,
}

impl Library {
    pub const MAX_ROWS: usize = 2048;

    pub fn rows(&self) -> usize {
        self.values.rows()
    }

    pub fn tree(&self, entry: usize) -> &[Node] {
        &self.trees[entry]
    }

    /// Padded with zeros.
    pub fn values(&self, entry: usize) -> &[f32] {
        self.values.padded(entry)
    }

    /// Draws an entry, favouring the simple ones.
    pub fn draw(&self, rng: &mut Rng) -> Option<usize> {
        let fraction: f64 = rng.random();
        let fraction = if rng.random_bool(0.3) { fraction } else { fraction.powi(4) };
        (!self.trees.is_empty()).then_some((fraction * self.trees.len() as f64) as usize)
    }
}
