//! Takes one island through its generations and stages.

pub mod archive;
mod audit;
mod baseline;
pub mod budget;
mod initial;
pub mod island;
mod noise;
mod recipe;
pub mod schedule;
pub mod validation;

use std::time::{Duration, Instant};

use parsimon_evolve::{Algorithm, Individual, Interrupted, Poll, Workers, stream};
use parsimon_numeric::fit::Effort;
use parsimon_numeric::{Loss, LossKind};
use parsimon_tree::Tree;

use self::archive::{best_of, leaders};
use self::baseline::linear_models;
use self::budget::Goal;
use self::island::Island;
use self::schedule::{Stage, Turn};
use crate::evidence::safety::LAWLIKE;
use crate::finish::{self, Front, Pace};
use crate::guided::draw_focus;
use crate::knowledge::Monomials;
use crate::problem::{Crew, Regression};
use crate::table::{Data, Scaling, Table, most_rows};
use crate::{Error, Job};

/// What scoring a formula costs besides its rows, in rows.
const OVERHEAD: u64 = 500;
/// Generations spent on shortening an exact formula.
const ENCORE: u64 = 6;
/// Units leave few ways to write a formula of up to this length, so it gets a third of the encore.
const BRIEF: usize = 20;
/// Generations between two looks at the noise.
const NOISE_INTERVAL: u64 = 6;

pub struct Search<'a> {
    job: Job<'a>,
    pub(crate) table: Table<'a>,
    problem: Regression,
    algorithm: Algorithm<Regression>,
    crew: Crew,
    /// The largest sample, under the current loss.
    reference: Data<f32>,
    /// Whether the problem has the library of this epoch and these rows.
    is_stocked: bool,
    pub(crate) island: Island,
}

impl<'a> Search<'a> {
    pub fn new(job: &Job<'a>, seed: u64) -> Result<Self, Error> {
        let mut search = Self::resume(job, Island::new(seed, Stage::first(&job.settings, most_rows(job), false, 0)))?;
        let Self { table, problem, reference, island, .. } = &mut search;
        if !reference.likelihood.total.is_finite() {
            return Err(Error::Setting(
                "the loss must be finite and not negative when the prediction is the mean of y".into(),
            ));
        }
        if job.settings.guided().is_some_and(|guided| guided.informed_seeds) {
            island.archive = linear_models(&reference.sample, table.usable(), job.settings.max_length);
            island.archive.extend(problem.prior.monomials.iter().flat_map(Monomials::models));
            island.archive.retain(|model| problem.permits(model));
        }
        island.immigrants = initial::seeds(job, table, problem)?;
        Ok(search)
    }

    pub(crate) fn resume(job: &Job<'a>, island: Island) -> Result<Self, Error> {
        let (table, reference, problem) = prepare(job, &island);
        let (algorithm, crew) = (recipe::algorithm(&job.settings, &job.prior), Workers::new(job.threads)?);
        Ok(Self { job: job.clone(), table, problem, algorithm, crew, reference, is_stocked: false, island })
    }

    fn loss(&self) -> Loss {
        self.job.loss(self.island.stage.is_relative)
    }

    /// How long before a deadline the generations must end.
    pub(crate) fn time_to_finish(&self) -> Duration {
        finish::duration(&self.table, self.crew.threads())
    }

    /// Runs generations until the goal is met, the `end` has come, or nothing is left to gain.
    /// `watch` sees the search after each. A first generation is never cut short by the clock.
    pub(crate) fn run<Watcher>(
        &mut self,
        (goal, end): (Goal, Option<Instant>),
        watcher: &mut Watcher,
        stop: impl Fn(&mut Watcher) -> bool,
        watch: impl Fn(&mut Watcher, &mut Self),
    ) {
        let (first, mut last) = (self.island.run.generation, Duration::ZERO);
        while !goal.is_met(&self.island) && !is_solved(&self.job, &self.island) && !stop(watcher) {
            let (start, end) = (Instant::now(), end.filter(|_| self.island.run.generation > first));
            let is_past = |time: Instant| end.is_some_and(|end| time >= end);
            if is_past(start + last / 2) || self.step(&mut || stop(watcher) || is_past(Instant::now() - last)).is_err()
            {
                return;
            }
            last = start.elapsed();
            watch(watcher, self);
        }
    }

    /// Runs one generation, or none if `stop` says so.
    pub fn step(&mut self, stop: Poll) -> Result<(), Interrupted> {
        let Island { run, immigrants, stage, work, focus, .. } = &mut self.island;
        if !std::mem::replace(&mut self.is_stocked, true) {
            self.problem.stock_library(&self.table, focus.as_ref(), &mut stream(&[run.seed, stage.epoch]));
        }
        self.problem.set_bar(&run.population);
        self.algorithm.step(&self.problem, run, &mut self.crew, immigrants, stop)?;
        immigrants.clear();
        *work += self.algorithm.population_size as u64 * (stage.rows as u64 + OVERHEAD);

        let (error, likelihood) = (self.crown(), self.problem.data.likelihood);
        self.validate();
        self.island.record(likelihood.share(error));
        let refuted = if error <= 10.0 * likelihood.floor { self.look_for_exact() } else { None };
        if self.island.exact.is_none() {
            let stage = self.island.stage;
            if let Some(turn) = refuted.or_else(|| self.audit_champion()).or_else(|| self.advance()) {
                self.turn(turn, stage);
            }
        }
        Ok(())
    }

    /// Makes the population's best formula the champion if it is more accurate, and returns its error.
    fn crown(&mut self) -> f64 {
        let best = self.island.run.population.iter().min_by(|a, b| a.objectives[0].total_cmp(&b.objectives[0]));
        let Some(best) = best else { return f64::INFINITY };
        let (problem, workspace) = (&self.problem, &mut self.crew.local().0);
        let mut formula = std::mem::take(&mut workspace.trees[0]);
        problem.formula(&best.tree, &mut formula);
        let error = workspace.fitter.fit(&mut formula, &problem.data.sample, Effort::new(0, 0.0));
        let error =
            error.and_then(|error| problem.restrain(&mut formula, error, f64::INFINITY, &problem.data, workspace));
        let error = error.unwrap_or(f64::INFINITY);
        if self.island.champion.as_ref().is_none_or(|champion| error < champion.0) {
            self.island.champion = Some((error, formula.clone()));
        }
        workspace.trees[0] = formula;
        error
    }

    fn validate(&mut self) {
        let Some(held_out) = self.job.validation else { return };
        let mut formulas = leaders(&self.problem, &self.island.run.population, 1);
        if self.job.settings.guided().is_none() {
            formulas = best_of(&self.problem, formulas, &self.problem.data, &mut self.crew);
        }
        let (rows, Island { validated, run, .. }) = ((&self.table, held_out, &self.loss()), &mut self.island);
        *validated = validation::improvement(formulas, rows, validated.as_ref(), run.generation).or(validated.take());
    }

    /// The best of what the island keeps, and of the population's leading `fronts`.
    fn harvest(&mut self, fronts: u32) -> Vec<Tree> {
        let formulas = self.island.treasures().cloned().chain(self.leaders(&self.island, fronts)).collect();
        best_of(&self.problem, formulas, &self.reference, &mut self.crew)
    }

    /// Adds to the archive those of `formulas` that are best on so many `rows`.
    pub(crate) fn adopt(&mut self, formulas: Vec<Tree>, rows: usize) {
        let data = self.table.data(rows, &self.loss(), Scaling::Search);
        self.island.archive.extend(best_of(&self.problem, formulas, &data, &mut self.crew));
    }

    pub(crate) fn leaders(&self, island: &Island, fronts: u32) -> Vec<Tree> {
        leaders(&self.problem, &island.run.population, fronts)
    }

    /// Moves to the next stage if it is time.
    fn advance(&mut self) -> Option<Turn> {
        let Island { run, stage, history, .. } = &mut self.island;
        let share = history.last().map_or(1.0, |record| record.best_error);
        let turn = stage.advance(&run.population, share, &self.job.settings, self.table.rows());
        if turn.is_none() && self.job.chooses_loss() && run.generation % NOISE_INTERVAL == 2 {
            let formulas = most_accurate(&self.problem, &run.population);
            if noise::is_relative(&self.table, &formulas, stage.rows.min(1024), stage.is_relative) != stage.is_relative
            {
                *stage = stage.continued(stage.rows, !stage.is_relative);
                return Some(Turn::Rescore);
            }
        }
        turn
    }

    /// Makes everything ready for the stage that follows the one `before`.
    fn turn(&mut self, turn: Turn, before: Stage) {
        let (stage, loss) = (self.island.stage, self.loss());
        if turn == Turn::Resample {
            (self.table, self.reference, self.problem) = prepare(&self.job, &self.island);
        } else if stage.is_relative != before.is_relative {
            self.reference = self.table.data(self.table.rows(), &loss, Scaling::Search);
            self.island.validated = None;
            self.validate();
        }
        (self.island.archive, self.island.champion) = (self.harvest(1), None);
        let Island { run, immigrants, archive, focus, history, .. } = &mut self.island;
        let population = run.restart().into_iter().map(|individual| individual.tree);
        (self.problem.evidence, self.problem.data) =
            (evidence(&self.job, &stage), self.table.data(stage.rows, &loss, Scaling::Search));
        self.is_stocked &= !matches!(turn, Turn::Restart | Turn::Resample);
        match turn {
            Turn::Restart => {
                let is_lawlike = history.last().is_some_and(|record| record.best_error < LAWLIKE);
                let rng = &mut stream(&[run.seed, run.generation]);
                *focus = (is_lawlike && self.job.prior.template.is_none())
                    .then(|| draw_focus(&self.problem, archive, rng))
                    .flatten();
            }
            Turn::Merge => *immigrants = population.chain(archive.iter().cloned()).collect(),
            Turn::Rescore | Turn::Resample => *immigrants = population.collect(),
        }
    }

    /// Finishes a copy of the best formulas so far. The run is left as it was.
    pub fn front(&mut self, pace: Pace) -> Front {
        let mut formulas = self.harvest(2);
        // It may be on neither front of the training rows.
        formulas.extend(self.island.validated.iter().map(|best| best.formula.clone()));
        let sampled: Vec<Tree> = formulas.iter().rev().step_by(formulas.len() / 4 + 1).cloned().collect();
        let is_relative =
            self.job.chooses_loss() && noise::is_relative(&self.table, &sampled, self.table.rows().min(2048), false);
        let (loss, fallback) = (self.job.loss(is_relative), self.job.fallback.as_ref());
        finish::finish(&self.table, &self.problem, (formulas, fallback), loss, pace, &mut self.crew)
    }

    /// The shortest formula so far that still meets the knowledge in the user's units.
    pub(crate) fn shortest_finished(&mut self) -> Option<Tree> {
        let mut formulas = self.island.archive.clone();
        formulas.extend(self.leaders(&self.island, 1).into_iter().chain(self.island.immigrants.iter().cloned()));
        finish::shortest(&self.table, &self.problem, formulas, self.job.loss(false), &mut self.crew.local().0)
    }
}

/// Whether nothing is left to gain.
pub fn is_solved(job: &Job, island: &Island) -> bool {
    let generation = island.run.generation;
    let encore = |length| if job.prior.monomials.is_some() && length <= BRIEF { ENCORE / 3 } else { ENCORE };
    generation > 0 && (job.prior.usable.is_empty() || job.survey.counted <= 2)
        || island.exact.is_some_and(|(length, found)| generation >= found.saturating_add(encore(length)))
}

/// The rows that a fit counts as in this `stage`.
fn evidence(job: &Job, stage: &Stage) -> f64 {
    // A class says far less than a number, and a formula would have to stay all but linear to pay its way.
    let is_logistic = matches!(job.loss(false).kind(), LossKind::Logistic);
    stage.evidence() * if is_logistic { 3.0 } else { 1.0 }
}

fn prepare<'a>(job: &Job<'a>, island: &Island) -> (Table<'a>, Data<f32>, Regression) {
    let table = Table::new(job, island.run.seed, &island.rare);
    let reference = table.data(table.rows(), &job.loss(island.stage.is_relative), Scaling::Search);
    let data = table.data(island.stage.rows, &job.loss(island.stage.is_relative), Scaling::Search);
    let problem = Regression::new(job, &table, &reference, data, evidence(job, &island.stage));
    (table, reference, problem)
}

/// The most accurate formula, and one from the middle of the front, which has less room to fit the noise.
fn most_accurate(problem: &Regression, population: &[Individual]) -> Vec<Tree> {
    let mut formulas = leaders(problem, population, 1);
    formulas.sort_by_key(|formula| std::cmp::Reverse(formula.len()));
    let step = formulas.len() / 2 + 1;
    formulas.into_iter().step_by(step).collect()
}
