//! Boolean functions, evaluated on many rows of the truth table at once: one bit a row.

use fearless_simd::{Level, dispatch};
use parsimon_evolve::{Individual, Problem};
use parsimon_tree::{Grammar, Node, Primitive, mix};

use crate::Error;

pub const MAX_INPUTS: usize = 20;
/// Words in a block of a table that does not fit in one word.
const WIDE: usize = 32;
/// Places under the stack, so that every node may read three arguments.
const FLOOR: usize = 3;

/// A function of up to three arguments `a`, `b` and `c`, as the exclusive or of some of 1, a, b, c, ab and ac.
/// In that form every node runs the same instructions, and no branch is mispredicted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Connective {
    name: &'static str,
    arity: usize,
    terms: [u8; 6],
}

impl Connective {
    pub const ALL: [Self; 8] = [
        Self { name: "and", arity: 2, terms: [0, 0, 0, 0, 1, 0] },
        Self { name: "or", arity: 2, terms: [0, 1, 1, 0, 1, 0] },
        Self { name: "nand", arity: 2, terms: [1, 0, 0, 0, 1, 0] },
        Self { name: "nor", arity: 2, terms: [1, 1, 1, 0, 1, 0] },
        Self { name: "xor", arity: 2, terms: [0, 1, 1, 0, 0, 0] },
        Self { name: "eq", arity: 2, terms: [1, 1, 1, 0, 0, 0] },
        Self { name: "not", arity: 1, terms: [1, 1, 0, 0, 0, 0] },
        Self { name: "if", arity: 3, terms: [0, 0, 0, 1, 1, 1] },
    ];

    pub fn named(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|connective| connective.name == name).ok_or_else(|| {
            Error(format!(
                "there is no Boolean function {name:?}; there are {}",
                Self::ALL.map(|it| it.name).join(", ")
            ))
        })
    }
}

/// One objective: the rows that are wrong. Input `i` is bit `i` of the row's number.
/// Up to six inputs, a program's behaviour is its truth table.
pub struct Boolean {
    grammar: Grammar,
    rows: usize,
    /// For each symbol: its arity, and a mask for each term but the first.
    symbols: Vec<(usize, [u64; 5])>,
    /// For each block of rows: each symbol's first term, which for an input is its column; then the target; then the
    /// rows that exist.
    columns: Vec<u64>,
    level: Level,
}

impl Boolean {
    pub fn new(inputs: &[String], connectives: &[Connective], table: &[bool]) -> Result<Self, Error> {
        if !(1..=MAX_INPUTS).contains(&inputs.len()) || table.len() != 1 << inputs.len() {
            let wanted = format!("a truth table has 2^n rows, for n inputs from 1 to {MAX_INPUTS}");
            return Err(Error(format!("{wanted}; this has {} rows and {} inputs", table.len(), inputs.len())));
        }
        let leaves = inputs.iter().map(|name| Primitive::untyped(name, 0));
        let functions = connectives.iter().map(|connective| Primitive::untyped(connective.name, connective.arity));
        let grammar = Grammar::untyped(leaves.chain(functions).collect()).expect("there is an input");
        let masks =
            |it: &Connective| (it.arity, std::array::from_fn(|term| u64::from(it.terms[term + 1]).wrapping_neg()));
        let symbols: Vec<_> = inputs.iter().map(|_| (0, [0; 5])).chain(connectives.iter().map(masks)).collect();

        let bit = |column: usize, row: usize| match column.checked_sub(inputs.len()) {
            _ if row >= table.len() => false,
            None => row >> column & 1 == 1,
            Some(index) if index < connectives.len() => connectives[index].terms[0] == 1,
            Some(index) => index > connectives.len() || table[row],
        };
        let (width, mut columns) = (if table.len() <= 64 { 1 } else { WIDE }, Vec::new());
        for block in (0..table.len()).step_by(64 * width) {
            for column in 0..symbols.len() + 2 {
                let word = |first| (0..64).fold(0, |word, place| word | u64::from(bit(column, first + place)) << place);
                columns.extend((block..).step_by(64).take(width).map(word));
            }
        }
        Ok(Self { grammar, rows: table.len(), symbols, columns, level: Level::new() })
    }

    #[inline(always)]
    fn score_in_blocks<const WORDS: usize>(&self, candidate: &mut Individual, stack: &mut Vec<u64>) {
        let Individual { tree, objectives, conduct, .. } = candidate;
        stack.resize(stack.len().max((tree.len() + FLOOR) * WORDS), 0);
        let (mut wrong, mut behaviour) = (0, 0);
        for block in self.columns.as_chunks::<WORDS>().0.chunks(self.symbols.len() + 2) {
            let [.., target, rows] = block else { unreachable!("a block ends with these") };
            let values = self.evaluate(tree, block, stack.as_chunks_mut().0);
            let errors: [u64; WORDS] = std::array::from_fn(|word| (values[word] ^ target[word]) & rows[word]);
            wrong += errors.iter().map(|word| word.count_ones()).sum::<u32>();
            let hashes = (0..).zip(errors).map(|(index, word)| mix(index, word));
            behaviour =
                if WORDS == 1 { values[0] & rows[0] } else { mix(behaviour, hashes.fold(0, u64::wrapping_add)) };
            conduct.add_cases((0..self.rows.min(64 * WORDS)).map(|row| (errors[row / 64] >> (row % 64) & 1) as f64));
        }
        objectives.push(wrong.into());
        (conduct.hits, conduct.solved, conduct.behaviour) = (self.rows as u32 - wrong, wrong == 0, behaviour);
    }

    #[inline(always)]
    fn evaluate<const WORDS: usize>(
        &self,
        program: &[Node],
        block: &[[u64; WORDS]],
        stack: &mut [[u64; WORDS]],
    ) -> [u64; WORDS] {
        let (mut top, mut a) = (FLOOR - 1, [0; WORDS]);
        for node in program.iter().rev() {
            let (arity, [in_a, in_b, in_c, in_ab, in_ac]) = self.symbols[node.symbol as usize];
            let (first, b, c) = (&block[node.symbol as usize], &stack[top - 1], &stack[top - 2]);
            for word in 0..WORDS {
                let with_a = in_a ^ in_ab & b[word] ^ in_ac & c[word];
                a[word] = first[word] ^ in_b & b[word] ^ in_c & c[word] ^ a[word] & with_a;
            }
            top = top + 1 - arity;
            stack[top] = a;
        }
        a
    }
}

impl Problem for Boolean {
    type Workspace = Vec<u64>;

    fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    fn score(&self, candidates: &mut [Individual], stack: &mut Vec<u64>) {
        dispatch!(self.level, _simd => for candidate in candidates {
            match self.rows {
                ..=64 => self.score_in_blocks::<1>(candidate, stack),
                _ => self.score_in_blocks::<WIDE>(candidate, stack),
            }
        });
    }
}

/// The least truth table that renaming the inputs, of which there are at most six, can turn `table` into.
pub fn permutation_class(table: u64, inputs: usize) -> u64 {
    let mut orbit = vec![table];
    // Every permutation of `last + 1` inputs is one of the first `last`, and then at most one swap with the last.
    for last in 1..inputs {
        let swap = |table: u64, other: usize| {
            let source = |row: usize| row ^ (((row >> last ^ row >> other) & 1) * (1 << last | 1 << other));
            (0..1 << inputs).fold(0, |swapped, row| swapped | (table >> source(row) & 1) << row)
        };
        orbit = orbit.iter().flat_map(|&table| (0..=last).map(move |other| swap(table, other))).collect();
        orbit.sort_unstable();
        orbit.dedup();
    }
    orbit[0]
}
