//! Formulas as text, in Python's syntax. Printing and then parsing gives the very same tree.
//!
//! A name that Python would not read as a plain variable stands between backticks: `` `Temp [K]` ``.
//! The same printer writes the other [`Notation`]s, from the patterns in the operator table.

mod lexer;
mod notation;
mod parser;
mod printer;

pub use notation::{Notation, number, quote};
pub use parser::{parse, parse_template, parse_with};
pub use printer::{export, print};

use crate::Op;

/// How tightly a piece of text holds together.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Binding {
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

/// Reads a function's name, also as NumPy and SymPy spell it.
pub(crate) fn function(name: &str) -> Option<Op> {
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
