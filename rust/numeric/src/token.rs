//! What the symbols of a formula's nodes mean. The numbering is the same in every formula and every grammar.

use parsimon_tree::{Node, Symbol, Tree, children};

use crate::Op;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    /// A number that fitting may change.
    Constant(f64),
    /// A number that belongs to the form, such as the 2 of `x**2`.
    Literal(f64),
    Pi,
    Call(Op),
    /// The index of a column.
    Variable(usize),
}

const CONSTANT: Symbol = 0;
const LITERAL: Symbol = 1;
const PI: Symbol = 2;
const FIRST_CALL: Symbol = 3;
const FIRST_VARIABLE: Symbol = FIRST_CALL + Op::NUMBERS as Symbol;

impl Token {
    #[inline]
    pub fn of(node: &Node) -> Self {
        match node.symbol {
            FIRST_VARIABLE.. => Self::Variable((node.symbol - FIRST_VARIABLE) as usize),
            CONSTANT => Self::Constant(node.value),
            LITERAL => Self::Literal(node.value),
            PI => Self::Pi,
            symbol => Self::Call(Op::numbered((symbol - FIRST_CALL) as usize).expect("the symbol of an operator")),
        }
    }

    /// A node of size 1.
    #[inline]
    pub const fn node(self) -> Node {
        match self {
            Self::Constant(value) => Node::leaf(CONSTANT, value),
            Self::Literal(value) => Node::leaf(LITERAL, value),
            Self::Pi => Node::leaf(PI, 0.0),
            Self::Call(op) => Node::leaf(FIRST_CALL + op.number() as Symbol, 0.0),
            Self::Variable(column) => Node::leaf(FIRST_VARIABLE + column as Symbol, 0.0),
        }
    }

    pub fn tree(self) -> Tree {
        Tree::from(&[self.node()][..])
    }

    pub fn number(self) -> Option<f64> {
        match self {
            Self::Constant(value) | Self::Literal(value) => Some(value),
            Self::Pi => Some(std::f64::consts::PI),
            Self::Call(_) | Self::Variable(_) => None,
        }
    }
}

/// The positions of the free constants, in reading order.
pub fn constants(nodes: &[Node]) -> impl Iterator<Item = usize> + Clone {
    (0..nodes.len()).filter(|&index| nodes[index].symbol == CONSTANT)
}

/// The column of each variable, in reading order, repeats included.
pub fn variables(nodes: &[Node]) -> impl Iterator<Item = usize> + Clone {
    nodes.iter().filter_map(|node| Some(node.symbol.checked_sub(FIRST_VARIABLE)? as usize))
}

/// The columns that any of the `formulas` reads, in rising order.
pub fn columns_of<'a>(formulas: impl IntoIterator<Item = &'a [Node]>) -> Vec<usize> {
    // A bit for each of the first columns, which spares sorting the variables of a whole population. With no branch to
    // mispredict, this pass also fetches cold trees from memory many at a time.
    let (mut first, mut columns) = (0u64, Vec::new());
    for formula in formulas {
        let bit = |node: &Node| 1u64.unbounded_shl(node.symbol.wrapping_sub(FIRST_VARIABLE));
        let (bits, last) = formula.iter().fold((0, 0), |(bits, last), node| (bits | bit(node), node.symbol.max(last)));
        first |= bits;
        if last >= FIRST_VARIABLE + 64 {
            columns.extend(variables(formula));
        }
    }
    columns.extend((0..64).filter(|column| first >> column & 1 == 1));
    columns.sort_unstable();
    columns.dedup();
    columns
}

/// The formula that reads, for each of the rising `columns`, its place among them.
pub fn compact(formula: &[Node], columns: &[usize]) -> Tree {
    let mut tree = Tree::from(formula);
    for node in tree.iter_mut() {
        if let Token::Variable(column) = Token::of(node) {
            *node = Token::Variable(columns.partition_point(|&other| other < column)).node();
        }
    }
    tree
}

/// Whether `nodes`, which may come from a damaged file, is one whole formula.
pub fn is_formula(nodes: &[Node]) -> bool {
    let in_bounds = |(index, node): (usize, &Node)| {
        let is_call = (FIRST_CALL..FIRST_VARIABLE).contains(&node.symbol);
        (!is_call || Op::numbered((node.symbol - FIRST_CALL) as usize).is_some())
            && node.value.is_finite()
            && (1..=nodes.len() - index).contains(&(node.size as usize))
    };
    let consistent = |(index, node): (usize, &Node)| {
        let arity = if let Token::Call(op) = Token::of(node) { op.arity() } else { 0 };
        let sizes = children(nodes, index).map(|child| nodes[child].size);
        sizes.clone().count() == arity && sizes.sum::<u32>() + 1 == node.size
    };
    nodes.first().is_some_and(|root| root.size as usize == nodes.len())
        && nodes.iter().enumerate().all(in_bounds)
        && nodes.iter().enumerate().all(consistent)
}

/// Appending formulas to a tree.
pub trait Write {
    fn leaf(&mut self, token: Token);
    /// Appends `op` applied to the subtrees that `arguments` appends.
    fn call(&mut self, op: Op, arguments: impl FnOnce(&mut Self));
    /// Applies `op` to the subtree that begins at `start` and, if it is binary, the one that `second` appends.
    fn wrap(&mut self, start: usize, op: Op, second: impl FnOnce(&mut Self));
}

impl Write for Tree {
    fn leaf(&mut self, token: Token) {
        self.push(token.node());
    }

    fn call(&mut self, op: Op, arguments: impl FnOnce(&mut Self)) {
        self.wrap(self.len(), op, arguments);
    }

    fn wrap(&mut self, start: usize, op: Op, second: impl FnOnce(&mut Self)) {
        self.open_before(start, Token::Call(op).node().symbol);
        second(self);
        self.close(start);
    }
}
