//! The record that ends a chunk of format 0.9: its types, as each producer of events declares them, and its clock.

use std::borrow::Cow;

use crate::cursor::{Cursor, java_utf8};
use crate::error::Parsed;

pub struct Descriptor<'a> {
    pub producers: Vec<Producer<'a>>,
    pub start_millis: i64,
    pub end_millis: i64,
    pub start_ticks: i64,
    pub ticks_per_second: i64,
    /// From the chunk's start; zero if there is none.
    pub last_checkpoint: usize,
    pub locale: Cow<'a, str>,
    pub utc_offset_millis: i32,
}

pub struct Producer<'a> {
    pub address: Cow<'a, str>,
    pub relations: Vec<Cow<'a, str>>,
    pub structures: Vec<Vec<Member<'a>>>,
    pub events: Vec<EventType<'a>>,
    pub pools: Vec<PoolType<'a>>,
}

pub struct Member<'a> {
    pub name: Cow<'a, str>,
    pub label: Cow<'a, str>,
    pub description: Cow<'a, str>,
    pub data: Data,
    /// A unit, or a constant pool's id.
    pub content: u32,
    /// For a structure its index, for an array its items' code, and otherwise a relation's index from 1.
    pub detail: usize,
}

pub struct EventType<'a> {
    pub id: u32,
    pub label: Cow<'a, str>,
    pub description: Cow<'a, str>,
    pub path: Cow<'a, str>,
    pub has_start: bool,
    pub has_thread: bool,
    pub has_stack: bool,
    pub is_periodic: bool,
    pub structure: usize,
}

pub struct PoolType<'a> {
    pub id: u32,
    pub name: Cow<'a, str>,
    pub label: Cow<'a, str>,
    pub key: Data,
    pub structure: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Data {
    Boolean,
    /// With its size in bytes.
    Signed(usize),
    Unsigned(usize),
    Float(usize),
    Utf8,
    Utf16,
    Array,
    Structure,
    Structures,
}

impl Data {
    pub fn with_code(code: usize) -> Option<Self> {
        Some(match code {
            0 => Self::Boolean,
            1 | 3 | 5 | 7 => Self::Signed(1 << (code / 2)),
            2 | 4 | 6 | 8 => Self::Unsigned(1 << (code / 2 - 1)),
            9 => Self::Float(4),
            10 => Self::Float(8),
            _ => *[Self::Utf8, Self::Utf16, Self::Array, Self::Structure, Self::Structures].get(code - 11)?,
        })
    }
}

/// Numbers are big-endian and of fixed size in this format.
impl<'a> Cursor<'a> {
    pub(super) fn int(&mut self) -> Parsed<u32> {
        self.fixed(4).map(|number| number as u32)
    }

    pub(super) fn long(&mut self) -> Parsed<i64> {
        self.fixed(8).map(|number| number as i64)
    }

    pub(super) fn utf8(&mut self) -> Parsed<Cow<'a, str>> {
        let length = self.fixed(2)?;
        self.take(length as usize).map(java_utf8)
    }

    pub(super) fn utf16(&mut self) -> Parsed<String> {
        let length = self.int()?;
        let units = self.take(2 * length as usize)?.chunks(2).map(|pair| u16::from_be_bytes([pair[0], pair[1]]));
        Ok(char::decode_utf16(units).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
    }

    fn data(&mut self) -> Parsed<Data> {
        Data::with_code(self.byte()?.into()).ok_or_else(|| self.expected("a data type"))
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        (0..self.int()?).map(|_| item(self)).collect()
    }
}

impl<'a> Descriptor<'a> {
    pub fn parse(mut cursor: Cursor<'a>) -> Parsed<Self> {
        Ok(Self {
            producers: cursor.list(producer)?,
            start_millis: cursor.long()?,
            end_millis: cursor.long()?,
            start_ticks: cursor.long()?,
            ticks_per_second: cursor.long()?,
            last_checkpoint: cursor.long()? as usize,
            locale: cursor.utf8().unwrap_or_default(),
            utc_offset_millis: cursor.int().unwrap_or(0) as i32,
        })
    }
}

fn producer<'a>(cursor: &mut Cursor<'a>) -> Parsed<Producer<'a>> {
    let (_id, _name, _description) = (cursor.int()?, cursor.utf8()?, cursor.utf8()?);
    Ok(Producer {
        address: cursor.utf8()?,
        relations: cursor.list(Cursor::utf8)?,
        structures: cursor.list(|cursor| cursor.list(member))?,
        events: cursor.list(event_type)?,
        pools: cursor.list(pool_type)?,
    })
}

fn member<'a>(cursor: &mut Cursor<'a>) -> Parsed<Member<'a>> {
    let (name, label, description, _transition) = (cursor.utf8()?, cursor.utf8()?, cursor.utf8()?, cursor.byte()?);
    let (data, content, detail, _unused) = (cursor.data()?, cursor.int()?, cursor.int()? as usize, cursor.int()?);
    Ok(Member { name, label, description, data, content, detail })
}

fn event_type<'a>(cursor: &mut Cursor<'a>) -> Parsed<EventType<'a>> {
    let (id, label, description, path) = (cursor.int()?, cursor.utf8()?, cursor.utf8()?, cursor.utf8()?);
    let [has_start, has_thread, has_stack, is_periodic] = cursor.int()?.to_be_bytes().map(|flag| flag != 0);
    let (structure, _unused) = (cursor.int()? as usize, cursor.int()?);
    Ok(EventType { id, label, description, path, has_start, has_thread, has_stack, is_periodic, structure })
}

fn pool_type<'a>(cursor: &mut Cursor<'a>) -> Parsed<PoolType<'a>> {
    let (id, name, label) = (cursor.int()?, cursor.utf8()?, cursor.utf8()?);
    Ok(PoolType { id, name, label, key: cursor.data()?, structure: cursor.int()? as usize })
}
