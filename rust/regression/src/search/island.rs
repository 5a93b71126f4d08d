//! One population, with what it has found and its history. It is all that a search needs to go on.

use parsimon_evolve::Run;
use parsimon_numeric::{is_formula, variables};
use parsimon_tree::Tree;
use serde::{Deserialize, Serialize};

use super::schedule::Stage;
use super::validation::Validated;
use crate::Job;
use crate::table::{Rare, most_rows};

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
