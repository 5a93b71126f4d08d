//! The derivative of a formula as another formula, from the same slopes that the kernels use.

use parsimon_tree::{MAX_LENGTH, Node, Tree, subtree};

use crate::oracle::arguments;
use crate::tape::{Bank, Draft, Operand, Tape, Term};
use crate::{Op, Token};

/// The derivative by `column`, or `None` if it would have more than [`MAX_LENGTH`] nodes.
pub fn derivative(formula: &[Node], column: usize) -> Option<Tree> {
    // Input i of this tape stands for the subtree at i. A slope is linear in its adjoint, so it also carries a tangent.
    let mut tape = Tape::default();
    let draft = Draft::new(&mut tape);
    let mut tangents: Vec<Option<Term>> = vec![None; formula.len()];
    for (index, node) in formula.iter().enumerate().rev() {
        tangents[index] = match Token::of(node) {
            Token::Call(op) => {
                let places = arguments(formula, index);
                let inputs = places.map(|place| draft.input(place));
                let slope = |which: usize| {
                    let tangent = tangents[places[which]]?;
                    Some(match (op, which) {
                        // The table's b*v/a is quicker, but undefined at a = 0.
                        (Op::Pow, 0) => inputs[1] * lowered(&draft, inputs, &formula[places[1]]) * tangent,
                        _ => op.slope(which, inputs, draft.input(index), tangent),
                    })
                };
                (0..op.arity()).filter_map(slope).reduce(|first, second| first + second)
            }
            leaf => (leaf == Token::Variable(column)).then(|| draft.one()),
        };
    }
    let root = tangents[0].unwrap_or_else(|| draft.number(0.0)).operand;
    unfold(formula, &tape, root)
}

/// `base**(exponent - 1)`.
fn lowered<'a>(draft: &'a Draft<'a>, [base, exponent]: [Term<'a>; 2], written: &Node) -> Term<'a> {
    let power = |exponent: Term| draft.call(Op::Pow, [base.operand, exponent.operand]);
    match Token::of(written) {
        Token::Literal(2.0) => base,
        Token::Literal(value) => power(draft.number(value - 1.0)),
        _ => power(exponent - 1.0),
    }
}

/// Writes out what a draft computes for `root`, repeating what the draft shares.
fn unfold(formula: &[Node], tape: &Tape, root: Operand) -> Option<Tree> {
    const INPUT: usize = Bank::Input as usize;
    const NUMBER: usize = Bank::Number as usize;
    let size = |sizes: &[usize], operand: Operand| match operand.bank() {
        INPUT => formula[operand.index()].size as usize,
        NUMBER => 1,
        _ => sizes[operand.index()],
    };
    let mut sizes = Vec::new();
    for instruction in &tape.code {
        let below = instruction.arguments[..instruction.op.arity()].iter().map(|&argument| size(&sizes, argument));
        sizes.push(below.fold(1, usize::saturating_add));
    }
    if size(&sizes, root) > MAX_LENGTH {
        return None;
    }
    let (mut tree, mut pending) = (Tree::default(), vec![root]);
    while let Some(operand) = pending.pop() {
        match operand.bank() {
            INPUT => tree.append(subtree(formula, operand.index())),
            NUMBER => tree.push(Token::Literal(tape.numbers[operand.index()]).node()),
            _ => {
                let instruction = tape.code[operand.index()];
                tree.push(Node { size: sizes[operand.index()] as u32, ..Token::Call(instruction.op).node() });
                pending.extend(instruction.arguments[..instruction.op.arity()].iter().rev());
            }
        }
    }
    Some(tree)
}
