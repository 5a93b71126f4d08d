//! The passes over every cell of a CSV file. What a spelling means is decided in Python, from one example of it.

mod column;
mod grid;

pub use column::{Groups, Spelling};
pub use grid::{BadQuotes, Grid};
