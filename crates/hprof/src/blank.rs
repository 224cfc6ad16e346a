//! A copy of a dump without its text. Every byte keeps its place, so the graph and all sizes stay the same.

use std::io::{self, Write};
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::dump::{CLASS_NAME, Dump, FRAME, HEAP_END, Record, SEGMENT, STRING, WHOLE_HEAP};
use crate::items::{Item, ObjectKind};
use crate::value::Type;

static ZEROS: [u8; 1 << 16] = [0; 1 << 16];
/// How much of a segment is walked between two looks at the output.
const STRIDE: usize = 1 << 20;
/// The format's other records up to this one hold only numbers and ids.
const LAST_CLASSIC_TAG: u64 = 0x0e;

struct Copier<'a, W> {
    bytes: &'a [u8],
    out: W,
    copied: usize,
}

impl<W: Write> Copier<'_, W> {
    /// Copies what lies before the range, and writes zeros for it.
    fn blank(&mut self, range: Range<usize>) -> io::Result<()> {
        self.out.write_all(&self.bytes[self.copied..range.start])?;
        self.copied = range.end;
        range
            .clone()
            .step_by(ZEROS.len())
            .try_for_each(|at| self.out.write_all(&ZEROS[..ZEROS.len().min(range.end - at)]))
    }
}

impl Dump<'_> {
    /// Writes the file with zeros for the elements of primitive arrays, for strings that name nothing (the JVM dumps
    /// every string literal among them), and for whatever is unreadable. Gives the number of arrays.
    ///
    /// The file is read twice. `passed` is told up to which offset.
    pub fn write_blanked(&self, out: impl Write, mut passed: impl FnMut(usize)) -> io::Result<u64> {
        let names = self.names(&mut passed);
        let (mut copier, mut arrays) = (Copier { bytes: self.bytes, out, copied: 0 }, 0);
        for Record { tag, body, .. } in self.records() {
            let mut cursor = self.cursor(body.clone());
            match tag {
                STRING if cursor.id().is_some_and(|id| !names.contains(&id)) => {
                    copier.blank(cursor.position..body.end)?
                }
                WHOLE_HEAP | SEGMENT => arrays += self.blank_segment(body, &mut copier, &mut passed)?,
                STRING..=LAST_CLASSIC_TAG | HEAP_END => {}
                _ => copier.blank(body)?,
            }
        }
        copier.blank(self.bytes.len()..self.bytes.len())?;
        copier.out.flush().map(|()| arrays)
    }

    fn blank_segment(
        &self,
        mut rest: Range<usize>,
        copier: &mut Copier<impl Write>,
        passed: &mut impl FnMut(usize),
    ) -> io::Result<u64> {
        let (mut blanks, mut arrays) = (Vec::new(), 0);
        while !rest.is_empty() {
            let walked = self.walk(rest.clone(), rest.start + STRIDE, |item| match item {
                Item::Object(array) if matches!(array.kind, ObjectKind::Array(ty) if ty != Type::Reference) => {
                    let start = array.data.as_ptr().addr() - self.bytes.as_ptr().addr();
                    blanks.push(start..start + array.data.len());
                }
                _ => {}
            });
            arrays += blanks.len() as u64;
            rest.start = walked.unwrap_or(rest.end);
            blanks.push(walked.unwrap_or_else(|fault| fault.offset)..rest.start);
            blanks.drain(..).try_for_each(|range| copier.blank(range))?;
            passed(rest.start);
        }
        Ok(arrays)
    }

    /// The ids of the strings that name classes, fields, methods and source files.
    fn names(&self, passed: &mut impl FnMut(usize)) -> FxHashSet<u64> {
        let mut names = FxHashSet::default();
        for Record { tag, mut body, .. } in self.records() {
            let mut cursor = self.cursor(body.clone());
            match tag {
                CLASS_NAME => names.extend(cursor.take(8 + self.id_size).and_then(|_| cursor.id())),
                FRAME => names.extend(std::iter::from_fn(|| cursor.id()).skip(1).take(3)),
                WHOLE_HEAP | SEGMENT => {
                    while !body.is_empty() {
                        let walked = self.walk(body.clone(), body.start + STRIDE, |item| {
                            if let Item::Class(class) = item {
                                names.extend(
                                    class.fields.iter().map(|it| it.0).chain(class.statics.iter().map(|it| it.0)),
                                );
                            }
                        });
                        body.start = walked.unwrap_or(body.end);
                        passed(body.start);
                    }
                }
                _ => {}
            }
        }
        names
    }
}
