//! Collapsing an approximation to a function of one of its parts.
//!
//! A long formula that fits well has usually found the combination of columns that the law depends on, and spent its
//! length on imitating a function of it. This keeps the combination and the plain factors, and tries another function.

use parsimon_evolve::{Breeding, Variation};
use parsimon_numeric::{Op, Token, Write};
use parsimon_tree::{Tree, subtree};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::bend::Curve;
use super::factors::{Chances, draw_product};
use super::terms::varying_term;
use super::varying_node;
use crate::problem::{Regression, Workspace};

pub struct Collapse;

impl Variation<Regression> for Collapse {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        let (problem, parent, rng) = (breeding.problem, breeding.parent(), &mut breeding.rng);
        let Workspace { fitter, trees: [core, outer], .. } = breeding.workspace;
        core.clear();
        match rng.random_bool(0.7) {
            true => Chances { plain: 1.0, other: 0.3 }.take(parent, draw_product(parent, rng), rng, core),
            false => core.append(subtree(parent, varying_node(parent, rng)?)),
        }
        if problem.vocabulary.has_exponent(-1.0) && rng.random_bool(0.15) {
            core.wrap(0, Op::Pow, |core| core.leaf(Token::Literal(-1.0)));
        }

        let mut curve = |argument: &Tree, rng: &mut _, tree: &mut Tree| {
            let values = fitter.machine.values(argument, &problem.data.sample);
            Curve::draw(problem.vocabulary, values, rng).map(|curve| curve.write(argument, tree))
        };
        curve(core, rng, child)?;
        if rng.random_bool(0.15) {
            curve(core, rng, child)?;
            child.wrap(0, *[Op::Add, Op::Sub, Op::Mul].choose(rng)?, |_| ());
        }
        match rng.random_range(0..4) {
            0 => {}
            1 => {
                outer.assign(child);
                child.clear();
                curve(outer, rng, child)?;
            }
            _ => {
                if rng.random_bool(0.7) {
                    child.wrap(0, Op::Add, |child| child.leaf(Token::Constant(if rng.random() { 1.0 } else { -1.0 })));
                }
                let exponent = *[1.0, -1.0, -1.0, -1.0, 2.0, 2.0, -2.0, 0.5, -0.5, -4.0].choose(rng)?;
                child.wrap(0, Op::Pow, |child| child.leaf(Token::Literal(exponent)));
            }
        }
        let exponent = *[0.0, 0.0, 0.0, 0.0, 1.0, 1.0, -1.0, 2.0, -2.0].choose(rng)?;
        child.wrap(0, Op::Mul, |child| {
            child.call(Op::Pow, |child| {
                child.append(core);
                child.leaf(Token::Literal(exponent));
            });
        });
        let term = varying_term(parent, rng)?;
        child.wrap(0, Op::Mul, |child| Chances { plain: 0.95, other: 0.15 }.take(parent, term, rng, child));
        Some(())
    }
}
