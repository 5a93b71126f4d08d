//! The two precisions, and the elementary functions on their vectors (a port of SLEEF, within 3.5 ULP).

use elem_simd_math::{f32x, f64x};
use fearless_simd::prelude::*;
use fearless_simd::{SimdFloatElement, dispatch};

use super::interpreter::{Job, interpret};
use super::level::level;

macro_rules! declare {
    ($($name:ident),*) => {$(
        fn $name<S: Simd>(a: Self::Native<S>) -> Self::Native<S>;
    )*};
}

pub trait Real: SimdFloatElement + Into<f64> + Send + Sync + 'static {
    const EPSILON: f64;

    fn of(value: f64) -> Self;

    #[inline(always)]
    fn splat<S: Simd>(simd: S, value: f64) -> Self::Native<S> {
        Self::Native::<S>::splat(simd, Self::of(value))
    }

    declare!(cbrt, exp, log, sin, cos, tan, tanh, asin, acos, atan);
    fn pow<S: Simd>(a: Self::Native<S>, b: Self::Native<S>) -> Self::Native<S>;

    /// Not generic, so that the interpreter is compiled once, in this crate.
    #[doc(hidden)]
    fn execute(job: Job<Self>);
}

macro_rules! implement {
    ($real:ident, $module:ident: $($tier:ident::$name:ident),*) => {
        const EPSILON: f64 = $real::EPSILON as f64;

        #[inline(always)]
        fn of(value: f64) -> Self {
            value as $real
        }

        fn execute(job: Job<Self>) {
            dispatch!(level(), simd => interpret(simd, job));
        }

        $(#[inline(always)]
        fn $name<S: Simd>(a: Self::Native<S>) -> Self::Native<S> {
            $module::$tier::$name(a.token(), a)
        })*
    };
    ($real:ident, $module:ident) => {
        implement!($real, $module: u35::cbrt, u10::exp, u35::log, u35::sin, u35::cos, u35::tan, u35::tanh, u35::asin, u35::acos, u35::atan);
    };
}

impl Real for f32 {
    implement!(f32, f32x);

    /// As exp(b log a), which is five times as fast as the library's, and loses about |b log a| ULP.
    #[inline(always)]
    fn pow<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
        let simd = a.token();
        let exponent = b * <Self as Real>::log::<S>(a);
        let whole = b.simd_eq(b.round_ties_even());
        // A negative base with a fractional exponent is rightly NaN. Other NaNs are special cases, such as 0**0.
        let special = exponent.is_nan() & !(a.simd_lt(0.0) & a.is_finite() & !whole);
        if (special | a.is_sign_negative() & whole).any_true() {
            f32x::u10::pow(simd, a, b)
        } else {
            <Self as Real>::exp::<S>(exponent)
        }
    }
}

impl Real for f64 {
    implement!(f64, f64x);

    #[inline(always)]
    fn pow<S: Simd>(a: S::f64s, b: S::f64s) -> S::f64s {
        f64x::u10::pow(a.token(), a, b)
    }
}
