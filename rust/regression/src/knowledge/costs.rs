//! What each node adds to a formula's length, where that is not 1.

use std::collections::BTreeMap;

use parsimon_numeric::{Complexity, Definitions, Op, Token};
use parsimon_tree::Node;

use super::limits::{is_call, operator};
use crate::Knowledge;

const MAX_COST: f64 = 1e6;

#[derive(Default)]
pub struct Costs {
    /// With powers last, since a square is one too.
    operators: Vec<(Op, f64)>,
    columns: BTreeMap<usize, f64>,
    constant: Option<f64>,
}

impl Costs {
    pub fn new(known: &Knowledge, definitions: &Definitions, complexity: Complexity) -> Result<Self, String> {
        let mut costs = Self::default();
        for (name, cost) in &known.costs {
            match (known.names.iter().position(|column| column == name), operator(name, definitions)) {
                _ if complexity != Complexity::Length => return Err("costs need complexity=\"length\"".into()),
                _ if !(0.0..=MAX_COST).contains(cost) => {
                    return Err(format!("the cost of {name:?} must be from 0 to {MAX_COST}, not {cost}"));
                }
                (Some(column), _) => _ = costs.columns.insert(column, *cost),
                (_, Some(op)) => costs.operators.push((op, *cost)),
                _ if name == "constant" => costs.constant = Some(*cost),
                _ => return Err(format!("costs names {name:?}, which is no column, no operator and not \"constant\"")),
            }
        }
        costs.operators.sort_by_key(|&(op, _)| op == Op::Pow);
        Ok(costs)
    }

    /// What they add to the formula's length.
    pub fn extra_length(&self, formula: &[Node]) -> f64 {
        self.extras(formula).sum()
    }

    /// What they add to its description. No node is described in less than half a nat, so no discount is greater.
    pub fn extra_nats(&self, formula: &[Node]) -> f64 {
        self.extras(formula).map(|extra| extra.max(extra / 2.0)).sum()
    }

    fn extras(&self, formula: &[Node]) -> impl Iterator<Item = f64> {
        let is_plain = self.operators.is_empty() && self.columns.is_empty() && self.constant.is_none();
        let cost = |index: usize| match Token::of(&formula[index]) {
            Token::Variable(column) => self.columns.get(&column).copied(),
            Token::Call(_) => self.operators.iter().find(|(op, _)| is_call(formula, index, *op)).map(|found| found.1),
            Token::Constant(_) => self.constant,
            Token::Literal(_) | Token::Pi => None,
        };
        (0..if is_plain { 0 } else { formula.len() }).filter_map(cost).map(|cost| cost - 1.0)
    }
}
