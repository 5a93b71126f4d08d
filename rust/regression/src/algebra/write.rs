//! Writing a normal form as a short tree. This recurses, which the limit on a formula's length makes safe.

use parsimon_numeric::{Op, Token, Write};
use parsimon_tree::Tree;

use super::arena::{Algebra, Form, Id, ONE, Part, Span};
use crate::algebra::Exact;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// A number is a free constant, unless it is a weight of 1 or -1, or an exponent that is a multiple of 1/2.
    Bare,
    /// As `Bare`, and every term of the outermost sum has a weight of its own to fit.
    Weighted,
    /// For people: exact numbers are written as integers, fractions and multiples of pi.
    Exact,
}

impl Algebra {
    /// Appends `value` to `tree`.
    pub fn write(&mut self, value: Part, style: Style, tree: &mut Tree) {
        let mut writer = Writer { algebra: self, exact: style == Style::Exact, tree };
        writer.sum(value, style == Style::Weighted);
    }
}

struct Writer<'a> {
    algebra: &'a mut Algebra,
    exact: bool,
    tree: &'a mut Tree,
}

impl Writer<'_> {
    fn sum(&mut self, value: Part, weighted: bool) {
        let start = self.algebra.pending.len();
        self.algebra.push_terms(value);
        if !weighted {
            self.group(start, Form::Sum, |weight| (weight.abs() != 1.0).then_some(weight.abs()));
            // 1 - x is shorter than -x + 1.
            let terms = &mut self.algebra.pending[start..];
            let first_positive = terms.iter().position(|term| term.number > 0.0).unwrap_or(0);
            terms[..=first_positive].rotate_right(1);
        }
        let root = self.tree.len();
        self.term(self.algebra.pending[start], weighted);
        for index in start + 1..self.algebra.pending.len() {
            let term = self.algebra.pending[index];
            self.wrap(root, if term.number < 0.0 { Op::Sub } else { Op::Add }, |writer| {
                writer.term(Part { number: term.number.abs(), ..term }, weighted);
            });
        }
        self.algebra.pending.truncate(start);
    }

    /// Joins the parts that are pending from `start`, and whose numbers have the same `common` size, under that
    /// number: 2*a - 2*b as 2*(a - b), and a**3/b**3 as (a/b)**3.
    fn group(&mut self, start: usize, form: fn(Span) -> Form, common: impl Fn(f64) -> Option<f64>) {
        let algebra = &mut *self.algebra;
        let mut index = start;
        while let Some(&first) = algebra.pending.get(index) {
            index += 1;
            let Some(size) = common(first.number) else { continue };
            let belongs = |part: &Part| !part.is_constant() && common(part.number) == Some(size);
            if first.is_constant() || !algebra.pending[index..].iter().any(belongs) {
                continue;
            }
            let is_positive =
                first.number > 0.0 || algebra.pending[index..].iter().any(|part| belongs(part) && part.number > 0.0);
            let number = if is_positive { size } else { -size };
            let mut end = algebra.pending.len();
            for member in (index..end).rev() {
                if belongs(&algebra.pending[member]) {
                    algebra.pending[member..].rotate_left(1);
                    end -= 1;
                }
            }
            algebra.pending.push(first);
            algebra.pending[end..].iter_mut().for_each(|member| member.number /= number);
            let members = algebra.collect(end);
            algebra.pending[index - 1] = Part { id: algebra.intern(form(members)), number };
        }
    }

    /// Writes weight * numerator / denominator.
    fn term(&mut self, term: Part, weighted: bool) {
        let start = self.algebra.pending.len();
        self.algebra.push_factors(term, 1.0);
        let weight = if self.exact { self.absorb_sign(start, term.number) } else { term.number };
        self.group(start, Form::Product, |exponent| match exponent.abs() {
            1.0 => None,
            size => Some(if size.fract() == 0.5 { 0.5 } else { size }),
        });
        let divides = |factor: &Part| factor.number < 0.0 && is_half_multiple(factor.number);
        let has_numerator = !self.algebra.pending[start..].iter().all(divides);
        let exact = match weight.abs() {
            1.0 if !weighted && term.id != ONE => Some(Exact::ONE),
            size => Exact::recognise(size).filter(|_| self.exact),
        };

        let root = self.tree.len();
        match exact {
            None => self.tree.leaf(Token::Constant(weight)),
            Some(exact) => exact.write_numerator(weight.signum(), !has_numerator, self.tree),
        }
        for index in start..self.algebra.pending.len() {
            let factor = self.algebra.pending[index];
            if !divides(&factor) {
                let negate = weight < 0.0 && self.tree.len() == root;
                self.multiply(root, factor);
                if negate {
                    self.tree.wrap(root, Op::Neg, |_| ());
                }
            }
        }
        let denominator = self.tree.len();
        exact.inspect(|exact| exact.write_denominator(self.tree));
        for index in start..self.algebra.pending.len() {
            let factor = self.algebra.pending[index];
            if divides(&factor) {
                self.multiply(denominator, factor.times(-1.0));
            }
        }
        if self.tree.len() > denominator {
            self.tree.wrap(root, Op::Div, |_| ());
        }
        self.algebra.pending.truncate(start);
    }

    /// Moves a minus sign into a factor: -x*(y - 1) as x*(1 - y), and -log(x/y) as log(y/x). Returns the new weight.
    fn absorb_sign(&mut self, start: usize, weight: f64) -> f64 {
        let algebra = &mut *self.algebra;
        for index in (start..algebra.pending.len()).filter(|_| weight < 0.0) {
            let factor = algebra.pending[index];
            let has_minus = |parts: Span| algebra.parts[parts.indices()].iter().any(|part| part.number < 0.0);
            let negated = match algebra.form(factor.id) {
                _ if factor.number.abs() % 2.0 != 1.0 => continue,
                Form::Sum(terms) if has_minus(terms) => {
                    algebra.add(Part { number: -1.0, ..factor }, Part::constant(0.0)).id
                }
                Form::Call(Op::Log, [ratio, _]) if matches!(algebra.form(ratio.id), Form::Product(factors) if has_minus(factors)) =>
                {
                    let inverse = algebra.power(ratio, -1.0);
                    algebra.intern(Form::Call(Op::Log, [inverse; 2]))
                }
                _ => continue,
            };
            algebra.pending[index].id = negated;
            return -weight;
        }
        weight
    }

    /// Multiplies what stands from `root` on, if anything does, by a power.
    fn multiply(&mut self, root: usize, factor: Part) {
        let own = self.tree.len();
        self.base(factor.id);
        match factor.number {
            1.0 => {}
            0.5 => self.tree.wrap(own, Op::Sqrt, |_| ()),
            exponent if self.exact => self.wrap(own, Op::Pow, |writer| writer.term(Part::constant(exponent), false)),
            exponent if is_half_multiple(exponent) => {
                self.tree.wrap(own, Op::Pow, |tree| tree.leaf(Token::Literal(exponent)))
            }
            exponent => self.tree.wrap(own, Op::Pow, |tree| tree.leaf(Token::Constant(exponent))),
        }
        if own > root {
            self.tree.wrap(root, Op::Mul, |_| ());
        }
    }

    fn base(&mut self, id: Id) {
        match self.algebra.form(id) {
            Form::Variable(column) => self.tree.leaf(Token::Variable(column)),
            Form::Call(op, arguments) => self.wrap(self.tree.len(), op, |writer| {
                arguments[..op.arity()].iter().for_each(|&argument| writer.sum(argument, false));
            }),
            Form::Sum(_) | Form::Product(_) => self.sum(Part::unit(id), false),
        }
    }

    fn wrap(&mut self, root: usize, op: Op, rest: impl FnOnce(&mut Self)) {
        rest(self);
        self.tree.wrap(root, op, |_| ());
    }
}

fn is_half_multiple(number: f64) -> bool {
    (2.0 * number).fract() == 0.0
}
