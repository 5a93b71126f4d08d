//! Trying the search's best formulas on more than its sample: to prove one exact, or to find the rare rows.

use parsimon_tree::Tree;

use super::Search;
use crate::finish;
use crate::search::island::Island;
use crate::search::schedule::Turn;
use crate::table::Scaling;

/// The first generation that may look for rare rows. It happens again at each doubling.
const FIRST_AUDIT: u64 = 16;

impl Search<'_> {
    /// `f32` cannot tell an exact formula from a very good one, so the leaders are tried in `f64`, and the shortest that
    /// passes on every row. Returns a turn if rare rows refute it.
    pub(super) fn look_for_exact(&mut self) -> Option<Turn> {
        let shortest = self.island.exact.map_or(usize::MAX, |(length, _)| length);
        let (mut formulas, data) = (self.leaders(&self.island, 1), &self.problem.data);
        let machine = &mut self.crew.local().0.fitter.machine;
        let mut is_close = |formula: &Tree| {
            self.job.settings.guided().is_none() || machine.error(formula, &data.sample) <= 10.0 * data.likelihood.floor
        };
        formulas.retain(|formula| formula.len() < shortest && is_close(formula));
        let rows = self.table.rows().min(data.sample.rows().max(1024));
        let formula = finish::shortest_exact(&self.table, formulas, rows, &self.loss())?;
        let is_unproven = self.island.exact.is_none() && rows < self.job.survey.counted;
        let refuted = is_unproven.then(|| self.audit(&formula)).flatten();
        self.island.exact = refuted.is_none().then_some((formula.len(), self.island.run.generation));
        refuted
    }

    /// Now and then, once the search has done more work than the look will take.
    pub(super) fn audit_champion(&mut self) -> Option<Turn> {
        let (Island { run, stage, work, champion, .. }, rows) = (&self.island, self.job.survey.counted);
        let is_due = run.generation >= FIRST_AUDIT && run.generation.is_power_of_two() && *work >= rows as u64;
        let formula = champion.as_ref().filter(|_| is_due && 8 * stage.rows <= rows)?.1.clone();
        self.audit(&formula)
    }

    /// Brings the rare rows of `formula` into the samples. If they were there already, the sample must be too small.
    fn audit(&mut self, formula: &Tree) -> Option<Turn> {
        let found = self.table.audit(&self.table.convert(formula, Scaling::User), &self.loss(), &mut self.crew)?;
        let Island { rare, stage, .. } = &mut self.island;
        let known = rare.count();
        rare.add(found.rows());
        *stage = match rare.count() > 1.2 * known {
            true => stage.continued(stage.rows, stage.is_relative),
            false => stage.doubled(self.table.rows()),
        };
        Some(Turn::Resample)
    }
}
