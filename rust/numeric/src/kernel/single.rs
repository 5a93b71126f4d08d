//! The elementary functions in `f32` that searches spend most time in, at about twice the library's speed.
//!
//! Each leaves out the handling of special values, and hands any vector that holds one to the library.
//! The polynomials are minimax fits to the relative error, highest power first.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use elem_simd_math::f32x;
use fearless_simd::prelude::*;

/// (exp(r) - 1 - r)/r^2, for |r| up to log(2)/2.
const EXP: [f32; 5] = [0.0013882518, 0.008366538, 0.0416672, 0.16666543, 0.49999997];
/// (log(1 + f) - f)/f^2, for 1 + f from 1/sqrt(2) to sqrt(2).
const LOG: [f32; 8] =
    [0.087348364, -0.14307518, 0.14917974, -0.16570508, 0.19962072, -0.25001755, 0.3333395, -0.4999999];
/// What rounding to `f32` took off log(2).
const LN_2_REST: f32 = (std::f64::consts::LN_2 - LN_2 as f64) as f32;
const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;

/// x + x^2 * polynomial(x).
#[inline(always)]
fn series<S: Simd, const TERMS: usize>(x: S::f32s, polynomial: [f32; TERMS]) -> S::f32s {
    let mut sum = S::f32s::splat(x.token(), polynomial[0]);
    for &coefficient in &polynomial[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum.mul_add(x * x, x)
}

/// Splits exp(a), for |a| under 87, into a power of two and the fraction by which it exceeds that.
#[inline(always)]
fn split_exp<S: Simd>(a: S::f32s) -> (S::f32s, S::f32s) {
    // Adding this rounds to a whole number, and leaves it in the lowest bits with the exponent's bias.
    const ROUNDER: f32 = 1.5 * (1 << MANTISSA_BITS) as f32 + 127.0;
    let shifted = a.mul_add(LOG2_E, ROUNDER);
    let whole = shifted - ROUNDER;
    let rest = whole.mul_add(-LN_2_REST, whole.mul_add_precise(-LN_2, a));
    (S::f32s::from_bits(shifted.to_bits() << MANTISSA_BITS), series::<S, 5>(rest, EXP))
}

#[inline(always)]
pub fn exp<S: Simd>(simd: S, a: S::f32s) -> S::f32s {
    if !a.abs().simd_lt(87.0).all_true() {
        return f32x::u10::exp(simd, a);
    }
    let (power, excess) = split_exp::<S>(a);
    power.mul_add(excess, power)
}

#[inline(always)]
pub fn tanh<S: Simd>(simd: S, a: S::f32s) -> S::f32s {
    if !a.abs().simd_lt(43.0).all_true() {
        return f32x::u35::tanh(simd, a);
    }
    let (power, excess) = split_exp::<S>(a + a);
    let exp_minus_one = power.mul_add(excess, power - 1.0);
    exp_minus_one / (exp_minus_one + 2.0)
}

#[inline(always)]
pub fn log<S: Simd>(simd: S, a: S::f32s) -> S::f32s {
    if !(a.simd_ge(f32::MIN_POSITIVE) & a.simd_le(f32::MAX)).all_true() {
        return f32x::u35::log(simd, a);
    }
    let bits: S::i32s = a.bitcast();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> MANTISSA_BITS;
    let mantissa: S::f32s = (bits - (exponent << MANTISSA_BITS)).bitcast();
    exponent.to_float::<S::f32s>().mul_add(LN_2, series::<S, 8>(mantissa - 1.0, LOG))
}

/// As exp(b log a), which loses about |b log a| ULP.
#[inline(always)]
pub fn pow<S: Simd>(simd: S, a: S::f32s, b: S::f32s) -> S::f32s {
    let exponent = b * log(simd, a);
    if !exponent.is_finite().all_true() {
        // A negative base with a fractional exponent is rightly NaN. Other NaNs are special cases, such as 0**0.
        let whole = b.simd_eq(b.round_ties_even());
        let special = exponent.is_nan() & !(a.simd_lt(0.0) & a.is_finite() & !whole);
        if (special | a.is_sign_negative() & whole).any_true() {
            return f32x::u10::pow(simd, a, b);
        }
    }
    exp(simd, exponent)
}
