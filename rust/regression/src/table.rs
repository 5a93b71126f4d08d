//! The user's table: which columns and rows the search reads, and in what units.
//!
//! The search computes in `f32`, which needs values near unit size. A column is rescaled or centred only if it is far
//! from that, since doing so puts constants into laws that had none.

use std::collections::HashSet;

use ndarray::{Array1, ArrayView1, ArrayView2};
use parsimon_evolve::stream;
use parsimon_numeric::{Interval, Op, Real, Sample, Token, Write, variables};
use parsimon_tree::{Node, Tree, mix};

use crate::{Error, Loss};

/// The most rows, and the most values, that are searched or finished on.
const MAX_ROWS: usize = 1 << 14;
const MAX_VALUES: usize = 1 << 23;

/// The sizes that a column or the target may reach, so that squares and products of a few stay within `f64`.
const SIZES: Interval = Interval { low: 1e-100, high: 1e100 };

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub x: ArrayView2<'a, f64>,
    pub y: ArrayView1<'a, f64>,
    pub weights: Option<ArrayView1<'a, f64>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Units {
    User,
    Search,
}

/// user = shift + scale * search.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Conversion {
    shift: f64,
    scale: f64,
}

impl Conversion {
    const NONE: Self = Self { shift: 0.0, scale: 1.0 };

    fn new(range: Interval, left_alone: Interval) -> Self {
        let largest = range.low.abs().max(range.high.abs());
        let is_offset = largest > 100.0 * range.width() && range.width() > 0.0;
        let (shift, size) =
            if is_offset { (range.low / 2.0 + range.high / 2.0, range.width()) } else { (0.0, largest) };
        // A power of two, so that scaling rounds nothing.
        let scale = if size == 0.0 || left_alone.contains(size) { 1.0 } else { (size.log2().floor() - 1.0).exp2() };
        Self { shift, scale }
    }

    fn apply(self, value: f64, units: Units) -> f64 {
        if units == Units::Search { (value - self.shift) / self.scale } else { value }
    }

    /// Appends what `write` appends, converted into `units`.
    fn write(self, units: Units, tree: &mut Tree, write: impl FnOnce(&mut Tree)) {
        let start = tree.len();
        write(tree);
        let steps = match units {
            Units::Search => [(Op::Sub, self.shift, 0.0), (Op::Div, self.scale, 1.0)],
            Units::User => [(Op::Mul, self.scale, 1.0), (Op::Add, self.shift, 0.0)],
        };
        for (op, number, _) in steps.into_iter().filter(|(_, number, neutral)| number != neutral) {
            tree.wrap(start, op, |tree| tree.leaf(Token::Constant(number)));
        }
    }
}

pub struct Table<'a> {
    pub input: Input<'a>,
    /// A random order of the rows that count, up to the limit. Every sample is a prefix of it.
    order: Vec<usize>,
    /// Whether the limit left rows out.
    pub is_sampled: bool,
    /// Columns that vary, and repeat no earlier one.
    pub usable: Vec<usize>,
    ranges: Vec<Interval>,
    conversions: Vec<Conversion>,
    target: Conversion,
    /// Whether relative error is defined: no target is zero.
    pub allows_relative: bool,
    /// Tells this table from another.
    pub fingerprint: u64,
}

/// A sample, with the sums of squares that errors on it are measured against.
pub struct Data<T> {
    pub sample: Sample<T>,
    /// The best constant, and its sum of squares.
    pub mean: f64,
    pub total: f64,
    /// That of predicting zero.
    pub energy: f64,
}

impl<'a> Table<'a> {
    /// The values must be finite, and the weights not negative.
    pub fn new(input: Input<'a>, seed: u64) -> Result<Self, Error> {
        let Input { x, y, weights } = input;
        let counted: Vec<usize> =
            (0..y.len()).filter(|&row| weights.is_none_or(|weights| weights[row] > 0.0)).collect();
        if counted.is_empty() || x.nrows() != y.len() {
            return Err(Error::Table(
                "the table needs at least one row of positive weight, with a target for each".into(),
            ));
        }
        let mut ranges = vec![Interval { low: f64::INFINITY, high: f64::NEG_INFINITY }; x.ncols()];
        let mut hashes = vec![0; x.ncols()];
        for &row in &counted {
            for ((range, hash), &value) in ranges.iter_mut().zip(&mut hashes).zip(x.row(row)) {
                *range = Interval { low: range.low.min(value), high: range.high.max(value) };
                *hash = mix(*hash, (value + 0.0).to_bits());
            }
        }
        let target_range = Interval::hull(counted.iter().map(|&row| y[row]));
        check_size(target_range, || "y".into())?;
        (0..x.ncols()).try_for_each(|column| check_size(ranges[column], || format!("column {column} of X")))?;
        let mut seen = HashSet::new();
        let usable =
            (0..x.ncols()).filter(|&column| ranges[column].width() > 0.0 && seen.insert(hashes[column])).collect();
        let others = y.iter().chain(weights.iter().flatten()).map(|value| value.to_bits());

        let rows = counted.len().min(MAX_ROWS).min((MAX_VALUES / (x.ncols() + 1)).max(256));
        let order = rand::seq::index::sample(&mut stream(&[seed]), counted.len(), rows);
        Ok(Self {
            input,
            order: order.iter().map(|index| counted[index]).collect(),
            is_sampled: rows < counted.len(),
            usable,
            conversions: ranges
                .iter()
                .map(|&range| Conversion::new(range, Interval { low: 0.05, high: 2000.0 }))
                .collect(),
            ranges,
            target: Conversion::new(target_range, Interval::point(1.0)),
            allows_relative: counted.iter().all(|&row| y[row] != 0.0),
            fingerprint: hashes.into_iter().chain(others).fold(0, mix),
        })
    }

    /// The rows of the largest sample.
    pub fn rows(&self) -> usize {
        self.order.len()
    }

    pub fn ranges(&self, units: Units) -> Vec<Interval> {
        let convert = |(range, conversion): (&Interval, &Conversion)| Interval {
            low: conversion.apply(range.low, units),
            high: conversion.apply(range.high, units),
        };
        self.ranges.iter().zip(&self.conversions).map(convert).collect()
    }

    /// Whether the user's units are too badly conditioned to fit in from afar.
    pub fn is_centred(&self) -> bool {
        self.usable.iter().any(|&column| self.conversions[column].shift != 0.0)
    }

    fn scale(&self, row: usize, loss: Loss) -> f64 {
        match (self.input.weights.map_or(1.0, |weights| weights[row].sqrt()), loss) {
            (scale, Loss::Relative) if scale > 0.0 => scale / self.input.y[row].abs(),
            (scale, _) => scale,
        }
    }

    fn is_weighted(&self, loss: Loss) -> bool {
        let varies = |weights: ArrayView1<f64>| self.order.iter().any(|&row| weights[row] != weights[self.order[0]]);
        self.input.weights.is_some_and(varies) || loss == Loss::Relative
    }

    /// For every row of the input, the scale that makes the plain mean of the squared residuals equal to the loss.
    pub fn scales(&self, loss: Loss) -> Option<Array1<f64>> {
        let mean_weight = self.input.weights.and_then(|weights| weights.mean()).unwrap_or(1.0);
        let scale = |row| self.scale(row, loss) / mean_weight.sqrt();
        (self.input.weights.is_some() || loss == Loss::Relative)
            .then(|| Array1::from_shape_fn(self.input.y.len(), scale))
    }

    /// The targets of the first `rows` rows, in the user's units.
    pub fn targets(&self, rows: usize) -> impl Iterator<Item = f64> + Clone {
        self.order[..rows].iter().map(|&row| self.input.y[row])
    }

    /// The first `rows` rows.
    pub fn data<T: Real>(&self, rows: usize, loss: Loss, units: Units) -> Data<T> {
        self.gather(rows, loss, units, |_| true)
    }

    /// The same, with only the columns that `formulas` read. On a wide table that is far less work.
    pub fn data_for<T: Real>(&self, formulas: &[Tree], rows: usize, loss: Loss, units: Units) -> Data<T> {
        let read: HashSet<usize> = formulas.iter().flat_map(|formula| variables(formula)).collect();
        self.gather(rows, loss, units, |column| read.contains(&column))
    }

    /// The scales are normalised so that the largest scaled target is one.
    fn gather<T: Real>(&self, rows: usize, loss: Loss, units: Units, is_wanted: impl Fn(usize) -> bool) -> Data<T> {
        let order = &self.order[..rows];
        let mut sample = Sample::new(self.ranges.len(), rows);
        for (column, conversion) in self.conversions.iter().enumerate().filter(|&(column, _)| is_wanted(column)) {
            sample.set_input(column, order.iter().map(|&row| conversion.apply(self.input.x[[row, column]], units)));
        }
        let targets: Vec<f64> = self.targets(rows).map(|y| self.target.apply(y, units)).collect();
        sample.set_target(targets.iter().copied());

        let mut scales: Vec<f64> = order.iter().map(|&row| self.scale(row, loss)).collect();
        let size = if units == Units::User { self.target.scale } else { 1.0 };
        if self.is_weighted(loss) || !(1e-30..1e30).contains(&size) {
            let largest = scales.iter().zip(&targets).map(|(scale, y)| (scale * y).abs()).fold(0.0, f64::max);
            scales.iter_mut().for_each(|scale| *scale /= if largest > 0.0 { largest } else { 1.0 });
            sample.set_scales(scales.iter().copied());
        } else {
            scales.fill(1.0);
        }
        let squares = |centre: f64| scales.iter().zip(&targets).map(|(scale, y)| (scale * (y - centre)).powi(2)).sum();
        let heaviest = scales.iter().copied().fold(0.0, f64::max);
        let weights = scales.iter().map(|scale| (scale / heaviest).powi(2));
        let first = targets[0];
        let mean = first
            + weights.clone().zip(&targets).map(|(weight, y)| weight * (y - first)).sum::<f64>() / weights.sum::<f64>();
        Data { sample, mean, total: squares(mean), energy: squares(0.0) }
    }

    /// The formula that computes the same in `units` as this one does in the other units.
    pub fn convert(&self, formula: &[Node], units: Units) -> Tree {
        let other = if units == Units::User { Units::Search } else { Units::User };
        let (mut converted, mut next) = (Tree::default(), Tree::default());
        self.target.write(units, &mut converted, |tree| tree.append(formula));
        for index in (0..converted.len()).rev() {
            if let Token::Variable(column) = Token::of(&converted[index])
                && self.conversions[column] != Conversion::NONE
            {
                let variable = |tree: &mut Tree| tree.leaf(Token::Variable(column));
                next.replace_with(&converted, index, |tree| self.conversions[column].write(other, tree, variable));
                std::mem::swap(&mut converted, &mut next);
            }
        }
        converted
    }
}

fn check_size(range: Interval, name: impl Fn() -> String) -> Result<(), Error> {
    let (size, Interval { low, high }) = (range.high.max(-range.low), SIZES);
    if size == 0.0 || SIZES.contains(size) {
        return Ok(());
    }
    Err(Error::Table(format!(
        "the largest value of {} has size {size:e}; change its unit to bring that between {low:e} and {high:e}",
        name()
    )))
}
