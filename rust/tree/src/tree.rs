//! Trees as prefix arrays whose nodes know the size of their subtree.

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

/// The index of a primitive in its grammar.
pub type Symbol = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// The number that a constant carries; zero in every other node.
    pub value: f64,
    pub symbol: Symbol,
    /// Nodes in the subtree that starts here, this one included.
    pub size: u32,
}

impl Node {
    pub const fn leaf(symbol: Symbol, value: f64) -> Self {
        Self { value, symbol, size: 1 }
    }

    #[inline]
    pub const fn is_leaf(&self) -> bool {
        self.size == 1
    }
}

/// The subtree whose root is at `index`.
#[inline]
pub fn subtree(nodes: &[Node], index: usize) -> &[Node] {
    &nodes[index..index + nodes[index].size as usize]
}

/// The indices of the arguments of the node at `index`, from the left.
#[inline]
pub fn children(nodes: &[Node], index: usize) -> impl Iterator<Item = usize> + Clone {
    let end = index + nodes[index].size as usize;
    let within = move |child: usize| (child < end).then_some(child);
    std::iter::successors(within(index + 1), move |&child| within(child + nodes[child].size as usize))
}

/// The indices of the nodes above the one at `index`, from its parent to the root.
pub fn ancestors(nodes: &[Node], index: usize) -> impl Iterator<Item = usize> + Clone {
    (0..index).rev().filter(move |&above| above + nodes[above].size as usize > index)
}

/// A tree in prefix order. Every editing method writes into the storage that the tree already has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree(Vec<Node>);

impl Tree {
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn assign(&mut self, nodes: &[Node]) {
        self.clear();
        self.append(nodes);
    }

    /// Appends a whole subtree, as the next argument of the innermost open node.
    #[inline]
    pub fn append(&mut self, nodes: &[Node]) {
        self.0.extend_from_slice(nodes);
    }

    #[inline]
    pub fn push(&mut self, node: Node) {
        self.0.push(node);
    }

    /// Starts a function node. Append its arguments, then [`close`](Self::close) the returned index.
    pub fn open(&mut self, symbol: Symbol) -> usize {
        self.push(Node::leaf(symbol, 0.0));
        self.len() - 1
    }

    pub fn close(&mut self, index: usize) {
        self[index].size = (self.len() - index) as u32;
    }

    /// Makes everything from `start` on the first argument of a new node, which is left open at `start`.
    pub fn open_before(&mut self, start: usize, symbol: Symbol) {
        self.0.insert(start, Node::leaf(symbol, 0.0));
    }

    /// Becomes `parent` with the subtree at `index` replaced by the one that `write` appends.
    pub fn replace_with(&mut self, parent: &[Node], index: usize, write: impl FnOnce(&mut Self)) {
        let removed = parent[index].size;
        self.assign(&parent[..index]);
        write(self);
        let inserted = (self.len() - index) as u32;
        self.append(&parent[index + removed as usize..]);
        for (position, node) in self[..index].iter_mut().enumerate() {
            if position + node.size as usize > index {
                node.size = node.size - removed + inserted;
            }
        }
    }

    /// Becomes `parent` with `branch` in place of the subtree at `index`.
    pub fn splice(&mut self, parent: &[Node], index: usize, branch: &[Node]) {
        self.replace_with(parent, index, |tree| tree.append(branch));
    }

    /// Reorders a tree whose nodes, with their sizes already set, follow their arguments.
    pub fn from_postfix(postfix: &[Node]) -> Self {
        let mut prefix = vec![Node::default(); postfix.len()];
        // For each ancestor: its own position, and the end of the room left for its arguments.
        let mut rooms: Vec<(usize, usize)> = Vec::new();
        for &node in postfix.iter().rev() {
            while rooms.pop_if(|(parent, end)| *parent + 1 == *end).is_some() {}
            let position = rooms.last_mut().map_or(0, |(_, end)| {
                *end -= node.size as usize;
                *end
            });
            prefix[position] = node;
            rooms.push((position, position + node.size as usize));
        }
        Self(prefix)
    }
}

impl From<&[Node]> for Tree {
    fn from(nodes: &[Node]) -> Self {
        Self(nodes.to_vec())
    }
}

impl Deref for Tree {
    type Target = [Node];

    #[inline]
    fn deref(&self) -> &[Node] {
        &self.0
    }
}

impl DerefMut for Tree {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Node] {
        &mut self.0
    }
}
