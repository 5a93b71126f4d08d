//! Numbers that are checked as they are read, so that an error can name its place in the recipe.

use serde::Deserialize;

/// A whole number from `LEAST` to `MOST`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Whole<const LEAST: usize = 1, const MOST: usize = 1_000_000>(usize);

impl<const LEAST: usize, const MOST: usize> Whole<LEAST, MOST> {
    pub fn get(self) -> usize {
        self.0
    }
}

impl<const LEAST: usize, const MOST: usize> TryFrom<f64> for Whole<LEAST, MOST> {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        let is_valid = value.fract() == 0.0 && (LEAST as f64..=MOST as f64).contains(&value);
        is_valid
            .then_some(Self(value as usize))
            .ok_or_else(|| format!("must be a whole number from {LEAST} to {MOST}, not {value}"))
    }
}

/// A number from `LEAST` to `MOST`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Real<const LEAST: u64 = 0, const MOST: u64 = 1_000_000_000_000>(pub f64);

impl<const LEAST: u64, const MOST: u64> TryFrom<f64> for Real<LEAST, MOST> {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        let is_valid = (LEAST as f64..=MOST as f64).contains(&value);
        is_valid.then_some(Self(value)).ok_or_else(|| format!("must be a number from {LEAST} to {MOST}, not {value}"))
    }
}

pub type Share = Real<0, 1>;
