//! Finding the combination of columns that good approximations keep inside their functions, such as E/(k*T).
//! The law is then likely to be a function of it, and the next library can reach much deeper into those.

use parsimon_evolve::Rng;
use parsimon_numeric::{Op, Token, constants, variables};
use parsimon_tree::{Tree, ancestors};
use rand::seq::IndexedRandom;

use super::factors::{Chances, draw_product};
use crate::algebra::{Algebra, Style};
use crate::problem::Regression;

const DRAWS: usize = 200;
const MAX_LENGTH: usize = 13;

/// Draws a product from inside the `formulas`, without its constant. The commonest is by far the likeliest.
pub fn draw_focus(problem: &Regression, formulas: &[Tree], rng: &mut Rng) -> Option<Tree> {
    let (mut counts, mut algebra) = (Vec::<(Tree, f64)>::new(), Algebra::default());
    for _ in 0..DRAWS {
        let formula = formulas.choose(rng)?;
        let (site, mut product) = (draw_product(formula, rng), Tree::default());
        if ancestors(formula, site).all(|above| matches!(Token::of(&formula[above]), Token::Call(Op::Add | Op::Sub))) {
            continue;
        }
        Chances { plain: 1.0, other: 1.0 }.take(formula, site, rng, &mut product);
        problem.simplify(&mut product, &problem.ranges, Style::Bare, &mut algebra)?;
        if product.len() <= MAX_LENGTH && variables(&product).count() > 1 && constants(&product).count() == 0 {
            match counts.iter_mut().find(|(known, _)| *known == product) {
                Some((_, count)) => *count += 1.0,
                None => counts.push((product, 1.0)),
            }
        }
    }
    counts.choose_weighted(rng, |(_, count)| count * count).ok().map(|(product, _)| product.clone())
}
