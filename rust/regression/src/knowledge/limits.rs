//! Limits on how operators nest, and on the length of their arguments.

use parsimon_numeric::oracle::arguments;
use parsimon_numeric::{Definitions, Op, Token};
use parsimon_tree::{Node, children};

use crate::Knowledge;

pub struct Limits {
    /// An outer operator, an inner one, and how deep that may nest inside it.
    nesting: Vec<(Op, Op, usize)>,
    lengths: Vec<(Op, [usize; 2])>,
}

impl Limits {
    pub fn new(known: &Knowledge, definitions: &Definitions) -> Result<Self, String> {
        let find = |name: &str, parameter: &str| {
            operator(name, definitions).ok_or_else(|| format!("{parameter} names {name:?}, which is no operator"))
        };
        let nesting = known.max_nesting.iter().map(|(outer, inner, depth)| {
            Ok::<_, String>((find(outer, "max_nesting")?, find(inner, "max_nesting")?, *depth))
        });
        let lengths = known.max_argument_length.iter().map(|(name, lengths)| {
            let op = find(name, "max_argument_length")?;
            let length = |place: usize| lengths[place % lengths.len()].unwrap_or(usize::MAX);
            match lengths.len() {
                count if count == 1 || count == op.arity() => Ok((op, [length(0), length(1)])),
                count => {
                    Err(format!("max_argument_length gives {name:?} {count} limits for {} argument(s)", op.arity()))
                }
            }
        });
        Ok(Self { nesting: nesting.collect::<Result<_, _>>()?, lengths: lengths.collect::<Result<_, _>>()? })
    }

    pub fn is_empty(&self) -> bool {
        self.nesting.is_empty() && self.lengths.is_empty()
    }

    pub fn limits_lengths(&self) -> bool {
        !self.lengths.is_empty()
    }

    pub fn broken_by(&self, formula: &[Node]) -> Option<&'static str> {
        let calls = |op: Op| (0..formula.len()).filter(move |&index| is_call(formula, index, op));
        let is_long = |&(op, lengths): &(Op, [usize; 2])| {
            let exceeds = |(argument, most): (usize, usize)| formula[argument].size as usize > most;
            calls(op).any(|index| children(formula, index).zip(lengths).any(exceeds))
        };
        let is_deep = |&(outer, inner, most): &(Op, Op, usize)| {
            calls(outer).any(|index| depth_below(formula, index, inner) > most)
        };
        let long = self.lengths.iter().any(is_long).then_some("max_argument_length");
        long.or_else(|| self.nesting.iter().any(is_deep).then_some("max_nesting"))
    }
}

/// The most calls of `op` on one path down from the node at `index`, which does not count itself.
fn depth_below(formula: &[Node], index: usize, op: Op) -> usize {
    let depth = |child| usize::from(is_call(formula, child, op)) + depth_below(formula, child, op);
    children(formula, index).map(depth).max().unwrap_or(0)
}

pub fn operator(name: &str, definitions: &Definitions) -> Option<Op> {
    Op::named(name).or_else(|| definitions.named(name))
}

/// Whether the node prints as a call of `op`. So `x**2` is both a square and a power.
pub fn is_call(formula: &[Node], index: usize, op: Op) -> bool {
    let has_exponent = |exponent| Token::of(&formula[arguments(formula, index)[1]]) == Token::Literal(exponent);
    match (Token::of(&formula[index]), op) {
        (Token::Call(Op::Pow), Op::Square) => has_exponent(2.0),
        (Token::Call(Op::Pow), Op::Cube) => has_exponent(3.0),
        (Token::Call(Op::Square | Op::Cube), Op::Pow) => true,
        (token, _) => token == Token::Call(op),
    }
}
