//! Lowering a formula to instructions: its value, and its derivatives by reverse differentiation.

use parsimon_tree::{Node, subtree};

use crate::oracle::arguments;
use crate::tape::{Draft, Operand, Term};
use crate::{Definitions, Op, Token, variables};

/// Writes the instructions for the formula's value. Appends each node's operand to `values`, and then those of the
/// bodies of the user's operators, the last call first.
pub(crate) fn forward<'a>(
    draft: &'a Draft<'a>,
    formula: &[Node],
    definitions: &Definitions,
    variable: impl Fn(usize) -> Operand,
    values: &mut Vec<Operand>,
) -> Term<'a> {
    let start = values.len();
    values.resize(start + formula.len(), Operand::default());
    for (index, node) in formula.iter().enumerate().rev() {
        values[start + index] = match Token::of(node) {
            Token::Variable(column) => variable(column),
            Token::Call(op) => {
                let inputs = arguments(formula, index).map(|argument| values[start + argument]);
                match (op, small_exponent(formula, index)) {
                    (Op::Defined(_), _) => inline(draft, definitions.body(op), inputs, values),
                    (_, Some(exponent)) => power(draft, draft.term(inputs[0]), exponent),
                    _ => draft.call(op, inputs),
                }
                .operand
            }
            number => draft.number(number.number().unwrap_or(f64::NAN)).operand,
        };
    }
    draft.term(values[start])
}

fn inline<'a>(draft: &'a Draft<'a>, body: &[Node], inputs: [Operand; 2], values: &mut Vec<Operand>) -> Term<'a> {
    forward(draft, body, Definitions::NONE, |argument| inputs[argument], values)
}

/// Gives each `active` node the derivative of the root by its value, times `adjoints[0]`.
pub(crate) fn backward<'a>(
    draft: &'a Draft<'a>,
    formula: &[Node],
    definitions: &Definitions,
    (values, active): (&[Operand], &[bool]),
    adjoints: &mut [Operand],
) {
    let mut bodies = values.len();
    for (index, node) in formula.iter().enumerate() {
        let Token::Call(op) = Token::of(node) else { continue };
        let (places, body) = (arguments(formula, index), definitions.body(op));
        bodies -= body.len();
        for which in (0..op.arity()).filter(|&which| active[places[which]]) {
            let adjoint = draft.term(adjoints[index]);
            adjoints[places[which]] = match op {
                Op::Defined(_) => through(draft, body, &values[bodies..], which, adjoint),
                _ => slope(draft, op, subtree(formula, index), &values[index..], which, adjoint),
            }
            .operand;
        }
    }
}

/// The adjoint of an argument of the `call`, whose nodes have these `values`.
#[inline]
fn slope<'a>(
    draft: &'a Draft<'a>,
    op: Op,
    call: &[Node],
    values: &[Operand],
    which: usize,
    adjoint: Term<'a>,
) -> Term<'a> {
    let inputs = arguments(call, 0).map(|place| draft.term(values[place]));
    match small_exponent(call, 0) {
        Some(exponent) if which == 0 => adjoint * exponent * power(draft, inputs[0], exponent - 1.0),
        _ => op.slope(which, inputs, draft.term(values[0]), adjoint),
    }
}

/// The sum of the adjoints of the places where `body` reads its `argument`. Bodies are short, so this may recurse.
fn through<'a>(
    draft: &'a Draft<'a>,
    body: &[Node],
    values: &[Operand],
    argument: usize,
    adjoint: Term<'a>,
) -> Term<'a> {
    let Token::Call(op) = Token::of(&body[0]) else { return adjoint };
    let branch = |(which, place): (usize, usize)| {
        let below = subtree(body, place);
        variables(below)
            .any(|read| read == argument)
            .then(|| through(draft, below, &values[place..], argument, slope(draft, op, body, values, which, adjoint)))
    };
    let branches = (0..op.arity()).zip(arguments(body, 0)).filter_map(branch);
    branches.reduce(|first, second| first + second).expect("a body reads each of its arguments")
}

/// The exponent of a power that a few products and a square root compute faster than `pow` does.
#[inline]
fn small_exponent(formula: &[Node], index: usize) -> Option<f64> {
    if formula[index].symbol != Token::Call(Op::Pow).node().symbol {
        return None;
    }
    match Token::of(&formula[arguments(formula, index)[1]]) {
        Token::Literal(exponent) if exponent.abs() <= 16.0 && (2.0 * exponent).fract() == 0.0 => Some(exponent),
        _ => None,
    }
}

fn power<'a>(draft: &'a Draft<'a>, base: Term<'a>, exponent: f64) -> Term<'a> {
    let mut result = if exponent.fract() == 0.0 { draft.one() } else { base.apply(Op::Sqrt) };
    let (mut whole, mut square) = (exponent.abs() as u32, base);
    while whole > 0 {
        if whole & 1 == 1 {
            result = result * square;
        }
        whole >>= 1;
        if whole > 0 {
            square = square * square;
        }
    }
    if exponent < 0.0 { draft.one() / result } else { result }
}
