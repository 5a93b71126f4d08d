//! What differs from one language to the next, besides the operators: numbers, names, calls and parentheses.

use std::borrow::Cow;

use serde::Deserialize;

use super::lexer::is_identifier;
use super::{Binding, function};
use crate::{Op, Token};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Notation {
    /// What [`parse`](super::parse) reads.
    Text,
    NumPy,
    C,
    Excel,
    SymPy,
    Latex,
    MathMl,
}

use Notation::*;

impl Notation {
    /// The operator's pattern, which is a call unless its entry says otherwise.
    pub(super) fn pattern(self, op: Op) -> Cow<'static, str> {
        let name = match (op.pattern(self), self) {
            (Some(pattern), _) if pattern.contains(['#', '@']) => return pattern.into(),
            (Some(name), _) => name.into(),
            (None, NumPy) => format!("np.{}", op.name()),
            (None, Excel) => op.name().to_uppercase(),
            (None, Latex) => format!(r"\{}", op.name()),
            (None, _) => op.name().into(),
        };
        let arguments = match (op.arity(), self) {
            (1, _) => "#1",
            (_, Excel) => "#1,#2",
            (_, MathMl) => "#1<mo>,</mo><mrow>#2</mrow>",
            _ => "#1, #2",
        };
        let [open, close] = self.parentheses();
        let name = if self == MathMl { format!("<mi>{name}</mi>") } else { name };
        format!("{name}{open}{arguments}{close}").into()
    }

    pub(super) fn parentheses(self) -> [&'static str; 2] {
        match self {
            Latex => [r"\left(", r"\right)"],
            MathMl => ["<mrow><mo>(</mo><mrow>", "</mrow><mo>)</mo></mrow>"],
            _ => ["(", ")"],
        }
    }

    pub(super) fn is_typeset(self) -> bool {
        matches!(self, Latex | MathMl)
    }

    pub(super) fn number(self, token: Token) -> (String, Binding) {
        let (value, digits) = match (token, self) {
            // In C 1/2 is 0, and NumPy has no functions of very long integers.
            (Token::Literal(value), _) if self == Text || self != C && value.abs() < 1e9 => (value, value.to_string()),
            // On paper, 1950.0 would claim five digits.
            (Token::Constant(value), Latex | MathMl) => (value, number(value).trim_end_matches(".0").into()),
            (Token::Literal(value) | Token::Constant(value), _) => (value, number(value)),
            _ => return (self.pi().into(), Binding::Atom),
        };
        let binding = match () {
            _ if value.is_sign_negative() => Binding::Sign,
            _ if self.is_typeset() && digits.contains('e') => Binding::Product,
            _ => Binding::Atom,
        };
        let element = |digits: &str| match digits.strip_prefix('-') {
            Some(size) => format!("<mo>−</mo><mn>{size}</mn>"),
            None => format!("<mn>{digits}</mn>"),
        };
        let text = match (self, digits.split_once('e')) {
            (Latex, Some((mantissa, exponent))) => format!(r"{mantissa} \times 10^{{{exponent}}}"),
            (MathMl, Some((mantissa, exponent))) => {
                format!("{}<mo>×</mo><msup><mn>10</mn><mrow>{}</mrow></msup>", element(mantissa), element(exponent))
            }
            (MathMl, None) => element(&digits),
            _ => digits,
        };
        (text, binding)
    }

    fn pi(self) -> &'static str {
        match self {
            Text | SymPy => "pi",
            NumPy => "np.pi",
            C => "3.141592653589793",
            Excel => "PI()",
            Latex => r"\pi",
            MathMl => "<mi>π</mi>",
        }
    }

    /// Appends `piece`. Typeset mathematics has `a - 2b` where a program has `a + -2*b`.
    pub(super) fn append(self, text: &mut String, piece: &str) {
        let (plus, minus, sign) = match self {
            Latex => (" + ", " - ", "-"),
            MathMl => ("<mo>+</mo>", "<mo>−</mo>", "<mo>−</mo>"),
            _ => return text.push_str(piece),
        };
        let flip = [(plus, minus), (minus, plus)].into_iter().find(|(before, _)| text.ends_with(before));
        match (flip, piece.strip_prefix(sign)) {
            (Some((before, after)), Some(size)) => {
                text.truncate(text.len() - before.len());
                text.extend([after, size]);
            }
            _ => text.push_str(piece),
        }
    }
}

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
