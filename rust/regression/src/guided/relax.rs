//! Finding products of many variables by fitting their exponents as real numbers, and then rounding them.

use parsimon_evolve::{Breeding, Variation};
use parsimon_numeric::fit::Effort;
use parsimon_numeric::{Op, Token, Write};
use parsimon_tree::{Tree, subtree};
use rand::RngExt;

use super::factors::draw_product;
use crate::library::log_uniform;
use crate::problem::snap::Place;
use crate::problem::{Regression, Workspace};

/// Multiplies a product or two by a free power of each positive column.
pub struct Relax;

impl Variation<Regression> for Relax {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        let (problem, parent, rng) = (breeding.problem, breeding.parent(), &mut breeding.rng);
        let Workspace { fitter, snapper, algebra, trees: [before, _], .. } = breeding.workspace;
        let (root, stock) = problem.scope(parent, rng)?;
        if stock.positive.is_empty() {
            return None;
        }
        child.assign(parent);
        let first = root + draw_product(subtree(parent, root), rng);
        let second = Some(root + draw_product(subtree(parent, root), rng))
            .filter(|&second| second != first && rng.random_bool(0.7));
        // The later site first, so that the earlier one stays where it is.
        for site in [second.max(Some(first)), second.map(|second| second.min(first))].into_iter().flatten() {
            before.assign(child);
            child.replace_with(before, site, |child| {
                child.append(subtree(before, site));
                for base in stock.draw_bases(rng) {
                    child.wrap(site, Op::Mul, |child| {
                        child.call(Op::Pow, |child| {
                            child.append(base);
                            child.leaf(Token::Constant(1e-3));
                        });
                    });
                }
            });
        }
        problem.normalise(child, algebra)?;
        let error = fitter.fit(child, &problem.data.sample, Effort::new(12, 0.02))?;
        let limit = error.max(problem.data.likelihood.floor) * log_uniform(rng, 0.02, 50.0);
        snapper.snap(child, fitter, |place| place == Place::Exponent, |cost| cost < limit);
        Some(())
    }
}
