//! Measuring the finished formulas on every row, choosing one, and keeping the front that passes through it.

use parsimon_numeric::{Gauge, LossKind, Machine, Token};
use parsimon_tree::Tree;

use super::polish::{Draft, Reference};
use super::whole::{self, Pace};
use crate::algebra::Algebra;
use crate::knowledge::Parameter;
use crate::problem::Crew;

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// In the user's units, with the user's operators spelled out.
    pub tree: Tree,
    /// On all rows.
    pub loss: f64,
    pub complexity: f64,
    /// In nats, from an arbitrary origin. The default choice has the least.
    pub description_length: f64,
    /// The rows that its constants were fitted on.
    pub rows: usize,
    /// Of the template.
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Front {
    /// Simplest first, each with a lower loss than the one before.
    pub members: Vec<Member>,
    pub chosen: usize,
    /// Whether the loss is the relative one.
    pub is_relative: bool,
}

/// The `plainest` draft is the last resort.
pub fn choose(mut drafts: Vec<Draft>, plainest: Draft, reference: &Reference, pace: Pace, crew: &mut Crew) -> Front {
    let Reference { table, problem, data, .. } = reference;
    drafts.retain_mut(|draft| cut_off(draft, reference, &mut crew.local().0.algebra).is_some());
    whole::thin(&mut drafts, table, pace);
    // The unrounded constant is the measure of the others' losses, and no candidate.
    let constant = Token::Constant(data.likelihood.constant).tree();
    let mut losses = whole::losses(drafts.iter().map(|draft| &draft.tree).chain([&constant]), reference, crew);
    let unit = losses.pop().unwrap_or(f64::NAN) / data.likelihood.total;
    let mut drafts: Vec<(Draft, f64)> = drafts.into_iter().zip(losses).filter(|(_, loss)| loss.is_finite()).collect();
    // A tempered loss on the sample cannot be set against the plain one on all rows.
    let is_partial = table.is_sampled() && unit > 0.0 && !data.sample.loss.is_tempered();
    if is_partial {
        // Rows that the sample left out may show a formula to be worse than it seemed.
        for (draft, loss) in &mut drafts {
            let [seen, whole] = [draft.error, *loss / unit].map(|error| data.likelihood.share(error));
            draft.description_length += 0.5 * reference.evidence() * (whole / seen).ln();
        }
    }
    drafts.sort_by(|a, b| a.0.description_length.total_cmp(&b.0.description_length));
    let is_exact = drafts.first().is_some_and(|(draft, _)| draft.error <= data.likelihood.floor);
    let refitted = if is_partial && !is_exact && pace == Pace::Careful {
        whole::refit(&mut drafts, reference, unit, crew)
    } else {
        0
    };

    let member = |(place, (draft, loss)): (usize, (Draft, f64))| {
        let (tree, template) = (Tree::from(&*table.definitions.spell_out(&draft.tree)), &problem.prior.template);
        Member {
            parameters: template.iter().flat_map(|template| template.parameters(&tree, &table.definitions)).collect(),
            tree,
            loss,
            complexity: problem.complexity_over(&reference.ranges, &draft.tree, &mut Gauge::default()),
            description_length: draft.description_length,
            rows: if place < refitted { table.survey.counted } else { table.rows() },
        }
    };
    let mut members: Vec<Member> = drafts.into_iter().enumerate().map(member).collect();
    let is_relative = matches!(reference.loss.kind(), LossKind::Relative);
    let Some(chosen) = members.first().cloned() else {
        return Front { members: vec![member((0, (plainest, f64::INFINITY)))], chosen: 0, is_relative };
    };

    // What dominates the choice does so by fitting noise or by risking a pole. Past an exact formula lies only noise.
    let is_rival = |member: &Member| member.loss <= chosen.loss && (member.complexity <= chosen.complexity || is_exact);
    members.retain(|member| !is_rival(member));
    members.push(chosen.clone());
    keep_front(&mut members, |member| (member.loss, member.complexity, member.tree.len()));
    Front { chosen: members.iter().position(|member| *member == chosen).unwrap_or(0), members, is_relative }
}

/// Makes a draft what will be shown. Every member of a front has passed this check of the knowledge.
fn cut_off(draft: &mut Draft, reference: &Reference, algebra: &mut Algebra) -> Option<()> {
    let shown = reference.shown(&draft.tree, algebra)?;
    if shown.len() > draft.tree.len() {
        let error = Machine::default().error(&shown, &reference.data.sample);
        (draft.tree, draft.error, draft.untidied) = (Tree::from(&*shown), error, None);
    }
    Some(())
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
