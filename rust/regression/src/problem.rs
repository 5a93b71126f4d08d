//! Regression as a problem for the loop: how a child is normalised, fitted and scored.

use parsimon_evolve::{Individual, Problem, Rng};
use parsimon_numeric::fit::{Effort, Estimate, Fitter, Projection};
use parsimon_numeric::{
    Bounds, Columns, Complexity, Definitions, Gauge, Interval, Loss, Op, Sample, Token, Vocabulary, Write,
};
use parsimon_tree::{Grammar, Node, Tree, subtree};

use crate::algebra::{Algebra, Hashes, Part, Style};
use crate::description::Description;
use crate::guided::{Library, enumerate};
use crate::safety::{Hazards, Safety};
use crate::schedule::Stage;
use crate::snap::Snapper;
use crate::table::{Data, Table, Units};
use crate::{Guided, Job, Method, Settings, Textbook};

/// A constant is dropped if that raises the error by less than this many residual variances.
const INSIGNIFICANT: f64 = 3.0;

pub struct Regression {
    pub settings: Settings,
    pub vocabulary: Vocabulary,
    pub grammar: Grammar,
    /// Of each column, in the search's units.
    pub ranges: Vec<Interval>,
    /// The usable columns that are above zero on every row.
    pub positive: Vec<usize>,
    pub usable: usize,
    pub safety: Safety,
    pub library: Library,
    /// The rows of the current stage.
    pub data: Data<f32>,
    /// The rows that the fit counts as, against the description of a formula. Fewer press harder for simplicity.
    pub evidence: f64,
    /// The worst front of a full population, by rising complexity. A child that it dominates cannot survive.
    pub bar: Vec<[f64; 2]>,
}

#[derive(Default)]
pub struct Workspace {
    pub fitter: Fitter<f32>,
    pub estimate: Estimate,
    pub snapper: Snapper,
    pub algebra: Algebra,
    pub gauge: Gauge,
    pub bounds: Bounds,
    pub projection: Projection<f32>,
    pub columns: Columns<f32>,
    pub entries: Vec<usize>,
    pub view: Sample<f32>,
    pub trees: [Tree; 2],
}

impl Regression {
    /// `reference` is the table's largest sample. The library starts empty.
    pub fn new(job: &Job, table: &Table, reference: &Data<f32>, stage: &Stage) -> Self {
        let ranges = table.ranges(Units::Search);
        Self {
            settings: job.settings.clone(),
            vocabulary: job.vocabulary,
            grammar: job.vocabulary.grammar(table.usable(), ranges.len()),
            positive: table.usable().iter().copied().filter(|&column| ranges[column].low > 0.0).collect(),
            usable: table.usable().len(),
            safety: Safety::new(&reference.sample, &ranges),
            library: Library::default(),
            data: table.data(stage.rows, &job.loss(stage.is_relative), Units::Search),
            evidence: stage.evidence(),
            bar: Vec::new(),
            ranges,
        }
    }

    /// Each epoch has a library of its own, which adds variety where not every expression fits in.
    pub fn stock_library(&mut self, table: &Table, rng: &mut Rng) {
        if self.settings.guided().is_some_and(|guided| guided.grafting || guided.informed_seeds || guided.bending) {
            let data = table.data(table.rows().min(Library::MAX_ROWS), &Loss::default(), Units::Search);
            self.library = enumerate(&data.sample, table.usable(), self.vocabulary, rng);
        }
    }

    pub fn definitions(&self) -> &Definitions {
        &self.data.sample.definitions
    }

    /// Whether a formula in normal form may enter the search, or leave it.
    pub fn permits(&self, formula: &[Node]) -> bool {
        self.vocabulary.permits(formula) && self.definitions().can_spell_out(formula)
    }

    pub fn read(&self, formula: &[Node], algebra: &mut Algebra) -> Part {
        algebra.read(formula, self.vocabulary, &self.ranges)
    }

    /// Rewrites `tree` in normal form, with a weight on every term. Fails if a constant is not finite.
    pub fn normalise(&self, tree: &mut Tree, algebra: &mut Algebra) -> Option<Hashes> {
        let value = self.read(tree, algebra);
        tree.clear();
        algebra.write(value, Style::Weighted, tree);
        tree.iter().all(|node| node.value.is_finite()).then(|| algebra.hashes(value))
    }

    /// The formula that an individual stands for, ready to be fitted.
    pub fn formula(&self, tree: &[Node], formula: &mut Tree) {
        formula.clear();
        if self.settings.guided().is_some() {
            return formula.append(tree);
        }
        formula.call(Op::Add, |formula| {
            formula.call(Op::Mul, |formula| {
                formula.leaf(Token::Constant(1.0));
                formula.append(tree);
            });
            formula.leaf(Token::Constant(0.0));
        });
    }

    pub fn complexity(&self, formula: &[Node], gauge: &mut Gauge) -> f64 {
        self.complexity_over(&self.ranges, formula, gauge)
    }

    /// A call of the user's operator is one node, but its nonlinearity is that of its body.
    pub fn complexity_over(&self, ranges: &[Interval], formula: &[Node], gauge: &mut Gauge) -> f64 {
        match self.settings.complexity {
            measure @ Complexity::Nonlinearity => {
                gauge.measure(measure, &self.definitions().spell_out(formula), ranges)
            }
            measure => gauge.measure(measure, formula, ranges),
        }
    }

    pub fn hazards(&self, formula: &[Node], workspace: &mut Workspace) -> Hazards {
        if self.settings.guided().is_some_and(|guided| !guided.pole_check) {
            return Hazards::default();
        }
        self.safety.assess(&self.definitions().spell_out(formula), &mut workspace.bounds, &mut workspace.fitter.machine)
    }

    /// The description length, in the units of the logarithm of the error, rounded so that near copies tie.
    pub fn accuracy(&self, formula: &[Node], share: f64, evidence: f64, workspace: &mut Workspace) -> f64 {
        let length = Description::of(formula, self.usable).length(share, evidence)
            + self.hazards(formula, workspace).cost(share, evidence);
        (2.0 * length / evidence * 1e4).round() / 1e4
    }

    pub fn set_bar(&mut self, population: &[Individual]) {
        self.bar.clear();
        if self.settings.guided().is_some_and(|guided| guided.racing)
            && population.len() == self.settings.population_size
        {
            let worst = population.iter().map(|individual| individual.rank).max();
            let front = population.iter().filter(|individual| Some(individual.rank) == worst);
            self.bar.extend(front.map(|individual| [individual.objectives[0], individual.objectives[1]]));
            self.bar.sort_unstable_by(|a, b| a[1].total_cmp(&b[1]));
        }
    }

    /// The error that a child must get under to survive.
    fn bar_for(&self, child: &[Node], gauge: &mut Gauge) -> f64 {
        // Snapping may yet shorten the child, so it races as if it were somewhat simpler.
        let complexity = 0.9 * self.complexity(child, gauge) - 2.0;
        let own = Description::of(child, self.usable);
        let hoped = Description { form: 0.9 * own.form, constants: 0.9 * own.constants - 1.0, ..own };
        let rival = self.bar[..self.bar.partition_point(|rival| rival[1] <= complexity)].last();
        let share = rival.map(|rival| hoped.share(rival[0] * self.evidence / 2.0, self.evidence));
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
        } else {
            let value = self.read(&child.tree, algebra);
            child.key = algebra.hashes(value).shape;
        }
        Some([
            self.accuracy(&child.tree, self.data.likelihood.share(error), self.evidence, workspace),
            self.complexity(&child.tree, &mut workspace.gauge),
        ])
    }

    /// 1 - R^2 after linear scaling, which does not count towards the complexity.
    fn score_textbook(&self, tree: &mut Tree, textbook: Textbook, workspace: &mut Workspace) -> Option<[f64; 2]> {
        let Workspace { fitter, gauge, trees: [scaled, _], .. } = workspace;
        self.formula(tree, scaled);
        let error = fitter.fit(scaled, &self.data.sample, Effort::new(textbook.fitting_steps, 1e-4))?;
        tree.assign(subtree(scaled, 3));
        let share = self.data.likelihood.share(error);
        let rounded = textbook.accuracy_decimals.map(|decimals| 10f64.powi(decimals.into()));
        Some([rounded.map_or(share, |unit| (share * unit).round() / unit), self.complexity(tree, gauge)])
    }
}

impl Problem for Regression {
    type Workspace = Workspace;

    fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    fn admit(&self, tree: &mut Tree, workspace: &mut Workspace) -> Option<u64> {
        match self.settings.method {
            Method::Nsga2(_) => Some(tree.fingerprint()).filter(|_| self.permits(tree)),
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
