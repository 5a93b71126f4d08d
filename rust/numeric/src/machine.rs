//! Compiles a formula, with its derivatives on request, and runs it over the rows of a sample.

use std::ops::Range;

use parsimon_tree::Node;

use crate::kernel::{self, Scratch};
use crate::loss::Weigher;
use crate::lowering::{backward, forward};
use crate::oracle::arguments;
use crate::sample::{FIRST_INPUT, SCALE, TARGET};
use crate::tape::{Draft, Operand, Tape, Term};
use crate::{Columns, Real, Sample, Token, constants};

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
    /// The output that holds predictions, if a loss other than squares has yet to turn them into residuals.
    unweighed: Option<usize>,
    pub(crate) weigher: Weigher<T>,
}

impl<T: Real> Machine<T> {
    /// The formula's value on every row.
    pub fn values(&mut self, formula: &[Node], sample: &Sample<T>) -> &[T] {
        self.compile(formula, sample, false);
        &self.run(sample, 0..sample.rows())[0]
    }

    /// The sum of the rows' losses, each times its weight.
    pub fn error(&mut self, formula: &[Node], sample: &Sample<T>) -> f64 {
        let mut error = 0.0;
        self.loss_roots(formula, sample, |_, roots| error += kernel::dot(roots, roots));
        error
    }

    /// Shows `visit` each block of rows, with numbers whose squares are their weighted losses, padded with zeros.
    pub fn loss_roots(&mut self, formula: &[Node], sample: &Sample<T>, mut visit: impl FnMut(Range<usize>, &[T])) {
        let is_quadratic = sample.loss.is_quadratic();
        self.compile(formula, sample, is_quadratic);
        for rows in blocks(sample) {
            self.run(sample, rows.clone());
            let output = self.outputs.padded(0);
            visit(rows.clone(), if is_quadratic { output } else { self.weigher.measure(output, sample, rows) });
        }
    }

    fn compile(&mut self, formula: &[Node], sample: &Sample<T>, gives_residuals: bool) {
        let draft = Draft::new(&mut self.tape);
        let value = lower(&draft, formula, sample, &mut self.values);
        draft.output(if gives_residuals { (draft.input(TARGET) - value) * scale(&draft, sample) } else { value });
        draft.finish();
        self.unweighed = None;
    }

    /// Compiles the formula so that [`run`](Self::run) gives these columns:
    /// the derivative by each free constant in reading order, then the residual, all times the row's scale;
    /// and, for a `probe`, the scaled derivative by that node's value, then that value.
    ///
    /// Under another loss than squares, these are the scales and residuals of the least squares that approximate it.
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

        let (draft, is_quadratic) = (Draft::new(&mut self.tape), sample.loss.is_quadratic());
        let value = lower(&draft, formula, sample, &mut self.values);
        let scale = if is_quadratic { scale(&draft, sample) } else { draft.one() };
        self.adjoints.clear();
        self.adjoints.resize(formula.len(), scale.operand);
        backward(&draft, formula, &sample.definitions, (&self.values, &self.active), &mut self.adjoints);
        constants(formula).for_each(|index| draft.output(draft.term(self.adjoints[index])));
        draft.output(if is_quadratic { (draft.input(TARGET) - value) * scale } else { value });
        if let Some(index) = probe {
            draft.output(draft.term(self.adjoints[index]));
            draft.output(draft.term(self.values[index]));
        }
        draft.finish();
        self.unweighed = (!is_quadratic).then(|| constants(formula).count());
    }

    /// Takes new values of the constants from `formula`, which has the form that was last differentiated.
    pub(crate) fn update_constants(&mut self, formula: &[Node]) {
        constants(formula).for_each(|index| self.tape.numbers[self.values[index].index()] = formula[index].value);
    }

    /// Runs what was last compiled. `rows` starts at a multiple of 16.
    pub fn run(&mut self, sample: &Sample<T>, rows: Range<usize>) -> &mut Columns<T> {
        self.outputs.reshape(self.tape.outputs, rows.len());
        kernel::run(&self.tape, &sample.columns, rows.start, &mut self.scratch, &mut self.outputs);
        if let Some(predictions) = self.unweighed {
            let [scales, residuals] = self.weigher.approximate(self.outputs.padded(predictions), sample, rows);
            for slopes in (0..self.tape.outputs).take(predictions + 2).filter(|&column| column != predictions) {
                kernel::scale_rows(self.outputs.padded_mut(slopes), scales);
            }
            self.outputs.padded_mut(predictions).copy_from_slice(residuals);
        }
        (0..self.tape.outputs).for_each(|column| self.outputs.clear_padding(column));
        &mut self.outputs
    }

    /// The columns of the latest run of a differentiated formula, and the scales of their rows.
    pub fn scaled_outputs<'a>(&'a self, sample: &'a Sample<T>) -> (&'a Columns<T>, Option<&'a [T]>) {
        (&self.outputs, if self.unweighed.is_some() { Some(self.weigher.scales()) } else { sample.scales() })
    }
}

pub(crate) fn blocks<T: Real>(sample: &Sample<T>) -> impl Iterator<Item = Range<usize>> {
    let rows = sample.rows();
    (0..rows).step_by(BLOCK).map(move |start| start..rows.min(start + BLOCK))
}

fn lower<'a, T>(draft: &'a Draft<'a>, formula: &[Node], sample: &Sample<T>, values: &mut Vec<Operand>) -> Term<'a> {
    values.clear();
    forward(draft, formula, &sample.definitions, |column| draft.input(FIRST_INPUT + column).operand, values)
}

fn scale<'a, T>(draft: &'a Draft<'a>, sample: &Sample<T>) -> Term<'a> {
    if sample.weighted { draft.input(SCALE) } else { draft.one() }
}
