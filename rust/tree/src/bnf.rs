//! Grammars in Backus-Naur form. A nonterminal is a type, and each of its alternatives a primitive.
//!
//! ```text
//! <sum>  ::= <atom> + <sum> | <atom>    # The first rule is the root.
//! <atom> ::= x | abs(<sum>)
//!          | "|" <sum> "|"              # Quotes keep any text literal.
//! ```

use crate::{GrammarError, MAX_ARGUMENTS, Node, Symbol};

/// The most alternatives that a text may have.
pub const MAX_PRODUCTIONS: usize = 10_000;
/// The most bytes in the name of a nonterminal.
const MAX_NAME: usize = 200;
const NO_RULE: &str = "expected a rule, such as `<name> ::= a | b`";

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{message}, at line {line}, column {column}")]
pub struct BnfError {
    pub message: String,
    pub line: usize,
    pub column: usize,
}

/// One alternative of a rule.
#[derive(Clone, Debug, PartialEq)]
pub struct Production {
    pub output: String,
    pub inputs: Vec<String>,
    /// The literal text before, between and after the inputs.
    pub pieces: Vec<String>,
}

/// Where a character stands: its line and column, from 1.
type Spot = (usize, usize);

fn fail<T>((line, column): Spot, message: impl Into<String>) -> Result<T, BnfError> {
    Err(BnfError { message: message.into(), line, column })
}

pub fn parse(text: &str) -> Result<Vec<Production>, BnfError> {
    let mut reader = Reader::default();
    for (number, line) in (1..).zip(text.lines()) {
        reader.read_line(number, line)?;
    }
    reader.end_alternative()?;
    let defined: std::collections::HashSet<_> = reader.productions.iter().map(|rule| rule.output.as_str()).collect();
    match reader.uses.iter().find(|(name, _)| !defined.contains(name)) {
        Some((name, spot)) => fail(*spot, format!("<{name}> has no rule")),
        None if defined.is_empty() => fail((1, 1), NO_RULE),
        None => Ok(reader.productions),
    }
}

#[derive(Default)]
struct Reader<'a> {
    productions: Vec<Production>,
    uses: Vec<(&'a str, Spot)>,
    /// The alternative being read, and where it began.
    current: Option<(Production, Spot)>,
    /// Whether it has anything in it yet, if only empty quotes.
    started: bool,
    /// Whether white space has passed since the last thing in it.
    spaced: bool,
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, number: usize, line: &'a str) -> Result<(), BnfError> {
        let (mut rest, mut column) = (line, 1);
        self.spaced = true;
        while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
            let spot = (number, column);
            let after = &rest[first.len_utf8()..];
            let next = match (first, nonterminal(rest)) {
                (_, Some((name, _))) if name.len() > MAX_NAME => {
                    return fail(spot, format!("a nonterminal's name may have at most {MAX_NAME} bytes"));
                }
                (_, Some((name, after))) => match after.trim_start().strip_prefix("::=") {
                    Some(body) => self.begin_alternative(name.into(), spot).map(|()| body)?,
                    None if self.uses.len() == MAX_ARGUMENTS => return fail(spot, GrammarError::Large.to_string()),
                    None => {
                        self.write("", spot)?.push_input(name);
                        self.uses.push((name, spot));
                        after
                    }
                },
                ('|', _) => {
                    let output = self.alternative(spot)?.output.clone();
                    self.begin_alternative(output, spot).map(|()| after)?
                }
                ('"' | '\'', _) => match after.split_once(first) {
                    Some((quoted, after)) => self.write(quoted, spot).map(|_| after)?,
                    None => return fail(spot, "this quote is not closed"),
                },
                _ if first.is_whitespace() => {
                    self.spaced = true;
                    after
                }
                _ if rest.starts_with("::=") => return fail(spot, "expected a `<name>` before `::=`"),
                _ => self.write(&rest[..first.len_utf8()], spot).map(|_| after)?,
            };
            column += rest[..rest.len() - next.len()].chars().count();
            rest = next;
        }
        Ok(())
    }

    /// Adds literal text to the current alternative. White space inside it shrinks to one blank.
    fn write(&mut self, text: &str, spot: Spot) -> Result<&mut Production, BnfError> {
        let blank = (self.started && self.spaced).then_some(' ');
        (self.started, self.spaced) = (true, false);
        let production = self.alternative(spot)?;
        let piece = production.pieces.last_mut().expect("one piece more than inputs");
        piece.extend(blank.into_iter().chain(text.chars()));
        Ok(production)
    }

    fn alternative(&mut self, spot: Spot) -> Result<&mut Production, BnfError> {
        self.current.as_mut().map_or_else(|| fail(spot, NO_RULE), |(production, _)| Ok(production))
    }

    fn begin_alternative(&mut self, output: String, spot: Spot) -> Result<(), BnfError> {
        self.end_alternative()?;
        if self.productions.len() == MAX_PRODUCTIONS {
            return fail(spot, format!("a grammar may have at most {MAX_PRODUCTIONS} alternatives"));
        }
        self.current = Some((Production { output, inputs: Vec::new(), pieces: vec![String::new()] }, spot));
        Ok(())
    }

    fn end_alternative(&mut self) -> Result<(), BnfError> {
        match (self.current.take(), std::mem::take(&mut self.started)) {
            (Some((_, spot)), false) => return fail(spot, "this alternative is empty; write \"\" for no text"),
            (current, _) => self.productions.extend(current.map(|(production, _)| production)),
        }
        Ok(())
    }
}

impl Production {
    fn push_input(&mut self, name: &str) {
        self.inputs.push(name.into());
        self.pieces.push(String::new());
    }
}

/// Splits `<name>` off the front. Any other `<` is literal text.
fn nonterminal(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('<')?;
    let (name, after) = inside.split_at(inside.find(|c: char| !(c.is_alphanumeric() || "_-".contains(c)))?);
    Some((name, after.strip_prefix('>').filter(|_| !name.is_empty())?))
}

/// The sentence that a tree derives. `pieces` gives a symbol's [`Production::pieces`].
pub fn sentence<'a>(nodes: &[Node], pieces: impl Fn(Symbol) -> &'a [String]) -> String {
    let mut text = String::new();
    // Each open node's end, and its pieces that are yet to be written.
    let mut open: Vec<(usize, std::slice::Iter<String>)> = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        open.push((index + node.size as usize, pieces(node.symbol).iter()));
        while let Some((end, pieces)) = open.last_mut() {
            text.extend(pieces.next().map(String::as_str));
            if *end > index + 1 {
                break;
            }
            open.pop();
        }
    }
    text
}
