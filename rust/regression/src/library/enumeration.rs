//! Filling the library: expressions by rising cost, all of them while they fit and a random sample after that.

use std::collections::HashSet;
use std::ops::Range;

use parsimon_evolve::Rng;
use parsimon_numeric::{Columns, Dimension, Machine, Op, Sample, Token, Vocabulary, Write, variables};
use parsimon_tree::Tree;
use rand::RngExt;

use super::{Curve, Library, hull};
use crate::knowledge::{Dimensions, Prior};

/// Limits on the entries besides the columns themselves, and on their values.
const MAX_ENTRIES: usize = 4096;
const MAX_VALUES: usize = 1 << 22;

const COLUMN_COST: usize = 2;
const FUNCTION_COST: usize = 2;
const MAX_COST: usize = 8;
/// Expressions in a focus alone are few, so they can be longer.
const MAX_FOCUSED_COST: usize = 10;
/// A wave whose argument spreads further than this is more likely to match noise than a law.
const MAX_PHASE: f64 = 60.0;

/// What an operator adds to an entry's cost. Products are free, since laws are full of them.
/// Operators that are of little use without a constant come in only as curves.
fn cost(op: Op) -> Option<usize> {
    match op {
        Op::Mul | Op::Div => Some(0),
        Op::Add | Op::Sub | Op::Square | Op::Defined(_) => Some(1),
        Op::Neg | Op::Min | Op::Max | Op::Aq | Op::Step | Op::Asin | Op::Acos => None,
        _ => Some(FUNCTION_COST),
    }
}

/// Every application of one operator to entries from given ranges. A binary one without a `second` has 1 before its entry.
struct Family {
    op: Op,
    first: Range<usize>,
    second: Option<Range<usize>>,
}

impl Family {
    fn size(&self) -> usize {
        self.first.len() * self.second.as_ref().map_or(1, Range::len)
    }

    /// The families of the next cost, smallest first, given the entries of each lower cost.
    fn next(levels: &[Range<usize>], vocabulary: Vocabulary) -> Vec<Self> {
        let mut families = Vec::new();
        let mut add = |op, first: usize, second: Option<usize>| {
            families.push(Self { op, first: levels[first].clone(), second: second.map(|cost| levels[cost].clone()) });
        };
        for op in vocabulary.operators() {
            match cost(op).map(|cost| levels.len() - cost) {
                Some(rest) if op.arity() == 1 => add(op, rest, None),
                Some(rest) => (1..rest).for_each(|first| add(op, first, Some(rest - first))),
                None => {}
            }
        }
        [Op::Div, Op::Add, Op::Sub]
            .into_iter()
            .filter(|&op| vocabulary.has(op))
            .for_each(|op| add(op, levels.len() - 1, None));
        families.sort_by_key(Self::size);
        families
    }
}

pub fn enumerate(
    sample: &Sample<f32>,
    usable: &[usize],
    vocabulary: Vocabulary,
    prior: &Prior,
    focus: Option<&Tree>,
    rng: &mut Rng,
) -> Library {
    // Fewer expressions are consistent with units.
    let entries = if prior.monomials.is_some() { MAX_ENTRIES / 2 } else { MAX_ENTRIES };
    let capacity = usable.len() + entries.min(MAX_VALUES / sample.rows());
    let mut builder = Builder {
        library: Library { trees: Vec::new(), values: Columns::new(capacity, sample.rows()), ..Library::default() },
        sample,
        vocabulary,
        dimensions: prior.dimensions.as_ref().filter(|dimensions| dimensions.is_strict),
        direction: (0..64).map(|_| rng.random_range(-1.0..1.0)).collect(),
        seen: HashSet::new(),
        machine: Machine::default(),
    };
    usable.iter().for_each(|&column| builder.offer(Token::Variable(column).tree()));
    let columns = 0..builder.len();
    if let Some(focus) = focus {
        builder.offer(focus.clone());
        builder.add_levels(columns.end..builder.len(), &[], (MAX_FOCUSED_COST, capacity / 3), rng);
    }
    let is_usable = |tree: &&Tree| variables(tree).all(|column| usable.binary_search(&column).is_ok());
    let known = prior.monomials.iter().flat_map(|all| [&all.groups, &all.differences, &all.targets]).flatten();
    let levels = builder.add_levels(columns, &Vec::from_iter(known.filter(is_usable)), (MAX_COST, capacity), rng);
    // Curves of single columns, and of expressions in two, fill the rest. With units, groups stand in for columns.
    let first = COLUMN_COST + usize::from(prior.monomials.is_some());
    let pure = builder.library.shelf(Dimension::NONE).to_vec();
    let [columns, pairs] =
        [first, 2 * COLUMN_COST + 1].map(|cost| pure.partition_point(|&entry| entry < levels[cost].end));
    for _ in (builder.len()..capacity).take(if columns > 0 { 64 * pairs } else { 0 }) {
        let entries = if rng.random_bool(0.7) { columns } else { pairs };
        builder.add_curve(pure[rng.random_range(0..entries)], rng);
    }
    builder.library
}

struct Builder<'a> {
    library: Library,
    sample: &'a Sample<f32>,
    vocabulary: Vocabulary,
    /// If only consistent entries are wanted.
    dimensions: Option<&'a Dimensions>,
    /// The angle to this random direction identifies a column of values, up to a factor.
    direction: Vec<f64>,
    seen: HashSet<(u64, [i32; Dimension::BASES])>,
    machine: Machine<f32>,
}

impl Builder<'_> {
    fn len(&self) -> usize {
        self.library.trees.len()
    }

    fn head(&self, entry: usize) -> &[f32] {
        &self.library.values[entry][..self.sample.rows().min(256)]
    }

    /// Builds on the `leaves`, and on some `known` expressions that cost one more, up to a cost and a number of entries.
    /// Returns the entries of each cost.
    fn add_levels(
        &mut self,
        leaves: Range<usize>,
        known: &[&Tree],
        (most, capacity): (usize, usize),
        rng: &mut Rng,
    ) -> Vec<Range<usize>> {
        let mut levels = vec![0..0; COLUMN_COST];
        levels.push(leaves);
        for level in COLUMN_COST + 1..=most {
            // Each level may take a quarter to a half of the room that is left, shared evenly among its families.
            let start = self.len();
            let end = start + capacity.saturating_sub(start) / (most + 2 - level).min(4);
            if level == COLUMN_COST + 1 {
                known.iter().take(end - start).for_each(|&tree| self.offer(tree.clone()));
            }
            let families = Family::next(&levels, self.vocabulary);
            for (done, family) in families.iter().enumerate() {
                self.add_members(family, (end - self.len()) / (families.len() - done), rng);
            }
            levels.push(start..self.len());
        }
        levels
    }

    fn add_members(&mut self, family: &Family, quota: usize, rng: &mut Rng) {
        let (&Family { op, ref first, ref second }, end) = (family, self.len() + quota);
        // Most sums and functions break the units.
        let trials = quota * if self.dimensions.is_some() { 8 } else { 2 };
        for member in rand::seq::index::sample(rng, family.size(), family.size().min(trials)) {
            let entry = first.start + member % first.len();
            let is_function = |token| matches!(token, Token::Call(op) if cost(op) == Some(FUNCTION_COST));
            let is_nested =
                is_function(Token::Call(op)) && self.library.tree(entry).iter().map(Token::of).any(is_function);
            if self.len() == end
                || is_nested
                || matches!(op, Op::Sin | Op::Cos) && hull(self.head(entry)).width() > MAX_PHASE
            {
                continue;
            }
            let mut tree = Tree::default();
            tree.call(op, |tree| {
                if op.arity() == 2 && second.is_none() {
                    tree.leaf(Token::Literal(1.0));
                }
                tree.append(self.library.tree(entry));
                second.iter().for_each(|second| tree.append(self.library.tree(second.start + member / first.len())));
            });
            self.offer(tree);
        }
    }

    fn add_curve(&mut self, entry: usize, rng: &mut Rng) {
        if let Some(curve) =
            Curve::draw(self.vocabulary, &self.sample.definitions, self.head(entry), hull(self.head(entry)), rng)
        {
            let mut tree = Tree::default();
            curve.write(self.library.tree(entry), &mut tree);
            self.offer(tree);
        }
    }

    /// Keeps a column, and any other expression that is new, of moderate size on every row, and not constant.
    fn offer(&mut self, tree: Tree) {
        let unit = |dimensions: &Dimensions| dimensions.of(&self.sample.definitions.spell_out(&tree))?;
        let Some(shelf) = self.dimensions.map_or(Some(Dimension::NONE), unit).map(Dimension::key) else { return };
        let values = self.machine.values(&tree, self.sample);
        let head = values.iter().map(|&value| f64::from(value)).zip(&self.direction);
        let (along, norm) =
            head.fold((0.0, 0.0), |sums, (value, unit)| (sums.0 + value * unit, sums.1 + value * value));
        let is_new = self.seen.insert(((along * along / norm).to_bits() >> 34, shelf));
        let is_moderate = || values.iter().fold(true, |all, value| all & (value.abs() < 1e12));
        let varies = || values.iter().any(|value| (value - values[0]).abs() > 1e-4 * value.abs());
        if tree.len() == 1 || is_new && is_moderate() && varies() {
            self.library.values.set(self.library.trees.len(), values.iter().copied());
            self.library.shelves.entry(shelf).or_default().push(self.library.trees.len());
            self.library.trees.push(tree);
        }
    }
}
