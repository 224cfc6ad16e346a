//! pprof's gzipped protocol buffer. Only the fields that are written are declared.

use std::io::{self, BufWriter, Write};

use flate2::{Compression, write::GzEncoder};
use prost::Message;

use super::Export;
use crate::unit::Unit;

#[derive(Message)]
struct Pprof {
    #[prost(message, repeated, tag = "1")]
    sample_types: Vec<ValueType>,
    #[prost(message, repeated, tag = "2")]
    samples: Vec<Sample>,
    #[prost(message, repeated, tag = "4")]
    locations: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    functions: Vec<Function>,
    #[prost(string, repeated, tag = "6")]
    strings: Vec<String>,
    #[prost(int64, repeated, tag = "13")]
    comments: Vec<i64>,
}

#[derive(Message)]
struct ValueType {
    #[prost(int64, tag = "1")]
    name: i64,
    #[prost(int64, tag = "2")]
    unit: i64,
}

#[derive(Message)]
struct Sample {
    /// Leaf first.
    #[prost(uint64, repeated, tag = "1")]
    locations: Vec<u64>,
    #[prost(uint64, repeated, tag = "2")]
    values: Vec<u64>,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(message, repeated, tag = "4")]
    lines: Vec<Line>,
}

#[derive(Message)]
struct Line {
    #[prost(uint64, tag = "1")]
    function: u64,
    #[prost(int64, tag = "2")]
    line: i64,
}

#[derive(Message)]
struct Function {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(int64, tag = "2")]
    name: i64,
}

pub(super) fn write(export: &Export, out: &mut dyn Write) -> io::Result<()> {
    let mut gzip = BufWriter::new(GzEncoder::new(out, Compression::fast()));
    gzip.write_all(&tables(export).encode_to_vec())?;
    // Joined messages read as one, so the samples need not all be in memory.
    for (stack, weight) in export.profile.stacks() {
        let locations = stack.iter().rev().map(|frame| frame.index() as u64 + 1).collect();
        let samples = vec![Sample { locations, values: vec![weight.amount] }];
        gzip.write_all(&Pprof { samples, ..Pprof::default() }.encode_to_vec())?;
    }
    gzip.into_inner()?.finish().map(drop)
}

fn tables(export: &Export) -> Pprof {
    let mut strings = vec![String::new()];
    let mut string = |text: &str| {
        strings.push(text.to_owned());
        strings.len() as i64 - 1
    };
    let (name, unit) = match &export.profile.unit {
        Unit::Bytes => ("space", "bytes"),
        Unit::Nanoseconds => ("time", "nanoseconds"),
        Unit::Count(noun) => (noun.as_str(), "count"),
    };
    let frames = || (1..).zip(export.profile.frames());
    Pprof {
        sample_types: vec![ValueType { name: string(name), unit: string(unit) }],
        samples: Vec::new(),
        locations: frames()
            .map(|(id, frame)| Location { id, lines: vec![Line { function: id, line: frame.line.into() }] })
            .collect(),
        functions: frames()
            .map(|(id, frame)| Function { id, name: string(&[&frame.name, export.suffix(frame)].concat()) })
            .collect(),
        comments: [export.title].into_iter().chain(export.notes.iter().map(String::as_str)).map(&mut string).collect(),
        strings,
    }
}
