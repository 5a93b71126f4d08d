//! Small expressions with their values, computed once, for matching against residuals.

use std::collections::HashSet;

use parsimon_evolve::Rng;
use parsimon_numeric::{Columns, Interval, Machine, Op, Sample, Token, Vocabulary, Write};
use parsimon_tree::{Node, Tree};
use rand::RngExt;

use super::bend::Curve;
use crate::tune;

/// Entries, simplest first. No two have the same values, up to a factor.
#[derive(Default)]
pub struct Library {
    trees: Vec<Tree>,
    values: Columns<f32>,
}

/// What an operator adds to an entry's cost. Products are cheap, since laws are full of them.
fn cost(op: Op) -> Option<usize> {
    match op {
        Op::Mul | Op::Div => Some(0),
        Op::Add | Op::Sub | Op::Square => Some(1),
        Op::Neg | Op::Pow | Op::Min | Op::Max | Op::Aq | Op::Step | Op::Asin | Op::Acos => None,
        _ => Some(2),
    }
}

const LEAF_COST: usize = 2;
/// A wave whose argument spreads further than this is more likely to match noise than a law.
const MAX_PHASE: f32 = 40.0;
const MAX_COST: usize = 8;

impl Library {
    pub const MAX_ROWS: usize = 2048;

    /// Enumerates by rising cost, and samples wherever there are too many expressions.
    pub fn new(sample: &Sample<f32>, usable: &[usize], vocabulary: Vocabulary, rng: &mut Rng) -> Self {
        let room = (tune("lib", 4096.0) as usize).min((1 << 22) / sample.rows());
        let mut builder = Builder {
            library: Self { trees: Vec::new(), values: Columns::new(usable.len() + room, sample.rows()) },
            sample,
            probe: (0..sample.rows().min(64)).map(|_| rng.random_range(-1.0..1.0)).collect(),
            seen: HashSet::new(),
            machine: Machine::default(),
        };
        let mut levels = vec![0..0; LEAF_COST];
        usable.iter().for_each(|&column| builder.offer(|tree| tree.leaf(Token::Variable(column))));
        levels.push(0..builder.len());
        for level in LEAF_COST + 1..=MAX_COST {
            let start = builder.len();
            let mut blocks = Vec::new();
            for &op in Op::ALL.iter().filter(|&&op| vocabulary.has(op)) {
                let Some(rest) = cost(op).and_then(|cost| level.checked_sub(cost)) else { continue };
                match op.arity() {
                    1 => blocks.push((op, levels[rest].clone(), None)),
                    _ => blocks
                        .extend((1..rest).map(|left| (op, levels[left].clone(), Some(levels[rest - left].clone())))),
                }
                if op == Op::Div {
                    blocks.push((op, levels[level - 1].clone(), None));
                }
            }
            let size = |(_, left, right): &(Op, std::ops::Range<usize>, Option<std::ops::Range<usize>>)| {
                left.len() * right.as_ref().map_or(1, |right| right.len())
            };
            blocks.sort_by_key(size);
            let end = start + (usable.len() + room - start) / (MAX_COST + 2 - level).min(4);
            let count = blocks.len();
            for (done, block) in blocks.into_iter().enumerate() {
                let quota = end.saturating_sub(builder.len()) / (count - done);
                let full = builder.len() + quota;
                let size = size(&block);
                let (op, left, right) = block;
                for index in rand::seq::index::sample(rng, size, size.min(2 * quota)) {
                    if builder.len() == full {
                        break;
                    }
                    let first = builder.library.trees[left.start + index % left.len()].clone();
                    let second =
                        right.as_ref().map(|right| builder.library.trees[right.start + index / left.len()].clone());
                    if cost(op) == Some(2)
                        && first
                            .iter()
                            .any(|node| matches!(Token::of(node), Token::Call(inner) if cost(inner) == Some(2)))
                    {
                        continue;
                    }
                    let argument = &builder.library.values[left.start + index % left.len()];
                    if matches!(op, Op::Sin | Op::Cos)
                        && argument.iter().any(|value| (value - argument[0]).abs() > MAX_PHASE)
                    {
                        continue;
                    }
                    builder.offer(|tree| {
                        tree.call(op, |tree| {
                            if op.arity() == 2 && second.is_none() {
                                tree.leaf(Token::Literal(1.0));
                            }
                            tree.append(&first);
                            second.iter().for_each(|second| tree.append(second));
                        });
                    });
                }
            }
            levels.push(start..builder.len());
        }
        // Curves of single columns and of pairs fill what is left.
        let simple = levels[LEAF_COST + 3].end;
        for _ in (builder.len()..usable.len() + room).take(64 * simple) {
            let entry = rng.random_range(0..if rng.clone().random_bool(0.7) { levels[LEAF_COST].end } else { simple });
            let values = &builder.library.values[entry][..sample.rows().min(256)];
            if let Some(curve) =
                Curve::draw(vocabulary, values, Interval::hull(values.iter().map(|&value| value.into())), rng)
            {
                let argument = builder.library.trees[entry].clone();
                builder.offer(|tree| curve.write(&argument, tree));
            }
        }
        builder.library
    }

    pub fn len(&self) -> usize {
        self.trees.len()
    }

    pub fn rows(&self) -> usize {
        self.values.rows()
    }

    pub fn tree(&self, entry: usize) -> &[Node] {
        &self.trees[entry]
    }

    /// Padded with zeros.
    pub fn values(&self, entry: usize) -> &[f32] {
        self.values.padded(entry)
    }

    /// Draws an entry, favouring the simple ones.
    pub fn draw(&self, rng: &mut Rng) -> Option<usize> {
        let fraction: f64 = rng.random();
        let fraction = if rng.random_bool(0.3) { fraction } else { fraction.powi(4) };
        (self.len() > 0).then_some((fraction * self.len() as f64) as usize)
    }
}

struct Builder<'a> {
    library: Library,
    sample: &'a Sample<f32>,
    /// A random direction. The angle to it identifies a column up to a factor.
    probe: Vec<f64>,
    seen: HashSet<u64>,
    machine: Machine<f32>,
}

impl Builder<'_> {
    fn len(&self) -> usize {
        self.library.len()
    }

    /// Keeps the expression if it is new, finite and not constant.
    fn offer(&mut self, write: impl FnOnce(&mut Tree)) {
        let mut tree = Tree::default();
        write(&mut tree);
        let values = self.machine.values(&tree, self.sample);
        let head = values.iter().map(|&value| f64::from(value)).zip(&self.probe);
        let (along, norm) =
            head.fold((0.0, 0.0), |sums, (value, probe)| (sums.0 + value * probe, sums.1 + value * value));
        let is_sound = values.iter().fold(true, |sound, value| sound & (value.abs() < 1e12));
        let varies = tree.len() == 1 || values.iter().any(|value| (value - values[0]).abs() > 1e-4 * value.abs());
        if is_sound && varies && (self.seen.insert((along * along / norm).to_bits() >> 34) || tree.len() == 1) {
            self.library.values.set(self.library.trees.len(), values.iter().copied());
            self.library.trees.push(tree);
        }
    }
}
