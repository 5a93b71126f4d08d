//! The best formulas of all stages so far, compared on the same rows.

use parsimon_evolve::Individual;
use parsimon_numeric::fit::Effort;
use parsimon_tree::Tree;

use crate::finish::keep_front;
use crate::problem::{Crew, Regression, Workspace};
use crate::table::Data;

/// The formulas of the population's leading fronts.
pub fn leaders(problem: &Regression, population: &[Individual], fronts: u32) -> Vec<Tree> {
    let formula = |individual: &Individual| {
        let mut formula = Tree::default();
        problem.formula(&individual.tree, &mut formula);
        formula
    };
    population.iter().filter(|individual| individual.rank < fronts).map(formula).collect()
}

/// Refits `formulas` on `data`, and returns those on either Pareto front: that of the error, and that of the
/// description length, which prefers plain forms among those that fit about as well. Simplest first.
pub fn best_of(problem: &Regression, formulas: Vec<Tree>, data: &Data<f32>, crew: &mut Crew) -> Vec<Tree> {
    let mut entries: Vec<(Tree, Option<[f64; 3]>)> = formulas.into_iter().map(|formula| (formula, None)).collect();
    crew.for_each(entries.iter_mut(), |(formula, measures), (workspace, _)| {
        let before = problem.prior.binds_shape().then(|| formula.clone());
        let error = workspace.fitter.fit(formula, &data.sample, Effort::new(4, 1e-3));
        let error = error.and_then(|error| problem.restrain(formula, error, f64::INFINITY, data, workspace));
        *measures = error.and_then(|error| measure(problem, formula, error, data, workspace));
        // Constants that keep the shape are worth more than better ones that do not.
        if let (None, Some(before)) = (&measures, before) {
            let error = Some(workspace.fitter.machine.error(&before, &data.sample)).filter(|error| error.is_finite());
            *measures = error.and_then(|error| measure(problem, &before, error, data, workspace));
            *formula = before;
        }
    });
    let fitted = entries
        .iter()
        .enumerate()
        .filter_map(|(index, (formula, measures))| Some((index, (*measures)?, formula.len())));
    let mut kept = Vec::new();
    for objective in 0..2 {
        let mut front: Vec<_> = fitted.clone().collect();
        keep_front(&mut front, |&(_, measures, length)| (measures[objective], measures[2], length));
        kept.extend(front.into_iter().map(|(index, _, length)| (length, index)));
    }
    kept.sort_unstable();
    kept.dedup();
    kept.into_iter().map(|(_, index)| std::mem::take(&mut entries[index].0)).collect()
}

/// The unexplained share, the description length and the complexity.
fn measure(
    problem: &Regression,
    formula: &Tree,
    error: f64,
    data: &Data<f32>,
    workspace: &mut Workspace,
) -> Option<[f64; 3]> {
    let share = data.likelihood.share(error);
    let [accuracy, complexity] = problem.objectives(formula, share, data.sample.rows() as f64, workspace)?;
    Some([share, accuracy, complexity])
}
