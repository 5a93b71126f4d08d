//! Taking some of the factors of a product.

use parsimon_evolve::Rng;
use parsimon_numeric::{Op, Token, Write};
use parsimon_tree::{Node, Tree, ancestors, subtree};
use rand::RngExt;

/// The chance that each kind of factor is taken.
#[derive(Clone, Copy)]
pub struct Chances {
    /// A column, or a power of columns.
    pub plain: f64,
    pub other: f64,
}

impl Chances {
    /// Appends the product of a random choice among the factors at `index`, without its constant.
    pub fn take(self, formula: &[Node], index: usize, rng: &mut Rng, tree: &mut Tree) {
        let start = tree.len();
        tree.leaf(Token::Literal(1.0));
        self.visit(formula, index, Op::Mul, rng, &mut |op, factor| tree.wrap(start, op, |tree| tree.append(factor)));
    }

    /// Hands `take` each chosen factor, with whether it multiplies or divides. `op` says which the whole product does.
    pub fn visit(self, formula: &[Node], index: usize, op: Op, rng: &mut Rng, take: &mut dyn FnMut(Op, &[Node])) {
        let factor = subtree(formula, index);
        match Token::of(&factor[0]) {
            Token::Call(inner @ (Op::Mul | Op::Div)) => {
                let second = if (inner == Op::Div) == (op == Op::Div) { Op::Mul } else { Op::Div };
                self.visit(formula, index + 1, op, rng, take);
                self.visit(formula, index + 1 + factor[1].size as usize, second, rng, take);
            }
            token if token.number().is_some() => {}
            _ => {
                let is_plain = factor.iter().all(|node| node.is_leaf() || is_multiplicative(node));
                if rng.random_bool(if is_plain { self.plain } else { self.other }) {
                    take(op, factor);
                }
            }
        }
    }
}

fn is_multiplicative(node: &Node) -> bool {
    matches!(Token::of(node), Token::Call(Op::Mul | Op::Div | Op::Pow | Op::Sqrt))
}

/// Draws a whole product, rather than one of its factors.
pub fn draw_product(formula: &[Node], rng: &mut Rng) -> usize {
    let site = super::varying_node(formula, rng).unwrap_or(0);
    let is_power_of_sum = |above: usize| {
        matches!(Token::of(&formula[above]), Token::Call(Op::Pow | Op::Sqrt))
            && matches!(Token::of(&formula[above + 1]), Token::Call(Op::Add | Op::Sub))
    };
    let within =
        ancestors(formula, site).take_while(|&above| is_multiplicative(&formula[above]) && !is_power_of_sum(above));
    within.last().unwrap_or(site)
}
