//! Changes to the costs that selection sees. The objectives stay as they were scored.

use super::Selection;
use crate::{Individual, Rng};

/// Under scaled parsimony, this many nodes cost as much as the [`spread`].
const NODES_PER_SPREAD: f64 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pressure {
    /// Adds this much for each node.
    Parsimony(f64),
    /// Parsimony whose coefficient follows the spread of the costs, and so has no unit.
    ScaledParsimony,
    /// Takes away `c` for each node, where `c = Cov(length, cost) / Var(length)` (Poli and McPhee 2008).
    /// Cost and length are then uncorrelated, so proportionate selection holds the mean length.
    Covariant,
    /// Worsens each cost by the size of its niche: itself, and its [`Individual::kinship`] with the others.
    Sharing,
    /// Minus Koza's adjusted fitness, `1 / (1 + cost)`. Negative costs are first raised until none is.
    Adjusted,
}

/// A rule of selection, after some pressures in their order.
pub struct Pressed {
    pressures: Vec<Pressure>,
    rule: Box<dyn Selection>,
    buffer: Vec<f64>,
}

impl Pressed {
    pub fn new(pressures: Vec<Pressure>, rule: Box<dyn Selection>) -> Self {
        Self { pressures, rule, buffer: Vec::new() }
    }
}

impl Selection for Pressed {
    fn prepare(&mut self, population: &mut [Individual]) {
        for &pressure in &self.pressures {
            self.buffer.clear();
            match pressure {
                Pressure::Parsimony(coefficient) => charge(population, coefficient),
                Pressure::ScaledParsimony => {
                    charge(population, spread(population, &mut self.buffer) / NODES_PER_SPREAD)
                }
                Pressure::Covariant => decorrelate(population, &mut self.buffer),
                Pressure::Sharing => population.iter_mut().for_each(share),
                Pressure::Adjusted => {
                    let floor = population.iter().map(|member| member.cost).fold(0.0, f64::min);
                    population.iter_mut().for_each(|member| member.cost = -1.0 / (1.0 + (member.cost - floor)));
                }
            }
        }
        self.rule.prepare(population);
    }

    fn select(&self, population: &[Individual], rng: &mut Rng) -> usize {
        self.rule.select(population, rng)
    }
}

fn charge(population: &mut [Individual], per_node: f64) {
    population.iter_mut().for_each(|member| member.cost += per_node * member.tree.len() as f64);
}

/// From the best cost to the one a tenth of the way down the distinct ones: the range in which parents compete.
/// If all are equal, any positive number will do.
fn spread(population: &[Individual], costs: &mut Vec<f64>) -> f64 {
    costs.extend(population.iter().map(|member| member.cost).filter(|cost| cost.is_finite()));
    costs.sort_unstable_by(f64::total_cmp);
    costs.dedup();
    costs.get((costs.len() / 10).max(1)).map_or(1.0, |cost| (cost - costs[0]).min(f64::MAX))
}

fn decorrelate(population: &mut [Individual], costs: &mut Vec<f64>) {
    costs.extend(population.iter().map(|member| member.cost).filter(|cost| cost.is_finite()));
    if costs.is_empty() {
        return;
    }
    // One error of 1e30 would decide the covariance alone, so the worst tenth count as the best of them.
    let ninth_decile = costs.len() * 9 / 10;
    let ceiling = *costs.select_nth_unstable_by(ninth_decile, f64::total_cmp).1;
    population.iter_mut().for_each(|member| member.cost = member.cost.min(ceiling));

    let mean = population.iter().map(|member| member.tree.len() as f64).sum::<f64>() / population.len() as f64;
    let (covariance, variance) = population.iter().fold((0.0, 0.0), |(covariance, variance), member| {
        let excess = member.tree.len() as f64 - mean;
        (covariance + excess * member.cost, variance + excess * excess)
    });
    if variance > 0.0 {
        charge(population, -covariance / variance);
    }
}

fn share(member: &mut Individual) {
    let niche = 1.0 + member.kinship;
    // A negative cost is a fitness that is maximised.
    member.cost *= if member.cost < 0.0 { niche.recip() } else { niche };
}
