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

    pub fn depth(&self) -> usize {
        self.heights[0] as usize
    }
}

pub fn depth(nodes: &[Node]) -> usize {
    Shape::default().measure(nodes).depth()
}

/// The sum of every subtree's size, also called expressional complexity.
pub fn visitation_length(nodes: &[Node]) -> u64 {
    nodes.iter().map(|node| u64::from(node.size)).sum()
}
