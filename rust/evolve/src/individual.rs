//! A tree, with what is known about it.

use parsimon_tree::Tree;
use serde::{Deserialize, Serialize};

/// Only the fields up to `crowding` are stored and compared.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Individual {
    pub tree: Tree,
    /// All minimised, and never NaN. Empty for a child that has not been scored, or that the problem gave up on.
    pub objectives: Vec<f64>,
    /// Individuals with the same key count as one. See [`Problem::admit`](crate::Problem::admit).
    pub key: u64,
    /// The Pareto front that it belongs to, from 0. Set by NSGA-II.
    pub rank: u32,
    /// Its distance from its neighbours on that front. Set by NSGA-II.
    pub crowding: f64,
    /// What selection minimises in this generation: its standing with the survival rule, under any pressures.
    #[serde(skip)]
    pub cost: f64,
    /// How much company it has in its niche. Set by [`measure_kinship`](crate::select::measure_kinship).
    #[serde(skip)]
    pub kinship: f64,
    /// As it was born.
    #[serde(skip)]
    pub depth: u32,
    #[serde(skip)]
    pub birth: Birth,
    #[serde(skip)]
    pub conduct: Conduct,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Birth {
    /// The index, in the population that bred it, of the parent that gave it its root.
    pub parent: Option<u32>,
    /// The size of the subtree that it lost; zero if its operator does not replace subtrees.
    pub removed: u32,
    /// The seed program that its line of roots goes back to.
    pub seed: Option<u32>,
}

/// What a problem may report beside the objectives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conduct {
    pub hits: u32,
    pub solved: bool,
    /// Equal for programs that act alike.
    pub behaviour: u64,
    /// The error on each fitness case. `None` unless some part of the search asks for them.
    pub cases: Option<Vec<f32>>,
}

impl Conduct {
    /// Draws on `errors` only if they were asked for.
    pub fn add_cases(&mut self, errors: impl IntoIterator<Item = f64>) {
        if let Some(cases) = &mut self.cases {
            cases.extend(errors.into_iter().map(|error| error.min(f64::INFINITY) as f32));
        }
    }

    pub fn cases(&self) -> &[f32] {
        self.cases.as_deref().unwrap_or_default()
    }
}

impl Individual {
    pub fn unscored(tree: Tree) -> Self {
        Self { key: tree.fingerprint(), depth: parsimon_tree::depth(&tree) as u32, tree, ..Self::default() }
    }

    /// The first objective.
    pub fn error(&self) -> f64 {
        self.objectives[0]
    }

    pub(crate) fn forget_score(&mut self) {
        self.objectives.clear();
        self.conduct = Conduct { cases: self.conduct.cases.take(), ..Conduct::default() };
        self.conduct.cases.iter_mut().for_each(Vec::clear);
    }

    pub(crate) fn copy_score(&mut self, other: &Self) {
        self.objectives.clone_from(&other.objectives);
        self.conduct.cases.clone_from(&other.conduct.cases);
        self.conduct = Conduct { cases: self.conduct.cases.take(), ..other.conduct };
    }

    /// As `clone_from`, in the storage that it already has.
    pub(crate) fn copy(&mut self, other: &Self) {
        self.tree.assign(&other.tree);
        self.copy_score(other);
        (self.key, self.rank, self.crowding) = (other.key, other.rank, other.crowding);
        (self.cost, self.depth, self.birth) = (other.cost, other.depth, other.birth);
    }

    /// The one among `parents` that gave it its root.
    pub(crate) fn parent<'a>(&self, parents: &'a [Self]) -> Option<&'a Self> {
        parents.get(self.birth.parent? as usize)
    }
}

impl PartialEq for Individual {
    fn eq(&self, other: &Self) -> bool {
        (&self.tree, &self.objectives, self.key, self.rank, self.crowding)
            == (&other.tree, &other.objectives, other.key, other.rank, other.crowding)
    }
}
