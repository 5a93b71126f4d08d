//! Pursuit: building a whole sum, term by term, against a transform of the target.
//!
//! Many laws are a few plain factors times a power or the exponential of a short sum. The search cannot approach such
//! a sum one term at a time while it is inside the wrong function. So this divides the target by factors taken from
//! a parent, applies the inverse of the function, and fits the sum where it is linear.

use parsimon_evolve::{Breeding, Rng, Variation};
use parsimon_numeric::fit::Effort;
use parsimon_numeric::{Op, Sample, Token, Write};
use parsimon_tree::{Node, Tree};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::factors::Chances;
use super::matching::{Joint, Matching};
use super::terms::{FAINT, varying_term};
use super::{log_uniform, write_line};
use crate::problem::{Regression, Workspace};
use crate::snap::Place;
use crate::tune;

const ROWS: usize = 256;
const MAX_TERMS: usize = 9;
/// A wider table is left to grafting, which does not copy it.
const MAX_COLUMNS: usize = 64;
/// The most columns in a power law.
const FACTORS: usize = 10;

pub struct Pursuit;

#[derive(Clone, Copy)]
enum View {
    Logarithm,
    Power(f64),
}

impl Variation<Regression> for Pursuit {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        let problem = breeding.problem;
        let parent = (!breeding.population.is_empty()).then(|| breeding.parent());
        let (rng, workspace) = (&mut breeding.rng, &mut *breeding.workspace);
        if problem.ranges.len() > MAX_COLUMNS {
            return None;
        }
        match parent.and_then(|parent| Some((parent, varying_term(parent, rng)?))) {
            Some((parent, term)) => {
                Chances { plain: *[0.0, 0.5, 0.9, 1.0].choose(rng)?, other: 0.15 }.take(parent, term, rng, child)
            }
            None => child.leaf(Token::Literal(1.0)),
        }
        let powers = [1.0, -1.0, -1.0, 2.0, 2.0, -2.0].map(View::Power);
        let view = if rng.random_bool(0.3) { View::Logarithm } else { *powers.choose(rng)? };
        let mut sample = std::mem::take(&mut workspace.view);
        let sign = transform(&problem.data.sample, child, view, &mut sample, workspace);
        let found = sign.and_then(|_| pursue(problem, &sample, view, rng, workspace));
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

/// Fills `viewed` with the view of the target over `outside`, scaled so that its residuals match the original ones
/// to first order. Returns the sign that was taken off.
fn transform(
    sample: &Sample<f32>,
    outside: &[Node],
    view: View,
    viewed: &mut Sample<f32>,
    workspace: &mut Workspace,
) -> Option<f64> {
    viewed.copy_head(sample, ROWS.min(sample.rows()));
    let divisors = workspace.fitter.machine.values(outside, viewed);
    let quotients = sample.target().iter().zip(divisors).map(|(&y, &divisor)| f64::from(y / divisor));
    let sign = quotients.clone().sum::<f64>().signum();
    let is_odd = matches!(view, View::Power(1.0 | -1.0));
    // Noise may push a few small values across zero.
    if !is_odd && quotients.clone().filter(|quotient| sign * quotient <= 0.0).count() > divisors.len() / 4 {
        return None;
    }
    let seen = quotients.enumerate().map(|(row, quotient)| {
        let (quotient, scale) = (sign * quotient, sample.scales().map_or(1.0, |scales| scales[row]));
        let (value, relative_slope) = match view {
            View::Logarithm => (quotient.ln(), 1.0),
            View::Power(power) => (quotient.powi(power as i32), power * quotient.powi(power as i32)),
        };
        let scale = (f64::from(scale * sample.target()[row]) / relative_slope).abs();
        if value.is_finite() && scale.is_finite() && (is_odd || quotient > 0.0) { (value, scale) } else { (0.0, 0.0) }
    });
    viewed.set_target(seen.clone().map(|(value, _)| value));
    viewed.set_scales(seen.map(|(_, scale)| scale));
    Some(sign)
}

/// Leaves a sum that fits `sample` in the workspace's first tree: terms are added greedily, and then the weak dropped.
fn pursue(
    problem: &Regression,
    sample: &Sample<f32>,
    view: View,
    rng: &mut Rng,
    workspace: &mut Workspace,
) -> Option<()> {
    let sum = &mut workspace.trees[0];
    sum.clear();
    sum.leaf(Token::Constant(FAINT));
    let mut terms = rng.random_range(1..=MAX_TERMS);
    if let View::Logarithm = view {
        terms /= 4;
        for &column in problem.positive.sample(rng, FACTORS) {
            let logarithm = |sum: &mut Tree| sum.call(Op::Log, |sum| sum.leaf(Token::Variable(column)));
            sum.wrap(0, Op::Add, |sum| write_line(sum, FAINT, 0.0, logarithm));
        }
    }
    let matching = Matching {
        library: &problem.library,
        sample,
        candidates: tune("pcand", 160.0) as usize,
        thrift: log_uniform(rng, 0.01, 1.0),
    };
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
