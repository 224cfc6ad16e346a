//! Decoded values. Objects and arrays are views into the file, read when asked.

use std::borrow::Cow;

use crate::cursor::Cursor;
use crate::layout::Slot;
use crate::metadata::{Field, Kind, Type};
use crate::reader::Reader;
use crate::varints;

/// The time or duration of something that has none.
pub const ABSENT: i128 = i128::MIN;
/// The duration of something without end.
pub const FOREVER: i128 = i128::MAX;

#[derive(Clone)]
pub enum Value<'a> {
    Null,
    Boolean(bool),
    /// Wide enough for signed and unsigned longs.
    Integer(i128),
    Float(f32),
    Double(f64),
    Char(char),
    Text(Cow<'a, str>),
    /// Nanoseconds, [`ABSENT`] or [`FOREVER`].
    Duration(i128),
    /// Nanoseconds since the epoch, or [`ABSENT`].
    Time(i128),
    Object(Object<'a>),
    Array(Array<'a>),
}

impl<'a> Value<'a> {
    /// A field of an object; null for anything else.
    pub fn get(&self, name: &str) -> Self {
        self.object().map_or(Self::Null, |object| object.get(name))
    }

    pub fn object(&self) -> Option<Object<'a>> {
        if let Self::Object(object) = self { Some(*object) } else { None }
    }

    pub fn array(&self) -> Option<Array<'a>> {
        if let Self::Array(array) = self { Some(*array) } else { None }
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Boolean(true))
    }

    /// A whole number, or the nanoseconds of a time or duration that has a value.
    #[inline]
    pub fn integer(&self) -> Option<i64> {
        match *self {
            Self::Integer(number) | Self::Duration(number) | Self::Time(number) => number.try_into().ok(),
            _ => None,
        }
    }

    #[inline]
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Float(number) => Some(number.into()),
            Self::Double(number) => Some(number),
            _ => self.integer().map(|number| number as f64),
        }
    }
}

/// An event, a constant or a structure inside one.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub(crate) reader: &'a Reader<'a>,
    pub ty: &'a Type,
    /// Where its fields begin in the file, which identifies it.
    pub offset: usize,
}

impl<'a> Object<'a> {
    pub fn reader(&self) -> &'a Reader<'a> {
        self.reader
    }

    /// The raw value of each field: see [`Reader::value`].
    #[inline]
    pub fn raw_fields(&self) -> impl Iterator<Item = u64> + use<'a> {
        let (chunk, mut cursor) = (self.reader.chunk(), self.reader.cursor(self.offset));
        self.ty
            .layout
            .slots
            .iter()
            .map_while(move |slot| slot.read(&mut cursor).map_err(|fault| chunk.note(fault)).ok())
    }

    pub fn fields(&self) -> impl Iterator<Item = (&'a Field, Value<'a>)> + use<'a> {
        let reader = self.reader;
        self.ty.fields.iter().zip(self.raw_fields()).map(move |(field, raw)| (field, reader.value(field, raw)))
    }

    /// Null if the type has no such field.
    pub fn get(&self, name: &str) -> Value<'a> {
        self.ty.field_index(name).map_or(Value::Null, |index| self.at(index))
    }

    pub fn at(&self, index: usize) -> Value<'a> {
        self.raw_at(index).map_or(Value::Null, |raw| self.reader.value(&self.ty.fields[index], raw))
    }

    /// Where the bytes of a string field lie in the file, if they are stored there one by one, as the JVM stores them.
    pub fn text_range(&self, index: usize) -> Option<std::ops::Range<usize>> {
        let field =
            self.ty.fields.get(index).filter(|field| field.kind == Kind::String && !field.pooled && !field.array);
        let mut cursor = self.reader.cursor(field.and(self.raw_at(index))? as usize);
        let length =
            cursor.byte().ok().filter(|encoding| matches!(encoding, 3 | 5)).and_then(|_| cursor.count().ok())?;
        Some(cursor.position..cursor.position + length)
    }

    /// Does not walk the field itself, which may be a long array.
    #[inline(always)]
    pub fn raw_at(&self, index: usize) -> Option<u64> {
        match (index, self.ty.layout.slots.first()) {
            (0, Some(Slot::Varint)) => self.reader.cursor(self.offset).varint().ok(),
            _ => self.walk_to(index),
        }
    }

    fn walk_to(&self, index: usize) -> Option<u64> {
        let mut cursor = self.reader.cursor(self.offset);
        let (slot, before) = self.ty.layout.slots.get(..=index)?.split_last()?;
        before.iter().try_for_each(|slot| slot.read(&mut cursor).map(drop)).ok()?;
        if let Slot::Offset(_) = slot { Some(cursor.position as u64) } else { slot.read(&mut cursor).ok() }
    }
}

#[derive(Clone, Copy)]
pub struct Array<'a> {
    pub(crate) reader: &'a Reader<'a>,
    pub(crate) field: &'a Field,
    pub(crate) length: usize,
    pub(crate) first: Cursor<'a>,
}

impl<'a> Array<'a> {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// At most the first `count` items.
    pub fn first(self, count: usize) -> Self {
        Self { length: self.length.min(count), ..self }
    }

    pub fn item_type(&self) -> &'a Type {
        &self.reader.metadata().types()[self.field.type_index]
    }

    pub fn iter(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let Self { reader, field, length, first: mut cursor } = *self;
        let slot = Slot::of(self.item_type(), field.pooled);
        (0..length).map_while(move |_| slot.read(&mut cursor).ok()).map(move |raw| reader.item(field, raw))
    }

    /// Calls `visit` with each item that is an object. This is the quick way through a stack's frames.
    #[inline(always)]
    pub fn each_object(&self, mut visit: impl FnMut(Object<'a>)) {
        let (ty, reader, first) = (self.item_type(), self.reader, self.first.position);
        match ty.layout.varints().filter(|_| !self.field.pooled && ty.kind == Kind::Struct) {
            // Every writer's frame has this width, and a constant lets the loop unroll.
            Some(4) => varints::each_start(
                reader.chunk().bytes(),
                first,
                self.length,
                4,
                #[inline(always)]
                |offset| visit(reader.object(ty, offset)),
            ),
            _ => self.iter().filter_map(|item| item.object()).for_each(visit),
        }
    }
}
