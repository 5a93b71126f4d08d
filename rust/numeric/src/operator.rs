//! The operator table. Everything about an operator stands in its entry, so adding one is one edit.
//!
//! The mathematics is ordinary: outside its domain an operator gives NaN or an infinity, as NumPy does.

use std::f64::consts::FRAC_PI_2;

use fearless_simd::prelude::*;

use crate::complexity::Growth;
use crate::definitions::Slot;
use crate::infix::{Binding, Notation};
use crate::kernel::{Lanewise, Real};
use crate::tape::Term;
use crate::{Interval, UnitRule};

/// Each entry names its arguments, `a` and perhaps `b`, and gives:
/// - `scalar`: the value, on `f64`. This is the oracle for the rest.
/// - `vector`: the same on a vector of `T`.
/// - `slopes`: the adjoints of the arguments, given the operator's value `v` and its adjoint `g`.
/// - `range`: an interval that holds every value. It is not finite if there may be a pole or a gap.
/// - `growth`: its rule in the recursive complexity and the order of nonlinearity.
/// - `units`: what it asks of its arguments' dimensions, and what it makes of them.
/// - `written`: how tightly it binds, and its pattern in each [`Notation`] that does not simply call it by its name.
///   `#1` is an argument, and `@1` one that gets parentheses where it needs them. A bare word is a function's name.
macro_rules! operators {
    (<$T:ident> ($v:ident, $g:ident) $(
        $(#[$doc:meta])*
        $variant:ident $name:literal ($($argument:ident),+) {
            scalar: $scalar:expr, vector: $vector:expr, slopes: [$($slope:expr),+], range: $range:expr, growth: $growth:expr,
            units: $units:expr, written: $binding:ident { $($notation:pat => $pattern:literal),* $(,)? } $(,)?
        }
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op {
            $($(#[$doc])* $variant,)*
            /// The user's own. Only its [`Definitions`](crate::Definitions) know what it computes.
            Defined(Slot),
        }

        impl Op {
            /// The built-in operators.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Below [`Op::NUMBERS`], and the same in every version.
            #[inline]
            pub const fn number(self) -> usize {
                enum Place { $($variant),* }
                match self { $(Self::$variant => Place::$variant as usize,)* Self::Defined(slot) => slot.number() }
            }

            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* Self::Defined(_) => "defined" }
            }

            pub const fn arity(self) -> usize {
                match self {
                    $(Self::$variant => [$(stringify!($argument)),+].len(),)*
                    Self::Defined(slot) => slot.arity(),
                }
            }

            /// A unary operator ignores the second argument, here and below.
            pub fn scalar(self, arguments: [f64; 2]) -> f64 {
                match self { $(Self::$variant => { let [$($argument,)+ ..] = arguments; $scalar })* Self::Defined(_) => f64::NAN }
            }

            pub fn range(self, arguments: [Interval; 2]) -> Interval {
                match self { $(Self::$variant => { let [$($argument,)+ ..] = arguments; $range })* Self::Defined(_) => Interval::ALL }
            }

            pub(crate) fn growth(self) -> Growth {
                match self { $(Self::$variant => $growth,)* Self::Defined(_) => Growth::Function }
            }

            /// The user's own may be given pure numbers; its body tells what else.
            pub fn unit_rule(self) -> UnitRule {
                use UnitRule::*;
                match self { $(Self::$variant => $units,)* Self::Defined(_) => Pure }
            }

            pub(crate) fn binding(self) -> Binding {
                match self { $(Self::$variant => Binding::$binding,)* Self::Defined(_) => Binding::Atom }
            }

            #[allow(unreachable_patterns, reason = "some entries cover every notation")]
            pub(crate) fn pattern(self, notation: Notation) -> Option<&'static str> {
                use Notation::*;
                match (self, notation) { $($((Self::$variant, $notation) => Some($pattern),)*)* _ => None }
            }

            /// The adjoint of argument number `which`.
            #[allow(unused_variables, reason = "few slopes need all of the value and the arguments")]
            pub(crate) fn slope<'a>(self, which: usize, arguments: [Term<'a>; 2], $v: Term<'a>, $g: Term<'a>) -> Term<'a> {
                match self {
                    $(Self::$variant => { let [$($argument,)+ ..] = arguments; [$(&(|| $slope) as &dyn Fn() -> _),+][which]() })*
                    Self::Defined(_) => $g * f64::NAN,
                }
            }

            /// The match stands outside the loop, so that each operator gets a loop of its own.
            #[inline(always)]
            pub(crate) fn run<S: Simd, $T: Real>(self, lanes: Lanewise<S, $T>) {
                match self {
                    $(Self::$variant => lanes.map(#[inline(always)] |[$($argument,)+ ..]| $vector),)*
                    Self::Defined(_) => unreachable!("a tape has the definition's body instead"),
                }
            }
        }
    };
}

operators! {
    <T> (v, g)
    Add "add" (a, b) {
        scalar: a + b, vector: a + b, slopes: [g, g], range: a + b, growth: Growth::Sum, units: Alike,
        written: Sum { MathMl => "@1<mo>+</mo>@2", Excel => "@1+@2", _ => "@1 + @2" },
    }
    Sub "sub" (a, b) {
        scalar: a - b, vector: a - b, slopes: [g, -g], range: a + -b, growth: Growth::Sum, units: Alike,
        written: Sum { MathMl => "@1<mo>−</mo>@2", Excel => "@1-@2", _ => "@1 - @2" },
    }
    Mul "mul" (a, b) {
        scalar: a * b, vector: a * b, slopes: [g * b, g * a], range: a * b, growth: Growth::Product,
        units: Product(1.0),
        written: Product { Latex => r"@1 \, @2", MathMl => "@1<mo>⋅</mo>@2", _ => "@1*@2" },
    }
    Div "div" (a, b) {
        scalar: a / b, vector: a / b, slopes: [g / b, -g * v / b], range: a * b.power(-1.0), growth: Growth::Quotient,
        units: Product(-1.0),
        written: Product {
            Latex => r"\frac{#1}{#2}", MathMl => "<mfrac><mrow>#1</mrow><mrow>#2</mrow></mfrac>", _ => "@1/@2",
        },
    }
    Neg "neg" (a) {
        scalar: -a, vector: -a, slopes: [-g], range: -a, growth: Growth::Sum, units: Alike,
        written: Sign { MathMl => "<mo>−</mo>@1", _ => "-@1" },
    }
    Square "square" (a) {
        scalar: a * a, vector: a * a, slopes: [g * (a + a)], range: a.power(2.0), growth: Growth::Power(2),
        units: Power(2.0),
        written: Power {
            NumPy | SymPy => "@1**2", C => "pow(#1, 2.0)", Excel => "@1^2", Latex => "@1^{2}",
            MathMl => "<msup>@1<mn>2</mn></msup>",
        },
    }
    Cube "cube" (a) {
        scalar: a * a * a, vector: a * a * a, slopes: [g * a * a * 3.0], range: a.power(3.0), growth: Growth::Power(3),
        units: Power(3.0),
        written: Power {
            NumPy | SymPy => "@1**3", C => "pow(#1, 3.0)", Excel => "@1^3", Latex => "@1^{3}",
            MathMl => "<msup>@1<mn>3</mn></msup>",
        },
    }
    Sqrt "sqrt" (a) {
        scalar: a.sqrt(), vector: a.sqrt(), slopes: [g / (v + v)], range: a.monotone(f64::sqrt), growth: Growth::Root,
        units: Power(0.5),
        written: Atom { Latex => r"\sqrt{#1}", MathMl => "<msqrt>#1</msqrt>" },
    }
    Cbrt "cbrt" (a) {
        scalar: a.cbrt(), vector: T::cbrt(a), slopes: [g / (v * v * 3.0)], range: a.monotone(f64::cbrt),
        growth: Growth::Root, units: Power(1.0 / 3.0),
        written: Atom {
            Excel => "(SIGN(#1)*ABS(#1)^(1/3))", SymPy => "(sign(#1)*cbrt(Abs(#1)))", Latex => r"\sqrt[3]{#1}",
            MathMl => "<mroot><mrow>#1</mrow><mn>3</mn></mroot>",
        },
    }
    Pow "pow" (a, b) {
        scalar: a.powf(b), vector: T::pow(a, b), slopes: [g * b * v / a, g * v * a.apply(Op::Log)], range: a.pow(b),
        growth: Growth::Exponentiation, units: Exponentiation,
        written: Power {
            C => "pow", Excel => "@1^@2", Latex => "@1^{#2}", MathMl => "<msup>@1<mrow>#2</mrow></msup>", _ => "@1**@2",
        },
    }
    Exp "exp" (a) {
        scalar: a.exp(), vector: T::exp(a), slopes: [g * v], range: a.monotone(f64::exp), growth: Growth::Function,
        units: Pure,
        written: Atom {},
    }
    Log "log" (a) {
        scalar: a.ln(), vector: T::log(a), slopes: [g / a], range: a.monotone(f64::ln), growth: Growth::Function,
        units: Pure,
        written: Atom { Excel => "LN", Latex => r"\ln", MathMl => "ln" },
    }
    Sin "sin" (a) {
        scalar: a.sin(), vector: T::sin(a), slopes: [g * a.apply(Op::Cos)], range: a.wave(f64::sin, FRAC_PI_2),
        growth: Growth::Function, units: Pure,
        written: Atom {},
    }
    Cos "cos" (a) {
        scalar: a.cos(), vector: T::cos(a), slopes: [-g * a.apply(Op::Sin)], range: a.wave(f64::cos, 0.0),
        growth: Growth::Function, units: Pure,
        written: Atom {},
    }
    Tan "tan" (a) {
        scalar: a.tan(), vector: T::tan(a), slopes: [g * (v * v + 1.0)],
        range: if a.wave(f64::cos, 0.0).contains(0.0) { Interval::ALL } else { a.monotone(f64::tan) },
        growth: Growth::Function, units: Pure,
        written: Atom {},
    }
    Tanh "tanh" (a) {
        scalar: a.tanh(), vector: T::tanh(a), slopes: [g - g * v * v], range: a.monotone(f64::tanh),
        growth: Growth::Function, units: Pure,
        written: Atom {},
    }
    Asin "asin" (a) {
        scalar: a.asin(), vector: T::asin(a), slopes: [g / (-(a * a) + 1.0).apply(Op::Sqrt)],
        range: a.monotone(f64::asin), growth: Growth::Function, units: Pure,
        written: Atom { NumPy => "np.arcsin", Latex => r"\arcsin", MathMl => "arcsin" },
    }
    Acos "acos" (a) {
        scalar: a.acos(), vector: T::acos(a), slopes: [-g / (-(a * a) + 1.0).apply(Op::Sqrt)],
        range: a.monotone(f64::acos), growth: Growth::Function, units: Pure,
        written: Atom { NumPy => "np.arccos", Latex => r"\arccos", MathMl => "arccos" },
    }
    Atan "atan" (a) {
        scalar: a.atan(), vector: T::atan(a), slopes: [g / (a * a + 1.0)], range: a.monotone(f64::atan),
        growth: Growth::Function, units: Pure,
        written: Atom { NumPy => "np.arctan", Latex => r"\arctan", MathMl => "arctan" },
    }
    Abs "abs" (a) {
        scalar: a.abs(), vector: a.abs(), slopes: [g * (a.apply(Op::Step) - (-a).apply(Op::Step))], range: a.abs(),
        growth: Growth::Piecewise, units: Alike,
        written: Atom {
            C => "fabs", SymPy => "Abs", Latex => r"\left|#1\right|",
            MathMl => "<mrow><mo>|</mo><mrow>#1</mrow><mo>|</mo></mrow>",
        },
    }
    Min "min" (a, b) {
        scalar: if a < b || a.is_nan() { a } else { b },
        vector: (a.simd_lt(b) | a.is_nan()).select(a, b),
        slopes: [g * (b - a).apply(Op::Step), g - g * (b - a).apply(Op::Step)],
        range: a.endwise(b, f64::min), growth: Growth::Piecewise, units: Alike,
        written: Atom {
            NumPy => "np.minimum", C => "(#1 < #2 || isnan(#1) ? #1 : #2)", SymPy => "Min",
        },
    }
    Max "max" (a, b) {
        scalar: if a > b || a.is_nan() { a } else { b },
        vector: (a.simd_gt(b) | a.is_nan()).select(a, b),
        slopes: [g * (a - b).apply(Op::Step), g - g * (a - b).apply(Op::Step)],
        range: a.endwise(b, f64::max), growth: Growth::Piecewise, units: Alike,
        written: Atom {
            NumPy => "np.maximum", C => "(#1 > #2 || isnan(#1) ? #1 : #2)", SymPy => "Max",
        },
    }
    /// The analytic quotient, a / sqrt(1 + b^2).
    Aq "aq" (a, b) {
        scalar: a / (b * b + 1.0).sqrt(), vector: a / (b * b + T::of(1.0)).sqrt(),
        slopes: [g / (b * b + 1.0).apply(Op::Sqrt), -g * v * b / (b * b + 1.0)],
        range: a * (b.power(2.0) + Interval::point(1.0)).power(-0.5), growth: Growth::Quotient, units: First,
        written: Product {
            NumPy => "@1/np.sqrt(1 + np.square(#2))", C => "@1/sqrt(1.0 + pow(#2, 2.0))",
            Excel => "@1/SQRT(1+SUMSQ(#2))", SymPy => "@1/sqrt(1 + @2**2)",
            Latex => r"\frac{#1}{\sqrt{1 + \left(#2\right)^{2}}}",
        },
    }
    /// 1 above zero, and 0 at zero and below.
    Step "step" (a) {
        scalar: if a.is_nan() { a } else { f64::from(a > 0.0) },
        vector: {
            let (zero, one) = (T::splat(a.token(), 0.0), T::splat(a.token(), 1.0));
            a.simd_gt(zero).select(one, a.is_nan().select(a, zero))
        },
        slopes: [g * 0.0], range: a.monotone(|end| f64::from(end > 0.0)), growth: Growth::Piecewise, units: Sign,
        written: Atom {
            NumPy => "np.heaviside(#1, 0)", C => "(isnan(#1) ? #1 : #1 > 0.0)", Excel => "IF(#1>0,1,0)",
            SymPy => "Heaviside(#1, 0)", Latex => r"\operatorname{step}",
        },
    }
}

impl Op {
    pub const NUMBERS: usize = 61;

    /// By number. The gap leaves room for more built-in operators, so that stored formulas keep their meaning.
    const NUMBERED: [Option<Self>; Self::NUMBERS] = {
        let (mut table, mut number) = ([None; Self::NUMBERS], 0);
        while number < Self::NUMBERS {
            table[number] = match Slot::numbered(number) {
                Some(slot) => Some(Self::Defined(slot)),
                None if number < Self::ALL.len() => Some(Self::ALL[number]),
                None => None,
            };
            number += 1;
        }
        table
    };

    #[inline]
    pub(crate) const fn numbered(number: usize) -> Option<Self> {
        Self::NUMBERED[number]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|op| op.name() == name)
    }
}
