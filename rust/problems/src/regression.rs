//! Regression on a table by plain tree GP: no simplifying, no guidance, and the tree is what evolves.

use ndarray::{ArrayView1, ArrayView2};
use parsimon_evolve::{Individual, Problem};
use parsimon_numeric::fit::{Effort, Fitter};
use parsimon_numeric::{Complexity, Gauge, Interval, Op, Sample, Token, Vocabulary, Write};
use parsimon_tree::{Grammar, Node, Tree, mix};

use crate::Error;

#[derive(Clone, Copy, Debug)]
pub struct Scoring {
    /// Whether a program is judged after the best factor and offset, which do not count towards its size.
    pub linear_scaling: bool,
    /// Steps of Levenberg-Marquardt on its constants. They are written back into the tree.
    pub fitting_steps: usize,
    /// The second objective.
    pub complexity: Option<Complexity>,
    /// A hit is a row whose error is under this many standard deviations of the target.
    pub tolerance: f64,
}

/// The first objective is the mean squared error over the target's variance: with linear scaling, 1 - R^2.
pub struct Regression {
    grammar: Grammar,
    sample: Sample<f64>,
    ranges: Vec<Interval>,
    mean: f64,
    /// Of the target; 1 if it is constant.
    deviation: f64,
    scoring: Scoring,
}

#[derive(Default)]
pub struct Workspace {
    fitter: Fitter<f64>,
    gauge: Gauge,
    scaled: Tree,
}

impl Regression {
    pub fn new(x: ArrayView2<f64>, y: ArrayView1<f64>, operators: Vocabulary, scoring: Scoring) -> Result<Self, Error> {
        if x.is_empty() || x.nrows() != y.len() {
            return Err(Error(format!("X has {} rows and {} columns, and y {} rows", x.nrows(), x.ncols(), y.len())));
        }
        let mut sample = Sample::new(x.ncols(), x.nrows());
        (0..x.ncols()).for_each(|column| sample.set_input(column, x.column(column).iter().copied()));
        sample.set_target(y.iter().copied());
        let columns: Vec<usize> = (0..x.ncols()).collect();
        Ok(Self {
            grammar: operators.grammar(&columns, columns.len()),
            ranges: columns.iter().map(|&column| Interval::hull(sample.input(column).iter().copied())).collect(),
            mean: y.sum() / y.len() as f64,
            deviation: Some(y.std(0.0)).filter(|&deviation| deviation > 0.0).unwrap_or(1.0),
            sample,
            scoring,
        })
    }

    /// The formula that a program stands for, with its factor and offset.
    pub fn formula(&self, program: &[Node]) -> Tree {
        let (mut workspace, mut formula) = (Workspace::default(), Tree::from(program));
        if self.scoring.linear_scaling {
            write_scaled(program, self.line(workspace.fitter.machine.values(program, &self.sample)), &mut formula);
        }
        formula
    }

    /// The program that computes `formula`. Each of its numbers becomes a constant, which may evolve.
    pub fn program(&self, formula: &[Node]) -> Result<Tree, Error> {
        let mut program = Tree::from(formula);
        for node in program.iter_mut() {
            *node = Token::of(node).number().map_or(*node, |value| Token::Constant(value).node());
        }
        let fault = || Error(format!("the formula reads a column that X lacks; it has {}", self.ranges.len()));
        self.grammar.accepts(&program).then_some(program).ok_or_else(fault)
    }

    /// The factor and the offset that bring `values` nearest to the target.
    fn line(&self, values: &[f64]) -> (f64, f64) {
        if !self.scoring.linear_scaling {
            return (1.0, 0.0);
        }
        let (y, rows) = (self.sample.target(), values.len() as f64);
        let mean = sum(values, y, |value, _| value) / rows;
        let variance = sum(values, y, |value, _| (value - mean) * (value - mean));
        let factor = sum(values, y, |value, y| (value - mean) * (y - self.mean)) / variance;
        // What is left of a constant after its mean is taken away is rounding, and explains nothing.
        if variance > 1e-26 * mean * mean * rows && factor.is_finite() {
            (factor, self.mean - factor * mean)
        } else {
            (0.0, self.mean)
        }
    }

    fn fit_constants(&self, program: &mut Tree, Workspace { fitter, scaled, .. }: &mut Workspace) {
        scaled.assign(program);
        if self.scoring.linear_scaling {
            write_scaled(program, (1.0, 0.0), scaled);
        }
        let start = if self.scoring.linear_scaling { SCALING_PREFIX } else { 0 };
        if fitter.fit(scaled, &self.sample, Effort::new(self.scoring.fitting_steps, 1e-4)).is_some()
            && scaled.iter().all(|node| node.value.is_finite())
        {
            program.assign(parsimon_tree::subtree(scaled, start));
        }
    }
}

/// The nodes that come before the program in `factor * program + offset`.
const SCALING_PREFIX: usize = 3;

fn write_scaled(program: &[Node], (factor, offset): (f64, f64), formula: &mut Tree) {
    formula.assign(&[Token::Constant(factor).node()]);
    formula.wrap(0, Op::Mul, |formula| formula.append(program));
    formula.wrap(0, Op::Add, |formula| formula.leaf(Token::Constant(offset)));
}

/// Sums `term` over the rows, eight at a time so that it vectorises.
fn sum(values: &[f64], y: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((blocks, rest), (y_blocks, y_rest)) = (values.as_chunks::<8>(), y.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (values, y) in blocks.iter().zip(y_blocks) {
        (0..8).for_each(|lane| sums[lane] += term(values[lane], y[lane]));
    }
    sums.into_iter().chain(rest.iter().zip(y_rest).map(|(&value, &y)| term(value, y))).sum()
}

impl Problem for Regression {
    type Workspace = Workspace;

    fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    fn score(&self, candidates: &mut [Individual], workspace: &mut Workspace) {
        let (y, per_deviation) = (self.sample.target(), self.deviation.recip());
        for Individual { tree, key, objectives, conduct, .. } in candidates {
            if self.scoring.fitting_steps > 0 && parsimon_numeric::constants(tree).next().is_some() {
                self.fit_constants(tree, workspace);
                *key = tree.fingerprint();
            }
            let values = workspace.fitter.machine.values(tree, &self.sample);
            let (factor, offset) = self.line(values);
            let error = |value: f64, y: f64| (factor * value + offset - y).abs() * per_deviation;
            let loss = (sum(values, y, |value, y| error(value, y).powi(2)) / y.len() as f64).min(f64::INFINITY);
            conduct.hits = sum(values, y, |value, y| f64::from(error(value, y) < self.scoring.tolerance)) as u32;
            conduct.solved = conduct.hits as usize == y.len();
            conduct.behaviour = mix(0, loss.to_bits() >> 16);
            conduct.add_cases(values.iter().zip(y).map(|(&value, &y)| error(value, y)));
            objectives.push(loss);
            objectives
                .extend(self.scoring.complexity.map(|measure| workspace.gauge.measure(measure, tree, &self.ranges)));
        }
    }
}
