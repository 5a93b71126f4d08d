//! Regression as a problem for the loop: what a formula may be, its normal form, and its objectives.

mod rationing;
mod scoring;
pub mod snap;

use std::borrow::Cow;
use std::sync::Arc;

use parsimon_evolve::{Rng, Scratch, Workers};
use parsimon_numeric::fit::{Estimate, Fitter, Projection};
use parsimon_numeric::{
    Bounds, Columns, Complexity, Definitions, Dimension, Gauge, Interval, Loss, Op, Sample, Token, Vocabulary, Write,
    constants,
};
use parsimon_tree::{Grammar, Node, Tree, subtree};
use rand::seq::IteratorRandom;

use self::snap::Snapper;
use crate::algebra::{Algebra, Hashes, Part, Style};
use crate::evidence::description::{Description, is_linear};
use crate::evidence::safety::{Hazards, Safety};
use crate::knowledge::{Prior, Probes, Shape};
use crate::library::{Library, Stock};
use crate::table::{Data, Scaling, Table};
use crate::{Job, Settings};

/// SymPy multiplies out the argument of a tanh, and can take hours to read a formula with a long nonlinear one.
const MAX_TANH_ARGUMENT: usize = 18;

pub struct Regression {
    pub settings: Settings,
    pub vocabulary: Vocabulary,
    pub grammar: Grammar,
    /// Of each column, in the search's units.
    pub ranges: Vec<Interval>,
    /// A typical size of each.
    pub sizes: Vec<f64>,
    pub usable: usize,
    pub safety: Safety,
    pub prior: Arc<Prior>,
    shape: Shape,
    /// Unless the user has said what to build from.
    keeps_tanh_short: bool,
    pub probes: Probes,
    /// One for each hole of the template, or else one for the whole formula.
    pub stocks: Vec<Stock>,
    /// The rows of the current stage.
    pub data: Data<f32>,
    /// The rows that the fit counts as, against the description of a formula. Fewer press harder for simplicity.
    pub evidence: f64,
    /// The worst front of a full population, by rising complexity. A child that it dominates cannot survive.
    pub bar: Vec<[f64; 2]>,
}

pub type Crew = Workers<(Workspace, Scratch)>;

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
    /// `reference` is the table's largest sample. The libraries start empty.
    pub fn new(job: &Job, table: &Table, reference: &Data<f32>, data: Data<f32>, evidence: f64) -> Self {
        let ranges = table.ranges(Scaling::Search);
        let shape = table.shape(Scaling::Search, job.vocabulary, job.settings.max_length);
        let whole = [table.usable().to_vec()];
        let scopes = job.prior.template.as_ref().map_or(&whole[..], |template| &template.holes);
        let size = |range: &Interval| (range.low.abs() + range.high.abs()) / 2.0;
        Self {
            settings: job.settings.clone(),
            vocabulary: job.vocabulary,
            grammar: job.vocabulary.grammar(table.usable(), ranges.len()),
            sizes: ranges.iter().map(size).collect(),
            usable: table.usable().len(),
            safety: Safety::new(&reference.sample, &ranges),
            prior: job.prior.clone(),
            probes: Probes::new(&shape),
            shape,
            keeps_tanh_short: job.settings.operators.is_none()
                && job.initial.is_empty()
                && job.prior.template.is_none(),
            stocks: scopes.iter().map(|columns| Stock::new(columns, &ranges, &job.prior)).collect(),
            data,
            evidence,
            bar: Vec::new(),
            ranges,
        }
    }

    /// Each epoch has a library of its own, which adds variety where not every expression fits in.
    pub fn stock_library(&mut self, table: &Table, focus: Option<&Tree>, rng: &mut Rng) {
        if self.settings.guided().is_some_and(|guided| guided.grafting || guided.informed_seeds || guided.bending) {
            let data = table.data(table.rows().min(Library::MAX_ROWS), &Loss::default(), Scaling::Search);
            self.stocks.iter_mut().for_each(|stock| stock.fill(&data.sample, self.vocabulary, &self.prior, focus, rng));
        }
    }

    pub fn definitions(&self) -> &Definitions {
        &self.data.sample.definitions
    }

    /// Draws the part of a formula that an operator may change, with the material for it: a hole, or else the whole.
    pub fn scope(&self, formula: &[Node], rng: &mut Rng) -> Option<(usize, &Stock)> {
        let Some(template) = &self.prior.template else { return Some((0, &self.stocks[0])) };
        template
            .sites(formula)?
            .into_iter()
            .zip(&self.stocks)
            .filter(|(_, stock)| !stock.columns.is_empty())
            .choose(rng)
    }

    /// Whether a formula in normal form may enter the search, or leave it.
    pub fn permits(&self, formula: &[Node]) -> bool {
        let is_unwieldy = |call: usize| {
            Token::of(&formula[call]) == Token::Call(Op::Tanh)
                && formula[call + 1].size as usize > MAX_TANH_ARGUMENT
                && !is_linear(subtree(formula, call + 1))
        };
        self.can_build(formula)
            && self.prior.broken_by(formula).is_none()
            && !(self.keeps_tanh_short && (0..formula.len()).any(is_unwieldy))
    }

    /// Whether the operators, and the template if there is one, can make it.
    pub fn can_build(&self, formula: &[Node]) -> bool {
        let has_operators = |part: &[Node]| self.vocabulary.permits(part);
        let template = self.prior.template.as_ref();
        template.map_or_else(|| has_operators(formula), |template| template.is_filled_by(formula, has_operators))
            && self.definitions().can_spell_out(formula)
    }

    pub fn read(&self, formula: &[Node], algebra: &mut Algebra) -> Part {
        algebra.read(formula, self.vocabulary, self.prior.keep(), &self.ranges)
    }

    /// Rewrites `tree` in normal form, or its holes if there is a template. Fails if it does not have the skeleton.
    pub fn simplify(
        &self,
        tree: &mut Tree,
        ranges: &[Interval],
        style: Style,
        algebra: &mut Algebra,
    ) -> Option<Hashes> {
        let read =
            |formula: &[Node], algebra: &mut Algebra| algebra.read(formula, self.vocabulary, self.prior.keep(), ranges);
        let hashes = if let Some(template) = &self.prior.template {
            let (sites, filled) = (template.sites(tree)?, std::mem::take(tree));
            template.fill(tree, &mut |hole, tree| {
                let value = read(subtree(&filled, sites[hole]), algebra);
                algebra.write(value, if style == Style::Weighted { Style::Bare } else { style }, tree);
            });
            Hashes::as_written(tree)
        } else {
            let value = read(tree, algebra);
            tree.clear();
            algebra.write(value, style, tree);
            algebra.hashes(value)
        };
        self.prior.dimensions.iter().for_each(|dimensions| dimensions.pin_exponents(tree, self.definitions()));
        Some(hashes)
    }

    /// Rewrites `tree` in normal form, with a weight on every term. Fails if a constant is not finite.
    pub fn normalise(&self, tree: &mut Tree, algebra: &mut Algebra) -> Option<Hashes> {
        let hashes = self.simplify(tree, &self.ranges, Style::Weighted, algebra);
        hashes.filter(|_| tree.iter().all(|node| node.value.is_finite()))
    }

    /// The formula that an individual stands for, ready to be fitted. Returns where the individual begins in it.
    /// The textbook search scales and shifts it, as far as the knowledge allows.
    pub fn formula(&self, tree: &[Node], formula: &mut Tree) -> usize {
        formula.assign(tree);
        if self.settings.guided().is_some() || self.prior.template.is_some() {
            return 0;
        }
        let spare = self.prior.max_constants.map_or(2, |most| most.saturating_sub(constants(tree).count()));
        if spare == 0 {
            return 0;
        }
        formula.clear();
        formula.call(Op::Mul, |formula| {
            formula.leaf(Token::Constant(1.0));
            formula.append(tree);
        });
        if spare == 1 || self.prior.monomials.is_some() && self.dimension(tree).is_some_and(|unit| !unit.is_none()) {
            return 2;
        }
        formula.wrap(0, Op::Add, |formula| formula.leaf(Token::Constant(0.0)));
        3
    }

    /// That of a consistent formula, if constants are pure numbers.
    pub fn dimension(&self, formula: &[Node]) -> Option<Dimension> {
        let dimensions = self.prior.dimensions.as_ref().filter(|dimensions| dimensions.is_strict)?;
        dimensions.of(&self.definitions().spell_out(formula))?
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
            measure => gauge.measure(measure, formula, ranges) + self.prior.costs.extra_length(formula),
        }
    }

    pub fn hazards(&self, formula: &[Node], workspace: &mut Workspace) -> Hazards {
        if self.settings.guided().is_some_and(|guided| !guided.pole_check) {
            return Hazards::default();
        }
        self.safety.assess(&self.definitions().spell_out(formula), &mut workspace.bounds, &mut workspace.fitter.machine)
    }

    pub fn description(&self, formula: &[Node]) -> Description {
        let plain = Description::of(formula, self.usable);
        Description { form: plain.form + self.prior.costs.extra_nats(formula), ..plain }
    }

    /// A fitted formula as it could be shown, if it meets the knowledge that depends on its constants.
    pub fn shown<'a>(&self, formula: &'a [Node], workspace: &mut Workspace) -> Option<Cow<'a, [Node]>> {
        let is_refuted = self.probes.refute(formula, &mut workspace.fitter.machine);
        if is_refuted { None } else { self.shape.impose(formula, &mut workspace.algebra) }
    }

    /// The description length and the complexity of a fitted formula that meets the knowledge. The first is in the
    /// units of the logarithm of the error, rounded so that near copies tie.
    pub fn objectives(
        &self,
        formula: &[Node],
        share: f64,
        evidence: f64,
        workspace: &mut Workspace,
    ) -> Option<[f64; 2]> {
        let formula = &*self.shown(formula, workspace)?;
        let length =
            self.description(formula).length(share, evidence) + self.hazards(formula, workspace).cost(share, evidence);
        Some([(2.0 * length / evidence * 1e4).round() / 1e4, self.complexity(formula, &mut workspace.gauge)])
    }
}
