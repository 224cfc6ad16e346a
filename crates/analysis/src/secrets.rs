//! Where a recording holds what should not leave its machine.

use std::ops::Range;

use crate::recordings::Recordings;

/// Event types and their fields.
const ENVIRONMENT: [(&str, &str); 3] = [
    ("jdk.InitialEnvironmentVariable", "key"),
    ("jdk.InitialEnvironmentVariable", "value"),
    ("jdk.SystemProcess", "commandLine"),
];

impl Recordings {
    /// For one file, the bytes that spell environment variables and other processes' command lines.
    pub fn environment_texts(&self) -> Vec<Range<usize>> {
        let by_chunk = self.map_chunks(|_, chunk| {
            let (reader, mut ranges) = (chunk.reader(), Vec::new());
            for (event, field) in ENVIRONMENT {
                reader.each_named(event, |event| {
                    ranges.extend(event.ty.field_index(field).and_then(|index| event.text_range(index)))
                });
            }
            ranges
        });
        by_chunk.concat()
    }
}
