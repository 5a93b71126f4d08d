//! Rare rows: the few that a formula fitted on a sample gets badly wrong. Samples then hold more than their share of
//! them, at a weight that is less to match, so the loss stays what it was and a small region gets enough rows to fit.

use parsimon_evolve::Workers;
use parsimon_numeric::batch::{Blocks, Input};
use parsimon_numeric::{Loss, Machine, Token};
use parsimon_tree::{Node, mix};
use serde::{Deserialize, Serialize};

use super::{MAX_ROWS, RARE_INTERVAL, Table};

const KEPT: usize = MAX_ROWS / RARE_INTERVAL;
/// A row is rare if its loss is this many times the usual one, which Gaussian noise reaches once in 10^8 rows.
const UNUSUAL: f64 = 40.0;
/// They matter if they hold this share of the whole loss.
const MATTERS: f64 = 0.1;
/// The rows that the usual loss is judged on.
const GLIMPSE: usize = 4096;

/// Of the rare rows, those with the least hashes: a random sample that also tells their number, and can be merged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rare(Vec<usize>);

fn hash(row: usize) -> u64 {
    mix(mix(0, row as u64), 0)
}

impl Rare {
    pub fn rows(&self) -> &[usize] {
        &self.0
    }

    /// Estimated, once there are more than it keeps.
    pub fn count(&self) -> f64 {
        self.0.get(KEPT - 1).map_or(self.0.len() as f64, |&last| KEPT as f64 * u64::MAX as f64 / hash(last) as f64)
    }

    pub fn add(&mut self, rows: &[usize]) {
        self.0.extend(rows);
        self.0.sort_unstable_by_key(|&row| (hash(row), row));
        self.0.dedup();
        self.0.truncate(KEPT);
    }

    pub fn is_sound(&self, input: Input) -> bool {
        let counts = |&row: &usize| row < input.rows() && input.weight(row) > 0.0;
        self.0.iter().all(counts) && self.0.is_sorted_by(|&a, &b| (hash(a), a) < (hash(b), b))
    }
}

impl Table<'_> {
    /// The rare rows of a formula in the user's units, if they matter.
    pub fn audit(&self, formula: &[Node], loss: &Loss, crew: &mut Workers<impl Default + Send>) -> Option<Rare> {
        let each_loss = |formula: &[Node], part: Input, visit: &mut dyn FnMut(usize, f64)| {
            let (formulas, mut machine) = ([formula], Machine::default());
            Blocks::<f64>::new(&formulas, part.x.width(), loss, &self.definitions).visit(
                part,
                |_, formula, sample, start| {
                    machine.loss_roots(formula, sample, |rows, roots| {
                        let counted = rows.zip(roots).filter(|(row, _)| part.weight(start + row) > 0.0);
                        counted.for_each(|(row, root)| visit(start + row, (root * root).min(f64::INFINITY)));
                    });
                },
            );
        };
        let usual = |formula: &[Node]| {
            let mut losses = Vec::new();
            each_loss(formula, self.input.spread(GLIMPSE), &mut |_, loss| losses.push(loss));
            losses.sort_unstable_by(f64::total_cmp);
            losses[..losses.len() - losses.len() / 32].iter().sum::<f64>() / losses.len() as f64
        };
        // Rounding is no reason to single a row out.
        let largest = Token::Constant(self.survey.target.high).node();
        let limit = (UNUSUAL * usual(formula)).max(1e-12 * usual(&[largest]));

        let parts = self.scan(crew, |part, start| {
            let (mut rows, mut sums) = (Vec::new(), [0.0; 2]);
            each_loss(formula, part, &mut |row, loss| {
                rows.extend((loss > limit).then_some(start + row));
                sums[usize::from(loss > limit)] += loss;
            });
            (rows, sums)
        });
        let [common, unusual] = [0, 1].map(|kind| parts.iter().map(|(_, sums)| sums[kind]).sum::<f64>());
        let mut rare = Rare::default();
        rare.add(&Vec::from_iter(parts.into_iter().flat_map(|(rows, _)| rows)));
        (unusual > MATTERS / (1.0 - MATTERS) * common).then_some(rare)
    }
}
