//! How much speaks for a formula: the likelihood of its errors, the length of its description, and its hazards.

pub mod description;
pub mod likelihood;
pub mod safety;
