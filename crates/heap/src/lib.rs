//! A JVM's heap as a graph. Each layer is built only if it is needed:
//!
//! 1. [`Census`]: one pass, for the classes and the true size and number of their objects.
//! 2. [`Graph`]: two more, for dense object ids and their references.
//! 3. [`DominatorTree`] and [`Paths`], which touch the file no more.
//!
//! Nothing recurses on the graph's depth.

mod addresses;
mod census;
mod classes;
mod column;
mod crossings;
mod dominators;
mod enlarged;
mod graph;
mod layout;
mod objects;
mod paths;
mod search;
mod tally;
mod tree;

pub use census::{Census, Shape};
pub use classes::{Class, ClassId, Field};
pub use graph::{Edge, Graph, ObjectId};
pub use jheft_hprof as hprof;
pub use objects::{Contents, Link};
pub use paths::Paths;
pub use tree::{DominatorTree, Node, Strength};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}: {1}")]
    Malformed(String, jheft_hprof::Malformed),
    /// A dump that is of another format, or too large, with the reason.
    #[error("{0}: {1}")]
    Refused(String, String),
}
