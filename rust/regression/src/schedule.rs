//! When the sample grows and when the population starts afresh. Both follow the run's own progress, never the clock.

use parsimon_evolve::Individual;
use serde::{Deserialize, Serialize};

use crate::{Loss, tune};

/// A stretch of generations on the same rows and loss.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub rows: usize,
    pub loss: Loss,
    /// Restarts so far.
    pub epoch: u64,
    /// Whether this epoch's population has been joined by the archive.
    pub merged: bool,
    pub age: u64,
    /// The front's standing when it last rose by much, and the generations since.
    standing: f64,
    idle: u64,
}

pub enum Turn {
    Stay,
    /// Score the population again, on the new stage.
    Rescore,
    /// The same, with the archive added.
    Merge,
    Restart,
}

impl Stage {
    pub fn new(rows: usize, loss: Loss, epoch: u64) -> Self {
        Self { rows, loss, epoch, merged: epoch == 0, age: 0, standing: f64::INFINITY, idle: 0 }
    }

    /// Few rows tell a good formula from a bad one, and cost little.
    pub fn first_rows(all_rows: usize) -> usize {
        grown(tune("rows", 256.0) as usize, all_rows)
    }

    /// The rows that a fit counts as. Epochs take turns at pressing for simplicity, so that long approximations do
    /// not crowd out a short formula that is still on its way.
    pub fn evidence(&self) -> f64 {
        let gentle = (tune("gentle", 2.0) * self.rows as f64).max(200.0);
        if self.merged {
            gentle
        } else {
            gentle.min([tune("ev0", 200.0), tune("ev1", 60.0), tune("ev2", 400.0)][self.epoch as usize % 3])
        }
    }

    pub fn continued(&self, rows: usize, loss: Loss) -> Self {
        Self { merged: self.merged, ..Self::new(rows, loss, self.epoch) }
    }

    /// Looks at the population after a generation, and becomes the stage of the next.
    pub fn advance(
        &mut self,
        population: &[Individual],
        error: f64,
        all_rows: usize,
        max_length: usize,
        restarts: bool,
    ) -> Turn {
        let best_within = |length| {
            let short = population.iter().filter(|individual| individual.tree.len() <= length);
            short.map(|individual| individual.objectives[0]).fold(10.0, f64::min)
        };
        let standing = (1..=6).map(|step| best_within(max_length * step / 6)).sum::<f64>() / 6.0;
        self.age += 1;
        self.idle += 1;
        if standing < self.standing - tune("gain", 0.01) * self.standing.abs().min(10.0) {
            (self.standing, self.idle) = (standing, 0);
        }
        let stalled = self.idle >= tune("idle", 15.0) as u64;

        // The more noise is left, the more rows it takes to tell a gain from luck.
        let wanted = tune("want", 30000.0) * error;
        if self.rows < all_rows
            && (stalled && wanted * tune("stallwant", 30.0) > self.rows as f64
                || self.age >= tune("age", 12.0) as u64 && wanted > 1.5 * self.rows as f64)
        {
            *self = self.continued(grown(2 * self.rows, all_rows), self.loss);
            Turn::Rescore
        } else if !(stalled && restarts) {
            Turn::Stay
        } else if self.merged {
            *self = Self::new(Self::first_rows(all_rows), self.loss, self.epoch + 1);
            Turn::Restart
        } else {
            *self = Self { merged: true, ..self.continued(self.rows, self.loss) };
            Turn::Merge
        }
    }
}

/// `rows`, or all of them if that is not many more.
fn grown(rows: usize, all_rows: usize) -> usize {
    if 2 * all_rows <= 3 * rows { all_rows } else { rows }
}
