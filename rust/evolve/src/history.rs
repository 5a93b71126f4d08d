//! What is measured of each generation.

use serde::{Deserialize, Serialize};

use crate::Individual;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// In the order of [`Self::NAMES`]. Fitness is the first objective.
    pub measures: [f64; 14],
    /// For each seed, the share of the population whose line of roots goes back to it.
    pub descent: Vec<f64>,
}

impl Record {
    pub const NAMES: [&str; 14] = [
        "evaluations",
        "best_fitness",
        "median_fitness",
        "mean_fitness",
        "best_hits",
        "mean_hits",
        "best_length",
        "mean_length",
        "max_length",
        "best_depth",
        "mean_depth",
        "max_depth",
        "structural_diversity",
        "behavioural_diversity",
    ];

    /// Measures a population whose best member is `best`. `buffer` is scratch space.
    pub(crate) fn new<'a>(
        population: impl Iterator<Item = &'a Individual> + Clone,
        best: &Individual,
        (evaluations, seeds): (u64, usize),
        buffer: &mut Vec<u64>,
    ) -> Self {
        let size = population.clone().count() as f64;
        let [mut hits, mut length, mut depth] = [Summary::default(); 3];
        let (mut finite, mut total_error, mut descent) = (0.0, 0.0, vec![0.0; seeds]);
        for member in population.clone() {
            hits.add(member.conduct.hits as usize);
            length.add(member.tree.len());
            depth.add(member.depth as usize);
            if member.error().is_finite() {
                (finite, total_error) = (finite + 1.0, total_error + member.error());
            }
            member.birth.seed.inspect(|&seed| descent[seed as usize] += 1.0);
        }
        descent.iter_mut().for_each(|count| *count /= size);

        buffer.clear();
        buffer.extend(population.clone().map(|member| member.error().to_bits()));
        let by_value = |a: &u64, b: &u64| f64::from_bits(*a).total_cmp(&f64::from_bits(*b));
        let median = f64::from_bits(*buffer.select_nth_unstable_by(size as usize / 2, by_value).1);
        let mut diversity = |word: fn(&Individual) -> u64| {
            buffer.clear();
            buffer.extend(population.clone().map(word));
            buffer.sort_unstable();
            buffer.chunk_by(u64::eq).count() as f64 / size
        };
        let measures = [
            evaluations as f64,
            best.error(),
            median,
            total_error / finite,
            hits.greatest as f64,
            hits.total as f64 / size,
            best.tree.len() as f64,
            length.total as f64 / size,
            length.greatest as f64,
            best.depth.into(),
            depth.total as f64 / size,
            depth.greatest as f64,
            diversity(|member| member.key),
            diversity(|member| member.conduct.behaviour),
        ];
        Self { measures, descent }
    }
}

#[derive(Clone, Copy, Default)]
struct Summary {
    total: usize,
    greatest: usize,
}

impl Summary {
    fn add(&mut self, value: usize) {
        (self.total, self.greatest) = (self.total + value, self.greatest.max(value));
    }
}
