//! Shortest strong paths from the roots.

use jheft_hprof::RootKind;
use rustc_hash::FxHashSet;

use crate::column::Column;
use crate::graph::{Graph, ObjectId};

const ROOT: u32 = u32::MAX;

pub struct Paths {
    /// By object: one more than the id of the object before it, or zero if the search has not reached it.
    previous: Column<u32>,
}

impl Paths {
    /// Searches outwards until it has reached all of `targets`, which are mostly near the roots. A JNI global
    /// reference names no code, so it is a path's root only where no other is.
    pub fn to(graph: &Graph, targets: &[ObjectId]) -> Self {
        let (mut paths, mut missing) =
            (Self { previous: Column::zeros(graph.len()) }, targets.iter().copied().collect());
        for is_global in [false, true] {
            let roots = graph.roots.iter().filter(|(_, kind)| (*kind == RootKind::JniGlobal) == is_global);
            paths.search(graph, roots.map(|(root, _)| *root).collect(), &mut missing);
        }
        paths
    }

    fn search(&mut self, graph: &Graph, mut level: Vec<ObjectId>, missing: &mut FxHashSet<ObjectId>) {
        let (previous, mut next) = (&mut *self.previous, Vec::new());
        level.retain(|root| previous[root.0 as usize] == 0);
        level.iter().for_each(|root| previous[root.0 as usize] = ROOT);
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
    }

    /// From the target back to its root. Empty if no strong path leads to it.
    pub fn back_from(&self, target: ObjectId) -> impl Iterator<Item = ObjectId> {
        let before = |object: &ObjectId| {
            Some(self.previous[object.0 as usize]).filter(|&it| it != ROOT).map(|it| ObjectId(it - 1))
        };
        std::iter::successors((self.previous[target.0 as usize] != 0).then_some(target), before)
    }
}
