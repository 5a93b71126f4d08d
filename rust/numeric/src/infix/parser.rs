//! Dijkstra's shunting yard, which needs no recursion however deep the text nests.

use parsimon_tree::{MAX_LENGTH, Node, SyntaxError, Tree};

use super::lexer::{self, Word};
use super::{Binding, function};
use crate::{Definitions, Op, Token};

/// Parses `text` as written, simplifying nothing. `column` gives the index for a variable's name, or an error message.
pub fn parse(text: &str, column: impl FnMut(&str) -> Result<usize, String>) -> Result<Tree, SyntaxError> {
    parse_with(text, &Definitions::default(), column)
}

/// The same, where the text may call the user's own operators.
pub fn parse_with(
    text: &str,
    definitions: &Definitions,
    mut column: impl FnMut(&str) -> Result<usize, String>,
) -> Result<Tree, SyntaxError> {
    parse_template(text, definitions, |name, arguments| match arguments {
        None => column(name),
        Some(_) => Err(format!("there is no function `{name:.80}`")),
    })
}

/// The same, where a call of no known function is a variable too. `variable` is then given the names of its
/// arguments, or an empty list if they are not plain names.
pub fn parse_template(
    text: &str,
    definitions: &Definitions,
    mut variable: impl FnMut(&str, Option<&[String]>) -> Result<usize, String>,
) -> Result<Tree, SyntaxError> {
    let mut yard = Yard { expects_operand: true, definitions: definitions.clone(), ..Yard::default() };
    let mut rest = text;
    loop {
        rest = rest.trim_start();
        let fail = |message| SyntaxError::at(text, rest, message);
        let (word, mut after) = lexer::next(rest).map_err(fail)?;
        if yard.expects_operand { yard.operand(&word, &mut after, &mut variable) } else { yard.operator(&word) }
            .map_err(fail)?;
        if yard.postfix.len() + yard.waiting.len() > MAX_LENGTH {
            return Err(fail(format!("a formula may have at most {MAX_LENGTH} nodes")));
        }
        if word == Word::End {
            return Ok(Tree::from_postfix(&yard.postfix));
        }
        rest = after;
    }
}

/// Reads `a, b)`, and moves `text` past it.
fn names(text: &mut &str) -> Option<Vec<String>> {
    let mut next = || {
        let (word, after) = lexer::next(text.trim_start()).ok()?;
        *text = after;
        Some(word)
    };
    let mut names = Vec::new();
    loop {
        let (Word::Name(name), mark @ (Word::Comma | Word::Close)) = (next()?, next()?) else { return None };
        names.push(name.into());
        if mark == Word::Close {
            return Some(names);
        }
    }
}

enum Waiting {
    Operator(Op),
    Group,
    Call { op: Op, commas: usize },
}

#[derive(Default)]
struct Yard {
    definitions: Definitions,
    postfix: Vec<Node>,
    waiting: Vec<Waiting>,
    expects_operand: bool,
    /// Whether the latest operand is a bare number, which takes a minus sign before it as its own.
    bare_number: bool,
}

impl Yard {
    fn operand(
        &mut self,
        word: &Word,
        after: &mut &str,
        variable: impl FnOnce(&str, Option<&[String]>) -> Result<usize, String>,
    ) -> Result<(), String> {
        match word {
            Word::Number(token) => self.leaf(*token),
            Word::Name(name) => self.leaf(Token::Variable(variable(name, None)?)),
            Word::Function(name) => match function(name).or_else(|| self.definitions.named(name)) {
                Some(op) => self.waiting.push(Waiting::Call { op, commas: 0 }),
                None => self.leaf(Token::Variable(variable(name, Some(&names(after).unwrap_or_default()))?)),
            },
            Word::Open => self.waiting.push(Waiting::Group),
            Word::Mark(Op::Sub) => self.waiting.push(Waiting::Operator(Op::Neg)),
            Word::Mark(Op::Add) => {}
            _ => return Err("expected a number, a name or `(`".into()),
        }
        Ok(())
    }

    fn operator(&mut self, word: &Word) -> Result<(), String> {
        let loosest = if let Word::Mark(op) = word { op.binding() } else { Binding::Sum };
        // Powers group from the right, so they complete nothing.
        while let Some(&Waiting::Operator(op)) = self.waiting.last()
            && op.binding() >= loosest
            && loosest != Binding::Power
        {
            self.waiting.pop();
            self.apply(op);
        }
        match (word, self.waiting.last_mut()) {
            (Word::Mark(op), _) => self.waiting.push(Waiting::Operator(*op)),
            (Word::Comma, Some(Waiting::Call { commas, .. })) => *commas += 1,
            (Word::Close, Some(_)) => return self.close(),
            (Word::End, None) => {}
            (Word::End, Some(_)) => return Err("expected `)`".into()),
            (Word::Close, None) => return Err("this `)` closes nothing".into()),
            _ => return Err("expected an operator, such as `*`".into()),
        }
        self.expects_operand = true;
        Ok(())
    }

    fn close(&mut self) -> Result<(), String> {
        self.bare_number = false;
        match self.waiting.pop() {
            Some(Waiting::Call { op, commas }) if commas + 1 == op.arity() => self.apply(op),
            Some(Waiting::Call { op, commas }) => {
                let name = self.definitions.name(op);
                return Err(format!("`{name}` takes {} argument(s), not {}", op.arity(), commas + 1));
            }
            _ => {}
        }
        Ok(())
    }

    fn leaf(&mut self, token: Token) {
        self.postfix.push(token.node());
        self.expects_operand = false;
        self.bare_number = matches!(token, Token::Constant(_) | Token::Literal(_));
    }

    fn apply(&mut self, op: Op) {
        let end = self.postfix.len();
        if std::mem::take(&mut self.bare_number) && op == Op::Neg {
            self.postfix[end - 1].value *= -1.0;
        } else {
            let start = (0..op.arity()).fold(end, |start, _| start - self.postfix[start - 1].size as usize);
            self.postfix.push(Node { size: (end - start + 1) as u32, ..Token::Call(op).node() });
        }
    }
}
