//! Copying a chunk with fewer events and other texts.
//!
//! The copy is built from what its events lead to. So it holds no constant that only a dropped event used, and
//! nothing that the reader could not make sense of.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::chunk::Chunk;
use crate::cursor::{Cursor, Text};
use crate::error::Parsed;
use crate::metadata::{Field, Kind, Type};
use crate::reader::Reader;
use crate::survey::{CHECKPOINT, Record};
use crate::value::Object;
use crate::writer::{ChunkWriter, put_text};

const RECENT: usize = 1 << 13;

/// What to change in a copy: by default, nothing.
pub trait Editor {
    fn keeps(&mut self, _event: Object) -> bool {
        true
    }

    /// What to write in place of a text in a kept event, or in a constant that one leads to.
    fn replace(&mut self, _owner: Object, _field: &Field, _text: &str) -> Option<String> {
        None
    }
}

impl Editor for () {}

/// A constant, by its type's index and its key.
type Key = (usize, u64);

struct Copier<'a, E> {
    reader: &'a Reader<'a>,
    editor: &'a mut E,
    reached: FxHashSet<Key>,
    /// A quicker look in front of that, since each frame of each stack leads to a method.
    recent: Vec<Key>,
    uncopied: Vec<Key>,
    /// Pooled strings, which are written last because any of their users may ask for a change.
    strings: FxHashMap<Key, Option<String>>,
    /// The value being copied, if it changes, and how far it is copied.
    changed: Vec<u8>,
    copied: usize,
}

impl Chunk {
    /// A whole, finished chunk, whose header claims only the time within `span` (nanoseconds since the epoch).
    pub fn rewrite(&self, span: &Range<i64>, editor: &mut impl Editor) -> Vec<u8> {
        let (reader, mut writer) = (self.reader(), ChunkWriter::new(self.header.within(span)));
        let (reached, uncopied, strings, changed) = Default::default();
        let recent = vec![(usize::MAX, 0); RECENT];
        let mut copier = Copier { reader: &reader, editor, reached, recent, uncopied, strings, changed, copied: 0 };
        writer.reserve(self.range.len() + self.range.len() / 8);
        copier.copy_events(&mut writer);
        copier.copy_constants(&mut writer);
        copier.copy_strings(&mut writer);
        writer.finish(&self.input.bytes()[self.metadata_body.clone()])
    }
}

impl<'a, E: Editor> Copier<'a, E> {
    fn copy_events(&mut self, writer: &mut ChunkWriter) {
        let (reader, chunk) = (self.reader, self.reader.chunk());
        for block in &chunk.survey.blocks {
            let mut position = block.range.start;
            while position < block.range.end
                && let Ok(Record { type_id, body }) = Record::at(chunk.bytes(), position)
            {
                position = body.end;
                if let Some(ty) = chunk.metadata.by_id(type_id).filter(|ty| ty.id > CHECKPOINT && ty.is_event())
                    && self.editor.keeps(reader.object(ty, body.start))
                    && let Some(fields) = self.copy(ty, body)
                {
                    writer.event(type_id, fields);
                }
            }
        }
    }

    fn copy_constants(&mut self, writer: &mut ChunkWriter) {
        let (reader, types) = (self.reader, self.reader.metadata().types());
        while !self.uncopied.is_empty() {
            let located =
                self.uncopied.drain(..).filter_map(|(ty, key)| Some((reader.offset_of(&types[ty], key)?, ty, key)));
            let mut located: Vec<_> = located.collect();
            located.sort_unstable();
            for (offset, ty, key) in located {
                if let Some(value) = self.copy(&types[ty], offset..reader.chunk().range.end) {
                    writer.constant(types[ty].id, key, value);
                }
            }
        }
    }

    fn copy_strings(&mut self, writer: &mut ChunkWriter) {
        let (types, mut value) = (self.reader.metadata().types(), Vec::new());
        let mut strings: Vec<_> = self.strings.drain().collect();
        strings.sort_unstable();
        for ((ty, key), replacement) in strings {
            if let Some(text) = replacement.map(Into::into).or_else(|| self.reader.pooled_text(&types[ty], key)) {
                value.clear();
                put_text(&mut value, &text);
                writer.constant(types[ty].id, key, &value);
            }
        }
    }

    /// The bytes of the value that starts the range, as they are to be written.
    #[inline]
    fn copy(&mut self, ty: &'a Type, range: Range<usize>) -> Option<&[u8]> {
        let bytes = &self.reader.chunk().bytes()[..range.end];
        let mut cursor = Cursor::new(bytes, range.start);
        self.changed.clear();
        self.copied = range.start;
        let walked = if ty.kind == Kind::Struct { self.walk(ty, &mut cursor) } else { ty.layout.skip(&mut cursor) };
        walked.map_err(|fault| self.reader.chunk().note(fault)).ok()?;
        let rest = bytes.get(self.copied..cursor.position)?;
        if self.changed.is_empty() {
            return Some(rest);
        }
        self.changed.extend_from_slice(rest);
        Some(&self.changed)
    }

    fn walk(&mut self, ty: &'a Type, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let (owner, types) = (self.reader.object(ty, cursor.position), self.reader.metadata().types());
        for field in &ty.fields {
            let (item, count) = (&types[field.type_index], if field.array { cursor.count()? } else { 1 });
            for _ in 0..count {
                match field.kind {
                    Kind::String => self.text(owner, field, cursor)?,
                    _ if field.pooled => self.reach((item.index, cursor.varint()?)),
                    Kind::Char | Kind::Short | Kind::Int | Kind::Long => drop(cursor.varint()?),
                    Kind::Struct if item.layout.is_empty() => break,
                    Kind::Struct => self.walk(item, cursor)?,
                    _ => item.layout.skip(cursor)?,
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn reach(&mut self, key: Key) {
        let place = (key.1 ^ key.0 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT.ilog2());
        if std::mem::replace(&mut self.recent[place as usize], key) != key && self.reached.insert(key) {
            self.uncopied.push(key);
        }
    }

    fn text(&mut self, owner: Object, field: &Field, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let (start, metadata) = (cursor.position, self.reader.metadata());
        match if field.pooled { Text::Pooled(cursor.varint()?) } else { cursor.text()? } {
            Text::Null => {}
            Text::Inline(text) => {
                if let Some(replacement) = self.editor.replace(owner, field, &text) {
                    self.changed.extend(self.reader.chunk().bytes().get(self.copied..start).unwrap_or_default());
                    put_text(&mut self.changed, &replacement);
                    self.copied = cursor.position;
                }
            }
            Text::Pooled(key) => {
                let ty = metadata.string_type.filter(|_| !field.pooled).unwrap_or(field.type_index);
                let text = self.reader.pooled_text(&metadata.types()[ty], key);
                let asked = text.and_then(|text| self.editor.replace(owner, field, &text));
                // Of the changes that its users ask for, the one that leaves least.
                let chosen = self.strings.entry((ty, key)).or_default();
                *chosen = chosen.take().into_iter().chain(asked).min_by_key(String::len);
            }
        }
        Ok(())
    }
}
