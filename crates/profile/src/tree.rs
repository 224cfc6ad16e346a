//! The call tree, which sorted stacks give without any lookup.

use crate::frame::FrameId;
use crate::profile::Profile;

/// A node of the tree in preorder. Roots have depth 0.
#[derive(Debug, PartialEq)]
pub(crate) struct Node {
    pub frame: FrameId,
    pub depth: u32,
    pub own: u64,
    pub total: u64,
    /// The weight to its left in a flame graph.
    pub start: u64,
}

impl Profile {
    pub(crate) fn tree(&self) -> Vec<Node> {
        let mut nodes: Vec<Node> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        let mut start = 0;
        let stacks = self.stacks.iter().map(|stack| (self.frames_of(stack), stack.shared, stack.weight.amount));
        // An empty stack at the end closes the last path.
        for (stack, shared, amount) in stacks.chain([(&[][..], 0, 0)]) {
            for index in open.drain(shared..) {
                nodes[index].total = start - nodes[index].start;
            }
            for &frame in &stack[shared..] {
                nodes.push(Node { frame, depth: open.len() as u32, own: 0, total: 0, start });
                open.push(nodes.len() - 1);
            }
            if let Some(&leaf) = open.last() {
                nodes[leaf].own = amount;
            }
            start = amount.saturating_add(start);
        }
        nodes
    }
}

#[cfg(test)]
mod tests {
    use crate::builder::tests::profile;

    #[test]
    fn nodes_hold_their_own_and_total_weight() {
        let tree = profile(&[("A.a B.b", 2), ("A.a", 1), ("C.c", 8), ("A.a C.c", 4)]).tree();
        let found: Vec<_> =
            tree.iter().map(|node| (node.frame.index(), node.depth, node.own, node.total, node.start)).collect();
        assert_eq!(found, [(0, 0, 1, 7, 0), (1, 1, 2, 2, 1), (2, 1, 4, 4, 3), (2, 0, 8, 8, 7)]);
    }
}
