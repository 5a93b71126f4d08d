//! From a recipe to the parts of the loop.

use parsimon_tree::{Grammar, Tree};

use super::{
    BloatControl, Crossover, Error, Init, MAX_UNIFORM_LENGTH, Mutation, Recipe, Search, Selection, Share, Whole,
};
use crate::gate::{self, Gate, Registry};
use crate::select::{self, Pressure};
use crate::survive::{self, Survival, Ties};
use crate::vary::{self, Exchange, Mixture, Points, SizeFairCrossover, Switch};
use crate::{Algorithm, Individual, Problem, Rng, Variation, init, stream};

/// Makes the parts for one deme.
pub struct Assembly<'a> {
    pub recipe: &'a Recipe,
    pub grammar: &'a Grammar,
    pub size: usize,
    pub seed: u64,
    /// Cuts short a start that takes long to make.
    pub stop: &'a dyn Fn() -> bool,
}

impl Assembly<'_> {
    pub fn algorithm<P: Problem + 'static>(&self, seeds: &[Tree], registry: &Registry) -> Result<Algorithm<P>, Error> {
        Ok(Algorithm {
            population_size: self.size,
            limits: self.recipe.limits(),
            initializer: self.seeded(seeds)?,
            selection: self.selection(),
            variation: self.variation()?,
            survival: self.survival(),
            gates: self.gates(registry),
            skip_repeats: false,
            spare: Vec::new(),
        })
    }

    /// A first generation, unscored.
    pub fn random_trees(&self) -> Result<Vec<Tree>, Error> {
        self.crossed(&self.recipe.init, 0)
    }

    fn crossed(&self, start: &Init, rounds: usize) -> Result<Vec<Tree>, Error> {
        let room = (self.size, self.recipe.limits());
        Ok(init::without_selection(self.grammar, self.initializer(start)?, room, rounds, !self.seed, &mut || {
            (self.stop)()
        }))
    }

    /// A stream for a part that draws on one thread.
    fn rng(&self, part: usize) -> Rng {
        stream(&[self.seed, u64::MAX, part as u64])
    }

    fn initializer<P: Problem>(&self, init: &Init) -> Result<Box<dyn Variation<P>>, Error> {
        let by_depth = |least: &Whole, most: &Whole, full| init::ByDepth { depths: least.get()..=most.get(), full };
        let uniform = |least: usize, most: usize| {
            init::Uniform::new(self.grammar, least..=most.min(self.recipe.limits().length)).ok_or_else(|| {
                Error::Setting(format!("init: no program within max_length has a length from {least} to {most}"))
            })
        };
        Ok(match init {
            Init::Full { min_depth, max_depth } => Box::new(by_depth(min_depth, max_depth, 1.0)),
            Init::Grow { min_depth, max_depth } => Box::new(by_depth(min_depth, max_depth, 0.0)),
            Init::RampedHalfAndHalf { min_depth, max_depth } => Box::new(by_depth(min_depth, max_depth, 0.5)),
            Init::Ptc2 { max_length } => Box::new(init::Ptc2 { max_length: max_length.get() }),
            Init::Uniform { length } => Box::new(uniform(length.get(), length.get())?),
            Init::RampedUniform { min_length, max_length } => {
                let shortest = self.grammar.min_length(0);
                let least = min_length.map_or(shortest.saturating_add(2), Whole::get);
                let most = max_length.map_or(least.saturating_add(18).min(MAX_UNIFORM_LENGTH), Whole::get);
                // Left to itself, it passes over the very shortest programs unless there are no others.
                Box::new(uniform(least, most).or_else(|_| uniform(min_length.map_or(shortest, Whole::get), most))?)
            }
            Init::Lagrange { start, rounds } => Box::new(init::Given(self.crossed(start, rounds.get())?)),
        })
    }

    fn seeded<P: Problem + 'static>(&self, seeds: &[Tree]) -> Result<Box<dyn Variation<P>>, Error> {
        let (rest, seeding) = (self.initializer(&self.recipe.init)?, self.recipe.seeding);
        if seeds.is_empty() {
            return Ok(rest);
        }
        let copies = seeds.len().max((seeding.share.0 * self.size as f64).round() as usize);
        Ok(Box::new(init::Seeded {
            seeds: seeds.iter().cloned().map(Individual::unscored).collect(),
            // With a whole population of copies, the children that fill its gaps are copies too.
            copies: if copies < self.size { copies } else { usize::MAX },
            mutation: seeding.mutate.then(|| Box::new(self.mutation()) as _),
            rest,
        }))
    }

    fn mutation<P: Problem + 'static>(&self) -> Mixture<P> {
        self.recipe.mutation.iter().fold(Mixture::default(), |mixture, &(mutation, weight)| {
            let operator: Box<dyn Variation<P>> = match mutation {
                Mutation::FunctionSwitch {} => Box::new(Switch::Function),
                Mutation::TerminalSwitch {} => Box::new(Switch::Terminal),
                Mutation::ArgumentSwap {} => Box::new(vary::ArgumentSwap),
                Mutation::Truncation {} => Box::new(vary::Truncation),
                Mutation::GaussianNoise { deviation } => Box::new(vary::GaussianNoise(deviation.0)),
                Mutation::Growth {} => Box::new(vary::Growth),
                Mutation::SubtreeMutation { max_length } => {
                    Box::new(vary::SubtreeMutation { max_length: max_length.get() })
                }
                Mutation::Hoist {} => Box::new(vary::Hoist),
                Mutation::SizeFairMutation { length } => {
                    Box::new(vary::SizeFairMutation::new(self.grammar, length, self.recipe.limits().length))
                }
            };
            mixture.with(weight.0, operator)
        })
    }

    fn variation<P: Problem + 'static>(&self) -> Result<Box<dyn Variation<P>>, Error> {
        match self.recipe.search {
            Search::RandomSearch {} => return self.initializer(&self.recipe.init),
            Search::HillClimbing { .. } | Search::Annealing { .. } => {
                return Ok(Box::new(vary::OwnParent(self.mutation())));
            }
            Search::Generational {} | Search::Nsga2 { .. } => {}
        }
        let (rate, mutation_rate) = (self.recipe.crossover_rate.0, self.recipe.mutation_rate.0);
        let otherwise = Mixture::default()
            .with(mutation_rate, self.mutation())
            .with(1.0 - rate - mutation_rate, vary::Reproduction);
        let points = |internal: Option<Share>| internal.map_or(Points::Uniform, |share| Points::Internal(share.0));
        let fair = |internal, homologous| SizeFairCrossover { points: points(internal), homologous };
        Ok(match self.recipe.crossover {
            Crossover::SubtreeCrossover { internal, children } if children.get() == 2 => {
                Box::new(vary::Twins { exchange: Exchange(points(internal)), rate, otherwise })
            }
            Crossover::SubtreeCrossover { internal, .. } => Box::new(otherwise.with(rate, Exchange(points(internal)))),
            Crossover::SizeFairCrossover { internal } => Box::new(otherwise.with(rate, fair(internal, false))),
            Crossover::HomologousCrossover { internal } => Box::new(otherwise.with(rate, fair(internal, true))),
        })
    }

    fn selection(&self) -> Box<dyn select::Selection> {
        let Recipe { selection, bloat_control, sharing, marker_levels, .. } = self.recipe;
        let lexicographic = bloat_control.iter().any(|control| matches!(control, BloatControl::Lexicographic {}));
        // Under NSGA-II a member's cost is its crowded comparison, so any tournament is a crowded one.
        let mut rule: Box<dyn select::Selection> = match *selection {
            Selection::Tournament { size } | Selection::CrowdedTournament { size } => match lexicographic {
                true => Box::new(select::LexicographicTournament(size.get())),
                false => Box::new(select::Tournament(size.get())),
            },
            Selection::Proportionate {} => Box::new(select::Proportionate::default()),
            Selection::Lexicase { epsilon } => Box::new(select::Lexicase::new(epsilon)),
        };
        let (mut pressures, mut covariant) = (Vec::new(), None);
        for &control in bloat_control {
            match control {
                BloatControl::Parsimony { coefficient } => {
                    pressures.push(coefficient.map_or(Pressure::ScaledParsimony, |it| Pressure::Parsimony(it.0)));
                }
                BloatControl::Covariant {} => covariant = Some(Pressure::Covariant),
                BloatControl::DoubleTournament { pressure } => {
                    rule = Box::new(select::DoubleTournament { qualifier: rule, pressure: pressure.0 });
                }
                _ => {}
            }
        }
        pressures.extend(sharing.map(|_| Pressure::Sharing));
        pressures.extend(matches!(selection, Selection::Proportionate {}).then_some(Pressure::Adjusted));
        // Last, so that it is the very number that is selected on that does not covary with length.
        pressures.extend(covariant);
        rule = Box::new(select::Pressed::new(pressures, rule));
        match marker_levels {
            Some(levels) => Box::new(select::MarkerMating::new(levels.get(), rule)),
            None => rule,
        }
    }

    fn survival(&self) -> Box<dyn Survival> {
        let metropolis =
            |temperature, cooling, strict| survive::Metropolis { temperature, cooling, strict, rng: self.rng(0) };
        match self.recipe.search {
            Search::Generational {} | Search::RandomSearch {} => {
                Box::new(survive::Generational { elites: self.recipe.elitism.get() })
            }
            Search::Nsga2 { equal_dominates, .. } => {
                Box::new(survive::Nsga2::new(if equal_dominates { Ties::EarlierDominates } else { Ties::Share }))
            }
            Search::HillClimbing { strict } => Box::new(metropolis(0.0, 1.0, strict)),
            Search::Annealing { temperature, cooling } => Box::new(metropolis(temperature.0, cooling.0, false)),
        }
    }

    fn gates(&self, registry: &Registry) -> Vec<Box<dyn Gate>> {
        let recipe = self.recipe;
        let by_depth = matches!(recipe.init, Init::Full { .. } | Init::Grow { .. } | Init::RampedHalfAndHalf { .. });
        let housekeeping: [(bool, Box<dyn Gate>); 4] = [
            (by_depth, Box::new(gate::DistinctStart::default())),
            (recipe.needs_cases(), Box::new(gate::AskForCases)),
            (!recipe.rescore, Box::new(gate::Inheritance)),
            (true, Box::new(registry.clone())),
        ];
        let controls =
            recipe.bloat_control.iter().enumerate().filter_map(|(index, &control)| -> Option<Box<dyn Gate>> {
                Some(match control {
                    BloatControl::DynamicLimit { start, measure, heavy } => {
                        Box::new(gate::DynamicLimit::new(measure, start.get(), heavy))
                    }
                    BloatControl::Tarpeian { rate } => {
                        Box::new(gate::Tarpeian { rate: rate.0, rng: self.rng(1 + index) })
                    }
                    BloatControl::Equalisation { width, flat } => Box::new(gate::Equalisation::new(width.get(), flat)),
                    _ => return None,
                })
            });
        housekeeping.into_iter().filter_map(|(wanted, gate)| wanted.then_some(gate)).chain(controls).collect()
    }
}
