//! The description length by which a formula is chosen: nats for its form, its constants and its residuals.

use parsimon_numeric::{Op, Token, constants};
use parsimon_tree::Node;

use super::polish::Reference;
use crate::safety::Risk;
use crate::tune;

pub fn description_length(formula: &[Node], error: f64, risk: Risk, reference: &Reference) -> f64 {
    let (rows, count) = (reference.data.sample.rows() as f64, constants(formula).count() as f64);
    let share = error.max(reference.floor) / reference.data.total.max(reference.floor);
    // Each constant uses up one row. The unit-information prior charges it half the logarithm of the rows, too.
    let (evidence, spare) = (effective_rows(rows), (rows - count).max(1e-9));
    let residuals = 0.5 * evidence * spare / rows * (share * rows / spare).ln();
    let hazard = match risk {
        Risk::None => 0.0,
        Risk::Nearby => 8.0,
        Risk::Inside => 12.0 + 0.05 * evidence,
    };
    residuals + 0.5 * count * evidence.ln() + form(formula, reference.table.usable.len()) + hazard
}

/// No formula is the truth about a long table, so past some hundreds each further row counts for less.
fn effective_rows(rows: f64) -> f64 {
    rows.min((tune("neff", 500.0) * rows).sqrt())
}

fn form(formula: &[Node], columns: usize) -> f64 {
    let cost = |node| match Token::of(node) {
        Token::Variable(_) => tune("dvar", 0.5) + (columns as f64).ln(),
        Token::Call(Op::Add | Op::Sub | Op::Mul | Op::Neg) => tune("dop", 0.5),
        Token::Call(Op::Div | Op::Pow | Op::Sqrt) => tune("ddiv", 1.5),
        Token::Call(_) => tune("dfun", 3.0),
        Token::Literal(value) => 0.5 * (1.0 + value.abs()).ln(),
        Token::Pi => 1.0,
        Token::Constant(_) => 0.0,
    };
    formula.iter().map(cost).sum()
}
