//! What the user knows before the search.

mod stated;

pub use stated::{Knowledge, UnitTable};
