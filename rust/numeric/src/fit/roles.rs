//! Which constants enter a formula linearly.

use parsimon_tree::{Node, ancestors, subtree};

use crate::oracle::arguments;
use crate::{Op, Token, constants};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// A term of the outermost sum, or a factor of one.
    Weight,
    /// Any other constant. Its derivative is proportional to its term's `weight`, if there is one.
    Inner { weight: Option<usize>, entry: Entry },
}

/// How an inner constant enters its term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Entry {
    /// Through sums and products alone.
    Linear,
    /// As the whole denominator of a division.
    Divisor,
    Curved,
}

/// Gives the role of each free constant, in reading order.
pub(super) fn assign(formula: &[Node], roles: &mut Vec<Role>) {
    roles.clear();
    let mut index = 0;
    while index < formula.len() {
        if matches!(Token::of(&formula[index]), Token::Call(Op::Add | Op::Sub | Op::Neg)) {
            index += 1;
            continue;
        }
        let term = subtree(formula, index);
        let position = leading_factor(term);
        let weight = constants(term).position(|at| Some(at) == position).map(|rank| roles.len() + rank);
        roles.extend(constants(term).map(|at| {
            if Some(at) == position { Role::Weight } else { Role::Inner { weight, entry: entry(term, at) } }
        }));
        index += term.len();
    }
}

/// The position of a free constant that multiplies the whole term.
fn leading_factor(term: &[Node]) -> Option<usize> {
    let is_constant = |index: usize| matches!(Token::of(&term[index]), Token::Constant(_));
    for index in 0.. {
        match Token::of(&term[index]) {
            Token::Call(Op::Mul) if is_constant(arguments(term, index)[1]) => return Some(arguments(term, index)[1]),
            Token::Call(Op::Mul | Op::Div | Op::Neg) => {}
            _ => return is_constant(index).then_some(index),
        }
    }
    None
}

fn entry(term: &[Node], position: usize) -> Entry {
    let bends = |&above: &usize| match Token::of(&term[above]) {
        Token::Call(Op::Div) => position >= arguments(term, above)[1],
        token => !matches!(token, Token::Call(Op::Add | Op::Sub | Op::Neg | Op::Mul)),
    };
    match ancestors(term, position).find(bends) {
        None => Entry::Linear,
        Some(above) if Token::of(&term[above]) == Token::Call(Op::Div) && arguments(term, above)[1] == position => {
            Entry::Divisor
        }
        Some(_) => Entry::Curved,
    }
}
