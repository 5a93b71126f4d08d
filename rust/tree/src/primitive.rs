//! The functions and terminals that trees are made of.

use rand::{Rng, RngExt};

/// The index of a type. The root of every tree has type 0.
pub type Type = usize;

/// How a terminal draws the number that it carries.
#[derive(Clone, Debug, PartialEq)]
pub enum Ephemeral {
    Uniform { low: f64, high: f64 },
    Choice(Vec<f64>),
}

impl Ephemeral {
    pub fn draw(&self, rng: &mut impl Rng) -> f64 {
        match self {
            Self::Uniform { low, high } => low + (high - low) * rng.random::<f64>(),
            Self::Choice(values) => values[rng.random_range(0..values.len())],
        }
    }

    /// The nearest number that the terminal may carry. One that is drawn from a range may leave it.
    pub fn settle(&self, value: f64) -> f64 {
        let nearer = |a: &f64, b: &f64| (a - value).abs().total_cmp(&(b - value).abs());
        self.choices().iter().copied().min_by(nearer).unwrap_or(value)
    }

    /// Every value, or none if it is drawn from a range.
    pub fn choices(&self) -> &[f64] {
        match self {
            Self::Uniform { .. } => &[],
            Self::Choice(values) => values,
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        match self {
            Self::Uniform { low, high } => low <= high && (high - low).is_finite(),
            Self::Choice(values) => !values.is_empty() && values.iter().all(|value| value.is_finite()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Primitive {
    pub name: String,
    pub output: Type,
    pub inputs: Vec<Type>,
    /// Relative chance of being drawn. A primitive of weight zero is valid in a tree, but never drawn.
    pub weight: f64,
    pub ephemeral: Option<Ephemeral>,
}

impl Primitive {
    /// A primitive of a grammar with one type.
    pub fn untyped(name: impl Into<String>, arity: usize) -> Self {
        Self { name: name.into(), output: 0, inputs: vec![0; arity], weight: 1.0, ephemeral: None }
    }

    /// How many different nodes it stands for. A constant from a range counts as one.
    pub fn variants(&self) -> usize {
        self.ephemeral.as_ref().map_or(1, |ephemeral| ephemeral.choices().len().max(1))
    }
}
