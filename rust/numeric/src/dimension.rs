//! Physical dimensions, and what each operator does with them.

use std::ops::{Add, Mul, Sub};

/// The exponent of each base dimension, such as length and time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dimension(pub [f64; Self::BASES]);

impl Dimension {
    pub const BASES: usize = 8;
    /// That of a pure number.
    pub const NONE: Self = Self([0.0; Self::BASES]);

    pub fn is_none(self) -> bool {
        self.0.iter().all(|exponent| exponent.abs() < 1e-9)
    }

    /// For looking it up in a map.
    pub fn key(self) -> [i32; Self::BASES] {
        self.0.map(|exponent| (720.0 * exponent + 0.5f64.copysign(exponent)) as i32)
    }
}

impl PartialEq for Dimension {
    fn eq(&self, other: &Self) -> bool {
        (*self - *other).is_none()
    }
}

impl Add for Dimension {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|base| self.0[base] + other.0[base]))
    }
}

impl Sub for Dimension {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|base| self.0[base] - other.0[base]))
    }
}

impl Mul<f64> for Dimension {
    type Output = Self;

    fn mul(self, power: f64) -> Self {
        Self(self.0.map(|exponent| exponent * power))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnitRule {
    /// The arguments and the value have one dimension.
    Alike,
    /// The value has that of the first argument, times this power of the second's.
    Product(f64),
    Power(f64),
    /// A base with a dimension needs a number as its exponent.
    Exponentiation,
    /// Of pure numbers, and itself one.
    Pure,
    /// The value has the dimension of the first argument, and the second is a pure number.
    First,
    /// Only the sign of the argument counts.
    Sign,
}
