//! What a caller asks for, and the checks on it.

pub mod initial;
pub mod job;
pub mod settings;
