//! Retained sizes as a profile.

use jheft_heap::Strength;
use jheft_profile::{Frame, FrameId, FrameKind, ProfileBuilder, Unit, Weight};
use rustc_hash::FxHashMap;

use super::Heap;
use crate::names;
use crate::weights::Weighed;

/// What lies deeper is added to the frame at this depth.
const DEEPEST: usize = 48;

impl Heap<'_> {
    /// The dominator tree by class. A chain of one class is one frame.
    pub fn profile(&self, simple_names: bool) -> Weighed {
        let builder = ProfileBuilder::default();
        let frame = |prefix: &str, name: &str| {
            let name = names::stable_class_name(name);
            let name = format!("{prefix}{}", if simple_names { names::simple_name(&name) } else { &name });
            builder.frame(&Frame { class_length: name.len(), name, line: 0, kind: FrameKind::Java })
        };
        // A trie of frames: each entry is its parent, frame, depth and weight, and the first is the root.
        let mut entries: Vec<(usize, Option<FrameId>, usize, Weight)> = vec![Default::default()];
        let mut index = FxHashMap::default();
        for (strength, label) in [
            (Strength::Strong, None),
            (Strength::Soft, Some("[softly reachable]")),
            (Strength::Weak, Some("[weakly reachable]")),
        ] {
            entries.push((0, label.map(|label| builder.frame(&Frame::label(label))), 0, Weight::default()));
            let mut open = vec![(self.tree.all().end, entries.len() - 1, None)];
            for node in self.tree.nodes(self.tree.with_strength(strength)) {
                while open.pop_if(|(end, ..)| *end <= node).is_some() {}
                let (shape, (_, mut entry, above)) = (self.graph.shape(self.tree.object(node)), open[open.len() - 1]);
                let key = (shape.class, shape.mirror_of);
                if above != Some(key) && entries[entry].2 < DEEPEST {
                    entry = *index.entry((entry, key)).or_insert_with(|| {
                        let id = shape.mirror_of.map_or_else(
                            || frame("", self.name(shape.class)),
                            |class| frame("class ", self.name(class)),
                        );
                        entries.push((entry, Some(id), entries[entry].2 + 1, Weight::default()));
                        entries.len() - 1
                    });
                    open.push((self.tree.subtree(node).end, entry, Some(key)));
                }
                entries[entry].3 += Weight { amount: shape.bytes, samples: 1 };
            }
        }
        let mut batch = builder.batch();
        for (position, (.., weight)) in entries.iter().enumerate() {
            let mut stack: Vec<_> = std::iter::successors(Some(position), |&at| (at > 0).then(|| entries[at].0))
                .filter_map(|at| entries[at].1)
                .collect();
            stack.reverse();
            batch.add(&stack, *weight);
        }
        drop(batch);
        Weighed { notes: self.notes(), ..Weighed::new(builder.finish(Unit::Bytes), "Retained heap") }
    }
}
