//! One hop over a chunk's records, which tells later passes where to look.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::cursor::Cursor;
use crate::error::{Malformed, Parsed};
use crate::header::{HEADER_SIZE, Header};

pub(crate) const METADATA: u64 = 0;
pub(crate) const CHECKPOINT: u64 = 1;
const BLOCK_SIZE: usize = 64 << 10;
/// Ids below this are counted in an array, which covers the JVM's own events.
const SMALL_IDS: usize = 512;
const MOST_TYPES: usize = 1 << 18;

/// The number and total size of one type's records.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub count: u64,
    pub bytes: u64,
}

/// A run of whole records: the unit of parallel work, and of skipping what holds no wanted type.
#[derive(Clone)]
pub struct Block {
    pub(crate) range: Range<usize>,
    pub(crate) types: TypeMask,
}

/// A set of type ids that may err towards "present".
#[derive(Clone, Default)]
pub(crate) struct TypeMask([u64; 4]);

impl TypeMask {
    #[inline]
    pub fn insert(&mut self, id: u64) {
        self.0[id as usize / 64 % 4] |= 1 << (id % 64);
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).any(|(a, b)| a & b != 0)
    }
}

pub(crate) struct Record {
    pub type_id: u64,
    /// What follows the size and the type id.
    pub body: Range<usize>,
}

impl Record {
    #[inline(always)]
    pub fn at(bytes: &[u8], offset: usize) -> Parsed<Self> {
        let mut cursor = Cursor::new(bytes, offset);
        let size = cursor.short_varint()? as usize;
        let type_id = cursor.short_varint()?;
        if size < cursor.position - offset || size > bytes.len() - offset {
            return Err(Malformed { offset, expected: "a record that fits in its chunk" });
        }
        Ok(Self { type_id, body: cursor.position..offset + size })
    }

    /// A cursor on the third value, which is a checkpoint's link or the metadata's id.
    pub fn after_times<'a>(&self, bytes: &'a [u8]) -> Parsed<Cursor<'a>> {
        let mut cursor = Cursor::new(&bytes[..self.body.end], self.body.start);
        cursor.skip_varints(2).map(|()| cursor)
    }
}

#[derive(Default)]
pub(crate) struct Survey {
    pub blocks: Vec<Block>,
    pub tallies: FxHashMap<u64, Tally>,
    /// The offsets of the checkpoint records.
    pub checkpoints: Vec<usize>,
    pub metadata: Vec<usize>,
    /// The first break in the chain of records, and the bytes passed over because of all breaks.
    pub broken: Option<(Malformed, usize)>,
}

impl Survey {
    /// `bytes` end where the chunk does.
    pub fn take(bytes: &[u8], start: usize, header: &Header) -> Self {
        let mut survey = Self::default();
        let mut small = [Tally::default(); SMALL_IDS];
        let mut known_records = None;
        let mut position = start + HEADER_SIZE;
        while position < bytes.len() {
            let mut block = Block { range: position..position, types: TypeMask::default() };
            let filled = survey.fill(&mut block, bytes, &mut small);
            position = block.range.end;
            survey.blocks.push(block);
            if let Err(malformed) = filled {
                let known: &Vec<_> = known_records.get_or_insert_with(|| linked_records(bytes, start, header));
                let next =
                    known.get(known.partition_point(|&offset| offset <= position)).map_or(bytes.len(), |&next| next);
                survey.broken.get_or_insert((malformed, 0)).1 += next - position;
                position = next;
            }
        }
        survey.tallies.extend((0..).zip(small).filter(|(_, tally)| tally.count > 0));
        survey
    }

    fn fill(&mut self, block: &mut Block, bytes: &[u8], small: &mut [Tally; SMALL_IDS]) -> Parsed<()> {
        let (mut position, full) = (block.range.start, bytes.len().min(block.range.start + BLOCK_SIZE));
        if self.tallies.len() > MOST_TYPES {
            return Err(Malformed { offset: position, expected: "records of fewer types" });
        }
        while position < full {
            let Record { type_id, body } = Record::at(bytes, position).inspect_err(|_| block.range.end = position)?;
            match type_id {
                METADATA => self.metadata.push(position),
                CHECKPOINT => self.checkpoints.push(position),
                _ => block.types.insert(type_id),
            }
            let tally = small.get_mut(type_id as usize).unwrap_or_else(|| self.tallies.entry(type_id).or_default());
            tally.count += 1;
            tally.bytes += (body.end - position) as u64;
            position = body.end;
        }
        block.range.end = position;
        Ok(())
    }
}

/// The sorted offsets of the records that the header leads to, where reading can resume after a break.
fn linked_records(bytes: &[u8], start: usize, header: &Header) -> Vec<usize> {
    let in_chunk = |offset: u64| start.checked_add(offset as usize).filter(|&offset| offset < bytes.len());
    let previous = |&offset: &usize| {
        let record = Record::at(bytes, offset).ok().filter(|record| record.type_id == CHECKPOINT)?;
        let delta = record.after_times(bytes).ok()?.varint().ok()? as isize;
        offset.checked_add_signed(delta).filter(|previous| (start..offset).contains(previous))
    };
    let mut offsets: Vec<_> = std::iter::successors(in_chunk(header.last_checkpoint), previous).collect();
    offsets.extend(in_chunk(header.metadata_offset));
    offsets.sort_unstable();
    offsets
}
