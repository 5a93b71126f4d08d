//! Measures of how complex a formula is (Kommenda et al. 2016; Vladislavleva et al. 2009).

use std::f64::consts::PI;
use std::sync::LazyLock;

use parsimon_tree::{Node, visitation_length};
use serde::{Deserialize, Serialize};

use crate::oracle::fold;
use crate::{Interval, Op, Token, variables};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Complexity {
    Length,
    VisitationLength,
    Variables,
    Recursive,
    Nonlinearity,
}

/// The families of operators that the measures tell apart.
#[derive(Clone, Copy)]
pub(crate) enum Growth {
    Sum,
    Product,
    Quotient,
    Power(i32),
    Root,
    Exponentiation,
    Function,
    Piecewise,
}

/// A subtree's measure, with its range, which is one point if it has no variable.
#[derive(Clone, Copy, Default)]
struct Measured {
    measure: f64,
    range: Interval,
}

/// Measures formulas, in a buffer that is kept from one to the next.
#[derive(Default)]
pub struct Gauge(Vec<Measured>);

impl Gauge {
    /// Saturates at the largest `f64`. Only the order of nonlinearity reads the columns' `ranges`.
    pub fn measure(&mut self, complexity: Complexity, nodes: &[Node], ranges: &[Interval]) -> f64 {
        match complexity {
            Complexity::Length => nodes.len() as f64,
            Complexity::VisitationLength => visitation_length(nodes) as f64,
            Complexity::Variables => variables(nodes).count() as f64,
            Complexity::Recursive => self.bottom_up(nodes, &[], (1.0, 2.0), recursive),
            Complexity::Nonlinearity => self.bottom_up(nodes, ranges, (0.0, 1.0), nonlinearity),
        }
    }

    fn bottom_up(
        &mut self,
        nodes: &[Node],
        ranges: &[Interval],
        (constant, variable): (f64, f64),
        rule: fn(Op, [Measured; 2]) -> f64,
    ) -> f64 {
        let leaf = |token| match token {
            Token::Variable(column) => {
                Measured { measure: variable, range: *ranges.get(column).unwrap_or(&Interval::ALL) }
            }
            number => Measured { measure: constant, range: Interval::point(number.number().unwrap_or(f64::NAN)) },
        };
        let call = |op: Op, [a, b]: [Measured; 2]| Measured {
            measure: rule(op, [a, b]).min(f64::MAX),
            range: if a.range.is_finite() && b.range.is_finite() {
                op.range([a.range, b.range])
            } else {
                Interval::ALL
            },
        };
        fold(nodes, &mut self.0, leaf, call).measure
    }
}

fn recursive(op: Op, [first, second]: [Measured; 2]) -> f64 {
    let (a, b) = (first.measure, second.measure);
    match op.growth() {
        Growth::Sum | Growth::Piecewise if op.arity() == 1 => a,
        Growth::Sum | Growth::Piecewise => a + b,
        Growth::Product | Growth::Quotient => (a + 1.0) * (b + 1.0),
        Growth::Power(exponent) => a.powi(exponent),
        Growth::Root => a.powi(3),
        Growth::Exponentiation if second.range.width() != 0.0 => a.powf(2.0 * b),
        Growth::Exponentiation => match second.range.low.abs() {
            0.0 => 1.0,
            exponent => a.powf(exponent.max(exponent.recip()).round()),
        },
        Growth::Function => a.exp2(),
    }
}

fn nonlinearity(op: Op, [a, b]: [Measured; 2]) -> f64 {
    let through = |inner: Measured, outer: &dyn Fn(f64) -> f64| match inner.measure {
        0.0 => 0.0,
        order => order * chebyshev_degree(outer, inner.range),
    };
    match op.growth() {
        Growth::Sum => a.measure.max(b.measure),
        Growth::Product => a.measure + b.measure,
        Growth::Quotient => a.measure + through(b, &|x| op.scalar([1.0, x])),
        Growth::Power(exponent) => a.measure * f64::from(exponent),
        Growth::Exponentiation if b.measure == 0.0 => match b.range.low {
            whole if whole >= 0.0 && whole.fract() == 0.0 => a.measure * whole,
            exponent => through(a, &|x| x.powf(exponent)),
        },
        // As exp(b log a).
        Growth::Exponentiation => {
            let range = Op::Log.range([a.range; 2]) * b.range;
            through(Measured { measure: through(a, &f64::ln) + b.measure, range }, &f64::exp)
        }
        // As the mean of the arguments, plus or minus half of their distance.
        Growth::Piecewise if op.arity() == 2 => {
            through(Measured { measure: a.measure.max(b.measure), range: a.range + -b.range }, &f64::abs)
        }
        Growth::Root | Growth::Function | Growth::Piecewise => through(a, &|x| op.scalar([x; 2])),
    }
}

/// The highest degree that is told apart; a pole or a gap gets it too.
const MAX_DEGREE: usize = 32;

/// The least degree, from 1, at which the Chebyshev series of `function` is within 0.1% of its span over `range`.
fn chebyshev_degree(function: &dyn Fn(f64) -> f64, range: Interval) -> f64 {
    static COSINES: LazyLock<[[f64; MAX_DEGREE]; MAX_DEGREE]> = LazyLock::new(|| {
        let cosine = |degree, node| (PI * degree as f64 * (node as f64 + 0.5) / MAX_DEGREE as f64).cos();
        std::array::from_fn(|degree| std::array::from_fn(|node| cosine(degree, node)))
    });
    let values = COSINES[1].map(|node| function(range.low + range.width() * (node + 1.0) / 2.0));
    let span = Interval::hull(values).width();
    if !span.is_finite() {
        return MAX_DEGREE as f64;
    }
    let mut dropped = 0.0;
    let needed = (2..MAX_DEGREE).rfind(|&degree| {
        let sum: f64 = COSINES[degree].iter().zip(&values).map(|(cosine, value)| cosine * (value - values[0])).sum();
        dropped += 2.0 * sum.abs() / MAX_DEGREE as f64;
        dropped > 1e-3 * span
    });
    needed.unwrap_or(1) as f64
}
