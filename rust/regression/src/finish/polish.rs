//! Refitting a formula in `f64` and in the user's units.

use std::borrow::Cow;

use parsimon_numeric::fit::{Effort, Fitter};
use parsimon_numeric::{Interval, Loss, Machine, Token, constants};
use parsimon_tree::{Node, Tree};

use super::outliers::relief;
use super::scatter::Scatter;
use crate::algebra::{Algebra, Part, Style};
use crate::evidence::safety::{Hazards, doubt};
use crate::knowledge::Shape;
use crate::problem::{Regression, Workspace};
use crate::table::{Data, Scaling, Table};

/// An empirical formula is read, too: past this length, each node must also lower the error by twice this share.
const READABLE: usize = 20;
const NODE_PRICE: f64 = 0.0015;

/// What every formula is finished against.
pub struct Reference<'a, 'data> {
    pub table: &'a Table<'data>,
    pub problem: &'a Regression,
    pub ranges: Vec<Interval>,
    pub data: Data<f64>,
    shape: Shape,
    /// The same rows in the search's units, if fitting has to start there.
    centred: Option<Data<f64>>,
    /// In the user's units, as it is reported.
    pub loss: Loss,
    /// The noise that formulas are compared under, if it is not that of the loss.
    pub scatter: Option<Scatter>,
}

impl<'a, 'data> Reference<'a, 'data> {
    pub fn new(table: &'a Table<'data>, problem: &'a Regression, formulas: &[Tree], loss: Loss) -> Self {
        let data = table.data_for(formulas, table.rows(), &loss, Scaling::User);
        Self {
            table,
            problem,
            ranges: table.ranges(Scaling::User),
            shape: table.shape(Scaling::User, problem.vocabulary, problem.settings.max_length),
            centred: table.is_centred().then(|| table.data_for(formulas, table.rows(), &loss, Scaling::Search)),
            loss,
            scatter: None,
            data,
        }
    }

    /// No formula is the truth about a long table, so past a thousand each further row counts for less.
    pub fn evidence(&self) -> f64 {
        let rows = self.data.sample.rows() as f64;
        rows.min((1000.0 * rows).sqrt())
    }

    /// The best constant that the knowledge allows, or the `fallback` if it allows none.
    pub fn plainest(&self, fallback: Option<&Tree>) -> Draft {
        let (best, Interval { low, high }) = (self.data.likelihood.constant, self.shape.bounds);
        let number = match self.problem.prior.max_constants {
            Some(0) => Token::Literal(best.round().clamp(low, high) + 0.0),
            _ => Token::Constant(best.clamp(low, high)),
        };
        let (tree, mut machine) = (fallback.cloned().unwrap_or_else(|| number.tree()), Machine::default());
        let is_best = tree[..] == [Token::Constant(best).node()];
        let error =
            if is_best { self.data.likelihood.total } else { machine.error(&tree, &self.data.sample).min(f64::MAX) };
        let description_length = self.description_length(&tree, error, Hazards::default(), &mut machine);
        Draft { tree, error, description_length, untidied: None }
    }

    /// A fitted formula as it may be shown, which may be cut off at the bounds. `None` if it breaks the knowledge.
    pub fn shown<'tree>(&self, formula: &'tree [Node], algebra: &mut Algebra) -> Option<Cow<'tree, [Node]>> {
        let (prior, definitions) = (&self.problem.prior, &self.table.definitions);
        let keeps_form =
            !prior.binds_form() || definitions.can_spell_out(formula) && prior.broken_by(formula).is_none();
        keeps_form.then(|| self.shape.impose(formula, algebra))?
    }

    /// Whether a change leaves a formula meeting the knowledge, with no more need to be cut off than before.
    pub fn allows_change(&self, old: &[Node], new: &[Node], algebra: &mut Algebra) -> bool {
        let [old, new] =
            [old, new].map(|formula| self.shown(formula, algebra).map(|shown| shown.len() - formula.len()));
        new.is_some() && new <= old
    }

    fn description_length(&self, formula: &[Node], error: f64, hazards: Hazards, machine: &mut Machine<f64>) -> f64 {
        let evidence = self.evidence();
        let (error, relief) = match &self.scatter {
            Some(scatter) => (scatter.error(formula, &self.data.sample, machine), 0.0),
            None => (error, relief(formula, &self.data, machine) * evidence / self.data.sample.rows() as f64),
        };
        let share = self.data.likelihood.share(error);
        let length = formula.len() as f64 + self.problem.prior.costs.extra_length(formula);
        let bulk = doubt(share) * evidence * NODE_PRICE * (length - READABLE as f64).max(0.0);
        self.problem.description(formula).length(share, evidence) + hazards.cost(share, evidence) - relief + bulk
    }
}

/// A fitted formula in the user's units.
#[derive(Clone)]
pub struct Draft {
    pub tree: Tree,
    pub error: f64,
    pub description_length: f64,
    /// What it was before constants were snapped, which the rows outside a sample may yet prefer.
    pub untidied: Option<Tree>,
}

pub struct Finisher<'a, 'data> {
    pub reference: &'a Reference<'a, 'data>,
    pub workspace: &'a mut Workspace,
    pub fitter: Fitter<f64>,
}

impl<'a, 'data> Finisher<'a, 'data> {
    pub fn new(reference: &'a Reference<'a, 'data>, workspace: &'a mut Workspace) -> Self {
        Self { reference, workspace, fitter: Fitter::default() }
    }

    pub fn polish(&mut self, formula: &[Node]) -> Option<Draft> {
        let mut formula = Tree::from(formula);
        if let Some(centred) = &self.reference.centred {
            self.fitter.fit(&mut formula, &centred.sample, Effort::new(20, 1e-4))?;
        }
        let (mut formula, prior) =
            (self.reference.table.convert(&formula, Scaling::User), &self.reference.problem.prior);
        let fitted = self.fit(&formula);
        if fitted.is_some() || !(prior.binds_form() || prior.binds_shape()) {
            return fitted;
        }
        // A constant that carries a unit must not vanish for being exactly 1, and a better fit may lose the shape.
        constants(&formula.clone()).for_each(|index| formula[index].value *= 1.0 + 1e-12);
        self.fit(&formula).or_else(|| {
            let tree = self.simplify(&formula)?;
            let error = self.fitter.machine.error(&tree, &self.reference.data.sample);
            self.judge(tree, error).filter(|_| error.is_finite())
        })
    }

    pub fn read(&mut self, formula: &[Node]) -> Part {
        let Reference { problem, ranges, .. } = self.reference;
        self.workspace.algebra.read(formula, problem.vocabulary, problem.prior.keep(), ranges)
    }

    /// Fails if the formula does not fill the template.
    pub fn simplify(&mut self, formula: &[Node]) -> Option<Tree> {
        let (Reference { problem, ranges, .. }, mut tree) = (self.reference, Tree::from(formula));
        problem.simplify(&mut tree, ranges, Style::Exact, &mut self.workspace.algebra).map(|_| tree)
    }

    /// Simplifies a formula in the user's units, and fits the constants that are not exact.
    pub fn fit(&mut self, formula: &[Node]) -> Option<Draft> {
        let Reference { problem, data, .. } = self.reference;
        let mut tree = self.simplify(formula).filter(|tree| tree.len() <= problem.settings.max_length)?;
        let tolerance = 0.05 / data.sample.rows().min(1000) as f64;
        let steps = (100_000 / data.sample.rows()).clamp(6, 40);
        let error = self.fitter.fit(&mut tree, &data.sample, Effort::new(steps, tolerance))?;
        self.judge(tree, error)
    }

    /// The description length is that of the formula as it will be shown.
    fn judge(&mut self, tree: Tree, error: f64) -> Option<Draft> {
        let Reference { table, problem, data, .. } = self.reference;
        let is_sound = tree.len() <= problem.settings.max_length && tree.iter().all(|node| node.value.is_finite());
        let shown = is_sound.then(|| self.reference.shown(&tree, &mut self.workspace.algebra))??;
        let machine = &mut self.fitter.machine;
        let seen = if shown.len() > tree.len() { machine.error(&shown, &data.sample) } else { error };
        let hazards = problem.hazards(&table.convert(&shown, Scaling::Search), self.workspace);
        let description_length = self.reference.description_length(&shown, seen, hazards, machine);
        Some(Draft { tree, error, description_length, untidied: None })
    }
}
