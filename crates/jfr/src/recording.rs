//! Splitting a file into chunks, and keeping what is readable of a damaged one.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use jheft_input::Input;
use rayon::prelude::*;

use crate::chunk::Chunk;
use crate::error::{Error, Malformed, Parsed};
use crate::header::{HEADER_SIZE, Header, MAGIC};
use crate::metadata::Metadata;
use crate::oracle;
use crate::survey::{CHECKPOINT, Record, Survey};

/// One file's readable chunks.
pub struct Recording {
    input: Arc<Input>,
    chunks: Vec<Chunk>,
    losses: Vec<Loss>,
}

pub(crate) struct Loss {
    pub offset: usize,
    pub what: String,
}

impl Recording {
    /// Whether the bytes begin as a recording does.
    pub fn recognises(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// Fails only if nothing is readable. Ask for [`Self::damage`] once the work is done.
    pub fn read(mut input: Input) -> Result<Self, Error> {
        let (mut losses, mut converted) = (Vec::new(), 0);
        if oracle::recognises(input.bytes()) {
            let (mut bytes, rest) = oracle::convert(input.bytes(), &mut losses);
            converted = bytes.len();
            bytes.extend_from_slice(rest);
            input = input.with_bytes(bytes);
        }
        let input = Arc::new(input);
        let extents = split(&input, &mut losses);
        let surveyed: Vec<_> = extents
            .into_par_iter()
            .map(|(header, range)| {
                let bytes = &input.bytes()[..range.end];
                let survey = Survey::take(bytes, range.start, &header);
                let metadata = find_metadata(bytes, range.start, &header, &survey);
                input.release(range.clone());
                (header, range, survey, metadata)
            })
            .collect();
        let mut chunks: Vec<Chunk> = Vec::new();
        for (mut header, range, survey, metadata) in surveyed {
            if range.start < converted {
                (header.major, header.minor) = (0, 9);
            }
            chunks.last().inspect(|previous| header.keep_clock_of(&previous.header));
            // A JVM keeps its type ids, so a chunk that was cut before its metadata can use that of the one before.
            let previous =
                chunks.last().filter(|previous| header.continues(&previous.header) && survey.metadata.is_empty());
            let borrowed = previous.map(|previous| (previous.metadata.clone(), previous.metadata_body.clone()));
            match metadata.or_else(|fault| borrowed.ok_or(fault)) {
                Ok((metadata, metadata_body)) => {
                    let (input, fault) = (input.clone(), OnceLock::new());
                    let present = present_types(&survey, &metadata);
                    let chunk = Chunk { header, input, range, metadata, metadata_body, survey, present, fault };
                    losses.extend(losses_within(&chunk));
                    chunks.push(chunk);
                }
                Err(fault) => {
                    losses.push(Loss { offset: range.start, what: format!("the chunk is unreadable: {fault}") })
                }
            }
        }
        losses.sort_by_key(|loss| loss.offset);
        if chunks.is_empty() {
            let Loss { offset, what } =
                losses.into_iter().next().unwrap_or(Loss { offset: 0, what: "the file is empty".into() });
            return Err(Error { file: input.name().to_owned(), offset, cause: what });
        }
        Ok(Self { input, chunks, losses })
    }

    pub fn name(&self) -> &str {
        self.input.name()
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    pub fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    /// One line on what was lost, including what reading has met so far.
    pub fn damage(&self) -> Option<String> {
        let unpacking = self.input.loss().map(str::to_owned);
        let framing = self.losses.iter().map(|loss| format!("at byte {}: {}", loss.offset, loss.what));
        let decoding = self
            .chunks
            .iter()
            .filter_map(|chunk| chunk.fault.get())
            .map(|fault| format!("a record is left out: {fault}"));
        let mut all = unpacking.into_iter().chain(framing).chain(decoding);
        let first = all.next()?;
        Some(match all.count() {
            0 => format!("{}: {first}", self.name()),
            more => format!("{}: {first} (and {more} more such losses)", self.name()),
        })
    }
}

/// Finds the chunks by their headers, without touching their content unless one is damaged.
fn split(input: &Input, losses: &mut Vec<Loss>) -> Vec<(Header, Range<usize>)> {
    let (bytes, mut trail) = (input.bytes(), input.trail(0));
    let mut extents = Vec::new();
    let mut start = 0;
    while start < bytes.len() {
        trail.up_to(start);
        if is_mostly_rubble(extents.len() + losses.len(), start, losses) {
            break;
        }
        let mut lose = |what: String| losses.push(Loss { offset: start, what });
        let header = match usable_header(bytes, start) {
            Ok(header) => header,
            Err(cause) => {
                // A file that does not begin as a recording is something else, whatever lies inside it.
                let next = if Recording::recognises(bytes) { next_chunk(bytes, start + 1) } else { bytes.len() };
                lose(if start == 0 { cause } else { format!("{} bytes are left out: {cause}", next - start) });
                start = next;
                continue;
            }
        };
        let claimed = start.saturating_add(header.size as usize).max(start + HEADER_SIZE);
        let is_whole = header.size > HEADER_SIZE as u64
            && bytes.get(claimed..).is_some_and(|rest| rest.is_empty() || rest.starts_with(MAGIC));
        let next = if is_whole { claimed } else { next_chunk(bytes, start + HEADER_SIZE) };
        if header.metadata_offset == 0 && header.last_checkpoint == 0 {
            lose("the JVM stopped before it wrote this chunk's stack traces and names".into());
            extents.push((header, start..next));
            start = next;
            continue;
        }
        if claimed > next {
            lose(format!("the chunk is cut: {} of its {} bytes are missing", claimed - next, header.size));
        } else if !header.finished {
            lose("the chunk is unfinished: what the JVM recorded after its last flush is lost".into());
        }
        extents.push((header, start..claimed.min(next)));
        start = if header.finished { claimed.min(next) } else { next };
    }
    extents
}

/// Any chunk's metadata takes over a kilobyte, so a file with more pieces than that allows is not worth going on with.
pub(crate) fn is_mostly_rubble(pieces: usize, offset: usize, losses: &mut Vec<Loss>) -> bool {
    let is_rubble = pieces > 1000 + offset / 1024;
    losses.extend(is_rubble.then(|| Loss { offset, what: "the rest is left out: too many chunks are broken".into() }));
    is_rubble
}

fn usable_header(bytes: &[u8], offset: usize) -> Result<Header, String> {
    let header = Header::parse(bytes, offset).map_err(|fault| format!("expected {}", fault.expected))?;
    match header {
        Header { major: 0 | 3.., .. } => Err(format!("JFR format {}.{} is not supported", header.major, header.minor)),
        Header { ticks_per_second: ..=0, .. } => Err("the chunk's header has no clock frequency".into()),
        _ => Ok(header),
    }
}

/// The offset of the next header, or the end. A checkpoint holds a copy of its chunk's header, which is no new chunk.
fn next_chunk(bytes: &[u8], from: usize) -> usize {
    let is_copy = |offset: usize| bytes[offset - 1] == HEADER_SIZE as u8;
    let mut marks = memchr::memmem::find_iter(&bytes[from..], MAGIC).map(|found| from + found);
    marks.find(|&offset| usable_header(bytes, offset).is_ok() && !is_copy(offset)).unwrap_or(bytes.len())
}

/// Of several types with one id, the last has it, as in the JDK's reader.
fn present_types(survey: &Survey, metadata: &Metadata) -> Vec<usize> {
    let types = survey.tallies.keys().filter(|&&id| id > CHECKPOINT).filter_map(|&id| metadata.by_id(id));
    let mut indexes: Vec<_> = types.filter(|ty| ty.is_event()).map(|ty| ty.index).collect();
    indexes.sort_unstable();
    indexes
}

fn losses_within(chunk: &Chunk) -> Option<Loss> {
    let was_cut = chunk.range.len() as u64 != chunk.header.size;
    match chunk.survey.broken {
        Some((Malformed { offset, expected }, length)) if !was_cut || offset + length < chunk.range.end => {
            return Some(Loss { offset, what: format!("{length} bytes are left out: expected {expected}") });
        }
        _ => {}
    }
    let records = chunk.survey.tallies.iter().filter(|(id, _)| **id > CHECKPOINT).map(|(_, tally)| tally.count);
    let count = records.sum::<u64>() - chunk.present_types().map(|ty| chunk.tally(ty.id).count).sum::<u64>();
    (count > 0)
        .then(|| Loss { offset: chunk.range.start, what: format!("{count} records of undeclared types are left out") })
}

/// The record that the header names or, in a cut chunk, the last one: its types, and where its body lies.
fn find_metadata(
    bytes: &[u8],
    start: usize,
    header: &Header,
    survey: &Survey,
) -> Parsed<(Arc<Metadata>, Range<usize>)> {
    let named = start.saturating_add(header.metadata_offset as usize);
    let offset = survey.metadata.iter().rfind(|&&offset| offset <= named || header.metadata_offset == 0).copied();
    let offset = offset.ok_or(Malformed { offset: named.min(bytes.len()), expected: "the chunk's metadata" })?;
    let record = Record::at(bytes, offset)?;
    let mut cursor = record.after_times(bytes)?;
    cursor.skip_varints(1)?;
    Ok((crate::shared::metadata(cursor)?, record.body))
}
