//! Measures of a tree's shape. The root has depth 1.

use crate::{Node, children};

/// The level and height of every node, in buffers that are kept from tree to tree.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// Nodes on the path from the root, both ends included.
    pub levels: Vec<u32>,
    /// The depth of the subtree that starts at each node.
    pub heights: Vec<u32>,
}

impl Shape {
    pub fn measure(&mut self, nodes: &[Node]) -> &Self {
        for buffer in [&mut self.levels, &mut self.heights] {
            buffer.clear();
            buffer.resize(nodes.len(), 1);
        }
        for parent in 0..nodes.len() {
            for child in children(nodes, parent) {
                self.levels[child] = self.levels[parent] + 1;
            }
        }
        for parent in (0..nodes.len()).rev() {
            self.heights[parent] += children(nodes, parent).map(|child| self.heights[child]).max().unwrap_or(0);
        }
        self
    }

    /// The depth alone, in one pass without a branch. Spoils what was measured before.
    pub fn depth_of(&mut self, nodes: &[Node]) -> usize {
        // How many subtrees end just before each node.
        let ends = &mut self.levels;
        ends.clear();
        ends.resize(nodes.len() + 1, 0);
        let (mut level, mut depth) = (0, 0);
        for (index, node) in nodes.iter().enumerate() {
            level = level + 1 - ends[index];
            depth = depth.max(level);
            ends[index + node.size as usize] += 1;
        }
        depth as usize
    }
}

pub fn depth(nodes: &[Node]) -> usize {
    Shape::default().depth_of(nodes)
}

/// The sum of every subtree's size, also called expressional complexity.
pub fn visitation_length(nodes: &[Node]) -> u64 {
    nodes.iter().map(|node| u64::from(node.size)).sum()
}

/// From 0 for equal trees to 1: the share of their nodes outside the part where they agree from the root down.
pub fn distance(a: &[Node], b: &[Node]) -> f64 {
    let (mut in_a, mut in_b, mut shared) = (0, 0, 0);
    while in_a < a.len() {
        if (a[in_a].symbol, a[in_a].value) == (b[in_b].symbol, b[in_b].value) {
            (in_a, in_b, shared) = (in_a + 1, in_b + 1, shared + 2);
        } else {
            (in_a, in_b) = (in_a + a[in_a].size as usize, in_b + b[in_b].size as usize);
        }
    }
    1.0 - f64::from(shared) / (a.len() + b.len()) as f64
}
