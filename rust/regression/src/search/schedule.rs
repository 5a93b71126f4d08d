//! When the sample grows and when the population starts afresh. Both follow the run's own progress, never the clock.
//!
//! An epoch starts from a new population on a small sample, which doubles while noise hides the gains. When the front
//! stalls, the archive of earlier epochs joins the population; when it stalls again, the next epoch begins.

use parsimon_evolve::Individual;
use serde::{Deserialize, Serialize};

use crate::Settings;

/// Few rows tell a good formula from a bad one, and cost little.
const FIRST_ROWS: usize = 256;
/// The rows that it takes to tell a gain from luck, for each unit of unexplained variance: while the front is still
/// moving, and once it has stalled.
const ROWS_WHILE_MOVING: f64 = 20_000.0;
const ROWS_WHEN_STALLED: f64 = 900_000.0;
/// The fewest generations between two doublings of a moving front's sample.
const GROWTH_INTERVAL: u64 = 12;
/// The front has stalled when its standing has not improved by this share for so many generations.
const PROGRESS: f64 = 0.02;
const STALL: u64 = 20;
/// Approximations this close go on improving for ever, and seldom turn into the law. They must gain this much outright.
const CLOSE: f64 = -7.0;
const PROGRESS_WHEN_CLOSE: f64 = 1.2;
/// The rows that a fit counts as in each epoch, in turn, until the archive joins.
const EVIDENCE: [f64; 3] = [100.0, 40.0, 150.0];

/// A stretch of generations on the same rows and objective.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub rows: usize,
    /// Whether the search has found the noise to grow with the value.
    pub is_relative: bool,
    /// Restarts so far.
    pub epoch: u64,
    /// Whether this epoch's population has been joined by the archive.
    merged: bool,
    age: u64,
    /// The front's standing when it last made progress, and the generations since.
    standing: f64,
    idle: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    /// Score the population again, on the new stage.
    Rescore,
    /// The same, with the archive added.
    Merge,
    /// Score it again, on rows that hold more of the rare ones.
    Resample,
    Restart,
}

impl Stage {
    /// The first stage of an epoch, on a table with `all_rows`.
    pub fn first(settings: &Settings, all_rows: usize, is_relative: bool, epoch: u64) -> Self {
        let races = settings.guided().is_some_and(|guided| guided.racing);
        let rows = if races { at_most(FIRST_ROWS, all_rows) } else { all_rows };
        Self { rows, is_relative, epoch, merged: epoch == 0, age: 0, standing: f64::INFINITY, idle: 0 }
    }

    pub fn continued(self, rows: usize, is_relative: bool) -> Self {
        Self { rows, is_relative, age: 0, standing: f64::INFINITY, idle: 0, ..self }
    }

    pub fn doubled(self, all_rows: usize) -> Self {
        self.continued(at_most(2 * self.rows, all_rows), self.is_relative)
    }

    /// The rows that a fit counts as. A young epoch counts few, which presses for simplicity, so that long
    /// approximations do not crowd out a short formula that is still on its way. Later it counts double, so that the
    /// front reaches somewhat past the formula that will be chosen.
    pub fn evidence(&self) -> f64 {
        if self.merged { (2.0 * self.rows as f64).max(200.0) } else { EVIDENCE[self.epoch as usize % EVIDENCE.len()] }
    }

    /// Looks at a generation whose best formula leaves `share` unexplained, and becomes the stage of the next.
    pub fn advance(
        &mut self,
        population: &[Individual],
        share: f64,
        settings: &Settings,
        all_rows: usize,
    ) -> Option<Turn> {
        let restarts = settings.guided()?.restarts;
        let standing = standing(population, settings.max_length);
        (self.age, self.idle) = (self.age + 1, self.idle + 1);
        let progress =
            if self.standing < CLOSE { PROGRESS_WHEN_CLOSE } else { PROGRESS * self.standing.abs().min(10.0) };
        if standing < self.standing - progress {
            (self.standing, self.idle) = (standing, 0);
        }
        let stalled = self.idle >= STALL;
        let wanted = share * if stalled { ROWS_WHEN_STALLED } else { ROWS_WHILE_MOVING };
        if self.rows < all_rows && self.age >= GROWTH_INTERVAL && wanted > self.rows as f64 {
            *self = self.doubled(all_rows);
            Some(Turn::Rescore)
        } else if !(stalled && restarts) {
            None
        } else if self.merged {
            *self = Self::first(settings, all_rows, self.is_relative, self.epoch + 1);
            Some(Turn::Restart)
        } else {
            *self = Self { merged: true, ..self.continued(self.rows, self.is_relative) };
            Some(Turn::Merge)
        }
    }
}

/// The best accuracy within each of six lengths, averaged. Lower is better.
fn standing(population: &[Individual], max_length: usize) -> f64 {
    let best_within = |length| {
        let short = population.iter().filter(|individual| individual.tree.len() <= length);
        short.map(|individual| individual.objectives[0]).fold(10.0, f64::min)
    };
    (1..=6).map(|step| best_within(max_length * step / 6)).sum::<f64>() / 6.0
}

/// `rows`, or all of them if that is not many more.
fn at_most(rows: usize, all_rows: usize) -> usize {
    if 2 * all_rows <= 3 * rows { all_rows } else { rows }
}
