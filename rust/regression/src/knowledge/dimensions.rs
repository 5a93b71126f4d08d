//! The dimensional check.

use parsimon_numeric::oracle::{arguments, evaluate};
use parsimon_numeric::{Definitions, Dimension, Interval, Op, Token, UnitRule, constants, variables};
use parsimon_tree::{Node, subtree};

use crate::UnitTable;

/// A dimension, or `None` for a value that can have any: a constant that carries a unit, or a product with one.
pub type Unit = Option<Dimension>;

pub const PURE: Unit = Some(Dimension::NONE);

pub struct Dimensions {
    pub columns: Vec<Dimension>,
    pub target: Unit,
    /// Whether constants are pure numbers.
    pub is_strict: bool,
    bases: Vec<String>,
}

impl Dimensions {
    pub fn new(table: &UnitTable, width: usize) -> Self {
        let read = |exponents: &Vec<f64>| Dimension(std::array::from_fn(|base| *exponents.get(base).unwrap_or(&0.0)));
        let mut columns = vec![Dimension::NONE; width];
        table.columns.iter().for_each(|(column, exponents)| columns[*column] = read(exponents));
        let (target, bases) = (table.target.as_ref().map(read), table.bases.clone());
        Self { columns, target, is_strict: !table.dimensional_constants, bases }
    }

    /// Adds the columns that tell nothing new but have a dimension to give, as a constant of nature does.
    pub fn add_carriers(&self, ranges: &[Interval], usable: &mut Vec<usize>) {
        let carries = |&column: &usize| !self.columns[column].is_none() && ranges[column] != Interval::point(0.0);
        usable.extend((0..ranges.len()).filter(carries));
        usable.sort_unstable();
        usable.dedup();
    }

    /// Whether a formula of built-in operators is consistent, and has the target's dimension.
    pub fn allow(&self, formula: &[Node]) -> bool {
        self.of(formula).and_then(|unit| unify(unit, self.target)).is_some()
    }

    /// The unit of a formula of built-in operators, if it is consistent.
    pub fn of(&self, formula: &[Node]) -> Option<Unit> {
        self.infer(formula, &|column| Some(self.columns[column]))
    }

    /// The same, with this unit for each variable. It recurses, which the limit on a formula's length makes safe.
    pub fn infer(&self, formula: &[Node], variable: &impl Fn(usize) -> Unit) -> Option<Unit> {
        let op = match Token::of(&formula[0]) {
            Token::Call(op) => op,
            Token::Variable(column) => return Some(variable(column)),
            Token::Literal(0.0) => return Some(None),
            Token::Literal(1.0 | -1.0) | Token::Pi => return Some(PURE),
            _ => return Some(PURE.filter(|_| self.is_strict)),
        };
        let [first, second] = arguments(formula, 0).map(|argument| subtree(formula, argument));
        let a = self.infer(first, variable)?;
        let b = if op.arity() == 2 { self.infer(second, variable)? } else { a };
        match op.unit_rule() {
            UnitRule::Alike => unify(a, b),
            UnitRule::Product(power) => Some(a.zip(b).map(|(a, b)| a + b * power)),
            UnitRule::Power(power) => Some(a.map(|a| a * power)),
            UnitRule::Exponentiation if a != PURE && self.can_raise(second) => {
                Some(a.map(|a| a * evaluate(second, &[])))
            }
            UnitRule::Exponentiation | UnitRule::Pure => unify(a, PURE).and(unify(b, PURE)),
            UnitRule::First => unify(b, PURE).map(|_| a),
            UnitRule::Sign => Some(PURE),
        }
    }

    /// Whether a dimension can be raised to this `exponent`. Only a constant with a unit makes up for a fitted one.
    pub fn can_raise(&self, exponent: &[Node]) -> bool {
        variables(exponent).next().is_none() && !(self.is_strict && constants(exponent).next().is_some())
    }

    /// Fixes exponents such as 1/3 where the base has a dimension. The normal form writes them as free constants.
    pub fn pin_exponents(&self, formula: &mut [Node], definitions: &Definitions) {
        if !self.is_strict || !definitions.can_spell_out(formula) {
            return;
        }
        for index in (0..formula.len()).rev() {
            if Token::of(&formula[index]) == Token::Call(Op::Pow)
                && let [base, exponent] = arguments(formula, index)
                && let Token::Constant(value) = Token::of(&formula[exponent])
                && let Some(fraction) = as_fraction(value)
                && self.of(&definitions.spell_out(subtree(formula, base))) != Some(PURE)
            {
                formula[exponent] = Token::Literal(fraction).node();
            }
        }
    }

    /// As in `[mass]*[time]**-2`.
    pub fn describe(&self, dimension: Dimension) -> String {
        let factor = |(base, exponent): (&String, f64)| match exponent {
            0.0 => None,
            1.0 => Some(base.clone()),
            _ => Some(format!("{base}**{exponent}")),
        };
        self.bases.iter().zip(dimension.0).filter_map(factor).collect::<Vec<_>>().join("*")
    }
}

fn unify(a: Unit, b: Unit) -> Option<Unit> {
    a.zip(b).is_none_or(|(a, b)| a == b).then_some(a.or(b))
}

/// The simple fraction that an exponent is, but for rounding.
pub fn as_fraction(exponent: f64) -> Option<f64> {
    Some((60.0 * exponent).round() / 60.0).filter(|fraction| (fraction - exponent).abs() < 1e-9)
}
