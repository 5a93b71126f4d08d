//! Crossovers and mutations that work on any grammar.

mod crossover;
mod mixture;
mod mutation;
mod points;

pub use crossover::SubtreeCrossover;
pub use mixture::Mixture;
pub use mutation::{GaussianNoise, Growth, SubtreeMutation, Switch, Truncation};
pub use points::Points;
