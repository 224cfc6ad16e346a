//! Looking at single objects and at the tree. The text of strings is given only where it is asked for.

use std::cmp::Reverse;
use std::ops::Range;

use jheft_heap::hprof::Value;
use jheft_heap::{ClassId, Node, ObjectId, Paths, Strength};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Heap;
use super::chain::{Chain, spread};
use super::waste::is_box;
use crate::error::Error;
use crate::names;
use crate::query::Condition;

const PATH_SAMPLES: usize = 200;
const DEEPEST: usize = 48;
const LONGEST_TEXT: usize = 200;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRow {
    pub address: String,
    pub class: String,
    pub shallow_bytes: u64,
    /// None for an unreachable object.
    pub retained_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Reference>,
}

/// A field or an element.
#[derive(Serialize)]
pub struct Reference {
    pub field: String,
    /// A number, null, or an address.
    pub value: String,
    /// Of the object at that address.
    pub class: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Serialize)]
pub struct Instances {
    pub count: usize,
    /// Largest first.
    pub instances: Vec<ObjectRow>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectDetail {
    #[serde(flatten)]
    pub object: ObjectRow,
    pub reachability: &'static str,
    pub referrer_count: usize,
    /// Each with its own address as the value.
    pub referrers: Vec<Reference>,
    #[serde(flatten)]
    pub chain: Chain,
}

#[derive(Serialize)]
pub struct PathGroup {
    /// Of the objects looked at.
    pub share: f64,
    #[serde(flatten)]
    pub chain: Chain,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Branch {
    #[serde(flatten)]
    pub object: ObjectRow,
    pub child_count: usize,
    pub children: Vec<Branch>,
}

impl Heap<'_> {
    pub(crate) fn row(&self, object: ObjectId, node: Option<Node>) -> ObjectRow {
        let (shallow_bytes, retained_bytes) =
            (self.graph.shape(object).bytes, node.map(|node| self.tree.retained(node)));
        ObjectRow {
            address: self.address(object),
            class: self.describe(object),
            shallow_bytes,
            retained_bytes,
            text: None,
            fields: Vec::new(),
        }
    }

    pub(crate) fn short_text(&self, object: ObjectId) -> Option<String> {
        let text = self.graph.text(object)?;
        Some(text.char_indices().nth(LONGEST_TEXT).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end])))
    }

    fn with_values(&self, object: ObjectId, node: Option<Node>, elements: usize) -> ObjectRow {
        let (contents, limit) = (
            self.graph.contents(object),
            if self.census.class(self.graph.class_of(object)).is_array() { elements } else { usize::MAX },
        );
        let fields =
            contents.iter().flat_map(|it| it.values(self.census.dump.id_size)).take(limit).map(|(link, value)| {
                let target = value.address().and_then(|address| self.graph.id(address));
                Reference {
                    field: self.link_text(&link),
                    value: value.to_string(),
                    class: target.map(|it| self.describe(it)),
                    text: target.and_then(|it| self.short_text(it)),
                }
            });
        ObjectRow { text: self.short_text(object), fields: fields.collect(), ..self.row(object, node) }
    }

    fn largest(&self, nodes: impl Iterator<Item = Node>, limit: usize) -> (Vec<Node>, usize) {
        let (mut kept, mut count) = (std::collections::BinaryHeap::new(), 0);
        for entry in nodes.map(|node| (Reverse(self.tree.retained(node)), node)) {
            count += 1;
            if kept.len() < limit {
                kept.push(entry);
            } else if let Some(mut least) = kept.peek_mut().filter(|least| entry < **least) {
                *least = entry;
            }
        }
        (kept.into_sorted_vec().into_iter().map(|(_, node)| node).collect(), count)
    }

    /// The strongly reachable top of the dominator tree, with the `limit` largest children of each node.
    pub fn branches(&self, depth: usize, limit: usize) -> Vec<Branch> {
        self.branches_in(self.tree.with_strength(Strength::Strong), depth.min(DEEPEST), limit)
    }

    fn branches_in(&self, range: Range<Node>, depth: usize, limit: usize) -> Vec<Branch> {
        let branch = |node| Branch {
            object: self.row(self.tree.object(node), Some(node)),
            child_count: self.tree.children(node).count(),
            children: self.branches_in(self.tree.below(node), depth - 1, limit),
        };
        if depth == 0 {
            Vec::new()
        } else {
            self.largest(self.tree.tops(range), limit).0.into_iter().map(branch).collect()
        }
    }

    /// The package may be left out.
    pub(crate) fn classes_named(&self, name: &str) -> Result<FxHashSet<ClassId>, Error> {
        let with = |spell: fn(&str) -> &str| {
            self.census.class_ids().filter(|&class| spell(self.name(class)) == name).collect::<FxHashSet<_>>()
        };
        let found = [with(|it| it), with(names::simple_name)].into_iter().find(|classes| !classes.is_empty());
        found.ok_or_else(|| Error::unknown("class", name, self.names.iter().map(String::as_str)))
    }

    pub(crate) fn object_at(&self, text: &str) -> Result<ObjectId, Error> {
        let address =
            u64::from_str_radix(text.trim_start_matches("0x"), 16).ok().and_then(|address| self.graph.id(address));
        address
            .ok_or_else(|| Error::Invalid(format!("there is no object at `{text}`; --instances CLASS lists addresses")))
    }

    pub fn instances(
        &self,
        class: &str,
        conditions: &[Condition],
        values: bool,
        limit: usize,
    ) -> Result<Instances, Error> {
        let classes = self.classes_named(class)?;
        let passed =
            conditions.iter().map(|condition| self.passing(&classes, condition)).collect::<Result<Vec<_>, _>>()?;
        let is_chosen =
            |id: &ObjectId| classes.contains(&self.graph.class_of(*id)) && passed.iter().all(|ids| ids.contains(id));
        let (count, reachable) = (self.graph.ids().filter(is_chosen).count(), self.tree.nodes(self.tree.all()));
        let nodes = self.largest(reachable.filter(|&node| is_chosen(&self.tree.object(node))), limit).0;
        // These come only after all that are reachable.
        let listed: FxHashSet<_> = nodes.iter().map(|&node| self.tree.object(node)).collect();
        let unreachable = self.graph.ids().filter(|id| is_chosen(id) && !listed.contains(id));
        let objects = nodes
            .into_iter()
            .map(|node| (self.tree.object(node), Some(node)))
            .chain(unreachable.map(|object| (object, None)));
        let row = |(object, node)| if values { self.with_values(object, node, 8) } else { self.row(object, node) };
        Ok(Instances { count, instances: objects.take(limit).map(row).collect() })
    }

    /// A string or a boxed value is compared by what it holds, and an enum by its name.
    fn passing(&self, classes: &FxHashSet<ClassId>, condition: &Condition) -> Result<FxHashSet<ObjectId>, Error> {
        let fields: FxHashMap<_, _> = classes
            .iter()
            .filter_map(|&class| Some((class, self.census.class(class).field(&condition.field)?)))
            .collect();
        if fields.is_empty() {
            let names = classes.iter().flat_map(|&class| &self.census.class(class).fields).map(|field| &*field.name);
            return Err(Error::unknown("field", &condition.field, names));
        }
        let found = self.census.scan(|found: &mut Vec<_>, object, shape| {
            found.extend(
                fields.get(&shape.class).and_then(|it| it.read(object.data)).map(|value| (object.address, value)),
            )
        });
        let is_enum: Vec<_> =
            self.census.class_ids().map(|class| self.census.extends(class, "java.lang.Enum")).collect();
        let held = |target: ObjectId| match (self.graph.class_of(target), self.name(self.graph.class_of(target))) {
            (class, _) if is_enum[class.index()] => self.name_of(target),
            (_, "java.lang.String" | "char[]") => self.graph.text(target),
            (_, name) if is_box(name) => self.graph.field(target, "value").map(|value| value.to_string()),
            _ => None,
        };
        let is_about_address = condition.value == "null" || condition.value.starts_with("0x");
        let spelled = |value: Value| {
            let target = value.address().filter(|_| !is_about_address).and_then(|address| self.graph.id(address));
            target.and_then(held).unwrap_or_else(|| value.to_string())
        };
        Ok(found
            .into_par_iter()
            .flatten()
            .filter(|(_, value)| condition.holds_for_text(&spelled(*value)))
            .filter_map(|(address, _)| self.graph.id(address))
            .collect())
    }

    pub fn object(&self, address: &str, limit: usize) -> Result<ObjectDetail, Error> {
        let object = self.object_at(address)?;
        let (node, mut referrers) = (
            self.tree.node_of(object),
            self.graph.ids().filter(|&id| self.graph.edges(id).any(|edge| edge.target == object)),
        );
        let referrer = |from| Reference {
            field: self.link_text(&self.graph.link_between(from, object)),
            value: self.address(from),
            class: Some(self.describe(from)),
            text: None,
        };
        let listed: Vec<_> = referrers.by_ref().take(limit).map(referrer).collect();
        Ok(ObjectDetail {
            object: ObjectRow { text: self.graph.text(object), ..self.with_values(object, node, limit) },
            reachability: node
                .map_or("unreachable", |node| ["strong", "soft", "weak"][self.tree.strength(node) as usize]),
            referrer_count: listed.len() + referrers.count(),
            referrers: listed,
            chain: self.chain(&Paths::to(self.graph, &[object]), object),
        })
    }

    /// For an address, its path. For a class, the paths of a sample of its instances, the commonest first.
    pub fn paths(&self, target: &str) -> Result<Vec<PathGroup>, Error> {
        let objects = if target.starts_with("0x") {
            vec![self.object_at(target)?]
        } else {
            let classes = self.classes_named(target)?;
            spread(
                &self.graph.ids().filter(|&id| classes.contains(&self.graph.class_of(id))).collect::<Vec<_>>(),
                PATH_SAMPLES,
            )
        };
        let chains = self.common_chains(&Paths::to(self.graph, &objects), &objects);
        let total: usize = chains.iter().map(|(_, count)| count).sum();
        Ok(chains.into_iter().map(|(chain, count)| PathGroup { share: count as f64 / total as f64, chain }).collect())
    }
}
