//! The two precisions, and the elementary functions on their vectors (mostly from a port of SLEEF).

use elem_simd_math::{f32x, f64x};
use fearless_simd::prelude::*;
use fearless_simd::{SimdFloatElement, dispatch};

use super::interpreter::{Job, interpret};
use super::level::level;
use super::single;

macro_rules! declare {
    ($($name:ident),*) => {$(
        fn $name<S: Simd>(a: Self::Native<S>) -> Self::Native<S>;
    )*};
}

pub trait Real: SimdFloatElement + Into<f64> + Send + Sync + 'static {
    const EPSILON: f64;
    const SMALLEST: f64;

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
    ($real:ident, pow: $pow:path, $($name:ident: $function:path),*) => {
        impl Real for $real {
            const EPSILON: f64 = $real::EPSILON as f64;
            const SMALLEST: f64 = $real::MIN_POSITIVE as f64;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $real
            }

            $(#[inline(always)]
            fn $name<S: Simd>(a: Self::Native<S>) -> Self::Native<S> {
                $function(a.token(), a)
            })*

            #[inline(always)]
            fn pow<S: Simd>(a: Self::Native<S>, b: Self::Native<S>) -> Self::Native<S> {
                $pow(a.token(), a, b)
            }

            fn execute(job: Job<Self>) {
                dispatch!(level(), simd => interpret(simd, job));
            }
        }
    };
}

implement! {
    f32, pow: single::pow, exp: single::exp, log: single::log, tanh: single::tanh, cbrt: f32x::u35::cbrt,
    sin: f32x::u35::sin, cos: f32x::u35::cos, tan: f32x::u35::tan,
    asin: f32x::u35::asin, acos: f32x::u35::acos, atan: f32x::u35::atan
}

implement! {
    f64, pow: f64x::u10::pow, exp: f64x::u10::exp, log: f64x::u35::log, tanh: f64x::u35::tanh, cbrt: f64x::u35::cbrt,
    sin: f64x::u35::sin, cos: f64x::u35::cos, tan: f64x::u35::tan,
    asin: f64x::u35::asin, acos: f64x::u35::acos, atan: f64x::u35::atan
}
