//! The slope of a formula, written so that interval arithmetic can tell its sign.
//!
//! The slope of x/(x + 1) is 1/(x + 1) - x/(x + 1)**2, whose terms nearly cancel. Over one denominator and multiplied
//! out it is 1/(x + 1)**2, which is plainly positive.

use std::cell::RefCell;
use std::sync::LazyLock;

use parsimon_numeric::oracle::fold;
use parsimon_numeric::{Interval, Op, Token, Write, derivative};
use parsimon_tree::{Node, Tree};

use super::arena::{Algebra, Form, Keep, Part};
use super::write::Style;

/// Stands for the slope at a jump.
const STEEP: f64 = 1e100;
/// The most that multiplying out may write. Without a limit, each level of a nested fraction would double the slope.
const MAX_SIZE: usize = 300;
/// A longer formula has a slope too long to be of use.
const MAX_LENGTH: usize = 600;

/// Of each operator by each argument, as formulas of the arguments.
static PARTIALS: LazyLock<Vec<[Tree; 2]>> = LazyLock::new(|| {
    let partials = |&op: &Op| {
        let mut call = Tree::default();
        call.call(op, |call| (0..op.arity()).for_each(|place| call.leaf(Token::Variable(place))));
        [0, 1].map(|place| derivative(&call, place).expect("one call has a short derivative"))
    };
    Op::ALL.iter().map(partials).collect()
});

impl Algebra {
    /// The slope by `column` of a formula of built-in operators. It is huge where the formula may jump.
    pub fn slope(&mut self, formula: &[Node], column: usize, ranges: &[Interval]) -> Option<Tree> {
        if formula.len() > MAX_LENGTH {
            return None;
        }
        self.clear(Op::ALL.iter().copied().collect(), Keep::default());
        let this = RefCell::new(&mut *self);
        let leaf = |token| {
            [this.borrow_mut().leaf(token, ranges), Part::constant(f64::from(token == Token::Variable(column)))]
        };
        let [_, slope] = fold(formula, &mut Vec::new(), leaf, |op, [[a, da], [b, db]]| {
            let mut this = this.borrow_mut();
            [this.apply(op, [a, b]), this.chain(op, [a, b], [da, db])]
        });
        let mut tree = Tree::default();
        self.write(slope, Style::Bare, &mut tree);
        Some(tree)
    }

    fn chain(&mut self, op: Op, [a, b]: [Part; 2], [da, db]: [Part; 2]) -> Part {
        match op {
            Op::Div if da.number != 0.0 && db.number != 0.0 => {
                let (first, second) = (self.distribute(da, b), self.distribute(a, db));
                let (numerator, denominator) = (self.add(first, second.times(-1.0)), self.power(b, -2.0));
                self.multiply(numerator, denominator)
            }
            // The interval of step*(1 - step) is zero unless the argument crosses zero.
            Op::Step => {
                let step = self.apply(op, [a; 2]);
                let rest = self.add(Part::constant(1.0), step.times(-1.0));
                let jump = self.multiply(step, rest);
                self.multiply(jump.times(STEEP), da)
            }
            _ => [da, db].into_iter().zip(&PARTIALS[op.number()]).take(op.arity()).fold(
                Part::constant(0.0),
                |total, (tangent, partial)| {
                    if tangent.number == 0.0 {
                        return total;
                    }
                    let partial = self.substitute(partial, [a, b]);
                    let term = self.multiply(partial, tangent);
                    self.add(total, term)
                },
            ),
        }
    }

    fn substitute(&mut self, body: &[Node], arguments: [Part; 2]) -> Part {
        let leaf = |token| match token {
            Token::Variable(place) => arguments[place],
            number => Part::constant(number.number().unwrap_or(f64::NAN)),
        };
        fold(body, &mut Vec::new(), leaf, |op, arguments| self.apply(op, arguments))
    }

    /// The product, multiplied out.
    fn distribute(&mut self, a: Part, b: Part) -> Part {
        let [first, second] = [a, b].map(|value| match self.form(value.id) {
            Form::Sum(terms) => self.parts[terms.indices()].iter().map(|term| term.times(value.number)).collect(),
            _ => vec![value],
        });
        let size = |value: Part| if value.is_constant() { 0 } else { self.expressions[value.id as usize].order.0 };
        if second.len() * size(a) as usize + first.len() * size(b) as usize > MAX_SIZE {
            return self.multiply(a, b);
        }
        let mut total = Part::constant(0.0);
        for (&a, &b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
            let term = self.multiply(a, b);
            total = self.add(total, term);
        }
        total
    }
}
