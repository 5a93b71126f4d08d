//! Langdon's operators, which on average put in as many nodes as they take out.

use parsimon_tree::space::{Space, Wide};
use parsimon_tree::{Grammar, Node, Tree, children, subtree};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::Deserialize;

use super::Points;
use crate::{Breeding, Problem, Rng, Variation};

/// Times that a point or a length is drawn again before the parents are.
const DRAWS: usize = 16;

/// Size-fair crossover (Langdon 2000).
pub struct SizeFairCrossover {
    pub points: Points,
    /// Whether to take, of the mate's subtrees of the chosen size, the one nearest to the removed one's position.
    pub homologous: bool,
}

impl<P: Problem> Variation<P> for SizeFairCrossover {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let (grammar, receiver, donor) = (breeding.grammar(), breeding.parent(), breeding.parent());
        let (rng, indices) = (&mut breeding.rng, &mut breeding.scratch.indices);
        let suitable = |cut: usize| {
            let kind = grammar[receiver[cut].symbol].output;
            (0..donor.len()).filter(move |&at| grammar[donor[at].symbol].output == kind)
        };
        let (cut, size) = (0..DRAWS).find_map(|_| {
            let cut = self.points.sample(receiver, rng, indices, |_| true)?;
            let sizes = suitable(cut).map(|at| donor[at].size as usize);
            Some((cut, fair_size(receiver[cut].size as usize, sizes, rng, indices)?))
        })?;
        indices.clear();
        indices.extend(suitable(cut).filter(|&at| donor[at].size as usize == size));
        let branches = if self.homologous { nearest(receiver, cut, donor, indices) } else { indices };
        child.splice(receiver, cut, subtree(donor, *branches.choose(rng)?));
        breeding.birth.removed = receiver[cut].size;
        Some(())
    }
}

/// Draws one of the `sizes` up to `2 * removed + 1`, with `removed` as the expected value.
fn fair_size(
    removed: usize,
    sizes: impl Iterator<Item = usize>,
    rng: &mut Rng,
    seen: &mut Vec<usize>,
) -> Option<usize> {
    let too_large = 2 * removed + 2;
    seen.clear();
    seen.resize(too_large + 1, 0);
    sizes.for_each(|size| seen[size.min(too_large)] = 1);
    let sides = [1..removed, removed + 1..too_large].map(|side| side.filter(|&size| seen[size] == 1));
    let [below, above] = sides.clone().map(Iterator::count);
    let has_equal = seen[removed] == 1;
    if below == 0 || above == 0 || has_equal && rng.random_range(0..removed) == 0 {
        return has_equal.then_some(removed);
    }
    // Each size weighs as much as the other side's summed distance, so the two sides' pulls cancel.
    let [shortfall, excess] = sides.clone().map(|side| side.map(|size| size.abs_diff(removed)).sum::<usize>());
    let [mut smaller, mut larger] = sides;
    let ticket = rng.random_range(0..below * excess + above * shortfall);
    match ticket.checked_sub(below * excess) {
        None => smaller.nth(ticket / excess),
        Some(ticket) => larger.nth(ticket / shortfall),
    }
}

/// Of the donor's `branches`, in rising order, those whose path from the root follows that of `cut` the furthest.
fn nearest<'a>(receiver: &[Node], cut: usize, donor: &[Node], mut branches: &'a [usize]) -> &'a [usize] {
    let (mut here, mut there) = (0, 0);
    while here != cut {
        let mut turns = children(receiver, here).zip(children(donor, there));
        let Some(next) = turns.find(|&(turn, _)| cut < turn + receiver[turn].size as usize) else { break };
        (here, there) = next;
        let [start, end] =
            [there, there + donor[there].size as usize].map(|edge| branches.partition_point(|&at| at < edge));
        if start == end {
            break;
        }
        branches = &branches[start..end];
    }
    branches
}

/// How long the new subtree of a size-fair mutation is.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FairLength {
    /// From half to one and a half times the removed one's length, with no expected change.
    Neutral,
    /// As long as another random subtree of the parent.
    Subtree,
}

/// Replaces a subtree with one drawn uniformly among those of a fair length (Langdon 1998).
pub struct SizeFairMutation {
    length: FairLength,
    space: Space<Wide>,
}

impl SizeFairMutation {
    /// The longest subtree that it writes.
    pub const MAX_LENGTH: usize = 500;

    pub fn new(grammar: &Grammar, length: FairLength, max_length: usize) -> Self {
        Self { length, space: Space::weighted(grammar, max_length.min(Self::MAX_LENGTH)) }
    }
}

impl<P: Problem> Variation<P> for SizeFairMutation {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let (grammar, parent, rng) = (breeding.grammar(), breeding.parent(), &mut breeding.rng);
        let cut = rng.random_range(0..parent.len());
        let (kind, removed) = (grammar[parent[cut].symbol].output, parent[cut].size as usize);
        let length = (0..DRAWS).find_map(|_| {
            let (length, mirror) = match self.length {
                // The grammar may lack a length, as binary trees lack the even ones. Its mirror image is then left out.
                FairLength::Neutral => {
                    let length = rng.random_range(removed - removed / 2..=removed + removed / 2);
                    (length, 2 * removed - length)
                }
                FairLength::Subtree => [parent.choose(rng)?.size as usize; 2].into(),
            };
            (self.space.has(kind, length) && self.space.has(kind, mirror)).then_some(length)
        })?;
        child.replace_with(parent, cut, |child| {
            self.space.draw(grammar, (kind, length), rng, &mut breeding.scratch.pending, child);
        });
        breeding.birth.removed = parent[cut].size;
        Some(())
    }
}
