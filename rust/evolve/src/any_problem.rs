//! A problem whose type is chosen at run time, so that the parts are compiled once for all of them.

use std::any::Any;
use std::sync::Arc;

use parsimon_tree::{Grammar, Tree, visitation_length};
use serde::Deserialize;

use crate::{Individual, Problem};

/// A measure that any tree has.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Size {
    Length,
    Depth,
    VisitationLength,
}

impl Size {
    pub fn of(self, individual: &Individual) -> usize {
        match self {
            Self::Length => individual.tree.len(),
            Self::Depth => individual.depth as usize,
            Self::VisitationLength => visitation_length(&individual.tree) as usize,
        }
    }
}

type AnyWorkspace = Option<Box<dyn Any + Send>>;

#[derive(Clone)]
pub struct AnyProblem {
    inner: Arc<dyn Erased>,
    /// One more objective, after the problem's own.
    pub size: Option<Size>,
    /// The first objective is rounded to this many decimals.
    pub decimals: Option<u8>,
}

impl AnyProblem {
    pub fn new(problem: Arc<impl Problem<Workspace: 'static> + Send + 'static>) -> Self {
        Self { inner: problem, size: None, decimals: None }
    }
}

impl Problem for AnyProblem {
    type Workspace = AnyWorkspace;

    fn grammar(&self) -> &Grammar {
        self.inner.facts().0
    }

    fn admit(&self, tree: &mut Tree, workspace: &mut AnyWorkspace) -> Option<u64> {
        self.inner.admit_any(tree, workspace)
    }

    fn score(&self, candidates: &mut [Individual], workspace: &mut AnyWorkspace) {
        self.inner.score_any(candidates, workspace);
        for candidate in candidates.iter_mut().filter(|candidate| !candidate.objectives.is_empty()) {
            if let Some(unit) = self.decimals.map(|decimals| 10f64.powi(decimals.into())) {
                candidate.objectives[0] = (candidate.error() * unit).round() / unit;
            }
            candidate.objectives.extend(self.size.map(|size| size.of(candidate) as f64));
        }
    }

    fn batch(&self) -> usize {
        self.inner.facts().1
    }

    fn has_failed(&self) -> bool {
        self.inner.is_broken()
    }
}

trait Erased: Send + Sync {
    fn facts(&self) -> (&Grammar, usize);
    fn is_broken(&self) -> bool;
    fn admit_any(&self, tree: &mut Tree, workspace: &mut AnyWorkspace) -> Option<u64>;
    fn score_any(&self, candidates: &mut [Individual], workspace: &mut AnyWorkspace);
}

impl<P: Problem<Workspace: 'static> + Send> Erased for P {
    fn facts(&self) -> (&Grammar, usize) {
        (self.grammar(), self.batch())
    }

    fn is_broken(&self) -> bool {
        self.has_failed()
    }

    fn admit_any(&self, tree: &mut Tree, workspace: &mut AnyWorkspace) -> Option<u64> {
        self.admit(tree, typed(workspace))
    }

    fn score_any(&self, candidates: &mut [Individual], workspace: &mut AnyWorkspace) {
        self.score(candidates, typed(workspace));
    }
}

fn typed<W: Default + Send + 'static>(workspace: &mut AnyWorkspace) -> &mut W {
    workspace.get_or_insert_with(|| Box::new(W::default())).downcast_mut().expect("a workspace serves one problem")
}
