//! Reading one chunk's events and constants.

use std::borrow::Cow;

use crate::chunk::Chunk;
use crate::constants::Constants;
use crate::cursor::{Cursor, Text};
use crate::error::{Malformed, Parsed};
use crate::layout::Slot;
use crate::metadata::{Field, Kind, Metadata, Type};
use crate::survey::{Block, Record, TypeMask};
use crate::unit::Unit;
use crate::value::{ABSENT, Array, FOREVER, Object, Value};
use crate::varints;

/// Wrappers and pooled strings lead to other constants; a longer chain than this is a circle.
const LONGEST_CHAIN: u32 = 8;
const NO_CIRCLE: &str = "a constant that does not refer to itself";

/// Holds the index of a chunk's constants. Dropping it frees that and the chunk's pages.
pub struct Reader<'a> {
    chunk: &'a Chunk,
    bytes: &'a [u8],
    constants: Constants,
}

/// The event types to visit, and their fields to decode.
pub struct Wanted<'a> {
    plans: Vec<Plan<'a>>,
    /// For each value of an id's low byte, the first of `plans` that may have it. They are sorted by that byte.
    first: [u32; 256],
    pub(crate) mask: TypeMask,
}

struct Plan<'a> {
    ty: &'a Type,
    /// Those of the fields up to the last wanted one.
    slots: &'a [Slot],
    /// A bit for each wanted field, if the slots are all varints and the others can be passed over.
    varints: Option<u64>,
}

/// An event whose wanted fields are decoded to raw values: see [`Reader::value`].
pub struct Event<'a, 'r> {
    pub object: Object<'a>,
    pub raw: &'r [u64],
}

impl<'a> Wanted<'a> {
    /// Takes each type once, with the positions of its wanted fields.
    pub fn new(types: impl IntoIterator<Item = (&'a Type, impl IntoIterator<Item = usize>)>) -> Self {
        let plans = types.into_iter().map(|(ty, fields)| {
            let (count, bits) = fields
                .into_iter()
                .fold((0, 0), |(count, bits), index| (count.max(index + 1), bits | 1 << (index % 64)));
            let slots = &ty.layout.slots[..count];
            Plan { ty, slots, varints: slots.iter().all(|slot| matches!(slot, Slot::Varint)).then_some(bits) }
        });
        let mut wanted = Self { plans: plans.collect(), first: [u32::MAX; 256], mask: TypeMask::default() };
        wanted.plans.sort_by_key(|plan| plan.ty.id as u8);
        for (index, plan) in wanted.plans.iter().enumerate().rev() {
            wanted.first[usize::from(plan.ty.id as u8)] = index as u32;
            wanted.mask.insert(plan.ty.id);
        }
        wanted
    }

    fn whole(chunk: &'a Chunk, name: &str) -> Self {
        Self::new(chunk.present_named(name).map(|ty| (ty, 0..ty.fields.len())))
    }

    #[inline]
    fn find(&self, id: u64) -> Option<&Plan<'a>> {
        let candidates = self.plans.get(self.first[usize::from(id as u8)] as usize..)?;
        candidates.iter().take_while(|plan| plan.ty.id as u8 == id as u8).find(|plan| plan.ty.id == id)
    }
}

impl<'a> Event<'a, '_> {
    /// The value of one of the decoded fields.
    #[inline]
    pub fn at(&self, index: usize) -> Value<'a> {
        self.object.reader.value(&self.object.ty.fields[index], self.raw[index])
    }

    /// The same as a whole number, without building the value.
    #[inline(always)]
    pub fn integer(&self, index: usize) -> Option<i64> {
        let (field, raw, header) =
            (&self.object.ty.fields[index], self.raw[index] as i64, &self.object.reader.chunk.header);
        match field.unit {
            _ if field.kind != Kind::Long || field.pooled || field.array || raw < 0 || raw == i64::MAX => {
                self.at(index).integer()
            }
            Unit::TimeTicks => Some(header.time(raw)),
            Unit::SpanTicks => Some(header.span(raw)),
            Unit::TimeMillis | Unit::Span(_) => self.at(index).integer(),
            _ => Some(raw),
        }
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn new(chunk: &'a Chunk) -> Self {
        Self { chunk, bytes: chunk.bytes(), constants: Constants::new(chunk) }
    }

    #[inline]
    pub fn chunk(&self) -> &'a Chunk {
        self.chunk
    }

    #[inline]
    pub fn metadata(&self) -> &'a Metadata {
        &self.chunk.metadata
    }

    #[inline]
    pub(crate) fn cursor(&self, offset: usize) -> Cursor<'a> {
        Cursor::new(self.bytes, offset)
    }

    /// Visits a block's wanted events in file order, which is not the order of their times.
    #[inline]
    pub fn each_event(&'a self, block: &Block, wanted: &Wanted<'a>, mut visit: impl FnMut(&Event<'a, '_>)) {
        let mut raw = vec![0; wanted.plans.iter().map(|plan| plan.slots.len()).max().unwrap_or(0)];
        let mut position = block.range.start;
        while position < block.range.end {
            let Ok(Record { type_id, body }) = Record::at(self.bytes, position) else { return };
            position = body.end;
            let Some(plan) = wanted.find(type_id) else { continue };
            let raw = &mut raw[..plan.slots.len()];
            match self.decode(plan, body.start, body.end, raw) {
                Ok(()) => visit(&Event { object: self.object(plan.ty, body.start), raw }),
                Err(fault) => self.chunk.note(fault),
            }
        }
    }

    /// Checks the record's end once, after the fields, so that each varint can be read as a whole word.
    #[inline(always)]
    fn decode(&self, plan: &Plan, start: usize, end: usize, raw: &mut [u64]) -> Parsed<()> {
        let mut cursor = Cursor::new(&self.bytes[..self.bytes.len().min(end + 8)], start);
        if let Some(wanted) = plan.varints
            && let Some(length) = varints::pick(&self.bytes[start..], wanted, raw)
        {
            cursor.position += length;
        } else {
            for (raw, slot) in raw.iter_mut().zip(plan.slots) {
                *raw = slot.read(&mut cursor)?;
            }
        }
        if cursor.position > end {
            Err(Malformed { offset: start, expected: "an event whose fields fit in it" })
        } else {
            Ok(())
        }
    }

    /// Visits every event with this type name, on the calling thread.
    pub fn each_named(&'a self, name: &str, mut visit: impl FnMut(Object<'a>)) {
        let wanted = Wanted::whole(self.chunk, name);
        for block in self.chunk.blocks(&wanted) {
            self.each_event(block, &wanted, |event| visit(event.object));
        }
    }

    /// The first event in the file with this type name.
    pub fn first_named(&'a self, name: &str) -> Option<Object<'a>> {
        let wanted = Wanted::whole(self.chunk, name);
        self.chunk.blocks(&wanted).into_iter().find_map(|block| {
            let mut first = None;
            self.each_event(block, &wanted, |event| first = first.or(Some(event.object)));
            first
        })
    }

    /// The object at an offset that an earlier visit gave.
    #[inline]
    pub fn object(&'a self, ty: &'a Type, offset: usize) -> Object<'a> {
        Object { reader: self, ty, offset }
    }

    /// Indexes a type's constants now, for a caller that has other work to do meanwhile.
    pub fn prepare(&self, ty: &Type) {
        self.constants.offsets(self.chunk, ty);
    }

    #[inline]
    pub(crate) fn offset_of(&self, ty: &Type, key: u64) -> Option<usize> {
        self.constants.offsets(self.chunk, ty).get(&key).copied()
    }

    /// A constant of a string type, which may stand for another.
    pub(crate) fn pooled_text(&self, mut ty: &'a Type, mut key: u64) -> Option<Cow<'a, str>> {
        for _ in 0..LONGEST_CHAIN {
            match self.cursor(self.offset_of(ty, key)?).text().ok()? {
                Text::Null => return None,
                Text::Inline(text) => return Some(text),
                Text::Pooled(next) => (ty, key) = (&self.metadata().types()[self.metadata().string_type?], next),
            }
        }
        self.chunk.note(Malformed { offset: self.offset_of(ty, key)?, expected: NO_CIRCLE });
        None
    }

    /// The stored bytes of a string held in a field itself, by which equal strings can be told without decoding.
    pub fn stored_text(&self, raw: u64) -> &'a [u8] {
        let mut cursor = self.cursor(raw as usize);
        cursor.skip_text().map_or(&[], |()| &self.bytes[raw as usize..cursor.position])
    }

    /// Decodes a field's raw value: a number's bits, a constant's key, or the offset of a string, structure or array.
    /// Equal raw values of one field in one chunk decode alike, so work can be grouped by them first.
    #[inline]
    pub fn value(&'a self, field: &'a Field, raw: u64) -> Value<'a> {
        self.follow(field, raw, field.array, 0)
    }

    pub(crate) fn item(&'a self, field: &'a Field, raw: u64) -> Value<'a> {
        self.follow(field, raw, false, 0)
    }

    fn follow(&'a self, field: &'a Field, raw: u64, array: bool, depth: u32) -> Value<'a> {
        let ty = &self.metadata().types()[field.type_index];
        if array {
            let mut first = self.cursor(raw as usize);
            first.count().map_or(Value::Null, |length| Value::Array(Array { reader: self, field, length, first }))
        } else if field.pooled {
            self.constant(field, ty, raw, depth)
        } else {
            self.in_place(field, ty, raw, depth)
        }
    }

    fn constant(&'a self, field: &'a Field, ty: &'a Type, key: u64, depth: u32) -> Value<'a> {
        let Some(offset) = self.offset_of(ty, key) else { return Value::Null };
        if depth > LONGEST_CHAIN {
            self.chunk.note(Malformed { offset, expected: NO_CIRCLE });
            return Value::Null;
        }
        let raw = match ty.kind {
            Kind::String | Kind::Struct => Ok(offset as u64),
            _ => Slot::of(ty, false).read(&mut self.cursor(offset)),
        };
        raw.map_or(Value::Null, |raw| self.in_place(field, ty, raw, depth + 1))
    }

    fn in_place(&'a self, field: &'a Field, ty: &'a Type, raw: u64, depth: u32) -> Value<'a> {
        let whole = |bits: u32| {
            let shifted = raw << (64 - bits);
            self.with_unit(
                field,
                if field.unsigned { (shifted >> (64 - bits)) as i64 } else { shifted as i64 >> (64 - bits) },
            )
        };
        match ty.kind {
            Kind::Boolean => Value::Boolean(raw != 0),
            Kind::Byte => whole(8),
            Kind::Short => whole(16),
            Kind::Int => whole(32),
            Kind::Long => whole(64),
            Kind::Char => Value::Char(char::from_u32(u32::from(raw as u16)).unwrap_or(char::REPLACEMENT_CHARACTER)),
            Kind::Float => Value::Float(f32::from_bits(raw as u32)),
            Kind::Double => Value::Double(f64::from_bits(raw)),
            Kind::String => match (self.cursor(raw as usize).text(), self.metadata().string_type) {
                (Ok(Text::Inline(text)), _) => Value::Text(text),
                (Ok(Text::Pooled(key)), Some(string)) => {
                    self.pooled_text(&self.metadata().types()[string], key).map_or(Value::Null, Value::Text)
                }
                _ => Value::Null,
            },
            Kind::Struct if ty.simple => {
                let (inner, raw) = (&ty.fields[0], self.object(ty, raw as usize).raw_at(0));
                raw.map_or(Value::Null, |raw| self.follow(inner, raw, inner.array, depth))
            }
            Kind::Struct => Value::Object(self.object(ty, raw as usize)),
        }
    }

    fn with_unit(&self, field: &Field, number: i64) -> Value<'a> {
        let header = &self.chunk.header;
        match (field.unit, number) {
            (Unit::Span(_) | Unit::SpanTicks, i64::MIN) => Value::Duration(ABSENT),
            (Unit::Span(_) | Unit::SpanTicks, i64::MAX) => Value::Duration(FOREVER),
            (Unit::TimeMillis | Unit::TimeTicks, i64::MIN) => Value::Time(ABSENT),
            (Unit::Span(nanos), _) => Value::Duration(i128::from(number) * i128::from(nanos)),
            (Unit::SpanTicks, _) => Value::Duration(header.span(number).into()),
            (Unit::TimeMillis, _) => Value::Time(i128::from(number) * 1_000_000),
            (Unit::TimeTicks, _) => Value::Time(header.time(number).into()),
            _ if field.unsigned => Value::Integer((number as u64).into()),
            _ => Value::Integer(number.into()),
        }
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        self.chunk.input.release(self.chunk.range());
    }
}
