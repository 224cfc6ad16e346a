//! Walking a heap's dominator tree.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::OnceLock;

use jheft_heap::hprof::{ObjectKind, Type};
use jheft_heap::{Contents, Node, ObjectId, Strength};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::page::whole;
use super::{Page, Recent, Window};
use crate::error::Error;
use crate::heap::{ClassRow, Heap, HeapReport, ObjectDetail, ObjectRow};
use crate::query::Cell;

/// To name the elements of a larger array, every page would have to look through all of it.
const MOST_NAMED: usize = 100_000;
const DOMINATORS: usize = 50;
const LONGEST_TEXT: usize = 10_000;

pub struct HeapExplorer<'a> {
    pub heap: &'a Heap<'a>,
    report: OnceLock<HeapReport>,
    /// Whether to give the text of strings and the elements of primitive arrays, which may be secrets.
    pub values: bool,
    /// Largest first.
    lists: Recent<Vec<Node>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TreeRow {
    #[serde(flatten)]
    pub object: ObjectRow,
    pub child_count: usize,
    /// By which its dominator refers to it, if it does so directly.
    pub field: Option<String>,
}

/// An object or, without an address, the small siblings of one class.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tile {
    pub class: String,
    pub address: Option<String>,
    pub instances: u64,
    pub retained_bytes: u64,
    pub children: Vec<Tile>,
}

#[derive(Serialize)]
pub struct PlacedObject {
    #[serde(flatten)]
    pub detail: ObjectDetail,
    /// The nearest ones, outermost first.
    pub dominators: Vec<ObjectRow>,
}

impl<'a> HeapExplorer<'a> {
    pub fn new(heap: &'a Heap<'a>, values: bool) -> Self {
        Self { heap, report: OnceLock::new(), values, lists: Recent::keeping(32) }
    }

    pub fn report(&self) -> &HeapReport {
        self.report.get_or_init(|| self.heap.report())
    }

    /// Sorts by `class`, `instances`, `shallow` or `retained`.
    pub fn classes(&self, window: &Window) -> Page<&ClassRow> {
        let cell = |row: &ClassRow, column: &str| match column {
            "instances" => whole(row.instances),
            "shallow" => whole(row.shallow_bytes),
            "retained" => whole(row.retained_bytes.unwrap_or(0)),
            _ => Cell::Text(row.class.clone()),
        };
        window.page(&self.report().histogram, |row| row.class.clone(), cell)
    }

    /// What an object dominates directly or, without an address, the top of the strongly reachable heap.
    pub fn children(&self, address: Option<&str>, window: &Window) -> Result<Page<TreeRow>, Error> {
        let (parent, below) = self.below(address)?;
        let (count, nodes) = self.largest(&below, || self.heap.tree.tops(below.clone()).collect(), window);
        let mut fields: FxHashMap<_, _> =
            nodes.iter().map(|&node| (self.heap.graph.address(self.heap.tree.object(node)), None)).collect();
        let contents = parent
            .filter(|_| count <= MOST_NAMED)
            .and_then(|parent| self.heap.graph.contents(self.heap.tree.object(parent)));
        for (link, value) in contents.iter().flat_map(|it| it.values(self.heap.census.dump.id_size)) {
            if let Some(field) = value.address().and_then(|address| fields.get_mut(&address)) {
                field.get_or_insert_with(|| self.heap.link_text(&link));
            }
        }
        let field = |node| fields[&self.heap.graph.address(self.heap.tree.object(node))].clone();
        Ok(Page { count, rows: nodes.into_par_iter().map(|node| self.tree_row(node, field(node))).collect() })
    }

    /// The reachable instances of a class.
    pub fn instances(&self, class: &str, window: &Window) -> Result<Page<TreeRow>, Error> {
        let (Heap { graph, tree, .. }, classes) = (self.heap, self.heap.classes_named(class)?);
        let all =
            || tree.nodes(tree.all()).filter(|&node| classes.contains(&graph.class_of(tree.object(node)))).collect();
        let (count, nodes) = self.largest(class, all, window);
        Ok(Page { count, rows: nodes.into_par_iter().map(|node| self.tree_row(node, None)).collect() })
    }

    /// Leaves out what has less than the share `smallest` of the whole, or lies deeper than `depth`.
    pub fn treemap(&self, address: Option<&str>, smallest: f64, depth: usize) -> Result<Tile, Error> {
        let (tree, (top, below)) = (&self.heap.tree, self.below(address)?);
        let bytes = top.map_or_else(|| tree.bytes(below.clone()), |node| tree.retained(node));
        let least = ((bytes as f64 * smallest) as u64).max(1);
        Ok(top.map(|node| self.tile(node, least, depth)).unwrap_or_else(|| Tile {
            class: "Strongly reachable heap".into(),
            address: None,
            instances: 1,
            retained_bytes: bytes,
            children: self.tiles(below, least, depth),
        }))
    }

    pub fn object(&self, address: &str, limit: usize) -> Result<PlacedObject, Error> {
        let (tree, object) = (&self.heap.tree, self.heap.object_at(address)?);
        let mut detail = self.heap.object(address, limit)?;
        let row = &mut detail.object;
        row.text = row.text.as_ref().filter(|_| self.values).map(|text| text.chars().take(LONGEST_TEXT).collect());
        if !self.values {
            row.fields.iter_mut().for_each(|field| field.text = None);
            if self.is_primitive_array(object) {
                row.fields.clear();
            }
        }
        let (mut dominators, mut within) = (VecDeque::new(), tree.all());
        if let Some(node) = tree.node_of(object) {
            while let Some(above) = tree.tops(within).find(|&top| tree.below(top).contains(&node)) {
                dominators.drain(..usize::from(dominators.len() == DOMINATORS));
                dominators.push_back(above);
                within = tree.below(above);
            }
        }
        let dominators = dominators.into_iter().map(|node| self.heap.row(tree.object(node), Some(node)));
        Ok(PlacedObject { detail, dominators: dominators.collect() })
    }

    fn is_primitive_array(&self, object: ObjectId) -> bool {
        let Some(Contents::Object(object, _)) = self.heap.graph.contents(object) else { return false };
        matches!(object.kind, ObjectKind::Array(ty) if ty != Type::Reference)
    }

    fn below(&self, address: Option<&str>) -> Result<(Option<Node>, Range<Node>), Error> {
        let tree = &self.heap.tree;
        let Some(address) = address else { return Ok((None, tree.with_strength(Strength::Strong))) };
        let node = tree.node_of(self.heap.object_at(address)?);
        let node = node.ok_or_else(|| Error::NoData(format!("{address} is unreachable, so it retains nothing")))?;
        Ok((Some(node), tree.below(node)))
    }

    /// How many nodes a list has, and those in the window.
    fn largest(
        &self,
        name: impl std::fmt::Debug,
        nodes: impl FnOnce() -> Vec<Node>,
        window: &Window,
    ) -> (usize, Vec<Node>) {
        let Ok(list) = self.lists.get(name, || {
            let mut nodes = nodes();
            nodes.par_sort_by_cached_key(|&node| Reverse(self.heap.tree.retained(node)));
            Ok::<_, Infallible>(nodes)
        });
        (list.len(), window.of(&list).to_vec())
    }

    fn tree_row(&self, node: Node, field: Option<String>) -> TreeRow {
        let object = self.heap.tree.object(node);
        let text = self.values.then(|| self.heap.short_text(object)).flatten();
        let object = ObjectRow { text, ..self.heap.row(object, Some(node)) };
        TreeRow { object, child_count: self.heap.tree.children(node).count(), field }
    }

    fn tile(&self, node: Node, least: u64, depth: usize) -> Tile {
        let ObjectRow { address, class, .. } = self.heap.row(self.heap.tree.object(node), None);
        let children = self.tiles(self.heap.tree.below(node), least, depth);
        Tile { class, address: Some(address), instances: 1, retained_bytes: self.heap.tree.retained(node), children }
    }

    fn tiles(&self, range: Range<Node>, least: u64, depth: usize) -> Vec<Tile> {
        let (Heap { graph, tree, .. }, mut tiles) = (self.heap, Vec::new());
        let mut small: FxHashMap<_, (ObjectId, u64, u64)> = FxHashMap::default();
        for node in tree.tops(range).take_while(|_| depth > 0) {
            let (object, bytes) = (tree.object(node), tree.retained(node));
            if bytes >= least {
                tiles.push(self.tile(node, least, depth - 1));
            } else {
                let group = small.entry(graph.class_of(object)).or_insert((object, 0, 0));
                (group.1, group.2) = (group.1 + 1, group.2 + bytes);
            }
        }
        tiles.extend(small.into_values().filter(|(.., bytes)| *bytes >= least).map(
            |(object, instances, retained_bytes)| {
                let is_class = graph.shape(object).mirror_of.is_some();
                let class = if is_class { "java.lang.Class".into() } else { self.heap.describe(object) };
                Tile { class, address: None, instances, retained_bytes, children: Vec::new() }
            },
        ));
        tiles.sort_by(|a, b| b.retained_bytes.cmp(&a.retained_bytes).then_with(|| a.class.cmp(&b.class)));
        tiles
    }
}
