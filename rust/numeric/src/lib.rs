//! Formulas as numbers: the operator table, text, vector kernels, derivatives, least squares and intervals.
//!
//! A formula is a [`Tree`](parsimon_tree::Tree) whose symbols are [`Token`]s. To evaluate it, a [`Machine`] compiles
//! it to a tape of whole-column instructions, derivatives included, and runs that tape on the vector kernel.

pub mod batch;
mod columns;
mod complexity;
mod definitions;
mod derivative;
mod dimension;
pub mod fit;
pub mod infix;
mod interval;
pub mod kernel;
mod loss;
mod lowering;
mod machine;
mod operator;
pub mod oracle;
mod predict;
mod sample;
mod tape;
mod token;
mod vocabulary;

pub use columns::Columns;
pub use complexity::{Complexity, Gauge};
pub use definitions::Definitions;
pub use derivative::derivative;
pub use dimension::{Dimension, UnitRule};
pub use interval::{Bounds, Interval};
pub use kernel::Real;
pub use loss::{Loss, LossFunction, LossKind};
pub use machine::Machine;
pub use operator::Op;
pub use predict::{Predictor, jacobian};
pub use sample::Sample;
pub use token::{Token, Write, columns_of, compact, constants, is_formula, variables};
pub use vocabulary::Vocabulary;
