//! The rules for functions. Each moves constants out of a call, where they can merge with others.

use std::f64::consts::FRAC_PI_2;

use parsimon_numeric::Op;

use super::arena::{Algebra, Form, Part};

/// A larger constant stays inside an exponential, since its exponential could leave the range of `f32`.
const LARGEST_SHIFT: f64 = 30.0;

impl Algebra {
    pub(super) fn function(&mut self, op: Op, [a, b]: [Part; 2]) -> Part {
        let sign = self.leading_weight(a).signum();
        match op {
            Op::Exp => self.exp(a),
            Op::Log => self.log(a),
            Op::Sin | Op::Cos => self.wave(op, a),
            Op::Tan | Op::Tanh | Op::Asin | Op::Atan => self.call(op, [a.times(sign); 2]).times(sign),
            Op::Abs if self.is_positive(a) => a,
            Op::Abs | Op::Cbrt => {
                let a = self.monic(a, false);
                self.call(op, [Part::unit(a.id); 2]).times(op.scalar([a.number; 2]))
            }
            Op::Step => {
                let a = self.monic(a, true);
                self.call(op, [Part { number: a.number.signum(), ..a }; 2])
            }
            Op::Aq if b.is_constant() => a.times(op.scalar([1.0, b.number])),
            Op::Aq => {
                let a = self.monic(a, false);
                self.call(op, [Part::unit(a.id), b]).times(a.number)
            }
            Op::Min | Op::Max => self.extremum(op, [a, b]),
            Op::Pow if a.is_constant() && a.number > 0.0 && self.vocabulary.has(Op::Exp) => {
                self.exp(b.times(a.number.ln()))
            }
            _ => self.call(op, [a, b]),
        }
    }

    /// A call to which no rule applies.
    fn call(&mut self, op: Op, arguments: [Part; 2]) -> Part {
        if arguments.iter().all(|argument| argument.is_constant()) {
            return Part::constant(op.scalar(arguments.map(|argument| argument.number)));
        }
        let arguments = arguments.map(|argument| match self.form(argument.id) {
            Form::Sum(_) if argument.number != 1.0 => self.add(argument, Part::constant(0.0)),
            _ => argument,
        });
        Part::unit(self.intern(Form::Call(op, arguments)))
    }

    pub(super) fn exp(&mut self, argument: Part) -> Part {
        let start = self.pending.len();
        self.push_terms(argument);
        let mut outside = Part::constant(1.0);
        for index in (start..self.pending.len()).rev() {
            let term = self.pending[index];
            let factor = match self.form(term.id) {
                _ if term.is_constant() && term.number.abs() < LARGEST_SHIFT => Part::constant(term.number.exp()),
                Form::Call(Op::Log, [base, _]) if self.vocabulary.has_exponent(term.number) => {
                    self.power(base, term.number)
                }
                Form::Product(_) if self.vocabulary.has(Op::Pow) => match self.varying_power(term) {
                    Some(power) => power,
                    None => continue,
                },
                _ => continue,
            };
            self.pending.swap_remove(index);
            outside = self.multiply(outside, factor);
        }
        let inside = self.sum(start);
        let inside = self.call(Op::Exp, [inside; 2]);
        self.multiply(outside, inside)
    }

    /// exp(t*log(u)) as u**t, if the `product` has just one logarithm among its factors.
    fn varying_power(&mut self, product: Part) -> Option<Part> {
        let Form::Product(factors) = self.form(product.id) else { return None };
        let mut logarithms = self.parts[factors.indices()].iter().filter_map(|&factor| match self.form(factor.id) {
            Form::Call(Op::Log, [base, _]) if factor.number == 1.0 => Some((factor.id, base)),
            _ => None,
        });
        let (logarithm, base) = logarithms.next().filter(|_| logarithms.next().is_none())?;
        let inverse = self.power(Part::unit(logarithm), -1.0);
        let exponent = self.multiply(product, inverse);
        Some(self.call(Op::Pow, [base, exponent]))
    }

    fn log(&mut self, argument: Part) -> Part {
        if self.keep.scales && !matches!(self.form(argument.id), Form::Call(Op::Exp, _)) {
            return self.call(Op::Log, [argument; 2]);
        }
        let argument = self.monic(argument, true);
        let inside = Part { number: argument.number.signum(), ..argument };
        let logarithm = match self.form(inside.id) {
            Form::Call(Op::Exp, [exponent, _]) if inside.number > 0.0 => exponent,
            Form::Product(factors)
                if inside.number > 0.0
                    && self.parts[factors.indices()].iter().all(|factor| self.is_positive(Part::unit(factor.id)))
                    && self.parts[factors.indices()].iter().all(|factor| factor.number != 1.0) =>
            {
                let first = self.parts[factors.indices().start].number;
                let start = self.pending.len();
                self.push_factors(inside, 1.0);
                self.pending[start..].iter_mut().for_each(|factor| factor.number /= first);
                let root = self.product(start);
                self.call(Op::Log, [root; 2]).times(first)
            }
            _ => self.call(Op::Log, [inside; 2]),
        };
        self.add(logarithm, Part::constant(argument.number.abs().ln()))
    }

    /// Sine or cosine, with a positive first term and a phase within a quarter turn of zero.
    fn wave(&mut self, op: Op, argument: Part) -> Part {
        let sign = self.leading_weight(argument).signum();
        let (angle, phase) = self.split_constant(argument.times(sign));
        // The argument of the sine that this is, less `angle`, in quarter turns.
        let quarters = phase / FRAC_PI_2 + if op == Op::Cos { 1.0 } else { 0.0 };
        let other = if op == Op::Cos { Op::Sin } else { Op::Cos };
        let nearest = match op {
            _ if self.vocabulary.has(other) => quarters.round(),
            Op::Sin => 2.0 * (quarters / 2.0).round(),
            _ => 2.0 * (quarters / 2.0).floor() + 1.0,
        };
        let rest = if (quarters - nearest).abs() < 1e-12 { 0.0 } else { (quarters - nearest) * FRAC_PI_2 };
        let argument = self.add(angle, Part::constant(rest));
        let wave = self.call(if nearest % 2.0 == 0.0 { Op::Sin } else { Op::Cos }, [argument; 2]);
        wave.times(if nearest.rem_euclid(4.0) < 2.0 { 1.0 } else { -1.0 } * if op == Op::Sin { sign } else { 1.0 })
    }

    /// max(w*u + c, v) as w*max(u, (v - c)/w) + c, when that saves constants.
    fn extremum(&mut self, op: Op, [a, b]: [Part; 2]) -> Part {
        for [larger, smaller] in [[a, b], [b, a]] {
            let gap = self.add(larger, smaller.times(-1.0));
            if self.is_positive(gap) {
                return if op == Op::Max { larger } else { smaller };
            }
        }
        let (a, b) = if self.expressions[a.id as usize].order <= self.expressions[b.id as usize].order {
            (a, b)
        } else {
            (b, a)
        };
        let has_constant = b.is_constant() || self.split_constant(b).1 != 0.0;
        let (a, shift) = if has_constant { self.split_constant(a) } else { (a, 0.0) };
        let b = self.add(b, Part::constant(-shift));
        let opposite = if op == Op::Min { Op::Max } else { Op::Min };
        let monic = self.monic(a, !self.vocabulary.has(opposite));
        let scale = match monic.number {
            _ if !b.is_constant() && self.leading_weight(b).abs() == 1.0 && monic.number.abs() != 1.0 => 1.0,
            weight if self.vocabulary.has(opposite) => weight,
            weight => weight.abs(),
        };
        let arguments = [monic, b].map(|argument| Part { number: argument.number / scale, ..argument });
        let call = self.call(if scale < 0.0 { opposite } else { op }, arguments);
        self.add(call.times(scale), Part::constant(shift))
    }
}
