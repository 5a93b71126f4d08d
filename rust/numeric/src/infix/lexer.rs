//! Splits a formula's text into words.

use std::borrow::Cow;

use unicode_ident::{is_xid_continue, is_xid_start};

use crate::{Op, Token};

#[derive(Debug, PartialEq)]
pub(super) enum Word<'a> {
    Number(Token),
    Name(Cow<'a, str>),
    /// A name with the opening parenthesis that follows it.
    Function(&'a str),
    Mark(Op),
    Open,
    Close,
    Comma,
    End,
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first| is_xid_start(first) || first == '_') && text.chars().all(is_xid_continue)
}

/// The first word of `text`, which starts with no space, and the text after it.
pub(super) fn next(text: &str) -> Result<(Word<'_>, &str), String> {
    let Some(first) = text.chars().next() else { return Ok((Word::End, text)) };
    let rest = &text[first.len_utf8()..];
    let word = match first {
        '*' if rest.starts_with('*') => return Ok((Word::Mark(Op::Pow), &rest[1..])),
        '+' => Word::Mark(Op::Add),
        '-' | '−' => Word::Mark(Op::Sub),
        '*' => Word::Mark(Op::Mul),
        '/' => Word::Mark(Op::Div),
        '^' => Word::Mark(Op::Pow),
        '(' => Word::Open,
        ')' => Word::Close,
        ',' => Word::Comma,
        '`' => return quoted(rest),
        '0'..='9' | '.' => return number(text),
        _ => return name(text).ok_or_else(|| format!("{first:?} has no meaning in a formula")),
    };
    Ok((word, rest))
}

fn name(text: &str) -> Option<(Word<'_>, &str)> {
    let (name, rest) = text.split_at(text.find(|next| !is_xid_continue(next)).unwrap_or(text.len()));
    is_identifier(name).then(|| match rest.trim_start().strip_prefix('(') {
        Some(arguments) => (Word::Function(name), arguments),
        None if name == "pi" => (Word::Number(Token::Pi), rest),
        None => (Word::Name(name.into()), rest),
    })
}

fn number(text: &str) -> Result<(Word<'_>, &str), String> {
    let digits = |text: &str| text.find(|next: char| !next.is_ascii_digit() && next != '.').unwrap_or(text.len());
    let mut end = digits(text);
    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
        let unsigned = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        if digits(unsigned) > 0 {
            end = text.len() - unsigned.len() + digits(unsigned);
        }
    }
    let (literal, rest) = text.split_at(end);
    let value = literal.parse().ok().filter(|value: &f64| value.is_finite());
    let value = value.ok_or_else(|| format!("`{literal:.40}` is not a finite number"))?;
    let is_whole = literal.bytes().all(|byte| byte.is_ascii_digit());
    Ok((Word::Number(if is_whole { Token::Literal(value) } else { Token::Constant(value) }), rest))
}

/// Reads up to the closing backtick. `\u{..}` stands for any character.
fn quoted(text: &str) -> Result<(Word<'_>, &str), String> {
    let (inside, rest) = text.split_once('`').ok_or("this backtick is never closed")?;
    let mut pieces = inside.split("\\u{");
    let mut name = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let escape = |(hex, after)| Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, after));
        let (character, after) = piece.split_once('}').and_then(escape).ok_or("this name has a broken `\\u{..}`")?;
        name.push(character);
        name += after;
    }
    Ok((Word::Name(name.into()), rest))
}
