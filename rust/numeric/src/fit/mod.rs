//! Least-squares fitting of a formula's constants.

mod equations;
mod projection;
mod estimate;
mod fitter;
mod roles;

pub use equations::Equations;
pub use estimate::Estimate;
pub use fitter::{Effort, Fitter};
pub use projection::{Match, Projection};
