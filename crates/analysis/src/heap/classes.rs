//! Sizes by class.

use std::ops::Range;

use jheft_heap::{Census, ClassId, Node};
use serde::Serialize;

use super::Heap;

const CONTENTS: usize = 3;

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClassRow {
    pub class: String,
    pub instances: u64,
    pub shallow_bytes: u64,
    /// What its instances retain, with nothing counted twice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retained_bytes: Option<u64>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub instances: u64,
    pub shallow: u64,
    pub retained: u64,
}

pub(super) fn histogram(census: &Census, names: &[String], sums: Option<&[Sums]>) -> Vec<ClassRow> {
    let row = |(index, name): (usize, &String)| ClassRow {
        class: name.clone(),
        retained_bytes: sums.map(|sums| sums[index].retained),
        ..ClassRow::default()
    };
    let mut rows: Vec<_> = names.iter().enumerate().map(row).collect();
    for shape in &census.shapes {
        let row = &mut rows[shape.class.index()];
        (row.instances, row.shallow_bytes) =
            (row.instances + shape.count, row.shallow_bytes + shape.count * shape.bytes);
    }
    rows.retain(|row| row.instances > 0);
    rows.sort_by(|a, b| b.shallow_bytes.cmp(&a.shallow_bytes).then_with(|| a.class.cmp(&b.class)));
    rows
}

impl Heap<'_> {
    /// Adds up whole subtrees, in their order, by a key of each node. A node below one with the same key is retained
    /// by that one already.
    pub(super) fn totals_by(
        &self,
        ranges: impl IntoIterator<Item = Range<Node>>,
        keys: usize,
        key: impl Fn(Node) -> usize,
    ) -> Vec<Sums> {
        let (mut sums, mut is_open) = (vec![Sums::default(); keys], vec![false; keys]);
        // The outermost node of each key on the way down: where it ends, its key, and the bytes before it.
        let (mut open, mut passed): (Vec<(Node, usize, u64)>, u64) = (Vec::new(), 0);
        for node in ranges.into_iter().flat_map(|range| self.tree.nodes(range)).chain([self.tree.all().end]) {
            while let Some((_, key, before)) = open.pop_if(|(end, ..)| *end <= node) {
                (is_open[key], sums[key].retained) = (false, sums[key].retained + passed - before);
            }
            if node < self.tree.all().end {
                let (key, bytes) = (key(node), self.graph.shape(self.tree.object(node)).bytes);
                if !std::mem::replace(&mut is_open[key], true) {
                    open.push((self.tree.subtree(node).end, key, passed));
                }
                (sums[key].instances, sums[key].shallow, passed) =
                    (sums[key].instances + 1, sums[key].shallow + bytes, passed + bytes);
            }
        }
        sums
    }

    pub(super) fn class_totals(&self, ranges: impl IntoIterator<Item = Range<Node>>) -> Vec<Sums> {
        self.totals_by(ranges, self.names.len(), |node| self.graph.class_of(self.tree.object(node)).index())
    }

    /// The classes that retain most within some subtrees, without the insides of collections.
    pub(super) fn contents(&self, ranges: impl IntoIterator<Item = Range<Node>>) -> Vec<ClassRow> {
        let sums = self.class_totals(ranges);
        let mut classes: Vec<ClassId> =
            self.census.class_ids().filter(|&class| sums[class.index()].instances > 0).collect();
        if classes.iter().any(|&class| !self.is_plumbing(class)) {
            classes.retain(|&class| !self.is_plumbing(class));
        }
        classes.sort_by_key(|class| std::cmp::Reverse(sums[class.index()].retained));
        let row = |class: ClassId| {
            let Sums { instances, shallow, retained } = sums[class.index()];
            ClassRow {
                class: self.name(class).to_owned(),
                instances,
                shallow_bytes: shallow,
                retained_bytes: Some(retained),
            }
        };
        classes.into_iter().take(CONTENTS).map(row).collect()
    }
}
