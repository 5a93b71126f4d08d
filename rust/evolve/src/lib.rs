//! The one evolutionary loop, and the parts that plug into it.
//!
//! A [`Problem`] supplies a grammar and scores trees. An [`Algorithm`] names the parts: how to start, select, vary
//! and survive. [`Algorithm::step`] advances a [`Run`] by one generation, on any number of [`Workers`], always with
//! the same result.

mod algorithm;
mod breeding;
pub mod init;
mod problem;
mod random;
mod run;
pub mod select;
pub mod survive;
pub mod vary;
mod workers;

pub use algorithm::Algorithm;
pub use breeding::{Breeding, Limits, Scratch, Variation};
pub use problem::{Individual, Problem};
pub use random::{Rng, stream};
pub use run::Run;
pub use workers::{ThreadError, Workers};
