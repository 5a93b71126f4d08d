//! Settings that are each in range, but cannot be followed together.

use parsimon_tree::{Grammar, Tree, depth};

use super::{BloatControl, Error, Init, Recipe, Search, Selection, Whole};

/// The most nodes that a first generation may be expected to have.
const MAX_NODES: f64 = 5e8;

fn refuse(faults: impl IntoIterator<Item = (bool, impl Into<String>)>) -> Result<(), Error> {
    faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(Error::Setting(fault.1.into())))
}

impl Recipe {
    pub(crate) fn check(&self, grammar: &Grammar, seeds: &[Tree]) -> Result<(), Error> {
        let (size, limits) = (self.population_size.get(), self.limits());
        let deme = size / self.demes.map_or(1, |demes| demes.count.get());
        let has = |wanted: fn(&BloatControl) -> bool| self.bloat_control.iter().any(wanted);
        let lexicographic = has(|control| matches!(control, BloatControl::Lexicographic {}));
        let changes_costs = self.sharing.is_some()
            || has(|control| matches!(control, BloatControl::Parsimony { .. } | BloatControl::Covariant {}));
        let selects = matches!(self.search, Search::Generational {} | Search::Nsga2 { .. });
        let climbs = matches!(self.search, Search::HillClimbing { .. } | Search::Annealing { .. });
        let mutates = self.mutation.iter().any(|(_, weight)| weight.0 > 0.0);
        refuse([
            (deme == 0, "there are more demes than population_size"),
            (self.elitism.get() >= deme, "elitism must be less than population_size, or the size of a deme"),
            (seeds.len() > deme, "there are more seeds than population_size, or the size of a deme"),
            (
                self.crossover_rate.0 + self.mutation_rate.0 > 1.0 + 1e-9,
                "crossover_rate and mutation_rate add up to more than 1",
            ),
            (
                !mutates && (self.mutation_rate.0 > 0.0 || climbs || self.seeding.mutate),
                "these settings need a mutation, and none has a weight above zero",
            ),
            (
                self.sharing.is_some_and(|sharing| sharing.radius.0 * sharing.alpha.0 == 0.0),
                "sharing needs a radius and an alpha above zero",
            ),
            (
                matches!(self.selection, Selection::CrowdedTournament { .. })
                    && !matches!(self.search, Search::Nsga2 { .. }),
                "a crowded tournament needs the fronts of search=\"nsga2\"",
            ),
            (
                lexicographic && matches!(self.selection, Selection::Proportionate {} | Selection::Lexicase { .. }),
                "lexicographic parsimony breaks the ties of a tournament, and the selection is not one",
            ),
            (
                changes_costs && matches!(self.selection, Selection::Lexicase { .. }),
                "lexicase selection does not look at total fitness, so parsimony pressure and sharing would do nothing",
            ),
            (
                !selects
                    && (changes_costs
                        || lexicographic
                        || has(|control| matches!(control, BloatControl::DoubleTournament { .. }))),
                "this search selects no parents, so parsimony pressure and sharing would do nothing",
            ),
            (
                self.rescore && (self.elitism.get() > 0 || !matches!(self.search, Search::Generational {})),
                "scores that hold for one generation need the generational search, without elitism",
            ),
        ])?;
        for (index, seed) in seeds.iter().enumerate() {
            let (length, depth) = (seed.len(), depth(seed));
            refuse([
                (length > limits.length, format!("seed {index} has {length} nodes, which is more than max_length")),
                (depth > limits.depth, format!("seed {index} has depth {depth}, which is more than max_depth")),
            ])?;
        }
        let seeded = seeds.iter().map(|seed| seed.len() as f64).sum::<f64>() / seeds.len().max(1) as f64;
        self.check_nodes(seeded * self.seeding.share.0)?;
        self.check_nodes(grammar.min_length(0) as f64)?;
        self.check_init(&self.init, grammar)
    }

    fn check_nodes(&self, mean_length: f64) -> Result<(), Error> {
        let nodes = mean_length.min(self.limits().length as f64) * self.population_size.get() as f64;
        let fault = format!("the first generation would have about {nodes:.1e} nodes, and at most {MAX_NODES:e} may");
        refuse([(nodes > MAX_NODES, format!("{fault}; lower population_size, or start with shorter programs"))])
    }

    fn check_init(&self, init: &Init, grammar: &Grammar) -> Result<(), Error> {
        match init {
            Init::Full { min_depth, max_depth }
            | Init::Grow { min_depth, max_depth }
            | Init::RampedHalfAndHalf { min_depth, max_depth } => {
                let depth = max_depth.get().min(self.limits().depth);
                let length = expected_length(grammar, depth, !matches!(init, Init::Grow { .. }))
                    .min(self.limits().length as f64);
                refuse([
                    (min_depth.get() > max_depth.get(), "init: min_depth is more than max_depth".into()),
                    (
                        length * self.population_size.get() as f64 > MAX_NODES
                            || length >= parsimon_tree::MAX_LENGTH as f64,
                        format!("init: trees of depth {depth} would be too large; lower it, or set max_length"),
                    ),
                ])
            }
            Init::Lagrange { start, .. } => self.check_init(start, grammar),
            Init::Ptc2 { max_length } => self.check_nodes(max_length.get() as f64 / 2.0),
            Init::Uniform { length } => self.check_nodes(length.get() as f64),
            Init::RampedUniform { min_length, max_length } => {
                let least = min_length.map_or(0, Whole::get);
                self.check_nodes((least + max_length.map_or(least, Whole::get)) as f64 / 2.0)
            }
        }
    }
}

/// The mean length of a full or a grown tree of this depth, but for the limits that types put on the last levels.
fn expected_length(grammar: &Grammar, depth: usize, full: bool) -> f64 {
    let mut lengths = vec![1.0; grammar.type_count()];
    for _ in 1..depth.min(1000) {
        let deeper = |kind| {
            let primitives = grammar.symbols(kind).map(|symbol| &grammar[symbol]);
            let drawn = primitives.filter(|primitive| !(full && primitive.inputs.is_empty()));
            let (weight, nodes) = drawn.fold((0.0, 0.0), |(weight, nodes), primitive| {
                let below: f64 = primitive.inputs.iter().map(|&input| lengths[input]).sum();
                (weight + primitive.weight, nodes + primitive.weight * below)
            });
            1.0 + if weight > 0.0 { nodes / weight } else { 0.0 }
        };
        lengths = (0..lengths.len()).map(deeper).collect();
    }
    lengths[0]
}
