//! From a sentence of a BNF grammar back to a tree that derives it, by Earley's algorithm on its characters.
//!
//! Any grammar will do: left-recursive, ambiguous, cyclic, or with empty alternatives.

use std::collections::{HashMap, HashSet};

use crate::{Grammar, MAX_LENGTH, Node, Symbol, SyntaxError, Tree, Type};

/// The most characters in a sentence.
const MAX_SENTENCE: usize = 10_000;
/// The most items that may be proposed. An ambiguous grammar needs them in the cube of the sentence's length.
const MAX_STEPS: usize = 5_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Literal(char),
    Nonterminal(Type),
    End(Symbol),
}

/// An alternative that has been matched in part.
#[derive(Clone, Copy)]
struct Item {
    /// The token that it needs next.
    dot: usize,
    /// The characters before its start.
    origin: usize,
    /// How its last argument was matched: the item that waited for it, and the finished item that it got.
    /// Only the first way is kept. Both are older than this item, so a cyclic grammar still gives a finite tree.
    argument: Option<(usize, usize)>,
    /// The nodes of its tree so far.
    size: usize,
}

#[derive(Default)]
struct Chart {
    /// The alternatives, end to end.
    tokens: Vec<Token>,
    /// By type, the first token of each alternative.
    starts: Vec<Vec<usize>>,
    /// In the order of the characters that they have reached.
    items: Vec<Item>,
    /// The dots and origins of the items at the present character.
    seen: HashSet<(usize, usize)>,
    /// The items that need a type at a character.
    waiting: HashMap<(Type, usize), Vec<usize>>,
    /// By type and origin, the first item to finish at the present character.
    finished: HashMap<(Type, usize), usize>,
    steps: usize,
}

/// A tree whose [`sentence`](crate::bnf::sentence) is exactly `text`. `pieces` are those of each symbol.
pub fn derive(grammar: &Grammar, pieces: &[Vec<String>], text: &str) -> Result<Tree, SyntaxError> {
    let fail = |offset: usize, message: String| Err(SyntaxError::at(text, &text[offset..], message));
    if let Some((offset, _)) = text.char_indices().nth(MAX_SENTENCE) {
        return fail(offset, format!("a sentence may have at most {MAX_SENTENCE} characters"));
    }
    let (mut chart, mut first) = (Chart::new(grammar, pieces), 0);
    let characters = text.char_indices().map(|(offset, character)| (offset, Some(character)));
    for (place, (offset, character)) in characters.chain([(text.len(), None)]).enumerate() {
        if !chart.close(grammar, first, place) {
            return fail(offset, "this grammar has too many ways to read so long a sentence".into());
        }
        if let Some(character) = character {
            first = chart.scan(first, character);
            if first == chart.items.len() {
                return fail(offset, format!("no sentence goes on with {character:?}"));
            }
        }
    }
    match chart.finished.get(&(0, 0)) {
        Some(&root) if chart.items[root].size <= MAX_LENGTH => Ok(chart.tree(root)),
        Some(_) => fail(0, format!("a program may have at most {MAX_LENGTH} nodes")),
        None => fail(text.len(), "the sentence ends too soon".into()),
    }
}

impl Chart {
    fn new(grammar: &Grammar, pieces: &[Vec<String>]) -> Self {
        let mut chart = Self { starts: vec![Vec::new(); grammar.type_count()], ..Self::default() };
        for ((symbol, primitive), pieces) in (0..).zip(grammar.primitives()).zip(pieces) {
            chart.starts[primitive.output].push(chart.tokens.len());
            let followers = primitive.inputs.iter().map(|&kind| Token::Nonterminal(kind)).chain([Token::End(symbol)]);
            for (piece, follower) in pieces.iter().zip(followers) {
                chart.tokens.extend(piece.chars().map(Token::Literal).chain([follower]));
            }
        }
        chart.predict(0, 0);
        chart
    }

    /// Adds all that follows from the items from `first` on, which have read `place` characters.
    /// Tells whether the steps sufficed.
    fn close(&mut self, grammar: &Grammar, first: usize, place: usize) -> bool {
        let mut index = first;
        while index < self.items.len() && self.steps <= MAX_STEPS {
            let Item { dot, origin, .. } = self.items[index];
            match self.tokens[dot] {
                Token::Literal(_) => {}
                Token::Nonterminal(kind) => {
                    let waiting = self.waiting.entry((kind, place)).or_default();
                    waiting.push(index);
                    if waiting.len() == 1 {
                        self.predict(kind, place);
                    }
                    if let Some(&empty) = self.finished.get(&(kind, place)) {
                        self.advance(index, empty);
                    }
                }
                Token::End(symbol) => {
                    let key = (grammar[symbol].output, origin);
                    if *self.finished.entry(key).or_insert(index) == index {
                        let waiting = self.waiting.get(&key).cloned().unwrap_or_default();
                        waiting.into_iter().for_each(|parent| self.advance(parent, index));
                    }
                }
            }
            index += 1;
        }
        index == self.items.len()
    }

    /// Moves on the items from `first` on that need `character`, and gives the index of the first new one.
    fn scan(&mut self, first: usize, character: char) -> usize {
        let end = self.items.len();
        self.seen.clear();
        self.finished.clear();
        for index in first..end {
            let item = self.items[index];
            if self.tokens[item.dot] == Token::Literal(character) {
                self.add(Item { dot: item.dot + 1, ..item });
            }
        }
        end
    }

    fn predict(&mut self, kind: Type, origin: usize) {
        for alternative in 0..self.starts[kind].len() {
            self.add(Item { dot: self.starts[kind][alternative], origin, argument: None, size: 1 });
        }
    }

    fn advance(&mut self, parent: usize, child: usize) {
        let Item { dot, origin, size, .. } = self.items[parent];
        let size = size.saturating_add(self.items[child].size);
        self.add(Item { dot: dot + 1, origin, argument: Some((parent, child)), size });
    }

    fn add(&mut self, item: Item) {
        self.steps += 1;
        if self.seen.insert((item.dot, item.origin)) {
            self.items.push(item);
        }
    }

    fn tree(&self, root: usize) -> Tree {
        let (mut tree, mut pending) = (Tree::default(), vec![root]);
        while let Some(index) = pending.pop() {
            let Item { dot, argument, size, .. } = self.items[index];
            let Token::End(symbol) = self.tokens[dot] else { unreachable!("only a finished item is an argument") };
            tree.push(Node { value: 0.0, symbol, size: size as u32 });
            let last_to_first = std::iter::successors(argument, |&(parent, _)| self.items[parent].argument);
            pending.extend(last_to_first.map(|(_, child)| child));
        }
        tree
    }
}
