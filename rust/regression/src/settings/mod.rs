//! The description of a search. Everything here shapes the result; budgets and threads do not belong.

mod knowledge;

pub use knowledge::{Knowledge, UnitTable};
use parsimon_numeric::{Complexity, Definitions, Op, Token, Vocabulary};
use parsimon_tree::Tree;
use serde::{Deserialize, Serialize};

use crate::Error;

const LENGTHS: std::ops::RangeInclusive<usize> = 1..=500;
const USUAL_OPERATORS: &str = "add sub mul div square sqrt pow exp log sin cos tanh asin min max";
const ISLANDS: std::ops::RangeInclusive<usize> = 1..=1000;
const POPULATIONS: std::ops::RangeInclusive<usize> = 2..=1_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// Names and definitions. `None` is the usual ones, and those of the initial formulas.
    pub operators: Option<Vec<String>>,
    pub complexity: Complexity,
    /// As [`Loss::parse`](parsimon_numeric::Loss::parse) reads it. `None` chooses from the data.
    pub loss: Option<String>,
    pub max_length: usize,
    pub population_size: usize,
    pub method: Method,
    pub islands: usize,
    pub knowledge: Box<Knowledge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Guided(Guided),
    Nsga2(Textbook),
}

/// The mechanisms of the default search. Each can be switched off, to measure what it is worth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guided {
    pub racing: bool,
    pub grafting: bool,
    pub bending: bool,
    pub relaxing: bool,
    pub snapping: bool,
    pub informed_seeds: bool,
    pub restarts: bool,
    pub pole_check: bool,
}

/// NSGA-II as Kommenda et al. describe it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Textbook {
    /// Decimals to which R^2 is rounded.
    pub accuracy_decimals: Option<u8>,
    /// Whether, of two equal objective vectors, the earlier dominates the later.
    pub equal_dominates: bool,
    /// Levenberg-Marquardt steps for each child.
    pub fitting_steps: usize,
    pub mutation_rate: f64,
}

impl Default for Guided {
    fn default() -> Self {
        Self {
            racing: true,
            grafting: true,
            bending: true,
            relaxing: true,
            snapping: true,
            informed_seeds: true,
            restarts: true,
            pole_check: true,
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            operators: None,
            complexity: Complexity::Length,
            loss: None,
            max_length: 75,
            population_size: 200,
            method: Method::Guided(Guided::default()),
            islands: 1,
            knowledge: Box::default(),
        }
    }
}

impl Settings {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        for (name, value, range) in [
            ("max_length", self.max_length, LENGTHS),
            ("population_size", self.population_size, POPULATIONS),
            ("islands", self.islands, ISLANDS),
        ] {
            if !range.contains(&value) {
                return Err(Error::Setting(format!(
                    "{name} must be from {} to {}, not {value}",
                    range.start(),
                    range.end()
                )));
            }
        }
        if let Method::Nsga2(Textbook { mutation_rate, .. }) = self.method
            && !(0.0..=1.0).contains(&mutation_rate)
        {
            return Err(Error::Setting(format!("mutation_rate must be from 0 to 1, not {mutation_rate}")));
        }
        Ok(())
    }

    /// Reads the operators.
    pub(crate) fn vocabulary(&self, initial: &[Tree]) -> Result<(Vocabulary, Definitions), Error> {
        let mut definitions = Definitions::default();
        let Some(operators) = &self.operators else {
            let tokens = initial.iter().flat_map(|formula| formula.iter()).map(Token::of);
            let seeded = tokens.filter_map(|token| if let Token::Call(op) = token { Some(op) } else { None });
            return Ok((USUAL_OPERATORS.split(' ').filter_map(Op::named).chain(seeded).collect(), definitions));
        };
        let unknown = |name| {
            let known = Op::ALL.iter().map(|op| op.name()).collect::<Vec<_>>().join(", ");
            format!(
                "there is no operator {name:?}; the operators are {known}, and definitions such as \"f(x) = x*exp(x)\""
            )
        };
        let read = |text: &String| match text.contains('=') {
            true => definitions.define(text),
            false => Op::named(text).ok_or_else(|| unknown(text.clone())),
        };
        Ok((operators.iter().map(read).collect::<Result<_, _>>().map_err(Error::Setting)?, definitions))
    }

    /// The mechanisms in use, or `None` for the textbook search.
    pub(crate) fn guided(&self) -> Option<Guided> {
        if let Method::Guided(guided) = self.method { Some(guided) } else { None }
    }
}
