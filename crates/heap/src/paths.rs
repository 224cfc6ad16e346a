//! Shortest strong paths from the roots.

use rustc_hash::FxHashSet;

use crate::column::Column;
use crate::graph::{Graph, ObjectId};

const ROOT: u32 = u32::MAX;

pub struct Paths {
    /// By object: one more than the id of the object before it, or zero if the search has not reached it.
    previous: Column<u32>,
}

impl Paths {
    /// Searches outwards until it has reached all of `targets`, which are mostly near the roots.
    pub fn to(graph: &Graph, targets: &[ObjectId]) -> Self {
        let (mut previous, mut missing): (Column<u32>, FxHashSet<_>) =
            (Column::zeros(graph.len()), targets.iter().collect());
        let mut level: Vec<_> = graph.roots.iter().map(|(root, _)| *root).collect();
        level.iter().for_each(|root| previous[root.0 as usize] = ROOT);
        let mut next = Vec::new();
        while !level.is_empty() {
            // Whichever is fewer, since a long chain has millions of levels.
            if level.len() < missing.len() {
                for object in &level {
                    missing.remove(object);
                }
            } else {
                missing.retain(|target| previous[target.0 as usize] == 0);
            }
            if missing.is_empty() {
                break;
            }
            for object in level.drain(..) {
                for target in graph.edges(object).filter(|edge| !edge.is_weak).map(|edge| edge.target) {
                    if previous[target.0 as usize] == 0 {
                        previous[target.0 as usize] = object.0 + 1;
                        next.push(target);
                    }
                }
            }
            std::mem::swap(&mut level, &mut next);
        }
        Self { previous }
    }

    /// From the target back to its root. Empty if no strong path leads to it.
    pub fn back_from(&self, target: ObjectId) -> impl Iterator<Item = ObjectId> {
        let before = |object: &ObjectId| {
            Some(self.previous[object.0 as usize]).filter(|&it| it != ROOT).map(|it| ObjectId(it - 1))
        };
        std::iter::successors((self.previous[target.0 as usize] != 0).then_some(target), before)
    }
}
