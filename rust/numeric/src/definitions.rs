//! The user's own operators, such as `gauss(x) = exp(-x**2)`.
//!
//! A call is one node of a tree. The machine writes the body's instructions in its place, so it runs as fast as the
//! formula spelled out; whatever else needs its meaning works on the [spelled-out](Definitions::spell_out) formula.

use std::borrow::Cow;
use std::sync::Arc;

use parsimon_tree::{Node, Tree, subtree};

use crate::infix::{self, parse_with};
use crate::oracle::{arguments, evaluate, fold};
use crate::{Bounds, Interval, Op, Token, Write, constants, variables};

/// How many operators of each arity may be defined.
const SLOTS: usize = 8;
const FIRST_NUMBER: usize = Op::NUMBERS - 2 * SLOTS;
const MAX_BODY: usize = 100;
const MAX_SPELLED: usize = 2000;

/// Stands for a definition. The unary ones come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(u8);

impl Slot {
    pub(crate) const fn numbered(number: usize) -> Option<Self> {
        if number < FIRST_NUMBER { None } else { Some(Self((number - FIRST_NUMBER) as u8)) }
    }

    pub(crate) const fn number(self) -> usize {
        FIRST_NUMBER + self.0 as usize
    }

    pub(crate) const fn arity(self) -> usize {
        1 + self.0 as usize / SLOTS
    }
}

#[derive(Clone, Debug)]
struct Definition {
    name: String,
    op: Op,
    /// Of built-in operators and fixed numbers. Its variables are the arguments.
    body: Tree,
}

#[derive(Clone, Debug, Default)]
pub struct Definitions(Option<Arc<[Definition]>>);

impl Definitions {
    pub(crate) const NONE: &Self = &Self(None);

    /// Reads `name(a) = ...` or `name(a, b) = ...`. The body may call earlier definitions.
    pub fn define(&mut self, text: &str) -> Result<Op, String> {
        let definition =
            self.read(text).map_err(|fault| format!("cannot define {:?}: {fault}", format!("{text:.80}")))?;
        let op = definition.op;
        self.0 = Some(self.all().iter().cloned().chain([definition]).collect());
        Ok(op)
    }

    fn read(&self, text: &str) -> Result<Definition, String> {
        let head =
            text.split_once('=').and_then(|(head, body)| Some((head.trim().strip_suffix(')')?.split_once('(')?, body)));
        let ((name, parameters), body) = head.ok_or("a definition reads like gauss(x) = exp(-x**2)")?;
        let (name, parameters): (_, Vec<&str>) = (name.trim(), parameters.split(',').map(str::trim).collect());
        let is_name = |name: &str| infix::quote(name) == name;
        if infix::function(name).or_else(|| self.named(name)).is_some() {
            return Err(format!("there is an operator `{name}` already"));
        } else if !is_name(name) || parameters.len() > 2 || !parameters.iter().copied().all(is_name) {
            return Err("an operator has a plain name, and one or two arguments".into());
        }
        let taken = self.all().iter().filter(|other| other.op.arity() == parameters.len()).count();
        if taken == SLOTS {
            return Err(format!("at most {SLOTS} operators may be defined for each number of arguments"));
        }
        let place = |name: &str| {
            let place = parameters.iter().position(|parameter| *parameter == name);
            place.ok_or_else(|| format!("`{name}` is not among its arguments"))
        };
        let body = parse_with(body, self, place).map_err(|error| error.to_string())?;
        if self.spelled_length(&body) > MAX_BODY {
            return Err(format!("a body may have at most {MAX_BODY} nodes"));
        }
        if let Some(unread) = (0..parameters.len()).find(|&place| variables(&body).all(|read| read != place)) {
            return Err(format!("it does not use `{}`", parameters[unread]));
        }
        let mut body = Tree::from(&*self.spell_out(&body));
        for index in constants(&body).collect::<Vec<_>>() {
            body[index] = Token::Literal(body[index].value).node();
        }
        let slot = Slot((SLOTS * (parameters.len() - 1) + taken) as u8);
        Ok(Definition { name: name.into(), op: Op::Defined(slot), body })
    }

    fn all(&self) -> &[Definition] {
        self.0.as_deref().unwrap_or_default()
    }

    fn of(&self, op: Op) -> Option<&Definition> {
        self.all().iter().find(|definition| definition.op == op)
    }

    pub fn named(&self, name: &str) -> Option<Op> {
        self.all().iter().find(|definition| definition.name == name).map(|definition| definition.op)
    }

    /// Of any operator.
    pub fn name(&self, op: Op) -> &str {
        self.of(op).map_or(op.name(), |definition| &definition.name)
    }

    /// Empty for a built-in operator.
    #[inline]
    pub fn body(&self, op: Op) -> &[Node] {
        self.of(op).map_or(&[], |definition| &definition.body)
    }

    /// As [`Op::scalar`], for any operator.
    pub fn scalar(&self, op: Op, arguments: [f64; 2]) -> f64 {
        self.of(op).map_or_else(|| op.scalar(arguments), |definition| evaluate(&definition.body, &arguments))
    }

    /// As [`Op::range`], for any operator.
    pub fn range(&self, op: Op, arguments: [Interval; 2]) -> Interval {
        self.of(op).map_or_else(
            || op.range(arguments),
            |definition| Bounds::default().measure(&definition.body, &arguments)[0],
        )
    }

    /// Whether every operator of the formula is built in or defined here.
    pub fn cover(&self, formula: &[Node]) -> bool {
        formula.iter().all(|node| !matches!(Token::of(node), Token::Call(op @ Op::Defined(_)) if self.of(op).is_none()))
    }

    /// The length of the formula spelled out. It grows exponentially with the nesting where a body repeats an argument.
    fn spelled_length(&self, formula: &[Node]) -> usize {
        if self.0.is_none() {
            return formula.len();
        }
        let call = |op: Op, lengths: [usize; 2]| match self.body(op) {
            [] => lengths[..op.arity()].iter().fold(1, |sum: usize, &length| sum.saturating_add(length)),
            body => variables(body).fold(body.len(), |sum, argument| sum.saturating_add(lengths[argument] - 1)),
        };
        fold(formula, &mut Vec::new(), |_| 1, call)
    }

    /// As [`spell_out`](Self::spell_out), for a formula of any length.
    pub fn try_spell_out(&self, formula: Tree) -> Result<Tree, String> {
        match Self::NONE.cover(&formula) {
            true => Ok(formula),
            false if self.can_spell_out(&formula) => Ok(Tree::from(&*self.spell_out(&formula))),
            false => Err(format!("with its own operators spelled out, it may have at most {MAX_SPELLED} nodes")),
        }
    }

    pub fn can_spell_out(&self, formula: &[Node]) -> bool {
        self.spelled_length(formula) <= MAX_SPELLED
    }

    /// The formula with each definition's body in place of its calls, for one that [may be](Self::can_spell_out).
    pub fn spell_out<'a>(&self, formula: &'a [Node]) -> Cow<'a, [Node]> {
        let mut spelled = Cow::Borrowed(formula);
        // From the back, so that a call's arguments are spelled out before it, and its own place has not moved.
        for index in (0..formula.len()).rev().filter(|_| self.0.is_some()) {
            let Token::Call(op @ Op::Defined(_)) = Token::of(&formula[index]) else { continue };
            let inputs = arguments(&spelled, index).map(|place| subtree(&spelled, place));
            let mut next = Tree::default();
            next.replace_with(&spelled, index, |next| substitute(self.body(op), inputs, next));
            spelled = Cow::Owned(next.to_vec());
        }
        spelled
    }

    /// The formula with a call wherever a body stands in it as written.
    pub fn abbreviate(&self, formula: &[Node]) -> Tree {
        let (mut short, mut next, mut index) = (Tree::from(formula), Tree::default(), 0);
        while index < short.len() && formula.len() <= MAX_SPELLED {
            // The later definitions first, since they may hold the earlier.
            let call = self.all().iter().rev().find_map(|Definition { op, body, .. }| {
                Some((*op, inputs_of(body, subtree(&short, index)).filter(|_| body.len() > 1)?))
            });
            if let Some((op, inputs)) = call {
                let write = |tree: &mut Tree| inputs.iter().flatten().for_each(|input| tree.append(input));
                next.replace_with(&short, index, |next| next.call(op, write));
                std::mem::swap(&mut short, &mut next);
            }
            index += 1;
        }
        short
    }
}

/// What the arguments of `body` would be if `formula` were its spelled-out call.
fn inputs_of<'a>(body: &[Node], mut formula: &'a [Node]) -> Option<[Option<&'a [Node]>; 2]> {
    let mut inputs = [None; 2];
    for token in body.iter().map(Token::of) {
        let (own, whole) = (Token::of(formula.first()?), subtree(formula, 0));
        let (is_same, length) = match token {
            Token::Variable(place) => (*inputs[place].get_or_insert(whole) == whole, whole.len()),
            Token::Literal(value) => (own.number() == Some(value), 1),
            _ => (own == token, 1),
        };
        formula = is_same.then(|| &formula[length..])?;
    }
    Some(inputs)
}

fn substitute(body: &[Node], inputs: [&[Node]; 2], tree: &mut Tree) {
    let input = |node: &Node| if let Token::Variable(place) = Token::of(node) { Some(inputs[place]) } else { None };
    for (index, node) in body.iter().enumerate() {
        let size: usize = subtree(body, index).iter().map(|node| input(node).map_or(1, <[Node]>::len)).sum();
        tree.append(input(node).unwrap_or(&[Node { size: size as u32, ..*node }]));
    }
}
