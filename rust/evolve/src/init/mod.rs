//! Initialisers: operators that need no parent.

mod ptc2;

pub use ptc2::{Ptc2, Sprouts};
