//! Islands: searches that run apart, here or on other machines, and pass their best formulas round a ring.
//!
//! An island's state fixes all that it does up to the next migration. So it may get there in any number of legs, on any
//! workers, and a leg that is lost can be run again, with the same result.

use std::time::{Duration, Instant, SystemTime};

use parsimon_evolve::checkpoint::Format;
use serde::{Deserialize, Serialize};

use crate::finish::Pace;
use crate::run::state::State;
use crate::run::{Host, Progress};
use crate::search::budget::{Budget, Goal};
use crate::search::island::{Island, Record};
use crate::search::{Search, is_solved};
use crate::table::most_rows;
use crate::{Error, Job};

/// Generations between two migrations.
const INTERVAL: u64 = 250;
/// The longest that the islands go without being seen and saved.
const LEG: Duration = Duration::from_secs(2);
/// More than an archive holds, unless newcomers pile up in one that no turn of stage prunes.
const MAX_EMIGRANTS: usize = 500;
const SIFTED_ROWS: usize = 1 << 16;
const FORMAT: Format = Format { kind: "island", version: 1 };

#[derive(Serialize, Deserialize)]
struct Leg {
    island: Island,
    goal: Goal,
    time: Duration,
    /// The run's own, in a form that another machine can read. The leg may have waited in a queue.
    end: Option<SystemTime>,
}

impl Leg {
    fn run(self, job: &Job, mut must_stop: impl FnMut() -> bool) -> Result<Island, Error> {
        let left = self.end.map_or(LEG, |end| end.duration_since(SystemTime::now()).unwrap_or_default());
        let end = Instant::now() + self.time.min(left);
        if must_stop() || left.is_zero() {
            return Ok(self.island);
        }
        let mut search = Search::resume(job, self.island)?;
        search.run((self.goal, Some(end)), &mut must_stop, |must_stop| must_stop(), |_, _| ());
        Ok(search.island)
    }
}

/// Does the work that a [`Host`] has dispatched.
pub fn run_leg(job: &Job, leg: &[u8]) -> Result<Vec<u8>, Error> {
    let leg: Leg = decode(leg)?;
    if !leg.island.is_sound(job) {
        return Err(Error::State("an island does not belong to this table".into()));
    }
    Ok(FORMAT.encode(&leg.run(job, || false)?))
}

/// The rows on which the islands' formulas are first compared. Many islands take fewer, to keep that quick.
fn rows_to_sift(job: &Job) -> usize {
    most_rows(job).min((SIFTED_ROWS / job.settings.islands).max(1024))
}

fn decode<T: for<'de> Deserialize<'de>>(bytes: &[u8]) -> Result<T, Error> {
    FORMAT.decode(bytes).map_err(|error| Error::State(format!("an island cannot be read, as {error}")))
}

pub struct Archipelago<'a> {
    job: Job<'a>,
    pub islands: Vec<Island>,
    goals: Vec<Goal>,
}

impl<'a> Archipelago<'a> {
    pub fn new(job: &Job<'a>, islands: Vec<Island>, budget: Budget) -> Self {
        Self { job: job.clone(), goals: islands.iter().map(|island| budget.goal(island)).collect(), islands }
    }

    /// Roughly what it takes to refit the best formulas of all but the first island.
    pub fn time_to_gather(job: &Job) -> Duration {
        Duration::from_micros(((job.settings.islands - 1) * (500 + rows_to_sift(job)) / job.threads.min(4)) as u64)
    }

    /// An island that has met its goal or solved the problem ends the run, once the others have reached the migration.
    pub fn run(&mut self, end: Option<Instant>, host: &mut impl Host) -> Result<(), Error> {
        loop {
            let migration = (self.islands.iter().map(|island| island.migrations).min().unwrap_or(0) + 1) * INTERVAL;
            let goal = |place: usize| self.goals[place].until(migration);
            let is_moving = |&place: &usize| {
                !goal(place).is_met(&self.islands[place]) && !is_solved(&self.job, &self.islands[place])
            };
            let moving: Vec<usize> = (0..self.islands.len()).filter(is_moving).collect();
            if moving.is_empty() {
                if self.islands.iter().any(|island| island.run.generation < migration) {
                    return Ok(());
                }
                self.migrate();
                continue;
            }
            let left = end.map(|end| end.saturating_duration_since(Instant::now()));
            let has_begun = self.islands[0].run.generation > 0;
            if host.must_stop() || has_begun && left.is_some_and(|left| left.is_zero()) {
                return Ok(());
            }
            let (time, end) = (left.unwrap_or(LEG).min(LEG), left.map(|left| SystemTime::now() + left));
            let leg = |place: usize, time| {
                // The first island gets a generation, however late it is.
                Leg {
                    island: self.islands[place].clone(),
                    goal: goal(place),
                    time,
                    end: end.filter(|_| has_begun || place > 0),
                }
            };
            let arrived: Result<Vec<Island>, Error> =
                match host.dispatch(&|| moving.iter().map(|&place| FORMAT.encode(&leg(place, time))).collect()) {
                    Some(results) => results.iter().map(|bytes| decode(bytes)).collect(),
                    None => moving
                        .iter()
                        .map(|&place| leg(place, time / moving.len() as u32).run(&self.job, || host.must_stop()))
                        .collect(),
                };
            moving.iter().zip(arrived?).for_each(|(&place, island)| self.islands[place] = island);
            host.keep(&|| State::of(&self.job, &self.islands));
            host.show(Progress::of(&self.islands, &self.goals[0]), &mut || {
                Some(self.gathered().ok()?.front(Pace::Hasty))
            });
        }
    }

    /// The newcomers wait in the archive, which joins a population only once that has stalled. So the islands stay apart.
    /// A search without restarts takes them in at once.
    fn migrate(&mut self) {
        let mut emigrants: Vec<Vec<_>> =
            self.islands.iter().map(|island| island.treasures().take(MAX_EMIGRANTS).cloned().collect()).collect();
        emigrants.rotate_right(1);
        for (island, formulas) in self.islands.iter_mut().zip(emigrants) {
            if self.job.settings.guided().is_some_and(|guided| guided.restarts) {
                island.archive.truncate(MAX_EMIGRANTS);
                island.archive.extend(formulas);
            } else {
                island.immigrants.extend(formulas.into_iter().rev().take(self.job.settings.population_size / 2));
            }
            island.migrations += 1;
        }
    }

    /// A search that holds the best of all the islands, and their joint history.
    pub fn gathered(&self) -> Result<Search<'a>, Error> {
        let mut first = self.islands[0].clone();
        self.islands.iter().for_each(|island| first.rare.add(island.rare.rows()));
        let mut search = Search::resume(&self.job, first)?;
        let best = |island: &Island| island.treasures().cloned().chain(search.leaders(island, 1)).collect::<Vec<_>>();
        let formulas = self.islands[1..].iter().flat_map(best).collect();
        search.adopt(formulas, rows_to_sift(&self.job));
        let generations = self.islands.iter().map(|island| island.history.len()).max().unwrap_or(0);
        search.island.history = (0..generations).filter_map(|generation| self.record(generation)).collect();
        Ok(search)
    }

    /// That of the most accurate island, with the evaluations of all.
    fn record(&self, generation: usize) -> Option<Record> {
        let records = self.islands.iter().filter_map(|island| island.history.get(generation).or(island.history.last()));
        let best = records.clone().min_by(|a, b| a.best_error.total_cmp(&b.best_error))?;
        let validation_loss = records.clone().filter_map(|record| record.validation_loss).reduce(f64::min);
        Some(Record { evaluations: records.map(|record| record.evaluations).sum(), validation_loss, ..*best })
    }
}
