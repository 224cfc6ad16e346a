//! Threads and class loaders, with what they retain.

use std::collections::{BTreeMap, BTreeSet};

use jheft_heap::{Node, ObjectId};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Heap;
use crate::names;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadRow {
    pub name: String,
    pub address: String,
    /// With its local variables and thread-locals.
    pub retained_bytes: u64,
    pub threw_out_of_memory: bool,
    /// Leaf first.
    pub stack: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Loaders {
    pub loaders: Vec<Loader>,
    pub duplicate_classes: Vec<DuplicateClass>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Loader {
    pub class: String,
    pub address: Option<String>,
    pub classes: usize,
    pub instances: u64,
    /// By the loader, its classes and their instances, with nothing counted twice.
    pub retained_bytes: u64,
}

#[derive(Serialize)]
pub struct DuplicateClass {
    pub class: String,
    pub loaders: usize,
}

impl Heap<'_> {
    /// The text in a thread's or an enum's field `name`.
    pub(super) fn name_of(&self, object: ObjectId) -> Option<String> {
        self.graph.text(self.graph.follow(object, "name")?)
    }

    pub(super) fn frames(&self, trace: u32) -> Vec<String> {
        let frames = self.census.dump.stack_trace(trace).into_iter();
        frames
            .map(|it| {
                format!(
                    "{}.{}{}",
                    names::stable_class_name(&it.class),
                    it.method,
                    it.line.map(|line| format!(":{line}")).unwrap_or_default()
                )
            })
            .collect()
    }

    /// One that threw `OutOfMemoryError` comes first, then the largest.
    pub fn threads(&self) -> Vec<ThreadRow> {
        let traces: FxHashMap<_, _> =
            self.graph.threads.values().map(|(thread, root)| (*thread, root.detail)).collect();
        let nodes =
            self.tree.tops(self.tree.all()).filter_map(|node| Some((node, *traces.get(&self.tree.object(node))?)));
        let rows = nodes.map(|(node, trace)| {
            let (thread, stack) = (self.tree.object(node), self.frames(trace));
            ThreadRow {
                name: self.name_of(thread).unwrap_or_default(),
                address: self.address(thread),
                retained_bytes: self.tree.retained(node),
                threw_out_of_memory: stack
                    .first()
                    .is_some_and(|leaf| leaf.starts_with("java.lang.OutOfMemoryError.<init>")),
                stack,
            }
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| std::cmp::Reverse((row.threw_out_of_memory, row.retained_bytes)));
        rows
    }

    pub fn loaders(&self) -> Loaders {
        let classes = self.census.classes().iter().filter(|class| class.address != 0);
        let mut counts = BTreeMap::from([(0, 0)]);
        classes.for_each(|class| *counts.entry(class.loader).or_default() += usize::from(!class.is_array()));
        let position: FxHashMap<u64, usize> = counts.keys().copied().zip(0..).collect();
        let of_class: Vec<_> =
            self.census.classes().iter().map(|class| position.get(&class.loader).copied().unwrap_or(0)).collect();
        let of_object: FxHashMap<_, _> =
            position.iter().filter_map(|(&address, &position)| Some((self.graph.id(address)?, position))).collect();
        let loader_of = |node: Node| {
            let (object, shape) = (self.tree.object(node), self.graph.shape(self.tree.object(node)));
            of_object.get(&object).copied().unwrap_or(of_class[shape.mirror_of.unwrap_or(shape.class).index()])
        };
        let (sums, mut instances) = (self.totals_by([self.tree.all()], counts.len(), loader_of), vec![0; counts.len()]);
        self.census.shapes.iter().for_each(|shape| instances[of_class[shape.class.index()]] += shape.count);
        let loaders = counts.iter().zip(sums).zip(instances).map(|(((&address, &classes), sums), instances)| {
            let object = self.graph.id(address).filter(|_| address != 0);
            let class = object
                .map_or(if address == 0 { "bootstrap" } else { "(missing)" }.into(), |object| self.describe(object));
            Loader {
                class,
                address: object.map(|it| self.address(it)),
                classes,
                instances,
                retained_bytes: sums.retained,
            }
        });
        let mut loaders: Vec<_> = loaders.collect();
        loaders.sort_by_key(|loader| std::cmp::Reverse(loader.retained_bytes));
        Loaders { loaders, duplicate_classes: self.duplicate_classes() }
    }

    /// Those that most loaders have come first.
    fn duplicate_classes(&self) -> Vec<DuplicateClass> {
        let mut by_name: BTreeMap<&str, BTreeSet<u64>> = BTreeMap::new();
        for class in self.census.classes().iter().filter(|class| class.address != 0 && !class.is_array()) {
            by_name.entry(&class.name).or_default().insert(class.loader);
        }
        let repeated = by_name.into_iter().filter(|(_, loaders)| loaders.len() > 1);
        let mut classes: Vec<_> =
            repeated.map(|(class, loaders)| DuplicateClass { class: class.into(), loaders: loaders.len() }).collect();
        classes.sort_by_key(|class| std::cmp::Reverse(class.loaders));
        classes
    }
}
