//! Grafting: adding to any node, or multiplying it by, the library entry that best matches the residual.
//!
//! To first order, adding c*t to a node changes the formula by c*t times the derivative by that node. So one pass
//! that gives that derivative prices any number of entries, at a few inner products each, and allows for the refit
//! of the formula's other constants.

use parsimon_evolve::{Breeding, Rng, Variation};
use parsimon_numeric::fit::{Effort, Match};
use parsimon_numeric::kernel::{dot, multiply};
use parsimon_numeric::{Op, Token, Write, constants};
use parsimon_tree::{Node, Tree, subtree};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{varying_node, write_line};
use crate::problem::{Regression, Workspace};
use crate::tune;

/// The most entries that are multiplied into one scion.
const MAX_FACTORS: usize = 3;

pub struct Graft {
    /// Whether to cut the subtree at the site back to a constant first.
    pub replace: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Joint {
    /// v + c*t, perhaps with an offset.
    Add { offset: bool },
    /// v times a function of t that is near 1.
    Scale,
    /// The whole formula, plus c*v*t.
    Interact,
}

impl Variation<Regression> for Graft {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        let (problem, parent, rng) = (breeding.problem, breeding.parent(), &mut breeding.rng);
        let workspace = &mut *breeding.workspace;
        let (site, joint) = match (self.replace, rng.random_range(0..100)) {
            (true, _) => (varying_node(parent, rng)?, Joint::Add { offset: true }),
            (_, 0..25) => (0, Joint::Add { offset: true }),
            (_, 25..45) => (varying_node(parent, rng)?, Joint::Add { offset: rng.random_bool(0.3) }),
            (_, 45..85) => (rng.random_range(0..parent.len()), Joint::Scale),
            _ => (varying_node(parent, rng)?, Joint::Interact),
        };
        let [stock, scion] = &mut workspace.trees;
        stock.assign(parent);
        scion.clear();
        if self.replace {
            let typical = *workspace.fitter.machine.values(subtree(parent, site), &problem.data.sample).choose(rng)?;
            stock.splice(parent, site, &[Token::Constant(typical.into()).node()]);
            workspace.fitter.fit(stock, &problem.data.sample, Effort::new(0, 0.0))?;
        }
        let (coefficient, mean) = match_scion(problem, site, joint, rng, workspace)?;
        let [stock, scion] = &workspace.trees;
        let old = subtree(stock, site);
        let line = |tree: &mut Tree, slope, offset| write_line(tree, slope, offset, |tree| tree.append(scion));
        match joint {
            Joint::Add { .. } if self.replace && rng.random_bool(0.6) => child.replace_with(stock, site, |child| {
                line(
                    child,
                    if mean.abs() > 0.1 * (old[0].value / coefficient).abs() {
                        old[0].value / mean
                    } else {
                        coefficient
                    },
                    0.0,
                );
            }),
            Joint::Add { offset } => child.replace_with(stock, site, |child| {
                child.append(old);
                child.wrap(site, Op::Add, |child| {
                    line(child, coefficient, if offset { -coefficient * mean } else { 0.0 })
                });
            }),
            Joint::Scale => child.replace_with(stock, site, |child| {
                child.append(old);
                child.wrap(site, Op::Mul, |child| write_factor(scion, coefficient, mean, rng, child));
            }),
            Joint::Interact => {
                child.assign(stock);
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

/// Appends one of the functions of `scion` that are 1 at its `mean`, and have this `slope` there.
fn write_factor(scion: &[Node], slope: f64, mean: f64, rng: &mut Rng, tree: &mut Tree) {
    let start = tree.len();
    let line = |tree: &mut Tree, slope, offset| write_line(tree, slope, offset, |tree| tree.append(scion));
    let is_logarithm = Token::of(&scion[0]) == Token::Call(Op::Log);
    let exponent = match rng.random_range(0..10) {
        kind if kind == 0 || is_logarithm && kind < 6 => {
            return tree.call(Op::Exp, |tree| line(tree, slope, -slope * mean));
        }
        1..4 => {
            line(tree, mean.recip(), 0.0);
            if slope * mean < 0.0 && rng.random() { -1.0 } else { 1.0 }
        }
        _ => {
            let exponent = [1.0, 1.0, 1.0, -1.0, -1.0, -1.0, 0.5, -0.5, 2.0, -2.0][rng.random_range(0..10)];
            line(tree, slope / exponent, 1.0 - slope * mean / exponent);
            exponent
        }
    };
    tree.wrap(start, Op::Pow, |tree| tree.leaf(Token::Literal(exponent)));
}

/// Writes the best product of entries into the scion. Returns its coefficient, and its mean as the site weighs it.
fn match_scion(
    problem: &Regression,
    site: usize,
    joint: Joint,
    rng: &mut Rng,
    workspace: &mut Workspace,
) -> Option<(f64, f64)> {
    const LEVER: usize = 0;
    let Workspace { fitter, projection, columns, indices: entries, trees: [stock, scion], .. } = workspace;
    let (library, sample) = (&problem.library, &problem.data.sample);
    if library.len() == 0 {
        return None;
    }
    let (rows, count) = (sample.rows().min(library.rows()), constants(stock).count());
    fitter.machine.differentiate(stock, sample, Some(site));
    let outputs = fitter.machine.run(sample, 0..rows);
    let (residual, adjoint, value) = (outputs.padded(count), outputs.padded(count + 1), outputs.padded(count + 2));

    // The lever is what an entry is multiplied by in its effect on the residual.
    columns.reshape(1 + MAX_FACTORS, rows);
    match (joint, sample.scales()) {
        (Joint::Add { .. }, _) => columns.padded_mut(LEVER).copy_from_slice(adjoint),
        (Joint::Scale, _) => _ = multiply(adjoint, value, columns.padded_mut(LEVER)),
        (Joint::Interact, None) => columns.padded_mut(LEVER).copy_from_slice(value),
        (Joint::Interact, Some(scales)) => {
            columns.set(LEVER, value.iter().zip(scales).map(|(value, scale)| value * scale))
        }
    }
    projection.reset(residual, count + 1);
    (0..count).for_each(|constant| projection.include(outputs.padded(constant), None));
    if matches!(joint, Joint::Scale | Joint::Add { offset: true }) {
        projection.include(columns.padded(LEVER), None);
    }

    let thrift: f64 = rng.random();
    let (mut best, mut best_merit, mut factors) = (Match::default(), 0.0, 0);
    while factors == 0 || factors < MAX_FACTORS && rng.random_bool(tune("more", 0.4)) {
        entries.clear();
        entries.extend((0..tune("cand", 48.0) as usize).map(|_| library.draw(rng)));
        let mut winner = None;
        projection.try_each(
            columns.padded(factors),
            (entries.len(), |index| library.values(entries[index])),
            |index, found| {
                let length = scion.len() + library.tree(entries[index]).len();
                let merit = found.gain / (1.0 + thrift * length as f64 / 3.0);
                if merit > best_merit {
                    (best, best_merit, winner) = (found, merit, Some(entries[index]));
                }
            },
        );
        let Some(entry) = winner else { break };
        scion.append(library.tree(entry));
        if factors > 0 {
            scion.wrap(0, Op::Mul, |_| ());
        }
        let (longer, shorter) = columns.pair(factors + 1, factors);
        multiply(shorter, library.values(entry), longer);
        factors += 1;
    }
    let lever = columns.padded(LEVER);
    (factors > 0).then(|| (best.coefficient, dot(columns.padded(factors), lever) / dot(lever, lever)))
}
