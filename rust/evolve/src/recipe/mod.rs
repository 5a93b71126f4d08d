//! A run of classic genetic programming as plain data. `docs/gp.md` describes each choice.

mod assembly;
mod bounded;
mod check;

pub(crate) use assembly::Assembly;
pub use bounded::{Real, Share, Whole};
use serde::Deserialize;

use crate::select::Distance;
use crate::vary::FairLength;
use crate::{Limits, Size, ThreadError, Topology};

/// The longest programs that are drawn uniformly; their table takes time in the square of this.
pub const MAX_UNIFORM_LENGTH: usize = 5000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Setting(String),
    #[error("the initialiser made no program within max_length and max_depth")]
    NothingFits,
    #[error("cannot resume the run: {0}")]
    Stranger(&'static str),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] ThreadError),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub population_size: Whole<1, 10_000_000>,
    pub max_length: Option<Whole>,
    pub max_depth: Option<Whole>,
    pub init: Init,
    pub seeding: Seeding,
    pub search: Search,
    pub selection: Selection,
    pub elitism: Whole<0>,
    pub crossover: Crossover,
    pub crossover_rate: Share,
    /// The levels of the genetic marker that mates must share.
    pub marker_levels: Option<Whole>,
    /// Each with its weight.
    pub mutation: Vec<(Mutation, Real)>,
    pub mutation_rate: Share,
    pub bloat_control: Vec<BloatControl>,
    pub sharing: Option<Sharing>,
    pub demes: Option<Demes>,
    /// Whether a score holds for one generation only, as in a game or under noise.
    pub rescore: bool,
}

impl Recipe {
    pub(crate) fn limits(&self) -> Limits {
        let limit = |given: Option<Whole>| given.map_or(parsimon_tree::MAX_LENGTH, Whole::get);
        Limits { length: limit(self.max_length), depth: limit(self.max_depth) }
    }

    /// Whether the problem has to report its error on each case.
    pub fn needs_cases(&self) -> bool {
        matches!(self.selection, Selection::Lexicase { .. })
            || self.sharing.is_some_and(|sharing| sharing.distance == Distance::Behaviour)
    }
}

#[derive(Clone, Debug, Deserialize)]
pub enum Init {
    Full {
        min_depth: Whole,
        max_depth: Whole,
    },
    Grow {
        min_depth: Whole,
        max_depth: Whole,
    },
    RampedHalfAndHalf {
        min_depth: Whole,
        max_depth: Whole,
    },
    #[serde(rename = "PTC2")]
    Ptc2 {
        max_length: Whole,
    },
    Uniform {
        length: Whole<1, MAX_UNIFORM_LENGTH>,
    },
    RampedUniform {
        min_length: Option<Whole>,
        max_length: Option<Whole<1, MAX_UNIFORM_LENGTH>>,
    },
    Lagrange {
        start: Box<Init>,
        rounds: Whole<0, 1000>,
    },
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Seeding {
    /// Of the population. Each seed has at least one copy.
    pub share: Share,
    pub mutate: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub enum Search {
    Generational {},
    #[serde(rename = "NSGA2")]
    Nsga2 {
        complexity: Option<Size>,
        accuracy_decimals: Option<Whole<0, 15>>,
        equal_dominates: bool,
    },
    RandomSearch {},
    HillClimbing {
        strict: bool,
    },
    Annealing {
        temperature: Real,
        cooling: Share,
    },
}

impl Search {
    /// The objective that it adds, and the decimals that it rounds the first to.
    pub(crate) fn objectives(self) -> (Option<Size>, Option<u8>) {
        match self {
            Self::Nsga2 { complexity, accuracy_decimals, .. } => {
                (complexity, accuracy_decimals.map(|decimals| decimals.get() as u8))
            }
            _ => (None, None),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub enum Selection {
    Tournament { size: Whole<1, 10_000> },
    CrowdedTournament { size: Whole<1, 10_000> },
    Proportionate {},
    Lexicase { epsilon: bool },
}

/// `internal` is the chance that a point is a function; without it, every node is as likely.
#[derive(Clone, Copy, Debug, Deserialize)]
pub enum Crossover {
    SubtreeCrossover { internal: Option<Share>, children: Whole<1, 2> },
    SizeFairCrossover { internal: Option<Share> },
    HomologousCrossover { internal: Option<Share> },
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub enum Mutation {
    FunctionSwitch {},
    TerminalSwitch {},
    ArgumentSwap {},
    Truncation {},
    GaussianNoise { deviation: Real },
    Growth {},
    SubtreeMutation { max_length: Whole },
    Hoist {},
    SizeFairMutation { length: FairLength },
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub enum BloatControl {
    DynamicLimit { start: Whole, measure: Size, heavy: bool },
    Parsimony { coefficient: Option<Real> },
    Lexicographic {},
    DoubleTournament { pressure: Real<1, 2> },
    Covariant {},
    Tarpeian { rate: Share },
    Equalisation { width: Whole, flat: bool },
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Sharing {
    pub radius: Real,
    pub alpha: Real,
    pub distance: Distance,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Demes {
    pub count: Whole<1, 10_000>,
    pub topology: Topology,
    /// The share of each deme that is replaced.
    pub migration: Share,
    /// Generations from one migration to the next.
    pub interval: Whole,
}
