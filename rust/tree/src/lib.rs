//! The one genotype: flat typed trees, the grammars that they follow, their text, and the spaces that they fill.
//!
//! Nothing here recurses on a tree's depth, since unchecked bloat makes trees thousands deep.

pub mod bnf;
mod derivation;
mod fingerprint;
mod grammar;
mod primitive;
mod shape;
pub mod space;
mod text;
mod tree;

pub use derivation::derive;
pub use fingerprint::mix;
pub use grammar::{Grammar, GrammarError, MAX_ARGUMENTS};
pub use primitive::{Ephemeral, Primitive, Type};
pub use shape::{Shape, depth, distance, visitation_length};
pub use text::{MAX_LENGTH, SyntaxError};
pub use tree::{Node, Symbol, Tree, ancestors, children, subtree};
