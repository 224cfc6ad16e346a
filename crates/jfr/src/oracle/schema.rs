//! Today's declarations for a chunk's old types, and how to carry each value over.

use rustc_hash::FxHashMap;

use super::descriptor::{Data, Descriptor, EventType, Member, PoolType, Producer};
use super::names::{self, Renames};
use crate::declare::Node;

/// The ids of constant pools that the format fixes.
pub const THREADS: u32 = 7;
pub const JAVA_THREADS: u32 = 8;
pub const STACKS: u32 = 9;
const CLASSES: u32 = 10;
/// The id of the event for lost data, which no producer declares.
pub const LOST: u32 = 2;

const THREAD: &str = "java.lang.Thread";
pub const LOADER: &str = "jdk.types.ClassLoader";
pub const SETTING: &str = "jdk.ActiveSetting";
pub const DATA_LOSS: &str = "jdk.DataLoss";
pub const GROUP: &str = "jdk.types.ThreadGroup";
const CLASS: &str = "java.lang.Class";
const STRING: &str = "java.lang.String";
const EVENT: &str = "jdk.jfr.Event";
const ANNOTATION: &str = "java.lang.annotation.Annotation";

const DEEPEST: usize = 16;
const MOST_FIELDS: u64 = 1 << 16;
const FIRST_ID: u64 = 20;

/// How one old value is read.
#[derive(Clone, Copy)]
pub enum Step {
    Plain(Data),
    /// A key of this many bytes into a pool.
    Key(usize, u32),
    /// The same for a class that stands for the loader that is its instance.
    Loader(usize, u32),
    /// A position in [`Schema::structures`].
    Structure(usize),
}

pub struct Conversion {
    pub name: String,
    pub step: Step,
    pub is_array: bool,
}

pub struct Converted<'a, T> {
    pub old: &'a T,
    pub id: u64,
    pub fields: Vec<Conversion>,
}

#[derive(Default)]
pub struct Schema<'a> {
    pub events: FxHashMap<u32, Converted<'a, EventType<'a>>>,
    pub pools: FxHashMap<u32, Converted<'a, PoolType<'a>>>,
    pub structures: Vec<Vec<Conversion>>,
    /// By the address of the old members: the type's id, and its position in `structures`.
    known_structures: FxHashMap<usize, (u64, usize)>,
    /// The pools whose constants only lead to a thread.
    pub thread_pools: Vec<u32>,
    ids: FxHashMap<String, u64>,
    classes: Vec<Node>,
    count: u64,
}

impl<'a> Schema<'a> {
    pub fn new(descriptor: &'a Descriptor<'a>) -> Option<Self> {
        let mut schema = Self::default();
        let pools = || descriptor.producers.iter().flat_map(|it| it.pools.iter().map(move |pool| (it, pool)));
        for (_, old) in pools() {
            let is_thread = matches!(old.id, THREADS | JAVA_THREADS) || old.name == "VMThread";
            schema.thread_pools.extend(is_thread.then_some(old.id));
            let id = if is_thread { schema.id(THREAD) } else { schema.id(&names::ty(&old.name).0) };
            schema.pools.insert(old.id, Converted { old, id, fields: Vec::new() });
        }
        schema.declare_basics();
        pools().try_for_each(|(producer, pool)| schema.declare_pool(producer, pool))?;
        for producer in &descriptor.producers {
            producer.events.iter().try_for_each(|event| schema.declare_event(producer, event))?;
        }
        Some(schema)
    }

    pub fn take_metadata(&mut self, descriptor: &Descriptor) -> Vec<u8> {
        let region =
            Node::new("region").with("locale", &descriptor.locale).with("gmtOffset", descriptor.utc_offset_millis);
        let types = Node::new("metadata").holding(self.classes.drain(..));
        Node::new("root").holding([types, region]).into_record(descriptor.start_ticks)
    }

    pub fn id_of(&self, name: &str) -> Option<u64> {
        self.ids.get(name).copied()
    }

    /// The id of the one type with this name.
    fn id(&mut self, name: &str) -> u64 {
        self.ids.get(name).copied().unwrap_or_else(|| {
            let id = self.new_id();
            self.ids.insert(name.to_owned(), id);
            id
        })
    }

    fn new_id(&mut self) -> u64 {
        self.count += 1;
        FIRST_ID + self.count
    }

    fn class(&mut self, name: &str) -> Node {
        Node::new("class").with("name", name).with("id", self.id(name))
    }

    fn field(&mut self, name: &str, ty: &str) -> Node {
        Node::new("field").with("name", name).with("class", self.id(ty))
    }

    fn constant(&mut self, name: &str, ty: &str) -> Node {
        self.field(name, ty).with("constantPool", true)
    }

    fn annotation(&mut self, name: &str, value: &str) -> Node {
        Node::new("annotation").with("class", self.id(&format!("jdk.jfr.{name}"))).with_if(
            !value.is_empty(),
            "value",
            value,
        )
    }

    fn described(&mut self, node: Node, label: &str, description: &str) -> Node {
        let texts = [("Label", label), ("Description", description)].into_iter().filter(|(_, text)| !text.is_empty());
        node.holding(texts.map(|(name, text)| self.annotation(name, text)))
    }

    fn ticks(&mut self, name: &str, label: &str, unit: &str) -> Node {
        let field = self.field(name, "long").holding([self.annotation(unit, "TICKS")]);
        self.described(field, label, "")
    }

    fn declare_basics(&mut self) {
        let mut classes: Vec<_> = ["boolean", "byte", "char", "short", "int", "long", "float", "double", STRING]
            .map(|it| self.class(it))
            .into();
        let with_value = ["Label", "Description", "Category", "Timestamp", "Timespan", "DataAmount"];
        for name in with_value.into_iter().chain(["Percentage", "MemoryAddress", "Unsigned", "Relational"]) {
            let value = with_value
                .contains(&name)
                .then(|| self.field("value", STRING).with_if(name == "Category", "dimension", 1));
            classes.push(self.class(&format!("jdk.jfr.{name}")).with("superType", ANNOTATION).holding(value));
        }
        let thread = [("osName", STRING), ("osThreadId", "long"), ("javaName", STRING), ("javaThreadId", "long")];
        let thread = thread.map(|(name, ty)| self.field(name, ty));
        let group = self.ids.contains_key(GROUP).then(|| self.constant("group", GROUP));
        classes.push(self.class(THREAD).holding(thread).holding(group));
        if self.ids.contains_key(CLASS) {
            classes.push(self.class(LOADER).holding([self.constant("type", CLASS), self.field("name", STRING)]));
        }
        let start = self.ticks("startTime", "Start Time", "Timestamp");
        let amount = self.field("amount", "long").holding([self.annotation("DataAmount", "BYTES")]);
        let fields = [start, self.constant("eventThread", THREAD), amount];
        classes.push(self.class(DATA_LOSS).with("superType", EVENT).holding(fields));
        self.classes.extend(classes);
    }

    fn declare_pool(&mut self, producer: &'a Producer, old: &PoolType) -> Option<()> {
        let (name, renames) = names::ty(&old.name);
        let (nodes, fields) = self.members(producer, old.structure, renames, 0)?;
        if !self.thread_pools.contains(&old.id) {
            let is_simple = matches!(fields[..], [Conversion { step: Step::Plain(_), is_array: false, .. }]);
            let class = self.class(&name).with_if(is_simple, "simpleType", true).holding(nodes);
            let class = self.described(class, &old.label, "");
            self.classes.push(class);
        }
        self.pools.get_mut(&old.id)?.fields = fields;
        Some(())
    }

    fn declare_event(&mut self, producer: &'a Producer, old: &'a EventType) -> Option<()> {
        let ((name, renames), id) = (names::event(&producer.address, &old.path), self.new_id());
        let (mut nodes, fields) = self.members(producer, old.structure, renames, 0)?;
        if name == SETTING {
            nodes = [("id", "long"), ("name", STRING), ("value", STRING)].map(|(name, ty)| self.field(name, ty)).into();
        }
        let stack = if old.has_stack { Some(self.pools.get(&STACKS)?.id) } else { None };
        let common = [
            Some(self.ticks("startTime", "Start Time", "Timestamp")),
            old.has_start.then(|| self.ticks("duration", "Duration", "Timespan")),
            old.has_thread.then(|| self.constant("eventThread", THREAD)),
            stack.map(|id| Node::new("field").with("name", "stackTrace").with("class", id).with("constantPool", true)),
        ];
        let categories = names::categories(&old.path).into_iter().enumerate();
        let category =
            categories.fold(self.annotation("Category", ""), |it, (at, name)| it.with(format!("value-{at}"), name));
        let class = Node::new("class").with("name", &name).with("id", id).with("superType", EVENT);
        let class = self.described(class, &old.label, &old.description).holding([category]);
        self.classes.push(class.holding(common.into_iter().flatten()).holding(nodes));
        self.ids.entry(name).or_insert(id);
        self.events.insert(old.id, Converted { old, id, fields });
        Some(())
    }

    fn members(
        &mut self,
        producer: &'a Producer,
        structure: usize,
        renames: Renames,
        depth: usize,
    ) -> Option<(Vec<Node>, Vec<Conversion>)> {
        let members = producer.structures.get(structure).filter(|_| depth < DEEPEST)?;
        // Many types may share one large structure, and a small file must not declare without end.
        self.count += members.len() as u64;
        (self.count < MOST_FIELDS).then_some(())?;
        members.iter().map(|it| self.member(producer, it, names::field(renames, &it.name), depth)).collect()
    }

    fn member(&mut self, producer: &'a Producer, old: &Member, name: &str, depth: usize) -> Option<(Node, Conversion)> {
        let (is_array, mut annotations) = (matches!(old.data, Data::Array | Data::Structures), Vec::new());
        let data = if old.data == Data::Array { Data::with_code(old.detail)? } else { old.data };
        let (ty, step) = match (data, self.pools.get(&old.content).map(|pool| pool.id)) {
            (Data::Structure | Data::Structures, _) if old.data != Data::Array => {
                self.structure(producer, old, depth).map(|(id, at)| (id, Step::Structure(at)))?
            }
            (Data::Signed(size) | Data::Unsigned(size), Some(id)) => {
                if old.content == CLASSES && name.ends_with("Loader") && self.ids.contains_key(LOADER) {
                    (self.id(LOADER), Step::Loader(size, old.content))
                } else {
                    (id, Step::Key(size, old.content))
                }
            }
            _ => {
                let unit = unit(old.content, name)
                    .into_iter()
                    .chain(matches!(data, Data::Unsigned(_)).then_some(("Unsigned", "")));
                annotations.extend(unit.map(|(name, value)| self.annotation(name, value)));
                let relation =
                    old.detail.checked_sub(1).filter(|_| !is_array).and_then(|at| producer.relations.get(at));
                annotations.extend(relation.map(|address| self.relation(address)));
                (self.id(primitive(data)?), Step::Plain(data))
            }
        };
        let node = Node::new("field").with("name", name).with("class", ty).with_if(is_array, "dimension", 1);
        let node = node.with_if(matches!(step, Step::Key(..) | Step::Loader(..)), "constantPool", true);
        let node = self.described(node, &old.label, &old.description).holding(annotations);
        Some((node, Conversion { name: name.to_owned(), step, is_array }))
    }

    /// An empty one is refused: it would take no bytes, so nothing would bound the work on it.
    fn structure(&mut self, producer: &'a Producer, user: &Member, depth: usize) -> Option<(u64, usize)> {
        let address = producer.structures.get(user.detail).filter(|members| !members.is_empty())?.as_ptr().addr();
        if !self.known_structures.contains_key(&address) {
            let (name, renames) = names::ty(&user.name);
            let ((nodes, fields), id) = (self.members(producer, user.detail, renames, depth + 1)?, self.new_id());
            self.classes.push(Node::new("class").with("name", name).with("id", id).holding(nodes));
            self.known_structures.insert(address, (id, self.structures.len()));
            self.structures.push(fields);
        }
        self.known_structures.get(&address).copied()
    }

    fn relation(&mut self, address: &str) -> Node {
        let name = names::relation(address);
        if !self.ids.contains_key(&name) {
            let class = self.class(&name).with("superType", ANNOTATION).holding([self.annotation("Relational", "")]);
            self.classes.push(class);
        }
        Node::new("annotation").with("class", self.id(&name))
    }
}

fn primitive(data: Data) -> Option<&'static str> {
    Some(match data {
        Data::Boolean => "boolean",
        Data::Signed(size) | Data::Unsigned(size) => ["byte", "short", "int", "long"][size.ilog2() as usize],
        Data::Float(4) => "float",
        Data::Float(_) => "double",
        Data::Utf8 | Data::Utf16 => STRING,
        Data::Array | Data::Structure | Data::Structures => return None,
    })
}

fn unit(content: u32, field: &str) -> Option<(&'static str, &'static str)> {
    Some(match (content, field) {
        (1, _) => ("DataAmount", "BYTES"),
        // JRockit declares the JVM's start as a length of time.
        (2, _) | (3, "jvmStartTime") => ("Timestamp", "MILLISECONDS_SINCE_EPOCH"),
        (3, _) => ("Timespan", "MILLISECONDS"),
        (4, _) => ("Timespan", "NANOSECONDS"),
        (5, _) => ("Timespan", "TICKS"),
        (6, _) => ("MemoryAddress", ""),
        (11, _) => ("Percentage", ""),
        _ => return None,
    })
}
