//! Operators on the constants of a formula.

use parsimon_evolve::{Breeding, Variation};
use parsimon_numeric::fit::Effort;
use parsimon_numeric::{Token, constants};
use parsimon_tree::Tree;
use rand::RngExt;
use rand::seq::IteratorRandom;

use crate::library::log_uniform;
use crate::problem::snap::Place;
use crate::problem::{Regression, Workspace};

/// Removes one of the constants that matter least, and whatever hangs on it.
pub struct Prune;

impl Variation<Regression> for Prune {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        child.assign(breeding.parent());
        let (rng, Workspace { fitter, snapper, .. }) = (&mut breeding.rng, &mut *breeding.workspace);
        fitter.fit(child, &breeding.problem.data.sample, Effort::new(0, 0.0))?;
        let only = constants(child).choose(rng).map(|position| Place::of(child, position)).filter(|_| rng.random());
        let mut first = true;
        snapper
            .snap(
                child,
                fitter,
                |place| only.is_none_or(|only| place == only),
                |_| std::mem::take(&mut first) || rng.random_bool(0.4),
            )
            .then_some(())
    }
}

/// Throws an inner constant or a fixed exponent far, out of its local optimum.
pub struct Jiggle;

impl Variation<Regression> for Jiggle {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        child.assign(breeding.parent());
        let rng = &mut breeding.rng;
        let is_inner =
            |&index: &usize| Token::of(&child[index]).number().is_some() && Place::of(child, index) != Place::Weight;
        let position = (0..child.len()).filter(is_inner).choose(rng)?;
        let value = child[position].value;
        child[position] = Token::Constant(match Place::of(child, position) {
            Place::Exponent if rng.random() => value + [-1.0, -0.5, 0.5, 1.0][rng.random_range(0..4)],
            _ => value * log_uniform(rng, 0.25, 4.0) * if rng.random_bool(0.2) { -1.0 } else { 1.0 },
        })
        .node();
        Some(())
    }
}
