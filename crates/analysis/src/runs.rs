//! Which chunks belong to one JVM's life. Ids relate, and corrections apply, only within such a run.

use std::ops::Range;

use jheft_jfr::Chunk;
use rustc_hash::FxHashMap;

use crate::names;
use crate::recordings::Recordings;

/// Chunks further apart than this are not one recording.
const LONGEST_GAP: i64 = 500_000_000;

pub(crate) struct Runs {
    /// In the order of their first chunks in the files.
    pub all: Vec<Run>,
    pub of_chunk: Vec<usize>,
}

pub(crate) struct Run {
    /// By start time.
    pub chunks: Vec<usize>,
    /// From the first chunk's start to the last one's end, in nanoseconds since the epoch.
    pub span: Range<i64>,
    /// When the JVM started, if its options had it record from then on.
    pub launch: Option<i64>,
    /// The parts that were recorded without a pause.
    pub stretches: Vec<Stretch>,
}

pub(crate) struct Stretch {
    pub chunks: Vec<usize>,
    pub span: Range<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Jvm {
    pid: Option<i64>,
    start: i64,
    records_at_launch: bool,
}

/// Neighbours in one file that continue or overlap each other.
struct Segment {
    jvm: Option<Jvm>,
    /// How often the file has already held these chunks: a recording joined to itself is read as two JVMs.
    copy: usize,
    stretch: Stretch,
}

impl Stretch {
    fn of(index: usize, chunk: &Chunk) -> Self {
        Self { chunks: vec![index], span: chunk.header.start_nanos..chunk.header.end_nanos() }
    }

    fn touches(&self, other: &Self) -> bool {
        other.span.start <= self.span.end.saturating_add(LONGEST_GAP)
            && self.span.start <= other.span.end.saturating_add(LONGEST_GAP)
    }

    fn absorb(&mut self, other: Self) {
        self.chunks.extend(other.chunks);
        self.span = self.span.start.min(other.span.start)..self.span.end.max(other.span.end);
    }
}

impl Runs {
    pub fn find(recordings: &Recordings) -> Self {
        let mut members: Vec<(Option<Jvm>, Vec<usize>)> = Vec::new();
        let mut known = FxHashMap::default();
        for Segment { jvm, copy, stretch } in segments(recordings) {
            let run = jvm.map_or(members.len(), |jvm| *known.entry((jvm, copy)).or_insert(members.len()));
            if run == members.len() {
                members.push((jvm, Vec::new()));
            }
            members[run].1.extend(stretch.chunks);
        }
        let mut of_chunk = vec![0; recordings.chunks().len()];
        for (run, (_, chunks)) in members.iter().enumerate() {
            chunks.iter().for_each(|&chunk| of_chunk[chunk] = run);
        }
        Self { all: members.into_iter().map(|(jvm, chunks)| Run::new(recordings, jvm, chunks)).collect(), of_chunk }
    }
}

impl Run {
    fn new(recordings: &Recordings, jvm: Option<Jvm>, mut chunks: Vec<usize>) -> Self {
        chunks.sort_by_key(|&index| recordings.chunk(index).header.start_nanos);
        let mut stretches: Vec<Stretch> = Vec::new();
        for next in chunks.iter().map(|&index| Stretch::of(index, recordings.chunk(index))) {
            match stretches.last_mut() {
                Some(last) if last.touches(&next) => last.absorb(next),
                _ => stretches.push(next),
            }
        }
        let span = stretches[0].span.start..stretches[stretches.len() - 1].span.end;
        Self { chunks, span, launch: jvm.filter(|jvm| jvm.records_at_launch).map(|jvm| jvm.start), stretches }
    }
}

fn segments(recordings: &Recordings) -> Vec<Segment> {
    let mut segments: Vec<Segment> = Vec::new();
    let mut copies = FxHashMap::default();
    for (index, chunk) in recordings.chunks().enumerate() {
        let seen = copies.entry(chunk.header.identity()).or_insert(0);
        let next = Segment {
            jvm: jvm_of(chunk),
            copy: std::mem::replace(seen, *seen + 1),
            stretch: Stretch::of(index, chunk),
        };
        match segments.last_mut() {
            Some(last)
                if recordings.file_of(index - 1) == recordings.file_of(index)
                    && last.copy == next.copy
                    && last.jvm.zip(next.jvm).is_none_or(|(a, b)| a == b)
                    && last.stretch.touches(&next.stretch) =>
            {
                last.jvm = last.jvm.or(next.jvm);
                last.stretch.absorb(next.stretch);
            }
            _ => segments.push(next),
        }
    }
    segments
}

fn jvm_of(chunk: &Chunk) -> Option<Jvm> {
    let reader = chunk.reader();
    let information = reader.first_named("jdk.JVMInformation")?;
    Some(Jvm {
        pid: information.get("pid").integer(),
        start: information.get("jvmStartTime").integer()?,
        records_at_launch: names::text(&information, "jvmArguments").split_whitespace().any(records_at_launch),
    })
}

pub(crate) fn records_at_launch(option: &str) -> bool {
    option.starts_with("-XX:StartFlightRecording") && !option.contains("delay=")
}
