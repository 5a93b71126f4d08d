//! All that a search has learnt, in a form that can be stored and continued exactly.

use parsimon_evolve::Run;
use parsimon_numeric::{is_formula, variables};
use parsimon_tree::Tree;
use serde::{Deserialize, Serialize};

use crate::schedule::Stage;
use crate::{Error, Settings};

/// Comes first in the stored bytes. Raise it whenever the layout or the meaning of a field changes.
const FORMAT_VERSION: u32 = 1;

/// One generation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Formulas scored so far.
    pub evaluations: u64,
    /// The population's lowest 1 - R^2 on the rows in use.
    pub best_error: f64,
    pub mean_length: f64,
    pub front_size: u32,
    pub rows: u32,
    pub restarts: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub(crate) settings: Settings,
    pub(crate) table: u64,
    pub(crate) run: Run,
    pub(crate) stage: Stage,
    /// The best of the stages that have ended.
    pub(crate) archive: Vec<Tree>,
    /// To be scored in the next generation.
    pub(crate) immigrants: Vec<Tree>,
    /// Formulas scored, each counted by its rows.
    pub(crate) work: u64,
    /// The length of the shortest exact formula, and the generation that found it.
    pub(crate) exact: Option<(usize, u64)>,
    pub history: Vec<Record>,
}

impl State {
    pub fn seed(&self) -> u64 {
        self.run.seed
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(&(FORMAT_VERSION, self)).expect("every field can be serialised")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged = |_| Error::State("it is damaged".into());
        match postcard::take_from_bytes(bytes).map_err(damaged)? {
            (FORMAT_VERSION, rest) => postcard::from_bytes(rest).map_err(damaged),
            (version, _) => {
                Err(Error::State(format!("it has format {version}, and this version reads {FORMAT_VERSION}")))
            }
        }
    }

    /// Whether it could have come from a table of this shape.
    pub(crate) fn is_sound(&self, rows: usize, width: usize) -> bool {
        let population = &self.run.population;
        let mut trees =
            population.iter().map(|individual| &individual.tree).chain(&self.archive).chain(&self.immigrants);
        (1..=rows).contains(&self.stage.rows)
            && population.iter().all(|individual| individual.objectives.len() == 2)
            && trees.all(|tree| is_formula(tree) && variables(tree).all(|column| column < width))
    }
}
