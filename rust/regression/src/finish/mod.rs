//! From the search's formulas to a front for people: refitted in `f64` in the user's units, simplified, snapped to
//! exact numbers, rounded, and with one of them chosen.

mod choose;
mod outliers;
mod polish;
mod regroup;
mod round;
mod scatter;
mod tidy;
mod whole;

use std::time::Duration;

pub use choose::{Front, Member, keep_front};
use parsimon_numeric::fit::{Effort, Fitter};
use parsimon_numeric::{Loss, constants};
use parsimon_tree::Tree;
use polish::{Draft, Finisher, Reference};
pub use whole::Pace;

use crate::problem::{Crew, Regression, Workspace};
use crate::table::{Data, Scaling, Table};

/// How many of the best formulas are tidied.
const TIDIED: usize = 6;

/// Roughly how long finishing takes, which a deadline has to leave room for.
pub fn duration(table: &Table, threads: usize) -> Duration {
    let nanoseconds = 5_000_000 + 5_000 * table.rows() + whole::nanoseconds(table);
    Duration::from_nanos((nanoseconds / threads.min(4)) as u64)
}

/// The shortest of `formulas` that fits the first `rows` to the precision of the data, refitted.
pub fn shortest_exact(table: &Table, mut formulas: Vec<Tree>, rows: usize, loss: &Loss) -> Option<Tree> {
    formulas.sort_by_key(|formula| formula.len());
    let data: Data<f64> = table.data_for(&formulas, rows, loss, Scaling::Search);
    let (floor, mut fitter) = (data.likelihood.floor, Fitter::default());
    // With hardly more rows than constants, any form fits exactly.
    formulas.retain(|formula| formula.len() < 2 * data.sample.rows());
    formulas.into_iter().find_map(|mut formula| {
        fitter.fit(&mut formula, &data.sample, Effort::new(12, 0.05)).filter(|&error| error <= floor).map(|_| formula)
    })
}

/// The shortest of `formulas` that can be brought into the user's units, and meets the knowledge there.
pub fn shortest(
    table: &Table,
    problem: &Regression,
    mut formulas: Vec<Tree>,
    loss: Loss,
    workspace: &mut Workspace,
) -> Option<Tree> {
    formulas.sort_by_key(|formula| formula.len());
    let reference = Reference::new(table, problem, &formulas, loss);
    let mut finisher = Finisher::new(&reference, workspace);
    formulas.iter().find_map(|formula| finisher.polish(formula)).map(|draft| draft.tree)
}

/// `formulas` are in the search's units, simplest first. The `fallback` is in the user's, and stands in for a constant.
pub fn finish(
    table: &Table,
    problem: &Regression,
    (mut formulas, fallback): (Vec<Tree>, Option<&Tree>),
    loss: Loss,
    pace: Pace,
    crew: &mut Crew,
) -> Front {
    // A formula with a constant for every row fits anything, and so does a lone column on two rows.
    formulas.retain(|formula| constants(formula).count().max(2) < table.rows());
    let read: Vec<Tree> = formulas.iter().chain(fallback).cloned().collect();
    let mut reference = Reference::new(table, problem, &read, loss);
    reference.scatter = Finisher::new(&reference, &mut crew.local().0).scatter(&formulas);
    let plainest = reference.plainest(fallback);

    let mut drafts: Vec<Option<Draft>> = vec![None; formulas.len()];
    crew.for_each(formulas.iter().zip(&mut drafts), |(formula, draft), (workspace, _)| {
        *draft = Finisher::new(&reference, workspace).polish(formula);
    });
    let mut drafts: Vec<Draft> = drafts.into_iter().flatten().chain([plainest.clone()]).collect();
    drafts.sort_by(|a, b| a.description_length.total_cmp(&b.description_length));
    // Tidying gives up a little accuracy, so the most accurate formula also stays as it is.
    let tidied = TIDIED.min(drafts.len());
    let most_accurate = (0..drafts.len()).min_by(|&a, &b| drafts[a].error.total_cmp(&drafts[b].error));
    drafts.extend(most_accurate.filter(|&place| place < tidied).map(|place| drafts[place].clone()));
    crew.for_each(drafts.iter_mut().enumerate(), |(place, draft), (workspace, _)| {
        let mut finisher = Finisher::new(&reference, workspace);
        if place < tidied {
            finisher.tidy(draft);
        }
        finisher.round(draft);
    });

    choose::choose(drafts, plainest, &reference, pace, crew)
}
