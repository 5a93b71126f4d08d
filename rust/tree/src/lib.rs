//! The one genotype: flat typed trees, the grammars that they follow, and their text.
//!
//! Nothing here recurses on a tree's depth, since unchecked bloat makes trees thousands deep.

mod fingerprint;
mod grammar;
mod shape;
mod text;
mod tree;

pub use fingerprint::mix;
pub use grammar::{Ephemeral, Grammar, GrammarError, Primitive, Type};
pub use shape::{Shape, depth, visitation_length};
pub use text::{MAX_LENGTH, SyntaxError};
pub use tree::{Node, Symbol, Tree, ancestors, children, subtree};
