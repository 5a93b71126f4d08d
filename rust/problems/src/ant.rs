//! The artificial ant (Koza 1992).
//!
//! A test for food takes no step, so all the tests between two actions see the same thing. A program is therefore a
//! finite automaton, and a step is a few table look-ups with no branch. Each look-up waits for the one before it, so
//! several ants walk in lockstep to fill the time.

use std::hint::select_unpredictable;

use parsimon_evolve::{Individual, Problem};
use parsimon_tree::{Grammar, Node, Primitive, Symbol, mix};

use crate::trail::{MAX_CELLS, Pose};
use crate::{SANTA_FE, Trail};

/// The actions come first, in the order of a pose's successors.
const PRIMITIVES: [(&str, usize); 6] =
    [("move", 0), ("left", 0), ("right", 0), ("if_food_ahead", 2), ("prog2", 2), ("prog3", 3)];
const IF_FOOD_AHEAD: Symbol = 3;
const LANES: usize = 8;

/// One objective: the pellets left when the steps run out. Each pellet is a hit, and a fitness case.
pub struct Ant {
    grammar: Grammar,
    trail: Trail,
    steps: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Walk {
    pub eaten: u32,
    /// Steps spent when the last pellet was eaten, or all of them.
    pub steps: u32,
}

/// An action and the state after it. A state is the node at which the program goes on.
#[derive(Clone, Copy, Default)]
struct Transition {
    state: u32,
    action: Symbol,
}

/// The automata and the food of the ants that walk together.
pub struct Colony {
    /// For each state: without food ahead, and with it.
    transitions: Vec<[Transition; 2]>,
    /// The node that runs once each node's subtree is done.
    continuations: Vec<u32>,
    /// By cell and lane.
    food: Box<[[u8; LANES]; MAX_CELLS]>,
}

impl Default for Colony {
    fn default() -> Self {
        let food = vec![[0; LANES]; MAX_CELLS].try_into().expect("one entry a cell");
        Self { transitions: Vec::new(), continuations: Vec::new(), food }
    }
}

impl Colony {
    fn reset(&mut self, trail: &Trail) {
        self.transitions.clear();
        trail.pellets.iter().for_each(|&cell| self.food[cell as usize] = [1; LANES]);
    }

    /// Adds a program's automaton, and returns its first state.
    fn compile(&mut self, program: &[Node]) -> u32 {
        let first = self.transitions.len() as u32;
        self.transitions.resize(first as usize + program.len() + 1, Default::default());
        let states = &mut self.transitions[first as usize..];
        // Where an ant goes on when it has no food ahead. Chosen without a branch, which would be mispredicted.
        let without_food = |index: usize| {
            let skipped = program.get(index + 1).map_or(0, |first_branch| first_branch.size as usize);
            index + 1 + select_unpredictable(program[index].symbol == IF_FOOD_AHEAD, skipped, 0)
        };
        // Whatever ends just before a node hands over to it, unless that node is the second branch of a test.
        self.continuations.clear();
        self.continuations.extend((first..first + program.len() as u32).chain([first]));
        let continuations = &mut self.continuations[..];
        for (index, node) in program.iter().enumerate() {
            // This also overwrites what follows a function node, which is no subtree's end and is never read.
            continuations[without_food(index)] = continuations[index + node.size as usize];
        }
        for (index, node) in program.iter().enumerate().rev() {
            let action = Transition { state: continuations[index + 1], action: node.symbol };
            let passed_on = [states[without_food(index)][0], states[index + 1][1]];
            states[index] = passed_on.map(|passed_on| select_unpredictable(node.is_leaf(), action, passed_on));
        }
        first
    }

    #[inline(always)]
    fn step(&mut self, trail: &Trail, lane: usize, (pose, state): &mut (Pose, u32)) {
        let successors = &trail.successors[*pose as usize];
        let food_ahead = self.food[successors[3] as usize % MAX_CELLS][lane];
        let transition = self.transitions[*state as usize][food_ahead as usize % 2];
        (*pose, *state) = (successors[transition.action as usize % 4], transition.state);
        self.food[*pose as usize / 4][lane] = 0;
    }

    /// For each pellet, 1 if it is still there.
    fn left(&self, trail: &Trail, lane: usize) -> impl Iterator<Item = u8> {
        trail.pellets.iter().map(move |&cell| self.food[cell as usize][lane])
    }
}

impl Ant {
    pub fn new(trail: Trail, steps: u32) -> Self {
        let primitives = PRIMITIVES.map(|(name, arity)| Primitive::untyped(name, arity));
        Self { grammar: Grammar::untyped(primitives.into()).expect("the ant has terminals"), trail, steps }
    }

    pub fn santa_fe() -> Self {
        Self::new(Trail::parse(SANTA_FE).expect("the trail is sound"), 600)
    }

    /// Repeats `program` until the food or the steps run out.
    pub fn walk(&self, program: &[Node]) -> Walk {
        let mut colony = Colony::default();
        colony.reset(&self.trail);
        let (mut ant, mut steps) = ((self.trail.start, colony.compile(program)), 0);
        while steps < self.steps && colony.left(&self.trail, 0).any(|left| left == 1) {
            colony.step(&self.trail, 0, &mut ant);
            steps += 1;
        }
        Walk { eaten: colony.left(&self.trail, 0).filter(|&left| left == 0).count() as u32, steps }
    }
}

impl Problem for Ant {
    type Workspace = Colony;

    fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    fn batch(&self) -> usize {
        LANES
    }

    fn score(&self, candidates: &mut [Individual], colony: &mut Colony) {
        let trail = &self.trail;
        for team in candidates.chunks_mut(LANES) {
            colony.reset(trail);
            // A lane with no program of its own repeats the first.
            let mut ants = [(trail.start, 0); LANES];
            ants.iter_mut().zip(&*team).for_each(|(ant, candidate)| ant.1 = colony.compile(&candidate.tree));
            for _ in 0..self.steps {
                ants.iter_mut().enumerate().for_each(|(lane, ant)| colony.step(trail, lane, ant));
            }

            let (mut left, mut behaviours) = ([0u32; LANES], [0; LANES]);
            for cells in trail.pellets.chunks(8) {
                // Eight pellets' worth of bits in each lane's byte.
                let pack = |bits: u64, &cell: &u16| bits << 1 | u64::from_le_bytes(colony.food[cell as usize]);
                for (lane, byte) in cells.iter().fold(0, pack).to_le_bytes().into_iter().enumerate() {
                    left[lane] += byte.count_ones();
                    behaviours[lane] = mix(behaviours[lane], byte.into());
                }
            }
            for (lane, Individual { objectives, conduct, .. }) in team.iter_mut().enumerate() {
                objectives.push(left[lane].into());
                (conduct.hits, conduct.solved) = (trail.pellets.len() as u32 - left[lane], left[lane] == 0);
                conduct.behaviour = behaviours[lane];
                conduct.add_cases(colony.left(trail, lane).map(f64::from));
            }
        }
    }
}
