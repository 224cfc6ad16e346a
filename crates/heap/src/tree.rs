//! The dominator tree, laid out in preorder. What an object retains is then a range, and its size a difference of sums.

use std::ops::Range;

use jheft_input::progress;
use rayon::prelude::*;

use crate::column::Column;
use crate::dominators;
use crate::graph::{Graph, ObjectId};
use crate::search::Search;

/// A running sum of sizes is kept for every so many nodes.
const SUM_STEP: usize = 16;

/// A position in the tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

/// The strongest kind of reference by which the roots reach an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strength {
    Strong,
    Soft,
    /// Weak, phantom or final.
    Weak,
}

pub struct DominatorTree<'a> {
    pub graph: &'a Graph<'a>,
    objects: Column<u32>,
    /// The size of each node's subtree, in nodes.
    sizes: Column<u32>,
    sums: Vec<u64>,
    /// Where each strength begins, and the last one ends.
    bounds: [usize; 4],
}

impl<'a> DominatorTree<'a> {
    pub fn build(graph: &'a Graph<'a>) -> Self {
        progress::begin("finding dominators", 2);
        let soft: Vec<_> =
            graph.census.class_ids().map(|class| graph.census.extends(class, "java.lang.ref.SoftReference")).collect();
        let mut search = Search::run(&graph.rows, graph.roots.iter().map(|(root, _)| root.0), |object| {
            soft[graph.class_of(ObjectId(object)).index()]
        });
        progress::advance(1);
        dominators::lift(&mut search);
        let Search { numbers, mut parents, bounds, .. } = search;
        let (count, [first_soft, first_weak]) = (parents.len() - 1, bounds.map(|number| number as usize));
        // First each number's count of descendants; once it has its position, the next free one below it.
        let (mut room, mut sizes) = (Column::<u32>::zeros(count + 1), Column::zeros(count));
        (1..=count).rev().for_each(|number| room[parents[number] as usize] += room[number] + 1);
        room[0] = 0;
        for number in 1..=count {
            let (parent, size) = (parents[number] as usize, room[number] + 1);
            let position = room[parent];
            (room[parent], room[number], parents[number], sizes[position as usize]) =
                (position + size, position + 1, position, size);
        }
        let (mut objects, positions) = (room, parents);
        for (object, &number) in (0..).zip(&*numbers).filter(|(_, number)| **number != 0) {
            objects[positions[number as usize] as usize] = object;
        }
        objects.truncate(count);
        drop((numbers, positions));
        let steps: Vec<u64> = objects
            .par_chunks(SUM_STEP)
            .map(|ids| ids.iter().map(|&id| graph.shape(ObjectId(id)).bytes).sum())
            .collect();
        let mut sums = vec![0];
        steps.into_iter().for_each(|step| sums.push(sums[sums.len() - 1] + step));
        Self { graph, objects, sizes, sums, bounds: [0, first_soft - 1, first_weak - 1, count] }
    }

    #[inline(always)]
    pub fn object(&self, node: Node) -> ObjectId {
        ObjectId(self.objects[node.0 as usize])
    }

    /// Searches the whole tree. `None` for an unreachable object.
    pub fn node_of(&self, object: ObjectId) -> Option<Node> {
        self.objects.iter().position(|&id| id == object.0).map(|position| Node(position as u32))
    }

    pub fn strength(&self, node: Node) -> Strength {
        [Strength::Strong, Strength::Soft, Strength::Weak]
            [self.bounds[1..].partition_point(|&end| end <= node.0 as usize)]
    }

    pub fn all(&self) -> Range<Node> {
        Node(0)..Node(self.objects.len() as u32)
    }

    pub fn with_strength(&self, strength: Strength) -> Range<Node> {
        Node(self.bounds[strength as usize] as u32)..Node(self.bounds[strength as usize + 1] as u32)
    }

    /// The node and all that it dominates.
    #[inline(always)]
    pub fn subtree(&self, node: Node) -> Range<Node> {
        node..Node(node.0 + self.sizes[node.0 as usize])
    }

    /// What the node dominates, without itself.
    pub fn below(&self, node: Node) -> Range<Node> {
        Node(node.0 + 1)..self.subtree(node).end
    }

    pub fn nodes(&self, range: Range<Node>) -> impl ExactSizeIterator<Item = Node> + use<> {
        (range.start.0..range.end.0).map(Node)
    }

    /// The nodes of a range that no other in it dominates.
    pub fn tops(&self, range: Range<Node>) -> impl Iterator<Item = Node> {
        let within = move |node: Node| (node < range.end).then_some(node);
        std::iter::successors(within(range.start), move |&node| within(self.subtree(node).end))
    }

    pub fn children(&self, node: Node) -> impl Iterator<Item = Node> {
        self.tops(self.below(node))
    }

    #[inline]
    pub fn retained(&self, node: Node) -> u64 {
        self.bytes(self.subtree(node))
    }

    #[inline]
    pub fn bytes(&self, range: Range<Node>) -> u64 {
        let sum = |range: Range<usize>| {
            self.objects[range].iter().map(|&id| self.graph.shape(ObjectId(id)).bytes).sum::<u64>()
        };
        let (start, end) = (range.start.0 as usize, range.end.0 as usize);
        let before = |position: usize| self.sums[position / SUM_STEP] + sum(position / SUM_STEP * SUM_STEP..position);
        if end - start <= SUM_STEP { sum(start..end) } else { before(end) - before(start) }
    }
}
