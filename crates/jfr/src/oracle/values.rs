//! Carrying a chunk's constants and events over.
//!
//! An old key may mean different things over time: it stands for the constant in the first checkpoint that is not
//! before its use. Today's keys may not, so each constant's new key is its offset.

use rustc_hash::{FxHashMap, FxHashSet};

use super::descriptor::{Data, EventType};
use super::schema::{
    Conversion, Converted, DATA_LOSS, GROUP, JAVA_THREADS, LOADER, LOST, SETTING, STACKS, Schema, Step, THREADS,
};
use crate::cursor::Cursor;
use crate::error::Parsed;
use crate::writer::{ChunkWriter, put_text, put_varint};

#[derive(Clone, Copy)]
struct Constant {
    pool: u32,
    key: u64,
    /// Its checkpoint's.
    time: i64,
    offset: usize,
}

pub struct Converter<'a> {
    schema: &'a Schema<'a>,
    bytes: &'a [u8],
    /// By pool and key, in the order of time.
    constants: FxHashMap<(u32, u64), Vec<Constant>>,
    /// The new keys of the classes that stand for loaders.
    loaders: FxHashSet<u64>,
    out: Vec<u8>,
}

impl<'a> Converter<'a> {
    pub fn new(schema: &'a Schema<'a>, bytes: &'a [u8]) -> Self {
        let (constants, loaders, out) = Default::default();
        Self { schema, bytes, constants, loaders, out }
    }

    /// Takes note of the pools that follow a checkpoint's time and link. The latest checkpoint comes first.
    pub fn index(&mut self, cursor: &mut Cursor, time: i64) -> Parsed<()> {
        while !cursor.rest().is_empty() {
            let pool = cursor.int()?;
            let ty =
                self.schema.pools.get(&pool).ok_or_else(|| cursor.expected("a constant pool of a declared type"))?;
            let (Data::Signed(size) | Data::Unsigned(size)) = ty.old.key else {
                return Err(cursor.expected("a constant pool with numbers as keys"));
            };
            for _ in 0..cursor.int()? {
                let constant = Constant { pool, key: cursor.fixed(size)?, time, offset: cursor.position };
                self.out.clear();
                self.fields(&ty.fields, cursor, None)?;
                let versions = self.constants.entry((pool, constant.key)).or_default();
                let value = &self.bytes[constant.offset..cursor.position];
                if !versions.last().is_some_and(|later| self.bytes[later.offset..].starts_with(value)) {
                    versions.push(constant);
                }
            }
        }
        Ok(())
    }

    pub fn write_constants(&mut self, writer: &mut ChunkWriter) {
        self.constants.values_mut().for_each(|versions| versions.sort_by_key(|it| (it.time, it.offset)));
        let mut all: Vec<_> = self.constants.values().flatten().copied().collect();
        all.sort_unstable_by_key(|constant| constant.offset);
        let java_threads = all.iter().filter(|it| it.pool == JAVA_THREADS);
        let java_threads: FxHashMap<_, _> = java_threads.map(|it| (self.key_in(it, "thread"), *it)).collect();
        for constant in all {
            let (ty, mut cursor) = (&self.schema.pools[&constant.pool], Cursor::new(self.bytes, constant.offset));
            self.out.clear();
            let converted = match constant.pool {
                THREADS => self.thread(&constant, java_threads.get(&(constant.offset as u64))),
                pool if self.schema.thread_pools.contains(&pool) => continue,
                _ => self.fields(&ty.fields, &mut cursor, Some(constant.time)),
            };
            converted.iter().for_each(|()| writer.constant(ty.id, constant.offset as u64, &self.out));
        }
    }

    /// To be called last, since events lead to loaders too.
    pub fn write_loaders(&mut self, writer: &mut ChunkWriter) {
        let mut classes: Vec<_> = self.loaders.drain().filter(|&class| class != 0).collect();
        classes.sort_unstable();
        for (class, id) in classes.into_iter().zip(self.schema.id_of(LOADER).into_iter().cycle()) {
            self.out.clear();
            // Its class, and no name.
            [class, 0].into_iter().for_each(|number| put_varint(&mut self.out, number));
            writer.constant(id, class, &self.out);
        }
    }

    /// The system's thread and the Java thread on it become one.
    fn thread(&mut self, thread: &Constant, java: Option<&Constant>) -> Parsed<()> {
        let name = Cursor::new(self.bytes, thread.offset).utf8()?;
        put_text(&mut self.out, &name);
        put_varint(&mut self.out, thread.key);
        if java.is_some() {
            put_text(&mut self.out, &name)
        } else {
            self.out.push(0)
        }
        put_varint(&mut self.out, java.map_or(0, |java| java.key));
        if self.schema.id_of(GROUP).is_some() {
            let group = java.map_or(0, |java| self.key_in(java, "group"));
            put_varint(&mut self.out, group);
        }
        Ok(())
    }

    /// The new key in a field of a constant that holds only numbers before it.
    fn key_in(&self, constant: &Constant, name: &str) -> u64 {
        let mut cursor = Cursor::new(self.bytes, constant.offset);
        for field in &self.schema.pools[&constant.pool].fields {
            let (Step::Key(size, _) | Step::Plain(Data::Signed(size) | Data::Unsigned(size))) = field.step else {
                break;
            };
            if let (Ok(key), Step::Key(_, pool), true) = (cursor.fixed(size), field.step, field.name == name) {
                return self.find(pool, key, constant.time).map_or(0, |found| found.offset as u64);
            }
        }
        0
    }

    fn find(&self, pool: u32, key: u64, time: i64) -> Option<&Constant> {
        let versions = self.constants.get(&(pool, key))?;
        versions.get(versions.partition_point(|version| version.time < time)).or(versions.last())
    }

    fn key(&mut self, cursor: &mut Cursor, size: usize, pool: u32, time: Option<i64>) -> Parsed<u64> {
        let key = cursor.fixed(size)?;
        let new_key = time.and_then(|time| self.find(pool, key, time)).map_or(0, |found| {
            let leads_on = pool != THREADS && self.schema.thread_pools.contains(&pool);
            if leads_on { self.key_in(found, "thread") } else { found.offset as u64 }
        });
        put_varint(&mut self.out, new_key);
        Ok(new_key)
    }

    /// Without a time, keys are not looked up.
    fn fields(&mut self, fields: &[Conversion], cursor: &mut Cursor, time: Option<i64>) -> Parsed<()> {
        for field in fields {
            let count =
                if field.is_array { cursor.int().inspect(|&it| put_varint(&mut self.out, it.into()))? } else { 1 };
            for _ in 0..count {
                match field.step {
                    Step::Plain(data) => put_plain(&mut self.out, data, cursor)?,
                    Step::Key(size, pool) => drop(self.key(cursor, size, pool, time)?),
                    Step::Loader(size, pool) => {
                        let class = self.key(cursor, size, pool, time)?;
                        self.loaders.insert(class);
                    }
                    Step::Structure(at) => self.fields(&self.schema.structures[at], cursor, time)?,
                }
            }
        }
        Ok(())
    }

    pub fn event(&mut self, old_id: u32, mut cursor: Cursor, writer: &mut ChunkWriter) -> Parsed<()> {
        let end = cursor.long()?;
        self.out.clear();
        if let (LOST, Some(id)) = (old_id, self.schema.id_of(DATA_LOSS)) {
            put_varint(&mut self.out, end as u64);
            self.key(&mut cursor, 4, THREADS, Some(end))?;
            put_plain(&mut self.out, Data::Unsigned(4), &mut cursor)?;
            writer.event(id, &self.out);
            return Ok(());
        }
        let ty = self.schema.events.get(&old_id).ok_or_else(|| cursor.expected("an event of a declared type"))?;
        let start = if ty.old.has_start { cursor.long()? } else { end };
        put_varint(&mut self.out, start as u64);
        if ty.old.has_start {
            put_varint(&mut self.out, end.wrapping_sub(start) as u64);
        }
        for (size, pool, is_there) in [(4, THREADS, ty.old.has_thread), (8, STACKS, ty.old.has_stack)] {
            is_there.then(|| self.key(&mut cursor, size, pool, Some(end))).transpose()?;
        }
        if self.schema.id_of(SETTING) == Some(ty.id) {
            return self.settings(ty, cursor, writer);
        }
        self.fields(&ty.fields, &mut cursor, Some(end))?;
        writer.event(ty.id, &self.out);
        Ok(())
    }

    /// One old event holds all of a type's settings. Today each has its own, as text.
    fn settings(&mut self, ty: &Converted<EventType>, mut cursor: Cursor, writer: &mut ChunkWriter) -> Parsed<()> {
        let (common, mut numbers) = (self.out.len(), FxHashMap::default());
        for field in &ty.fields {
            let start = cursor.position;
            self.fields(std::slice::from_ref(field), &mut cursor, None)?;
            let number = Cursor::new(self.bytes, start).fixed((cursor.position - start).min(8))?;
            numbers.insert(field.name.as_str(), number as i64);
        }
        let number = |name| numbers.get(name).copied().filter(|&number| number >= 0);
        let Some(subject) = number("id").and_then(|id| self.schema.events.get(&(id as u32))) else { return Ok(()) };
        let flag = |name| number(name).map(|flag| (flag != 0).to_string());
        let period = |millis| if millis == 0 { "everyChunk".into() } else { format!("{millis} ms") };
        let settings = [
            ("enabled", flag("enabled")),
            ("stackTrace", flag("stacktrace").filter(|_| subject.old.has_stack)),
            ("threshold", number("threshold").map(|nanos| format!("{nanos} ns"))),
            ("period", number("period").filter(|&millis| millis > 0 || subject.old.is_periodic).map(period)),
        ];
        for (name, value) in settings.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))) {
            self.out.truncate(common);
            put_varint(&mut self.out, subject.id);
            put_text(&mut self.out, name);
            put_text(&mut self.out, value);
            writer.event(ty.id, &self.out);
        }
        Ok(())
    }
}

fn put_plain(out: &mut Vec<u8>, data: Data, cursor: &mut Cursor) -> Parsed<()> {
    match data {
        Data::Signed(size @ 2..) | Data::Unsigned(size @ 2..) => put_varint(out, cursor.fixed(size)?),
        Data::Float(size) => out.extend_from_slice(cursor.take(size)?),
        Data::Utf8 => put_text(out, &cursor.utf8()?),
        Data::Utf16 => put_text(out, &cursor.utf16()?),
        _ => out.push(cursor.byte()?),
    }
    Ok(())
}
