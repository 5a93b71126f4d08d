//! Small expressions with their values, computed once, for matching against residuals.

mod curve;
mod enumeration;
mod stock;

use std::collections::HashMap;

pub use curve::{Curve, hull, log_uniform, write_line};
use parsimon_evolve::Rng;
use parsimon_numeric::{Columns, Dimension};
use parsimon_tree::{Node, Tree};
use rand::RngExt;
pub use stock::{MAX_FACTORS, Stock};

/// Entries, simplest first. No two have the same values, up to a factor.
#[derive(Default)]
pub struct Library {
    trees: Vec<Tree>,
    values: Columns<f32>,
    /// The entries of each dimension. Unless units narrow the search, all count as pure numbers.
    shelves: HashMap<[i32; Dimension::BASES], Vec<usize>>,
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

    /// The entries with this dimension.
    pub fn shelf(&self, dimension: Dimension) -> &[usize] {
        self.shelves.get(&dimension.key()).map_or(&[], |shelf| shelf)
    }
}

/// Draws an entry from a `shelf`, favouring the simple ones.
pub fn draw(shelf: &[usize], rng: &mut Rng) -> Option<usize> {
    const EVEN: f64 = 0.3;
    let drawn: f64 = rng.random();
    let fraction = if drawn < EVEN { drawn * EVEN.recip() } else { ((drawn - EVEN) * (1.0 - EVEN).recip()).powi(4) };
    shelf.get((fraction * shelf.len() as f64) as usize).copied()
}
