//! All that a run has learnt, in a form that can be stored and continued exactly.

use parsimon_evolve::checkpoint::Format;
use parsimon_tree::{Tree, mix};
use serde::{Deserialize, Serialize};

use crate::search::island::Island;
use crate::{Error, Job, Settings};

pub const FORMAT: Format = Format { kind: "regression", version: 1 };

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub(crate) settings: Settings,
    /// The fingerprint of the data.
    pub(crate) data: u64,
    /// That of the initial formulas.
    pub(crate) initial: u64,
    pub(crate) islands: Vec<Island>,
}

impl State {
    pub(crate) fn of(job: &Job, islands: &[Island]) -> Self {
        let initial = job.initial.iter().map(Tree::fingerprint).fold(0, mix);
        Self { settings: job.settings.clone(), data: job.survey.fingerprint, initial, islands: islands.to_vec() }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.encode(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        FORMAT.decode(bytes).map_err(|error| Error::State(error.to_string()))
    }

    /// Whether `job` may continue it. A `seed` must be the one that it began with.
    pub(crate) fn check(&self, job: &Job, seed: Option<u64>) -> Result<(), Error> {
        let is_sound =
            || self.islands.len() == job.settings.islands && self.islands.iter().all(|island| island.is_sound(job));
        let wanted = Self::of(job, &[]);
        let fault = if self.data != wanted.data {
            "it was made from other data"
        } else if self.settings != wanted.settings || self.initial != wanted.initial {
            "it was made with other settings; only the budgets and n_jobs may change"
        } else if !is_sound() {
            "it is damaged"
        } else if seed.is_some_and(|seed| seed != self.islands[0].run.seed) {
            "it was made with another random_state; None continues its own"
        } else {
            return Ok(());
        };
        Err(Error::State(fault.into()))
    }
}
