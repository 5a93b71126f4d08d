//! A normal form for formulas: sums of weighted products of powers.
//!
//! Reading a tree and writing it back folds constants, collects like terms and factors, puts them in one order, and
//! leaves one constant for each degree of freedom. It may widen the domain, as x/x = 1 does, and it may rely on a
//! column being positive. No flag marks a number as fixed: one that is exactly 1, or another exact number, is written
//! as such.

mod arena;
mod exact;
mod functions;
mod regroup;
mod rules;
mod slope;
mod terms;
#[cfg(test)]
mod tests;
mod write;

pub use arena::{Algebra, Hashes, Keep, Part};
pub use exact::Exact;
pub use terms::terms;
pub use write::Style;
