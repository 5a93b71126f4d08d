//! Reading a tree into normal form: the rules for sums, products and powers.

use parsimon_numeric::oracle::fold;
use parsimon_numeric::{Interval, Op, Token, Vocabulary};
use parsimon_tree::Node;

use super::arena::{Algebra, Form, Keep, ONE, Part};

impl Algebra {
    /// Forgets every earlier expression. `ranges` tells which columns are never negative.
    pub fn read(&mut self, formula: &[Node], vocabulary: Vocabulary, keep: Keep, ranges: &[Interval]) -> Part {
        self.clear(vocabulary, keep);
        let mut values = std::mem::take(&mut self.values);
        let this = std::cell::RefCell::new(&mut *self);
        let leaf = |token| this.borrow_mut().leaf(token, ranges);
        let root = fold(formula, &mut values, leaf, |op, arguments| this.borrow_mut().apply(op, arguments));
        self.values = values;
        root
    }

    pub(super) fn leaf(&mut self, token: Token, ranges: &[Interval]) -> Part {
        match token {
            Token::Variable(column) => Part::unit(self.variable(column, ranges[column].low >= 0.0)),
            number => Part::constant(number.number().unwrap_or(f64::NAN)),
        }
    }

    pub(super) fn apply(&mut self, op: Op, [a, b]: [Part; 2]) -> Part {
        if a.is_constant() && b.is_constant() {
            return Part::constant(op.scalar([a.number, b.number]));
        }
        match op {
            Op::Add => self.add(a, b),
            Op::Sub => self.add(a, b.times(-1.0)),
            Op::Neg => a.times(-1.0),
            Op::Mul => self.multiply(a, b),
            Op::Div => {
                let inverse = self.power(b, -1.0);
                self.multiply(a, inverse)
            }
            Op::Square => self.power(a, 2.0),
            Op::Cube => self.power(a, 3.0),
            Op::Sqrt => self.power(a, 0.5),
            Op::Pow if b.is_constant() => self.power(a, b.number),
            _ => self.function(op, [a, b]),
        }
    }

    pub(super) fn add(&mut self, a: Part, b: Part) -> Part {
        let start = self.pending.len();
        self.push_terms(a);
        self.push_terms(b);
        self.sum(start)
    }

    /// Adds the terms of `value` to the pending parts.
    pub(super) fn push_terms(&mut self, value: Part) {
        match self.form(value.id) {
            Form::Sum(terms) => {
                self.pending.extend(self.parts[terms.indices()].iter().map(|term| term.times(value.number)))
            }
            _ => self.pending.push(value),
        }
    }

    /// The sum of the terms that are pending from `start`.
    pub(super) fn sum(&mut self, start: usize) -> Part {
        let terms = self.collect(start);
        match self.parts[terms.indices()] {
            [] => Part::constant(0.0),
            [only] => only,
            _ => Part::unit(self.intern(Form::Sum(terms))),
        }
    }

    /// The terms of `value` that vary, and its constant term.
    pub(super) fn split_constant(&mut self, value: Part) -> (Part, f64) {
        let start = self.pending.len();
        self.push_terms(value);
        let constant = self.pending.pop_if(|last| last.is_constant()).map_or(0.0, |last| last.number);
        (self.sum(start), constant)
    }

    /// The weight of the first term of `value`.
    pub(super) fn leading_weight(&self, value: Part) -> f64 {
        match self.form(value.id) {
            Form::Sum(terms) => value.number * self.parts[terms.indices().start].number,
            _ => value.number,
        }
    }

    /// Takes a factor out of a sum, so that some term inside has weight 1 or -1 and needs no constant.
    /// The sum inside keeps the sign of `value` if `keep_sign`; otherwise its first term is positive.
    pub(super) fn monic(&mut self, value: Part, keep_sign: bool) -> Part {
        let Form::Sum(terms) = self.form(value.id) else { return value };
        let first = self.parts[terms.indices().start].number;
        let has_unit = self.parts[terms.indices()].iter().any(|term| !term.is_constant() && term.number.abs() == 1.0);
        let divisor = (if has_unit { 1.0 } else { first.abs() }).copysign(if keep_sign { value.number } else { first });
        if divisor == 1.0 {
            return value;
        }
        let start = self.pending.len();
        self.pending
            .extend(self.parts[terms.indices()].iter().map(|term| Part { number: term.number / divisor, ..*term }));
        self.sum(start).times(value.number * divisor)
    }

    pub(super) fn multiply(&mut self, a: Part, b: Part) -> Part {
        if a.number == 0.0 || b.number == 0.0 {
            return Part::constant(0.0);
        } else if a.is_constant() || b.is_constant() {
            return Part { id: a.id.max(b.id), number: a.number * b.number };
        }
        let (a, b) = (self.monic(a, false), self.monic(b, false));
        let start = self.pending.len();
        self.push_factors(a, 1.0);
        self.push_factors(b, 1.0);
        self.product(start).times(a.number * b.number)
    }

    /// Adds the factors of `value`, without its weight, to the pending parts.
    pub(super) fn push_factors(&mut self, value: Part, exponent: f64) {
        match self.form(value.id) {
            Form::Product(factors) => {
                self.pending.extend(self.parts[factors.indices()].iter().map(|factor| factor.times(exponent)))
            }
            _ => self.pending.push(Part { id: value.id, number: exponent }),
        }
    }

    /// The product of the factors that are pending from `start`.
    pub(super) fn product(&mut self, start: usize) -> Part {
        let weight = self.merge_exponentials(start);
        let factors = self.collect(start);
        let id = match self.parts[factors.indices()] {
            [] => ONE,
            [Part { id, number: 1.0 }] => id,
            _ => self.intern(Form::Product(factors)),
        };
        Part { id, number: weight }
    }

    /// Turns the pending powers of exponentials into one exponential, and returns the weight that comes out of it.
    fn merge_exponentials(&mut self, start: usize) -> f64 {
        let argument = |this: &Self, factor: Part| match this.form(factor.id) {
            Form::Call(Op::Exp, [argument, _]) => Some(argument.times(factor.number)),
            _ => None,
        };
        let mut exponentials = self.pending[start..].iter().filter(|&&factor| argument(self, factor).is_some());
        if exponentials.next().is_none_or(|first| first.number == 1.0) && exponentials.next().is_none() {
            return 1.0;
        }
        let mut total = Part::constant(0.0);
        for index in (start..self.pending.len()).rev() {
            if let Some(argument) = argument(self, self.pending[index]) {
                self.pending.swap_remove(index);
                total = self.add(total, argument);
            }
        }
        let merged = self.exp(total);
        self.push_factors(merged, 1.0);
        merged.number
    }

    pub(super) fn power(&mut self, base: Part, exponent: f64) -> Part {
        if base.is_constant() || exponent == 0.0 {
            return Part::constant(base.number.powf(exponent));
        } else if exponent == 1.0 {
            return base;
        }
        let whole = exponent.fract() == 0.0;
        let mut base = self.monic(base, !whole);
        if !whole && base.number < 0.0 {
            base = Part { id: self.intern(Form::Call(Op::Neg, [Part::unit(base.id); 2])), number: -base.number };
        }
        let start = self.pending.len();
        self.push_factors(base, exponent);
        let may_be_negative =
            |factor: &Part| (factor.number / exponent).fract() == 0.0 && !self.is_positive(Part::unit(factor.id));
        let is_kept = self.keep.groups && (2.0 * exponent).fract() != 0.0 && self.pending.len() > start + 1;
        // sqrt(a*b) is not sqrt(a)*sqrt(b) where both are negative, and sqrt(a**2) is not a.
        if is_kept || !whole && self.pending[start..].iter().any(may_be_negative) {
            self.pending.truncate(start);
            self.pending.push(Part { id: base.id, number: exponent });
        }
        self.product(start).times(if exponent == -1.0 { base.number.recip() } else { base.number.powf(exponent) })
    }
}
