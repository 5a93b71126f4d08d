//! Initialisers: operators that need no parent.

mod depth;
mod lagrange;
mod ptc2;
mod seeded;
mod uniform;

pub use depth::ByDepth;
pub use lagrange::{Given, without_selection};
pub use ptc2::{Ptc2, Sprouts};
pub use seeded::Seeded;
pub use uniform::Uniform;
