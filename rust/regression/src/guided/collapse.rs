//! Collapsing an approximation to a product of powers, one of which is a new function of one of its parts.
//!
//! A long formula that fits well has usually found the combination of columns that the law depends on, and spent its
//! length on imitating a function of it. In the logarithm of the target the exponents of all factors are linear, so
//! each guess at that function is priced, with every exponent free, by a few inner products.

use parsimon_evolve::{Breeding, Rng, Variation};
use parsimon_numeric::fit::Effort;
use parsimon_numeric::{Dimension, Op, Sample, Token, Write};
use parsimon_tree::{Node, Tree, subtree};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::factors::{Chances, draw_product};
use super::guess::Guesses;
use super::matching::{Joint, LEVER, project};
use super::terms::{FAINT, varying_term};
use super::varying_node;
use super::view::View;
use crate::algebra::terms;
use crate::library::{MAX_FACTORS, draw, hull, write_line};
use crate::problem::{Regression, Workspace};

const GUESSES: usize = 16;

pub struct Collapse;

impl Variation<Regression> for Collapse {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        let (problem, parent) = (breeding.problem, breeding.parent());
        let (rng, workspace) = (&mut breeding.rng, &mut *breeding.workspace);
        let mut view = std::mem::take(&mut workspace.view);
        let found = View::Logarithm
            .fill(&mut view, &problem.data.sample, &[Token::Literal(1.0).node()], &mut workspace.fitter.machine)
            .and_then(|_| start_sum(problem, parent, rng, &mut workspace.trees[0]))
            .and_then(|()| add_factor(problem, parent, &view, rng, workspace, child))
            .and_then(|()| write_product(&view, rng, workspace, child));
        workspace.view = view;
        found
    }
}

fn add_logarithm(sum: &mut Tree, factor: &[Node]) {
    sum.wrap(0, Op::Add, |sum| {
        sum.call(Op::Mul, |sum| {
            sum.leaf(Token::Constant(FAINT));
            sum.call(Op::Log, |sum| sum.call(Op::Abs, |sum| sum.append(factor)));
        });
    });
}

/// Writes a sum of the logarithms of the positive columns, and of some other factors of a term of `parent`.
fn start_sum(problem: &Regression, parent: &[Node], rng: &mut Rng, sum: &mut Tree) -> Option<()> {
    sum.assign(&[Token::Constant(FAINT).node()]);
    let positive = &problem.stocks[0].positive;
    positive.sample(rng, MAX_FACTORS).for_each(|column| add_logarithm(sum, column));
    let plain = f64::from(positive.len() < problem.usable || problem.usable > MAX_FACTORS);
    let term = varying_term(parent, rng)?;
    Chances { plain, other: 0.3 }.visit(parent, term, Op::Mul, rng, &mut |_, factor| add_logarithm(sum, factor));
    Some(())
}

/// Adds to the sum the logarithm of the best of some random functions of a part of `parent`. `core` is scratch space.
fn add_factor(
    problem: &Regression,
    parent: &[Node],
    view: &Sample<f32>,
    rng: &mut Rng,
    workspace: &mut Workspace,
    core: &mut Tree,
) -> Option<()> {
    let library = &problem.stocks[0].library;
    match rng.random_range(0..10) {
        0..6 => Chances { plain: 1.0, other: 0.5 }.take(parent, draw_product(parent, rng), rng, core),
        6..8 => core.append(subtree(parent, varying_node(parent, rng)?)),
        _ => core.append(library.tree(draw(library.shelf(Dimension::NONE), rng)?)),
    }
    if rng.random_bool(0.15) {
        core.wrap(0, Op::Pow, |core| core.leaf(Token::Literal(-1.0)));
    }
    if problem.vocabulary.has(Op::Exp) && rng.random_bool(0.25) {
        let [sum, exponential] = &mut workspace.trees;
        exponential.assign(core);
        exponential.wrap(0, Op::Exp, |_| ());
        add_logarithm(sum, exponential);
    }
    project(view, view.rows(), 0, Joint::Add { offset: false }, workspace);
    let Workspace { fitter, projection, columns, trees: [sum, guess], .. } = workspace;
    let (values, candidate) = (LEVER + 1, LEVER + 2);
    columns.set(values, fitter.machine.values(core, view).iter().copied());
    let range = hull(&columns[values]);

    let (mut draws, mut best) = (rng.clone(), 0.0);
    let write = |rng: &mut Rng, guess: &mut Tree, values: &[f32]| {
        guess.clear();
        guess.call(Op::Log, |guess| {
            guess.call(Op::Abs, |guess| Guesses { problem, core, values, range }.write(rng, guess))
        });
    };
    for _ in 0..GUESSES {
        let before = rng.clone();
        write(rng, guess, &columns[values]);
        columns.set(candidate, fitter.machine.values(guess, view).iter().copied());
        projection.try_each(columns.padded(LEVER), (1, |_| columns.padded(candidate)), |_, found| {
            if found.gain > best {
                (draws, best) = (before.clone(), found.gain);
            }
        });
    }
    // The winner is written again from the same random draws.
    write(&mut draws, guess, &columns[values]);
    add_logarithm(sum, subtree(guess, 2));
    Some(())
}

/// Fits the sum, rounds its weights to halves, the newest first, and writes the product that it is the logarithm of.
fn write_product(view: &Sample<f32>, rng: &mut Rng, workspace: &mut Workspace, product: &mut Tree) -> Option<()> {
    let Workspace { fitter, estimate, trees: [sum, _], .. } = workspace;
    fitter.fit(sum, view, Effort::new(6, 0.05))?;
    fitter.estimate(estimate);
    let rounds = rng.random_bool(0.85);
    for constant in (1..estimate.values().len()).rev() {
        let (position, value) = (estimate.position(constant), estimate.values()[constant]);
        if terms(sum).any(|term| term + 1 == position) && rounds {
            let is_whole = (value - value.round()).abs() < 0.35;
            estimate.fix(constant, if is_whole { value.round() } else { (2.0 * value).round() / 2.0 });
        }
    }
    estimate.apply(sum);
    product.assign(&[Token::Constant(estimate.values()[0].exp()).node()]);
    for term in terms(sum).skip(1) {
        // A term is weight * log(abs(factor)).
        let (exponent, factor) = (sum[term + 1].value, subtree(sum, term + 4));
        let sign = f64::from(fitter.machine.values(factor, view)[0].signum());
        product.wrap(0, Op::Mul, |product| {
            product.call(Op::Pow, |product| {
                write_line(product, sign, 0.0, |product| product.append(factor));
                product.leaf(Token::Constant(exponent));
            });
        });
    }
    Some(())
}
