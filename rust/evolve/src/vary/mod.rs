//! Crossovers and mutations that work on any grammar.

mod crossover;
mod mixture;
mod mutation;
mod points;
mod size_fair;

pub use crossover::{Exchange, SubtreeCrossover, Twins};
pub use mixture::Mixture;
pub use mutation::{
    ArgumentSwap, GaussianNoise, Growth, Hoist, OwnParent, Reproduction, SubtreeMutation, Switch, Truncation,
};
pub use points::Points;
pub use size_fair::{FairLength, SizeFairCrossover, SizeFairMutation};
