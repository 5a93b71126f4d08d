//! Proofs over a box, by interval arithmetic and a little bisection. What cannot be proved counts as false.

use parsimon_numeric::{Bounds, Interval, columns_of, compact, variables};
use parsimon_tree::{Node, Tree};

use crate::algebra::Algebra;

/// The most boxes that one proof may look at.
const BOXES: usize = 48;
/// A slope may be infinite at zero, as that of a root is, so it is bounded from this share of a range away.
const SLIVER: f64 = 1e-40;

pub struct Prover<'a> {
    /// With its columns numbered anew, so that a box is small however wide the table is.
    formula: Tree,
    columns: Vec<usize>,
    whole: Vec<Interval>,
    /// By each column, once it has been needed.
    slopes: Vec<Option<Option<Tree>>>,
    algebra: &'a mut Algebra,
    bounds: Bounds,
}

impl<'a> Prover<'a> {
    /// For a formula of built-in operators.
    pub fn new(formula: &[Node], ranges: &[Interval], algebra: &'a mut Algebra) -> Self {
        let columns = columns_of([formula]);
        let formula = compact(formula, &columns);
        let whole = columns.iter().map(|&column| ranges[column]).collect();
        Self { formula, slopes: vec![None; columns.len()], columns, whole, algebra, bounds: Bounds::default() }
    }

    pub fn is_finite(&mut self) -> bool {
        holds(&self.formula, self.whole.clone(), &mut self.bounds, Interval::is_finite, |_, _| false)
    }

    /// Whether a finite formula never moves against `sign` as the `column` rises.
    pub fn is_monotonic(&mut self, column: usize, sign: f64) -> bool {
        let Ok(place) = self.columns.binary_search(&column) else { return true };
        self.differentiate(place);
        let Some(Some(slope)) = &self.slopes[place] else { return false };
        holds(slope, opened(&self.whole), &mut self.bounds, |range| is_beyond(range, 0.0, sign), |_, _| false)
    }

    /// Whether a finite formula stays at `bound`, or on the side of it that `sign` points to.
    pub fn stays_beyond(&mut self, bound: f64, sign: f64) -> bool {
        let is_met = |range| is_beyond(range, bound, sign);
        if is_met(self.bounds.measure(&self.formula, &self.whole)[0]) {
            return true;
        }
        repeated(&self.formula).into_iter().for_each(|place| self.differentiate(place));
        // Where the formula is monotonic in a column, it comes nearest to the bound on one face of the box.
        let flatten = |sides: &mut [Interval], bounds: &mut Bounds| {
            let mut is_flatter = false;
            for (place, slope) in self.slopes.iter().enumerate() {
                let Some(Some(slope)) = slope.as_ref().filter(|_| sides[place].width() > 0.0) else { continue };
                let range = bounds.measure(slope, &opened(sides))[0];
                let ends = [(sign, sides[place].low), (-sign, sides[place].high)];
                if let Some((_, end)) = ends.into_iter().find(|&(sign, _)| is_beyond(range, 0.0, sign)) {
                    (sides[place], is_flatter) = (Interval::point(end), true);
                }
            }
            is_flatter
        };
        holds(&self.formula, self.whole.clone(), &mut self.bounds, is_met, flatten)
    }

    fn differentiate(&mut self, place: usize) {
        self.slopes[place].get_or_insert_with(|| self.algebra.slope(&self.formula, place, &self.whole));
    }
}

fn is_beyond(range: Interval, bound: f64, sign: f64) -> bool {
    range.is_finite() && if sign > 0.0 { range.low >= bound } else { range.high <= bound }
}

/// Whether `whole` can be cut into boxes over each of which the range of `formula` `is_met`.
/// `narrow` may shrink a box to the part that decides the matter, and tells whether it did.
fn holds(
    formula: &[Node],
    whole: Vec<Interval>,
    bounds: &mut Bounds,
    is_met: impl Fn(Interval) -> bool,
    narrow: impl Fn(&mut [Interval], &mut Bounds) -> bool,
) -> bool {
    let (mut boxes, mut splittable) = (vec![(whole, 0)], None);
    for _ in 0..BOXES {
        let Some((mut sides, depth)) = boxes.pop() else { break };
        if is_met(bounds.measure(formula, &sides)[0]) {
            continue;
        } else if narrow(&mut sides, bounds) {
            boxes.push((sides, depth));
            continue;
        }
        let centre: Vec<Interval> = sides.iter().map(|&side| Interval::point(middle(side))).collect();
        // Only a column that stands several times makes an interval wider than the true range. They take turns.
        let places: &Vec<usize> = splittable.get_or_insert_with(|| repeated(formula));
        let mut turns = places.iter().cycle().skip(depth).take(places.len());
        let Some(&place) = turns.find(|&&place| sides[place].width() > 0.0) else { return false };
        if !is_met(bounds.measure(formula, &centre)[0]) {
            return false;
        }
        let mut upper = sides.clone();
        (sides[place].high, upper[place].low) = (centre[place].low, centre[place].low);
        boxes.extend([(upper, depth + 1), (sides, depth + 1)]);
    }
    boxes.is_empty()
}

fn repeated(formula: &[Node]) -> Vec<usize> {
    let mut places: Vec<usize> = variables(formula).collect();
    places.sort_unstable();
    places.chunk_by(|a, b| a == b).filter(|run| run.len() > 1).map(|run| run[0]).collect()
}

/// Zero if it is inside, since signs change there. A side that spans decades is cut nearer its small end.
fn middle(Interval { low, high }: Interval) -> f64 {
    let margin = (high - low) / 4.0;
    if low * high < 0.0 { 0.0 } else { (low * high).sqrt().copysign(low + high).max(low + margin).min(high - margin) }
}

fn opened(sides: &[Interval]) -> Vec<Interval> {
    let open = |side: &Interval| Interval {
        low: if side.low == 0.0 { SLIVER * side.high } else { side.low },
        high: if side.high == 0.0 { SLIVER * side.low } else { side.high },
    };
    sides.iter().map(open).collect()
}
