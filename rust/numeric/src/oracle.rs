//! The plain way to evaluate a formula: one row, one node at a time. The kernels are tested against it.

use parsimon_tree::{Node, Tree, children};

use crate::{Op, Token, Write};

/// Computes one value for each node from those of its arguments, and returns the root's.
/// `values` is left holding them all.
#[inline]
pub fn fold<Value: Copy + Default>(
    nodes: &[Node],
    values: &mut Vec<Value>,
    mut leaf: impl FnMut(Token) -> Value,
    mut call: impl FnMut(Op, [Value; 2]) -> Value,
) -> Value {
    values.clear();
    values.resize(nodes.len(), Value::default());
    for (index, node) in nodes.iter().enumerate().rev() {
        values[index] = match Token::of(node) {
            Token::Call(op) => call(op, arguments(nodes, index).map(|argument| values[argument])),
            token => leaf(token),
        };
    }
    values[0]
}

/// The positions of a call's arguments. A unary call has its one argument twice.
#[inline]
pub fn arguments(nodes: &[Node], index: usize) -> [usize; 2] {
    let second = index + 1 + nodes[index + 1].size as usize;
    [index + 1, if second < index + nodes[index].size as usize { second } else { index + 1 }]
}

fn leaf(row: &[f64]) -> impl Fn(Token) -> f64 {
    move |token| {
        if let Token::Variable(column) = token { row.get(column).copied() } else { token.number() }.unwrap_or(f64::NAN)
    }
}

pub fn evaluate(nodes: &[Node], row: &[f64]) -> f64 {
    fold(nodes, &mut Vec::new(), leaf(row), Op::scalar)
}

/// The call that makes the formula not finite on this row, with the values of its arguments as constants.
pub fn first_fault(nodes: &[Node], row: &[f64]) -> Option<Tree> {
    let (mut values, mut index) = (Vec::new(), 0);
    fold(nodes, &mut values, leaf(row), Op::scalar);
    while let Some(faulty) = children(nodes, index).find(|&child| !values[child].is_finite()) {
        index = faulty;
    }
    let Token::Call(op) = Token::of(&nodes[index]) else { return None };
    let mut call = Tree::default();
    call.call(op, |call| children(nodes, index).for_each(|child| call.leaf(Token::Constant(values[child]))));
    (!values[index].is_finite()).then_some(call)
}
