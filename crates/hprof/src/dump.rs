//! The outer records: strings, class names, stack traces, and where the heap's segments lie.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::cursor::{Cursor, Malformed};

// The tags of the records that are read.
pub(crate) const STRING: u64 = 0x01;
pub(crate) const CLASS_NAME: u64 = 0x02;
pub(crate) const FRAME: u64 = 0x04;
const TRACE: u64 = 0x05;
pub(crate) const WHOLE_HEAP: u64 = 0x0c;
pub(crate) const SEGMENT: u64 = 0x1c;
pub(crate) const HEAP_END: u64 = 0x2c;

#[derive(Default)]
pub struct Dump<'a> {
    pub(crate) bytes: &'a [u8],
    /// 4 or 8, whatever the size of a reference in the JVM.
    pub id_size: usize,
    /// Those of the last dump in the file.
    pub segments: Vec<Range<usize>>,
    /// How many dumps the file holds.
    pub dumps: usize,
    pub is_cut: bool,
    /// Where the first record lies.
    first: usize,
    strings: FxHashMap<u64, &'a [u8]>,
    /// The id of each class's name, by its address and by its serial number.
    class_names: FxHashMap<u64, u64>,
    serial_names: FxHashMap<u32, u64>,
    /// The ids of the method's name, then the class's serial number and the line.
    frames: FxHashMap<u64, (u64, u32, i32)>,
    traces: FxHashMap<u32, Vec<u64>>,
}

pub(crate) struct Record {
    pub tag: u64,
    pub body: Range<usize>,
    pub is_cut: bool,
}

#[derive(Debug, Clone)]
pub struct Frame {
    /// As the JVM spells it.
    pub class: String,
    pub method: String,
    pub line: Option<u32>,
}

impl<'a> Dump<'a> {
    pub fn recognises(bytes: &[u8]) -> bool {
        bytes.starts_with(b"JAVA PROFILE 1.0")
    }

    /// A cut file gives what it has, and sets `is_cut`. `passed` is given each segment, which is not read yet.
    pub fn parse(bytes: &'a [u8], mut passed: impl FnMut(&Range<usize>)) -> Result<Self, Malformed> {
        let version_end = bytes.iter().take(32).position(|&byte| byte == 0).filter(|_| Self::recognises(bytes));
        let position =
            version_end.ok_or(Malformed { offset: 0, expected: "the mark JAVA PROFILE of an HPROF heap dump" })? + 1;
        let mut cursor = Cursor { bytes, position, id_size: 0 };
        let id_size = cursor.u32().filter(|size| matches!(size, 4 | 8)).filter(|_| cursor.take(8).is_some());
        cursor.id_size = id_size
            .ok_or(Malformed { offset: position, expected: "a whole header, with ids of 4 or 8 bytes" })?
            as usize;
        let (mut dump, mut is_open) =
            (Self { bytes, id_size: cursor.id_size, first: cursor.position, ..Self::default() }, false);
        for Record { tag, body, is_cut } in dump.records() {
            dump.is_cut |= is_cut;
            match tag {
                WHOLE_HEAP | SEGMENT => {
                    if !is_open {
                        dump.dumps += 1;
                        dump.segments.clear();
                    }
                    passed(&body);
                    dump.segments.push(body);
                    is_open = tag == SEGMENT;
                }
                HEAP_END => is_open = false,
                _ => drop(dump.describe(tag, dump.cursor(body))),
            }
        }
        dump.is_cut |= is_open;
        if dump.dumps == 0 {
            Err(Malformed { offset: bytes.len(), expected: "the heap's objects before the file's end" })
        } else {
            Ok(dump)
        }
    }

    pub(crate) fn cursor(&self, range: Range<usize>) -> Cursor<'a> {
        Cursor { bytes: &self.bytes[..range.end], position: range.start, id_size: self.id_size }
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = Record> + use<'a> {
        let (bytes, mut cursor) = (self.bytes, self.cursor(self.first..self.bytes.len()));
        std::iter::from_fn(move || {
            let tag = cursor.number(1)?;
            let Some(length) = cursor.take(4).and_then(|_| cursor.u32()) else {
                cursor.position = bytes.len();
                return Some(Record { tag: 0, body: bytes.len()..bytes.len(), is_cut: true });
            };
            // A JVM that was stopped while it wrote the heap has not filled in the length.
            let is_unfinished = length == 0
                && matches!(tag, WHOLE_HEAP | SEGMENT)
                && bytes.get(cursor.position).is_some_and(|next| !matches!(u64::from(*next), SEGMENT | HEAP_END));
            let end = if is_unfinished { usize::MAX } else { cursor.position + length as usize };
            let body = cursor.position..end.min(bytes.len());
            cursor.position = body.end;
            Some(Record { tag, body, is_cut: end > bytes.len() })
        })
    }

    fn describe(&mut self, tag: u64, mut body: Cursor<'a>) -> Option<()> {
        match tag {
            STRING => drop(self.strings.insert(body.id()?, &body.bytes[body.position..])),
            CLASS_NAME => {
                let (serial, address, _trace, name) = (body.u32()?, body.id()?, body.u32()?, body.id()?);
                self.class_names.insert(address, name);
                self.serial_names.insert(serial, name);
            }
            FRAME => {
                let (id, method, _signature, _file) = (body.id()?, body.id()?, body.id()?, body.id()?);
                self.frames.insert(id, (method, body.u32()?, body.u32()? as i32));
            }
            TRACE => {
                let (serial, _thread, count) = (body.u32()?, body.u32()?, body.u32()?);
                self.traces.insert(serial, (0..count).map_while(|_| body.id()).collect());
            }
            _ => {}
        }
        Some(())
    }

    pub fn string(&self, id: u64) -> Cow<'a, str> {
        self.strings.get(&id).map_or("?".into(), |bytes| String::from_utf8_lossy(bytes))
    }

    /// As the JVM spells it, such as `[Ljava/lang/String;`.
    pub fn class_name(&self, address: u64) -> Option<Cow<'a, str>> {
        self.class_names.get(&address).map(|&name| self.string(name))
    }

    /// Leaf first.
    pub fn stack_trace(&self, serial: u32) -> Vec<Frame> {
        let frames =
            self.traces.get(&serial).into_iter().flatten().map(|id| self.frames.get(id).copied().unwrap_or_default());
        let frame = |(method, class, line): (u64, u32, i32)| Frame {
            class: self.string(self.serial_names.get(&class).copied().unwrap_or(0)).into(),
            method: self.string(method).into(),
            line: u32::try_from(line).ok().filter(|&line| line > 0),
        };
        frames.map(frame).collect()
    }
}
