use std::ops::Range;

use crate::cursor::Cursor;
use crate::error::Parsed;

pub(crate) const MAGIC: &[u8] = b"FLR\0";
pub(crate) const HEADER_SIZE: usize = 68;

/// The start of a chunk: its extent and its clock. Offsets count from the chunk's first byte.
#[derive(Debug, Clone, Copy)]
pub struct Header {
    pub major: u16,
    pub minor: u16,
    pub size: u64,
    pub last_checkpoint: u64,
    pub metadata_offset: u64,
    /// Since the epoch.
    pub start_nanos: i64,
    pub duration_nanos: i64,
    pub start_ticks: i64,
    pub ticks_per_second: i64,
    /// False while the JVM is still writing the chunk, and after it was killed.
    pub finished: bool,
    /// The nanoseconds and ticks of one moment, from which times are counted.
    clock: (i64, i64),
}

impl Header {
    /// For a chunk that is yet to be written.
    pub(crate) fn new(start_nanos: i64, duration_nanos: i64, start_ticks: i64, ticks_per_second: i64) -> Self {
        let ((major, minor), (size, last_checkpoint, metadata_offset)) = ((2, 0), (0, 0, 0));
        let (finished, clock) = (true, (start_nanos, start_ticks));
        Self {
            major,
            minor,
            size,
            last_checkpoint,
            metadata_offset,
            start_nanos,
            duration_nanos,
            start_ticks,
            ticks_per_second,
            finished,
            clock,
        }
    }

    pub(crate) fn parse(bytes: &[u8], offset: usize) -> Parsed<Self> {
        let mut cursor = Cursor::new(bytes, offset);
        if !cursor.rest().starts_with(MAGIC) {
            return Err(cursor.expected("the mark FLR of a JFR recording"));
        }
        if cursor.rest().len() < HEADER_SIZE {
            return Err(cursor.expected("a whole chunk header"));
        }
        cursor.take(MAGIC.len())?;
        let header = Self {
            major: cursor.fixed(2)? as u16,
            minor: cursor.fixed(2)? as u16,
            size: cursor.fixed(8)?,
            last_checkpoint: cursor.fixed(8)?,
            metadata_offset: cursor.fixed(8)?,
            start_nanos: cursor.fixed(8)? as i64,
            duration_nanos: cursor.fixed(8)? as i64,
            start_ticks: cursor.fixed(8)? as i64,
            ticks_per_second: cursor.fixed(8)? as i64,
            finished: cursor.byte()? == 0,
            clock: (0, 0),
        };
        Ok(Self { clock: header.identity(), ..header })
    }

    /// The same for every copy of a chunk, also one taken before it was finished.
    pub fn identity(&self) -> (i64, i64) {
        (self.start_nanos, self.start_ticks)
    }

    pub fn end_nanos(&self) -> i64 {
        self.start_nanos.saturating_add(self.duration_nanos)
    }

    /// Whether this chunk begins where `earlier` ended, give or take the time that a rotation takes.
    pub fn continues(&self, earlier: &Self) -> bool {
        self.start_nanos > earlier.start_nanos && self.start_nanos.abs_diff(earlier.end_nanos()) < 100_000_000
    }

    /// One JVM's chunks keep the first one's clock, as in the JDK's reader, so that times never jump between them.
    /// A clock that has drifted by a second, or is another writer's, is not taken over.
    pub(crate) fn keep_clock_of(&mut self, earlier: &Self) {
        let tolerance = if self.continues(earlier) { 1_000_000_000 } else { 1_000_000 };
        if self.ticks_per_second == earlier.ticks_per_second
            && earlier.time(self.start_ticks).abs_diff(self.start_nanos) < tolerance
        {
            self.clock = earlier.clock;
        }
    }

    /// The header of the part that lies in a span of nanoseconds since the epoch.
    pub(crate) fn within(&self, span: &Range<i64>) -> Self {
        let (start, end) = (self.start_nanos, self.end_nanos().max(self.start_nanos));
        let (start_nanos, end_nanos) = (span.start.clamp(start, end), span.end.clamp(start, end));
        let skipped = start_nanos.saturating_sub(start) as f64 * (self.ticks_per_second as f64 / 1e9);
        Self {
            start_nanos,
            duration_nanos: end_nanos.saturating_sub(start_nanos).max(0),
            start_ticks: self.start_ticks.wrapping_add(skipped.round() as i64),
            ..*self
        }
    }

    /// A length of time in ticks, as nanoseconds.
    #[inline]
    pub fn span(&self, ticks: i64) -> i64 {
        (ticks as f64 / (self.ticks_per_second as f64 / 1e9)) as i64
    }

    /// A moment in ticks, as nanoseconds since the epoch.
    #[inline]
    pub fn time(&self, ticks: i64) -> i64 {
        self.clock.0.saturating_add(self.span(ticks.wrapping_sub(self.clock.1)))
    }
}
