//! What a heap segment holds.

use std::ops::Range;

use crate::class::ClassRecord;
use crate::cursor::{Cursor, Malformed};
use crate::dump::Dump;
use crate::value::Type;

pub enum Item<'a> {
    Object(Object<'a>),
    Class(Box<ClassRecord>),
    Root(Root),
}

impl Item<'_> {
    /// Of an object or a class. A root has none of its own.
    #[inline(always)]
    pub fn address(&self) -> Option<u64> {
        match self {
            Self::Object(object) => Some(object.address),
            Self::Class(class) => Some(class.address),
            Self::Root(_) => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub address: u64,
    pub kind: ObjectKind,
    /// Its class's address; zero for an array of primitives.
    pub class: u64,
    /// Zero for an instance.
    pub length: u32,
    /// The fields, its own class's first, or the elements.
    pub data: &'a [u8],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObjectKind {
    Instance,
    Array(Type),
}

#[derive(Debug, Clone, Copy)]
pub struct Root {
    pub address: u64,
    pub kind: RootKind,
    /// A serial number, for the kinds that have one.
    pub thread: u32,
    /// For a local, the frame's depth; for a thread, its stack trace's serial number.
    pub detail: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RootKind {
    Thread,
    SystemClass,
    Local,
    JniLocal,
    JniGlobal,
    Monitor,
    Other,
}

impl Dump<'_> {
    /// Visits the items from the start of `range` until it ends or `limit` is passed. Gives where it stopped.
    #[inline(always)]
    pub fn walk<'a>(
        &'a self,
        range: Range<usize>,
        limit: usize,
        mut visit: impl FnMut(Item<'a>),
    ) -> Result<usize, Malformed> {
        let mut cursor = self.cursor(range.clone());
        while cursor.position < range.end.min(limit) {
            let offset = cursor.position;
            // With a constant size, reading an id is one instruction.
            let parsed = if self.id_size == 8 { item::<8>(&mut cursor) } else { item::<4>(&mut cursor) };
            match parsed {
                Some(Some(item)) => visit(item),
                Some(None) => {}
                None => return Err(Malformed { offset, expected: "a whole object, class or root" }),
            }
        }
        Ok(cursor.position)
    }
}

#[inline(always)]
fn item<'a, const ID: usize>(cursor: &mut Cursor<'a>) -> Option<Option<Item<'a>>> {
    let tag = cursor.number(1)?;
    if !matches!(tag, 0x21..=0x23 | 0xc3) {
        return rare_item(tag, cursor);
    }
    let (address, _trace) = (cursor.number(ID)?, cursor.take(4)?);
    let (kind, class, length, size) = match tag {
        0x21 => (ObjectKind::Instance, cursor.number(ID)?, 0, cursor.u32()? as usize),
        0x22 => {
            let length = cursor.u32()?;
            (ObjectKind::Array(Type::Reference), cursor.number(ID)?, length, length as usize * ID)
        }
        // Android's 0xc3 is an array without its elements.
        _ => {
            let (length, ty) = (cursor.u32()?, Type::with_code(cursor.number(1)?).filter(|&ty| ty != Type::Reference)?);
            (ObjectKind::Array(ty), 0, length, if tag == 0x23 { length as usize * ty.size(ID) } else { 0 })
        }
    };
    Some(Some(Item::Object(Object { address, kind, class, length, data: cursor.take(size)? })))
}

#[inline(never)]
fn rare_item<'a>(tag: u64, cursor: &mut Cursor<'a>) -> Option<Option<Item<'a>>> {
    // With the number of 32-bit words after the address.
    let (kind, words) = match tag {
        0x20 => return ClassRecord::parse(cursor).map(|class| Some(Item::Class(class))),
        // Android's note of which heap follows, and its mark on an unreachable object.
        0xfe => return cursor.take(4 + cursor.id_size).map(|_| None),
        0x90 => return cursor.id().map(|_| None),
        0x01 => (RootKind::JniGlobal, cursor.id_size / 4),
        0x02 => (RootKind::JniLocal, 2),
        0x03 => (RootKind::Local, 2),
        0x04 | 0x06 => (RootKind::Other, 1),
        0x05 => (RootKind::SystemClass, 0),
        0x07 => (RootKind::Monitor, 0),
        0x08 => (RootKind::Thread, 2),
        0x8e => (RootKind::Monitor, 2),
        0x89..=0x8d | 0xff => (RootKind::Other, 0),
        _ => return None,
    };
    let (address, mut extra) = (cursor.id()?, [0; 2]);
    for word in &mut extra[..words] {
        *word = cursor.u32()?;
    }
    Some(Some(Item::Root(Root { address, kind, thread: extra[0], detail: extra[1] })))
}
