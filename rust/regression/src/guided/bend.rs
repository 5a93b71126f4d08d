//! Passing a subtree through a function whose bend lies among its values.

use parsimon_evolve::{Breeding, Variation};
use parsimon_numeric::{Op, Token};
use parsimon_tree::{Tree, subtree};
use rand::RngExt;

use super::varying_node_below;
use crate::library::{Curve, hull, write_line};
use crate::problem::Regression;

/// Puts a curve above a subtree, or in place of the function that is there.
pub struct Bend;

impl Variation<Regression> for Bend {
    fn vary(&self, breeding: &mut Breeding<Regression>, child: &mut Tree) -> Option<()> {
        let (problem, parent, rng) = (breeding.problem, breeding.parent(), &mut breeding.rng);
        let site = varying_node_below(parent, problem.scope(parent, rng)?.0, rng)?;
        let is_function = matches!(Token::of(&parent[site]), Token::Call(op) if op.arity() == 1 || op == Op::Pow);
        let argument = subtree(parent, site + usize::from(is_function && rng.random_bool(0.6)));
        let machine = &mut breeding.workspace.fitter.machine;
        let rows = [0; 2].map(|_| rng.random_range(0..problem.data.sample.rows()));
        let old = machine.values(subtree(parent, site), &problem.data.sample);
        let old = rows.map(|row| f64::from(old[row]));
        let values = machine.values(argument, &problem.data.sample);
        let curve = Curve::draw(problem.vocabulary, problem.definitions(), values, hull(values), rng)?;
        // The curve is scaled, and perhaps shifted, to agree with the old subtree on a row or two.
        let new = rows.map(|row| curve.value(values[row].into(), problem.definitions()));
        let slope =
            if rng.random() { (old[0] - old[1]) / (new[0] - new[1]) } else { (old[0] + old[1]) / (new[0] + new[1]) };
        let offset = (old[0] + old[1] - slope * (new[0] + new[1])) / 2.0;
        let offset = if offset.abs() < 1e-9 * old[0].abs() { 0.0 } else { offset };
        child
            .replace_with(parent, site, |child| write_line(child, slope, offset, |child| curve.write(argument, child)));
        Some(())
    }
}
