//! Repairing a child that breaks the units, or reads a column in a hole that was not given it.

use parsimon_evolve::{Breeding, Rng, Variation};
use parsimon_numeric::oracle::{arguments, evaluate};
use parsimon_numeric::{Dimension, Op, Token, UnitRule, Write, variables};
use parsimon_tree::{Node, Tree, subtree};
use rand::RngExt;

use crate::knowledge::{Dimensions, PURE, Unit};
use crate::problem::Regression;

/// A constant that is there to carry a unit starts here, since a factor of exactly 1 would vanish.
const CARRIER: f64 = 1.001;

pub struct Mended<Operator>(pub Operator);

impl<Operator: Variation<Regression>> Variation<Regression> for Mended<Operator> {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        self.0.vary(breeding, child)?;
        let (problem, rng, [broken, _]) = (breeding.problem, &mut breeding.rng, &mut breeding.workspace.trees);
        if let Some(template) = &problem.prior.template {
            template.confine(child, rng)?;
        }
        let Some(dimensions) = &problem.prior.dimensions else { return Some(()) };
        if !problem.definitions().can_spell_out(child) {
            return None;
        }
        std::mem::swap(child, broken);
        child.clear();
        Mender { problem, dimensions, rng }.mend(broken, dimensions.target, child)
    }
}

struct Mender<'a> {
    problem: &'a Regression,
    dimensions: &'a Dimensions,
    rng: &'a mut Rng,
}

impl Mender<'_> {
    fn unit(&self, formula: &[Node]) -> Option<Unit> {
        self.dimensions.of(&self.problem.definitions().spell_out(formula))
    }

    /// Appends `formula`, with a factor wherever one is needed to make it consistent and give it the `wanted` unit.
    fn mend(&mut self, formula: &[Node], wanted: Unit, tree: &mut Tree) -> Option<()> {
        let start = tree.len();
        let unit = match (self.unit(formula), Token::of(&formula[0])) {
            (None, Token::Call(op)) => {
                tree.open(formula[0].symbol);
                self.mend_arguments(op, arguments(formula, 0).map(|place| subtree(formula, place)), wanted, tree)?;
                tree.close(start);
                self.unit(&tree[start..])?
            }
            (unit, _) => {
                tree.append(formula);
                unit?
            }
        };
        match wanted.zip(unit) {
            Some((wanted, unit)) if wanted != unit => self.multiply(start, wanted - unit, tree),
            _ => Some(()),
        }
    }

    fn mend_arguments(&mut self, op: Op, [a, b]: [&[Node]; 2], wanted: Unit, tree: &mut Tree) -> Option<()> {
        let (start, rule) = (tree.len(), op.unit_rule());
        let first = match rule {
            UnitRule::Alike => wanted,
            UnitRule::Power(power) => wanted.map(|wanted| wanted * power.recip()).filter(|_| self.rng.random()),
            UnitRule::Pure => PURE,
            UnitRule::Exponentiation if variables(b).next().is_some() => PURE,
            UnitRule::Exponentiation if !self.dimensions.can_raise(b) && self.rng.random_bool(0.3) => PURE,
            _ => None,
        };
        self.mend(a, first, tree)?;
        match rule {
            _ if op.arity() == 1 => Some(()),
            UnitRule::Alike => self.mend(b, wanted.or(self.unit(&tree[start..])?), tree),
            UnitRule::Product(_) => self.mend(b, None, tree),
            UnitRule::Exponentiation
                if first.is_none() && !self.dimensions.can_raise(b) && self.unit(&tree[start..])? != PURE =>
            {
                tree.leaf(Token::Literal((2.0 * evaluate(b, &[])).round() / 2.0));
                Some(())
            }
            _ => self.mend(b, PURE, tree),
        }
    }

    /// Multiplies what stands from `start` on by something with this `dimension`, half the time of a size near 1.
    fn multiply(&mut self, start: usize, dimension: Dimension, tree: &mut Tree) -> Option<()> {
        let factor = tree.len();
        match &self.problem.prior.monomials {
            None => tree.leaf(Token::Constant(CARRIER)),
            Some(monomials) => {
                monomials.draw(dimension, self.rng, tree)?;
                if self.rng.random() {
                    let size = evaluate(&tree[factor..], &self.problem.sizes);
                    tree.wrap(factor, Op::Div, |tree| tree.leaf(Token::Constant(size)));
                }
            }
        }
        tree.wrap(start, Op::Mul, |_| ());
        Some(())
    }
}
