//! The one evolutionary loop, and the parts that plug into it.
//!
//! A [`Problem`] supplies a grammar and scores trees. An [`Algorithm`] names the parts: how to start, select, vary
//! and survive. [`Algorithm::step`] advances a [`Run`] by one generation, on any number of [`Workers`], always with
//! the same result.
//!
//! An [`Engine`] assembles those parts from a plain [`Recipe`](recipe::Recipe). It advances an [`Evolution`], which
//! adds demes and a history.

mod algorithm;
mod any_problem;
mod breeding;
pub mod census;
pub mod checkpoint;
mod demes;
mod engine;
mod evolution;
pub mod gate;
mod history;
mod individual;
pub mod init;
mod memory;
mod problem;
mod random;
pub mod recipe;
mod run;
pub mod select;
pub mod survive;
pub mod vary;
mod workers;

pub use algorithm::Algorithm;
pub use any_problem::{AnyProblem, Size};
pub use breeding::{Breeding, Limits, Place, Scratch, Variation};
pub use demes::Topology;
pub use engine::Engine;
pub use evolution::Evolution;
pub use history::Record;
pub use individual::{Birth, Conduct, Individual};
pub use memory::Memory;
pub use problem::Problem;
pub use random::{Rng, stream};
pub use run::Run;
pub use workers::{Interrupted, Poll, ThreadError, Workers};
