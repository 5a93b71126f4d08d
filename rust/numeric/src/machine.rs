//! Compiles a formula, with its derivatives on request, and runs it over the rows of a sample.

use std::ops::Range;

use parsimon_tree::Node;

use crate::kernel::{self, Scratch};
use crate::oracle::arguments;
use crate::sample::{FIRST_INPUT, SCALE, TARGET};
use crate::tape::{Draft, Operand, Tape, Term};
use crate::{Columns, Op, Real, Sample, Token, constants};

/// Rows whose sums are taken in the sample's own precision; sums of blocks are taken in `f64`.
const BLOCK: usize = 1024;

/// One thread's evaluator. It allocates only when a formula is larger than any before it.
#[derive(Default)]
pub struct Machine<T> {
    tape: Tape,
    /// For each node of the compiled formula.
    values: Vec<Operand>,
    adjoints: Vec<Operand>,
    /// Whether each node has a derivative wanted of it, or of a node below it.
    active: Vec<bool>,
    scratch: Scratch<T>,
    outputs: Columns<T>,
}

impl<T: Real> Machine<T> {
    /// The formula's value on every row.
    pub fn values(&mut self, formula: &[Node], sample: &Sample<T>) -> &[T] {
        let draft = Draft::new(&mut self.tape);
        draft.output(forward(&draft, formula, &mut self.values));
        draft.finish();
        &self.run(sample, 0..sample.rows())[0]
    }

    /// The sum of the squares of the scaled residuals.
    pub fn squared_error(&mut self, formula: &[Node], sample: &Sample<T>) -> f64 {
        let draft = Draft::new(&mut self.tape);
        let value = forward(&draft, formula, &mut self.values);
        draft.output((draft.input(TARGET) - value) * scale(&draft, sample));
        draft.finish();
        let squares = |rows| {
            let residuals = self.run(sample, rows).padded(0);
            kernel::dot(residuals, residuals)
        };
        blocks(sample).map(squares).sum()
    }

    /// Compiles the formula so that [`run`](Self::run) gives these columns:
    /// the derivative by each free constant in reading order, then the residual, all times the row's scale;
    /// and, for a `probe`, the scaled derivative by that node's value, then that value.
    pub fn differentiate(&mut self, formula: &[Node], sample: &Sample<T>, probe: Option<usize>) {
        self.active.clear();
        self.active.resize(formula.len(), false);
        for (index, node) in formula.iter().enumerate().rev() {
            self.active[index] = probe == Some(index)
                || match Token::of(node) {
                    Token::Call(_) => arguments(formula, index).iter().any(|&argument| self.active[argument]),
                    leaf => matches!(leaf, Token::Constant(_)),
                };
        }

        let draft = Draft::new(&mut self.tape);
        let (value, scale) = (forward(&draft, formula, &mut self.values), scale(&draft, sample));
        self.adjoints.clear();
        self.adjoints.resize(formula.len(), scale.operand);
        for index in (0..formula.len()).filter(|&index| self.active[index]) {
            let Token::Call(op) = Token::of(&formula[index]) else { continue };
            let places = arguments(formula, index);
            let inputs = places.map(|place| draft.term(self.values[place]));
            let (value, adjoint) = (draft.term(self.values[index]), draft.term(self.adjoints[index]));
            for which in (0..op.arity()).filter(|&which| self.active[places[which]]) {
                self.adjoints[places[which]] = match small_exponent(formula, index) {
                    Some(exponent) if which == 0 => adjoint * exponent * power(&draft, inputs[0], exponent - 1.0),
                    _ => op.slope(which, inputs, value, adjoint),
                }
                .operand;
            }
        }
        constants(formula).for_each(|index| draft.output(draft.term(self.adjoints[index])));
        draft.output((draft.input(TARGET) - value) * scale);
        if let Some(index) = probe {
            draft.output(draft.term(self.adjoints[index]));
            draft.output(draft.term(self.values[index]));
        }
        draft.finish();
    }

    /// Takes new values of the constants from `formula`, which has the form that was last differentiated.
    pub(crate) fn update_constants(&mut self, formula: &[Node]) {
        constants(formula).for_each(|index| self.tape.numbers[self.values[index].index()] = formula[index].value);
    }

    /// Runs what was last compiled. `rows` starts at a multiple of 16.
    pub fn run(&mut self, sample: &Sample<T>, rows: Range<usize>) -> &mut Columns<T> {
        self.outputs.reshape(self.tape.outputs, rows.len());
        kernel::run(&self.tape, &sample.columns, rows.start, &mut self.scratch, &mut self.outputs);
        (0..self.tape.outputs).for_each(|column| self.outputs.clear_padding(column));
        &mut self.outputs
    }
}

pub(crate) fn blocks<T: Real>(sample: &Sample<T>) -> impl Iterator<Item = Range<usize>> {
    let rows = sample.rows();
    (0..rows).step_by(BLOCK).map(move |start| start..rows.min(start + BLOCK))
}

fn scale<'a, T>(draft: &'a Draft<'a>, sample: &Sample<T>) -> Term<'a> {
    if sample.weighted { draft.input(SCALE) } else { draft.one() }
}

/// Writes the instructions for the formula's value, and leaves each node's operand in `values`.
fn forward<'a>(draft: &'a Draft<'a>, formula: &[Node], values: &mut Vec<Operand>) -> Term<'a> {
    values.resize(formula.len(), Operand::default());
    for (index, node) in formula.iter().enumerate().rev() {
        values[index] = match Token::of(node) {
            Token::Variable(column) => draft.input(FIRST_INPUT + column),
            Token::Call(op) => match small_exponent(formula, index) {
                Some(exponent) => power(draft, draft.term(values[index + 1]), exponent),
                None => draft.call(op, arguments(formula, index).map(|argument| values[argument])),
            },
            number => draft.number(number.number().unwrap_or(f64::NAN)),
        }
        .operand;
    }
    draft.term(values[0])
}

/// The exponent of a power that a few products and a square root compute faster than `pow` does.
#[inline]
fn small_exponent(formula: &[Node], index: usize) -> Option<f64> {
    if formula[index].symbol != Token::Call(Op::Pow).node().symbol {
        return None;
    }
    match Token::of(&formula[arguments(formula, index)[1]]) {
        Token::Literal(exponent) if exponent.abs() <= 16.0 && (2.0 * exponent).fract() == 0.0 => Some(exponent),
        _ => None,
    }
}

fn power<'a>(draft: &'a Draft<'a>, base: Term<'a>, exponent: f64) -> Term<'a> {
    let mut result = if exponent.fract() == 0.0 { draft.one() } else { base.apply(Op::Sqrt) };
    let (mut whole, mut square) = (exponent.abs() as u32, base);
    while whole > 0 {
        if whole & 1 == 1 {
            result = result * square;
        }
        whole >>= 1;
        if whole > 0 {
            square = square * square;
        }
    }
    if exponent < 0.0 { draft.one() / result } else { result }
}
