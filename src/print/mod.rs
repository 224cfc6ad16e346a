//! Events in the formats of the JDK's `jfr print`, and as JSON Lines and CSV.

pub mod csv;
mod java;
mod json;
mod nesting;
mod pretty;
mod xml;

use std::io;

use jheft_jfr::Object;
use jheft_profile::write_in_order;

use crate::output::Out;
use nesting::Nesting;

const EVENTS_PER_PIECE: usize = 128;

pub enum Syntax {
    Text {
        exact: bool,
    },
    Json,
    JsonLines,
    Xml,
    /// With the names of the columns after `eventType`.
    Csv(Vec<String>),
}

pub struct Printer {
    syntax: Syntax,
    stack_depth: usize,
    has_events: bool,
}

impl Printer {
    pub fn new(syntax: Syntax, stack_depth: usize) -> Self {
        Self { syntax, stack_depth, has_events: false }
    }

    pub fn begin(&self, out: Out) -> io::Result<()> {
        match &self.syntax {
            Syntax::Json => out.write_all(json::BEGIN.as_bytes()),
            Syntax::Xml => out.write_all(xml::BEGIN.as_bytes()),
            Syntax::Csv(columns) => out.write_all(&csv::heading(columns)),
            Syntax::Text { .. } | Syntax::JsonLines => Ok(()),
        }
    }

    /// Takes the events of one chunk.
    pub fn events(&mut self, events: &[Object], out: Out) -> io::Result<()> {
        let first = events.first().filter(|_| !self.has_events).map(|event| event.offset);
        self.has_events |= !events.is_empty();
        let depth = self.stack_depth;
        write_in_order(events, EVENTS_PER_PIECE, out, |nesting: &mut Nesting, events, text| {
            for event in events {
                match &self.syntax {
                    Syntax::Text { exact } => pretty::Pretty { text, nesting, depth, exact: *exact }.event(event),
                    Syntax::Json => {
                        json::Json { text, nesting, depth, is_indented: true }.event(event, first == Some(event.offset))
                    }
                    Syntax::JsonLines => json::Json { text, nesting, depth, is_indented: false }.event(event, true),
                    Syntax::Xml => xml::Xml { text, nesting, depth }.event(event),
                    Syntax::Csv(columns) => csv::event(text, nesting, event, columns, depth),
                }
            }
        })
    }

    pub fn end(&self, out: Out) -> io::Result<()> {
        match self.syntax {
            Syntax::Json => out.write_all(json::END.as_bytes()),
            Syntax::Xml => out.write_all(xml::END.as_bytes()),
            _ => Ok(()),
        }
    }
}

/// Appending to memory, which cannot fail.
trait Append {
    fn put(&mut self, text: &str);
    fn put_fmt(&mut self, arguments: std::fmt::Arguments);
    fn indent(&mut self, level: usize);
}

impl Append for Vec<u8> {
    #[inline]
    fn put(&mut self, text: &str) {
        self.extend_from_slice(text.as_bytes());
    }

    fn put_fmt(&mut self, arguments: std::fmt::Arguments) {
        let _ = io::Write::write_fmt(self, arguments);
    }

    #[inline]
    fn indent(&mut self, level: usize) {
        self.resize(self.len() + 2 * level, b' ');
    }
}

/// Only a stack's frames are limited.
fn limited<'a>(array: jheft_jfr::Array<'a>, depth: usize) -> jheft_jfr::Array<'a> {
    if array.item_type().name == "jdk.types.StackFrame" { array.first(depth) } else { array }
}
