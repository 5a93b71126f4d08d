//! A child's life: it is admitted, fitted in a race with the population, snapped, held to the knowledge, and scored.

use parsimon_evolve::{Individual, Problem};
use parsimon_numeric::fit::Effort;
use parsimon_numeric::{Gauge, constants};
use parsimon_tree::{Grammar, Node, Tree, subtree};

use crate::algebra::{Hashes, Style};
use crate::evidence::description::Description;
use crate::problem::rationing::ration;
use crate::problem::{Regression, Workspace};
use crate::table::Data;
use crate::{Guided, Method, Textbook};

/// A constant is dropped if that raises the error by less than this many residual variances.
const INSIGNIFICANT: f64 = 3.0;
/// The times that a formula of the wrong shape is linearised and corrected.
const ROUNDS: usize = 3;

impl Regression {
    pub fn set_bar(&mut self, population: &[Individual]) {
        self.bar.clear();
        // The textbook search does not race, but it need not check the knowledge on a child that is lost anyway.
        let is_bound = self.prior.binds_form() || self.prior.binds_shape();
        if self.settings.guided().map_or(is_bound, |guided| guided.racing)
            && population.len() == self.settings.population_size
        {
            let worst = population.iter().map(|individual| individual.rank).max();
            let front = population.iter().filter(|individual| Some(individual.rank) == worst);
            self.bar.extend(front.map(|individual| [individual.objectives[0], individual.objectives[1]]));
            self.bar.sort_unstable_by(|a, b| a[1].total_cmp(&b[1]));
        }
    }

    /// The first objective that a child of this complexity must get under to survive.
    fn rival(&self, complexity: f64) -> Option<f64> {
        self.bar[..self.bar.partition_point(|rival| rival[1] <= complexity)].last().map(|rival| rival[0])
    }

    /// The error that a child must get under to survive.
    fn bar_for(&self, child: &[Node], gauge: &mut Gauge) -> f64 {
        // Snapping may yet shorten the child, so it races as if it were somewhat simpler.
        let complexity = 0.9 * self.complexity(child, gauge) - 2.0;
        let own = self.description(child);
        let hoped = Description { form: 0.9 * own.form, constants: 0.9 * own.constants - 1.0, ..own };
        let share = self.rival(complexity).map(|rival| hoped.share(rival * self.evidence / 2.0, self.evidence));
        share.map_or(f64::INFINITY, |share| self.data.likelihood.error(share))
    }

    fn score_guided(&self, child: &mut Individual, guided: Guided, workspace: &mut Workspace) -> Option<[f64; 2]> {
        let sample = &self.data.sample;
        let effort = Effort { steps: 16, tolerance: 2e-3, bar: self.bar_for(&child.tree, &mut workspace.gauge) };
        let mut error = workspace.fitter.fit(&mut child.tree, sample, effort)?;

        let limit = INSIGNIFICANT * self.data.likelihood.variance(error, sample.rows());
        let Workspace { fitter, snapper, algebra, trees: [shorter, _], .. } = workspace;
        shorter.assign(&child.tree);
        let mut bar = error + limit;
        let accept = |cost| (cost < limit).then(|| bar += 2.0 * cost).is_some();
        if guided.snapping
            && snapper.snap(shorter, fitter, |_| true, accept)
            && let Some(hashes) = self.normalise(shorter, algebra)
            && shorter.len() <= child.tree.len()
            && self.permits(shorter)
            && let Some(reached) = fitter.fit(shorter, sample, Effort { steps: 2, bar, ..effort })
        {
            std::mem::swap(&mut child.tree, shorter);
            (child.key, error) = (hashes.shape, reached);
        } else if self.prior.template.is_none() {
            let value = self.read(&child.tree, algebra);
            child.key = algebra.hashes(value).shape;
        } else {
            child.key = Hashes::as_written(&child.tree).shape;
        }
        if let Some(most) = self.prior.max_constants.filter(|&most| constants(&child.tree).count() > most) {
            (child.key, error) = self.ration(&mut child.tree, most, effort, workspace)?;
        }
        let error = self.restrain(&mut child.tree, error, effort.bar, &self.data, workspace)?;
        self.objectives(&child.tree, self.data.likelihood.share(error), self.evidence, workspace)
    }

    /// If a formula that was fitted to this `error` has the wrong shape, trades accuracy for the right one, up to the
    /// `bar`. Returns the error that it is left with.
    pub fn restrain(
        &self,
        formula: &mut Tree,
        error: f64,
        bar: f64,
        data: &Data<f32>,
        workspace: &mut Workspace,
    ) -> Option<f64> {
        let Workspace { fitter, estimate, .. } = workspace;
        if !self.probes.refute(formula, &mut fitter.machine) {
            return Some(error);
        }
        fitter.fit(formula, &data.sample, Effort::new(0, 0.0))?;
        fitter.estimate(estimate);
        for _ in 0..ROUNDS {
            self.probes.correct(formula, estimate, bar - error, &mut fitter.machine)?;
            if !self.probes.refute(formula, &mut fitter.machine) {
                return Some(fitter.machine.error(formula, &data.sample))
                    .filter(|&error| error.is_finite() && error <= bar);
            }
        }
        None
    }

    /// Leaves `most` constants in a fitted formula, and returns its new key and error.
    fn ration(&self, formula: &mut Tree, most: usize, effort: Effort, workspace: &mut Workspace) -> Option<(u64, f64)> {
        let (Workspace { fitter, estimate, algebra, .. }, Data { sample, likelihood }) = (workspace, &self.data);
        let error = fitter.fit(formula, sample, Effort::new(0, 0.0))?;
        ration(formula, most, likelihood.variance(error, sample.rows()), fitter, estimate);
        self.simplify(formula, &self.ranges, Style::Exact, algebra)?;
        let is_sound = formula.len() <= self.settings.max_length && formula.iter().all(|node| node.value.is_finite());
        let error = (is_sound && self.permits(formula)).then(|| fitter.fit(formula, sample, effort))??;
        Some((Hashes::as_written(formula).shape, error))
    }

    /// 1 - R^2 after linear scaling, which does not count towards the complexity.
    fn score_textbook(&self, tree: &mut Tree, textbook: Textbook, workspace: &mut Workspace) -> Option<[f64; 2]> {
        let mut scaled = std::mem::take(&mut workspace.trees[0]);
        let start = self.formula(tree, &mut scaled);
        let error = workspace.fitter.fit(&mut scaled, &self.data.sample, Effort::new(textbook.fitting_steps, 1e-4));
        let (complexity, likelihood) =
            (self.complexity(subtree(&scaled, start), &mut workspace.gauge), self.data.likelihood);
        let rival = self.rival(complexity).unwrap_or(f64::INFINITY);
        let unit = textbook.accuracy_decimals.map(|decimals| 10f64.powi(decimals.into()));
        let accuracy =
            |error| unit.map_or(likelihood.share(error), |unit| (likelihood.share(error) * unit).round() / unit);
        let error = error.filter(|&error| accuracy(error) <= rival);
        let error =
            error.and_then(|error| self.restrain(&mut scaled, error, likelihood.error(rival), &self.data, workspace));
        tree.assign(subtree(&scaled, start));
        let error = error.filter(|_| self.prints_lawfully(&mut scaled, workspace));
        workspace.trees[0] = scaled;
        Some([accuracy(error?), complexity])
    }

    /// The textbook search has no normal form, but its formulas are put in one to be shown.
    fn prints_lawfully(&self, formula: &mut Tree, workspace: &mut Workspace) -> bool {
        let keeps_form = !self.prior.binds_form()
            || self.simplify(formula, &self.ranges, Style::Bare, &mut workspace.algebra).is_some()
                && self.definitions().can_spell_out(formula)
                && self.prior.broken_by(formula).is_none();
        keeps_form && self.shown(formula, workspace).is_some()
    }
}

impl Problem for Regression {
    type Workspace = Workspace;

    fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    fn admit(&self, tree: &mut Tree, workspace: &mut Workspace) -> Option<u64> {
        match self.settings.method {
            Method::Nsga2(_) => {
                let scaled = &mut workspace.trees[0];
                let is_permitted = self.can_build(tree) && !self.prior.has_too_many_constants(tree) && {
                    self.formula(tree, scaled);
                    self.prior.broken_by(scaled).is_none()
                };
                is_permitted.then(|| tree.fingerprint())
            }
            Method::Guided(_) => {
                Some(self.normalise(tree, &mut workspace.algebra)?.rough).filter(|_| self.permits(tree))
            }
        }
    }

    fn score(&self, candidates: &mut [Individual], workspace: &mut Workspace) {
        for child in candidates {
            let objectives = match self.settings.method {
                Method::Guided(guided) => self.score_guided(child, guided, workspace),
                Method::Nsga2(textbook) => self.score_textbook(&mut child.tree, textbook, workspace),
            };
            child.objectives.extend(objectives.iter().flatten());
        }
    }
}
