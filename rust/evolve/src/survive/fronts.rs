//! Non-dominated sorting.
//!
//! In lexicographic order a point can only be dominated by an earlier one, and the first front that does not dominate
//! it is found by bisection. With two objectives only a front's latest member needs checking, which gives O(N log N)
//! (Jensen 2003). With more, each member does (Zhang et al. 2015, ENS-BS).

use std::cmp::Ordering;

/// How two equal objective vectors compare.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ties {
    /// They share a front, as in Deb's NSGA-II.
    Share,
    /// The earlier dominates the later (Kommenda et al.), so that copies cannot fill the first front.
    EarlierDominates,
}

#[derive(Default)]
pub struct Fronts {
    order: Vec<usize>,
    /// Keeps its emptied tail, for the storage.
    fronts: Vec<Vec<usize>>,
}

impl Fronts {
    /// Sorts `points`, which are indices, into fronts, best first. Each front is in lexicographic order.
    pub fn sort<'a>(
        &mut self,
        points: impl IntoIterator<Item = usize>,
        objectives: impl Fn(usize) -> &'a [f64],
        ties: Ties,
    ) -> &mut [Vec<usize>] {
        self.order.clear();
        self.order.extend(points);
        self.order.sort_unstable_by(|&a, &b| {
            objectives(a).partial_cmp(objectives(b)).unwrap_or(Ordering::Equal).then(a.cmp(&b))
        });
        self.fronts.iter_mut().for_each(Vec::clear);
        let mut count = 0;
        for &index in &self.order {
            let point = objectives(index);
            let dominates = |&earlier: &usize| {
                let other = objectives(earlier);
                other.iter().zip(point).all(|(a, b)| a <= b) && (ties == Ties::EarlierDominates || other != point)
            };
            let rivals = if point.len() <= 2 { 1 } else { usize::MAX };
            let rank = self.fronts[..count].partition_point(|front| front.iter().rev().take(rivals).any(dominates));
            if rank == self.fronts.len() {
                self.fronts.push(Vec::new());
            }
            self.fronts[rank].push(index);
            count = count.max(rank + 1);
        }
        &mut self.fronts[..count]
    }
}
