//! Formulas as text, in Python's syntax. Printing and then parsing gives the very same tree.
//!
//! A name that Python would not read as a plain variable stands between backticks: `` `Temp [K]` ``.

mod lexer;
mod parser;
mod printer;

pub use parser::parse;
pub use printer::{number, print, quote};

use crate::Op;

/// How tightly a piece of text holds together.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

/// The operators that are written as a mark. The others are written as calls.
fn mark(op: Op) -> Option<(&'static str, Binding)> {
    Some(match op {
        Op::Add => (" + ", Binding::Sum),
        Op::Sub => (" - ", Binding::Sum),
        Op::Mul => ("*", Binding::Product),
        Op::Div => ("/", Binding::Product),
        Op::Neg => ("-", Binding::Sign),
        Op::Pow => ("**", Binding::Power),
        _ => return None,
    })
}

/// Reads a function's name, also as NumPy and SymPy spell it.
fn function(name: &str) -> Option<Op> {
    Op::named(match name {
        "arcsin" => "asin",
        "arccos" => "acos",
        "arctan" => "atan",
        "ln" => "log",
        "Abs" => "abs",
        "Min" | "minimum" => "min",
        "Max" | "maximum" => "max",
        "power" => "pow",
        name => name,
    })
}
