//! Checks that every child passes on its way to the pool, before and after it is scored.

mod births;
mod dynamic_limit;
mod equalisation;
mod housekeeping;
mod tarpeian;

pub use births::{Births, Outcome, Registry};
pub use dynamic_limit::DynamicLimit;
pub use equalisation::Equalisation;
pub use housekeeping::{AskForCases, DistinctStart, Inheritance};
pub use tarpeian::Tarpeian;

use crate::{Individual, Memory};

/// A gate sees the children on one thread, in a fixed order. It refuses one by clearing its tree, and the loop then
/// breeds another in its place. `parents` is empty in the first generation.
pub trait Gate: Send + Sync {
    /// Starts a generation.
    fn begin(&mut self, _parents: &[Individual]) {}

    /// Before scoring. A child that is given objectives here is not scored.
    fn screen(&mut self, _children: &mut [Individual], _parents: &[Individual]) {}

    /// After scoring.
    fn review(&mut self, _children: &mut [Individual], _parents: &[Individual]) {}

    /// Whatever it carries from one generation to the next, and cannot work out from the population.
    fn memory(&self) -> Memory {
        Memory::default()
    }

    fn recall(&mut self, _memory: &Memory) {}
}
