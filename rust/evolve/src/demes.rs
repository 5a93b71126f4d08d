//! Islands that exchange their best.

use serde::Deserialize;

use crate::evolution::Deme;
use crate::{Algorithm, Individual, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topology {
    /// Each deme receives from the one before it.
    Ring,
    /// Each receives from its four neighbours, on the squarest grid that holds them all.
    Torus,
}

impl Topology {
    /// The other demes that `deme` receives from, when there are `count`.
    pub fn sources(self, deme: usize, count: usize) -> Vec<usize> {
        let mut sources = match self {
            Self::Ring => vec![(deme + count - 1) % count],
            Self::Torus => {
                let rows = (1..=count.isqrt()).rfind(|&rows| count.is_multiple_of(rows)).unwrap_or(1);
                let (columns, steps) = (count / rows, [(0, 1), (1, 0), (0, count - 1), (count - 1, 0)]);
                let go = |(down, across)| (deme / columns + down) % rows * columns + (deme + across) % columns;
                steps.map(go).into()
            }
        };
        sources.sort_unstable();
        sources.dedup();
        sources.retain(|&source| source != deme);
        sources
    }
}

/// Replaces the worst `share` of each deme, and at least one member, with copies of its sources' best.
pub(crate) fn migrate<P: Problem>(demes: &mut [Deme], algorithms: &[Algorithm<P>], topology: Topology, share: f64) {
    let quota = |population: &[Individual]| (share * population.len() as f64).ceil() as usize;
    let mut leaders = Vec::new();
    for (Deme { run, .. }, algorithm) in demes.iter_mut().zip(algorithms) {
        run.population.sort_by(|a, b| algorithm.survival.cost(a).total_cmp(&algorithm.survival.cost(b)));
        leaders.push(run.population[..quota(&run.population)].to_vec());
    }
    for (index, Deme { run, .. }) in demes.iter_mut().enumerate() {
        let mut sources = topology.sources(index, leaders.len());
        // The sources take turns at being first, in case there are fewer places than sources.
        let first = (run.generation as usize).checked_rem(sources.len()).unwrap_or(0);
        sources.rotate_left(first);
        let (places, leaders) = (quota(&run.population), &leaders);
        let migrants = (0..places).flat_map(|rank| sources.iter().filter_map(move |&source| leaders[source].get(rank)));
        run.population.iter_mut().rev().take(places).zip(migrants).for_each(|(place, migrant)| place.copy(migrant));
    }
}
