//! Prints a formula with only the parentheses that its tree needs.

use std::borrow::Cow;

use parsimon_tree::{Node, children};

use super::{Binding, Notation, quote};
use crate::oracle::arguments;
use crate::{Op, Token};

/// The deepest expression in exported code. Python refuses 200 nested parentheses, and C promises only 63.
const STATEMENT_DEPTH: usize = 30;
/// Excel takes far less. Without a limit, patterns that repeat an argument would grow exponentially.
const CELL_BYTES: usize = 1 << 16;

/// The text that [`parse`](super::parse) reads back as the same tree.
pub fn print<Name: AsRef<str>>(nodes: &[Node], name: impl Fn(usize) -> Name) -> String {
    Printer::new(nodes, Notation::Text, |column| quote(name(column).as_ref()).into_owned()).write(0)
}

/// The formula in another language, with each `name` as given. The last expression is the result. In code, those
/// before it are the values of `part1`, `part2`, ... A spreadsheet formula that no cell could hold is cut short.
pub fn export(nodes: &[Node], notation: Notation, name: impl Fn(usize) -> String) -> Vec<String> {
    let mut printer = Printer::new(nodes, notation, name);
    let mut expressions = Vec::new();
    if matches!(notation, Notation::NumPy | Notation::C) {
        let mut depths = vec![0; nodes.len()];
        for index in (0..nodes.len()).rev() {
            let Token::Call(op) = Token::of(&nodes[index]) else { continue };
            let repeats = printer.patterns[op.number()].matches(['#', '@']).count() > op.arity();
            for child in children(nodes, index) {
                if depths[child] >= if repeats { 1 } else { STATEMENT_DEPTH } {
                    expressions.push(printer.write(child));
                    (printer.parts[child], depths[child]) = (expressions.len(), 0);
                }
                depths[index] = depths[index].max(depths[child] + 1);
            }
        }
    }
    expressions.push(printer.write(0));
    expressions
}

struct Printer<'a, Name> {
    nodes: &'a [Node],
    notation: Notation,
    name: Name,
    /// For each operator of the formula.
    patterns: Vec<Cow<'static, str>>,
    /// For each node: the number of the statement that computes it, or zero.
    parts: Vec<usize>,
}

enum Piece<'a> {
    Text(&'a str),
    Subtree(usize),
}

impl<'a, Name: Fn(usize) -> String> Printer<'a, Name> {
    fn new(nodes: &'a [Node], notation: Notation, name: Name) -> Self {
        let mut patterns = vec![Cow::from(""); Op::ALL.len()];
        for node in nodes {
            if let Token::Call(op) = Token::of(node)
                && patterns[op.number()].is_empty()
            {
                patterns[op.number()] = notation.pattern(op);
            }
        }
        Self { nodes, notation, name, patterns, parts: vec![0; nodes.len()] }
    }

    fn write(&self, root: usize) -> String {
        let limit = if self.notation == Notation::Excel { CELL_BYTES } else { usize::MAX };
        let (mut text, mut pending) = (String::new(), vec![Piece::Subtree(root)]);
        while let Some(piece) = pending.pop().filter(|_| text.len() < limit) {
            match piece {
                Piece::Text(piece) => self.notation.append(&mut text, piece),
                Piece::Subtree(index) if self.parts[index] > 0 => text += &format!("part{}", self.parts[index]),
                Piece::Subtree(index) => match Token::of(&self.nodes[index]) {
                    Token::Variable(column) => text += &(self.name)(column),
                    Token::Call(op) => {
                        let start = pending.len();
                        self.expand(op, index, &mut pending);
                        pending[start..].reverse();
                    }
                    number => self.notation.append(&mut text, &self.notation.number(number).0),
                },
            }
        }
        text
    }

    /// Appends the pieces of a call's pattern, in reading order.
    fn expand<'s>(&'s self, op: Op, index: usize, pieces: &mut Vec<Piece<'s>>) {
        let mut rest = &*self.patterns[op.number()];
        while let Some(slot) = rest.find(['#', '@']) {
            let (before, which) = (&rest[..slot], usize::from(rest[slot + 1..].starts_with('2')));
            let argument = arguments(self.nodes, index)[which];
            let enclosed = rest[slot..].starts_with('@') && self.needs_parentheses(op, which, argument);
            let [open, close] = if enclosed { self.notation.parentheses() } else { ["", ""] };
            pieces.extend([Piece::Text(before), Piece::Text(open), Piece::Subtree(argument), Piece::Text(close)]);
            rest = &rest[slot + 2..];
        }
        pieces.push(Piece::Text(rest));
    }

    fn needs_parentheses(&self, op: Op, which: usize, argument: usize) -> bool {
        let (outer, inner, node) = (op.binding(), self.binding(argument), &self.nodes[argument]);
        let is_typeset = self.notation.is_typeset();
        match (outer, which) {
            // The parser takes a sign before a bare number as part of the number.
            (Binding::Sign, _) if matches!(Token::of(node), Token::Constant(_) | Token::Literal(_)) => true,
            // Spreadsheets read -x^2 as (-x)^2.
            (Binding::Sign, _) if self.notation == Notation::Excel => inner < Binding::Atom,
            (Binding::Sign, _) => inner <= outer,
            (Binding::Power, 0) => inner <= outer || is_typeset && !node.is_leaf(),
            (_, 0) => inner < outer,
            (Binding::Sum, _) if is_typeset => inner == outer,
            _ => inner <= outer || inner == Binding::Sign,
        }
    }

    fn binding(&self, index: usize) -> Binding {
        match Token::of(&self.nodes[index]) {
            Token::Call(op) if self.parts[index] == 0 && self.patterns[op.number()].contains('@') => op.binding(),
            Token::Call(_) | Token::Variable(_) => Binding::Atom,
            number => self.notation.number(number).1,
        }
    }
}
