//! Single objects, read again from the file.

use std::sync::Arc;

use jheft_hprof::{Item, Object, ObjectKind, RootKind, Type, Value};

use crate::classes::Class;
use crate::graph::{Graph, ObjectId};

pub enum Contents<'a> {
    Object(Object<'a>, &'a Class),
    /// A class's own object, whose fields are the static ones.
    Mirror(&'a Class),
}

/// How one object refers to another.
#[derive(Debug, Clone, PartialEq)]
pub enum Link {
    Field(Arc<str>),
    Static(Arc<str>),
    Element(usize),
    /// With the serial number of its thread and the depth of its frame.
    Local(u32, u32),
    /// What the JVM itself keeps: an instance's class, a class's loader, a loader's classes.
    Internal(&'static str),
}

impl Contents<'_> {
    /// Every field or element.
    pub fn values(&self, id_size: usize) -> Box<dyn Iterator<Item = (Link, Value)> + '_> {
        match self {
            Self::Mirror(class) => {
                Box::new(class.statics.iter().map(|(name, _, value)| (Link::Static(name.clone()), *value)))
            }
            Self::Object(Object { kind: ObjectKind::Array(ty), data, .. }, _) => Box::new(
                data.chunks_exact(ty.size(id_size))
                    .enumerate()
                    .map(|(index, bytes)| (Link::Element(index), ty.read(bytes))),
            ),
            Self::Object(object, class) => Box::new(
                class
                    .fields
                    .iter()
                    .filter_map(|field| Some((Link::Field(field.name.clone()), field.read(object.data)?))),
            ),
        }
    }
}

impl<'a> Graph<'a> {
    pub fn contents(&self, id: ObjectId) -> Option<Contents<'a>> {
        let (census, shape, address) = (self.census, self.shape(id), self.address(id));
        if let Some(class) = shape.mirror_of {
            return Some(Contents::Mirror(census.class(class)));
        }
        census.blocks.iter().skip(self.blocks[id.0 as usize].into()).step_by(1 << 16).find_map(|block| {
            let mut found = None;
            census.walk(block, |item| match item {
                Item::Object(object) if object.address == address => {
                    found = Some(Contents::Object(object, census.class(shape.class)))
                }
                _ => {}
            });
            found
        })
    }

    pub fn field(&self, id: ObjectId, name: &str) -> Option<Value> {
        let Contents::Object(object, class) = self.contents(id)? else { return None };
        class.field(name)?.read(object.data)
    }

    /// The object that a field refers to.
    pub fn follow(&self, id: ObjectId, name: &str) -> Option<ObjectId> {
        self.id(self.field(id, name)?.address()?)
    }

    /// The text of a `String` or a `char[]`.
    pub fn text(&self, id: ObjectId) -> Option<String> {
        let Contents::Object(mut object, class) = self.contents(id)? else { return None };
        let number = |name| class.field(name)?.read(object.data)?.integer().and_then(|it| usize::try_from(it).ok());
        let (coder, offset, count) = (number("coder"), number("offset"), number("count"));
        if class.name == "java.lang.String" {
            let Contents::Object(array, _) =
                self.contents(self.id(class.field("value")?.read(object.data)?.address()?)?)?
            else {
                return None;
            };
            object = array;
        }
        let units = |decode: fn([u8; 2]) -> u16| object.data.as_chunks().0.iter().copied().map(decode);
        Some(match (object.kind, class.name == "java.lang.String") {
            // Until Java 7 strings shared their arrays.
            (ObjectKind::Array(Type::Char), _) => String::from_utf16_lossy(
                &units(u16::from_be_bytes)
                    .skip(offset.unwrap_or(0))
                    .take(offset.and(count).unwrap_or(usize::MAX))
                    .collect::<Vec<_>>(),
            ),
            (ObjectKind::Array(Type::Byte), true) if coder == Some(1) => {
                String::from_utf16_lossy(&units(u16::from_le_bytes).collect::<Vec<_>>())
            }
            (ObjectKind::Array(Type::Byte), true) => object.data.iter().map(|&byte| char::from(byte)).collect(),
            _ => return None,
        })
    }

    /// For two objects with an edge between them.
    pub fn link_between(&self, from: ObjectId, to: ObjectId) -> Link {
        let (address, contents) = (self.address(to), self.contents(from));
        let named = contents
            .as_ref()
            .and_then(|it| it.values(self.census.dump.id_size).find(|(_, value)| value.address() == Some(address)));
        let local = || {
            let locals =
                self.census.roots.iter().filter(|root| {
                    root.address == address && matches!(root.kind, RootKind::Local | RootKind::JniLocal)
                });
            // The outermost frame that has it is the one that owns it.
            let own = locals.filter(|root| self.threads.get(&root.thread).is_some_and(|(thread, _)| *thread == from));
            own.max_by_key(|root| root.detail as i32).map(|root| Link::Local(root.thread, root.detail))
        };
        named.map(|(link, _)| link).or_else(local).unwrap_or(Link::Internal(
            match (&contents, self.shape(to).mirror_of) {
                (Some(Contents::Mirror(class)), _) if class.loader == address => "<loader>",
                (Some(Contents::Mirror(_)), Some(_)) => "<superclass>",
                (Some(Contents::Mirror(_)), None) => "<constant>",
                (_, mirrored) if mirrored == Some(self.class_of(from)) => "<class>",
                _ => "<loaded class>",
            },
        ))
    }
}
