//! Every object's references, as rows of 32-bit ids.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use jheft_hprof::{Item, Object, ObjectKind, Root, RootKind, Type};
use rustc_hash::FxHashMap;

use crate::Error;
use crate::addresses::Addresses;
use crate::census::{Census, Shape};
use crate::classes::{ClassId, Field};
use crate::column::Column;

/// An edge is its target's id with these two marks.
pub(crate) const LAST: u32 = 1 << 31;
pub(crate) const WEAK: u32 = 1 << 30;
pub(crate) const TARGET: u32 = WEAK - 1;
/// The graph, and the dominators' work at its height.
const BYTES_PER_OBJECT: u64 = 36;
const BYTES_PER_REFERENCE: u64 = 6;
/// The JDK's own loaders, whose classes are never unloaded.
const PERMANENT_LOADERS: [&str; 4] = [
    "ClassLoaders$AppClassLoader",
    "ClassLoaders$PlatformClassLoader",
    "Launcher$AppClassLoader",
    "Launcher$ExtClassLoader",
];

/// An object's rank by address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(crate) u32);

#[derive(Debug, Clone, Copy)]
pub struct Edge {
    pub target: ObjectId,
    pub is_weak: bool,
}

pub struct Graph<'a> {
    pub census: &'a Census<'a>,
    /// A local variable is no root here, but a reference from its thread.
    pub roots: Vec<(ObjectId, RootKind)>,
    /// Each thread's object, by its serial number.
    pub threads: FxHashMap<u32, (ObjectId, Root)>,
    pub(crate) addresses: Addresses,
    pub(crate) rows: Rows,
    shapes: Column<u32>,
    /// The low bits of the position of each object's block.
    pub(crate) blocks: Column<u16>,
}

#[derive(Default)]
pub(crate) struct Rows {
    /// Where each object's edges begin; zero if it has none.
    pub starts: Column<u32>,
    pub edges: Column<u32>,
}

/// The references that an object has beside its fields.
#[derive(Default)]
struct Implied {
    /// By address: a thread's locals, and a loader's classes.
    extra: FxHashMap<u64, Vec<u64>>,
    /// For each class.
    plans: Vec<Plan>,
}

#[derive(Default)]
struct Plan {
    fields: Vec<Field>,
    /// An instance keeps its class alive, which matters only if that can be unloaded.
    class: Option<u32>,
    may_have_extra: bool,
}

impl<'a> Graph<'a> {
    pub fn build(census: &'a Census<'a>) -> Result<Self, Error> {
        let most_edges = check_size(census)?;
        let addresses = Addresses::index(census);
        let count = addresses.count;
        let threads = census.roots.iter().filter(|root| root.kind == RootKind::Thread);
        let threads =
            threads.filter_map(|root| Some((root.thread, (ObjectId(addresses.id(root.address)?), *root)))).collect();
        let (roots, rows, shapes, blocks) = Default::default();
        let mut graph = Self { census, roots, threads, addresses, rows, shapes, blocks };
        let implied = graph.find_roots();
        let (mut starts, mut edges, mut shapes, mut blocks) = (
            Column::<u32>::zeros(count),
            Column::<u32>::zeros(most_edges),
            Column::<u32>::zeros(count),
            Column::<u16>::zeros(count),
        );
        let (shared, used) = ((starts.shared(), edges.shared(), shapes.shared(), blocks.shared()), AtomicUsize::new(1));
        census.each_block("linking", <(Vec<u32>, Vec<(u32, usize)>)>::default, |(row, begun), position, block| {
            let (starts, edges, shapes, blocks) = shared;
            census.walk(
                block,
                #[inline(always)]
                |item| {
                    let before = row.len();
                    let Some((id, shape)) = graph.link(&item, &implied, row) else { return row.truncate(before) };
                    shapes[id as usize].store(shape, Relaxed);
                    blocks[id as usize].store(position as u16, Relaxed);
                    if let Some(last) = row[before..].last_mut() {
                        *last |= LAST;
                        begun.push((id, before));
                    }
                },
            );
            let base = used.fetch_add(row.len(), Relaxed);
            let Some(places) = edges.get(base..base + row.len()) else {
                row.clear();
                return begun.clear();
            };
            places.iter().zip(row.drain(..)).for_each(|(place, edge)| place.store(edge, Relaxed));
            begun.drain(..).for_each(|(id, start)| starts[id as usize].store((base + start) as u32, Relaxed));
        });
        Ok(Self { rows: Rows { starts, edges }, shapes, blocks, ..graph })
    }

    fn find_roots(&mut self) -> Implied {
        let (census, mut implied) = (self.census, Implied::default());
        let mut roots = Vec::new();
        for root in &census.roots {
            match self.threads.get(&root.thread).filter(|_| matches!(root.kind, RootKind::Local | RootKind::JniLocal)) {
                Some((_, thread)) => implied.extra.entry(thread.address).or_default().push(root.address),
                None => roots.push((root.kind, root.address)),
            }
        }
        let is_permanent =
            |shape: &&Shape| PERMANENT_LOADERS.iter().any(|name| census.class(shape.class).name.ends_with(name));
        let permanent: Vec<_> =
            census.shapes.iter().filter(is_permanent).flat_map(|shape| shape.examples.iter().copied()).collect();
        for id in census.class_ids() {
            let class = census.class(id);
            let can_unload = class.loader != 0 && !permanent.contains(&class.loader);
            if can_unload {
                implied.extra.entry(class.loader).or_default().push(class.address);
            } else {
                roots.push((RootKind::SystemClass, class.address));
            }
            implied.plans.push(Plan {
                fields: class.fields.iter().filter(|field| field.ty == Type::Reference).cloned().collect(),
                class: self.addresses.id(class.address).filter(|_| can_unload),
                may_have_extra: census.extends(id, "java.lang.Thread") || census.extends(id, "java.lang.ClassLoader"),
            });
        }
        // Classes come first, so that of two equally short paths the one through a static field is given.
        roots.sort_unstable_by_key(|&(kind, address)| (kind != RootKind::SystemClass, kind, address));
        roots.dedup();
        self.roots = roots.into_iter().filter_map(|(kind, address)| Some((self.id(address)?, kind))).collect();
        implied
    }

    /// Appends an object's edges, and gives its id and shape.
    #[inline(always)]
    fn link(&self, item: &Item, implied: &Implied, row: &mut Vec<u32>) -> Option<(u32, u32)> {
        match item {
            Item::Object(object @ Object { address, kind, data, .. }) => {
                let shape = self.census.shape_id(object)?;
                let plan = &implied.plans[self.census.shapes[shape as usize].class.index()];
                match kind {
                    ObjectKind::Instance => plan.fields.iter().for_each(|field| {
                        self.add(row, field.read(data).and_then(|it| it.address()), u32::from(field.is_weak) * WEAK)
                    }),
                    ObjectKind::Array(Type::Reference) => data
                        .chunks_exact(self.census.dump.id_size)
                        .for_each(|it| self.add(row, Type::Reference.read(it).address(), 0)),
                    ObjectKind::Array(_) => {}
                }
                if plan.may_have_extra {
                    implied
                        .extra
                        .get(address)
                        .into_iter()
                        .flatten()
                        .for_each(|&address| self.add(row, Some(address), 0));
                }
                row.extend(plan.class);
                Some((self.addresses.id(*address)?, shape))
            }
            Item::Class(class) => {
                let statics = class.statics.iter().map(|(.., value)| value.address());
                statics
                    .chain([class.superclass, class.loader].iter().chain(&class.other_references).copied().map(Some))
                    .for_each(|it| self.add(row, it, 0));
                Some((
                    self.addresses.id(class.address)?,
                    (self.census.first_mirror + self.census.classes.by_address.get(&class.address)?.index()) as u32,
                ))
            }
            Item::Root(_) => None,
        }
    }

    #[inline(always)]
    fn add(&self, row: &mut Vec<u32>, address: Option<u64>, mark: u32) {
        if let Some(address) = address
            && let Some(id) = self.addresses.id(address)
        {
            row.push(id | mark);
        }
    }

    pub fn len(&self) -> usize {
        self.addresses.count
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn ids(&self) -> impl Iterator<Item = ObjectId> + use<> {
        (0..self.len() as u32).map(ObjectId)
    }

    #[inline]
    pub fn id(&self, address: u64) -> Option<ObjectId> {
        self.addresses.id(address).map(ObjectId)
    }

    pub fn address(&self, object: ObjectId) -> u64 {
        self.addresses.address(object.0)
    }

    #[inline(always)]
    pub fn shape(&self, object: ObjectId) -> &'a Shape {
        &self.census.shapes[self.shapes[object.0 as usize] as usize]
    }

    #[inline(always)]
    pub fn class_of(&self, object: ObjectId) -> ClassId {
        self.shape(object).class
    }

    #[inline(always)]
    pub fn edges(&self, object: ObjectId) -> impl Iterator<Item = Edge> {
        self.rows.of(object.0).map(|edge| Edge { target: ObjectId(edge & TARGET), is_weak: edge & WEAK != 0 })
    }
}

impl Rows {
    #[inline(always)]
    pub fn of(&self, object: u32) -> impl Iterator<Item = u32> {
        let (edges, mut next) = (&*self.edges, self.starts[object as usize] as usize);
        std::iter::from_fn(move || {
            let edge = *edges.get(next).filter(|_| next != 0)?;
            next = if edge & LAST == 0 { next + 1 } else { 0 };
            Some(edge)
        })
    }
}

/// Refuses what would not fit, and gives a bound on the number of edges.
fn check_size(census: &Census) -> Result<usize, Error> {
    let slots = |shape: &Shape| {
        let class = census.class(shape.mirror_of.unwrap_or(shape.class));
        let is_primitive = class.name.len() == 2 && class.is_array();
        let fields = class.fields.iter().filter(|field| field.ty == Type::Reference).count();
        match shape.mirror_of {
            Some(_) => (class.statics.len() + class.record.other_references.len() + 3) as u64,
            None => u64::from(shape.length) * u64::from(!is_primitive) + fields as u64 + 1,
        }
    };
    let objects: u64 = census.shapes.iter().map(|shape| shape.count).sum();
    // No more than the file has room for, whatever its classes claim.
    let room = 2 * census.input.bytes().len() as u64 / census.dump.id_size as u64;
    let edges = census.shapes.iter().map(|shape| shape.count * slots(shape)).sum::<u64>().min(room)
        + census.roots.len() as u64
        + 1;
    let needed = objects * BYTES_PER_OBJECT
        + (edges - edges.min(objects)) * BYTES_PER_REFERENCE
        + Addresses::bytes_needed(census);
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let available = system
        .available_memory()
        .min(system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss)));
    let refuse =
        |why: String| Err(Error::Refused(census.input.name().to_owned(), format!("{why}; --histogram still works")));
    if objects > TARGET.into() || edges > u32::MAX.into() {
        refuse(format!("it has {objects} objects and up to {edges} references, and the limits are 2^30 and 2^32"))
    } else if needed > available && available > 0 {
        refuse(format!(
            "its {objects} objects need about {} MiB of memory, and {} MiB are available",
            needed >> 20,
            available >> 20
        ))
    } else {
        Ok(edges as usize)
    }
}
