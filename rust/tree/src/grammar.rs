//! Typed primitive sets. An untyped problem is the grammar with one type.

use rand::{Rng, RngExt};

use crate::{Node, Symbol, children};

/// The index of a type. The root of every tree has type 0.
pub type Type = usize;

/// How a terminal draws the number that it carries.
#[derive(Clone, Debug, PartialEq)]
pub enum Ephemeral {
    Uniform { low: f64, high: f64 },
}

impl Ephemeral {
    pub fn draw(&self, rng: &mut impl Rng) -> f64 {
        match *self {
            Self::Uniform { low, high } => low + (high - low) * rng.random::<f64>(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Primitive {
    pub name: String,
    pub output: Type,
    pub inputs: Vec<Type>,
    /// Relative chance of being drawn. A primitive of weight zero is valid in a tree, but never drawn.
    pub weight: f64,
    pub ephemeral: Option<Ephemeral>,
}

impl Primitive {
    /// A primitive of a grammar with one type.
    pub fn untyped(name: impl Into<String>, arity: usize) -> Self {
        Self { name: name.into(), output: 0, inputs: vec![0; arity], weight: 1.0, ephemeral: None }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum GrammarError {
    #[error("the weight of `{0}` must be a finite number, zero or more")]
    Weight(String),
    #[error("`{0}` uses a type that the grammar does not declare")]
    UnknownType(String),
    #[error("no tree of type `{0}` can end: it needs a terminal, or a function whose arguments can end")]
    Endless(String),
}

/// Symbols to draw from by weight.
#[derive(Clone, Debug, Default)]
struct Lottery {
    symbols: Vec<Symbol>,
    cumulative: Vec<f64>,
}

impl Lottery {
    fn enter(&mut self, symbol: Symbol, weight: f64) {
        self.symbols.push(symbol);
        self.cumulative.push(self.cumulative.last().unwrap_or(&0.0) + weight);
    }

    fn draw(&self, rng: &mut impl Rng) -> Option<Symbol> {
        let ticket = rng.random::<f64>() * self.cumulative.last()?;
        Some(self.symbols[self.cumulative.partition_point(|&sum| sum < ticket)])
    }
}

#[derive(Clone, Debug)]
pub struct Grammar {
    types: Vec<String>,
    primitives: Vec<Primitive>,
    terminals: Vec<Lottery>,
    functions: Vec<Lottery>,
    /// For each type, the root and length of a shortest tree.
    shortest: Vec<(Symbol, usize)>,
}

impl Grammar {
    pub fn new(types: Vec<String>, primitives: Vec<Primitive>) -> Result<Self, GrammarError> {
        let mut terminals = vec![Lottery::default(); types.len()];
        let mut functions = terminals.clone();
        for (symbol, primitive) in (0..).zip(&primitives) {
            if !(primitive.weight >= 0.0 && primitive.weight.is_finite()) {
                return Err(GrammarError::Weight(primitive.name.clone()));
            }
            if primitive.inputs.iter().chain([&primitive.output]).any(|&kind| kind >= types.len()) {
                return Err(GrammarError::UnknownType(primitive.name.clone()));
            }
            if primitive.weight > 0.0 {
                let lotteries = if primitive.inputs.is_empty() { &mut terminals } else { &mut functions };
                lotteries[primitive.output].enter(symbol, primitive.weight);
            }
        }
        let shortest = shortest_trees(types.len(), &primitives);
        match shortest.iter().position(|&(_, length)| length == usize::MAX) {
            Some(kind) => Err(GrammarError::Endless(types[kind].clone())),
            None => Ok(Self { types, primitives, terminals, functions, shortest }),
        }
    }

    pub fn untyped(primitives: Vec<Primitive>) -> Result<Self, GrammarError> {
        Self::new(vec!["value".into()], primitives)
    }

    pub fn primitives(&self) -> &[Primitive] {
        &self.primitives
    }

    pub fn type_name(&self, kind: Type) -> &str {
        &self.types[kind]
    }

    pub fn draw_terminal(&self, kind: Type, rng: &mut impl Rng) -> Option<Symbol> {
        self.terminals[kind].draw(rng)
    }

    pub fn draw_function(&self, kind: Type, rng: &mut impl Rng) -> Option<Symbol> {
        self.functions[kind].draw(rng)
    }

    /// A terminal if the type has one, and otherwise the root of its shortest tree.
    pub fn draw_ending(&self, kind: Type, rng: &mut impl Rng) -> Symbol {
        self.draw_terminal(kind, rng).unwrap_or(self.shortest[kind].0)
    }

    /// The length of the shortest tree of a type.
    pub fn min_length(&self, kind: Type) -> usize {
        self.shortest[kind].1
    }

    /// A node of size 1, with its constant drawn if it carries one.
    pub fn node(&self, symbol: Symbol, rng: &mut impl Rng) -> Node {
        Node::leaf(symbol, self[symbol].ephemeral.as_ref().map_or(0.0, |ephemeral| ephemeral.draw(rng)))
    }

    /// Whether `nodes` is one whole tree of this grammar, with consistent sizes and types.
    pub fn accepts(&self, nodes: &[Node]) -> bool {
        let in_bounds = |(index, node): (usize, &Node)| {
            (node.symbol as usize) < self.primitives.len() && (1..=nodes.len() - index).contains(&(node.size as usize))
        };
        let well_typed = |(index, node): (usize, &Node)| {
            let arguments = children(nodes, index).map(|child| nodes[child]);
            arguments.clone().map(|child| self[child.symbol].output).eq(self[node.symbol].inputs.iter().copied())
                && arguments.map(|child| child.size).sum::<u32>() + 1 == node.size
        };
        nodes.iter().enumerate().all(in_bounds)
            && nodes.first().is_some_and(|root| root.size as usize == nodes.len() && self[root.symbol].output == 0)
            && nodes.iter().enumerate().all(well_typed)
    }
}

impl std::ops::Index<Symbol> for Grammar {
    type Output = Primitive;

    fn index(&self, symbol: Symbol) -> &Primitive {
        &self.primitives[symbol as usize]
    }
}

/// Relaxes every type's shortest tree until none improves. A type that cannot end keeps `usize::MAX`.
fn shortest_trees(types: usize, primitives: &[Primitive]) -> Vec<(Symbol, usize)> {
    let mut shortest = vec![(0, usize::MAX); types];
    loop {
        let mut improved = false;
        for (symbol, primitive) in (0..).zip(primitives).filter(|(_, primitive)| primitive.weight > 0.0) {
            let length = primitive.inputs.iter().fold(1, |sum: usize, &kind| sum.saturating_add(shortest[kind].1));
            if length < shortest[primitive.output].1 {
                shortest[primitive.output] = (symbol, length);
                improved = true;
            }
        }
        if !improved {
            return shortest;
        }
    }
}
