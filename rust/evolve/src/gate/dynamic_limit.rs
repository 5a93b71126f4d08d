//! Dynamic limits (Silva and Costa 2009).

use super::Gate;
use crate::{Birth, Individual, Memory, Size};

/// A child over the limit survives only as the best of the run, and then raises the limit. Otherwise its parent
/// stands in. A parent that is itself over the limit may have children up to its own size.
pub struct DynamicLimit {
    size: Size,
    start: usize,
    /// Whether a smaller new best lowers the limit, though never below its start.
    heavy: bool,
    limit: usize,
    best: f64,
}

impl DynamicLimit {
    pub fn new(size: Size, start: usize, heavy: bool) -> Self {
        Self { size, start, heavy, limit: start, best: f64::INFINITY }
    }
}

impl Gate for DynamicLimit {
    fn review(&mut self, children: &mut [Individual], parents: &[Individual]) {
        for child in children {
            let size = self.size.of(child);
            if child.error() < self.best {
                self.best = child.error();
                self.limit = size.max(if self.heavy { self.start } else { self.limit });
            } else if let Some(parent) = child.parent(parents)
                && size > self.limit.max(self.size.of(parent))
            {
                let birth = Birth { removed: 0, ..child.birth };
                child.copy(parent);
                child.birth = birth;
            }
        }
    }

    fn memory(&self) -> Memory {
        Memory::of((self.limit, self.best))
    }

    fn recall(&mut self, memory: &Memory) {
        (self.limit, self.best) = memory.fields().unwrap_or((self.limit, self.best));
    }
}
