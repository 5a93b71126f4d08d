//! Measuring the finished formulas on every row, choosing one, and keeping the front that passes through it.

use parsimon_numeric::Gauge;
use parsimon_numeric::batch::{self, Target};
use parsimon_tree::Tree;

use super::polish::{Draft, Reference};
use crate::Loss;
use crate::archive::{Crew, keep_front};

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// In the user's units.
    pub tree: Tree,
    /// On all rows.
    pub loss: f64,
    pub complexity: f64,
    /// In nats, from an arbitrary origin. The default choice has the least.
    pub description_length: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Front {
    /// Simplest first, each with a lower loss than the one before.
    pub members: Vec<Member>,
    pub chosen: usize,
    pub loss: Loss,
}

pub fn choose(mut drafts: Vec<Draft>, reference: &Reference, loss: Loss, crew: &mut Crew) -> Front {
    // The unrounded constant is the measure of the others' losses, and no candidate.
    drafts.push(reference.constant());
    let mut losses = losses(&drafts, reference, loss, crew);
    let total = losses.pop().unwrap_or(f64::NAN);
    let member = |(draft, &loss): (Draft, &f64)| {
        // Rows that a long table's sample left out may show a formula to be worse than it seemed.
        let (seen, whole) = (reference.share(draft.error), reference.share(loss / total * reference.data.total));
        let surprise = if reference.table.is_sampled { 0.5 * reference.evidence() * (whole / seen).ln() } else { 0.0 };
        let complexity =
            Gauge::default().measure(reference.problem.settings.complexity, &draft.tree, &reference.ranges);
        let description_length = draft.description_length + surprise;
        (Member { tree: draft.tree, loss, complexity, description_length }, draft.error <= reference.floor)
    };
    let candidates: Vec<_> =
        drafts.into_iter().zip(&losses).map(member).filter(|(member, _)| member.loss.is_finite()).collect();
    let best = candidates.iter().min_by(|a, b| a.0.description_length.total_cmp(&b.0.description_length));
    let (chosen, is_exact) = best.expect("the limits on sizes keep the constant's loss finite").clone();

    // What dominates the choice does so by fitting noise or by risking a pole. Past an exact formula lies only noise.
    let is_rival = |member: &Member| member.loss <= chosen.loss && (member.complexity <= chosen.complexity || is_exact);
    let mut members: Vec<Member> =
        candidates.into_iter().map(|(member, _)| member).filter(|member| !is_rival(member)).collect();
    members.push(chosen.clone());
    keep_front(&mut members, |member| (member.loss, member.complexity, member.tree.len()));
    Front { chosen: members.iter().position(|member| *member == chosen).unwrap_or(0), members, loss }
}

fn losses(drafts: &[Draft], reference: &Reference, loss: Loss, crew: &mut Crew) -> Vec<f64> {
    let (input, scales) = (reference.table.input, reference.table.scales(loss));
    let target = Target { y: input.y.view(), scales: scales.as_ref().map(|scales| scales.view()) };
    let trees: Vec<_> = drafts.iter().map(|draft| &draft.tree[..]).collect();
    let (mut losses, share) = (vec![0.0; trees.len()], trees.len().div_ceil(crew.threads()));
    crew.for_each(trees.chunks(share).zip(losses.chunks_mut(share)), |(trees, losses), _| {
        batch::score::<f64, f64>(trees, input.x, target, losses);
    });
    losses
}
