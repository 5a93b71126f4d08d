//! The operator table. Everything about an operator stands in its entry, so adding one is one edit.
//!
//! The mathematics is ordinary: outside its domain an operator gives NaN or an infinity, as NumPy does.

use std::f64::consts::FRAC_PI_2;

use fearless_simd::prelude::*;

use crate::Interval;
use crate::complexity::Growth;
use crate::kernel::{Lanewise, Real};
use crate::tape::Term;

/// Each entry names its arguments, `a` and perhaps `b`, and gives:
/// - `scalar`: the value, on `f64`. This is the oracle for the rest.
/// - `vector`: the same on a vector of `T`.
/// - `slopes`: the adjoints of the arguments, given the operator's value `v` and its adjoint `g`.
/// - `range`: an interval that holds every value. It is not finite if there may be a pole or a gap.
/// - `growth`: its rule in the recursive complexity and the order of nonlinearity.
macro_rules! operators {
    (<$T:ident> ($v:ident, $g:ident) $(
        $(#[$doc:meta])*
        $variant:ident $name:literal ($($argument:ident),+) {
            scalar: $scalar:expr, vector: $vector:expr, slopes: [$($slope:expr),+], range: $range:expr, growth: $growth:expr $(,)?
        }
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($(#[$doc])* $variant),* }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub const fn arity(self) -> usize {
                match self { $(Self::$variant => [$(stringify!($argument)),+].len()),* }
            }

            /// A unary operator ignores the second argument, here and below.
            pub fn scalar(self, arguments: [f64; 2]) -> f64 {
                match self { $(Self::$variant => { let [$($argument,)+ ..] = arguments; $scalar })* }
            }

            pub fn range(self, arguments: [Interval; 2]) -> Interval {
                match self { $(Self::$variant => { let [$($argument,)+ ..] = arguments; $range })* }
            }

            pub(crate) fn growth(self) -> Growth {
                match self { $(Self::$variant => $growth),* }
            }

            /// The adjoint of argument number `which`.
            #[allow(unused_variables, reason = "few slopes need all of the value and the arguments")]
            pub(crate) fn slope<'a>(self, which: usize, arguments: [Term<'a>; 2], $v: Term<'a>, $g: Term<'a>) -> Term<'a> {
                match self {
                    $(Self::$variant => { let [$($argument,)+ ..] = arguments; [$(&(|| $slope) as &dyn Fn() -> _),+][which]() })*
                }
            }

            /// The match stands outside the loop, so that each operator gets a loop of its own.
            #[inline(always)]
            pub(crate) fn run<S: Simd, $T: Real>(self, lanes: Lanewise<S, $T>) {
                match self { $(Self::$variant => lanes.map(#[inline(always)] |[$($argument,)+ ..]| $vector)),* }
            }
        }
    };
}

operators! {
    <T> (v, g)
    Add "add" (a, b) { scalar: a + b, vector: a + b, slopes: [g, g], range: a + b, growth: Growth::Sum }
    Sub "sub" (a, b) { scalar: a - b, vector: a - b, slopes: [g, -g], range: a + -b, growth: Growth::Sum }
    Mul "mul" (a, b) { scalar: a * b, vector: a * b, slopes: [g * b, g * a], range: a * b, growth: Growth::Product }
    Div "div" (a, b) {
        scalar: a / b, vector: a / b, slopes: [g / b, -g * v / b], range: a * b.power(-1.0), growth: Growth::Quotient,
    }
    Neg "neg" (a) { scalar: -a, vector: -a, slopes: [-g], range: -a, growth: Growth::Sum }
    Square "square" (a) {
        scalar: a * a, vector: a * a, slopes: [g * (a + a)], range: a.power(2.0), growth: Growth::Power(2),
    }
    Cube "cube" (a) {
        scalar: a * a * a, vector: a * a * a, slopes: [g * a * a * 3.0], range: a.power(3.0), growth: Growth::Power(3),
    }
    Sqrt "sqrt" (a) {
        scalar: a.sqrt(), vector: a.sqrt(), slopes: [g / (v + v)], range: a.monotone(f64::sqrt), growth: Growth::Root,
    }
    Cbrt "cbrt" (a) {
        scalar: a.cbrt(), vector: T::cbrt(a), slopes: [g / (v * v * 3.0)], range: a.monotone(f64::cbrt),
        growth: Growth::Root,
    }
    Pow "pow" (a, b) {
        scalar: a.powf(b), vector: T::pow(a, b), slopes: [g * b * v / a, g * v * a.apply(Op::Log)], range: a.pow(b),
        growth: Growth::Exponentiation,
    }
    Exp "exp" (a) {
        scalar: a.exp(), vector: T::exp(a), slopes: [g * v], range: a.monotone(f64::exp), growth: Growth::Function,
    }
    Log "log" (a) {
        scalar: a.ln(), vector: T::log(a), slopes: [g / a], range: a.monotone(f64::ln), growth: Growth::Function,
    }
    Sin "sin" (a) {
        scalar: a.sin(), vector: T::sin(a), slopes: [g * a.apply(Op::Cos)], range: a.wave(f64::sin, FRAC_PI_2),
        growth: Growth::Function,
    }
    Cos "cos" (a) {
        scalar: a.cos(), vector: T::cos(a), slopes: [-g * a.apply(Op::Sin)], range: a.wave(f64::cos, 0.0),
        growth: Growth::Function,
    }
    Tan "tan" (a) {
        scalar: a.tan(), vector: T::tan(a), slopes: [g * (v * v + 1.0)],
        range: if a.wave(f64::cos, 0.0).contains(0.0) { Interval::ALL } else { a.monotone(f64::tan) },
        growth: Growth::Function,
    }
    Tanh "tanh" (a) {
        scalar: a.tanh(), vector: T::tanh(a), slopes: [g - g * v * v], range: a.monotone(f64::tanh),
        growth: Growth::Function,
    }
    Asin "asin" (a) {
        scalar: a.asin(), vector: T::asin(a), slopes: [g / (-(a * a) + 1.0).apply(Op::Sqrt)],
        range: a.monotone(f64::asin), growth: Growth::Function,
    }
    Acos "acos" (a) {
        scalar: a.acos(), vector: T::acos(a), slopes: [-g / (-(a * a) + 1.0).apply(Op::Sqrt)],
        range: a.monotone(f64::acos), growth: Growth::Function,
    }
    Atan "atan" (a) {
        scalar: a.atan(), vector: T::atan(a), slopes: [g / (a * a + 1.0)], range: a.monotone(f64::atan),
        growth: Growth::Function,
    }
    Abs "abs" (a) {
        scalar: a.abs(), vector: a.abs(), slopes: [g * (a.apply(Op::Step) - (-a).apply(Op::Step))], range: a.abs(),
        growth: Growth::Piecewise,
    }
    Min "min" (a, b) {
        scalar: if a < b || a.is_nan() { a } else { b },
        vector: (a.simd_lt(b) | a.is_nan()).select(a, b),
        slopes: [g * (b - a).apply(Op::Step), g - g * (b - a).apply(Op::Step)],
        range: a.endwise(b, f64::min), growth: Growth::Piecewise,
    }
    Max "max" (a, b) {
        scalar: if a > b || a.is_nan() { a } else { b },
        vector: (a.simd_gt(b) | a.is_nan()).select(a, b),
        slopes: [g * (a - b).apply(Op::Step), g - g * (a - b).apply(Op::Step)],
        range: a.endwise(b, f64::max), growth: Growth::Piecewise,
    }
    /// The analytic quotient, a / sqrt(1 + b^2).
    Aq "aq" (a, b) {
        scalar: a / (b * b + 1.0).sqrt(), vector: a / (b * b + T::of(1.0)).sqrt(),
        slopes: [g / (b * b + 1.0).apply(Op::Sqrt), -g * v * b / (b * b + 1.0)],
        range: a * (b.power(2.0) + Interval::point(1.0)).power(-0.5), growth: Growth::Quotient,
    }
    /// 1 above zero, and 0 at zero and below.
    Step "step" (a) {
        scalar: if a.is_nan() { a } else { f64::from(a > 0.0) },
        vector: {
            let (zero, one) = (T::splat(a.token(), 0.0), T::splat(a.token(), 1.0));
            a.simd_gt(zero).select(one, a.is_nan().select(a, zero))
        },
        slopes: [g * 0.0], range: a.monotone(|end| f64::from(end > 0.0)), growth: Growth::Piecewise,
    }
}

impl Op {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|op| op.name() == name)
    }
}
