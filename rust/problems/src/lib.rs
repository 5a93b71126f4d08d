//! Classic genetic programming problems.

mod ant;
mod boolean;
mod curve;
mod regression;
mod trail;

pub use ant::{Ant, Walk};
pub use boolean::{Boolean, Connective, permutation_class};
pub use curve::Curve;
pub use regression::{Regression, Scoring};
pub use trail::{SANTA_FE, Trail};

/// Why a problem cannot be set up.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);
