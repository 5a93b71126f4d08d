//! The passes over every row of the table: measuring the finished formulas, and refitting those fitted on a sample.

use parsimon_numeric::batch::Blocks;
use parsimon_numeric::fit::{Equations, Estimate};
use parsimon_numeric::{Machine, constants};
use parsimon_tree::{Node, Tree};

use super::polish::{Draft, Reference};
use super::round::{ALLOWANCE, round_constants};
use super::tidy::MAX_CHI_SQUARED;
use crate::algebra::Algebra;
use crate::problem::Crew;
use crate::table::Table;

/// The formulas that are measured, and those that are refitted, each times the table's rows.
const MEASURED: usize = 100_000_000;
const MEASURED_IN_HASTE: usize = 10_000_000;
const REFITTED: usize = 2_000_000;
const MIN_MEASURED: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Careful,
    /// After Ctrl-C, or for a display. A long table gets fewer formulas, and no refit.
    Hasty,
}

/// Roughly what the careful passes take, on one thread.
pub fn nanoseconds(table: &Table) -> usize {
    let rows = table.input.rows();
    let refit = if table.is_sampled() { 30 * rows + 30 * REFITTED.max(rows).min(40 * rows) } else { 0 };
    15 * rows + 3 * MEASURED.min(40 * rows) + refit
}

/// Leaves as many drafts as there is time to measure: the likeliest choices, and a spread of the others by length.
pub fn thin(drafts: &mut Vec<Draft>, table: &Table, pace: Pace) {
    let work = if pace == Pace::Careful { MEASURED } else { MEASURED_IN_HASTE };
    let most = (work / table.input.rows()).max(MIN_MEASURED);
    if drafts.len() > most {
        drafts.sort_by(|a, b| a.description_length.total_cmp(&b.description_length));
        let mut others = drafts.split_off(most / 3);
        others.sort_by_key(|draft| draft.tree.len());
        let step = others.len().div_ceil(most - drafts.len());
        drafts.extend(others.into_iter().step_by(step));
    }
}

/// Each formula's mean loss.
pub fn losses<'a>(formulas: impl Iterator<Item = &'a Tree>, reference: &Reference, crew: &mut Crew) -> Vec<f64> {
    let (Reference { table, loss, .. }, formulas) = (reference, Vec::from_iter(formulas.map(|tree| &tree[..])));
    let parts = table.scan(crew, |part, _| {
        let mut errors = vec![0.0; formulas.len()];
        Blocks::<f64>::new(&formulas, part.x.width(), loss, &table.definitions).add_errors(part, &mut errors);
        errors
    });
    let weight = table.input.total_weight();
    (0..formulas.len()).map(|index| parts.iter().map(|errors| errors[index] / weight).sum()).collect()
}

/// Refits the first of the `drafts`, which come with their losses, and tells how many.
/// `unit` turns an error on the sample into a mean loss.
pub fn refit(drafts: &mut [(Draft, f64)], reference: &Reference, unit: f64, crew: &mut Crew) -> usize {
    let Reference { table, data, .. } = reference;
    let count = drafts.len().min((REFITTED / table.input.rows()).max(1));
    let variance = |loss: f64| {
        unit * data.likelihood.spread(loss / unit, data.sample.rows()) * data.sample.rows() as f64
            / table.survey.counted as f64
    };
    let (owners, forms): (Vec<usize>, Vec<&[Node]>) = (0..count)
        .flat_map(|place| {
            [&drafts[place].0.tree].into_iter().chain(&drafts[place].0.untidied).map(move |tree| (place, &tree[..]))
        })
        .unzip();
    // From the sample's optimum, one step comes far closer to the table's than its standard errors.
    let step = |((&owner, &form), equations): ((&usize, &&[Node]), Option<Equations>)| {
        let (mut estimate, mut tree) = (Estimate::after_step(form, equations?), Tree::from(form));
        round_constants(&mut estimate, ALLOWANCE * variance(drafts[owner].1) * table.input.total_weight());
        estimate.apply(&mut tree);
        let is_lawful =
            || reference.shown(&tree, &mut Algebra::default()).is_some_and(|shown| shown.len() == tree.len());
        (tree.iter().all(|node| node.value.is_finite()) && is_lawful()).then_some((owner, tree))
    };
    let stepped: Vec<_> = owners.iter().zip(&forms).zip(equations(&forms, reference, crew)).filter_map(step).collect();
    let losses = losses(stepped.iter().map(|(_, tree)| tree), reference, crew);
    for ((owner, tree), loss) in stepped.into_iter().zip(losses) {
        let (draft, held) = &mut drafts[owner];
        let is_same_form = tree.iter().map(|node| node.symbol).eq(draft.tree.iter().map(|node| node.symbol));
        if loss + if is_same_form { 0.0 } else { 2.0 * MAX_CHI_SQUARED * variance(*held) } < *held {
            (draft.tree, *held) = (tree, loss);
        }
    }
    count
}

/// The normal equations of each formula at its own constants, if it is finite on every row.
fn equations(formulas: &[&[Node]], reference: &Reference, crew: &mut Crew) -> Vec<Option<Equations>> {
    let Reference { table, loss, .. } = reference;
    let add = |sum: &mut Option<Equations>, part: Option<&Equations>| {
        *sum = sum.take().zip(part).map(|(mut sum, part)| {
            sum.add(part);
            sum
        });
    };
    let empty = |formula: &&[Node]| Some(Equations::new(constants(formula).count()));
    let parts = table.scan(crew, |part, _| {
        let (mut sums, mut block, mut machine) =
            (Vec::from_iter(formulas.iter().map(empty)), Equations::default(), Machine::default());
        Blocks::<f64>::new(formulas, part.x.width(), loss, &table.definitions).visit(
            part,
            |index, formula, sample, _| {
                machine.differentiate(formula, sample, None);
                let is_finite = block.sum(constants(formula).count(), &mut machine, sample).is_some();
                add(&mut sums[index], is_finite.then_some(&block));
            },
        );
        sums
    });
    let mut sums: Vec<_> = formulas.iter().map(empty).collect();
    for part in parts {
        sums.iter_mut().zip(&part).for_each(|(sum, part)| add(sum, part.as_ref()));
    }
    sums
}
