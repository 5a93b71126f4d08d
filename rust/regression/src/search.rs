//! Drives the loop through its stages, within a budget.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use parsimon_evolve::{Algorithm, Individual, Run, Workers, stream};
use parsimon_numeric::Machine;
use parsimon_numeric::fit::Effort;
use parsimon_tree::Tree;

use crate::archive::{Crew, best_of, leaders};
use crate::baseline::linear_models;
use crate::finish::{self, Front};
use crate::guided::{Library, enumerate};
use crate::noise::choose_loss;
use crate::problem::{Regression, Workspace};
use crate::safety::Safety;
use crate::schedule::{Stage, Turn};
use crate::table::{Data, Table, Units};
use crate::{Error, Input, Loss, Settings, State, recipe};

/// The work of a search that is given no budget, in formulas scored times their rows.
const DEFAULT_WORK: u64 = 100_000_000;
/// What scoring a formula costs besides its rows, in rows.
const OVERHEAD: u64 = 500;
/// Generations spent on shortening an exact formula.
const ENCORE: u64 = 6;
/// Generations between two looks at the noise.
const NOISE_INTERVAL: u64 = 6;

/// Counted from the start of [`Search::run`]. With neither limit, the search does a fixed amount of work.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    pub generations: Option<u64>,
    /// When the front should be ready.
    pub deadline: Option<Instant>,
}

pub struct Search<'a> {
    table: Table<'a>,
    problem: Regression,
    algorithm: Algorithm<Regression>,
    crew: Crew,
    /// The largest sample, under the current loss.
    reference: Data<f32>,
    state: State,
    work_at_start: u64,
}

impl<'a> Search<'a> {
    /// `initial` formulas are in the user's units, and read only columns that the table has.
    pub fn new(
        input: Input<'a>,
        settings: Settings,
        seed: u64,
        initial: &[Tree],
        threads: usize,
    ) -> Result<Self, Error> {
        let table = Table::new(input, seed)?;
        let state = State {
            table: table.fingerprint,
            run: Run::new(seed),
            stage: Stage::first(&settings, table.rows(), settings.loss.unwrap_or(Loss::Squared), 0),
            archive: Vec::new(),
            immigrants: initial.iter().map(|formula| table.convert(formula, Units::Search)).collect(),
            champion: None,
            work: 0,
            exact: None,
            history: Vec::new(),
            settings,
        };
        let mut search = Self::assemble(table, state, threads)?;
        if search.problem.settings.guided().is_some_and(|guided| guided.informed_seeds) {
            let mut models =
                linear_models(&search.reference.sample, &search.table.usable, search.problem.settings.max_length);
            models.retain(|model| search.problem.vocabulary.permits(model));
            search.state.archive = models;
        }
        initial.iter().enumerate().try_for_each(|(index, formula)| search.check_initial(index, formula))?;
        Ok(search)
    }

    pub fn resume(input: Input<'a>, settings: &Settings, state: State, threads: usize) -> Result<Self, Error> {
        let table = Table::new(input, state.seed())?;
        let faults = [
            (table.fingerprint != state.table, "it was made from other data"),
            (*settings != state.settings, "it was made with other settings; only the budgets and n_jobs may change"),
            (!state.is_sound(table.rows(), input.x.ncols()), "it is damaged"),
        ];
        match faults.into_iter().find(|fault| fault.0) {
            Some((_, fault)) => Err(Error::State(fault.into())),
            None => Self::assemble(table, state, threads),
        }
    }

    fn assemble(table: Table<'a>, state: State, threads: usize) -> Result<Self, Error> {
        let (settings, vocabulary) = (state.settings.clone(), state.settings.validate()?);
        if settings.loss == Some(Loss::Relative) && !table.allows_relative {
            return Err(Error::Table("the relative loss divides by y, and y has a zero".into()));
        }
        let ranges = table.ranges(Units::Search);
        let reference = table.data(table.rows(), state.stage.loss, Units::Search);
        let problem = Regression {
            vocabulary,
            grammar: vocabulary.grammar(&table.usable, ranges.len()),
            positive: table.usable.iter().copied().filter(|&column| ranges[column].low > 0.0).collect(),
            safety: Safety::new(&reference.sample, &ranges),
            library: Library::default(),
            data: table.data(state.stage.rows, state.stage.loss, Units::Search),
            evidence: state.stage.evidence(),
            usable: table.usable.len(),
            bar: Vec::new(),
            ranges,
            settings,
        };
        let algorithm = recipe::algorithm(&problem.settings);
        let mut search = Self {
            table,
            problem,
            algorithm,
            crew: Workers::new(threads)?,
            reference,
            work_at_start: state.work,
            state,
        };
        search.stock_library();
        Ok(search)
    }

    fn check_initial(&self, index: usize, formula: &Tree) -> Result<(), Error> {
        let fault = |fault| Err(Error::Setting(format!("initial formula {index} {fault}")));
        let mut normal = self.table.convert(formula, Units::Search);
        if formula.len() > self.problem.settings.max_length {
            return fault(format!("has {} nodes, which is more than max_length", formula.len()));
        }
        if !Machine::default().squared_error(&normal, &self.reference.sample).is_finite() {
            return fault("is not finite on every row".into());
        }
        match self.problem.normalise(&mut normal, &mut Default::default()) {
            Some(_) if !self.problem.vocabulary.permits(&normal) => {
                fault("uses an operator that is not among `operators`".into())
            }
            _ => Ok(()),
        }
    }

    /// Each epoch has a library of its own, which adds variety where not every expression fits in.
    fn stock_library(&mut self) {
        if self
            .problem
            .settings
            .guided()
            .is_some_and(|guided| guided.grafting || guided.informed_seeds || guided.bending)
        {
            let data = self.table.data(self.table.rows().min(Library::MAX_ROWS), Loss::Squared, Units::Search);
            let mut rng = stream(&[self.state.seed(), self.state.stage.epoch]);
            self.problem.library = enumerate(&data.sample, &self.table.usable, self.problem.vocabulary, &mut rng);
        }
    }

    /// The share of the default amount of work that the latest [`run`](Self::run) has done.
    pub fn work_done(&self) -> f64 {
        (self.state.work - self.work_at_start) as f64 / DEFAULT_WORK as f64
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// Runs generations until the budget is spent, nothing is left to gain, or `observe` breaks after one of them.
    pub fn run<Stop>(
        &mut self,
        budget: Budget,
        mut observe: impl FnMut(&mut Self) -> ControlFlow<Stop>,
    ) -> Option<Stop> {
        let first_generation = self.state.run.generation;
        self.work_at_start = self.state.work;
        let mut last = Duration::ZERO;
        loop {
            let (start, generations) = (Instant::now(), self.state.run.generation - first_generation);
            let spent = match budget {
                Budget { generations: None, deadline: None } => self.work_done() >= 1.0,
                Budget { generations: limit, deadline } => {
                    let late =
                        |deadline| start + last / 2 + finish::duration(&self.table, self.crew.threads()) >= deadline;
                    limit.is_some_and(|limit| generations >= limit) || generations > 0 && deadline.is_some_and(late)
                }
            };
            if spent || self.is_solved() {
                return None;
            }
            self.step();
            last = start.elapsed();
            if let ControlFlow::Break(stop) = observe(self) {
                return Some(stop);
            }
        }
    }

    fn is_solved(&self) -> bool {
        let generation = self.state.run.generation;
        generation > 0 && (self.table.usable.is_empty() || self.table.rows() <= 2)
            || self.state.exact.is_some_and(|(_, found)| generation >= found + ENCORE)
    }

    /// Runs one generation.
    pub fn step(&mut self) {
        let State { run, immigrants, stage, work, .. } = &mut self.state;
        self.problem.set_bar(&run.population);
        self.algorithm.step(&self.problem, run, &mut self.crew, immigrants);
        immigrants.clear();
        *work += self.algorithm.population_size as u64 * (stage.rows as u64 + OVERHEAD);

        let error = self.crown();
        self.state.record(self.problem.data.share(error));
        if error <= 10.0 * self.problem.data.floor() {
            self.look_for_exact();
        }
        if self.state.exact.is_none() {
            self.turn();
        }
    }

    /// Makes the population's best formula the champion if it is more accurate, and returns its sum of squares.
    fn crown(&mut self) -> f64 {
        let best = self.state.run.population.iter().min_by(|a, b| a.objectives[0].total_cmp(&b.objectives[0]));
        let Some(best) = best else { return f64::INFINITY };
        let Workspace { fitter, trees: [formula, _], .. } = &mut self.crew.local().0;
        self.problem.formula(&best.tree, formula);
        let error = fitter.fit(formula, &self.problem.data.sample, Effort::new(0, 0.0)).unwrap_or(f64::INFINITY);
        if self.state.champion.as_ref().is_none_or(|champion| error < champion.0) {
            self.state.champion = Some((error, formula.clone()));
        }
        error
    }

    /// The best of the archive, the champion and the population's leading `fronts`.
    fn harvest(&mut self, fronts: u32) -> Vec<Tree> {
        let mut formulas = self.state.archive.clone();
        formulas.extend(self.state.champion.iter().map(|(_, formula)| formula.clone()));
        formulas.extend(leaders(&self.problem, &self.state.run.population, fronts));
        best_of(&self.problem, formulas, &self.reference, &mut self.crew)
    }

    /// `f32` cannot tell an exact formula from a very good one, so the leaders are tried in `f64`.
    fn look_for_exact(&mut self) {
        let shortest = self.state.exact.map_or(usize::MAX, |(length, _)| length);
        let mut formulas = leaders(&self.problem, &self.state.run.population, 1);
        let machine = &mut self.crew.local().0.fitter.machine;
        let is_close = |formula: &Tree| {
            self.problem.settings.guided().is_none()
                || machine.squared_error(formula, &self.problem.data.sample) <= 10.0 * self.problem.data.floor()
        };
        formulas = formulas.into_iter().filter(|formula| formula.len() < shortest).filter(is_close).collect();
        if let Some(length) = finish::shortest_exact(&self.table, formulas, self.state.stage.loss) {
            self.state.exact = Some((length, self.state.run.generation));
        }
    }

    /// Moves to the next stage if it is time.
    fn turn(&mut self) {
        let State { run, stage, settings, history, .. } = &mut self.state;
        let (before, share) = (*stage, history.last().map_or(1.0, |record| record.best_error));
        let mut turn = stage.advance(&run.population, share, settings, self.table.rows());
        if turn.is_none() && settings.loss.is_none() && run.generation % NOISE_INTERVAL == 2 {
            let formulas = most_accurate(&self.problem, &run.population);
            let loss = choose_loss(&self.table, &formulas, stage.rows.min(1024), stage.loss);
            if loss != stage.loss {
                (*stage, turn) = (stage.continued(stage.rows, loss), Some(Turn::Rescore));
            }
        }
        let Some(turn) = turn else { return };

        let Stage { rows, loss, .. } = self.state.stage;
        if loss != before.loss {
            self.reference = self.table.data(self.table.rows(), loss, Units::Search);
        }
        (self.state.archive, self.state.champion) = (self.harvest(1), None);
        let population = self.state.run.restart().into_iter().map(|individual| individual.tree);
        self.problem.evidence = self.state.stage.evidence();
        self.problem.data = self.table.data(rows, loss, Units::Search);
        match turn {
            Turn::Restart => self.stock_library(),
            Turn::Merge => self.state.immigrants = population.chain(self.state.archive.iter().cloned()).collect(),
            Turn::Rescore => self.state.immigrants = population.collect(),
        }
    }

    /// Finishes a copy of the best formulas so far. The run is left as it was.
    pub fn front(&mut self) -> Front {
        let formulas = self.harvest(2);
        finish::finish(&self.table, &self.problem, formulas, &mut self.crew)
    }
}

/// The most accurate formula, and one from the middle of the front, which has less room to fit the noise.
fn most_accurate(problem: &Regression, population: &[Individual]) -> Vec<Tree> {
    let mut formulas = leaders(problem, population, 1);
    formulas.sort_by_key(|formula| std::cmp::Reverse(formula.len()));
    let step = formulas.len() / 2 + 1;
    formulas.into_iter().step_by(step).collect()
}
