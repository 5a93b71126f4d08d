//! Koza's rule: the children replace their parents.

use super::Survival;
use crate::Individual;

/// The `elites` best parents stay, and more if there are too few children.
pub struct Generational {
    pub elites: usize,
}

impl Survival for Generational {
    fn arrange(&mut self, pool: &mut [Individual], parents: usize, size: usize) -> usize {
        let children = pool.len() - parents;
        let staying = self.elites.max(size.saturating_sub(children)).min(parents);
        if staying > 0 {
            pool[..parents].select_nth_unstable_by(staying - 1, |a, b| a.objectives[0].total_cmp(&b.objectives[0]));
        }
        pool[staying..].rotate_left(parents - staying);
        size.min(staying + children)
    }
}
