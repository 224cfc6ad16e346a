//! Writing a chunk: its events, then a checkpoint for each constant pool, then its metadata.

use std::collections::BTreeMap;

use crate::header::{HEADER_SIZE, Header, MAGIC};
use crate::survey::CHECKPOINT;

/// Readers take a record's size as a 32-bit number, so a larger pool goes into several checkpoints.
const LARGEST_POOL: usize = 256 << 20;
const COMPRESSED_INTEGERS: u8 = 1;

pub(crate) struct ChunkWriter {
    /// From the chunk's first byte, with room for the header.
    bytes: Vec<u8>,
    pools: BTreeMap<u64, Pool>,
    last_checkpoint: Option<usize>,
    header: Header,
}

#[derive(Default)]
struct Pool {
    count: u64,
    entries: Vec<u8>,
}

#[inline]
pub(crate) fn put_varint(out: &mut Vec<u8>, mut number: u64) {
    for _ in 0..8 {
        if number < 0x80 {
            break;
        }
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub(crate) fn put_text(out: &mut Vec<u8>, text: &str) {
    const UTF_8: u8 = 3;
    out.push(UTF_8);
    put_varint(out, text.len() as u64);
    out.extend_from_slice(text.as_bytes());
}

fn varint_length(number: u64) -> usize {
    (number.max(1).ilog2() as usize / 7 + 1).min(9)
}

/// A record's size counts the bytes that spell it.
#[inline]
fn put_record(out: &mut Vec<u8>, type_id: u64, parts: &[&[u8]]) {
    let rest = varint_length(type_id) + parts.iter().map(|part| part.len()).sum::<usize>();
    let size = rest + varint_length((rest + varint_length(rest as u64)) as u64);
    put_varint(out, size as u64);
    put_varint(out, type_id);
    parts.iter().for_each(|part| out.extend_from_slice(part));
}

impl ChunkWriter {
    /// Of the header, only the version and the clock count.
    pub fn new(header: Header) -> Self {
        Self { bytes: vec![0; HEADER_SIZE], pools: BTreeMap::new(), last_checkpoint: None, header }
    }

    /// Room that stays unused costs nothing, where growing would copy.
    pub fn reserve(&mut self, bytes: usize) {
        self.bytes.reserve(bytes);
    }

    #[inline]
    pub fn event(&mut self, type_id: u64, fields: &[u8]) {
        put_record(&mut self.bytes, type_id, &[fields]);
    }

    pub fn constant(&mut self, type_id: u64, key: u64, value: &[u8]) {
        let pool = self.pools.entry(type_id).or_default();
        pool.count += 1;
        put_varint(&mut pool.entries, key);
        pool.entries.extend_from_slice(value);
        if pool.entries.len() > LARGEST_POOL {
            let full = self.pools.remove_entry(&type_id);
            self.checkpoint(full);
        }
    }

    fn checkpoint(&mut self, pool: Option<(u64, Pool)>) {
        let (offset, mut head) = (self.bytes.len(), Vec::new());
        let link = self.last_checkpoint.replace(offset).map_or(0, |previous| previous.wrapping_sub(offset));
        // The time, the duration, the link, the kind, and the number of pools.
        for number in [self.header.start_ticks as u64, 0, link as u64, 0, pool.is_some().into()] {
            put_varint(&mut head, number);
        }
        for number in pool.iter().flat_map(|(type_id, pool)| [*type_id, pool.count]) {
            put_varint(&mut head, number);
        }
        put_record(&mut self.bytes, CHECKPOINT, &[&head, pool.as_ref().map_or(&[], |(_, pool)| &pool.entries)]);
    }

    /// `metadata` is that record's body: its time, duration and id, then the strings and the elements.
    pub fn finish(mut self, metadata: &[u8]) -> Vec<u8> {
        self.reserve(self.pools.values().map(|pool| pool.entries.len() + 64).sum::<usize>() + metadata.len() + 64);
        while !self.pools.is_empty() || self.last_checkpoint.is_none() {
            let pool = self.pools.pop_first();
            self.checkpoint(pool);
        }
        let metadata_offset = self.bytes.len();
        put_record(&mut self.bytes, crate::survey::METADATA, &[metadata]);
        let Header { major, minor, start_nanos, duration_nanos, start_ticks, ticks_per_second, .. } = self.header;
        // What was read from format 0.9 has been converted.
        let (major, minor) = if major == 0 { (2, 0) } else { (major, minor) };
        let offsets = [self.bytes.len(), self.last_checkpoint.unwrap_or(0), metadata_offset].map(|it| it as i64);
        let numbers = offsets.into_iter().chain([start_nanos, duration_nanos, start_ticks, ticks_per_second]);
        let mut header = [MAGIC, &major.to_be_bytes(), &minor.to_be_bytes()].concat();
        header.extend(numbers.flat_map(i64::to_be_bytes).chain([0, 0, 0, COMPRESSED_INTEGERS]));
        self.bytes[..HEADER_SIZE].copy_from_slice(&header);
        self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::survey::Record;

    #[test]
    fn a_record_knows_its_size_where_the_size_grows_a_byte() {
        for length in (120..132).chain(16_375..16_390) {
            let mut bytes = Vec::new();
            put_record(&mut bytes, 200, &[&vec![7; length]]);
            let Record { type_id, body } = Record::at(&bytes, 0).unwrap();
            assert_eq!((type_id, body), (200, bytes.len() - length..bytes.len()));
        }
    }
}
