//! Refitting a formula in `f64` and in the user's units.

use parsimon_numeric::fit::{Effort, Fitter};
use parsimon_numeric::{Interval, Loss, Machine, Token};
use parsimon_tree::{Node, Tree};

use super::outliers::relief;
use crate::algebra::{Part, Style};
use crate::description::Description;
use crate::likelihood::Likelihood;
use crate::problem::{Regression, Workspace};
use crate::safety::{Hazards, doubt};
use crate::table::{Data, Table, Units};

/// An empirical formula is read, too: past this length, each node must also lower the error by twice this share.
const READABLE: usize = 20;
const NODE_PRICE: f64 = 0.0015;

/// What every formula is finished against.
pub struct Reference<'a, 'data> {
    pub table: &'a Table<'data>,
    pub problem: &'a Regression,
    pub ranges: Vec<Interval>,
    pub data: Data<f64>,
    /// The same rows in the search's units, if fitting has to start there.
    centred: Option<Data<f64>>,
    /// In the user's units, as it is reported.
    pub loss: Loss,
}

impl<'a, 'data> Reference<'a, 'data> {
    pub fn new(table: &'a Table<'data>, problem: &'a Regression, formulas: &[Tree], loss: Loss) -> Self {
        let data = table.data_for(formulas, table.rows(), &loss, Units::User);
        Self {
            table,
            problem,
            ranges: table.ranges(Units::User),
            centred: table.is_centred().then(|| table.data_for(formulas, table.rows(), &loss, Units::Search)),
            loss,
            data,
        }
    }

    /// No formula is the truth about a long table, so past a thousand each further row counts for less.
    pub fn evidence(&self) -> f64 {
        let rows = self.data.sample.rows() as f64;
        rows.min((1000.0 * rows).sqrt())
    }

    /// The best constant.
    pub fn constant(&self) -> Draft {
        let Likelihood { constant, total, .. } = self.data.likelihood;
        let (tree, error) = (Tree::from(&[Token::Constant(constant).node()][..]), total);
        let description_length = self.description_length(&tree, error, Hazards::default(), &mut Machine::default());
        Draft { tree, error, description_length, untidied: None }
    }

    fn description_length(&self, formula: &[Node], error: f64, hazards: Hazards, machine: &mut Machine<f64>) -> f64 {
        let evidence = self.evidence();
        let share = self.data.likelihood.share(error);
        let bulk = doubt(share) * evidence * NODE_PRICE * formula.len().saturating_sub(READABLE) as f64;
        let relief =
            doubt(share) * relief(formula, &self.data.sample, machine) * evidence / self.data.sample.rows() as f64;
        Description::of(formula, self.table.usable().len()).length(share, evidence) + hazards.cost(share, evidence)
            - relief
            + bulk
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
        self.fit(&self.reference.table.convert(&formula, Units::User))
    }

    pub fn read(&mut self, formula: &[Node]) -> Part {
        self.workspace.algebra.read(formula, self.reference.problem.vocabulary, &self.reference.ranges)
    }

    pub fn simplify(&mut self, formula: &[Node]) -> Tree {
        let (value, mut tree) = (self.read(formula), Tree::default());
        self.workspace.algebra.write(value, Style::Exact, &mut tree);
        tree
    }

    /// Simplifies a formula in the user's units, and fits the constants that are not exact.
    pub fn fit(&mut self, formula: &[Node]) -> Option<Draft> {
        let Reference { table, problem, data, .. } = self.reference;
        let mut tree = self.simplify(formula);
        if tree.len() > problem.settings.max_length {
            return None;
        }
        let tolerance = 0.05 / data.sample.rows().min(1000) as f64;
        let steps = (100_000 / data.sample.rows()).clamp(6, 40);
        let error = self.fitter.fit(&mut tree, &data.sample, Effort::new(steps, tolerance))?;
        let hazards = problem.hazards(&table.convert(&tree, Units::Search), self.workspace);
        let description_length = self.reference.description_length(&tree, error, hazards, &mut self.fitter.machine);
        tree.iter().all(|node| node.value.is_finite()).then_some(Draft {
            tree,
            error,
            description_length,
            untidied: None,
        })
    }
}
