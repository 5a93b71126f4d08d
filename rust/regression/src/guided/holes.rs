//! Variation that fills and changes the holes of a template.

use parsimon_evolve::{Breeding, Limits, Rng, Variation};
use parsimon_numeric::{Op, Token, Write};
use parsimon_tree::{Tree, subtree};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::varying_term;
use crate::library::{log_uniform, write_line};
use crate::problem::Regression;

/// Fills every hole with a constant, or with a multiple of a small random formula.
pub struct Fill;

impl Variation<Regression> for Fill {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        let (problem, rng, sprouts) = (breeding.problem, &mut breeding.rng, &mut breeding.scratch.sprouts);
        let template = problem.prior.template.as_ref()?;
        template.fill(child, &mut |hole, child| {
            let number = guess(problem, &template.columns, rng);
            if template.holes[hole].is_empty() || rng.random_bool(0.2) {
                return child.leaf(Token::Constant(number));
            }
            let room = Limits { length: rng.random_range(1..=5), ..Limits::NONE };
            let slope = if rng.random_bool(0.3) { 1.0 } else { number };
            write_line(child, slope, 0.0, |child| sprouts.grow(&problem.grammar, 0, room, rng, child));
        });
        Some(())
    }
}

/// A first value for a constant: near 1, or near the size of the target or of one of the `columns`, or its reciprocal.
fn guess(problem: &Regression, columns: &[usize], rng: &mut Rng) -> f64 {
    let column = columns.choose(rng).map_or(1.0, |&column| problem.sizes[column]);
    let target = problem.data.sample.target().choose(rng).map_or(1.0, |&y| f64::from(y).abs());
    let size = [1.0, 1.0, column, column, column.recip(), target, target / column][rng.random_range(0..7)];
    size.clamp(1e-30, 1e30) * log_uniform(rng, 0.1, 10.0) * if rng.random_bool(0.8) { 1.0 } else { -1.0 }
}

/// Takes the content of a hole from a second parent, or adds one of its terms.
pub struct HoleCrossover;

impl Variation<Regression> for HoleCrossover {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        let template = breeding.problem.prior.template.as_ref()?;
        let (receiver, donor, rng) = (breeding.parent(), breeding.parent(), &mut breeding.rng);
        let (site, given) = template.sites(receiver)?.into_iter().zip(template.sites(donor)?).choose(rng)?;
        let content = subtree(donor, given);
        match varying_term(content, rng).filter(|_| rng.random()) {
            None => child.splice(receiver, site, content),
            Some(term) => child.replace_with(receiver, site, |child| {
                child.append(subtree(receiver, site));
                child.wrap(site, Op::Add, |child| {
                    write_line(child, 1e-2, 0.0, |child| child.append(subtree(content, term)))
                });
            }),
        }
        Some(())
    }
}

/// Gives a hole of an operator's child a free weight and often an intercept. Snapping removes them if they do not pay.
pub struct Loosen<Operator>(pub Operator);

impl<Operator: Variation<Regression>> Variation<Regression> for Loosen<Operator> {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        self.0.vary(breeding, child)?;
        let (rng, [tight, _]) = (&mut breeding.rng, &mut breeding.workspace.trees);
        let (site, _) = breeding.problem.scope(child, rng)?;
        if rng.random_bool(0.6) {
            tight.assign(child);
            let offset = if rng.random_bool(0.7) { 1e-6 } else { 0.0 };
            let content = |child: &mut Tree| child.append(subtree(tight, site));
            child.replace_with(tight, site, |child| write_line(child, 1.001, offset, content));
        }
        Some(())
    }
}
