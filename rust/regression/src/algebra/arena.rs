//! Where expressions in normal form are stored. The storage is kept from one formula to the next.

use parsimon_numeric::{Op, Vocabulary};
use parsimon_tree::{Node, mix};

pub(super) type Id = u32;

/// The empty product.
pub(super) const ONE: Id = 0;

/// An expression with a number: its weight, or its exponent when it is a factor of a product.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Part {
    pub(super) id: Id,
    pub(super) number: f64,
}

impl Part {
    pub(super) const fn constant(number: f64) -> Self {
        Self { id: ONE, number }
    }

    pub(super) const fn unit(id: Id) -> Self {
        Self { id, number: 1.0 }
    }

    pub(super) const fn times(self, factor: f64) -> Self {
        Self { id: self.id, number: self.number * factor }
    }

    pub(super) const fn is_constant(self) -> bool {
        self.id == ONE
    }
}

/// A run of parts in the arena.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span(u32, u32);

impl Span {
    pub fn indices(self) -> std::ops::Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Variable(usize),
    /// A unary call has its argument twice.
    Call(Op, [Part; 2]),
    /// Two or more terms, none of them a sum. The constant comes last.
    Sum(Span),
    Product(Span),
}

/// Hashes of an expression, from the most exacting to the least.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hashes {
    pub exact: u64,
    /// With each number known to about 20%.
    pub rough: u64,
    /// With the numbers that would be free constants left out.
    pub shape: u64,
}

impl Hashes {
    const fn of(word: u64) -> Self {
        Self { exact: word, rough: word, shape: word }
    }

    /// Of a tree as it stands, with no rule applied.
    pub fn as_written(formula: &[Node]) -> Self {
        formula.iter().fold(Self::of(0), |hashes, node| hashes.with(Self::of(node.symbol.into()), node.value))
    }

    fn with(self, other: Self, number: f64) -> Self {
        let bits = number.to_bits();
        Self {
            exact: mix(self.exact, other.exact ^ bits),
            rough: mix(self.rough, other.rough ^ bits >> 50),
            shape: mix(self.shape, other.shape ^ if (2.0 * number).fract() == 0.0 { bits } else { 0 }),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Expression {
    pub form: Form,
    pub hashes: Hashes,
    /// Sorts simple before complex, and then by the first column used.
    pub order: (u32, u32),
    /// Known never to be negative.
    pub positive: bool,
}

/// What the rules may be asked to leave whole.
#[derive(Clone, Copy, Default)]
pub struct Keep {
    /// A product under a free exponent, as in (x/y**2)**c.
    pub groups: bool,
    /// The constant factor in a logarithm.
    pub scales: bool,
}

#[derive(Default)]
pub struct Algebra {
    pub(super) keep: Keep,
    pub(super) vocabulary: Vocabulary,
    pub(super) expressions: Vec<Expression>,
    pub(super) parts: Vec<Part>,
    /// Parts that are being gathered. Each user notes where its own begin, and removes them when done.
    pub(super) pending: Vec<Part>,
    pub(super) values: Vec<Part>,
}

impl Algebra {
    pub(super) fn clear(&mut self, vocabulary: Vocabulary, keep: Keep) {
        (self.vocabulary, self.keep) = (vocabulary, keep);
        self.parts.clear();
        self.pending.clear();
        self.expressions.clear();
        let one = Form::Product(Span(0, 0));
        self.expressions.push(Expression { form: one, hashes: Hashes::of(0), order: (u32::MAX, 0), positive: true });
    }

    pub(super) fn form(&self, id: Id) -> Form {
        self.expressions[id as usize].form
    }

    pub(super) fn is_positive(&self, term: Part) -> bool {
        term.number >= 0.0 && self.expressions[term.id as usize].positive
    }

    pub(super) fn same(&self, a: Id, b: Id) -> bool {
        self.expressions[a as usize].hashes.exact == self.expressions[b as usize].hashes.exact
    }

    /// The hashes of a formula whose outermost weights are all to be fitted, and so do not count.
    pub fn hashes(&self, formula: Part) -> Hashes {
        let add = |hashes: Hashes, term: &Part| hashes.with(self.expressions[term.id as usize].hashes, 0.0);
        match self.form(formula.id) {
            Form::Sum(terms) => self.parts[terms.indices()].iter().fold(Hashes::of(1), add),
            _ => add(Hashes::of(1), &formula),
        }
    }

    pub(super) fn variable(&mut self, column: usize, positive: bool) -> Id {
        let hashes = Hashes::of(mix(1, column as u64));
        self.push(Expression { form: Form::Variable(column), hashes, order: (1, column as u32), positive })
    }

    /// Stores a form as it stands, applying no rule.
    pub(super) fn intern(&mut self, form: Form) -> Id {
        let all_positive = |parts: &[Part]| parts.iter().all(|&part| self.is_positive(part));
        let (tag, parts, positive) = match &form {
            Form::Variable(_) => unreachable!("variables have a constructor of their own"),
            Form::Call(op, arguments) => {
                let keeps_sign = matches!(op, Op::Tanh | Op::Atan | Op::Asin | Op::Cbrt | Op::Min | Op::Max | Op::Pow);
                let positive = matches!(op, Op::Exp | Op::Abs | Op::Step) || keeps_sign && all_positive(arguments);
                (4 + op.number() as u64, &arguments[..op.arity()], positive)
            }
            Form::Sum(terms) => (2, &self.parts[terms.indices()], all_positive(&self.parts[terms.indices()])),
            Form::Product(factors) => {
                let factors = &self.parts[factors.indices()];
                // An even or fractional power is positive wherever it is defined.
                (
                    3,
                    factors,
                    factors.iter().all(|part| part.number.abs() % 2.0 != 1.0 || self.is_positive(Part::unit(part.id))),
                )
            }
        };
        let (mut hashes, mut order) = (Hashes::of(tag), (if tag == 3 { 1 } else { 4 }, u32::MAX));
        for part in parts {
            let expression = &self.expressions[part.id as usize];
            hashes = hashes.with(expression.hashes, part.number);
            if !part.is_constant() {
                order = (order.0 + expression.order.0, order.1.min(expression.order.1));
            }
        }
        self.push(Expression { form, hashes, order, positive })
    }

    fn push(&mut self, expression: Expression) -> Id {
        self.expressions.push(expression);
        self.expressions.len() as Id - 1
    }

    /// Moves the parts that are pending from `start` into the arena: sorted, like ones added up, zeros dropped.
    pub(super) fn collect(&mut self, start: usize) -> Span {
        let key = |part: &Part| {
            let expression = &self.expressions[part.id as usize];
            (expression.order, expression.hashes.shape, expression.hashes.exact)
        };
        self.pending[start..].sort_by_key(key);
        let first = self.parts.len();
        for like in self.pending[start..].chunk_by(|a, b| key(a) == key(b)) {
            let number: f64 = like.iter().map(|part| part.number).sum();
            if number != 0.0 {
                self.parts.push(Part { id: like[0].id, number });
            }
        }
        self.pending.truncate(start);
        Span(first as u32, self.parts.len() as u32)
    }
}
