//! The call tree, which sorted stacks give without any lookup.

use std::cmp::Reverse;

use crate::frame::FrameId;
use crate::profile::{Profile, Weight};
use crate::ranking::Row;

/// A node of the tree in preorder. Roots have depth 0.
#[derive(Debug, PartialEq)]
pub struct Node {
    pub frame: FrameId,
    pub depth: u32,
    pub own: u64,
    /// Those behind `own`.
    pub samples: u64,
    pub total: u64,
    /// The weight to its left in a flame graph.
    pub start: u64,
}

impl Profile {
    pub fn tree(&self) -> Vec<Node> {
        let mut nodes: Vec<Node> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        let mut start = 0;
        let stacks = self.stacks.iter().map(|stack| (self.frames_of(stack), stack.shared, stack.weight));
        // An empty stack at the end closes the last path.
        for (stack, shared, Weight { amount, samples }) in stacks.chain([(&[][..], 0, Weight::default())]) {
            for index in open.drain(shared..) {
                nodes[index].total = start - nodes[index].start;
            }
            for &frame in &stack[shared..] {
                nodes.push(Node { frame, depth: open.len() as u32, own: 0, samples: 0, total: 0, start });
                open.push(nodes.len() - 1);
            }
            if let Some(&leaf) = open.last() {
                (nodes[leaf].own, nodes[leaf].samples) = (amount, samples);
            }
            start = amount.saturating_add(start);
        }
        nodes
    }

    /// The tree's `count` heaviest nodes in preorder, with heavier siblings first.
    pub fn heaviest_calls(&self, count: usize) -> Vec<Row> {
        let tree = self.tree();
        // A parent weighs at least what its child does and comes before it, so it is never left out in its favour.
        let mut kept: Vec<_> = tree.iter().enumerate().map(|(index, node)| (Reverse(node.total), index)).collect();
        kept.sort_unstable();
        kept.truncate(count);
        kept.sort_unstable_by_key(|&(_, index)| index);
        let (mut children, mut open) = (vec![Vec::new(); kept.len() + 1], vec![kept.len()]);
        for (place, &(total, index)) in kept.iter().enumerate() {
            open.truncate(tree[index].depth as usize + 1);
            children[open[open.len() - 1]].push((total, place));
            open.push(place);
        }
        let (mut rows, mut next) = (Vec::new(), vec![kept.len()]);
        while let Some(place) = next.pop() {
            children[place].sort_unstable();
            next.extend(children[place].iter().rev().map(|&(_, child)| child));
            rows.extend(kept.get(place).map(|&(_, index)| {
                let Node { frame, depth, own, samples, total, .. } = tree[index];
                Row { name: self.frames[frame.index()].to_string(), own, total, samples, depth: Some(depth) }
            }));
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use crate::builder::tests::profile;

    #[test]
    fn the_heaviest_calls_keep_their_callers() {
        let rows = profile(&[("A.a B.b", 2), ("A.a", 1), ("C.c", 8), ("A.a C.c", 4)]).heaviest_calls(3);
        let found: Vec<_> = rows.iter().map(|row| (row.name.as_str(), row.depth.unwrap(), row.total)).collect();
        assert_eq!(found, [("C.c", 0, 8), ("A.a", 0, 7), ("C.c", 1, 4)]);
    }

    #[test]
    fn trimming_merges_what_is_left() {
        let whole = profile(&[("A.a H.h B.b", 2), ("H.h C.c H.h B.b", 1), ("A.a H.h", 8), ("C.c", 4)]);
        let rows = whole.trimmed(|frame| frame.name == "H.h").heaviest_calls(9);
        let found: Vec<_> = rows.iter().map(|row| (row.name.as_str(), row.total)).collect();
        assert_eq!(found, [("H.h", 8), ("C.c", 4), ("B.b", 3)]);
    }

    #[test]
    fn nodes_hold_their_own_and_total_weight() {
        let tree = profile(&[("A.a B.b", 2), ("A.a", 1), ("C.c", 8), ("A.a C.c", 4)]).tree();
        let found: Vec<_> =
            tree.iter().map(|node| (node.frame.index(), node.depth, node.own, node.total, node.start)).collect();
        assert_eq!(found, [(0, 0, 1, 7, 0), (1, 1, 2, 2, 1), (2, 1, 4, 4, 3), (2, 0, 8, 8, 7)]);
    }
}
