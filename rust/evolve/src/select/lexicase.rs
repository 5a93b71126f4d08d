//! Lexicase selection (Spector 2012): the fitness cases, in random order, each keep only their best.

use std::cell::RefCell;
use std::ops::Range;

use rand::RngExt;

use super::Selection;
use crate::{Individual, Rng};

thread_local! {
    /// The groups that are still in contention, and the cases that are yet to be used.
    static BUFFERS: RefCell<(Vec<u32>, Vec<u32>)> = RefCell::default();
}

#[derive(Default)]
pub struct Lexicase {
    /// Whether a case also keeps those within its median absolute deviation of its best (La Cava et al. 2016).
    epsilon: bool,
    /// The members that have cases, with equal ones side by side.
    members: Vec<usize>,
    /// Runs of equal members, which stand or fall together and so are filtered once.
    groups: Vec<Range<usize>>,
    /// By case, then by group.
    errors: Vec<f32>,
    /// By case.
    tolerances: Vec<f32>,
    column: Vec<f32>,
}

impl Lexicase {
    pub fn new(epsilon: bool) -> Self {
        Self { epsilon, ..Self::default() }
    }
}

impl Selection for Lexicase {
    fn prepare(&mut self, population: &mut [Individual]) {
        let cases = |member: usize| population[member].conduct.cases();
        let count = (0..population.len()).map(|member| cases(member).len()).max().unwrap_or(0);
        self.members.clear();
        self.members.extend((0..population.len()).filter(|&member| cases(member).len() == count));
        self.members.sort_unstable_by_key(|&member| (population[member].conduct.behaviour, member));
        self.groups.clear();
        for equals in self.members.chunk_by(|&a, &b| cases(a) == cases(b)) {
            let start = self.groups.last().map_or(0, |last| last.end);
            self.groups.push(start..start + equals.len());
        }
        self.errors.clear();
        self.tolerances.clear();
        for case in 0..count {
            self.errors.extend(self.groups.iter().map(|group| cases(self.members[group.start])[case]));
            self.column.clear();
            if self.epsilon {
                self.column.extend(self.members.iter().map(|&member| cases(member)[case]).filter(|e| e.is_finite()));
            }
            self.tolerances.push(median_absolute_deviation(&mut self.column));
        }
    }

    fn select(&self, _population: &[Individual], rng: &mut Rng) -> usize {
        BUFFERS.with_borrow_mut(|(pool, cases)| {
            pool.clear();
            pool.extend(0..self.groups.len() as u32);
            cases.clear();
            cases.extend(0..self.tolerances.len() as u32);
            while pool.len() > 1 && !cases.is_empty() {
                let case = cases.swap_remove(rng.random_range(0..cases.len())) as usize;
                let errors = &self.errors[case * self.groups.len()..];
                let best = pool.iter().map(|&group| errors[group as usize]).fold(f32::INFINITY, f32::min);
                pool.retain(|&group| errors[group as usize] <= best + self.tolerances[case]);
            }
            let mut finalists = pool.iter().flat_map(|&group| self.groups[group as usize].clone());
            let place = finalists.nth(rng.random_range(0..finalists.clone().count()));
            self.members[place.expect("the best of a case always stays")]
        })
    }
}

/// Zero for no values.
fn median_absolute_deviation(values: &mut [f32]) -> f32 {
    if values.is_empty() {
        return 0.0;
    }
    let median = |values: &mut [f32]| *values.select_nth_unstable_by(values.len() / 2, f32::total_cmp).1;
    let centre = median(values);
    values.iter_mut().for_each(|value| *value = (*value - centre).abs().min(f32::MAX));
    median(values)
}
