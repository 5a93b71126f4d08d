//! Pursuit: building a whole sum, term by term, against a transform of the target.
//!
//! Many laws are a few plain factors times a power or the exponential of a short sum. The search cannot approach such
//! a sum one term at a time while it is inside the wrong function. So this divides the target by factors taken from
//! a parent, applies the inverse of the function, and fits the sum where it is linear.

use parsimon_evolve::{Breeding, Rng, Variation};
use parsimon_numeric::fit::Effort;
use parsimon_numeric::{Dimension, Op, Sample, Token, Write};
use parsimon_tree::Tree;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::factors::Chances;
use super::matching::{Joint, Matching};
use super::terms::{FAINT, varying_term};
use super::view::View;
use crate::knowledge::Dimensions;
use crate::library::{log_uniform, write_line};
use crate::problem::snap::Place;
use crate::problem::{Regression, Workspace};

const MAX_TERMS: usize = 9;

pub struct Pursuit;

impl Variation<Regression> for Pursuit {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        let problem = breeding.problem;
        let parent = (!breeding.population.is_empty()).then(|| breeding.parent());
        let (rng, workspace) = (&mut breeding.rng, &mut *breeding.workspace);
        match parent.and_then(|parent| Some((parent, varying_term(parent, rng)?))) {
            Some((parent, term)) => {
                Chances { plain: *[0.0, 0.5, 0.9, 1.0].choose(rng)?, other: 0.15 }.take(parent, term, rng, child)
            }
            None => child.leaf(Token::Literal(1.0)),
        }
        let powers = [1.0, -1.0, -1.0, 2.0, 2.0, -2.0].map(View::Power);
        let view = if rng.random_bool(0.3) { View::Logarithm } else { *powers.choose(rng)? };
        let dimension = settle_dimension(problem, view, rng, child)?;
        let mut sample = std::mem::take(&mut workspace.view);
        let sign = view.fill(&mut sample, &problem.data.sample, child, &mut workspace.fitter.machine);
        let found = sign.and_then(|_| pursue(problem, &sample, (view, dimension), rng, workspace));
        workspace.view = sample;
        found?;

        child.wrap(0, Op::Mul, |child| {
            let start = child.len();
            child.append(&workspace.trees[0]);
            match view {
                View::Logarithm => child.wrap(start, Op::Exp, |_| ()),
                View::Power(power) => child.wrap(start, Op::Pow, |child| child.leaf(Token::Literal(power.recip()))),
            }
        });
        child.wrap(0, Op::Mul, |child| child.leaf(Token::Constant(sign.unwrap_or(1.0))));
        Some(())
    }
}

/// The dimension that the sum is to have: what `divisor` leaves of the target's, none, or that of a column or its
/// square. `divisor` is changed to make up the rest.
fn settle_dimension(problem: &Regression, view: View, rng: &mut Rng, divisor: &mut Tree) -> Option<Dimension> {
    let (Some(monomials), Some(Dimensions { columns, target: Some(target), .. })) =
        (&problem.prior.monomials, &problem.prior.dimensions)
    else {
        return Some(Dimension::NONE);
    };
    let rest = *target - problem.dimension(divisor)?;
    match (view, rng.random_range(0..3)) {
        (View::Power(power), 0) => Some(rest * power),
        (View::Power(power), 1) => {
            let dimension = columns[*problem.stocks[0].columns.choose(rng)?] * *[1.0, 2.0].choose(rng)?;
            divisor.clear();
            monomials.draw(*target - dimension * power.recip(), rng, divisor).map(|()| dimension)
        }
        _ => {
            monomials.draw(rest, rng, divisor)?;
            divisor.wrap(0, Op::Mul, |_| ());
            Some(Dimension::NONE)
        }
    }
}

/// Leaves a sum that fits `sample` in the workspace's first tree: terms are added greedily, and then the weak dropped.
fn pursue(
    problem: &Regression,
    sample: &Sample<f32>,
    (view, dimension): (View, Dimension),
    rng: &mut Rng,
    workspace: &mut Workspace,
) -> Option<()> {
    let sum = &mut workspace.trees[0];
    sum.clear();
    sum.leaf(Token::Constant(FAINT));
    let (stock, monomials) = (&problem.stocks[0], problem.prior.monomials.as_ref());
    if let Some(monomials) = monomials.filter(|_| !dimension.is_none()) {
        monomials.draw(dimension, rng, sum)?;
        sum.wrap(0, Op::Mul, |_| ());
    }
    let mut terms = rng.random_range(1..=MAX_TERMS);
    if let View::Logarithm = view {
        terms /= 4;
        for base in stock.draw_bases(rng) {
            let logarithm = |sum: &mut Tree| sum.call(Op::Log, |sum| sum.append(base));
            sum.wrap(0, Op::Add, |sum| write_line(sum, FAINT, 0.0, logarithm));
        }
    }
    let thrift = log_uniform(rng, 0.01, 1.0);
    let matching = Matching { library: &stock.library, sample, candidates: 160, thrift, dimension, monomials };
    for _ in 0..terms {
        matching.find(0, Joint::Add { offset: false }, rng, workspace)?;
        let [sum, scion] = &mut workspace.trees;
        sum.wrap(0, Op::Add, |sum| write_line(sum, FAINT, 0.0, |sum| sum.append(scion)));
    }
    let Workspace { fitter, snapper, algebra, trees: [sum, _], .. } = workspace;
    let error = fitter.fit(sum, sample, Effort::new(2, 0.01))?;
    let floor =
        sample.target().iter().zip(sample.scales()?).map(|(y, scale)| f64::from(y * scale).powi(2)).sum::<f64>() * 1e-9;
    let limit = error.max(floor) * log_uniform(rng, 0.03, 3.0);
    snapper.snap(sum, fitter, |place| place != Place::Phase, |cost| cost < limit);
    problem.normalise(sum, algebra).map(|_| ())
}
