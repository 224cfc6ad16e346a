//! Format 0.9, of Oracle JDK 7 and 8 and of JRockit. Its chunks are converted to today's format and names when a file
//! is opened, so that nothing else has to know it.

mod descriptor;
mod names;
mod schema;
mod values;

use rayon::prelude::*;

use crate::cursor::Cursor;
use crate::error::{Malformed, Parsed};
use crate::header::{Header, MAGIC};
use crate::recording::{Loss, is_mostly_rubble};
use crate::writer::ChunkWriter;
use descriptor::Descriptor;
use schema::Schema;
use values::Converter;

const MARK: &[u8] = b"FLR\0\0\0\0\x09";
/// The mark, and the offset of the descriptor.
const HEADER_SIZE: usize = 16;
const DESCRIPTOR: u32 = 0;
const CHECKPOINT: u32 = 1;

pub(crate) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(MARK)
}

/// The converted chunks, and the rest of the file from the first chunk of another format.
pub(crate) fn convert<'a>(bytes: &'a [u8], losses: &mut Vec<Loss>) -> (Vec<u8>, &'a [u8]) {
    let (mut chunks, mut start) = (Vec::new(), 0);
    while start < bytes.len() && (recognises(&bytes[start..]) || !bytes[start..].starts_with(MAGIC)) {
        if is_mostly_rubble(chunks.len() + losses.len(), start, losses) {
            start = bytes.len();
            break;
        }
        start = match descriptor_record(bytes, start) {
            Ok((offset, body)) => {
                chunks.push((start, offset, body));
                body.position + body.rest().len()
            }
            Err(fault) => {
                losses.push(Loss { offset: start, what: format!("the chunk is unreadable: {fault}") });
                memchr::memmem::find(&bytes[start + 1..], MARK).map_or(bytes.len(), |next| start + 1 + next)
            }
        };
    }
    let mut converted = Vec::new();
    for batch in chunks.chunks(rayon::current_num_threads()) {
        let results: Vec<_> =
            batch.par_iter().map(|&(start, end, body)| convert_chunk(&bytes[..end], start, body)).collect();
        for (&(offset, ..), result) in batch.iter().zip(results) {
            let what = match result {
                Ok((chunk, fault)) => {
                    converted.extend(chunk);
                    fault.map(|fault| format!("records are left out: {fault}"))
                }
                Err(fault) => Some(format!("the chunk is unreadable: {fault}")),
            };
            losses.extend(what.map(|what| Loss { offset, what }));
        }
    }
    (converted, &bytes[start..])
}

/// A record's type, and a cursor on what follows it.
fn record(bytes: &[u8], offset: usize) -> Parsed<(u32, Cursor<'_>)> {
    let mut cursor = Cursor::new(bytes, offset);
    let (size, type_id) = (cursor.int()? as usize, cursor.int()?);
    let whole = bytes.get(..offset + size).filter(|_| size >= 8);
    let whole = whole.ok_or(Malformed { offset, expected: "a record that fits in its chunk" })?;
    Ok((type_id, Cursor::new(whole, cursor.position)))
}

fn descriptor_record(bytes: &[u8], start: usize) -> Parsed<(usize, Cursor<'_>)> {
    let offset = Cursor::new(bytes, start + MARK.len()).fixed(8).ok().filter(|&offset| offset >= HEADER_SIZE as u64);
    let offset = offset.filter(|_| recognises(&bytes[start..])).map(|offset| start.saturating_add(offset as usize));
    match offset.map(|offset| (offset, record(bytes, offset))) {
        Some((offset, Ok((DESCRIPTOR, body)))) => Ok((offset, body)),
        _ => Err(Malformed {
            offset: offset.unwrap_or(start).min(bytes.len()),
            expected: "the types that end a chunk of format 0.9",
        }),
    }
}

/// `bytes` end where the descriptor begins. Also gives the first fault that cost some records.
fn convert_chunk(bytes: &[u8], start: usize, body: Cursor) -> Parsed<(Vec<u8>, Option<Malformed>)> {
    let descriptor = Descriptor::parse(body)?;
    let Descriptor { start_millis, end_millis, start_ticks, ticks_per_second, .. } = descriptor;
    let schema = Schema::new(&descriptor).filter(|_| ticks_per_second > 0);
    let mut schema = schema.ok_or_else(|| body.expected("a clock, and types that fit together"))?;
    let metadata = schema.take_metadata(&descriptor);
    let [start_nanos, duration_nanos] =
        [start_millis, end_millis.saturating_sub(start_millis)].map(|it| it.saturating_mul(1_000_000));
    let mut writer = ChunkWriter::new(Header::new(start_nanos, duration_nanos, start_ticks, ticks_per_second));
    let mut converter = Converter::new(&schema, bytes);
    let in_constants = index_checkpoints(bytes, start, descriptor.last_checkpoint, &mut converter).err();
    converter.write_constants(&mut writer);
    let in_events = convert_events(bytes, start + HEADER_SIZE, &mut converter, &mut writer).err();
    converter.write_loaders(&mut writer);
    Ok((writer.finish(&metadata), in_constants.or(in_events)))
}

/// Each checkpoint gives the offset of the one before it, and must end before the one after it begins.
fn index_checkpoints(mut bytes: &[u8], start: usize, mut link: usize, converter: &mut Converter) -> Parsed<()> {
    let mut result = Ok(());
    while link != 0 {
        let offset = start.saturating_add(link);
        let Ok((CHECKPOINT, mut cursor)) = record(bytes, offset) else {
            return Err(Malformed { offset: offset.min(bytes.len()), expected: "a checkpoint" });
        };
        let time = cursor.long()?;
        (bytes, link) = (&bytes[..offset], cursor.long()? as usize);
        result = result.and(converter.index(&mut cursor, time));
    }
    result
}

fn convert_events(bytes: &[u8], mut offset: usize, converter: &mut Converter, writer: &mut ChunkWriter) -> Parsed<()> {
    let mut result = Ok(());
    while offset < bytes.len() {
        let (type_id, cursor) = record(bytes, offset)?;
        offset = cursor.position + cursor.rest().len();
        if type_id > CHECKPOINT {
            result = result.and(converter.event(type_id, cursor, writer));
        }
    }
    result
}
