//! Rewrites that keep a formula's value and change its grouping. The normal form does neither by itself.

use super::arena::{Algebra, Form, Id, Part};

impl Algebra {
    /// Multiplies out one sum in a product: the one that `pick` chooses, given how many there are.
    pub fn expand(&mut self, value: Part, pick: impl FnOnce(usize) -> usize) -> Option<Part> {
        let Form::Product(factors) = self.form(value.id) else { return None };
        let is_sum = |factor: &&Part| matches!(self.form(factor.id), Form::Sum(_));
        let sums = self.parts[factors.indices()].iter().filter(is_sum);
        let count = Some(sums.clone().count()).filter(|&count| count > 0)?;
        let sum = *sums.clone().nth(pick(count))?;
        let Form::Sum(terms) = self.form(sum.id) else { return None };
        // A sum under any other power takes in the plain factors instead: c/sqrt(c**2 - v**2) = 1/sqrt(1 - (v/c)**2).
        let own = if sum.number == 1.0 || sum.number == 2.0 { 1.0 } else { sum.number };
        let inverse = self.power(Part::unit(sum.id), -own);
        let rest = self.multiply(Part::unit(value.id), inverse);
        if own.abs() != 1.0 && !self.is_positive(rest) {
            return None;
        }
        let rest = self.power(rest, own.recip());
        let mut total = Part::constant(0.0);
        for index in terms.indices() {
            let term = self.multiply(self.parts[index], rest);
            total = self.add(total, term);
        }
        Some(self.power(total, own).times(value.number))
    }

    /// Takes one factor out of the terms of a sum that share it, with all else that those terms share.
    /// `pick` chooses among the factors of all terms, given how many there are. A factor that only one term has is
    /// taken out of the whole sum, which puts the sum over a common denominator if it is a divisor.
    pub fn factor(&mut self, value: Part, pick: impl FnOnce(usize) -> usize) -> Option<Part> {
        let Form::Sum(terms) = self.form(value.id) else { return None };
        let start = self.pending.len();
        terms.indices().for_each(|index| self.push_factors(self.parts[index], 1.0));
        let chosen = self.pending.get(start + pick(self.pending.len() - start)).copied();
        self.pending.truncate(start);
        let chosen = chosen?;

        let shares = |this: &Self, index: usize| this.exponent_of(chosen.id, this.parts[index]) * chosen.number > 0.0;
        let sharing = terms.indices().filter(|&index| shares(self, index)).count();
        if sharing == 1 {
            self.pending.push(chosen);
        } else {
            self.push_factors(self.parts[terms.indices().find(|&index| shares(self, index))?], 1.0);
            for place in start..self.pending.len() {
                let factor = self.pending[place];
                let sharers = terms.indices().filter(|&index| shares(self, index));
                let common =
                    sharers.map(|index| self.exponent_of(factor.id, self.parts[index]) * factor.number.signum());
                self.pending[place].number = common.fold(f64::INFINITY, f64::min).max(0.0).copysign(factor.number);
            }
        }
        let common = self.product(start);
        let inverse = self.power(common, -1.0);
        let (mut inside, mut outside) = (Part::constant(0.0), Part::constant(0.0));
        for index in terms.indices() {
            let term = self.parts[index];
            if sharing == 1 || shares(self, index) {
                let quotient = self.multiply(term, inverse);
                inside = self.add(inside, quotient);
            } else {
                outside = self.add(outside, term);
            }
        }
        let product = self.multiply(common, inside);
        Some(self.add(product, outside).times(value.number))
    }

    fn exponent_of(&self, base: Id, term: Part) -> f64 {
        match self.form(term.id) {
            _ if self.same(base, term.id) => 1.0,
            Form::Product(factors) => self.parts[factors.indices()]
                .iter()
                .find(|factor| self.same(base, factor.id))
                .map_or(0.0, |factor| factor.number),
            _ => 0.0,
        }
    }
}
