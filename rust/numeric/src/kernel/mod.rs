//! The vector kernels, each compiled for every instruction set and chosen at run time.

mod interpreter;
mod level;
mod real;
mod single;
mod sums;

pub(crate) use interpreter::{Lanewise, Scratch, run, run_on_slices};
pub use level::{LevelError, available_levels, force_level, level_name};
pub use real::Real;
pub use sums::{add_gram, add_products, add_scaled, dot, multiply, scale_rows};
