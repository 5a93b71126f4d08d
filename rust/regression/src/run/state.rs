//! All that a run has learnt, in a form that can be stored and continued exactly.

use parsimon_evolve::Run;
use parsimon_evolve::checkpoint::Format;
use parsimon_numeric::{is_formula, variables};
use parsimon_tree::{Tree, mix};
use serde::{Deserialize, Serialize};

use crate::search::schedule::Stage;
use crate::search::validation::Validated;
use crate::table::{Rare, most_rows};
use crate::{Error, Job, Settings};

pub const FORMAT: Format = Format { kind: "regression", version: 1 };

/// One generation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Formulas scored so far.
    pub evaluations: u64,
    /// 1 - R^2 of the population's best formula, on the rows in use.
    pub best_error: f64,
    /// The least so far, if there are validation data.
    pub validation_loss: Option<f64>,
    pub mean_length: f64,
    pub front_size: u32,
    pub rows: u32,
    pub restarts: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub(crate) settings: Settings,
    /// The fingerprint of the data.
    pub(crate) data: u64,
    /// That of the initial formulas.
    pub(crate) initial: u64,
    pub(crate) islands: Vec<Island>,
}

/// One population, and what it has found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Island {
    pub run: Run,
    pub stage: Stage,
    /// The best of the stages that have ended.
    pub archive: Vec<Tree>,
    /// The most accurate formula of this stage, with its error. A plainer one may have pushed it out.
    pub champion: Option<(f64, Tree)>,
    /// To be scored in the next generation.
    pub immigrants: Vec<Tree>,
    /// The expression that this epoch's library dwells on.
    pub focus: Option<Tree>,
    pub rare: Rare,
    pub validated: Option<Validated>,
    /// Formulas scored, each counted by its rows.
    pub work: u64,
    /// The length of the shortest exact formula, and the generation that found it.
    pub exact: Option<(usize, u64)>,
    /// The times that it has received formulas from another island.
    pub migrations: u64,
    pub history: Vec<Record>,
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

impl Island {
    pub fn new(seed: u64, stage: Stage) -> Self {
        Self {
            run: Run::new(seed),
            stage,
            archive: Vec::new(),
            champion: None,
            immigrants: Vec::new(),
            focus: None,
            rare: Rare::default(),
            validated: None,
            work: 0,
            exact: None,
            migrations: 0,
            history: Vec::new(),
        }
    }

    /// Adds the generation that has just ended to the history.
    pub fn record(&mut self, best_error: f64) {
        let population = &self.run.population;
        let nodes: usize = population.iter().map(|individual| individual.tree.len()).sum();
        self.history.push(Record {
            evaluations: self.run.evaluations,
            best_error,
            validation_loss: self.validated.as_ref().map(|best| best.loss),
            mean_length: nodes as f64 / population.len().max(1) as f64,
            front_size: population.iter().filter(|individual| individual.rank == 0).count() as u32,
            rows: self.stage.rows as u32,
            restarts: self.stage.epoch as u32,
        });
    }

    /// The fitted formulas that it keeps outside its population.
    pub fn treasures(&self) -> impl Iterator<Item = &Tree> {
        let champion = self.champion.iter().map(|(_, formula)| formula);
        self.archive.iter().chain(champion).chain(self.validated.iter().map(|best| &best.formula))
    }

    /// Whether it could have come from this job.
    pub fn is_sound(&self, job: &Job) -> bool {
        let population = &self.run.population;
        let is_usable = |tree: &Tree| {
            is_formula(tree)
                && variables(tree).all(|column| column < job.input.x.width())
                && job.definitions.cover(tree)
                && job.definitions.can_spell_out(tree)
        };
        (1..=most_rows(job)).contains(&self.stage.rows)
            && self.history.len() as u64 == self.run.generation
            && self.migrations <= self.run.generation
            && self.rare.is_sound(job.input)
            && population.len() <= job.settings.population_size
            && population.iter().all(|individual| individual.objectives.len() == 2 && is_usable(&individual.tree))
            && self.treasures().chain(&self.immigrants).chain(&self.focus).all(is_usable)
    }
}
