//! The programs of a grammar, by length: counted, listed, and drawn uniformly.
//!
//! One recurrence serves all three. It runs on big integers to count, on `u64` to list by rank, and on floats with
//! a wide exponent to draw.

mod count;
mod descent;
mod table;

pub use count::{Count, Wide};
pub use num_bigint::BigUint;
pub use table::{Space, count_by_depth};
