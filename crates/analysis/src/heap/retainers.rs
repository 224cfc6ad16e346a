//! The places where memory accumulates.

use jheft_heap::{ClassId, Node, Paths, Strength};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Heap;
use super::chain::{Chain, spread};
use super::classes::ClassRow;

/// Of the strongly reachable heap, what makes a retainer worth naming.
const LARGE: f64 = 0.05;
/// A child with this share of its parent is where the parent's memory really is.
const MOST: f64 = 0.7;
/// A class that comes this often on the way down is a chain, and its memory belongs to the chain's head.
const CHAIN: usize = 16;
const SAMPLES: usize = 32;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Retainer {
    pub class: String,
    /// None for many objects that are large only together.
    pub address: Option<String>,
    pub instances: usize,
    pub retained_bytes: u64,
    /// Of the strongly reachable heap.
    pub share: f64,
    pub holds: Vec<ClassRow>,
    #[serde(flatten)]
    pub chain: Chain,
}

impl Heap<'_> {
    /// Largest first, and always at least the largest.
    pub(super) fn retainers(&self) -> Vec<Retainer> {
        let tree = &self.tree;
        let total = tree.bytes(tree.with_strength(Strength::Strong));
        let groups = self.retaining_groups(|bytes| bytes as f64 >= total as f64 * LARGE);
        let samples =
            |nodes: &[Node]| spread(nodes, SAMPLES).into_iter().map(|node| tree.object(node)).collect::<Vec<_>>();
        let paths = Paths::to(self.graph, &groups.iter().flat_map(|nodes| samples(nodes)).collect::<Vec<_>>());
        let retainers = groups.par_iter().map(|nodes| {
            let (first, retained_bytes) = (tree.object(nodes[0]), nodes.iter().map(|&node| tree.retained(node)).sum());
            Retainer {
                class: self.describe(first),
                address: (nodes.len() == 1).then(|| self.address(first)),
                instances: nodes.len(),
                retained_bytes,
                share: retained_bytes as f64 / total as f64,
                holds: self.contents(nodes.iter().map(|&node| tree.below(node))),
                chain: if nodes.len() == 1 {
                    self.chain(&paths, first)
                } else {
                    self.common_chains(&paths, &samples(nodes)).swap_remove(0).0
                },
            }
        });
        let mut retainers: Vec<_> = retainers.collect();
        retainers.sort_by(|a, b| b.retained_bytes.cmp(&a.retained_bytes).then_with(|| a.class.cmp(&b.class)));
        retainers
    }

    /// Each is one large object, or all the top objects of a class that are large only together.
    fn retaining_groups(&self, is_large: impl Fn(u64) -> bool) -> Vec<Vec<Node>> {
        let tree = &self.tree;
        let (mut large, mut by_class, mut largest) =
            (Vec::new(), FxHashMap::<ClassId, (u64, Vec<Node>)>::default(), None);
        for (node, bytes) in tree.tops(tree.with_strength(Strength::Strong)).map(|node| (node, tree.retained(node))) {
            largest = largest.max(Some((bytes, node)));
            if is_large(bytes) {
                large.push(node);
            } else if let shape = self.graph.shape(tree.object(node))
                && shape.mirror_of.is_none()
            {
                let (sum, nodes) = by_class.entry(shape.class).or_default();
                *sum += bytes;
                nodes.push(node);
            }
        }
        let mut groups: Vec<Vec<Node>> =
            by_class.into_values().filter(|(bytes, _)| is_large(*bytes)).map(|(_, nodes)| nodes).collect();
        if large.is_empty() {
            large.extend(largest.map(|(_, node)| node));
        }
        while let Some(top) = large.pop() {
            let point = self.accumulation_point(top);
            // An object with a few large parts, such as a class with two caches, is only their holder.
            let parts: Vec<_> = if self.can_split(point) {
                tree.children(point).filter(|&child| is_large(tree.retained(child))).collect()
            } else {
                Vec::new()
            };
            let is_holder = parts.len() > 1
                && !is_large(tree.retained(point) - parts.iter().map(|&part| tree.retained(part)).sum::<u64>());
            if is_holder { large.extend(parts) } else { groups.push(vec![point]) }
        }
        groups
    }

    /// The parts of a collection, an array or a linked structure are alike, and belong together.
    fn can_split(&self, node: Node) -> bool {
        let (object, class) = (self.tree.object(node), self.graph.class_of(self.tree.object(node)));
        let is_linked = || self.tree.children(node).any(|child| self.graph.class_of(self.tree.object(child)) == class);
        !self.is_collection_part(object)
            && !self.census.class(class).is_array()
            && (self.graph.shape(object).mirror_of.is_some() || !is_linked())
    }

    fn accumulation_point(&self, top: Node) -> Node {
        let (tree, mut path, mut seen) = (&self.tree, vec![top], FxHashMap::<ClassId, (usize, usize)>::default());
        let class = |node: Node| self.graph.class_of(tree.object(node));
        while let Some(child) = self.main_child(path[path.len() - 1]) {
            let (times, first) = seen.entry(class(child)).or_insert((0, path.len()));
            *times += 1;
            if *times == CHAIN {
                path.truncate(*first + 1);
                break;
            }
            path.push(child);
        }
        // Back out of a collection's insides, a short chain, or the array of a string or a buffer.
        while let [.., parent, node] = path[..] {
            let (outer, inner) = (tree.object(parent), tree.object(node));
            let is_inside = self.is_plumbing(class(node)) && self.is_collection_part(outer)
                || self.is_collection(outer) && self.name(class(parent)).ends_with("Set") && self.is_collection(inner)
                || self.census.class(class(node)).is_array()
                    && ["java.lang.String", "java.io.ByteArray", "java.nio."]
                        .iter()
                        .any(|it| self.name(class(parent)).starts_with(it));
            if !is_inside && (class(parent) != class(node) || self.is_collection(inner)) {
                break;
            }
            path.pop();
        }
        path[path.len() - 1]
    }

    /// Stops looking once the rest is too small to hold one.
    fn main_child(&self, node: Node) -> Option<Node> {
        let (tree, end) = (&self.tree, self.tree.subtree(node).end);
        let least = tree.retained(node) as f64 * MOST;
        let mut children = tree
            .children(node)
            .enumerate()
            .take_while(|&(index, child)| index % 256 != 0 || tree.bytes(child..end) as f64 >= least);
        children.find(|&(_, child)| tree.retained(child) as f64 >= least).map(|(_, child)| child)
    }
}
