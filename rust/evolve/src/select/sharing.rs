//! Fitness sharing (Goldberg and Richardson 1987): how crowded each member's niche is.

use std::sync::atomic::{AtomicU64, Ordering};

use serde::Deserialize;

use crate::{Individual, Interrupted, Poll, Workers};

/// Kinship is summed in whole multiples of one over this, so that the order of the terms cannot matter.
const SCALE: f64 = (1u64 << 36) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Distance {
    /// See [`parsimon_tree::distance`].
    Structure,
    /// The mean absolute difference of the errors on the fitness cases.
    Behaviour,
}

/// Sets each member's `kinship`: the sum over the others of `max(0, 1 - (distance / radius)^alpha)`.
/// Members that are at no distance from each other are compared with the rest only once.
pub fn measure_kinship<State: Default + Send>(
    population: &mut [Individual],
    distance: Distance,
    (radius, alpha): (f64, f64),
    workers: &mut Workers<State>,
    stop: Poll,
) -> Result<(), Interrupted> {
    let kinship = |a: usize, b: usize| match distance.between(&population[a], &population[b]) / radius {
        near if near < 1.0 => (SCALE * (1.0 - if alpha == 1.0 { near } else { near.powf(alpha) })) as u64,
        _ => 0,
    };
    let mut order: Vec<usize> = (0..population.len()).collect();
    order.sort_unstable_by_key(|&member| distance.hash(&population[member]));
    let groups: Vec<_> = order.chunk_by(|&a, &b| distance.between(&population[a], &population[b]) == 0.0).collect();
    let sums: Vec<AtomicU64> = groups.iter().map(|_| AtomicU64::new(0)).collect();
    // The longest rows come first, so that a piece never takes much longer than the one before it.
    let mut rows: Vec<usize> = (0..groups.len()).rev().collect();
    workers.try_for_pieces(&mut rows, 1, stop, |_, rows, _| {
        let mut gains = vec![0; groups.len()];
        for &row in &*rows {
            gains[row] += SCALE as u64 * (groups[row].len() as u64 - 1);
            for (column, others) in groups[..row].iter().enumerate() {
                let kinship = kinship(groups[row][0], others[0]);
                gains[row] += kinship * others.len() as u64;
                gains[column] += kinship * groups[row].len() as u64;
            }
        }
        sums.iter().zip(gains).for_each(|(sum, gain)| _ = sum.fetch_add(gain, Ordering::Relaxed));
    })?;
    for (group, sum) in groups.into_iter().zip(sums) {
        let sum = sum.into_inner() as f64 / SCALE;
        group.iter().for_each(|&member| population[member].kinship = sum);
    }
    Ok(())
}

impl Distance {
    /// NaN, which is near to nothing, if either has no cases.
    fn between(self, a: &Individual, b: &Individual) -> f64 {
        let (cases, others) = (a.conduct.cases(), b.conduct.cases());
        match self {
            Self::Structure => parsimon_tree::distance(&a.tree, &b.tree),
            Self::Behaviour => {
                let gaps = cases.iter().zip(others).map(|(a, b)| f64::from((a - b).abs()));
                gaps.sum::<f64>() / cases.len().min(others.len()) as f64
            }
        }
    }

    fn hash(self, member: &Individual) -> u64 {
        if self == Self::Structure { member.key } else { member.conduct.behaviour }
    }
}
