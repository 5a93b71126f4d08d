//! Grafting: adding to any node, or multiplying it by, the library entry that best matches the residual.

use parsimon_evolve::{Breeding, Rng, Variation};
use parsimon_numeric::fit::Effort;
use parsimon_numeric::{Dimension, Op, Token, Write};
use parsimon_tree::{Node, Tree, subtree};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::matching::{Joint, Matching};
use super::varying_node_below;
use crate::library::{Stock, write_line};
use crate::problem::Regression;

const CANDIDATES: usize = 96;

pub struct Graft {
    /// Whether to cut the subtree at the site back to a constant first.
    pub replace: bool,
}

impl Variation<Regression> for Graft {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        let (problem, parent, rng) = (breeding.problem, breeding.parent(), &mut breeding.rng);
        let workspace = &mut *breeding.workspace;
        let (root, Stock { library, .. }) = problem.scope(parent, rng)?;
        let (site, joint) = draw_site(parent, root, self.replace, rng)?;
        let (joint, dimension) = match (joint, problem.dimension(subtree(parent, site))) {
            (Joint::Scale, _) => (joint, Dimension::NONE),
            (Joint::Interact, _) if problem.prior.template.is_some() => (Joint::Scale, Dimension::NONE),
            (Joint::Interact, own) => (joint, problem.dimension(parent).unwrap_or_default() - own.unwrap_or_default()),
            (_, Some(own)) if !own.is_none() => (Joint::Add { offset: false }, own),
            _ => (joint, Dimension::NONE),
        };
        let host = &mut workspace.trees[0];
        host.assign(parent);
        if self.replace {
            let typical = *workspace.fitter.machine.values(subtree(parent, site), &problem.data.sample).choose(rng)?;
            host.splice(parent, site, &[Token::Constant(typical.into()).node()]);
            workspace.fitter.fit(host, &problem.data.sample, Effort::new(0, 0.0))?;
        }
        let matching = Matching {
            library,
            sample: &problem.data.sample,
            candidates: CANDIDATES,
            thrift: rng.random::<f64>() / 3.0,
            dimension,
            monomials: problem.prior.monomials.as_ref(),
        };
        let (coefficient, mean) = matching.find(site, joint, rng, workspace)?;
        let [host, scion] = &workspace.trees;
        let old = subtree(host, site);
        let line = |tree: &mut Tree, slope, offset| write_line(tree, slope, offset, |tree| tree.append(scion));
        match joint {
            Joint::Add { .. } if self.replace && (rng.random_bool(0.6) || !dimension.is_none()) => {
                // The scion alone stands in for the constant, and takes its size unless that would need a wild slope.
                let size = old[0].value;
                let slope = if mean.abs() > 0.1 * (size / coefficient).abs() { size / mean } else { coefficient };
                child.replace_with(host, site, |child| line(child, slope, 0.0));
            }
            Joint::Add { offset } => child.replace_with(host, site, |child| {
                child.append(old);
                child.wrap(site, Op::Add, |child| {
                    line(child, coefficient, if offset { -coefficient * mean } else { 0.0 })
                });
            }),
            Joint::Scale => child.replace_with(host, site, |child| {
                child.append(old);
                child.wrap(site, Op::Mul, |child| write_factor(scion, coefficient, mean, rng, child));
            }),
            Joint::Interact => {
                child.assign(host);
                child.wrap(0, Op::Add, |child| {
                    child.call(Op::Mul, |child| {
                        child.append(old);
                        line(child, coefficient, 0.0);
                    });
                });
            }
        }
        Some(())
    }
}

/// Within the subtree at `root`.
fn draw_site(parent: &[Node], root: usize, replace: bool, rng: &mut Rng) -> Option<(usize, Joint)> {
    let varying = |rng: &mut Rng| varying_node_below(parent, root, rng);
    Some(match (replace, rng.random_range(0..100)) {
        (true, _) => (varying(rng)?, Joint::Add { offset: true }),
        (_, 0..25) => (root, Joint::Add { offset: true }),
        (_, 25..45) => (varying(rng)?, Joint::Add { offset: rng.random_bool(0.3) }),
        (_, 45..85) => (root + rng.random_range(0..parent[root].size as usize), Joint::Scale),
        _ => (varying(rng)?, Joint::Interact),
    })
}

/// Appends one of the functions of `scion` that are 1 at its `mean`, and have this `slope` there.
fn write_factor(scion: &[Node], slope: f64, mean: f64, rng: &mut Rng, tree: &mut Tree) {
    let start = tree.len();
    let line = |tree: &mut Tree, slope, offset| write_line(tree, slope, offset, |tree| tree.append(scion));
    let is_logarithm = Token::of(&scion[0]) == Token::Call(Op::Log);
    let exponent = match rng.random_range(0..10) {
        kind if kind == 0 || is_logarithm && kind < 6 => {
            return tree.call(Op::Exp, |tree| line(tree, slope, -slope * mean));
        }
        // The scion itself, or its reciprocal.
        1..4 => {
            line(tree, mean.recip(), 0.0);
            if slope * mean < 0.0 && rng.random() { -1.0 } else { 1.0 }
        }
        // A power of a line in the scion.
        _ => {
            let exponent = [1.0, 1.0, 1.0, -1.0, -1.0, -1.0, 0.5, -0.5, 2.0, -2.0][rng.random_range(0..10)];
            line(tree, slope / exponent, 1.0 - slope * mean / exponent);
            exponent
        }
    };
    tree.wrap(start, Op::Pow, |tree| tree.leaf(Token::Literal(exponent)));
}
