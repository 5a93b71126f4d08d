//! Least-squares fitting of a formula's constants.

mod equations;
mod estimate;
mod fitter;
mod projection;
mod roles;

pub use equations::Equations;
pub use estimate::Estimate;
pub use fitter::{Effort, Fitter};
pub use projection::{Match, Projection};
