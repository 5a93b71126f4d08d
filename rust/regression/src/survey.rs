//! What one pass over all the rows tells about a table.

use std::collections::HashSet;

use parsimon_numeric::Interval;
use parsimon_numeric::batch::Input;
use parsimon_tree::mix;

use crate::Error;

/// The sizes that a column or the target may reach, so that squares and products of a few stay within `f64`.
const SIZES: Interval = Interval { low: 1e-100, high: 1e100 };
/// Values that are read at once, so that a table stored by rows passes through the cache once.
const BLOCK_VALUES: usize = 1 << 16;
const LANES: usize = 4;

pub struct Survey {
    /// The rows of positive weight. No other row counts.
    pub counted: usize,
    pub ranges: Vec<Interval>,
    pub target: Interval,
    pub has_zero_target: bool,
    /// Columns that vary, and repeat no earlier one.
    pub usable: Vec<usize>,
    /// The relative rounding error of the targets.
    pub precision: f64,
    /// Tells this table from another.
    pub fingerprint: u64,
}

/// Of one column, in several chains side by side, since each link waits for the one before.
#[derive(Clone)]
struct Tally {
    lows: [f64; LANES],
    highs: [f64; LANES],
    hashes: [u64; LANES],
}

impl Tally {
    const EMPTY: Self = Self { lows: [f64::INFINITY; LANES], highs: [f64::NEG_INFINITY; LANES], hashes: [0; LANES] };

    fn add(&mut self, values: &[f64]) {
        let mut add = |lane: usize, value: f64| {
            self.lows[lane] = if value < self.lows[lane] { value } else { self.lows[lane] };
            self.highs[lane] = if value > self.highs[lane] { value } else { self.highs[lane] };
            self.hashes[lane] = mix(self.hashes[lane], (value + 0.0).to_bits());
        };
        let (groups, rest) = values.as_chunks::<LANES>();
        groups.iter().for_each(|group| (0..LANES).for_each(|lane| add(lane, group[lane])));
        rest.iter().for_each(|&value| add(0, value));
    }

    fn range(&self) -> Interval {
        Interval { low: Interval::hull(self.lows).low, high: Interval::hull(self.highs).high }
    }

    fn hash(&self) -> u64 {
        self.hashes.into_iter().fold(0, mix)
    }
}

impl Survey {
    /// The values must be finite, and the weights not negative.
    pub fn new(input: Input) -> Result<Self, Error> {
        let width = input.x.width();
        let (mut tallies, mut values, mut counted) = (vec![Tally::EMPTY; width + 2], Vec::new(), 0);
        let block = (BLOCK_VALUES / (width + 1)).max(256);
        for start in (0..input.rows()).step_by(block) {
            let rows = start..input.rows().min(start + block);
            let is_whole = rows.clone().all(|row| input.weight(row) > 0.0);
            for (column, tally) in tallies.iter_mut().enumerate() {
                values.resize(rows.len(), 0.0);
                match column.checked_sub(width) {
                    None => input.x.column(column).read(start, &mut values),
                    Some(0) => values.iter_mut().zip(rows.clone()).for_each(|(value, row)| *value = input.y[row]),
                    Some(_) => values.iter_mut().zip(rows.clone()).for_each(|(value, row)| *value = input.weight(row)),
                }
                if !is_whole {
                    let mut rows = rows.clone();
                    values.retain(|_| rows.next().is_some_and(|row| input.weight(row) > 0.0));
                }
                tally.add(&values);
            }
            counted += values.len();
        }
        if counted == 0 {
            return Err(Error::Table("the table needs at least one row of positive weight".into()));
        }
        let (ranges, target): (Vec<_>, _) =
            (tallies[..width].iter().map(Tally::range).collect(), tallies[width].range());
        check_size(target, || "y".into())?;
        (0..width).try_for_each(|column| check_size(ranges[column], || format!("column {column} of X")))?;
        let mut seen = HashSet::new();
        let usable =
            (0..width).filter(|&column| ranges[column].width() > 0.0 && seen.insert(tallies[column].hash())).collect();
        let fingerprint = tallies.iter().map(Tally::hash).fold(0, mix);
        let has_zero_target = (0..input.rows()).any(|row| input.y[row] == 0.0 && input.weight(row) > 0.0);
        Ok(Self { counted, ranges, target, has_zero_target, usable, precision: precision(input), fingerprint })
    }

    /// Widens the ranges to held-out rows, so that what is proved about a formula holds there too.
    pub fn with_validation(mut self, validation: Input) -> Result<Self, Error> {
        let other = Self::new(validation)?;
        if other.ranges.len() != self.ranges.len() {
            return Err(Error::Table("the validation data need the same columns as the training data".into()));
        }
        for (range, other) in
            self.ranges.iter_mut().chain([&mut self.target]).zip(other.ranges.iter().chain([&other.target]))
        {
            *range = Interval::hull([range.low, range.high, other.low, other.high]);
        }
        self.has_zero_target |= other.has_zero_target;
        Ok(Self { fingerprint: mix(self.fingerprint, other.fingerprint), ..self })
    }
}

fn precision(input: Input) -> f64 {
    let targets = (0..input.rows()).step_by(input.rows().div_ceil(256)).map(|row| input.y[row]);
    let is_single =
        targets.clone().all(|y| f64::from(y as f32) == y) && targets.clone().any(|y| (y * 64.0).fract() != 0.0);
    if is_single { 2.0 * f64::from(f32::EPSILON) } else { 8.0 * f64::EPSILON }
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
