use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use jheft_input::Input;

use crate::error::Malformed;
use crate::header::Header;
use crate::metadata::{Metadata, Type};
use crate::reader::{Reader, Wanted};
use crate::survey::{Block, Survey, Tally};

/// A self-contained part of a recording. Type ids, constant keys and ticks mean something only within it.
pub struct Chunk {
    pub header: Header,
    pub(crate) input: Arc<Input>,
    pub(crate) range: Range<usize>,
    pub(crate) metadata: Arc<Metadata>,
    /// Where that lies in the file, which may be in an earlier chunk.
    pub(crate) metadata_body: Range<usize>,
    pub(crate) survey: Survey,
    /// The indexes of the types that have events, in order.
    pub(crate) present: Vec<usize>,
    /// The first fault met while decoding, which happens long after the file is opened.
    pub(crate) fault: OnceLock<Malformed>,
}

impl Chunk {
    #[inline]
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The name of the file that holds the chunk.
    pub fn file(&self) -> &str {
        self.input.name()
    }

    /// Where the chunk lies in its file.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The records with a type id: 0 is the metadata's, 1 a checkpoint's.
    pub fn tally(&self, type_id: u64) -> Tally {
        self.survey.tallies.get(&type_id).copied().unwrap_or_default()
    }

    /// The event types that have events in this chunk.
    pub fn present_types(&self) -> impl Iterator<Item = &Type> {
        self.present.iter().map(|&index| &self.metadata.types()[index])
    }

    pub fn present_named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Type> + use<'a> {
        self.metadata.named(name).filter(|ty| self.present.binary_search(&ty.index).is_ok())
    }

    /// The blocks that may hold wanted events.
    pub fn blocks(&self, wanted: &Wanted) -> Vec<&Block> {
        self.survey.blocks.iter().filter(|block| block.types.meets(&wanted.mask)).collect()
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader::new(self)
    }

    /// Writes the chunk as it is or, if the JDK's reader would refuse it as unfinished or damaged, what is readable.
    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        let is_sound = self.header.finished
            && self.header.size == self.range.len() as u64
            && self.survey.broken.is_none()
            && self.range.contains(&self.metadata_body.start);
        if is_sound {
            out.write_all(&self.bytes()[self.range.start..]).inspect(|()| self.input.release(self.range()))
        } else {
            out.write_all(&self.rewrite(&(i64::MIN..i64::MAX), &mut ()))
        }
    }

    /// The file up to the chunk's end, so that offsets are the file's.
    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.input.bytes()[..self.range.end]
    }

    #[cold]
    pub(crate) fn note(&self, fault: Malformed) {
        self.fault.get_or_init(|| fault);
    }
}
