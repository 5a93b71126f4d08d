//! Prints a formula with only the parentheses that its tree needs.

use std::borrow::Cow;

use parsimon_tree::Node;

use super::lexer::is_identifier;
use super::{Binding, function, mark};
use crate::oracle::arguments;
use crate::{Op, Token};

#[rustfmt::skip]
const RESERVED: [&str; 36] = [
    "pi", "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del",
    "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal",
    "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

/// A column's name as a formula spells it. Characters that could steer a terminal are escaped.
pub fn quote(name: &str) -> Cow<'_, str> {
    if is_identifier(name) && function(name).is_none() && !RESERVED.contains(&name) {
        return name.into();
    }
    let spell = |character: char| match character.escape_debug().len() {
        _ if matches!(character, '"' | '\'') => character.to_string(),
        1 if character != '`' => character.to_string(),
        _ => character.escape_unicode().to_string(),
    };
    format!("`{}`", name.chars().map(spell).collect::<String>()).into()
}

/// The shortest text that reads back as the same free constant.
pub fn number(value: f64) -> String {
    let (plain, scientific) = (format!("{value:?}"), format!("{value:e}"));
    if value.abs() >= 1e5 && scientific.len() < plain.len() { scientific } else { plain }
}

enum Piece {
    Text(&'static str),
    Subtree(usize),
}

pub fn print<Name: AsRef<str>>(nodes: &[Node], name: impl Fn(usize) -> Name) -> String {
    let binding = |index: usize| match Token::of(&nodes[index]) {
        Token::Call(op) => mark(op).map_or(Binding::Atom, |(_, binding)| binding),
        _ if nodes[index].value.is_sign_negative() => Binding::Sign,
        _ => Binding::Atom,
    };
    let mut text = String::new();
    let mut pending = vec![Piece::Subtree(0)];
    while let Some(piece) = pending.pop() {
        let index = match piece {
            Piece::Subtree(index) => index,
            Piece::Text(piece) => {
                text += piece;
                continue;
            }
        };
        match Token::of(&nodes[index]) {
            Token::Constant(value) => text += &number(value),
            Token::Literal(value) => text += &value.to_string(),
            Token::Pi => text += "pi",
            Token::Variable(column) => text += &quote(name(column).as_ref()),
            Token::Call(op) => {
                let [first, second] = arguments(nodes, index);
                let start = pending.len();
                let mut write = |before, argument, enclosed: bool| {
                    let (open, close) = if enclosed { ("(", ")") } else { ("", "") };
                    pending.extend([
                        Piece::Text(before),
                        Piece::Text(open),
                        Piece::Subtree(argument),
                        Piece::Text(close),
                    ]);
                };
                match mark(op) {
                    None if op.arity() == 1 => write(op.name(), first, true),
                    None => {
                        text += op.name();
                        write("(", first, false);
                        write(", ", second, false);
                        pending.push(Piece::Text(")"));
                    }
                    Some((sign, Binding::Sign)) => {
                        let is_number = matches!(Token::of(&nodes[first]), Token::Constant(_) | Token::Literal(_));
                        write(sign, first, is_number || binding(first) <= Binding::Sign);
                    }
                    Some((sign, own)) => {
                        write("", first, binding(first) < own || (op == Op::Pow && binding(first) == own));
                        write(sign, second, binding(second) <= own || binding(second) == Binding::Sign);
                    }
                }
                pending[start..].reverse();
            }
        }
    }
    text
}
