//! The user's table: which columns and rows the search reads, and in what units.

mod conversion;
mod rare;

use std::collections::HashSet;
use std::sync::Arc;

pub use conversion::Scaling;
use conversion::{Conversion, Leeway, MODERATE};
use parsimon_evolve::{Workers, stream};
use parsimon_numeric::batch::Input;
use parsimon_numeric::{Definitions, Interval, Loss, LossKind, Real, Sample, Token, Vocabulary, Write, variables};
use parsimon_tree::{Node, Tree};
pub use rare::Rare;

use crate::evidence::likelihood::{Likelihood, reach};
use crate::knowledge::{Prior, Shape};
use crate::{Job, Survey};

/// The most rows, and the most values, that are searched on.
const MAX_ROWS: usize = 1 << 14;
const MAX_VALUES: usize = 1 << 24;
/// One row in so many is a rare one, as far as they last.
const RARE_INTERVAL: usize = 8;
/// Rows that one thread reads at a time. It is fixed, so that the threads change no sum.
const PART: usize = 1 << 16;

pub struct Table<'a> {
    pub input: Input<'a>,
    pub survey: &'a Survey,
    pub definitions: Definitions,
    pub prior: Arc<Prior>,
    /// A random order of the rows that count, up to the limit. Every sample is a prefix of it.
    order: Vec<usize>,
    /// How many rare rows the order has, and how many the table has.
    rare: (usize, f64),
    conversions: Vec<Conversion>,
    target: Conversion,
}

/// A sample, with what errors on it are measured against.
pub struct Data<T> {
    pub sample: Sample<T>,
    pub likelihood: Likelihood,
}

/// The rows of the largest sample.
pub fn most_rows(job: &Job) -> usize {
    job.survey.counted.min(MAX_ROWS).min((MAX_VALUES / (job.input.x.width() + 1)).max(256))
}

impl<'a> Table<'a> {
    pub fn new(job: &Job<'a>, seed: u64, rare: &Rare) -> Self {
        let (input, survey) = (job.input, job.survey);
        let rows = most_rows(job);
        let mut drawn = rand::seq::index::sample(&mut stream(&[seed]), survey.counted, rows).into_vec();
        if survey.counted < input.rows() {
            let counted: Vec<usize> = (0..input.rows()).filter(|&row| input.weight(row) > 0.0).collect();
            drawn.iter_mut().for_each(|row| *row = counted[*row]);
        }
        let rare_rows = &rare.rows()[..rare.rows().len().min(rows / RARE_INTERVAL)];
        let is_rare: HashSet<_> = rare_rows.iter().collect();
        let (mut common, mut rest) = (drawn.iter().filter(|row| !is_rare.contains(row)), rare_rows.iter());
        let next = |place| {
            (place % RARE_INTERVAL == RARE_INTERVAL - 1).then(|| rest.next()).flatten().or_else(|| common.next())
        };

        let Leeway { columns, targets, may_shift } = Leeway::under(&job.prior);
        let column = |&range| Conversion::new(range, columns, may_shift);
        let target = match job.loss(false).kind() {
            LossKind::Logistic | LossKind::Expression(_) | LossKind::Function(_) => Conversion::NONE,
            kind => Conversion::new(survey.target, targets, may_shift && !matches!(kind, LossKind::Poisson { .. })),
        };
        Self {
            input,
            survey,
            definitions: job.definitions.clone(),
            prior: job.prior.clone(),
            order: (0..rows).filter_map(next).copied().collect(),
            rare: (rare_rows.len(), rare.count().min(survey.counted as f64 / 2.0)),
            conversions: survey.ranges.iter().map(column).collect(),
            target,
        }
    }

    /// The rows of the largest sample.
    pub fn rows(&self) -> usize {
        self.order.len()
    }

    /// Whether the largest sample leaves rows out.
    pub fn is_sampled(&self) -> bool {
        self.rows() < self.survey.counted
    }

    pub fn usable(&self) -> &[usize] {
        &self.prior.usable
    }

    pub fn ranges(&self, scaling: Scaling) -> Vec<Interval> {
        self.survey.ranges.iter().zip(&self.conversions).map(|(&range, by)| by.apply_to_range(range, scaling)).collect()
    }

    pub fn shape(&self, scaling: Scaling, vocabulary: Vocabulary, max_length: usize) -> Shape {
        let convert = |range| self.target.apply_to_range(range, scaling);
        Shape::new(self.prior.clone(), self.ranges(scaling), convert, vocabulary, max_length)
    }

    /// Whether the user's units are too badly conditioned to fit in from afar.
    pub fn is_centred(&self) -> bool {
        self.usable().iter().any(|&column| self.conversions[column].shift != 0.0)
    }

    /// The first `rows` rows, each with the number of the table's rows that it stands for.
    pub fn sample(&self, rows: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let taken = self.rare.0.min(rows / RARE_INTERVAL);
        let rare = if taken > 0 { self.rare.1 } else { 0.0 };
        let counts = [(self.survey.counted as f64 - rare) / (rows - taken) as f64, rare / taken as f64];
        let is_rare = move |place| place % RARE_INTERVAL == RARE_INTERVAL - 1 && place / RARE_INTERVAL < taken;
        (0..rows).map(move |place| (self.order[place], counts[usize::from(is_rare(place))]))
    }

    /// The results of `work` on each part of the whole table, in order. It is also told where the part begins.
    pub fn scan<R: Send>(
        &self,
        crew: &mut Workers<impl Default + Send>,
        work: impl Fn(Input, usize) -> R + Sync,
    ) -> Vec<R> {
        let rows = self.input.rows();
        let mut results = Vec::from_iter((0..rows).step_by(PART).map(|start| (start, None)));
        crew.for_each(results.iter_mut(), |(start, result), _| {
            *result = Some(work(self.input.slice(*start..rows.min(*start + PART)), *start));
        });
        results.into_iter().filter_map(|(_, result)| result).collect()
    }

    /// The first `rows` rows.
    pub fn data<T: Real>(&self, rows: usize, loss: &Loss, scaling: Scaling) -> Data<T> {
        self.gather(rows, loss, scaling, |_| true)
    }

    /// The same, with only the columns that `formulas` read. On a wide table that is far less work.
    pub fn data_for<T: Real>(&self, formulas: &[Tree], rows: usize, loss: &Loss, scaling: Scaling) -> Data<T> {
        let read: HashSet<usize> = formulas.iter().flat_map(|formula| variables(formula)).collect();
        self.gather(rows, loss, scaling, |column| read.contains(&column))
    }

    fn gather<T: Real>(
        &self,
        rows: usize,
        loss: &Loss,
        scaling: Scaling,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Data<T> {
        let order = &self.order[..rows];
        let mut sample = Sample::new(self.conversions.len(), rows);
        for (column, conversion) in self.conversions.iter().enumerate().filter(|&(column, _)| is_wanted(column)) {
            sample.set_input(column, order.iter().map(|&row| conversion.apply(self.input.x.get(row, column), scaling)));
        }
        let targets: Vec<f64> = order.iter().map(|&row| self.target.apply(self.input.y[row], scaling)).collect();
        let (unit, size) = if scaling == Scaling::User { (1.0, self.target.scale) } else { (self.target.scale, 1.0) };
        let scales = self.scales(&targets, loss, size);

        sample.set_target(targets.iter().copied());
        scales.iter().for_each(|scales| sample.set_scales(scales.iter().copied()));
        (sample.loss, sample.definitions) = (loss.rescaled(unit, size), self.definitions.clone());
        if let Some((reach, _)) = (!loss.is_quadratic()).then(|| reach(&targets)).flatten() {
            sample.loss = sample.loss.tempered(reach);
        }
        let likelihood = Likelihood::new::<T>(&sample.loss, &targets, scales.as_deref(), self.survey.precision);
        Data { sample, likelihood }
    }

    /// For squares, the largest scaled target is one, so that their sum stays in range. Otherwise the mean weight is.
    fn scales(&self, targets: &[f64], loss: &Loss, size: f64) -> Option<Vec<f64>> {
        let scale = |(row, count)| loss.row_scale(self.input.weight(row) * count, self.input.y[row]);
        let scales: Vec<f64> = self.sample(targets.len()).map(scale).collect();
        let is_moderate = match self.prior.template {
            Some(_) => MODERATE.contains(self.survey.target.high.max(-self.survey.target.low)),
            None => (1e-30..1e30).contains(&size),
        };
        if is_moderate && scales.iter().all(|&scale| scale == scales[0]) {
            return None;
        }
        let norm = match loss.is_quadratic() {
            true => scales.iter().zip(targets).map(|(scale, y)| (scale * y).abs()).fold(0.0, f64::max),
            false => (scales.iter().map(|scale| scale * scale).sum::<f64>() / scales.len() as f64).sqrt(),
        };
        Some(scales.iter().map(|scale| scale / if norm > 0.0 { norm } else { 1.0 }).collect())
    }

    /// The formula that computes the same in `scaling` as this one does in the other units.
    pub fn convert(&self, formula: &[Node], scaling: Scaling) -> Tree {
        let other = if scaling == Scaling::User { Scaling::Search } else { Scaling::User };
        let (mut converted, mut next) = (Tree::default(), Tree::default());
        self.target.write(scaling, &mut converted, |tree| tree.append(formula));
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
