//! Finding a constant by its type and key. A pool is indexed when it is first asked for.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::chunk::Chunk;
use crate::cursor::Cursor;
use crate::error::Parsed;
use crate::metadata::Type;
use crate::survey::Record;

pub(crate) struct Constants {
    /// For each type, its pools in file order.
    pools: OnceLock<Vec<Vec<Pool>>>,
    /// For each type, the offset of each key's value.
    offsets: Vec<OnceLock<FxHashMap<u64, usize>>>,
}

enum Pool {
    /// Pools have no size, so all but a checkpoint's last must be walked to reach the next.
    Walked(Vec<(u64, usize)>),
    Last {
        start: usize,
        end: usize,
    },
}

impl Constants {
    pub fn new(chunk: &Chunk) -> Self {
        Self { pools: OnceLock::new(), offsets: chunk.metadata.types().iter().map(|_| OnceLock::new()).collect() }
    }

    #[inline]
    pub fn offsets(&self, chunk: &Chunk, ty: &Type) -> &FxHashMap<u64, usize> {
        self.offsets[ty.index].get_or_init(|| index(chunk, ty, &self.pools.get_or_init(|| find_pools(chunk))[ty.index]))
    }
}

fn find_pools(chunk: &Chunk) -> Vec<Vec<Pool>> {
    let mut pools: Vec<_> = chunk.metadata.types().iter().map(|_| Vec::new()).collect();
    for &offset in &chunk.survey.checkpoints {
        read_checkpoint(chunk, offset, &mut pools).unwrap_or_else(|fault| chunk.note(fault));
    }
    pools
}

fn read_checkpoint(chunk: &Chunk, offset: usize, pools: &mut [Vec<Pool>]) -> Parsed<()> {
    let record = Record::at(chunk.bytes(), offset)?;
    let mut cursor = record.after_times(chunk.bytes())?;
    let (_link, _kind) = (cursor.varint()?, cursor.byte()?);
    for remaining in (0..cursor.count()?).rev() {
        let ty = chunk
            .metadata
            .by_id(cursor.varint()?)
            .ok_or_else(|| cursor.expected("a constant pool of a declared type"))?;
        if remaining == 0 {
            pools[ty.index].push(Pool::Last { start: cursor.position, end: record.body.end });
        } else {
            let mut entries = Vec::new();
            let walked = walk(&mut cursor, ty, &mut entries);
            pools[ty.index].push(Pool::Walked(entries));
            walked?;
        }
    }
    Ok(())
}

fn walk(cursor: &mut Cursor, ty: &Type, entries: &mut Vec<(u64, usize)>) -> Parsed<()> {
    for _ in 0..cursor.count()? {
        let entry = (cursor.varint()?, cursor.position);
        ty.layout.skip(cursor)?;
        entries.push(entry);
    }
    Ok(())
}

/// Of a repeated key, the earliest checkpoint's value holds, as in the JDK's reader.
fn index(chunk: &Chunk, ty: &Type, pools: &[Pool]) -> FxHashMap<u64, usize> {
    let mut entries = Vec::new();
    for pool in pools.iter().rev() {
        match *pool {
            Pool::Walked(ref walked) => entries.extend(walked),
            Pool::Last { start, end } => {
                walk(&mut Cursor::new(&chunk.bytes()[..end], start), ty, &mut entries)
                    .unwrap_or_else(|fault| chunk.note(fault));
            }
        }
    }
    entries.into_iter().collect()
}
