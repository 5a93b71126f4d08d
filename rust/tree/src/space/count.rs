//! The numbers that programs are counted in.

use num_bigint::BigUint;

pub trait Count: Clone + PartialEq + From<u32> {
    fn is_zero(&self) -> bool;

    fn sum_of_products<'a>(pairs: impl Iterator<Item = (&'a Self, &'a Self)>) -> Self
    where
        Self: 'a;
}

impl Count for BigUint {
    fn is_zero(&self) -> bool {
        self.bits() == 0
    }

    fn sum_of_products<'a>(pairs: impl Iterator<Item = (&'a Self, &'a Self)>) -> Self {
        pairs.map(|(a, b)| a * b).sum()
    }
}

/// Saturates.
impl Count for u64 {
    fn is_zero(&self) -> bool {
        *self == 0
    }

    fn sum_of_products<'a>(pairs: impl Iterator<Item = (&'a Self, &'a Self)>) -> Self {
        pairs.fold(0, |sum, (a, b)| a.saturating_mul(*b).saturating_add(sum))
    }
}

/// `mantissa * 2^exponent`, since counts pass the largest `f64` at a few hundred nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wide {
    mantissa: f64,
    exponent: i32,
}

impl Wide {
    const ZERO: Self = Self { mantissa: 0.0, exponent: i32::MIN / 4 };

    pub fn new(value: f64) -> Self {
        Self { mantissa: value, exponent: 0 }.normalised()
    }

    fn normalised(self) -> Self {
        let shift = (self.mantissa.to_bits() >> 52) as i32 - 1023;
        let normal = Self { mantissa: self.mantissa * two_to(-shift), exponent: self.exponent + shift };
        if self.is_zero() { Self::ZERO } else { normal }
    }

    /// `a * b / self`.
    pub(super) fn share(self, a: Self, b: Self) -> f64 {
        a.mantissa * b.mantissa / self.mantissa * two_to(a.exponent + b.exponent - self.exponent)
    }
}

/// Zero where it would underflow.
fn two_to(exponent: i32) -> f64 {
    f64::from_bits(((exponent.clamp(-1023, 1023) + 1023) as u64) << 52)
}

impl From<u32> for Wide {
    fn from(value: u32) -> Self {
        Self::new(value.into())
    }
}

impl Count for Wide {
    fn is_zero(&self) -> bool {
        self.mantissa == 0.0
    }

    fn sum_of_products<'a>(pairs: impl Iterator<Item = (&'a Self, &'a Self)>) -> Self {
        let add = |sum: Self, (a, b): (&Self, &Self)| {
            let exponent = sum.exponent.max(a.exponent + b.exponent);
            let term = a.mantissa * b.mantissa * two_to(a.exponent + b.exponent - exponent);
            Self { mantissa: sum.mantissa * two_to(sum.exponent - exponent) + term, exponent }
        };
        pairs.fold(Self::ZERO, add).normalised()
    }
}
