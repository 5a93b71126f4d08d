//! The best formulas of all stages so far, compared on the same rows.

use parsimon_evolve::{Individual, Scratch, Workers};
use parsimon_numeric::fit::Effort;
use parsimon_tree::Tree;

use crate::problem::{Regression, Workspace};
use crate::table::Data;

pub type Crew = Workers<(Workspace, Scratch)>;

/// The formulas of the population's leading fronts.
pub fn leaders(problem: &Regression, population: &[Individual], fronts: u32) -> Vec<Tree> {
    let formula = |individual: &Individual| {
        let mut formula = Tree::default();
        problem.formula(&individual.tree, &mut formula);
        formula
    };
    population.iter().filter(|individual| individual.rank < fronts).map(formula).collect()
}

/// Refits `formulas` on `data`, and returns those that no other beats, simplest first.
pub fn pareto_front(problem: &Regression, formulas: Vec<Tree>, data: &Data<f32>, crew: &mut Crew) -> Vec<Individual> {
    let mut members: Vec<Individual> =
        formulas.into_iter().map(|tree| Individual { tree, ..Individual::default() }).collect();
    crew.for_each(members.iter_mut(), |member, (workspace, _)| {
        if let Some(error) = workspace.fitter.fit(&mut member.tree, &data.sample, Effort::new(4, 1e-3)) {
            let accuracy = problem.accuracy(&member.tree, error, data, workspace);
            member.objectives = vec![accuracy, problem.complexity(&member.tree, &mut workspace.gauge)];
        }
    });
    members.retain(|member| !member.objectives.is_empty());
    keep_front(&mut members, |member| (member.objectives[0], member.objectives[1], member.tree.len()));
    members
}

/// Sorts by complexity, and keeps the members that lower the error. `measure` gives error, complexity and length.
pub fn keep_front<Member>(members: &mut Vec<Member>, measure: impl Fn(&Member) -> (f64, f64, usize)) {
    members.sort_by(|a, b| {
        let (a, b) = (measure(a), measure(b));
        a.1.total_cmp(&b.1).then(a.0.total_cmp(&b.0)).then(a.2.cmp(&b.2))
    });
    let mut lowest = f64::INFINITY;
    members.retain(|member| (measure(member).0 < lowest).then(|| lowest = measure(member).0).is_some());
}
