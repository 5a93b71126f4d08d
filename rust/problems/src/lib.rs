//! Classic genetic programming problems.

mod ant;

pub use ant::{Ant, Walk};
