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
    /// 1 - R^2 of the population's best formula, on the rows in use.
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
    /// The most accurate formula of this stage, with its error. A plainer one may have pushed it out.
    pub(crate) champion: Option<(f64, Tree)>,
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

    /// Adds the generation that has just ended to the history.
    pub(crate) fn record(&mut self, best_error: f64) {
        let population = &self.run.population;
        let nodes: usize = population.iter().map(|individual| individual.tree.len()).sum();
        self.history.push(Record {
            evaluations: self.run.evaluations,
            best_error,
            mean_length: nodes as f64 / population.len().max(1) as f64,
            front_size: population.iter().filter(|individual| individual.rank == 0).count() as u32,
            rows: self.stage.rows as u32,
            restarts: self.stage.epoch as u32,
        });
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
        let mut trees = population
            .iter()
            .map(|individual| &individual.tree)
            .chain(&self.archive)
            .chain(&self.immigrants)
            .chain(self.champion.iter().map(|(_, tree)| tree));
        (1..=rows).contains(&self.stage.rows)
            && population.iter().all(|individual| individual.objectives.len() == 2)
            && trees.all(|tree| is_formula(tree) && variables(tree).all(|column| column < width))
    }
}
