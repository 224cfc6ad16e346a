//! Retained sizes as a profile.

use jheft_heap::Strength;
use jheft_profile::{Frame, FrameId, FrameKind, ProfileBuilder, Unit, Weight};
use rustc_hash::FxHashMap;

use super::Heap;
use crate::names;
use crate::weights::Weighed;

pub(crate) const RETAINED_HEAP: &str = "Retained heap";
/// What lies deeper is added to the frame at this depth.
const DEEPEST: usize = 48;

const LABELS: [(Strength, Option<&str>); 3] = [
    (Strength::Strong, None),
    (Strength::Soft, Some("[softly reachable]")),
    (Strength::Weak, Some("[weakly reachable]")),
];

/// A node of a trie of frames.
#[derive(Default)]
struct Entry {
    parent: Option<usize>,
    frame: Option<FrameId>,
    depth: usize,
    weight: Weight,
}

impl Heap<'_> {
    /// The dominator tree by class. A chain of one class is one frame.
    pub fn profile(&self, simple_names: bool) -> Weighed {
        let builder = ProfileBuilder::default();
        let frame = |prefix: &str, name: &str| {
            let name = names::stable_class_name(name);
            let name = format!("{prefix}{}", if simple_names { names::simple_name(&name) } else { &name });
            builder.frame(&Frame { class_length: name.len(), name, line: 0, kind: FrameKind::Java })
        };
        let (mut entries, mut index) = (Vec::new(), FxHashMap::default());
        for (strength, label) in LABELS {
            entries.push(Entry { frame: label.map(|label| builder.frame(&Frame::label(label))), ..Entry::default() });
            let mut open = vec![(self.tree.all().end, entries.len() - 1, None)];
            for node in self.tree.nodes(self.tree.with_strength(strength)) {
                while open.pop_if(|(end, ..)| *end <= node).is_some() {}
                let (shape, (_, mut entry, above)) = (self.graph.shape(self.tree.object(node)), open[open.len() - 1]);
                let key = (shape.class, shape.mirror_of);
                if above != Some(key) && entries[entry].depth < DEEPEST {
                    entry = *index.entry((entry, key)).or_insert_with(|| {
                        let id = shape.mirror_of.map_or_else(
                            || frame("", self.name(shape.class)),
                            |class| frame("class ", self.name(class)),
                        );
                        let depth = entries[entry].depth + 1;
                        entries.push(Entry { parent: Some(entry), frame: Some(id), depth, ..Entry::default() });
                        entries.len() - 1
                    });
                    open.push((self.tree.subtree(node).end, entry, Some(key)));
                }
                entries[entry].weight += Weight { amount: shape.bytes, samples: 1 };
            }
        }
        let mut batch = builder.batch();
        for entry in &entries {
            let path = std::iter::successors(Some(entry), |entry| Some(&entries[entry.parent?]));
            let mut stack: Vec<_> = path.filter_map(|entry| entry.frame).collect();
            stack.reverse();
            batch.add(&stack, entry.weight);
        }
        drop(batch);
        Weighed { notes: self.notes(), ..Weighed::new(builder.finish(Unit::Bytes), RETAINED_HEAP) }
    }
}
