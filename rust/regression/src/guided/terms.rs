//! Operators on the terms of a sum.

use parsimon_evolve::{Breeding, Rng, Variation};
use parsimon_numeric::{Op, Token, Write};
use parsimon_tree::{Node, Tree, subtree};
use rand::RngExt;
use rand::seq::IteratorRandom;

use crate::algebra::{Style, terms};
use crate::library::write_line;
use crate::problem::Regression;

/// A new weight starts here: near enough to zero to change nothing, and not zero, so that its term is kept.
pub const FAINT: f64 = 1e-6;

pub fn varying_term(formula: &[Node], rng: &mut Rng) -> Option<usize> {
    terms(formula).filter(|&term| !formula[term].is_leaf()).choose(rng)
}

/// Adds a term or two of a second parent, perhaps in place of one of the first's.
pub struct TermCrossover;

impl Variation<Regression> for TermCrossover {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        let (receiver, donor, rng) = (breeding.parent(), breeding.parent(), &mut breeding.rng);
        match varying_term(receiver, rng).filter(|_| rng.random()) {
            Some(dropped) => child.splice(receiver, dropped, &[Token::Constant(0.0).node()]),
            None => child.assign(receiver),
        }
        for _ in 0..1 + usize::from(rng.random_bool(0.25)) {
            let term = subtree(donor, varying_term(donor, rng)?);
            child.wrap(0, Op::Add, |child| write_line(child, 1e-3, 0.0, |child| child.append(term)));
        }
        Some(())
    }
}

/// Gives most of an operator's children an intercept, which snapping removes again where it does not pay.
pub struct WithIntercept<Operator>(pub Operator);

impl<Operator: Variation<Regression>> Variation<Regression> for WithIntercept<Operator> {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        self.0.vary(breeding, child)?;
        if breeding.rng.random_bool(0.6) {
            child.wrap(0, Op::Add, |child| child.leaf(Token::Constant(FAINT)));
        }
        Some(())
    }
}

/// Factors a sum or multiplies one out. The value stays; the length and the reach of later changes do not.
pub struct Regroup;

impl Variation<Regression> for Regroup {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        let (parent, rng, algebra) = (breeding.parent(), &mut breeding.rng, &mut breeding.workspace.algebra);
        let site = if rng.random_bool(0.3) { 0 } else { super::varying_node(parent, rng)? };
        let value = breeding.problem.read(subtree(parent, site), algebra);
        let mut pick = |count: usize| rng.random_range(0..count.max(1));
        let regrouped = algebra.factor(value, &mut pick).or_else(|| algebra.expand(value, &mut pick))?;
        child.replace_with(parent, site, |child| algebra.write(regrouped, Style::Bare, child));
        Some(())
    }
}
