//! The operators that a search may use, and the grammar that draws them.

use parsimon_tree::{Ephemeral, Grammar, Node, Primitive, subtree};

use crate::oracle::{arguments, evaluate};
use crate::{Op, Token, constants, variables};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vocabulary(u64);

impl FromIterator<Op> for Vocabulary {
    fn from_iter<Ops: IntoIterator<Item = Op>>(ops: Ops) -> Self {
        Self(ops.into_iter().fold(0, |set, op| set | 1 << op.number()))
    }
}

impl Vocabulary {
    pub const fn has(self, op: Op) -> bool {
        self.0 >> op.number() & 1 == 1
    }

    pub fn operators(self) -> impl Iterator<Item = Op> + Clone {
        (0..Op::NUMBERS).filter(move |number| self.0 >> number & 1 == 1).filter_map(Op::numbered)
    }

    /// Whether the operators can build this power.
    pub fn has_exponent(self, exponent: f64) -> bool {
        let size = exponent.abs();
        let whole =
            size < 2.0 || self.has(Op::Mul) || self.has(Op::Square) && size == 2.0 || self.has(Op::Cube) && size == 3.0;
        let fraction = size.fract() == 0.0 || self.has(Op::Sqrt) && (4.0 * size).fract() == 0.0;
        self.has(Op::Pow) || whole && fraction && (exponent >= 0.0 || self.has(Op::Div))
    }

    /// Whether the operators can build this formula. Scaling and shifting by constants is always allowed.
    pub fn permits(self, formula: &[Node]) -> bool {
        let is_constant = |index: usize| variables(subtree(formula, index)).next().is_none();
        formula.iter().enumerate().all(|(index, node)| match Token::of(node) {
            Token::Call(op) if !self.has(op) => {
                let [first, second] = arguments(formula, index);
                match op {
                    _ if is_constant(index) => true,
                    Op::Neg => true,
                    Op::Add | Op::Sub => {
                        self.has(Op::Add) || self.has(Op::Sub) || is_constant(first) || is_constant(second)
                    }
                    Op::Mul => self.has(Op::Div) || is_constant(first) || is_constant(second),
                    Op::Div => self.has(Op::Pow) || is_constant(second),
                    Op::Sqrt => self.has(Op::Pow),
                    Op::Pow => {
                        let exponent = subtree(formula, second);
                        let is_fixed = is_constant(second) && constants(exponent).next().is_none();
                        is_fixed && self.has_exponent(evaluate(exponent, &[]))
                    }
                    _ => false,
                }
            }
            _ => true,
        })
    }

    /// The grammar over these operators and the `usable` columns of a table that has `width` of them.
    pub fn grammar(self, usable: &[usize], width: usize) -> Grammar {
        let unused = Primitive { weight: 0.0, ..Primitive::untyped("", 0) };
        let mut primitives = vec![unused; Token::Variable(width).node().symbol as usize];
        let mut declare = |token: Token, primitive| primitives[token.node().symbol as usize] = primitive;
        let ephemeral = Some(Ephemeral::Uniform { low: -3.0, high: 3.0 });
        declare(Token::Constant(0.0), Primitive { ephemeral, ..Primitive::untyped("constant", 0) });
        for op in (0..Op::NUMBERS).filter_map(Op::numbered) {
            let is_arithmetic = matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div);
            let weight = f64::from(self.has(op)) * if is_arithmetic { 4.0 } else { 1.0 };
            let name = if matches!(op, Op::Defined(_)) { "" } else { op.name() };
            declare(Token::Call(op), Primitive { weight, ..Primitive::untyped(name, op.arity()) });
        }
        for &column in usable {
            let weight = 3.0 / usable.len() as f64;
            declare(Token::Variable(column), Primitive { weight, ..Primitive::untyped(format!("x{column}"), 0) });
        }
        Grammar::untyped(primitives).expect("a constant ends any tree")
    }
}
