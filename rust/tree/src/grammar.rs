//! Typed primitive sets. An untyped problem is the grammar with one type.

use rand::{Rng, RngExt};

use crate::{MAX_LENGTH, Node, Primitive, Symbol, Type, children};

/// The most arguments that a grammar's functions may have in all.
pub const MAX_ARGUMENTS: usize = 100_000;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum GrammarError {
    #[error("the weight of `{0}` must be a finite number, zero or more")]
    Weight(String),
    #[error("`{0}` uses a type that the grammar does not declare")]
    UnknownType(String),
    #[error("no tree of type `{0}` can end: it needs a terminal, or a function whose arguments can end")]
    Endless(String),
    #[error("the shortest tree of type `{0}` has more than {MAX_LENGTH} nodes, which is the most that a program may")]
    Long(String),
    #[error("a grammar's functions may have at most {MAX_ARGUMENTS} arguments in all")]
    Large,
    #[error("the constant `{0}` needs finite bounds, the lower first, or at least one finite value to choose from")]
    Constant(String),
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
    /// For each symbol, the least and the greatest depth of a tree that has it at the root.
    depths: Vec<(usize, usize)>,
}

impl Grammar {
    pub fn new(types: Vec<String>, primitives: Vec<Primitive>) -> Result<Self, GrammarError> {
        if primitives.iter().map(|primitive| primitive.inputs.len()).sum::<usize>() > MAX_ARGUMENTS {
            return Err(GrammarError::Large);
        }
        let mut terminals = vec![Lottery::default(); types.len()];
        let mut functions = terminals.clone();
        for (symbol, primitive) in (0..).zip(&primitives) {
            if !(primitive.weight >= 0.0 && primitive.weight.is_finite()) {
                return Err(GrammarError::Weight(primitive.name.clone()));
            }
            if primitive.inputs.iter().chain([&primitive.output]).any(|&kind| kind >= types.len()) {
                return Err(GrammarError::UnknownType(primitive.name.clone()));
            }
            if primitive.ephemeral.as_ref().is_some_and(|ephemeral| !ephemeral.is_sound()) {
                return Err(GrammarError::Constant(primitive.name.clone()));
            }
            if primitive.weight > 0.0 {
                let lotteries = if primitive.inputs.is_empty() { &mut terminals } else { &mut functions };
                lotteries[primitive.output].enter(symbol, primitive.weight);
            }
        }
        let shortest = shortest_trees(types.len(), &primitives);
        if let Some(kind) = shortest.iter().position(|&(_, length)| length == usize::MAX) {
            return Err(GrammarError::Endless(types[kind].clone()));
        }
        if let Some(kind) = shortest.iter().position(|&(_, length)| length > MAX_LENGTH) {
            return Err(GrammarError::Long(types[kind].clone()));
        }
        let depths = depth_ranges(types.len(), &primitives);
        Ok(Self { types, primitives, terminals, functions, shortest, depths })
    }

    pub fn untyped(primitives: Vec<Primitive>) -> Result<Self, GrammarError> {
        Self::new(vec!["value".into()], primitives)
    }

    pub fn primitives(&self) -> &[Primitive] {
        &self.primitives
    }

    pub fn type_count(&self) -> usize {
        self.types.len()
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

    /// The primitives of a type that can be drawn.
    pub fn symbols(&self, kind: Type) -> impl Iterator<Item = Symbol> + Clone {
        self.terminals[kind].symbols.iter().chain(&self.functions[kind].symbols).copied()
    }

    /// Draws by weight among the primitives of a type that pass `eligible`.
    pub fn draw_where(&self, kind: Type, rng: &mut impl Rng, eligible: impl Fn(Symbol) -> bool) -> Option<Symbol> {
        let mut entrants = self.symbols(kind).filter(|&symbol| eligible(symbol));
        let mut ticket = rng.random::<f64>() * entrants.clone().map(|symbol| self[symbol].weight).sum::<f64>();
        let first = entrants.next()?;
        let wins = |&symbol: &Symbol| {
            ticket -= self[symbol].weight;
            ticket < 0.0
        };
        entrants.find(wins).or(Some(first))
    }

    /// The least and the greatest depth of a tree with this root. The greatest is `usize::MAX` if there is none.
    #[inline]
    pub fn depth_range(&self, symbol: Symbol) -> (usize, usize) {
        self.depths[symbol as usize]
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
            (node.symbol as usize) < self.primitives.len()
                && node.value.is_finite()
                && (1..=nodes.len() - index).contains(&(node.size as usize))
        };
        let well_typed = |(index, node): (usize, &Node)| {
            let arguments = children(nodes, index).map(|child| nodes[child]);
            arguments.clone().map(|child| self[child.symbol].output).eq(self[node.symbol].inputs.iter().copied())
                && arguments.map(|child| child.size as usize).sum::<usize>() + 1 == node.size as usize
        };
        nodes.iter().enumerate().all(in_bounds)
            && nodes.first().is_some_and(|root| root.size as usize == nodes.len() && self[root.symbol].output == 0)
            && nodes.iter().enumerate().all(well_typed)
    }
}

impl std::ops::Index<Symbol> for Grammar {
    type Output = Primitive;

    #[inline]
    fn index(&self, symbol: Symbol) -> &Primitive {
        &self.primitives[symbol as usize]
    }
}

/// Relaxes every type's shortest tree until none improves. A type that cannot end keeps `usize::MAX`,
/// and any that is too long counts as one node too long.
fn shortest_trees(types: usize, primitives: &[Primitive]) -> Vec<(Symbol, usize)> {
    let mut shortest = vec![(0, usize::MAX); types];
    loop {
        let mut improved = false;
        for (symbol, primitive) in (0..).zip(primitives).filter(|(_, primitive)| primitive.weight > 0.0) {
            let length = primitive.inputs.iter().fold(1, |sum: usize, &kind| sum.saturating_add(shortest[kind].1));
            let length = if length == usize::MAX { length } else { length.min(MAX_LENGTH + 1) };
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

/// Relaxes every type's least and greatest depth until none changes, and gives those of each primitive.
fn depth_ranges(types: usize, primitives: &[Primitive]) -> Vec<(usize, usize)> {
    let range = |primitive: &Primitive, of_types: &[(usize, usize)]| {
        let arguments = primitive.inputs.iter().map(|&kind| of_types[kind]);
        let (least, greatest) = arguments.fold((0, 0), |deepest, next| (next.0.max(deepest.0), next.1.max(deepest.1)));
        // A longer path meets some type twice, and can go round that loop for ever.
        (least.saturating_add(1), if greatest > types { usize::MAX } else { greatest + 1 })
    };
    let mut of_types = vec![(usize::MAX, 0); types];
    loop {
        let before = of_types.clone();
        for primitive in primitives.iter().filter(|primitive| primitive.weight > 0.0) {
            let ((least, greatest), known) = (range(primitive, &of_types), of_types[primitive.output]);
            of_types[primitive.output] = (least.min(known.0), greatest.max(known.1));
        }
        if of_types == before {
            return primitives.iter().map(|primitive| range(primitive, &of_types)).collect();
        }
    }
}
