//! Programs as nested calls: `prog2(move, if_food_ahead(move, left))`.

use std::fmt::Write;

use crate::{Grammar, Node, Symbol, Tree, Type};

/// The most nodes that text may describe.
pub const MAX_LENGTH: usize = 1_000_000;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{message}, at character {position}")]
pub struct SyntaxError {
    pub message: String,
    /// Counted from 1.
    pub position: usize,
}

impl SyntaxError {
    /// An error at the point of `text` where `rest` begins.
    pub fn at(text: &str, rest: &str, message: impl Into<String>) -> Self {
        Self { message: message.into(), position: text[..text.len() - rest.len()].chars().count() + 1 }
    }
}

impl Grammar {
    pub fn print(&self, nodes: &[Node]) -> String {
        let mut text = String::new();
        let mut ends = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            match self[node.symbol].ephemeral {
                Some(_) => write!(text, "{:?}", node.value).expect("writing to a string"),
                None => text += &self[node.symbol].name,
            }
            if !node.is_leaf() {
                text.push('(');
                ends.push(index + node.size as usize);
                continue;
            }
            while ends.pop_if(|end| *end == index + 1).is_some() {
                text.push(')');
            }
            if !ends.is_empty() {
                text += ", ";
            }
        }
        text
    }

    pub fn parse(&self, text: &str) -> Result<Tree, SyntaxError> {
        let fail = |rest, message| SyntaxError::at(text, rest, message);
        let expect = |rest, mark: char, name: &str| {
            let rest = str::trim_start(rest);
            rest.strip_prefix(mark).ok_or_else(|| fail(rest, format!("expected `{mark}` in the call of `{name}`")))
        };
        // Every node but the root follows one of these marks.
        if let Some((place, _)) = text.match_indices(['(', ',']).nth(MAX_LENGTH - 1) {
            return Err(fail(&text[place..], format!("a program may have at most {MAX_LENGTH} nodes")));
        }
        let mut tree = Tree::default();
        // Each open call, with the number of its arguments that have been read.
        let mut calls: Vec<(usize, usize)> = Vec::new();
        let mut rest = text;
        loop {
            rest = rest.trim_start();
            let kind = calls.last().map_or(0, |&(call, read)| self[tree[call].symbol].inputs[read]);
            let (word, after) = rest.split_at(rest.find(['(', ')', ',']).unwrap_or(rest.len()));
            let node = self.read(word.trim_end(), kind).map_err(|message| fail(rest, message))?;
            tree.push(node);
            rest = after;
            if !self[node.symbol].inputs.is_empty() {
                rest = expect(rest, '(', &self[node.symbol].name)?;
                calls.push((tree.len() - 1, 0));
                continue;
            }
            while let Some((call, read)) = calls.pop() {
                let function = &self[tree[call].symbol];
                if read + 1 < function.inputs.len() {
                    rest = expect(rest, ',', &function.name)?;
                    calls.push((call, read + 1));
                    break;
                }
                rest = expect(rest, ')', &function.name)?;
                tree.close(call);
            }
            if calls.is_empty() {
                rest = rest.trim_start();
                return if rest.is_empty() { Ok(tree) } else { Err(fail(rest, "expected the end".into())) };
            }
        }
    }

    fn read(&self, word: &str, kind: Type) -> Result<Node, String> {
        let of_kind = || (0..self.primitives().len() as Symbol).filter(|&symbol| self[symbol].output == kind);
        // A grammar leaves unnamed the symbols that it does not use.
        let named =
            of_kind().find(|&symbol| !word.is_empty() && self[symbol].name == word && self[symbol].ephemeral.is_none());
        let constant = || {
            let value = word.parse().ok().filter(|value: &f64| value.is_finite())?;
            Some(Node::leaf(of_kind().find(|&symbol| self[symbol].ephemeral.is_some())?, value))
        };
        named.map(|symbol| Node::leaf(symbol, 0.0)).or_else(constant).ok_or_else(|| {
            format!(
                "expected a primitive of type `{}`, found `{}`",
                self.type_name(kind),
                format!("{word:.200}").escape_debug()
            )
        })
    }
}
