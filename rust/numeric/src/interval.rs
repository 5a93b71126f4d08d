//! Interval arithmetic, which bounds a formula over a whole box of inputs. Rounding is not directed.

use std::f64::consts::{PI, TAU};
use std::ops::{Add, Mul, Neg};

use parsimon_tree::Node;
use serde::{Deserialize, Serialize};

use crate::Token;
use crate::oracle::fold;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// Also stands for "may be undefined".
    pub const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub const fn point(value: f64) -> Self {
        Self { low: value, high: value }
    }

    /// The smallest interval that holds all of `values`.
    pub fn hull(values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high, defined) = values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY, true), |hull, value| {
            (
                if value < hull.0 { value } else { hull.0 },
                if value > hull.1 { value } else { hull.1 },
                hull.2 & !value.is_nan(),
            )
        });
        if defined { Self { low, high } } else { Self::ALL }
    }

    pub fn is_finite(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }

    pub(crate) fn monotone(self, function: impl Fn(f64) -> f64) -> Self {
        Self::hull([function(self.low), function(self.high)])
    }

    pub(crate) fn endwise(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        Self { low: function(self.low, other.low), high: function(self.high, other.high) }
    }

    pub(crate) fn abs(self) -> Self {
        let ends = self.monotone(f64::abs);
        if self.contains(0.0) { Self { low: 0.0, ..ends } } else { ends }
    }

    pub(crate) fn power(self, exponent: f64) -> Self {
        if exponent < 0.0 && self.contains(0.0) {
            return Self::ALL;
        }
        let base = if exponent % 2.0 == 0.0 { self.abs() } else { self };
        base.monotone(|end| if exponent == -1.0 { end.recip() } else { end.powf(exponent) })
    }

    pub(crate) fn pow(self, exponent: Self) -> Self {
        match exponent.width() {
            0.0 => self.power(exponent.low),
            _ if self.low < 0.0 => Self::ALL,
            _ => {
                let (first, last) = (self.power(exponent.low), self.power(exponent.high));
                Self::hull([first.low, first.high, last.low, last.high])
            }
        }
    }

    /// The range of sine or cosine, given where it has a `crest`.
    pub(crate) fn wave(self, function: impl Fn(f64) -> f64, crest: f64) -> Self {
        let reaches = |phase: f64| phase + TAU * ((self.low - phase) / TAU).ceil() <= self.high;
        let ends = self.monotone(function);
        Self {
            low: if reaches(crest + PI) { -1.0 } else { ends.low },
            high: if reaches(crest) { 1.0 } else { ends.high },
        }
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.endwise(other, Add::add)
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::hull([self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high])
    }
}

/// The interval of every node of a formula, in a buffer that is kept from one formula to the next.
#[derive(Default)]
pub struct Bounds(Vec<Interval>);

impl Bounds {
    /// Bounds the formula, given the range of each column. A node that may be undefined or infinite makes every node
    /// above it [`Interval::ALL`], so a finite result proves that the box holds no pole.
    pub fn measure(&mut self, nodes: &[Node], ranges: &[Interval]) -> &[Interval] {
        let leaf = |token| match token {
            Token::Variable(column) => ranges.get(column).copied().unwrap_or(Interval::ALL),
            number => number.number().map_or(Interval::ALL, Interval::point),
        };
        fold(
            nodes,
            &mut self.0,
            leaf,
            |op, [a, b]| if a.is_finite() && b.is_finite() { op.range([a, b]) } else { Interval::ALL },
        );
        &self.0
    }
}
