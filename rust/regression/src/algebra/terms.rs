//! A tree as a sum.

use parsimon_numeric::{Op, Token};
use parsimon_tree::Node;

/// The positions of the terms of the outermost sum.
pub fn terms(formula: &[Node]) -> impl Iterator<Item = usize> + Clone {
    let term_from = |start| {
        (start..formula.len()).find(|&index| !matches!(Token::of(&formula[index]), Token::Call(Op::Add | Op::Sub)))
    };
    std::iter::successors(term_from(0), move |&term| term_from(term + formula[term].size as usize))
}
